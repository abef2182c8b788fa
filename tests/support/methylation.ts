// Simulated bisulfite counts with planted regions. The example's files are made here too.
import { gzipSync } from "node:zlib";
import { scratch, seededRandom } from "./files.js";
import { fastaFile, pick, type Random } from "./sequences.js";

export interface Sample {
  name: string;
  group: "control" | "treated";
  /** The mean number of reads at a site. */
  depth: number;
  /** Added to the level of every site, as a covariate's effect. */
  shift?: number;
}

/** A CpG, by the 0-based position of its C, with each sample's reads and methylated reads. */
export type Site = { contig: string; position: number; counts: [number, number][] };

/** Half-open. `change` is the treated samples' level minus the controls'. */
export type Planted = { contig: string; start: number; end: number; change: number };

export type Study = { samples: Sample[]; sites: Site[]; planted: Planted[] };

const DISPERSION = 0.02;
/** The sites come in stretches that take turns: scattered and methylated, then an island. */
const STRETCH = { scattered: 80, island: 20 };

/** Pólya's urn gives a beta-binomial count with nothing but arithmetic, so it is the same everywhere. */
function methylatedReads(reads: number, level: number, random: Random): number {
  const theta = DISPERSION / (1 - DISPERSION);
  let methylated = 0;
  for (let read = 0; read < reads; read++) {
    if (random() * (1 + read * theta) < level + methylated * theta) methylated++;
  }
  return methylated;
}

/** `islands` gives each contig's number of them. Every third has a change, up and down in turn. */
export function simulate(samples: Sample[], islands: Record<string, number>, seed: number): Study {
  const random = seededRandom(seed);
  const between = (low: number, high: number) => low + random() * (high - low);
  const study: Study = { samples, sites: [], planted: [] };
  let islandsSoFar = 0;
  for (const [contig, count] of Object.entries(islands)) {
    let position = 0;
    const addSites = (sites: number, mostGap: number, level: number, change = 0) => {
      for (let site = 0; site < sites; site++) {
        position += Math.floor(between(2, mostGap));
        const own = level + between(-0.08, 0.08);
        const counts = samples.map(({ group, depth, shift = 0 }): [number, number] => {
          const reads = random() < 0.03 ? 0 : Math.round(depth * between(0.3, 1.7));
          const mean = own + shift + (group === "treated" ? change : 0);
          return [reads, methylatedReads(reads, Math.min(0.99, Math.max(0.01, mean)), random)];
        });
        study.sites.push({ contig, position, counts });
      }
    };
    for (let island = 0; island < count; island++) {
      addSites(STRETCH.scattered, 300, 0.8);
      if (islandsSoFar++ % 3 !== 1) {
        addSites(STRETCH.island, 40, 0.12);
        continue;
      }
      const isGain = study.planted.length % 2 === 0;
      const change = ((isGain ? 1 : -1) * Math.round(between(30, 60))) / 100;
      addSites(STRETCH.island, 40, isGain ? 0.15 : 0.8, change);
      const start = study.sites[study.sites.length - STRETCH.island].position;
      study.planted.push({ contig, start, end: position + 1, change });
    }
  }
  return study;
}

/** One sample's Bismark `.cov`, which leaves out the sites without reads. */
export function bismarkCov(sites: Site[], sample: number): string {
  const lines = sites.map(({ contig, position, counts }) => {
    const [reads, methylated] = counts[sample];
    const percent = Number(((100 * methylated) / reads).toPrecision(15));
    const cells = [contig, position + 1, position + 1, percent, methylated, reads - methylated];
    return reads === 0 ? "" : `${cells.join("\t")}\n`;
  });
  return lines.join("");
}

export function proportionTable({ samples, sites }: Study): string {
  const rows = sites.map(({ contig, position, counts }) => [
    `${contig}:${position}:+:CpG`,
    ...counts.flat(),
  ]);
  return [samples.map(({ name }) => name), ...rows].map((row) => `${row.join("\t")}\n`).join("");
}

/** The study as files of both strands, each with its contigs in another order, and their genome. */
export function strandedFiles({ samples, sites }: Study) {
  const random = seededRandom(1);
  const names = [...new Set(sites.map(({ contig }) => contig))];
  const contigs = names.map((name) => sites.filter(({ contig }) => contig === name));
  const half = (count: number) => Math.floor(count / 2);
  const strands = ({ contig, position, counts }: Site): Site[] => {
    const plus = counts.map(([n, y]): [number, number] => [half(y) + half(n - y), half(y)]);
    const minus = counts.map(([n, y], s): [number, number] => [n - plus[s][0], y - plus[s][1]]);
    return [
      { contig, position, counts: plus },
      { contig, position: position + 1, counts: minus },
    ];
  };
  const files = samples.map(({ name }, sample) => {
    const first = sample % contigs.length;
    const rotated = [...contigs.slice(first), ...contigs.slice(0, first)];
    const text = bismarkCov(rotated.flat().flatMap(strands), sample);
    return { path: scratch(`stranded-${name}.cov.gz`, gzipSync(text)) };
  });
  const sequences = contigs.map((own, place) => {
    const length = own[own.length - 1].position + 10;
    const bases = Array.from({ length }, () => pick(["A", "T"], random));
    for (const { position } of own) bases.splice(position, 2, "C", "G");
    return { title: names[place], letters: bases.join("") };
  });
  return { files, genome: fastaFile("methylome.fa", sequences) };
}

/** GFF3 with a gene of two exons that starts in each planted region. Every second one is on the minus strand. */
export function genesOf({ planted }: Study): string {
  const lines = planted.flatMap(({ contig, start, end }, at) => {
    const [id, strand] = [`gene${at + 1}`, "+-"[at % 2]];
    const middle = Math.round((start + end) / 2);
    const from = strand === "+" ? middle : middle - 2999;
    const line = (kind: string, first: number, last: number, attributes: string) =>
      `${[contig, "simulated", kind, from + first, from + last, ".", strand, ".", attributes].join("\t")}\n`;
    return [
      line("gene", 0, 2999, `ID=${id}`),
      line("mRNA", 0, 2999, `ID=${id}.1;Parent=${id}`),
      line("exon", 0, 299, `Parent=${id}.1`),
      line("exon", 2700, 2999, `Parent=${id}.1`),
    ];
  });
  return `##gff-version 3\n${lines.join("")}`;
}

const replicates = (group: Sample["group"]) =>
  [1, 2, 3].map((number): Sample => ({ name: `${group}${number}`, group, depth: 20 }));

export const EXAMPLE_STUDY = simulate(
  [...replicates("control"), ...replicates("treated")],
  { simA: 10, simB: 7, simC: 5 },
  20_140_215,
);

/** The text of the example's files, by name. */
export function exampleTexts(): Record<string, string> {
  const { samples, sites, planted } = EXAMPLE_STUDY;
  const rows = samples.map(({ name, group }) => `${name},${group},${name}.cov.gz\n`);
  const regions = planted.map((region) => `${Object.values(region).join("\t")}\n`);
  return {
    "methylation.csv": `sample,group,file\n${rows.join("")}`,
    "planted.bed": regions.join(""),
    "genes.gff3": genesOf(EXAMPLE_STUDY),
    ...Object.fromEntries(samples.map(({ name }, i) => [`${name}.cov.gz`, bismarkCov(sites, i)])),
  };
}
