"""`read_satscan`: SaTScan's case, population and coordinate files."""

from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from graphinfer._arguments import integer, some
from graphinfer.io import _files, _labels, _workbooks
from graphinfer.io._files import FilePath
from graphinfer.io._headers import NUMERAL, Schema, below_titles, find_header
from graphinfer.io._numbers import numbers
from graphinfer.io._options import Options, parse
from graphinfer.io._places import coordinates as read_coordinates
from graphinfer.io._receipt import Receipt, receipt
from graphinfer.io._table import Table

#: The columns of each file, in SaTScan's order. Covariates may follow.
_COLUMNS = {
    "cases": ["location", "cases", "time"],
    "population": ["location", "time", "population"],
    "coordinates": ["location", "latitude", "longitude"],
}
_NAMES = {
    "location": "location locationid loc id",
    "cases": "cases case cas count",
    "time": "time date year",
    "population": "population pop",
    "latitude": "latitude lat",
    "longitude": "longitude lon long lng",
}


@dataclass(frozen=True, eq=False)
class SatscanData:
    """SaTScan's input files, checked against each other.

    Attributes
    ----------
    locations : DataFrame
        ``location`` and its total ``cases``; then ``population``, and ``latitude`` and
        ``longitude`` or ``x`` and ``y``, where those files were given.
    cases : DataFrame
        ``location``, ``cases`` and, if the file has a third column, ``time`` as text.
    receipt : Receipt
        What became of every row.
    """

    locations: pd.DataFrame
    cases: pd.DataFrame
    receipt: Receipt

    def graph(self, neighbours: int = 5) -> nx.Graph:
        """Link each location to its nearest ``neighbours``, by great circle or on the plane.

        The graph is undirected, and its nodes have the columns of ``locations`` as attributes.
        """
        from scipy.spatial import KDTree

        from graphinfer.scan._airborne import on_sphere

        places = self.locations.set_index("location")
        if "latitude" in places:
            points = on_sphere(places["latitude"].to_numpy(), places["longitude"].to_numpy())
        elif "x" in places:
            points = places[["x", "y"]].to_numpy()
        else:
            raise ValueError("Neighbours need coordinates: give read_satscan a coordinate file.")
        k = min(integer("neighbours", neighbours, 1, 1000), len(places) - 1)
        graph, ids = nx.Graph(receipt=self.receipt), list(places.index)
        graph.add_nodes_from(places.to_dict("index").items())
        for i, near in enumerate(KDTree(points).query(points, list(range(1, k + 2)))[1]):
            graph.add_edges_from((ids[i], ids[j]) for j in near[near != i][:k])
        return graph


def read_satscan(
    cases: FilePath,
    population: FilePath | None = None,
    coordinates: FilePath | None = None,
    *,
    options: Iterable[str] = (),
) -> SatscanData:
    """Read SaTScan's case, population and coordinate files.

    Covariates are not adjusted for: counts are added up over them. A location's population is the
    mean over the times listed for it.

    Parameters
    ----------
    cases : path
        Rows of location, count and, optionally, time and covariates.
    population : path, optional
        Rows of location, time, population and, optionally, covariates.
    coordinates : path, optional
        Rows of location, latitude and longitude, or of location, x and y.
    options : list of str
        Read options, such as ``["coordinates=cartesian"]``. The guide to files lists them.

    Returns
    -------
    SatscanData

    Raises
    ------
    ReadError
        If a file is faulty or ambiguous, or holds more than 250 MB or 5 million rows.

    Examples
    --------
    >>> from graphinfer._paths import DATA
    >>> files = [DATA / "examples" / f"towns.{kind}" for kind in ("cas", "pop", "geo")]
    >>> list(read_satscan(*files).locations.columns)
    ['location', 'cases', 'population', 'latitude', 'longitude']
    """
    chosen = parse(options, _COLUMNS)
    paths = {"coordinates": coordinates, "population": population, "cases": cases}
    tables = {name: _table(path, chosen[name]) for name, path in paths.items() if path is not None}
    first = next(iter(tables.values()))
    if "coordinates" in tables:
        ids = _labels.register(first, "location", list(first.roles.values()))
        places = _places(first)
    else:
        ids, places = _labels.ids(first, "location")[1], {}

    rows = {
        name: _rows(tables[name], name, ids, first.ledger.name)
        for name in ("population", "cases")
        if name in tables
    }
    locations = pd.DataFrame({"location": ids})
    totals = rows["cases"].groupby("location")["cases"].sum()
    locations["cases"] = totals.reindex(ids, fill_value=0).to_numpy()
    if "population" in tables:
        ledger = tables["population"].ledger
        by_time = rows["population"].groupby(["location", "time"])["population"].sum()
        means = by_time.groupby("location").mean()
        locations["population"] = means.reindex(ids, fill_value=0).to_numpy()
        if len(by_time) > len(means):
            ledger.note("population is the mean over the times listed")
        if absent := [id_ for id_ in ids if id_ not in means.index]:
            raise ledger.error(
                f"there is no row for {some(absent)}. Give every location a population, "
                "with 0 where nobody lives."
            )
    if places and len(ids) > len(first):
        raise first.ledger.error(
            f"there is no row for {some(ids[len(first) :])}. Add one for each."
        )
    ledgers = (table.ledger for table in reversed(tables.values()))
    return SatscanData(locations.assign(**places), rows["cases"], receipt(*ledgers))


def _table(path: FilePath, options: Options) -> Table:
    ledger, raw = _files.load(path)
    grid = _workbooks.pick(ledger, _files.grids_of(ledger, raw, options), options)
    roles = _COLUMNS[options.table]
    required = roles[:2] if options.table == "cases" else roles
    schema = Schema({role: _NAMES[role] for role in roles}, required)
    start, header = below_titles(grid), find_header(grid, schema, options)
    if header is None:
        last = grid.row(start)[: len(required)][-1]
        titled = options.get("header") or ("no" if NUMERAL.fullmatch(last) or not last else "yes")
        header = start if titled == "yes" else None
    positions = {role: j for j, role in enumerate(roles)}
    table = Table(grid, schema, options, header, start=start, positions=positions)
    table.describe()
    return table


def _places(table: Table) -> dict[str, np.ndarray]:
    """Return the coordinates. The file does not say whether they are degrees, so judge or ask."""
    if any(NUMERAL.fullmatch(text) for j in table.spare() for text in table.distinct(j)[1]):
        raise table.ledger.error("it has more than two coordinates. Keep the id and two of them.")
    first, second = numbers(table, "latitude"), numbers(table, "longitude")
    kind, advice = table.options.get("coordinates"), table.options.advice
    if not kind and len(table):
        possible = np.abs(first).max() <= 90 and np.abs(second).max() <= 180
        # Points that span half of the globe are more likely to be kilometres, and a first column
        # that only longitudes could fill is more likely to be swapped.
        if np.abs([first, second]).max() > 180:
            kind = "cartesian"
        elif possible and np.ptp(first) < 45:
            kind = "degrees"
        else:
            raise table.ledger.error(
                f"the first coordinate runs from {first.min():g} to {first.max():g}, and may or "
                "may not be a latitude. Put latitude before longitude, and say what they are with "
                f"{advice('coordinates=degrees', 'coordinates=cartesian')}."
            )
    table.ledger.count(len(table), f"used as locations, with coordinates read as {kind}")
    if kind == "cartesian":
        return {"x": first, "y": second}
    return read_coordinates(table, advice("coordinates=cartesian"))


def _rows(table: Table, amount: str, ids: list[str], listed_in: str) -> pd.DataFrame:
    inverse, texts = _labels.ids(table, "location")
    lines, ledger = table.grid.lines, table.ledger
    position = _labels.match(inverse, texts, ids, listed_in, lines, ledger, table.options)
    position = position[inverse[:, 0]]
    table.drop(position < 0, f"dropped: not in {listed_in}")
    values = numbers(table, amount, whole=amount == "cases", signed=False)
    frame = pd.DataFrame({"location": np.array(ids, object)[position[position >= 0]]}, dtype=str)
    frame[amount] = values.astype(np.int64) if amount == "cases" else values
    if "time" in table.roles:
        frame["time"] = table.grid.texts[table.codes(table.roles["time"])]
    ledger.count(len(frame), "used" + (f": {values.sum():,.0f} cases" if amount == "cases" else ""))
    return frame
