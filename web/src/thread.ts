// The package's worker as a browser or Node starts it, and the calls to it.
import { type Endpoint, expose, type Remote, wrap } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter";
import { type Failure, SeqlarkError } from "./error.js";
import type { Services } from "./worker/main.js";

export const IS_NODE = typeof Worker === "undefined";

interface Started {
  endpoint: Endpoint;
  terminate(): void;
  /** Whether it keeps Node's process running. */
  hold?(isHeld: boolean): void;
}

function startInBrowser(url: string, onCrash: (message: string) => void): Started {
  // A worker's script must be of the page's origin, but it may import one that is not.
  const isForeign = globalThis.location && new URL(url).origin !== globalThis.origin;
  const script = new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  const own = isForeign ? URL.createObjectURL(script) : url;
  const worker = new Worker(own, { type: "module" });
  worker.onerror = (event) => {
    event.preventDefault();
    onCrash(event.message || `its worker could not be loaded from ${url}`);
  };
  const terminate = () => {
    worker.terminate();
    URL.revokeObjectURL(own);
  };
  return { endpoint: worker, terminate };
}

function startInNode(url: string, onCrash: (message: string) => void): Started {
  // Unlike an import, this means nothing to a bundler for browsers.
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const worker = new Worker(new URL(url), { execArgv: [] });
  worker.on("error", ({ message }) => onCrash(message));
  return {
    endpoint: nodeEndpoint(worker),
    terminate: () => void worker.terminate(),
    hold: (isHeld) => (isHeld ? worker.ref() : worker.unref()),
  };
}

/** A fault in Rust tells its cause before it traps, but a failed allocation only traps. */
function crashOf(message: string): Failure {
  if (/unreachable|out of memory|allocation failed/i.test(message)) {
    const advice = "Run a smaller job, or use the command line.";
    return { code: "memory", message: `seqlark ran out of memory. ${advice}` };
  }
  return { code: "internal", message: `seqlark stopped: ${message}.` };
}

export class Thread {
  /** Why the worker is gone, once it has crashed or been closed. */
  ended: Failure | undefined;
  readonly #started: Started;
  readonly #services: Remote<Services>;
  readonly #waiting = new Set<(error: SeqlarkError) => void>();

  /** The worker may call the methods of `caller`. */
  constructor(url: string, caller: object = {}, onCrash?: (message: string) => void) {
    const crashed = (message: string) => {
      this.close(crashOf(message));
      onCrash?.(message);
    };
    this.#started = (IS_NODE ? startInNode : startInBrowser)(url, crashed);
    this.#services = wrap(this.#started.endpoint);
    expose({ ...caller, crashed }, this.#started.endpoint);
  }

  /** A crashed worker never answers, so its end rejects the call. */
  call<T>(request: (services: Remote<Services>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.ended) throw new SeqlarkError(this.ended);
      this.#waiting.add(reject);
      this.#started.hold?.(true);
      const forget = () => {
        this.#waiting.delete(reject);
        this.#started.hold?.(this.#waiting.size > 0);
      };
      request(this.#services).finally(forget).then(resolve, reject);
    });
  }

  close(cause: Failure = { code: "cancelled", message: "seqlark is closed." }): void {
    this.ended ??= cause;
    this.#started.terminate();
    for (const reject of this.#waiting) reject(new SeqlarkError(this.ended));
    this.#waiting.clear();
  }
}
