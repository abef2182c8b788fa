// Differentially methylated regions, without the columns of BED that only genome browsers need.
import { css, html } from "lit";
import { type Header, ResultTable } from "./result-table.js";

const HEADINGS = ["Contig", "Start (0-based)", "End", "Difference in level", "Significant sites"];
/** The bases that a region's figure shows on each side, where the region is no longer. */
const LEAST_MARGIN = 500;

export class RegionTable extends ResultTable {
  static override properties = { ...ResultTable.properties, plot: { attribute: false } };
  static override styles = [
    ...ResultTable.styles,
    css`
      td button { padding: 0; border: 0; background: none; color: var(--accent); text-decoration: underline; }
    `,
  ];

  /** Draws `chrom:start-end`, where the samples' counts are at hand. */
  declare plot: ((region: string) => void) | undefined;

  protected override async readHeader(): Promise<Header> {
    const { end } = await super.readHeader();
    return { headings: this.plot ? [...HEADINGS, "Samples' levels"] : HEADINGS, end };
  }

  protected override cells(row: string[]): unknown[] {
    const { plot } = this;
    const cells = row.slice(0, HEADINGS.length);
    if (!plot) return cells;
    const [start, end] = [Number(row[1]) + 1, Number(row[2])];
    const margin = Math.max(LEAST_MARGIN, end - start);
    const region = `${row[0]}:${Math.max(1, start - margin)}-${end + margin}`;
    return [...cells, html`<button @click=${() => plot(region)}>Run again to plot</button>`];
  }
}
