import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fuzz/target/", "corpus/", "golden/", "reports/"] },
  js.configs.recommended,
  { files: ["harness/src/checks/**", "harness/reference/runtime/src/guest/**"], languageOptions: { sourceType: "script" } },
  { files: ["harness/reference/host/assets/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["harness/browser/assets/**", "harness/reference/live/assets/**"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["**/*.mjs", "harness/adapters/**"], languageOptions: { globals: globals.node } },
];
