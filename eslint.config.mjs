import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

const providerIndex = {
  regex: "^@cdkt[fn]/provider-aws(/lib(/index)?)?$",
  message: "Import @cdktf/provider-aws/lib/<resource>: the index takes seconds to load.",
};
const framework = { regex: "^(cdkt[fn]($|/)|@cdkt[fn]/|constructs$)", message: "Go through src/framework.ts." };
const upperLayers = {
  regex: "^\\.[./]*/(framework|constructs|aspects|stack)($|/)",
  message: "This folder must run with no framework installed.",
};
const restrict = (...patterns) => ({ "no-restricted-imports": ["error", { patterns }] });

export default ts.config(
  { ignores: ["dist", "**/cdktf.out"] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.jest } }, rules: restrict(providerIndex) },
  {
    files: ["src/**/*.ts"],
    ignores: ["src/framework*.ts"],
    rules: {
      ...restrict(framework),
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  {
    files: ["src/{bootstrap,cli,lock,plan,policy,runtime,terraform}/**/*.ts"],
    rules: restrict(framework, upperLayers),
  },
  // A require inside a function keeps a slow dependency out of start-up.
  { files: ["src/**/*.ts", "**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  { files: ["test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
);
