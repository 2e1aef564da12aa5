import { TerraformOutput, TerraformStack, Testing } from "cdktf";
import { BootstrappedInstance } from "cdktf-safe-patterns";
import { Workspace } from "./workspace";

/** The synthesized JSON of a stack with one instance, "web". `props` may be a function of the stack. */
export function synthInstance(props, context = {}) {
  const stack = new TerraformStack(Testing.app({ context }), "main");
  const own = typeof props === "function" ? props(stack) : props;
  new BootstrappedInstance(stack, "web", { ami: "ami-12345678", instanceType: "t3.micro", bootstrap: [], ...own });
  const json = JSON.parse(Testing.synth(stack));
  return { json, instance: json.resource.aws_instance.web };
}

/**
 * The user data of each case as real Terraform computes it. A case is a function from the stack to an instance's
 * props. Only the template goes to Terraform, which spares the AWS provider's start-up.
 */
export async function evaluateUserData(cases, context = {}) {
  const workspace = new Workspace();
  workspace.synth((stack) => {
    for (const [name, props] of Object.entries(cases)) {
      const { json, instance } = synthInstance(props, context);
      for (const [local, value] of Object.entries(json.locals ?? {})) stack.addOverride(`locals.${local}`, value);
      new TerraformOutput(stack, name, { value: instance.user_data });
    }
  });
  await workspace.apply();
  return Object.fromEntries(Object.entries<any>(workspace.state().outputs).map(([name, { value }]) => [name, value]));
}
