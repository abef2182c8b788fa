"""What a command's function returns.

NumPy and PyArrow are imported where they are used, so that the `seqlark` command starts without them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import SeqlarkError

if TYPE_CHECKING:
    from os import PathLike

    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import DTypeLike, NDArray

BINARY_NAME = re.compile(r"\.(npy|bin)(\.b?gz)?$", re.IGNORECASE)


class Figure(str):
    """The text of an SVG figure. Jupyter shows it as a picture."""

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the figure to a file."""
        Path(path).write_text(self, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return str(self)


class OutputFile:
    """A file that the caller named for a run's output. A later run may write to the same name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stamp = self._read_stamp()

    def unchanged_path(self) -> Path:
        if self._read_stamp() != self.stamp:
            message = f"{self.path} has changed since this result was written to it. Give each run its own output."
            raise SeqlarkError(message, file=str(self.path))
        return self.path

    def _read_stamp(self) -> tuple[int, int, int] | None:
        status = self.path.stat() if self.path.is_file() else None
        return status and (status.st_ino, status.st_size, status.st_mtime_ns)


@dataclass(eq=False, repr=False)
class Result:
    """A command's output, report and figure. A table is an Arrow stream, which can be read any number of times."""

    report: dict[str, Any]
    """The account of the run, as `--report` writes it."""
    figure: Figure | None
    """The command's figure, if it has one."""
    _content: pa.Buffer | OutputFile
    """The bytes that the command line would write, or the file that the caller named for them."""
    _table: pa.Buffer | None
    """The rows in Arrow's stream format."""

    def batches(self) -> pa.RecordBatchReader:
        """Reads the table a few megabytes at a time."""
        import pyarrow as pa

        if self._table is None:
            message = f"this result of {self.report['command']} holds no table. Use text(), or the output's file."
            raise SeqlarkError(message)
        return pa.ipc.open_stream(self._table)

    def to_arrow(self) -> pa.Table:
        """Gives the whole table. Each field's metadata has its description."""
        return self.batches().read_all()

    def to_pandas(self) -> pd.DataFrame:
        """Gives the whole table as a data frame."""
        return self.to_arrow().to_pandas()

    def text(self) -> str:
        """Gives what the command line would write, such as SAM or Newick."""
        try:
            return bytes(self).decode()
        except UnicodeDecodeError as error:
            raise SeqlarkError(f"this result of {self.report['command']} is not text. Use bytes(result).") from error

    def __bytes__(self) -> bytes:
        with self._open() as stream:
            return bytes(stream.read())

    def _open(self) -> pa.NativeFile:
        import pyarrow as pa

        if not isinstance(self._content, OutputFile):
            return pa.input_stream(self._content)
        path = self._content.unchanged_path()
        return pa.input_stream(path, compression="gzip" if path.suffix.lower() in (".gz", ".bgz") else None)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.batches().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<{self.report['command']}: {self.report['summary']}>"

    def _repr_svg_(self) -> str | None:
        return self.figure and str(self.figure)


@dataclass(eq=False, repr=False)
class MatrixResult(Result):
    """The result of `dist` or `ld.matrix`. `numpy.asarray` takes it as it is."""

    _variants: pa.Buffer | None

    @property
    def variants(self) -> pd.DataFrame:
        """For `ld.matrix`, the variant of each row, with its z-score if there are summary statistics."""
        return Result(self.report, None, self._content, self._variants).to_pandas()

    @property
    def names(self) -> list[str]:
        """The name of each row and column."""
        if self._table is None:
            return list(Result(self.report, None, self._content, self._variants).to_arrow()["ID"].to_pylist())
        # PHYLIP pads its names with spaces.
        return [field.name.rstrip(" ") for field in self._square_fields()]

    def to_numpy(self) -> NDArray[np.floating[Any]]:
        """Gives the square matrix. A missing value is NaN."""
        import numpy as np

        if self._is_binary():
            with self._open() as stream:
                content = stream.read_buffer()
            side, kind = len(self.names), np.dtype("<f4" if self.report["options"]["format"] == "f32" else "<f8")
            # NumPy's header, if there is one, comes before the values.
            values = np.frombuffer(content, kind, offset=content.size - side * side * kind.itemsize)
            return values.reshape(side, side).copy()
        side = len(list(self._square_fields()))
        return np.column_stack([column.to_numpy() for column in self.to_arrow().columns[-side:]]).astype(np.float64)

    def batches(self) -> pa.RecordBatchReader:
        import pyarrow as pa

        if self._is_binary():
            return pa.Table.from_arrays(list(self.to_numpy().T), self.names).to_reader()
        return super().batches()

    def to_pandas(self) -> pd.DataFrame:
        """Gives a square matrix with its names as the index and the columns, and any other table as it is."""
        import pandas as pd

        if not self._is_square():
            return super().to_pandas()
        return pd.DataFrame(self.to_numpy(), index=self.names, columns=self.names, copy=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        matrix = self.to_numpy()
        return matrix if dtype is None else matrix.astype(dtype, copy=False)

    def _is_binary(self) -> bool:
        if self._table is not None or self._variants is None:
            return False
        # With `keep_table=False`, a matrix of text has no table either.
        given, name = self.report["options"]["format"], self.report["options"]["output"] or ""
        return bool(given != "text" if given else BINARY_NAME.search(name))

    def _is_square(self) -> bool:
        return self._variants is not None or self.batches().schema.names[0] == ""

    def _square_fields(self) -> Iterator[pa.Field]:
        if not self._is_square():
            raise SeqlarkError("this result is a list, and not a matrix. Use to_pandas().")
        # Distances come after a column of their rows' names, whose own name is empty.
        return (field for field in self.batches().schema if field.name)
