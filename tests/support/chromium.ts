import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { preview } from "vite";
import { afterAll } from "vitest";
import { ROOT } from "./files.js";

async function start() {
  const server = await preview({
    configFile: join(ROOT, "web/vite.config.ts"),
    preview: { port: 0 },
    logLevel: "warn",
  });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
    args: [
      "--enable-unsafe-webgpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  return { server, browser };
}

let started: ReturnType<typeof start> | undefined;

afterAll(async () => {
  await (await started)?.browser.close();
  await (await started)?.server.close();
});

/** A new tab on the built page, served on 127.0.0.1. Its WebGPU adapter may be software. */
export async function openPage(): Promise<Page> {
  started ??= start();
  const { server, browser } = await started;
  const page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  await page.goto(server.resolvedUrls?.local[0] ?? "");
  return page;
}
