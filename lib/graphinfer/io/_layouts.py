"""The two ways to lay a network out in a grid: an edge list, and an adjacency matrix."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from graphinfer._arguments import some
from graphinfer.io import _labels, _numbers
from graphinfer.io._grid import Grid
from graphinfer.io._headers import (
    NUMERAL,
    TOTAL,
    Schema,
    below_titles,
    find_header,
    plain,
    starts_with_header,
)
from graphinfer.io._options import Options
from graphinfer.io._table import Table
from graphinfer.io._ties import Ties

_ENDS = (
    "source:target from:to ego:alter parent:child sender:receiver sender:recipient "
    "origin:destination src:dst src:dest src:tgt tail:head node1:node2 nodea:nodeb id1:id2 "
    "vertex1:vertex2 actor1:actor2 person1:person2 name1:name2 v1:v2 u:v i:j pre:post "
    "fromid:toid fromnode:tonode fromnodeid:tonodeid sourceid:targetid sourcenode:targetnode "
    "parentid:childid fromfarm:tofarm parent:node parent:id parentid:id"
)
EDGES = Schema(
    {
        "source": re.sub(r":\w+", "", _ENDS),
        "target": re.sub(r"\w+:", "", _ENDS),
        "weight": "weight weights edgeweight w wt strength value count frequency freq",
    },
    ["source", "target"],
)


def read_grid(grid: Grid, options: Options) -> Ties:
    """Read a grid as whichever layout it has."""
    layout = options.get("layout")
    header = None if layout == "matrix" else find_header(grid, EDGES, options)
    start = below_titles(grid)
    body = grid.rows(slice(start, None))
    if header is None and layout != "edges" and not options.columns:
        _refuse_last_labels(body, options)
    if not layout and not options.columns and _is_matrix(body, options, header is not None):
        layout = "matrix"
    if layout == "matrix":
        grid.ledger.count(body.lines[0] - 1 if start else 0, "skipped: rows above the table")
        return _matrix(body, options)
    positions = {}
    if header is None:
        header = start if starts_with_header(body, options) else None
        width = grid.codes.shape[1]
        weighed = header is None or plain(body.row(0)[-1]) in EDGES.names["weight"].split()
        if width == 2 or (width == 3 and (weighed or options.get("header"))):
            positions = {"source": 0, "target": 1} | ({"weight": 2} if header is None else {})
    return _edge_list(Table(grid, EDGES, options, header, start=start, positions=positions))


def _edge_list(table: Table) -> Ties:
    source, target = (table.roles[role] for role in EDGES.required)
    roots: list[str] = []
    if plain(table.names[source]).startswith("parent"):
        parents = table.grid.texts[table.codes(source)]
        orphans = _numbers.is_missing(parents) & ~np.isin(table.codes(source), table.codes(target))
        orphans &= table.codes(target) > 0
        roots = table.grid.texts[table.codes(target)[orphans]].tolist()
        table.drop(orphans, "used as nodes with no parent")
    _numbers.check_overlooked(table, "weight", "weights, with 0 for no tie", only_zeros=True)
    table.describe()
    ends, ids = _labels.ids(table, "source", "target")
    weights = _numbers.numbers(table, "weight") if "weight" in table.roles else None
    ids = list(dict.fromkeys(ids + roots)) if roots else ids
    return Ties(table.ledger, ids, ends, weights, table.grid.lines, lists_nodes=False)


def _numeric(cells: list[str]) -> bool:
    return all(NUMERAL.fullmatch(cell) or cell.lower() in _numbers.MISSING for cell in cells)


def _refuse_last_labels(grid: Grid, options: Options) -> None:
    """Refuse a square of numbers that has a column of labels on its right."""
    n = grid.codes.shape[1] - 1
    if n > 2 and len(grid.lines) - n in (0, 1):
        rows = [grid.row(-2), grid.row(-1)]
        if all(_numeric(row[:-1]) and not _numeric(row[-1:]) for row in rows):
            raise grid.ledger.error(
                "this looks like an adjacency matrix with its labels in the last column. Move them "
                "to the first or, if this is an edge list, name its columns with "
                f"{options.advice('source=1', 'target=2', joint='and')}."
            )


def _is_matrix(grid: Grid, options: Options, edge_header: bool) -> bool:
    height, width = grid.codes.shape
    top, side = grid.codes[0], grid.codes[1:, 0]
    if width >= height > 2 and len(set(side)) == len(side) and set(side) <= set(top) - {top[0]}:
        if not (top[0] and _numeric(grid.row(0))):  # The first row and column hold the same labels.
            if height > 3 or (width == 3 and _numeric(grid.row(1)[1:])):
                return True
    if height < 2 or width < 2 or not _numeric(grid.row(1)[1:]):
        return False
    if edge_header:  # R calls a matrix's columns V1, V2, V3 ..., and an edge list's too.
        return width > 3 and plain(grid.row(0)[-1]) in (f"v{width}", f"v{width - 1}")
    if width > 3:
        shared = np.isin(top[top > 0], side).mean() > 0.5
        labels = not _numeric(grid.row(0)[:1] + grid.row(1)[:1]) and _numeric(grid.row(0)[1:])
        return bool(shared or height + labels - width in (0, 1) or width > 5)
    corner = grid.codes[height - width :] if height - width in (0, 1) else grid.codes[:0]
    if len(corner) and _numeric(list(grid.texts[corner.ravel()])):
        hollow = all(re.fullmatch(r"[0.]+", cell) for cell in grid.texts[corner.diagonal()])
        if hollow or (len(set(corner.diagonal())) == 1 and (corner == corner.T).all()):
            raise grid.ledger.error(
                f"{width} columns by {height} rows of numbers may be an edge list or an adjacency "
                f"matrix. Say which with {options.advice('layout=edges', 'layout=matrix')}."
            )
    return False


def _margins(grid: Grid) -> tuple[Grid, list[str], list[str]]:
    """Split a matrix into its entries, its row labels and its column labels, either optional."""
    top, (height, width) = grid.row(0), grid.codes.shape
    side = list(grid.texts[grid.codes[:, 0]])
    if height > 2 and TOTAL.fullmatch(side[-1]):
        grid.ledger.count(1, "skipped: total rows")
        grid, side, height = grid.rows(slice(-1)), side[:-1], height - 1
    if TOTAL.fullmatch(top[-1]):
        top, width = top[:-1], width - 1
    # A blank corner marks labels that are numbers, unless it is a blank diagonal entry.
    distinct = len(set(top)) == width and len(set(side)) == height and all(side[1:])
    cornered = distinct and (not top[0] or (not top[-1] and set(top[:-1]) == set(side[1:])))
    has_side = cornered or not _numeric(side[1:])
    has_top = cornered or not _numeric(top[has_side:])
    has_top |= not has_side and height == width + 1 and len(set(top)) == width
    columns = top[has_side:] if has_top else []
    if has_top and has_side and top[0] and not top[-1]:  # R leaves the corner out.
        columns = top[:-1]
    body = replace(grid, codes=grid.codes[has_top:, has_side:width], lines=grid.lines[has_top:])
    return body, side[has_top:] if has_side else [], columns


def _matrix(grid: Grid, options: Options) -> Ties:
    ledger = grid.ledger
    if options.filters or options.columns:
        name = next(iter(options.columns), None) or next(iter(options.filters))[1]
        raise ledger.error(f"{name!r} is no read option for an adjacency matrix. Remove it.")
    body, rows, columns = _margins(grid)
    n, width = body.codes.shape
    if n != width:
        raise ledger.error(
            f"the matrix is not square: it has {n} rows and {width} columns. Restore what is "
            "missing or, if this is an edge list, name its columns with "
            f"{options.advice('source=1', 'target=2', joint='and')}."
        )
    ids = rows or columns or [str(i + 1) for i in range(n)]
    if "" in ids or len(set(ids)) < n:
        at = (pd.Index(ids).duplicated() | (pd.Index(ids) == "")).argmax()
        raise ledger.error(
            f"the label {ids[at]!r} is blank or used twice. Give each node its own.",
            body.lines[at] if rows else grid.lines[0],
        )
    codes = body.codes.copy()
    if rows and columns and columns != rows:
        if set(columns) != set(rows):  # R puts a letter before a column name that is a number.
            columns = [re.sub(r"^[XV](?=\d)", "", label) for label in columns]
        order = pd.Index(rows).get_indexer(columns)
        if (order < 0).any() and (keys := pd.Index(_labels.loose(rows))).is_unique:
            order = keys.get_indexer(_labels.loose(columns))
        if sorted(order) != list(range(n)):
            odd = sorted(set(rows) ^ set(columns))
            raise ledger.error(
                f"the matrix's rows and columns have different labels: {some(odd)}. "
                "Give both the same labels, in any order.",
                grid.lines[0],
            )
        codes[:, order] = body.codes

    inverse, distinct = pd.factorize(codes.ravel())
    inverse, texts = inverse.reshape(n, n), grid.texts[distinct].tolist()
    values = _numbers.parse(texts, inverse, body, options)[inverse]
    blank, diagonal = codes == 0, np.eye(n, dtype=bool)
    if (unread := np.isnan(values) & ~blank & ~diagonal).any():
        i, j = np.argwhere(unread)[0]
        raise ledger.error(
            f"the entry {texts[inverse[i, j]]!r} between {ids[i]!r} and {ids[j]!r} is not a "
            "number. Write it in digits, with 0 for no tie.",
            body.lines[i],
        )
    values = np.nan_to_num(values)
    ledger.note(f"adjacency matrix of {n:,} nodes" + ("" if rows or columns else ", unlabelled"))
    if (blank & ~diagonal).any():
        ledger.note(f"{(blank & ~diagonal).sum():,} blank entries read as no tie")
    upper = np.triu(~diagonal)
    if blank[upper].all() or blank[upper.T].all():
        values += values.T
    symmetric = np.allclose(values, values.T, 1e-9, 0)
    if symmetric and options.get("directed") != "yes":
        values = np.triu(values)
    ends = np.argwhere(values)
    weights = values[values != 0]
    half = " on and above the diagonal" if symmetric and options.get("directed") != "yes" else ""
    ledger.count(len(ends), f"read: entries other than zero{half}")
    binary = (weights == 1).all() and not options.get("threshold")
    lines, labelled = body.lines[ends[:, 0]], bool(rows or columns)
    return Ties(
        ledger, ids, ends, None if binary else weights, lines, not symmetric, True, labelled
    )
