// bedtools reads the regions of `methyl dmr`, and finds them where the example has them planted.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { PLANTED, ROOT, SHEET, scratch, tableOf } from "./support/files.js";
import { EXAMPLE_STUDY } from "./support/methylation.js";
import { peer } from "./support/peer.js";

test.each([
  ["seqlark", 3],
  ["radmeth", 5],
])("the regions in %s's format are the planted ones", (format, differenceColumn) => {
  const { text, report } = runCli("methyl dmr", { input: { path: SHEET }, format });
  const regions = scratch("regions.bed", text);
  const bedtools = (line: string) => tableOf(`${peer(`bedtools ${line}`, regions, PLANTED)}`);

  expect(bedtools("sort -i {}")).toHaveLength(Number(report.results.regions));
  // By RADMeth's method a site beside a planted region can make a region of its own.
  expect(bedtools("window -v -w 200 -a {} -b {}"), "regions far from any planted").toEqual([]);

  const overlaps = bedtools("intersect -wo -a {} -b {}");
  for (const { contig, start, end, change } of EXAMPLE_STUDY.planted) {
    const found = overlaps.filter((row) => row[0] === contig && Number(row.at(-4)) === start);
    const covered = found.reduce((bases, row) => bases + Number(row.at(-1)), 0);
    expect(covered / (end - start)).toBeGreaterThan(0.75);
    // A region takes in a few neighbours, whose windows reach the planted sites.
    for (const row of found) {
      expect(Math.abs(Number(row[differenceColumn]) - change)).toBeLessThan(0.15);
    }
  }
  expect(new Set(overlaps.map((row) => Math.sign(Number(row[differenceColumn]))))).toEqual(
    new Set([1, -1]),
  );
});

test("each region's gene and distance are those of bedtools closest", () => {
  const tiles = Array.from({ length: 150 }, (_, at) => `simA\t${800 * at}\t${800 * at + 300}\n`);
  const genes = join(ROOT, "examples/genes.gff3");
  const options = {
    regions: { path: scratch("tiles.bed", tiles.join("")) },
    genes: { path: genes },
  };
  const regions = scratch(
    "regions.bed",
    runCli("methyl dmr", { input: { path: SHEET }, ...options }).text,
  );
  const whole = scratch("whole.gff3", peer("grep -P {} {}", "\\tgene\\t", genes));
  const rows = tableOf(`${peer("bedtools closest -D b -t first -a {} -b {}", regions, whole)}`);
  expect(rows).toHaveLength(tiles.length);
  expect(rows.map((row) => row.slice(18, 20))).toEqual(
    rows.map((row) => [row.at(-2).slice(3), row.at(-1)]),
  );
});
