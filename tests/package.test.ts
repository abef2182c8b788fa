// The JavaScript API, in Node.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { indexOf, runCli } from "./support/cli.js";
import {
  EXAMPLE,
  MAMMALS,
  N315,
  PROTEINS,
  QUERIES,
  SAMPLE_FILES,
  SHEET,
  SPA,
  STRAINS,
} from "./support/files.js";
import { loadPackage } from "./support/wasm.js";

const { open, SeqlarkError } = await loadPackage();
const lark = await open();
afterAll(() => lark.close());

const bytes = readFileSync(EXAMPLE);
const region = "20:1100000-1120000";
const expected = runCli("ld pairs", { input: { path: EXAMPLE }, region });

test("an input may be bytes, a blob, a file or a URL", async () => {
  const server = createServer(({ url }, response) => {
    response.writeHead(url === "/panel.gz" ? 200 : 404).end(bytes);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const origin = `http://127.0.0.1:${server.address().port}`;
  try {
    const url = `${origin}/panel.gz`;
    for (const input of [bytes, new Blob([bytes]), new File([bytes], "a.gz"), { url }]) {
      const result = await lark.run("ld pairs", { input, region });
      expect(await new Response(result.stream()).text()).toBe(expected.text);
    }
    const absent = lark.run("ld pairs", { input: { url: `${origin}/absent.gz` } });
    await expect(absent).rejects.toMatchObject({ code: "read", file: "absent.gz" });
  } finally {
    server.close();
  }
});

test("a companion index is found by name", async () => {
  const files = { "a.gz": bytes, "a.gz.tbi": readFileSync(`${EXAMPLE}.tbi`) };
  const result = await lark.run("ld pairs", { input: "a.gz", region, files });
  expect(await result.text()).toBe(expected.text);
  expect(result.report.records).toEqual(expected.report.records);
  expect(result.report.records.read).toBeLessThan(500);
});

test("named outputs are returned, and .gz is compressed", async () => {
  const names = { output: "ld.gz", report: "ld.json", plot: "ld.svg" };
  const { blob, outputs } = await lark.run("ld pairs", { input: bytes, region, ...names });
  expect(gunzipSync(await blob.arrayBuffer()).toString()).toBe(expected.text);
  expect(Object.keys(outputs).sort()).toEqual(["ld.json", "ld.svg"]);
});

test("two shards have no figure, and joined are the whole", async () => {
  const [first, second] = await Promise.all(
    ["1/2", "2/2"].map((shard) => lark.run("ld pairs", { input: bytes, shard })),
  );
  const whole = runCli("ld pairs", { input: { path: EXAMPLE }, plot: false }).text;
  expect((await first.text()) + (await second.text()) === whole).toBe(true);
  expect(Math.min(first.blob.size, second.blob.size)).toBeGreaterThan(1000);
  expect([await first.figure(), await second.figure()]).toEqual([undefined, undefined]);
});

test("an error has a code, a file and a line", async () => {
  const input = new File(
    ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\n1\t2\n"],
    "b.vcf",
  );
  const error = await lark.run("ld pairs", { input }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SeqlarkError);
  expect(error).toMatchObject({ code: "malformed", file: "b.vcf", line: 2 });
});

test.each([
  ["ld pears", {}, "usage", "no command"],
  ["ld pairs", { minr2: 0.5 }, "usage", "minr2"],
  ["ld pairs", { window: "1000" }, "usage", "has no unit"],
  ["ld pairs", { backend: "gpu" }, "gpu", "no GPU adapter"],
])("%s with %o is refused", async (command, options, code, text) => {
  const run = lark.run(command, { input: bytes, ...options });
  await expect(run).rejects.toMatchObject({ code, message: expect.stringContaining(text) });
});

test("a run reports progress and can be cancelled, and the next one works", async () => {
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "pairs" && controller.abort();
  const long = lark.run(
    "ld pairs",
    { input: bytes, minR2: 0 },
    { signal: controller.signal, onProgress },
  );
  const next = lark.run("ld pairs", { input: bytes, region });
  await expect(long).rejects.toMatchObject({ code: "cancelled" });
  expect(await (await next).text()).toBe(expected.text);
});

const query = new Blob([readFileSync(QUERIES)]);
const database = new Blob([readFileSync(PROTEINS)]);
const searchCli = (options = {}) =>
  runCli("search", { query: { path: QUERIES }, database: { path: PROTEINS }, ...options });

test("a search of blobs gives the command line's rows and figure", async () => {
  const { text, figure } = searchCli();
  const result = await lark.run("search", { query, database });
  expect(await result.text()).toBe(text);
  expect(await result.figure()).toBe(figure);
  expect(result.report.results).toMatchObject({ program: "blastp", queriesWithHits: 4 });
  expect(result.outputs).toEqual({});
});

test("an index is a blob without a figure, and a search of it gives the same rows", async () => {
  const index = await lark.run("index", { database });
  expect(Buffer.from(await index.blob.arrayBuffer()).equals(readFileSync(indexOf(PROTEINS)))).toBe(
    true,
  );
  expect(await index.figure()).toBeUndefined();
  expect(index.outputs).toEqual({});
  const result = await lark.run("search", { query, database: index.blob });
  expect(await result.text()).toBe(searchCli().text);
});

test.each([
  [0, /^BLASTP /],
  [7, /^# BLASTP /],
  ["7", /^# BLASTP /],
  ["6 qlen stitle", /^314\tsp\|Q9Y6M0\|TEST_HUMAN Testisin /],
])("outfmt may be %j", async (outfmt, start) => {
  const options = { outfmt, maxTargetSeqs: 3 };
  const named = new File([database], "proteins.fa.gz");
  const text = await (await lark.run("search", { query, database: named, ...options })).text();
  expect(text).toMatch(start);
  expect(text).toBe(searchCli(options).text);
});

const [spa, strains, n315] = [SPA, STRAINS, N315].map((path) => new Blob([readFileSync(path)]));

test.each([
  [{}, /^spa\tCOL\t/],
  [{ outfmt: "sam", mode: "fast" }, /^@HD\t/],
  [{ outfmt: "paf", reward: 1, penalty: -2, dust: false, seedWeight: 9 }, /^spa\t1353\t/],
])("a DNA search with %j gives the command line's rows and figure", async (options, start) => {
  const expected = runCli("search", {
    query: { path: SPA },
    database: { path: STRAINS },
    ...options,
  });
  const result = await lark.run("search", { query: spa, database: strains, ...options });
  expect(await result.text()).toMatch(start);
  expect(await result.text()).toBe(expected.text);
  expect(await result.figure()).toBe(expected.figure);
  expect(result.report.results).toMatchObject({ program: "blastn", queriesWithHits: 1 });
});

test.each([
  [{}, /^@HD\t/],
  [{ format: "paf" }, /^COL\t20174\t0\t20174\t\+\tN315\t/],
  [{ format: "fasta" }, /^>COL /],
  [{ format: "vcf" }, /^##fileformat=VCF/],
])("align with %j gives the command line's output and map", async (options, start) => {
  const expected = runCli("align", {
    queries: { path: STRAINS },
    reference: { path: N315 },
    ...options,
  });
  const result = await lark.run("align", { queries: strains, reference: n315, ...options });
  expect(await result.text()).toMatch(start);
  expect(await result.text()).toBe(expected.text);
  expect(await result.figure()).toContain("Changes from N315");
  expect(await result.figure()).toBe(expected.figure);
  expect(result.report.results).toMatchObject({ queries: 5, aligned: 5 });
  expect(result.outputs).toEqual({});
});

test.each(["a.vcf.gz", "a.fasta"])("align's %s feeds ld pairs", async (output) => {
  const { blob } = await lark.run("align", { queries: strains, reference: n315, output });
  const { report } = await lark.run("ld pairs", { input: blob, window: "200bp" });
  expect(report.summary).toMatch(/[1-9][\d,]+ pairs .* of 5 samples/);
});

test.each([
  [{ queries: strains }, { code: "usage" }, "no reference"],
  [{ queries: strains, reference: n315, format: "bam" }, { code: "usage" }, "bam"],
  [{ queries: query, reference: n315 }, { code: "unsupported-format", file: "queries" }, "protein"],
  [
    { queries: strains, reference: database },
    { code: "unsupported-format", file: "reference" },
    "protein",
  ],
])("align refuses bad input with a code (%#)", async (options, fields, text) => {
  const run = lark.run("align", options);
  await expect(run).rejects.toMatchObject({ ...fields, message: expect.stringContaining(text) });
});

const dna = new File([`>read\n${"ACGGTCATTG".repeat(20)}\n`], "read.fa");

test.each([
  ["search", { query, outfmt: 11 }, { code: "usage" }, "sam"],
  ["search", { query, outfmt: "sam" }, { code: "usage" }, "is for DNA"],
  ["search", { query, gapOpen: 3 }, { code: "usage" }, "BLOSUM62"],
  [
    "search",
    { query: dna, program: "blastp" },
    { code: "unsupported-format", file: "read.fa" },
    "is DNA",
  ],
  ["index", { plot: "index.svg" }, { code: "usage" }, "no figure"],
])("%s refuses bad input with a code (%#)", async (command, options, fields, text) => {
  const run = lark.run(command, { database, ...options });
  await expect(run).rejects.toMatchObject({ ...fields, message: expect.stringContaining(text) });
});

const fileOf = (path: string) => new File([readFileSync(path)], basename(path));
const [sheet, samples] = [fileOf(SHEET), SAMPLE_FILES.map(fileOf)];
const dmrCli = () => runCli("methyl dmr", { input: { path: SHEET }, sites: "sites.tsv" });

test.each([
  ["a sheet and its files", { input: sheet, files: samples }],
  ["a list of one sheet", { input: [sheet], files: samples }],
  ["names", { input: sheet.name, files: [sheet, ...samples] }],
  ["a list of samples and a design", { input: samples, design: sheet }],
])("methyl dmr of %s gives the command line's regions, sites and figure", async (_, inputs) => {
  const expected = dmrCli();
  const result = await lark.run("methyl dmr", { ...inputs, sites: "sites.tsv.gz" });
  expect(await result.text()).toBe(expected.text);
  expect(await result.figure()).toBe(expected.figure);
  expect(Object.keys(result.outputs)).toEqual(["sites.tsv.gz"]);
  const sites = gunzipSync(await result.outputs["sites.tsv.gz"].arrayBuffer());
  expect(sites.toString()).toBe(expected.sites);
  expect(result.report.notes).toContainEqual(expect.stringMatching(/^control1.cov.gz .*Bismark/));
});

test("methyl's steps feed one another, and leave no scratch space among the outputs", async () => {
  const step = async (command, options) => {
    const result = await lark.run(command, { ...options, blockScale: 0.001 });
    expect(result.outputs).toEqual({});
    return result;
  };
  const table = await step("methyl table", { design: sheet, files: samples });
  const tested = await step("methyl test", { input: table.blob, design: sheet });
  const adjusted = await step("methyl adjust", { input: tested.blob });
  const regions = await step("methyl regions", { input: adjusted.blob });
  expect([await table.figure(), await tested.figure()]).toEqual([undefined, undefined]);
  const expected = dmrCli();
  expect(await adjusted.text()).toBe(expected.sites);
  expect(await regions.text()).toBe(expected.text);
});

test("samples without names of their own take them from `names`", async () => {
  const input = samples.slice(0, 2).map((file) => new Blob([file]));
  const text = await (await lark.run("methyl table", { input, names: ["a", "b"] })).text();
  const paths = SAMPLE_FILES.slice(0, 2).map((path) => ({ path }));
  expect(text).toBe(runCli("methyl table", { input: paths, names: ["a", "b"] }).text);
});

const design = new File(["sample,group\na,x\nb,y\nc,y\n"], "design.csv");
const counts = (rows: string) =>
  new File([`a b c\nchr1:5:+:CpG 9 1 9 8 9 7\n${rows}`], "counts.txt");

// biome-ignore format: one case a line
test.each([
  ["methyl test", { input: counts("chr1:9:+:CpG 3 4 9 8 9 7\n"), design }, { code: "malformed", file: "counts.txt", line: 3 }],
  ["methyl dmr", { input: counts("chr1:9:+:CpG 3 1\n"), design }, { code: "malformed", file: "counts.txt", line: 3 }],
  ["methyl dmr", { input: sheet, files: samples.slice(0, 5) }, { code: "read", file: "methylation.csv", line: 7 }],
  ["methyl dmr", { input: sheet, files: samples, factor: "dose" }, { code: "not-found", file: "methylation.csv" }],
  ["methyl dmr", { input: samples }, { code: "usage", message: expect.stringContaining("--design") }],
  ["methyl dmr", { input: sheet, files: samples, minCov: 5 }, { code: "usage", message: expect.stringContaining("minCov") }],
  ["methyl table", { input: samples, plot: "a.svg" }, { code: "usage", message: expect.stringContaining("no figure") }],
])("%s refuses bad input with a code, a file and a line (%#)", async (command, options, fields) => {
  await expect(lark.run(command, options)).rejects.toMatchObject(fields);
});

test("dist feeds tree, and ebwt feeds its inverse", async () => {
  const input = new File([readFileSync(MAMMALS)], "mammals.fa.gz");
  const matrix = await lark.run("dist", { input, measure: "kmer" });
  const tree = await lark.run("tree", { input: matrix.blob });
  expect(await tree.text()).toBe(
    runCli("tree", { input: { path: MAMMALS }, measure: "kmer" }).text,
  );
  const records = ">a b\nacGT\n>c\nAAAA\n";
  const transform = await lark.run("ebwt", { input: new Blob([records]) });
  const restored = await lark.run("ebwt", { input: transform.blob, invert: true });
  expect(await restored.text()).toBe(records);
});

test("a pack feeds the LD jobs, and a matrix comes with its variants", async () => {
  const { blob: input } = await lark.run("ld pack", { input: bytes });
  const pruned = await lark.run("ld prune", { input, region, removed: "removed.tsv" });
  expect(await pruned.text()).toBe(runCli("ld prune", { input: { path: EXAMPLE }, region }).text);
  expect(await pruned.outputs["removed.tsv"].text()).toMatch(/^#REMOVED\tKEPT\tR2\n./);
  const matrix = await lark.run("ld matrix", { input, region, output: "r.bin" });
  const side = (await matrix.outputs["r.bin.vars"].text()).trim().split("\n").length - 1;
  const values = new Float64Array(await matrix.blob.arrayBuffer());
  expect([values.length, values.at(-1)]).toEqual([side * side, 1]);
});
