"""Runs a command for its function.

The output waits in temporary files, which are mapped into memory and deleted when the run ends. So a result of any
size takes memory only while it is read, and its disk space is free again once it is dropped.
"""

from __future__ import annotations

import json
import math
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._errors import SeqlarkError, SeqlarkWarning
from ._inputs import Files, is_genotypes
from ._progress import ProgressLine
from ._result import Figure, MatrixResult, OutputFile, Result

if TYPE_CHECKING:
    import pyarrow as pa

Progress: TypeAlias = Callable[[str, float | None], object]

STANDARD_OUTPUT = "-"
ARROW_TYPES = {"text": "large_string", "integer": "int64", "float": "float64"}
# The frames between a warning and the user's call: `Listener.warn`, `_execute`, `run` and the command's function.
WARNING_LEVEL = 5


class Listener:
    """The native module calls these methods while a command runs."""

    def __init__(self, files: Files, stack: ExitStack, progress: Progress | None) -> None:
        self.files, self.stack, self.on_progress = files, stack, progress
        self.tables: dict[str, tuple[Path, pa.Schema, pa.RecordBatchStreamWriter]] = {}
        # Rows are written beside the analysis, which would otherwise wait for the file.
        self.writing_thread = ThreadPoolExecutor(1)
        self.writing: Future[None] | None = None

    def progress(self, stage: str, fraction: float | None) -> None:
        if self.on_progress:
            self.on_progress(stage, fraction)

    def warn(self, message: str) -> None:
        warnings.warn(message, SeqlarkWarning, stacklevel=WARNING_LEVEL)

    def start_table(self, output: str, fields: str) -> None:
        import pyarrow as pa

        schema = pa.schema(
            pa.field(field["name"], ARROW_TYPES[field["type"]], metadata={"description": field["description"]})
            for field in json.loads(fields)
        )
        path = self.files.add(f"<rows of {output}>")
        file = self.stack.enter_context(pa.OSFile(str(path), "wb"))
        self.tables[output] = path, schema, self.stack.enter_context(pa.ipc.new_stream(file, schema))
        # A run that fails must not close the file during a write.
        self.stack.callback(self.writing_thread.shutdown)

    def add_rows(self, output: str, columns: _native.Columns) -> None:
        import pyarrow as pa

        _, schema, writer = self.tables[output]
        arrays = [
            pa.Array.from_buffers(field.type, columns.rows, [pa.foreign_buffer(*at, columns) for at in buffers])
            for field, buffers in zip(schema, columns.buffers, strict=True)
        ]
        self.flush()
        self.writing = self.writing_thread.submit(writer.write_batch, pa.RecordBatch.from_arrays(arrays, schema=schema))

    def flush(self) -> None:
        if self.writing:
            self.writing.result()


def run(command: str, arguments: dict[str, Any], inputs: dict[str, bool], lists: list[str], has_figure: bool) -> Any:  # noqa: ANN401
    """`inputs` says of each option that takes a file whether it takes several. `lists` are the lists of words."""
    options = {name: value for name, value in arguments.items() if value is not None}
    progress, keeps_table = options.pop("progress", None), options.pop("keep_table")
    for name, value in options.items():
        if name in lists:
            is_one = isinstance(value, str) or not isinstance(value, Iterable)
            options[name] = str(value).split(",") if is_one else list(map(str, value))
        elif isinstance(value, str | os.PathLike) and os.fspath(value).startswith("~/"):
            options[name] = os.path.expanduser(value)
        elif isinstance(value, float) and not math.isfinite(value):
            raise SeqlarkError(f"{name} is {value}, but must be a finite number.")
    prefix, parent = "seqlark-", options.get("tmp_dir")
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as folder:
        files = Files(command, Path(folder))
        for name in inputs.keys() & options.keys():
            options[name] = (files.name_all if inputs[name] else files.name)(name, options[name])
        main = os.fspath(options.get("output", STANDARD_OUTPUT))
        content = files.add(main) if main == STANDARD_OUTPUT else Path(main).absolute()
        # A figure shows the whole result, so a shard has none.
        if has_figure and "shard" not in options:
            options.setdefault("plot", files.folder / "figure.svg")
        variants = _name_variants(options, main, files) if command == "ld matrix" else None
        wanted = [main] * keeps_table + ([variants] if variants else [])
        report, tables = _execute(command, options, files, wanted, progress)
        if variants and is_genotypes(arguments["input"]):
            _warn_of_skipped_rows(report)
        figure = Figure(Path(options["plot"]).read_text("utf-8")) if "plot" in options else None
        parts = report, figure, _mapped(content) if main == STANDARD_OUTPUT else OutputFile(content), tables.get(main)
        return MatrixResult(*parts, tables.get(variants or "")) if command in ("dist", "ld matrix") else Result(*parts)


def _name_variants(options: dict[str, Any], main: str, files: Files) -> str | None:
    """Gives the name of a matrix's list of variants. A matrix that goes to no file is not made as text."""
    if "tasks" in options:
        return None
    if main != STANDARD_OUTPUT:
        return os.fsdecode(options.get("vars", f"{main}.vars"))
    options.setdefault("format", "npy")
    return os.fsdecode(options.setdefault("vars", files.folder / "vars"))


def _warn_of_skipped_rows(report: dict[str, Any]) -> None:
    """A user would otherwise take the rows of the matrix for those of the array of genotypes."""
    if skipped := ", ".join(f"{count} {reason}" for reason, count in report["records"]["skipped"].items()):
        message = f"the matrix lacks some of the array's variants: {skipped}. Its `names` list the others."
        report["warnings"].append(message)
        warnings.warn(message, SeqlarkWarning, stacklevel=WARNING_LEVEL - 1)


def _execute(
    command: str, options: dict[str, Any], files: Files, tables: list[str], progress: Progress | None
) -> tuple[dict[str, Any], dict[str, pa.Buffer]]:
    with ExitStack() as stack:
        if progress is None and not options["quiet"] and ProgressLine.has_viewer():
            progress = line = ProgressLine(command)
            stack.callback(line.show, "")
        listener = Listener(files, stack, progress)
        report = _native.run(command, json.dumps(options, default=_plain), files.paths, tables, listener)
    return json.loads(report), {name: _mapped(path) for name, (path, _, _) in listener.tables.items()}


def _plain(value: object) -> object:
    """Gives JSON a path, a number of NumPy's, or any collection."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Iterable):
        return list(value)
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"no option takes {type(value).__name__}")


def _mapped(path: Path) -> pa.Buffer:
    import pyarrow as pa

    with pa.memory_map(str(path)) as file:
        return file.read_buffer()
