"""Executing a chapter with papermill, and caching the outputs of its default run."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, v4

from graphinfer._paths import DATA, PACKAGE
from graphinfer._resampling import spread
from graphinfer.publishing import ChapterFailed, chapters

T = TypeVar("T")
_PACKAGES = "graphinfer numpy scipy pandas networkx numba matplotlib seaborn pot joblib".split()


class _ThisPython(AsyncKernelManager):
    """Starts the running interpreter, whatever other kernel is registered as "python3"."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        settings = {
            "GRAPHINFER_PROGRESS": "0",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        await super().start_kernel(**options, env=os.environ | settings)


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return f"Path({str(value)!r})" if isinstance(value, Path) else repr(value)


def inject(chapter: NotebookNode, values: Mapping[str, Any], extra: str = "") -> NotebookNode:
    """Add, after the parameters cell, a cell that sets checked values and runs ``extra``."""
    lines = [f"{name} = {_literal(value)}" for name, value in values.items()]
    if not (lines or extra):
        return chapter
    cells = list(chapter.cells)
    after = max(i for i, cell in enumerate(cells) if chapters.tagged(cell, "parameters"))
    code = "\n".join(["# The values for this run", *lines, extra]).strip()
    cells.insert(after + 1, v4.new_code_cell(code, metadata={"tags": ["injected-parameters"]}))
    return chapters.notebook(cells)


def execute(name: str, chapter: NotebookNode, *, progress: bool = False) -> NotebookNode:
    """Run every cell in a fresh kernel, and return the notebook with its outputs."""
    try:
        done = papermill.execute_notebook(
            chapter,
            None,
            progress_bar={"desc": name, "leave": False} if progress else False,
            start_timeout=300,
            kernel_manager_class=_ThisPython,
            extra_arguments=["--log-level=ERROR"],
            shutdown_kernel="immediate",
        )
    except papermill.PapermillExecutionError as error:
        before = [c.source for c in chapter.cells[: error.cell_index] if c.cell_type == "markdown"]
        section = re.findall(r"^#+ (.+)", "\n".join(["# start", *before]), re.MULTILINE)[-1]
        raise ChapterFailed(
            f"{name} failed in cell {error.cell_index + 1}, under {section!r}, which begins\n"
            f"    {error.source.splitlines()[0]}\n{error.ename}: {error.evalue}"
        ) from None
    except DeadKernelError:
        raise ChapterFailed(
            f"{name} failed: its kernel died, perhaps for lack of memory."
        ) from None
    for cell in done.cells:
        cell.metadata = NotebookNode(tags=cell.metadata.get("tags", []))
    for cell in chapters.code_cells(done):
        cell.outputs = _joined(cell.outputs)
    return chapters.notebook(done.cells)


def _joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join printed text that the kernel sent in pieces, as it does when a cell is slow."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()


def versions() -> dict[str, str]:
    """Return the versions of Python and of the packages that can change a result."""
    return {"python": sys.version.split()[0], **{name: version(name) for name in _PACKAGES}}


def fingerprint() -> str:
    """Return a hash of the library and the shipped data."""
    library = (path for path in PACKAGE.rglob("*.py") if "publishing" not in path.parts[-2:])
    data = (path for path in DATA.rglob("*") if path.is_file())
    return digest([(path.name, checksum(path)) for path in sorted(library) + sorted(data)])


def code_digest(chapter: str) -> str:
    """Return a hash of a chapter's code, the library and the shipped data."""
    code = [cell.source for cell in chapters.code_cells(chapters.load(chapter))]
    return digest(code, fingerprint())


def _without_warnings(name: str, chapter: NotebookNode) -> NotebookNode:
    done = execute(name, chapter)
    for number, cell in enumerate(done.cells, 1):
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise ChapterFailed(f"{name} warned in cell {number}:\n{output.text}")
    return done


def default_run(name: str, cache: Path | None) -> NotebookNode:
    """Return a chapter executed with its defaults, refusing one that prints a warning.

    Stored outputs serve only while the chapter's code, the library, the data and the packages'
    versions are all unchanged. A change to the prose alone needs no new run.
    """
    chapter = chapters.load(name)
    if cache is None:
        return _without_warnings(name, chapter)
    cells = chapters.code_cells(chapter)
    key = digest(code_digest(name), versions())[:16]
    stored = cache / f"{name}-{key}.ipynb"
    if not stored.exists():
        done = _without_warnings(name, chapter)
        cache.mkdir(parents=True, exist_ok=True)
        for old in cache.glob(f"{name}-*.ipynb"):
            old.unlink(missing_ok=True)
        partial = stored.with_suffix(f".{os.getpid()}")
        nbformat.write(done, partial)
        partial.replace(stored)
    for cell, ran in zip(cells, chapters.code_cells(nbformat.read(stored, 4)), strict=True):
        cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    return chapter


def side_by_side(task: Callable[[str], T], names: Iterable[str], label: str) -> dict[str, T]:
    """Return ``task(name)`` for each chapter. The last take longest, so they start first."""
    names = list(names)
    jobs = [(name,) for name in reversed(names)]
    done = dict(spread(lambda name: (name, task(name)), jobs, label=label, slow=True))
    return {name: done[name] for name in names}


def default_runs(names: Iterable[str], cache: Path | None) -> dict[str, NotebookNode]:
    """Return `default_run` of several chapters, run side by side."""
    return side_by_side(lambda name: default_run(name, cache), names, "chapters")
