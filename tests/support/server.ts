// A static host on 127.0.0.1, with range requests.
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { ROOT } from "./files.js";

export const SITE = join(ROOT, "web/site");
export const PACKAGE = join(ROOT, "web/dist");
export const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

interface Hosting {
  headers?: Record<string, string>;
  /** Changes a file's content, or supplies one that is not there. */
  rewrite?: (path: string, content: Buffer | undefined) => Buffer | string | undefined;
}

/** `folders` are by the start of their paths, the longest first. */
export async function serve(folders: Record<string, string>, { headers, rewrite }: Hosting = {}) {
  const requests: { path: string; range: string | undefined; bytes: number }[] = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://host").pathname).replace(
      /\/$/,
      "/index.html",
    );
    const prefix = Object.keys(folders).find((prefix) => path.startsWith(prefix));
    const file = prefix && join(folders[prefix], path.slice(prefix.length));
    const found =
      file && existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
    const content = rewrite?.(path, found) ?? found;
    if (content === undefined) return response.writeHead(404).end();
    const [whole, { range }] = [Buffer.from(content), request.headers];
    const [start, end] = range?.match(/\d+/g).map(Number) ?? [0, whole.length - 1];
    const part = whole.subarray(start, end + 1);
    requests.push({ path, range, bytes: part.length });
    response.writeHead(range ? 206 : 200, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      ...(range && {
        "content-range": `bytes ${start}-${start + part.length - 1}/${whole.length}`,
      }),
      ...headers,
    });
    response.end(part);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}
