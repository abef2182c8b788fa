// The page's alignment of genomes or contigs to a reference.
import { html } from "lit";
import referenceUrl from "../../examples/n315.fa.gz?url";
import strainsUrl from "../../examples/strains.fa.gz?url";
import type { AlignFormat, Commands } from "../src/index.js";
import type { Analysis } from "./analysis-panel.js";
import { ComparisonPanel } from "./comparison-panel.js";
import { renderPreview } from "./text-preview.js";

const EXAMPLE = { "strains.fa.gz": strainsUrl, "n315.fa.gz": referenceUrl };

const FORMATS: Record<AlignFormat, string> = {
  sam: "SAM: a record for each query",
  paf: "PAF: a line for each query",
  fasta: "FASTA: in the reference's columns",
  vcf: "VCF: each query as a sample",
};

export class AlignPanel extends ComparisonPanel<"align"> {
  protected readonly wording = {
    target: "reference",
    targetTitle: "Reference",
    targetHint: html`Drop a FASTA file of DNA here, plain or gzip, or a file from <code>seqlark index</code>.`,
    pasteHint: "Paste a genome or contig, or drop a FASTA or FASTQ file of them here",
  };

  protected analysis(): Analysis<"align"> {
    const format = this.field("format");
    return {
      command: "align",
      output: `aligned.${format}`,
      outputKind: format.toUpperCase(),
      figure: {
        name: "changes.svg",
        kind: "map of changes",
        text: "Where each query differs from the reference",
      },
      renderOutput: renderPreview,
    };
  }

  protected options(): Commands["align"] {
    const [queries, reference] = this.inputs();
    return { queries, reference, format: this.field("format") as AlignFormat };
  }

  protected renderFields(): unknown {
    return html`
      <div class="row fields">
        <label>Format
          <select name="format">
            ${Object.entries(FORMATS).map(([format, text]) => html`<option value=${format}>${text}</option>`)}
          </select>
        </label>
        <div class="row">
          <button class="primary">Align</button>
          <button type="button" @click=${() => this.runExample(EXAMPLE)}>Try the example</button>
        </div>
      </div>
      <p class="muted">The FASTA and the VCF are both input for <a href="#ld">linkage disequilibrium</a>.</p>
    `;
  }
}
