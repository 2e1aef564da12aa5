// `check` and `drift` on saved plans, against a process that only parses the same file.
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { CLI, compare, scratch } from "./measure.mjs";

const hex = (index) => index.toString(16).padStart(17, "0");
const common = (id, index) => ({
  id,
  arn: `arn:aws:ec2:us-east-1:123456789012:${id}`,
  region: "us-east-1",
  tags: { Name: `resource ${index}` },
  tags_all: { Name: `resource ${index}`, Team: "platform" },
  timeouts: null,
});
const rule = (port) => ({
  cidr_blocks: ["10.0.0.0/8"],
  description: "",
  from_port: port,
  to_port: port,
  protocol: "tcp",
  ipv6_cidr_blocks: [],
  prefix_list_ids: [],
  security_groups: [],
  self: false,
});

/** Each gives a type, its real values, what an apply leaves in the state in their place, and a change made by hand. */
const KINDS = [
  (index) => [
    "aws_security_group",
    {
      ...common(`sg-${hex(index)}`, index),
      name: `group-${index}`,
      vpc_id: "vpc-0123456789",
      ingress: [rule(443)],
      egress: [],
    },
    { ingress: [] },
    { ingress: [rule(22), rule(443)] },
  ],
  (index) => [
    "aws_vpc_security_group_ingress_rule",
    {
      ...common(`sgr-${hex(index)}`, index),
      security_group_id: `sg-${hex(index - 1)}`,
      ip_protocol: "tcp",
      from_port: 443,
      to_port: 443,
      cidr_ipv4: "10.0.0.0/8",
      description: null,
    },
    {},
    { description: "temporary" },
  ],
  (index) => [
    "aws_instance",
    {
      ...common(`i-${hex(index)}`, index),
      ami: "ami-0123456789",
      instance_type: "t3.micro",
      user_data: "#!/bin/sh\napt-get install --yes nginx\n",
      security_groups: [],
      vpc_security_group_ids: [`sg-${hex(index - 2)}`],
      root_block_device: [{ volume_size: 8, volume_type: "gp3", encrypted: true, volume_id: `vol-${hex(index)}` }],
      metadata_options: [{ http_tokens: "required", http_endpoint: "enabled", http_put_response_hop_limit: 1 }],
    },
    { security_groups: null },
    { instance_type: "t3.large" },
  ],
  (index) => [
    "aws_cloudwatch_log_group",
    { ...common(`log-${index}`, index), name: `log-${index}`, retention_in_days: 7, kms_key_id: "" },
    { kms_key_id: null },
    { retention_in_days: 30 },
  ],
];

/** A project whose plan follows an apply. One resource in `every` has been changed by hand. */
function writeProject(size, every) {
  const [values, changes, drift, configs, code] = [[], [], [], [], {}];
  for (let index = 0; index < size; index++) {
    const [type, applied, stale, byHand] = KINDS[index % KINDS.length](index);
    const real = index % every === 0 ? { ...applied, ...byHand } : applied;
    const name = `resource_${index}`;
    const head = { address: `${type}.${name}`, mode: "managed", type, name, provider_name: "hashicorp/aws" };
    const marks = { tags: {}, tags_all: {} };
    const change = (actions, before, after) => ({
      ...head,
      change: { actions, before, after, after_unknown: {}, before_sensitive: marks, after_sensitive: marks },
    });
    const isReverted = real !== applied && !byHand.ingress;
    values.push({ ...head, values: real, sensitive_values: marks });
    changes.push(isReverted ? change(["update"], real, applied) : change(["no-op"], real, real));
    if (real !== applied || Object.keys(stale).length > 0)
      drift.push(change(["update"], { ...applied, ...stale }, real));
    configs.push({ ...head, expressions: { tags: { constant_value: applied.tags } } });
    (code[type] ??= {})[name] = { "//": { metadata: { path: `main/${name}`, uniqueId: name } }, tags: applied.tags };
  }
  const folder = scratch();
  const write = (name, value) => writeFileSync(path.join(folder, name), JSON.stringify(value));
  mkdirSync(path.join(folder, "cdktf.out", "stacks", "main"), { recursive: true });
  write("cdktf.out/stacks/main/cdk.tf.json", { resource: code });
  write("cdktf.out/manifest.json", {
    stacks: {
      main: { name: "main", workingDirectory: "stacks/main", synthesizedStackPath: "stacks/main/cdk.tf.json" },
    },
  });
  write("plan.json", {
    format_version: "1.2",
    planned_values: { root_module: { resources: values } },
    resource_drift: drift,
    resource_changes: changes,
    prior_state: { values: { root_module: { resources: values } } },
    configuration: { root_module: { resources: configs } },
  });
  return folder;
}

const cli = (...args) => [process.execPath, CLI, ...args];
for (const [size, every, runs] of [
  [100, 101, 5],
  [10_000, 101, 5],
  [10_000, 1, 3],
  [100_000, 101, 1],
]) {
  const cwd = writeProject(size, every);
  const megabytes = (statSync(path.join(cwd, "plan.json")).size / 1e6).toFixed(1);
  compare(
    `A saved plan of ${size} resources (${megabytes} MB), ${Math.ceil(size / every)} changed by hand`,
    {
      "JSON.parse": [process.execPath, "-e", "JSON.parse(require('fs').readFileSync('plan.json', 'utf8'))"],
      "start-up (--version)": cli("--version"),
      check: cli("check", "--plan", "plan.json"),
      drift: cli("drift", "--plan", "plan.json"),
    },
    { cwd, runs, exitCodes: [0, 1] },
  );
}
