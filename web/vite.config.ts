// Builds the static page into site/, from the package in dist/, and serves it.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin, transformWithOxc } from "vite";

/** Figures hold their heat maps as data URLs. */
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'";

/** Threads need a cross-origin isolated page. A worker takes its policy from its own headers. */
const HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  "Content-Security-Policy": POLICY,
};

const site: Plugin = {
  name: "site",
  transformIndexHtml: { order: "pre", handler: (page) => page.replace("%POLICY%", POLICY) },
  generateBundle: {
    order: "post",
    async handler(_, bundle) {
      const hash = createHash("sha256");
      for (const file of Object.values(bundle))
        hash.update(file.type === "chunk" ? file.code : file.source);
      const files = Object.keys(bundle).map((name) => (name === "index.html" ? "./" : name));
      const constants = JSON.stringify({
        version: hash.digest("hex").slice(0, 16),
        files,
        headers: HEADERS,
      });
      const path = `${import.meta.dirname}/page/service-worker.ts`;
      const { code } = await transformWithOxc(readFileSync(path, "utf8"), path);
      this.emitFile({
        type: "asset",
        fileName: "service-worker.js",
        source: `const SITE = ${constants};\n${code}`,
      });
    },
  },
};

export default defineConfig({
  root: `${import.meta.dirname}/page`,
  base: "./",
  plugins: [site],
  build: {
    outDir: "../site",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    rolldownOptions: {
      output: {
        // Many servers send a .gz file as an encoded response, which the browser then alters.
        assetFileNames: ({ names }) =>
          `assets/[name]-[hash]${names[0]?.endsWith(".gz") ? ".bgz" : "[extname]"}`,
      },
    },
  },
  preview: { host: "127.0.0.1", headers: HEADERS },
});
