"""The estimates and distances behind the tests, beside brute force and planted truths."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, special, stats
from scipy.spatial.distance import squareform

from benchmarks import network_pairs as pairs
from graphinfer._graphs import adjacency
from graphinfer.compare import (
    MisfitError,
    Plane,
    _blocks,
    _embedding,
    _latent,
    _matched,
    two_sample,
)
from graphinfer.compare._block_fit import BlockFit, choose_blocks
from graphinfer.compare._densities import Counter, _chance_of_first, _resampled
from graphinfer.compare._graphons import histogram
from graphinfer.compare._parts import shuffled_decks, toss_edges
from graphinfer.compare._residuals import Residuals
from graphinfer.compare._spectral import eigenpairs, neighbours

PLANES = [Plane(), Plane(hyperbolic=True)]


def enumerated(A):
    sides = np.array([A[i, j] + A[j, k] + A[i, k] for i, j, k in combinations(range(len(A)), 3)])
    return [
        A.sum() / len(A) / (len(A) - 1),
        np.mean(special.comb(sides, 2)) / 3,
        np.mean(sides == 3),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_densities_and_jackknife_of_a_resample_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    source = nx.to_numpy_array(nx.gnp_random_graph(9, 0.55, seed=seed))
    nodes = rng.integers(9, size=11)
    A = source[nodes][:, nodes]
    copies = np.bincount(nodes, minlength=9)[:, None] * 1.0
    found = Counter(adjacency(source)).resampled(copies).at(0)
    without = np.array([enumerated(np.delete(np.delete(A, i, 0), i, 1)) for i in range(11)])
    one_more = np.diag(10 / 11 * np.array([2, 3, 3]) / np.array([45, 360, 120]) ** 2)
    assert found.values == pytest.approx(enumerated(A))
    assert found.covariance == pytest.approx(10 * np.cov(without.T, bias=True) + one_more)
    assert found.unit == pytest.approx(1 / np.array([55, 495, 165]))


def test_decks_copy_nodes_evenly_and_favour_none():
    decks = shuffled_decks(30, 75, 400, np.random.default_rng(1))
    copies = np.array([np.bincount(deck) for deck in decks])
    assert decks.shape == (400, 75) and set(copies.flat) == {2, 3}
    assert copies.mean(axis=0) == pytest.approx(2.5, abs=0.1)


def test_resamples_favour_the_graph_with_a_hub_but_not_the_smaller_one():
    plain, hub, small = (nx.gnp_random_graph(n, 0.05, seed=n) for n in (300, 301, 100))
    hub.add_edges_from((0, other) for other in range(1, 200))

    def chance(*graphs):
        estimates = [Counter(adjacency(graph)).densities() for graph in graphs]
        return _chance_of_first(estimates, tuple(map(len, graphs)))

    assert chance(hub, plain) > 0.9 and chance(plain, hub) < 0.1
    assert 0.25 < chance(small, plain) < 0.75


@pytest.mark.parametrize(("chance", "share"), [(0.8, 0.2), (None, 1)])
def test_resamples_come_from_the_first_graph_by_chance_or_keep_the_larger_distance(chance, share):
    counters = [Counter(adjacency(make(20))) for make in (nx.empty_graph, nx.complete_graph)]
    null = _resampled(counters, chance, lambda a, b: a.values[:, 0], 999, np.random.default_rng(1))
    assert np.mean(null > 0) == pytest.approx(share, abs=0.04)


def test_the_default_deals_hands_of_the_observed_sizes_mostly_from_the_graph_with_a_hub():
    plain, hub = nx.gnp_random_graph(100, 0.05, seed=1), nx.gnp_random_graph(120, 0.2, seed=1)
    hub.add_edges_from((0, other) for other in range(1, 120))
    held = two_sample(plain, hub, distance=lambda a, b: 1 / a.unit[0] - 1 / b.unit[0])
    assert held.null_distribution == pytest.approx(special.comb(100, 2) - special.comb(120, 2))
    edges = two_sample(plain, hub, distance=lambda a, b: a.values[0], rng=1)
    chance = _chance_of_first(edges.estimates, (100, 120))
    assert np.mean(edges.null_distribution < 0.12) == pytest.approx(chance, abs=0.04)


def test_beyond_density_deals_every_resample_from_both_graphs():
    thin, thick = (nx.gnp_random_graph(60, p, seed=1) for p in (0.2, 0.6))
    options = {"beyond_density": True, "n_resamples": 99, "rng": 1}
    most = two_sample(thin, thick, distance=lambda a, b: a.values[0], **options)
    least = two_sample(thin, thick, distance=lambda a, b: 1 - a.values[0], **options)
    assert most.null_distribution.min() > 0.5 and least.null_distribution.min() > 0.7


def test_tossed_edges_are_symmetric_and_follow_their_rows():
    rows = np.arange(37) % 2
    drawn = toss_edges(np.array([rows, 1.0 - rows]), rows, np.random.default_rng(1))
    assert np.array_equal(drawn, rows[:, None] != rows)


def test_lanczos_finds_the_outlying_eigenpairs():
    A = pairs.draw("strong_null", 1)[0][:199, :199].astype(np.uint8)
    values, vectors = eigenpairs(*neighbours(A), 24, np.ones(199))
    known, directions = np.linalg.eigh(A)
    assert values[-2:] == pytest.approx(known[-2:])
    assert abs(vectors[-2:] @ directions[:, -2:]) == pytest.approx(np.eye(2), abs=1e-4)


def test_residual_scores_are_standard_under_the_true_model():
    rng = np.random.default_rng(1)
    chances = pairs.CLOUD(60, rng)
    drawn = [Residuals(pairs.graph(chances, rng), chances) for _ in range(300)]
    z = np.array([(r.triangles(), r.squares(), r.overdispersion(np.ones((60, 1)))) for r in drawn])
    assert z.mean(axis=0) == pytest.approx(0, abs=0.2)
    assert z.std(axis=0) == pytest.approx(1, abs=0.2)


def test_the_matched_sums_match_dense_algebra():
    rng = np.random.default_rng(1)
    basis, ends = np.linalg.qr(rng.normal(size=(13, 3)))[0], np.triu_indices(13, 1)
    signs = rng.integers(-1, 2, (4, 78)).astype(float)
    P = basis @ basis.T
    for row, found in zip(signs, _matched._sums(np.uint16(ends), signs, basis), strict=True):
        D = squareform(row)
        coarse, fine = (abs(M) * (1 - np.eye(13)) for M in (P @ D @ P, P @ D + D @ P - P @ D @ P))
        assert found[:2] == pytest.approx([coarse.sum() / 2, fine.sum() / 2])
        assert found[2] == pytest.approx(np.linalg.norm(D, 2), rel=0.15)
        assert found[3:] == pytest.approx(fine.sum(axis=1))


@pytest.mark.parametrize("n_blocks", [1, 3, 6, 10])
def test_the_matched_basis_of_a_large_graph_matches_the_dense_solver(n_blocks):
    block = np.arange(600) % n_blocks
    chances = np.where(block[:, None] == block, 0.6, 0.02)
    one, two = np.triu(np.random.default_rng(n_blocks).random((2, 600, 600)) < chances, 1)
    one, two = (one | one.T).astype(float), (two | two.T).astype(float)
    changed = (one != two).sum(axis=1)
    basis = _matched._basis(sparse.csr_array(one + two), changed)
    values, vectors = np.linalg.eigh(one + two)
    noise = 2.1 * np.sqrt(np.average(changed, weights=changed))
    assert basis.shape[1] == np.count_nonzero(np.abs(values) > noise) >= n_blocks
    planted = vectors[:, -n_blocks:]
    assert np.abs(basis @ basis.T @ planted - planted).max() < 1e-4


@pytest.mark.parametrize("plane", PLANES)
def test_compiled_chances_and_densities_match_the_plane(plane):
    z = np.random.default_rng(1).normal(size=(45, 2)) @ [2, 2j]
    space = _latent.Space(plane, 2.0, [z])
    chances = special.expit(2 - plane.distance(z[:, None], z))
    density = plane.kernel(space.grid[..., None], space.rescaled(z), space.bandwidth).mean(axis=-1)
    assert space.probabilities(z) == pytest.approx(chances, abs=1e-5)
    assert space.smooth(z).density == pytest.approx(density, abs=1e-5)


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_planted_blocks_are_counted_and_recovered(k):
    rng = np.random.default_rng(k)
    truth = np.arange(60 * k) % k
    A = pairs.graph(np.where(truth[:, None] == truth, 0.5, 0.1), rng).astype(np.uint8)
    (fit,) = choose_blocks([A], None)
    found = fit.membership.argmax(axis=1)
    assert len(fit.values) == len(set(zip(truth, found, strict=True))) == k
    assert fit.values == pytest.approx(0.1 + 0.4 * np.eye(k), abs=0.04)


@pytest.mark.parametrize("distance", ["likelihood_ratio", "precision"])
def test_the_block_distance_is_the_least_sum_of_contingency_statistics(distance):
    rng = np.random.default_rng(1)
    fits = []
    for n in (60, 90):
        hard = np.eye(4)[rng.integers(4, size=n)]
        A = pairs.graph(np.full((n, n), 0.4), rng)
        fits.append(BlockFit(hard, hard.T @ A @ hard, hard.T @ (1 - np.eye(n)) @ hard))

    def total(one, two):
        tables = [[one.nodes, two.nodes]]
        for a, b in zip(*np.triu_indices(4), strict=True):
            cells = [[f.edges[a, b], f.pairs[a, b] - f.edges[a, b]] for f in (one, two)]
            tables.append(np.array(cells) / (1 + (a == b)))
        power = int(distance == "precision")
        return sum(stats.chi2_contingency(t, correction=False, lambda_=power)[0] for t in tables)

    least = min(total(fits[0], fits[1].reordered(list(p))) for p in permutations(range(4)))
    assert _blocks.align(*fits, distance)[0] == pytest.approx(least)


def test_block_differences_point_at_the_planted_change():
    result = two_sample(*pairs.draw("strong_within", 3), model="blocks", n_resamples=1)
    assert result.differences["z"].idxmax() == "ties between 1 and 1"


def test_block_z_scores_are_those_of_two_proportions():
    one, two = nx.gnm_random_graph(30, 100, seed=1), nx.gnm_random_graph(40, 250, seed=1)
    result = two_sample(one, two, model="blocks", n_blocks=1, check_fit=False, n_resamples=1)
    known = stats.chi2_contingency([[100, 335], [250, 530]], correction=False)[0]
    assert result.differences["z"].tolist() == pytest.approx([0, np.sqrt(known)])


def test_the_check_of_fit_adds_the_two_graphs_evidence():
    A = pairs.draw("smooth_null", 1)[0]
    z = Residuals(A, np.full(A.shape, A.sum() / 200 / 199)).overdispersion(np.ones((200, 1)))
    with pytest.raises(MisfitError, match=f"z = {np.sqrt(2) * z:.1f}"):
        two_sample(A, A, model="blocks", n_blocks=1)


def test_latent_resamples_keep_each_direction_with_its_radius():
    pool, drawn = np.repeat([1, -5 + 0j], 100), []
    space = _latent.Space(Plane(), 1.0, [pool])
    space.bandwidth, space.probabilities = 0.01, lambda z: drawn.append(z) or np.zeros((50, 50))
    space.simulate(pool, (50, 50), np.random.default_rng(1))
    assert abs(np.ravel(drawn)[:, None] - [1, -5]).min(axis=1).max() < 0.2


def test_too_many_or_too_few_blocks_are_refused():
    for k in (1, 3):
        with pytest.raises(MisfitError):
            two_sample(*pairs.draw("strong_null", 1), model="blocks", n_blocks=k)


def test_a_histogram_ignores_the_order_of_tied_nodes():
    cliques = np.kron(np.eye(2), np.ones((6, 6))) - np.eye(12)
    assert histogram(np.uint8(cliques), 2).values == pytest.approx(np.full((2, 2), 5 / 11))
    split = nx.to_numpy_array(nx.complement(nx.union(nx.complete_graph(4), nx.empty_graph("abcd"))))
    assert histogram(np.uint8(split), 2).values == pytest.approx(np.array([[0, 1], [1, 1]]))


@pytest.mark.parametrize("plane", PLANES)
def test_translation_is_an_isometry_and_centring_undoes_it(plane):
    z = np.random.default_rng(1).normal(size=(20, 2)) @ [1.5, 1.5j]
    moved = plane.translate(z, 1 - 2j)
    assert plane.distance(moved[:, None], moved) == pytest.approx(plane.distance(z[:, None], z))
    assert abs(plane.centre(moved)) == pytest.approx(abs(plane.centre(z)), abs=1e-4)


@pytest.mark.parametrize("plane", PLANES)
def test_jitter_samples_the_kernel(plane):
    drawn = plane.jitter(np.full(20_000, 1.5j), 0.8, np.random.default_rng(1))
    z, area = plane.grid(2, 100, 128)
    assert np.mean(abs(drawn) < 2) == pytest.approx(
        np.sum(area * plane.kernel(z, 1.5j, 0.8)), abs=0.01
    )


@pytest.mark.parametrize("plane", PLANES)
@pytest.mark.parametrize("mirror", [np.conj, np.positive])
def test_alignment_undoes_a_rotation_or_reflection(plane, mirror):
    z = plane.centre(np.random.default_rng(1).exponential(size=(80, 2)) @ [2, 1j])
    space = _latent.Space(plane, 1.0, [z])
    first, second = space.smooth(z), space.smooth(mirror(z) * np.exp(2j))
    assert space.aligned(first, second).positions == pytest.approx(z, rel=2 * np.pi / 2048)
    assert space.distance(first, second, "l1") < 0.005


@pytest.mark.parametrize("plane", PLANES)
def test_an_embedding_is_as_likely_as_one_started_at_the_truth(plane):
    rng, intercept, shortfalls = np.random.default_rng(1), 5.0 if plane.hyperbolic else 1.0, []
    for _ in range(8):
        z = rng.normal(size=(200, 2)) @ [1.5, 1.5j]
        if plane.hyperbolic:
            z *= np.arccosh(rng.uniform(1, np.cosh(3.75), 200)) / 0.75 / abs(z)
        A = pairs.graph(special.expit(intercept - plane.distance(z[:, None], z)), rng)
        A, helped = A.astype(np.uint8), plane.to_disc(z).copy()
        _embedding.climb(A, helped, intercept, plane.hyperbolic, False)
        found = _embedding.embed(A, intercept, plane.hyperbolic)
        points = np.array([plane.from_disc(found), plane.from_disc(helped), z])
        odds = intercept - plane.distance(points[:, None], points[:, :, None])
        ours, best, true = np.tril(A * odds - np.logaddexp(0, odds), -1).sum(axis=(1, 2))
        assert ours > true + 150  # A maximum over 400 parameters gains about 200.
        shortfalls.append(best - ours)
    assert np.mean(shortfalls) < 5


@pytest.mark.parametrize(
    ("model", "scenario"), [("euclidean", "lsm2_null"), ("hyperbolic", "hyp_null")]
)
def test_latent_resamples_keep_the_density_of_the_data(model, scenario):
    data = pairs.draw(scenario, 1)
    parts = _latent.parts(tuple(map(adjacency, data)), model=model, distance="l2", check_fit=True)
    rng = np.random.default_rng(1)
    drawn = [parts.simulate(rng) for _ in range(10)]
    assert np.mean(drawn) == pytest.approx(np.mean(data), rel=0.07)
    assert "pooled density" in parts.method
    pool = parts.simulate.args[0]
    assert np.array_equal(pool, np.concatenate([fit.positions for fit in parts.observed]))


@pytest.mark.parametrize("n", [10_000, 20_000, 22_857, 50_000])
def test_a_large_graph_with_two_kinds_of_node_keeps_a_positive_covariance(n):
    clique = sparse.coo_array(1 - np.eye(400))
    clique.resize(n, n)
    estimate = Counter(adjacency(clique)).densities()
    errors = np.sqrt(np.diag(estimate.covariance))
    assert np.linalg.eigvalsh(estimate.covariance / np.outer(errors, errors)).min() > 0
    assert _chance_of_first((estimate, estimate), (n, n)) == 0.5


def test_the_origin_stays_put_in_single_precision():
    z = np.array([0, 0.5j], np.complex64)
    assert Plane(True).to_disc(z) == pytest.approx([0, 1j * np.tanh(0.25)])
    assert Plane(True).from_disc(z) == pytest.approx([0, 2j * np.arctanh(0.5)])
