import type { Command } from "commander";

export function addAdopt(program: Command): void {
  program.command("adopt").action(() => {
    throw new Error("adopt is not built yet");
  });
}
