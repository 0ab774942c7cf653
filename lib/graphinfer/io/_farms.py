"""`read_farms`: a table of farms, the shipments between them, and the cases found on them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphinfer._arguments import some
from graphinfer.io import _files, _labels, _numbers, _workbooks
from graphinfer.io._dates import dates
from graphinfer.io._files import FilePath
from graphinfer.io._grid import Grid
from graphinfer.io._headers import Schema, find_header, plain
from graphinfer.io._options import Options, parse
from graphinfer.io._places import coordinates
from graphinfer.io._receipt import ReadError, Receipt, receipt
from graphinfer.io._table import Table

_FARM = "farm farmid premises premisesid premid holding holdingid herdid siteid site farmname"


def _end(*words: str) -> str:
    kinds = ("", "farm", "farmid", "id", "premises", "premisesid", "holding", "herd", "site")
    return " ".join(
        f"{word}{kind} {kind}{word}" if kind else word for word in words for kind in kinds
    )


SCHEMAS = {
    "shipments": Schema(
        {
            "date": "date shipmentdate shipdate movedate movementdate transferdate datemoved",
            "source": _end("source", "from", "origin", "sender", "src"),
            "target": _end("target", "to", "destination", "receiver", "dest"),
            "head": "head heads headcount animals numberofanimals numanimals nanimals pigs "
            "quantity qty count n",
        },
        ["date", "source", "target"],
    ),
    "cases": Schema(
        {
            "farm": f"{_FARM} herd location id",
            "date": "date casedate onsetdate sampledate testdate reportdate diagnosisdate",
            "cases": "cases casecount numberofcases numcases ncases positives count n",
        },
        ["farm", "date"],
    ),
    "farms": Schema(
        {
            "farm": f"{_FARM} id herd name",
            "type": "type farmtype productiontype herdtype sitetype kind",
            "herd_size": "herdsize size population animals head capacity inventory",
            "latitude": "latitude lat",
            "longitude": "longitude lon long lng",
            "x": "x easting xcoord",
            "y": "y northing ycoord",
        },
        ["farm"],
    ),
}
_SHEETS = {
    "shipments": "shipments?|movements?|moves|transfers",
    "cases": "cases|(lab|test)?results|lab|tests|outbreaks",
    "farms": "farms?|premises|holdings|herds|sites",
}
_NOT_A_CASE = re.compile(r"neg(ative|ativ|atif|ativo)?|not ?detected|non-?reactive|ruled out")
_A_CASE = re.compile(r"pos(itive)?|detected|confirmed|yes|true|\+")
_YES_OR_NO = r"(is)?(positive|infected|detected|confirmed|case|sick)|pcr|elisa"


@dataclass(frozen=True, eq=False)
class FarmData:
    """Farm records, checked against each other.

    Attributes
    ----------
    farms : DataFrame
        ``farm``, and those of ``type``, ``herd_size``, ``latitude``, ``longitude``, ``x`` and
        ``y`` that the file has. A blank cell is NaN.
    shipments : DataFrame
        ``date``, ``source``, ``target`` and ``head``, one row for each shipment.
    cases : DataFrame
        ``farm``, ``date`` and ``cases``.
    receipt : Receipt
        What became of every row.
    """

    farms: pd.DataFrame
    shipments: pd.DataFrame
    cases: pd.DataFrame
    receipt: Receipt


def read_farms(
    farms: FilePath,
    shipments: FilePath | None = None,
    cases: FilePath | None = None,
    *,
    options: Iterable[str] = (),
) -> FarmData:
    """Read farm, shipment and case tables from three files or one workbook.

    Every farm named in a shipment or a case must be in the farm table. Shipments of no animals, or
    within one farm, are dropped. Repeated shipments are all kept, since they may be two lorries.
    With no column of counts, each row is one animal or one case.

    Parameters
    ----------
    farms : path
        The farm table, or a workbook that also holds the tables not given.
    shipments, cases : path, optional
        The other two tables.
    options : list of str
        Read options, such as ``["shipments.source=Origin", "cases.Result=positive"]``. The guide
        to files lists them.

    Returns
    -------
    FarmData

    Raises
    ------
    ReadError
        If a file is faulty or ambiguous, or holds more than 250 MB, 5 million rows or 30 million
        cells.

    Examples
    --------
    >>> from graphinfer._paths import DATA
    >>> data = read_farms(DATA / "examples" / "herd_book.xlsx")
    >>> list(data.shipments.columns)
    ['date', 'source', 'target', 'head']
    """
    chosen = parse(options, {name: schema.names for name, schema in SCHEMAS.items()})
    grids = _find_grids({"farms": farms, "shipments": shipments, "cases": cases}, chosen)
    tables, faults = {}, []
    for name in ("farms", "shipments", "cases"):
        try:
            tables[name] = Table.with_header(grids[name], SCHEMAS[name], chosen[name])
        except ReadError as error:  # Go on, so that one message names every missing column.
            faults.append(str(error))
    if faults:
        raise ReadError("\n".join(faults))
    listed, ids = _farms(tables["farms"])
    moved = _shipments(tables["shipments"], ids, grids["farms"].ledger.name)
    found = _cases(tables["cases"], ids, grids["farms"].ledger.name)
    listed = listed.reindex(range(len(ids))).assign(farm=ids)  # Options may have added farms.
    ledgers = (table.ledger for table in tables.values())
    return FarmData(listed, moved, found, receipt(*ledgers))


def _find_grids(paths: dict[str, FilePath | None], options: dict[str, Options]) -> dict[str, Grid]:
    books: dict[str, list[Grid]] = {}
    grids: dict[str, Grid] = {}
    for name, schema in SCHEMAS.items():  # Farms come last, since a case table also names farms.
        path = paths[name] or paths["farms"]
        ledger, raw = _files.load(path)  # type: ignore[arg-type]
        if not paths[name] and not _workbooks.is_workbook(raw):
            raise ReadError(
                f"The {name} table is missing: {ledger.name} is not a workbook. Give three files, "
                "or one workbook with a sheet for each of farms, shipments and cases."
            )
        if str(path) not in books or not _workbooks.is_workbook(raw):
            books[str(path)] = _files.grids_of(ledger, raw, options[name])
        free = [grid for grid in books[str(path)] if all(grid is not g for g in grids.values())]
        if not free:
            raise ledger.error(f"no sheet is left for the {name}. Add one, or give its file.")
        grids[name] = _workbooks.pick(
            ledger,
            free,
            options[name],
            lambda grid, name=name: re.fullmatch(_SHEETS[name], plain(grid.sheet)),  # type: ignore[misc]
            lambda grid, s=schema, o=options[name]: find_header(grid, s, o) is not None,  # type: ignore[misc]
        )
    for book in books.values():
        used = [grid for grid in book if any(grid is g for g in grids.values())]
        if unread := [grid.sheet for grid in book if all(grid is not g for g in used)]:
            used[0].ledger.note(f"sheets not read: {some(unread)}")
    return grids


def _farms(table: Table) -> tuple[pd.DataFrame, list[str]]:
    table.describe()
    ids = _labels.register(table, "farm", list(table.roles.values()))
    if not ids:
        raise table.ledger.error("the table has no rows. List the farms in it.")
    columns: dict[str, object] = {"farm": ids}
    if "type" in table.roles:
        inverse, texts = _labels.unify(
            *table.distinct(table.roles["type"]),
            table.grid.lines,
            table.ledger,
            table.options,
            "merge",
        )
        columns["type"] = np.array([text or None for text in texts], object)[inverse]
        table.ledger.count((table.codes(table.roles["type"]) == 0).sum(), "kept, with no type")
    if "herd_size" in table.roles:
        columns["herd_size"] = _numbers.numbers(
            table, "herd_size", whole=True, signed=False, optional=True
        )
    north, east = (
        table.names[table.roles[role]] if role in table.roles else "COLUMN"
        for role in ("latitude", "longitude")
    )
    columns |= coordinates(table, table.options.advice(f"x={east}", f"y={north}", joint="and"))
    table.ledger.count(len(ids), "used as farms")
    return pd.DataFrame(columns), ids


def _events(
    table: Table, roles: list[str], amount: str, ids: list[str], listed_in: str
) -> pd.DataFrame:
    """Return the date, the farms in ``roles`` and the amount of each row."""
    table.describe()
    inverse, texts = _labels.ids(table, *roles)
    frame = pd.DataFrame({"date": dates(table, "date")})
    if amount in table.roles:
        frame[amount] = _numbers.numbers(table, amount, whole=True, signed=False).astype(np.int64)
    else:
        frame[amount] = 1
        table.ledger.note(f"no {amount} column, so each row counts as one")
    lines, ledger = table.grid.lines, table.ledger
    position = _labels.match(inverse, texts, ids, listed_in, lines, ledger, table.options)[inverse]
    for role, column in zip(roles, position.T, strict=True):
        frame[role] = pd.Series(np.array(ids, object)[column], dtype=str)
    return _drop(table, frame, (position < 0).any(axis=1), amount, "not in the farm table")


def _drop(table: Table, frame: pd.DataFrame, rows: object, amount: str, why: str) -> pd.DataFrame:
    marked = np.asarray(rows)
    total = frame[amount][marked].sum()
    table.drop(marked, f"dropped: {why}" + (f" ({total:,} {amount})" if total else ""))
    return frame[~marked].reset_index(drop=True)


def _close(table: Table, frame: pd.DataFrame, amount: str, what: str) -> None:
    if amount in table.roles:
        repeats = pd.DataFrame(table.grid.codes).duplicated().sum()
        table.ledger.count(repeats, "kept, though an exact repeat of an earlier row")
    summary = f"no {what}"
    if len(frame):
        first, last = frame["date"].min(), frame["date"].max()
        summary = f"{frame[amount].sum():,} {amount} from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    table.ledger.count(len(frame), f"used: {summary}")


def _shipments(table: Table, ids: list[str], listed_in: str) -> pd.DataFrame:
    _numbers.check_overlooked(table, "head", "head counts")
    frame = _events(table, ["source", "target"], "head", ids, listed_in)
    frame = _drop(table, frame, frame["head"] == 0, "head", "zero head, so no link")
    frame = _drop(table, frame, frame["source"] == frame["target"], "head", "within one farm")
    _close(table, frame, "head", "shipments")
    return frame[["date", "source", "target", "head"]]


def _cases(table: Table, ids: list[str], listed_in: str) -> pd.DataFrame:
    for column in sorted(set(table.spare()) - table.filtered):
        name, texts = table.names[column], table.distinct(column)[1]
        words = [text.casefold() for text in texts]
        titled = re.fullmatch(r".*results?|(case|test)?status|outcome", plain(name)) or (
            re.fullmatch(_YES_OR_NO, plain(name)) and not all(map(str.isdecimal, words))
        )
        if any(map(_NOT_A_CASE.fullmatch, words)) or (
            titled and any(words) and not all(map(_A_CASE.fullmatch, words))
        ):
            example = next((text for text in texts if _A_CASE.fullmatch(text.casefold())), "VALUE")
            raise table.ledger.error(
                f"column {name!r} holds results ({some(texts)}), so not every row may be a case. "
                f"Say which rows are with {table.options.advice(f'keep.{name}={example}')}, "
                "once for each such value."
            )
    _numbers.check_overlooked(table, "cases", "counts of cases")
    frame = _events(table, ["farm"], "cases", ids, listed_in)
    _close(table, frame, "cases", "cases")
    return frame[["farm", "date", "cases"]]
