// The example's genotypes, rewritten as a family study or read-based phasing would give them.
import { rewrittenExample, scratch, tableOf } from "./files.js";

/** Each sample's phase holds for 40 records at a time, and is turned in every other such set. */
export function withPhaseSets(records: number): string {
  let record = -1;
  const inSet = (call: string, _: number, sample: number) => {
    if (sample === 0) record += 1;
    const set = Math.floor((record + sample) / 40);
    return `${set % 2 ? `${call[2]}|${call[0]}` : call}:${set + 1}`;
  };
  const declared = '##FORMAT=<ID=PS,Number=1,Type=Integer,Description="Phase set">\n#CHROM';
  return rewrittenExample(records, inSet)
    .replaceAll("\tGT\t", "\tGT:PS\t")
    .replace("#CHROM", declared);
}

/** A `.bed`, `.bim` and `.fam`. Every second sample is male, and every fifth has parents. */
export function pedigreeOnX(records: number): { path: string }[] {
  const isMale = (sample: number) => sample % 2 === 0;
  const asStored = (call: string, chance: number, sample: number) => {
    if (chance < 0.01) return "./.";
    return isMale(sample) ? `${call[0]}/${call[0]}` : call;
  };
  const [header, ...rows] = tableOf(rewrittenExample(records, asStored)).filter(
    ([first]) => !first.startsWith("##"),
  );
  const names = header.slice(9);
  const fam = names.map((name, i) => {
    const parents = i % 5 === 4 ? `${names[0]} ${names[1]}` : "0 0";
    return `family ${name} ${parents} ${isMale(i) ? 1 : 2} -9\n`;
  });
  const bim = rows.map(([, position, id, ref, alt]) => `X ${id} 0 ${position} ${alt} ${ref}\n`);
  const codeOf = (call: string) =>
    call[0] === "." ? 0b01 : [0b11, 0b10, 0b00][Number(call[0] !== "0") + Number(call[2] !== "0")];
  const bed = rows.map((row) => {
    const bytes = new Uint8Array(Math.ceil(names.length / 4));
    for (const [i, call] of row.slice(9).entries()) bytes[i >> 2] |= codeOf(call) << (2 * (i % 4));
    return bytes;
  });
  return [
    scratch("pedigree.bed", Buffer.concat([Uint8Array.of(0x6c, 0x1b, 0x01), ...bed])),
    scratch("pedigree.bim", bim.join("")),
    scratch("pedigree.fam", fam.join("")),
  ].map((path) => ({ path }));
}
