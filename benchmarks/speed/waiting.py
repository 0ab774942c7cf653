"""Commands and chapters.

These are wall-clock times of whole commands, once the library is compiled, and on two cores
unless a row says one. Memory is the peak of a command's largest process. A report is
`graphinfer run --analysis-only` on synthetic files: graphs with hubs and four edges a node. The
builds run in a copy of the project, and the cold one starts from an empty numba cache.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.harness import ROOT, Row, run_script
from benchmarks.survey import Input

COMMAND = Path(sys.executable).with_name("graphinfer")
CHAPTERS = {  # The limit in seconds, and the file that each parameter of a report gets.
    "introduction": (30, {"edges_file": "first"}),
    "tree_detection": (30, {"tree_file": "first"}),
    "scan_statistics": (60, {"edges_file": "first", "nodes_file": "nodes"}),
    "ergm_fitting": (90, {"edges_file": "first"}),
    "network_comparison": (90, {"edges_file": "first", "second_edges_file": "second"}),
}


def command(*words: Any, cores: int = 2) -> tuple[float, float]:
    """Return a command's seconds, and the peak gigabytes of its largest process."""
    return run_script("command.py", cores, *words)


def builds(folder: Path) -> Iterator[Row]:
    """Time the site and the course, in a copy so that no cache of the checkout helps."""
    copy = folder / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "_build", "__pycache__"))
    build = [COMMAND.with_name("jupyter-book"), "build", "--warningiserror", "--keep-going", copy]
    roster = folder / "roster.csv"
    roster.write_text("id\n" + "".join(f"s{number}\n" for number in range(20)))
    with patch.dict(os.environ, PYTHONPATH=str(copy / "lib")):
        yield Row("Building the book, cold", command(*build)[0], target=360)
        yield Row("Building it again, unchanged", command(*build)[0], target=20)
        yield Row("`graphinfer course`", command(COMMAND, "course", "-o", folder / "course")[0])
        seeded = command(COMMAND, "course", "--roster", roster, "-o", folder / "seeded")
        yield Row("`graphinfer course`, with assignments for 20 students", seeded[0])


def reports(folder: Path) -> Iterator[Row]:
    report = [COMMAND, "run", "--analysis-only", "-o", folder / "reports"]
    workbook = ["-p", "farms_file", ROOT / "data" / "examples" / "herd_book.xlsx"]
    taken = command(*report, "scan_statistics", *workbook)[0]
    yield Row("A report on the example workbook", taken, target=15)
    record = folder / "reports" / "scan_statistics-record.json"
    yield Row("`graphinfer repeat` of it", command(COMMAND, "repeat", record, "-o", folder)[0])
    (folder / "grid.yml").write_text("radius: [1, 2]\nseed: [1, 2]\n")
    for cores, about in ((1, "one core"), (2, "two cores")):
        sweep = ["scan_statistics", folder / "grid.yml", "--analysis-only", "-o", folder / about]
        taken = command(COMMAND, "sweep", *sweep, cores=cores)[0]
        yield Row(f"`graphinfer sweep` of four such reports, on {about}", taken)
    for size in (200, 2000):
        for seed, name in enumerate(("first", "second"), 1):
            edges = nx.to_pandas_edgelist(Input(size, "hubs", "networkx").network(seed))
            edges.to_csv(folder / f"{name}.csv", index=False)
        cases = np.random.default_rng(1).poisson(1, size)
        pd.DataFrame({"cases": cases}).to_csv(folder / "nodes.csv", index_label="id")
        for name, (_, files) in CHAPTERS.items():
            given = [word for key in files for word in ("-p", key, folder / f"{files[key]}.csv")]
            yield Row(f"A report of `{name}` on {size:,} nodes", command(*report, name, *given)[0])


def rows() -> Iterator[Row]:
    importing = min(command(sys.executable, "-c", "import graphinfer")[0] for _ in range(3))
    yield Row("`import graphinfer`, with Python's start", importing, target=0.3)
    yield Row("`graphinfer --help`", command(COMMAND, "--help")[0], target=0.5)
    yield Row("`graphinfer chapters`", command(COMMAND, "chapters")[0])
    with TemporaryDirectory() as out:
        for name, (limit, _) in CHAPTERS.items():
            alone = command(COMMAND, "run", name, "-o", out, cores=1)[0]
            taken, memory = command(COMMAND, "run", name, "-o", out)
            yield Row(f"Chapter `{name}`", taken, target=limit, note=f"{alone:.0f} s on one core")
            yield Row("Its memory", memory, unit="GB", target=2)
        yield from reports(Path(out))
        yield from builds(Path(out))
