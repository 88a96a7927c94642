import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import typescript from "typescript-eslint";

/** The directories of `src/`. Each may import only from those before it. */
const LAYERS = ["util", "engine", "editor", "state", "project", "components", "diagram", "ui"];
const EXTENSIONS = [".ts", ".tsx", ".js"];

export default defineConfig(
  globalIgnores(["wasm", ".browser", "test-results"]),
  js.configs.recommended,
  typescript.configs.strict,
  typescript.configs.recommendedTypeCheckedOnly,
  {
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": EXTENSIONS,
      "import-x/resolver-next": [createNodeResolver({ extensions: EXTENSIONS })],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/no-restricted-paths": [
        "error",
        {
          basePath: `${import.meta.dirname}/src`,
          zones: LAYERS.slice(0, -1).map((layer, index) => ({
            target: layer,
            from: LAYERS.slice(index + 1),
            message: "A directory may import only from those before it in LAYERS.",
          })),
        },
      ],
      "import-x/order": [
        "error",
        { alphabetize: { order: "asc", caseInsensitive: true }, named: { enabled: true, types: "types-last" } },
      ],
      // User input must never be parsed as HTML.
      "no-restricted-syntax": [
        "error",
        {
          selector:
            ":matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInnerHTML|(inner|outer|insertAdjacent)HTML)$/]",
          message: "Create elements instead of parsing HTML.",
        },
      ],
    },
  },
);
