// Synthesizes COUNT buckets: node imports.cjs KIND COUNT
const { AwsProvider } = require("@cdktf/provider-aws/lib/provider");
const { S3Bucket } = require("@cdktf/provider-aws/lib/s3-bucket");
const { App, TerraformStack } = require("cdktf");

const [kind, count] = process.argv.slice(2);
const app = new App();
const stack = new TerraformStack(app, "main");
new AwsProvider(stack, "aws");

const plain = (id) => new S3Bucket(stack, id, { bucket: id, lifecycle: { preventDestroy: true } });
const adopt = (id, importId) => {
  const { ImportedResource } = require("../../dist");
  new ImportedResource(stack, id, { type: S3Bucket, importId, config: { bucket: importId } });
};
const kinds = {
  plain,
  importFrom: (id) => plain(id).importFrom(id),
  imported: (id) => adopt(id, id),
  // Each run renames every construct, so it adds as many moved blocks and rewrites the lock file.
  renamed: (id) => adopt(`${id}-${process.pid}`, id),
};
for (let index = 0; index < Number(count); index++) kinds[kind](`bucket-${index}`);
app.synth();
