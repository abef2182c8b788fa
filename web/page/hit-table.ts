// A search's table, with the alignment of the chosen row below it.
import { css, html, nothing } from "lit";
import { alignmentText, parseHit } from "./hit.js";
import { type Header, ResultTable } from "./result-table.js";

// biome-ignore format: in the order of the cells
const HEADINGS = ["Query", "Subject", "E-value", "Bit score", "Identity, %", "Length", "In query", "In subject"];

export class HitTable extends ResultTable {
  static override properties = { ...ResultTable.properties, isDna: { attribute: false } };
  static override styles = [
    ...ResultTable.styles,
    css`
      table { font-size: 0.8rem; }
      td button { padding: 0; border: 0; background: none; color: var(--accent); text-decoration: underline; }
      tr:has([aria-pressed="true"]) { background: color-mix(in srgb, var(--accent) 12%, transparent); }
      p { margin: 0 0 0.25rem; }
      pre { max-height: 32rem; }
    `,
  ];

  /** Whether the alignments are of bases, and not of amino acids. */
  declare isDna: boolean;
  #picked: string[] | undefined;

  /** The page's first row, until one of its rows is picked. */
  get #chosen(): string[] | undefined {
    return this.rows.find((row) => row === this.#picked) ?? this.rows[0];
  }

  /** Format 6 has no header line. */
  protected override async readHeader(): Promise<Header> {
    return { headings: HEADINGS, end: 0 };
  }

  protected override cells(row: string[]): unknown[] {
    const { query, subject, title, evalue, bits, identity, length } = parseHit(row);
    const pick = async () => {
      this.#picked = row;
      this.requestUpdate();
      await this.updateComplete;
      this.renderRoot.querySelector("section")?.scrollIntoView({ block: "nearest" });
    };
    const button = html`<button title=${title} aria-pressed=${row === this.#chosen} @click=${pick}>${subject.id}</button>`;
    const ranges = [query, subject].map(({ start, end }) => `${start}–${end}`);
    return [query.id, button, evalue, bits, identity, length, ...ranges];
  }

  override render(): unknown {
    if (!this.#chosen) return nothing;
    const hit = parseHit(this.#chosen);
    return html`
      ${super.render()}
      <section>
        <h3>Alignment of ${hit.query.id}</h3>
        <p>${hit.title}</p>
        <p class="muted">E-value ${hit.evalue}, ${hit.bits} bits, ${hit.identity}% identical. Choose a subject in the table to see another.</p>
        <pre tabindex="0" role="region" aria-label="Alignment">${alignmentText(hit, this.isDna)}</pre>
      </section>
    `;
  }
}
