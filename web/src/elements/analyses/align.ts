// <seqlark-align>
import { html } from "lit";
import type { Align } from "../../generated.js";
import { Analysis, type Job } from "../analysis.js";
import type { Field } from "../form/fields.js";
import type { Seen, Slot } from "../form/placing.js";

/** Queries are pieces of the reference, or else many genomes like it. */
function likelierQueries(a: Seen, b: Seen): number {
  const areAlike = a.firstLength < 2 * b.firstLength && b.firstLength < 2 * a.firstLength;
  return areAlike ? b.file.size - a.file.size : a.firstLength - b.firstLength;
}

// biome-ignore format: one slot a line
const [QUERIES, REFERENCE]: [Slot, Slot] = [
  { name: "queries", title: "Queries", hint: "Paste a genome or a contig", kinds: ["dna", "aligned"], prefers: likelierQueries, pasteBox: "Query sequence" },
  { name: "reference", title: "Reference", hint: "FASTA of DNA, plain or gzip, or an index.", kinds: ["dna", "aligned", "index"] },
];

const FORMAT: Field<Align> = {
  name: "format",
  label: "Format",
  help: "FASTA has the reference's columns. In VCF, each query is a sample.",
  usual: "SAM",
  choices: [
    ["paf", "PAF"],
    ["fasta", "FASTA"],
    ["vcf", "VCF"],
  ],
};

export class AlignElement extends Analysis {
  protected static override jobs: [Job] = [
    {
      command: "align",
      title: "Align",
      about: "",
      slots: [QUERIES, REFERENCE],
      inView: [FORMAT],
      folded: {},
      outputs: ({ format = "sam" }) => ({ output: `aligned.${format}`, plot: "changes.svg" }),
      view: (step) => html`<seqlark-changes-view .step=${step}></seqlark-changes-view>`,
    },
  ];

  protected override renderExtras(): unknown {
    return this.slots.renderSwap(QUERIES, REFERENCE);
  }
}
