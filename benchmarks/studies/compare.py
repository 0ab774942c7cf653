"""Size and power of the network comparisons, at level 0.05, on 400 synthetic pairs for each row.

Every row counts the verdicts of the real test, with its own choice of model and check of fit. The
row's note gives the number of resamples. Any number of the form 20k - 1 keeps the level, and few
resamples cost some power. A two-sample test stops once it can no longer reject, which changes no
verdict. A refusal is not a rejection. The standard error of a rate is 0.011 near 0.05, and 0.023
near 0.7. The methods were tuned on other seeds.

The scenarios are defined in `benchmarks/network_pairs.py`. Graphs have 200 nodes, but 100 and 300
in the `uneq` scenarios, and 500 of mean degree about 5 in `hubs_null`. `sbm`, `uneq`, `flat`, `er`
and `strong` are block models, `lsm` is the Euclidean plane, `hyp` the hyperbolic plane, and
`smooth` a product graphon. Rows marked "beyond density" thin the second source's ties by half.
"""

from collections.abc import Iterator
from typing import Any

from joblib import Parallel, delayed

import graphinfer as gi
from benchmarks.harness import Row
from benchmarks.network_pairs import NULLS, SCENARIOS, draw

REPETITIONS = 400
FAMILIES = {
    "densities": NULLS,
    "blocks": ["sbm_null", "uneq_null", "flat_null", "er_null", "strong_null"],
    "euclidean": ["lsm_null", "lsm2_null", "lsm_uneq_null", "lsm_sparse_null"],
    "hyperbolic": ["hyp_null"],
    "graphon": NULLS,
}
#: For each model: its alternatives, with the number of resamples and the least power wanted.
ALTERNATIVES = {
    "densities": {name: (199, None) for name in SCENARIOS if name not in NULLS}
    | {"strong_within": (199, 0.55), "sbm_prop": (199, 0.70), "lsm_two": (199, 0.95)},
    "blocks": {"strong_within": (99, 0.90), "sbm_within": (19, None), "sbm_prop": (19, None)},
    "euclidean": {"lsm_weak": (39, 0.70)},
    "hyperbolic": {"hyp_lobes": (19, 0.65)},
    "graphon": {"sbm_prop": (19, None), "smooth_alt": (19, None), "lsm_two": (19, None)},
}


def verdict(scenario: str, model: str, seed: int, **options: Any) -> str:
    dilution = 0.5 if options.get("beyond_density") else 1
    pair = draw(scenario, seed, matched=model == "matched", dilution=dilution)
    options |= {"rng": seed, "workers": 1}
    try:
        if model == "matched":
            result = gi.compare.matched(*pair, **options)
        else:
            result = gi.compare.two_sample(*pair, model=model, stop_early=True, **options)
    except gi.compare.MisfitError:
        return "refused"
    return "rejected" if result.rejected else "not rejected"


def rates(scenario: str, model: str, resamples: int, **options: Any) -> tuple[float, float]:
    """Return the shares of pairs that are rejected, and that are refused, using every core."""
    found = Parallel(-1, batch_size=10)(
        delayed(verdict)(scenario, model, seed, n_resamples=resamples, **options)
        for seed in range(REPETITIONS)
    )
    return found.count("rejected") / REPETITIONS, found.count("refused") / REPETITIONS


def measure(
    scenario: str, model: str, resamples: int, target: float | None, **options: Any
) -> Iterator[Row]:
    rejected, refused = rates(scenario, model, resamples, **options)
    variant = "beyond density" if "beyond_density" in options else options.get("distance")
    job = f"{model}{f' ({variant})' if variant else ''} on {scenario}"
    note = f"{resamples} resamples; {refused:.1%} refused"
    null = scenario in NULLS
    kind = "size" if null else "power"
    yield Row(f"{kind} of {job}", rejected, "", target=target, higher_is_better=not null, note=note)
    if (
        not options
        and model in ("blocks", "euclidean", "hyperbolic")
        and scenario in FAMILIES[model]
    ):
        yield Row(f"refusals of {job}", refused, "", target=0.10)


def rows() -> Iterator[Row]:
    for model, family in FAMILIES.items():
        for scenario, (resamples, target) in ALTERNATIVES[model].items():
            yield from measure(scenario, model, resamples, target)
        for scenario in NULLS:
            if model == "densities":
                yield from measure(scenario, model, 199, 0.07)
            else:
                yield from measure(scenario, model, 19, 0.08 if scenario in family else 0.10)
    for scenario in ("sbm_null", "lsm_null", "hyp_null"):
        yield from measure(scenario, "matched", 19, 0.08)
    yield from measure("strong_within", "matched", 19, None)
    for scenario in ("uneq_null", "lsm_null", "hubs_null"):
        yield from measure(scenario, "densities", 199, 0.07, beyond_density=True)
    yield from measure("lsm_two", "densities", 199, None, beyond_density=True)
    yield from measure("sbm_null", "blocks", 19, 0.08, distance="precision")
    for distance in ("l1", "kl"):
        yield from measure("lsm_null", "euclidean", 19, 0.08, distance=distance)
    for scenario in ("sbm_null", "uneq_null", "smooth_null", "lsm_null"):
        yield from measure(scenario, "graphon", 19, 0.08, distance="infimum_l2")
