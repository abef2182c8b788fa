// Files for what a run cannot keep in memory.
import type { Resources } from "../host.js";
import type { DiskFile } from "../pile.js";
import { shelfRoot } from "../shelf.js";

/** Only workers have it, so the page's types leave it out. */
interface SyncHandle {
  write(bytes: Uint8Array, place: { at: number }): number;
  read(bytes: Uint8Array, place: { at: number }): number;
  close(): void;
}

function whole(done: number, { length }: Uint8Array): void {
  if (done !== length) throw new Error("there is no room left for it");
}

function reader(read: (bytes: Uint8Array, at: number) => number): DiskFile["read"] {
  return (start, end) => {
    const bytes = new Uint8Array(end - start);
    if (read(bytes, start) !== bytes.length) throw new Error("a scratch file was cut short");
    return bytes.buffer;
  };
}

async function openInBrowser(shelf: string): Promise<DiskFile> {
  const name = crypto.randomUUID();
  const folder = await (await shelfRoot(true)).getDirectoryHandle(shelf, { create: true });
  const file = await folder.getFileHandle(name, { create: true });
  const handle = await (
    file as typeof file & { createSyncAccessHandle(): Promise<SyncHandle> }
  ).createSyncAccessHandle();
  return {
    write: (bytes, at) => whole(handle.write(bytes, { at }), bytes),
    read: reader((bytes, at) => handle.read(bytes, { at })),
    keep: () => {
      handle.close();
      return file.getFile();
    },
    remove: () => {
      handle.close();
      // Else it goes with its shelf.
      folder.removeEntry(name).catch(() => undefined);
    },
  };
}

/** The file has no name once it is open, so it goes with the process. */
async function openScratchInNode(): Promise<DiskFile> {
  const fs = process.getBuiltinModule("node:fs");
  const id = process.getBuiltinModule("node:crypto").randomUUID();
  const path = `${process.getBuiltinModule("node:os").tmpdir()}/seqlark-${id}`;
  const file = fs.openSync(path, "wx+", 0o600);
  fs.unlinkSync(path);
  return {
    write: (bytes, at) => whole(fs.writeSync(file, bytes, 0, bytes.length, at), bytes),
    read: reader((bytes, at) => fs.readSync(file, bytes, 0, bytes.length, at)),
    keep: () => Promise.reject(new Error("scratch space is not kept")),
    remove: () => fs.closeSync(file),
  };
}

export function diskOf(shelf: string | undefined): Resources["disk"] {
  if (typeof Worker === "undefined") return { scratch: openScratchInNode };
  // A private window may refuse files, and then there are blobs.
  const open = shelf ? () => openInBrowser(shelf).catch(() => undefined) : undefined;
  return { outputs: open, scratch: open };
}
