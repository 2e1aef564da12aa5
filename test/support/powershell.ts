import { readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { run, scratch, tool } from "./tools";

/** Runs Windows user data under PowerShell 7, as the launch agent would: what is between the first pair of tags. */
export async function runPowerShell(userData, prelude = "") {
  const folder = scratch();
  expect(userData).toMatch(/^[\t\r\n -~]*$/);
  writeFileSync(path.join(folder, "UserScript.ps1"), prelude + /<powershell>([^]*?)<\/powershell>/i.exec(userData)[1]);
  const env = {
    ProgramData: folder,
    PATH: `${tool("powershell/bin")}:${process.env.PATH}`,
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
  };
  const result = await run(["pwsh", "-NoProfile", "-NonInteractive", "-File", "UserScript.ps1"], { cwd: folder, env });
  return { ...result, log: readFileSync(path.join(folder, "bootstrap", "bootstrap.log"), "utf8") };
}
