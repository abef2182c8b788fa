"""The npm package beside the native binary, on a row of each analysis. Needs `cargo xtask web`."""

import argparse
import filecmp
import json
import re
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ld
import methyl
import nucleotide
import protein
from harness import Bench, require, run

ROUNDS = 3
POSITIONAL = ("input", "query", "database")
PLACES = [("node", 1), ("chromium", 1), ("chromium", 2)]


@dataclass
class Work:
    command: str
    options: dict[str, object]

    def words(self) -> list[object]:
        words: list[object] = [*self.command.split()]
        for name, value in self.options.items():
            words += [value] if name in POSITIONAL else ["--" + re.sub("([A-Z])", r"-\1", name).lower(), value]
        return words

    def in_package(self, output: Path, place: str = "node", threads: int = 1) -> list[str]:
        """The command that runs it there, and prints its seconds."""
        options = json.dumps(self.options, default=lambda path: {"path": str(path)})
        script = Path(__file__).with_name("package.mjs")
        return ["node", str(script), place, str(threads), str(output), self.command, options]


def ld_real(bench: Bench) -> Work:
    vcf, _ = ld.workload(bench, "real", False)
    return Work("ld pairs", {"input": vcf, "estimator": "haplotype", "window": "all", "minR2": ld.MIN_R2})


def protein_exact(bench: Bench) -> Work:
    files = {"query": protein.queries(bench, 40), "database": protein.small_database()}
    return Work("search", {**files, "mode": "exact", "compBasedStats": 0, "evalue": 1e-3, "maxTargetSeqs": 0})


def reads_sensitive(bench: Bench) -> Work:
    reads = bench.file("reads.fa", partial(nucleotide.make_reads, bench.seed))
    index = bench.untimed("bacteria.index", "index", nucleotide.reference())
    return Work("search", {"query": reads, "database": index, "evalue": 1e-5, "maxTargetSeqs": 0})


def methyl_groups(bench: Bench) -> Work:
    table = bench.file("methylation-6.txt", partial(methyl.write_table, bench.seed, 200_000, 6))
    design = bench.file("design-6.txt", partial(methyl.write_design, 6, False))
    return Work("methyl test", {"input": table, "design": design, "factor": "case", "format": "radmeth"})


ROWS: dict[str, Callable[[Bench], Work]] = {
    "ld-real": ld_real,
    "protein-exact": protein_exact,
    "reads-sensitive": reads_sensitive,
    "methyl-groups": methyl_groups,
}


def one_round(bench: Bench, work: Work) -> list[float]:
    """Elapsed seconds natively, and then in each place."""
    native, packaged = bench.dir / "native.out", bench.dir / "wasm.out"
    seconds = [run(bench.seqlark, *work.words(), "--backend", "cpu", "--threads", 1, "--quiet", "-o", native).wall]
    for place, threads in PLACES:
        seconds.append(float(subprocess.check_output(work.in_package(packaged, place, threads))))
        require(filecmp.cmp(native, packaged, shallow=False), f"the output in {place} differs")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="names, or their starts; by default all")
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), args.seed, reuse_peers=False, scaling=False)
    for name, make in ROWS.items():
        if args.rows and not name.startswith(tuple(args.rows)):
            continue
        work = make(bench)
        rounds = [one_round(bench, work) for _ in range(ROUNDS)]
        native, node, one, two = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(
            f"{name}: native {native:.2f} s; Node {node:.2f} s, {node / native:.1f}x; "
            f"Chromium {one:.2f} s, {one / native:.1f}x; on two threads {two:.2f} s, a gain of {one / two:.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
