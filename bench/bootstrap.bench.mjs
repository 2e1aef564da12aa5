import { readFileSync, truncateSync, writeFileSync } from "node:fs";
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

const sizes = { "1 KB": 1024, "60 KB, compressed": 60 * 1024, "200 MB, as an asset": 200 * 1024 ** 2 };
const files = Object.entries(sizes).map(([label, size]) => {
  const file = `${folder}/${size}`;
  writeFileSync(file, Array.from({ length: 4000 }, (_, line) => `setting_${line} = ${line * 7}\n`).join(""));
  truncateSync(file, size);
  return [label, program("instances.cjs", "file", 1, file)];
});
compare("Synth of one instance with one file", Object.fromEntries(files), { runs: 5 });
