"""Random streams, workers, progress and Monte Carlo p-values, for every subject."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from threading import Lock
from typing import Any, TypeVar

import joblib
import numpy as np
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from graphinfer._arguments import integer

#: Anything that ``numpy.random.default_rng`` takes.
Seed = int | np.random.Generator | np.random.SeedSequence | Sequence[int] | None
T = TypeVar("T")

MAX_RESAMPLES = 10_000_000


def generator(rng: Seed) -> np.random.Generator:
    """Turn the ``rng`` option into a Generator."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(
            f"rng must be a whole number of at least 0, a numpy Generator or None, not {rng!r}."
        ) from None


def progress(total: int, label: str) -> tqdm:
    """Return a bar that appears after two seconds, on a terminal or in a notebook.

    Setting the environment variable ``GRAPHINFER_PROGRESS`` to 0 turns it off.
    """
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    wanted = watched and os.environ.get("GRAPHINFER_PROGRESS") != "0"
    return tqdm(total=total, desc=label, delay=2, leave=False, disable=not wanted)


@lru_cache(maxsize=1)
def _blas(n_modules: int) -> ThreadpoolController:
    """Find the BLAS libraries. An import may load another, so a new count looks again."""
    return ThreadpoolController().select(user_api="blas")


_limits: list[Any] = []  # One for each caller that is inside `one_blas_thread`
_limiting = Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from starting threads of its own, until the last caller in any thread is done.

    OpenBLAS's threads spin for about 0.1 s after a call, on the cores that workers need. So a
    function that multiplies matrices before it resamples should hold this limit from its start.

    The limit belongs to the process. Undoing limits in the reverse of the order in which they were
    set, whoever leaves first, is what restores the user's own.
    """
    with _limiting:
        _limits.append(_blas(len(sys.modules)).limit(limits=1))
    try:
        yield
    finally:
        with _limiting:
            _limits.pop().restore_original_limits()


_cores = cache(joblib.cpu_count)  # It heeds a container's quota.


def _results(
    task: Callable[..., T], jobs: Sequence[tuple[Any, ...]], workers: int, slow: bool
) -> Iterator[T]:
    if workers == 1 or len(jobs) < 2:
        yield from (task(*job) for job in jobs)
    elif slow or not isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend):
        order = "generator_unordered" if slow else "generator"
        parallel = joblib.Parallel(workers, prefer="threads", return_as=order, batch_size=1)
        yield from parallel(joblib.delayed(task)(*job) for job in jobs)
    else:  # joblib polls its threads every 10 ms, which is as long as a small job takes.
        with ThreadPoolExecutor(_cores() if workers == -1 else workers) as pool:
            yield from pool.map(lambda job: task(*job), jobs)


def spread(
    task: Callable[..., T],
    jobs: Sequence[tuple[Any, ...]],
    *,
    workers: int = -1,
    label: str = "",
    slow: bool = False,
) -> Iterator[T]:
    """Yield ``task(*job)`` for each job, in order, computed on several cores.

    ``workers=-1`` uses every core. The workers are threads, so a task should spend its time in a
    kernel or in numpy; under ``joblib.parallel_config`` they are that backend's, such as Dask's.
    Ctrl-C takes effect between tasks. ``slow`` tasks, such as whole chapters, are abandoned at
    once instead, and their results come in the order in which they finish.
    """
    if workers != -1:
        integer("workers (or -1, for every core)", workers, 1)
    with progress(len(jobs), label) as bar, one_blas_thread():
        for result in _results(task, jobs, workers, slow):
            bar.update()
            yield result


def batches(
    task: Callable[[int, np.random.Generator], T],
    total: int,
    *,
    batch: int,
    rng: Seed,
    workers: int = -1,
    label: str = "resampling",
) -> Iterator[T]:
    """Split ``total`` replicates into batches, and yield ``task(size, generator)`` for each.

    Each batch has a stream of its own, so one seed gives one answer whatever ``workers`` is.
    Choose ``batch`` from the problem's size alone, so that one takes 0.01 to 1 second.
    """
    sizes = [min(batch, total - start) for start in range(0, total, batch)]
    streams = np.random.default_rng(generator(rng).integers(2**63, size=2)).spawn(len(sizes))
    return spread(task, list(zip(sizes, streams, strict=True)), workers=workers, label=label)


def tie_floor(observed: Any) -> Any:
    """Return the least value that ties with ``observed``, allowing for rounding error."""
    return observed - 1e-10 * np.where(np.isfinite(observed), np.abs(observed), 0)


def monte_carlo_pvalue(observed: float, null: np.ndarray) -> float:
    """Return (1 + exceedances) / (1 + resamples), where ties count as exceedances."""
    if np.isnan(observed) or np.isnan(null).any():
        raise ValueError("The test statistic is undefined (NaN) for the data or for a resample.")
    return float((1 + np.count_nonzero(null >= tie_floor(observed))) / (1 + len(null)))
