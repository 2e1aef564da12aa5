// ImportedResource, lock file included, against the framework's importFrom and against resources with no import.
import { compare, program } from "./measure.mjs";

const synth = (kind, count) => program("imports.cjs", kind, count);

const peers = { ImportedResource: synth("imported", 200), importFrom: synth("importFrom", 200) };
compare("Synth of 200 imports", peers, { runs: 3 });

for (const count of [200, 2000]) {
  const kinds = {
    "plain resources, no import": synth("plain", count),
    ImportedResource: synth("imported", count),
    "ImportedResource, all renamed": synth("renamed", count),
  };
  compare(`Synth of ${count} buckets`, kinds, { runs: 5 });
}
