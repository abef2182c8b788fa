"""Turns what is in memory into files of the formats that the core reads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, BinaryIO, Protocol, TypeAlias, cast

from ._errors import SeqlarkError
from ._genotypes import Genotypes, as_text
from ._result import OutputFile, Result

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import ArrayLike

# Such a text is a sequence, unless a file has that name. Names of files and folders seldom look so.
SEQUENCE = re.compile(r"[ACGTUNacgtun-]{15,}|[A-Z*]{15,}")
# Beside a sequence, such a text is one too.
LETTERS = re.compile(r"[A-Za-z*\s-]*")
SEQUENCE_OPTIONS = ("query", "queries", "database", "reference", "genome")
COMMANDS_OF_SEQUENCES = ("dist", "tree", "ebwt", "identify")
# Polars and PyArrow make up these names for a table without a header.
AUTOMATIC_HEADING = re.compile(r"(column_|f)\d+")
MAX_NAME_LENGTH = 255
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

    def __init__(self, command: str, folder: Path) -> None:
        self.command, self.folder = command, folder
        self.paths: dict[str, str] = {}

    def add(self, name: str) -> Path:
        path = self.folder / str(len(self.paths))
        self.paths[name] = str(path)
        return path

    def name_all(self, option: str, value: Any) -> list[str]:  # noqa: ANN401
        """Gives the names of an option that takes several files."""
        takes_sequences = self._takes_sequences(option)
        if takes_sequences and isinstance(value, Mapping) and all(isinstance(one, Mapping) for one in value.values()):
            return [self._store(option, _one_word(name) + ".fa", records) for name, records in value.items()]
        if takes_sequences and _maps_names_to_paths(value):
            return [self._rename(_one_word(name) + ".fa", path) for name, path in value.items()]
        if _is_one_file(value):
            return [self.name(option, value)]
        items = list(value)
        if takes_sequences and _are_sequences(items):
            return [self.name(option, value if _is_pandas_series(value) else items)]
        if items and all(isinstance(item, tuple | list) for item in items) and not takes_sequences:
            return [self.name(option, items)]
        return [self.name(f"{option} {number}", item) for number, item in enumerate(items, 1)]

    def name(self, option: str, value: Any) -> str:  # noqa: ANN401
        """Gives the name by which the core finds an input."""
        if isinstance(value, Result) and isinstance(value._content, OutputFile):
            value = value._content.unchanged_path()
        is_content = isinstance(value, str) and ("\n" in value or self._takes_sequences(option) and _is_sequence(value))
        if isinstance(value, os.PathLike | str) and not is_content:
            return os.path.expanduser(os.fsdecode(value))
        return self._store(option, f"<{option}>", value)

    def _rename(self, name: str, path: Any) -> str:  # noqa: ANN401
        """The core names a genome after its file."""
        if name in self.paths:
            raise SeqlarkError(f"two genomes have the name {name.removesuffix('.fa')!r}.")
        if not isinstance(path, str | os.PathLike) or not os.path.exists(os.path.expanduser(path)):
            raise SeqlarkError(f"there is no file {str(path)[:MAX_NAME_LENGTH]!r}.", code="read")
        self.paths[name] = os.path.expanduser(os.fsdecode(path))
        return name

    def _store(self, option: str, name: str, value: object) -> str:
        if not isinstance(value, Result):
            self._check_kind(option, value)
        with self.add(name).open("wb") as file:
            _write(option, value, file, self._takes_sequences(option))
        return name

    def _takes_sequences(self, option: str) -> bool:
        """One of an option's several files has its number after the option's name."""
        option = option.split()[0]
        return option in SEQUENCE_OPTIONS or option == "input" and self.command in COMMANDS_OF_SEQUENCES

    def _check_kind(self, option: str, value: object) -> None:
        """The core's message would be about a file that the user never saw."""
        takes_genotypes = self.command.startswith("ld ") and option.startswith("input")
        if takes_genotypes and (_is_frame(value) or isinstance(value, list)):
            raise SeqlarkError("give genotypes as a NumPy array, or as seqlark.Genotypes(values).")
        if is_genotypes(value) and not takes_genotypes and self.command != "identify":
            raise SeqlarkError(f"{option} cannot be an array. Give a data frame, with names for its rows and columns.")
        if _is_frame(value) and option.split()[0] in SEQUENCE_OPTIONS:
            raise SeqlarkError(f"{option} cannot be a data frame. Give a series from names to letters.")


def _is_sequence(item: object) -> bool:
    if isinstance(item, str):
        return SEQUENCE.fullmatch("".join(item.split())) is not None and not _names_file(item)
    return isinstance(item, tuple) or _is_biopython(item)


def _are_sequences(items: list[Any]) -> bool:
    """A missing value counts, so that it gets a sequence's error."""

    def may_be_one(item: object) -> bool:
        if isinstance(item, str):
            return LETTERS.fullmatch(item) is not None and not _names_file(item)
        return item is None or isinstance(item, float) or _is_sequence(item)

    return any(map(_is_sequence, items)) and all(map(may_be_one, items))


def _maps_names_to_paths(value: Any) -> bool:  # noqa: ANN401
    """The first value decides. No letter of a sequence is a slash."""
    if not (isinstance(value, Mapping) or _is_pandas_series(value) and value.index.inferred_type == "string"):
        return False
    _, first = next(iter(value.items()), (None, None))
    return isinstance(first, os.PathLike) or isinstance(first, str) and ("/" in first or _names_file(first))


def _names_file(text: str) -> bool:
    """A BLAST database is named without its files' endings."""
    endings = (".nin", ".pin", ".nal", ".pal")
    return len(text) <= MAX_NAME_LENGTH and any(os.path.exists(text + ending) for ending in ("", *endings))


def _one_word(name: object) -> str:
    """FASTA's names end at white space."""
    return "_".join(as_text(name).split())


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
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return (
        not is_collection or hasattr(value, "read") or _is_frame(value) or is_genotypes(value) or _is_biopython(value)
    )


def _write(option: str, value: Any, file: BinaryIO, takes_sequences: bool) -> None:  # noqa: ANN401
    if isinstance(value, Result):
        file.write(cast(bytes, value._content))
    elif isinstance(value, bytes):
        file.write(value)
    elif hasattr(value, "read"):
        while part := value.read(BYTES_AT_A_TIME):
            file.write(part.encode() if isinstance(part, str) else part)
    elif is_genotypes(value):
        (value if isinstance(value, Genotypes) else Genotypes(cast("ArrayLike", value)))._write(file)
    elif _is_frame(value):
        _write_frame(option, value, file)
    elif isinstance(value, Mapping) or _is_pandas_series(value) and takes_sequences:
        _write_items(value.items(), file, takes_sequences)
    elif isinstance(value, str) and not (takes_sequences and _is_sequence(value)):
        file.write(value.encode())
    elif isinstance(value, str) or _is_biopython(value):
        _write_fasta([value], file)
    elif isinstance(value, list) and takes_sequences and _are_sequences(value):
        _write_fasta(value, file)
    elif isinstance(value, Iterable):
        _write_items(value, file, takes_sequences)
    else:
        raise TypeError(f"{option} must be a path, sequences, genotypes or a data frame, not {type(value).__name__}")


def _write_items(items: Iterable[Any], file: BinaryIO, takes_sequences: bool) -> None:
    """Each item is a line of a list, and a tuple has the line's cells, except where the option takes sequences."""
    rest = iter(items)
    for first in rest:
        if takes_sequences and _is_sequence(first):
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
        name, letters = _one_word(name), as_text(letters)
        if ">" in letters:
            raise SeqlarkError(f"the sequence {name!r} has a > among its letters.")
        file.write(f">{name}\n{letters}\n".encode())


def _write_frame(option: str, frame: object, file: BinaryIO) -> None:
    """Writes tab-separated text."""
    import pyarrow as pa
    import pyarrow.csv

    if hasattr(frame, "reset_index"):
        whole = _with_index(cast("pd.DataFrame", frame))
        table, has_header = _from_pandas(whole), whole.columns.inferred_type != "integer"
    else:
        table = pa.table(frame)
        has_header = not all(map(AUTOMATIC_HEADING.fullmatch, table.column_names))
    if has_header:
        file.write(("\t".join(table.column_names) + "\n").encode())
    texts = [column.cast(pa.large_string()).fill_null("NA") for column in table.columns]
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    try:
        pyarrow.csv.write_csv(pa.Table.from_arrays(texts, table.column_names), file, options)
    except pa.ArrowInvalid as error:
        raise SeqlarkError(f"{option} has a cell with a tab, a line break or a quotation mark.") from error


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The index comes first, as in `to_csv`, if it has a name or labels a square matrix."""
    if any(name not in (None, "") for name in frame.index.names):
        return frame.reset_index()
    if frame.index.equals(frame.columns) and frame.index.inferred_type == "string":
        return frame.reset_index(names="")
    return frame


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    import pyarrow as pa

    # Arrow has no type for paths, or for numbers that are mixed with text.
    objects = {name: "string" for name, kind in frame.dtypes.items() if kind == "object"}
    return pa.Table.from_pandas(frame.astype(objects), preserve_index=False)
