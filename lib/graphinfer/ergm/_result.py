"""What every method of fitting returns, or raises."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from graphinfer.ergm._diagnostics import overshoot
from graphinfer.ergm._model import Model
from graphinfer.ergm._simulate import Simulation

_METHODS = {
    "mcmle": "Monte Carlo maximum likelihood",
    "mple": "maximum pseudolikelihood",
    "exact": "exact maximum likelihood",
    "graph_limit": "the graph limit",
}


class DegeneracyError(ValueError):
    """The model cannot reproduce the graph, or its estimate is infinite."""


def remedy(names: Sequence[str]) -> str:
    """Suggest a change to a model that has these statistics."""
    swaps = {
        "triangle": "gwesp(0.25, fixed=TRUE) in place of triangle",
        "kstar": "gwdegree(0.5, fixed=TRUE) in place of kstar",
        "cycle": "gwdsp(0.25, fixed=TRUE) in place of cycle(4)",
    }
    found = [swap for term, swap in swaps.items() if any(n.startswith(term) for n in names)]
    if found:
        return f"Try {', and '.join(found)}."
    return "Try a smaller decay, fewer dependent terms, or node attributes that explain the ties."


def phase_check(model: Model, coef: np.ndarray, cov: np.ndarray) -> tuple[bool, tuple[str, ...]]:
    """Tell whether an estimate is degenerate beyond doubt, with a note if it is so at all."""
    errors, rival = overshoot(model, coef, cov)
    if not errors > 0:
        return False, ()
    prefers = f"prefers graphs near density {rival:.2g} to any like the one observed"
    if errors > 3:
        return True, (f"The fitted model is degenerate: it {prefers}. {remedy(model.names)}",)
    caution = (
        f"Caution: the estimate lies {errors:.1f} standard errors past a phase transition, so "
        f"taken literally the model {prefers}. The numbers describe the phase that holds the "
        f"observed graph. {remedy(model.names)}"
    )
    return False, (caution,)


@dataclass(frozen=True, repr=False)
class Fit:
    """A fitted exponential random graph model. Printing it gives a summary.

    Attributes
    ----------
    coef : Series
        The natural parameters, named and ordered as in statnet.
    formula, method : str
        What was fitted, and how.
    n : int
        The number of nodes.
    notes : tuple of str
        What to know before reading the numbers.
    simulation : Simulation or None
        The last Monte Carlo sample of a maximum likelihood fit, for trace plots.
    """

    coef: pd.Series
    formula: str
    method: str
    n: int
    notes: tuple[str, ...]
    simulation: Simulation | None
    _cov: np.ndarray
    _observed: np.ndarray

    @property
    def cov(self) -> pd.DataFrame:
        """The estimated covariance of ``coef``."""
        return pd.DataFrame(self._cov, self.coef.index, self.coef.index, copy=True)

    @property
    def observed(self) -> pd.Series:
        """The statistics that were fitted."""
        return pd.Series(self._observed, self.coef.index, name="observed", copy=True)

    @property
    def se(self) -> pd.Series:
        """The standard errors of ``coef``."""
        return pd.Series(np.sqrt(np.diag(self._cov)), self.coef.index, name="se")

    def summary(self) -> pd.DataFrame:
        """Return each term's observed statistic, coefficient, standard error and Wald test."""
        z = self.coef / self.se
        columns = {"observed": self.observed, "coef": self.coef, "se": self.se, "z": z}
        return pd.DataFrame({**columns, "pvalue": 2 * ndtr(-z.abs())}).rename_axis("term")

    def __repr__(self) -> str:
        digits = {"observed": "{:.6g}", "z": "{:.1f}", "pvalue": "{:.1g}"}
        table = self.summary().to_string(
            formatters={column: form.format for column, form in digits.items()},
            float_format="{:.3g}".format,
            index_names=False,
        )
        title = f"ERGM on {self.n:,} nodes, fitted by {_METHODS[self.method]}"
        return "\n".join([title, table, *(textwrap.fill(note, 80) for note in self.notes)])


class Estimate(NamedTuple):
    """A method's answer, before it is given names."""

    coef: np.ndarray
    cov: np.ndarray
    notes: tuple[str, ...] = ()
    simulation: Simulation | None = None

    def named(
        self, names: list[str], observed: np.ndarray, formula: str, method: str, n: int
    ) -> Fit:
        coef = pd.Series(self.coef, pd.Index(names, dtype=str), name="coef")
        return Fit(coef, formula, method, n, self.notes, self.simulation, self.cov, observed)
