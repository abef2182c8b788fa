import type { Commands } from "../generated.js";

const TEXT = "text/plain; charset=utf-8";
const BYTES = "application/octet-stream";

/** Every command, with the type of its main output. */
export const MEDIA_TYPES: Record<keyof Commands, string> = {
  search: TEXT,
  index: BYTES,
  align: TEXT,
  "ld pairs": TEXT,
  "ld pack": BYTES,
  "ld matrix": BYTES,
  "ld prune": TEXT,
  "ld clump": TEXT,
  "ld proxies": TEXT,
  "ld decay": TEXT,
  "ld scores": TEXT,
  "ld blocks": TEXT,
  "methyl dmr": TEXT,
  "methyl qc": TEXT,
  "methyl table": TEXT,
  "methyl test": TEXT,
  "methyl adjust": TEXT,
  "methyl regions": TEXT,
  "methyl levels": TEXT,
  dist: TEXT,
  tree: TEXT,
  ebwt: TEXT,
};

/** That of a path such as `/v1/ld/pairs`, below any prefix. */
export function commandAt(path: string): keyof Commands | undefined {
  const name = path.match(/\/v1\/([a-z/]+)$/)?.[1]?.replaceAll("/", " ") ?? "";
  return Object.hasOwn(MEDIA_TYPES, name) ? (name as keyof Commands) : undefined;
}
