"""How near flow control keeps the seeds of each batch of `reads-sensitive` to its target."""

import argparse
import json
import statistics
from functools import partial
from pathlib import Path

from harness import Bench
from nucleotide import UNLIMITED, make_reads, reference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    bench = Bench(parser.parse_args().seqlark.resolve(), 1, reuse_peers=False, scaling=False)
    reads, report = bench.file("reads.fa", partial(make_reads, bench.seed)), bench.dir / "flow.json"
    index = bench.untimed("bacteria.index", "index", reference())
    for weight in (10, 11, 12):
        flags = ["--seed-weight", weight, "--threads", 1, "--backend", "cpu", "--report", report]
        bench.untimed("flow.tsv", "search", reads, index, *UNLIMITED, *flags)
        (flow,) = (flow for flow in json.loads(report.read_text())["flows"] if flow["name"] == "seeds")
        shares = [seeds / flow["target"] for seeds in flow["work"]]
        print(
            f"--seed-weight {weight}: {flow['letters'][0] / 1e6:.1f} M letters in the first of {len(shares)} batches; "
            f"least {min(shares):.2f}, median {statistics.median(shares):.2f}, most {max(shares):.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
