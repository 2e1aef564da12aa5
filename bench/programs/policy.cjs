// Synthesizes COUNT resources, one in ten with a provisioner or user data, with or without the policy.
const { App, TerraformStack } = require("cdktf");
const { Instance } = require("@cdktf/provider-aws/lib/instance");
const { AwsProvider } = require("@cdktf/provider-aws/lib/provider");
const { SqsQueue } = require("@cdktf/provider-aws/lib/sqs-queue");
const { NullProvider } = require("@cdktf/provider-null/lib/provider");
const { Resource } = require("@cdktf/provider-null/lib/resource");

const [mode, count] = process.argv.slice(2);
const app = new App();
if (mode === "policy") require("../../dist").ProvisionerPolicy.enforce(app, { strict: true });
const stack = new TerraformStack(app, "main");
new AwsProvider(stack, "aws");
new NullProvider(stack, "null");

let queue;
for (let index = 0; index < Number(count); index++) {
  if (index % 20 === 9) {
    const userData = `#!/bin/bash\napt-get install -y worker\necho ${queue.url} > /etc/queue\n`;
    new Instance(stack, `worker${index}`, {
      ami: "ami-1",
      instanceType: "t3.micro",
      userData,
      userDataReplaceOnChange: true,
    });
  } else if (index % 20 === 19) {
    const provisioners = [{ type: "local-exec", command: `./register --queue ${queue.url}`, onFailure: "fail" }];
    new Resource(stack, `register${index}`, { triggers: { queue: queue.url }, provisioners });
  } else {
    queue = new SqsQueue(stack, `queue${index}`, { name: `queue-${index}`, tags: { team: "platform" } });
  }
}
app.synth();
