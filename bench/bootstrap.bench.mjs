import { readFileSync, writeFileSync } from "node:fs";
import { execFileSync } from "node:child_process";
import { compare, program, scratch } from "./measure.mjs";

// The raw instances get the very user data that the construct renders.
const folder = scratch();
const [node, ...once] = program("instances.cjs", "ours", 1);
execFileSync(node, once, { cwd: folder });
const { resource } = JSON.parse(readFileSync(`${folder}/cdktf.out/stacks/main/cdk.tf.json`, "utf8"));
writeFileSync(`${folder}/user-data`, resource.aws_instance["web-0"].user_data);

for (const [count, runs] of [
  [1, 7],
  [1000, 5],
  [10_000, 1],
]) {
  compare(
    `Synth of ${count} instances of five steps`,
    {
      "raw Instance": program("instances.cjs", "raw", count, `${folder}/user-data`),
      BootstrappedInstance: program("instances.cjs", "ours", count),
    },
    { runs },
  );
}
