export { Secret, type ParameterOptions, type SecretsManagerOptions } from "./bootstrap/secret";
export { Step } from "./bootstrap/step";
export type * from "./bootstrap/step-options";
export type { BootstrapProps } from "./constructs/bootstrap";
export { BootstrappedInstance, type BootstrappedInstanceProps } from "./constructs/bootstrapped-instance";
export {
  BootstrappedLaunchTemplate,
  type BootstrappedLaunchTemplateProps,
} from "./constructs/bootstrapped-launch-template";
export { MachineImage, type BakedImageOptions, type VendorImageOptions } from "./constructs/machine-image";
export type { WaitForBootOptions } from "./constructs/wait-for-boot";

export {
  ImportedResource,
  type ImportedConfig,
  type ImportedProperty,
  type ImportedResourceProps,
  type ImportedResourcesProps,
  type ImportOptions,
  type ResourceClass,
} from "./constructs/imported-resource";

export type { HookProps, NotEmpty, OnFailure, Triggers } from "./constructs/hooks/hook";
export { NotificationHook, type NotificationHookProps } from "./constructs/notification-hook";
export { type JsonWebhookProps, Webhook, type WebhookProps } from "./constructs/webhook";
export type { JsonValue } from "./stack/data";
export { CommandHook, type CommandHookProps } from "./constructs/command-hook";
export type { CommandProps } from "./constructs/hooks/command";
export {
  type Guard,
  type TeardownCommandProps,
  TeardownHook,
  type TeardownHookProps,
  type TeardownProps,
  type TeardownWebhookProps,
} from "./constructs/teardown-hook";
export {
  type AnsibleGroup,
  type AnsibleHost,
  type AnsibleInstance,
  AnsibleInventory,
  type AnsibleInventoryProps,
  type AnsibleVariables,
} from "./constructs/ansible-inventory";
export { DrainHook, type DrainHookProps } from "./constructs/drain-hook";

export { ProvisionerPolicy, type ProvisionerPolicyProps } from "./aspects/provisioner-policy";
export { Waivers } from "./aspects/waivers";
export type { Provisioner, Resource } from "./policy/resource";
export type { Level, Rule, Violation } from "./policy/rule";
export type { Block } from "./policy/syntax/block";
export type { Expression } from "./policy/syntax/expression";
export type { Waiver } from "./policy/waiver";
