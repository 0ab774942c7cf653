"""Print a command's seconds and peak gigabytes, from a process too small to add to the peak.

The first argument is the number of cores that the command may use.
"""

import json
import os
import resource
import subprocess
import sys
import time

os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
start = time.perf_counter()
subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
print(json.dumps([time.perf_counter() - start, peak]))
