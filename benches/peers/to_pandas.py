"""Ten million pairs into pandas, from the Python package and from the command line's TSV.

The package and pandas must be installed for the interpreter that `PYTHON` names, or else for this one.
"""

import argparse
import os
import sys
from pathlib import Path
from statistics import median

from harness import Bench, Usage, run
from ld import workload

ROUNDS = 5
ENGINES = ["c", "pyarrow"]
FLAGS = ["--window", "75kb", "--min-r2", 0, "--threads", 1, "--backend", "cpu"]
DIRECT = """
import seqlark
direct = seqlark.ld.pairs({vcf!r}, window="75kb", min_r2=0, threads=1, backend="cpu").to_pandas()
"""
READ = """
import pandas
read = pandas.read_csv({table!r}, sep="\\t", engine={engine!r})
"""
# The text has six digits, and pandas takes the contig for a number.
COMPARE = """
assert len(direct) >= 10**7
read = read.set_axis(direct.columns, axis=1).astype(direct.dtypes)
assert direct.iloc[:, :-1].equals(read.iloc[:, :-1])
assert ((direct.iloc[:, -1] - read.iloc[:, -1]).abs() <= 1e-5 * direct.iloc[:, -1]).all()
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    bench = Bench(parser.parse_args().seqlark.resolve(), 1, reuse_peers=False, scaling=False)
    vcf, _ = workload(bench, "real", False)
    table, python = bench.dir / "pairs.tsv", os.environ.get("PYTHON", sys.executable)
    direct = DIRECT.format(vcf=str(vcf))
    reads = {engine: READ.format(table=str(table), engine=engine) for engine in ENGINES}

    runs: dict[str, list[Usage]] = {}
    for _ in range(ROUNDS):
        table.unlink(missing_ok=True)
        runs.setdefault("the package", []).append(run(python, "-c", direct))
        written = run(bench.seqlark, "ld", "pairs", vcf, *FLAGS, "-o", table)
        for engine, script in reads.items():
            read = run(python, "-c", script)
            both = Usage(written.cpu + read.cpu, written.wall + read.wall, max(written.rss_mb, read.rss_mb))
            runs.setdefault(f"the command and read_csv, engine {engine}", []).append(both)
            runs.setdefault(f"read_csv alone, engine {engine}", []).append(read)
    run(python, "-c", direct + reads["pyarrow"] + COMPARE)
    table.unlink()
    for name, usages in runs.items():
        wall, cpu = median(usage.wall for usage in usages), median(usage.cpu for usage in usages)
        print(f"{name}: {wall:.1f} s elapsed, {cpu:.1f} s of CPU, {max(usage.rss_mb for usage in usages):,.0f} MB")


if __name__ == "__main__":
    main()
