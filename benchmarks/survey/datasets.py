"""The public functions of `graphinfer.datasets`, none of which takes a size."""

from functools import partial

import graphinfer as gi
from benchmarks.survey import NO_GRAPH, Case

CASES = [
    Case(
        f"datasets.{name}",
        lambda _, name=name: partial(getattr(gi.datasets, name)),
        0,
        "",
        NO_GRAPH,
    )
    for name in ("drosophila", "mice", "nc_sids", "ny_leukemia", "pig_farms", "sensor_tree")
]
