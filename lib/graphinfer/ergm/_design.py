"""The change statistics of every dyad, or of a sample, as the cases of a regression."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphinfer._resampling import Seed, generator
from graphinfer.ergm import _kernels as kernels
from graphinfer.ergm._model import Model, is_dense
from graphinfer.ergm._tally import tally

MAX_DYADS = 20_000_000
_ENOUGH = 2_500_000  # dyads, in any one stratum
_MAX_PATHS = 50_000_000
_CELLS = 2_000_000  # change statistics held at once


@dataclass(frozen=True)
class Design:
    """Each row stands for ``count`` dyads, which were drawn one in ``scale``."""

    moves: np.ndarray  # what toggling such a dyad adds to each statistic
    scale: np.ndarray
    count: np.ndarray
    sampled: bool


class _Stratum(NamedTuple):
    dyads: np.ndarray
    scale: float = 1.0
    stands_for: np.ndarray | None = None  # how many distant dyads, if these are stand-ins


def _code(dyads: np.ndarray) -> np.ndarray:
    """Number the pairs (i, j) with i <= j, counting (i, i) too."""
    high = np.maximum(*dyads.T, dtype=np.int64)
    return (high * (high + 1) >> 1) + np.minimum(*dyads.T)


def _pairs(codes: np.ndarray, apart: int = 0) -> np.ndarray:
    """Undo `_code`. With ``apart=1`` the codes number the dyads, which have i < j."""
    high = (np.sqrt(2.0 * codes + 0.25) - 0.5).astype(np.int64)
    pairs = np.empty((len(codes), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = codes - (high * (high + 1) >> 1), high + apart
    return pairs


def _sample(size: int, most: int, rng: Seed) -> np.ndarray:
    if size <= most:
        return np.arange(size)
    return np.sort(generator(rng).choice(size, most, replace=False, shuffle=False))


def _distant(model: Model, degrees: np.ndarray, near: np.ndarray, most: int) -> _Stratum | None:
    """Sum up the other dyads, whose changes depend only on their ends' degrees and attributes."""
    uses_degree = (~model.independent & model.of(kernels.DEGREE)).any()
    traits = np.vstack([degrees * uses_degree, model.table[model.of(*kernels.OF_ATTRIBUTES)]])
    kind = tally(traits)[1].astype(np.int32)
    # Each kind's node of least degree stands in: one that is tied to all others can gain no tie.
    order = np.argsort(degrees, kind="stable")
    sizes, example = np.bincount(kind), order[np.unique(kind[order], return_index=True)[1]]
    if (total := len(sizes) * (len(sizes) + 1) // 2) > most:
        return None
    a, b = _pairs(np.arange(total)).T
    left = np.where(a == b, sizes[a] * (sizes[a] - 1) // 2, sizes[a] * sizes[b])
    left -= np.bincount(_code(kind[near]), minlength=total)
    stand_ins = np.column_stack([example[a], example[b]]).astype(np.int32)
    return _Stratum(stand_ins[left > 0], stands_for=left[left > 0])


def _matched(model: Model, most: int) -> np.ndarray:
    """Number the dyads within small categories, such as households, which a sample would miss."""
    found = [np.empty(0, np.int64)]
    for category in model.table[model.of(kernels.MATCH)]:
        nodes = np.argsort(category, kind="stable")[: np.count_nonzero(category >= 0)]
        first = np.searchsorted(category[nodes], category[nodes])
        before = np.arange(len(nodes)) - first  # Each node pairs with these earlier ones.
        if before.sum() <= most:
            most -= before.sum()
            earlier = np.arange(before.sum()) + np.repeat(first + before - before.cumsum(), before)
            found.append(_code(np.column_stack([nodes[earlier], nodes.repeat(before)])))
    return np.concatenate(found)


def _strata(model: Model, most: int, rng: Seed) -> list[_Stratum]:
    """Choose dyads. In a sparse graph, ties and open triangles are rare, and form strata."""
    strata, near = [], model.ties[:0]
    if model.independent.all() or not is_dense(model.n, len(model.ties)):
        strata, near = [_Stratum(model.ties)], model.ties
        degrees, local = model.network.degree, not model.of(*kernels.OF_TRIANGLES).any()
        if not local and (paths := (degrees**2).sum()) <= _MAX_PATHS:
            ends, local = np.empty((paths // 2, 2), np.int32), True
            ends = ends[: kernels.list_open(model.network, ends)]
            chosen = ends[_sample(len(ends), min(most, _ENOUGH), rng)]
            strata.append(_Stratum(chosen, len(ends) / max(len(chosen), 1)))
            near = np.vstack([near, ends])
        local &= kernels.DYAD_PARTNERS not in model.family
        if local and (distant := _distant(model, degrees, near, most)):
            return [*strata, distant]
    if model.dyads > most and len(codes := _matched(model, most)):
        matched = _pairs(np.setdiff1d(codes, _code(near)))
        strata, near = [*strata, _Stratum(matched)], np.vstack([near, matched])
    rest = _pairs(_sample(model.dyads, most, rng), apart=1)
    if len(near):
        rest = rest[~np.isin(_code(rest), _code(near), assume_unique=True)]
    return [*strata, _Stratum(rest, (model.dyads - len(near)) / max(len(rest), 1))]


def design(model: Model, n_dyads: int | None, rng: Seed) -> Design:
    k = len(model.names)
    most = n_dyads or min(max(_ENOUGH, 100 * model.n), 50_000_000 // max(k, 5))
    g, units = model.network, [model.weights(unit) for unit in np.eye(k)]
    parts, counts, size = [], [], _CELLS // (k + 2)
    for dyads, scale, count in (strata := _strata(model, most, rng)):
        for start in range(0, len(dyads), size):
            chosen = dyads[start : start + size]
            block = np.full((k + 2, len(chosen)), scale)
            for weights, out in zip(units, block, strict=False):
                kernels.changes(g, weights, chosen, count is not None, out, block[k])
            columns, place = tally(block)
            parts.append(columns)
            counts.append(np.bincount(place, None if count is None else count[start:][:size]))
    columns, total = np.concatenate(parts, axis=1), np.concatenate(counts, dtype=float)
    if len(parts) > 3:
        columns, place = tally(columns)
        total = np.bincount(place, total)
    tied, scales = columns[k:]
    return Design((columns[:k] * (1 - 2 * tied)).T, scales, total, any(s.scale > 1 for s in strata))
