// The `methyl` commands, and what the page asks for each.
import type { Commands, MethylDmr } from "../src/index.js";
import { asTheyAre, type Field } from "./fields.js";

export type StepName = Extract<keyof Commands, `methyl ${string}`>;

export interface Step {
  title: string;
  /** What its main input is called, and what that may be. */
  input: string;
  inputHint: string;
  /** Whether it reads the samples' own files, and so several. */
  readsSamples: boolean;
  sheet: "needed" | "optional" | "unused";
  output: string;
  outputKind: string;
  inView: Field<MethylDmr>[];
  folded: Field<MethylDmr>[];
}

const SAMPLE_FILES = "Bismark, MethylDackel, modkit, dnmtools or methylKit, plain or gzip";
const asList = (text: string) => text.split(",").map((item) => item.trim());

// biome-ignore format: one field a line
const FIELDS: Field<MethylDmr>[] = [
  { name: "factor", label: "Factor to test", usual: "the only one", parse: String },
  { name: "referenceLevel", label: "Reference level", usual: "the sheet's first", parse: String },
  { name: "fdr", label: "Highest FDR", usual: "0.01", step: "any", max: 1 },
  { name: "minCoverage", label: "Lowest coverage", usual: "1", step: "1" },
  { name: "plotRegion", label: "Region to plot", usual: "chrom:start-end", parse: String },
  { name: "sites", label: "Keep every site's result", usual: "No", choices: [["sites.tsv", "Yes"]] },
  { name: "ignoreColumns", label: "Columns to ignore", usual: "none", parse: asList },
  { name: "inputFormat", label: "Samples' format", usual: "Choose for me", choices: asTheyAre("bismark-cov bedgraph bismark-report bedmethyl dnmtools methylkit") },
  { name: "context", label: "Context", usual: "All", choices: asTheyAre("CpG CHG CHH") },
  { name: "poolStrands", label: "Pool a CpG's strands", usual: "No", choices: [[true, "Yes"]] },
  { name: "bins", label: "Bins of gaps", usual: "1:200:1", parse: String },
  { name: "maxGap", label: "Longest gap in a region", usual: "1000", step: "1" },
  { name: "format", label: "Columns and rules", usual: "seqlark's", choices: [["radmeth", "RADMeth's"]] },
];

const fields = (...names: (keyof MethylDmr)[]) => FIELDS.filter(({ name }) => names.includes(name));
const READING = ["inputFormat", "context", "poolStrands"] as const;

export const STEPS: Record<StepName, Step> = {
  "methyl dmr": {
    title: "All steps: from counts to regions",
    input: "Counts",
    inputHint: `Drop one file for each sample here (${SAMPLE_FILES}), or one proportion table.`,
    readsSamples: true,
    sheet: "needed",
    output: "regions.bed",
    outputKind: "regions",
    inView: fields("factor", "referenceLevel", "fdr", "minCoverage", "plotRegion"),
    folded: fields("sites", "ignoreColumns", ...READING, "bins", "maxGap", "format"),
  },
  "methyl table": {
    title: "1. Merge the samples into a table",
    input: "Counts",
    inputHint: `Drop one file for each sample here (${SAMPLE_FILES}).`,
    readsSamples: true,
    sheet: "optional",
    output: "table.txt",
    outputKind: "table",
    inView: fields("minCoverage"),
    folded: fields(...READING),
  },
  "methyl test": {
    title: "2. Test each site",
    input: "Proportion table",
    inputHint: "Drop the table of step 1 here, or one that dnmtools made.",
    readsSamples: false,
    sheet: "needed",
    output: "tested.tsv",
    outputKind: "sites",
    inView: fields("factor", "referenceLevel"),
    folded: fields("ignoreColumns", "format"),
  },
  "methyl adjust": {
    title: "3. Adjust the p-values",
    input: "Tested sites",
    inputHint: "Drop the sites of step 2 here, or those of dnmtools radmeth.",
    readsSamples: false,
    sheet: "unused",
    output: "adjusted.tsv",
    outputKind: "sites",
    inView: [],
    folded: fields("bins", "format"),
  },
  "methyl regions": {
    title: "4. Join sites into regions",
    input: "Adjusted sites",
    inputHint: "Drop the sites of step 3 here, or those of dnmtools radadjust.",
    readsSamples: false,
    sheet: "unused",
    output: "regions.bed",
    outputKind: "regions",
    inView: fields("fdr"),
    folded: fields("maxGap", "format"),
  },
};
