"""The grid of text cells that every table is read into, and the limits on its size."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from graphinfer.io._receipt import Ledger

MAX_BYTES = 250_000_000
MAX_ROWS = 5_000_000
MAX_CELLS = 30_000_000

FOOTNOTE = re.compile(r"(?i)(sources?|notes?):(?!\S)")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty. Cell (i, j) holds ``texts[codes[i, j]]``, and code 0 is blank.

    Equal texts have equal codes, so each distinct text is cleaned and converted only once.
    """

    ledger: Ledger
    codes: np.ndarray
    texts: np.ndarray
    lines: np.ndarray  # where each row stands in the file
    separator: str | None = None  # None in a workbook
    sheet: str = ""
    comment: Sequence[str] = ()  # the cells of the last comment above the first row
    exact: set[str] = field(default_factory=set)  # fractions that a workbook stored as numbers

    def row(self, index: int | np.integer) -> list[str]:
        return self.texts[self.codes[index]].tolist()

    def rows(self, which: Any) -> "Grid":
        return replace(self, codes=self.codes[which], lines=self.lines[which])


def clean(text: str) -> str:
    """Remove the differences that nobody can see: outer spaces, and how an accent is stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return text.strip()


def check_size(ledger: Ledger, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ledger.error(
            f"it holds more than the limit of {limit:,} {unit}. "
            "Keep only the rows and columns that the analysis needs."
        )


def _factorize(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Number the distinct cells. Fixed-width bytes are compared as whole numbers, 8 at a time."""
    if cells.dtype == object:
        codes, texts = pd.factorize(cells)
        return codes, texts.tolist()
    first, *others = cells.view(np.uint64).reshape(len(cells), -1).T
    codes = pd.factorize(first)[0]
    for word in filter(np.any, others):
        longer = np.flatnonzero(word)
        pairs = codes[longer] << 32 | pd.factorize(word[longer])[0]
        codes[longer] = codes.max() + 1 + pd.factorize(pairs)[0]
    examples = np.full(codes.max() + 1, -1)
    examples[codes] = np.arange(len(codes))
    used = examples >= 0
    padded = cells[examples[used]].view(np.uint8).reshape(-1, cells.itemsize)
    kept = padded > 0
    kept[:-1, -1] = True  # Every cell ends in a NUL. One is kept to split at.
    return (np.cumsum(used) - 1)[codes], padded[kept].tobytes().decode().split("\0")


def make_grid(ledger: Ledger, cells: np.ndarray, **details: Any) -> Grid:
    """Clean an array of cells, and leave out its empty rows and its empty outer columns."""
    codes, raw = _factorize(cells.ravel())
    codes, joined = codes.reshape(cells.shape), "".join(raw)
    lines = np.arange(1, len(cells) + 1)
    if details.get("separator") is not None and "\n" in joined:
        breaks = np.array([text.count("\n") for text in raw])[codes].sum(axis=1)
        lines += np.cumsum(breaks) - breaks
        ledger.note(f"a quoted cell runs over several lines, from line {lines[breaks > 0][0]}")
    cleaned = list(map(str.strip if joined.isascii() else clean, raw))
    texts = np.fromiter(chain([""], cleaned), object, len(raw) + 1)
    if cleaned != raw:
        merged, texts = pd.factorize(texts)
        codes = merged[codes + 1]
    else:
        codes += 1
        if not all(raw):
            codes[codes == raw.index("") + 1] = 0
    codes = codes.astype(np.int32)
    if not codes.all():
        filled, columns = codes.any(axis=1), np.flatnonzero(codes.any(axis=0))
        span = slice(columns[0], columns[-1] + 1) if len(columns) else slice(0)
        codes, lines = codes[filled, span], lines[filled]
    return Grid(ledger, codes, texts, lines, **details)
