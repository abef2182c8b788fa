// The page's distances and trees, in Chromium.
import { beforeEach, describe, expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { strains } from "./support/dna.js";
import { MAMMALS } from "./support/files.js";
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

describe("trees", () => {
  beforeEach(async () => {
    await page.getByRole("link", { name: "Trees" }).click();
    await button("Choose genomes").waitFor();
  });

  const run = () => page.getByRole("button", { name: "Run", exact: true }).click();
  const make = (command: string) =>
    page.getByRole("combobox", { name: "Make" }).selectOption(command);

  test("the example gives the shown commands' tree, matrix, figures and transform", async () => {
    await screenshot("trees-empty");
    copyToScratch(MAMMALS);
    await button("Try the example").click();
    const tree = [await download("Download Newick"), await download("Download drawing")];
    expect(tree[0]).toBe(runCli("tree", { input: { path: MAMMALS } }).text);
    expect(tree).toEqual(await runShownCommand("tree.nwk", "tree.svg"));
    await screenshotEachLook("trees-tree");

    await page.setViewportSize({ width: 1100, height: 900 });
    await make("dist");
    await toggleMoreOptions();
    await page.getByLabel("Divide by length").selectOption("No");
    await run();
    const matrix = [await download("Download distances"), await download("Download heat map")];
    expect(await commandLine()).toContain("--raw");
    expect(matrix).toEqual(await runShownCommand("distances.tsv", "distances.svg"));
    await screenshot("trees-matrix");

    await make("ebwt");
    await run();
    const transform = await download("Download transform");
    expect([transform]).toEqual(await runShownCommand("transform.txt"));
    await drop("#genomes", "transform.txt", transform);
    await page.getByLabel("Direction").selectOption("Invert");
    await run();
    expect([await download("Download records")]).toEqual(await runShownCommand("records.fa"));
  });

  test("several files are a genome each, faults are named, and users' names stay text", async () => {
    await run();
    await alert("Choose the sequences");
    const files = ["<i>a.fa", "b.fa", "c.fa"].map((name, i) => [
      name,
      `>contig\n${strains[i].letters}\n`,
    ]);
    await dropAll("#genomes", files);
    await page.getByLabel("Outgroup").fill("<b>d");
    await run();
    await alert('the outgroup "<b>d" is no leaf');
    await page.getByLabel("Outgroup").fill("<i>a");
    await run();
    expect(await download("Download Newick")).toMatch(/^\('<i>a':/);
    expect(await page.locator("b, i").count()).toBe(0);
    expect(await page.getByRole("img").evaluate((image) => image.naturalWidth)).toBe(960);
  });
});
