"""Print every timing of one subject: ``python -m benchmarks.survey SUBJECT [WORD]``."""

import sys

from benchmarks.survey import cases
from benchmarks.survey.timing import timings

for case in cases(sys.argv[1]):
    if "".join(sys.argv[2:]) in case.name:
        for given, taken in timings(case).items():
            about = f"{given.size:,} {case.unit} {given.kind} {given.form}"
            print(f"{case.name}: {about}: {1000 * taken:.3g} ms", flush=True)
