// What the views of results share.
import { html, LitElement, nothing } from "lit";
import type { FigureElement } from "../figure/figure.js";
import { keepFocus } from "../focus.js";
import type { Step } from "../run/task.js";
import { base } from "../styles.js";
import type { TableElement } from "./table.js";

export abstract class View extends LitElement {
  static override styles = [base];
  static override properties = { step: { attribute: false } };

  /** The run that it shows, which does not change. */
  declare step: Step;

  constructor() {
    super();
    keepFocus(this);
  }
}

type FigureParts = Partial<Pick<FigureElement, "tip" | "pick" | "marked">> & { tools?: unknown };

export function renderFigure(
  { svg, options }: Pick<Step, "svg" | "options">,
  label: string,
  { tip, pick, marked, tools }: FigureParts = {},
): unknown {
  if (!svg) return nothing;
  return html`<seqlark-figure .svg=${svg} .file=${options.plot} .label=${label} .tip=${tip} .pick=${pick} .marked=${marked}>${tools}</seqlark-figure>`;
}

type TableParts = Partial<Pick<TableElement, "layout" | "pick" | "chosen">>;

export function renderTable(
  { result }: Step,
  label: string,
  { layout, pick, chosen }: TableParts = {},
): unknown {
  return html`<seqlark-table .table=${result.blob} .label=${label} .layout=${layout} .pick=${pick} .chosen=${chosen}></seqlark-table>`;
}

/** Those of a run's options that have these names. */
export function picked(options: Record<string, unknown>, names: string): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(options).filter(([name]) => names.split(" ").includes(name)),
  );
}
