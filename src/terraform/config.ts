/** An object in Terraform's JSON syntax. Nothing about its shape can be taken on trust: overrides may put anything there. */
export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The bodies of a block type, which Terraform's JSON syntax allows as one object or as an array of them. */
export function blocks(value: unknown): JsonObject[] {
  return (Array.isArray(value) ? value : [value]).filter(isObject);
}

/** A replacer for `JSON.stringify`. */
export function sortKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
