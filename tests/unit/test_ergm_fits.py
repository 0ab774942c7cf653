from itertools import combinations
from math import comb

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import norm

from graphinfer import ergm, graphlets, graphons, plots
from graphinfer.ergm import _design, _mcmle

MARKOV = "edges + kstar(2) + triangle"
CLUB = "edges + nodematch('club') + gwesp(0.25, fixed=TRUE)"
KARATE = nx.karate_club_graph()
KITE = nx.Graph([*combinations(range(4), 2), (0, 4), (3, 5)])


def dense(beta, n, seed=0):
    sweep = n * (n - 1) // 2
    options = {"n_samples": 1, "n_chains": 1, "burn_in": 30 * sweep, "thin": sweep, "rng": seed}
    return ergm.simulate(n, MARKOV, ergm.to_natural(beta, n), keep_graphs=True, **options).graphs[0]


def test_exact_and_monte_carlo_fits_maximise_the_likelihood():
    table, observed = ergm.enumerate_graphs(6, MARKOV), ergm.statistics(KITE, MARKOV)
    rows = (table.iloc[:, :3] - observed).to_numpy()
    best = minimize(lambda eta: logsumexp(rows @ eta, b=table["graphs"]), np.zeros(3), tol=1e-10).x
    exact = ergm.fit(KITE, MARKOV, method="exact")
    np.testing.assert_allclose(exact.coef, best, atol=1e-4)
    simulated = ergm.fit(KITE, MARKOV, ess=10_000, rng=1)
    assert ((simulated.coef - best) / exact.se).abs().max() < 0.04
    np.testing.assert_allclose(simulated.se, exact.se, rtol=0.05)
    assert simulated.simulation.ess.min() >= 10_000


def test_independent_dyads_have_a_closed_form():
    fit = ergm.fit(KARATE, "edges + nodematch('club')")
    across, within = np.log(11 / (289 - 11)), np.log(67 / (272 - 67))
    np.testing.assert_allclose(fit.coef, [across, within - across])
    assert fit.se["edges"] == pytest.approx(np.sqrt(1 / 11 + 1 / 278))
    z = (within - across) / np.sqrt(1 / 11 + 1 / 278 + 1 / 67 + 1 / 205)
    assert fit.summary()["pvalue"].iloc[1] == pytest.approx(2 * norm.sf(z))
    assert "weights" in str(fit)
    assert "weights" not in str(ergm.fit(nx.Graph(KARATE.edges), "edges"))


@pytest.mark.parametrize("n_dyads", [None, 5000])
def test_close_knit_households_in_a_sparse_graph(n_dyads):
    """The first Newton step lands on a plateau, and a sample would miss the few untied pairs."""
    graph = nx.caveman_graph(500, 4)
    nx.set_node_attributes(graph, {v: f"house {v // 4}" for v in graph}, "home")
    graph.remove_edges_from((v, v + 1) for v in range(0, 40, 4))
    graph.add_edges_from((v, v + 4) for v in range(1996))
    fit = ergm.fit(graph, "edges + nodematch('home')", n_dyads=n_dyads, rng=1)
    across = np.log(1996 / (comb(2000, 2) - 3000 - 1996))
    np.testing.assert_allclose(fit.coef, [across, np.log(2990 / 10) - across])
    assert ("sampled" in str(fit)) == bool(n_dyads)


def test_units_of_an_attribute_do_not_matter():
    graph = KARATE.copy()
    fits = []
    for unit in (1, 1e7):
        nx.set_node_attributes(graph, {v: unit * (v % 7) for v in graph}, "x")
        fit = ergm.fit(graph, f"{CLUB} + nodecov('x')", rng=1)
        fits.append((fit.coef / fit.se).to_numpy())
    np.testing.assert_allclose(*fits, rtol=0.1, atol=0.2)


@pytest.mark.parametrize("term", ["gwdegree(0.5, fixed=TRUE)", "gwdsp(0.5, fixed=TRUE)"])
def test_sparse_shortcuts_equal_the_regression_on_every_dyad(term, monkeypatch):
    graph = nx.powerlaw_cluster_graph(200, 2, 0.4, seed=1)
    graph.remove_edges_from(list(graph.edges)[::4])
    nx.set_node_attributes(graph, {v: v % 4 for v in graph}, "g")
    formula = f"edges + nodematch('g', diff=TRUE) + absdiff('g') + gwesp(0.5, fixed=TRUE) + {term}"
    quick = ergm.fit(graph, formula, method="mple")
    sampled = ergm.fit(graph, formula, method="mple", n_dyads=600, rng=1)
    assert "sampled" in str(sampled) and "sampled" not in str(quick)
    assert (abs(sampled.coef - quick.coef) < 4 * sampled.se).all()
    monkeypatch.setattr(_design, "is_dense", lambda n, ties: True)
    np.testing.assert_allclose(quick.coef, ergm.fit(graph, formula, method="mple").coef, atol=1e-8)


def test_an_ego_network_whose_first_node_is_tied_to_all():
    ego = nx.wheel_graph(12)
    nx.set_node_attributes(ego, {v: v % 2 for v in ego}, "side")
    assert ergm.fit(ego, "edges").coef["edges"] == pytest.approx(np.log(22 / 44))
    # 6 of the 30 pairs within a side are tied, and 16 of the 36 across.
    within, across = np.log(6 / 24), np.log(16 / 20)
    fit = ergm.fit(ego, "edges + nodematch('side')")
    np.testing.assert_allclose(fit.coef, [across, within - across])


def test_standard_errors_allow_for_sampled_dyads():
    graph = dense((-0.5, 0.1, 0.2), 150)
    full = ergm.fit(graph, MARKOV, method="mple")
    fits = [ergm.fit(graph, MARKOV, method="mple", n_dyads=2000, rng=seed) for seed in range(60)]
    spread = np.sqrt(np.mean([(fit.coef - full.coef) ** 2 for fit in fits], axis=0) + full.se**2)
    np.testing.assert_allclose(np.mean([fit.se for fit in fits], axis=0), spread, rtol=0.3)


def test_one_seed_gives_one_fit():
    one, two = (ergm.fit(KARATE, CLUB, ess=3000, rng=5, workers=workers) for workers in (1, 2))
    pd.testing.assert_frame_equal(one.summary(), two.summary(), check_exact=True)


def test_degenerate_models_give_no_confident_numbers():
    with pytest.raises(ergm.DegeneracyError, match="degenerate.*gwesp"):
        ergm.fit(KARATE, "edges + triangle", rng=1)
    with pytest.raises(ergm.DegeneracyError, match="gwdegree"):
        ergm.fit(KARATE, "edges + kstar(2)", rng=1)
    pseudo = ergm.fit(KARATE, "edges + triangle", method="mple")
    assert pseudo.se.isna().all() and "gwesp" in str(pseudo)


def test_a_fit_that_chains_never_leave_is_still_found_degenerate():
    graph = nx.gnm_random_graph(400, 400, seed=1)
    for corner in range(0, 30, 3):
        nx.add_cycle(graph, range(corner, corner + 3))
    with pytest.raises(ergm.DegeneracyError, match="prefers graphs near density 1"):
        ergm.fit(graph, "edges + triangle", ess=100, rng=1)


@pytest.mark.parametrize("method", ["mcmle", "mple", "exact"])
def test_infinite_estimates_are_refused(method):
    for graph in [nx.cycle_graph(6), nx.empty_graph(6), nx.complete_graph(6)]:
        with pytest.raises(ergm.DegeneracyError, match="does not exist"):
            ergm.fit(graph, "edges + triangle", method=method, rng=1)
    with pytest.raises(ergm.DegeneracyError):  # No graph has more even degrees.
        ergm.fit(nx.cycle_graph(6), "edges + kstar(2)", method=method, rng=1)
    with pytest.raises(ValueError, match="told apart"):
        ergm.fit(KITE, "edges + kstar(1)", method=method)


def test_graph_limit_agrees_with_maximum_likelihood():
    graph = dense((-0.5, -0.3, 0.3), 120)
    for formula in [MARKOV, "triangle + edges", "edges + kstar(2)", "edges"]:
        limit, full = (ergm.fit(graph, formula, method=m, rng=1) for m in ("graph_limit", "mcmle"))
        assert list(limit.coef.index) == list(full.coef.index)
        assert ((limit.coef - full.coef) / full.se).abs().max() < 0.4
        np.testing.assert_allclose(limit.se, full.se, rtol=0.2)
        np.testing.assert_allclose(ergm.graph_limit(limit.observed, 120).coef, limit.coef)


@pytest.mark.parametrize("beta", [(-1, 0.4, 0.1), (0.5, -1, -1)])
def test_graph_limit_matches_the_mean_density(beta):
    """The ridge shrinks the other parameters, but must leave the density where it is."""
    graph = dense(beta, 60)
    fit = ergm.fit(graph, MARKOV, method="graph_limit")
    edges = ergm.simulate(graph, MARKOV, fit.coef, n_samples=8000, rng=1).statistics["edges"]
    assert abs(edges.mean() - fit.observed["edges"]) < 0.06 * edges.std()


@pytest.mark.parametrize("n", [10**4, 10**8])
def test_graph_limit_takes_huge_counts(n):
    fit = ergm.graph_limit([comb(n, 2) / 4, 3 * comb(n, 3) / 16, comb(n, 3) / 64], n)
    np.testing.assert_allclose(ergm.to_density(fit.coef, n), [-np.log(3) / 2, 0, 0], atol=1e-3)


def test_noisy_counts_keep_the_density_and_a_single_phase():
    counts, rng = ergm.statistics(dense((-0.5, 0.1, 0.5), 200), MARKOV), np.random.default_rng(1)
    exact = ergm.graph_limit(counts, 200)
    for _ in range(20):
        noisy = 2.0 * rng.binomial(counts.astype(int), 0.5)
        fit = ergm.graph_limit(noisy, 200, se=np.sqrt(noisy))
        (density,) = graphons.psi(ergm.to_density(fit.coef, 200).to_numpy()).maximisers
        assert density == pytest.approx(counts["edges"] / 19_900, abs=0.025)
        assert (fit.se > 5 * exact.se).all() and "say little" in str(fit)
    np.testing.assert_allclose(ergm.graph_limit(noisy, 200, se=np.diag(noisy)).coef, fit.coef)


def test_a_covariance_table_is_read_by_its_labels():
    counts = ergm.statistics(dense((-0.5, 0.1, 0.5), 100), MARKOV)
    cov = pd.DataFrame(np.diag(counts) + 50, counts.index, counts.index)
    fit = ergm.graph_limit(counts, 100, se=cov.to_numpy())
    shuffled = ergm.graph_limit(counts, 100, se=cov.iloc[::-1, [1, 2, 0]])
    pd.testing.assert_frame_equal(shuffled.summary(), fit.summary())


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.gnp_random_graph(20, 0.5, seed=1), "at least 30"),
        (nx.gnp_random_graph(400, 0.01, seed=1), "dense"),
        (nx.complete_graph(40), "dense"),
        (KARATE, "single phase"),
        (nx.planted_partition_graph(2, 50, 0.7, 0.1, seed=1), "single phase"),
        (nx.planted_partition_graph(2, 50, 0.0, 0.8, seed=1), "single phase"),
        (nx.barabasi_albert_graph(100, 15, seed=1), "single phase"),
        (nx.random_regular_graph(30, 100, seed=1), "single phase"),
    ],
)
def test_graph_limit_refuses_other_regimes(graph, message):
    with pytest.raises(ValueError, match=message):
        ergm.fit(graph, MARKOV, method="graph_limit")


def test_printed_form_maximises_the_printed_objective_and_follows_its_box():
    graph = dense((-0.5, 0.1, 0.5), 60)
    t = np.array([graphons.density(motif, graph) for motif in ("edge", "2-star", "triangle")])
    for bound in (3, 30):
        fit = ergm.graph_limit(ergm.statistics(graph, MARKOV), 60, form="printed", bound=bound)
        beta = ergm.to_density(fit.coef, 60).to_numpy()
        assert np.abs(beta).max() == pytest.approx(bound) and fit.se.isna().all()
        nearby = (beta + np.random.default_rng(1).normal(0, 0.2, (40, 3))).clip(-bound, bound)
        values = [b @ t - graphons.psi(b).value for b in [beta, *nearby]]
        assert values[0] > max(values) - 1e-4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ergm.fit(KARATE, "edges", method="MLE"), "Did you mean"),
        (lambda: ergm.fit(KARATE, CLUB, method="graph_limit"), "fits edges"),
        (lambda: ergm.fit(KARATE, "edges", method="exact"), "at most 7"),
        (lambda: ergm.graph_limit([1, 2], 100), "one finite number"),
        (lambda: ergm.graph_limit([2000, -1, 5], 100), "negative"),
        (lambda: ergm.graph_limit([2000, 1e30, 0], 100), "complete graph"),
        (lambda: ergm.graph_limit([2000, 0, 160_000], 100), "single phase"),
        (lambda: ergm.graph_limit([2000, 0, 0], 100), "single phase"),
        (lambda: ergm.graph_limit([2000, 8e4, 1e4], 100, se=[1, -1, 1]), "se must"),
        (lambda: ergm.graph_limit([2000, 8e4, 1e4], 100, se=-np.eye(3)), "covariance"),
        (lambda: ergm.graph_limit([2000, 8e4, 1e4], 100, se=np.tri(3)), "covariance"),
        (lambda: ergm.to_natural([1], 10, formula="isolates"), "density parameters"),
        (lambda: plots.ergm.trace(ergm.fit(KARATE, "edges")), "no trace"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_goodness_of_fit_counts_the_observed_features():
    graph = nx.disjoint_union_all([KARATE, nx.path_graph(70), nx.empty_graph(2)])
    found = ergm.goodness_of_fit(graph, ergm.fit(graph, "edges"), n_samples=39, rng=1)
    seen = found.table["observed"]
    lengths = [d for _, row in nx.shortest_path_length(graph) for d in row.values()]
    partners = [len(set(graph[u]) & set(graph[v])) for u, v in graph.edges]
    assert seen["degree"].tolist()[:18] == nx.degree_histogram(graph)
    assert seen["shared partners"].tolist()[:11] == np.bincount(partners).tolist()
    assert seen["distance"].tolist()[:69] == (np.bincount(lengths)[1:] / 2).tolist()
    assert seen["distance", "no path"] == comb(106, 2) - comb(34, 2) - comb(70, 2)
    assert seen["graphlets", "G8"] == graphlets.count(graph, 4)["G8"]
    assert found.pvalues["degree"] == found.pvalues["shared partners"] == 1 / 40
    ax = plots.ergm.goodness_of_fit(found, "degree")
    assert ax.lines[0].get_ydata().tolist() == nx.degree_histogram(graph)


def test_distances_from_a_sample_of_nodes_are_scaled_up():
    ring = nx.cycle_graph(301)  # Every node sees the same distances.
    found = ergm.goodness_of_fit(ring, ergm.fit(ring, "edges"), n_samples=19, rng=1)
    np.testing.assert_allclose(found.table["observed"]["distance"], [301] * 150 + [0])


def test_the_short_first_rounds_of_a_large_graph_lead_to_the_same_fit(monkeypatch):
    graph, formula = nx.watts_strogatz_graph(200, 4, 0.4, seed=1), "edges + gwesp(0.25, TRUE)"
    usual = ergm.fit(graph, formula, rng=1)
    monkeypatch.setattr(_mcmle, "_LARGE", 0)
    hurried = ergm.fit(graph, formula, rng=1)
    assert 0 < ((hurried.coef - usual.coef) / usual.se).abs().max() < 0.3
