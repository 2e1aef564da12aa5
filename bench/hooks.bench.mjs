// One run of a hook against a bare Node, and the synth of many against raw resources.
import { once } from "node:events";
import * as path from "node:path";
import { Worker } from "node:worker_threads";
import { compare, program } from "./measure.mjs";

// `compare` blocks this thread, so the receiver gets one of its own.
const receiver = new Worker(
  `require("node:http").createServer((_, response) => response.end()).listen(0, "127.0.0.1", function () {
    require("node:worker_threads").parentPort.postMessage(this.address().port);
  });`,
  { eval: true },
);
const [port] = await once(receiver, "message");
const runner = path.join(import.meta.dirname, "..", "dist", "runtime", "hook.cjs");
const withJob = (job, ...argv) => [
  "env",
  `SAFE_PATTERNS_JOB=${JSON.stringify({ version: 1, timeoutSeconds: 30, ...job })}`,
  process.execPath,
  ...argv,
];
const post = (webhook) => withJob({ webhook: { urlEnv: "HOOK_URL", ...webhook } }, runner, "--", "main/hook");
compare(
  "One hook run",
  {
    "node -e 0": withJob({}, "-e", "0"),
    "Slack notification": post({ service: "slack" }),
    "signed JSON notification": post({ service: "json", signingSecretEnv: "HOOK_KEY" }),
    "command `true`": withJob({}, runner, "--", "true", "main/hook"),
  },
  {
    runs: 21,
    env: { HOOK_URL: `http://127.0.0.1:${port}/`, HOOK_KEY: "whsec_a2V5", no_proxy: "*", SAFE_PATTERNS_MESSAGE: "up" },
  },
);
await receiver.terminate();

for (const [count, runs] of [
  [1000, 5],
  [10_000, 1],
]) {
  const synth = (kind) => program("hooks.cjs", kind, count);
  const hooks = {
    "raw null_resource": synth("raw"),
    NotificationHook: synth("notification"),
    CommandHook: synth("command"),
    TeardownHook: synth("teardown"),
  };
  compare(`Synth of ${count} hooks`, hooks, { runs });
  const inventory = { "raw output": synth("raw-output"), AnsibleInventory: synth("inventory") };
  compare(`Synth of an inventory of ${count} hosts`, inventory, { runs });
}
