"""The compiled checks behind `adjacency`, against dense arithmetic."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphinfer._graphs import adjacency


def test_every_small_array_is_read_as_dense_arithmetic_reads_it():
    off = ~np.eye(3, dtype=bool)
    for entries in product((0, 1, 2), repeat=6):
        dense = np.zeros((3, 3))
        dense[off] = entries
        stored = sparse.csr_array(np.ones((3, 3)))  # So that zeros and loops are stored too.
        stored.data[:] = (dense + np.diag([0, 5, 0])).ravel()
        found = adjacency(stored, directed=True, weights="keep", loops="drop")
        assert np.array_equal(found.matrix().toarray(), dense)
        assert len(found.indices) == np.count_nonzero(dense)
        assert found.directed == (dense != dense.T).any()


def test_a_dropped_loop_and_a_zero_are_not_weights():
    G = nx.Graph([(0, 1), (1, 1, {"weight": 7}), (1, 2, {"weight": 0})])
    assert adjacency(G, weights="refuse", loops="drop").degrees.tolist() == [1, 1, 0]


@pytest.mark.parametrize("weight", [-1.0, np.inf, np.nan])
def test_a_bad_weight_is_named_with_its_ends(weight):
    G = nx.DiGraph([("a", "b"), ("c", "d", {"weight": weight})])
    with pytest.raises(ValueError, match=f"weight {weight:g} between 'c' and 'd'"):
        adjacency(G, directed=True)


def test_a_view_keeps_its_own_node_order():
    view = nx.gnp_random_graph(40, 0.5, seed=1).subgraph([33, 2, 17, 8, 25])
    found = adjacency(view)
    assert found.labels == list(view)
    assert np.array_equal(found.matrix().toarray(), nx.to_numpy_array(view))


@pytest.mark.parametrize("seed", range(5))
def test_unsorted_rows_with_repeats_are_read_as_scipy_reads_them(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.choice([0, 1, 2, 15, 16, 700], 300)
    indices = rng.integers(300, size=lengths.sum(), dtype=np.int32)
    indptr = np.r_[0, lengths.cumsum()]
    array = sparse.csr_array((rng.integers(3, size=len(indices)) / 2, indices, indptr), (300, 300))
    before = array.indices.copy(), array.data.copy()
    found = adjacency(array, directed=True, weights="keep", loops="drop")
    assert np.array_equal(before, (array.indices, array.data))
    expected = sparse.csr_array(array.toarray() * (1 - np.eye(300)))
    assert np.array_equal(found.indptr, expected.indptr)
    assert np.array_equal(found.indices, expected.indices)
    assert np.array_equal(found.weights, expected.data)


def test_a_table_may_mix_its_types_of_number():
    table = pd.DataFrame({"a": [False, True], "b": pd.array([1, 0], "Int64")}, index=["a", "b"])
    assert adjacency(table).degrees.tolist() == [1, 1]


@pytest.mark.parametrize(
    "graph",
    [
        np.ma.masked_equal([[0, 99], [99, 0]], 99),
        pd.DataFrame([[0, None], [None, 0]], dtype="Int64"),
        nx.MultiGraph([(0, 1, {"weight": 2}), (0, 1, {"weight": -1})]),
    ],
    ids=["masked", "missing", "cancelled"],
)
def test_a_hidden_bad_weight_is_refused(graph):
    with pytest.raises(ValueError, match="finite and not negative"):
        adjacency(graph, multi=True)
