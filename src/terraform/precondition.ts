import type { JsonObject } from "./config";
import { toTemplate } from "./template";

/** The body of a `precondition` block, from an expression and plain text. */
export function precondition(condition: string, message: string): JsonObject {
  // Terraform refuses a condition that refers to nothing, as one on filesha256("x") would.
  return { condition: `\${${condition} && path.module != ""}`, error_message: toTemplate([message]) };
}
