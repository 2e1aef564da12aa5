import type { Rule } from "../rule";

export const noRemoteExec: Rule = {
  id: "no-remote-exec",
  level: "error",
  summary: "A `remote-exec` provisioner.",
  why: "It needs an open port and a key on the runner, the plan does not show what it does, and an edit never runs.",
  fix: "Use a `BootstrappedInstance` with `Step.run` or `Step.shell`, and `waitForBoot` if the apply must wait for it.",
  *check({ provisioners }) {
    for (const { type, block } of provisioners) {
      if (type === "remote-exec") yield { block, message: "remote-exec runs commands over SSH or WinRM." };
    }
  },
};
