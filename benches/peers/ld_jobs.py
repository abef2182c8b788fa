"""The LD jobs beside PLINK 1.9 or a table of all pairs, their memory on long inputs, look-ups, and a biobank."""

import argparse
import os
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import Bench, require, run, timed
from ld import PANELS, workload, write_vcf

LOOK_UPS = 31
BIOBANK_SAMPLES = 500_000


def write_gwas(path: Path) -> None:
    """A p-value for each variant of the real panel."""
    rng, variants = np.random.default_rng(1), len(PANELS["real"](1)[0])
    path.write_text("SNP P\n" + "".join(f"v{variant} {rng.random() ** 2.5:.9g}\n" for variant in range(variants)))


def beside_peers(bench: Bench, panel: str) -> None:
    vcf, _ = workload(bench, panel, dosage=panel == "missing")
    gwas = bench.file("gwas.txt", write_gwas)
    plink = ["plink1.9", "--vcf", vcf, "--threads", 1, "--memory", 1500, "--keep-allele-order"]
    part = [*plink, "--chr", 1, "--from-bp", 1, "--to-bp", 1_600_000, "--maf", 1e-4]
    table = [bench.seqlark, "ld", "pairs", vcf, "--window", "100kb", "--min-r2", 0, "--threads", 1]
    jobs: list[tuple[list[object], list[object]]] = [
        (["clump", "--stats", gwas], [*plink, "--clump", gwas]),
        (["blocks"], [*plink, "--blocks", "no-pheno-req"]),
        (["matrix", "--region", "1:1-1600000"], [*part, "--r", "square"]),
        (["matrix", "--region", "1:1-1600000", "--format", "f64"], [*part, "--r", "square", "bin"]),
        (["scores", "--window", "100kb"], [*table, "--estimator", "dosage"]),
        (["decay", "--window", "100kb"], table),
    ]
    for job, peer in jobs:
        ours, theirs = bench.ours("ld", *job, vcf)[0].cpu, timed(*peer, cwd=bench.dir).cpu
        print(panel, *job, f": {ours:.3f} s vs {theirs:.3f} s, {theirs / ours:.1f}x", flush=True)


def write_long(copies: int, samples: int, path: Path) -> None:
    """The real panel, laid end to end. Samples beyond its own are drawn from its haplotypes."""
    positions, haplotypes = PANELS["real"](1)
    drawn = np.random.default_rng(1).integers(haplotypes.shape[1], size=2 * samples - haplotypes.shape[1])
    haplotypes = np.concatenate([haplotypes, haplotypes[:, drawn]], axis=1)
    span = int(positions[-1] - positions[0]) + 100
    all_positions = np.concatenate([np.asarray(positions) + copy * span for copy in range(copies)])
    write_vcf(path, all_positions, haplotypes)
    run("tabix", path)
    Path(f"{path}.tbi").rename(path.with_name(path.name.removeprefix("partial-") + ".tbi"))


def long_panel(bench: Bench, copies: int) -> Path:
    return bench.file(f"long-{copies}.vcf.gz", partial(write_long, copies, 300))


def memory(bench: Bench, vcf: Path) -> None:
    gwas = bench.file("gwas.txt", write_gwas)
    jobs: list[list[object]] = [["pairs"], ["pack"], ["prune"], ["clump", "--stats", gwas]]
    jobs += [["proxies", "--variants", "v5003"]]
    jobs += [[job, "--window", "10kb"] for job in ("scores", "decay", "blocks")]
    for job in jobs:
        usage = run(bench.seqlark, "ld", *job, vcf, "--threads", 1, "-o", bench.dir / f"long.{job[0]}")
        print(vcf.name, job[0], f"{usage.wall:.1f} s elapsed, {usage.rss_mb:.0f} MB", flush=True)


def look_up(bench: Bench, genotypes: Path, *options: object) -> tuple[float, bytes]:
    command = [bench.seqlark, "ld", "proxies", genotypes, *options, "-t", 1, "--quiet"]
    started = time.perf_counter()
    table = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
    return time.perf_counter() - started, table


def look_ups(bench: Bench, vcf: Path) -> None:
    pack, name = bench.untimed("look-up.pack", "ld", "pack", vcf), f"v{20 * 24_990 + 5003}"
    position = "1:" + look_up(bench, pack, "--variants", name)[1].splitlines()[1].split()[1].decode()
    some = bench.dir / "some-samples.txt"
    some.write_text("".join(f"s{sample}\n" for sample in range(0, 300, 2)))
    cases: list[tuple[list[object], int]] = [
        ([name], 3),
        ([position], LOOK_UPS),
        ([position, "--min-r2", 0.8], LOOK_UPS),
        ([position, "--samples", some], LOOK_UPS),
    ]
    for options, times in cases:
        # They take turns, so that both meet the same load.
        turns = [[look_up(bench, file, "--variants", *options) for file in (pack, vcf)] for _ in range(times)]
        require(all(ours[1] == theirs[1] for ours, theirs in turns), "the pack gives other proxies")
        fast, slow = (1e3 * statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
        print(vcf.name, *options, f": {fast:.1f} ms vs {slow:.0f} ms, {slow / fast:.0f}x", flush=True)


def write_biobank(path: Path) -> None:
    """The common panel as a .pgen. Each sample has two of its haplotypes, drawn at random."""
    positions, haplotypes = PANELS["common"](1)
    first, second = np.random.default_rng(1).integers(haplotypes.shape[1], size=(2, BIOBANK_SAMPLES))
    stem, codes = path.with_name("biobank-source"), np.array([3, 2, 0], np.uint8)
    stem.with_suffix(".fam").write_text("".join(f"0 s{i} 0 0 0 -9\n" for i in range(BIOBANK_SAMPLES)))
    stem.with_suffix(".bim").write_text("".join(f"1 v{i} 0 {at} G A\n" for i, at in enumerate(positions)))
    with stem.with_suffix(".bed").open("wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for row in haplotypes:
            bed.write((codes[row[first] + row[second]].reshape(-1, 4) @ np.array([1, 4, 16, 64], np.uint8)).tobytes())
    run("plink2", "--bfile", stem, "--make-pgen", "--out", path.with_name("biobank"))
    path.with_name("biobank.pgen").rename(path)
    stem.with_suffix(".bed").unlink()


def biobank(bench: Bench) -> None:
    require("PLINK2" in os.environ, "set PLINK2, since PLINK 1.9 reads no .pgen")
    pgen = bench.file("biobank.pgen", write_biobank)
    plink = [os.environ["PLINK2"], "--pfile", "biobank", "--threads", 1, "--memory", 4000, "--out", "plink"]
    jobs: list[tuple[list[object], list[object]]] = [
        (["prune", "--window", "500kb"], ["--indep-pairwise", "500kb", 1, 0.2]),
        (["matrix", "--format", "f32"], ["--r-unphased", "square", "bin4", "ref-based"]),
    ]
    for job, flags in jobs:
        ours, theirs = bench.ours("ld", *job, pgen, "--max-memory", "4G")[0], timed(*plink, *flags, cwd=bench.dir)
        times = f"{ours.cpu:.1f} s vs {theirs.cpu:.1f} s, {theirs.cpu / ours.cpu:.1f}x"
        print(*job, f": {times}; {ours.rss_mb:.0f} MB vs {theirs.rss_mb:.0f} MB", flush=True)
        if job[0] == "prune":
            kept = [len((bench.dir / name).read_text().split()) for name in ("seqlark.out", "plink.prune.in")]
            print(f"seqlark keeps {kept[0]} variants, and PLINK {kept[1]}")
    matrices = [np.fromfile(bench.dir / name, np.float32) for name in ("seqlark.out", "plink.unphased.vcor1.bin")]
    print(f"The matrices differ by at most {np.abs(matrices[0] - matrices[1]).max():.1g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["peers", "memory", "look-ups", "biobank"])
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), 1, reuse_peers=False, scaling=False)
    if "peers" in args.parts:
        for panel in ("real", "missing"):
            beside_peers(bench, panel)
    if "memory" in args.parts:
        for copies in (4, 40):
            memory(bench, long_panel(bench, copies))
    if "look-ups" in args.parts:
        look_ups(bench, long_panel(bench, 40))
        look_ups(bench, bench.file("wide-40.vcf.gz", partial(write_long, 40, 2504)))
    if "biobank" in args.parts:
        biobank(bench)


if __name__ == "__main__":
    main()
