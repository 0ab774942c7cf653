"""What the scan accepts, what it refuses by name, and its smallest cases."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphinfer as gi
from graphinfer.scan import circular, hotspots

PATH = nx.path_graph("abcd")


def test_every_form_of_input_gives_one_result():
    graph, counts = PATH.copy(), {"a": 3, "b": 2, "c": 0, "d": 1}
    nx.set_node_attributes(graph, counts, "ill")
    graph.add_edge("a", "a")
    first = hotspots(PATH, counts, rng=1)
    shuffled = pd.Series(counts).iloc[::-1]
    for cases in (
        "ill",
        shuffled,
        shuffled.astype("Int64"),
        [3, 2, 0, 1],
        {"d": 1, "a": 3, "b": 2},
    ):
        pd.testing.assert_frame_equal(hotspots(graph, cases, rng=1).regions, first.regions)
    for array in (nx.to_numpy_array(PATH), nx.to_scipy_sparse_array(PATH)):
        found = hotspots(array, [3, 2, 0, 1], rng=1)
        assert found.regions["statistic"].equals(first.regions["statistic"])


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        ({"b": -1}, {}, "cases is negative at 'b'"),
        ({"b": np.nan}, {}, "cases is missing at 'b'"),
        ([0, None, 0, 0], {}, "cases is missing at 'b'"),
        (pd.Series({"b": pd.NA}, dtype="Int64"), {}, "cases is missing at 'b'"),
        ({"b": "two"}, {}, "cases is not a number at 'b': 'two'"),
        ([0, "2", 0, 0], {}, "cases is not a number at 'b'"),
        ({"b": np.inf}, {}, "cases is infinite at 'b'"),
        ({"z": 1}, {}, "count at 'z', which the graph does not have"),
        (pd.Series([1, 2], ["b", "b"]), {}, "lists 'b' more than once"),
        ("ill", {}, "no node has the attribute 'ill'"),
        ([1, 2], {}, "4 values in node order"),
        ({"b": 0.5}, {"null": "poisson"}, "not a whole number at 'b'"),
        ({"b": 1}, {"population": [1, 0, 1, 1]}, "cases where population is zero, at 'b'"),
        ({"b": 1}, {"expected": 0}, "cases where expected is zero, at 'b'"),
        ({"b": 1}, {"population": {"a": 1, "b": 1, "c": 1}}, "population is missing at 'd'"),
        ({}, {"population": 1, "expected": 1}, "not both"),
        ({}, {"radius": -1}, "radius"),
        ({}, {"radius": 1.5}, "radius"),
        ({}, {"radius": []}, "radius is empty"),
        ({}, {"null": "poison"}, "Did you mean 'poisson'"),
        ({}, {"method": "bonferroni"}, "needs null='poisson'"),
        ({}, {"alpha": 5}, "alpha"),
        ({}, {"control": "fdr", "alpha": 1e-7}, "Use control='fwer'"),
    ],
)
def test_refusals(cases, options, message):
    with pytest.raises(ValueError, match=message):
        hotspots(PATH, cases, **options)


@pytest.mark.parametrize(
    "options",
    [{}, {"expected": 1}, {"null": "poisson"}, {"null": "poisson", "method": "bonferroni"}],
)
@pytest.mark.parametrize("graph", [PATH, nx.empty_graph(1), nx.empty_graph(3)])
def test_no_cases_gives_one(graph, options):
    found = hotspots(graph, {}, **options)
    assert found.pvalue == 1 and found.clusters.empty and found.flagged.empty
    assert "Not rejected" in str(found)


def test_a_column_with_a_row_for_each_node_is_not_read_by_location():
    graph = gi.scan.spacetime_graph(dict.fromkeys([2020, 2021], nx.path_graph(3)))
    found = hotspots(graph, np.ones(6), expected=pd.Series([1, 2, 3]), radius=0)
    assert sorted(found.regions["expected"]) == [1, 1, 2, 2, 3, 3]
    with pytest.raises(ValueError, match="a value for each node"):
        hotspots(graph, np.ones(6), expected=pd.Series([1, 2, 3, 4, 5, 6]))


def test_circles_without_cases_or_coordinates():
    assert circular(np.eye(3)[:, :2], [0, 0, 0]).pvalue == 1
    with pytest.raises(ValueError, match="missing or not a number at 'b'"):
        circular({"a": (0, 0), "b": (np.nan, 1)}, {})
    with pytest.raises(ValueError, match="two columns"):
        circular(np.eye(3), {})


def test_a_ball_that_is_the_whole_graph_is_no_hotspot():
    sizes = np.random.default_rng(0).random(7)
    found = hotspots(nx.complete_graph(7), np.arange(7), population=sizes, rng=1)
    assert (found.statistic, found.pvalue) == (0, 1)


def test_oversized_balls_are_refused_before_they_are_built():
    with pytest.raises(ValueError, match="too large"):
        gi.scan.ball_sums(nx.star_graph(60_000), {}, radius=2)
