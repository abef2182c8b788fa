// Builds the static page into site/, with the package's worker and wasm beside it, and serves it.
import { defineConfig } from "vite";

export default defineConfig({
  root: `${import.meta.dirname}/page`,
  base: "./",
  publicDir: "../dist",
  build: {
    outDir: "../site",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    rolldownOptions: {
      external: [/^node:/],
      output: {
        // Many servers send a .gz file as an encoded response, which the browser then alters.
        assetFileNames: ({ names }) =>
          `assets/[name]-[hash]${names[0]?.endsWith(".gz") ? ".bgz" : "[extname]"}`,
      },
    },
  },
  preview: {
    host: "127.0.0.1",
    // Threads need a cross-origin isolated page.
    headers: {
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    },
  },
});
