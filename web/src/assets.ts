// Where the package's three files are. Bundlers know the form `new URL(…, import.meta.url)`, and copy them.

export interface AssetOptions {
  /** The folder that holds the package's `worker.js` and `wasm/`. By default, this module's. */
  assets?: string | URL;
  /** The place of single files, which goes before `assets`. */
  urls?: Partial<Record<keyof Assets, string | URL>>;
}

export interface Assets {
  worker: string;
  plainWasm: string;
  threadsWasm: string;
}

export function locateAssets({ assets, urls = {} }: AssetOptions): Assets {
  const absolute = (url: string | URL) =>
    new URL(url, globalThis.document?.baseURI ?? globalThis.location?.href);
  const choose = (name: keyof Assets, path: string, usual: URL) => {
    const given = urls[name] ?? (assets && `${assets}`.replace(/\/?$/, `/${path}`));
    return (given ? absolute(given) : usual).href;
  };
  // biome-ignore format: one file a line
  return {
    worker: choose("worker", "worker.js", new URL(/* @vite-ignore */ "./worker.js", import.meta.url)),
    plainWasm: choose("plainWasm", "wasm/plain/seqlark_bg.wasm", new URL(/* @vite-ignore */ "./wasm/plain/seqlark_bg.wasm", import.meta.url)),
    threadsWasm: choose("threadsWasm", "wasm/threads/seqlark_bg.wasm", new URL(/* @vite-ignore */ "./wasm/threads/seqlark_bg.wasm", import.meta.url)),
  };
}
