// <seqlark-tree>
import { html } from "lit";
import type { Commands, Dist, Ebwt, Tree } from "../../generated.js";
import { Analysis, type Job } from "../analysis.js";
import type { Field } from "../form/fields.js";
import { identify, type Kind } from "../form/kinds.js";
import type { Slot } from "../form/placing.js";
import type { Options, Runner, Step } from "../run/task.js";
import { renderPreview } from "../views/preview.js";

// biome-ignore format: one field a line
const FIELDS = {
  per: { name: "per", label: "A genome is", help: "Choose files for assemblies of several contigs.", usual: "Each record", choices: [["file", "Each file"]] },
  measure: { name: "measure", label: "Distance", help: "Choose k-mer if the genomes differ in length.", usual: "rho: the best shape", choices: [["kmer", "k-mer: substitutions a site"], ["delta", "delta: as published"]] },
  outgroup: { name: "outgroup", label: "Outgroup", help: "The genomes that root the tree.", usual: "None: the midpoint" },
  format: { name: "format", label: "Format", usual: "TSV", choices: [["phylip", "PHYLIP"]] },
  strands: { name: "strands", label: "Strands", usual: "Both, for DNA", choices: [["forward", "As written"]] },
  alphabet: { name: "alphabet", label: "Letters", usual: "Tell from them", choices: [["dna", "DNA"], ["protein", "Protein"]] },
  raw: { name: "raw", label: "Do not divide by length", ticked: true },
  weighted: { name: "weighted", label: "Weighted sequences: K", usual: "Not weighted", step: "1", min: 1 },
  invert: { name: "invert", label: "Invert a transform", ticked: true },
} satisfies Record<string, Field<Tree & Dist & Ebwt>>;

const SEQUENCES: Kind[] = ["dna", "aligned", "protein"];
const GENOMES: Slot = {
  name: "input",
  title: "Genomes",
  hint: "FASTA files, plain or compressed. They need no alignment.",
  kinds: [...SEQUENCES, "unknown", "names", "sheet"],
  isMany: true,
};
const DISTANCES = { output: "distances.tsv", plot: "distances.svg" };

const renderTrees = (last: Step, all: Step[]) =>
  html`<seqlark-trees-view .step=${last} .distances=${all.find(({ command }) => command === "dist")}></seqlark-trees-view>`;

const JOBS: [Job, ...Job[]] = [
  {
    command: "tree",
    title: "Tree",
    about: "A neighbour-joining tree, with the heat map of its distances.",
    slots: [
      {
        ...GENOMES,
        hint: `${GENOMES.hint} Or one distance matrix.`,
        kinds: [...GENOMES.kinds, "matrix"],
      },
    ],
    inView: [FIELDS.per, FIELDS.measure, FIELDS.outgroup],
    folded: { Method: [FIELDS.strands, FIELDS.alphabet, FIELDS.raw] },
    outputs: () => ({ output: "tree.nwk", plot: "tree.svg" }),
    view: renderTrees,
  },
  {
    command: "dist",
    title: "Distances",
    about:
      "The distance of every pair. With K, of a weighted sequence and then a weighted pattern.",
    slots: [GENOMES],
    inView: [FIELDS.per, FIELDS.measure, FIELDS.format],
    folded: { Method: [FIELDS.strands, FIELDS.alphabet, FIELDS.weighted, FIELDS.raw] },
    outputs: ({ format }) => ({
      ...DISTANCES,
      ...(format === "phylip" && { output: "distances.phy" }),
    }),
    view: renderTrees,
  },
  {
    command: "ebwt",
    title: "Transform",
    about: "The extended Burrows-Wheeler transform, which the distances come from, or its inverse.",
    slots: [
      {
        name: "input",
        title: "Sequences",
        hint: "One FASTA file, plain or compressed; or a transform to invert.",
        kinds: GENOMES.kinds,
      },
    ],
    inView: [FIELDS.weighted, FIELDS.invert],
    folded: {},
    outputs: ({ invert }) => ({ output: invert ? "records.fa" : "transform.txt" }),
    view: renderPreview,
  },
];

export class TreeElement extends Analysis {
  protected static override jobs = JOBS;

  /** Several files are most often a genome each. */
  protected override suggestion(name: string): string {
    const areSeveral = this.slots.get(GENOMES).length > 1;
    const isWeighted = () => this.job.command === "dist" && this.textOf("weighted");
    return name === "per" && areSeveral && !isWeighted() ? "file" : "";
  }

  /** The tree of a matrix is the tree of its sequences, so one sort gives both figures. */
  protected override async work(
    run: Runner,
    command: keyof Commands,
    options: Options,
  ): Promise<Step[]> {
    const [first] = this.slots.get(GENOMES);
    const sorts = command === "tree" && first && SEQUENCES.includes(await identify(first));
    if (!sorts) return super.work(run, command, options);
    const { outgroup, output, plot, ...method } = options;
    const distances = await run("dist", { ...method, ...DISTANCES });
    const input = new File([distances.result.blob], DISTANCES.output);
    return [distances, await run("tree", { input, outgroup, output, plot })];
  }
}
