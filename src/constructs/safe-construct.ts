import { Construct, type TerraformResource } from "../framework";
import { unknownOption } from "../options";
import { StackHooks } from "../stack/hooks";
import { trackWithLockFile } from "../stack/lock-file";

/** What the constructs of this library share. */
export abstract class SafeConstruct extends Construct {
  /**
   * Where the user's code created this construct. V8 formats `stack` only when a finding reads it.
   * @internal
   */
  readonly creation: { stack?: string } = {};

  constructor(scope: Construct, id: string) {
    super(scope, id);
    Error.captureStackTrace(this.creation, new.target);
    StackHooks.of(this).refuseHclOutput(this.node.path);
    trackWithLockFile(this);
  }

  /** @internal */
  checkOptions(given: unknown, known: readonly string[], what: string = "it"): void {
    const problem = unknownOption(what, given, known);
    if (problem) this.fail(problem);
  }

  /** @internal A generated class has a property for each of its arguments, and ignores any other. */
  checkArguments(given: object, resource: TerraformResource): void {
    const unknown = Object.entries(given).find(([name, value]) => value !== undefined && !(name in resource));
    if (unknown)
      this.fail(`${JSON.stringify(unknown[0])} is no option, and no argument of ${resource.terraformResourceType}.`);
  }

  /** @internal */
  fail(problem: string): never {
    throw new Error(`${this.node.path}: ${problem}`);
  }
}
