import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { openPage } from "./chromium.js";
import type { Options, Outputs } from "./cli.js";

/** Runs the built package. It is also sent to the browser as text, so it may use only globals. */
async function runPackage({ load, command, options, threads }): Promise<Outputs> {
  for (const [name, value] of Object.entries(options)) {
    if (!value.base64) continue;
    const bytes = Uint8Array.from(atob(value.base64), (letter) => letter.charCodeAt(0));
    options[name] = new File([bytes], value.name);
  }
  const lark = await (await load).open({ threads });
  const result = await lark.run(command, options).finally(() => lark.close());
  const digest = await crypto.subtle.digest("SHA-256", await result.blob.arrayBuffer());
  const sha256 = btoa(String.fromCharCode(...new Uint8Array(digest)));
  return {
    text: await result.text(),
    sha256,
    figure: await result.figure(),
    report: result.report,
  };
}

function withContents(options: Options) {
  const inline = (path: string) => ({ name: basename(path), base64: readFileSync(path, "base64") });
  const entries = Object.entries(options);
  return Object.fromEntries(entries.map(([name, v]) => [name, v.path ? inline(v.path) : v]));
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
    .evaluate<Outputs>(`(${runPackage})({ ...${job}, load: import("/index.js") })`)
    .finally(() => page.close());
}
