"""`read_roster`: the students of a course."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from graphinfer.io import _files, _labels, _workbooks
from graphinfer.io._files import FilePath
from graphinfer.io._grid import Grid, check_size
from graphinfer.io._headers import Schema, below_titles, find_header, header_or_data
from graphinfer.io._options import Options, parse
from graphinfer.io._table import Table

MAX_STUDENTS = 2000
_CODED = re.compile(r"[\d@]")  # what an id holds and a name does not
# Words that head a column of names in some languages. The first row is then in doubt.
_HEADING = re.compile(
    r"(?i)(names?|naam|navn|namn)\b|\b((pr[eé])?noms?|(cog|sobre)?nome|nombres?|apellidos?)\b"
)
_NAMES = {
    "id": "studentid studentnumber studentno idnumber id sid userid username netid login email "
    "emailaddress",
    "name": "name fullname studentname student names students pupil pupils participant roster",
    "first": "firstname first givenname forename",
    "last": "lastname last surname familyname",
}
# Best first. A column that an option names comes before them all.
_IDENTITIES = (["id"], ["first", "last"], ["name"], ["last"], ["first"])


def read_roster(path: FilePath, *, options: Iterable[str] = ()) -> list[str]:
    """Read the students of a course from a table, or from text with one name on each line.

    A student is known by an id column (student id, id, username or email) if there is one, and
    otherwise by name. Ids are text, so ``007`` keeps its zeros.

    Parameters
    ----------
    path : path
        Delimited text or a workbook, with or without a header.
    options : list of str
        Read options, such as ``["id=Matrikel", "roster.keep.Section=B"]``.

    Returns
    -------
    list of str
        The students, in the file's order.

    Raises
    ------
    ReadError
        If the roster is empty, lists a student twice, or lists more than 2,000.
    """
    chosen = parse(options, {"roster": _NAMES})["roster"]
    ledger, raw = _files.load(path)
    grids = _files.grids_of(ledger, raw, chosen, spaces=False)
    table, roles = _table(_workbooks.pick(ledger, grids, chosen), chosen)
    check_size(ledger, len(table), MAX_STUDENTS, "students")
    if not len(table):
        raise table.ledger.error("there are no students in it. List one on each line.")
    inverse, texts = _labels.ids(table, *roles)
    students = [" ".join(texts[i] for i in row) for row in inverse]
    again = np.flatnonzero(pd.Index(_labels.loose(students)).duplicated())
    if len(again):
        raise table.ledger.error(
            f"{students[again[0]]!r} is listed twice. Delete one row, or add a column of ids.",
            table.grid.lines[again[0]],
        )
    return students


def _table(grid: Grid, options: Options) -> tuple[Table, list[str]]:
    """Return the table, and the roles of the columns that make up a student's identity."""
    wanted = [roles for roles in _IDENTITIES if options.columns.keys() & set(roles)]
    for roles in wanted or _IDENTITIES:
        schema = Schema({role: _NAMES[role] for role in roles}, roles)
        if wanted or find_header(grid, schema, options) is not None:
            return Table.with_header(grid, schema, options), roles
    # No usual name: distinct values with digits or @ are ids, and two columns of words a name.
    start, last = below_titles(grid), grid.row(-1)
    columns = enumerate(grid.codes[start:].T)
    coded = [j for j, codes in columns if _CODED.search(last[j]) and len(set(codes)) == len(codes)]
    positions = {"id": coded[0]} if coded else {"id": 0}
    if len(last) == 2 and not _CODED.search("".join(last)):
        positions = {"first": 0, "last": 1}
        above = grid.row(start - 1)[0] if start else ""
        if above and not (_CODED.search(above) or options.get("header")):
            raise grid.ledger.error(
                f"{above!r} may be a title or a student. Write it like the names below, or delete "
                "it.",
                grid.lines[start - 1],
            )
    header = (
        start if _starts_with_header(grid.rows(slice(start, None)), positions, options) else None
    )
    schema = Schema(dict.fromkeys(positions, ""), list(positions))
    return Table(grid, schema, options, header, start=start, positions=positions), list(positions)


def _alike(word: str, code: str) -> bool:
    """Say whether a word could be an id like the code, as "alee" could be beside "bray2"."""
    cased = any(case(word) and case(code) for case in (str.islower, str.isupper, str.istitle))
    return cased and bool(re.fullmatch(r"[^\d@]{2,}\d+", code))


def _starts_with_header(grid: Grid, positions: dict[str, int], options: Options) -> bool:
    """Say whether the first row is no student. A roster has no receipt, so ask if in doubt."""
    if options.get("header"):
        return options.get("header") == "yes"
    column = grid.texts[grid.codes[:, min(positions.values())]]
    first, *others = (bool(_CODED.search(text)) for text in column)
    if not others and len(grid.row(0)) > 2:
        raise grid.ledger.error("there is one row of several cells. List one student on each line.")
    if others and all(other != first for other in others):
        if not first and not _alike(column[0], column[1]):  # A word above ids.
            return True
        raise header_or_data(grid, options)
    wider = any(others) and len(grid.row(0)) > len(positions)
    if not first and (wider or _HEADING.search(" ".join(grid.row(0)))):
        raise header_or_data(grid, options)
    return False
