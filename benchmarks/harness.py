"""What every benchmark shares: a clock, the peers' environments, and the rows of the results."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"], "1"
)
PEERS = {
    "eon12": ["EoN==1.2", "setuptools<80"],
    "eon": ["EoN==2.0"],
    "ergmx": ["ergmx==0.5.0", "networkx"],
    "graspologic": ["graspologic==3.4.4"],
    "igraph": ["igraph==1.0.0", "numpy"],
    "orca": ["orbit-count==0.1.0", "orca-graphlets==0.1.4"],
}


@dataclass(frozen=True)
class Row:
    """One measurement. ``target`` is a least ratio if there is a peer, else a bound on ``ours``."""

    job: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    higher_is_better: bool = False
    note: str = ""

    @property
    def ratio(self) -> float | None:
        """How many times better than the peer we are."""
        if self.theirs is None:
            return None
        return self.ours / self.theirs if self.higher_is_better else self.theirs / self.ours

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        if self.ratio is not None:
            return self.ratio >= self.target
        return self.ours >= self.target if self.higher_is_better else self.ours <= self.target


def seconds(
    job: Callable[[], Any], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> float:
    """Return the least CPU time of several runs. Compile first, by calling ``job`` on anything."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def in_turns(*timers: Callable[[], float]) -> list[float]:
    """Return each timer's median over seven rounds, so that a slow spell falls on all alike."""
    rounds = [[timer() for timer in timers] for _ in range(7)]
    return [median(times) for times in zip(*rounds, strict=True)]


def peer_python(peer: str) -> Path:
    """Return the Python of a peer's own environment, installing it on first use."""
    home = ROOT / ".peers" / peer
    python = home / "bin" / "python"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer]], check=True)
        (home / "ready").touch()
    return python


def run_script(script: str, *arguments: Any, peer: str | None = None) -> Any:
    """Run ``benchmarks/scripts/<script>`` on one thread, and read its last line as JSON.

    It runs in a peer's environment, or else in a fresh process of ours, as measuring memory needs.
    """
    python = sys.executable if peer is None else peer_python(peer)
    shell = ["sh", "-c", '"$@"; exit', "sh"]  # A direct child would inherit our peak memory.
    done = subprocess.run(
        [*shell, python, ROOT / "benchmarks" / "scripts" / script, *map(str, arguments)],
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])


def run_igraph(job: str, graph: Any, **arrays: Any) -> Any:
    """Run a job of ``scripts/igraph_jobs.py`` on a sparse array's entries, taken as edges."""
    import numpy as np  # Not at the top: the thread limits must be set before numpy loads.

    with TemporaryDirectory() as folder:
        path = Path(folder, "job.npz")
        np.savez(path, n=graph.shape[0], edges=np.transpose(graph.nonzero()), **arrays)
        return run_script("igraph_jobs.py", job, path, peer="igraph")
