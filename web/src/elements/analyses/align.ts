// <seqlark-align>
import { html } from "lit";
import type { Align } from "../../generated.js";
import { Analysis, type Job } from "../analysis.js";
import type { Field } from "../form/fields.js";
import type { Slot } from "../form/slots.js";

// biome-ignore format: one slot a line
const [QUERIES, REFERENCE]: [Slot, Slot] = [
  { name: "queries", title: "Queries", hint: "Paste a genome or a contig", kinds: ["dna", "aligned"], prefers: "larger", pasteBox: "Query sequence" },
  { name: "reference", title: "Reference", hint: "FASTA of DNA, plain or gzip, or an index.", kinds: ["dna", "aligned", "index"] },
];

const FORMAT: Field<Align> = {
  name: "format",
  label: "Format",
  help: "The map of changes is the same for each.",
  usual: "SAM: a record for each query",
  choices: [
    ["paf", "PAF: a line for each query"],
    ["fasta", "FASTA: in the reference's columns"],
    ["vcf", "VCF: each query as a sample"],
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
