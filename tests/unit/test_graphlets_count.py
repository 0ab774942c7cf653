from collections import Counter
from itertools import combinations, permutations, product
from math import comb, factorial

import networkx as nx
import numba
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphinfer import graphlets
from graphinfer.graphlets import _count, _patterns


def fingerprint(A):
    """Degrees and neighbours' degrees, which tell all connected graphs of five nodes apart."""
    degrees = A.sum(axis=1)
    return tuple(sorted(zip(degrees, A @ degrees, strict=True)))


def brute_force(G, k):
    names = graphlets.catalogue(k).index
    known = {fingerprint(nx.to_numpy_array(graphlets.shape(name))): name for name in names}
    assert len(known) == len(names)
    A = nx.to_numpy_array(G)
    seen = Counter(fingerprint(A[np.ix_(s, s)]) for s in combinations(range(len(A)), k))
    return {name: seen[key] for key, name in known.items()}


def nonzero(counts):
    return {name: value for name, value in counts.items() if value}


def all_counts(G, k):
    return pd.concat([graphlets.count(G, size) for size in range(2, k + 1)])


@pytest.mark.parametrize("seed", range(16))
def test_counts_match_brute_force(seed):
    G = nx.gnp_random_graph(9 + seed % 4, 0.15 + seed / 20, seed=seed)
    for k in (2, 3, 4, 5):
        assert graphlets.count(G, k).to_dict() == brute_force(G, k)


def test_each_shape_holds_itself_once():
    for k in (3, 4, 5):
        for name, row in graphlets.catalogue(k).iterrows():
            assert nonzero(graphlets.count(graphlets.shape(row["name"]), k)) == {name: 1}


@pytest.mark.parametrize("n", [0, 1, 4])
def test_graphs_without_edges(n):
    for k in (2, 3, 4, 5):
        assert not graphlets.count(nx.empty_graph(n), k).any()


def test_dense_graph_with_bit_sets_of_several_words():
    a, b = 47, 3  # Complete multipartite: a parts of b nodes.
    G = nx.complete_multipartite_graph(*[b] * a)
    assert graphlets.count(G, 4)["G8"] == comb(a, 4) * b**4
    assert nonzero(graphlets.count(G, 5)) == {
        "G20": a * (a - 1) * comb(b, 2) * comb(b, 3),
        "G22": a * comb(a - 1, 2) * comb(b, 3) * b**2,
        "G27": a * comb(a - 1, 2) * comb(b, 2) ** 2 * b,
        "G28": a * comb(a - 1, 3) * comb(b, 2) * b**3,
        "G29": comb(a, 5) * b**5,
    }


def test_a_hub_does_not_overflow():
    leaves = 800_000
    spokes = np.zeros(leaves, int), np.arange(1, leaves + 1)
    star = sparse.coo_array((np.ones(leaves), spokes), shape=(leaves + 1,) * 2)
    assert comb(leaves, 4) > 2**64
    for k, name in (3, "G1"), (4, "G4"), (5, "G11"):
        counts = graphlets.count(star + star.T, k)
        assert nonzero(counts) == {name: comb(leaves, k - 1)}
    assert graphlets.convert(counts)["G11"] == counts.sum() == comb(leaves, 4)


@pytest.mark.parametrize("bits", [4, 21, 32, 49])
def test_sums_of_products_are_exact_past_64_bits(bits):
    add, sums = numba.njit(_patterns.add), np.zeros((2, 1), np.int64)
    terms = np.random.default_rng(bits).integers(-(2**bits), 2**bits, (200, 2)).tolist()
    for a, b in terms:
        add(sums, 0, a, b)
    assert _count._found(sums, 0) == sum(a * b for a, b in terms)


@pytest.mark.parametrize("seed", range(6))
def test_any_number_of_hubs_gives_the_same_counts(monkeypatch, seed):
    G = nx.gnp_random_graph(11, 0.4 + seed / 10, seed=seed)
    wide = nx.to_scipy_sparse_array(nx.gnp_random_graph(150, 0.35 + seed / 10, seed=seed))
    for graph, want, firsts in [
        (G, brute_force(G, 5), range(12)),
        (wide, graphlets.count(wide, 5).to_dict(), [149, 120, 60]),
    ]:
        for first in firsts:
            monkeypatch.setattr(_patterns, "plan", lambda g, first=first: (first, 0, 0, 0))
            assert graphlets.count(graph, 5).to_dict() == want


def test_hubs_that_share_many_leaves():
    hubs, leaves = 4, 1_000_000  # Visiting the pairs of leaves would pass the limit on steps.
    block = sparse.csr_array(np.ones((hubs, leaves)))
    assert nonzero(graphlets.count(sparse.block_array([[None, block], [block.T, None]]), 5)) == {
        "G11": hubs * comb(leaves, 4) + leaves,
        "G20": comb(hubs, 2) * comb(leaves, 3) + comb(hubs, 3) * comb(leaves, 2),
    }


def test_renaming_one_results_index_leaves_the_next_alone():
    graphlets.count(nx.path_graph(4), 3).index.name = "mine"
    assert graphlets.count(nx.path_graph(4), 3).index.name == "graphlet"


def test_pieces_and_forms_give_the_same_counts(monkeypatch):
    G = nx.les_miserables_graph()  # It has weights, and text labels.
    whole = all_counts(G, 5)
    monkeypatch.setattr(_count, "_PIECE", 500)
    for form in G, nx.to_numpy_array(G)[::-1, ::-1], nx.to_scipy_sparse_array(G):
        assert all_counts(form, 5).equals(whole)


def test_catalogue():
    assert [len(graphlets.catalogue(k)) for k in range(2, 7)] == [1, 2, 6, 21, 112]
    labelled = [(factorial(k) // graphlets.catalogue(k)["automorphisms"]).sum() for k in (4, 5, 6)]
    assert labelled == [38, 728, 26704]  # The connected labelled graphs.
    for name, known in ("Bull", nx.bull_graph()), ("house", nx.house_graph()):
        assert nx.is_isomorphic(graphlets.shape(name), known)
    assert nx.is_isomorphic(graphlets.shape("g141"), nx.complete_graph(6))


def test_conversions_match_counted_maps():
    G = nx.gnp_random_graph(7, 0.7, seed=3)
    A = nx.to_numpy_array(G)
    six = graphlets.lifting_probabilities(G, 6)["graphlet"].value_counts()
    counts = pd.concat([all_counts(G, 5), six.reindex(graphlets.catalogue(6).index, fill_value=0)])
    subgraphs = graphlets.convert(counts)
    densities = graphlets.convert(counts, to="density", n=7)
    for k in range(2, 7):
        injective = np.array(list(permutations(range(7), k))).T
        every = np.array(list(product(range(7), repeat=k))).T
        for name, row in graphlets.catalogue(k)[:: 1 if k < 6 else 7].iterrows():
            a, b = np.transpose(graphlets.shape(name).edges)
            embeddings = A[injective[a], injective[b]].all(axis=0).sum()
            assert subgraphs[name] * row["automorphisms"] == embeddings
            assert densities[name] == pytest.approx(A[every[a], every[b]].all(axis=0).mean())
    assert graphlets.convert(subgraphs, source="subgraph", to="induced").equals(counts)
    back = graphlets.convert(densities[::-1], source="density", to="induced", n=7)
    np.testing.assert_allclose(back[::-1], counts, atol=1e-7)


@pytest.mark.parametrize("function", [graphlets.count, graphlets.estimate])
@pytest.mark.parametrize(
    ("graph", "k", "message"),
    [
        (nx.DiGraph([(0, 1)]), 3, "to_undirected"),
        (np.triu(np.ones((4, 4)), 1), 3, r"A \+ A.T"),
        (nx.MultiGraph([(0, 1)]), 3, r"nx.Graph\(G\)"),
        (nx.Graph([(0, 0)]), 3, "self-loop"),
        ("never read", 7, "k must"),
        ("never read", 1, "k must"),
        ("never read", 4.0, "k must"),
    ],
)
def test_refusals(function, graph, k, message):
    with pytest.raises(ValueError, match=message):
        function(graph, k)


def test_work_past_a_limit_points_to_sampling(monkeypatch):
    with pytest.raises(ValueError, match="estimate"):
        graphlets.count(nx.path_graph(9), 6)
    for limit in "MAX_EDGES", "MAX_STEPS":
        with monkeypatch.context() as patch, pytest.raises(ValueError, match="estimate"):
            patch.setattr(_count, limit, 40)
            graphlets.count(nx.karate_club_graph(), 5)


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({"G1": 3}, {}, "also needs 'G2'"),
        ({"G1": 3, "G2": 1}, {"to": "density", "n": 5}, "also needs 'G0'"),
        ({"G0": 3}, {"to": "density"}, "number of nodes"),
        ({"G2": 3, "triangle": 3}, {}, "twice"),
        ({"G2": float("nan")}, {}, "finite"),
        ({"triangel": 1}, {}, "Did you mean 'triangle'"),
        ([1, 2], {}, "Series or a mapping"),
    ],
)
def test_conversion_refusals(counts, options, message):
    with pytest.raises(ValueError, match=message):
        graphlets.convert(counts, **options)
