"""Kulldorff's scan over circles on a map."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import integer, level, some
from graphinfer._resampling import MAX_RESAMPLES, Seed, monte_carlo_pvalue, spread
from graphinfer.scan import _nulls
from graphinfer.scan._airborne import EARTH_KM, on_sphere
from graphinfer.scan._balls import prefixes
from graphinfer.scan._counts import Counts, Nodes, NodeValues
from graphinfer.scan._engine import Windows, resample, scores
from graphinfer.scan._pvalues import against_maxima, poisson_log_pvalue
from graphinfer.scan._result import Hotspots, Tested, assemble

MAX_LOCATIONS = 15_000
_DEGREES = {"lat": 0, "latitude": 0, "lon": 1, "long": 1, "lng": 1, "longitude": 1}


def _points(coordinates: Any) -> tuple[Nodes, np.ndarray, bool]:
    """Return the locations, their points (in space, if on the globe), and whether they are."""
    if isinstance(coordinates, Mapping):
        coordinates = pd.DataFrame(list(coordinates.values()), index=list(coordinates))
    table = pd.DataFrame(coordinates)
    if table.shape[1] != 2:
        raise ValueError(
            "coordinates must have two columns (x and y, or latitude and longitude), "
            f"not {table.shape[1]}."
        )
    if len(table) > MAX_LOCATIONS:
        raise ValueError(f"The circular scan is limited to {MAX_LOCATIONS:,} locations.")
    if not table.index.is_unique:
        raise ValueError(f"coordinates lists {some(table.index[table.index.duplicated()])} twice.")
    nodes = Nodes.of(table.index.tolist())
    points = np.column_stack([pd.to_numeric(v, errors="coerce") for v in table.to_numpy().T])
    if (bad := ~np.isfinite(points).all(axis=1)).any():
        raise ValueError(f"coordinates is missing or not a number at {nodes.named(bad)}.")
    roles = [_DEGREES.get(str(name).strip().lower()) for name in table.columns]
    if set(roles) != {0, 1}:
        return nodes, points.astype(float), False
    lat, lon = points[:, roles.index(0)], points[:, roles.index(1)]
    if (bad := np.abs(lat) > 90).any():
        raise ValueError(f"The latitude is not between -90 and 90 at {nodes.named(bad)}.")
    return nodes, on_sphere(lat, lon), True


def _circles(
    points: np.ndarray, counts: Counts, max_share: float, workers: int
) -> tuple[Windows, dict[str, np.ndarray]]:
    """List every circle, and describe the best one around each centre."""
    n, total = len(points), counts.cases.sum()
    cap = max_share * counts.expected.sum() * (1 + 1e-12)

    def around(centres: np.ndarray) -> tuple[np.ndarray, ...]:
        squares: Any = sum((axis[centres, None] - axis) ** 2 for axis in points.T)
        order, squares = np.argsort(squares, axis=1), np.sort(squares, axis=1)
        mean = counts.expected[order].cumsum(axis=1)
        within = mean <= cap
        closes = within.copy()  # A circle takes all the points at one distance, or none of them.
        closes[:, :-1] &= squares[:, 1:] > squares[:, :-1] * (1 + 1e-12)
        cases, score = counts.cases[order].cumsum(axis=1), np.full(order.shape, -1.0)
        score[closes] = scores(cases[closes], mean[closes], total)
        best = np.arange(len(centres)), score.argmax(axis=1)
        layout = order[within], within.sum(axis=1), closes.sum(axis=1), closes.nonzero()[1] + 1
        found = best[1] + 1, squares[best], cases[best], mean[best], score[best]
        return *(part.astype(np.int32) for part in layout), *found

    jobs = [(centres,) for centres in np.array_split(np.arange(n), 1 + n * n // 2**17)]
    blocks = spread(around, jobs, workers=workers, label="circles")
    members, listed, circles, sizes, *best_of = map(np.concatenate, zip(*blocks, strict=True))
    starts, first = (np.append(0, each.cumsum(dtype=np.int64)) for each in (listed, circles))
    columns = dict(zip(("size", "radius", "cases", "expected", "statistic"), best_of, strict=True))
    columns["centre"] = np.arange(n)
    return Windows(members, starts, first, sizes), {k: v[circles > 0] for k, v in columns.items()}


def _membership(
    windows: Windows, centres: np.ndarray, sizes: np.ndarray, which: np.ndarray
) -> sparse.csr_array:
    starts = windows.starts[centres[which]]
    return prefixes(windows.members, starts, sizes[which], len(windows.starts) - 1)


def circular(
    coordinates: Any,
    cases: NodeValues,
    *,
    population: NodeValues = None,
    expected: NodeValues = None,
    max_share: float = 0.5,
    alpha: float = 0.05,
    n_resamples: int = 999,
    rng: Seed = None,
    workers: int = -1,
) -> Hotspots:
    r"""Run Kulldorff's circular scan, the spatial Poisson scan of SaTScan.

    A circle around a location, with :math:`N` of all :math:`C` cases where :math:`E < N` were
    expected, has the log likelihood ratio
    :math:`N \log\frac{N}{E} + (C - N) \log\frac{C - N}{C - E}`. The largest is the statistic.

    Parameters
    ----------
    coordinates : DataFrame, mapping or array
        Two numbers for each of at most 15,000 locations. Columns named latitude and longitude
        (or lat and lon) are degrees, and radii are then great-circle kilometres. Any others are
        points in a plane.
    cases, population, expected
        As in `hotspots`. Expected counts are scaled to the total of the cases. Cases may be
        fractional; Poisson resamples then share out their rounded total.
    max_share : float
        The largest share of the expected cases that a circle may hold.
    alpha, n_resamples, rng, workers
        As in `hotspots`. The null is the Poisson one, and control is family-wise.

    Returns
    -------
    Hotspots
        ``regions`` has the best circle around each centre, and its ``log_pvalue`` is the Poisson
        tail. ``clusters`` has the rejected circles that overlap no stronger cluster.

    Raises
    ------
    ValueError
        As `hotspots` does, and for missing coordinates.

    Examples
    --------
    >>> line = {i: (i, 0) for i in range(30)}
    >>> sorted(circular(line, {3: 6, 4: 5, 5: 7, 20: 1}, rng=1).members())
    [3, 4, 5]
    """
    alpha, max_share = level(alpha), level(max_share, "max_share")
    n_resamples = integer("n_resamples", n_resamples, 1, MAX_RESAMPLES)
    nodes, points, on_globe = _points(coordinates)
    counts = Counts.of(nodes, cases, population, expected)
    if not counts.fitted:
        counts = Counts.of(nodes, counts.cases, counts.expected, None)
    windows, columns = _circles(points, counts, max_share, workers)
    if not len(windows.sizes):
        raise ValueError(f"Every circle holds more than max_share = {max_share:g} of the total.")
    draw = _nulls.poisson(counts)
    total = float(counts.cases.sum())
    roots, _ = resample(windows, draw, n_resamples, total=total or 1.0, rng=rng, workers=workers)
    maxima, ratios = roots**2 / 2, columns["statistic"] ** 2 / 2
    radius = np.sqrt(columns["radius"])
    columns |= {
        "radius": 2 * EARTH_KM * np.arcsin(np.minimum(radius / 2, 1)) if on_globe else radius,
        "statistic": ratios,
        "log_pvalue": poisson_log_pvalue(columns["cases"], columns["expected"]),
        "adjusted_pvalue": against_maxima(ratios, maxima),
    }
    tested = Tested(
        columns, monte_carlo_pvalue(ratios.max(), maxima), maxima, "poisson", "fwer", alpha
    )
    membership = partial(_membership, windows, columns["centre"], columns["size"])
    return assemble(counts, tested, membership, "circle")
