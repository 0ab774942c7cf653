"""Passing real messages gives the exact errors, within Monte Carlo error."""

import networkx as nx
import numpy as np
import pytest

from graphinfer import trees


def agree(run, exact):
    for rate, want in [(run.false_alarm, exact.false_alarm), (run.miss, exact.miss)]:
        assert abs(rate - want) <= 4 * np.sqrt(want * (1 - want) / run.n_runs)
    assert abs(run.probability - exact.probability) <= 4 * run.standard_error


@pytest.mark.parametrize(
    ("rule", "depth", "centre"),
    [
        (3, 0, 0.5),
        (3, 4, 0.5),
        (4, 3, 0.5),
        (trees.threshold(5, 2), 2, 0.15),
        (trees.best_mixture(3, 0.3), 4, 0.3),
        (trees.boolean(2, lambda a, b: not (a and b)), 6, 0.6),
        (trees.boolean(3, lambda a, b, c: a or (b and c)), 3, 0.2),
    ],
)
def test_perfect_trees(rule, depth, centre):
    run = trees.simulate(rule, 0.08, depth, centre=centre, n_runs=40_000, rng=1)
    agree(run, trees.error(rule, 0.08, depth, centre=centre))


@pytest.mark.parametrize("sensors", ["leaves", "all"])
@pytest.mark.parametrize("centre", [0.5, 0.4])
def test_a_grid_of_sensors(sensors, centre):
    tree = nx.bfs_tree(nx.grid_2d_graph(7, 7), (3, 3))
    options = {"centre": centre, "sensors": sensors}
    run = trees.simulate_tree(tree, (3, 3), 0.1, n_runs=40_000, rng=1, **options)
    agree(run, trees.tree_error(tree, (3, 3), 0.1, **options))


def test_the_standard_error_is_the_spread_of_repeats():
    runs = [trees.simulate(3, 0.1, 2, n_runs=200, rng=seed) for seed in range(300)]
    spread = np.std([run.probability for run in runs])
    assert spread == pytest.approx(np.mean([run.standard_error for run in runs]), rel=0.15)


def test_workers_do_not_change_the_answer():
    one, two = (trees.simulate(4, 0.05, 4, rng=3, workers=workers) for workers in (1, 2))
    assert one == two


def test_a_huge_simulation_is_refused():
    with pytest.raises(ValueError, match="exact answer"):
        trees.simulate(3, 0.1, 20)
    with pytest.raises(ValueError, match="n_runs of at most"):
        trees.simulate(3, 0.1, 15)
