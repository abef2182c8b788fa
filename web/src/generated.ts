// Generated from the options structs by `cargo xtask types`. Do not edit.

import type { Input } from "./input.js";

/**
 * The options of `ld pairs`.
 */
export type LdPairs = { 
/**
 * How r2 is estimated
 */
estimator: EstimatorChoice, 
/**
 * The greatest distance within a pair, inclusive: 1Mb, 500kb, 50variants, 1cM or all
 */
window: string, 
/**
 * Centimorgans by position, for a window in cM
 */
geneticMap: Input | null, 
/**
 * The lowest r2 to list, inclusive
 */
minR2: number, 
/**
 * Use only chrom or chrom:start-end, 1-based and inclusive
 */
region: string | null, 
/**
 * Pair every variant of --region with every one of this region, whatever the window
 */
region2: string | null, 
/**
 * Run many regions: each line has a region, two regions, or a BED or BEDPE entry
 */
tasks: Input | null, 
/**
 * The table's layout
 */
format: Layout, 
/**
 * Columns to add after r2, separated by commas
 */
columns: Array<Column>, 
/**
 * VCF, BCF, PLINK .bed or aligned FASTA, plain or gzip; - reads standard input
 */
input: Input, 
/**
 * Use only the samples named in this file, one a line
 */
samples: Input | null, 
/**
 * Skip variants whose minor allele frequency is lower
 */
minMaf: number, 
/**
 * Skip variants where a greater share of samples lacks a complete call
 */
maxMissing: number, 
/**
 * Skip records whose FILTER is neither PASS nor a dot
 */
passOnly: boolean, 
/**
 * Write here instead of to standard output; a name ending in .gz gives BGZF
 */
output: string | null, 
/**
 * Draw the command's figure as SVG
 */
plot: string | null, 
/**
 * Write an account of the run as JSON
 */
report: string | null, 
/**
 * Worker threads; by default SLURM_CPUS_PER_TASK, or the CPUs that the process may use
 */
threads: number | null, 
/**
 * Which processors compute; gpu and hybrid fail without an adapter
 */
backend: Backend, 
/**
 * The memory to plan for, such as 4G; by default within the machine's, cgroup's or Slurm's limit
 */
maxMemory: string | number | null, 
/**
 * Make the blocks of work this many times their usual size
 */
blockScale: number, 
/**
 * Show no progress and no summary, only warnings and errors
 */
quiet: boolean, };

/**
 * How r2 is estimated from the calls.
 */
export type EstimatorChoice = "auto" | "haplotype" | "dosage" | "ml";

/**
 * The layout of a table of pairs.
 */
export type Layout = "plink2" | "plink1";

/**
 * What can follow r2 in a table of pairs.
 */
export type Column = "r" | "d" | "dprime" | "n" | "alleles" | "freqs" | "task";

/**
 * Which processors compute.
 */
export type Backend = "auto" | "cpu" | "gpu" | "hybrid";

/**
 * How far a run has come.
 */
export type Progress = { 
/**
 * What the run is doing.
 */
stage: string, 
/**
 * The share of that stage that is done, where it can be known.
 */
fraction: number | null, };

/**
 * An account of one run.
 */
export type Report = { 
/**
 * The version of seqlark.
 */
version: string, 
/**
 * The command's name, such as `ld pairs`.
 */
command: string, 
/**
 * Every option, defaults included.
 */
options: Record<string, unknown>, 
/**
 * The processors that did the analysis' blocks.
 */
backend: Backend, 
/**
 * The GPU that took part.
 */
gpu: string | null, 
/**
 * The records read, used and skipped.
 */
records: Records, 
/**
 * The command's own results, such as the number of rows.
 */
results: Record<string, string | number>, 
/**
 * The results in a sentence.
 */
summary: string, 
/**
 * What the user should know before trusting the result.
 */
warnings: Array<string>, 
/**
 * The blocks and time of each stage.
 */
stages: Array<StageReport>, 
/**
 * Who did the blocks.
 */
work: Work, 
/**
 * Elapsed time.
 */
seconds: number, };

/**
 * Every record read is either used or skipped for a reason.
 */
export type Records = { 
/**
 * Records read.
 */
read: number, 
/**
 * Records that took part in the analysis.
 */
used: number, 
/**
 * The others, by reason.
 */
skipped: { [key in string]: number }, };

/**
 * One stage of a run.
 */
export type StageReport = { 
/**
 * The stage's name.
 */
name: string, 
/**
 * Blocks done.
 */
blocks: number, 
/**
 * Time in its blocks, summed over threads.
 */
seconds: number, };

/**
 * Blocks done, by who did them.
 */
export type Work = { 
/**
 * The analysis' blocks done on the CPU.
 */
cpu: number, 
/**
 * The analysis' blocks done on the GPU.
 */
gpu: number, 
/**
 * The analysis' blocks, by process.
 */
ranks: Array<number>, 
/**
 * The analysis' blocks, by the thread that computed or finished them.
 */
threads: Array<number>, };

export interface Commands {
  "ld pairs": Partial<LdPairs> & Pick<LdPairs, "input">;
}
