// Builds the npm package into dist/. `cargo xtask web` first puts the wasm builds in generated/.
import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  publicDir: "generated",
  build: {
    lib: { entry: { index: "src/index.ts", worker: "src/worker.ts" }, formats: ["es"] },
    rolldownOptions: { external: [/^node:/] },
    minify: false,
  },
});
