"""False positives and power of `methyl dmr`, beside RADMeth's method and DSS (Debian's r-bioc-dss)."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import methyl
import numpy as np
from harness import Bench, read_table, run
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
SITES = 40_000
FDR = 0.05
DSS_DEFAULT_THRESHOLD = 1e-5
DSS = Path(__file__).with_name("dss.R")


@dataclass
class Study:
    """The second half of the samples are the treated ones."""

    positions: Integers
    reads: Integers
    methylated: Integers
    planted: Integers = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """The first and the last position of each region."""
    is_paired: bool = False


@dataclass
class Calls:
    p_values: Floats
    reported: Floats
    """The start and the end of each region that a user gets."""
    rankings: list[Floats]
    """Longer lists of regions, each with the strongest first."""


def plant(rng: np.random.Generator, study: Study, share: float) -> Study:
    """Turns 35% of one kind of read to the other in the treated samples, in stretches of 5 to 40 sites."""
    methylated, half, planted = study.methylated.copy(), study.reads.shape[1] // 2, list[Integers]()
    for first in np.flatnonzero(rng.random(len(methylated) // 50) < share * 50 / 22.5) * 50:
        sites = slice(first, first + rng.integers(5, 41))
        some, reads = methylated[sites, half:], study.reads[sites, half:]
        is_high = 2 * study.methylated[sites].sum() > study.reads[sites].sum()
        some += -rng.binomial(some, 0.35) if is_high else rng.binomial(reads - some, 0.35)
        planted.append(study.positions[sites][[0, -1]])
    return replace(study, methylated=methylated, planted=np.array(planted))


def draw(rng: np.random.Generator, deviations: Floats, depth: float, dispersion: float) -> Study:
    """Reads at islands, shores and open sea. `deviations` are the samples' own, in log odds."""
    block = np.cumsum(rng.random(SITES) < 1 / methyl.SITES_A_BLOCK)
    kind = rng.choice(3, block[-1] + 1, p=[0.2, 0.25, 0.55])[block]
    positions = np.cumsum(2 + rng.geometric(np.where(kind == 0, 1 / 15, 1 / 80)))
    usual = np.array([-3, 0, 1.8])[kind] + rng.normal(0, 0.5, block[-1] + 1)[block] + rng.normal(0, 0.4, SITES)
    means = 1 / (1 + np.exp(-usual[:, None] - deviations))
    precision = 1 / rng.lognormal(np.log(dispersion), 0.8, (SITES, 1)).clip(max=0.5) - 1
    reads = rng.poisson(depth * rng.gamma(8, 1 / 8, (SITES, 1)) * rng.gamma(12, 1 / 12, means.shape[1]))
    return Study(positions, reads, rng.binomial(reads, rng.beta(means * precision, (1 - means) * precision)))


def in_blocks(rng: np.random.Generator, samples: int, spread: float) -> Floats:
    block = np.cumsum(rng.random(SITES) < 1 / 20)
    spreads = spread * rng.lognormal(-0.125, 0.5, (block[-1] + 1, 1))
    return (spreads * rng.normal(size=(block[-1] + 1, samples)))[block]


def independent(rng: np.random.Generator) -> Study:
    return draw(rng, np.zeros((SITES, 6)), 20, 0.03)


def blocks(each: int, depth: float, rng: np.random.Generator) -> Study:
    return draw(rng, in_blocks(rng, 2 * each, 0.3), depth, 0.02)


def waves(rng: np.random.Generator) -> Study:
    kernel = np.exp(-0.5 * (np.arange(-30, 31) / 8) ** 2)
    noise = [np.convolve(rng.normal(size=SITES), kernel / np.linalg.norm(kernel), "same") for _ in range(10)]
    return draw(rng, 0.35 * np.column_stack(noise), 8, 0.02)


def pairs(rng: np.random.Generator) -> Study:
    deviations = in_blocks(rng, 8, 0.3) + np.tile(in_blocks(rng, 4, 0.6), 2)
    return replace(draw(rng, deviations, 20, 0.02), is_paired=True)


def real_splits(bench: Bench) -> Iterator[Study]:
    """Each way to split the four replicates of each condition in two."""

    def export(folder: Path) -> None:
        folder.mkdir()
        run("Rscript", DSS, "export", folder)

    folder = bench.file("rrbs", export)
    counts = np.array(read_table(folder / "counts.tsv"), np.float64).astype(np.int64)
    conditions = ["/".join(row) for row in read_table(folder / "design.tsv")]
    reads, methylated = np.split(counts[:, 1:], 2, axis=1)
    for condition in sorted(set(conditions)):
        members = np.flatnonzero(np.array(conditions) == condition)
        for order in ([0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]):
            yield Study(counts[:, 0], reads[:, members[order]], methylated[:, members[order]])


def save(bench: Bench, study: Study) -> tuple[Path, Path]:
    table, sheet, samples = bench.dir / "errors.tsv", bench.dir / "errors.csv", study.reads.shape[1]
    counts = np.stack([study.reads, study.methylated], axis=2).reshape(len(study.reads), -1)
    header = "chrom\tstart\tstrand\tcontext" + "".join(f"\ts{s}_reads\ts{s}_methylated" for s in range(samples))
    layout = "chr1\t%d\t+\tCpG" + "\t%d" * 2 * samples
    np.savetxt(table, np.column_stack([study.positions, counts]), layout, header=header, comments="")
    rows = [["sample", "group", "donor"]]
    rows += [[f"s{s}", "ab"[2 * s // samples], f"d{s % (samples // 2)}"] for s in range(samples)]
    sheet.write_text("".join(",".join(row[: 2 + study.is_paired]) + "\n" for row in rows))
    return table, sheet


def numbers(rows: list[list[str]], columns: list[int]) -> Floats:
    cells = [[row[column].replace("NA", "nan") for column in columns] for row in rows]
    return np.array(cells, np.float64).reshape(-1, len(columns))


def of_seqlark(method: str, bench: Bench, study: Study) -> Calls:
    table, sheet = save(bench, study)
    model = ["--factor", "group", "--covariates", "donor" if study.is_paired else "none", "--method", method]
    sites = bench.dir / "errors.sites"
    bench.untimed("errors.bed", "methyl", "dmr", table, "--design", sheet, *model, "--sites", sites)

    def at(fdr: float) -> Floats:
        """The regions by their FDR, or where there is none by their significant sites."""
        regions = numbers(
            read_table(bench.untimed("errors.bed", "methyl", "regions", sites, "--fdr", fdr)), [1, 2, 4, 13]
        )
        return regions[np.lexsort((-regions[:, 2], regions[:, 3])), :2]

    rankings = [at(fdr) for fdr in (1e-6, 1e-4, 1e-3, 0.01, FDR, 0.3)]
    return Calls(numbers(read_table(sites)[1:], [4])[:, 0], at(FDR), rankings)


def of_dss(bench: Bench, study: Study) -> Calls:
    table, sheet = save(bench, study)
    out = bench.dir / f"dss-{sha256(table.read_bytes() + sheet.read_bytes()).hexdigest()[:16]}"
    if not out.with_suffix(".regions").exists():
        run("Rscript", DSS, "test", table, sheet, out)
    regions = numbers(read_table(out.with_suffix(".regions")), [0, 1, 2, 3])
    regions = regions[np.argsort(-regions[:, 3])]
    rankings = [regions[regions[:, 0] == threshold, 1:3] for threshold in np.unique(regions[:, 0])]
    reported = regions[np.isclose(regions[:, 0], DSS_DEFAULT_THRESHOLD, atol=0), 1:3]
    return Calls(numbers(read_table(out.with_suffix(".sites")), [1])[:, 0], reported, rankings)


def meets(regions: Floats, study: Study) -> NDArray[np.bool_]:
    return np.logical_and(regions[:, :1] <= study.planted[:, 1], regions[:, 1:] > study.planted[:, 0])


def found_at_fdr(ranking: Floats, study: Study) -> int:
    """The planted regions in the longest start of the list of which at most FDR is false."""
    overlaps = meets(ranking, study)
    lengths = np.flatnonzero(np.cumsum(~overlaps.any(axis=1)) <= FDR * np.arange(1, len(ranking) + 1)) + 1
    return int(overlaps[: lengths.max(initial=0)].any(axis=0).sum())


def report(name: str, bench: Bench, nulls: list[Study], rng: np.random.Generator) -> None:
    studies = [plant(rng, study, 0.1 if len(nulls) > 1 else 0.05) for study in nulls]
    planted = sum(len(study.planted) for study in studies)
    methods: dict[str, Callable[[Bench, Study], Calls]] = {
        "Default": partial(of_seqlark, "moderated"),
        "RADMeth's": partial(of_seqlark, "radmeth"),
        "DSS": of_dss,
    }
    for method, analyse in methods.items():
        without = [analyse(bench, study) for study in nulls]
        p_values = np.concatenate([calls.p_values[~np.isnan(calls.p_values)] for calls in without])
        calls = [(analyse(bench, study), study) for study in studies]
        overlaps = [meets(of.reported, study) for of, study in calls]
        ranked = sum(max((found_at_fdr(each, study) for each in of.rankings), default=0) for of, study in calls)
        cells = [
            f"{name}; {planted} planted" if method == "Default" else "",
            method,
            f"{np.mean(p_values < 0.05):.1%}",
            sum(len(of.reported) for of in without),
            f"{sum(of.any(axis=0).sum() for of in overlaps) / planted:.0%}",
            f"{sum((~of.any(axis=1)).sum() for of in overlaps)} of {sum(map(len, overlaps))}",
            f"{ranked / planted:.0%}",
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), args.seed, reuse_peers=False, scaling=False)
    kinds: dict[str, Callable[[np.random.Generator], Study]] = {
        "Independent sites, 3 against 3, 20x": independent,
        "Blocks, 2 against 2, 20x": partial(blocks, 2, 20),
        "Blocks, 3 against 3, 20x": partial(blocks, 3, 20),
        "Blocks, 4 pairs, 20x": pairs,
        "Waves, 5 against 5, 8x": waves,
    }
    for number, (name, simulate) in enumerate(kinds.items()):
        rng = np.random.default_rng([args.seed, number])
        report(name, bench, [simulate(rng)], rng)
    report("Real RRBS, 12 splits of 2 against 2", bench, list(real_splits(bench)), np.random.default_rng(args.seed))


if __name__ == "__main__":
    main()
