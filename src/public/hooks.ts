export type { HookProps, NotEmpty, OnFailure, Triggers } from "../constructs/hooks/hook";
export { NotificationHook, type NotificationHookProps } from "../constructs/notification-hook";
export { type JsonWebhookProps, Webhook, type WebhookProps } from "../constructs/webhook";
export type { JsonValue } from "../stack/data";
export { CommandHook, type CommandHookProps } from "../constructs/command-hook";
export type { CommandProps } from "../constructs/hooks/command";
export {
  type Guard,
  type TeardownCommandProps,
  TeardownHook,
  type TeardownHookProps,
  type TeardownProps,
  type TeardownWebhookProps,
} from "../constructs/teardown-hook";
export {
  type AnsibleGroup,
  type AnsibleHost,
  type AnsibleInstance,
  AnsibleInventory,
  type AnsibleInventoryProps,
  type AnsibleVariables,
} from "../constructs/ansible-inventory";
export { DrainHook, type DrainHookProps } from "../constructs/drain-hook";
