"""Genotypes in a NumPy array, which a run reads as VCF."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

from ._errors import SeqlarkError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

# Dosages are kept to this many parts of an allele.
DOSAGE_STEPS = 10_000
CELLS_AT_A_TIME = 1 << 20


@dataclass
class Genotypes:
    """An array of genotypes with what is known of its variants and samples.

    Each argument after `values` has an item for each variant, except `samples`. One text serves all variants.

    Args:
        values: A row for each variant and a column for each sample, with the number of ALT alleles from 0 to 2.
            Fractions are dosages. With a third axis, it has each sample's two alleles as 0 or 1.
            A missing value is a negative whole number, NaN or masked.
        positions: They count from 1, and ascend within a contig. By default they are 1, 2, 3 and so on.
        ids: By default a variant's ID is the number of its row, from 0.
        phased: Whether the third axis has the two haplotypes.
    """

    values: ArrayLike
    positions: Collection[int] | None = None
    _: KW_ONLY
    contigs: str | int | Collection[str | int] = "1"
    ids: Collection[str] | None = None
    ref: str | Collection[str] = "A"
    alt: str | Collection[str] = "C"
    samples: Collection[str] | None = None
    phased: bool = False

    def _write(self, file: BinaryIO) -> None:
        import numpy as np

        values: np.ma.MaskedArray[Any, Any] = np.ma.asarray(_without_pandas_na(self.values))
        if values.ndim < 2 or values.shape[2:] not in [(), (2,)] or values.dtype.kind not in "biuf":
            raise SeqlarkError("genotypes must be numbers, in the shape (variants, samples) or (variants, samples, 2).")
        if self.phased and values.ndim == 2:
            raise SeqlarkError("phased genotypes must have the shape (variants, samples, 2).")
        variants, samples = values.shape[:2]
        step = max(1, CELLS_AT_A_TIME // max(samples, 1))
        parts = [values[start : start + step] for start in range(0, variants, step)]
        has_dosages = values.dtype.kind == "f" and any((_filled(part) % 1 != 0).any() for part in parts)
        if has_dosages and values.ndim == 3:
            raise SeqlarkError("an allele must be 0 or 1. Give dosages in the shape (variants, samples).")
        names = _texts("samples", range(samples) if self.samples is None else self.samples, samples)
        headings = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *names]
        file.write(("##fileformat=VCFv4.3\n" + "\t".join(headings) + "\n").encode())
        sites = zip(
            _texts("contigs", self.contigs, variants),
            _texts("positions", range(1, variants + 1) if self.positions is None else self.positions, variants),
            _texts("ids", range(variants) if self.ids is None else self.ids, variants),
            _texts("ref", self.ref, variants),
            _texts("alt", self.alt, variants),
            strict=True,
        )
        cells = np.array(self._cells(has_dosages, values.ndim), "S")
        for part in parts:
            for row, site in zip(cells[_codes(_filled(part), has_dosages)], sites, strict=False):
                start = "\t".join([*site, ".", ".", ".", "DS" if has_dosages else "GT"])
                file.write(start.encode() + row.tobytes().replace(b"\0", b"") + b"\n")

    def _cells(self, has_dosages: bool, axes: int) -> list[str]:
        """Gives the text of each of the `_codes`."""
        if has_dosages:
            return ["\t.", *(f"\t{step / DOSAGE_STEPS:g}" for step in range(2 * DOSAGE_STEPS + 1))]
        if axes == 2:
            return ["\t./.", "\t0/0", "\t0/1", "\t1/1"]
        return [f"\t{first}{'|' if self.phased else '/'}{second}" for first in ".01" for second in ".01"]


def _without_pandas_na(values: Any) -> Any:  # noqa: ANN401
    """NumPy would take a frame of pandas' nullable integers for objects."""
    is_nullable = hasattr(values, "columns") and any(hasattr(kind, "numpy_dtype") for kind in values.dtypes)
    return values.to_numpy(float, na_value=math.nan) if is_nullable else values


def _filled(values: np.ma.MaskedArray[Any, Any]) -> NDArray[np.float64]:
    """Gives -1 for each missing value."""
    import numpy as np

    numbers = np.ma.filled(values.astype(np.float64), -1)
    if (numbers > (2 if values.ndim == 2 else 1)).any():
        raise SeqlarkError("a genotype has over two ALT alleles, or an allele is over 1. Make missing values negative.")
    if (numbers[numbers < 0] % 1 != 0).any():
        raise SeqlarkError("a genotype is a negative fraction. Give counts or dosages that are not centred or scaled.")
    return np.where(numbers >= 0, numbers, -1)


def _codes(numbers: NDArray[np.float64], has_dosages: bool) -> NDArray[np.intp]:
    import numpy as np

    codes = np.where(numbers < 0, 0, np.rint(numbers * (DOSAGE_STEPS if has_dosages else 1)) + 1).astype(np.intp)
    return codes if numbers.ndim == 2 else 3 * codes[..., 0] + codes[..., 1]


def as_text(item: object) -> str:
    """Arrays from HDF5 and Zarr hold their names as bytes."""
    return item.decode() if isinstance(item, bytes) else str(item)


def _as_cell(item: object) -> str:
    """pandas turns a column of whole numbers into floats if one is missing."""
    if isinstance(item, float) and item.is_integer():
        return str(int(item))
    return "." if item is None or isinstance(item, float) and math.isnan(item) else as_text(item)


def _texts(name: str, given: str | int | Collection[object], count: int) -> list[str]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given] * count
    texts = [_as_cell(item) for item in items]
    if len(texts) != count:
        message = f"{name} has {len(texts)} items for {count}. The genotypes need a row for each variant."
        raise SeqlarkError(message)
    if any("\t" in text or "\n" in text for text in texts):
        raise SeqlarkError(f"{name} has an item with a tab or a line break.")
    return texts
