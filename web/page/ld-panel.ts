// The page's LD analysis: choose files, run, and look at or download the result.
import { html, LitElement, nothing } from "lit";
import exampleUrl from "../../examples/chr20.vcf.gz?url";
import { toFailure } from "../src/error.js";
import {
  type Commands,
  type EstimatorChoice,
  open,
  type Progress,
  type Report,
  type Result,
  type Seqlark,
} from "../src/index.js";
import { controls, ldPanel } from "./styles.js";

const COMPANION = /\.(tbi|csi|bim|fam)$/i;
const STAGES: Record<string, string> = { reading: "Reading", pairs: "Finding pairs" };

type State =
  | { kind: "idle" | "cancelled" }
  | { kind: "running"; progress?: Progress }
  | { kind: "failed"; message: string }
  | { kind: "done"; result: Result; tableUrl: string; figureUrl: string };

export class LdPanel extends LitElement {
  static override styles = [controls, ldPanel];

  #lark: Promise<Seqlark> | undefined;
  #files: File[] = [];
  #state: State = { kind: "idle" };
  #run: AbortController | undefined;
  #dragging = false;
  readonly #listening = new AbortController();

  /** The whole window takes a drop, since a browser leaves the page for one that misses. */
  override connectedCallback(): void {
    super.connectedCallback();
    const onDrag = (event: DragEvent) => {
      event.preventDefault();
      this.#dragging = event.type === "dragover";
      this.requestUpdate();
      if (event.type === "drop") this.#choose([...(event.dataTransfer?.files ?? [])]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, onDrag, { signal: this.#listening.signal });
    }
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening.abort();
    this.#lark?.then((lark) => lark.close());
  }

  #choose(files: File[]): void {
    if (files.length === 0) return;
    this.#files = files;
    this.#start();
  }

  async #chooseExample(): Promise<void> {
    try {
      const response = await fetch(exampleUrl);
      this.#choose([new File([await response.blob()], "chr20.vcf.gz")]);
    } catch {
      this.#enter({ kind: "failed", message: "The example could not be loaded. Reload the page." });
    }
  }

  #options(): Commands["ld pairs"] {
    const [input, ...others] = this.#files.filter((file) => !COMPANION.test(file.name));
    if (!input || others.length > 0) {
      throw new Error("Choose one genotype file, together with its index or its .bim and .fam.");
    }
    const form = new FormData(this.renderRoot.querySelector("form") ?? undefined);
    const field = (name: string) => String(form.get(name)).trim();
    return {
      input,
      estimator: field("estimator") as EstimatorChoice,
      window: field("window"),
      minR2: Number.parseFloat(field("minR2")),
      region: field("region") || null,
    };
  }

  async #start(): Promise<void> {
    this.#run?.abort();
    const run = new AbortController();
    this.#run = run;
    const enter = (state: State) => this.#run === run && this.#enter(state);
    enter({ kind: "running" });
    try {
      const options = { ...this.#options(), files: this.#files };
      this.#lark ??= open({ assets: new URL(".", document.baseURI) }).catch((error) => {
        this.#lark = undefined;
        throw error;
      });
      const result = await (await this.#lark).run("ld pairs", options, {
        signal: run.signal,
        onProgress: (progress) =>
          this.#state.kind === "running" && enter({ kind: "running", progress }),
      });
      const figure = new Blob([(await result.figure()) ?? ""], { type: "image/svg+xml" });
      if (this.#run !== run) return;
      const [tableUrl, figureUrl] = [URL.createObjectURL(result.blob), URL.createObjectURL(figure)];
      enter({ kind: "done", result, tableUrl, figureUrl });
    } catch (thrown) {
      const { code, message } = toFailure(thrown);
      enter(code === "cancelled" ? { kind: "cancelled" } : { kind: "failed", message });
    }
  }

  #enter(state: State): void {
    if (this.#state.kind === "done") {
      URL.revokeObjectURL(this.#state.tableUrl);
      URL.revokeObjectURL(this.#state.figureUrl);
    }
    this.#state = state;
    this.requestUpdate();
  }

  override render(): unknown {
    return html`${this.#renderDrop()}${this.#renderForm()}${this.#renderState()}`;
  }

  #renderDrop(): unknown {
    const browse = () => this.renderRoot.querySelector<HTMLElement>("[type=file]")?.click();
    const picked = ({ target }: { target: HTMLInputElement }) => {
      this.#choose([...(target.files ?? [])]);
      target.value = "";
    };
    return html`
      <div class="drop ${this.#dragging ? "over" : ""}">
        <p><strong>${this.#files.map((file) => file.name).join(", ") || "Drop a VCF here"}</strong></p>
        <p class="muted">VCF or BCF, with its index if you have one; PLINK .bed, .bim and .fam; or an aligned FASTA</p>
        <div class="row">
          <button class="primary" @click=${browse}>Choose files</button>
          <button @click=${this.#chooseExample}>Try the example</button>
        </div>
        <input type="file" multiple hidden @change=${picked} />
      </div>
    `;
  }

  #renderForm(): unknown {
    const submit = (event: Event) => {
      event.preventDefault();
      this.#start();
    };
    return html`
      <form class="row" @submit=${submit}>
        <label>Window <input name="window" value="1Mb" required title="1Mb, 500kb, 50variants or all" /></label>
        <label>Lowest r² <input name="minR2" type="number" value="0.2" min="0" max="1" step="any" required /></label>
        <label>Region <input name="region" placeholder="chrom:start-end" /></label>
        <label>Estimator
          <select name="estimator">
            <option value="auto">Choose for me</option>
            <option value="haplotype">Phased haplotypes</option>
            <option value="dosage">Allele dosage</option>
            <option value="ml">Maximum likelihood</option>
          </select>
        </label>
        <button ?disabled=${this.#files.length === 0}>Run again</button>
      </form>
    `;
  }

  #renderState(): unknown {
    const state = this.#state;
    switch (state.kind) {
      case "idle":
        return nothing;
      case "cancelled":
        return html`<section role="status">Cancelled. Change the options or the file, and run again.</section>`;
      case "failed":
        return html`<section class="alert" role="alert">${state.message}</section>`;
      case "running":
        return html`
          <section class="row">
            <span id="stage" role="status">${STAGES[state.progress?.stage ?? ""] ?? "Starting"}</span>
            <progress aria-labelledby="stage" value=${state.progress?.fraction ?? nothing}></progress>
            <button @click=${() => this.#run?.abort()}>Cancel</button>
          </section>
        `;
      case "done":
        return html`
          <section>
            <h2 role="status">${state.result.report.summary}</h2>
            <p class="muted">${describe(state.result.report)}</p>
            ${state.result.report.warnings.map((text) => html`<p class="alert">Warning: ${text}.</p>`)}
            <div class="row">
              <a class="button primary" href=${state.tableUrl} download="ld.tsv">Download table</a>
              <a class="button" href=${state.figureUrl} download="ld.svg">Download heat map</a>
            </div>
            <img src=${state.figureUrl} alt="Heat map of r² between the variants" />
            <seqlark-table .table=${state.result.blob}></seqlark-table>
          </section>
        `;
    }
  }
}

function describe({ records, work, gpu, seconds }: Report): string {
  const count = (number = 0) => number.toLocaleString("en");
  const skipped = Object.entries(records.skipped).map(([why, number]) => `${count(number)} ${why}`);
  const threads = work.threads.length === 1 ? "1 thread" : `${work.threads.length} threads`;
  return (
    `Records read: ${count(records.read)}. Skipped: ${skipped.join(", ") || "none"}. ` +
    `Took ${seconds.toFixed(2)} s on ${threads}${gpu ? ` and ${gpu}` : ""}.`
  );
}
