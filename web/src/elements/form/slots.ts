// A form's files, and which input each one is.
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { lacking } from "../run/task.js";
import { byteSize } from "../words.js";
import { identify, KINDS, type Kind } from "./kinds.js";

/** A file on this computer, or one that the page has preset. */
export type Source = File | { url: string; name: string };

/** An option that takes files. */
export interface Slot {
  name: string;
  title: string;
  hint: string;
  kinds: Kind[];
  isMany?: true;
  isOptional?: true;
  isFolded?: true;
  /** Of two files that fit it and another slot, it gets this one. */
  prefers?: "larger" | "smaller";
  /** The label of a box for pasting a sequence. */
  pasteBox?: string;
}

const MOST_NAMES = 8;
const PASTED = "query.fa";

export function presetOf(address: string): Source {
  const url = new URL(address, document.baseURI);
  return { url: url.href, name: url.pathname.split("/").pop() ?? "" };
}

export class Slots {
  /** Indexes, and PLINK's `.bim` and `.fam`, which are found by their names. */
  companions: Source[] = [];
  pasted = "";
  readonly #files = new Map<string, Source[]>();
  readonly #kinds = new WeakMap<Source, Kind>();

  constructor(private readonly onChange: () => void) {}

  kindOf(file: Source | undefined): Kind | undefined {
    return file && this.#kinds.get(file);
  }

  set(slot: string, files: Source[]): void {
    this.#files.set(slot, files);
    this.onChange();
  }

  clear(): void {
    this.#files.clear();
    [this.companions, this.pasted] = [[], ""];
    this.onChange();
  }

  get({ name, pasteBox }: Pick<Slot, "name" | "pasteBox">): Source[] {
    const [files, text] = [this.#files.get(name) ?? [], this.pasted.trim()];
    if (files.length > 0 || !pasteBox || !text) return files;
    return [new File([/^[>@]/.test(text) ? "" : ">query\n", text, "\n"], PASTED)];
  }

  /** Puts each file in the slot that fits it. A `chosen` one gets whatever fits no other. */
  async add(files: File[], slots: Slot[], chosen?: Slot): Promise<void> {
    for (const file of files) this.#kinds.set(file, await identify(file));
    const isCompanion = (file: File) =>
      this.kindOf(file) === "companion" && slots.some((slot) => fits(slot, "genotypes"));
    const rest = files.filter((file) => !isCompanion(file));
    const placed =
      chosen && rest.length === 1 ? new Map([[chosen, rest]]) : this.#place(rest, slots, chosen);
    for (const [slot, files] of placed) {
      // A new file of the same name must not meet the old one's index.
      if (fits(slot, "genotypes") && this.get(slot).length > 0) this.companions = [];
      if (slot.pasteBox) this.pasted = "";
      this.set(slot.name, files);
    }
    const isNew = ({ name }: Source) => files.some((file) => file.name === name);
    this.companions = [
      ...this.companions.filter((old) => !isNew(old)),
      ...files.filter(isCompanion),
    ];
    this.onChange();
  }

  #place(files: File[], slots: Slot[], chosen: Slot | undefined): Map<Slot, File[]> {
    const placed = new Map<Slot, File[]>();
    const isFree = (slot: Slot) => slot.isMany || !placed.has(slot);
    const isEmpty = (slot: Slot) => placed.has(slot) || this.get(slot).length === 0;
    const rival = files.length > 1 ? slots.find(({ prefers }) => prefers) : undefined;
    const sign = rival?.prefers === "larger" ? -1 : 1;
    const ordered = rival ? files.toSorted((a, b) => sign * (a.size - b.size)) : files;
    for (const file of ordered) {
      const kind = this.kindOf(file) ?? "unknown";
      const fitting = slots.filter((slot) => isFree(slot) && fits(slot, kind));
      const required = slots.filter((slot) => isFree(slot) && !slot.isOptional);
      const slot = [
        ...fitting.filter((slot) => slot === chosen || (slot === rival && !chosen)),
        ...fitting.filter((slot) => files.length > 1 || isEmpty(slot)),
        ...fitting,
        ...(chosen && isFree(chosen) ? [chosen] : []),
        ...(["unknown", "sheet"].includes(kind) ? required.filter(isEmpty) : []),
      ][0];
      if (!slot)
        throw lacking(
          `“${file.name}” seems to be ${KINDS[kind]}, and there is no place here for that, or for one more.`,
        );
      placed.set(slot, [...(placed.get(slot) ?? []), file]);
    }
    return placed;
  }

  /** For two inputs that were told apart only by their sizes. */
  renderSwap(a: Slot, b: Slot): unknown {
    const [first = [], second = []] = [a, b].map(({ name }) => this.#files.get(name));
    if (!(first[0] instanceof File && second[0] instanceof File)) return nothing;
    const swap = () => {
      this.set(a.name, second);
      this.set(b.name, first);
    };
    return html`<div class="row small"><button type="button" class="link" @click=${swap}>Swap the two files</button></div>`;
  }

  render(slot: Slot, add: (files: File[], slot: Slot) => void): unknown {
    const { name, title, hint, pasteBox } = slot;
    const own = this.#files.get(name) ?? [];
    const files = [...own, ...(fits(slot, "genotypes") ? this.companions : [])];
    const browse = ({ target }: { target: HTMLElement }) =>
      (target.nextElementSibling as HTMLElement).click();
    const picked = ({ target }: { target: HTMLInputElement }) => {
      if (target.files?.length) add([...target.files], slot);
      target.value = "";
    };
    const remove = () => {
      if (fits(slot, "genotypes")) this.companions = [];
      this.set(name, []);
    };
    const paste = ({ target }: { target: HTMLTextAreaElement }) => {
      this.pasted = target.value;
      this.set(name, []);
    };
    const box = html`<textarea rows="3" spellcheck="false" aria-label=${pasteBox} placeholder=${hint} .value=${live(this.pasted)} @input=${paste}></textarea>`;
    const more = files.length - MOST_NAMES;
    const list = html`<ul class="files">
      ${files.slice(0, MOST_NAMES).map((file) => html`<li>${file.name} <small>${file instanceof File ? byteSize(file.size) : "from this site"}</small></li>`)}
      ${more > 0 ? html`<li>and ${more} more</li>` : nothing}
    </ul>`;
    const empty = pasteBox ? box : html`<p class="muted">${hint}</p>`;
    return html`
      <div class="slot ${files.length > 0 ? "filled" : ""}" data-slot=${name} role="group" aria-labelledby="${name}-title" part="slot">
        <strong id="${name}-title">${title} ${slot.isOptional ? html`<span class="muted">optional</span>` : nothing}</strong>
        ${files.length > 0 ? list : empty}
        <div class="row small">
          <button type="button" @click=${browse}>Choose ${slot.isMany || fits(slot, "genotypes") ? "files" : "a file"}</button>
          <input type="file" multiple hidden @change=${picked} />
          ${files.length > 0 ? html`<button type="button" class="link" @click=${remove}>Remove</button>` : html`<span class="muted">or drop here</span>`}
        </div>
      </div>
    `;
  }
}

const fits = ({ kinds }: Slot, kind: Kind): boolean => kinds.includes(kind);
