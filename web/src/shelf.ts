// The folders in a browser's private file system where runs keep what is too large for memory.
// A page holds a lock for as long as it lives, so that another can tell which folders are abandoned.

const ROOT = "seqlark";

let owner: Promise<string | undefined> | undefined;
let shelves = 0;

export async function shelfRoot(create = false): Promise<FileSystemDirectoryHandle> {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(ROOT, { create });
}

async function clear(isWanted: (owner: string, shelf: string) => boolean): Promise<void> {
  const root = await shelfRoot();
  for await (const shelf of root.keys()) {
    if (!isWanted(shelf.split(".")[0] ?? "", shelf))
      await root.removeEntry(shelf, { recursive: true });
  }
}

/** There may be no folder yet, or one that is still open. A later page clears what is left. */
const leaveForLater = (): void => undefined;

async function claim(): Promise<string> {
  const name = `${ROOT}-${crypto.randomUUID()}`;
  await new Promise((locked, refused) => {
    navigator.locks.request(name, () => new Promise(() => locked(name))).catch(refused);
  });
  globalThis.addEventListener("pagehide", ({ persisted }) => {
    if (!persisted) clear((owner) => owner !== name).catch(leaveForLater);
  });
  const { held = [] } = await navigator.locks.query();
  await clear((owner) => held.some((lock) => lock.name === owner)).catch(leaveForLater);
  return name;
}

/** The name of a folder that a run may make. There is none in Node, or on an insecure page. */
export async function newShelf(): Promise<string | undefined> {
  owner ??= claim().catch(() => undefined);
  const name = await owner;
  return name && `${name}.${shelves++}`;
}

export async function clearShelf(name: string | undefined): Promise<void> {
  if (name) await clear((_, shelf) => shelf !== name).catch(leaveForLater);
}
