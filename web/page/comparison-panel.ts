// What Search and Align share: queries, pasted or in a file, and a file to compare them with.
import { css, html } from "lit";
import type { Commands } from "../src/index.js";
import { AnalysisPanel } from "./analysis-panel.js";
import { controls, panel, sideBySide } from "./styles.js";

const PASTED = "query.fa";

export interface Wording {
  /** The ID of the second file's drop zone, and what that file is called. */
  target: string;
  targetTitle: string;
  targetHint: unknown;
  pasteHint: string;
}

export abstract class ComparisonPanel<Name extends keyof Commands> extends AnalysisPanel<Name> {
  static override styles = [
    controls,
    panel,
    sideBySide,
    css`
      #query { flex-grow: 2; }
      textarea { width: 100%; font: 0.9rem ui-monospace, monospace; resize: vertical; }
    `,
  ];

  protected abstract readonly wording: Wording;

  /** The rest of the form, below the two drop zones. */
  protected abstract renderFields(): unknown;

  #query: File | undefined;
  #target: File | undefined;

  /** A file that misses both zones goes to the queries, unless there are some already. */
  protected choose(files: File[], zone: string | undefined): void {
    const [file] = files;
    const { target } = this.wording;
    if (files.length > 1) {
      this.fail(`Drop one file at a time: the queries, and then the ${target}.`);
    } else if (zone ? zone === target : this.#query || this.field("pasted")) {
      this.#target = file;
    } else {
      this.#query = file;
      for (const box of this.renderRoot.querySelectorAll("textarea")) box.value = "";
    }
    this.requestUpdate();
  }

  /** Runs on two of the page's own files, given as URLs by name, with the queries first. */
  protected async runExample(urls: Record<string, string>): Promise<void> {
    const [query, target] = await this.fetchExample(urls);
    if (!query || !target) return;
    this.choose([query], "query");
    this.choose([target], this.wording.target);
    this.renderRoot.querySelector("form")?.requestSubmit();
  }

  /** Throws an error for the user to read if one is missing. */
  protected inputs(): [queries: File, target: File] {
    const query = this.#query ?? pastedFile(this.field("pasted"));
    if (!query) throw new Error("Paste a sequence, or choose a file of queries.");
    if (!this.#target) throw new Error(`Choose a ${this.wording.target}.`);
    return [query, this.#target];
  }

  #forgetQueryFile(): void {
    this.#query = undefined;
    this.requestUpdate();
  }

  protected renderInputs(): unknown {
    const { target, targetTitle, targetHint, pasteHint } = this.wording;
    const classes = (zone: string) => (this.zoneUnderDrag === zone ? "drop over" : "drop");
    return html`
      <form @submit=${this.submit}>
        <div class="inputs">
          <div id="query" class=${classes("query")} role="group" aria-labelledby="query-title">
            <strong id="query-title">Queries</strong>
            <textarea name="pasted" rows="4" spellcheck="false" aria-label="Query sequence" @input=${this.#forgetQueryFile}
              placeholder=${pasteHint}></textarea>
            <div class="row">
              ${this.renderPicker("query", "Choose a query file")}
              <span role="status">${this.#query?.name}</span>
            </div>
          </div>
          <div id=${target} class=${classes(target)} role="group" aria-labelledby="target-title">
            <strong id="target-title">${targetTitle}</strong>
            <p class="muted">${targetHint}</p>
            <div class="row">
              ${this.renderPicker(target, `Choose a ${target}`)}
              <span role="status">${this.#target?.name}</span>
            </div>
          </div>
        </div>
        ${this.renderFields()}
      </form>
    `;
  }
}

function pastedFile(text: string): File | undefined {
  if (!text) return undefined;
  return new File([/^[>@]/.test(text) ? "" : ">query\n", text, "\n"], PASTED);
}
