import type { Instance } from "@cdktf/provider-aws/lib/instance";
import type { TerraformStack } from "cdktf";
import { BootstrappedInstance, BootstrappedLaunchTemplate, MachineImage, Secret, Step } from "cdktf-safe-patterns";

declare const stack: TerraformStack;
const props = { ami: MachineImage.ubuntu("24.04"), instanceType: "t3.micro", bootstrap: [Step.packages("nginx")] };

export const instance: Instance = new BootstrappedInstance(stack, "ok", { ...props, subnetId: "subnet-1" }).instance;

const withProvisioners = { ...props, provisioners: [] };
// @ts-expect-error provisioners are refused, even where excess properties are not checked
new BootstrappedInstance(stack, "a", withProvisioners);
// @ts-expect-error there is no connection
new BootstrappedInstance(stack, "a", { ...props, connection: { type: "ssh", host: "h" } });
// @ts-expect-error the steps are the user data
new BootstrappedInstance(stack, "a", { ...props, userData: "#!/bin/sh" });
// @ts-expect-error a command is not a step
new BootstrappedInstance(stack, "a", { ...props, bootstrap: ["apt-get update"] });
// @ts-expect-error a launch template starts no server to wait for
new BootstrappedLaunchTemplate(stack, "a", { imageId: "ami-1", bootstrap: [], waitForBoot: true });

// @ts-expect-error content or source, not both
Step.file("/a", { content: "a", source: "a" });
// @ts-expect-error one of the two is needed
Step.file("/a", { mode: "0644" });
// @ts-expect-error 644 is not 0o644
Step.file("/a", { content: "a", mode: 644 });
// @ts-expect-error argv is a list
Step.run("ls -l");
// @ts-expect-error other users could read a secret in argv
Step.run(["login", Secret.fromParameter("/password")]);
// @ts-expect-error the checksum is mandatory
Step.download("/a", { url: "https://example.com/a" });
// @ts-expect-error anyone can publish an image under any name
MachineImage.baked({ name: "web-*" });
