const { readFileSync } = require("node:fs");
const { Instance } = require("@cdktf/provider-aws/lib/instance");
const { AwsProvider } = require("@cdktf/provider-aws/lib/provider");
const { App, TerraformStack, TerraformVariable } = require("cdktf");

const [kind, count, file] = process.argv.slice(2);
const app = new App();
const stack = new TerraformStack(app, "main");
new AwsProvider(stack, "aws", { region: "us-east-1" });
const logs = new TerraformVariable(stack, "logs", {}).stringValue;
const common = { ami: "ami-12345678", instanceType: "t3.micro" };

if (kind === "raw") {
  const userData = readFileSync(file, "utf8");
  for (let index = 0; index < count; index++) {
    new Instance(stack, `web-${index}`, {
      ...common,
      userData: userData.replace("node-0", `node-${index}`),
      userDataReplaceOnChange: true,
      metadataOptions: { httpEndpoint: "enabled", httpTokens: "required" },
      rootBlockDevice: { encrypted: true },
      lifecycle: { createBeforeDestroy: true },
    });
  }
} else if (kind === "file") {
  const { BootstrappedInstance, Step } = require("cdktf-safe-patterns");
  new BootstrappedInstance(stack, "web", {
    ...common,
    assetBucket: "assets",
    bootstrap: [Step.file("/data", { source: file })],
  });
} else {
  const { BootstrappedInstance, Step } = require("cdktf-safe-patterns");
  for (let index = 0; index < count; index++) {
    new BootstrappedInstance(stack, `web-${index}`, {
      ...common,
      bootstrap: [
        Step.packages("nginx"),
        Step.file("/etc/app.env", { content: `NAME=node-${index}\nLOGS=${logs}\n`, mode: "0640" }),
        Step.run(["app", "register", "--bucket", logs]),
        Step.shell("app migrate --all\napp warm-up"),
        Step.service("nginx"),
      ],
    });
  }
}
app.synth();
