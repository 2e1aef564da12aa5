import { DataAwsVpc } from "@cdktf/provider-aws/lib/data-aws-vpc";
import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { S3Bucket } from "@cdktf/provider-aws/lib/s3-bucket";
import type { TerraformStack } from "cdktf";
import { ImportedResource } from "cdktf-safe-patterns";

declare const stack: TerraformStack;

const logs = new ImportedResource(stack, "logs", {
  type: S3Bucket,
  importId: "acme-logs",
  config: { bucket: "acme-logs" },
  ignoreChanges: ["objectLockEnabled", 'tags["Owner"]'],
});
export const bucket: S3Bucket = logs.resource;
// @ts-expect-error the resource has the attributes of its own class only
export const missing = logs.resource.assumeRolePolicy;

// @ts-expect-error the ID is required
new ImportedResource(stack, "a", { type: S3Bucket, config: {} });
// @ts-expect-error an argument of another class
new ImportedResource(stack, "a", { type: S3Bucket, importId: "a", config: { assumeRolePolicy: "{}" } });
// @ts-expect-error an argument of the wrong type
new ImportedResource(stack, "a", { type: S3Bucket, importId: "a", config: { bucket: 1 } });
// @ts-expect-error a required argument is missing
new ImportedResource(stack, "a", { type: IamRole, importId: "a", config: {} });
// @ts-expect-error a data source cannot be imported
new ImportedResource(stack, "a", { type: DataAwsVpc, importId: "a", config: {} });
// @ts-expect-error one ID cannot serve several instances
new ImportedResource(stack, "a", { type: S3Bucket, importId: "a", config: { count: 2 } });
// @ts-expect-error Terraform's name in place of the property
new ImportedResource(stack, "a", { type: S3Bucket, importId: "a", config: {}, ignoreChanges: ["force_destroy"] });
// @ts-expect-error a meta-argument is no attribute
new ImportedResource(stack, "a", { type: S3Bucket, importId: "a", config: {}, ignoreChanges: ["provider"] });

const buckets = ImportedResource.many(stack, "buckets", {
  type: S3Bucket,
  importIds: { logs: "acme-logs", assets: "acme-assets" },
  config: (key, importId) => ({ bucket: importId, tags: { Purpose: key } }),
});
export const arn: string = buckets.assets.resource.arn;
// @ts-expect-error a key that the map lacks
export const unknown = buckets.backups;
// @ts-expect-error a required argument is missing
ImportedResource.many(stack, "roles", { type: IamRole, importIds: { a: "a" }, config: () => ({}) });
