// What the page's analyses share: dropped files, a run's life, and the frame of its result.
import { html, LitElement, nothing } from "lit";
import { toFailure } from "../src/error.js";
import {
  type Commands,
  type Files,
  open,
  type Progress,
  type Report,
  type Result,
  type Seqlark,
} from "../src/index.js";
import { commandLine } from "./command-line.js";

const STAGES: Record<string, string> = {
  reading: "Reading",
  pairs: "Finding pairs",
  searching: "Searching",
  aligning: "Aligning",
  "reading the genome": "Reading the genome",
  "reading samples": "Reading the samples",
  merging: "Merging the samples",
  testing: "Testing sites",
  correlating: "Correlating neighbours",
  combining: "Combining p-values",
  ranking: "Ranking p-values",
  packing: "Packing the letters",
  "ranking repeats": "Ranking repeats",
  sorting: "Sorting the rotations",
  joining: "Joining neighbours",
  inverting: "Inverting",
  writing: "Writing",
};

export interface Analysis<Name extends keyof Commands> {
  command: Name;
  /** The main output's file name, and what it is called. */
  output: string;
  outputKind: string;
  /** The same for the figure, if the command has one, and what it shows. */
  figure: { name: string; kind: string; text: string } | undefined;
  /** What any further outputs are called, by file name. */
  otherKinds?: Record<string, string>;
  renderOutput(result: Result): unknown;
}

interface Download {
  name: string;
  kind: string;
  url: string;
}

interface Done {
  kind: "done";
  analysis: Analysis<keyof Commands>;
  result: Result;
  /** Rendered once, since that may read the output. */
  view: unknown;
  commandLine: string;
  /** The main output comes first. */
  downloads: Download[];
}

type State =
  | { kind: "idle" | "cancelled" }
  | { kind: "running"; progress?: Progress }
  | { kind: "failed"; message: string }
  | Done;

export abstract class AnalysisPanel<Name extends keyof Commands> extends LitElement {
  /** As the form stands. A result keeps the one that its run started with. */
  protected abstract analysis(): Analysis<Name>;

  /** Throws an error for the user to read if an input is missing. */
  protected abstract options(): Commands[Name] & { files?: Files };

  /** `zone` names the drop zone under the pointer, if there is one. */
  protected abstract choose(files: File[], zone: string | undefined): void;

  protected abstract renderInputs(): unknown;

  /** The drop zone that files are being dragged over. */
  protected zoneUnderDrag: string | undefined;

  #lark: Promise<Seqlark> | undefined;
  #state: State = { kind: "idle" };
  #run: AbortController | undefined;
  readonly #listening = new AbortController();

  /** The whole window takes a drop, since a browser leaves the page for one that misses. */
  override connectedCallback(): void {
    super.connectedCallback();
    const onDrag = (event: DragEvent) => {
      if (this.closest("[hidden]") || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const [target] = event.composedPath();
      const zone = target instanceof Element ? target.closest(".drop")?.id : undefined;
      this.zoneUnderDrag = event.type === "dragover" ? zone : undefined;
      const files = [...event.dataTransfer.files];
      if (event.type === "drop" && files.length > 0) this.choose(files, zone);
      this.requestUpdate();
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

  /** The value of one of the form's fields. */
  protected field(name: string): string {
    const form = new FormData(this.renderRoot.querySelector("form") ?? undefined);
    return String(form.get(name) ?? "").trim();
  }

  /** Fetches the page's own files, given as URLs by name. Gives none if that fails. */
  protected async fetchExample(urls: Record<string, string>): Promise<File[]> {
    const load = async ([name, url]: [string, string]) => {
      const response = await fetch(url);
      if (!response.ok) throw new Error(response.statusText);
      return new File([await response.blob()], name);
    };
    try {
      return await Promise.all(Object.entries(urls).map(load));
    } catch {
      this.fail("The example could not be loaded. Reload the page.");
      return [];
    }
  }

  /** Ends any run, and shows a message in its place. */
  protected fail(message: string): void {
    this.#run?.abort();
    this.#run = undefined;
    this.#enter({ kind: "failed", message });
  }

  protected submit(event: Event): void {
    event.preventDefault();
    this.start();
  }

  protected async start(): Promise<void> {
    this.#run?.abort();
    const run = new AbortController();
    this.#run = run;
    const enter = (state: State) => this.#run === run && this.#enter(state);
    enter({ kind: "running" });
    try {
      const analysis = this.analysis();
      const { command, output, figure } = analysis;
      const options = this.options();
      this.#lark ??= open({ assets: new URL(".", document.baseURI) }).catch((error) => {
        this.#lark = undefined;
        throw error;
      });
      const result = await (await this.#lark).run(command, options, {
        signal: run.signal,
        onProgress: (progress) =>
          this.#state.kind === "running" && enter({ kind: "running", progress }),
      });
      const svg = new Blob([(await result.figure()) ?? ""], { type: "image/svg+xml" });
      if (this.#run !== run) return;
      enter({
        kind: "done",
        analysis,
        result,
        view: analysis.renderOutput(result),
        commandLine: commandLine(command, {
          ...options,
          files: undefined,
          output,
          plot: figure?.name,
        }),
        downloads: downloadsOf(analysis, result, svg),
      });
    } catch (thrown) {
      const { code, message } = toFailure(thrown);
      enter(code === "cancelled" ? { kind: "cancelled" } : { kind: "failed", message });
    }
  }

  #enter(state: State): void {
    if (this.#state.kind === "done") {
      for (const { url } of this.#state.downloads) URL.revokeObjectURL(url);
    }
    this.#state = state;
    this.requestUpdate();
  }

  override render(): unknown {
    return html`${this.renderInputs()}${this.#renderState()}`;
  }

  /** A button that opens the browser's file dialog for a drop zone. */
  protected renderPicker(
    zone: string,
    label: string,
    { multiple = false, primary = false } = {},
  ): unknown {
    const browse = () =>
      this.renderRoot.querySelector<HTMLElement>(`#${zone} [type=file]`)?.click();
    const picked = ({ target }: { target: HTMLInputElement }) => {
      if (target.files?.length) this.choose([...target.files], zone);
      target.value = "";
    };
    return html`
      <button type="button" class=${primary ? "primary" : nothing} @click=${browse}>${label}</button>
      <input type="file" ?multiple=${multiple} hidden @change=${picked} />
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
        return this.#renderResult(state);
    }
  }

  #renderResult({ analysis, result, view, commandLine, downloads }: Done): unknown {
    const { figure } = analysis;
    const figureUrl = downloads.find(({ name }) => name === figure?.name)?.url;
    const link = ({ name, kind, url }: Download, place: number) =>
      html`<a class="button ${place === 0 ? "primary" : ""}" href=${url} download=${name}>Download ${kind}</a>`;
    const notes = result.report.notes.map((text) => html`<li>${text}.</li>`);
    return html`
      <section>
        <h2 role="status">${result.report.summary}</h2>
        <p class="muted">${describe(result.report)}</p>
        ${result.report.warnings.map((text) => html`<p class="alert">Warning: ${text}.</p>`)}
        ${notes.length > 0 ? html`<ul class="notes muted" aria-label="Notes">${notes}</ul>` : nothing}
        <div class="row downloads">${downloads.map(link)}</div>
        ${
          figure &&
          html`
            <div class="figure" tabindex="0" role="region" aria-label=${figure.kind}>
              <img src=${figureUrl} alt=${figure.text} />
            </div>
          `
        }
        ${view}
        <h3>The same on the command line</h3>
        <pre class="command">${commandLine}</pre>
      </section>
    `;
  }
}

function downloadsOf(analysis: Analysis<keyof Commands>, result: Result, svg: Blob): Download[] {
  const { output, outputKind, figure, otherKinds } = analysis;
  const offer = (name: string, kind: string, blob: Blob) => ({
    name,
    kind,
    url: URL.createObjectURL(blob),
  });
  const others = Object.entries(result.outputs);
  return [
    offer(output, outputKind, result.blob),
    ...others.map(([name, blob]) => offer(name, otherKinds?.[name] ?? name, blob)),
    ...(figure ? [offer(figure.name, figure.kind, svg)] : []),
  ];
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
