from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from graphinfer import ergm, graphons
from graphinfer.ergm import _kernels, _model
from graphinfer.ergm._diagnostics import erdos_renyi_means

EVERY = (
    "edges + kstar(2:3) + triangle + cycle(4) + isolates + gwesp(0.3, fixed=TRUE) + "
    "gwdsp(0.7, fixed=TRUE) + gwdegree(0.5, fixed=TRUE) + nodematch('g') + "
    "nodematch('g', diff=TRUE) + nodefactor('g') + nodecov('x') + absdiff('x')"
)


def people(n, p, seed):
    graph, rng = nx.gnp_random_graph(n, p, seed=seed), np.random.default_rng(seed)
    for node in graph:
        graph.nodes[node].update(g="bca"[node % 3], x=rng.normal())
    return graph


def by_definition(graph):
    def w(decay, counts):
        return sum(np.exp(decay) * (1 - (1 - np.exp(-decay)) ** k) for k in counts)

    def partners(pairs):
        return [len(set(graph[u]) & set(graph[v])) for u, v in pairs]

    g, x, degrees = graph.nodes(data="g"), graph.nodes(data="x"), [d for _, d in graph.degree]
    cycles = [len(cycle) for cycle in nx.simple_cycles(graph, 4)]
    return [
        len(graph.edges),
        *(sum(len(list(combinations(graph[v], k))) for v in graph) for k in (2, 3)),
        cycles.count(3),
        cycles.count(4),
        degrees.count(0),
        w(0.3, partners(graph.edges)),
        w(0.7, partners(combinations(graph, 2))),
        w(0.5, degrees),
        sum(g[u] == g[v] for u, v in graph.edges),
        *(sum(g[u] == g[v] == level for u, v in graph.edges) for level in "abc"),
        *(sum(graph.degree[v] for v in graph if g[v] == level) for level in "bc"),
        sum(x[u] + x[v] for u, v in graph.edges),
        sum(abs(x[u] - x[v]) for u, v in graph.edges),
    ]


@pytest.mark.parametrize(("n", "p"), [(9, 0.5), (70, 0.08), (130, 0.03)])
def test_statistics_match_their_definitions(n, p):
    graph = people(n, p, 1)
    np.testing.assert_allclose(ergm.statistics(graph, EVERY), by_definition(graph), atol=1e-9)


@pytest.mark.parametrize("layout", ["bits", "both", "lists"])
def test_changes_are_differences_of_statistics(layout, monkeypatch):
    graph = people(70, 0.12, 2)
    model = _model.bind(graph, EVERY)
    dyads = np.array([*list(graph.edges)[::15], *list(nx.non_edges(graph))[::150]], np.int32)
    expected = []
    for pair in dyads.tolist():
        on, off = graph.copy(), graph.copy()
        on.add_edge(*pair)
        off.remove_edges_from([pair])
        expected.append(ergm.statistics(on, EVERY) - ergm.statistics(off, EVERY))
    observed = model.observed
    if layout == "lists":
        monkeypatch.setattr(_model, "MAX_BIT_NODES", 0)
        np.testing.assert_allclose(ergm.statistics(graph, EVERY), observed)
    g = _model.network(70, model.ties, layout != "bits")
    found, tied = np.empty((len(model.names), len(dyads))), np.empty(len(dyads))
    for unit, out in zip(np.eye(len(found)), found, strict=True):
        _kernels.changes(g, model.weights(unit), dyads, False, out, tied)
    np.testing.assert_allclose(found.T, expected, atol=1e-8)
    assert tied.tolist() == [graph.has_edge(*pair) for pair in dyads.tolist()]


def test_erdos_renyi_means_match_enumeration():
    graph = people(5, 0.5, 3)
    table = ergm.enumerate_graphs(graph, EVERY)
    chance = table["graphs"] * 0.3 ** table["edges"] * 0.7 ** (10 - table["edges"])
    means = erdos_renyi_means(_model.bind(graph, EVERY), np.array([0.3]))[0]
    np.testing.assert_allclose(means, chance @ table.drop(columns="graphs"), atol=1e-9)


def test_homomorphism_parameters_give_the_same_energy():
    graph, beta = people(12, 0.4, 4), np.array([0.3, -1, 2, 0.5, -0.7])
    formula = "edges + kstar(2:3) + triangle + cycle(4)"
    t = [graphons.density(h, graph) for h in ["edge", "2-star", "3-star", "triangle", "4-cycle"]]
    eta = ergm.to_natural(beta, 12, formula=formula, homomorphism=True)
    assert eta @ ergm.statistics(graph, formula) == pytest.approx(144 * beta @ t)


@pytest.mark.parametrize(
    "formula",
    [
        "net ~ edges + kstar(c(2, 3)) + triangles + gwesp(decay=.5, fixed=T) + nodematch(~g)",
        '~edges+kstar(k=2:3)+triangle()\n+gwesp(0.5,TRUE)+nodematch(attr="g", diff=FALSE)',
        " edges + kstar(2) + kstar(3) + triangle + gwesp(0.50, fixed=True) + nodematch(‘g’) ",
    ],
)
def test_spellings(formula):
    names = ["edges", "kstar2", "kstar3", "triangle", "gwesp.fixed.0.5", "nodematch.g"]
    assert list(ergm.statistics(people(6, 0.5, 0), formula).index) == names


def test_numeric_levels_sort_as_numbers_and_names_may_hold_colons():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: 10, 1: 9, 2: 11}, "at 9:30")
    found = ergm.statistics(graph, "nodefactor('at 9:30')")
    assert found.to_dict() == {"nodefactor.at 9:30.10": 1, "nodefactor.at 9:30.11": 1}


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("edges + triangel", "'absdiff'.*Did you mean 'triangle'"),
        ("nodematch('G')", "'g', 'x'.*Did you mean 'g'"),
        ("nodematch(g)", "in quotes"),
        ("nodecov('g')", "not a number"),
        ("gwesp(0.5)", "fixed=TRUE"),
        ("gwesp(-1, fixed=TRUE)", "decay"),
        ("cycle(5)", "one of 4"),
        ("kstar", r"kstar\(k\)"),
        ("kstar(3:2)", "whole number"),
        ("kstar(2:99999999999)", "from 1 to 10"),
        ("edges + edges", "twice"),
        ("edges - triangle", "not a term"),
        ("edges +", "cannot be read"),
        ("", "cannot be read"),
        ("kstar(print('run'))", "not a number"),
        (None, "must be text"),
    ],
)
def test_bad_formulas(formula, message, capsys):
    with pytest.raises(ValueError, match=message):
        ergm.statistics(people(6, 0.5, 0), formula)
    assert not capsys.readouterr().out


def test_bad_graphs():
    graph = people(6, 0.5, 0)
    del graph.nodes[4]["x"]
    nx.set_node_attributes(graph, {1: pd.NA, 2: "", 3: np.nan}, "g")
    for bad, formula, message in [
        (graph, "nodecov('x')", "missing for the nodes 4"),
        (graph, "nodematch('g')", "missing for the nodes 1, 2, 3"),
        (nx.to_numpy_array(graph), "nodecov('x')", "nodes have none"),
        (nx.DiGraph(graph), "edges", "directed"),
        (nx.empty_graph(1), "edges", "number of nodes"),
        (people(300, 0, 0), "nodefactor('x')", "more than 200"),
    ]:
        with pytest.raises(ValueError, match=message):
            ergm.statistics(bad, formula)
    with pytest.raises(ValueError, match="at most 7"):
        ergm.enumerate_graphs(8, "edges")
