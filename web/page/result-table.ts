// Pages through a table of any size, reading only the slice that is shown.
import { css, html, LitElement, nothing, type PropertyValues } from "lit";
import { controls } from "./styles.js";

const PAGE_ROWS = 20;

interface Page {
  rows: string[][];
  /** The offset of the row after these. */
  end: number;
}

export interface Header {
  headings: string[];
  /** The offset of the first row. */
  end: number;
}

async function readRows(table: Blob, start: number, count: number): Promise<Page> {
  for (let length = 1 << 14; ; length *= 4) {
    const bytes = new Uint8Array(await table.slice(start, start + length).arrayBuffer());
    const rows: string[][] = [];
    let used = 0;
    for (
      let end = bytes.indexOf(10);
      end >= 0 && rows.length < count;
      end = bytes.indexOf(10, used)
    ) {
      rows.push(new TextDecoder().decode(bytes.subarray(used, end)).split("\t"));
      used = end + 1;
    }
    if (rows.length === count || bytes.length < length) return { rows, end: start + used };
  }
}

export class ResultTable extends LitElement {
  static override properties = { table: { attribute: false } };
  static override styles = [
    controls,
    css`
      .scroll { overflow-x: auto; margin-bottom: 0.75rem; }
      table { width: 100%; border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }
      th, td { padding: 0.3rem 0.6rem; border-bottom: 1px solid var(--rule); text-align: left; white-space: nowrap; }
    `,
  ];

  /** Tab-separated text. */
  declare table: Blob;
  #headings: string[] = [];
  /** The offset of each page up to the one that is shown. */
  #starts: number[] = [];
  #page: Page | undefined;

  override async willUpdate(changed: PropertyValues<this>): Promise<void> {
    if (!changed.has("table")) return;
    const { headings, end } = await this.readHeader();
    this.#headings = headings;
    await this.#show([end]);
  }

  protected async readHeader(): Promise<Header> {
    const { rows, end } = await readRows(this.table, 0, 1);
    return { headings: rows[0]?.map((name) => name.replace("#", "")) ?? [], end };
  }

  /** The rows that are shown. */
  protected get rows(): string[][] {
    return this.#page?.rows ?? [];
  }

  protected cells(row: string[]): unknown[] {
    return row;
  }

  async #show(starts: number[]): Promise<void> {
    this.#page = await readRows(this.table, starts.at(-1) ?? 0, PAGE_ROWS);
    this.#starts = starts;
    this.requestUpdate();
  }

  override render(): unknown {
    if (!this.#page?.rows.length) return nothing;
    const { rows, end } = this.#page;
    const before = (this.#starts.length - 1) * PAGE_ROWS;
    const previous = () => this.#show(this.#starts.slice(0, -1));
    const next = () => this.#show([...this.#starts, end]);
    return html`
      <div class="scroll" tabindex="0" role="region" aria-label="Result table">
        <table>
          <thead><tr>${this.#headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
          <tbody>${rows.map((row) => html`<tr>${this.cells(row).map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
        </table>
      </div>
      <div class="row">
        <button ?disabled=${before === 0} @click=${previous}>Previous</button>
        <button ?disabled=${end >= this.table.size} @click=${next}>Next</button>
        <span class="muted">Rows ${before + 1} to ${before + rows.length}</span>
      </div>
    `;
  }
}
