// Writes the type declarations once for each framework.
import { execFileSync } from "node:child_process";
import { renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");

rmSync("dist/types", { recursive: true, force: true });
for (const framework of ["cdktf", "cdktn"]) {
  const options = ["-p", `tsconfig.${framework}.json`, "--emitDeclarationOnly", "--outDir", `dist/types/${framework}`];
  execFileSync(process.execPath, [tsc, ...options], { stdio: "inherit" });
}
// Users' compilers know nothing of our module suffix.
renameSync("dist/types/cdktn/framework.cdktn.d.ts", "dist/types/cdktn/framework.d.ts");
