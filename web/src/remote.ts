// Files on a server, which are read by range requests where it allows them.
import type { Sliceable } from "./pile.js";

/** A file that can be read by range, as plain data that can be sent to a worker. */
export interface Remote {
  url: string;
  size: number;
  /** What the server said of its version. */
  version: string;
}

/** A read that follows on from the last fetches twice as much as that did, within these bounds. */
const LEAST_BYTES = 1 << 16;
const MOST_BYTES = 8 << 20;

async function fetchRange(
  url: string | URL,
  start: number,
  end: number,
  signal: AbortSignal | null,
) {
  const response = await fetch(url, { headers: { range: `bytes=${start}-${end - 1}` }, signal });
  const size = Number(response.headers.get("content-range")?.split("/")[1]);
  const version = `${size} ${response.headers.get("etag")} ${response.headers.get("last-modified")}`;
  return { response, size, version };
}

/** Gives the whole file if its server has no ranges, or hides their header from this origin. */
export async function locate(
  url: string | URL,
  signal: AbortSignal | null,
): Promise<Remote | Blob> {
  let { response, size, version } = await fetchRange(url, 0, 1, signal);
  // An empty file has no range.
  if (response.status === 206 || response.status === 416) {
    await response.body?.cancel();
    const isEncoded = response.headers.has("content-encoding");
    if (size > 0 && !isEncoded) return { url: response.url, size, version };
    response = await fetch(url, { signal });
  }
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.blob();
}

export class RemoteFile implements Sliceable {
  readonly size: number;
  #start = 0;
  #held = new ArrayBuffer(0);

  constructor(
    private readonly remote: Remote,
    private readonly signal: AbortSignal,
  ) {
    this.size = remote.size;
  }

  slice(start: number, end: number) {
    return { arrayBuffer: () => this.#read(start, Math.min(end, this.size)) };
  }

  async #read(start: number, end: number): Promise<ArrayBuffer> {
    if (start >= end) return new ArrayBuffer(0);
    const heldEnd = this.#start + this.#held.byteLength;
    if (start >= this.#start && end <= heldEnd) {
      return this.#held.slice(start - this.#start, end - this.#start);
    }
    const followsOn = start >= this.#start && start <= heldEnd;
    const ahead = Math.max(
      LEAST_BYTES,
      followsOn ? Math.min(2 * this.#held.byteLength, MOST_BYTES) : 0,
    );
    const last = Math.min(this.size, Math.max(end, start + ahead));
    const { response, version } = await fetchRange(this.remote.url, start, last, this.signal);
    if (response.status !== 206 || version !== this.remote.version) {
      await response.body?.cancel();
      throw new Error(
        response.ok ? "it changed on its server" : `the server answered ${response.status}`,
      );
    }
    const bytes = await response.arrayBuffer();
    if (bytes.byteLength !== last - start) throw new Error("the server sent another range");
    [this.#start, this.#held] = [start, bytes];
    return bytes.slice(0, end - start);
  }
}
