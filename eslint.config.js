import js from "@eslint/js";
import globals from "globals";

const webgpu = ["GPUBufferUsage", "GPUMapMode", "GPUShaderStage", "GPUTextureUsage"];

export default [
  { ignores: ["build/", "dist/", "out/", ".venv/", "reports/", "examples/*/generated/"] },
  js.configs.recommended,
  {
    languageOptions: {
      globals: {
        ...globals.browser,
        ...globals.nodeBuiltin,
        ...Object.fromEntries(webgpu.map((name) => [name, "readonly"])),
      },
    },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
