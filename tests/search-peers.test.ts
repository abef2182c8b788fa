// `search` against BLAST+ and Biopython, on the example's proteins and DNA simulated from them.
import { describe, expect, test } from "vitest";
import {
  blastRows,
  COLUMNS,
  expectAgreement,
  matched,
  ourRows,
  PAIR,
  type Row,
  runBlast,
} from "./support/blast.js";
import { runCli } from "./support/cli.js";
import { scratch, seededRandom } from "./support/files.js";
import { readWithSearchIO, translations } from "./support/python.js";
import {
  CODONS,
  contig,
  fastaFile,
  genes,
  parseFasta,
  proteins,
  queries,
} from "./support/sequences.js";

const query = fastaFile("queries.fa", queries);
const database = fastaFile("proteins.fa", proteins);
const plain = { mode: "exact", compBasedStats: 0 };

test.each([
  ["BLOSUM62", 11, 1],
  ["BLOSUM62", 10, 1],
  ["BLOSUM62", 9, 2],
  ["BLOSUM45", 14, 2],
  ["BLOSUM50", 13, 2],
  ["BLOSUM80", 10, 1],
  ["BLOSUM90", 10, 1],
  ["PAM30", 9, 1],
  ["PAM70", 10, 1],
  ["PAM250", 14, 2],
])("rows are blastp's with %s %i/%i", (matrix, gapOpen, gapExtend) => {
  const flags = `-matrix ${matrix} -gapopen ${gapOpen} -gapextend ${gapExtend}`;
  expectAgreement(
    ourRows({ query, database, ...plain, matrix, gapOpen, gapExtend }),
    blastRows("blastp", query.path, database.path, flags),
  );
});

describe.each([1, 5])("in genetic code %i", (code) => {
  const dna = genes(
    proteins.filter((_, place) => place % 2),
    seededRandom(code),
    { code },
  );
  const framesOf = (rows: Row[], column: string) => new Set(rows.map((row) => row[column])).size;

  test("rows are blastx's, in six frames", () => {
    const reads = fastaFile(`reads${code}.fa`, dna);
    const ours = ourRows({ query: reads, database: query, ...plain, queryGencode: code });
    const theirs = blastRows("blastx", reads.path, query.path, `-query_gencode ${code}`);
    // blastx divides codons by bases for qcovhsp, and so prints a third of the coverage.
    expectAgreement(
      ours,
      theirs,
      COLUMNS.filter((name) => name !== "qcovhsp"),
    );
    expect(framesOf(matched(ours, theirs, [...PAIR, "qseq", "sseq"]).flat(), "qframe")).toBe(6);
  });

  test("rows are tblastn's, in six frames and along a contig", () => {
    const genome = fastaFile(`genome${code}.fa`, [
      contig("contig", dna.slice(0, 20)),
      ...dna.slice(20),
    ]);
    const ours = ourRows({ query, database: genome, ...plain, dbGencode: code });
    const theirs = blastRows("tblastn", query.path, genome.path, `-db_gencode ${code}`);
    expectAgreement(ours, theirs);
    const same = matched(ours, theirs, [...PAIR, "qseq", "sseq"]).map(([row]) => row);
    expect(framesOf(same, "sframe")).toBe(6);
    expect(same.filter((row) => Number(row.sstart) > 10_000).length).toBeGreaterThan(3);
  });
});

const orphan = { title: "orphan has no hits", letters: "MW".repeat(20) };
const withOrphan = [...queries.slice(0, 2), orphan, ...queries.slice(2)];
const some = proteins.slice(0, 50);

describe.each([
  ["blastp", withOrphan, some],
  ["blastx", genes(withOrphan, seededRandom(2)), some],
  ["tblastn", withOrphan, genes(some, seededRandom(3))],
])("SearchIO reads %s's", (program, asked, subjects) => {
  const files = {
    query: fastaFile(`${program}-q.fa`, asked),
    database: fastaFile(`${program}-d.fa`, subjects),
  };
  const fields = "std qseq sseq qframe sframe score nident positive";
  const range = (...ends: string[]) => [
    Math.min(...ends.map(Number)) - 1,
    Math.max(...ends.map(Number)),
  ];
  const standard =
    "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore";

  // As in BLAST's own format 0, SearchIO takes the one frame that is printed for the query's.
  const textFrames = (row: Row) =>
    program === "blastp" ? [0, 0] : [Number(row.qframe) + Number(row.sframe), expect.any(Number)];

  test.each([
    ["0", "blast-text", {}],
    [`6 ${fields}`, "blast-tab", { fields: fields.replace("std", standard) }],
    [`7 ${fields}`, "blast-tab", { comments: true }],
  ])("format %s", (outfmt, format, options) => {
    const rows = ourRows(files);
    const ids = asked.map(({ title }) => title.split(" ")[0]);
    const withHits = [...new Set(rows.map((row) => row.qseqid))];
    expect(withHits).toEqual(ids.toSpliced(2, 1));
    expect(rows.length).toBeGreaterThan(50);

    const path = scratch("search.txt", runCli("search", { ...files, outfmt }).text);
    const read = readWithSearchIO(path, format, options);
    expect(read.queries).toEqual(outfmt.startsWith("6") ? withHits : ids);
    // Format 0 has E-values of one digit.
    const isText = outfmt === "0";
    const near = (evalue: number) =>
      expect.toSatisfy((found) => Math.abs(found - evalue) <= evalue * 0.34);
    const expected = rows.map((row) => ({
      ids: [row.qseqid, row.sseqid],
      ranges: [range(row.qstart, row.qend), range(row.sstart, row.send)],
      frames: isText ? textFrames(row) : [Number(row.qframe), Number(row.sframe)],
      letters: [row.qseq, row.sseq],
      counts: [row.score, row.nident, row.positive, row.length].map(Number),
      bits: Number(row.bitscore),
      evalue: isText ? near(Number(row.evalue)) : Number(row.evalue),
    }));
    expect(read.rows).toMatchObject(expected);
  });
});

describe("all 64 codons translate as in Biopython's table", () => {
  const tables = translations(CODONS);
  // The flanks mean the same in every code, and carry the alignment over all the codons.
  const flank = "CATTGTTAT".repeat(12);
  const files = {
    query: fastaFile("codons.fa", [{ title: "codons", letters: flank + CODONS.join("") + flank }]),
    database: fastaFile("meanings.fa", [
      { title: "standard", letters: "HCY".repeat(12) + tables[1] + "HCY".repeat(12) },
    ]),
  };
  const from = (first: number, last: number) =>
    Array.from({ length: last - first + 1 }, (_, i) => first + i);

  test.each([...from(1, 6), ...from(9, 16), ...from(21, 33)])("code %i", (queryGencode) => {
    const [best] = ourRows({ ...files, ...plain, queryGencode });
    expect(best.qseq.replaceAll("-", "").slice(36, -36)).toBe(tables[queryGencode]);
  });
});

test("--seg masks the letters that segmasker does", () => {
  const entries = proteins.filter((_, place) => place % 4 === 0);
  const file = fastaFile("unmasked.fa", entries);
  const theirs = parseFasta(runBlast("segmasker", ["-in", file.path, "-outfmt", "fasta"]));
  const rows = ourRows({ query: file, database: file, compBasedStats: 0, seg: true, maxHsps: 1 });
  // Each protein's alignment with itself shows its masked letters in lower case.
  const letters = entries.flatMap(({ title }, place) => {
    const row = rows.find((row) => row.qseqid === row.sseqid && title.startsWith(`${row.qseqid} `));
    return Array.from(row.qseq, (our, i) => [
      our,
      theirs[place].letters[Number(row.qstart) - 1 + i],
    ]);
  });
  const masked = letters.filter(([, their]) => their === their.toLowerCase()).length;
  expect(masked).toBeGreaterThan(2000);
  // Where two trimmings of a stretch are equally likely, rounding chooses between them.
  expect(letters.filter(([our, their]) => our !== their).length / masked).toBeLessThan(0.005);
});
