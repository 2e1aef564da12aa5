import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import * as path from "node:path";

export const TOOLS = process.env.SAFE_PATTERNS_TOOLS ?? path.join(homedir(), ".cache", "cdktf-safe-patterns");
export const CLI = path.join(import.meta.dirname, "..", "dist", "cli.js");

/** An empty project folder that goes when the benchmarks end. */
export function scratch() {
  const folder = mkdtempSync(path.join(tmpdir(), "safe-patterns-bench-"));
  writeFileSync(path.join(folder, "cdktf.json"), "{}");
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
process.setMaxListeners(0);

/** The argv that runs a program in bench/programs. */
export const program = (name, ...args) => [
  process.execPath,
  path.join(import.meta.dirname, "programs", name),
  ...args.map(String),
];

/**
 * Times whole processes, taking turns so that they share the machine's noise, and prints each one's median time,
 * its peak memory and its time as a ratio to the first one's. `commands` maps a label to an argv.
 */
export function compare(title, commands, { runs = 7, cwd, env = {}, exitCodes = [0] } = {}) {
  const rows = Object.entries(commands).map(([label, argv]) => ({
    label,
    argv,
    cwd: cwd ?? scratch(),
    times: [],
    peak: 0,
  }));
  const PATH = [path.join(TOOLS, "terraform", "bin"), process.env.PATH].join(path.delimiter);
  for (let turn = 0; turn < runs; turn++) {
    for (const row of rows) {
      const start = performance.now();
      const result = spawnSync("/usr/bin/time", ["--quiet", "--format", "\n%M", ...row.argv], {
        cwd: row.cwd,
        env: { ...process.env, PATH, CHECKPOINT_DISABLE: "1", AWS_EC2_METADATA_DISABLED: "true", ...env },
        stdio: ["ignore", "ignore", "pipe"],
        encoding: "utf8",
        maxBuffer: Infinity,
      });
      row.times.push(performance.now() - start);
      if (!exitCodes.includes(result.status)) throw new Error(`${row.label} failed: ${result.error ?? result.stderr}`);
      row.peak = Math.max(row.peak, Number(result.stderr.trim().split("\n").at(-1)) / 1024);
    }
  }
  const median = ({ times }) => times.toSorted((a, b) => a - b)[times.length >> 1];
  console.log(`\n${title}`);
  for (const row of rows) {
    const figures = [
      `${median(row).toFixed(0)} ms`,
      `${row.peak.toFixed(0)} MB`,
      `${(median(row) / median(rows[0])).toFixed(2)}x`,
    ];
    console.log(`  ${row.label.padEnd(36)}${figures.map((figure) => figure.padStart(11)).join("")}`);
  }
}
