"""Graph conversion, resampling and spreadsheet output."""

import subprocess
import sys
import time
from importlib import import_module

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from graphinfer import compare, page
from graphinfer._graphs import adjacency
from graphinfer._resampling import batches, monte_carlo_pvalue, spread
from graphinfer._slices import in_time_order
from graphinfer._spreadsheet import to_csv


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_every_form_of_a_graph_gives_networkxs_matrix(seed, directed):
    rng = np.random.default_rng(seed)
    G = nx.gnp_random_graph(12, 0.3, seed=seed, directed=directed)
    G = nx.relabel_nodes(G, dict(enumerate(rng.permutation(12).tolist())))
    nx.set_edge_attributes(G, {edge: int(rng.integers(3)) for edge in G.edges}, "weight")
    dense = nx.to_numpy_array(G)
    frame = nx.to_pandas_adjacency(G)
    for form in (G, dense, sparse.coo_array(dense), frame[frame.columns[::-1]]):
        found = adjacency(form, directed=True, weights="keep")
        assert np.array_equal(found.matrix().toarray(), dense)
        assert len(found.indices) == np.count_nonzero(dense)
        assert found.directed == directed
    assert list(adjacency(G, directed=True).labels) == list(G)


def test_one_arc_among_many_edges_makes_an_array_directed():
    array = 1 - np.eye(30)
    array[3, 17] = 0
    assert adjacency(array, directed=True).directed


def test_dropping_loops_leaves_the_callers_array_alone():
    array = sparse.csr_array(np.ones((3, 3)))
    assert len(adjacency(array, loops="drop").indices) == 6
    assert array.sum() == 9


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.DiGraph([(1, 2)]), "to_undirected"),
        (nx.MultiGraph([(1, 2)]), "multigraph"),
        (nx.Graph([("a", "a")]), "self-loop at 'a'"),
        (nx.Graph([(1, 2, {"weight": 2})]), "has weights"),
        (nx.Graph([(1, 2, {"weight": "heavy"})]), "not a number"),
        (np.array([[0, -1], [-1, 0]]), "not negative"),
        (np.array([[0, np.nan], [np.nan, 0]]), "finite"),
        (np.array([[0, 1], [0, 0]]), "not symmetric"),
        (np.zeros((2, 3)), "square"),
        ("edges.csv", "read_graph"),
    ],
)
def test_unsupported_graphs_are_refused_with_the_way_out(graph, message):
    with pytest.raises(ValueError, match=message):
        adjacency(graph, weights="refuse")


def test_one_seed_gives_one_stream_for_any_workers():
    def draw(seed, workers):
        parts = batches(lambda k, rng: rng.random(k), 25, batch=4, rng=seed, workers=workers)
        return np.concatenate(list(parts))

    assert np.array_equal(draw(1, 1), draw(1, 2))
    assert len(set(draw(1, 1)) | set(draw(2, 1))) == 50


def test_a_batch_draws_the_same_however_much_the_others_draw():
    def first(others):
        return list(batches(lambda k, rng: rng.random(others)[0], 3, batch=1, rng=1, workers=1))

    assert first(1) == first(5)


def test_results_come_in_the_order_of_their_jobs():
    def wait(seconds):
        time.sleep(seconds)
        return seconds

    assert list(spread(wait, [(0.05,), (0,), (0.01,)], workers=2)) == [0.05, 0, 0.01]


@pytest.mark.parametrize("error", [ValueError, StopIteration, KeyboardInterrupt])
def test_a_failing_task_stops_the_jobs_that_wait(error):
    started = []

    def task(number):
        started.append(number)
        if number == 1:
            raise error
        time.sleep(0.01)

    with pytest.raises(RuntimeError if error is StopIteration else error):
        list(spread(task, [(number,) for number in range(1000)], workers=2))
    assert len(started) < 1000


def blas_threads():
    return {lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"}


@pytest.mark.parametrize("name", ["two_sample", "matched", "groups"])
def test_comparisons_leave_blas_threads_idle_before_resampling(name, monkeypatch):
    module, step = {
        "two_sample": ("_densities", "parts"),
        "matched": ("_matched", "_basis"),
        "groups": ("_groups", "_by_pairs"),
    }[name]
    module, seen = import_module(f"graphinfer.compare.{module}"), []
    original = getattr(module, step)

    def watched(*arguments, **options):
        seen.append(blas_threads())
        return original(*arguments, **options)

    monkeypatch.setattr(module, step, watched)
    graphs = [nx.gnp_random_graph(30, 0.3, seed=seed) for seed in range(4)]
    sides = (graphs[:2], graphs[2:]) if name == "groups" else graphs[:2]
    with threadpool_limits(2, "blas"):
        getattr(compare, name)(*sides, n_resamples=19, rng=1, workers=2)
        assert seen[0] == {1}
        assert blas_threads() == {2}


def test_overlapping_jobs_give_blas_its_threads_back():
    with threadpool_limits(2, "blas"):
        first, second = (spread(blas_threads, [(), ()], workers=1) for _ in range(2))
        assert next(first) == next(second) == {1}
        first.close()  # The first in is the first out, as can happen between a user's threads.
        assert list(second) == [{1}]
        assert blas_threads() == {2}


def test_each_case_of_a_simulation_has_its_own_stream():
    def draw(seconds, rng):
        time.sleep(seconds)
        return rng.random()

    expected = [rng.random() for rng in np.random.default_rng([1, 2]).spawn(3)]
    assert page.each(draw, [0.05, 0, 0], rng=[1, 2]) == expected


def test_the_pvalue_counts_the_observation_and_rounded_ties():
    assert monte_carlo_pvalue(0.1 + 0.2, np.array([0.3, 0.2, 0.4])) == 3 / 4
    assert monte_carlo_pvalue(5, np.zeros(19)) == 1 / 20
    assert monte_carlo_pvalue(np.inf, np.array([np.inf, 1])) == 2 / 3


@pytest.mark.parametrize(
    "periods", [[2, 10], ["2", "10"], ["2009", "2010"], ["2021-W9", "2021-W10", "2022-W1"]]
)
def test_periods_are_put_in_time_order(periods):
    assert in_time_order(reversed(periods)) == periods
    assert in_time_order(["spring", "autumn"]) == ["spring", "autumn"]


def test_text_stays_text_in_a_spreadsheet():
    table = pd.DataFrame({"=id": ["=1+1", "@a", "b"], "change": [-1, 2, 3]})
    assert to_csv(table) == "'=id,change\n'=1+1,-1\n'@a,2\nb,3\n"
    assert to_csv(pd.DataFrame({"id": [" =1", ["-a", "b"]]})) == "id\n' =1\n'-a; b\n"


def test_importing_is_lazy_and_subjects_load_no_plotting():
    code = (
        "import sys, graphinfer as gi; assert 'numpy' not in sys.modules;"
        "[getattr(gi, name) for name in gi.__all__ if name != 'plots'];"
        "assert not {'matplotlib', 'IPython'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
