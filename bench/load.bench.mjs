import * as path from "node:path";
import { compare } from "./measure.mjs";

const load = (...names) => [process.execPath, "-e", names.map((name) => `require("${name}")`).join(";")];
for (const [framework, entry] of [
  ["cdktf", "cdktf-safe-patterns"],
  ["cdktn", "cdktf-safe-patterns/cdktn"],
]) {
  compare(
    `Loading ${entry}`,
    { [framework]: load(framework), "and the library": load(framework, entry) },
    { runs: 21, cwd: path.join(import.meta.dirname, "..") },
  );
}
