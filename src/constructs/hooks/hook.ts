// What the hooks that run at apply share.
import { type ITerraformDependable, TerraformResource, Token } from "../../framework";
import { Module } from "../../policy/module";
import { inMemory } from "../../policy/source-file";
import { JsonBlock } from "../../policy/syntax/json";
import type { HookRun } from "../../runtime/provisioners";
import { StackHooks } from "../../stack/hooks";
import { runtimeInterpreter } from "../../stack/programs";
import { hasToken } from "../../stack/text";
import { blocks, isObject, type JsonObject } from "../../terraform/config";
import type { SafeConstruct } from "../safe-construct";
import type { HookValues } from "./values";

/** What a failed hook does to the apply. */
export type OnFailure = "continue" | "fail";

/** Values whose change runs a hook again. They are stored in state, so sensitive ones are refused. */
export type Triggers = Readonly<Record<string, string | number | boolean>>;

/** Makes `{}` a type error. */
export type NotEmpty<T> = keyof T extends never ? "triggers must not be empty" : T;

/** What every hook takes. */
export interface HookProps {
  /**
   * With `"fail"` a failure stops the apply, and the next apply tries again. With `"continue"` it is printed and
   * logged, the apply goes on, and the hook is not tried again.
   */
  readonly onFailure: OnFailure;

  /**
   * The deadline for the whole run, retries included.
   * @default 30 for a webhook, 600 for a command
   */
  readonly timeoutSeconds?: number;

  /**
   * Resources that must exist while the hook runs, beside those that its values refer to.
   * @default none
   */
  readonly dependsOn?: readonly ITerraformDependable[];
}

/** Trigger keys with this prefix belong to the library. */
export const OWN_TRIGGER = "hook:";

const MAX_TIMEOUT_SECONDS = 24 * 60 * 60;
export const OLDEST_TERRAFORM = 5;

/** With no generator metadata, the framework asks for no provider construct. Terraform finds the provider itself. */
export class HookResource extends TerraformResource {
  constructor(
    hook: SafeConstruct,
    terraformResourceType: "null_resource" | "terraform_data",
    { dependsOn }: HookProps,
    private readonly attributes: JsonObject,
    private readonly ownProvisioners: JsonObject[],
  ) {
    super(hook, "Default", { terraformResourceType, dependsOn: dependsOn && [...dependsOn] });
    StackHooks.of(hook).requireTerraform(OLDEST_TERRAFORM);
  }

  protected override synthesizeAttributes(): JsonObject {
    return { ...this.attributes };
  }

  // The framework's own `provisioners` would rewrite the keys of what they hold.
  override toTerraform(): JsonObject {
    const config = super.toTerraform();
    const body = config.resource?.[this.terraformResourceType][this.friendlyUniqueId];
    if (body) body.provisioner = [...this.ownProvisioners, ...blocks(body.provisioner)];
    return config;
  }
}

export function addressOf(resource: TerraformResource): string {
  return `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;
}

/** The finished configuration, in the form that the policy's analyses read. */
export function asModule(config: JsonObject): Module {
  return new Module(".", [inMemory(new JsonBlock(config))]);
}

export function hookRun(hook: SafeConstruct, { onFailure }: HookProps): HookRun {
  if (onFailure !== "continue" && onFailure !== "fail") {
    hook.fail(`onFailure must be "continue" or "fail", but it is ${JSON.stringify(onFailure)}.`);
  }
  return { path: hook.node.path, onFailure, program: runtimeInterpreter(hook, "hook") };
}

export function checkTimeout(hook: SafeConstruct, seconds: number): number {
  if (typeof seconds === "number" && seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  const given = Token.isUnresolved(seconds) ? "a token" : JSON.stringify(seconds);
  return hook.fail(`timeoutSeconds must be a number above 0 and at most ${MAX_TIMEOUT_SECONDS}, but it is ${given}.`);
}

export function checkVariableName(hook: SafeConstruct, prop: string, name: unknown): void {
  if (typeof name === "string" && /^[A-Za-z_]\w*$/.test(name) && !name.startsWith("whsec_")) return;
  // The likely mistake is to give the secret in place of its name, so the value is not repeated.
  hook.fail(`${prop} must be the name of an environment variable, such as "DEPLOY_TOKEN", and not its value.`);
}

export function renderTriggers(hook: SafeConstruct, values: HookValues, triggers: unknown): Record<string, string> {
  if (Token.isUnresolved(triggers)) {
    hook.fail("triggers is one token, which could turn out empty. Name it: triggers: { all: Fn.jsonencode(map) }.");
  }
  if (!isObject(triggers) || Object.keys(triggers).length === 0) {
    hook.fail("triggers must not be empty, or the hook would never run again. Write triggers: { id: resource.id }.");
  }
  const entries = Object.entries(triggers).map(([key, value]) => {
    if (key.startsWith(OWN_TRIGGER) || hasToken(key)) {
      hook.fail(`the trigger key "${key}" must be plain text that does not start with "${OWN_TRIGGER}".`);
    }
    return [values.text("a trigger key", key), values.text(`triggers.${key}`, value as string)];
  });
  values.checkSize("triggers", JSON.stringify(entries));
  return Object.fromEntries(entries);
}
