import { otherCloudFix } from "../replacements";
import type { Rule } from "../rule";

export const noFileProvisioner: Rule = {
  id: "no-file-provisioner",
  level: "error",
  summary: "A `file` provisioner.",
  why: "It needs an open port and a key on the runner, and a change to the file never reaches the plan or the server.",
  fix: "Use a `BootstrappedInstance` with `Step.file` or `Step.directory`.",
  *check(resource) {
    for (const { type, block } of resource.provisioners) {
      if (type === "file")
        yield { block, message: "The file provisioner copies over SSH or WinRM.", fix: otherCloudFix(resource) };
    }
  },
};
