"""From ties as a file lists them to a simple graph: loops, repeats, zeros and thresholds."""

import gc
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from math import isfinite
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from graphinfer.io._options import Options
from graphinfer.io._receipt import Ledger, ReadError


@dataclass
class Ties:
    """What every format is read into. Tie i joins ``ids[ends[i, 0]]`` to ``ids[ends[i, 1]]``."""

    ledger: Ledger
    ids: list[str]
    ends: np.ndarray
    weights: np.ndarray | None
    lines: np.ndarray
    directed: bool = False
    lists_nodes: bool = True  # whether isolated nodes are among the ids
    labelled: bool = True  # whether the ids come from the file
    attributes: list[dict[str, Any]] = field(default_factory=list)

    def drop(self, rows: np.ndarray, what: str) -> None:
        if rows.any():
            self.ledger.count(rows.sum(), what)
            self.ends, self.lines = self.ends[~rows], self.lines[~rows]
            self.weights = None if self.weights is None else self.weights[~rows]

    def pair(self, row: int | np.integer) -> str:
        return " and ".join(repr(self.ids[end]) for end in self.ends[row])


#: A tie in GraphML or Pajek: the positions of its ends, its weight, its line, and if it is an arc.
Record = tuple[int, int, float, int, bool]


def weight_of(text: str, ledger: Ledger, line: int) -> float:
    with suppress(ValueError):
        if isfinite(weight := float(text)):
            return weight
    raise ledger.error(f"the weight {text!r} is not a number. Write it in digits.", line)


def from_records(ledger: Ledger, ids: list[str], records: list[Record]) -> Ties:
    """Gather records. If some are arcs, each of the others becomes an arc in both directions."""
    table = np.array(records, float).reshape(-1, 5)
    directed = bool(table[:, 4].any())
    if directed and len(back := table[table[:, 4] == 0]):
        ledger.note(f"{len(back):,} undirected edges among the arcs, each read as two arcs")
        table = np.vstack([table, back[:, [1, 0, 2, 3, 4]]])
    ledger.count(len(table), "read: ties")
    weights = None if (table[:, 2] == 1).all() else table[:, 2].copy()
    return Ties(ledger, ids, table[:, :2].astype(int), weights, table[:, 3].astype(int), directed)


def _threshold(options: Options) -> float | None:
    text = options.get("threshold")
    try:
        value = None if text is None else float(text.replace(",", "."))
    except ValueError:
        value = -1
    if value is not None and not (isfinite(value) and value >= 0):
        raise ReadError(f"The read option 'threshold' must be a number from 0 up, not {text!r}.")
    return value


def simplify(ties: Ties, options: Options, *, weighted: bool) -> None:
    """Leave one tie for each linked pair, and record what became of the others."""
    threshold, ledger = _threshold(options), ties.ledger
    ties.drop(ties.ends[:, 0] == ties.ends[:, 1], "dropped: self-loops")
    if ties.weights is None and options.get("repeats") == "sum":
        ties.weights = np.ones(len(ties.ends))
    if ties.weights is None and threshold:
        raise ledger.error(
            "there are no weights to compare with the threshold. Name their column with "
            f"{options.advice('weight=COLUMN')}, or count repeated rows with "
            f"{options.advice('repeats=sum')}."
        )
    if ties.weights is not None and threshold is None and (ties.weights < 0).any():
        at = (ties.weights < 0).argmax()
        raise ledger.error(
            f"the weight {ties.weights[at]:g} between {ties.pair(at)} is negative. Choose a "
            f"threshold and keep the ties above it, with {options.advice('threshold=0.5')} or "
            "another value.",
            ties.lines[at],
        )
    _merge(ties, options, threshold or 0, weighted)
    if ties.weights is None:
        return
    weak = f"weight at or below {threshold:g}" if threshold else "zero weight"
    ties.drop(ties.weights <= (threshold or 0), f"dropped: {weak}, so no tie")
    if not weighted:
        n = len(ties.ids)
        complete = n > 4 and len(ties.ends) == n * (n - 1) // (1 if ties.directed else 2)
        if complete and threshold is None and np.ptp(ties.weights):
            raise ledger.error(
                "every pair has a weight, so without weights all nodes would be linked. Keep the "
                f"strong ties with {options.advice(f'threshold={np.median(ties.weights):.3g}')} "
                "(the median) or another value."
            )
        ledger.note("weights decide only which ties exist")
        ties.weights = None


def _merge(ties: Ties, options: Options, threshold: float, weighted: bool) -> None:
    u, v = ties.ends.T.astype(np.int64)
    arcs = u * len(ties.ids) + v
    keys = arcs if ties.directed else np.minimum(arcs, v * len(ties.ids) + u)
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return
    pairs = pd.factorize(keys)[0]
    if (weights := ties.weights) is not None:
        how = options.get("repeats")
        if weighted and not how:
            _check_agreement(ties, pairs, np.flatnonzero(weights > threshold), options)
        if how in ("sum", "mean"):
            merged = np.bincount(pairs, weights) / (np.bincount(pairs) if how == "mean" else 1)
        else:
            merged = np.full(len(pairs), -np.inf)
            np.maximum.at(merged, pairs, weights)
        ties.weights = merged[pairs]
    rows = np.arange(len(pairs))
    extra, repeated = (_first(groups, rows) != rows for groups in (pairs, 2 * pairs + (u > v)))
    ties.drop(repeated, "merged: duplicates of an earlier tie")
    ties.drop(extra[~repeated], "merged: mirrored, the same tie in the other direction")


def _first(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return, for each of the rows, the first of them that is in the same group."""
    least = np.full(groups.max() + 1, len(groups))
    np.minimum.at(least, groups[rows], rows)
    return least[groups[rows]]


def _check_agreement(ties: Ties, pairs: np.ndarray, rows: np.ndarray, options: Options) -> None:
    """Refuse rows that give one pair two weights."""
    assert ties.weights is not None
    weights, before = ties.weights[rows], ties.weights[_first(pairs, rows)]
    if (clash := np.abs(weights - before) > 1e-9 * before).any():
        at = clash.argmax()
        direction = f"{options.advice('directed=yes')} if the order matters, or "
        raise ties.ledger.error(
            f"{ties.pair(rows[at])} have the weight {weights[at]:.10g} here, and "
            f"{before[at]:.10g} before. Set {'' if ties.directed else direction}"
            f"{options.advice('repeats=sum', 'repeats=mean', 'repeats=max')}.",
            ties.lines[rows[at]],
        )


def build(ties: Ties) -> nx.Graph:
    """Return the networkx graph that ``add_edges_from`` would, filling a node at a time."""
    graph = nx.DiGraph() if ties.directed else nx.Graph()
    collecting = gc.isenabled()
    gc.disable()  # Millions of new dicts would set off full collections, which find nothing.
    try:
        graph.add_nodes_from(ties.ids)
        for node, attributes in zip(ties.ids, ties.attributes, strict=False):
            graph.nodes[node].update(attributes)
        if ties.weights is None:
            data = np.fromiter([{} for _ in range(len(ties.ends))], object)
        else:
            data = np.fromiter([{"weight": weight} for weight in ties.weights.tolist()], object)
        ids, (u, v) = np.array(ties.ids, object), ties.ends.T
        if ties.directed:
            _fill(graph._succ, u, v, ids, data)
            _fill(graph._pred, v, u, ids, data)
        else:
            _fill(graph._adj, ties.ends.ravel(), ties.ends[:, ::-1].ravel(), ids, data)
    finally:
        if collecting:
            gc.enable()
    return graph


def _fill(rows: Any, u: np.ndarray, v: np.ndarray, ids: np.ndarray, data: np.ndarray) -> None:
    """Give each node u its neighbours v, in the file's order. Both ends share an edge's dict."""
    order = np.sort(u.astype(np.int64) << 32 | np.arange(len(u))) & 0xFFFFFFFF
    edges = order if len(u) == len(data) else order // 2
    # A block at a time, so that its objects are still in the processor's cache when they are used.
    v, blocks = v[order], (slice(at, at + 2048) for at in range(0, len(u), 2048))
    entries = chain.from_iterable(zip(ids[v[at]], data[edges[at]], strict=True) for at in blocks)
    for row, degree in zip(rows.values(), np.bincount(u).tolist(), strict=False):
        row.update(islice(entries, degree))
