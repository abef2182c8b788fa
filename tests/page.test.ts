// The static page, in Chromium. Screenshots go to target/screenshots.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { openPage } from "./support/chromium.js";
import { BINARY, indexOf, runCli } from "./support/cli.js";
import { EXAMPLE, PROTEINS, QUERIES, ROOT, scratch, seededRandom } from "./support/files.js";
import { fastaFile, genes, proteins, queries } from "./support/sequences.js";

let page: Page;
beforeEach(async () => {
  page = await openPage();
});
afterEach(() => page.close());

async function drop(zone: string, name: string, content: Uint8Array | string) {
  const dataTransfer = await page.evaluateHandle(
    ({ name, bytes }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    { name, bytes: [...Buffer.from(content)] },
  );
  await page.locator(zone).dispatchEvent("drop", { dataTransfer });
}

async function download(name: string) {
  const started = page.waitForEvent("download");
  await page.getByRole("link", { name }).click();
  return readFileSync(await (await started).path(), "utf8");
}

const button = (name: string) => page.getByRole("button", { name });
const screenshot = (name: string) =>
  page.screenshot({ path: join(ROOT, `target/screenshots/${name}.png`), fullPage: true });

const commandLine = () => page.locator(".command:visible").textContent();

/** Runs the command that the page shows in the scratch folder, and reads the files that it wrote. */
async function runShownCommand(...outputs: string[]) {
  const env = { ...process.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  execFileSync("sh", ["-c", await commandLine()], { cwd: scratch(""), env, stdio: "pipe" });
  return outputs.map((name) => readFileSync(scratch(name), "utf8"));
}

describe("search", () => {
  const alignment = () => page.getByRole("region", { name: "Alignment" }).textContent();
  const pasteBox = () => page.getByLabel("Query sequence");
  const cellsOfRow = (row: number) =>
    page.locator(`tbody tr:nth-child(${row}) td`).allTextContents();

  /** The alignments of format 0, without the marks for similar letters. */
  function pairwise(options) {
    const { text } = runCli("search", { ...options, outfmt: 0 });
    const blocks = text.match(/(Query {2}.*\n.*\nSbjct .*\n\n)+/g);
    return blocks.map((block) => block.trimEnd().replaceAll("+", " "));
  }

  async function expectDownloadsOfShownCommand() {
    const table = await download("Download table");
    expect([table, await download("Download hit overview")]).toEqual(
      await runShownCommand("hits.tsv", "hits.svg"),
    );
    return table
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t"));
  }

  test("the example gives the shown command's table and figure, and each hit's alignment", async () => {
    const origins = new Set<string>();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await screenshot("search-empty");
    await button("Try the example").click();
    scratch("queries.fa", readFileSync(QUERIES));
    scratch("proteins.fa.gz", readFileSync(PROTEINS));
    const rows = await expectDownloadsOfShownCommand();
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
    expect([...origins]).toEqual([new URL(page.url()).origin]);
    await page.getByText(/^blastp \(sensitive\) found \d+ hits for 4 of 4 queries/).waitFor();

    const alignments = pairwise({ query: { path: QUERIES }, database: { path: PROTEINS } });
    expect(await alignment()).toBe(alignments[0]);
    await button("Next").click();
    await page.getByText("Rows 21 to 40").waitFor();
    const [query, subject, identity, length, , , qstart, qend, sstart, send, evalue, bits] =
      rows[22];
    const [headings, cells] = [await page.locator("th").allTextContents(), await cellsOfRow(3)];
    expect(Object.fromEntries(headings.map((heading, i) => [heading, cells[i]]))).toEqual({
      Query: query,
      Subject: subject,
      "E-value": evalue,
      "Bit score": bits,
      "Identity, %": identity,
      Length: length,
      "In query": `${qstart}–${qend}`,
      "In subject": `${sstart}–${send}`,
    });
    await page.locator("tbody button").nth(2).press("Enter");
    expect(await alignment()).toBe(alignments[22]);

    await screenshot("search-result");
    await page.getByText("More options").click();
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 390, height: 800 });
    await screenshot("search-result-narrow-dark");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("pasted DNA without a header is searched in a dropped index, with the chosen options", async () => {
    // The second gene is on the minus strand, and has stretches to mask.
    const { letters } = genes(queries, seededRandom(1))[1];
    await pasteBox().fill(`\n${letters}`);
    const database = { path: indexOf(PROTEINS, "Ann's proteins.index") };
    await drop("#database", "Ann's proteins.index", readFileSync(database.path));
    await page.getByLabel("Mode").selectOption("exact");
    await page.getByLabel("Highest E-value").fill("1e-10");
    await page.getByText("More options").click();
    await page.getByLabel("Mask low complexity").selectOption("Yes");
    await page.getByLabel("Adjust for composition").selectOption("No");
    await button("Search").click();

    const query = fastaFile("query.fa", [{ title: "query", letters }]);
    await expectDownloadsOfShownCommand();
    expect(await commandLine()).toContain(
      "--mode exact --evalue 1e-10 --comp-based-stats 0 --seg yes",
    );
    const [best] = pairwise({ query, database, mode: "exact", compBasedStats: 0, seg: true });
    expect(best).toMatch(/^Query .*[a-z]{5}/m);
    expect(await alignment()).toBe(best);
  });

  test("a run shows progress, can be cancelled, and can be run again", async () => {
    const many = fastaFile("many.fa", Array(20).fill(proteins).flat());
    for (const [name, path] of [
      ["Choose a query file", many.path],
      ["Choose a database", PROTEINS],
    ]) {
      const dialog = page.waitForEvent("filechooser");
      await button(name).click();
      await (await dialog).setFiles(path);
    }
    await button("Search").click();
    await page.getByText("Searching").waitFor();
    await button("Cancel").click({ force: true });
    await page.getByText("Cancelled.").waitFor();

    await pasteBox().fill(`>orphan\n${"MW".repeat(20)}`);
    await button("Search").click();
    await page.getByText("found 0 hits for 0 of 1 query").waitFor();
    expect(await page.getByRole("table").count()).toBe(0);
  });

  test("what is missing or wrong is named, and users' names stay text", async () => {
    const alert = (text: string) => page.getByRole("alert").getByText(text).waitFor();
    await button("Search").click();
    await alert("Paste a sequence");
    const record = `><b>id</b> <img src=x>\n${queries[0].letters}\n`;
    await drop("h1", "<i>query</i>.fa", record);
    await button("Search").click();
    await alert("Choose a database");
    await drop("h1", "<i>bad</i>.fa", ">a\nMKV?\n");
    await button("Search").click();
    await alert("<i>bad</i>.fa, line 2: ");

    await drop("#database", "<i>mixed</i>.fa", `${record}>dna\n${"ACGGTCATTG".repeat(10)}\n`);
    await button("Search").click();
    await page.getByText("Warning: <i>mixed</i>.fa mixes two kinds").waitFor();
    await page.getByText("<b>id</b> <img src=x>").waitFor();
    expect((await cellsOfRow(1)).slice(0, 2)).toEqual(["<b>id</b>", "<b>id</b>"]);
    expect(await page.locator("b, i, img[src=x]").count()).toBe(0);
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
  });

  test("a wrong option that is folded away is shown", async () => {
    await page.getByText("More options").click();
    await page.getByLabel("Lowest identity").fill("200");
    await page.getByText("More options").click();
    await button("Search").click();
    expect(await page.getByLabel("Lowest identity").isVisible()).toBe(true);
  });
});

describe("linkage disequilibrium", () => {
  beforeEach(async () => {
    await page.getByRole("link", { name: "Linkage disequilibrium" }).click();
    await button("Choose files").waitFor();
  });

  test("a dropped file gives the command line's table and heat map", async () => {
    const origins = new Set<string>();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await screenshot("ld-empty");
    await drop("#genotypes", "chr20.vcf.gz", readFileSync(EXAMPLE));
    const expected = runCli("ld pairs", { input: { path: EXAMPLE } });
    expect((await download("Download table")) === expected.text).toBe(true);
    expect((await download("Download heat map")) === expected.figure).toBe(true);
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
    expect([...origins]).toEqual([new URL(page.url()).origin]);

    await button("Next").click();
    await page.getByText("Rows 21 to 40").waitFor();
    const cells = await page.locator("tbody tr:first-child td").allTextContents();
    expect(cells.join("\t")).toBe(expected.text.split("\n")[21]);
    await screenshot("ld-result");
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 390, height: 800 });
    await screenshot("ld-result-narrow-dark");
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
    scratch("chr20.vcf.gz", readFileSync(EXAMPLE));
    expect(await runShownCommand("ld.tsv")).toEqual([expected.text]);
  });

  test("a bad file's message names the line, and its name stays text", async () => {
    await drop(
      "#genotypes",
      "<i>bad</i>.vcf",
      "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\n1\t2\n",
    );
    expect(await page.getByRole("alert").textContent()).toContain("<i>bad</i>.vcf, line 2: ");
    await page.getByRole("link", { name: "Search" }).click();
    await button("Choose a database").waitFor();
    expect(await page.getByText("bad</i>.vcf").filter({ visible: true }).count()).toBe(0);
  });
});
