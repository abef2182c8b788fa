import { readFileSync } from "node:fs";
import { basename } from "node:path";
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
  const lark = await (await load).open({ threads });
  const result = await lark.run(command, options).finally(() => lark.close());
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

/** One thread loads the plain build, and more load the threaded one. */
export async function runInChromium(command: string, options: Options): Promise<Outputs> {
  const page = await openPage();
  const job = JSON.stringify({ command, options: withContents(options), threads: options.threads });
  return page
    .evaluate<Outputs>(`(${runPackage})({ ...${job}, load: import("/package/index.js") })`)
    .finally(() => page.close());
}
