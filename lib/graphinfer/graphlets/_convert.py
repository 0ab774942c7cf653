"""Induced counts, subgraph counts and homomorphism densities, each from the others.

Every coefficient is worked out from the shapes. Whole numbers stay Python integers throughout,
so nothing overflows or rounds.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from math import isfinite
from numbers import Integral, Real
from operator import mul
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import choice, integer, some
from graphinfer.graphlets._shapes import Shape, encode, find, ids, kinds, shapes

Values = dict[Shape, Any]
SCALES = ("induced", "subgraph", "density")


@cache
def _hosts(small: Shape) -> dict[Shape, int]:
    """Count the copies of a graphlet, not induced, in each graphlet on as many nodes."""
    found = {big: int(((small.copies & ~big.code) == 0).sum()) for big in shapes(small.k)}
    return {big: copies for big, copies in found.items() if copies}


@cache
def _images(whole: Shape) -> dict[Shape, int]:
    """Count the homomorphisms from a graphlet onto each graphlet, covering all its edges."""
    merges: list[tuple[int, ...]] = [()]
    for _ in range(whole.k):
        merges = [(*merge, block) for merge in merges for block in range(len(set(merge)) + 1)]
    found: Counter[Shape] = Counter()
    for merge in merges:
        if all(merge[a] != merge[b] for a, b in whole.edges):
            k = len(set(merge))
            image = shapes(k)[kinds(k)[encode((merge[a], merge[b]) for a, b in whole.edges)]]
            found[image] += image.automorphisms
    return found


def _combine(terms: Mapping[Shape, int], values: Values) -> Any:
    try:
        return sum(map(mul, terms.values(), map(values.__getitem__, terms)))
    except KeyError:
        missing = some(one.id for one in terms if one not in values)
        raise ValueError(
            f"This conversion also needs {missing}. Give every graphlet of each size, and for "
            "densities the smaller sizes too: pd.concat([count(G, k) for k in (2, 3, 4)])."
        ) from None


def induced(subgraphs: Values) -> Values:
    """Turn subgraph counts into induced counts, by inclusion and exclusion of the absent edges."""
    return {one: _combine(_signed_hosts(one), subgraphs) for one in subgraphs}


@cache
def _signed_hosts(small: Shape) -> dict[Shape, int]:
    return {
        big: (-1) ** (len(big.edges) - len(small.edges)) * c for big, c in _hosts(small).items()
    }


def _from_densities(densities: Values, n: int) -> Values:
    subgraphs: Values = {}
    for one in sorted(densities, key=lambda one: one.k):
        merged = {image: ways for image, ways in _images(one).items() if image != one}
        injective = densities[one] * n**one.k - _combine(merged, subgraphs)
        subgraphs[one] = injective / one.automorphisms
    return subgraphs


def series(numbers: np.ndarray, of: tuple[Shape, ...], name: str) -> pd.Series:
    """Return a Series by id, which keeps Python integers only if their sum would overflow int64."""
    if numbers.dtype == object:
        if not all(isinstance(value, int) for value in numbers):
            numbers = numbers.astype(float)
        elif sum(map(abs, numbers)) < 2**63:
            numbers = numbers.astype(np.int64)
    return pd.Series(numbers, index=ids(of), name=name, copy=False)


def _read(counts: Any) -> Values:
    if not isinstance(counts, pd.Series | Mapping):
        raise ValueError(
            f"counts must be a Series or a mapping by graphlet, not {type(counts).__name__}. "
            "From the table that estimate returns, take the column 'estimate'."
        )
    values: Values = {}
    for name, value in counts.items():
        one = find(name)
        if one in values:
            raise ValueError(f"counts gives {one.id} ({one.name}) twice.")
        if not (isinstance(value, Real) and isfinite(value)):
            raise ValueError(f"The value for {name!r} must be a finite number, not {value!r}.")
        values[one] = int(value) if isinstance(value, Integral) else float(value)
    return values


def convert(
    counts: pd.Series | Mapping[str, float],
    *,
    source: str = "induced",
    to: str = "subgraph",
    n: int | None = None,
) -> pd.Series:
    r"""Convert between three ways to say how often a shape :math:`H` occurs in a graph :math:`G`.

    ``"induced"``
        The sets of nodes whose edges form :math:`H` exactly, which `count` returns.
    ``"subgraph"``
        The copies of :math:`H`, whatever other edges join their nodes. A triangle holds three
        2-stars. ERGM terms count in this way.
    ``"density"``
        The homomorphism density :math:`t(H, G) = \hom(H, G) / n^{|V(H)|}`, the chance that a
        uniform map of the nodes of :math:`H` into :math:`G` sends every edge to an edge.

    Parameters
    ----------
    counts
        Values by graphlet id or name. The conversions are linear, so unbiased estimates stay
        unbiased. A homomorphism may merge nodes, so densities need the smaller graphlets too,
        down to the edge, G0.
    source, to
        The scale of ``counts``, and the scale wanted.
    n
        The graph's number of nodes, which densities need.

    Returns
    -------
    pandas.Series
        Indexed by id. Between whole-number counts the conversion is exact.

    Raises
    ------
    ValueError
        If a graphlet that the conversion needs is missing.

    Examples
    --------
    >>> convert({"2-star": 393, "triangle": 45}).to_dict()
    {'G1': 528, 'G2': 45}
    """
    choice("source", source, SCALES)
    choice("to", to, SCALES)
    values = _read(counts)
    if source != to:
        nodes = integer("n, the number of nodes,", n, 1) if "density" in (source, to) else 0
        if source == "induced":
            values = {one: _combine(_hosts(one), values) for one in values}
        elif source == "density":
            subgraphs = _from_densities(values, nodes)
            values = {one: subgraphs[one] for one in values}
        if to == "induced":
            values = induced(values)
        elif to == "density":
            values = {one: _combine(_images(one), values) / nodes**one.k for one in values}
    return series(np.array(list(values.values()), object), tuple(values), to)
