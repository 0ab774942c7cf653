"""Several Markov chains on one model, run side by side in short, interruptible pieces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphinfer._resampling import progress, spread
from graphinfer.ergm import _kernels as kernels
from graphinfer.ergm._model import MAX_BIT_NODES, MAX_TIES, Model, is_dense, network, ties_of

SAMPLERS = ("auto", "gibbs", "metropolis", "tnt")

# Effort is predicted, in units of about 10 ns, and never timed: a seed must give one answer.
MAX_WORK = 1e12
_PIECE = 1e8


@dataclass(frozen=True)
class Draws:
    rows: np.ndarray  # by chain, sample and statistic
    ties: np.ndarray  # their number, by chain and sample
    graphs: list[list[sparse.csr_array]]  # by chain, if they were kept


def _proposal(model: Model, coef: np.ndarray, sampler: str) -> kernels.Proposal:
    """Aim the tie/no-tie proposal at triangles and within groups, if the model favours them."""
    tie = path = alike = 0.0
    codes = np.zeros(model.n)
    pull = np.where(model.family == kernels.MATCH, coef, 0)
    if sampler == "tnt":
        closes = model.of(*kernels.OF_TRIANGLES) & (coef > 0)
        tie, path = (0.3, 0.3) if closes.any() else (0.5, 0.0)
    if sampler == "tnt" and pull.max() > 0:
        codes = np.nan_to_num(model.table[pull.argmax()], nan=-1)
    group = np.argsort(codes, kind="stable")
    first = np.searchsorted(codes[group], codes)
    size = np.searchsorted(codes[group], codes, side="right") - first
    if sampler == "tnt" and pull.max() > 0:
        extra = np.expm1(min(pull.max(), 20)) * size.mean() / model.n
        alike = (1 - tie - path) * round(min(extra / (1 + extra), 0.9), 2)
    return kernels.Proposal(tie, path, alike, group, first, size)


def _advance(
    model: Model, coef: np.ndarray, sampler: str, size: int, thin: int, ceiling: float, keep: bool,
    ties: np.ndarray, seed: int,
) -> tuple[np.ndarray | None, np.ndarray, list[sparse.csr_array]]:  # fmt: skip
    """Return one chain's rows (None if it passed ``ceiling`` ties), its end and its graphs."""
    family = np.append(model.family, kernels.DEGREE)  # A last column counts the ties.
    table = np.vstack([model.table, np.arange(model.n) / 2])
    rows, step = np.empty((size, len(family))), 0
    graphs: list[sparse.csr_array] = []
    weights, proposal = model.weights(coef), _proposal(model, coef, sampler)
    g = network(model.n, ties, listed=sampler == "tnt")
    thin = thin // model.dyads if sampler == "gibbs" else thin
    for stop in range(1, size + 1) if keep else [size]:
        report = kernels.Report(family, table, rows[:stop], thin)
        if sampler == "gibbs":
            step = kernels.gibbs(g, weights, report, seed, step)
        while step < stop * thin:
            step = kernels.hastings(g, weights, proposal, report, seed, step)
            if step < stop * thin and g.used[kernels.TIES] > ceiling:
                return None, ties_of(g), graphs
            if step < stop * thin:
                g = network(model.n, ties_of(g), listed=True)
        if keep:
            graphs.append(model.matrix(ties_of(g)))
    return rows if rows[:, -1].max() <= ceiling else None, ties_of(g), graphs


class Chains:
    """The current graph of each chain, and the effort spent so far."""

    def __init__(
        self, model: Model, n_chains: int, sampler: str, rng: np.random.Generator, workers: int
    ) -> None:
        if sampler in ("gibbs", "metropolis") and model.n > MAX_BIT_NODES:
            raise ValueError(
                f"The {sampler} sampler takes at most {MAX_BIT_NODES:,} nodes. Use sampler='tnt'."
            )
        self.model, self.wanted, self.rng, self.workers = model, sampler, rng, workers
        self.work = 0.0
        self.restart([model.ties] * n_chains)

    def restart(self, states: Sequence[np.ndarray]) -> None:
        """Move the chains, and choose the sampler and its sweep to suit where they now are."""
        self.states = list(states)
        dense = is_dense(self.model.n, self.most_ties)
        self.sampler = ("gibbs" if dense else "tnt") if self.wanted == "auto" else self.wanted
        #: The number of proposals in which the sampler can change most ties once.
        self.sweep = self.model.dyads
        if self.sampler == "tnt":
            self.sweep = 4 * self.most_ties + self.model.n

    @property
    def most_ties(self) -> int:
        return max(map(len, self.states))

    def cost(self, coef: np.ndarray) -> float:
        """Predict the effort of one proposal."""
        n, families = self.model.n, set(self.model.family[coef != 0])
        degree = 2 * self.most_ties / n
        lookup = 0.5 + min(n / 1000, degree / 4)
        partners = 2 * degree**2 / n * (kernels.TIE_PARTNERS in families)
        neighbours = 2 * degree * (kernels.DYAD_PARTNERS in families)
        base = {"gibbs": 0.5, "metropolis": 2, "tnt": 5 + degree / 4}[self.sampler]
        return base + lookup * (1 + partners + neighbours)

    def whole(self, proposals: float) -> int:
        """Round up to what the sampler can do: Gibbs takes whole sweeps."""
        unit = self.model.dyads if self.sampler == "gibbs" else 1
        return int(np.ceil(proposals / unit)) * unit

    def run(
        self, coef: np.ndarray, size: int, thin: int, ceiling: float = MAX_TIES, keep: bool = False
    ) -> Draws | None:
        """Draw ``size`` samples a chain, or return None as soon as one passes ``ceiling`` ties."""
        thin, done, pieces = self.whole(thin), 0, []
        graphs: list[list[sparse.csr_array]] = [[] for _ in self.states]
        if (effort := size * thin * len(self.states) * self.cost(coef)) > MAX_WORK:
            raise ValueError(
                f"Simulating this model would take about {effort / 3.6e11:,.0f} hours, past the "
                "limit of 3. Ask for fewer samples or a smaller graph, or fit with method='mple'."
            )
        # These changes take longer as the degrees grow, so a filling graph outruns the prediction.
        costly = coef[self.model.of(kernels.TIE_PARTNERS, kernels.DYAD_PARTNERS)].any()
        with progress(size, "sampling") as bar:
            while done < size:
                each = thin * self.cost(coef)
                count = int(min(size - done, max(_PIECE // each, 1)))
                if self.model.n > 100 and self.sampler == "gibbs" and costly:
                    count = min(count, max(done, 2))
                seeds = self.rng.integers(2**63, size=len(self.states)).tolist()
                shared = (self.model, coef, self.sampler, count, thin, ceiling, keep)
                jobs = [(*shared, *own) for own in zip(self.states, seeds, strict=True)]
                workers = self.workers if count * each > 5e4 else 1  # Threads cost 0.5 ms.
                rows, states, kept = zip(*spread(_advance, jobs, workers=workers), strict=True)
                self.states = list(states)
                self.work += count * each * len(jobs)
                if any(part is None for part in rows):
                    return None
                for old, new in zip(graphs, kept, strict=True):
                    old.extend(new)
                pieces.append(np.stack(rows))
                done += count
                bar.update(count)
        joined = np.concatenate(pieces, axis=1)
        return Draws(joined[..., :-1], joined[..., -1], graphs)
