"""Two MPI ranks beside one process and a static split, and a simulation of 256 from their measured pieces."""

import argparse
import heapq
import json
import statistics
import subprocess
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import methylome
import nucleotide
import numpy as np
import protein
from harness import Bench, require
from ld_jobs import long_panel
from methyl import write_design, write_table
from numpy.typing import NDArray

SITES = 3_000_000
SAMPLES = 6
FACTOR = ["--factor", "case", "--method", "radmeth"]
SKEWED_SITES = 9_000_000
QUERIES = 160
ROUNDS = 5
TCP = "--mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo"
TRANSPORTS = {
    "shared memory": "",
    "TCP with osc pt2pt": f"{TCP} --mca osc pt2pt",
    "TCP without a window": f"{TCP} --mca osc ^ucx,pt2pt,sm",
}
CORES = 256
SECONDS_THERE = 60

Report = dict[str, Any]


def write_skewed(path: Path) -> None:
    """Three quarters of the sites are left unmethylated, so that only the last quarter has to be fitted."""
    write_table(1, SKEWED_SITES, SAMPLES, path)
    header, *rows = path.read_text().splitlines()
    for place in range(3 * len(rows) // 4):
        cells = rows[place].split("\t")
        cells[2::2] = ["0"] * SAMPLES
        rows[place] = "\t".join(cells)
    path.write_text("\n".join([header, *rows, ""]))


def elapsed(*commands: list[object]) -> float:
    started = time.perf_counter()
    processes = [subprocess.Popen(list(map(str, command))) for command in commands]
    require(not any([process.wait() for process in processes]), "a run failed")
    return time.perf_counter() - started


class Job:
    """Every process has one thread, and times include starting MPI."""

    def __init__(self, bench: Bench, *words: object) -> None:
        self.words = [bench.seqlark, *words, "--threads", 1, "--quiet"]
        self.outputs = [bench.dir / f"cluster-{name}.out" for name in ("alone", "first", "second")]
        self.report = bench.dir / "cluster.json"

    def alone(self) -> float:
        return elapsed([*self.words, "-o", self.outputs[0]])

    def ranks(self, transport: str = "") -> tuple[float, Report]:
        launcher = f"mpirun -n 2 --allow-run-as-root --mca oob_tcp_if_include lo {transport}".split()
        seconds = elapsed([*launcher, *self.words, "-o", self.outputs[1], "--report", self.report])
        require(self.outputs[1].read_bytes() == self.outputs[0].read_bytes(), "the ranks' output differs")
        return seconds, json.loads(self.report.read_text())

    def halves(self) -> float:
        return elapsed(*([*self.words, "--shard", f"{half}/2", "-o", self.outputs[half]] for half in (1, 2)))


def ratio(name: str, pairs: list[tuple[float, float]]) -> None:
    gains = sorted(slow / fast for slow, fast in pairs)
    slow, fast = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"{name}: {fast:.1f} s to {slow:.1f} s, {statistics.median(gains):.2f}x ({gains[0]:.2f} to {gains[-1]:.2f})")


def scaling(name: str, job: Job) -> None:
    rounds = [(job.alone(), job.ranks()[0], job.halves()) for _ in range(ROUNDS)]
    ratio(f"{name}, two ranks to one process", [(alone, ranks) for alone, ranks, _ in rounds])
    ratio("what the machine allows, two halves to one process", [(alone, halves) for alone, _, halves in rounds])


def serial_share(report: Report) -> float:
    ranks = report["ranks"]
    serial = report["seconds"] - max(rank["busySeconds"] + rank["claimingSeconds"] for rank in ranks)
    return float(serial / (serial + sum(rank["busySeconds"] for rank in ranks)))


@dataclass
class Measured:
    ends: NDArray[np.float64]
    """Of each piece, as a share of the job."""
    seconds: NDArray[np.float64]
    """Of all the pieces up to there."""
    latency: float
    """Of a claim by rank 1."""
    service: float
    """What a piece's requests cost rank 0: the claim, the length, a read of the others' and the receipt."""
    overhead: float
    """Starting and ending the processes."""
    serial_share: float
    """Of the work, what rank 0 does alone or every rank repeats."""

    @staticmethod
    def of(seconds: float, report: Report, of_empty_pieces: Report) -> "Measured":
        """A claim's time includes writing the last piece, so it tells rank 0's cost only where pieces are tiny."""
        ranks = report["ranks"]
        pieces = np.array(sorted(piece for rank in ranks for piece in rank["costs"]))
        latency, service = (
            of["claimingSeconds"] / (of["pieces"] + 1) for of in (ranks[1], of_empty_pieces["ranks"][0])
        )
        ends, costs = np.r_[0, pieces[:, 1]], np.r_[0, pieces[:, 2].cumsum()]
        return Measured(ends, costs, latency, service, seconds - report["seconds"], serial_share(report))

    def work_before(self, share: float, copies: int) -> float:
        """In a job of the measured one, laid end to end so many times and then stretched to the full length."""
        whole, part = divmod(share * copies, 1)
        done = whole + np.interp(part, self.ends, self.seconds) / self.seconds[-1]
        return float(done / copies * CORES * SECONDS_THERE)


def piece_size(position: float) -> float:
    """As `engine/pacer.rs` has it."""
    full = 1 / (100 * CORES)
    left = 1 - position - (CORES - 1) * full
    return full / (1 if left > 0.2 else 2 if left > 0.1 else 4)


def replay(measured: Measured, copies: int) -> float:
    """The efficiency. Rank 0 takes one request at a time, and a rank idles from its claim to the answer."""
    asking = [(0.0, 0.0)] * CORES
    counter = served = finished = 0.0
    while asking:
        now, position = heapq.heappop(asking)
        served = max(served, now) + measured.service
        now, start = served + measured.latency, counter
        counter += piece_size(position)
        finished = max(finished, now)
        if start < 1:
            cost = measured.work_before(min(counter, 1), copies) - measured.work_before(start, copies)
            heapq.heappush(asking, (now + cost, counter))
    serial = measured.serial_share * CORES * SECONDS_THERE
    return SECONDS_THERE / ((1 - measured.serial_share) * finished + serial + measured.overhead)


def simulate(name: str, job: Job, tiny_reports: dict[str, Report], is_repeated: bool = True) -> None:
    alone = job.alone()
    for transport, of_tiny in tiny_reports.items():
        runs = sorted((job.ranks(TRANSPORTS[transport]) for _ in range(3)), key=lambda run: serial_share(run[1]))
        seconds, report = runs[1]
        print(f"{name}, {transport}: {seconds:.1f} s to one process' {alone:.1f} s; serial {serial_share(report):.1%}")
        # One sort is divided by its data, and has no pieces to replay.
        if not report["ranks"][0]["costs"] and not report["ranks"][1]["costs"]:
            continue
        measured = Measured.of(seconds, report, of_tiny)
        copies = round(CORES * SECONDS_THERE / measured.seconds[-1]) if is_repeated else 1
        times = f"{1e3 * measured.latency:.2f} ms and {1e3 * measured.service:.2f} ms, {measured.overhead:.2f} s"
        pieces_alone = replay(replace(measured, serial_share=0), copies)
        print(
            f"{name}, {transport}: {measured.seconds[-1]:.1f} s in pieces; {times}; "
            f"simulated efficiency {replay(measured, copies):.1%}, and {pieces_alone:.1%} without that share",
            flush=True,
        )


def analyses(bench: Bench, table: Path, design: Path) -> dict[str, Job]:
    study = [table, "--design", design]
    proteins = [protein.swiss_queries(bench, 5_000), protein.small_database()]
    sheet = bench.file("methylome", partial(methylome.make_study, bench.seed)) / "sheet.csv"
    whole = bench.untimed("methylome.table", "methyl", "table", *sorted(sheet.parent.glob("*.cov")))
    genomes = sorted(nucleotide.genomes().values())
    return {
        "methyl test by RADMeth's method": Job(bench, "methyl", "test", *study, *FACTOR),
        "methyl dmr by RADMeth's method": Job(bench, "methyl", "dmr", *study, *FACTOR),
        "methyl dmr": Job(bench, "methyl", "dmr", *study, "--factor", "case"),
        "methyl dmr of a methylome": Job(bench, "methyl", "dmr", whole, "--design", sheet, "--factor", "case"),
        "search": Job(bench, "search", *proteins, "--mode", "fast"),
        "ld scores": Job(bench, "ld", "scores", long_panel(bench, 8), "--window", "200kb"),
        "dist": Job(bench, "dist", *genomes, "--measure", "rho"),
        "dist in several sorts": Job(bench, "dist", *genomes, "--measure", "rho", "--max-memory", "500M"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["scaling", "search", "skew", "replay", "analyses"])
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"), help="built with MPI")
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), 1, reuse_peers=False, scaling=False)
    table = bench.file("cluster.table", partial(write_table, 1, SITES, SAMPLES))
    design = bench.file(f"design-{SAMPLES}.txt", partial(write_design, SAMPLES, False))
    batches = bench.file("batches.txt", partial(write_design, SAMPLES, True))
    even = Job(bench, "methyl", "test", table, "--design", batches, *FACTOR)
    if {"skew", "replay"} & {*args.parts}:
        skewed = bench.file(f"skewed-{SKEWED_SITES}.table", write_skewed)
        uneven = Job(bench, "methyl", "test", skewed, "--design", batches, *FACTOR)
    if "scaling" in args.parts:
        scaling("methyl test", even)
    if "search" in args.parts:
        files = protein.queries(bench, QUERIES), protein.small_database()
        scaling("search", Job(bench, "search", *files, "--mode", "exact"))
    if "skew" in args.parts:
        uneven.alone()
        ratio("two ranks to two halves", [(uneven.halves(), uneven.ranks()[0]) for _ in range(ROUNDS)])
    if {"replay", "analyses"} & {*args.parts}:
        few = bench.file("tiny.table", partial(write_table, 1, 2000, SAMPLES))
        tiny = Job(bench, "methyl", "test", few, "--design", design, *FACTOR, "--block-scale", 0.001)
        tiny.alone()
        tiny_reports = {transport: tiny.ranks(flags)[1] for transport, flags in TRANSPORTS.items()}
    if "replay" in args.parts:
        simulate("even", even, tiny_reports)
        simulate("skewed", uneven, tiny_reports, is_repeated=False)
    if "analyses" in args.parts:
        for name, job in analyses(bench, table, design).items():
            simulate(name, job, {"TCP without a window": tiny_reports["TCP without a window"]})


if __name__ == "__main__":
    main()
