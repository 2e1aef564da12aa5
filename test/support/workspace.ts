import { existsSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { App, TerraformStack } from "cdktf";
import { mustRun, run, scratch, tool } from "./tools";

/** A project folder whose one stack, "main", is synthesized in this process and applied by a real binary. */
export class Workspace {
  readonly folder = scratch();
  readonly stackFolder = path.join(this.folder, "cdktf.out", "stacks", "main");
  private readonly binary;
  private readonly env;

  constructor({ binary = "terraform/bin/terraform", env = {} } = {}) {
    this.binary = tool(binary);
    this.env = env;
    writeFileSync(path.join(this.folder, "cdktf.json"), "{}");
  }

  /** Synthesizes what `define(stack, app)` builds, over the state of earlier calls, and returns the JSON. */
  synth(define) {
    const app = new App({
      outdir: path.join(this.folder, "cdktf.out"),
      context: { cdktfJsonPath: path.join(this.folder, "cdktf.json") },
    });
    const stack = new TerraformStack(app, "main");
    define(stack, app);
    stack.addOverride("terraform.backend.local.path", path.join(this.folder, "terraform.tfstate"));
    app.synth();
    return JSON.parse(readFileSync(path.join(this.stackFolder, "cdk.tf.json"), "utf8"));
  }

  /** Runs a Terraform command, after `init` if there has been none. It may fail. */
  async terraform(args, env = {}) {
    const options = { cwd: this.stackFolder, env: { TF_CLI_ARGS: "-no-color", TF_INPUT: "0", ...this.env, ...env } };
    if (!existsSync(path.join(this.stackFolder, ".terraform"))) await mustRun([this.binary, "init"], options);
    return run([this.binary, ...args], options);
  }

  async apply(args = [], env = {}) {
    return this.succeed(["apply", "-auto-approve", ...args], env);
  }

  /** The plan as JSON, with `actions` mapping each address that would change to, say, "create,delete". */
  async plan(args = []) {
    const { stdout: text } = await this.succeed(["plan", "-out=plan", ...args]);
    const json = JSON.parse((await this.succeed(["show", "-json", "plan"])).stdout);
    const actions = (json.resource_changes ?? []).map(({ address, change }) => [address, change.actions.join()]);
    return { text, json, actions: Object.fromEntries(actions.filter(([, action]) => action !== "no-op")) };
  }

  state() {
    return JSON.parse(readFileSync(path.join(this.folder, "terraform.tfstate"), "utf8"));
  }

  /** The stored attributes of the resource at `address`. */
  attributes(address) {
    return this.state().resources.find(({ type, name }) => `${type}.${name}` === address)?.instances[0]?.attributes;
  }

  private async succeed(args, env = {}) {
    const result = await this.terraform(args, env);
    if (result.code !== 0) throw new Error(`terraform ${args.join(" ")} exited with ${result.code}:\n${result.output}`);
    return result;
  }
}
