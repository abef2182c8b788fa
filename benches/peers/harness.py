"""Timing, caching and reporting shared by all rows."""

import gzip
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

CACHE = Path(os.environ.get("SEQLARK_BENCH_CACHE", Path.home() / ".cache/seqlark-bench"))
REPEAT_BELOW_S = 5.0
REPEAT_MORE_BELOW_S = 1.5


class Shortfall(Exception):
    """A command failed or gave a wrong answer, so its time does not count."""


@dataclass
class Usage:
    cpu: float
    wall: float
    rss_mb: float


@dataclass
class Score:
    ours: Usage
    peer_name: str
    peer: Usage
    quality: str


@dataclass
class Row:
    """One workload. `bar` and `goal` are speed-ups over the peer in CPU time."""

    name: str
    bar: float
    goal: float
    max_rss_mb: int
    measure: Callable[["Bench"], Score]


def require(holds: bool, message: str) -> None:
    if not holds:
        raise Shortfall(message)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*argv: object, cwd: Path | None = None) -> Usage:
    """Runs a command as a whole process and returns what it used."""
    require(shutil.which(str(argv[0])) is not None, f"{Path(str(argv[0])).name} not found")
    with tempfile.NamedTemporaryFile("r") as report:
        # GNU time gives only the memory: it cuts its seconds to hundredths, which would flatter a short run.
        cpu_before, started = children_cpu(), time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", report.name, *map(str, argv)],
            cwd=cwd,
            env={**os.environ, "BLAST_USAGE_REPORT": "false"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        cpu, wall = children_cpu() - cpu_before, time.perf_counter() - started
        require(done.returncode == 0, f"{Path(str(argv[0])).name} failed: {done.stderr.strip()[-150:]!r}")
        return Usage(cpu, wall, int(report.read()) / 1024)


def timed(*argv: object, cwd: Path | None = None) -> Usage:
    """One run of a long command, or the median of three or seven of a short one."""
    runs = [run(*argv, cwd=cwd)]
    if runs[0].cpu < REPEAT_BELOW_S:
        runs += [run(*argv, cwd=cwd) for _ in range(2)]
    if min(r.cpu for r in runs) < REPEAT_MORE_BELOW_S:
        runs += [run(*argv, cwd=cwd) for _ in range(4)]
    return Usage(
        statistics.median(r.cpu for r in runs),
        statistics.median(r.wall for r in runs),
        max(r.rss_mb for r in runs),
    )


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """Builds `path` once; a build that was cut short leaves nothing under that name."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name("partial-" + path.name)
        make(partial)
        partial.rename(path)
    return path


def debian_package(package: str) -> Path:
    """The folder of a Debian package, unpacked into the cache and not installed."""

    def unpack(into: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            run("apt-get", "download", package, cwd=Path(scratch))
            run("dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), into)

    return cached(CACHE / package, unpack)


def debian_files(package: str, pattern: str) -> list[Path]:
    return sorted(debian_package(package).rglob(pattern))


def read_text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def read_table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_text(path).splitlines() if line and line[0] not in "#@"]


def read_fasta(path: Path) -> dict[str, str]:
    records = (record.partition("\n") for record in ("\n" + read_text(path)).split("\n>")[1:])
    return {header.split()[0]: "".join(body.split()).upper() for header, _, body in records}


def write_fasta(path: Path, records: dict[str, str]) -> None:
    path.write_text("".join(f">{name}\n{letters}\n" for name, letters in records.items()))


class Bench:
    """One run: the binary under test, the seed of its inputs and the peers' times."""

    def __init__(self, seqlark: Path, seed: int, reuse_peers: bool, scaling: bool) -> None:
        self.seqlark, self.seed, self.reuse_peers, self.scaling = seqlark, seed, reuse_peers, scaling
        self.dir = CACHE / f"seed-{seed}"
        self.dir.mkdir(parents=True, exist_ok=True)
        self.two_thread_gain: float | None = None
        self._peers: dict[str, Usage] = {}

    def file(self, name: str, make: Callable[[Path], object]) -> Path:
        return cached(self.dir / name, make)

    def ours(self, *args: object) -> tuple[Usage, Path]:
        """Times seqlark on one CPU thread; returns its usage and its output file."""
        command = [self.seqlark, *args, "--backend", "cpu", "--quiet"]
        output = self.dir / "seqlark.out"
        output.unlink(missing_ok=True)
        usage = timed(*command, "--threads", 1, "-o", output)
        if self.scaling:
            again = self.dir / "seqlark-2.out"
            self.two_thread_gain = usage.wall / timed(*command, "--threads", 2, "-o", again).wall
            require(again.read_bytes() == output.read_bytes(), "output differs between 1 and 2 threads")
        return usage, output

    def untimed(self, name: str, *args: object) -> Path:
        run(self.seqlark, *args, "--quiet", "-o", self.dir / name)
        return self.dir / name

    def peer(self, key: str, *argv: object) -> Usage:
        """Times a peer once per run, or recalls its last time under --reuse-peers."""
        record = self.dir / f"{key}.usage.json"
        if key not in self._peers:
            if self.reuse_peers and record.exists():
                self._peers[key] = Usage(**json.loads(record.read_text()))
            else:
                record.unlink(missing_ok=True)
                self._peers[key] = timed(*argv, cwd=self.dir)
                record.write_text(json.dumps(asdict(self._peers[key])))
        return self._peers[key]
