import type { Rule } from "../rule";
import { userDataOf } from "../user-data";

/** cloud-init's own headers, which it finds after white space and in any case. */
const HEADER = /^[ \t\r\n]*(#!|#cloud-config|#cloud-boothook|#include|#part-handler|## template: ?jinja)/i;
/** What other agents read: Windows, Ignition, Bottlerocket, EC2Launch, or something not known yet. */
const OTHER_FORMAT = /^\s*([<{[\ufffc]|#ps1|rem cmd|version:|settings\.)|<powershell>|<script>/i;
const LATE_HEADER = /^[ \t]*(#![ \t]?\/|# ?cloud-config[ \t\r]*$)/m;
const SCRIPT_OR_CONFIG =
  /^[ \t]*((sudo|apt|apt-get|yum|dnf|echo|systemctl|curl|wget|mkdir|touch|export|docker|pip3?|chmod) |set -|!\/|#\/(usr\/)?bin\/)|^(packages|runcmd|bootcmd|write_files|package_update|ssh_authorized_keys):/m;

export const noIgnoredUserData: Rule = {
  id: "no-ignored-user-data",
  level: "error",
  summary: "A script or cloud-config in user data that does not start with its `#!` or `#cloud-config` line.",
  why: "cloud-init does not run it, and the server comes up unconfigured while the apply succeeds.",
  fix: "Make `#!/bin/bash` or `#cloud-config` the very first characters, or use a `BootstrappedInstance` with `Step.shell`.",
  *check(resource) {
    for (const { argument, payloads } of userDataOf(resource)) {
      const fault = payloads.map(({ text }) => faultOf(text)).find(Boolean);
      if (fault) yield { message: `${argument} ${fault}.` };
    }
  },
};

function faultOf(text: string): string | undefined {
  if (/mime-version:/i.test(text.slice(0, 4096))) return undefined;
  if (text.startsWith("\ufeff") && HEADER.test(text.slice(1))) return "starts with a byte-order mark";
  if (/^[ \t\r\n]+#!/.test(text)) return "has white space before its #! line";
  if (HEADER.test(text) || OTHER_FORMAT.test(text)) return undefined;
  if (LATE_HEADER.test(text)) return "has a header that is misspelt or not on the first line";
  return SCRIPT_OR_CONFIG.test(text) ? "has no #! or #cloud-config line" : undefined;
}
