import type { Module } from "./module";
import type { Block } from "./syntax/block";
import { wordOf } from "./syntax/expression";

export class Resource {
  readonly address: string;
  readonly provisioners: readonly { type: string; block: Block }[];

  constructor(
    readonly block: Block,
    readonly module: Module,
  ) {
    this.address = block.labels.join(".") || (wordOf(block.attribute("from")) ?? "removed");
    this.provisioners = block.blocks("provisioner", 1).map((block) => ({ type: block.labels.join(), block }));
  }
}
