import type { Shape } from "../../plan/schema";
import { isUserData, replaceSecrets, type Secret } from "../../plan/secrets";

/** Printed code gets committed, so all user data counts as a secret here. */
export function withoutSecrets(value: unknown, shape: Shape, replace: (secret: Secret) => unknown): unknown {
  return replaceSecrets(value, shape, (_, path) => isUserData(path), replace);
}
