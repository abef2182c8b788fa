// The files that the manual's commands name in place of a reader's own, made from the examples.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { indexOf, runCli } from "./cli.js";
import {
  EXAMPLE,
  gwasResults,
  N315,
  PROTEINS,
  QUERIES,
  ROOT,
  SAMPLE_FILES,
  SHEET,
  SPA,
  STRAINS,
  scratch,
  tableOf,
} from "./files.js";
import { peer } from "./peer.js";

type Content = string | Buffer;

const copy = (path: string) => () => readFileSync(path);
const unzipped = (path: string) => gunzipSync(readFileSync(path)).toString();
const lettersOf = (fasta: string) => fasta.replace(/^>.*|\n/gm, "");
const bgzip = (text: string) => peer("bgzip -c {}", scratch("to-compress", text));
const bcf = (vcf: string) => peer("bcftools view -Ob {}", scratch("to-convert.vcf", vcf));

const vcfRows = tableOf(unzipped(EXAMPLE));
const vcfHeader = vcfRows.filter(([first]) => first.startsWith("#"));
const people = vcfHeader.at(-1).slice(9);

/** Some of the example's variants, moved so that a common one lies at `position` and has `id`. */
function movedVcf(contig: string, position: number, id: string): string {
  const records = vcfRows.slice(vcfHeader.length);
  const common = records.findIndex((row) => row[2] === "rs6104817");
  const shift = position - Number(records[common][1]);
  const moved = records
    .filter((_, place) => (place - common) % 8 === 0)
    .map(([, at, name, ...rest]) => [contig, +at + shift, name.replace("rs6104817", id), ...rest]);
  const text = [...vcfHeader, ...moved].map((row) => `${row.join("\t")}\n`).join("");
  return text.replace("<ID=20>", `<ID=${contig}>`);
}

const cohort = movedVcf("6", 31_000_000, "rs6104817");
const panel = movedVcf("19", 44_908_684, "rs7412");

function plinkFile(ending: string): Buffer {
  peer("plink1.9 --vcf {} --memory 500 --make-bed --out study", scratch("study.vcf", cohort));
  return readFileSync(scratch(`study.${ending}`));
}

function reads(): string {
  const pieces = lettersOf(unzipped(N315)).match(/.{150}/g);
  return pieces.map((read, i) => `@read${i}\n${read}\n+\n${"I".repeat(150)}\n`).join("");
}

const sheet = () => readFileSync(SHEET, "utf8").replace(/\w+\.cov\.gz/g, `${ROOT}/examples/$&`);
const proportions = () => runCli("methyl table", { design: { path: SHEET } }).text;
const samples = SAMPLE_FILES.map((path) => basename(path, ".cov.gz"));

/** A sample in dnmtools' counts format. */
function counts(path: string): string {
  const lines = tableOf(unzipped(path)).map(([contig, position, , , methylated, others]) => {
    const reads = +methylated + +others;
    return `${contig}\t${+position - 1}\t+\tCpG\t${+methylated / reads}\t${reads}\n`;
  });
  return lines.join("");
}

const PLACEHOLDERS: Record<string, () => Content> = {
  "queries.fa": copy(QUERIES),
  "proteins.fa": () => unzipped(PROTEINS),
  "uniprot.fa.gz": copy(PROTEINS),
  "genes.fa": copy(SPA),
  "alleles.fa": copy(SPA),
  "second.fa": () => unzipped(STRAINS),
  "genome.fa": () => unzipped(N315),
  "genomes.fa": () => unzipped(STRAINS),
  "draft.fa": () => lettersOf(unzipped(N315)).replace(/.{5000}/g, (of, at) => `>c${at}\n${of}\n`),
  "reference.fa": () => unzipped(N315),
  "reference.index": () => readFileSync(indexOf(N315)),
  "primers.fa": () => `>forward\n${lettersOf(readFileSync(SPA, "utf8")).slice(0, 22)}\n`,
  "reads.fq.gz": () => gzipSync(reads()),
  "reads.fq.bgz": () => bgzip(reads()),
  "genomes.fasta": () => unzipped(STRAINS),
  "MN908947.fasta": () => unzipped(N315),

  "chr20.vcf.gz": copy(EXAMPLE),
  "cohort.vcf.gz": () => bgzip(cohort),
  "cohort.bcf": () => bcf(cohort),
  "study.bed": () => plinkFile("bed"),
  "study.bim": () => plinkFile("bim"),
  "study.fam": () => plinkFile("fam"),
  "study.assoc": () => gwasResults(cohort),
  "controls.txt": () => `${people.slice(0, 150).join("\n")}\n`,
  "panel.vcf.gz": () => bgzip(panel),
  "panel.bcf": () => bcf(panel),
  "gwas.tsv": () => gwasResults(panel).replaceAll(" ", "\t"),
  "gwas.regenie.gz": () => gzipSync(gwasResults(panel)),

  "sheet.csv": sheet,
  "design.csv": sheet,
  "design.txt": () =>
    `base\tcase\n${samples.map((name) => `${name}\t1\t${+name.startsWith("treated")}\n`).join("")}`,
  "counts.txt": proportions,
  ...Object.fromEntries(SAMPLE_FILES.map((path, i) => [`${samples[i]}.meth`, () => counts(path)])),

  "motif.jaspar": () => ">motif\nA [ 4 0 0 2 ]\nC [ 0 4 0 2 ]\nG [ 0 0 2 0 ]\nT [ 0 0 2 0 ]\n",
};

/** The placeholders that a command reads. A `*` names several, and a `.bed` has companions. */
export function placeholdersOf(command: string): [name: string, make: () => Content][] {
  const words = command.replace(/(\S+)\.bed\b/g, "$& $1.bim $1.fam").split(/[\s=]/);
  const isNamed = (name: string) =>
    words.includes(name) || words.includes(name.replace(/^\w+/, "*"));
  return Object.entries(PLACEHOLDERS).filter(([name]) => isNamed(name));
}
