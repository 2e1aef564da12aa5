import type { AutoscalingGroup } from "@cdktf/provider-aws/lib/autoscaling-group";
import type { DataAwsInstance } from "@cdktf/provider-aws/lib/data-aws-instance";
import type { Instance } from "@cdktf/provider-aws/lib/instance";
import type { S3Bucket } from "@cdktf/provider-aws/lib/s3-bucket";
import type { TerraformStack } from "cdktf";
import {
  AnsibleInventory,
  type BootstrappedInstance,
  CommandHook,
  DrainHook,
  NotificationHook,
  type NotificationHookProps,
  TeardownHook,
  Webhook,
} from "cdktf-safe-patterns";

declare const stack: TerraformStack;
declare const web: BootstrappedInstance;
declare const instance: Instance;
declare const lookedUp: DataAwsInstance;
declare const bucket: S3Bucket;
declare const autoScalingGroup: AutoscalingGroup;
declare const computed: Record<string, string>;
declare const passedOn: NotificationHookProps;

const webhook = Webhook.json({ urlEnv: "URL", body: { ids: instance.vpcSecurityGroupIds, on: instance.monitoring } });
const triggers = { id: instance.id, release: 2 };
const onFailure = "fail";
const reason = "no provider can";

new NotificationHook(stack, "a", { triggers, onFailure, webhook });
new NotificationHook(stack, "a", { triggers: computed, onFailure, webhook });
new NotificationHook(stack, "a", passedOn);
// @ts-expect-error triggers are mandatory
new NotificationHook(stack, "a", { onFailure, webhook });
// @ts-expect-error triggers must not be empty
new NotificationHook(stack, "a", { triggers: {}, onFailure, webhook });
// @ts-expect-error a trigger must have a value
new NotificationHook(stack, "a", { triggers: { id: undefined }, onFailure, webhook });
// @ts-expect-error onFailure is mandatory
new NotificationHook(stack, "a", { triggers, webhook });
// @ts-expect-error onFailure has two values
new NotificationHook(stack, "a", { triggers, onFailure: "ignore", webhook });
// @ts-expect-error a URL is named, never given
Webhook.slack({ url: "https://example.com" });
// @ts-expect-error only a JSON webhook takes a body
Webhook.discord({ urlEnv: "URL", body: {} });

new CommandHook(stack, "a", { triggers, onFailure, reason, command: ["./migrate", instance.id] });
// @ts-expect-error a command is a list
new CommandHook(stack, "a", { triggers, onFailure, reason, command: "./migrate --all" });
// @ts-expect-error a command is not empty
new CommandHook(stack, "a", { triggers, onFailure, reason, command: [] });
// @ts-expect-error the reason is mandatory
new CommandHook(stack, "a", { triggers, onFailure, command: ["./migrate"] });
// @ts-expect-error triggers must not be empty
new CommandHook(stack, "a", { triggers: {}, onFailure, reason, command: ["./migrate"] });
// @ts-expect-error onFailure is mandatory
new CommandHook(stack, "a", { triggers, reason, command: ["./migrate"] });

new TeardownHook(stack, "a", { guards: [web, bucket], onFailure, webhook });
new TeardownHook(stack, "a", { guards: [instance], onFailure, reason, command: ["leave"] });
// @ts-expect-error it must guard something
new TeardownHook(stack, "a", { guards: [], onFailure, webhook });
// @ts-expect-error a data source is never destroyed
new TeardownHook(stack, "a", { guards: [lookedUp], onFailure, webhook });
// @ts-expect-error it must do something
new TeardownHook(stack, "a", { guards: [web], onFailure });
// @ts-expect-error a webhook or a command, not both
new TeardownHook(stack, "a", { guards: [web], onFailure, webhook, reason, command: ["leave"] });
// @ts-expect-error a command needs a reason
new TeardownHook(stack, "a", { guards: [web], onFailure, command: ["leave"] });
// @ts-expect-error no secret is stored for later
new TeardownHook(stack, "a", { guards: [web], onFailure, reason, command: ["leave"], secretEnv: {} });

new DrainHook(stack, "a", { autoScalingGroup, script: "true" });
// @ts-expect-error it needs the group itself
new DrainHook(stack, "a", { autoScalingGroup: autoScalingGroup.name, script: "true" });

new AnsibleInventory(stack, "a", {
  hosts: { web, instance, lookedUp, a: { address: "10.0.0.1" }, b: { instance: web, variables: { port: 80 } } },
});
// @ts-expect-error a host needs an address or an instance
new AnsibleInventory(stack, "a", { hosts: { a: { variables: {} } } });
// @ts-expect-error a bucket is no host
new AnsibleInventory(stack, "a", { hosts: { bucket } });
// @ts-expect-error Session Manager needs a bucket
new AnsibleInventory(stack, "a", { hosts: { web }, connectBy: "session-manager" });
