// The page's differential methylation, in Chromium.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { SAMPLE_FILES, SHEET, scratch, tableOf } from "./support/files.js";
import { EXAMPLE_STUDY, proportionTable, strandedFiles } from "./support/methylation.js";
import {
  alert,
  button,
  commandLine,
  copyToScratch,
  download,
  drop,
  dropAll,
  page,
  runShownCommand,
  screenshot,
  screenshotEachLook,
  toggleMoreOptions,
} from "./support/page.js";

describe("methylation", () => {
  beforeEach(async () => {
    await page.getByRole("link", { name: "Methylation" }).click();
    await button("Choose a sheet").waitFor();
  });

  const run = () => page.getByRole("button", { name: "Run", exact: true }).click();
  const chooseStep = (step: string) =>
    page.getByRole("combobox", { name: "Step" }).selectOption(`methyl ${step}`);
  const dropPaths = (zone: string, paths: string[]) =>
    dropAll(
      zone,
      paths.map((path) => [basename(path), readFileSync(path)]),
    );
  const exampleCli = (options = {}) => runCli("methyl dmr", { input: { path: SHEET }, ...options });

  test("the example gives the shown command's regions, sites and figures", async () => {
    await screenshot("methyl-empty");
    await page.getByText("The example is simulated.").waitFor();
    await toggleMoreOptions();
    await page.getByLabel("Keep every site").selectOption("Yes");
    await button("Try the example").click();
    copyToScratch(SHEET, ...SAMPLE_FILES);
    const regions = await download("Download regions");
    expect(regions).toBe(exampleCli().text);
    expect([regions, await download("Download sites"), await download("Download figure")]).toEqual(
      await runShownCommand("regions.bed", "sites.tsv", "methylation.svg"),
    );
    await page
      .getByRole("list", { name: "Notes" })
      .getByText(/^treated3.cov.gz.*Bismark/)
      .waitFor();
    const first = tableOf(regions)[1];
    const cells = await page.locator("tbody tr:first-child td").allTextContents();
    expect(cells.slice(0, 5)).toEqual(first.slice(0, 5));
    await screenshotEachLook("methyl-result");

    await page.setViewportSize({ width: 1100, height: 900 });
    await button("Run again to plot").first().click();
    const plotRegion = `${first[0]}:${Number(first[1]) - 499}-${Number(first[2]) + 500}`;
    await page.getByRole("img", { name: plotRegion }).waitFor();
    const figure = await download("Download figure");
    expect(figure).toBe(exampleCli({ plotRegion }).figure);
    expect([figure]).toEqual(await runShownCommand("methylation.svg"));
    await screenshot("methyl-region");
  });

  test("a sheet that is dropped with its files is run with the chosen options", async () => {
    const { files, genome } = strandedFiles(EXAMPLE_STUDY);
    const rows = EXAMPLE_STUDY.samples.map(({ name, group }, i) =>
      [
        name,
        group === "treated" ? "-dox" : "+dox",
        i % 2,
        `note ${i}`,
        `data/${basename(files[i].path)}`,
      ].join(),
    );
    const sheet = scratch(
      "Ann's study.csv",
      `sample,group,batch,remark,file\n${rows.join("\n")}\n`,
    );
    await dropPaths("h1", [...files.map(({ path }) => path).reverse(), sheet]);
    await toggleMoreOptions();
    await dropPaths("#genome", [genome.path]);
    await page.getByLabel("Factor to test").fill("group");
    await page.getByLabel("Reference level").fill("-dox");
    await page.getByLabel("Highest FDR").fill("0.02");
    await page.getByLabel("Lowest coverage").fill("8");
    await page.getByLabel("Columns to ignore").fill("remark");
    await page.getByLabel("Pool a CpG's strands").selectOption("Yes");
    await run();
    const regions = await download("Download regions");
    await page.getByText(/lower in \+dox; .* under 0.02/).waitFor();
    expect(await commandLine()).toContain(
      "--min-coverage 8 --ignore-columns remark --pool-strands",
    );
    expect(tableOf(regions).length).toBeGreaterThan(5);
    expect([regions]).toEqual(await runShownCommand("regions.bed"));
  });

  test("the steps, one at a time, give the regions of one run", async () => {
    copyToScratch(SHEET, ...SAMPLE_FILES);
    await dropPaths("h1", [SHEET, ...SAMPLE_FILES]);
    let text = "";
    for (const [step, kind, output, figures] of [
      ["table", "table", "table.txt", 0],
      ["test", "sites", "tested.tsv", 0],
      ["adjust", "sites", "adjusted.tsv", 1],
      ["regions", "regions", "regions.bed", 1],
    ]) {
      await chooseStep(step);
      await run();
      await page.getByText(`seqlark methyl ${step}`).waitFor();
      text = await download(`Download ${kind}`);
      expect([text]).toEqual(await runShownCommand(output));
      expect(await page.getByRole("img").count()).toBe(figures);
      await screenshot(`methyl-${step}`);
      await drop("#counts", output, text);
    }
    expect(text).toBe(exampleCli().text);
  });

  test("what is missing or wrong is named, and users' names stay text", async () => {
    await run();
    await alert("Choose a sample sheet");
    const rows = EXAMPLE_STUDY.samples.map(({ name }, i) => `${name} 1 ${Number(i === 5)}\n`);
    await drop("#sheet", "matrix.txt", `base <b>case</b>\n${rows.join("")}`);
    await run();
    await alert("Choose the counts");
    const table = proportionTable(EXAMPLE_STUDY);
    await drop("#counts", "<i>bad</i>.txt", table.replace("\n", "\nsimA:0:+:CpG 1 2\n"));
    await run();
    await alert("<i>bad</i>.txt, line 2: ");

    await drop("#counts", "table.txt", table.replaceAll("simA", "<i>A</i>"));
    await page.getByLabel("Highest FDR").fill("0.9");
    await run();
    await page.getByText(/^Warning: .*<b>case<.* has one sample/).waitFor();
    await page.getByRole("cell", { name: "<i>A</i>" }).first().waitFor();
    expect(await page.locator("b, i").count()).toBe(0);
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
  });
});
