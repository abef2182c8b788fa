// Runs jobs through the Python package, in one interpreter that `python/tests/differential.py` keeps waiting for them.
import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll } from "vitest";
import type { Options, Outputs } from "./cli.js";
import { ROOT, scratch } from "./files.js";

let python: ChildProcess | undefined;
let answers: AsyncIterator<string>;
afterAll(() => python?.stdin.end());

/** It fails if a table's Arrow values are not those of its text. */
export async function runInPython(command: string, options: Options): Promise<Outputs> {
  if (!python) {
    python = spawn(join(ROOT, "target/python/bin/python"), ["-m", "tests.differential"], {
      cwd: join(ROOT, "python"),
      stdio: ["pipe", "pipe", "inherit"],
    });
    answers = createInterface(python.stdout)[Symbol.asyncIterator]();
  }
  const [output, sites] = [options.output, options.sites].map((name) => name && scratch(`${name}`));
  python.stdin.write(`${JSON.stringify({ command, options: { ...options, output, sites } })}\n`);
  const { error, ...outputs } = JSON.parse((await answers.next()).value);
  if (error) throw new Error(error);
  return outputs;
}
