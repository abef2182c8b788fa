// Any number of ranks writes the same bytes, over each transport, and a fault ends them all.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CASES } from "./support/cases.js";
import { type Options, type Outputs, runCli, wordsOf } from "./support/cli.js";
import {
  design,
  FINE,
  file,
  longTable,
  MERGED,
  outcome,
  SHARDED,
  started,
  table,
  until,
  vcf,
} from "./support/divided.js";
import { scratch } from "./support/files.js";
import { onThreeHosts } from "./support/hosts.js";

const TCP = "--mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo";
const TRANSPORTS = {
  "shared memory": "--mca pml ob1 --mca btl self,vader",
  "TCP with osc pt2pt": `${TCP} --mca osc pt2pt`,
  // Ranks on one node could still put a window in shared memory, which several nodes cannot.
  "TCP between nodes": `${TCP} --mca osc ^ucx,pt2pt,sm`,
  "TCP with the defaults": TCP,
};

function mpirun(ranks: number, transport = TRANSPORTS["shared memory"]): string[] {
  const flags = `-n ${ranks} --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo`;
  return ["mpirun", ...`${flags} ${transport}`.split(" ")];
}

const KINDS = [
  "methyl test",
  "dmr of regions alone by RADMeth's method",
  "a search of reads",
  "a search of a larger database, with ties",
  "align",
  "align of a folder",
  "pairs of BGZF",
  "prune",
  "dist",
];

describe.each([...SHARDED, ...MERGED].filter(([name]) => KINDS.includes(name)))(
  "%s",
  (kind, command, options) => {
    let alone: Outputs | undefined;
    const runs = Object.entries(TRANSPORTS).flatMap(([name, transport], place) =>
      // One rank uses no transport. On the others the jobs take turns with two ranks and four.
      (place ? [[2, 4][(place + KINDS.indexOf(kind)) % 2]] : [1, 2, 4]).map(
        (ranks) => [ranks, name, transport] as const,
      ),
    );

    test.each(runs)("on %i ranks over %s", (ranks, _, transport) => {
      alone ??= runCli(command, options);
      const shared = runCli(command, { ...options, ...FINE }, mpirun(ranks, transport));
      expect(outcome(shared)).toEqual(outcome(alone));
      expect(shared.report.work.ranks).toHaveLength(ranks);
      const { ranks: each, work } = shared.report;
      if (ranks > 1) expect(each.map((rank) => rank.blocks)).toEqual(work.ranks);
    });
  },
);

test.each([...SHARDED, ...MERGED].filter(([name]) => KINDS.includes(name)))(
  "on three hosts that are 1 ms apart: %s",
  (_, command, options) => {
    const shared = runCli(command, { ...options, blockScale: 0.02, threads: 1 }, onThreeHosts());
    expect(outcome(shared)).toEqual(outcome(runCli(command, options)));
    expect(shared.report.ranks).toHaveLength(4);
    const [, , ...remote] = shared.report.ranks;
    // One sort is divided by its data, and claims nothing.
    for (const rank of remote) {
      if (command === "dist") expect(rank.blocks).toBeGreaterThan(0);
      else expect(rank.claimingSeconds).toBeGreaterThan(0.001);
    }
  },
);

const others = [...SHARDED, ...MERGED, ...CASES].filter(([name]) => !KINDS.includes(name));

test.each(others)("three ranks of two threads: %s", (_, command, options) => {
  const shared = runCli(command, { ...options, blockScale: 0.01, threads: 2 }, mpirun(3));
  expect(outcome(shared, options)).toEqual(outcome(runCli(command, options), options));
});

const long = { input: longTable(), design, method: "radmeth", threads: 1 };

test.each(Object.entries(TRANSPORTS))(
  "every rank gets work while rank 0 computes, over %s",
  (_, transport) => {
    const { ranks } = runCli("methyl test", long, mpirun(2, transport)).report;
    expect(ranks.map((rank) => rank.pieces > 10 && rank.busySeconds > 0)).toEqual([true, true]);
  },
);

test("without a window the counter is two-sided, and standard output has the same bytes", async () => {
  const words = wordsOf("methyl test", { input: table, design, ...FINE });
  const [program, ...rest] = [...mpirun(3, TRANSPORTS["TCP between nodes"]), ...words];
  const text = execFileSync(program, rest, { encoding: "utf8", stdio: "pipe" });
  expect(text === runCli("methyl test", { input: table, design }).text).toBe(true);
  const { said } = await started([program, ...rest]).ended;
  expect(said.match(/made no RMA window|^methyl test:/gm)).toHaveLength(2);
});

test("an output's path may have a colon", async () => {
  const [job, output] = [{ input: table, design, ...FINE }, scratch("chr1:1-9.tsv")];
  const { status } = await started([...mpirun(2), ...wordsOf("methyl test", { ...job, output })])
    .ended;
  expect(status).toBe(0);
  expect(readFileSync(output, "utf8") === runCli("methyl test", job).text).toBe(true);
});

describe("a fault gives one message and leaves no file", () => {
  let folders = 0;

  function launched(command: string, options: Options, launcher: string[]) {
    const folder = scratch(`fault${folders++}`);
    mkdirSync(folder);
    const run = started([
      ...launcher,
      ...wordsOf(command, { output: `${folder}/out`, ...options }),
    ]);
    const messages = async () => {
      const { status, said } = await run.ended;
      expect(status).not.toBe(0);
      expect(readdirSync(folder)).toEqual([]);
      return said.match(/^(error|Stopped).*/gm);
    };
    return { ...run, folder, messages };
  }

  const hasWritten = (folder: string) =>
    readdirSync(folder).some((name) => statSync(`${folder}/${name}`).size > 100_000);

  test.each(Object.entries(TRANSPORTS))("a bad record, over %s", async (_, transport) => {
    const lines = readFileSync(table.path, "utf8").split("\n");
    lines[4000] += "\t7";
    const options = {
      input: file("bad.txt", lines.join("\n")),
      design,
      method: "radmeth",
      ...FINE,
    };
    const run = launched("methyl test", options, mpirun(4, transport));
    expect(await run.messages()).toEqual([expect.stringContaining("bad.txt, line 4001:")]);
  });

  test("a contig that comes again in another piece", async () => {
    const input = file("again.vcf", readFileSync(vcf.path, "utf8").replace(/^4\t/gm, "1\t"));
    const run = launched("ld pairs", { input, ...FINE }, mpirun(2));
    expect(await run.messages()).toEqual([expect.stringContaining('"1" starts a second time')]);
  });

  test.each([
    ["a contig that comes again", (rows: string[]) => [...rows, ...rows.slice(0, 20)]],
    ["a site that is listed twice", (rows: string[]) => rows.flatMap((row) => [row, row])],
  ])("%s among the sites of dmr", async (_, spoil) => {
    const [header, ...rows] = readFileSync(table.path, "utf8").split(/(?<=\n)/);
    const input = file("spoilt.txt", header + spoil(rows).join(""));
    const run = launched("methyl dmr", { input, design, method: "radmeth", ...FINE }, mpirun(3));
    expect(await run.messages()).toEqual([expect.stringMatching(/comes again|listed twice/)]);
  });

  test("an absent input", async () => {
    const run = launched("ld pairs", { input: "absent.vcf" }, mpirun(4));
    expect(await run.messages()).toHaveLength(1);
  });

  test("bad arguments, which each rank reports before it joins the others", async () => {
    const run = launched("ld pairs", { input: vcf, window: "5" }, mpirun(4));
    expect(await run.messages()).toContainEqual(expect.stringContaining("--window"));
  });

  test("ranks that each name an output of their own", async () => {
    const naming = ["sh", "-c", 'exec "$@" --report "$0$OMPI_COMM_WORLD_RANK"', scratch("report")];
    const run = launched("ld pack", { input: vcf }, [...mpirun(2), ...naming]);
    expect(await run.messages()).toEqual([expect.stringContaining("rank 1 has other options")]);
  });

  test("a full device", async () => {
    const run = launched("methyl test", { input: table, design, output: "/dev/full" }, mpirun(2));
    expect(await run.messages()).toEqual([expect.stringContaining("No space left on device")]);
  });

  test("a write by MPI-IO that falls short", async () => {
    const limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 2000; exec "$@"', "sh"];
    const run = launched("methyl test", long, [
      ...mpirun(3, TRANSPORTS["TCP between nodes"]),
      ...limited,
    ]);
    expect(await run.messages()).toEqual([
      expect.stringMatching(/^error\[write\].*out: cannot write/),
    ]);
  });

  test.each([0, 2])("rank %i is killed", async (rank) => {
    const telling = [
      "sh",
      "-c",
      `echo $$ > ${scratch("pid")}$OMPI_COMM_WORLD_RANK; exec "$@"`,
      "sh",
    ];
    const run = launched("methyl test", long, [...mpirun(3), ...telling]);
    await until(() => hasWritten(run.folder));
    process.kill(Number(readFileSync(scratch(`pid${rank}`), "utf8")), "SIGKILL");
    expect((await run.messages())?.length ?? 0).toBeLessThan(2);
    expect((await run.ended).said).toMatch(new RegExp(`rank ${rank} .* signal 9`));
  });
});

test("other ranks go on from the checkpoint of a killed job", async () => {
  const [whole, output] = [runCli("methyl test", long), scratch("cli.out")];
  const telling = ["sh", "-c", `echo $$ > ${scratch("pid")}$OMPI_COMM_WORLD_RANK; exec "$@"`, "sh"];
  const run = started([
    ...mpirun(3),
    ...telling,
    ...wordsOf("methyl test", { ...long, output, resume: true }),
  ]);
  await until(
    () => (statSync(`${output}.checkpoint`, { throwIfNoEntry: false })?.size ?? 0) > 3000,
  );
  process.kill(Number(readFileSync(scratch("pid0"), "utf8")), "SIGKILL");
  await run.ended;
  const resumed = runCli("methyl test", { ...long, resume: true }, mpirun(2));
  expect(outcome(resumed)).toEqual(outcome(whole));
  expect(resumed.report.notes).toContain("Went on from the checkpoint");
});
