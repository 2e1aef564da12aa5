// Builds the JavaScript in dist: one file an entry point, so that each loads fast.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning", metafile: true };
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
// What is not listed there is bundled, which also keeps the compressors' output the same for every user.
const external = Object.keys({ ...dependencies, ...peerDependencies });
const library = { ...common, external, entryPoints: ["src/index.ts"] };

// Terraform runs these from the stack folder, where there is no node_modules.
const programs = readdirSync("src/runtime").filter((name) => name.endsWith(".main.ts"));

const results = await Promise.all([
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

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
const licences = new Map();
for (const folder of [...bundled].sort()) {
  const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(`${folder}/${file}`, "utf8") : license;
  licences.set(text, [...(licences.get(text) ?? []), name]);
}
writeFileSync(
  "dist/BUNDLED-LICENSES.txt",
  [...licences].map(([text, names]) => `# ${names.join(", ")}\n\n${text}\n`).join("\n"),
);
