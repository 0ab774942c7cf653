"""The three tests, as users call them."""

import pickle

import networkx as nx
import numpy as np
import pytest
from joblib.externals.loky.backend.reduction import dumps
from scipy import sparse, stats

from benchmarks.network_pairs import draw
from graphinfer import compare
from graphinfer.compare import _pooled, groups, matched, simplify, two_sample

G, H = nx.gnp_random_graph(30, 0.3, seed=1), nx.gnp_random_graph(30, 0.3, seed=2)
HOMES = {
    "densities": "sbm_null",
    "blocks": "strong_null",
    "graphon": "smooth_null",
    "euclidean": "lsm_null",
    "hyperbolic": "hyp_null",
}


@pytest.mark.parametrize("model", HOMES)
def test_one_seed_gives_one_answer_for_any_form_and_number_of_workers(model):
    one, two = draw(HOMES[model], 1)
    options = {"model": model, "n_resamples": 70 if model == "densities" else 4, "rng": 5}
    dense = two_sample(one, two, workers=1, **options)
    mixed = two_sample(nx.from_numpy_array(one), sparse.csr_array(two), workers=2, **options)
    assert dense.statistic == mixed.statistic > 0
    assert np.array_equal(dense.null_distribution, mixed.null_distribution)
    assert len(set(dense.null_distribution)) == options["n_resamples"]
    assert dense.effect > 0 and len(dense.differences) and "Verdict" in str(dense)


@pytest.mark.parametrize(
    ("model", "distance"), [(m, d) for m, (_, named, _) in _pooled.MODELS.items() for d in named]
)
def test_a_relabelled_copy_is_far_nearer_than_a_fresh_draw(model, distance):
    one, two = draw(HOMES[model], 2)
    order = np.random.default_rng(0).permutation(len(one))
    options = {"model": model, "distance": distance, "n_resamples": 1, "rng": 1}
    copy = two_sample(one, one[order][:, order], **options)
    assert copy.statistic < two_sample(one, two, **options).statistic / 4


@pytest.mark.parametrize("model", HOMES)
def test_tasks_can_be_sent_to_other_processes(model, monkeypatch):
    real, sent = _pooled.batches, []
    monkeypatch.setattr(_pooled, "batches", lambda *a, **k: sent.append(a[0]) or real(*a, **k))
    two_sample(*draw(HOMES[model], 1), model=model, n_resamples=1)
    copy = pickle.loads(dumps(sent[0]))
    assert copy(1, np.random.default_rng(1)) == sent[0](1, np.random.default_rng(1))


@pytest.mark.parametrize("model", HOMES)
@pytest.mark.parametrize("make", [nx.empty_graph, nx.complete_graph, nx.star_graph, nx.cycle_graph])
def test_extreme_graphs_give_a_pvalue_or_a_refusal(model, make):
    try:
        result = two_sample(make(12), make(12), model=model, n_resamples=3, rng=1)
    except compare.MisfitError:
        assert model not in ("densities", "graphon")
    else:
        assert result.statistic == pytest.approx(0, abs=1e-5) and np.isfinite(result.effect)


def test_own_parts_match_the_exact_binomial_answer():
    one, two = nx.gnm_random_graph(10, 14, seed=1), nx.gnm_random_graph(10, 21, seed=1)
    result = two_sample(
        one,
        two,
        estimate=lambda A: A.sum() / 2,
        distance=lambda a, b: abs(a - b),
        simulate=lambda a, b, n, rng: nx.gnp_random_graph(n, (a + b) / 90, seed=rng),
        rng=1,
        workers=1,
    )
    k = np.arange(46)
    mass = stats.binom.pmf(k, 45, 35 / 90)
    assert result.pvalue == pytest.approx(
        np.outer(mass, mass)[abs(k[:, None] - k) >= 7].sum(), abs=0.04
    )


def test_one_part_can_be_exchanged_alone():
    gap = two_sample(
        G, H, distance=lambda a, b: abs(a.values[0] - b.values[0]), n_resamples=9, rng=1
    )
    assert gap.statistic == pytest.approx(abs(nx.density(G) - nx.density(H)))
    assert 0 < gap.null_distribution.max() < 0.2
    fixed = two_sample(G, H, simulate=lambda a, b, n, rng: G, n_resamples=9)
    assert fixed.pvalue == 0.1 and not fixed.null_distribution.any()


def test_stopping_early_changes_no_verdict():
    lengths = []
    for seed in range(12):
        pair = draw("strong_within", seed)
        full, short = (
            two_sample(*pair, n_resamples=99, rng=1, stop_early=s) for s in (False, True)
        )
        assert full.rejected == short.rejected
        lengths.append(len(short.null_distribution))
    assert min(lengths) < 99 == max(lengths)


def test_the_default_takes_large_sparse_graphs_and_the_rest_refuse_them():
    ring = sparse.diags_array([1.0, 1.0], offsets=[1, -1], shape=(100_000, 100_000))
    band = sparse.diags_array([1.0] * 4, offsets=[1, -1, 2, -2], shape=(100_000, 100_000))
    assert two_sample(ring, band, n_resamples=4, rng=1).pvalue == 0.2
    for call in (lambda: two_sample(ring, band, model="blocks"), lambda: matched(ring, band)):
        with pytest.raises(ValueError, match="at most 5,000 nodes"):
            call()


@pytest.mark.parametrize("test", [two_sample, matched, lambda a, b: groups([b, b], [b, a])])
@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.karate_club_graph(), "weights"),
        (nx.DiGraph(G), "directed"),
        (nx.MultiGraph(G), "multigraph"),
        (nx.Graph([*G.edges, (0, 0)]), "self-loop"),
    ],
)
def test_richer_graphs_are_refused_with_the_way_out(test, graph, cause):
    with pytest.raises(ValueError, match=f"{cause}.*gi.compare.simplify"):
        test(graph, H)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "block"}, "Did you mean 'blocks'"),
        ({"distance": "kl"}, "must be one of 'wald'"),
        ({"n_blocks": 2}, "n_blocks needs"),
        ({"model": "blocks", "n_blocks": 11}, "from 1 to 10"),
        ({"model": "blocks", "beyond_density": True}, "beyond_density needs"),
        ({"estimate": np.sum}, "needs distance"),
        ({"estimate": "blocks"}, "must be a function"),
        ({"simulate": lambda *_: nx.path_graph(7)}, "asked for 30 nodes"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"alpha": 5}, "alpha"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        two_sample(G, H, workers=1, **options)


def test_simplify_keeps_nodes_and_takes_the_stronger_direction():
    graph = nx.DiGraph()
    graph.add_node("alone", kind="x")
    graph.add_weighted_edges_from([("a", "b", 2), ("b", "a", 2), ("c", "b", 3), ("a", "a", 9)])
    simple = simplify(graph, min_weight=3)
    assert list(simple.edges(data=True)) == [("b", "c", {})]
    assert simple.nodes["alone"] == {"kind": "x"} and graph.size() == 4


def test_matched_follows_ids_and_names_a_mismatch():
    shuffled = nx.Graph()
    shuffled.add_nodes_from(reversed(list(H)))
    shuffled.add_edges_from(H.edges)
    one, two = (matched(G, other, n_resamples=60, rng=1) for other in (H, shuffled))
    assert np.array_equal(one.null_distribution, two.null_distribution)
    for node, lost, gained in one.differences[["ties lost", "ties gained"]].itertuples():
        assert (lost, gained) == (len(G[node].keys() - H[node]), len(H[node].keys() - G[node]))
    assert matched(G, G, n_resamples=9).pvalue == 1
    with pytest.raises(ValueError, match="only the first graph has 4, and only the second.*'four'"):
        matched(G, nx.relabel_nodes(H, {4: "four"}))


def test_the_matched_effect_is_the_sum_over_smoothed_probabilities():
    pair = draw("strong_within", 1, matched=True)
    result = matched(*pair, n_resamples=1)
    vectors = np.linalg.eigh(sum(pair))[1][:, -2:]
    rest = np.eye(200) - vectors @ vectors.T
    change = pair[1].astype(float) - pair[0]
    total = np.abs(np.triu(change - rest @ change @ rest, 1)).sum()
    assert result.effect == pytest.approx(total / (sum(pair).sum() / 4))
    assert abs(np.subtract(*result.estimates)).sum() / 2 == pytest.approx(total)


def test_the_matched_effect_beyond_density_leaves_out_a_change_in_density():
    thin, thick = (nx.gnp_random_graph(200, p, seed=int(10 * p)) for p in (0.2, 0.4))
    plain, beyond = (matched(thin, thick, beyond_density=b, n_resamples=1) for b in (False, True))
    assert plain.effect == pytest.approx(0.2 / 0.3, rel=0.1) and beyond.effect < 0.25


def test_groups_agrees_with_scipy_and_its_own_monte_carlo():
    graphs = [nx.to_numpy_array(nx.gnp_random_graph(12, 0.2 + i / 40, seed=i)) for i in range(13)]
    apart = np.array([[np.sqrt(abs(a - b).sum() / 2) for a in graphs] for b in graphs])

    def energy(x, y):
        x, y = x.astype(int), y.astype(int)
        return 2 * apart[x][:, y].mean() - apart[x][:, x].mean() - apart[y][:, y].mean()

    known = stats.permutation_test((np.arange(5), np.arange(5, 13)), energy, alternative="greater")
    exact, drawn = (groups(graphs[:5], graphs[5:], n_resamples=b, rng=1) for b in (9999, 1200))
    assert (exact.statistic, exact.pvalue) == pytest.approx((known.statistic, known.pvalue))
    assert len(drawn.null_distribution) == 1200
    assert drawn.pvalue == pytest.approx(known.pvalue, abs=0.045)


@pytest.mark.parametrize("n", [10, 400])  # Graphs that overlap much, and hardly at all.
def test_groups_matches_ids_and_averages_each_group(n):
    graphs = [nx.gnm_random_graph(n, 15, seed=i) for i in range(30)]
    turned = [nx.compose(nx.empty_graph(range(n)[::-1]), graph) for graph in graphs]
    result = groups(graphs[:12], turned[12:], n_resamples=1)
    arrays = np.array([nx.to_numpy_array(graph) for graph in graphs])
    apart = np.sqrt([[len(a.edges ^ b.edges) for a in graphs] for b in graphs])
    energy = 2 * apart[:12, 12:].mean() - apart[:12, :12].mean() - apart[12:, 12:].mean()
    assert result.statistic == pytest.approx(energy)
    assert np.allclose(result.estimates[1].toarray(), arrays[12:].mean(axis=0))


def test_groups_of_unrelated_nodes_and_beyond_density():
    thin, thick = ([nx.gnp_random_graph(50 + i, p, seed=i) for i in range(5)] for p in (0.2, 0.4))
    assert groups(thin, thick, matched=False).pvalue == pytest.approx(2 / 252)
    assert not groups(thin, thick, matched=False, beyond_density=True, rng=1).rejected
    with pytest.raises(ValueError, match="graph 1 of the first group has 50.*matched=False"):
        groups(thin, thick)
    with pytest.raises(ValueError, match="list of graphs"):
        groups(G, H)
