export * from "./public/hooks";
export * from "./public/imports";
export * from "./public/policy";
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
