// One loaded wasm module. It lives in a worker in a browser, and on the calling thread in Node.
import { type Failure, toFailure } from "./error.js";
import type { Progress, Report } from "./generated.js";
import { Host } from "./host.js";
import type { NamedInputs } from "./input.js";

export interface Adapter {
  name: string;
  api: string;
  /** False for an adapter that runs on the CPU. */
  hardware: boolean;
}

/** The exports of `wasm/src/lib.rs`. */
interface Module {
  default(source: { module_or_path: URL | Uint8Array }): Promise<unknown>;
  initThreadPool?(threads: number): Promise<unknown>;
  adapters(): Promise<Adapter[]>;
  run(command: string, options: Record<string, unknown>, host: Host): Promise<Report>;
}

export type Outcome = { report: Report; outputs: Record<string, Blob> } | { failure: Failure };

export class Session {
  #module: Module | undefined;
  #threads = 1;
  #host: Host | undefined;

  /** Loads the threaded build if `threads` is over 1. */
  async load(assets: string, threads: number): Promise<void> {
    const folder = new URL(threads > 1 ? "wasm/threads/" : "wasm/plain/", assets);
    const module: Module = await import(/* @vite-ignore */ new URL("seqlark.js", folder).href);
    const binary = new URL("seqlark_bg.wasm", folder);
    const readFile = async () => (await import("node:fs/promises")).readFile(binary);
    await module.default({
      module_or_path: binary.protocol === "file:" ? await readFile() : binary,
    });
    await module.initThreadPool?.(threads);
    this.#module = module;
    this.#threads = threads;
  }

  adapters(): Promise<Adapter[]> {
    return this.#loaded().adapters();
  }

  async run(
    command: string,
    { options, blobs }: NamedInputs,
    onProgress: (progress: Progress) => void,
  ): Promise<Outcome> {
    const host = new Host(this.#threads, blobs, onProgress);
    this.#host = host;
    try {
      return { report: await this.#loaded().run(command, options, host), outputs: host.outputs() };
    } catch (thrown) {
      return { failure: toFailure(thrown) };
    } finally {
      this.#host = undefined;
    }
  }

  cancel(): void {
    if (this.#host) this.#host.cancelled = true;
  }

  #loaded(): Module {
    if (!this.#module) throw new Error("the wasm module is not loaded");
    return this.#module;
  }
}
