// The page's differential methylation: in one run, or a step at a time.
import { css, html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import sheetUrl from "../../examples/methylation.csv?url";
import { WITH_FIGURES } from "../src/generated.js";
import type { Commands, MethylDmr, Result } from "../src/index.js";
import { type Analysis, AnalysisPanel } from "./analysis-panel.js";
import { type Field, readFields, renderField, renderMoreOptions } from "./fields.js";
import { STEPS, type StepName } from "./methyl-steps.js";
import { controls, panel, sideBySide } from "./styles.js";
import { renderPreview } from "./text-preview.js";

const SAMPLE_URLS = import.meta.glob<string>("../../examples/*.cov.gz", {
  query: "?url",
  import: "default",
  eager: true,
});

/** Tells the sheet from the files that are dropped with it. */
const SHEET_NAME = /\.csv$|sheet|design|^samples\./i;

export class MethylPanel extends AnalysisPanel<StepName> {
  static override styles = [
    controls,
    panel,
    sideBySide,
    css`
      .step { max-width: 22rem; margin-bottom: 1rem; }
      .options { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(11rem, 45%), 1fr)); }
      .fields .muted { align-self: center; }
      #counts { flex-grow: 2; }
      #genome { margin-top: 1rem; }
    `,
  ];

  #step: StepName = "methyl dmr";
  #counts: File[] = [];
  #sheet: File | undefined;
  #genome: File | undefined;

  protected analysis(): Analysis<StepName> {
    const command = this.#step;
    const { output, outputKind } = STEPS[command];
    const region = this.field("plotRegion");
    const isRadmeth = this.field("format") === "radmeth";
    const plot = command === "methyl dmr" ? (region: string) => this.#plot(region) : undefined;
    const renderTable = ({ blob }: Result) =>
      outputKind === "regions"
        ? html`<seqlark-regions .table=${blob} .plot=${plot}></seqlark-regions>`
        : html`<seqlark-table .table=${blob}></seqlark-table>`;
    const figure = {
      name: "methylation.svg",
      kind: "figure",
      text: region
        ? `Each sample's level of methylation in ${region}`
        : "The evidence for a difference in methylation, along the genome",
    };
    return {
      command,
      output,
      outputKind,
      figure: WITH_FIGURES.includes(command) ? figure : undefined,
      otherKinds: { [this.field("sites")]: "sites" },
      // These have no heading for each column.
      renderOutput: isRadmeth || command === "methyl table" ? renderPreview : renderTable,
    };
  }

  protected options(): Commands[StepName] {
    const { input, readsSamples, sheet, inView, folded } = STEPS[this.#step];
    const [first, ...others] = this.#counts;
    if (sheet === "needed" && !this.#sheet) throw new Error("Choose a sample sheet or a design.");
    if (!first) throw new Error(`Choose the ${input.toLowerCase()}.`);
    if (!readsSamples && others.length > 0) {
      throw new Error(`This step reads one file: the ${input.toLowerCase()}.`);
    }
    return {
      input: readsSamples ? this.#counts : first,
      design: sheet === "unused" ? undefined : this.#sheet,
      genome: readsSamples ? this.#genome : undefined,
      ...readFields([...inView, ...folded], (name) => this.field(name)),
    };
  }

  /** A sheet may be dropped together with its samples' files, anywhere. */
  protected choose(files: File[], zone: string | undefined): void {
    const isAlone = files.length === 1;
    if (zone === "genome") {
      if (isAlone) this.#genome = files[0];
      else this.fail("Choose one FASTA file as the genome.");
    } else if (zone === "sheet" && isAlone) {
      this.#sheet = files[0];
    } else {
      const mayHoldSheet = STEPS[this.#step].sheet !== "unused" && !(zone && isAlone);
      const [sheet, rival] = files.filter(({ name }) => mayHoldSheet && SHEET_NAME.test(name));
      const counts = files.filter((file) => rival || file !== sheet);
      if (sheet && !rival) this.#sheet = sheet;
      if (counts.length > 0) this.#counts = counts;
    }
    this.requestUpdate();
  }

  async #runExample(): Promise<void> {
    const samples = Object.entries(SAMPLE_URLS).map(([path, url]) => [path.split("/").pop(), url]);
    const urls = { "methylation.csv": sheetUrl, ...Object.fromEntries(samples) };
    const files = await this.fetchExample(urls);
    if (files.length === 0) return;
    if (!STEPS[this.#step].readsSamples) await this.#enterStep("methyl dmr");
    this.#genome = undefined;
    this.choose(files, undefined);
    this.renderRoot.querySelector("form")?.requestSubmit();
  }

  async #plot(region: string): Promise<void> {
    await this.#enterStep("methyl dmr");
    const field = this.renderRoot.querySelector<HTMLInputElement>("[name=plotRegion]");
    if (field) field.value = region;
    field?.form?.requestSubmit();
  }

  #enterStep(step: StepName): Promise<boolean> {
    this.#step = step;
    this.requestUpdate();
    return this.updateComplete;
  }

  protected renderInputs(): unknown {
    const { input, inputHint, readsSamples, sheet, inView, folded } = STEPS[this.#step];
    const changeStep = ({ target }: { target: HTMLSelectElement }) =>
      this.#enterStep(target.value as StepName);
    return html`
      <form @submit=${this.submit}>
        <label class="step">Step
          <select @change=${changeStep}>
            ${Object.entries(STEPS).map(
              ([name, { title }]) =>
                html`<option value=${name} .selected=${name === this.#step}>${title}</option>`,
            )}
          </select>
        </label>
        <div class="inputs">
          ${sheet === "unused" ? nothing : this.#renderSheetZone(sheet === "optional")}
          ${this.#renderZone("counts", input, inputHint, [
            this.renderPicker("counts", `Choose the ${input.toLowerCase()}`, {
              multiple: readsSamples,
            }),
            renderNames(this.#counts),
          ])}
        </div>
        ${renderOptions(inView)}
        <div class="row fields">
          <button class="primary">Run</button>
          <button type="button" @click=${this.#runExample}>Try the example</button>
          <span class="muted">The example is simulated.</span>
        </div>
        ${renderMoreOptions([renderOptions(folded), readsSamples ? this.#renderGenomeZone() : nothing])}
      </form>
    `;
  }

  #renderSheetZone(isOptional: boolean): unknown {
    const hint = isOptional
      ? "Optional: it names the samples, which are otherwise named after their files."
      : "Drop a CSV or TSV file here, with a line for each sample and columns such as sample, group and file; or RADMeth's design matrix.";
    return this.#renderZone("sheet", "Sample sheet", hint, [
      this.renderPicker("sheet", "Choose a sheet"),
      renderNames([this.#sheet]),
    ]);
  }

  #renderGenomeZone(): unknown {
    const hint = "Optional: FASTA, for the strands and contexts that the samples' files leave out.";
    const remove = () => {
      this.#genome = undefined;
      this.requestUpdate();
    };
    return this.#renderZone("genome", "Genome", hint, [
      this.renderPicker("genome", "Choose a genome"),
      renderNames([this.#genome]),
      this.#genome ? html`<button type="button" @click=${remove}>Remove</button>` : nothing,
    ]);
  }

  #renderZone(id: string, title: string, hint: string, controls: unknown[]): unknown {
    return html`
      <div id=${id} class="drop ${this.zoneUnderDrag === id ? "over" : ""}" role="group" aria-labelledby="${id}-title">
        <strong id="${id}-title">${title}</strong>
        <p class="muted">${hint}</p>
        <div class="row">${controls}</div>
      </div>
    `;
  }
}

function renderNames(files: (File | undefined)[]): unknown {
  return html`<span role="status">${files.map((file) => file?.name).join(", ")}</span>`;
}

/** Keyed, so that what was typed for one option does not pass to another when the step changes. */
function renderOptions(fields: Field<MethylDmr>[]): unknown {
  return html`<div class="row fields options">${repeat(fields, ({ name }) => name, renderField)}</div>`;
}
