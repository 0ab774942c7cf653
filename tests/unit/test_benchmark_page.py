"""The benchmarks page, built from rows whose summary can be worked out by hand."""

import json
from dataclasses import asdict

import pytest

from benchmarks.harness import Row
from graphinfer.publishing import generated

RESULTS = {
    "speed.toy": [
        Row("tiny", 4e-5, peer="rival", theirs=2e-5, target=2),
        Row("middling", 0.02, peer="rival", theirs=0.06, target=2),
        Row("large", 2, peer="rival", theirs=80),
        Row("alone", 0.25, target=0.5),
    ],
    "studies.toy": [Row("size", 0.04, "", target=0.07)],
}


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    folder = tmp_path / "benchmarks" / "results"
    folder.mkdir(parents=True)
    for name, rows in RESULTS.items():
        rows = [asdict(row) | {"ratio": row.ratio, "met": row.met} for row in rows]
        result = {"about": "Toys.\n\nA method.\n", "date": "", "hardware": "", "rows": rows}
        (folder / f"{name}.json").write_text(json.dumps(result))
    monkeypatch.setattr(generated, "BOOK", tmp_path / "book")


def section(name):
    return generated.SECTIONS[name]().replace("&nbsp;", " ")


def test_the_overview_counts_losses_and_missed_targets():
    text = section("overview")
    assert "| Toys | rival | 3 | 0.5 × | 3 × | 40 × | **1** |" in text
    assert "2 of the 3 targets for time" in text and "1 of the 1 targets for size" in text


def test_rows_mark_losses_and_give_times_in_a_readable_unit():
    text = section("speed")
    assert "| tiny | 40 µs | rival: 20 µs | **0.5 ×** | ≥ 2 × **missed** |" in text
    assert "| large | 2 s | rival: 80 s | 40 × |" in text
    assert "| alone | 250 ms |  |  | ≤ 500 ms |" in text
    assert "| size | 0.04 | ≤ 0.07 |" in section("studies")
