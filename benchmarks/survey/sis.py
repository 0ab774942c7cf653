"""The public functions of `graphinfer.sis`."""

from functools import partial

import numpy as np

import graphinfer as gi
from benchmarks.survey import Case, Input


def simulate(x: Input, n_runs: int) -> partial:
    """Four periods, in which an infected location passes on about one infection."""
    rate = 3 * len(x.network()) / (8 * x.size)
    slices = [x.graph(t) for t in range(4)]
    return partial(gi.sis.simulate, slices, transmission=rate, n_runs=n_runs, rng=1)


def tune(x: Input) -> partial:
    cases = np.random.default_rng(1).negative_binomial(0.3, 0.6, len(x.network()))
    return partial(gi.sis.tune, x.graph(), dict(enumerate(cases)), rng=1)


CASES = [
    Case("sis.simulate, one run", partial(simulate, n_runs=1), 1000),
    Case("sis.simulate, 100 runs", partial(simulate, n_runs=100), 500),
    Case("sis.tune", tune, 100),
]
