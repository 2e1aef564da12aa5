import type { Rule } from "../rule";
import { noFileProvisioner } from "./no-file-provisioner";
import { noRemoteExec } from "./no-remote-exec";
import { invalidWaiver, unusedWaiver } from "./waivers";

export const BUILT_IN_RULES: readonly Rule[] = [noRemoteExec, noFileProvisioner, invalidWaiver, unusedWaiver];
