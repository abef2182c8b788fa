// The first promise: an input and its options fix the output, on every back end.
// A new command joins with a line in CASES.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, inject, test } from "vitest";
import { type Options, type Outputs, runCli } from "./support/cli.js";
import { EXAMPLE, rewrittenExample, scratch, unphasedWithMissing } from "./support/files.js";
import { runInChromium, runInNode } from "./support/wasm.js";

const file = (name: string, content: string | Buffer) => ({ path: scratch(name, content) });
const example = file("chr20.vcf.gz", readFileSync(EXAMPLE));
const gappy = file("gappy.vcf", rewrittenExample(1500, unphasedWithMissing));
const withMales = (call: string, _: number, sample: number) => (sample % 2 ? call : call.slice(2));
const mixed = file("mixed.vcf", rewrittenExample(1500, withMales));
const tasks = file("tasks.txt", "20:1200000-1300000\n20:1000000-1060000 20:1050000-1100000\n");
const columns = ["r", "d", "dprime", "n", "alleles", "freqs"];

// biome-ignore format: one case a line
const CASES: [name: string, command: string, options: Options][] = [
  ["phased", "ld pairs", { input: example }],
  ["dosage with missing calls", "ld pairs", { input: gappy, window: "all", columns }],
  ["maximum likelihood", "ld pairs", { input: gappy, estimator: "ml", window: "300variants", columns }],
  ["every pair, mixed ploidy", "ld pairs", { input: mixed, minR2: 0, window: "8kb", format: "plink1" }],
  ["tasks", "ld pairs", { input: example, tasks, minR2: 0.05, minMaf: 0.01 }],
];

const small = { blockScale: 0.1 };

// biome-ignore format: one target a line
const TARGETS: [suite: string, name: string, run: typeof runInNode | typeof runCli, options: Options][] = [
  ["node", "3 threads", runCli, { backend: "cpu", threads: 3, ...small }],
  ["node", "tiny blocks", runCli, { backend: "cpu", threads: 3, blockScale: 0.004 }],
  ["node", "large blocks", runCli, { backend: "cpu", threads: 1, blockScale: 16 }],
  ["node", "little memory", runCli, { backend: "cpu", threads: 1, maxMemory: "16M" }],
  ["node", "wasm in Node", runInNode, { backend: "auto", threads: 1 }],
  ["gpu", "the GPU", runCli, { backend: "gpu", threads: 1 }],
  ["gpu", "the GPU with little memory", runCli, { backend: "gpu", threads: 1, maxMemory: "16M" }],
  ["gpu", "hybrid", runCli, { backend: "hybrid", threads: 3, ...small }],
  ["gpu", "hybrid on one thread", runCli, { backend: "hybrid", threads: 1, ...small }],
  ["browser", "Chromium with threads", runInChromium, { backend: "cpu", threads: 3, ...small }],
  ["browser", "Chromium with threads and WebGPU", runInChromium, { backend: "hybrid", threads: 3, ...small }],
  ["browser", "Chromium's plain build with WebGPU", runInChromium, { backend: "gpu", threads: 1 }],
];

function fingerprint({ text, figure, report }: Outputs) {
  const digest = (content = "") => createHash("sha256").update(content).digest("hex");
  const { records, results, warnings } = report;
  return { text: digest(text), figure: digest(figure), records, results, warnings };
}

describe.each(CASES)("%s", (_, command, options) => {
  let baseline: Outputs | undefined;
  const targets = TARGETS.filter(([suite]) => suite === inject("suite"));

  test.each(targets.map(([, ...target]) => target))("%s", async (_, run, setting) => {
    baseline ??= runCli(command, { ...options, backend: "cpu", threads: 1 });
    expect(baseline.text.length).toBeGreaterThan(1000);
    const outputs = await run(command, { ...options, ...setting });
    expect(fingerprint(outputs)).toEqual(fingerprint(baseline));

    const { work } = outputs.report;
    expect(work.gpu > 0, "the GPU worked").toBe(["gpu", "hybrid"].includes(`${setting.backend}`));
    expect(work.cpu > 0, "the CPU worked").toBe(setting.backend !== "gpu");
    expect(work.threads).toHaveLength(Number(setting.threads));
    const busy = work.threads.filter((blocks) => blocks > 0);
    expect(busy.length > 1, "several threads worked").toBe(setting.threads !== 1);
  });
});
