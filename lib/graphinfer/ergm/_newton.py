"""Newton's method for the two likelihoods that are fitted, which are both sums over cases.

With ``gain = coef . case``, a logistic regression minimises the weighted sum of log(1 + exp(gain)),
and an exponential family the logarithm of the weighted sum of exp(gain).
"""

import numpy as np

from graphinfer._compiled import kernel

_FLAT = 1e-11  # A curvature that has shrunk by this factor is taken to be zero.


def redundant(information: np.ndarray) -> np.ndarray:
    """Mark the statistics that are constant, alone or in some linear combination."""
    scale = np.sqrt(np.diag(information))
    scale = np.where(scale > 0, scale, 1)
    values, vectors = np.linalg.eigh(information / np.outer(scale, scale))
    return (vectors[:, values < _FLAT] ** 2).sum(axis=1) > 1e-8


@kernel(_nrt=False)
def _loss(
    cases: np.ndarray, weights: np.ndarray, logistic: bool, coef: np.ndarray, system: np.ndarray
) -> float:
    """Return the loss. Write its Hessian into ``system``, with its gradient as a last row."""
    k, total = len(coef), 0.0
    for a in range(k + 1):  # Unlike system.fill, this needs no compiling of its own.
        for b in range(k):
            system[a, b] = 0.0
    for at in range(len(cases)):
        gain = 0.0
        for a in range(k):
            gain += coef[a] * cases[at, a]
        if logistic:
            odds = np.exp(-abs(gain))
            value = max(gain, 0.0) + np.log1p(odds)
            slope, bend = (odds if gain < 0 else 1.0) / (1 + odds), odds / (1 + odds) ** 2
        else:
            value = slope = bend = np.exp(gain)
        total += weights[at] * value
        for a in range(k):
            x = weights[at] * cases[at, a]
            if x != 0:
                system[k, a] += slope * x
                for b in range(k):
                    system[a, b] += bend * x * cases[at, b]
    if logistic:
        return total
    for a in range(k):
        for b in range(k):
            system[a, b] = system[a, b] / total - system[k, a] / total * (system[k, b] / total)
    for a in range(k):
        system[k, a] /= total
    return np.log(total)


@kernel(_nrt=False)
def _invert(system: np.ndarray, pivots: np.ndarray) -> None:
    """Invert the Hessian in place, by Gauss-Jordan, which turns the gradient into minus a step."""
    for a in range(len(pivots)):
        pivots[a], system[a, a] = system[a, a], 1.0
        for row in range(len(system)):
            system[row, a] /= pivots[a]
        for b in range(len(pivots)):
            if b != a:
                factor, system[a, b] = system[a, b], 0.0
                for row in range(len(system)):
                    system[row, b] -= factor * system[row, a]


@kernel(_nrt=False)
def _descend(
    cases: np.ndarray, weights: np.ndarray, logistic: bool, coef: np.ndarray, work: np.ndarray
) -> bool:
    """Move ``coef`` to the minimum, and tell whether there is one.

    Curvatures and steps are measured against those at the start, so the data's units cancel. A
    step is halved if it raises the loss, and also if it ends on a plateau: in a sparse graph the
    first one can carry a close-knit group far past its estimate.
    """
    k, system, initial = len(coef), work[0], work[1]
    step, pivots, first, worst = work[2, 0], work[2, 1], initial[k], np.inf
    for turn in range(300):
        loss = _loss(cases, weights, logistic, coef, system)
        for a in range(0 if turn else k):
            for b in range(k):
                initial[a, b] = system[a, b]
        _invert(system, pivots)
        sound = loss <= worst
        for a in range(k):
            sound &= pivots[a] > _FLAT * (first[a] if turn else initial[a, a]) > 0
            first[a] = first[a] if turn else pivots[a]
        if sound:
            length, worst = 0.0, loss + 1e-11 * (1 + abs(loss))
            for a in range(k):
                step[a] = -system[k, a]
                coef[a] += step[a]
                for b in range(k):
                    length += system[k, a] * initial[a, b] * system[k, b]
            if length < 1e-11:
                return True
        elif turn:
            for a in range(k):
                step[a] /= 2
                coef[a] -= step[a]
        else:
            break
    return False


def minimise(
    cases: np.ndarray, weights: np.ndarray, start: np.ndarray, logistic: bool
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the minimiser and the inverse Hessian, or None unless it is finite and unique."""
    coef, work = start.copy(), np.empty((3, len(start) + 1, len(start)))
    found = _descend(np.ascontiguousarray(cases), weights, logistic, coef, work)
    return (coef, work[0, :-1]) if found else None


def match_means(
    rows: np.ndarray, counts: np.ndarray | float, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Find the tilt exp(coef . row) under which the rows, so often counted, have a target mean."""
    return minimise(rows - target, counts * np.ones(len(rows)), np.zeros(len(target)), False)
