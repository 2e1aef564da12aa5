import { readFileSync } from "node:fs";
import { RULES_DOC, rulesDoc } from "../../scripts/rules-doc";

test("docs/rules.md is up to date (npm run docs)", () => {
  expect(readFileSync(RULES_DOC, "utf8")).toBe(rulesDoc());
});
