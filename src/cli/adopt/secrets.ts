import type { Shape } from "../../plan/schema";
import { replaceSecrets, type Secret } from "../../plan/secrets";
import { USER_DATA } from "../../terraform/user-data";

/** Printed code gets committed, so all user data counts as a secret here. */
export function withoutSecrets(value: unknown, shape: Shape, replace: (secret: Secret) => unknown): unknown {
  return replaceSecrets(value, shape, (_, path) => USER_DATA.includes(String(path.at(-1))), replace);
}
