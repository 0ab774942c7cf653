"""Balls, both nulls and clusters, against networkx, enumeration and plain numpy."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special, stats

import graphinfer as gi
from graphinfer.scan import _engine, _nulls, hotspots, koenig
from graphinfer.scan._counts import Counts, Nodes


def random_digraph(seed, n=30):
    return nx.gnp_random_graph(n, 2 / n, seed=seed, directed=True)


@pytest.mark.parametrize("direction", ["out", "in", "both"])
@pytest.mark.parametrize("seed", range(3))
def test_balls_are_those_of_networkx(seed, direction):
    graph = random_digraph(seed)
    cases = np.random.default_rng(seed).poisson(1, 30)
    walked = {"out": graph, "in": graph.reverse(), "both": graph.to_undirected()}[direction]
    found = hotspots(graph, cases, radius=[3, 0, 1], direction=direction, n_resamples=9)
    assert len(found.regions) == 90
    for row in found.regions.itertuples():
        ball = list(nx.ego_graph(walked, row.centre, row.radius))
        assert sorted(found.members(row.Index)) == sorted(ball)
        assert (row.size, row.cases) == (len(ball), cases[ball].sum())
        assert row.expected == pytest.approx(len(ball) * cases.mean())
    for r in (1, 2):
        truth = [cases[list(nx.ego_graph(walked, v, r))].sum() for v in graph]
        assert gi.scan.ball_sums(graph, cases, radius=r, direction=direction).tolist() == truth
        assert (gi.scan.balls(graph, radius=r, direction=direction) @ cases).tolist() == truth


@pytest.mark.parametrize(("n", "later"), [(700, 255), (2**18 + 1, 65_535)])
def test_search_marks_are_reused_safely(n, later):
    # Node 0 is seen from the centres 0 and `later` alone, which share a mark.
    graph = sparse.csr_array(([1.0], ([later], [0])), shape=(n, n))
    assert gi.scan.ball_sums(graph, np.ones(n), radius=2).sum() == n + 1
    assert gi.scan.balls(graph, radius=2).sum() == n + 1


def test_rows_of_every_length_are_summed():
    rng = np.random.default_rng(0)
    graph = sparse.csr_array(rng.random((400, 400)) < rng.uniform(0, 0.05, (400, 1)))
    step, (cases, mean) = graph + sparse.eye_array(400), rng.random((2, 400))
    reach = (step @ step > 0).astype(float)
    found = hotspots(graph, cases, expected=mean, radius=2, n_resamples=1).regions
    truth = reach @ np.column_stack([np.ones(400), cases, mean])
    np.testing.assert_allclose(found.sort_values("centre")[["size", "cases", "expected"]], truth)
    np.testing.assert_allclose(gi.scan.ball_sums(graph, cases, radius=2), truth[:, 1])


def drawn(null, n, lanes):
    cases = np.empty((n, lanes), np.uint8 if null.small else float)
    expected = np.empty((n, lanes)) if null.expected is None else null.expected
    null.fill(cases, expected, np.random.default_rng(0))
    return cases.astype(float), expected


@pytest.mark.parametrize(("moving", "conditional"), [(False, False), (True, False), (False, True)])
def test_skipping_logarithms_changes_no_maximum(moving, conditional):
    rng, n = np.random.default_rng(1), 12
    for scale in (0.3, 30):
        expected = scale * rng.gamma(2, 0.5, (n, 64 if moving else 1))
        expected *= round(n * scale) / expected.sum(axis=0)
        shares = rng.dirichlet(np.full(n, 2.0), 64)
        cases = np.array(rng.multinomial(round(n * scale), shares).T, float, order="C")
        total = cases[:, 0].sum() if conditional else np.inf
        order = np.array([rng.permutation(n)[:9] for _ in range(n)], np.int32)
        ends = np.array([1, 2, 7, 9], np.int32)
        layout = order.ravel(), np.arange(n + 1) * 9, np.arange(n + 1) * 4, np.tile(ends, n)
        seen, mean = (a[order].cumsum(1)[:, ends - 1].reshape(n * 4, -1) for a in (cases, expected))
        stored, summed = (np.uint8, np.int32) if scale < 1 else (float, float)
        rest = special.kl_div(total - seen, total - mean) if conditional else 0
        truth = np.sqrt(2 * np.where(seen > mean, special.kl_div(seen, mean) + rest, 0))
        for bars in (np.zeros(0), rng.uniform(0.5, 2, n * 4))[: 1 if conditional else 2]:
            reached = np.zeros(len(bars), np.int64)
            tables = cases.astype(stored), expected, np.dtype(summed)
            best = _engine._sweep(*layout, *tables, total, bars, reached)
            np.testing.assert_allclose(best, truth.max(axis=0), atol=1e-6)
        if not conditional:
            assert reached.tolist() == (truth >= bars[:, None]).sum(axis=1).tolist()


def test_permutation_pvalues_against_all_orders_of_whole_histories():
    graph = gi.scan.spacetime_graph({0: nx.path_graph(5), 1: nx.star_graph(4)})
    cases = np.array([[6, 4, 0, 1, 0], [5, 0, 0, 2, 0]])
    mean = np.array([[1, 2, 1.5, 1, 3], [2, 1, 1, 2, 1]])
    balls = gi.scan.balls(graph)
    orders = [list(order) for order in itertools.permutations(range(5))]
    every = np.array(
        [koenig(balls @ cases[:, o].ravel(), balls @ mean[:, o].ravel()) for o in orders]
    )
    found = hotspots(graph, cases.ravel(), expected=mean.ravel(), n_resamples=40_000, rng=1)
    ours = found.regions.set_index("centre").loc[list(graph)]
    floor = every[0] - 1e-9
    own, familywise = (every >= floor).mean(axis=0), (every.max(axis=1)[:, None] >= floor).mean(0)
    np.testing.assert_allclose(np.exp(ours["log_pvalue"]), own, atol=0.01)
    np.testing.assert_allclose(ours["adjusted_pvalue"], familywise, atol=0.01)
    assert found.pvalue == ours["adjusted_pvalue"].min()


@pytest.mark.parametrize("scale", [1, 100])  # Cases are placed one by one, or in bulk.
@pytest.mark.parametrize("fitted", [False, True])
def test_poisson_resamples_have_the_right_moments(fitted, scale):
    graph = gi.scan.spacetime_graph({0: nx.path_graph(3), 1: nx.path_graph(3)})
    nodes, base = Nodes.of(list(graph), graph), scale * np.array([1, 0, 3, 0.5, 1, 0.5])
    counts = Counts.of(
        nodes, scale * np.array([4, 0, 0, 0, 1, 1]), *(base, None)[:: 2 * fitted - 1]
    )
    cases, _ = drawn(_nulls.poisson(counts), 6, 20_000)
    share = base / (scale * np.repeat([4, 2], 3))
    np.testing.assert_allclose(cases.mean(axis=1), base, rtol=0.04)
    np.testing.assert_allclose(cases.var(axis=1), base * (1 - fitted * share), rtol=0.07)


@pytest.mark.parametrize("fitted", [False, True])
def test_poisson_resamples_share_cases_among_blocks_of_nodes(fitted):
    n = 2 * _nulls.BLOCK + 2
    base = np.repeat([0.5, 40.0, 2.5], n // 3)  # The middle block is drawn in bulk.
    given = (base, None) if fitted else (None, base)
    cases, _ = drawn(_nulls.poisson(Counts.of(Nodes.of(range(n)), base, *given)), n, 800)
    thirds, mean = cases.reshape(3, -1, 800).sum(axis=1), base.reshape(3, -1).sum(axis=1)
    np.testing.assert_allclose(thirds.mean(axis=1), mean, rtol=0.01)
    variance = mean * (1 - fitted * mean / mean.sum())
    np.testing.assert_allclose(thirds.var(axis=1), variance, rtol=0.2)


@pytest.mark.parametrize("count", [255, 256, 2.5])
def test_counts_that_fit_in_no_byte_are_shuffled_whole(count):
    found = hotspots(nx.cycle_graph(30), {3: count}, n_resamples=19, rng=1)
    np.testing.assert_allclose(found.null_distribution, found.statistic)
    assert (found.regions["log_pvalue"][:3] < 0).all()


def test_poisson_counts_that_fit_in_no_byte_are_drawn_whole():
    counts = Counts.of(Nodes.of(range(50)), {}, None, np.append(250, np.ones(49)))
    assert drawn(_nulls.poisson(counts), 50, 64)[0].max() > 255


def test_locations_trade_places_only_within_their_stratum():
    sizes = np.random.default_rng(0).permutation(np.arange(1.0, 81))
    counts = Counts.of(Nodes.of(range(80)), sizes, None, sizes)
    for groups, key in [
        (None, lambda s: (s - 1) // 20),
        (sizes % 2, lambda s: s % 2 + 2 * (s > 40)),
    ]:
        cases, expected = drawn(_nulls.permutation(counts, groups), 80, 64)
        assert (cases == expected).all()
        assert (np.sort(cases, axis=0).T == np.sort(sizes)).all()
        assert (key(cases).T == key(sizes)).all()
        assert (cases.T != sizes).mean() > 0.9


def test_strata_never_split_equal_sizes():
    assert set(_nulls.size_strata(np.ones(500))) == {0}
    assert set(_nulls.size_strata(np.arange(39.0))) == {0}
    sizes = np.repeat([1.0, 2, 3, 4], [150, 5, 60, 10])
    strata = pd.Series(_nulls.size_strata(sizes))
    assert strata.groupby(sizes).nunique().max() == 1
    assert strata.nunique() == 2 and strata.value_counts().min() >= 20


def test_a_missing_period_moves_only_among_the_like():
    graph = gi.scan.spacetime_graph(dict.fromkeys([0, 1], nx.path_graph(4)))
    graph.remove_nodes_from([(0, 1), (1, 1)])
    counts = Counts.of(Nodes.of(list(graph), graph), np.arange(6), None, 1)
    cases, _ = drawn(_nulls.permutation(counts), 6, 64)
    assert set(cases[0]) == {0, 1} and set(cases[2]) == {2, 3}
    assert (cases[4] == cases[2] + 2).all()


def two_outbreaks():
    cases = np.zeros(300, int)
    cases[[10, 11, 12, 13]], cases[[200, 201, 202]] = [6, 8, 7, 6], [6, 7, 6]
    cases[50:190:10] = 1
    return nx.cycle_graph(300), cases


@pytest.mark.parametrize("control", ["fwer", "fdr"])
def test_default_resamples_are_enough_to_localise(control):
    found = hotspots(*two_outbreaks(), control=control, rng=1)
    assert found.clusters["members"].tolist()[0][:4] == (11, 12, 10, 13)
    assert set(found.clusters.loc[2, "members"]) >= {200, 201, 202}
    assert found.clusters["cases"].tolist() == [27, 19]
    assert "cannot reject" not in found.guarantee


def test_too_few_resamples_are_reported():
    found = hotspots(*two_outbreaks(), control="fdr", n_resamples=999, rng=1)
    assert "fewer than 6 balls" in found.guarantee


def test_clusters_are_the_components_of_the_rejected_balls():
    graph = nx.grid_2d_graph(15, 15)
    cases = np.random.default_rng(3).negative_binomial(0.2, 0.1, 225)
    found = hotspots(graph, cases, null="poisson", method="bonferroni")
    links = nx.Graph()
    for row in np.flatnonzero(found.regions["rejected"]):
        nx.add_path(links, found.members(row))
        home = found.clusters.loc[found.regions["cluster"][row], "members"]
        assert set(found.members(row)) <= set(home)
    ours = {frozenset(members) for members in found.clusters["members"]}
    assert ours == set(map(frozenset, nx.connected_components(links))) and len(ours) > 2
    assert found.clusters["adjusted_pvalue"].is_monotonic_increasing
    assert found.clusters["windows"].sum() == found.regions["rejected"].sum()
    assert set(found.flagged["node"]) == set(links)
    assert found.pvalue == pytest.approx(225 * np.exp(found.regions["log_pvalue"].min()), abs=0)


def test_a_lone_high_node_alarms_only_the_poisson_null():
    graph, cases = nx.cycle_graph(50), {7: 30}
    assert hotspots(graph, cases, rng=1).pvalue == 1
    found = hotspots(graph, cases, null="poisson", rng=1)
    assert found.pvalue == 0.001
    assert "Dispersion: 30.00" in str(found) and "balls, not nodes" in " ".join(str(found).split())
    assert found.regions["log_pvalue"][0] == pytest.approx(stats.poisson.logsf(29, 1.8))


@pytest.mark.parametrize("null", ["permutation", "poisson"])
def test_one_seed_gives_one_answer(null):
    graph = nx.to_scipy_sparse_array(nx.cycle_graph(10_000))
    cases = np.random.default_rng(0).poisson(0.2, 10_000)
    options = {"null": null, "n_resamples": 2500, "rng": 5}
    one, two = (hotspots(graph, cases, workers=workers, **options) for workers in (1, 2))
    assert np.array_equal(one.null_distribution, two.null_distribution)
    pd.testing.assert_frame_equal(one.regions, two.regions)
    assert pickle.loads(pickle.dumps(one)).members(0) == two.members(0)


def test_circles_hold_all_or_none_of_the_points_at_one_distance():
    line = {i: (i, 0) for i in range(9)}
    found = gi.scan.circular(line, {3: 5, 4: 5}, rng=1)
    assert found.regions["size"].isin([1, 2, 3, 4]).all()
    assert found.regions.set_index("centre").loc[3, "size"] == 3
    assert found.statistic == pytest.approx(10 * np.log(3))


def test_degrees_give_great_circle_distances():
    table = pd.DataFrame({"Lon": [179.5, -179.5, 0, 10, 20], "Lat": [60, 60, 0, 0, 0]})
    found = gi.scan.circular(table, [9, 9, 0, 0, 0], rng=1)
    assert sorted(found.members()) == [0, 1]
    assert found.regions["radius"][0] == pytest.approx(55.6, abs=0.05)


def test_spacetime_graph():
    early = nx.Graph([("a", "b", {"weight": 3})])
    late = nx.MultiDiGraph([("b", "c"), ("b", "c"), ("c", "c")])
    early.nodes["a"]["cases"] = 2
    graph = gi.scan.spacetime_graph({2006: late, 2005: early})
    assert list(graph) == [(v, t) for t in (2005, 2006) for v in "abc"]
    assert graph.nodes["a", 2005] == {"cases": 2, "location": "a", "period": 2005}
    assert {(u, v): w for u, v, w in graph.edges(data="weight")} == {
        (("a", 2005), ("b", 2005)): 3,
        (("b", 2005), ("a", 2005)): 3,
        (("b", 2006), ("c", 2006)): 2,
        **{((v, 2005), (v, 2006)): 1 for v in "abc"},
    }
    assert gi.scan.spacetime_graph({"May": early, "June": early}).has_edge(
        ("a", "May"), ("a", "June")
    )
    with pytest.raises(ValueError, match="map each period"):
        gi.scan.spacetime_graph(early)


def test_the_data_count_as_one_of_the_resamples():
    found = hotspots(*two_outbreaks(), n_resamples=19, rng=1)
    assert np.exp(found.regions["log_pvalue"][0]) == pytest.approx(1 / 20)
    assert found.pvalue == 1 / 20 and found.regions["rejected"][0]


def test_strata_explain_away_a_known_group():
    graph, cases = two_outbreaks()
    assert hotspots(graph, cases, rng=1).pvalue < 0.01
    assert hotspots(graph, cases, strata=cases > 1, rng=1).pvalue > 0.05


def test_circular_null_against_every_placing_of_three_cases():
    points, people = np.array([[0, 0], [1, 0], [3, 1], [7, 2]]), np.array([1, 2, 3, 4])
    ways = [way for way in itertools.product(range(4), repeat=4) if sum(way) == 3]
    chances = stats.multinomial.pmf(ways, 3, people / 10)
    ratios = [
        gi.scan.circular(points, way, population=people, n_resamples=1).statistic for way in ways
    ]
    found = gi.scan.circular(points, ways[0], population=people, n_resamples=20_000, rng=1)
    assert found.null_distribution.mean() == pytest.approx(chances @ ratios, rel=0.02)
    assert found.null_distribution.max() == pytest.approx(max(ratios))


def test_overdispersed_results_advise_only_what_their_function_offers():
    cases = [30] + [1] * 29
    circles = gi.scan.circular([(x, 0) for x in range(30)], cases, rng=1)
    balls = gi.scan.hotspots(nx.path_graph(30), cases, null="poisson", rng=1)
    assert "use hotspots on a graph" in " ".join(repr(circles).split())
    assert "null=" not in repr(circles)
    assert "null='permutation'" in repr(balls)
