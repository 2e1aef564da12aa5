// Runs every bench/*.bench.mjs, or those named on the command line: npm run bench -- import
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const wanted = process.argv.slice(2);
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
for (const file of readdirSync(import.meta.dirname).sort()) {
  const [name, kind] = file.split(".");
  if (kind === "bench" && (wanted.length === 0 || wanted.includes(name))) await import(`./${file}`);
}
