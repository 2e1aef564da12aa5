import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import * as path from "node:path";
import { pipeline } from "node:stream";
import { mustRun, scratch, tool } from "./tools";

/**
 * Boots user data with real cloud-init. `prepare` and `inspect` are bash for the machine, before and after the boot.
 * `servers` are loopback URLs that it can reach, and `shared` is a folder that it sees as /mnt/test.
 */
export async function boot(
  userData,
  { prepare = "", inspect = "", servers = [], env = {}, shared = undefined, work = scratch() } = {},
) {
  const file = (name) => path.join(work, name);
  if (shared) await mustRun(["ln", "-s", shared, file("shared")]);
  else mkdirSync(file("shared"));
  // Even a script that ignored the test's servers could not look for the real metadata address.
  const variables = {
    AWS_EC2_METADATA_SERVICE_ENDPOINT: "http://127.0.0.1:9",
    AWS_ENDPOINT_URL: "http://127.0.0.1:9",
    ...env,
  };
  const environment = Object.entries(variables).map(([name, value]) => `${name}=${value}\n`);
  for (const [name, text] of Object.entries({
    "user-data": userData,
    console: "",
    prepare,
    inspect,
    environment: environment.join(""),
  })) {
    writeFileSync(file(name), text);
  }
  const bridges = servers.map((url) => {
    const port = Number(new URL(url).port);
    const bridge = createServer({ allowHalfOpen: true }, (client) =>
      pipeline(client, connect({ port, host: "127.0.0.1", allowHalfOpen: true }), client, () => {}),
    );
    return bridge.listen(file(`${port}.socket`));
  });
  await Promise.all(bridges.map((bridge) => bridge.listening || once(bridge, "listening")));

  try {
    const namespaces = [
      "timeout",
      "--signal=KILL",
      "180",
      "unshare",
      "--net",
      "--mount",
      "--pid",
      "--uts",
      "--ipc",
      "--fork",
      "--kill-child",
    ];
    const { stdout } = await mustRun([
      ...namespaces,
      path.join(__dirname, "boot.sh"),
      tool("debian"),
      work,
      process.execPath,
    ]);
    const read = (name) => (existsSync(file(name)) ? readFileSync(file(name), "utf8") : "");
    return {
      status: /status: (\w+)/.exec(read("status"))?.[1],
      log: read("log"),
      console: read("console"),
      inspected: stdout,
    };
  } finally {
    for (const bridge of bridges) bridge.close();
  }
}

/** For `prepare`. No systemd runs here: the real systemctl enables units, and this answers for the running manager. */
export const SYSTEMCTL_STAND_IN = `cat >/usr/local/bin/systemctl <<'EOF'
#!/bin/bash
echo "$*" >>/calls
case "$*" in
  enable*) exec /bin/systemctl "$@" ;;
  show*crashing) printf 'success\\n3\\n' ;;
  show*) printf 'success\\n0\\n' ;;
  status*) echo "the status" ;;
esac
EOF
chmod +x /usr/local/bin/systemctl`;
