export { ProvisionerPolicy, type ProvisionerPolicyProps } from "../aspects/provisioner-policy";
export { Waivers } from "../aspects/waivers";
export type { Provisioner, Resource } from "../policy/resource";
export type { Level, Rule, Violation } from "../policy/rule";
export type { Block } from "../policy/syntax/block";
export type { Expression } from "../policy/syntax/expression";
export type { Waiver } from "../policy/waiver";
