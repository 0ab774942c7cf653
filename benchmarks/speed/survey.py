"""Every public function.

Each is timed at its usual size and at ten times that. A function of a graph gets a sparse uniform
graph, a sparse one with hubs, and one of density 0.3, each from networkx and as a sparse array,
where it takes them. All have four edges for each unit of size, so the dense graph has fewer nodes.
The table gives the least and the most CPU time on one core over those inputs; `python -m
benchmarks.survey SUBJECT` prints them all. The second core's gain is in wall-clock time, on the
slowest input. A job that does not resample gains nothing.

A first call is in wall-clock seconds in a new process, with importing the library and building the
input. It is timed from numba's cache for every function. It is timed from an empty cache for each
function whose kernels are not all among another's, since that other takes longer to compile.
"""

import os
import time
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.harness import Row, run_script
from benchmarks.survey import Case, cases
from benchmarks.survey.timing import least, takes_workers, timings


def _span(times: list[float]) -> str:
    scale, unit = (1, "s") if max(times) >= 1 else (1000, "ms")
    ends = dict.fromkeys(f"{float(f'{scale * end:.2g}'):g}" for end in (min(times), max(times)))
    return f"{'–'.join(ends)}&nbsp;{unit}"


def _survey(case: Case) -> dict[str, str]:
    found = timings(case)
    usual, larger = (
        [taken for given, taken in found.items() if given.size == size]
        for size in (case.size, 10 * case.size)
    )
    slowest = max(found, key=found.__getitem__)
    gain = ""
    if takes_workers(call := case.prepare(slowest)):
        one, two = (least(partial(call, workers=w), time.perf_counter) for w in (1, 2))
        gain = f"{one / two:.1f}&nbsp;×"
    function, comma, variant = case.name.partition(",")
    on = ", ".join(filter(None, (slowest.kind, slowest.form)))
    return {
        "Function": f"`{function}`{comma}{variant}",
        "Usual size": f"{case.size:,} {case.unit}" if case.size else "",
        "Time": _span(usual),
        "At ten times (slowest on)": (_span(larger) if case.size else "") + (on and f" ({on})"),
        "Second core": gain,
    }


def rows() -> Iterator[Row | dict[str, str]]:
    lines, cached, kernels = {}, {}, {}
    for case in cases():
        lines[case.name] = _survey(case)
        cached[case.name], used = run_script("first_call.py", case.name)
        kernels[case.name] = frozenset(used)
    widest: dict[frozenset[str], str] = {}
    for name in sorted(kernels, key=cached.__getitem__):
        if not any(kernels[name] < other for other in kernels.values()):
            widest[kernels[name]] = name
    compiling = {}
    for name in widest.values():
        with TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            compiling[name] = run_script("first_call.py", name)[0]
    for about, times, target in (("compiling", compiling, 15), ("cached", cached, 2)):
        name = max(times, key=times.__getitem__)
        yield Row(f"The slowest first call, {about}", times[name], target=target, note=name)
    for name, line in lines.items():
        cold = f"; {compiling[name]:.1f}" if name in compiling else ""
        yield line | {"First call, cached; compiling": f"{cached[name]:.1f}{cold}&nbsp;s"}
