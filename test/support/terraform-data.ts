import { TerraformResource } from "cdktf";

/** Like the framework's DataResource, which cannot be synthesized without a terraform binary on the PATH. */
export class TerraformData extends TerraformResource {
  private readonly attributes;

  constructor(scope, id, { input, triggersReplace, ...meta }: any = {}) {
    super(scope, id, { terraformResourceType: "terraform_data", ...meta });
    this.attributes = { input, triggers_replace: triggersReplace };
  }

  get id() {
    return this.getStringAttribute("id");
  }

  protected synthesizeAttributes() {
    return { ...this.attributes };
  }
}
