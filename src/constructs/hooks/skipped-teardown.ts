// Terraform skips a destroy provisioner, without a word, under create_before_destroy.
import type { TerraformResource } from "../../framework";
import { declarationAt } from "../../lock/addresses";
import { StackHooks } from "../../stack/hooks";
import { blocks, type JsonObject } from "../../terraform/config";
import type { SafeConstruct } from "../safe-construct";
import { addressOf } from "./hook";

const REFERENCE = /(?<![\w.-])(?:data\.)?[\w-]+\.[\w-]+/g;

const causesByConfig = new WeakMap<JsonObject, Map<string, string>>();

/** Fails the synth if the finished configuration is one in which the hook could be skipped. */
export function refuseSkippedTeardown(
  hook: SafeConstruct,
  resource: TerraformResource,
  guards: TerraformResource[],
): void {
  StackHooks.of(hook).on("check", hook, (config) => {
    for (const guard of [resource, ...guards]) {
      const { count, for_each } = declarationAt(config, addressOf(guard)) ?? {};
      if (count === undefined && for_each === undefined) continue;
      hook.fail(`${addressOf(guard)} has count or forEach. Make the resources in a loop, each with its own hook.`);
    }
    if (!causesByConfig.has(config)) causesByConfig.set(config, createBeforeDestroyCauses(config));
    const cause = causesByConfig.get(config)?.get(addressOf(resource));
    if (cause === addressOf(resource)) hook.fail("Terraform would skip it under createBeforeDestroy. Take that off.");
    if (cause) {
      const has = cause.startsWith("module.") ? "may hold a resource with" : "has";
      hook.fail(
        `Terraform would skip it, because ${cause} ${has} create_before_destroy and passes that on to all that it ` +
          `depends on. Make ${cause} depend on the guarded resource, and not on the hook.`,
      );
    }
  });
}

/** Maps each address that has or inherits create_before_destroy to where that comes from. */
function createBeforeDestroyCauses(config: JsonObject): Map<string, string> {
  const bodies = new Map([
    ...labelled(config.resource).flatMap(([type, named]) => labelled(named, `${type}.`)),
    ...labelled(config.data).flatMap(([type, named]) => labelled(named, `data.${type}.`)),
    ...labelled(config.module, "module."),
    ...labelled(config.locals, "local."),
  ]);
  const causes = new Map<string, string>();
  for (const [address, body] of bodies) {
    const flag = blocks(blocks(body)[0]?.lifecycle)[0]?.create_before_destroy;
    if (String(flag) === "true" || address.startsWith("module.")) causes.set(address, address);
  }
  for (const [address, cause] of causes) {
    for (const [reference] of JSON.stringify(bodies.get(address)).matchAll(REFERENCE)) {
      if (bodies.has(reference) && !causes.has(reference)) causes.set(reference, cause);
    }
  }
  return causes;
}

function labelled(value: unknown, prefix = ""): [string, unknown][] {
  return blocks(value).flatMap((block) =>
    Object.entries(block).map(([name, body]): [string, unknown] => [prefix + name, body]),
  );
}
