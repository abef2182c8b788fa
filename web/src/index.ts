// The `seqlark` package.
import { proxy } from "comlink";
import { Connection } from "./connection.js";
import { CANCELLED, SeqlarkError } from "./error.js";
import { type Commands, type Progress, WITH_FIGURES } from "./generated.js";
import { type Files, nameInputs } from "./input.js";
import { Result } from "./result.js";
import type { Adapter, Outcome } from "./session.js";

export type * from "./generated.js";
export type { Content, Files, Input } from "./input.js";
export type { Adapter, Result, Seqlark };
export { SeqlarkError };

export interface OpenOptions {
  /** The most threads to start. By default, the machine's; 1 unless cross-origin isolated. */
  threads?: number;
  /** The folder that holds the package's `worker.js` and `wasm/`. By default, this module's. */
  assets?: string | URL;
  /** The memory budget in bytes of a run that has no `maxMemory`. By default 3 GiB. */
  memory?: number;
}

export interface RunControls {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

const STANDARD_OUTPUT = "-";
const FIGURE = "figure.svg";

/** Loads seqlark, with threads and WebGPU where they exist. */
export async function open({ threads, assets, memory }: OpenOptions = {}): Promise<Seqlark> {
  const canShare = typeof Worker !== "undefined" && globalThis.crossOriginIsolated;
  const count = canShare ? Math.max(1, threads ?? navigator.hardwareConcurrency) : 1;
  const here = import.meta.url;
  const folder = assets
    ? new URL(`${assets}`.replace(/\/?$/, "/"), globalThis.location?.href)
    : here;
  const connect = () => Connection.open(`${folder}`, count, memory);
  return new Seqlark(count, connect, await connect());
}

class Seqlark {
  #connection: Connection;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #closing = new AbortController();

  constructor(
    /** The threads that a run can use. */
    readonly threads: number,
    private readonly reconnect: () => Promise<Connection>,
    connection: Connection,
  ) {
    this.#connection = connection;
  }

  /** The GPU adapters that a run can use. */
  adapters(): Promise<Adapter[]> {
    return this.#inTurn((connection) => connection.watch(connection.session.adapters()));
  }

  /** Runs a command. Options are its long flags in camelCase. Runs take turns. */
  run<Name extends keyof Commands>(
    command: Name,
    options: Commands[Name] & { files?: Files },
    { signal, onProgress }: RunControls = {},
  ): Promise<Result> {
    const stop = AbortSignal.any(signal ? [signal, this.#closing.signal] : [this.#closing.signal]);
    return this.#inTurn(async (connection) => {
      const plot = options.plot ?? (WITH_FIGURES.includes(command) ? FIGURE : undefined);
      const withPlot = { ...options, plot };
      const inputs = await nameInputs(withPlot, stop);
      if (stop.aborted) throw new SeqlarkError(CANCELLED);
      const cancel = () => connection.session.cancel();
      stop.addEventListener("abort", cancel);
      const report = proxy((progress: Progress) => void onProgress?.(progress));
      const outcome = await connection
        .watch<Outcome>(connection.session.run(command, inputs, report))
        .finally(() => stop.removeEventListener("abort", cancel));
      if ("failure" in outcome) throw new SeqlarkError(outcome.failure);
      const { [options.output ?? STANDARD_OUTPUT]: main, ...others } = outcome.outputs;
      const figure = plot === undefined ? undefined : others[plot];
      if (plot === FIGURE && !options.plot) delete others[FIGURE];
      return new Result(outcome.report, main ?? new Blob(), figure, others);
    });
  }

  /** Cancels any runs, and frees the workers and their memory. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue;
    this.#connection.close();
  }

  #inTurn<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const turn = this.#queue.then(async () => {
      if (this.#closing.signal.aborted) {
        throw new SeqlarkError({ code: "cancelled", message: "seqlark is closed." });
      }
      if (this.#connection.ended) this.#connection = await this.reconnect();
      return work(this.#connection);
    });
    this.#queue = turn.catch(() => undefined);
    return turn;
  }
}
