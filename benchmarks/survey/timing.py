"""Timing one case of the survey."""

import gc
import inspect
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.survey import Case, Input


def takes_workers(call: partial) -> bool:
    return "workers" in inspect.signature(call.func).parameters


def least(call: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> float:
    """Return the least time of up to five calls, stopping once they have taken 0.2 seconds."""
    gc.freeze()  # Else the collector walks the survey's other inputs, on this call's clock.
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.2:
        start = clock()
        call()
        times.append(clock() - start)
    gc.unfreeze()
    return min(times)


def timings(case: Case) -> dict[Input, float]:
    """Return the CPU seconds on one core for each input, at the usual size and ten times that."""
    found = {}
    for size in sorted({case.size, 10 * case.size}):
        for kind, form in case.inputs:
            call = case.prepare(given := Input(size, kind, form))
            call = partial(call, workers=1) if takes_workers(call) else call
            if size == case.size:
                call()  # Compile.
            found[given] = least(call)
    return found
