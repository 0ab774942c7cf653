"""The student and instructor editions, and seeded assignments, from the chapters' sources."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import nbformat
import pandas as pd
from nbformat import NotebookNode, v4

from graphinfer._paths import BOOK, CACHE
from graphinfer._spreadsheet import to_csv
from graphinfer.publishing import chapters, execution, folders, plain, render
from graphinfer.publishing.chapters import tagged


def for_students(chapter: NotebookNode) -> NotebookNode:
    """Remove the solutions, and the outputs of the exercise cells that ran after them."""
    kept = chapters.notebook(c for c in chapter.cells if not tagged(c, "solution", "mistake"))
    for cell in chapters.code_cells(kept):
        if tagged(cell, "exercise", "check"):
            cell.outputs, cell.execution_count = [], None
    return kept


def _for_instructors(name: str, executed: NotebookNode) -> NotebookNode:
    """Add each exercise's common mistake, as text, after its solution."""
    cells = list(executed.cells)
    pairs = zip(
        chapters.exercises(executed), chapters.exercises(chapters.source(name)), strict=True
    )
    for shown, written in pairs:
        for mistake in (cell for cell in written if tagged(cell, "mistake")):
            note = f"**A mistake that the check catches**\n\n```python\n{mistake.source}\n```"
            cells.insert(cells.index(shown[-1]) + 1, v4.new_markdown_cell(note))
    return chapters.notebook(cells)


def _assignment(name: str, seed: int) -> NotebookNode:
    """Return a chapter's seeded exercises, with their solutions, for one seed."""
    chapter = chapters.load(name)
    seeded = [cells for cells in chapters.exercises(chapter) if tagged(cells[0], "seeded")]
    heading = v4.new_markdown_cell(
        f"# Assignment: {chapters.title(chapter)}\n\nYour seed is {seed}, so your numbers will "
        "differ from your classmates'. Run the first cells as they are, then work the exercises."
    )
    preamble = chapters.only(chapter, *chapters.PREAMBLE).cells
    part = chapters.notebook([heading, *preamble, *(cell for cells in seeded for cell in cells)])
    return execution.inject(part, {"seed": seed})


def _keys(name: str, seeds: Iterable[int]) -> list[NotebookNode]:
    """Execute everyone's assignment in one kernel, cleared between students."""
    sheets = [_assignment(name, seed) for seed in seeds]
    cells = [cell for sheet in sheets for cell in (*sheet.cells, v4.new_code_cell("%reset -f"))]
    done = execution.execute(name, chapters.notebook(cells)).cells
    size = len(sheets[0].cells)
    return [chapters.notebook(done[at : at + size]) for at in range(0, len(done), size + 1)]


def _students(roster: Path, seed: int) -> pd.DataFrame:
    """Give each student a seed and a folder that do not depend on who else is enrolled."""
    from graphinfer.io import read_roster

    table = pd.DataFrame({"student": read_roster(roster)})
    table["seed"] = [int(execution.digest(seed, who)[:8], 16) for who in table.student]
    table["folder"] = [
        re.sub(r"\W+", "-", who).strip("-")[:40] or "student" for who in table.student
    ]
    alike = table.folder.str.casefold().duplicated(keep=False)
    table.loc[alike, "folder"] += "-" + table.seed[alike].astype(str)
    return table


def _assignments(students: pd.DataFrame) -> dict[str, str]:
    solve = partial(_keys, seeds=students.seed.tolist())
    files = {"instructor/seeds.csv": to_csv(students)}
    for name, keys in execution.side_by_side(solve, chapters.names(), "answer keys").items():
        for folder, key in zip(students.folder, keys, strict=True):
            files[f"student/assignments/{folder}/{name}.ipynb"] = _text(for_students(key), False)
            files[f"instructor/keys/{folder}/{name}.ipynb"] = _text(key, False)
    return files


def _text(chapter: NotebookNode, links: bool = True) -> str:
    return nbformat.writes(plain.export(chapter, links=links))


def write_course(
    folder: Path, *, roster: Path | None = None, seed: int = 0, overwrite: bool = False
) -> None:
    """Write ``folder/student`` and ``folder/instructor``."""
    folders.check_writable(folder)
    for edition in (folder / "student", folder / "instructor"):
        if edition.exists() and not overwrite:
            raise ValueError(
                f"{edition} exists, and may hold someone's work. Choose another folder, or add "
                "--overwrite to replace its files."
            )
    files = _assignments(_students(roster, seed)) if roster else {}
    # A checkout's site has executed the chapters already. An installed package keeps no cache.
    runs = execution.default_runs(chapters.names(), CACHE if CACHE.exists() else None)
    for name, executed in runs.items():
        files[f"student/{name}.ipynb"] = _text(for_students(executed))
        files[f"instructor/{name}.ipynb"] = _text(_for_instructors(name, executed))
        files[f"instructor/slides/{name}.html"] = render.deck(plain.export(executed))
    plan = chapters.notebook([v4.new_markdown_cell((BOOK / "course_plan.md").read_text("utf-8"))])
    files["instructor/course_plan.html"] = render.document(
        chapters.title(plan), render.cells(plain.export(plan))
    )
    folders.write(folder, files)
