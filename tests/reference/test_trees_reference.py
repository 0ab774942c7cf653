"""Detection in trees against 347 values computed with mpmath at 100 digits."""

import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from graphinfer import trees

REFERENCE = json.loads(Path(__file__).with_name("trees.json").read_text())


def cases(section):
    found = [(case["input"], case["expected"]) for case in REFERENCE[section]["cases"]]
    return pytest.mark.parametrize(("given", "want"), found)


def same(ours, theirs, rel=1e-9):
    assert ours == pytest.approx(float(theirs), rel=rel, abs=1e-300)


def chance(ours, theirs):
    same(ours, theirs, rel=1e-8)


def hypotheses(given):
    low, high = Decimal(given["p0"]), Decimal(given["p1"])
    return {"delta": float((high - low) / 2), "centre": float((high + low) / 2)}


def test_every_case_is_present():
    assert sum(len(part["cases"]) for part in REFERENCE.values() if "cases" in part) == 347


@cases("parameter_map")
def test_parameter_map(given, want):
    rule, p = trees.threshold(given["m"], given["k"]), float(given["p"])
    chance(rule(p), want["value"])
    chance(trees.error(rule, 0, 1, centre=p).miss, want["one_minus_value"])
    same(rule.slope(p), want["derivative"])


@cases("majority_slope_and_exponent")
def test_slope_and_exponent(given, want):
    same(trees.majority(given["m"]).slope(0.5), Fraction(want["slope_fraction"]))
    same(trees.exponent(given["m"]), want["exponent"])


@cases("threshold_fixed_point")
def test_fixed_point(given, want):
    rule = trees.threshold(given["m"], given["k"])
    (zero, fixed, one), (inflection,) = rule.fixed_points(), rule.inflections()
    assert (zero, one) == (0, 1)
    same(fixed, want["fixed_point"])
    same(rule.slope(fixed), want["slope_at_fixed_point"])
    same(inflection, want["inflection"])
    same(rule.steepest(), want["max_slope"])


@cases("majority_error")
def test_majority_error(given, want):
    arguments = given["m"], float(given["delta"]), given["depth"]
    found = trees.majority_error(*arguments)
    chance(found.probability, want["p_e"])
    same(found.log10, want["log10_p_e"])
    same(found.advantage, want["advantage"])
    same(trees.error_lower_bound(*arguments), want["lower_bound"])


@cases("minimal_depth")
def test_minimal_depth(given, want):
    m, delta, epsilon = given["m"], float(given["delta"]), Decimal(given["epsilon"])
    goal = float(epsilon) or epsilon
    depth = trees.min_depth(m, delta, goal)
    assert depth == want["depth"] and type(depth) is int
    same(trees.majority_error(m, delta, depth).log10, want["log10_p_e_at_depth"])
    same(trees.majority_error(m, delta, depth - 1).log10, want["log10_p_e_one_level_less"])
    same(trees.depth_lower_bound(m, delta, goal), want["depth_lower_bound"])
    if m % 2:
        same(trees.depth_upper_bound(m, delta, goal), want["theorem_2_3_2_rhs"])


@cases("fusion_centre")
def test_fusion_centre(given, want):
    sensors, samples, delta = given["sensors"], given["samples_per_sensor"], float(given["delta"])
    fused = trees.fusion_error(sensors, samples, delta)
    pooled = trees.centralised_error(sensors * samples, delta)
    chance(trees.centralised_error(samples, delta).probability, want["sensor_error"])
    chance(fused.probability, want["p_e"])
    same(fused.log10, want["log10_p_e"])
    chance(pooled.probability, want["centralised_p_e"])
    same(pooled.log10, want["centralised_log10_p_e"])


@cases("chernoff_bernoulli")
def test_chernoff_of_bits(given, want):
    low, high = float(given["p0"]), float(given["p1"])
    if high - low > 1e-3:
        found = trees.divergences([1 - low, low], [1 - high, high])
    else:
        found = trees.bit_divergences(**hypotheses(given))
    same(found.chernoff, want["chernoff"])
    same(found.tilt, want["optimal_lambda"])
    same(found.total_variation, want["total_variation"])


@cases("chernoff_gaussian_sign")
def test_chernoff_of_a_sign(given, want):
    mu = float(given["mu"])
    found = trees.gaussian_bit(mu)
    same(found.total_variation, want["total_variation"])
    same(found.chernoff, want["chernoff_quantised"])
    same(found.chernoff / (mu**2 / 2), want["retained_fraction"])


@cases("kl_ratio_ternary")
def test_kl_ratio(given, want):
    same(trees.kl_ratio(3, float(given["delta"])), want["forward"])
    same(trees.kl_ratio(3, float(given["delta"]), reverse=True), want["reverse"])


def same_errors(found, want):
    chance(found.false_alarm, want["false_alarm"])
    chance(found.miss, want["miss"])
    chance(found.probability, want["p_e"])
    same(found.log10, want["log10_p_e"])


@cases("optimal_mixture")
def test_best_mixture(given, want):
    centre = float(given["p_star"])
    rule = trees.best_mixture(given["m"], centre)
    assert np.flatnonzero(rule.ones)[0] == want["k"]
    same(rule.ones[want["k"]], want["weight_on_k"])
    same(rule.slope(centre), want["slope_at_p_star"])
    same(trees.exponent(rule, centre=centre), want["exponent"])
    same_errors(trees.error(rule, float(given["delta"]), given["depth"], centre=centre), want)


@cases("map_root")
def test_map_root(given, want):
    rule = trees.threshold(given["m"], given["k"])
    for root, key in [("same", "same_rule"), ("map", "map")]:
        found = trees.error(rule, depth=given["depth"], root=root, **hypotheses(given))
        chance(found.probability, want[f"p_e_{key}"])
        same(found.log10, want[f"log10_p_e_{key}"])
    same(found.threshold, want["real_threshold"])
    assert int(found.threshold) + 1 == want["root_k"]


@cases("best_level_thresholds")
def test_best_thresholds(given, want):
    arguments = given["m"], float(given["delta"]), given["depth"]
    chance(trees.best_thresholds(*arguments).error.probability[-1], want["p_e"])
    chance(trees.majority_error(*arguments).probability, want["majority_p_e"])


@cases("irregular_tree")
def test_irregular_tree(given, want):
    tree, pending = nx.empty_graph(1), [(0, given["tree"])]
    for parent, subtrees in pending:
        for subtree in subtrees:
            pending.append((len(tree), subtree))
            tree.add_edge(parent, len(tree))
    for rule, key in [("majority", "majority"), ("likelihood", "local_map")]:
        found = trees.tree_error(tree, 0, rule=rule, **hypotheses(given))
        assert found.samples == want["leaves"]
        same_errors(found, want[key])
