// Some resources are part of another: a rule of a security group, the policy of a bucket. After an apply the parent
// reads back what they did, and Terraform calls that drift. Here each is matched to the very entry that it made, so
// that a port opened by hand beside them still shows.
import { isObject, type JsonObject } from "../terraform/config";
import { isEmpty } from "./diff";
import type { PlannedStack } from "./planned-stack";
import type { Shape } from "./schema";

interface Companion {
  readonly type: string;
  readonly values: JsonObject;
}

export interface Parent {
  readonly type: string;
  readonly values: JsonObject;
}

/** Whether `companion` made `entry` in `attribute`. */
type Claim = (entry: JsonObject, companion: JsonObject, parent: JsonObject, attribute: string) => boolean;

const SOURCES = ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups"];
const PROTOCOLS: Record<string, string> = { all: "-1", 1: "icmp", 6: "tcp", 17: "udp", 58: "icmpv6" };
const protocol = (name: unknown): string => PROTOCOLS[String(name).toLowerCase()] ?? String(name).toLowerCase();

const groupRule: Claim = (entry, rule, group, direction) => {
  const peer = rule.referenced_security_group_id ?? rule.source_security_group_id;
  const sources = [rule.cidr_ipv4, rule.cidr_ipv6, rule.prefix_list_id, peer, rule.self && group.id];
  const [source = group.id] = SOURCES.flatMap((name) => entry[name] ?? []);
  return (
    rule.security_group_id === group.id &&
    (rule.type ?? direction) === direction &&
    protocol(entry.protocol) === protocol(rule.ip_protocol ?? rule.protocol) &&
    (protocol(entry.protocol) === "-1" ||
      ["from_port", "to_port"].every((port) => entry[port] === (rule[port] ?? 0))) &&
    [...sources, ...SOURCES.flatMap((name) => rule[name] ?? [])].includes(source)
  );
};
const route: Claim = (entry, values) =>
  ["cidr_block", "ipv6_cidr_block", "destination_prefix_list_id"].some(
    (name) => entry[name] && entry[name] === (values[`destination_${name}`] ?? values[name]),
  );
const aclRule: Claim = (entry, rule, _, direction) =>
  entry.rule_no === rule.rule_number && Boolean(rule.egress) === (direction === "egress");
const same =
  (name: string): Claim =>
  (entry, values) =>
    entry[name] === values[name];

/** Lists whose entries are made one by one, by parent and attribute, then by companion. */
const ENTRIES: Record<string, Record<string, Claim>> = {
  "aws_security_group.ingress": { aws_vpc_security_group_ingress_rule: groupRule, aws_security_group_rule: groupRule },
  "aws_security_group.egress": { aws_vpc_security_group_egress_rule: groupRule, aws_security_group_rule: groupRule },
  "aws_network_acl.ingress": { aws_network_acl_rule: aclRule },
  "aws_network_acl.egress": { aws_network_acl_rule: aclRule },
  "aws_route_table.route": { aws_route: route },
  "aws_iam_role.inline_policy": { aws_iam_role_policy: same("name") },
  "aws_ec2_managed_prefix_list.entry": { aws_ec2_managed_prefix_list_entry: same("cidr") },
  "aws_autoscaling_group.tag": {
    aws_autoscaling_group_tag: (entry, { tag }) => Array.isArray(tag) && entry.key === tag[0]?.key,
  },
};

/** Attributes that a companion sets whole, where its type is not just the parent's and the attribute's name. */
const WHOLE: Record<string, readonly string[]> = {
  aws_s3_bucket_accelerate_configuration: ["acceleration_status"],
  aws_s3_bucket_acl: ["acl", "grant"],
  aws_s3_bucket_cors_configuration: ["cors_rule"],
  aws_s3_bucket_lifecycle_configuration: ["lifecycle_rule"],
  aws_s3_bucket_request_payment_configuration: ["request_payer"],
  aws_s3_bucket_website_configuration: ["website", "website_domain", "website_endpoint"],
  aws_ec2_instance_state: ["instance_state", "public_ip", "public_dns"],
  aws_eip: ["associate_public_ip_address", "public_ip", "public_dns"],
  aws_eip_association: ["associate_public_ip_address", "public_dns", "private_dns"],
  aws_iam_policy_attachment: ["attachment_count"],
  aws_iam_group_policy_attachment: ["attachment_count"],
  aws_iam_role_policy_attachment: ["attachment_count"],
  aws_iam_user_policy_attachment: ["attachment_count"],
};

/** These join two objects, and each then lists the other. */
const LINK = /_(attachment|association|membership|accepter)$/;
const IDENTITIES = ["id", "arn", "name", "primary_network_interface_id"];

/** Unlike a name, an ARN, a URL or a generated ID cannot also be that of an object of another type. */
export function isUniqueId(value: unknown): value is string {
  return typeof value === "string" && /^(arn|https?):|^[a-z-]+-[0-9a-f]{8,}$/.test(value);
}

/** The resources, in every stack that was planned, that name one of `parents`. */
export class Companions {
  private readonly byIdentity = new Map<unknown, (Companion & { readonly key: string; readonly stack: string })[]>();

  constructor(stacks: readonly PlannedStack[], parents: readonly Parent[]) {
    for (const { values } of parents) {
      for (const name of IDENTITIES) if (values[name]) this.byIdentity.set(values[name], []);
    }
    if (parents.length === 0) return;
    for (const stack of stacks) {
      // A companion that has drifted reports that itself, so what it was counts as well as what it is.
      for (const { type, mode, change } of [...stack.changes, ...(stack.plan.resource_drift ?? [])]) {
        const values = change.before;
        if (!values || mode !== "managed") continue;
        for (const key in values) {
          const value = values[key];
          if (!value) continue;
          for (const item of Array.isArray(value) ? value : [value]) {
            this.byIdentity.get(item)?.push({ type, values, key, stack: stack.name });
          }
        }
      }
    }
  }

  /** How the companions of `parent` account for its `attribute`. */
  of(stack: PlannedStack, parent: Parent, attribute: string, shape: Shape): Claims {
    const type = parent.type.replace("aws_default_", "aws_");
    const noun = type.slice(type.lastIndexOf("_") + 1);
    const identities = IDENTITIES.map((name) => parent.values[name]);
    // Another stack may be another account, with a role or a table of the same name.
    const companions = [...new Set(identities)].flatMap((identity) =>
      (this.byIdentity.get(identity) ?? []).filter(
        (other) =>
          other.type !== parent.type &&
          (isUniqueId(identity) || (other.key.includes(noun) && (other.stack === stack.name || noun === "bucket"))),
      ),
    );
    const names = shape.kind === "set" ? [] : [`${type}_${attribute}`, `${type}_${attribute}_configuration`];
    const claims = ENTRIES[`${type}.${attribute}`];
    const makers = companions.filter((other) =>
      claims
        ? other.type in claims
        : attribute.startsWith("tags")
          ? other.type === "aws_ec2_tag"
          : LINK.test(other.type),
    );
    const isClaimed = (entry: unknown): boolean =>
      makers.some(({ type, values }) => {
        if (claims) return claims[type]!(entry as JsonObject, values, parent.values, attribute);
        const ids = isObject(entry) ? Object.values(entry).filter(isUniqueId) : [entry];
        return ids.some(
          (id) => typeof id === "string" && !identities.includes(id) && Object.values(values).includes(id),
        );
      });
    return {
      isWhole:
        !claims && companions.some((other) => names.includes(other.type) || WHOLE[other.type]?.includes(attribute)),
      madeBy: (value) => entriesOf(value).flatMap((entry) => (isClaimed(entry) ? makers[0]!.type : []))[0],
      without: (value) => {
        if (Array.isArray(value)) return entriesOf(value).filter((entry) => !isClaimed(entry));
        if (!isObject(value)) return isClaimed(value) ? undefined : value;
        const isOwn = ([key]: [string, unknown]): boolean => !makers.some(({ values }) => values.key === key);
        return Object.fromEntries(Object.entries(value).filter(isOwn));
      },
    };
  }
}

export interface Claims {
  /** A companion sets all of the attribute, and reports its drift. */
  readonly isWhole: boolean;
  /** The type of the companions, if they made any entry of `value`. */
  madeBy(value: unknown): string | undefined;
  /** `value` less what companions made. For a single value that one made, undefined. */
  without(value: unknown): unknown;
}

/** The entries of a list. The provider merges the sources that share a port into one rule, which this undoes. */
export function entriesOf(list: unknown): unknown[] {
  return (Array.isArray(list) ? list : []).flatMap((entry: unknown) => {
    if (!isObject(entry) || !("cidr_blocks" in entry && "self" in entry)) return [entry];
    const bare = { ...entry, ...Object.fromEntries(SOURCES.map((name) => [name, []])), self: false };
    const sources = SOURCES.flatMap((name) => entriesOf(entry[name]).map((source) => ({ ...bare, [name]: [source] })));
    const rules = entry.self ? [...sources, { ...bare, self: true }] : sources;
    return isEmpty(rules) ? [entry] : rules;
  });
}
