import type { Report } from "./generated.js";
import { clearShelf } from "./shelf.js";

interface Parts {
  report: Report;
  blob: Blob;
  plot: Blob | undefined;
  outputs: Record<string, Blob>;
  memoryBytes: number;
  shelf: string | undefined;
}

/** The outputs of a run that succeeded. */
export class Result {
  /** An account of the run, as `--report` writes it. */
  readonly report: Report;
  /** The main output: the bytes that the command line writes. */
  readonly blob: Blob;
  /** Any further outputs, by the names that the options gave them. */
  readonly outputs: Readonly<Record<string, Blob>>;
  /** The size of the wasm memory after the run, which is the most that it has had. */
  readonly memoryBytes: number;
  readonly #plot: Blob | undefined;
  readonly #shelf: string | undefined;

  constructor({ report, blob, plot, outputs, memoryBytes, shelf }: Parts) {
    [this.report, this.blob, this.outputs, this.memoryBytes] = [report, blob, outputs, memoryBytes];
    [this.#plot, this.#shelf] = [plot, shelf];
  }

  text(): Promise<string> {
    return this.blob.text();
  }

  stream(): ReadableStream<Uint8Array> {
    return this.blob.stream();
  }

  /** The command's figure as SVG text, where it has one. */
  async figure(): Promise<string | undefined> {
    return this.#plot?.text();
  }

  /** Frees the disk space of large outputs, which can then no longer be read. */
  dispose(): Promise<void> {
    return clearShelf(this.#shelf);
  }
}
