"""A chapter over a grid of parameters, in parallel, with the headline numbers gathered."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import yaml

from graphinfer._resampling import spread
from graphinfer._spreadsheet import to_csv
from graphinfer.publishing import ChapterFailed, chapters, execution, folders
from graphinfer.publishing.parameters import lookup
from graphinfer.publishing.runs import Run, read_record
from graphinfer.publishing.sweep_report import report

MAX_POINTS = 10_000


def read_grid(chapter: str, path: Path) -> dict[str, list[Any]]:
    """Read each parameter's checked values from YAML. Paths start from the file's folder."""
    try:
        # BaseLoader leaves every value as text, so that the declared type decides what 007 is.
        grid = yaml.load(path.read_bytes(), yaml.BaseLoader)
        tree = yaml.compose(path.read_bytes())
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from None
    if not (isinstance(tree, yaml.MappingNode) and grid):
        raise ValueError(f"{path} must list parameters and their values, as in 'radius: [1, 2]'.")
    keys = [key.value for key, _ in tree.value]
    declared = chapters.parameters(chapters.load(chapter))
    axes = {}
    for name, values in grid.items():
        parameter = lookup(declared, name)
        if keys.count(name) > 1:
            raise ValueError(f"{path} lists {name} twice. Put all its values in one list.")
        nested = isinstance(values, list) and any(isinstance(value, list) for value in values)
        if not isinstance(values, list) or (parameter.is_list and not nested):
            values = [values]
        if not values:
            raise ValueError(f"{path} gives no value for {name}.")
        converted = [parameter.convert(value, path.parent) for value in values]
        axes[name] = list({repr(value): value for value in converted}.values())
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise ValueError(f"{path} has {size:,} points, and the limit is {MAX_POINTS:,}.")
    return axes


def _attempt(place: str, run: Run) -> tuple[str, dict[str, str] | str]:
    """Return a point's files or the reason that it failed, wherever the worker is."""
    try:
        return place, run.files()
    except (ChapterFailed, OSError, RuntimeError) as error:
        return place, str(error)


def _points(chapter: str, axes: Mapping[str, list[Any]], analysis_only: bool) -> dict[str, Run]:
    """Name each point's folder by all that its result depends on, so that resuming is safe."""
    base = Run.checked(chapter, {}, analysis_only)
    files = {value for values in axes.values() for value in values if isinstance(value, Path)}
    sums = {path: execution.checksum(path) for path in files}
    common = (execution.code_digest(chapter), execution.versions(), analysis_only)
    points = {}
    for values in product(*axes.values()):
        run = Run(chapter, {**base.values, **dict(zip(axes, values, strict=True))}, analysis_only)
        key = execution.digest(common, run.values, [sums[path] for path in run.inputs().values()])
        points[f"runs/{key[:12]}"] = run
    return points


def sweep(
    chapter: str,
    grid: Path,
    folder: Path,
    *,
    analysis_only: bool = False,
    workers: int = -1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Run the points that ``folder`` does not hold yet, and write and return the table of all.

    The table is written after an interruption too. Its column ``status`` is "done", "failed" or
    "not run", and ``error`` gives the cause of a failure.
    """
    axes = read_grid(chapter, grid)
    points = _points(chapter, axes, analysis_only)
    folders.check_writable(folder)
    waiting = [job for job in points.items() if not (folder / job[0] / job[1].record_name).exists()]
    print(f"{len(points)} points: {len(points) - len(waiting)} done, {len(waiting)} to run.")
    errors: dict[str, str] = {}
    with ExitStack() as stack:
        if scheduler:
            from distributed import Client

            stack.enter_context(Client(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        try:
            finished = spread(_attempt, waiting, workers=workers, label=chapter, slow=True)
            for place, result in finished:
                if isinstance(result, str):
                    errors[place] = result
                else:
                    points[place].save(result, folder / place)
        finally:
            varied = [name for name, values in axes.items() if len(values) > 1] or list(axes)
            table = _gather(points, varied, folder, errors)
            page = report(chapter, table, varied)
            folders.write(folder, {"sweep.csv": to_csv(table), "sweep.html": page})
    return table


def _gather(
    points: Mapping[str, Run], varied: list[str], folder: Path, errors: Mapping[str, str]
) -> pd.DataFrame:
    rows = []
    for place, run in points.items():
        row = {name: run.values[name] for name in varied}
        row = {k: str(v) if isinstance(v, Path | list) or v is None else v for k, v in row.items()}
        record = folder / place / run.record_name
        if record.exists():
            found = read_record(record)["headline"]
            row |= {f"{k}_result" if k in row else k: value for k, value in found.items()}
            row |= {"status": "done", "page": f"{place}/{run.chapter}.html"}
        else:
            row |= {"status": "failed" if place in errors else "not run"}
        rows.append(row | {"error": errors.get(place)})
    table = pd.DataFrame(rows)
    last = ["status", "page", "error"]
    return table.reindex(columns=[*table.columns.difference(last, sort=False), *last])
