"""The cut norm: by trying every set of steps when they are few, and between bounds otherwise."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from graphinfer._compiled import kernel
from graphinfer.graphons._graphon import (
    MAX_STEPS,
    RESOLUTION,
    Function,
    GraphonLike,
    StepGraphon,
    on_grid,
    read,
)

MAX_EXACT = 24


@dataclass(frozen=True)
class CutNorm:
    """Bounds on a cut norm.

    Attributes
    ----------
    lower
        The largest integral found over a box.
    upper
        A value that no box exceeds.
    exact
        Whether the two agree, and no function had to be read on a grid.
    """

    lower: float
    upper: float
    exact: bool

    def __str__(self) -> str:
        if self.exact:
            return f"The cut norm is {self.lower:.4g}."
        return f"The cut norm lies between {self.lower:.4g} and {self.upper:.4g}."


@kernel
def _best_union(first: np.ndarray, second: np.ndarray) -> float:
    """Return the best box, given the column sums of each subset of either half of the rows."""
    best = 0.0
    for i in range(len(first)):
        for j in range(len(second)):
            signed = absolute = 0.0
            for column in range(first.shape[1]):
                value = first[i, column] + second[j, column]
                signed += value
                absolute += abs(value)
            best = max(best, absolute + abs(signed))  # Twice the positive or the negative part.
    return best / 2


def _subset_sums(rows: np.ndarray) -> np.ndarray:
    sums = np.zeros((1, rows.shape[1]))
    for row in rows:
        sums = np.concatenate([sums, sums + row])
    return sums


def _climb(mass: np.ndarray) -> float:
    """Improve some fixed starting boxes, by taking the best columns for the rows in turn."""
    chosen = np.random.default_rng(0).random((64, len(mass))) < 0.5
    chosen[:2] = True
    signs = np.resize([1.0, -1.0], (len(chosen), 1))
    noise = 1e-10 * np.abs(mass).max()  # So that rounding does not decide a tie.
    values = np.zeros(len(chosen))
    for _ in range(100):
        sums = signs * (chosen @ mass)
        chosen = sums > noise
        before, values = values, (sums * chosen).sum(axis=1)
        if (values <= before + noise).all():
            break
    return float(values.max())


def _largest_eigenvalue(matrix: np.ndarray) -> float:
    """Return its absolute value, without the cubic cost of finding the others."""
    from scipy.sparse.linalg import eigsh

    scale = np.abs(matrix).max()
    if not scale:
        return 0.0
    start = np.random.default_rng(0).normal(size=len(matrix))
    (found,) = eigsh(matrix / scale, 1, v0=start, tol=1e-10, return_eigenvectors=False)
    return scale * abs(found)


def _ceiling(values: np.ndarray, sizes: np.ndarray, mass: np.ndarray) -> float:
    root = np.sqrt(sizes)
    operator = _largest_eigenvalue(root[:, None] * values * root)
    total = abs(mass.sum())
    # Writing each indicator as (1 + a sign) / 2 splits a box's integral into four terms.
    centred = (total + 2 * np.abs(mass.sum(axis=0)).sum() + operator) / 4
    return float(min(operator, centred, (np.abs(mass).sum() + total) / 2))


def _common_cuts(both: list[StepGraphon | Function]) -> np.ndarray:
    ends = [w.sizes.cumsum() for w in both if isinstance(w, StepGraphon)]
    cuts = np.sort(np.concatenate([[0.0, 1.0], *ends]))
    cuts = cuts[np.diff(cuts, prepend=-1) > 1e-12]
    if len(ends) == len(both):
        return cuts
    parts = np.ceil(np.diff(cuts) * RESOLUTION - 1e-6).clip(1).astype(int)
    return np.concatenate([[0.0], np.repeat(np.diff(cuts) / parts, parts).cumsum()])


def _ids(w: GraphonLike) -> dict[Hashable, int]:
    """Return the place of each node, if w is a networkx graph or a labelled table."""
    labelled = hasattr(w, "is_directed") or hasattr(w, "columns")
    return {node: place for place, node in enumerate(w)} if labelled else {}


def cut_norm(w: GraphonLike, other: GraphonLike = 0) -> CutNorm:
    r"""Return the cut norm of the difference of two graphons.

    .. math:: \|w - v\|_\square = \sup_{S, T \subset [0,1]}
              \Big| \int_{S \times T} (w - v) \, dx \, dy \Big|.

    Two graphs with the same nodes are matched by id, and others by position. So this is an upper
    bound on the cut distance, which takes the best relabelling. The two are equal when either
    graphon is constant.

    With at most 24 steps in the two graphons' common grid, every set of steps is tried. With
    more, a local search gives the lower bound, and the largest eigenvalue the upper one.
    A function is read at the midpoints of at least 512 steps, and the bounds are for that reading.

    Parameters
    ----------
    w, other
        Graphons, with at most 5,000 steps in their common grid.

    Examples
    --------
    >>> print(cut_norm([[1, 0], [0, 1]], 0.5))
    The cut norm is 0.125.
    """
    both = [read(w), read(other)]
    ids, theirs = _ids(w), _ids(other)
    if ids and ids.keys() == theirs.keys() and isinstance(both[1], StepGraphon):
        order = [theirs[node] for node in ids]
        both[1] = StepGraphon(both[1].values[order][:, order])
    cuts = _common_cuts(both)
    sizes, middles = np.diff(cuts), (cuts[1:] + cuts[:-1]) / 2
    if len(sizes) > MAX_STEPS:
        raise ValueError(
            f"The two graphons' common grid has {len(sizes):,} steps, and the limit is "
            f"{MAX_STEPS:,}. Average over blocks of nodes first."
        )
    values = on_grid(both[0], middles) - on_grid(both[1], middles)
    mass = sizes[:, None] * values * sizes
    if len(sizes) <= MAX_EXACT:
        best = _best_union(*map(_subset_sums, np.array_split(mass, 2)))
        return CutNorm(best, best, True)
    lower, upper = _climb(mass), _ceiling(values, sizes, mass)
    if upper > lower * (1 + 1e-9):
        return CutNorm(lower, upper, False)
    return CutNorm(lower, lower, all(isinstance(one, StepGraphon) for one in both))
