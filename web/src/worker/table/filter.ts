// What a user types to filter a table: `>0.8`, `<=1e-5`, `100..200`, `=rs123`, or any text to contain.
import { asBytes } from "./lines.js";

/** NaN unless all of the cell is a number. */
export const numberOf = (cell: string): number => (cell ? Number(cell) : Number.NaN);

export function parseFilter(typed: string): (cell: string) => boolean {
  const text = asBytes(typed.trim());
  const [, sign = "", rest = text] = text.match(/^([<>]=?|=)\s*(.+)$/) ?? [];
  const bound = numberOf(rest);
  if (sign === "=") return (cell) => cell === rest || numberOf(cell) === bound;
  if (sign && !Number.isNaN(bound)) {
    const [isAbove, orEqual] = [sign.startsWith(">"), sign.endsWith("=")];
    return (cell) => {
      const value = numberOf(cell);
      return (isAbove ? value > bound : value < bound) || (orEqual && value === bound);
    };
  }
  const [low = Number.NaN, high = Number.NaN] = text.split(/\s*\.\.\s*/).map(numberOf);
  if (!Number.isNaN(low + high)) return (cell) => numberOf(cell) >= low && numberOf(cell) <= high;
  const lower = text.toLowerCase();
  return (cell) => cell.toLowerCase().includes(lower);
}
