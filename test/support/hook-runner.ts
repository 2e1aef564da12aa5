import { cpSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { ROOT, run, scratch } from "./tools";

/** A project folder with the bundled hook runner in it, and the way in which Terraform would start that. */
export function hookProject() {
  const folder = scratch();
  writeFileSync(path.join(folder, "cdktf.json"), "{}");
  const runner = path.join(folder, "hook.cjs");
  cpSync(path.join(ROOT, "dist", "runtime", "hook.cjs"), runner);
  const invocation = (job, { command = [], env = {} } = {}) => ({
    argv: [process.execPath, runner, "--", ...command, "main/hook"],
    cwd: folder,
    env: { SAFE_PATTERNS_JOB: JSON.stringify({ version: 1, timeoutSeconds: 20, ...job }), ...env },
  });
  return {
    folder,
    invocation,
    run(job, options = {}) {
      const { argv, ...rest } = invocation(job, options);
      return run(argv, rest);
    },
    log: (file = "safe-patterns.hooks.log") =>
      readFileSync(path.join(folder, file), "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

/** Posts to `url`, and checks that nothing marked "s3cr3t" is printed or logged. */
export async function post(url, { env = {}, timeoutSeconds = 20, ...webhook }: any = {}) {
  const project = hookProject();
  const result = await project.run(
    { webhook: { service: "json", urlEnv: "URL", ...webhook }, timeoutSeconds },
    { env: { URL: url, SAFE_PATTERNS_MESSAGE: "é up", ...env } },
  );
  expect(result.output + JSON.stringify(project.log())).not.toContain("s3cr3t");
  return result;
}
