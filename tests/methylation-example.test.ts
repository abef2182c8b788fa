// The example is what the simulator makes. SEQLARK_WRITE_EXAMPLE=1 rewrites it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runCli } from "./support/cli.js";
import { ROOT, SHEET } from "./support/files.js";
import {
  EXAMPLE_STUDY,
  exampleTexts,
  proportionTable,
  strandedFiles,
} from "./support/methylation.js";

test.each(Object.entries(exampleTexts()))("%s is what the simulator makes", (name, text) => {
  const [path, isGzip] = [join(ROOT, "examples", name), name.endsWith(".gz")];
  if (process.env.SEQLARK_WRITE_EXAMPLE) {
    writeFileSync(path, isGzip ? gzipSync(text, { level: 9 }) : text);
  }
  // Versions of zlib compress differently, so the text is compared.
  expect(`${isGzip ? gunzipSync(readFileSync(path)) : readFileSync(path)}`).toBe(text);
});

test("its files merge into the simulated counts", () => {
  const { text } = runCli("methyl table", { design: { path: SHEET } });
  expect(text).toBe(proportionTable(EXAMPLE_STUDY));
});

test("its counts, split between strands and with contigs in any order, pool into the same", () => {
  const { files, genome } = strandedFiles(EXAMPLE_STUDY);
  const names = EXAMPLE_STUDY.samples.map(({ name }) => name);
  const { text } = runCli("methyl table", { input: files, names, genome, poolStrands: true });
  expect(text).toBe(proportionTable(EXAMPLE_STUDY));
});
