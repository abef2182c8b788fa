import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Report } from "../../web/src/index.js";
import { ROOT, scratch } from "./files.js";

const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/seqlark");

/** Options as JavaScript takes them, but with a file as `{ path }`. */
export type Options = Record<string, string | number | boolean | string[] | { path: string }>;

export interface Outputs {
  text: string;
  figure: string | undefined;
  report: Report;
}

const POSITIONAL = ["input", "query", "queries", "database", "reference"];

export function runCli(command: string, options: Options): Outputs {
  const [output, plot, report] = [scratch("cli.out"), scratch("cli.svg"), scratch("cli.json")];
  const words = Object.entries({ ...options, output, plot, report }).map(([name, value]) => {
    const text = Object(value).path ?? String(value);
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (POSITIONAL.includes(name)) return text;
    return Object.is(value, true) ? flag : `${flag}=${text}`;
  });
  execFileSync(BINARY, [...command.split(" "), ...words], { stdio: "pipe" });
  const read = (path: string) => readFileSync(path, "utf8");
  return { text: read(output), figure: read(plot), report: JSON.parse(read(report)) };
}
