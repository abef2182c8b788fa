// Builds the npm package into dist/. `cargo xtask web` first puts the wasm builds in generated/.
// The mode `worker` makes worker.js, in one file, since bundlers copy it as it is.
import { defineConfig, type Plugin } from "vite";

const here = import.meta.dirname;
const ENTRIES: Record<string, string> = {
  index: "src/index.ts",
  elements: "src/elements/index.ts",
};
const WORKER: Record<string, string> = { worker: "src/worker/main.ts" };

/** This build must leave the assets' URLs alone, but that of a user's page must not. */
const revealAssets: Plugin = {
  name: "reveal-assets",
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type === "chunk") chunk.code = chunk.code.replace(/\/\* @vite-ignore \*\/\s*/g, "");
    }
  },
};

export default defineConfig(({ mode }) => ({
  root: here,
  publicDir: false,
  plugins: [revealAssets],
  resolve: {
    alias: [
      { find: /^glue:(.*)/, replacement: `${here}/generated/wasm/$1/seqlark.js` },
      { find: /.*workerHelpers.*/, replacement: `${here}/src/worker/pool.ts` },
    ],
  },
  build: {
    lib: {
      entry: mode === "worker" ? WORKER : ENTRIES,
      formats: ["es"],
    },
    emptyOutDir: mode !== "worker",
    minify: false,
  },
}));
