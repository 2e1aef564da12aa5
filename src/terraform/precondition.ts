import type { JsonObject } from "./config";
import { toTemplate } from "./template";

/** The body of a `precondition` block, from an expression and plain text. */
export function precondition(condition: string, message: string): JsonObject {
  // Terraform refuses a condition that refers to nothing, as one on filesha256("x") would.
  return { condition: `\${${condition} && path.module != ""}`, error_message: toTemplate([message]) };
}

/** Terraform before 1.8 has no issensitive(). Before 1.7, nonsensitive() fails on all but sensitive values. */
export function noneIsSensitive(expressions: readonly string[]): string {
  const json = `jsonencode([${expressions.join(", ")}])`;
  return `try(!issensitive(${json}), can(nonsensitive("")) || !can(nonsensitive(${json})))`;
}
