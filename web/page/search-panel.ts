// The page's search: queries, pasted or in a file, against a database.
import { css, html } from "lit";
import proteinsUrl from "../../examples/proteins.fa.gz?url";
import queriesUrl from "../../examples/queries.fa?url";
import type { Commands } from "../src/index.js";
import { AnalysisPanel } from "./analysis-panel.js";
import { OUTFMT } from "./hit.js";
import { FOLDED, IN_VIEW, readFields, renderField } from "./search-fields.js";
import { controls, panel } from "./styles.js";

const PASTED = "query.fa";

export class SearchPanel extends AnalysisPanel<"search"> {
  static override styles = [
    controls,
    panel,
    css`
      .inputs { display: flex; flex-wrap: wrap; gap: 0.75rem; }
      .drop { display: flex; flex: 1 1 16rem; flex-direction: column; gap: 0.4rem; padding: 1rem; text-align: start; }
      .drop .row { justify-content: start; margin-top: auto; padding-top: 0.3rem; }
      #query { flex-grow: 2; }
      textarea { width: 100%; font: 0.9rem ui-monospace, monospace; resize: vertical; }
      details { margin-top: 1rem; }
      summary { width: fit-content; cursor: pointer; }
      details .fields { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12rem, 45%), 1fr)); }
      .figure { max-height: 38rem; }
      .figure img { min-width: 40rem; }
    `,
  ];

  protected readonly analysis = {
    command: "search",
    output: "hits.tsv",
    plot: "hits.svg",
    figure: "hit overview",
    figureText: "Where the best hits lie along each query. The table below lists them.",
  } as const;

  #query: File | undefined;
  #database: File | undefined;

  /** A file that misses both zones goes to the queries, unless there are some already. */
  protected choose(files: File[], zone: string | undefined): void {
    const [file] = files;
    if (files.length > 1) {
      this.fail("Drop one file at a time: the queries, and then the database.");
    } else if (zone ? zone === "database" : this.#query || this.field("pasted")) {
      this.#database = file;
    } else {
      this.#query = file;
      for (const box of this.renderRoot.querySelectorAll("textarea")) box.value = "";
    }
    this.requestUpdate();
  }

  async #chooseExample(): Promise<void> {
    const urls = { "queries.fa": queriesUrl, "proteins.fa.gz": proteinsUrl };
    const [query, database] = await this.fetchExample(urls);
    if (!query || !database) return;
    this.choose([query], "query");
    this.choose([database], "database");
    this.renderRoot.querySelector("form")?.requestSubmit();
  }

  #forgetQueryFile(): void {
    this.#query = undefined;
    this.requestUpdate();
  }

  protected options(): Commands["search"] {
    const query = this.#query ?? pastedFile(this.field("pasted"));
    if (!query) throw new Error("Paste a sequence, or choose a file of queries.");
    if (!this.#database) throw new Error("Choose a database to search.");
    const options = readFields((name) => this.field(name));
    return { query, database: this.#database, ...options, outfmt: OUTFMT };
  }

  protected renderInputs(): unknown {
    const classes = (zone: string) => (this.zoneUnderDrag === zone ? "drop over" : "drop");
    // A browser cannot point at a field that is folded away.
    const unfold = {
      capture: true,
      handleEvent: ({ currentTarget }: { currentTarget: HTMLDetailsElement }) => {
        currentTarget.open = true;
      },
    };
    return html`
      <form @submit=${this.submit}>
        <div class="inputs">
          <div id="query" class=${classes("query")} role="group" aria-labelledby="query-title">
            <strong id="query-title">Queries</strong>
            <textarea name="pasted" rows="4" spellcheck="false" aria-label="Query sequence" @input=${this.#forgetQueryFile}
              placeholder="Paste a protein or DNA sequence, or drop a FASTA or FASTQ file here"></textarea>
            <div class="row">
              ${this.renderPicker("query", "Choose a query file")}
              <span role="status">${this.#query?.name}</span>
            </div>
          </div>
          <div id="database" class=${classes("database")} role="group" aria-labelledby="database-title">
            <strong id="database-title">Database</strong>
            <p class="muted">Drop a FASTA file here, plain or gzip, or a file from <code>seqlark index</code>. The queries or the database must be protein.</p>
            <div class="row">
              ${this.renderPicker("database", "Choose a database")}
              <span role="status">${this.#database?.name}</span>
            </div>
          </div>
        </div>
        <div class="row fields">
          ${IN_VIEW.map(renderField)}
          <div class="row">
            <button class="primary">Search</button>
            <button type="button" @click=${this.#chooseExample}>Try the example</button>
          </div>
        </div>
        <details @invalid=${unfold}>
          <summary>More options</summary>
          <div class="row fields">${FOLDED.map(renderField)}</div>
        </details>
      </form>
    `;
  }

  protected renderTable(table: Blob): unknown {
    return html`<seqlark-hits .table=${table}></seqlark-hits>`;
  }
}

function pastedFile(text: string): File | undefined {
  if (!text) return undefined;
  return new File([/^[>@]/.test(text) ? "" : ">query\n", text, "\n"], PASTED);
}
