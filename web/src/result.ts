import type { Report } from "./generated.js";

/** The outputs of a run that succeeded. */
export class Result {
  constructor(
    /** An account of the run, as `--report` writes it. */
    readonly report: Report,
    /** The main output: the bytes that the command line writes. */
    readonly blob: Blob,
    private readonly plot: Blob | undefined,
    /** Any further outputs, by the names that the options gave them. */
    readonly outputs: Readonly<Record<string, Blob>>,
  ) {}

  text(): Promise<string> {
    return this.blob.text();
  }

  stream(): ReadableStream<Uint8Array> {
    return this.blob.stream();
  }

  /** The command's figure as SVG text, where it has one. */
  async figure(): Promise<string | undefined> {
    return this.plot?.text();
  }
}
