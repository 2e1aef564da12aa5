import { existsSync, readdirSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { ROOT } from "../support/tools";

const pages = ["README.md", "CHANGELOG.md", ...readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`)];
const anchorsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("the links in %s lead somewhere", (page) => {
  const from = path.join(ROOT, page);
  const broken = [...readFileSync(from, "utf8").matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].filter(
    ([, target, anchor]) => {
      const file = target ? path.resolve(path.dirname(from), target) : from;
      return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
