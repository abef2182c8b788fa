import { execFileSync } from "node:child_process";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll } from "vitest";
import { scratch } from "./files.js";
import { ISOLATION, PACKAGE, SITE, serve } from "./server.js";

const QUIET = [
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const CONTEXT = { viewport: { width: 1200, height: 900 }, serviceWorkers: "block" } as const;

const launching = (hasGpu: boolean) => ({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: [...QUIET, hasGpu ? "--enable-unsafe-webgpu" : "--disable-gpu"],
});

const browsers = new Map<boolean, Promise<Browser>>();
let site: ReturnType<typeof serve> | undefined;

afterAll(async () => {
  for (const browser of browsers.values()) await (await browser).close();
  (await site)?.close();
});

/** The built page on an isolated origin, with the package at /package/. */
export async function siteUrl(): Promise<string> {
  site ??= serve({ "/package/": PACKAGE, "/": SITE }, { headers: ISOLATION });
  return `${(await site).origin}/`;
}

/** A new tab. Its WebGPU adapter may be software. */
export async function newTab({
  hasGpu = true,
  ...context
}: BrowserContextOptions & { hasGpu?: boolean } = {}) {
  if (!browsers.has(hasGpu)) browsers.set(hasGpu, chromium.launch(launching(hasGpu)));
  return (await browsers.get(hasGpu)).newPage({ ...CONTEXT, ...context });
}

/** Only a browser with a profile keeps its private file system on disk. */
export async function withProfile() {
  return chromium.launchPersistentContext(scratch("profile"), { ...launching(false), ...CONTEXT });
}

export async function openPage(): Promise<Page> {
  const page = await newTab();
  await page.goto(await siteUrl());
  return page;
}
