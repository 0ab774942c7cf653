import nbformat
import pandas as pd
from nbformat import v4

from graphinfer.publishing.course import for_students

COURSE = ("graphinfer", "course", "--roster", "roster.csv", "-o", "course")


def test_each_key_answers_its_own_assignment(toy):
    toy.write("roster.csv", "name\nA/B\na b\n../007\n")
    toy.run(*COURSE)
    seeds = pd.read_csv(toy.root / "course/instructor/seeds.csv")
    assert seeds.seed.nunique() == seeds.folder.str.lower().nunique() == 3
    for seed, folder in zip(seeds.seed, seeds.folder, strict=True):
        assert f"seed = {seed}" in toy.read(f"course/student/assignments/{folder}/toy.ipynb")
        key = nbformat.read(toy.root / f"course/instructor/keys/{folder}/toy.ipynb", 4)
        assert key.cells[-1].outputs[0].text == f"{2 * seed}\n"

    for path in (toy.root / "course/student").rglob("*.ipynb"):
        nbformat.validate(nbformat.read(path, 4))
        for giveaway in ("2 * seed", "Multiply by two", "seed**2", "{prf", "{cite"):
            assert giveaway not in path.read_text()
    assert "2 * seed" in toy.read("course/instructor/toy.ipynb")
    assert "seed**2" in toy.read("course/instructor/toy.ipynb")
    assert toy.read("course/instructor/slides/toy.html").count("<section id") == 4
    assert "--overwrite" in toy.run(*COURSE, status=2)

    toy.run(*COURSE, "--overwrite", "--seed", "1")
    assert not set(seeds.seed) & set(pd.read_csv(toy.root / "course/instructor/seeds.csv").seed)


def test_students_get_no_output_that_was_computed_from_a_solution():
    cells = [
        v4.new_code_cell(tag, metadata={"tags": [tag]}, outputs=[v4.new_output("stream", text="7")])
        for tag in ("analysis", "exercise", "solution", "check")
    ]
    kept = for_students(v4.new_notebook(cells=cells)).cells
    assert {cell.source: len(cell.outputs) for cell in kept} == {
        "analysis": 1,
        "exercise": 0,
        "check": 0,
    }
