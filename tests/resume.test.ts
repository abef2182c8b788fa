// A run that is killed goes on from its checkpoint, to the same bytes.
import {
  appendFileSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { type Options, runCli, wordsOf } from "./support/cli.js";
import {
  design,
  FINE,
  longTable,
  MERGED,
  outcome,
  SHARDED,
  started,
  until,
} from "./support/divided.js";
import { EXAMPLE, scratch, seededRandom } from "./support/files.js";

const output = scratch("cli.out");
const [checkpoint, partial] = [`${output}.checkpoint`, `${output}.partial`];
const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const job = { input: longTable(), design, method: "radmeth", threads: 1, resume: true };

/** Sends the signal once the checkpoint has grown by this much. */
async function stopped(command: string, options: Options, bytes: number, signal: NodeJS.Signals) {
  rmSync(output, { force: true });
  const enough = sizeOf(checkpoint) + bytes;
  const { child, ended } = started(wordsOf(command, { ...options, output }));
  await until(() => sizeOf(checkpoint) >= enough);
  child.kill(signal);
  const end = await ended;
  expect(existsSync(output)).toBe(false);
  return end;
}

beforeEach(() => {
  for (const path of [checkpoint, partial]) rmSync(path, { force: true });
});

test.each([...SHARDED, ...MERGED])(
  "%s is the same in checkpointed pieces",
  (_, command, options) => {
    const [whole, pieces] = [{}, { ...FINE, resume: true }].map((more) =>
      runCli(command, { ...options, ...more }),
    );
    expect(outcome(pieces, options)).toEqual(outcome(whole, options));
    expect([existsSync(checkpoint), existsSync(partial)]).toEqual([false, false]);
  },
);

describe.each([
  ["methyl test", job, 1200],
  ["methyl dmr", { ...job, plot: false }, 1_500_000],
])("%s", (command, options, bytes) => {
  test("killed at random moments, it gives the same bytes and does not start again", async () => {
    const [whole, random] = [runCli(command, { ...options, resume: false }), seededRandom(12_345)];
    for (const signal of ["SIGKILL", "SIGTERM"] as const) {
      await stopped(command, options, bytes * (0.7 + 0.6 * random()), signal);
    }
    const resumed = runCli(command, { ...options, threads: 2 });
    expect(outcome(resumed)).toEqual(outcome(whole));
    expect(resumed.report.ranks[0].costs[0][0]).toBeGreaterThan(0.1);
  });
});

test("an input of few windows is read once", () => {
  const options = { input: { path: EXAMPLE }, window: "100kb", threads: 1, plot: false };
  const [whole, pieces] = [false, true].map((resume) => runCli("ld pairs", { ...options, resume }));
  expect(outcome(pieces)).toEqual(outcome(whole));
  expect(pieces.report.ranks[0].costs, "ranges have costs, and dealt blocks none").toEqual([]);
});

test("a signal says that the run can go on", async () => {
  const { status, said } = await stopped("methyl test", job, 1200, "SIGINT");
  expect([status, said]).toEqual([130, expect.stringContaining("goes on from the checkpoint")]);
});

test("what a crash has cut or garbled is done again", async () => {
  const whole = runCli("methyl test", { ...job, resume: false });
  await stopped("methyl test", job, 2000, "SIGKILL");
  const text = readFileSync(partial);
  text[Math.floor(text.length / 2)] ^= 1;
  writeFileSync(partial, text);
  truncateSync(checkpoint, sizeOf(checkpoint) - 5);
  expect(runCli("methyl test", job).sha256).toBe(whole.sha256);
});

test("a checkpoint of other options or inputs is refused, and left as it is", async () => {
  await stopped("methyl test", job, 1200, "SIGKILL");
  const kept = sizeOf(partial);
  expect(() => runCli("methyl test", { ...job, format: "radmeth" })).toThrow(
    /error\[checkpoint\].*other options/,
  );
  expect(() => runCli("methyl test", { ...job, shard: "1/2" })).toThrow("other options");
  appendFileSync(design.path, "\n");
  expect(() => runCli("methyl test", job)).toThrow(/error\[checkpoint\].*design.csv has changed/);
  expect([existsSync(checkpoint), sizeOf(partial)]).toEqual([true, kept]);
});

test("two runs cannot share a checkpoint", async () => {
  const { child, ended } = started(wordsOf("methyl test", { ...job, output }));
  await until(() => sizeOf(checkpoint) > 0);
  child.kill("SIGSTOP");
  const second = await started(wordsOf("methyl test", { ...job, output })).ended;
  child.kill("SIGKILL");
  await ended;
  expect(second.said).toContain("another run is using it");
});

test.each([
  [job, "Name a file with -o"],
  [{ ...job, input: "-", output }, "a pipe cannot be"],
])("it needs files", async (options, why) => {
  const { status, said } = await started(wordsOf("methyl test", options)).ended;
  expect([status, said, existsSync(checkpoint)]).toEqual([2, expect.stringContaining(why), false]);
});
