"""From tables of farms, shipments and cases to one network for each period."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from graphinfer._arguments import choice, number, some
from graphinfer.scan import _farm_tables as tables
from graphinfer.scan._airborne import close_pairs
from graphinfer.scan._expected import expected_counts

PERIODS = {"year": "Y", "quarter": "Q", "month": "M", "week": "W-SUN"}  # As pandas names them.
MAX_FARM_PERIODS = 5_000_000
MAX_AIRBORNE_LINKS = 10_000_000


@dataclass(frozen=True, repr=False, eq=False)
class FarmNetwork:
    """The result of `farm_network`. Printing it gives the receipt and the notes.

    Attributes
    ----------
    slices : dict
        ``{period: DiGraph}`` in time order, with no gaps and with every farm in every graph.
        Periods are text: ``"2021"``, ``"2021Q1"``, ``"2021-03"`` or ``"2021-W09"``. An edge has
        ``head``, ``airborne`` (true or false) and ``weight``, which adds the two routes up.
    cases, expected : pandas.Series
        Observed and expected counts for every (farm, period). They have the same total.
    farms : pandas.DataFrame
        The farm table, indexed by id.
    close_pairs : pandas.DataFrame
        The pairs in airborne range: ``farm``, ``other``, ``km``, and ``trading``, which says
        whether either shipped to the other.
    max_weight : float
        The largest weight of any edge, or 1 if there is no edge.
    receipt : pandas.DataFrame
        What became of the rows of each table: ``table``, ``outcome``, ``rows``, and ``amount``
        (farms, head or cases). A table's other outcomes add up to its row "given".
    notes : tuple of str
        What else a reader of the results should know.
    """

    slices: dict[str, nx.DiGraph]
    cases: pd.Series
    expected: pd.Series
    farms: pd.DataFrame
    close_pairs: pd.DataFrame
    max_weight: float
    receipt: pd.DataFrame
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        periods = list(self.slices)
        title = f"A network of {len(self.farms):,} farms, from {periods[0]} to {periods[-1]}."
        return "\n".join([title, self.receipt.to_string(index=False), *self.notes])


def farm_network(
    farms: pd.DataFrame,
    shipments: pd.DataFrame,
    cases: pd.DataFrame,
    *,
    period: str = "year",
    airborne_km: float = 0.0,
    airborne_head: float = 100.0,
    xy_unit: str | None = None,
    adjust: Collection[str] | None = None,
) -> FarmNetwork:
    r"""Build a weighted directed graph for each period, with observed and expected cases.

    The periods span all the shipments and cases. Shipments between the same two farms in a period
    add up to one edge. Farms without shipments are kept. Moves within a farm and shipments of no
    animals make no edge, and the receipt counts them; any other row that cannot be placed is
    refused.

    The expected count of farm :math:`i` in period :math:`t` is :math:`h_i a_{k(i)} b_t`, where
    :math:`h_i` is its herd size and :math:`k(i)` its type. The factors are the Poisson maximum
    likelihood estimates, which make the expected total of each type and of each period equal the
    observed one. So a rise that lifts a whole type or a whole period is expected, and no hotspot.

    Parameters
    ----------
    farms : DataFrame
        The column ``farm``, and optionally ``herd_size``, ``type``, and ``latitude`` and
        ``longitude`` in degrees or projected ``x`` and ``y``. Ids are compared as text. In
        all three tables, a column's name may be in any letter case.
    shipments : DataFrame
        The columns ``date``, ``source``, ``target`` and ``head``. Dates are date objects, or text
        such as ``2021-03-31``.
    cases : DataFrame
        The columns ``farm``, ``date`` and ``cases``.
    period : {"year", "quarter", "month", "week"}
        The length of a slice. Weeks run from Monday to Sunday.
    airborne_km : float
        Link farms in both directions, in every period, if their great-circle (or projected)
        distance is at most this. The default, 0, adds no links; the dissertation uses 1.609.
    airborne_head : float
        The weight of an airborne link, as a number of animals shipped in each period.
    xy_unit : {"m", "km"}, optional
        The unit of ``x`` and ``y``, if airborne links come from them.
    adjust : list, optional
        Which of ``"herd_size"``, ``"type"`` and ``"period"`` the expected counts allow for. The
        default is all that the tables have; ``[]`` gives one common rate.

    Returns
    -------
    FarmNetwork

    Raises
    ------
    ValueError
        For an unknown farm, a farm listed twice with different details, a missing or impossible
        date, count or herd size; or above 5 million farm-periods or 10 million airborne links.

    Examples
    --------
    >>> import pandas as pd
    >>> import graphinfer as gi
    >>> farms = pd.DataFrame({"farm": ["A", "B", "C"], "herd_size": [100, 200, 100]})
    >>> shipments = pd.DataFrame(
    ...     {"date": ["2021-01-04", "2021-06-01"], "source": "A", "target": "B", "head": [30, 20]}
    ... )
    >>> cases = pd.DataFrame({"farm": ["C"], "date": ["2021-07-15"], "cases": [4]})
    >>> network = gi.scan.farm_network(farms, shipments, cases)
    >>> network.slices["2021"].edges["A", "B"]
    {'weight': 50.0, 'head': 50, 'airborne': False}
    >>> network.expected.tolist()
    [1.0, 2.0, 1.0]
    """
    frequency = PERIODS[choice("period", period, PERIODS)]
    airborne_km = number("airborne_km", airborne_km, 0)
    if number("airborne_head", airborne_head, 0) == 0:
        raise ValueError("airborne_head must be above 0. For no airborne links, use airborne_km=0.")
    register = tables.farm_table(farms)
    n, notes = len(register), list[str]()
    moves = _records(shipments, "shipments", ["source", "target"], "head", register.index)
    reports = _records(cases, "cases", ["farm"], "cases", register.index)
    days = np.concatenate([moves["day"], reports["day"]])
    if not len(days):
        raise ValueError("There are no shipments and no cases, so there is no period to study.")
    first, last = days.min(), days.max()

    receipt = [("farms", "given", len(farms), len(farms)), ("farms", "used", n, n)]
    if len(farms) > n:
        receipt.append(("farms", "repeats of another row", len(farms) - n, len(farms) - n))
    no_link = {"no animals": moves["amount"] == 0}
    no_link["within one farm"] = moves["source"] == moves["target"]
    moves = _sift(moves, "shipments", no_link, receipt)
    reports = _sift(reports, "cases", {}, receipt)

    span = pd.period_range(first, last, freq=frequency)
    if n * len(span) > MAX_FARM_PERIODS:
        raise ValueError(
            f"{n:,} farms in every {period} from {first} to {last} make more than "
            f"{MAX_FARM_PERIODS:,} farm-periods. Check those dates, or use a longer period."
        )
    periods = list(span.start_time.strftime("%G-W%V") if period == "week" else span.astype(str))
    for records in (moves, reports):
        records["period"] = pd.PeriodIndex(records["day"], freq=frequency).asi8 - span[0].ordinal
    observed = np.zeros((len(periods), n), np.int64)
    np.add.at(observed, (reports["period"], reports["farm"]), reports["amount"])
    expected = expected_counts(observed, register, adjust, notes)

    pairs, km = np.empty((0, 2), np.int64), np.empty(0)
    if airborne_km:
        most = MAX_AIRBORNE_LINKS // (2 * len(periods))
        pairs, km, unplaced = close_pairs(register, airborne_km, xy_unit, most)
        _note(notes, "Farms with no coordinates, and so no airborne link", register.index[unplaced])
    links = moves["source"] * n + moves["target"]
    there, back = pairs @ [n, 1], pairs @ [1, n]
    close = pd.DataFrame({"farm": register.index[pairs[:, 0]]})
    trading = np.isin(there, links) | np.isin(back, links)
    close = close.assign(other=register.index[pairs[:, 1]], km=km, trading=trading)
    graphs, heaviest = _graphs(register.index, len(periods), moves, pairs, airborne_head)

    idle = np.bincount(np.concatenate([moves["source"], moves["target"]]), minlength=n) == 0
    _note(notes, "Farms with no shipments, which are kept", register.index[idle])
    quiet = np.bincount(moves["period"], minlength=len(periods)) == 0
    _note(notes, "Periods with no shipments", np.array(periods)[quiet])
    if not observed.any():
        notes.append("There are no cases.")
    index = pd.MultiIndex.from_product([periods, register.index], names=["period", "farm"])
    return FarmNetwork(
        dict(zip(periods, graphs, strict=True)),
        pd.Series(observed.ravel(), index.swaplevel(), name="cases"),
        pd.Series(expected.ravel(), index.swaplevel(), name="expected"),
        register,
        close,
        heaviest,
        pd.DataFrame(receipt, columns=["table", "outcome", "rows", "amount"]),
        tuple(notes),
    )


def _note(notes: list[str], about: str, items: Any) -> None:
    if len(items):
        notes.append(f"{about}: {some(items)}.")


def _records(
    table: Any, name: str, ends: list[str], amount: str, farms: pd.Index
) -> dict[str, np.ndarray]:
    """Check a table of dated counts, and return its days, amounts and farms' positions."""
    table = tables.checked(table, name, ["date", *ends, amount])
    return {
        "day": tables.days(table["date"], name),
        "amount": tables.counts(table[amount], name),
        **{column: tables.positions(table[column], name, farms) for column in ends},
    }


def _sift(
    records: dict[str, np.ndarray],
    name: str,
    reasons: dict[str, np.ndarray],
    receipt: list[tuple[str, str, int, int]],
) -> dict[str, np.ndarray]:
    """Return the rows to use, and enter every row in the receipt under one outcome."""
    amount, keep = records["amount"], np.ones(len(records["amount"]), bool)
    receipt.append((name, "given", len(amount), amount.sum()))
    for reason, applies in reasons.items():
        if (gone := keep & applies).any():
            receipt.append((name, reason, gone.sum(), amount[gone].sum()))
            keep &= ~gone
    receipt.append((name, "used", keep.sum(), amount[keep].sum()))
    return {key: values[keep] for key, values in records.items()}


def _graphs(
    farms: pd.Index, n_periods: int, moves: dict[str, np.ndarray], pairs: np.ndarray, extra: float
) -> tuple[list[nx.DiGraph], float]:
    """Return each period's graph, and the largest weight in any."""
    n, labels = len(farms), farms.to_numpy(object)
    shipped = (moves["period"] * n + moves["source"]) * n + moves["target"]
    both_ways = np.concatenate([pairs @ [n, 1], pairs @ [1, n]])
    blown = np.add.outer(np.arange(n_periods) * n * n, both_ways).ravel()
    links, which = np.unique(np.concatenate([shipped, blown]), return_inverse=True)
    head, airborne = np.zeros(len(links), np.int64), np.zeros(len(links), bool)
    np.add.at(head, which[: len(shipped)], moves["amount"])
    airborne[which[len(shipped) :]] = True
    weight = head + float(extra) * airborne
    columns = (labels[links // n % n], labels[links % n], weight, head, airborne)
    bounds = np.searchsorted(links, np.arange(n_periods + 1) * n * n)
    graphs = []
    for low, high in zip(bounds[:-1], bounds[1:], strict=True):
        graph = nx.DiGraph()
        graph.add_nodes_from(labels)
        rows = zip(*(column[low:high].tolist() for column in columns), strict=True)
        graph.add_edges_from(
            (u, v, {"weight": w, "head": h, "airborne": a}) for u, v, w, h, a in rows
        )
        graphs.append(graph)
    return graphs, float(weight.max()) if len(weight) else 1.0
