"""The statistics of a graph, and one entry to every method of fitting."""

import pandas as pd

from graphinfer._arguments import choice, integer
from graphinfer._graphs import GraphLike
from graphinfer._resampling import Seed, generator
from graphinfer.ergm._design import MAX_DYADS, design
from graphinfer.ergm._exact import exact
from graphinfer.ergm._limit import from_counts
from graphinfer.ergm._mcmle import mcmle
from graphinfer.ergm._model import bind
from graphinfer.ergm._mple import check_ranges, mple
from graphinfer.ergm._result import Fit


def statistics(graph: GraphLike, formula: str) -> pd.Series:
    r"""Return the statistics that a formula names, for an undirected graph.

    A formula joins terms with ``+``, as in R's statnet. It is parsed and never evaluated. Below,
    :math:`x` is a node attribute and :math:`w(k) = e^a (1 - (1 - e^{-a})^k)`.

    =========================== ==============================================================
    Term                        Statistic
    =========================== ==============================================================
    ``edges``                   Ties
    ``kstar(k)``                Sets of k ties at one node; ``kstar(2:3)`` gives two statistics
    ``triangle``                Triangles
    ``cycle(4)``                Cycles of four nodes
    ``isolates``                Nodes with no tie
    ``gwesp(a, fixed=TRUE)``    The sum over ties of w(shared partners)
    ``gwdsp(a, fixed=TRUE)``    The sum over all dyads of w(shared partners)
    ``gwdegree(a, fixed=TRUE)`` The sum over nodes of w(degree)
    ``nodematch('x')``          Ties within a category; with ``diff=TRUE``, one count for each
    ``nodefactor('x')``         Ends of ties in each category but the first, in sorted order
    ``nodecov('x')``            The sum over ties of :math:`x_i + x_j`
    ``absdiff('x')``            The sum over ties of :math:`|x_i - x_j|`
    =========================== ==============================================================

    Parameters
    ----------
    graph : graph
        Undirected, with no loops, and at most a million nodes and 20 million ties. Any positive
        weight is a tie. Terms with attributes need a networkx graph.
    formula : str
        At most 200 statistics.

    Returns
    -------
    Series
        By statnet's names.

    Raises
    ------
    ValueError
        For an unknown term or attribute, with the choices; or an attribute that some node lacks.

    Examples
    --------
    >>> import networkx as nx
    >>> from graphinfer import ergm
    >>> ergm.statistics(nx.karate_club_graph(), "edges + kstar(2) + nodematch('club')").to_dict()
    {'edges': 78.0, 'kstar2': 528.0, 'nodematch.club': 67.0}
    """
    model = bind(graph, formula)
    return pd.Series(model.observed, model.names, name="observed")


def fit(
    graph: GraphLike,
    formula: str,
    *,
    method: str = "mcmle",
    ess: int = 400,
    n_dyads: int | None = None,
    rng: Seed = None,
    workers: int = -1,
) -> Fit:
    r"""Fit the model :math:`P(G) \propto \exp\langle\eta, s(G)\rangle` to one graph.

    Parameters
    ----------
    graph : graph
        Undirected, with no loops. Any positive weight is a tie, and the summary says so.
    formula : str
        The statistics :math:`s`, as under `statistics`.
    method : {"mcmle", "mple", "exact", "graph_limit"}
        "mcmle" is maximum likelihood, by simulation unless the dyads are independent. "mple" is
        maximum pseudolikelihood: quick, but its standard errors ignore dependence. "exact" sums
        over all graphs, on at most 7 nodes. "graph_limit" passes the counts to `graph_limit`.
    ess : int
        The effective sample size at which "mcmle" stops. The Monte Carlo error of a coefficient
        is its standard error over ``sqrt(ess)``.
    n_dyads : int, optional
        The pseudolikelihood samples this many dyads if there are more, and its standard errors
        grow to match. The default is 2.5 million or 100 for each node, up to 10 million, and less
        with many statistics. In a sparse graph every tie is used, the open triangles get a sample
        of their own, and the other dyads can usually be summed exactly, by the degrees and
        attributes of their ends. Dyads within the small categories of a ``nodematch`` are all used.
    rng : int or Generator, optional
        The seed.
    workers : int
        The number of cores; -1 is all of them. The result does not depend on it.

    Returns
    -------
    Fit
        With ``coef`` and ``se``. A model can fit the graph and yet put nearly all its probability
        on graphs of another density, which a chain may never find. Within 3 standard errors of
        that transition the fit carries a caution. Further in, "mcmle" refuses and "mple" gives
        no standard errors.

    Raises
    ------
    DegeneracyError
        If the estimate is infinite, or if the model cannot produce graphs like this one. The
        search is bounded, but close to a phase transition it can take a minute on 100 nodes,
        since slow chains sometimes settle. The message suggests another model.
    ValueError
        For a bad graph or formula, terms that cannot be told apart, or a fit predicted to take
        over 3 hours.

    Examples
    --------
    >>> import networkx as nx
    >>> from graphinfer import ergm
    >>> ergm.fit(nx.karate_club_graph(), "edges + nodematch('club')").coef.round(2).to_dict()
    {'edges': -3.23, 'nodematch.club': 2.11}
    """
    choice("method", method, ["mcmle", "mple", "exact", "graph_limit"])
    ess = integer("ess", ess, 100, 100_000)
    rng = rng if rng is None else generator(rng)  # Seeding from the system can wait for a need.
    n_dyads = None if n_dyads is None else integer("n_dyads", n_dyads, 100, MAX_DYADS)
    model = bind(graph, formula)
    if method == "graph_limit":
        found = from_counts(model.observed, model.names, model.n)
    elif method == "exact":
        found = exact(model)
    else:
        rows = design(model, n_dyads, rng)
        check_ranges(model, rows)
        if method == "mple" or model.independent.all():
            found = mple(model, rows)
        else:
            found = mcmle(model, rows, ess, generator(rng), workers)
    if model.weighted:
        note = "The graph has weights. Each positive weight was read as one tie."
        found = found._replace(notes=(*found.notes, note))
    return found.named(model.names, model.observed, formula, method, model.n)
