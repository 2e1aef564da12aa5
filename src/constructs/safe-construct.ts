import { Construct } from "../framework";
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
  fail(problem: string): never {
    throw new Error(`${this.node.path}: ${problem}`);
  }
}
