// The page's search of DNA or proteins.
import { css, html } from "lit";
import proteinsUrl from "../../examples/proteins.fa.gz?url";
import queriesUrl from "../../examples/queries.fa?url";
import spaUrl from "../../examples/spa.fa?url";
import strainsUrl from "../../examples/strains.fa.gz?url";
import type { Commands, Result } from "../src/index.js";
import type { Analysis } from "./analysis-panel.js";
import { ComparisonPanel } from "./comparison-panel.js";
import { readFields, renderField, renderMoreOptions } from "./fields.js";
import { OUTFMT } from "./hit.js";
import { FOLDED, IN_VIEW } from "./search-fields.js";
import { renderPreview } from "./text-preview.js";

const PROTEIN_EXAMPLE = { "queries.fa": queriesUrl, "proteins.fa.gz": proteinsUrl };
const DNA_EXAMPLE = { "spa.fa": spaUrl, "strains.fa.gz": strainsUrl };

export class SearchPanel extends ComparisonPanel<"search"> {
  static override styles = [
    ...ComparisonPanel.styles,
    css`
      h3 + .fields { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12rem, 45%), 1fr)); margin-top: 0; }
    `,
  ];

  protected readonly wording = {
    target: "database",
    targetTitle: "Database",
    targetHint: html`Drop a FASTA file of DNA or proteins here, plain or gzip, or a file from <code>seqlark index</code>.`,
    pasteHint: "Paste a DNA or protein sequence, or drop a FASTA or FASTQ file here",
  };

  protected analysis(): Analysis<"search"> {
    const format = this.field("outfmt");
    return {
      command: "search",
      output: `hits.${format || "tsv"}`,
      outputKind: format.toUpperCase() || "table",
      figure: {
        name: "hits.svg",
        kind: "hit overview",
        text: "Where the best hits lie along each query",
      },
      renderOutput: format ? renderPreview : renderHits,
    };
  }

  protected options(): Commands["search"] {
    const [query, database] = this.inputs();
    const fields = [IN_VIEW, ...Object.values(FOLDED)].flat();
    const options = readFields(fields, (name) => this.field(name));
    return { query, database, ...options, outfmt: options.outfmt ?? OUTFMT };
  }

  protected renderFields(): unknown {
    const folded = Object.entries(FOLDED).map(
      ([title, fields]) =>
        html`<h3>${title}</h3><div class="row fields">${fields.map(renderField)}</div>`,
    );
    return html`
      <div class="row fields">${IN_VIEW.map(renderField)}</div>
      <div class="row fields">
        <button class="primary">Search</button>
        <button type="button" @click=${() => this.runExample(PROTEIN_EXAMPLE)}>Try the protein example</button>
        <button type="button" @click=${() => this.runExample(DNA_EXAMPLE)}>Try the DNA example</button>
      </div>
      ${renderMoreOptions(folded)}
    `;
  }
}

function renderHits({ blob, report }: Result): unknown {
  return html`<seqlark-hits .table=${blob} .isDna=${report.results.program === "blastn"}></seqlark-hits>`;
}
