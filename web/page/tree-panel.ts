// The page's alignment-free comparisons: a tree, a distance matrix, or the transform itself.
import { css, html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import exampleUrl from "../../examples/mammals.fa.gz?url";
import type { Commands, Dist, Ebwt, Result, Tree } from "../src/index.js";
import { type Analysis, AnalysisPanel } from "./analysis-panel.js";
import { type Field, readFields, renderField, renderMoreOptions } from "./fields.js";
import { controls, panel } from "./styles.js";
import { renderPreview } from "./text-preview.js";

type Name = "tree" | "dist" | "ebwt";
type Options = Tree & Dist & Ebwt;

// biome-ignore format: one field a line
const FIELDS = {
  per: { name: "per", label: "A genome is", usual: "Each record", choices: [["file", "Each file"]] },
  measure: { name: "measure", label: "Distance", usual: "rho: best shape", choices: [["kmer", "k-mer: substitutions"], ["delta", "delta: as published"]] },
  outgroup: { name: "outgroup", label: "Outgroup", usual: "None: the midpoint", parse: String },
  format: { name: "format", label: "Format", usual: "TSV", choices: [["phylip", "PHYLIP"]] },
  strands: { name: "strands", label: "Strands", usual: "Both, for DNA", choices: [["forward", "As written"]] },
  alphabet: { name: "alphabet", label: "Letters", usual: "Tell from them", choices: [["dna", "DNA"], ["protein", "Protein"]] },
  raw: { name: "raw", label: "Divide by length", usual: "Yes", choices: [[true, "No"]] },
  weighted: { name: "weighted", label: "Weighted: K", usual: "Not weighted", step: "1", min: 1 },
  invert: { name: "invert", label: "Direction", usual: "Transform", choices: [[true, "Invert"]] },
} satisfies Record<string, Field<Options>>;

interface Job {
  title: string;
  hint: string;
  inView: Field<Options>[];
  folded: Field<Options>[];
}

const JOBS: Record<Name, Job> = {
  tree: {
    title: "A tree",
    hint: "FASTA files, plain or gzip, with no alignment needed; or one distance matrix",
    inView: [FIELDS.per, FIELDS.measure, FIELDS.outgroup],
    folded: [FIELDS.strands, FIELDS.alphabet, FIELDS.raw],
  },
  dist: {
    title: "A distance matrix",
    hint: "FASTA files, plain or gzip; or with K, a weighted sequence and then a weighted pattern",
    inView: [FIELDS.per, FIELDS.measure, FIELDS.format],
    folded: [FIELDS.strands, FIELDS.alphabet, FIELDS.raw, FIELDS.weighted],
  },
  ebwt: {
    title: "The transform (eBWT)",
    hint: "One FASTA file, plain or gzip; or a transform to invert",
    inView: [FIELDS.invert],
    folded: [FIELDS.weighted],
  },
};

export class TreePanel extends AnalysisPanel<Name> {
  static override styles = [
    controls,
    panel,
    css`
      .figure { max-height: 60rem; }
      .figure img { min-width: 40rem; }
    `,
  ];

  #command: Name = "tree";
  #files: File[] = [];

  protected analysis(): Analysis<Name> {
    const command = this.#command;
    if (command === "ebwt") {
      const [output, outputKind] = this.field("invert")
        ? ["records.fa", "records"]
        : ["transform.txt", "transform"];
      return { command, output, outputKind, figure: undefined, renderOutput: renderPreview };
    }
    if (command === "tree") {
      const figure = { name: "tree.svg", kind: "drawing", text: "The tree, drawn to scale" };
      return {
        command,
        output: "tree.nwk",
        outputKind: "Newick",
        figure,
        renderOutput: renderPreview,
      };
    }
    const isPhylip = this.field("format") === "phylip";
    const renderTable = ({ blob }: Result) => html`<seqlark-table .table=${blob}></seqlark-table>`;
    return {
      command,
      output: isPhylip ? "distances.phy" : "distances.tsv",
      outputKind: "distances",
      figure: { name: "distances.svg", kind: "heat map", text: "Heat map of the distances" },
      renderOutput: isPhylip ? renderPreview : renderTable,
    };
  }

  protected options(): Commands[Name] {
    const { inView, folded } = JOBS[this.#command];
    const [first, ...others] = this.#files;
    if (!first) throw new Error("Choose the sequences.");
    const fields = readFields([...inView, ...folded], (name) => this.field(name));
    if (this.#command !== "ebwt") return { ...fields, input: this.#files };
    if (others.length > 0) throw new Error("The transform is of one file. Choose only that.");
    return { ...fields, input: first };
  }

  /** Several files are most often a genome each. */
  protected choose(files: File[]): void {
    this.#files = files;
    const per = this.renderRoot.querySelector<HTMLSelectElement>("[name=per]");
    if (per) per.value = files.length > 1 && !this.field("weighted") ? "file" : "";
    this.requestUpdate();
  }

  async #runExample(): Promise<void> {
    const files = await this.fetchExample({ "mammals.fa.gz": exampleUrl });
    if (files.length === 0) return;
    this.choose(files);
    this.renderRoot.querySelector("form")?.requestSubmit();
  }

  protected renderInputs(): unknown {
    const { hint, inView, folded } = JOBS[this.#command];
    const changeJob = ({ target }: { target: HTMLSelectElement }) => {
      this.#command = target.value as Name;
      this.requestUpdate();
    };
    const renderFields = (fields: Field<Options>[]) =>
      repeat(fields, ({ name }) => name, renderField);
    return html`
      <div id="genomes" class="drop ${this.zoneUnderDrag ? "over" : ""}">
        <p role="status"><strong>${describe(this.#files)}</strong></p>
        <p class="muted">${hint}</p>
        <div class="row">${this.renderPicker("genomes", "Choose genomes", { multiple: true })}</div>
      </div>
      <form @submit=${this.submit}>
        <div class="row fields">
          <label>Make
            <select @change=${changeJob}>
              ${Object.entries(JOBS).map(([name, { title }]) => html`<option value=${name}>${title}</option>`)}
            </select>
          </label>
          ${renderFields(inView)}
        </div>
        <div class="row fields">
          <button class="primary">Run</button>
          <button type="button" @click=${this.#runExample}>Try the example</button>
        </div>
        ${renderMoreOptions(html`<div class="row fields">${renderFields(folded)}</div>`)}
      </form>
    `;
  }
}

function describe(files: File[]): string {
  const names = files.slice(0, 8).map(({ name }) => name);
  const more = files.length > names.length ? ` and ${files.length - names.length} more` : "";
  return names.join(", ") + more || "Drop genomes here";
}
