import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Page } from "playwright-core";
import { afterAll } from "vitest";
import { openPage } from "./chromium.js";
import type { Options, Outputs } from "./cli.js";

/** Runs the built package. It is also sent to the browser as text, so it may use only globals. */
async function runPackage({ load, command, options, threads }): Promise<Outputs> {
  const withFiles = (value) => {
    if (Array.isArray(value)) return value.map(withFiles);
    if (!value.base64) return value;
    const bytes = Uint8Array.from(atob(value.base64), (letter) => letter.charCodeAt(0));
    return new File([bytes], value.name);
  };
  for (const [name, value] of Object.entries(options)) options[name] = withFiles(value);
  // One instance serves all runs, as it does in a page.
  globalThis.lark ??= await (await load).open({ threads });
  const result = await globalThis.lark.run(command, options);
  const digest = await crypto.subtle.digest("SHA-256", await result.blob.arrayBuffer());
  const sha256 = btoa(String.fromCharCode(...new Uint8Array(digest)));
  return {
    text: await result.text(),
    sha256,
    figure: await result.figure(),
    sites: await result.outputs[options.sites]?.text(),
    report: result.report,
  };
}

afterAll(() => globalThis.lark?.close());

function withContents(options: Options) {
  const inline = (value) => {
    if (Array.isArray(value)) return value.map(inline);
    const { path } = value;
    return path ? { name: basename(path), base64: readFileSync(path, "base64") } : value;
  };
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [name, inline(value)]));
}

export function runInNode(command: string, options: Options): Promise<Outputs> {
  return runPackage({ load: loadPackage(), command, options: withContents(options), threads: 1 });
}

export function loadPackage(): Promise<typeof import("../../web/src/index.js")> {
  return import(new URL("../../web/dist/index.js", import.meta.url).href);
}

const pagesByThreads = new Map<unknown, Page>();

/** One thread loads the plain build, and more load the threaded one. */
export async function runInChromium(command: string, options: Options): Promise<Outputs> {
  const { threads } = options;
  if (!pagesByThreads.has(threads)) pagesByThreads.set(threads, await openPage());
  const job = JSON.stringify({ command, options: withContents(options), threads });
  const call = `(${runPackage})({ ...${job}, load: import("/package/index.js") })`;
  return pagesByThreads.get(threads).evaluate<Outputs>(call);
}
