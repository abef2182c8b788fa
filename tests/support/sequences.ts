// The example's proteins, and DNA that is simulated from them.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { PROTEINS, QUERIES, scratch } from "./files.js";

export type Entry = { title: string; letters: string };

export function parseFasta(text: string): Entry[] {
  const records = text.split(/^>/m).slice(1);
  return records.map((record) => {
    const [title, ...lines] = record.split("\n");
    return { title, letters: lines.join("") };
  });
}

/** Writes a scratch file, and gives it as a command's option. */
export function fastaFile(name: string, entries: Entry[]): { path: string } {
  const records = entries.map(({ title, letters }) => `>${title}\n${letters}\n`);
  return { path: scratch(name, records.join("")) };
}

export const queries = parseFasta(readFileSync(QUERIES, "utf8"));
export const proteins = parseFasta(gunzipSync(readFileSync(PROTEINS)).toString());

const BASES = [..."TCAG"];
export const CODONS = BASES.flatMap((a) => BASES.flatMap((b) => BASES.map((c) => a + b + c)));

/** What each of `CODONS` means, by NCBI's number of the genetic code. */
const MEANINGS = {
  1: "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
  5: "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIMMTTTTNNKKSSSSVVVVAAAADDEEGGGG",
};

export type Random = () => number;
export const pick = <T>(choices: T[], random: Random) =>
  choices[Math.floor(random() * choices.length)];

export function reverseComplement(dna: string): string {
  return Array.from(dna, (base) => "TGCAYRMKSWVHDBN"["ACGTRYKMSWBDHVN".indexOf(base)])
    .reverse()
    .join("");
}

/** Each protein as a gene between random flanks of about `flank` bases, in the six frames in turn. */
export function genes(entries: Entry[], random: Random, { flank = 30, code = 1 } = {}): Entry[] {
  const bases = (length: number) => Array.from({ length }, () => pick(BASES, random)).join("");
  const codon = (letter: string) =>
    pick(
      CODONS.filter((_, place) => MEANINGS[code][place] === letter),
      random,
    ) ?? "NNN";
  return entries.map(({ letters }, number) => {
    const before = bases(flank - (flank % 3) + (number % 3));
    const dna = before + Array.from(letters, codon).join("") + bases(flank + (number % 5));
    return { title: `gene${number} simulated`, letters: number % 2 ? reverseComplement(dna) : dna };
  });
}

export function contig(title: string, parts: Entry[]): Entry {
  return { title, letters: parts.map(({ letters }) => letters).join("") };
}
