"""The test for two graphs on the same nodes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from graphinfer._arguments import integer, level
from graphinfer._compiled import kernel
from graphinfer._graphs import GraphLike
from graphinfer._resampling import Seed, batches, monte_carlo_pvalue, one_blas_thread, tie_floor
from graphinfer.compare._inputs import NAMES, by_id, from_codes, refuse_large, ties
from graphinfer.compare._result import Comparison

MAX_RANK = 20
MAX_STORED = 100_000_000
POWER_STEPS = 8


@one_blas_thread()
def matched(
    first: GraphLike,
    second: GraphLike,
    *,
    beyond_density: bool = False,
    n_resamples: int = 999,
    alpha: float = 0.05,
    rng: Seed = None,
    workers: int = -1,
) -> Comparison:
    r"""Test whether each pair of nodes has the same chance of a tie in two graphs.

    The distance is :math:`\sum_{i<j} |\hat p^{(1)}_{ij} - \hat p^{(2)}_{ij}|`, where each graph is
    smoothed by projection on the leading eigenvectors of the two graphs' sum. It is taken at two
    resolutions. Projecting both rows and columns shows changes shared by many nodes; projecting
    one side at a time shows changes in single nodes. A change that cancels in the sum, as
    when friends turn into rivals, escapes both, so a third score is the largest eigenvalue of the
    graphs' difference. The statistic is the largest of the three, each in standard deviations
    above its mean under the null hypothesis.

    A resample gives each tie that is in only one graph to either graph, by the toss of a coin.
    That is exact if ties are independent given their probabilities, whatever those are.

    Parameters
    ----------
    first, second : networkx graph or adjacency array
        Undirected, without weights or loops (see `simplify`). Nodes are matched by id, and the
        rows of plain arrays by position.
    beyond_density : bool
        Let the odds of every tie differ by one common factor. Resamples then keep each graph's
        number of edges.
    n_resamples, alpha, rng, workers
        As for `two_sample`.

    Returns
    -------
    Comparison
        ``differences`` ranks the nodes, with p-values adjusted for looking at all of them.
        ``estimates`` holds the two smoothed matrices, in the first graph's node order.

    Raises
    ------
    ValueError
        If an id is in only one graph, or there are more than 5,000 nodes, or nodes times
        resamples exceed 1e8.

    Notes
    -----
    Rejection shows that these two graphs differ by more than independent noise on each pair. Two
    healthy brains do. To compare populations, use `groups`.

    Examples
    --------
    >>> import networkx as nx
    >>> before = nx.gnp_random_graph(60, 0.1, seed=1)
    >>> after = nx.gnp_random_graph(60, 0.1, seed=2)
    >>> after.add_edges_from((7, other) for other in range(10, 60))
    >>> result = matched(before, after, n_resamples=99, rng=1)
    >>> result.pvalue, int(result.differences.index[0])
    (0.01, 7)
    """
    alpha = level(alpha)
    graphs = ties(first, NAMES[0]), ties(second, NAMES[1])
    codes = by_id(graphs, NAMES, "use gi.compare.two_sample if the nodes are unrelated")
    refuse_large(graphs[0], "The matched test")
    n = graphs[0].n
    n_resamples = integer(f"n_resamples, for {n:,} nodes,", n_resamples, 1, MAX_STORED // n)

    one, two = (from_codes(found, n) for found in codes)
    changes = sparse.triu(two - one)
    ends, signs = np.array([changes.row, changes.col], np.uint16), changes.data
    lost, gained = (np.bincount(ends[:, signs == sign].ravel(), minlength=n) for sign in (-1, 1))
    basis = _basis(one + two, lost + gained)
    if beyond_density and len(signs):
        signs -= signs.mean()
    task = partial(_swapped, ends, signs, basis, beyond_density)
    batch = int(np.clip(4_000_000 // n**2, 1, 50))
    resampled = batches(task, n_resamples, batch=batch, rng=rng, workers=workers)
    sums = np.vstack([_sums(ends, signs[None], basis), *resampled])

    z = _standardised(sums)
    overall, by_node, total = z[:, :3].max(axis=1), z[:, 3:], sums[0, 1]
    pvalue = monte_carlo_pvalue(overall[0], overall[1:])
    if pvalue <= alpha < monte_carlo_pvalue(z[0, :2].max(), overall[1:]):
        # Only the eigenvalue saw the change, so the estimates need its directions too.
        basis = linalg.orth(np.hstack([basis, _basis(two - one, lost + gained)]))
        total = _sums(ends, signs[None], basis)[0, 1]
    highest = np.sort(by_node[1:].max(axis=1))
    beyond = n_resamples - np.searchsorted(highest, tie_floor(by_node[0]))
    table = pd.DataFrame(
        {
            "ties lost": lost,
            "ties gained": gained,
            "z": by_node[0],
            "adjusted p": (1 + beyond) / (1 + n_resamples),
        },
        index=pd.Index(graphs[0].labels, name="node", tupleize_cols=False),
    )
    return Comparison(
        statistic=float(overall[0]),
        pvalue=pvalue,
        null_distribution=overall[1:],
        null_hypothesis="each pair of nodes has the same chance of a tie in both graphs"
        + (", apart from one factor on the odds of every tie" if beyond_density else ""),
        method=f"sum of differences in tie probabilities smoothed to rank {basis.shape[1]}, "
        "calibrated by swapping ties between the graphs",
        effect=float(total / max((one.nnz + two.nnz) / 4, 1)),
        effect_name="the sum of differences in smoothed tie probabilities, per edge",
        differences=table.sort_values("z", ascending=False, kind="stable"),
        estimates=(_smoothed(one, basis), _smoothed(two, basis)),
        alpha=alpha,
    )


def _standardised(sums: np.ndarray) -> np.ndarray:
    """Score each row against all the others, which keeps data and resamples exchangeable."""
    spread = sums.std(axis=0)
    z = ((sums - sums.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)).round(9)
    return z * np.sqrt(len(z) / np.maximum(len(z) - 1 - z**2, 1e-4))


def _basis(total: Any, variance: np.ndarray) -> np.ndarray:
    """Return the eigenvectors of the graphs' sum or difference that stand clear of the noise.

    A node's ties that are in only one graph estimate its row's ``variance``.
    """
    n, noise = len(variance), 2.1 * np.sqrt(variance @ variance / max(variance.sum(), 1))
    if n <= 500 or not total.nnz:
        values, vectors = np.linalg.eigh(total.toarray()) if total.nnz else ([0.0], np.eye(n, 1))
    else:
        from scipy.sparse.linalg import eigsh

        for wanted in (6, MAX_RANK + 1):  # Those within the noise are the slow ones to find.
            values, vectors = eigsh(total, wanted, v0=np.cos(np.arange(n) ** 2), tol=1e-3)
            if np.abs(values).min() < noise:
                break
    sizes = np.abs(values)
    ranked = np.append(np.sort(sizes)[::-1], np.zeros(MAX_RANK))
    # Tied eigenvalues go in or out together, so that rounding cannot choose among them.
    floor = min(max(noise, ranked[MAX_RANK]) + 1e-8, ranked[0] - 1e-8)
    return np.ascontiguousarray(vectors[:, sizes >= floor])


def _factors(image: np.ndarray, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From B'A, or a stack, return S and H such that PAP = BS and PA + AP - PAP = BH + (BH)'.

    B is the basis, and P projects on it.
    """
    shared = image @ basis @ basis.T
    return shared, image - shared / 2


def _smoothed(matrix: Any, basis: np.ndarray) -> np.ndarray:
    half = _factors((matrix @ basis).T, basis)[1].T
    fine = np.hstack([half, basis]) @ np.hstack([basis, half]).T
    np.fill_diagonal(fine, 0)
    return fine


def _sums(ends: np.ndarray, signs: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Return the sums at both resolutions, the eigenvalue, and each node's share of the finer.

    Each row of ``signs`` is one difference of graphs: its values at the pairs ``ends``.
    """
    count, rows, signs = len(signs), basis.T.copy(), signs.T.astype(float, order="C")
    images = _times(ends, signs, rows[:, :, None].repeat(count, axis=2))
    coarse, by_node = _absolute_sums(*_factors(images.transpose(2, 0, 1).copy(), basis), rows)
    vectors = np.cos(np.arange(len(basis)) ** 2)[None, :, None].repeat(count, axis=2)
    growth = np.ones(count)
    for _ in range(POWER_STEPS):  # A rough eigenvalue serves, as every resample gets the same.
        vectors = _times(ends, signs, vectors) / np.where(growth, growth, 1)
        growth = np.linalg.norm(vectors[0], axis=0)
    return np.column_stack([coarse, by_node.sum(axis=1) / 2, growth, by_node])


@kernel
def _times(ends: np.ndarray, signs: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Multiply each ``vectors[a, :, b]`` by the symmetric array of values ``signs[:, b]``."""
    images = np.zeros(vectors.shape)
    for a in range(len(vectors)):
        vector, image = vectors[a], images[a]
        for at in range(len(signs)):
            i, j = ends[0, at], ends[1, at]
            for b in range(signs.shape[1]):
                image[i, b] += signs[at, b] * vector[j, b]
            for b in range(signs.shape[1]):
                image[j, b] += signs[at, b] * vector[i, b]
    return images


@kernel
def _absolute_sums(
    shared: np.ndarray, half: np.ndarray, basis: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sum the coarse estimate's sizes over all pairs, and the fine one's over each node's."""
    count, rank, n = shared.shape
    totals, by_node = np.zeros(count), np.zeros((count, n))
    coarse, fine = np.empty(n), np.empty(n)
    for b in range(count):
        for i in range(n):
            for j in range(i):
                coarse[j] = fine[j] = 0
            for a in range(rank):
                u, h = basis[a, i], half[b, a, i]
                for j in range(i):
                    coarse[j] += u * shared[b, a, j]
                    fine[j] += u * half[b, a, j] + h * basis[a, j]
            total = own = 0.0
            for j in range(i):
                total, own = total + abs(coarse[j]), own + abs(fine[j])
                by_node[b, j] += abs(fine[j])
            totals[b] += total
            by_node[b, i] += own
    return totals, by_node


def _swapped(
    ends: np.ndarray,
    signs: np.ndarray,
    basis: np.ndarray,
    keep_totals: bool,
    size: int,
    rng: np.random.Generator,
) -> np.ndarray:
    if keep_totals:
        return _sums(ends, rng.permuted(np.tile(signs, (size, 1)), axis=1), basis)
    coins = rng.integers(2, size=(size, len(signs)), dtype=np.int32).astype(np.int8)
    return _sums(ends, 2 * coins - 1, basis)
