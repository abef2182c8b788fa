// What Biopython and NumPy make of our outputs, and Biopython's genetic codes.
import { execFileSync } from "node:child_process";

/** Debian's Python packages are for its own interpreter. */
function python(script: string, ...words: string[]) {
  const options = { stdio: "pipe", maxBuffer: 2 ** 30, encoding: "utf8" } as const;
  return JSON.parse(execFileSync("/usr/bin/python3", ["-c", script, ...words], options));
}

const READ_SEARCH = `
import json, sys
from Bio import SearchIO

path, format, options = sys.argv[1:]
queries, rows = [], []
for query in SearchIO.parse(path, format, **json.loads(options)):
    queries.append(query.id)
    for hsp in query.hsps:
        rows.append({
            "ids": [hsp.query_id, hsp.hit_id],
            "ranges": [hsp.query_range, hsp.hit_range],
            "frames": [hsp.query_frame, hsp.hit_frame],
            "strands": [hsp.query_strand, hsp.hit_strand],
            "letters": [str(hsp.query.seq), str(hsp.hit.seq)],
            "counts": [hsp.bitscore_raw, hsp.ident_num, hsp.pos_num, hsp.aln_span],
            "bits": hsp.bitscore,
            "evalue": hsp.evalue,
        })
print(json.dumps({"queries": queries, "rows": rows}))
`;

const TRANSLATE = `
import json, sys
from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

print(json.dumps({
    number: "".join(table.forward_table.get(codon, "*") for codon in sys.argv[1:])
    for number, table in tables.items()
}))
`;

export const readWithSearchIO = (path: string, format: string, options: object) =>
  python(READ_SEARCH, path, format, JSON.stringify(options));

/** The codons' meanings in each genetic code. One that may also end a gene is its amino acid. */
export const translations = (codons: string[]): Record<number, string> =>
  python(TRANSLATE, ...codons);

const READ_TREE = `
import json, sys
from Bio import Phylo

tree = Phylo.read(sys.argv[1], "newick")
names = sorted(leaf.name for leaf in tree.get_terminals())
clades = [{leaf.name for leaf in clade.get_terminals()} for clade in tree.get_nonterminals()]
sides = {tuple(sorted(set(names) - clade if names[0] in clade else clade)) for clade in clades}
print(json.dumps({
    "names": names,
    "splits": sorted(side for side in sides if 1 < len(side) < len(names) - 1),
    "depths": sorted(tree.distance(leaf) for leaf in tree.get_terminals()),
    "length": tree.total_branch_length(),
}))
`;

/** A Newick file's leaves, unrooted splits, leaves' depths and total length. */
export const readTree = (path: string) => python(READ_TREE, path);

const EIGENVALUES =
  "import numpy, sys; print(numpy.linalg.eigvalsh(numpy.load(sys.argv[1])).tolist())";

export const eigenvaluesOf = (path: string): number[] => python(EIGENVALUES, path);
