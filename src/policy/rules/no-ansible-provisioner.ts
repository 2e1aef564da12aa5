import type { Rule } from "../rule";

export const noAnsibleProvisioner: Rule = {
  id: "no-ansible-provisioner",
  level: "warning",
  summary: "Ansible run from a provisioner or a hook.",
  why: "The playbook runs only when the resource is created, holds the state lock meanwhile, and taints it on failure.",
  fix: "Publish an `AnsibleInventory`, and run Ansible as its own step after the apply.",
  *check({ provisioners }) {
    for (const { type, block, commands } of provisioners) {
      const runs = commands.some(
        ([program, option]) => /^ansible(-playbook|-pull)?$/.test(program) && option !== "--version",
      );
      if (runs || type === "ansible") yield { block, message: "This provisioner runs Ansible." };
    }
  },
};
