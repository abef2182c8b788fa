"""`dist` beside andi and mash. Run by itself, it times the sort and the tree, which have no peer here."""

import argparse
import lzma
import os
import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np
from harness import Bench, Row, Score, read_fasta, require, timed, write_fasta
from nucleotide import genomes

SAME_SPECIES = 0.1
LEAVES = 5000


def compare_bacteria(bench: Bench) -> Score:
    files = list(genomes().values())
    ours, output = bench.ours("dist", *files, "--per", "file")
    mine = np.loadtxt(output, skiprows=1, usecols=range(1, len(files) + 1))
    mash = ["mash", "triangle", "-s", "10000", *map(str, files)]
    triangle = subprocess.run(mash, capture_output=True, text=True, check=True).stdout.splitlines()[1:]
    both = [(mine[j, i], float(triangle[j].split()[1 + i])) for i, j in combinations(range(len(files)), 2)]
    ranks = np.array([pair for pair in both if pair[1] < SAME_SPECIES]).argsort(axis=0).argsort(axis=0)
    agreement = np.asarray(np.corrcoef(ranks.T))[0, 1]
    require(agreement >= 0.98, f"the rank correlation with mash is only {agreement:.3f}")
    # andi writes its matrix, but ends in failure because some pairs are too far apart for it.
    peer = bench.peer("andi", "sh", "-c", 'andi --join -t 1 "$@" | grep -q .', "sh", *files)
    sketching = bench.peer("mash", *mash)
    quality = f"rank correlation with mash {agreement:.3f}, which takes {sketching.cpu:.2f} s"
    return Score(ours, "andi", peer, quality)


ROWS = [Row("dist-bacteria", 1.5, 5, 1500, compare_bacteria)]


def write_shuffled(like: Path, path: Path) -> None:
    """Unrelated genomes of the same letters, since the alphabet's size costs time too."""
    rng, records = np.random.default_rng(1), read_fasta(like)
    arrays = {name: np.frombuffer(letters.encode(), np.uint8) for name, letters in records.items()}
    write_fasta(path, {name: rng.permutation(letters).tobytes().decode() for name, letters in arrays.items()})


def write_matrix(path: Path) -> None:
    """Each leaf is a step away from an earlier one, in 32 dimensions."""
    rng = np.random.default_rng(1)
    points = rng.normal(size=(LEAVES, 32))
    for leaf in range(1, LEAVES):
        points[leaf] += points[rng.integers(leaf)]
    rows = (np.square(points[:leaf] - points[leaf]).sum(axis=1) for leaf in range(LEAVES))
    lines = (" ".join([f"n{leaf}", *(f"{value:.6g}" for value in row)]) for leaf, row in enumerate(rows))
    path.write_text(f"{LEAVES}\n" + "\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="SARS_COV_2 names a folder of *.fasta.xz genomes.")
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    bench = Bench(parser.parse_args().seqlark.resolve(), 1, reuse_peers=False, scaling=False)
    packed = sorted(Path(os.environ["SARS_COV_2"]).glob("*.fasta.xz"))
    viruses = bench.file("viruses.fa", lambda path: path.write_bytes(b"".join(lzma.open(p).read() for p in packed)))
    unrelated = bench.file("shuffled.fa", lambda path: write_shuffled(viruses, path))
    for command in ("ebwt", "dist"):
        for genomes_file in (viruses, unrelated):
            print(command, genomes_file.name, bench.ours(command, genomes_file)[0], flush=True)
    matrix = bench.file("leaves.phy", write_matrix)
    print("tree", bench.ours("tree", matrix)[0], flush=True)
    print("quicktree", timed("quicktree", "-in", "m", matrix))


if __name__ == "__main__":
    main()
