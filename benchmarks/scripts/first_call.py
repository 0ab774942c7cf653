"""Print the seconds of one survey case as a first call, and the kernels that it needed."""

import json
import sys
import time
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[2])
from benchmarks.survey import Input, cases  # noqa: E402

name = sys.argv[1]
start = time.perf_counter()
case = next(case for case in cases(name.split(".")[0]) if case.name == name)
case.prepare(Input(case.size, *case.inputs[0]))()
taken = time.perf_counter() - start

ours = [module for key, module in sys.modules.items() if key.startswith("graphinfer")]
kernels = {
    f"{value.__module__}.{value.__name__}{signature}"
    for module in ours
    for value in vars(module).values()
    if type(value).__name__ == "CPUDispatcher"
    for signature in value.signatures
}
print(json.dumps([taken, sorted(kernels)]))
