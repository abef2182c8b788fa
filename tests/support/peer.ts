import { execFileSync } from "node:child_process";
import { scratch } from "./files.js";

/** Runs a program in the scratch folder, with `paths` in place of each `{}`. */
export function peer(line: string, ...paths: string[]): Buffer {
  const [program, ...words] = line.split(" ").map((word) => (word === "{}" ? paths.shift() : word));
  return execFileSync(program, words, { cwd: scratch(""), stdio: "pipe", maxBuffer: 2 ** 30 });
}
