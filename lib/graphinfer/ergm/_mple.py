"""Maximum pseudolikelihood: the logistic regression of ties on their change statistics."""

from typing import Any

import numpy as np
from scipy.special import expit

from graphinfer._arguments import some
from graphinfer.ergm._design import Design
from graphinfer.ergm._model import Model
from graphinfer.ergm._newton import minimise, redundant
from graphinfer.ergm._result import DegeneracyError, Estimate, phase_check


def regress(model: Model, rows: Design, chosen: Any = slice(None)) -> Estimate | None:
    """Fit the chosen statistics. Return None unless the estimate is finite and unique."""
    x, weight = rows.moves[:, chosen], rows.scale * rows.count
    level = np.log(len(model.ties) / (model.dyads - len(model.ties)))
    start = np.array([level * (name == "edges") for name in model.names])[chosen]
    if (found := minimise(x, weight, start, logistic=True)) is None:
        return None
    coef, cov = found
    if rows.sampled:
        cov = cov + cov @ (x.T * (weight * (rows.scale - 1) * expit(x @ coef) ** 2) @ x) @ cov
    return Estimate(coef, cov)


def check_ranges(model: Model, rows: Design) -> None:
    """Refuse a statistic at the end of its range."""
    if len(model.ties) in (0, model.dyads):
        raise DegeneracyError(
            f"The graph has {'every possible tie' if len(model.ties) else 'no ties'}, so the "
            "estimate does not exist: a coefficient would be infinite. If the ties have weights, "
            "choose a threshold that keeps some and drops others."
        )
    extreme: dict[str, list[str]] = {"smallest": [], "largest": []}
    for t, (low, high) in enumerate(zip(rows.moves.min(0), rows.moves.max(0), strict=True)):
        if (low >= 0 and high > 0) if model.independent[t] else model.observed[t] == 0:
            extreme["smallest"].append(model.names[t])
        elif model.independent[t] and low < 0 and high <= 0:
            extreme["largest"].append(model.names[t])
    for end, names in extreme.items():
        if names:
            raise DegeneracyError(
                f"The estimate does not exist: the graph has the {end} possible value of "
                f"{some(names)}, so the coefficient would be infinite. Remove the term, "
                "or merge small categories."
            )


def check_distinct(model: Model, rows: Design) -> None:
    """Refuse statistics that move as one."""
    if (same := redundant(rows.moves.T * rows.count @ rows.moves)).any():
        raise ValueError(
            f"On this graph {some(np.array(model.names)[same])} cannot vary independently, so the "
            "coefficients cannot be told apart. Remove a term."
        )


def separated(what: str) -> DegeneracyError:
    return DegeneracyError(
        f"The {what} estimate does not exist: some combination of the terms predicts a set of "
        "dyads perfectly, so a coefficient would be infinite. Remove a term, or merge categories."
    )


def mple(model: Model, rows: Design) -> Estimate:
    if (found := regress(model, rows)) is None:
        check_distinct(model, rows)
        raise separated("maximum pseudolikelihood")
    cov, notes = found.cov, []
    if rows.sampled:
        notes.append("Dyads were sampled, and the standard errors allow for that.")
    if model.independent.all():
        notes.append("The dyads are independent, so the pseudolikelihood is the likelihood.")
        return Estimate(found.coef, cov, tuple(notes))
    degenerate, caution = phase_check(model, found.coef, cov)
    if degenerate:
        notes.append("No standard errors are given, and the coefficients should not be used.")
        return Estimate(found.coef, np.full_like(cov, np.nan), (*caution, *notes))
    notes.append(
        "These standard errors treat the dyads as independent, and can be far too small. "
        "Use method='mcmle' for tests."
    )
    return Estimate(found.coef, cov, (*caution, *notes))
