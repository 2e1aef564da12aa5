import type { JsonObject } from "../terraform/config";
import { toTemplate } from "../terraform/template";

export interface HookRun {
  readonly path: string;
  readonly onFailure: "continue" | "fail";
  readonly when?: "destroy";
  readonly interpreter: string | string[];
  readonly environment: Record<string, string>;
}

/** The provisioners that run a hook. Their `command` is only a label for Terraform's messages and the log. */
export function hookProvisioners({ path, onFailure, when, interpreter, environment }: HookRun): JsonObject[] {
  const common = { command: toTemplate([path]), ...(when && { when }) };
  const run = { ...common, interpreter, environment, on_failure: onFailure };
  // Under "continue", Terraform says nothing at all when it cannot start Node.
  const proveNodeStarts = { ...common, interpreter: ["node", "--version", "--"], on_failure: "fail" };
  return (onFailure === "continue" ? [run, proveNodeStarts] : [run]).map((body) => ({ "local-exec": body }));
}
