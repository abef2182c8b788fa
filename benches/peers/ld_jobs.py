"""The LD jobs beside PLINK 1.9 or a table of all pairs, their memory on long inputs, and look-ups in a pack."""

import argparse
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import Bench, read_table, require, run, timed
from ld import PANELS, workload, write_vcf

LOOK_UPS = 15


def write_gwas(vcf: Path, path: Path) -> None:
    rng = np.random.default_rng(1)
    path.write_text("SNP P\n" + "".join(f"{row[2]} {rng.random() ** 2.5:.9g}\n" for row in read_table(vcf)))


def beside_peers(bench: Bench, panel: str) -> None:
    vcf, _ = workload(bench, panel, dosage=panel == "missing")
    gwas = bench.file("gwas.txt", partial(write_gwas, vcf))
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
        print(panel, *job, f": {ours:.2f} s vs {theirs:.2f} s, {theirs / ours:.1f}x", flush=True)


def write_long(copies: int, samples: int, path: Path) -> None:
    """The real panel, laid end to end. Samples beyond its own are drawn from its haplotypes."""
    positions, haplotypes = PANELS["real"](1)
    drawn = np.random.default_rng(1).integers(haplotypes.shape[1], size=2 * samples - haplotypes.shape[1])
    haplotypes = np.concatenate([haplotypes, haplotypes[:, drawn]], axis=1)
    span = int(positions[-1] - positions[0]) + 100
    all_positions = np.concatenate([np.asarray(positions) + copy * span for copy in range(copies)])
    write_vcf(path, all_positions, np.tile(haplotypes, (copies, 1)))
    run("tabix", path)
    Path(f"{path}.tbi").rename(path.with_name(path.name.removeprefix("partial-") + ".tbi"))


def memory(bench: Bench, vcf: Path) -> None:
    gwas = bench.dir / "gwas.txt"
    jobs: list[list[object]] = [["pack"], ["prune"], ["clump", "--stats", gwas], ["proxies", "--variants", "v5003"]]
    jobs += [[job, "--window", "10kb"] for job in ("scores", "decay", "blocks")]
    for job in jobs:
        usage = run(bench.seqlark, "ld", *job, vcf, "--threads", 1, "-o", bench.dir / f"long.{job[0]}")
        print(vcf.name, job[0], f"{usage.cpu:.1f} s, {usage.rss_mb:.0f} MB", flush=True)


def look_up(bench: Bench, genotypes: Path, query: str, min_r2: float, times: int) -> tuple[float, bytes]:
    command = [bench.seqlark, "ld", "proxies", genotypes, "--variants", query, "--min-r2", min_r2, "-t", 1, "--quiet"]
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        table = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), table


def look_ups(bench: Bench, vcf: Path, name: str) -> None:
    pack = bench.untimed("look-up.pack", "ld", "pack", vcf)
    position = "1:" + look_up(bench, pack, name, 0.2, 1)[1].splitlines()[1].split()[1].decode()
    for query, min_r2, times in [(name, 0.2, 1), (position, 0.2, LOOK_UPS), (position, 0.8, LOOK_UPS)]:
        slow, expected = look_up(bench, vcf, query, min_r2, times)
        fast, found = look_up(bench, pack, query, min_r2, LOOK_UPS)
        require(found == expected, "the pack gives other proxies")
        print(f"{query} from r2 {min_r2}: {1e3 * fast:.1f} ms vs {1e3 * slow:.0f} ms, {slow / fast:.0f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["peers", "memory", "look-ups"], help="memory needs peers")
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), 1, reuse_peers=False, scaling=False)
    long = [bench.file(f"long-{copies}.vcf.gz", partial(write_long, copies, 300)) for copies in (4, 40)]
    if "peers" in args.parts:
        for panel in ("real", "missing"):
            beside_peers(bench, panel)
    if "memory" in args.parts:
        for vcf in long:
            memory(bench, vcf)
    if "look-ups" in args.parts:
        look_ups(bench, long[1], f"v{20 * 24_990 + 5003}")
        look_ups(bench, bench.file("wide.vcf.gz", partial(write_long, 4, 2504)), f"v{2 * 24_990 + 5003}")


if __name__ == "__main__":
    main()
