import type { Rule } from "../rule";
import { noAnsibleProvisioner } from "./no-ansible-provisioner";
import { noExposedSecret } from "./no-exposed-secret";
import { noFileProvisioner } from "./no-file-provisioner";
import { noIgnoredUserData } from "./no-ignored-user-data";
import { noOversizedUserData } from "./no-oversized-user-data";
import { noRemoteExec } from "./no-remote-exec";
import { noSkippedDestroyProvisioner } from "./no-skipped-destroy-provisioner";
import { noSshInLocalExec } from "./no-ssh-in-local-exec";
import { noVolatileTrigger } from "./no-volatile-trigger";
import { requireIdempotentCommand } from "./require-idempotent-command";
import { requireOnFailure } from "./require-on-failure";
import { requireTriggers } from "./require-triggers";
import { requireUserDataReplace } from "./require-user-data-replace";
import { invalidWaiver, unusedWaiver } from "./waivers";

export const BUILT_IN_RULES: readonly Rule[] = [
  noRemoteExec,
  noFileProvisioner,
  noSshInLocalExec,
  requireTriggers,
  noExposedSecret,
  noSkippedDestroyProvisioner,
  noOversizedUserData,
  noIgnoredUserData,
  requireOnFailure,
  noAnsibleProvisioner,
  requireIdempotentCommand,
  noVolatileTrigger,
  requireUserDataReplace,
  invalidWaiver,
  unusedWaiver,
];
