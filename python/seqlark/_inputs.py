"""Turns what is in memory into files of the formats that the core reads."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO, Protocol, TypeAlias, cast

from ._errors import SeqlarkError
from ._genotypes import Genotypes, as_text
from ._result import Result

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import ArrayLike

# A text of only so many letters or more is a sequence, unless a file has that name.
LETTERS = re.compile(r"[A-Za-z*-]{15,}")
SEQUENCE_OPTIONS = ("query", "queries", "database", "reference", "genome", "input")
BYTES_AT_A_TIME = 1 << 20


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...  # noqa: ANN401


class SequenceRecord(Protocol):
    """Such as Biopython's `SeqRecord`."""

    @property
    def id(self) -> str | None: ...
    @property
    def seq(self) -> object: ...


FilePath: TypeAlias = str | os.PathLike[str]
Sequences: TypeAlias = Mapping[str, object] | SequenceRecord | Iterable[SequenceRecord | tuple[str, str]]
Lines: TypeAlias = Iterable[str | int | tuple[object, ...]]
Input: TypeAlias = FilePath | bytes | IO[Any] | Result | Genotypes | ArrowStream | Sequences | Lines
"""A path, a file's bytes, an open file, an earlier result, genotypes, a data frame, sequences or a list."""


class Files:
    """Temporary files, under names that messages can show."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths: dict[str, str] = {}

    def add(self, name: str) -> Path:
        path = self.folder / str(len(self.paths))
        self.paths[name] = str(path)
        return path

    def name_all(self, option: str, value: Any) -> list[str]:  # noqa: ANN401
        """Gives the names of an option that takes several files."""
        if _is_one_file(value):
            return [self.name(option, value)]
        items = list(value)
        if items and all(_is_sequence(item) for item in items):
            return [self.name(option, value if _is_pandas_series(value) else items)]
        return [self.name(f"{option} {number}", item) for number, item in enumerate(items, 1)]

    def name(self, option: str, value: Any) -> str:  # noqa: ANN401
        """Gives the name by which the core finds an input."""
        if isinstance(value, Result) and isinstance(value._content, Path):
            value = value._content
        if isinstance(value, os.PathLike) or isinstance(value, str) and not _is_content(value):
            return os.fsdecode(value)
        with self.add(f"<{option}>").open("wb") as file:
            _write(option, value, file)
        return f"<{option}>"


def _is_content(text: str) -> bool:
    return "\n" in text or _is_sequence(text)


def _is_sequence(item: object) -> bool:
    if isinstance(item, str):
        return LETTERS.fullmatch(item) is not None and not os.path.exists(item)
    return isinstance(item, tuple) or _is_biopython(item)


def _is_biopython(value: object) -> bool:
    """Whether it is a record or a `Seq`. Both can be iterated, letter by letter."""
    return (hasattr(value, "seq") or hasattr(value, "reverse_complement")) and not hasattr(value, "shape")


def _is_pandas_series(value: object) -> bool:
    return hasattr(value, "dtype") and hasattr(value, "items")


def _is_frame(value: object) -> bool:
    is_one_column = hasattr(value, "dtype") or hasattr(value, "num_chunks")
    return hasattr(value, "columns") or hasattr(value, "__arrow_c_stream__") and not is_one_column


def is_genotypes(value: object) -> bool:
    return isinstance(value, Genotypes) or len(getattr(value, "shape", ())) > 1 and not _is_frame(value)


def _is_one_file(value: object) -> bool:
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | io.IOBase)
    return not is_collection or _is_frame(value) or is_genotypes(value) or _is_biopython(value)


def _write(option: str, value: Any, file: BinaryIO) -> None:  # noqa: ANN401
    if isinstance(value, Result):
        file.write(cast(bytes, value._content))
    elif isinstance(value, bytes):
        file.write(value)
    elif isinstance(value, io.IOBase):
        while part := cast(IO[Any], value).read(BYTES_AT_A_TIME):
            file.write(part.encode() if isinstance(part, str) else part)
    elif is_genotypes(value):
        (value if isinstance(value, Genotypes) else Genotypes(cast("ArrayLike", value)))._write(file)
    elif _is_frame(value):
        _write_frame(option, value, file)
    elif isinstance(value, Mapping) or _is_pandas_series(value) and _takes_sequences(option):
        _write_items(option, value.items(), file)
    elif isinstance(value, str) and not _is_sequence(value):
        file.write(value.encode())
    elif isinstance(value, str) or _is_biopython(value):
        _write_fasta([value], file)
    elif isinstance(value, Iterable):
        _write_items(option, value, file)
    else:
        raise TypeError(f"{option} must be a path, sequences, genotypes or a data frame, not {type(value).__name__}")


def _takes_sequences(option: str) -> bool:
    """One of an option's several files has its number after the option's name."""
    return option.split()[0] in SEQUENCE_OPTIONS


def _write_items(option: str, items: Iterable[Any], file: BinaryIO) -> None:
    """Each item is a line of a list, and a tuple has the line's cells, except where the option takes sequences."""
    rest = iter(items)
    for first in rest:
        if _takes_sequences(option) and _is_sequence(first):
            _write_fasta(chain([first], rest), file)
        else:
            lines = (item if isinstance(item, tuple | list) else [item] for item in chain([first], rest))
            file.writelines(("\t".join(map(as_text, cells)) + "\n").encode() for cells in lines)


def _write_fasta(records: Iterable[Any], file: BinaryIO) -> None:
    """A sequence without a name gets its number, from 0."""
    for number, record in enumerate(records):
        if isinstance(record, tuple) and len(record) == 2:
            name, letters = record
        else:
            name, letters = getattr(record, "id", number), record
        letters = getattr(letters, "seq", letters)
        if not isinstance(letters, str | bytes) and not _is_biopython(letters):
            raise SeqlarkError(f"the sequence {name!r} must be letters, not {type(letters).__name__}.")
        name, letters = as_text(name), as_text(letters)
        if "\n" in name or ">" in letters:
            raise SeqlarkError(f"the sequence {name!r} has a line break in its name, or a > among its letters.")
        file.write(f">{name}\n{letters}\n".encode())


def _write_frame(option: str, frame: object, file: BinaryIO) -> None:
    """Writes tab-separated text."""
    import pyarrow as pa
    import pyarrow.csv

    table = _from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)
    file.write(("\t".join(table.column_names) + "\n").encode())
    texts = [column.cast(pa.large_string()).fill_null("NA") for column in table.columns]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    try:
        pyarrow.csv.write_csv(pa.Table.from_arrays(texts, table.column_names), file, options)
    except pa.ArrowInvalid as error:
        raise SeqlarkError(f"{option} has a cell with a tab, a line break or a quotation mark.") from error


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    """The index comes first, as in `to_csv`, if it has a name or labels a square matrix."""
    import pyarrow as pa

    if any(frame.index.names):
        frame = frame.reset_index()
    elif frame.index.equals(frame.columns) and frame.index.inferred_type == "string":
        frame = frame.reset_index(names="")
    # Arrow has no type for paths, or for numbers that are mixed with text.
    objects = {name: "string" for name, kind in frame.dtypes.items() if kind == "object"}
    return pa.Table.from_pandas(frame.astype(objects), preserve_index=False)
