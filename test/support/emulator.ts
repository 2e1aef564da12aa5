import { spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { shellEnv, tool } from "./tools";

/** Runs an AWS emulator of its own for the calling test file. Its fields are set once the tests start. */
export function useEmulator() {
  const emulator = {
    url: "",
    /** For child processes. */
    env: {},
    /** For `new AwsProvider(stack, "aws", …)`. */
    provider: {},
  };
  let server;

  beforeAll(async () => {
    server = spawn(tool("python/bin/python"), [path.join(__dirname, "emulator.py"), "-H", "127.0.0.1", "-p", "0"], {
      env: shellEnv({ MOTO_IAM_LOAD_MANAGED_POLICIES: "true" }),
      stdio: ["ignore", "ignore", "pipe"],
    });
    emulator.url = await new Promise((resolve, reject) => {
      let log = "";
      server.on("exit", () => reject(new Error(`The emulator stopped:\n${log}`)));
      server.stderr.on("data", (text) => {
        if (emulator.url) return;
        const url = /http:\/\/127\.0\.0\.1:\d+/.exec((log += text));
        if (url) resolve(url[0]);
      });
    });
    // The proxy catches the S3 Control calls, whose host name starts with the account ID.
    emulator.env = { AWS_ENDPOINT_URL: emulator.url, AWS_REGION: "us-east-1" };
    emulator.provider = {
      region: "us-east-1",
      skipMetadataApiCheck: "true",
      s3UsePathStyle: true,
      httpProxy: emulator.url,
    };
  });
  afterAll(async () => {
    server.kill();
    await once(server, "exit");
  });
  return emulator;
}
