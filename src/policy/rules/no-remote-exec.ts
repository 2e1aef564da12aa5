import { otherCloudFix, stepsFor } from "../replacements";
import type { Provisioner } from "../resource";
import type { Rule } from "../rule";

export const noRemoteExec: Rule = {
  id: "no-remote-exec",
  level: "error",
  summary: "A `remote-exec` provisioner.",
  why: "It needs an open port and a key on the runner, the plan does not show what it does, and an edit never runs.",
  fix: "Use a `BootstrappedInstance` with `Step.run` or `Step.shell`, and `waitForBoot` if the apply must wait for it.",
  *check(resource) {
    for (const provisioner of resource.provisioners) {
      if (provisioner.type !== "remote-exec") continue;
      yield {
        block: provisioner.block,
        message: "remote-exec runs commands over SSH or WinRM.",
        fix: (provisioner.onDestroy ? undefined : otherCloudFix(resource)) ?? fix(provisioner),
      };
    }
  },
};

function fix({ block, commands, onDestroy }: Provisioner): string | undefined {
  if (onDestroy)
    return "Use a `DrainHook` to run a script on a server before it goes, or a `TeardownHook` to deregister it.";
  if (block.attribute("script") ?? block.attribute("scripts"))
    return "Use a `BootstrappedInstance` with `Step.script`.";
  const onlyWaits =
    commands.length > 0 &&
    commands.every(
      ([program, ...args]) => /^(echo|sleep|true)$/.test(program) && !args.some((arg) => arg.startsWith(">")),
    );
  return onlyWaits ? "Use a `BootstrappedInstance` with `waitForBoot`." : stepsFor(commands);
}
