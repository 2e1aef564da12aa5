import { blocks } from "../terraform/config";
import type { Block } from "./syntax/block";
import { JsonBlock } from "./syntax/json";

/** Why a hook runs a command, as its construct recorded it. Reports list it; it waives nothing. */
export function hookReason(resource: Block): string | undefined {
  const reason = resource instanceof JsonBlock ? blocks(resource.body["//"])[0]?.reason : undefined;
  return typeof reason === "string" ? reason : undefined;
}
