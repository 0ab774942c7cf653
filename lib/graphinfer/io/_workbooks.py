"""Workbooks: their sheets as grids, and the choice of a table's sheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from graphinfer._arguments import some, suggestion
from graphinfer.io._grid import MAX_BYTES, MAX_CELLS, Grid, check_size, make_grid
from graphinfer.io._options import Options
from graphinfer.io._receipt import Ledger


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheets(ledger: Ledger, raw: bytes) -> list[Grid]:
    """Return a workbook's sheets that are not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    exact: set[str] = set()

    def as_text(cell: Any) -> str:
        if isinstance(cell, float):
            if cell.is_integer():
                return str(int(cell))
            exact.add(str(cell))
        return str(getattr(cell, "value", cell)).replace("\0", "")

    grids = []
    try:
        if raw.startswith(b"PK"):
            _check_archive(ledger, raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            cells = np.array([list(map(as_text, row)) for row in rows], object, ndmin=2)
            place = Ledger(f"{ledger.name}, sheet {name!r}", "row")
            grids.append(make_grid(place, cells, sheet=name, exact=exact))
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ledger.error(
            f"this is not a workbook that can be opened ({error}). Save it again as xlsx or CSV, "
            "with no password."
        ) from None
    if not (grids := [grid for grid in grids if len(grid.lines)]):
        raise ledger.error("the workbook is empty. Export or save it again.")
    return grids


def _check_archive(ledger: Ledger, raw: bytes) -> None:
    """Apply the limits before any sheet is unpacked. One stray cell can make a sheet vast."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
        check_size(ledger, sum(part.file_size for part in parts), MAX_BYTES, "bytes unpacked")
        for part in parts:
            with archive.open(part) as file:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                reach = f"cells, since a sheet reaches to {(corner[1] + corner[2]).decode()}"
                check_size(ledger, width * int(corner[2]), MAX_CELLS, reach)


def pick(
    ledger: Ledger, grids: list[Grid], options: Options, *tests: Callable[[Grid], Any]
) -> Grid:
    """Choose a table's sheet: by option, or else by the first test that any sheet passes."""
    names = [grid.sheet for grid in grids]
    if (wanted := options.get("sheet")) and any(names):
        for grid in grids:
            if grid.sheet.strip().casefold() == wanted.casefold():
                return grid
        raise ledger.error(
            f"there is no sheet {wanted!r} among {some(names, 12)}.{suggestion(wanted, names)}"
        )
    passed = next((found for test in tests if (found := list(filter(test, grids)))), grids)
    if len(passed) != 1:
        raise ledger.error(
            f"it is not clear which sheet holds the {options.table}: "
            f"{some([grid.sheet for grid in passed], 12)}. "
            f"Name it with {options.advice('sheet=NAME')}."
        )
    return passed[0]
