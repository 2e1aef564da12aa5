import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";

// Each Testing.app() leaves a temporary folder behind. This run's all go into one, which is then removed.
const cacheDirectory = path.join(tmpdir(), "safe-patterns-jest-cache");
const temporary = (process.env.TMPDIR = mkdtempSync(path.join(tmpdir(), "jest-")));
process.on("exit", () => rmSync(temporary, { recursive: true, force: true }));

const common = {
  cacheDirectory,
  transform: {
    "\\.ts$|/lzma1/.*\\.js$": [
      "ts-jest",
      { tsconfig: { module: "commonjs", isolatedModules: true, allowJs: true, rootDir: "." }, diagnostics: false },
    ],
  },
  // lzma1 ships only as an ES module.
  transformIgnorePatterns: ["/node_modules/(?!lzma1/)"],
  // Library code comes from the source, so that a test and the code under it share one framework.
  moduleNameMapper: { "^cdktf-safe-patterns$": "<rootDir>/src" },
  roots: ["<rootDir>/test"],
};
const unit = { ...common, testMatch: ["**/*.test.ts"], testPathIgnorePatterns: ["/test/e2e/"] };

export default {
  testTimeout: 600_000,
  projects: [
    { ...unit, displayName: "cdktf" },
    {
      ...unit,
      displayName: "cdktn",
      // The command line and the runtime programs load no framework.
      testPathIgnorePatterns: ["/test/(e2e|cli|plan|runtime|project)/"],
      moduleNameMapper: {
        ...common.moduleNameMapper,
        "^cdktf$": "cdktn",
        "^@cdktf/provider-aws/(.*)$": "@cdktn/provider-aws/$1",
        "^\\.[./]*/(?:src/)?(framework|framework-name)$": "<rootDir>/src/$1.cdktn.ts",
      },
    },
    { ...common, displayName: "e2e", testMatch: ["**/test/e2e/**/*.test.ts"] },
  ],
};
