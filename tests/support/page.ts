// Gives each test of the file that imports it a fresh page. Screenshots go to target/screenshots.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Page } from "playwright-core";
import { afterEach, beforeEach, expect } from "vitest";
import { openPage } from "./chromium.js";
import { runInShell } from "./cli.js";
import { ROOT, scratch } from "./files.js";

export let page: Page;
beforeEach(async () => {
  page = await openPage();
});
afterEach(() => page.close());

export async function dropAll(zone: string, files: [name: string, content: Uint8Array | string][]) {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const { name, bytes } of files)
        transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    files.map(([name, content]) => ({ name, bytes: [...Buffer.from(content)] })),
  );
  await page.locator(zone).dispatchEvent("drop", { dataTransfer });
}

export const drop = (zone: string, name: string, content: Uint8Array | string) =>
  dropAll(zone, [[name, content]]);

export async function download(name: string) {
  const started = page.waitForEvent("download");
  await page.getByRole("link", { name }).click();
  return readFileSync(await (await started).path(), "utf8");
}

export const button = (name: string) => page.getByRole("button", { name });
export const screenshot = (name: string) =>
  page.screenshot({ path: join(ROOT, `target/screenshots/${name}.png`), fullPage: true });

/** Wide and narrow, light and dark. The narrow page must not scroll sideways. */
export async function screenshotEachLook(name: string) {
  for (const width of [1100, 390]) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await screenshot(`${name}-${width}-${colorScheme}`);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
}

export const toggleMoreOptions = () =>
  page.getByText("More options").filter({ visible: true }).click();
export const pasteBox = () => page.getByRole("textbox", { name: "Query sequence" });
export const formatMenu = () => page.getByRole("combobox", { name: "Format" });
export const preview = () => page.getByRole("region", { name: "Start of the file" }).textContent();
export const alert = (text: string) => page.getByRole("alert").getByText(text).waitFor();

/** Puts files where the command that the page shows will look for them. */
export function copyToScratch(...paths: string[]) {
  for (const path of paths) scratch(basename(path), readFileSync(path));
}

export const commandLine = () => page.locator(".command:visible").textContent();

/** Runs the command that the page shows in the scratch folder, and reads the files that it wrote. */
export async function runShownCommand(...outputs: string[]) {
  runInShell(await commandLine());
  return outputs.map((name) => readFileSync(scratch(name), "utf8"));
}
