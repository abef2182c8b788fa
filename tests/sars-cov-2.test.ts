// The commands and figures of docs/sars-cov-2.md, on real genomes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { runInShell } from "./support/cli.js";
import { ROOT, scratch, tableOf } from "./support/files.js";
import { peer } from "./support/peer.js";

const DATA = process.env.SEQLARK_TEST_DATA;
const doc = readFileSync(join(ROOT, "docs/sars-cov-2.md"), "utf8");

describe.skipIf(!DATA)("the worked example on SARS-CoV-2", () => {
  const read = (name: string) => readFileSync(scratch(name), "utf8");
  const rows = (name: string) => tableOf(read(name)).filter(([first]) => !first.startsWith("#"));
  const pairs = (name: string) =>
    new Map(rows(name).map((row) => [`${row[1]} ${row[4]}`, +row[6]]));
  const positionOf = (mutation: string) => mutation.slice(1, -1);
  let messages = "";

  function lowestR2(mutations: string[]): number {
    const [listed, positions] = [pairs("ld.tsv"), mutations.map(positionOf)];
    const r2 = positions.flatMap((a, place) =>
      positions.slice(place + 1).map((b) => listed.get(`${a} ${b}`) ?? 0),
    );
    return Math.min(...r2);
  }

  beforeAll(() => {
    const folder = join(`${DATA}`, "sars-cov-2");
    scratch("MN908947.fasta", readFileSync(join(folder, "MN908947.fasta")));
    scratch("genomes.fasta", peer("xz -dc {}", join(folder, "genbank-2020.fasta.xz")));
    messages = doc
      .match(/^ {4}\S.*/gm)
      .map(runInShell)
      .join("");
  }, 180_000);

  test("the summaries are those that it quotes, and both figures are drawn", () => {
    const quoted = Array.from(doc.matchAll(/The summary is `(.*?)`/g), ([, summary]) => summary);
    expect(quoted).toHaveLength(2);
    for (const summary of quoted) expect(messages).toContain(summary);
    expect(read("changes.svg")).toContain("Changes from MN908947");
    expect(read("ld.svg")).toContain("19 variants");
  });

  test("the four mutations of lineage B.1 are in strong LD, in most of the genomes", () => {
    const mutations = ["C241T", "C3037T", "C14408T", "A23403G"];
    expect(lowestR2(mutations)).toBeGreaterThan(0.9);
    for (const mutation of mutations) {
      const row = rows("variants.vcf").find(([, position]) => position === positionOf(mutation));
      expect(row.slice(9).filter((call) => call === "1").length / 416).toBeCloseTo(0.6, 1);
    }
  });

  test("each group of its table has those alleles and that r2", () => {
    const groups = [...doc.matchAll(/^\| ([ACGT]\d.*?) \| ([\d.]+) \|/gm)];
    expect(groups).toHaveLength(4);
    const found = rows("variants.vcf").map(([, position, , ref, alt]) => ref + position + alt);
    for (const [, names, r2] of groups) {
      expect(found).toEqual(expect.arrayContaining(names.split(", ")));
      expect(lowestR2(names.split(", ")).toFixed(2), names).toBe(r2);
    }
  });

  test("the alignment gives the VCF's pairs", () => {
    expect(pairs("ld.tsv").size).toBeGreaterThan(20);
    expect(pairs("ld-of-alignment.tsv")).toEqual(pairs("ld.tsv"));
  });
});
