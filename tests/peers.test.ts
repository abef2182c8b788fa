// `ld pairs` against vcftools and PLINK 1.9 on real data, and on the files that bcftools writes.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { EXAMPLE, rewrittenExample, scratch, unphasedWithMissing } from "./support/files.js";
import { pedigreeOnX, withPhaseSets } from "./support/pedigrees.js";
import { peer } from "./support/peer.js";

/** A table's values in `columns`, by the pair's key. */
function byPair(text: string, keys: string[], columns: string[]) {
  const [header, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/));
  const pick = (row, names) => names.map((name) => row[header.indexOf(name)]);
  const pairs = rows.map((row) => [pick(row, keys).join(), pick(row, columns).map(Number)]);
  return new Map<string, number[]>(pairs);
}

/** Both must list the same pairs, except where r2, the first value, is at the threshold. */
function expectAgreement(ours, theirs, minR2: number, tolerance: number) {
  const differing = [...new Set([...ours.keys(), ...theirs.keys()])].filter((pair) => {
    const [a, b] = [ours.get(pair), theirs.get(pair)];
    if (!a || !b) return !(Math.abs((a ?? b)[0] - minR2) <= tolerance);
    return !a.every((value, column) => Math.abs(value - b[column]) <= tolerance);
  });
  expect(differing.slice(0, 5).map((pair) => [pair, ours.get(pair), theirs.get(pair)])).toEqual([]);
  expect(ours.size).toBeGreaterThan(5000);
}

const complete = scratch(
  "complete.vcf",
  rewrittenExample(2000, (call) => call),
);
const gappy = scratch("gappy.vcf", rewrittenExample(2000, unphasedWithMissing));
const phasedGappy = scratch(
  "phased.vcf",
  rewrittenExample(2000, (c, chance) => (chance < 0.02 ? ".|." : c)),
);
const ours = (path: string, options = {}) =>
  runCli("ld pairs", { input: { path }, ...options }).text;

test.each([complete, phasedGappy])("haplotype equals vcftools --hap-r2 (%#)", (path) => {
  const table = peer("vcftools --vcf {} --hap-r2 --ld-window-bp 20000 --min-r2 0.1 --stdout", path);
  const theirs = byPair(`${table}`, ["POS1", "POS2"], ["R^2", "D", "Dprime", "N_CHR"]);
  const text = ours(path, { window: "20kb", minR2: 0.1, columns: ["d", "dprime", "n"] });
  expectAgreement(
    byPair(text, ["POS_A", "POS_B"], ["PHASED_R2", "D", "DPRIME", "N"]),
    theirs,
    0.1,
    2e-6,
  );
});

describe.each([complete, gappy])("PLINK 1.9 (%#)", (path) => {
  const plink = (modifier: string) => {
    const window = "--ld-window 99999 --ld-window-kb 1000 --ld-window-r2 0.2";
    peer(`plink1.9 --vcf {} --memory 500 --keep-allele-order ${window} ${modifier}`, path);
    return readFileSync(scratch("plink.ld"), "utf8");
  };
  const keys = ["BP_A", "SNP_A", "BP_B", "SNP_B"];

  test("dosage equals --r2", () => {
    const text = ours(path, { estimator: "dosage", format: "plink1" });
    expectAgreement(byPair(text, keys, ["R2"]), byPair(plink("--r2"), keys, ["R2"]), 0.2, 2e-6);
  });

  test("ml equals --r2 dprime", () => {
    const text = ours(path, { estimator: "ml", format: "plink1", columns: ["dprime"] });
    // PLINK's D' has no sign.
    const unsigned = byPair(text.replaceAll(" -", " "), keys, ["R2", "DP"]);
    expectAgreement(unsigned, byPair(plink("--r2 dprime"), keys, ["R2", "DP"]), 0.2, 2e-6);
  });
});

// PLINK's --r2 dprime differs from its own --ld on X, and its --r2 cannot count a male once.
test("ml on a pedigree's X equals PLINK's --ld", () => {
  const [bed] = pedigreeOnX(2000);
  const text = ours(bed.path, { estimator: "ml", format: "plink1" });
  const pairs = [...byPair(text, ["SNP_A", "SNP_B"], ["R2"])].filter(([ids]) =>
    /^rs\d+,rs\d+$/.test(ids),
  );
  expect(pairs.length).toBeGreaterThan(5000);
  for (const [ids, [r2]] of pairs.filter((_, at) => at % Math.floor(pairs.length / 30) === 0)) {
    const said = peer(
      `plink1.9 --bfile {} --memory 500 --ld ${ids.replace(",", " ")}`,
      bed.path.replace(".bed", ""),
    );
    const solutions = [...`${said}`.matchAll(/R-sq = (\S+)/g)].map(([, value]) =>
      Math.abs(value - r2),
    );
    expect(Math.min(...solutions), ids).toBeLessThan(2e-6);
  }
});

describe("other formats give the VCF's bytes", () => {
  const columns = ["r", "n", "alleles", "freqs"];
  const names = `${peer("bcftools query -l {}", EXAMPLE)}`.split("\n");
  const samples = { path: scratch("samples.txt", names.filter((_, i) => i % 3 === 0).join("\n")) };
  const oddCalls = (call: string, chance: number, sample: number) => {
    if (chance < 0.01) return [".", "0|.", "./1", "0/1"][sample % 4];
    if (chance < 0.0102) return `${call}|1`;
    return sample % 5 ? call : call.slice(2);
  };
  const odd = scratch("odd.vcf", rewrittenExample(1000, oddCalls));

  test.each(["-Ob", "-Ou"])("BCF from bcftools view %s", (kind) => {
    for (const path of [gappy, odd, scratch("sets.vcf", withPhaseSets(500))]) {
      peer(`bcftools view ${kind} -o out.bcf {}`, path);
      for (const options of [{ columns }, { samples, estimator: "haplotype", blockScale: 0.01 }]) {
        expect(ours(scratch("out.bcf"), options) === ours(path, options)).toBe(true);
      }
    }
  });

  test("PLINK's bed", () => {
    peer("plink1.9 --vcf {} --memory 500 --keep-allele-order --make-bed", gappy);
    for (const options of [{ columns }, { samples, blockScale: 0.01 }]) {
      expect(ours(scratch("plink.bed"), options) === ours(gappy, options)).toBe(true);
    }
  });

  test.each([
    ["-Oz", "--tbi"],
    ["-Oz", "--csi"],
    ["-Ob", "--csi"],
  ])("regions through an index (%s %s)", (kind, index) => {
    const path = scratch(`indexed${index}${kind === "-Ob" ? ".bcf" : ".vcf.gz"}`);
    peer(`bcftools view ${kind} -o {} {}`, path, gappy);
    peer(`bcftools index ${index} {}`, path);
    for (const region of ["20:1-1020000", "20:1100000-1150000", "20:1200000-", "20:5-6"]) {
      const { text, report } = runCli("ld pairs", { input: { path }, region, blockScale: 0.05 });
      expect(text === ours(gappy, { region })).toBe(true);
      expect(report.records.read).toBeLessThan(1000);
    }
  });

  test("a sample list equals bcftools view -S", () => {
    peer("bcftools view -S {} -o subset.vcf {}", samples.path, odd);
    expect(ours(odd, { samples, columns }) === ours(scratch("subset.vcf"), { columns })).toBe(true);
  });
});

const DATA = process.env.SEQLARK_TEST_DATA;

/** The file with each record as bcftools reads it, and nothing in it but the site and the calls. */
function asBcftoolsReads(path: string): string {
  const header = readFileSync(path, "utf8").match(/^#.*\n/gm);
  const format = "%CHROM\t%POS\t%ID\t%REF\t%ALT\t.\t%FILTER\t.\tGT[\t%GT]\n";
  const records = `${peer("bcftools query -f {} {}", format, path)}`;
  // It prints dots for a record without GT.
  return header?.join("") + records.replace(/\tGT((\t\.)+)$/gm, "\tDP$1");
}

/** A pack holds every allele of every call, and its phase. */
const packed = (text: string) => runCli("ld pack", { input: { path: scratch("spec.vcf", text) } });

test.skipIf(!DATA)("the VCF specification's valid files have the calls that bcftools reads", () => {
  const folder = join(`${DATA}`, "vcf-spec");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".vcf"));
  const withSamples = files.filter((name) => /\tFORMAT\t/.test(readFileSync(join(folder, name))));
  expect(withSamples.length).toBeGreaterThan(40);
  for (const name of withSamples) {
    const path = join(folder, name);
    const records = readFileSync(path, "utf8").match(/^[^#\n]/gm) ?? [];
    const { report } = runCli("ld pairs", { input: { path }, window: "all" });
    expect(report.records.read, name).toBe(records.length);
    const [text, theirs] = [readFileSync(path, "utf8"), asBcftoolsReads(path)];
    expect.soft(packed(text).sha256, name).toBe(packed(theirs).sha256);
  }
});
