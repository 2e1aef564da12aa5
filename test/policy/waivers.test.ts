import { remoteExec, review } from "../support/policy";

const WAIVER = "# safe-patterns: waive no-remote-exec: no cloud-init";
const rules = (files) => review(files).findings.map(({ rule, address }) => `${rule} ${address}`.trim());

test.each([
  ["above the resource", `${WAIVER}\n# more words\n${remoteExec()}`],
  ["above the provisioner", remoteExec().replace("  provisioner", `${WAIVER}\n  provisioner`)],
  ["on the opening line", remoteExec().replace("{\n", `{ ${WAIVER}\n`)],
  ["inside the provisioner", remoteExec().replace("    inline", `${WAIVER.replace("#", "//")}\n    inline`)],
  ["in a block comment", `/* ${WAIVER.slice(2)} */\n${remoteExec()}`],
])("a comment %s waives that block and not the next", (_, source) => {
  const { findings, waivers } = review(source + remoteExec("other"));
  expect(findings.map(({ address }) => address)).toEqual(["aws_instance.other"]);
  expect(waivers).toMatchObject([{ rule: "no-remote-exec", reason: "no cloud-init" }]);
});

test("text in a string is no waiver", () => {
  expect(rules(remoteExec().replace("uptime", WAIVER))).toEqual(["no-remote-exec aws_instance.web"]);
});

test.each([
  ["waive no-remote-exec", "needs a reason"],
  ["waive no-remote-exec:  ", "needs a reason"],
  ["waive no-remote-exc: typo", 'There is no rule "no-remote-exc"'],
  ["waive no-remote-exec until 2020-01-01: old", "expired on 2020-01-01"],
  ["waive no-remote-exec until 2999-02-30: no such day", "no date"],
  ["ignore no-remote-exec", "is no waiver"],
])("%s is an error and waives nothing", (text, message) => {
  expect(review(`# safe-patterns: ${text}\n${remoteExec()}`).findings).toMatchObject([
    { rule: "invalid-waiver", severity: "error", line: 1, message: expect.stringContaining(message) },
    { rule: "no-remote-exec" },
  ]);
});

test("a waiver holds through its last day", () => {
  const source = `# safe-patterns: waive no-remote-exec until 2030-06-01: soon\n${remoteExec()}`;
  jest.useFakeTimers({ now: new Date("2030-06-01T23:59:00Z") });
  expect(rules(source)).toEqual([]);
  jest.setSystemTime(new Date("2030-06-02T00:00:00Z"));
  expect(rules(source)).toContain("invalid-waiver");
  jest.useRealTimers();
});

test("a waiver that waives nothing is reported", () => {
  expect(rules(`${WAIVER}\nresource "a" "b" {}\n`)).toEqual(["unused-waiver"]);
  expect(rules(`${remoteExec()}${WAIVER}\n`)).toEqual(["no-remote-exec aws_instance.web", "unused-waiver"]);
});

test("a waiver on a module call covers nested modules, for that call only", () => {
  const call = (name, source = "./outer") => `module "${name}" {\n  source = "${source}"\n}\n`;
  const modules = { "outer/main.tf": call("inner", "../inner"), "inner/main.tf": remoteExec() };
  expect(rules({ ...modules, "main.tf": `${WAIVER}\n${call("a")}` })).toEqual([]);
  expect(rules({ ...modules, "main.tf": `${WAIVER}\n${call("a")}${call("b")}${call("c")}` })).toEqual([
    "no-remote-exec aws_instance.web",
  ]);
});
