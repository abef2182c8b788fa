// The search form's options. A field that is left alone is not passed, so the defaults are the core's.
import { html, nothing } from "lit";
import type { Search } from "../src/index.js";

type Value = string | number | boolean;

export type Field = { name: keyof Search; label: string } & (
  | { usual: string; choices: [value: Value, text: string][] }
  | { usual: string; step: "1" | "any"; min?: number; max?: number }
);

const asTheyAre = (names: string) => names.split(" ").map((name): [string, string] => [name, name]);

// biome-ignore format: one field a line
export const IN_VIEW: Field[] = [
  { name: "mode", label: "Mode", usual: "Sensitive", choices: [["fast", "Fast: may miss weak hits"], ["exact", "Exact: aligns every pair"]] },
  { name: "evalue", label: "Highest E-value", usual: "0.001", step: "any" },
  { name: "outfmt", label: "Format", usual: "Table", choices: [["sam", "SAM: DNA against DNA"], ["paf", "PAF: DNA against DNA"]] },
];

// biome-ignore format: one field a line
export const FOLDED: Record<string, Field[]> = {
  "Every search": [
    { name: "program", label: "Program", usual: "Choose for me", choices: asTheyAre("blastn blastp blastx tblastn") },
    { name: "maxTargetSeqs", label: "Most subjects (0 for all)", usual: "500", step: "1" },
    { name: "percIdentity", label: "Lowest identity, %", usual: "0", step: "any", max: 100 },
    { name: "qcovHspPerc", label: "Lowest query coverage, %", usual: "0", step: "any", max: 100 },
    { name: "gapOpen", label: "Cost to open a gap", usual: "automatic", step: "1" },
    { name: "gapExtend", label: "Cost to extend a gap", usual: "automatic", step: "1" },
    { name: "strand", label: "Strands of DNA", usual: "Both", choices: [["plus", "Plus"], ["minus", "Minus"]] },
  ],
  "DNA against DNA": [
    { name: "reward", label: "Score of a match", usual: "2", step: "1", min: 1 },
    { name: "penalty", label: "Score of a mismatch", usual: "-3", step: "1", min: -9, max: -1 },
    { name: "dust", label: "Seed in low complexity", usual: "No", choices: [[false, "Yes"]] },
    { name: "seedWeight", label: "Bases in a seed", usual: "automatic", step: "1", min: 7, max: 16 },
  ],
  "Proteins and translated DNA": [
    { name: "matrix", label: "Matrix", usual: "BLOSUM62", choices: asTheyAre("BLOSUM45 BLOSUM50 BLOSUM80 BLOSUM90 PAM30 PAM70 PAM250") },
    { name: "compBasedStats", label: "Adjust for composition", usual: "Yes", choices: [[0, "No"]] },
    { name: "seg", label: "Mask low complexity", usual: "No", choices: [[true, "Yes"]] },
    { name: "queryGencode", label: "Queries' genetic code", usual: "1", step: "1", max: 33 },
    { name: "dbGencode", label: "Database's genetic code", usual: "1", step: "1", max: 33 },
  ],
};

/** The options whose fields are filled in. */
export function readFields(textOf: (name: string) => string): Partial<Search> {
  const entries = [IN_VIEW, ...Object.values(FOLDED)].flat().flatMap((field) => {
    const text = textOf(field.name);
    if (!text) return [];
    if (!("choices" in field)) return [[field.name, Number(text)]];
    return [[field.name, field.choices.find(([value]) => String(value) === text)?.[0]]];
  });
  return Object.fromEntries(entries);
}

export function renderField(field: Field): unknown {
  const { name, label, usual } = field;
  const control =
    "choices" in field
      ? html`
          <select name=${name}>
            <option value="">${usual}</option>
            ${field.choices.map(([value, text]) => html`<option value=${String(value)}>${text}</option>`)}
          </select>
        `
      : html`<input name=${name} type="number" min=${field.min ?? 0} max=${field.max ?? nothing} step=${field.step} placeholder=${usual} />`;
  return html`<label>${label} ${control}</label>`;
}
