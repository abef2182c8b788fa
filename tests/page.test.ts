// The static page, in Chromium. Screenshots go to target/screenshots.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openPage } from "./support/chromium.js";
import { runCli } from "./support/cli.js";
import { EXAMPLE, ROOT } from "./support/files.js";

let page: Page;
beforeEach(async () => {
  page = await openPage();
});
afterEach(() => page.close());

async function drop(name: string, content: Uint8Array | string) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, bytes }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    { name, bytes: [...Buffer.from(content)] },
  );
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
}

async function download(name: string) {
  const started = page.waitForEvent("download");
  await page.getByRole("link", { name }).click();
  return readFileSync(await (await started).path(), "utf8");
}

const button = (name: string) => page.getByRole("button", { name });
const screenshot = (name: string) =>
  page.screenshot({ path: join(ROOT, `target/screenshots/${name}.png`), fullPage: true });

test("a dropped file gives the command line's table and heat map", async () => {
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await screenshot("empty");
  await drop("chr20.vcf.gz", readFileSync(EXAMPLE));
  const expected = runCli("ld pairs", { input: { path: EXAMPLE } });
  expect((await download("Download table")) === expected.text).toBe(true);
  expect((await download("Download heat map")) === expected.figure).toBe(true);
  expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
  expect([...origins]).toEqual([new URL(page.url()).origin]);

  await button("Next").click();
  await page.getByText("Rows 21 to 40").waitFor();
  const cells = await page.locator("tbody tr:first-child td").allTextContents();
  expect(cells.join("\t")).toBe(expected.text.split("\n")[21]);
  await screenshot("result");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 800 });
  await screenshot("result-narrow-dark");
});

test("a run on the example shows progress, can be cancelled, and can be run again", async () => {
  await page.getByLabel("Lowest r²").fill("0");
  await page.getByLabel("Estimator").selectOption("ml");
  await button("Try the example").click();
  await page.getByText("Finding pairs").waitFor();
  await button("Cancel").click({ force: true });
  await page.getByText("Cancelled.").waitFor();

  await page.getByLabel("Region").fill("20:1000000-1010000");
  await button("Run again").click();
  const options = { minR2: 0, estimator: "ml", region: "20:1000000-1010000" };
  const expected = runCli("ld pairs", { input: { path: EXAMPLE }, ...options });
  expect(await download("Download table")).toBe(expected.text);
});

test("a bad file's message names the line, and its name stays text", async () => {
  await drop("<i>bad</i>.vcf", "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\n1\t2\n");
  expect(await page.getByRole("alert").textContent()).toContain("<i>bad</i>.vcf, line 2: ");
});
