// The page's search, alignment and LD, in Chromium.
import { readFileSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { indexOf, runCli } from "./support/cli.js";
import { n315 } from "./support/dna.js";
import {
  EXAMPLE,
  N315,
  PROTEINS,
  QUERIES,
  SPA,
  STRAINS,
  scratch,
  seededRandom,
  tableOf,
} from "./support/files.js";
import {
  alert,
  button,
  commandLine,
  copyToScratch,
  download,
  drop,
  formatMenu,
  page,
  pasteBox,
  preview,
  runShownCommand,
  screenshot,
  screenshotEachLook,
  toggleMoreOptions,
} from "./support/page.js";
import { fastaFile, genes, proteins, queries } from "./support/sequences.js";

describe("search", () => {
  const alignment = () => page.getByRole("region", { name: "Alignment" }).textContent();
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
    return tableOf(table);
  }

  test("the protein example gives the shown command's table and figure, and each hit's alignment", async () => {
    const origins = new Set<string>();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await screenshot("search-empty");
    await button("Try the protein example").click();
    copyToScratch(QUERIES, PROTEINS);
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
    await toggleMoreOptions();
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 390, height: 800 });
    await screenshot("search-result-narrow-dark");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("the DNA example shows alignments on both strands", async () => {
    await button("Try the DNA example").click();
    copyToScratch(SPA, STRAINS);
    const rows = await expectDownloadsOfShownCommand();
    await page.getByText(/^blastn \(sensitive\) found \d+ hits for 1 of 1 query/).waitFor();
    const alignments = pairwise({ query: { path: SPA }, database: { path: STRAINS } });
    for (const isMinus of [false, true]) {
      const row = rows.findIndex((cells) => Number(cells[8]) > Number(cells[9]) === isMinus);
      for (let turn = 0; turn < Math.floor(row / 20); turn++) {
        await button("Next").click();
        await page.getByText(`Rows ${20 * turn + 21} to`).waitFor();
      }
      await page
        .locator("tbody button")
        .nth(row % 20)
        .click();
      expect(await alignment()).toBe(alignments[row]);
      for (let turn = Math.floor(row / 20); turn > 0; turn--) {
        await button("Previous").click();
        await page.getByText(`Rows ${20 * turn - 19} to`).waitFor();
      }
    }
    await toggleMoreOptions();
    await screenshotEachLook("search-dna");
  });

  test("DNA is searched into SAM and PAF with the chosen scores, and proteins are refused", async () => {
    copyToScratch(SPA, STRAINS);
    await toggleMoreOptions();
    await page.getByLabel("Score of a match").fill("1");
    await page.getByLabel("Score of a mismatch").fill("-2");
    await page.getByLabel("Seed in low complexity").selectOption("Yes");
    for (const format of ["sam", "paf"]) {
      await formatMenu().selectOption(format);
      await button("Try the DNA example").click();
      const text = await download(`Download ${format.toUpperCase()}`);
      expect(await commandLine()).toContain(`--outfmt ${format} --reward 1 --penalty -2 --dust no`);
      expect([text]).toEqual(await runShownCommand(`hits.${format}`));
      expect((await preview()).slice(0, 100)).toBe(text.slice(0, 100));
    }
    await page.reload();
    await formatMenu().selectOption("sam");
    await button("Try the protein example").click();
    await alert("blastp cannot write sam");
  });

  test("pasted DNA without a header is searched in a dropped index, with the chosen options", async () => {
    // The second gene is on the minus strand, and has stretches to mask.
    const { letters } = genes(queries, seededRandom(1))[1];
    await pasteBox().fill(`\n${letters}`);
    const database = { path: indexOf(PROTEINS, "Ann's proteins.index") };
    await drop("#database", "Ann's proteins.index", readFileSync(database.path));
    await page.getByLabel("Mode").selectOption("exact");
    await page.getByLabel("Highest E-value").fill("1e-10");
    await toggleMoreOptions();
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
    await toggleMoreOptions();
    await page.getByLabel("Lowest identity").fill("200");
    await toggleMoreOptions();
    await button("Search").click();
    expect(await page.getByLabel("Lowest identity").isVisible()).toBe(true);
  });
});

describe("align", () => {
  beforeEach(async () => {
    await page.getByRole("link", { name: "Align" }).click();
    await button("Choose a reference").waitFor();
  });

  test("the example gives the shown command's output and map, in each format", async () => {
    await screenshot("align-empty");
    copyToScratch(STRAINS, N315);
    for (const format of ["sam", "paf", "fasta", "vcf"]) {
      await formatMenu().selectOption(format);
      await button(format === "sam" ? "Try the example" : "Align").click();
      const text = await download(`Download ${format.toUpperCase()}`);
      expect([text, await download("Download map of changes")]).toEqual(
        await runShownCommand(`aligned.${format}`, "changes.svg"),
      );
      const lines = text.trimEnd().split("\n").slice(0, 20);
      expect((await preview()).split("\n")).toEqual(
        lines.map((line) => line.replace(/(?<=^.{200}).+/, "…")),
      );
    }
    await page.getByText(/^5 of 5 queries aligned/).waitFor();
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);

    // A result keeps its own format when the form moves on.
    await formatMenu().selectOption("paf");
    await pasteBox().fill("A");
    const link = page.getByRole("link", { name: "Download VCF" });
    expect(await link.getAttribute("download")).toBe("aligned.vcf");
    await page.reload();
    await button("Try the example").click();
    await preview();
    await screenshotEachLook("align-result");
  });

  test("what is missing or wrong is named, and users' names stay text", async () => {
    await button("Align").click();
    await alert("Paste a sequence");
    await pasteBox().fill(`><b>id</b>\n${n315.letters.slice(0, 500)}\n><i>stray</i>\nACGTTGCATG`);
    await button("Align").click();
    await alert("Choose a reference");
    await drop("h1", "<i>proteins</i>.fa", readFileSync(QUERIES));
    await button("Align").click();
    await alert("<i>proteins</i>.fa");

    await drop("#reference", "n315.fa.gz", readFileSync(N315));
    await button("Align").click();
    await page.getByText(/^Warning: .*<i>stray<.* did not align/).waitFor();
    expect(await preview()).toContain("<b>id</b>\t0\tN315\t1\t255\t500M\t");
    expect(await page.locator("b, i").count()).toBe(0);
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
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

    await page.getByRole("textbox", { name: "Region" }).fill("20:1000000-1010000");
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
