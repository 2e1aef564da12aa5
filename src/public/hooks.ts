export type { HookProps, NotEmpty, OnFailure, Triggers } from "../constructs/hooks/hook";
export { NotificationHook, type NotificationHookProps } from "../constructs/notification-hook";
export { type JsonWebhookProps, Webhook, type WebhookProps } from "../constructs/webhook";
export type { JsonValue } from "../stack/data";
