"""The npm package beside the native binary, on the rows of run.py. Needs `cargo xtask web`."""

import argparse
import filecmp
import json
import statistics
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NoReturn

from harness import Bench, Row, require, timed
from run import ROWS

AGAIN_S = 3


@dataclass(frozen=True)
class Setting:
    place: str = "node"
    threads: int = 1
    again_s: float = 0
    """For how long the run is repeated, once the engine has optimised its code."""


ONCE_IN_NODE = Setting()
POSITIONAL = {"search": ["query", "database"], "align": ["queries", "reference"]}


@dataclass
class Work:
    command: str
    options: dict[str, object]

    @staticmethod
    def of(words: tuple[object, ...]) -> "Work":
        """Takes a command line whose files come before its flags, and whose flags each have a value."""
        start = next(at for at, word in enumerate(words) if isinstance(word, Path))
        end = next((at for at, word in enumerate(words) if str(word).startswith("--")), len(words))
        command, files = " ".join(map(str, words[:start])), words[start:end]
        options: dict[str, object] = {"input": files[0] if len(files) == 1 else files}
        if command in POSITIONAL:
            options = dict(zip(POSITIONAL[command], files, strict=True))
        if (first := Path(str(files[0]))).suffix == ".pgen":
            options["files"] = [first.with_suffix(".pvar"), first.with_suffix(".psam")]
        for flag, value in zip(words[end::2], words[end + 1 :: 2], strict=True):
            head, *rest = str(flag).removeprefix("--").split("-")
            name = head + "".join(part.title() for part in rest)
            options[name] = float(str(value)) if name == "evalue" else value
        return Work(command, options)

    def in_package(self, output: Path, setting: Setting = ONCE_IN_NODE) -> list[str]:
        """The command that runs it there, and prints its seconds."""
        options = json.dumps(self.options, default=lambda path: {"path": str(path)})
        script = Path(__file__).with_name("package.mjs")
        return ["node", str(script), json.dumps(asdict(setting)), str(output), self.command, options]


class Recorded(Exception):
    """Ends a row before its first timed run. Its arguments are that run's."""


class Recorder(Bench):
    def ours(self, *args: object) -> NoReturn:
        raise Recorded(*args)


def words_of(row: Row, bench: Bench) -> tuple[object, ...]:
    """Makes a row's inputs, and gives its command line."""
    try:
        row.measure(Recorder(bench.seqlark, bench.seed, reuse_peers=True, scaling=False))
    except Recorded as recorded:
        return recorded.args
    raise ValueError(f"{row.name} does not run seqlark")


def natively(bench: Bench, words: tuple[object, ...]) -> float:
    """The package always draws a command's figure, so this does too."""
    help_text = subprocess.check_output([bench.seqlark, *Work.of(words).command.split(), "--help"], text=True)
    plot = ["--plot", bench.dir / "native.svg"] if "--plot <" in help_text else []
    flags: list[object] = ["--backend", "cpu", "--threads", 1, "--quiet", "-o", bench.dir / "native.out", *plot]
    return timed(bench.seqlark, *words, *flags).wall


def in_package(bench: Bench, work: Work, setting: Setting) -> tuple[float, float]:
    """Gives the seconds of the first run, and the median of the later ones."""
    output = bench.dir / "wasm.out"
    first, *later = map(float, subprocess.check_output(work.in_package(output, setting)).split())
    require(filecmp.cmp(bench.dir / "native.out", output, shallow=False), f"the output differs with {setting}")
    return first, statistics.median(later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="names, or their starts; by default all")
    parser.add_argument("--seqlark", type=Path, default=Path("target/release/seqlark"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--chromium", type=int, nargs="+", default=[], help="also run there, on these threads")
    args = parser.parse_args()
    bench = Bench(args.seqlark.resolve(), args.seed, reuse_peers=False, scaling=False)
    settings = [Setting(again_s=AGAIN_S), *(Setting("chromium", threads, AGAIN_S) for threads in args.chromium)]
    for row in ROWS:
        if args.rows and not row.name.startswith(tuple(args.rows)):
            continue
        words = words_of(row, bench)
        native = natively(bench, words)
        for setting in settings:
            first, later = in_package(bench, Work.of(words), setting)
            print(
                f"{row.name}: native {native:.2f} s; {setting.place} on {setting.threads} threads {later:.2f} s, "
                f"{later / native:.1f}x; the first run {first / native:.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
