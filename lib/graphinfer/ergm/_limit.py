"""Fitting edges, 2-stars and triangles from their counts alone, by way of the graph limit."""

from collections.abc import Mapping
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from graphinfer._arguments import choice, integer, number, some
from graphinfer.ergm._gaussian import NAMES, corrected
from graphinfer.ergm._model import by_name
from graphinfer.ergm._result import Estimate, Fit

_TERMS = dict(zip(NAMES, ["edges", "kstar(2)", "triangle"], strict=True))


def _printed(counts: np.ndarray, used: np.ndarray, n: int, bound: float) -> Estimate:
    """Maximise Eq. 4.6 in a box. With psi taken over a grid, that is a linear programme."""
    from scipy.optimize import linprog

    from graphinfer.graphons import free_energy

    full = np.zeros(3)
    full[used] = counts
    densities = np.array([2 * full[0], (2 * full[1] + 2 * full[0]) / n, 6 * full[2] / n]) / n**2
    u = np.concatenate(
        [np.linspace(0, 1, 401), expit(logit(densities[0]) + np.linspace(-1, 1, 99))]
    )
    powers = np.column_stack([*(u ** np.arange(1, 4)[used, None]), -np.ones(len(u))])
    box = [(-bound, bound)] * len(counts) + [(None, None)]
    found = linprog(np.append(-densities[used], 1), powers, -free_energy(u, (0, 0, 0)), bounds=box)
    beta = np.round(found.x[:-1], 6)
    note = "Eq. 4.6 as printed defines no estimator, so there are no standard errors."
    if np.abs(beta).max() >= bound - 1e-6:
        note += f" This maximum lies on the edge of the box |beta| <= {bound:g}, and moves with it."
    scale = np.array([2, 2 / n, 6 / n])[used]
    return Estimate(beta * scale, np.full((len(beta), len(beta)), np.nan), (note,))


def from_counts(
    counts: np.ndarray, names: list[str], n: int, noise: Any = 0, bound: float | None = None
) -> Estimate:
    """Fit counts in any order, by the corrected form or, given a bound, by the printed one."""
    _check_terms(names)
    used, order = np.isin(NAMES, names), [names.index(name) for name in NAMES if name in names]
    if bound is None:
        noise = np.broadcast_to(noise, (len(names), len(names)))
        found = corrected(counts[order], noise[order][:, order], used, n)
    else:
        found = _printed(counts[order], used, n, bound)
    back = np.argsort(order)
    return Estimate(found.coef[back], found.cov[back][:, back], found.notes)


def _check_terms(names: list[str]) -> None:
    if "edges" not in names or not set(names) <= set(NAMES):
        raise ValueError(
            f"The graph limit fits edges, with kstar2, triangle or both, not {some(names)}. "
            "For other terms use gi.ergm.fit with method='mcmle' or 'mple'."
        )


def _covariance(se: Any, names: list[str]) -> np.ndarray:
    """Read standard errors or a covariance matrix, by its labels if it has them."""
    if np.ndim(se) != 2:
        return np.diag([number("se", x, 0) ** 2 for x in by_name(se, names, "se").tolist()])
    table = pd.DataFrame(se)
    columns = {name: by_name(column, names, "Each column of se") for name, column in table.items()}
    noise = np.array([by_name(row, names, "se") for _, row in pd.DataFrame(columns).iterrows()])
    if not np.allclose(noise, noise.T) or np.linalg.eigvalsh(noise)[0] < -1e-9 * noise.max():
        raise ValueError("A matrix for se must be the covariance matrix of the counts.")
    return noise


def graph_limit(
    counts: Any, n: int, *, se: Any = None, form: str = "corrected", bound: float = 10.0
) -> Fit:
    r"""Fit edges, 2-stars and triangles from their counts, which may be estimates.

    In the limit, a model with a single phase looks like an Erdős–Rényi graph, so the limit of
    :math:`\log Z` identifies only the density. The default form adds the next, Gaussian, term,
    which gives the mean and covariance of the 2-stars and triangles at that density. It matches
    the counts to those means by least squares, weighted by that covariance plus the counts' own.
    A weak ridge, :math:`(\beta_2^2 + \beta_3^2)/4`, settles what the counts leave open, and the
    estimate stays a margin :math:`2/\sqrt n` inside the region where the constant graphon beats
    every other constant and every graphon of two equal blocks. The expansion is heuristic: it is
    checked by simulation, not proved.

    Parameters
    ----------
    counts : sequence, mapping or Series
        The numbers of ``edges``, ``kstar2`` and ``triangle``, as `statistics` gives them: 2-stars
        inside triangles count. By name, either of the last two may be left out of the model.
    n : int
        The number of nodes.
    se : sequence, mapping, Series, DataFrame or 2-D array, optional
        If the counts are estimates, their standard errors or their covariance matrix.
    form : {"corrected", "printed"}
        "printed" maximises Eq. 4.6 of Shemetov's dissertation, whose objective is unbounded or
        flat. It is there for the replication alone.
    bound : float
        The printed form searches the density parameters from ``-bound`` to ``bound``.

    Returns
    -------
    Fit
        With natural parameters; `to_density` converts them. The standard errors ignore the ridge,
        so they are large where the counts say little.

    Raises
    ------
    ValueError
        Outside the dense, single-phase regime: under 30 nodes, a density within
        :math:`1/(2\sqrt n)` of 0 or 1, or counts more than 4.5 standard errors from those of
        every single-phase model.

    Examples
    --------
    >>> from graphinfer import ergm
    >>> fit = ergm.graph_limit({"edges": 54_400, "kstar2": 11_850_000, "triangle": 1_730_000}, 500)
    >>> fit.coef.index.tolist()
    ['edges', 'kstar2', 'triangle']
    """
    n = integer("n", n, 3, 10**9)
    by_label = isinstance(counts, Mapping | pd.Series) and 0 not in counts.keys()
    names = list(counts.keys()) if by_label else NAMES
    _check_terms(names)
    observed = by_name(counts, names, "counts")
    if (observed < 0).any():
        raise ValueError(f"counts cannot be negative, as in {observed.tolist()}.")
    complete = dict(zip(NAMES, [comb(n, 2), 3 * comb(n, 3), comb(n, 3)], strict=True))
    if over := [name for name, x in zip(names, observed, strict=True) if x > 2 * complete[name]]:
        raise ValueError(f"The count of {some(over)} is far above a complete graph's. Check n.")
    printed = choice("form", form, ["corrected", "printed"]) == "printed"
    noise = 0 if se is None else _covariance(se, names)
    box = number("bound", bound, 1e-3, 1e6) if printed else None
    formula = " + ".join(_TERMS[name] for name in names)
    found = from_counts(observed, names, n, noise, box)
    return found.named(names, observed, formula, "graph_limit", n)
