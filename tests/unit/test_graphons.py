from itertools import product
from math import log

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from graphinfer import graphlets, graphons, plots
from graphinfer.graphons import StepGraphon, _cut

BLOCKS = StepGraphon([[0.9, 0.2, 0.0], [0.2, 0.5, 0.7], [0.0, 0.7, 0.1]], [2, 3, 5])
MOTIFS = [name for k in range(2, 6) for name in graphlets.catalogue(k).index]


def random_steps(n, rng):
    values = rng.random((n, n))
    return StepGraphon((values + values.T) / 2, rng.random(n) + 0.1)


def summed(H, values, sizes):
    maps = np.array(list(product(range(len(sizes)), repeat=len(H)))).T
    a, b = np.transpose(H.edges)
    return (values[maps[a], maps[b]].prod(axis=0) * sizes[maps].prod(axis=0)).sum()


def test_densities_in_steps_are_sums_over_all_maps():
    shapes = [graphlets.shape(name) for name in [*MOTIFS, "G100"]]
    for H in [*shapes, nx.disjoint_union(nx.path_graph(3), nx.cycle_graph(3)), nx.cubical_graph()]:
        assert graphons.density(H, BLOCKS) == pytest.approx(summed(H, BLOCKS.values, BLOCKS.sizes))
    assert graphons.density(nx.empty_graph(3), BLOCKS) == 1
    assert graphons.density("diamond", 0.3) == pytest.approx(0.3**5)


def test_densities_in_a_graph_agree_in_every_form():
    G = nx.gnp_random_graph(7, 0.7, seed=1)
    A = nx.to_numpy_array(G)
    for name in MOTIFS:
        expected = summed(graphlets.shape(name), A, np.full(7, 1 / 7))
        for form in G, A, A > 0, sparse.csr_array(A), StepGraphon(A):
            assert graphons.density(name, form) == pytest.approx(expected)
    assert graphons.density("wheel", A / 2) == pytest.approx(graphons.density("wheel", A) / 2**8)


def test_density_in_a_large_sparse_graph():
    assert graphons.density("4-cycle", nx.cycle_graph(9000)) * 9000**3 == pytest.approx(6)


@pytest.mark.parametrize("name", ["edge", "triangle", "house", "5-cycle"])
def test_densities_in_a_product_function(name):
    expected = np.prod([1 / (d + 1) for _, d in graphlets.shape(name).degree])
    assert graphons.density(name, lambda x, y: x * y) == pytest.approx(expected, rel=1e-10)


def test_density_in_a_function_with_a_jump():
    assert graphons.density("triangle", lambda x, y: x + y > 1) == pytest.approx(1 / 4, abs=0.004)


@pytest.mark.parametrize("w", [BLOCKS, lambda x, y: x * y, 0.3])
def test_samples_are_simple_graphs_with_the_right_mean(w):
    rng, n = np.random.default_rng(1), 300
    draws = [graphons.sample(w, n, rng=rng) for _ in range(40)]
    assert all((A == A.T).all() and A.max() == 1 and not A.diagonal().any() for A in draws)
    edges = [A.sum() / (n * (n - 1)) for A in draws]
    triangles = [(A * (A @ A.astype(float))).sum() / (n * (n - 1) * (n - 2)) for A in draws]
    for name, values in ("edge", edges), ("triangle", triangles):
        assert stats.ttest_1samp(values, graphons.density(name, w)).pvalue > 0.001
    assert (graphons.sample(w, 30, rng=5) == graphons.sample(w, 30, rng=5)).all()


def test_samples_converge_in_cut_norm():
    small, large = (graphons.cut_norm(graphons.sample(BLOCKS, n, rng=1), BLOCKS) for n in (20, 600))
    assert small.exact and not large.exact and 0 < large.lower < large.upper < small.lower


@pytest.mark.parametrize("seed", range(8))
def test_cut_norm_against_every_box(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    w = random_steps(7, rng)
    sets = np.array(list(product([0, 1], repeat=7))) * w.sizes
    expected = np.abs(sets @ (w.values - 0.5) @ sets.T).max()
    for found in graphons.cut_norm(w, 0.5), graphons.cut_norm(0.5, w):
        assert found.exact and found.lower == found.upper == pytest.approx(expected)
    monkeypatch.setattr(_cut, "MAX_EXACT", 0)
    for bounds in graphons.cut_norm(w, 0.5), graphons.cut_norm(0.5, w):
        assert 0.95 * expected <= bounds.lower <= expected + 1e-12 <= bounds.upper + 2e-12
        assert bounds.upper < 4 * expected


def test_cut_norm_closed_forms():
    corner, wider = (StepGraphon([[1, 0], [0, 0]], [x, 1 - x]) for x in (0.3, 0.5))
    assert graphons.cut_norm(corner, wider).upper == pytest.approx(0.25 - 0.09)
    whole = graphons.cut_norm(nx.karate_club_graph())
    assert whole.exact and whole.lower == pytest.approx(156 / 34**2)
    smooth = graphons.cut_norm(lambda x, y: 0.5 + (x - 0.5) * (y - 0.5), 0.5)
    assert not smooth.exact and smooth.lower == pytest.approx(1 / 64)
    assert graphons.cut_norm(BLOCKS, BLOCKS).upper == 0


def test_cut_norm_matches_the_same_nodes_by_id():
    club = nx.florentine_families_graph()
    shuffled = nx.Graph(sorted(club.edges))
    assert list(shuffled) != list(club) and graphons.cut_norm(club, shuffled).upper == 0
    shuffled.remove_edge("Medici", "Salviati")
    for other in shuffled, nx.to_pandas_adjacency(shuffled):
        assert graphons.cut_norm(club, other).upper == pytest.approx(2 / 15**2)


def test_psi_reads_ergm_parameters_by_name():
    beta = pd.Series({"triangle": 0.1, "edges": -1, "kstar2": 0.4})
    assert graphons.psi(beta) == graphons.psi((-1, 0.4, 0.1))
    with pytest.raises(ValueError, match="cycle4.*motifs"):
        graphons.psi(beta.rename({"triangle": "cycle4"}))


def test_rate_is_the_exponent_of_a_binomial_tail():
    n = 3000
    pairs = n * (n - 1) // 2
    exponent = -stats.binom.logpmf(0.6 * pairs, pairs, 0.2) / n**2
    assert graphons.rate(0.6, 0.2) == pytest.approx(exponent, rel=1e-3)
    ends = graphons.rate([0, 0.2, 1], 0.2)
    np.testing.assert_allclose(ends, [-log(0.8) / 2, 0, -log(0.2) / 2], atol=1e-15)
    clique = StepGraphon([[1, 0.2], [0.2, 0.2]], [1, 3])
    assert graphons.rate(clique, 0.2) == pytest.approx(ends[2] / 16)


def test_psi_of_independent_edges():
    for b in -200, -3, 0.4, 200:
        limit = graphons.psi([b], motifs=["edge"])
        assert limit.value == pytest.approx(np.logaddexp(0, 2 * b) / 2)
        assert limit.maximisers == pytest.approx([1 / (1 + np.exp(-2 * b))], rel=1e-9, abs=0)


def test_psi_finds_every_peak_of_a_fine_grid():
    rng, u = np.random.default_rng(0), np.linspace(0, 1, 20_001)
    motifs, several = ["edge", "2-star", "triangle", "4-clique"], 0
    for beta in rng.normal([-1.2, 0.5, 0.5, 0.2], 0.6, (100, 4)):
        curve = np.pad(graphons.free_energy(u, beta, motifs=motifs), 1, constant_values=-np.inf)
        peaks = u[(curve[1:-1] > curve[:-2]) & (curve[1:-1] > curve[2:])]
        limit = graphons.psi(beta, motifs=motifs)
        assert sorted(at for at, _ in limit.local_maxima) == pytest.approx(peaks, abs=1e-4)
        assert limit.value == pytest.approx(curve.max(), abs=1e-4)
        several += len(peaks) > 1
    assert several > 10


def test_phase_boundary_and_critical_point():
    low, high = graphons.psi((-1.5, 1.5, 0)).maximisers
    assert low + high == pytest.approx(1) and low < 0.1
    assert graphons.psi((-1, 1, 0)).maximisers == pytest.approx([0.5], abs=1e-4)


@pytest.mark.parametrize(
    ("beta", "words"),
    [((-9, 2, 3), "no coefficient"), ((2, -9, 0), "star"), ((5, 0.3, -0.2), "below 2")],
)
def test_no_graphon_beats_a_proven_limit(beta, words):
    limit, rng = graphons.psi(beta), np.random.default_rng(0)
    assert limit.proven and words in limit.condition
    assert all(graphons.free_energy(random_steps(2, rng), beta) < limit.value for _ in range(30))
    assert graphons.free_energy(limit.maximisers[0], beta) == pytest.approx(limit.value)


def test_a_bipartite_graphon_beats_an_unproven_one():
    limit = graphons.psi((1, 0, -10))
    assert not limit.proven and "lower bound" in str(limit)
    assert graphons.free_energy([[0, 0.88], [0.88, 0]], (1, 0, -10)) > limit.value + 0.15
    assert not graphons.psi((0, 0, -0.34)).proven


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: StepGraphon([[0, 1], [0, 0]]), "symmetric"),
        (lambda: StepGraphon([[2]]), "from 0 to 1"),
        (lambda: StepGraphon([[np.nan]]), "from 0 to 1"),
        (lambda: StepGraphon([0.5, 0.5]), "square"),
        (lambda: StepGraphon([[1]], [0]), "positive"),
        (lambda: graphons.sample(lambda x, y: x, 10), "symmetric"),
        (lambda: graphons.sample(lambda x, y: min(x, y), 10), "np.vectorize"),
        (lambda: graphons.sample("karate", 10), "A graphon is"),
        (lambda: graphons.sample(0.5, 10**6), "n must"),
        (lambda: graphons.cut_norm(nx.path_graph(6000)), "5,000 steps"),
        (lambda: graphons.density("5-clique", np.full((300, 300), 0.5)), "coarser"),
        (lambda: graphons.density(nx.path_graph(99), 0.5), "motif comes first"),
        (lambda: graphons.psi((1, 2)), "one coefficient for each"),
        (lambda: graphons.psi((1, 2, np.inf)), "finite"),
        (lambda: graphons.rate(0.5, 1), "strictly between"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_plots_show_the_values():
    picture = plots.graphons.heatmap(BLOCKS).images[0].get_array()
    assert picture.mean() == pytest.approx(graphons.density("edge", BLOCKS))
    marks = plots.graphons.free_energy((-0.8, 0, 0.85)).lines[1:3]
    assert [line.get_xdata()[0] for line in marks] == pytest.approx([0.1977, 0.9547], abs=1e-4)
    first, last = [-1, -0.8, 0], [0.2, 0.9]
    colours = plots.graphons.phase_diagram(first, last).collections[0].get_array()
    expected = [[graphons.psi((a, 0, b)).maximisers[0] for a in first] for b in last]
    np.testing.assert_allclose(colours, expected, atol=0.002)
    plt.close("all")


def test_cut_norm_bounds_hold_when_only_the_degrees_differ():
    signs = np.repeat([1, -1], 15)
    bounds = graphons.cut_norm(0.5 + np.add.outer(signs, signs) / 4, 0.5)
    assert bounds.lower == pytest.approx(1 / 8) and bounds.upper >= bounds.lower
    gentle = np.linspace(-1, 1, 30)
    bounds = graphons.cut_norm(0.5 + np.add.outer(gentle, gentle) / 4, 0.5)
    assert not bounds.exact and bounds.lower < bounds.upper < 2 * bounds.lower


def test_the_cut_norms_upper_bound_uses_a_negative_eigenvalue():
    sides = np.kron([[0.1, 0.9], [0.9, 0.1]], np.ones((20, 20)))
    found = graphons.cut_norm(sides, 0.5)
    assert (found.lower, found.upper, found.exact) == (pytest.approx(0.1), pytest.approx(0.1), True)
    assert graphons.cut_norm(sides, sides).upper == 0
