import { readFileSync } from "node:fs";
import * as path from "node:path";

/** Makes `app.synth()` in the calling test file write the lock file, as it does outside a test runner. */
export function useRealLockFile() {
  beforeEach(() => {
    process.env.SAFE_PATTERNS_LOCK = "write";
  });
  beforeAll(() => {
    process.env.SAFE_PATTERNS_LOCK = "write";
  });
}

export const lockPath = (folder) => path.join(folder, "safe-patterns.lock.json");
export const readLock = (folder) => JSON.parse(readFileSync(lockPath(folder), "utf8"));
