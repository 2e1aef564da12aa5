import { differences, plannedValue, UNKNOWN } from "../../plan/diff";
import { redact, SENSITIVE } from "../../plan/mask";
import { actionOf } from "../../plan/plan";
import { literal, propertyName } from "../../plan/typescript";
import { USER_DATA } from "../../terraform/user-data";
import type { Result } from "./refine";
import { replaceSecrets } from "./secrets";

/** What stands between a draft and a clean import, with no secret in it. */
export function remaining({ clean, complaints, change, shape, values }: Result): string[] {
  if (clean) return [];
  const secrets: string[] = [];
  replaceSecrets(values, shape, ({ value }) => typeof value === "string" && secrets.push(value));
  if (complaints.length > 0) return complaints.map(({ text }) => redact(text, secrets));
  if (!change) return ["The errors of other objects kept this one from being planned. Adopt it on its own."];

  const after = plannedValue(change) ?? {};
  const changed = new Set(differences(change.before, after, shape).map(({ path }) => String(path[0])));
  const show = (object: typeof after | null, name: string): string => {
    if (USER_DATA.includes(name)) return SENSITIVE.text;
    const hidden = replaceSecrets(object?.[name], shape.fields![name]!, () => SENSITIVE);
    return literal(hidden, shape.fields![name]!, false);
  };
  // A replacement makes every computed value unknown, which says nothing about its cause.
  const causes = [...changed].filter((name) => after[name] !== UNKNOWN);
  return [
    `The plan would ${actionOf(change)} the object.`,
    ...(causes.length > 0 ? causes : [...changed]).map(
      (name) => `${propertyName(name)} is ${show(change.before, name)} and would become ${show(after, name)}`,
    ),
  ];
}
