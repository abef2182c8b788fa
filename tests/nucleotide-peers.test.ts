// DNA `search` and `align` against BLAST+, Biopython, samtools and bcftools.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  blastRows,
  differences,
  expectAgreement,
  keyOf,
  matched,
  ourRows,
  PAIR,
  type Row,
} from "./support/blast.js";
import { runCli } from "./support/cli.js";
import {
  fastqFile,
  idOf,
  n315,
  qualitiesOf,
  randomBases,
  simulatedReads,
  strains,
} from "./support/dna.js";
import { scratch, seededRandom, tableOf } from "./support/files.js";
import { peer } from "./support/peer.js";
import { readWithSearchIO } from "./support/python.js";
import { type Entry, fastaFile, parseFasta, pick, reverseComplement } from "./support/sequences.js";

const part = ({ title, letters }: Entry, start: number, end: number) => ({
  title,
  letters: letters.slice(start, end),
});
const valuesOf = (rows: Row[], column: string) =>
  [...new Set(rows.map((row) => row[column]))].sort();

// Short enough for the exact mode, and of unequal lengths. The last is on the minus strand.
const source = part(n315, 6000, 9000);
const subjects = strains.map((strain, place) =>
  place < 4 ? part(strain, 5800, 9200 + 100 * place) : part(strain, 10_900, 14_300),
);
const database = fastaFile("subjects.fa", subjects);
const reads = simulatedReads(source, seededRandom(1), { count: 60, length: 60, errors: 0.15 });
const query = fastaFile("reads.fa", reads);
const orphan = { title: "orphan has no hits", letters: randomBases(100, seededRandom(2)) };

test.each([
  [2, -3, 5, 2],
  [2, -3, 4, 4],
  [1, -3, 2, 2],
  [1, -2, 2, 2],
  [1, -1, 2, 1],
  [5, -4, 10, 6],
])("rows are blastn's with %i/%i and gaps %i/%i", (reward, penalty, gapOpen, gapExtend) => {
  const flags = `-reward ${reward} -penalty ${penalty} -gapopen ${gapOpen} -gapextend ${gapExtend}`;
  const ours = ourRows({ query, database, mode: "exact", reward, penalty, gapOpen, gapExtend });
  const theirs = blastRows("blastn", query.path, database.path, `-task blastn ${flags}`);
  expectAgreement(ours, theirs);
  const same = matched(ours, theirs, [...PAIR, "qseq", "sseq"]).map(([row]) => row);
  expect(valuesOf(same, "sstrand")).toEqual(["minus", "plus"]);
  expect(valuesOf(same, "sseqid")).toEqual(subjects.map(idOf).sort());
  expect(same.filter((row) => row.sstrand === "minus" && row.gaps !== "0").length).toBeGreaterThan(
    5,
  );
});

test("the default search gives blastn's rows for reads that are close", () => {
  const close = fastaFile("close.fa", simulatedReads(source, seededRandom(3), { errors: 0.08 }));
  expectAgreement(
    ourRows({ query: close, database }),
    blastRows("blastn", close.path, database.path, "-task blastn"),
  );
});

describe.each([
  [2, -3, 5, 2],
  [1, -2, 2, 2],
  [5, -4, 10, 6],
])("with %i/%i, IUPAC codes and N score as in blastn", (reward, penalty, gapOpen, gapExtend) => {
  // Each code meets each base, between flanks that carry the alignment over it.
  const random = seededRandom(4);
  const cases = [..."RYKMSWBDHVN"].flatMap((code) =>
    [..."ACGT", code].map((base) => {
      const flanks = [randomBases(40, random), randomBases(40, random)];
      return [code, base].map((middle) => ({ title: code + base, letters: flanks.join(middle) }));
    }),
  );
  const [coded, plain] = [0, 1].map((side) => cases.map((pair) => pair[side]));
  const reversed = (entry: Entry) => ({ ...entry, letters: reverseComplement(entry.letters) });

  test.each([
    ["the query", coded, plain],
    ["the subject", plain, coded],
    ["the subject's minus strand", plain, coded.map(reversed)],
  ])("in %s", (name, asked, searched) => {
    const files = {
      query: fastaFile("coded-q.fa", asked),
      database: fastaFile(`coded-${name.replace(/\W/g, "")}.fa`, searched),
    };
    const flags = `-reward ${reward} -penalty ${penalty} -gapopen ${gapOpen} -gapextend ${gapExtend}`;
    const own = (rows: Row[]) =>
      rows.filter((row) => row.qseqid === row.sseqid && row.length === "81");
    const ours = ourRows({ ...files, reward, penalty, gapOpen, gapExtend });
    const theirs = blastRows(
      "blastn",
      files.query.path,
      files.database.path,
      `-task blastn ${flags}`,
    );
    const pairs = matched(own(ours), own(theirs), PAIR);
    expect(pairs).toHaveLength(cases.length);
    expect(differences(pairs, Object.keys(ours[0]))).toEqual([]);
  });
});

test("primers of 20 bases have the sites that blastn-short finds", () => {
  const random = seededRandom(5);
  const primers = Array.from({ length: 60 }, (_, number) => {
    const bases = [...n315.letters.slice(300 * number, 300 * number + 20)];
    const place = 4 + (number % 12);
    if (number % 3) bases[place] = pick([..."ACGT".replace(bases[place], "")], random);
    const letters = bases.join("");
    return { title: `primer${number}`, letters: number % 2 ? reverseComplement(letters) : letters };
  });
  const files = { query: fastaFile("primers.fa", primers), database: fastaFile("all.fa", strains) };
  const ours = ourRows(files);
  const theirs = blastRows(
    "blastn",
    files.query.path,
    files.database.path,
    "-task blastn-short -dust no",
    10,
  );
  // The two score a mismatch differently, and so may trim a site differently. Its diagonal names it.
  const siteOf = (row: Row) => {
    const firstBase =
      Number(row.sstart) + (row.sstrand === "plus" ? -1 : 1) * (Number(row.qstart) - 1);
    return `${keyOf(row, [...PAIR, "sstrand"])} ${firstBase}`;
  };
  const absentFrom = (rows: Row[], wanted: Row[]) => {
    expect(wanted.length).toBeGreaterThan(200);
    const found = new Set(rows.map(siteOf));
    return wanted.map(siteOf).filter((site) => !found.has(site));
  };
  // At blastn-short's 1/-3, a site with one mismatch scores at least 16.
  expect(
    absentFrom(
      ours,
      theirs.filter((row) => Number(row.score) >= 16),
    ),
  ).toEqual([]);
  expect(
    absentFrom(
      theirs,
      ours.filter((row) => Number(row.nident) >= 19 && row.length === "20"),
    ),
  ).toEqual([]);
  const whole = matched(
    ours,
    theirs.filter((row) => row.length === "20"),
    [...PAIR, "qseq", "sseq"],
  );
  expect(whole.length).toBeGreaterThan(200);
  expect(differences(whole, ["sstart", "send", "sstrand", "btop"])).toEqual([]);
});

describe("SearchIO reads blastn's", () => {
  const asked = [...reads.slice(0, 10), orphan, ...reads.slice(10, 20)];
  const files = { query: fastaFile("asked.fa", asked), database };
  const fields =
    "qseqid sseqid length qstart qend sstart send evalue bitscore qseq sseq qframe sframe score nident positive";
  const range = (...ends: string[]) => [
    Math.min(...ends.map(Number)) - 1,
    Math.max(...ends.map(Number)),
  ];

  test.each([
    ["0", "blast-text", {}],
    [`6 ${fields}`, "blast-tab", { fields }],
    [`7 ${fields}`, "blast-tab", { comments: true }],
  ])("format %s", (outfmt, format, options) => {
    const rows = ourRows(files);
    expect(rows.length).toBeGreaterThan(50);
    expect(valuesOf(rows, "sstrand")).toEqual(["minus", "plus"]);
    const withHits = [...new Set(rows.map((row) => row.qseqid))];
    expect(withHits).not.toContain("orphan");

    const { text } = runCli("search", { ...files, outfmt });
    const read = readWithSearchIO(scratch("search.txt", text), format, options);
    // Its reader of format 0 skips the strands, in blastn's own reports too.
    const readsStrands = outfmt !== "0";
    if (!readsStrands) {
      const strands = [...text.matchAll(/^ Strand=Plus\/(\w+)$/gm)];
      expect(strands.map((line) => line[1]?.toLowerCase())).toEqual(rows.map((row) => row.sstrand));
    }
    expect(read.queries).toEqual(outfmt.startsWith("6") ? withHits : asked.map(idOf));
    const expected = rows.map((row) => ({
      ids: [row.qseqid, row.sseqid],
      ranges: [range(row.qstart, row.qend), range(row.sstart, row.send)],
      strands: [1, row.sstrand === "minus" && readsStrands ? -1 : 1],
      letters: [row.qseq, row.sseq],
      bits: Number(row.bitscore),
    }));
    expect(read.rows).toMatchObject(expected);
  });
});

const reference = fastaFile("n315.fa", [n315]);
const replaced = (letters: string, start: number, end: number, others: string) =>
  letters.slice(0, start) + others + letters.slice(end);
const [col, , rf122] = strains;
const overhang = randomBases(300, seededRandom(6));
const edited = {
  piece: rf122.letters.slice(1500, 9000),
  overhanging: reverseComplement(overhang + col.letters.slice(0, 8000)),
  deleted: replaced(n315.letters, 2000, 5000, ""),
  unread: replaced(replaced(col.letters, 7000, 7500, "N".repeat(500)), 9000, 9002, "RY"),
};
const genomes = [
  ...strains,
  ...Object.entries(edited).map(([title, letters]) => ({ title, letters })),
  orphan,
];
const queries = fastaFile("genomes.fa", genomes);

describe("samtools", () => {
  const chimera = {
    title: "chimera",
    letters: n315.letters.slice(500, 800) + reverseComplement(n315.letters.slice(15_000, 15_200)),
  };
  const unsure = {
    title: "unsure",
    letters: replaced(n315.letters.slice(900, 1100), 90, 93, "NRY"),
  };
  const sequenced = [...simulatedReads(n315, seededRandom(7)), chimera, unsure, orphan];
  const searched = {
    query: fastqFile("reads.fq", sequenced),
    database: fastaFile("strains.fa", strains),
    outfmt: "sam",
  };
  const records = (file: string) => tableOf(`${peer("samtools view {}", file)}`);
  const distances = (rows: string[][]) =>
    rows.map((row) => [...row.slice(0, 4), row.find((cell) => cell.startsWith("NM:i:"))].join(" "));

  test.each([
    ["search", searched, searched.database, sequenced, [0, 4, 16, 256, 272, 2064]],
    ["align", { queries, reference, format: "sam" }, reference, genomes, [0, 4, 16]],
  ])(
    "reads, sorts and indexes the SAM of %s, and agrees with its NM",
    (command, options, { path }, asked, flags) => {
      const { text } = runCli(command, options);
      const ours = tableOf(text).filter(([name]) => !name.startsWith("@"));
      expect(ours.map((row) => Number(row[1]))).toEqual(expect.arrayContaining(flags));
      const mandatory = (rows: string[][]) => rows.map((row) => row.slice(0, 11).join("\t"));
      expect(mandatory(records(scratch("ours.sam", text)))).toEqual(mandatory(ours));

      peer("samtools sort -o sorted.bam ours.sam");
      peer("samtools index sorted.bam");
      const [[, , first]] = ours;
      expect(Number(`${peer("samtools view -c sorted.bam {}", first)}`)).toBe(
        ours.filter((row) => row[2] === first).length,
      );

      // Without the old tags, so that each one here is samtools' own. A secondary record has no bases.
      const bare = text.replace(/\tNM:i:\d+/g, "");
      scratch("tagged.sam", peer("samtools calmd {} {}", scratch("bare.sam", bare), path));
      const withBases = (rows: string[][]) => rows.filter((row) => row[9] !== "*");
      expect(distances(withBases(records("tagged.sam")))).toEqual(distances(withBases(ours)));

      const restored = parseFasta(`${peer("samtools fasta ours.sam")}`);
      expect(restored).toEqual(asked.map((entry) => ({ ...entry, title: idOf(entry) })));
    },
  );

  test("gets the reads' qualities back from the SAM of search", () => {
    const sam = scratch("reads.sam", runCli("search", searched).text);
    const lines = `${peer("samtools fastq {}", sam)}`.split("\n");
    expect(lines.filter((_, line) => line % 4 === 3)).toEqual(sequenced.map(qualitiesOf));
  });
});

describe("bcftools", () => {
  const vcf = () =>
    scratch("ours.vcf", runCli("align", { queries, reference, format: "vcf" }).text);
  const records = (text: Buffer) => tableOf(`${text}`).filter(([name]) => !name.startsWith("#"));

  test("reads the VCF of align, and norm moves nothing in it", () => {
    const path = vcf();
    const read = records(peer("bcftools view {}", path));
    expect(read).toEqual(records(readFileSync(path)));
    expect(read.filter(([, , , ref, alt]) => ref.length > alt.length).length).toBeGreaterThan(5);
    expect(read.filter(([, , , , alt]) => /\w\w/.test(alt)).length).toBeGreaterThan(2);
    expect(`${peer("bcftools query -l {}", path)}`.trim().split("\n")).toEqual(genomes.map(idOf));
    expect(records(peer("bcftools norm -c e -f {} {}", reference.path, path))).toEqual(read);
  });

  test("consensus gives back the aligned part of each query without N", () => {
    peer("bcftools view -Oz -o ours.vcf.gz {}", vcf());
    peer("bcftools index -f ours.vcf.gz");
    const placements = tableOf(runCli("align", { queries, reference, format: "paf" }).text);
    const whole = placements.filter(([name]) => !["unread", "orphan"].includes(name));
    expect(whole).toHaveLength(genomes.length - 2);
    for (const [name, , from, to, strand, , , start, end] of whole) {
      const aligned = genomes.find((entry) => idOf(entry) === name).letters.slice(+from, +to);
      const [{ letters }] = parseFasta(
        `${peer("bcftools consensus -s {} -f {} ours.vcf.gz", name, reference.path)}`,
      );
      // Where a sample is missing, the consensus is the reference.
      const expected = replaced(
        n315.letters,
        +start,
        +end,
        strand === "+" ? aligned : reverseComplement(aligned),
      );
      expect(aligned.length, name).toBeGreaterThanOrEqual(7500);
      expect.soft(letters === expected, name).toBe(true);
    }
  });
});
