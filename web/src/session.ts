// One loaded wasm module. It lives in a worker in a browser, and on the calling thread in Node.
import { CANCELLED, type Failure, toFailure } from "./error.js";
import type { Progress, Report } from "./generated.js";
import { Host } from "./host.js";
import type { NamedInputs } from "./input.js";
import { RemoteFile } from "./remote.js";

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
  #memory: number | undefined;
  #run: AbortController | undefined;

  /** Loads the threaded build if `threads` is over 1. */
  async load(assets: string, threads: number, memory: number | undefined): Promise<void> {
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
    this.#memory = memory;
  }

  adapters(): Promise<Adapter[]> {
    return this.#loaded().adapters();
  }

  async run(
    command: string,
    { options, blobs }: NamedInputs,
    onProgress: (progress: Progress) => void,
  ): Promise<Outcome> {
    this.#run = new AbortController();
    const { signal } = this.#run;
    const inputs = [...blobs].map(
      ([name, file]) => [name, file instanceof Blob ? file : new RemoteFile(file, signal)] as const,
    );
    const host = new Host(this.#threads, new Map(inputs), onProgress, this.#memory);
    signal.onabort = () => {
      host.cancelled = true;
    };
    try {
      return { report: await this.#loaded().run(command, options, host), outputs: host.outputs() };
    } catch (thrown) {
      return { failure: signal.aborted ? CANCELLED : toFailure(thrown) };
    } finally {
      this.#run = undefined;
    }
  }

  cancel(): void {
    this.#run?.abort();
  }

  #loaded(): Module {
    if (!this.#module) throw new Error("the wasm module is not loaded");
    return this.#module;
  }
}
