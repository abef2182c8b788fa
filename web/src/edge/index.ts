// `seqlark/edge`: a `fetch` handler that needs no Worker and no DOM.
import { SeqlarkError, toFailure } from "../error.js";
import type { Sliceable } from "../pile.js";
import { commandAt } from "./commands.js";
import { checkHeaders, readJob } from "./job.js";
import { DEFAULT_LIMITS, type Limits } from "./limits.js";
import { nap, run } from "./run.js";

export type { Limits, Sliceable };

export interface HandlerOptions {
  /** The compiled `seqlark/edge.wasm`. */
  wasm: WebAssembly.Module;
  /** Databases, panels and their companions, by the names that callers' options may give. */
  presets?: Record<string, Sliceable | ArrayBuffer>;
  limits?: Partial<Limits>;
  /** Other origins whose pages may call it, or `"*"`. */
  allowedOrigins?: readonly string[];
}

/** The part of a runtime's context that keeps a run alive after its caller has gone. */
export interface Context {
  waitUntil(work: Promise<unknown>): void;
}

export type Handler = (request: Request, env?: unknown, context?: Context) => Promise<Response>;

/** Any other code is a fault in the caller's files. */
const STATUSES: Record<string, number> = {
  usage: 400,
  "forbidden-origin": 403,
  "no-such-command": 404,
  "wrong-method": 405,
  "too-large": 413,
  "too-long": 413,
  memory: 413,
  "unsupported-media-type": 415,
  internal: 500,
  busy: 503,
};

/** An answer holds callers' text, so a browser must never run it. */
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
  "x-content-type-options": "nosniff",
  allow: "POST, OPTIONS",
  vary: "Origin",
};

/** Answers `POST /v1/<command>`. */
export function createHandler(given: HandlerOptions): Handler {
  const limits = { ...DEFAULT_LIMITS, ...given.limits };
  const presets = new Map(
    Object.entries(given.presets ?? {}).map(([name, content]) => [
      name,
      content instanceof ArrayBuffer ? new Blob([content]) : content,
    ]),
  );
  const turns = new Turns(limits);

  async function answer(request: Request, headers: Headers, context?: Context): Promise<Response> {
    const [url, origin] = [new URL(request.url), request.headers.get("origin")];
    if (origin !== null && origin !== url.origin) {
      // A form can be posted without a preflight, so withholding the header is not enough.
      if (!given.allowedOrigins?.some((allowed) => allowed === origin || allowed === "*")) {
        throw refusal("forbidden-origin", "This service takes no requests from that origin.");
      }
      headers.set("access-control-allow-origin", origin);
    }
    const command = commandAt(url.pathname);
    if (!command)
      throw refusal("no-such-command", "Give a path such as /v1/search or /v1/ld/pairs.");
    if (request.method === "OPTIONS") return new Response(null, { status: 204, headers });
    if (request.method !== "POST") throw refusal("wrong-method", "Use POST.");
    checkHeaders(request, limits);
    // The turn comes before the upload, so that waiting requests' bodies take no memory.
    const giveBack = await turns.take();
    try {
      const job = await readJob(request, command, presets, limits);
      const { body, ended } = run(given.wasm, job, limits);
      const returned = ended.then(giveBack);
      context?.waitUntil(returned);
      const stream = await body;
      headers.set("content-type", job.mediaType);
      return new Response(stream, { headers });
    } catch (thrown) {
      giveBack();
      throw thrown;
    }
  }

  return (request, _, context) => {
    const headers = new Headers(HEADERS);
    return answer(request, headers, context).catch((thrown) => {
      const error = toFailure(thrown);
      return Response.json({ error }, { status: STATUSES[error.code] ?? 422, headers });
    });
  };
}

const refusal = (code: string, message: string) => new SeqlarkError({ code, message });

/** Requests may share no promise, and one may be dropped without notice. So they poll, and a turn lapses. */
class Turns {
  readonly #taken = new Set<{ lapses: number }>();

  constructor(private readonly limits: Limits) {}

  async take(): Promise<() => void> {
    const milliseconds = 1000 * this.limits.seconds;
    for (const last = Date.now() + milliseconds; Date.now() <= last; await nap(10)) {
      for (const turn of this.#taken) if (turn.lapses < Date.now()) this.#taken.delete(turn);
      if (this.#taken.size < this.limits.runs) {
        // As long again is allowed for the upload.
        const turn = { lapses: Date.now() + 2 * milliseconds };
        this.#taken.add(turn);
        return () => void this.#taken.delete(turn);
      }
    }
    throw refusal("busy", "Other jobs are running. Try again shortly.");
  }
}
