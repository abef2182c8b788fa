"""`methyl test` beside radmeth of dnmtools 1.5.1. $DNMTOOLS names that program, if it is not on the path."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from harness import Bench, Row, Score, read_table, require
from numpy.typing import NDArray

DNMTOOLS = os.environ.get("DNMTOOLS", "dnmtools")
SHIFT = 0.3
SITES_A_BLOCK = 25


@dataclass
class Contig:
    positions: NDArray[np.int64]
    reads: NDArray[np.int64]
    """For each site, each sample's."""
    methylated: NDArray[np.int64]
    planted: NDArray[np.int64]
    """The first and the last position of each region, and the number of its sites."""


def simulate(rng: np.random.Generator, sites: int, samples: int) -> Contig:
    """CpGs at 20x, in blocks of which a fifth are islands. In one of twenty, half of the samples are shifted."""
    starts = np.flatnonzero(np.r_[True, rng.random(sites - 1) < 1 / SITES_A_BLOCK])
    sizes = np.diff(starts, append=sites)
    is_planted = rng.random(len(starts)) < 0.05
    in_island = np.repeat(rng.random(len(starts)) < 0.2, sizes)
    positions = np.cumsum(2 + rng.geometric(np.where(in_island, 1 / 15, 1 / 120)))
    usual = np.where(in_island, rng.beta(0.6, 15, sites), rng.beta(8, 1.6, sites))
    shifted = usual + np.repeat(is_planted, sizes) * np.where(in_island, SHIFT, -SHIFT)
    means = np.repeat(np.stack([usual, shifted], axis=1), samples // 2, axis=1).clip(1e-3, 1 - 1e-3)
    precision = 1 / rng.lognormal(np.log(0.03), 0.8, (sites, 1)).clip(max=0.5) - 1
    reads = rng.poisson(rng.gamma(8, 20 / 8, (sites, 1)) * rng.gamma(20, 1 / 20, means.shape))
    methylated = rng.binomial(reads, rng.beta(means * precision, (1 - means) * precision))
    planted = np.stack([positions[starts], positions[starts + sizes - 1], sizes], axis=1)[is_planted]
    return Contig(positions, reads, methylated, planted)


def write_table(seed: int, sites: int, samples: int, path: Path) -> None:
    contig = simulate(np.random.default_rng(seed), sites, samples)
    counts = np.stack([contig.reads, contig.methylated], axis=2).reshape(sites, -1)
    header = "\t".join(f"s{sample}" for sample in range(samples))
    layout = "chr1:%d:+:CpG" + "\t%d" * 2 * samples
    np.savetxt(path, np.column_stack([contig.positions, counts]), layout, header=header, comments="")


def write_design(samples: int, has_batches: bool, path: Path) -> None:
    lines = [["base", *["batch"] * has_batches, "case"]]
    lines += [[f"s{s}", "1", *[str(s % 2)] * has_batches, str(2 * s // samples)] for s in range(samples)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))


def p_values(path: Path) -> NDArray[np.float64]:
    return np.array([row[4].replace("NA", "nan") for row in read_table(path)], np.float64)


def measure(sites: int, samples: int, has_batches: bool, bench: Bench) -> Score:
    table = bench.file(f"methylation-{samples}.txt", partial(write_table, bench.seed, sites, samples))
    design = bench.file(f"design-{samples}.txt", partial(write_design, samples, has_batches))
    ours, output = bench.ours("methyl", "test", table, "--design", design, "--factor", "case", "--format", "radmeth")
    key = f"radmeth-{samples}"
    peer = bench.peer(key, DNMTOOLS, "radmeth", "-f", "case", "-o", f"{key}.tsv", design, table)
    mine, theirs = p_values(output), p_values(bench.dir / f"{key}.tsv")
    require(len(mine) == len(theirs), f"{len(mine)} rows for {len(theirs)} sites")
    is_close = np.isclose(mine, theirs, rtol=0.1, atol=1e-15)[~np.isnan(theirs)]
    agreement = f"{is_close.sum()} of radmeth's {len(is_close)} p-values are met within 10%"
    require(is_close.mean() >= 0.99, f"only {agreement}")
    return Score(ours, "radmeth", peer, agreement)


def measure_dmr(bench: Bench) -> Score:
    """The whole analysis by the default method, beside the peer's test of the sites alone."""
    peer = measure(200_000, 6, False, bench).peer
    table, design = bench.dir / "methylation-6.txt", bench.dir / "design-6.txt"
    ours, output = bench.ours("methyl", "dmr", table, "--design", design)
    planted = simulate(np.random.default_rng(bench.seed), 200_000, 6).planted
    found = np.array([row[1:3] for row in read_table(output)], np.int64)
    meets = (found[:, :1] <= planted[:, 1]) & (found[:, 1:] > planted[:, 0])
    require(meets.any(axis=1).mean() >= 0.97, "over 3% of the regions were not planted")
    quality = f"{meets.any(axis=0).sum()} of {len(planted)} planted found; {(~meets.any(axis=1)).sum()} false"
    return Score(ours, "radmeth", peer, quality)


ROWS = [
    Row("methyl-groups", 30, 100, 100, partial(measure, 200_000, 6, False)),
    Row("methyl-covariate", 10, 50, 100, partial(measure, 20_000, 16, True)),
    Row("methyl-dmr", 60, 200, 100, measure_dmr),
]
