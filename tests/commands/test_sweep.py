import signal
import subprocess
import time
from functools import partial

import pandas as pd
import pytest

from graphinfer.publishing.sweep_report import report
from graphinfer.publishing.sweeps import read_grid

SWEEP = ("graphinfer", "sweep", "toy", "grid.yml", "--analysis-only", "-o", "out")


def results(toy):
    return pd.read_csv(toy.root / "out" / "sweep.csv", dtype={"farm": str})


def test_failures_lose_nothing_and_only_what_changed_runs_again(toy):
    toy.write("n.txt", "5")
    toy.write("grid.yml", "farm: [007, 7]\nmode: [calm, fail]\nradius: 2\ncounts_file: n.txt\n")
    assert "the planted cause" in toy.run(*SWEEP, status=1)
    table = results(toy)
    assert table.farm.tolist() == ["007", "007", "7", "7"]
    assert table.status.tolist() == ["done", "failed", "done", "failed"]
    assert table["product"].dropna().tolist() == [10, 10]
    assert "<img" in toy.read("out/sweep.html")

    toy.write("grid.yml", "farm: 007\nradius: 2\ncounts_file: n.txt\n")
    assert "1 done, 0 to run" in toy.run(*SWEEP)
    toy.write("n.txt", "6")
    assert "0 done, 1 to run" in toy.run(*SWEEP)
    assert results(toy)["product"].tolist() == [12]
    toy.edit("product=total * radius", "product=total + radius")
    toy.run(*SWEEP)
    assert results(toy)["product"].tolist() == [8]
    assert "0 done, 1 to run" in toy.run(*(word for word in SWEEP if word != "--analysis-only"))


def test_paths_start_from_the_grid_and_a_flat_list_is_one_value_of_a_list(tmp_path):
    (tmp_path / "farms.csv").touch()
    grid = tmp_path / "grid.yml"
    grid.write_text("farms_file: farms.csv\nadjust: [a, b]\nread_options: [[a], []]\n")
    assert read_grid("scan_statistics", grid) == {
        "farms_file": [tmp_path.resolve() / "farms.csv"],
        "adjust": [["a", "b"]],
        "read_options": [["a"], []],
    }


def test_ids_and_errors_stay_text_on_the_sweeps_page():
    table = pd.DataFrame({"farm": ["<b>"], "status": "failed", "page": None, "error": "<i>"})
    page = report("toy", table, ["farm"])
    assert "<td>&lt;b&gt;</td>" in page and "<td>&lt;i&gt;</td>" in page


def test_an_interrupted_sweep_keeps_its_finished_runs(toy):
    toy.write("grid.yml", "mode: [slow, calm]\n")
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen([*SWEEP, "--workers", "2"], preexec_fn=listen, **toy.options)
    try:
        deadline = time.monotonic() + 300
        while not list(toy.root.glob("out/runs/*/*.json")) and time.monotonic() < deadline:
            time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    finally:
        process.kill()
    assert results(toy).status.tolist() == ["not run", "done"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("raduis: [1]", "Did you mean 'radius'"),
        ("radius: [1, 9]", "from 0 to 3"),
        ("radius: 1\nradius: 2", "twice"),
        ("radius: [1", "not valid YAML"),
        ("", "must list parameters"),
        (f"seed: {list(range(101))}\nfarm: {list(range(100))}", "limit is 10,000"),
    ],
    ids=["name", "range", "repeat", "syntax", "empty", "size"],
)
def test_a_bad_grid_is_refused_before_anything_runs(toy, grid, message):
    toy.write("grid.yml", grid)
    assert message in toy.run(*SWEEP, status=2)
    assert not (toy.root / "out").exists()
