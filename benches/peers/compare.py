"""Times protein searches that have no bar to clear, each with its recall of BLAST's pairs at E <= 1e-5."""

import argparse
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Bench, Usage, read_fasta, read_table, run, timed, write_fasta
from protein import (
    BLASTP,
    UNLIMITED,
    blast_database,
    blastp_of_300,
    pair_set,
    queries,
    simulated_reads,
    small_database,
    swiss_prot,
    swiss_queries,
)
from wasm import Work

Pairs = set[tuple[str, str]]


def show(name: str, usage: Usage, output: Path, truth: Pairs) -> None:
    recall = len(truth & pair_set(output)) / len(truth)
    times = f"{usage.cpu:.2f} s, {usage.wall:.2f} s elapsed"
    print(f"  {name}: {times}, {usage.rss_mb:.0f} MB, recall {recall:.2%}", flush=True)


def ours(bench: Bench, query: Path, database: Path, truth: Pairs, options: str) -> None:
    show(f"seqlark {options}", *bench.ours("search", query, database, *options.split(), *UNLIMITED), truth)


def diamond(bench: Bench, query: Path, database: Path, truth: Pairs, options: str) -> None:
    output = bench.dir / "peer.tsv"
    usage = timed("diamond", *options.split(), "-p", 1, "-q", query, "-d", database, *UNLIMITED, "-o", output)
    show(f"DIAMOND {options}", usage, output, truth)


def mmseqs(bench: Bench, query: Path, database: Path, truth: Pairs, candidates: int) -> None:
    """From FASTA, so its time includes building its index. It aligns at most `candidates` subjects a query."""
    output, scratch = bench.dir / "peer.tsv", bench.dir / "mmseqs"
    limits = ["-e", "1e-3", "--max-seqs", candidates, "--threads", 1]
    show(
        "MMseqs2 -s 7.5",
        run("mmseqs", "easy-search", query, database, output, scratch, "-s", 7.5, *limits),
        output,
        truth,
    )
    shutil.rmtree(scratch)


def few_queries(bench: Bench) -> None:
    query, database = queries(bench, 50), swiss_prot()
    blastp = [*BLASTP, "-query", query, "-db", blast_database(database, "prot"), "-out"]
    truth = pair_set(bench.file("blastp-50.tsv", partial(run, *blastp)), 1e-5)
    ours(bench, query, database, truth, "--mode fast")
    mmseqs(bench, query, database, truth, 100_000)
    diamond(bench, query, database, truth, "blastp --ultra-sensitive")


def many_queries(bench: Bench) -> None:
    work = swiss_queries(bench, 5_000), small_database(), blastp_of_300(bench)
    ours(bench, *work, "--mode fast")
    mmseqs(bench, *work, 1_000)
    diamond(bench, *work, "blastp --ultra-sensitive")


def fastest(bench: Bench) -> None:
    work = swiss_queries(bench, 5_000), small_database(), blastp_of_300(bench)
    ours(bench, *work, "--mode fastest")
    diamond(bench, *work, "blastp")


def filters(bench: Bench) -> None:
    work = swiss_queries(bench, 300), small_database(), blastp_of_300(bench)
    kmers = ["--min-kmers 3", "--min-kmers 8", "--reduced-alphabet statistical", "--reduced-alphabet biological"]
    for options in [
        "--mode exact",
        "--filter gapless",
        "--mode sensitive",
        "--mode fast",
        "--mode fastest",
        *(f"--filter kmer {rule}" for rule in kmers),
    ]:
        ours(bench, *work, options)


def best_scores(bench: Bench, mode: str) -> dict[tuple[str, str], int]:
    files, columns = (swiss_queries(bench, 5_000), small_database()), "6 qseqid sseqid score"
    output = bench.untimed("scores.tsv", "search", *files, "--mode", mode, *UNLIMITED, "--outfmt", columns)
    scores: dict[tuple[str, str], int] = {}
    for query, subject, score in read_table(output):
        scores[query, subject] = max(int(score), scores.get((query, subject), 0))
    return scores


def bands(bench: Bench) -> None:
    """The fast mode aligns within a band, and the sensitive mode everywhere."""
    banded, whole = best_scores(bench, "fast"), best_scores(bench, "sensitive")
    shares = [banded[pair] / whole[pair] for pair in banded.keys() & whole.keys()]
    best, near = (sum(share >= least for share in shares) / len(shares) for least in (1, 0.9))
    print(f"  of {len(shares)} pairs, {best:.2%} have their best score, and {near:.2%} are within a tenth of it")


def reads(bench: Bench) -> None:
    """Recall is measured on the first 1,000 reads."""
    query = bench.file("reads-100k.fa", lambda path: write_fasta(path, simulated_reads(bench.seed, 100_000)))
    first = bench.file("reads-1k.fa", lambda path: write_fasta(path, simulated_reads(bench.seed, 1_000)))
    database = small_database()
    blastx = ["blastx", *BLASTP[1:], "-query", first, "-db", blast_database(database, "prot"), "-out", "blastx.tsv"]
    print(f"  blastx, on 1,000 reads: {bench.peer('blastx', *blastx).cpu:.2f} s", flush=True)
    work = query, database, pair_set(bench.dir / "blastx.tsv", 1e-5)
    ours(bench, *work, "--mode fast")
    for options in ["blastx", "blastx --very-sensitive"]:
        diamond(bench, *work, options)


def wasm(bench: Bench) -> None:
    """The first protein of 350 residues in Swiss-Prot, against all of it. Needs `cargo xtask web`."""
    database = swiss_prot()
    name, letters = next(record for record in read_fasta(database).items() if len(record[1]) == 350)
    query, output = bench.file("one.fa", lambda path: write_fasta(path, {name: letters})), bench.dir / "peer.tsv"
    usage = timed(*BLASTP, "-query", query, "-db", blast_database(database, "prot"), "-out", output)
    truth = pair_set(output, 1e-5)
    print(f"  blastp: {usage.cpu:.2f} s, {usage.wall:.2f} s elapsed, {len(truth)} pairs", flush=True)
    ours(bench, query, database, truth, "--mode sensitive")
    for given in [database, bench.untimed("swiss-prot.index", "index", database)]:
        work = Work("search", {"query": query, "database": given, "evalue": 1e-3, "maxTargetSeqs": 0})
        show(f"seqlark in Node, {given.name}", timed(*work.in_package(output)), output, truth)


def main() -> None:
    groups: list[Callable[[Bench], None]] = [few_queries, many_queries, fastest, filters, bands, reads, wasm]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="+", choices=[group.__name__ for group in groups])
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    parser.add_argument("--seed", type=int, default=1, help="draws other inputs of the same kind")
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), args.seed, reuse_peers=False, scaling=False)
    for group in groups:
        if group.__name__ in args.groups:
            print(group.__name__, flush=True)
            group(bench)


if __name__ == "__main__":
    main()
