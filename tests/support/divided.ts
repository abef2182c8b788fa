// Jobs for each way in which an input is divided, and what it takes to watch a run.
import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { fingerprint, type Options, type Outputs, packOf } from "./cli.js";
import { fastqFile, n315, simulatedReads, strains } from "./dna.js";
import {
  DRAFTS,
  MAMMALS,
  OUTBREAK_REFERENCE,
  rewrittenExample,
  STRAINS,
  scratch,
  seededRandom,
  unphasedWithMissing,
} from "./files.js";
import { EXAMPLE_STUDY, proportionTable, simulate } from "./methylation.js";
import { fastaFile, proteins } from "./sequences.js";

export const file = (name: string, content: string | Buffer) => ({ path: scratch(name, content) });

function made(name: string, line: string) {
  execFileSync("sh", ["-c", line], { cwd: scratch(""), stdio: "pipe" });
  return { path: scratch(name) };
}

const bgzip = (name: string) => made(`${name}.bgz`, `bgzip -c ${name} > ${name}.bgz`);

/** The example's start, as four contigs of equal length. */
function fourContigs(): string {
  let records = 0;
  const declared = [1, 2, 3, 4].map((contig) => `##contig=<ID=${contig}>\n`).join("");
  return rewrittenExample(1200, unphasedWithMissing)
    .replace(/^##contig.*\n/gm, "")
    .replace("#CHROM", `${declared}#CHROM`)
    .replace(/^20\t/gm, () => `${1 + Math.floor(records++ / 300)}\t`);
}

export const vcf = file("four.vcf", fourContigs());
const bgzf = bgzip("four.vcf");
const indexed = made("indexed.vcf.gz", "cp four.vcf.bgz indexed.vcf.gz; tabix indexed.vcf.gz");
const gzip = file("plain.vcf.gz", gzipSync(readFileSync(vcf.path)));
const bcf = made("four.bcf", "bcftools view -Ob -o four.bcf four.vcf");
const bed = made("four.bed", "plink1.9 --vcf four.vcf --memory 500 --make-bed --out four");
const plink2 = "plink2 --vcf four.vcf --memory 640 --threads 1 --out four";
const pgen = made("four.pgen", `${plink2} --make-pgen`);
const bgen = made("four.bgen", `${plink2} --max-alleles 2 --export bgen-1.2 bits=8 ref-first`);
const halves = ["1,2", "3,4"].map((contigs, half) =>
  made(`half${half}.bcf`, `bcftools view -t ${contigs} -Ob -o half${half}.bcf four.vcf`),
);
const pack = { path: packOf(vcf.path) };
const tasks = file("regions.txt", "4\n1:1-1020000\n2 3\n3\n");
const columns = strains.flatMap(({ title }, i) =>
  [0, 1, 2].map((j) => ({
    title: `${title}${j}`,
    letters: n315.letters
      .slice(0, 600)
      .replace(/AAT|CG/g, (word, at) => ((at + i * j) % 3 ? word : word.replace(/./, "G"))),
  })),
);
fastaFile("volumes.fa", proteins);
const blastDatabase = made(
  "volumes",
  "makeblastdb -in volumes.fa -dbtype prot -max_file_sz 20000B -out volumes",
);
const aligned = fastaFile("aligned.fa", columns);

const study = simulate(EXAMPLE_STUDY.samples, { simA: 40, simB: 25 }, 4);
export const table = file("counts.txt", proportionTable(study));
export const design = file(
  "design.csv",
  `sample,group\n${study.samples.map((s) => `${s.name},${s.group}\n`).join("")}`,
);
const crlfTable = file("crlf.txt", `\ufeff${proportionTable(study).replaceAll("\n", "\r\n")}`);

const short = { ...n315, letters: n315.letters.slice(0, 9000) };
const reference = fastaFile("short.fa", [short]);
const sequenced = simulatedReads(short, seededRandom(2), { count: 150, length: 120, errors: 0.05 });
export const reads = fastqFile("many.fq", sequenced);
// Qualities may start as a record or its third line does.
const tricky = sequenced.map(
  ({ title, letters }, i) => `@${title}\n${letters}\n+\n${"@+"[i % 2].repeat(letters.length)}\n`,
);
file("tricky.fq", tricky.join(""));
const wrapped = file(
  "wrapped.fq",
  tricky.join("").replace(/^.{41,}/gm, (line) => line.replace(/.{40}(?=.)/g, "$&\n")),
);
// Each read fits several copies equally well, so that a cap has ties to settle across slices.
const copies = fastaFile(
  "copies.fa",
  [0, 1, 2, 3, 4, 5].map((n) => ({ title: `copy${n}`, letters: short.letters.slice(500 * n) })),
);
const peptides = fastaFile("peptides.fa", proteins.slice(0, 40));
const someProteins = fastaFile("proteins.fa", proteins.slice(0, 24));
const threeProteins = fastaFile("three.fa", proteins.slice(0, 3));

const near = { window: "20kb", plot: false };
export const toReference = { queries: reads, reference, format: "sam", plot: false };

// biome-ignore format: one case a line
export const SHARDED: [name: string, command: string, options: Options][] = [
  ["methyl test", "methyl test", { input: table, design }],
  ["methyl test of BGZF", "methyl test", { input: bgzip("counts.txt"), design, method: "radmeth" }],
  ["methyl test with CRLF and a byte-order mark", "methyl test", { input: crlfTable, design, method: "radmeth" }],
  ["pairs of BGZF", "ld pairs", { input: bgzf, ...near }],
  ["pairs of a plain VCF", "ld pairs", { input: vcf, window: "40variants", plot: false }],
  ["pairs of plain gzip", "ld pairs", { input: gzip, ...near }],
  ["pairs of xz", "ld pairs", { input: made("four.vcf.xz", "xz -kf -1 four.vcf"), ...near }],
  ["pairs of BCF", "ld pairs", { input: bcf, ...near }],
  ["pairs of PLINK's files", "ld pairs", { input: bed, ...near }],
  ["pairs of a .pgen", "ld pairs", { input: pgen, ...near }],
  ["pairs of BGEN", "ld pairs", { input: bgen, ...near }],
  ["pairs of several files", "ld pairs", { input: halves, ...near }],
  ["pairs of a pack", "ld pairs", { input: pack, ...near }],
  ["pairs of an alignment", "ld pairs", { input: aligned, window: "60bp", plot: false }],
  ["pairs of an indexed region", "ld pairs", { input: indexed, region: "3", ...near }],
  ["pairs of indexed tasks", "ld pairs", { input: indexed, tasks, ...near }],
  ["all pairs", "ld pairs", { input: bgzf, window: "all", minR2: 0.5, plot: false }],
  ["prune", "ld prune", { input: bgzf, window: "20kb" }],
  ["scores", "ld scores", { input: bed, window: "10kb" }],
  ["split", "ld split", { input: vcf, window: "20kb", maxVariants: 40 }],
  ["blocks", "ld blocks", { input: vcf, ...near }],
  ["a search of reads", "search", { query: reads, database: reference, outfmt: "sam", plot: false }],
  ["a search of BGZF whose qualities mislead", "search", { query: bgzip("tricky.fq"), database: reference, plot: false }],
  ["a search of wrapped FASTQ", "search", { query: wrapped, database: reference, plot: false }],
  ["a search with a footer", "search", { query: peptides, database: someProteins, mode: "fast", outfmt: 7, plot: false }],
  ["a search of a larger database, with ties", "search", { query: reads, database: copies, maxTargetSeqs: 1, outfmt: "sam", plot: false }],
  ["a screen of a larger database", "search", { query: reads, database: copies, bestPerLocus: true, plot: false }],
  ["a search of a BLAST database", "search", { query: threeProteins, database: blastDatabase, compBasedStats: 2, plot: false }],
  ["a search of few proteins", "search", { query: threeProteins, database: peptides, maxTargetSeqs: 3, outfmt: 0, plot: false }],
  ["align", "align", toReference],
  ["align of a folder", "align", { queries: { path: DRAFTS }, reference: { path: OUTBREAK_REFERENCE }, format: "fasta", plot: false }],
];

// biome-ignore format: one case a line
export const MERGED: typeof SHARDED = [
  ["dmr", "methyl dmr", { input: table, design, sites: "sites.tsv" }],
  ["dmr by RADMeth's method", "methyl dmr", { input: table, design, sites: "sites.tsv", method: "radmeth" }],
  ["dmr of regions alone", "methyl dmr", { input: table, design, plot: false }],
  ["dmr of regions alone by RADMeth's method", "methyl dmr", { input: table, design, method: "radmeth", bins: "1:2000:50", plot: false }],
  ["dist", "dist", { input: { path: MAMMALS }, measure: "rho" }],
  ["dist by k-mers", "dist", { input: { path: MAMMALS }, measure: "kmer" }],
  ["a tree of near twins by delta", "tree", { input: { path: STRAINS }, measure: "delta" }],
  ["dist in several sorts", "dist", { input: fastaFile("long.fa", proteins.slice(0, 400)), measure: "rho", maxMemory: "16M", plot: false }],
  ["decay", "ld decay", { input: bcf, window: "5kb" }],
];

/** Small enough that these inputs make many pieces. */
export const FINE = { blockScale: 0.004, threads: 1 };

/** What dividing a job must not change. Tasks that are read apart each count the records that they share. */
export function outcome(outputs: Outputs, options: Options = {}) {
  const { notes: _, records, warnings, ...rest } = fingerprint(outputs);
  const ofTheJob = warnings.filter((warning) => !warning.includes("is not divided"));
  return { ...rest, records: options.tasks ? null : records, warnings: ofTheJob };
}

/** Some seconds of work by RADMeth's method. */
export function longTable(): { path: string } {
  const [header, ...rows] = readFileSync(table.path, "utf8").split(/(?<=\n)/);
  const copy = (_: unknown, n: number) => rows.join("").replaceAll("sim", `c${n}`);
  return file("long.txt", header + Array.from({ length: 30 }, copy).join(""));
}

/** Starts a program. `ended` gives its status, which is null after a signal, and what it said. */
export function started([program, ...words]: string[]) {
  const child = spawn(program, words, { stdio: ["ignore", "ignore", "pipe"] });
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  const ended = new Promise<{ status: number | null; said: string }>((resolve) =>
    child.on("close", (status) => resolve({ status, said })),
  );
  return { child, ended };
}

export async function until(condition: () => boolean): Promise<void> {
  for (let waited = 0; !condition(); waited += 2) {
    if (waited > 60_000) throw new Error(`never came true: ${condition}`);
    await sleep(2);
  }
}
