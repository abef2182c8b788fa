// What the wasm module calls during a run. `wasm/src/host.rs` is the other side.
import type { Progress } from "./generated.js";

/** The budget of a run. A wasm memory holds at most 4 GiB, and the budget is not a hard limit. */
const MEMORY_BYTES = 3 * 2 ** 30;

/** As much of a `Blob` as a run needs. */
export interface Sliceable {
  readonly size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

export class Host {
  cancelled = false;
  readonly #written = new Map<string, Blob[]>();
  #scratches = 0;

  constructor(
    readonly threads: number,
    private readonly inputs: Map<string, Sliceable>,
    private readonly onProgress: (progress: Progress) => void,
    readonly memory = MEMORY_BYTES,
  ) {}

  size(name: string): number | undefined {
    return this.inputs.get(name)?.size;
  }

  async read(name: string, offset: number, length: number): Promise<ArrayBuffer | undefined> {
    return this.inputs
      .get(name)
      ?.slice(offset, offset + length)
      .arrayBuffer();
  }

  /** Each piece becomes a blob at once, which a browser may keep on disk. */
  write(name: string, bytes: Uint8Array<ArrayBuffer>): void {
    const pieces = this.#written.get(name) ?? [];
    pieces.push(new Blob([bytes]));
    this.#written.set(name, pieces);
  }

  /** Scratch space is an output that turns into an input. No file has a NUL in its name. */
  startScratch(): string {
    return `\0${this.#scratches++}`;
  }

  finishScratch(name: string): void {
    this.inputs.set(name, new Blob(this.#written.get(name)));
    this.#written.delete(name);
  }

  dropScratch(name: string): void {
    this.inputs.delete(name);
    this.#written.delete(name);
  }

  progress(stage: string, fraction: number | undefined): void {
    this.onProgress({ stage, fraction: fraction ?? null });
  }

  /** Browsers slow timers in background tabs, and in chains, but not messages. */
  pause(): Promise<void> {
    const { port1, port2 } = new MessageChannel();
    return new Promise((resolve) => {
      port1.onmessage = () => {
        port1.close();
        resolve();
      };
      port2.postMessage(null);
    });
  }

  outputs(): Record<string, Blob> {
    return Object.fromEntries([...this.#written].map(([name, pieces]) => [name, new Blob(pieces)]));
  }
}
