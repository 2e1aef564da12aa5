// Synthesizes COUNT hooks, or an inventory of COUNT hosts: node hooks.cjs KIND COUNT
const { App, TerraformOutput, TerraformResource, TerraformStack } = require("cdktf");

const [kind, count] = process.argv.slice(2);
const library = kind.startsWith("raw") ? {} : require("../../dist");
const { AnsibleInventory, CommandHook, NotificationHook, TeardownHook, Webhook } = library;
const app = new App();
const stack = new TerraformStack(app, "main");
const server = new TerraformResource(stack, "server", { terraformResourceType: "terraform_data" });
server.id = server.getStringAttribute("id");
const reason = "no provider can";

const kinds = {
  raw(id) {
    const { Resource } = require("@cdktf/provider-null/lib/resource");
    const command = `curl --fail --json '{"text": "${id} is up at ${server.id}"}' "$HOOK_URL"`;
    const provisioners = [{ type: "local-exec", command, onFailure: "continue" }];
    new Resource(stack, id, { triggers: { server: server.id }, provisioners });
  },
  notification(id) {
    const webhook = Webhook.slack({ urlEnv: "HOOK_URL" });
    const message = `${id} is up at ${server.id}`;
    new NotificationHook(stack, id, { triggers: { server: server.id }, onFailure: "continue", webhook, message });
  },
  command(id) {
    const command = ["register", id, server.id];
    new CommandHook(stack, id, { triggers: { server: server.id }, onFailure: "continue", reason, command });
  },
  teardown(id) {
    const webhook = Webhook.slack({ urlEnv: "HOOK_URL" });
    new TeardownHook(stack, id, { guards: [server], onFailure: "continue", webhook, message: `${id} is going` });
  },
};

const ids = Array.from({ length: Number(count) }, (_, index) => `hook${index}`);
const hosts = (host) => Object.fromEntries(ids.map((id) => [id, host(`${id}.${server.id}`)]));
if (kind === "inventory") new AnsibleInventory(stack, "inventory", { hosts: hosts((address) => ({ address })) });
else if (kind === "raw-output")
  new TerraformOutput(stack, "inventory", { value: hosts((ansible_host) => ({ ansible_host })) });
else ids.forEach(kinds[kind]);
if (kind === "raw") new (require("@cdktf/provider-null/lib/provider").NullProvider)(stack, "null");
app.synth();
