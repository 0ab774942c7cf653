"""Fitting a stochastic block model by variational EM, and choosing its number of blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphinfer._arguments import integer
from graphinfer._compiled import kernel
from graphinfer._resampling import spread
from graphinfer.compare._spectral import eigenpairs, neighbours

MAX_BLOCKS = 10


@dataclass(frozen=True)
class BlockFit:
    """A fitted block model.

    ``membership[i, a]`` is the chance that node i is in block a. ``edges[a, b]`` and
    ``pairs[a, b]`` are the expected numbers of tied and of all ordered pairs between two blocks.
    """

    membership: np.ndarray
    edges: np.ndarray
    pairs: np.ndarray

    @property
    def nodes(self) -> np.ndarray:
        return self.membership.sum(axis=0)

    @property
    def sizes(self) -> np.ndarray:
        """Each block's share of the nodes."""
        return self.membership.mean(axis=0)

    @property
    def values(self) -> np.ndarray:
        """The chance of a tie between each two blocks."""
        return (self.edges + 1e-6) / (self.pairs + 2e-6)

    def reordered(self, order: np.ndarray) -> "BlockFit":
        cells = np.ix_(order, order)
        return BlockFit(self.membership[:, order], self.edges[cells], self.pairs[cells])

    def bound(self) -> float:
        """Return the variational lower bound on the log-likelihood."""
        p, soft = self.values, self.membership
        ties = (self.edges * np.log(p) + (self.pairs - self.edges) * np.log1p(-p)).sum() / 2
        return float(ties + (soft * np.log((self.sizes + 1e-300) / (soft + 1e-300))).sum())

    def score(self) -> float:
        """Return the bound, less the penalty of the Bayesian information criterion."""
        n, k = self.membership.shape
        return self.bound() - k * (k + 1) / 4 * np.log(n * (n - 1) / 2) - (k - 1) / 2 * np.log(n)


def fit_blocks(matrix: np.ndarray, k: int) -> BlockFit:
    """Fit ``k`` blocks, starting from clusters of the leading eigenvectors."""
    indptr, indices = neighbours(matrix)
    start = np.zeros(len(matrix), np.int64)
    if k > 1:
        values, vectors = eigenpairs(indptr, indices, 10 + 3 * k, np.ones(len(matrix)))
        leading = np.argsort(-np.abs(values).round(8), kind="stable")[:k]
        start = _clusters((vectors[leading] * values[leading, None]).round(7), k)
    membership, edges, pairs = _em(indptr, indices, start, k)
    return BlockFit(np.ascontiguousarray(membership.T), edges, pairs)


def choose_blocks(
    matrices: Sequence[np.ndarray], n_blocks: int | None, workers: int = 1
) -> list[BlockFit]:
    """Fit every graph with ``n_blocks`` blocks, or with the number of best total score."""

    def fits(k: int) -> list[BlockFit]:
        return list(spread(fit_blocks, [(matrix, k) for matrix in matrices], workers=workers))

    most = min(MAX_BLOCKS, *(len(matrix) for matrix in matrices))
    if n_blocks is not None:
        return fits(integer("n_blocks", n_blocks, 1, most))
    tried, scores = [], []
    for k in range(1, most + 1):
        tried.append(fits(k))
        scores.append(sum(fit.score() for fit in tried[-1]))
        if np.argmax(scores) < k - 2:
            break
    return tried[np.argmax(scores)]


@kernel
def _clusters(points: np.ndarray, k: int) -> np.ndarray:
    """Cluster the columns by k-means, adding each cluster by the best split of one coordinate."""
    dimension, n = points.shape
    label = np.zeros(n, np.int64)
    centres, sizes = np.zeros((k, dimension)), np.zeros(k)
    for used in range(1, k + 1):
        for sweep in range(10):
            if sweep:
                for i in range(n):
                    nearest = np.inf
                    for a in range(used):
                        gap = 0.0
                        for d in range(dimension):
                            gap += (points[d, i] - centres[a, d]) ** 2
                        if gap < nearest:
                            nearest, label[i] = gap, a
            centres[:], sizes[:] = 0, 0
            for i in range(n):
                sizes[label[i]] += 1
                for d in range(dimension):
                    step = points[d, i] - centres[label[i], d]
                    centres[label[i], d] += step / sizes[label[i]]
        best, block, axis = 0.0, 0, 0
        for a in range(used if used < k else 0):
            for d in range(dimension):
                above, excess = 0, 0.0
                for i in range(n):
                    if label[i] == a and points[d, i] > centres[a, d]:
                        above += 1
                        excess += points[d, i] - centres[a, d]
                gain = excess**2 * sizes[a] / max(above * (sizes[a] - above), 1)
                if gain > best:
                    best, block, axis = gain, a, d
        for i in range(n):
            if best > 0 and label[i] == block and points[axis, i] > centres[block, axis]:
                label[i] = used
    return label


@kernel
def _em(
    indptr: np.ndarray, indices: np.ndarray, start: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n = len(start)
    soft, tied = np.zeros((k, n)), np.zeros((k, n))  # tied[a, i]: i's neighbours in block a
    for i in range(n):
        soft[start[i], i] = 1
        for at in range(indptr[i], indptr[i + 1]):
            tied[start[i], indices[at]] += 1
    edges, pairs, odds, miss = (
        np.zeros((k, k)),
        np.zeros((k, k)),
        np.zeros((k, k)),
        np.zeros((k, k)),
    )
    nodes, prior, weight = np.zeros(k), np.zeros(k), np.zeros(k)
    moved = 1
    for sweep in range(41):
        for a in range(k):
            nodes[a] = 0
            for i in range(n):
                nodes[a] += soft[a, i]
            prior[a] = np.log(nodes[a] + 0.5)
            for b in range(a + 1):
                ties, own = 0.0, 0.0
                for i in range(n):
                    ties += soft[a, i] * tied[b, i]
                    own += soft[a, i] * soft[b, i]
                pairs[a, b] = pairs[b, a] = max(nodes[a] * nodes[b] - own, 0)
                edges[a, b] = edges[b, a] = min(max(ties, 0), pairs[a, b])
                p = (edges[a, b] + 0.5) / (pairs[a, b] + 1)
                odds[a, b] = odds[b, a] = np.log(p / (1 - p))
                miss[a, b] = miss[b, a] = np.log(1 - p)
        if moved == 0 or sweep == 40:
            break
        moved = 0
        for i in range(n):
            top, total, change = -np.inf, 0.0, 0.0
            for a in range(k):
                weight[a] = prior[a]
                for b in range(k):
                    weight[a] += tied[b, i] * odds[a, b] + (nodes[b] - soft[b, i]) * miss[a, b]
                top = max(top, weight[a])
            for a in range(k):
                weight[a] = np.exp(weight[a] - top)
                total += weight[a]
            for a in range(k):
                change = max(change, abs(weight[a] / total - soft[a, i]))
            if change > 0.003:
                moved += 1
                for a in range(k):
                    step = weight[a] / total - soft[a, i]
                    soft[a, i] = weight[a] / total
                    nodes[a] += step
                    for at in range(indptr[i], indptr[i + 1]):
                        tied[a, indices[np.uint32(at)]] += step
    return soft, edges, pairs
