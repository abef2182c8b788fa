// One row of a search's table, and its alignment as text.

export const OUTFMT = "6 std qseq sseq stitle qlen";

const LINE_COLUMNS = 60;

/** One side of an alignment. On the minus strand of DNA, `start` is the greater. */
interface Side {
  id: string;
  start: number;
  end: number;
  letters: string;
}

export interface Hit {
  query: Side;
  subject: Side;
  title: string;
  identity: string;
  length: string;
  evalue: string;
  bits: string;
  queryLength: number;
}

export function parseHit(row: string[]): Hit {
  const cell = (column: number) => row[column] ?? "";
  const side = (id: number, start: number, letters: number): Side => ({
    id: cell(id),
    start: Number(cell(start)),
    end: Number(cell(start + 1)),
    letters: cell(letters),
  });
  return {
    query: side(0, 6, 12),
    subject: side(1, 8, 13),
    title: cell(14),
    identity: cell(2),
    length: cell(3),
    evalue: cell(10),
    bits: cell(11),
    queryLength: Number(cell(15)),
  };
}

/** Laid out as in format 0, but the middle line of proteins shows identities only. */
export function alignmentText({ query, subject }: Hit, isDna: boolean): string {
  const digits = String(Math.max(query.start, query.end, subject.start, subject.end)).length;
  const [upper, lower] = [lines("Query", query, digits), lines("Sbjct", subject, digits)];
  // Masked letters are in lower case.
  const same = Array.from(query.letters.toUpperCase(), (letter, column) => {
    if (letter !== subject.letters[column]) return " ";
    return isDna ? "|" : letter;
  });
  const blocks = wrapped(same.join("")).map(
    (middle, line) => `${upper[line]}\n${" ".repeat(digits + 9)}${middle}\n${lower[line]}`,
  );
  return blocks.join("\n\n");
}

function lines(name: string, { start, end, letters }: Side, digits: number): string[] {
  const residues = (text: string) => text.replaceAll("-", "").length;
  const direction = end < start ? -1 : 1;
  // A translated letter stands for three bases.
  const step = (end - start + direction) / residues(letters);
  let next = start;
  return wrapped(letters).map((text) => {
    // A line of gaps alone stays at the last letter before it.
    const from = residues(text) > 0 ? next : next - direction;
    next += step * residues(text);
    return `${name}  ${String(from).padEnd(digits)}  ${text}  ${next - direction}`;
  });
}

function wrapped(text: string): string[] {
  const count = Math.ceil(text.length / LINE_COLUMNS);
  return Array.from({ length: count }, (_, line) =>
    text.slice(line * LINE_COLUMNS, (line + 1) * LINE_COLUMNS),
  );
}
