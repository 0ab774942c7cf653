"""Numbers as people write them, with either decimal mark and with thousands marks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import nan

import numpy as np

from graphinfer.io._grid import Grid
from graphinfer.io._headers import NUMERAL, plain
from graphinfer.io._options import Options
from graphinfer.io._receipt import ReadError
from graphinfer.io._table import Table

MISSING = {"", "-", "–", ".", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
_OTHER = {".": ",", ",": "."}
_WORD = {".": "point", ",": "comma"}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1.200 is 1.2 or 1200
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_NOT_AMOUNTS = re.compile(
    r".*(id|key|code|year|month|week|day|date|time|stamp|period|wave|index)|age|ct|row|unnamed\d*"
    r"|(sample|case|lab|batch|lot|invoice|permit|tag|animal|ref)(no|nr|number)|zip|lat.*|lon.*|x|y"
)


def _number(text: str, decimal: str) -> float:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if _OTHER[decimal] not in text and "_" not in text:
        try:
            return float(text if decimal == "." else text.replace(",", "."))
        except ValueError:
            pass
    if _GROUPED[decimal].fullmatch(text):
        return float(re.sub(rf"[{_OTHER[decimal]} '’]", "", text).replace(",", "."))
    return nan


def _read(texts: Sequence[str], decimal: str, grid: Grid) -> np.ndarray:
    values = None
    if decimal == "." and "_" not in "".join(texts):
        with suppress(ValueError):  # Nearly every large file holds plain numbers alone.
            values = np.fromiter(map(float, texts), float, len(texts))
    if values is None:
        marks = ["." if text in grid.exact else decimal for text in texts]
        values = np.fromiter(map(_number, texts, marks), float, len(texts))
    return np.where(np.isfinite(values), values, nan)


def _settle(
    mark: str, texts: Sequence[str], grid: Grid, options: Options, whole: bool
) -> str | None:
    """Return the decimal mark of a column in which every ``mark`` could be of either kind."""
    if chosen := options.get("decimal") or _OTHER.get(options.get("thousands") or ""):
        return chosen
    if grid.separator == "," and mark == ",":
        return "."
    clear = (t for t in grid.texts[:100_000] if t not in grid.exact and not _EITHER.fullmatch(t))
    shown = {found[1] for text in clear if (found := re.fullmatch(r"-?\d+([.,])\d+", text))}
    if shown == {_OTHER[mark]}:
        return _OTHER[mark]
    if whole and mark == "," and grid.separator != ";" and not shown:
        return "." if any(map(str.isdecimal, texts)) else None  # 950 beside 1,200
    if not whole and (shown == {mark} or (mark == "." and grid.separator != ";")):
        return mark
    return None


def parse(
    texts: Sequence[str], codes: np.ndarray, grid: Grid, options: Options, *, whole: bool = False
) -> np.ndarray:
    """Convert distinct texts that share a decimal mark, giving NaN for what is no finite number.

    ``codes`` holds, for each row of the grid, the position of its text or texts.
    """

    def marked(marks: str = ".,") -> Iterator[str]:
        found = (text for text in texts if marks[0] in text or marks[-1] in text)
        return (text for text in found if text not in grid.exact and NUMERAL.fullmatch(text))

    values, decimal = _read(texts, ".", grid), "."
    first = next(marked(), None)
    if first and all(map(_EITHER.fullmatch, marked())):
        if not (settled := _settle("," if "," in first else ".", texts, grid, options, whole)):
            raise _ambiguous(first, np.argwhere(codes == texts.index(first))[0, 0], grid, options)
        decimal = settled
    elif np.isnan(values).any():
        failures = {".": np.isnan(values), ",": np.isnan(_read(texts, ",", grid))}
        decimal = min(failures, key=lambda mark: failures[mark][codes].sum())
    if decimal == ",":
        values = _read(texts, ",", grid)
    for mark, kind in ((decimal, "decimal"), (_OTHER[decimal], "thousands")):
        if (mark, kind) != (".", "decimal") and mark in "".join(texts) and any(marked(mark)):
            grid.ledger.note(f"{_WORD[mark]} read as {kind} mark")
    return values


def _ambiguous(text: str, row: int, grid: Grid, options: Options) -> ReadError:
    mark = "," if "," in text else "."
    return grid.ledger.error(
        f"{text!r} may be {text.replace(mark, '')}, with a thousands mark, or "
        f"{_number(text, mark):g}, with a decimal mark. "
        f"Say which with {options.advice(f'thousands={mark}', f'decimal={mark}')}.",
        grid.lines[row],
    )


def is_missing(texts: Sequence[str]) -> np.ndarray:
    return np.array([text.lower() in MISSING for text in texts], bool)


def numbers(
    table: Table, role: str, *, whole: bool = False, signed: bool = True, optional: bool = False
) -> np.ndarray:
    """Return a role's column as floats. Only an ``optional`` one may have gaps, which are NaN."""
    column = table.roles[role]
    inverse, texts = table.distinct(column)
    values = parse(texts, inverse, table.grid, table.options, whole=whole)[inverse]
    unread = np.isnan(values)
    if unread.any():
        missing = is_missing(texts)[inverse]
        table.refuse(
            unread & ~missing,
            column,
            "is not a number. Write it in digits, with the decimal mark of the other rows and any "
            "minus sign in front.",
        )
        if not optional:
            problem = "is a missing value, which is not zero. Fill it in or delete the row."
            table.refuse(missing, column, problem)
        table.ledger.count(missing.sum(), f"kept, with no {role}")
    if not signed:
        table.refuse(values < 0, column, "is negative. Correct it or delete the row.")
    if whole:
        table.refuse(values % 1 > 0, column, "is not a whole number. Correct or round it.")
        table.refuse(values > 1e12, column, "is too large for a count. Check the column.")
    return values


def check_overlooked(table: Table, role: str, meaning: str, *, only_zeros: bool = False) -> None:
    """Ask about a column of numbers under an unusual name, when ``role`` has no column."""
    if role in table.roles or role in table.options.columns:
        return
    for column in table.spare():
        name = table.names[column]
        if column in table.filtered or _NOT_AMOUNTS.fullmatch(plain(name)):
            continue
        texts = [text for text in table.distinct(column)[1] if text.lower() not in MISSING]
        if texts and all(map(NUMERAL.fullmatch, texts)):
            if not only_zeros or any(re.fullmatch(r"[-−].*|[0.,]+", text) for text in texts):
                raise table.ledger.error(
                    f"column {name!r} holds numbers ({texts[0]}, ...), which may be {meaning}. Say "
                    f"so or not with {table.options.advice(f'{role}={name}', f'{role}=none')}."
                )
