import type { JsonObject } from "../terraform/config";

/** A section's entries for one stack, usually by resource address. */
export type Entries<Entry> = Record<string, Entry>;

/** What a section works with while it reconciles one stack. */
export interface Reconciliation<Entry, Declaration> {
  /** The finished configuration, to read, with the blocks that earlier sections added. */
  readonly config: JsonObject;
  /** What the lock file holds. Not to be changed. */
  readonly previous: Entries<Entry>;
  /** What the stack's constructs have declared. */
  readonly declarations: readonly Declaration[];
  /** The same for every other stack in the lock file or the app. */
  otherStacks(): { entries: Entries<Entry>; declarations: readonly Declaration[] }[];
  /** Adds a block that needs Terraform 1.`minor` to the configuration. */
  addBlock(type: "moved" | "removed", block: JsonObject, minor: number): void;
  /** Puts a runtime program into the stack folder, and returns the interpreter that runs it. */
  addProgram(name: string): string[];
  /** Tells the user of a change, once the stack has passed its checks. */
  notify(line: string): void;
  /** Fails the synth, after every section has had its say. */
  refuse(problem: string): void;
}

/**
 * One kind of thing that the lock file remembers. A lock file serves states that apply at different times, and no
 * synth can know that all have caught up: `reconcile` keeps an entry for as long as some state might need its blocks.
 */
export interface LockSection<Entry = unknown, Declaration = unknown> {
  /** Its key under each stack in the file. */
  readonly name: string;
  isEntry(value: unknown, key: string): boolean;
  /** Adds the blocks that the stack needs, and returns the entries to store. A second run must change nothing. */
  reconcile(stack: Reconciliation<Entry, Declaration>): Entries<Entry>;
}
