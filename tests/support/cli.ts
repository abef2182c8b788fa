import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Report, WITH_FIGURES } from "../../web/src/generated.js";
import { ROOT, scratch } from "./files.js";

export const BINARY = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/seqlark");

type Path = { path: string };

/** Options as JavaScript takes them, but with a file as `{ path }`. `sites` is a bare name. */
export type Options = Record<string, string | number | boolean | string[] | Path | Path[]>;

export interface Outputs {
  text: string;
  /** Of the main output, which may not be text. */
  sha256: string;
  figure: string | undefined;
  /** The output that the `sites` option names. */
  sites: string | undefined;
  report: Report;
}

const POSITIONAL = ["input", "query", "queries", "database", "reference"];
const YES_OR_NO = ["seg", "dust"];

export function runCli(command: string, options: Options): Outputs {
  const [output, report] = [scratch("cli.out"), scratch("cli.json")];
  const plot = WITH_FIGURES.includes(command) ? scratch("cli.svg") : undefined;
  const sites = options.sites ? scratch(`${options.sites}`) : undefined;
  const all = { ...options, output, report, ...(plot && { plot }), ...(sites && { sites }) };
  const words = Object.entries(all).flatMap(([name, value]) => {
    // A sheet's files are found beside it.
    if (name === "files") return [];
    if (POSITIONAL.includes(name)) return [value].flat().map((file) => Object(file).path ?? file);
    const text = Object(value).path ?? String(value);
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (YES_OR_NO.includes(name)) return `${flag}=${value ? "yes" : "no"}`;
    return Object.is(value, true) ? flag : `${flag}=${text}`;
  });
  execFileSync(BINARY, [...command.split(" "), ...words], { stdio: "pipe" });
  const read = (path: string) => readFileSync(path, "utf8");
  const sha256 = createHash("sha256").update(readFileSync(output)).digest("base64");
  return {
    text: read(output),
    sha256,
    figure: plot && read(plot),
    sites: sites && read(sites),
    report: JSON.parse(read(report)),
  };
}

/** Runs a line as a user types it, in the scratch folder, and gives all that it prints. */
export function runInShell(line: string): string {
  const env = { ...process.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  return execFileSync("sh", ["-c", `${line} 2>&1`], { cwd: scratch(""), env, encoding: "utf8" });
}

/** The path of a new index of a database. */
export const indexOf = (path: string, name = "database.index") => stored("index", path, name);

/** The path of a new pack of genotypes. */
export const packOf = (path: string) => stored("ld pack", path, "genotypes.pack");

function stored(command: string, path: string, name: string): string {
  runCli(command, { input: { path } });
  copyFileSync(scratch("cli.out"), scratch(name));
  return scratch(name);
}
