"""The simulator against the master equation, which is solved here on graphs of four nodes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

import graphinfer as gi

RUNS = 60_000


def master_equation(weights, transmission, recovery, background, risk, start, duration):
    """Return each period's final distribution over states, and its mean cases by node."""
    n = len(risk)
    size = 2**n
    now = np.eye(size + n)[sum(1 << i for i in start)]
    finals, means = [], []
    for w in weights:
        rates = np.zeros((size + n, size + n))  # The last n entries add up the cases.
        for state in range(size):
            sick = np.array([state >> i & 1 for i in range(n)])
            for j in range(n):
                hazard = risk[j] * (background + transmission * sick @ w[:, j])
                rate = recovery if sick[j] else hazard
                rates[state, state ^ 1 << j] += rate
                rates[state, state] -= rate
                rates[state, size + j] = 0 if sick[j] else rate
        now = now @ linalg.expm(rates * duration)
        finals.append(now[:size].copy())
        means.append(now[size:].copy())
        now[size:] = 0
    return np.array(finals), np.array(means)


@pytest.mark.parametrize(
    ("transmission", "recovery", "background"),
    [(0.8, 1.5, 0.2), (6.0, 1.5, 0.1), (300.0, 4.0, 0.0), (0.5, 0.0, 0.1), (0.0, 1.0, 0.7)],
    ids=["slow edges", "both kinds", "fast edges", "no recovery", "no transmission"],
)
def test_states_and_cases_follow_the_master_equation(transmission, recovery, background):
    random = np.random.default_rng(1)
    weights = random.lognormal(-0.5, 1, (3, 4, 4)) * (random.random((3, 4, 4)) < 0.7)
    weights *= 1 - np.eye(4)
    risk = [0.5, 1.0, 2.0, 0.8]
    finals, means = master_equation(weights, transmission, recovery, background, risk, [1], 0.7)
    out = gi.sis.simulate(
        list(weights),
        transmission=transmission,
        recovery=recovery,
        background=background,
        risk=dict(enumerate(risk)),
        initial=[1],
        duration=0.7,
        n_runs=RUNS,
        rng=2,
    )
    error = out.cases.std(axis=0) / np.sqrt(RUNS)
    assert (np.abs(out.cases.mean(axis=0) - means) <= 4 * error + 1e-12).all()
    for period, chances in enumerate(finals):
        seen = np.bincount(out.infected[:, period] @ 2 ** np.arange(4), minlength=16)
        low, high = stats.binom.interval(1 - 1e-4, RUNS, chances.clip(0, 1))
        assert ((low <= seen) & (seen <= high)).all()


@pytest.mark.parametrize("spread", [0, 1.5])
def test_a_hub_infects_each_leaf_at_its_own_rate(spread):
    weights = np.random.default_rng(1).lognormal(-2, spread, 300)
    star = nx.DiGraph((("hub", i, {"weight": w}) for i, w in enumerate(weights)))
    out = gi.sis.simulate(star, recovery=0, background=0, initial=["hub"], n_runs=4000, rng=1)
    low, high = stats.binom.interval(1 - 1e-5, 4000, 1 - np.exp(-weights))
    seen = out.cases[:, 0, 1:].sum(axis=0)
    assert ((low <= seen) & (seen <= high)).all()


def test_rates_many_orders_of_magnitude_apart_are_all_kept():
    risk = pd.Series([1e-3, 0.02, 1, 1e12])
    out = gi.sis.simulate(
        nx.empty_graph(4), recovery=0, background=1, risk=risk, n_runs=RUNS, rng=1
    )
    low, high = stats.binom.interval(1 - 1e-4, RUNS, 1 - np.exp(-risk))
    seen = out.cases[:, 0].sum(axis=0)
    assert ((low <= seen) & (seen <= high)).all()


def test_nothing_happens_in_no_time():
    out = gi.sis.simulate(nx.path_graph(2), background=9, initial=[0], duration=0, rng=1)
    assert (out.cases.sum(), out.infected.tolist()) == (0, [[[True, False]]])


def test_one_seed_gives_one_answer_whatever_the_workers_and_the_form_of_the_graph():
    graph = nx.karate_club_graph()
    forms = [(graph, 1), (graph, 2), (nx.to_numpy_array(graph), 2), ({"a": graph}, 1)]
    runs = [
        gi.sis.simulate(form, transmission=0.1, n_runs=20_000, rng=5, workers=workers).cases
        for form, workers in forms
    ]
    assert all(np.array_equal(runs[0], other) for other in runs[1:])
    assert not np.array_equal(runs[0][:100], runs[0][10_000:10_100])


def test_slices_are_put_in_time_order_and_an_absent_location_keeps_its_state():
    slices = {3: nx.DiGraph(["cz", "by"]), 1: nx.DiGraph(["ab"]), 2: nx.DiGraph(["zy"])}
    out = gi.sis.simulate(slices, transmission=1e6, recovery=0, background=0, initial=["a"], rng=1)
    cases = dict(zip(gi.scan.spacetime_graph(slices), out.cases[0].ravel(), strict=True))
    assert {node: count for node, count in cases.items() if count} == {("b", 1): 1, ("y", 3): 1}
    assert out.periods == [1, 2, 3]


def test_tuples_serve_as_locations():
    out = gi.sis.simulate(nx.grid_2d_graph(2, 2), duration=0, initial=[(0, 1)], rng=1)
    assert [out.locations[i] for i in np.flatnonzero(out.infected)] == [(0, 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transmission": -1}, "transmission must be"),
        ({"recovery": np.nan}, "recovery must be"),
        ({"n_runs": 0}, "n_runs must be"),
        ({"initial": ["7"]}, "in no slice: '7'"),
        ({"initial": 1}, "list of locations"),
        ({"initial": np.array([True, False, False])}, "not give each one's state"),
        ({"initial": [0, 0, 1]}, "not give each one's state"),
        ({"initial": pd.Series({0: 0, 1: 0, 2: 1})}, "not give each one's state"),
        ({"risk": {0: 1, 1: 1}}, "one value for each location; see 2"),
        ({"risk": {0: 1, 1: -1, 2: 1}}, "is not at 1"),
        ({"n_runs": 10**9}, "fewer runs"),
        ({"duration": 1e12}, "same unit of time"),
        ({"transmission": 1e308}, "too large"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gi.sis.simulate(nx.path_graph(3), **options)


def test_a_spacetime_graph_is_refused_in_place_of_its_slices():
    joined = gi.scan.spacetime_graph({1: nx.path_graph(3), 2: nx.path_graph(3)})
    with pytest.raises(ValueError, match="slices"):
        gi.sis.simulate(joined)


def test_the_tuned_rates_give_the_tail_of_a_large_epidemic():
    def tail(cases):
        return np.sort(cases.sum(axis=1))[:, -75:].mean()

    slices = [nx.random_regular_graph(4, 1500, seed=1)] * 4
    cases = gi.sis.simulate(slices, transmission=0.6, background=0.1, rng=1).cases
    by_node = {(v, t): cases[0, t, i] for i, v in enumerate(slices[0]) for t in range(4)}
    fit = gi.sis.tune(slices, by_node, n_runs=10, rng=2)
    assert fit.matched and fit.summary.loc["tail", "observed"] == pytest.approx(tail(cases))
    assert fit.background == pytest.approx(-np.log((cases == 0).mean()) / 2)
    rates = {"transmission": fit.transmission, "background": fit.background}
    again = gi.sis.simulate(slices, **rates, n_runs=20, rng=3).cases
    assert tail(again) == pytest.approx(tail(cases), rel=0.05)


def test_the_background_rate_gives_the_share_of_zeros_under_unequal_risk():
    risk = pd.Series([0.5, 1, 2, 4])
    fit = gi.sis.tune(nx.empty_graph(4), {3: 9}, risk=risk, duration=2, rng=1)
    assert np.exp(-2 * (2 * fit.background) * risk).mean() == pytest.approx(0.75)
    assert (fit.matched, fit.transmission) == (False, 0)


def test_tuning_says_when_no_rate_reaches_the_tail():
    assert not gi.sis.tune(nx.path_graph(5), {0: 500}, n_runs=20, rng=1).matched


@pytest.mark.parametrize(
    ("cases", "message"),
    [({}, "no cases"), ({0: 1, 1: 1}, "Too few"), ({5: 1}, "no .location"), ({0: -1}, "negative")],
)
def test_tuning_refuses_counts_that_it_cannot_use(cases, message):
    with pytest.raises(ValueError, match=message):
        gi.sis.tune(nx.path_graph(2), cases)
