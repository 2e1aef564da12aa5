// Builds the JavaScript in dist: one file an entry point, so that each loads fast.
import { readdirSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };
const library = { ...common, packages: "external", entryPoints: ["src/index.ts"] };

// Terraform runs these from the stack folder, where there is no node_modules.
const programs = readdirSync("src/runtime").filter((name) => name.endsWith(".main.ts"));

await Promise.all([
  build({ ...library, outfile: "dist/index.js" }),
  build({ ...library, outfile: "dist/cdktn.js", resolveExtensions: [".cdktn.ts", ".ts"] }),
  build({ ...library, entryPoints: ["src/cli/main.ts"], outfile: "dist/cli.js" }),
  ...programs.map((name) =>
    build({
      ...common,
      entryPoints: [`src/runtime/${name}`],
      outfile: `dist/runtime/${name.replace(".main.ts", ".cjs")}`,
      mainFields: ["module", "main"],
      minify: true,
    }),
  ),
]);
