// Starts a session: in a worker where there are workers, and otherwise on this thread.
import { type Remote, wrap } from "comlink";
import { SeqlarkError, toFailure } from "./error.js";
import { Session } from "./session.js";

export class Connection {
  readonly session: Session | Remote<Session>;
  /** True once the worker has crashed or been closed. */
  ended = false;
  readonly #worker: Worker | undefined;
  readonly #waiting = new Set<(error: SeqlarkError) => void>();

  private constructor(assets: string) {
    if (typeof Worker === "undefined") {
      this.session = new Session();
      return;
    }
    this.#worker = new Worker(new URL("worker.js", assets), { type: "module" });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.close(`seqlark stopped: ${event.message ?? "its worker could not be loaded"}.`);
    };
    this.session = wrap<Session>(this.#worker);
  }

  static async open(assets: string, threads: number, memory?: number): Promise<Connection> {
    const connection = new Connection(assets);
    try {
      await connection.watch(connection.session.load(assets, threads, memory));
      return connection;
    } catch (thrown) {
      connection.close();
      throw new SeqlarkError(toFailure(thrown));
    }
  }

  /** Awaits a call to the session. A crashed worker never answers, so that rejects it. */
  watch<T>(call: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      call.then(resolve, reject).finally(() => this.#waiting.delete(reject));
    });
  }

  close(message = "seqlark was closed."): void {
    this.ended = true;
    this.#worker?.terminate();
    for (const reject of this.#waiting) reject(new SeqlarkError({ code: "internal", message }));
    this.#waiting.clear();
  }
}
