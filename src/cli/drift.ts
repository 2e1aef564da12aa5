import type { Command } from "commander";

export function addDrift(program: Command): void {
  program.command("drift").action(() => {
    throw new Error("drift is not built yet");
  });
}
