"""Sums over every graph on a few nodes."""

import numpy as np
import pandas as pd

from graphinfer._arguments import some
from graphinfer._graphs import GraphLike
from graphinfer.ergm import _kernels as kernels
from graphinfer.ergm._model import Model, bind, network
from graphinfer.ergm._newton import match_means, redundant
from graphinfer.ergm._result import DegeneracyError, Estimate
from graphinfer.ergm._tally import tally

MAX_EXACT_NODES = 7


def _census(model: Model) -> tuple[np.ndarray, np.ndarray]:
    if model.n > MAX_EXACT_NODES:
        raise ValueError(
            f"Enumeration takes at most {MAX_EXACT_NODES} nodes, and {model.n:,} nodes have "
            f"2^{model.dyads} graphs. Use simulate, or fit with method='mcmle'."
        )
    dyads = np.column_stack(np.triu_indices(model.n, 1)).astype(np.int32)
    rows = np.empty((2**model.dyads, len(model.names)))
    kernels.measure_all(network(model.n, dyads[:0], False), model.family, model.table, dyads, rows)
    # Sums taken in another order differ in their last bits.
    grain = 2.0 ** (np.frexp(np.abs(np.nan_to_num(model.table)).max(axis=1))[1] - 40)
    columns, place = tally((np.round(rows / grain) * grain).T)
    return columns.T, np.bincount(place)


def enumerate_graphs(graph: GraphLike | int, formula: str) -> pd.DataFrame:
    """Count the labelled graphs that have each possible value of the statistics.

    Parameters
    ----------
    graph : graph or int
        The nodes, or their number: at most 7, which have 2,097,152 graphs.
    formula : str
        The statistics, as under `statistics`.

    Returns
    -------
    DataFrame
        A column for each statistic, and the column ``graphs`` with the count.

    Examples
    --------
    >>> from graphinfer import ergm
    >>> ergm.enumerate_graphs(3, "edges + triangle")["graphs"].tolist()
    [1, 3, 3, 1]
    """
    model = bind(graph, formula)
    rows, counts = _census(model)
    table = pd.DataFrame(rows, columns=model.names).assign(graphs=counts)
    return table.sort_values(model.names, ignore_index=True)


def exact(model: Model) -> Estimate:
    rows, counts = _census(model)
    if (found := match_means(rows, counts, model.observed)) is not None:
        return Estimate(*found)
    if (same := redundant(np.atleast_2d(np.cov(rows.T)))).any():
        raise ValueError(
            f"On these nodes {some(np.array(model.names)[same])} cannot vary independently, so "
            "their coefficients cannot be told apart. Remove a term."
        )
    raise DegeneracyError(
        "The maximum likelihood estimate does not exist: no graph on these nodes is more extreme "
        "in some combination of the statistics, so a coefficient would be infinite. Remove a term."
    )
