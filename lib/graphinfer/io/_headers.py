"""Where a grid's header is, if it has one, and which columns its names stand for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphinfer._arguments import some
from graphinfer.io._grid import Grid
from graphinfer.io._options import Options
from graphinfer.io._receipt import ReadError

HEADER_ROWS = 50  # how far down a header is looked for
NUMERAL = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_PUNCTUATION = re.compile(r"[^\w\0]")
TOTAL = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum)(?:\W.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Schema:
    """The usual names of each role, best first. The sources and targets go in pairs."""

    names: Mapping[str, str]
    required: Sequence[str]

    @cached_property
    def words(self) -> frozenset[str]:
        """Every usual name of any role."""
        return frozenset(" ".join(self.names.values()).split())


def plain(name: str) -> str:
    """Reduce a column's name to its letters and digits, without a unit in brackets.

    Many names can be reduced at once, joined by NULs, which no cell holds.
    """
    name = unicodedata.normalize("NFKC", name).casefold()
    if "(" in name or "[" in name:
        name = re.sub(r"(?<=[^\0])[(\[][^\0\n]*[)\]](?![^\0])", "", name)
    return _PUNCTUATION.sub("", name).replace("_", "")


def named(header: Sequence[str], name: str) -> int | None:
    """Find the column that an option names, by its name or else by its number from 1."""
    for form in (str, plain):
        forms = list(map(form, header))
        if form(name) and form(name) in forms:
            return forms.index(form(name))
    return int(name) - 1 if name.isdecimal() and 0 < int(name) <= len(header) else None


def candidates(header: Sequence[str], schema: Schema, options: Options) -> dict[str, list[int]]:
    """List the columns that could play each role, best first."""
    chosen = {role: named(header, name) for role, name in options.columns.items()}
    found = {role: [column] for role, column in chosen.items() if column is not None}
    free = {j: plain(name) for j, name in enumerate(header) if j not in chosen.values()}
    present = schema.words.intersection(free.values())
    if not present:
        return found
    usual = {role: names.split() for role, names in schema.names.items() if role not in chosen}
    for pair in zip(usual.get("source", ()), usual.get("target", ()), strict=False):
        if present.issuperset(pair):
            usual["source"], usual["target"] = [pair[0]], [pair[1]]
            break
    for role, names in usual.items():
        met = dict.fromkeys(name for name in names if name in present)  # Pairs may share a name.
        if met:
            found[role] = [j for name in met for j in free if free[j] == name]
    return found


def find_header(grid: Grid, schema: Schema, options: Options) -> int | None:
    """Return the first row that names every required column. The last comment is row -1."""
    numbered = {role for role, name in options.columns.items() if name.isdecimal()}
    if options.get("header") == "no" or numbered >= set(schema.required):
        return None
    top = grid.codes[:HEADER_ROWS, :500]
    names = plain("\0".join(grid.texts[top.ravel()].tolist())).split("\0")
    usual = Counter(at // top.shape[1] for at, name in enumerate(names) if name in schema.words)
    needed = len(schema.required) - len(options.columns)
    for index in [*(sorted(usual) if needed > 0 else range(len(top))), -1]:
        if index >= 0 and usual[index] < needed:  # As in nearly every row of data.
            continue
        cells = grid.row(index) if index >= 0 else grid.comment
        found = candidates(cells[:500], schema, options)
        if not found.keys() >= set(schema.required):
            continue
        if index < 0:
            return index if len(cells) == grid.codes.shape[1] else None
        if not _among_data(grid, index, [found[role][0] for role in schema.required], options):
            return index
    return None


def _among_data(grid: Grid, index: int, columns: list[int], options: Options) -> bool:
    """Say whether a row of usual names is really data, such as a tie between nodes i and j."""
    codes = grid.codes[: index + 5000]
    names, above, below = codes[index], codes[:index, columns], codes[index + 1 :]
    below = below[(below != names).any(axis=1)][:, columns]
    if index:
        return bool(np.isin([*above[above.all(axis=1)].ravel(), *names[columns]], below).any())
    if len(names) == len(columns) > 1 and np.isin(names, below).all() and not options.get("header"):
        raise header_or_data(grid, options)
    return any(map(NUMERAL.fullmatch, grid.row(0))) and bool(np.isin(names[columns], below).any())


def header_or_data(grid: Grid, options: Options) -> ReadError:
    return grid.ledger.error(
        f"the first row, {some(grid.row(0))}, may be a header or data. "
        f"Say which with {options.advice('header=yes', 'header=no')}.",
        grid.lines[0],
    )


def below_titles(grid: Grid) -> int:
    """Return the first row that is no title: a lone text that the table does not use again."""
    for index, row in enumerate(grid.codes[:HEADER_ROWS]):
        filled = row[row > 0]
        if len(filled) > 1 or len(row) == 1 or (grid.codes[index + 1 :] == filled[0]).any():
            return index
    return 0


def starts_with_header(grid: Grid, options: Options, ids: Collection[str] = ()) -> bool:
    """Say whether a first row with unfamiliar names is a header, or ask."""
    if options.get("header"):
        return options.get("header") == "yes"
    if any(not name.isdecimal() and name.lower() != "none" for name in options.columns.values()):
        return True
    first, rest = grid.row(0), grid.codes[1:]
    words = [
        code for code, cell in zip(grid.codes[0], first, strict=True) if not NUMERAL.fullmatch(cell)
    ]
    if not first[0]:
        return True
    if not (any(words) and len(rest)) or first[0] in ids:
        return False
    if any((rest == code).any() for code in words if code):
        return False
    shapes = {re.sub(r"\d+", "0", cell) for cell in (first[0], grid.row(1)[0])}
    if len(shapes) == 1 and re.findall(r"\d+", " ".join(first[:2])) != ["1", "2"]:
        return False  # P7 above P9 is an id, but Gene1 beside Gene2 may be a column's name.
    if len(words) == len(first):
        for name, column in zip(first, grid.texts[rest[:HEADER_ROWS]].T, strict=True):
            if name and any(column) and all(NUMERAL.fullmatch(cell) for cell in column if cell):
                return True
    raise header_or_data(grid, options)
