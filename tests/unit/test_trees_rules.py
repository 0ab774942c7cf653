"""Rules, perfect trees and their bounds, against enumeration, closed forms and mpmath."""

from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest
from scipy.stats import binom

from graphinfer import trees

NAND = trees.boolean(2, [1, 1, 1, 0])


def random_rule(rng):
    m = int(rng.integers(2, 9))
    return trees.mixture(m, dict(enumerate(rng.dirichlet(np.full(m + 2, 0.3)))))


@pytest.mark.parametrize("seed", range(10))
def test_a_boolean_rule_sums_over_its_patterns(seed):
    rng = np.random.default_rng(seed)
    table, p = rng.integers(2, size=16), rng.random()
    ones = np.sum(list(product((0, 1), repeat=4)), axis=1)
    rule = trees.boolean(4, table)
    assert rule(p) == pytest.approx(table @ (p**ones * (1 - p) ** (4 - ones)))
    assert rule.slope(p) == pytest.approx((rule(p + 1e-6) - rule(p - 1e-6)) / 2e-6, abs=1e-6)
    assert rule([0, 1]).tolist() == [table[0], table[-1]]


@pytest.mark.parametrize("seed", range(20))
def test_fixed_points_and_inflections_match_a_fine_grid(seed):
    rng = np.random.default_rng(seed)
    rule, p = trees.Rule(rng.random(rng.integers(3, 14))), np.linspace(0, 1, 5001)
    for ours, values in [
        (rule.fixed_points(), rule(p) - p),
        (rule.inflections(), np.diff(rule.slope(p))),
    ]:
        assert ours == pytest.approx(p[np.flatnonzero(np.diff(np.sign(values)))], abs=5e-4)
    assert rule.steepest() == pytest.approx(np.abs(rule.slope(p)).max(), rel=1e-5)


def test_a_mixture_can_have_three_inflections():
    assert len(trees.mixture(7, {2: 0.5, 6: 0.5}).inflections()) == 3


@pytest.mark.parametrize("m", [3, 101, 10_001])
@pytest.mark.parametrize("delta", [1e-300, 1e-12, 1e-5, 0.003, 0.3])
def test_one_level_of_majority_is_the_pooled_vote(m, delta):
    ours, pooled = trees.majority_error(m, delta, 1), trees.centralised_error(m, delta)
    assert ours.advantage == pytest.approx(pooled.advantage, rel=1e-9, abs=0)
    assert ours.log10 == pytest.approx(pooled.log10, rel=1e-9)


def test_the_pooled_vote_is_a_binomial_tail():
    n, delta = np.array([1, 243, 10_001, 10**9 + 1])[:, None], np.array([1e-5, 1e-4, 0.05, 0.45])
    tail = binom.cdf(n // 2, n, 0.5 + delta)
    assert trees.centralised_error(n, delta).probability == pytest.approx(tail, rel=1e-8, abs=0)


def test_a_tiny_bias_is_followed_through_thousands_of_levels():
    with mpmath.workdps(350):
        p = 0.5 - mpmath.mpf("1e-300")
        for _ in range(1720):
            p = p * p * (3 - 2 * p)
        want = float(mpmath.log10(p))
    assert trees.majority_error(3, 1e-300, 1720).log10 == pytest.approx(want, rel=1e-9)


def test_extreme_arguments_give_limits():
    assert trees.majority_error(3, 0.5, [0, 5]).probability.tolist() == [0, 0]
    assert trees.majority_error(3, 0, 10**6).probability == 0.5
    assert trees.majority_error(3, 0.1, 10**6).log10 == -np.inf
    assert trees.majority_error(2, 0.1, 10**6).probability == pytest.approx(0.4)
    assert trees.error(3, 0.1, 10**6, root="map").probability == 0
    assert trees.error(trees.threshold(3, 0), 0.1, 4).false_alarm == 1
    assert trees.centralised_error(10**18, [0, 0.5]).probability.tolist() == [0.5, 0]


def test_arrays_broadcast_like_a_loop():
    m, delta, depth = np.array([3, 4, 9]), np.array([0.2, 1e-3, 0.2]), np.array([7, 0, 3, 7])
    grid = trees.majority_error(m[:, None, None], delta[:, None], depth).log10
    loop = [trees.majority_error(*case).log10 for case in product(m, delta, depth)]
    assert grid.ravel() == pytest.approx(loop, rel=1e-13)
    depths = trees.min_depth(m[:, None], delta, 0.01)
    assert depths.ravel().tolist() == [trees.min_depth(*case, 0.01) for case in product(m, delta)]


def test_a_target_met_exactly_counts():
    assert trees.min_depth(3, 0.1, [0.4, 0.352, 0.3519999]).tolist() == [0, 1, 2]
    assert trees.min_depth(2, 0.1, 0.4) == 0


def test_nand_scales_only_past_the_golden_ratio():
    assert trees.error(NAND, 0.119, trees.min_depth(NAND, 0.119, 1e-9)).probability <= 1e-9
    with pytest.raises(ValueError, match="never reaches"):
        trees.min_depth(NAND, 0.118, 0.01)


@pytest.mark.parametrize("seed", range(30))
def test_a_map_root_takes_the_smaller_likelihood(seed):
    rng = np.random.default_rng(seed)
    rule = trees.Rule(rng.random(rng.integers(3, 8)))
    centre, depth = rng.uniform(0.2, 0.8), int(rng.integers(1, 4))
    p = centre + np.array([-0.15, 0.15])
    for _ in range(depth - 1):
        p = rule(p)
    want = binom.pmf(np.arange(rule.m + 1)[:, None], rule.m, p).min(1).sum() / 2
    found = trees.error(rule, 0.15, depth, centre=centre, root="map")
    assert found.probability == pytest.approx(want, rel=1e-12)


def test_a_symmetric_map_root_is_majority_with_a_coin():
    found, same = (trees.error(4, [1e-12, 0.1], 3, root=root) for root in ("map", "same"))
    assert found.false_alarm == pytest.approx(same.false_alarm)
    assert found.advantage == pytest.approx(same.advantage, rel=1e-10, abs=0)


@pytest.mark.parametrize("seed", range(30))
def test_the_lower_bound_holds_for_any_rule(seed):
    rng = np.random.default_rng(seed)
    rule = random_rule(rng) if seed % 2 else trees.Rule(rng.random(5))
    grid = rule, 0.1 * rng.random((8, 1)) ** 4, np.arange(12)
    centre = rng.uniform(0.1, 0.9)
    exact = trees.error(*grid, centre=centre).probability
    assert (trees.error_lower_bound(*grid, centre=centre) <= exact + 1e-14).all()


@pytest.mark.parametrize("m", [3, 5, 7, 19, 21, 51, 101, 1001, 10_001])
def test_the_depth_bounds_bracket_the_least_depth(m):
    rng = np.random.default_rng(m)
    delta = 0.5 * 10 ** -rng.uniform(0, 12, 200)
    epsilon = 0.25 * 10 ** -(300 * rng.random(200) ** 8)
    depth = trees.min_depth(m, delta, epsilon)
    assert (trees.depth_lower_bound(m, delta, epsilon) <= depth).all()
    assert (depth <= np.floor(trees.depth_upper_bound(m, delta, epsilon)) + 1).all()


def test_small_errors_are_written_out():
    assert trees.scientific(-400.000001) == "1.00e-400"
    assert "e-391" in str(trees.majority_error(3, 1e-12, 76))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: trees.majority_error(3, 0.6, 1), "delta must be"),
        (lambda: trees.majority_error(3, [0.1, np.nan], 1), "not nan"),
        (lambda: trees.majority_error(3, "0.1", 1), "delta must be"),
        (lambda: trees.majority_error(3, 0.1, -1), "depth must be"),
        (lambda: trees.majority_error(3, 0.1, 1.5), "depth must be"),
        (lambda: trees.majority_error(3, 0.1, 10**30), "depth must be"),
        (lambda: trees.majority_error(0, 0.1, 1), "m must be"),
        (lambda: trees.error(3, 0.2, 1, centre=0.1), r"must lie in \[0, 1\]"),
        (lambda: trees.error(3, 0.1, 0, root="map"), "MAP root"),
        (lambda: trees.min_depth(2, 0.1, 0.01), "passes on the error"),
        (lambda: trees.min_depth(3, 0, 0.01), "hypotheses are the same"),
        (lambda: trees.min_depth(3, 0.1, 0.01, centre=0.2), "best_mixture"),
        (lambda: trees.min_depth(3, 0.1, 0), "Decimal"),
        (lambda: trees.depth_upper_bound(4, 0.1, 0.01), "odd m"),
        (lambda: trees.depth_upper_bound(3, 1e-6, 0.333), "at most 1/4"),
        (lambda: trees.depth_upper_bound(3, 0, 0.1), "above 0"),
        (lambda: trees.depth_lower_bound(2, 0.1, 0.1), "m must be"),
        (lambda: trees.depth_lower_bound(3, 0.1, 0.5), "below 1/2"),
        (lambda: trees.exponent(trees.threshold(5, 4)), "not a fixed point"),
        (lambda: trees.majority(2).fixed_points(), "every p"),
        (lambda: trees.majority(3)(1.2), "p must be"),
        (lambda: trees.threshold(3, 5), "threshold k"),
        (lambda: trees.mixture(3, {1: 0.5}), "add up to 1"),
        (lambda: trees.boolean(2, [0, 1, 1]), "4 outputs"),
        (lambda: trees.boolean(40, max), "from 1 to 16"),
    ],
)
def test_impossible_arguments_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_alternating_rule_keeps_its_parity_at_any_depth():
    nand = trees.boolean(2, [1, 1, 1, 0])  # Both hypotheses start below its fixed point.
    found = trees.error(nand, 0.1, [[5000, 5001, 999_999, 10**6], [10**6, 7001, 7000, 7003]])
    assert found.false_alarm.tolist() == [[0, 1, 1, 0], [0, 1, 0, 1]]


@pytest.mark.parametrize(
    ("rule", "centre"),
    [
        (trees.majority(3), 0.5),
        (trees.majority(3), 0.47),
        (trees.majority(40), 0.5),
        (trees.Rule([1, 1, 0, 0]), 0.5),
        (trees.Rule([0.01, 0.2, 0.8, 0.99]), 0.5),
        (trees.Rule([0, 0, 1e-200, 0.7, 1, 1]), 0.7),
        (trees.threshold(5, 2), 0.13),
        (trees.threshold(60, 45), 0.75),
        (NAND, 0.6),
    ],
)
@pytest.mark.parametrize("delta", [1e-4, 0.1])
def test_every_level_matches_mpmath(rule, centre, delta):
    found, m = trees.error(rule, delta, np.arange(45), centre=centre), rule.m
    with mpmath.workdps(40):
        laws = [(1 - p, p) for p in (mpmath.mpf(centre) - delta, mpmath.mpf(centre) + delta)]
        for level in range(45):
            error = (laws[0][1] + laws[1][0]) / 2
            assert found.log10[level] == pytest.approx(float(mpmath.log10(error)), 1e-9, 1e-15)
            assert found.advantage[level] == pytest.approx(float(0.5 - error), 1e-9, 1e-15)
            assert found.miss[level] == pytest.approx(float(laws[1][0]), 1e-7, 1e-300)
            for h, (q, p) in enumerate(laws):
                mass = [mpmath.binomial(m, j) * p**j * q ** (m - j) for j in range(m + 1)]
                zero, one = mpmath.fdot(mass, 1 - rule.ones), mpmath.fdot(mass, rule.ones)
                laws[h] = zero / (zero + one), one / (zero + one)


def test_the_logarithm_of_an_error_near_one_half():
    delta = np.geomspace(1e-6, 0.1, 200)
    assert trees.majority_error(3, delta, 0).log10 == pytest.approx(np.log10(0.5 - delta), 2e-15, 0)


def test_the_least_depth_for_a_target_near_one_half():
    errors = trees.majority_error(3, 1e-4, np.arange(22)).probability
    assert trees.min_depth(3, 1e-4, errors + 1e-9).tolist() == list(range(22))


def test_arrays_of_objects_keep_their_shape():
    assert trees.majority_error(3, Fraction(1, 10), 1).probability == pytest.approx(0.352)
    assert np.shape(trees.majority_error(3, Fraction(1, 10), 1).probability) == ()
    assert trees.majority_error(3, np.array([[0.1], [0.2]], object), [0, 1]).log10.shape == (2, 2)
    assert trees.majority_error([], 0.1, 1).log10.shape == (0,)


def test_a_centre_in_single_precision_is_still_fixed():
    centre = np.float32(0.3)
    rule = trees.best_mixture(3, centre)
    found = trees.error(rule, 1e-12, 20, centre=centre).advantage
    assert found == pytest.approx(1e-12 * rule.slope(centre) ** 20, rel=1e-8, abs=0)
    assert trees.min_depth(rule, 1e-12, 0.01, centre=centre) == trees.min_depth(
        rule, 1e-12, 0.01, centre=float(centre)
    )


@pytest.mark.parametrize("slip", [1e-10, 1e-20, 1e-200])
def test_a_rare_false_one_puts_a_floor_under_the_error(slip):
    found = trees.error(trees.Rule([slip, 0, 1, 1]), 0.1, 30)
    assert found.false_alarm == pytest.approx(slip, rel=1e-8, abs=0)
    assert found.miss == 0
