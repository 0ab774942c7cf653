"""The parts of the book's pages that are computed. ``% generated: NAME`` marks a part's place."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any

import graphinfer
from graphinfer._paths import BOOK, CACHE
from graphinfer.publishing import chapters, execution


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(cells: Sequence[Any]) -> str:
        texts = (re.sub(r"\s+", " ", str(cell)).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    body = "\n".join(map(line, [header, ["---"] * len(header), *rows]))
    return f":::{{div}} gi-compact\n{body}\n:::\n"


def replication() -> str:
    """Return the rows that the executed chapters recorded with ``page.claim``."""
    from graphinfer.page import STATUSES

    totals, sections = [], []
    for name, chapter in execution.default_runs(chapters.names(), CACHE).items():
        claims, title = chapters.records(chapter, "claim"), chapters.title(chapter)
        counts = Counter(claim["status"] for claim in claims)
        totals.append([title, *(counts[status] for status in STATUSES)])
        rows = (
            [
                f'<a href="../notebooks/{name}.html#{c["anchor"]}">{c["place"]}</a>: {c["about"]}',
                c["printed"],
                c["ours"],
                f"**{c['status']}**" if c["status"] in STATUSES[2:] else c["status"],
            ]
            for c in claims
        )
        sections.append(f"## {title}\n\n{_table(['Claim', 'Printed', 'Ours', 'Verdict'], rows)}")
    return "\n".join([_table(["Chapter", *map(str.capitalize, STATUSES)], totals), *sections])


def parameters() -> str:
    """Return a table of each chapter's parameters."""
    sections = []
    for name in chapters.names():
        rows = (
            [f"`{p.name}`", p.about, p.type, p.allowed, f"`{p.default!r}`"]
            for p in chapters.parameters(chapters.load(name)).values()
        )
        header = ["Name", "Meaning", "Type", "Range", "Default"]
        sections.append(f"### `{name}`\n\n{_table(header, rows)}")
    return "\n".join(sections)


def _figure(value: float | None, unit: str = "") -> str:
    if value is None:
        return ""
    for small, smaller in ("s", "ms"), ("ms", "µs"):
        if unit == small and value < 1:
            value, unit = 1000 * value, smaller
    digits = f"{float(f'{value:.3g}'):,.0f}" if value >= 1000 else f"{value:.3g}"
    return f"{digits}&nbsp;{unit}" if unit else digits


def _measurement(row: dict[str, Any]) -> list[str]:
    target, ratio = "", _figure(row["ratio"], "×")
    if row["target"] is not None:
        sign = "≥" if row["higher_is_better"] or row["ratio"] else "≤"
        unit = "×" if row["ratio"] else "s" if row["unit"] == "s" else ""
        target = f"{sign} {_figure(row['target'], unit)}"
        target += "" if row["met"] else " **missed**"
    return [
        row["job"] + (f" ({row['note']})" if row["note"] else ""),
        _figure(row["ours"], row["unit"]),
        f"{row['peer']}: {_figure(row['theirs'], row['unit'])}" if row["ratio"] else "",
        f"**{ratio}**" if row["ratio"] and row["ratio"] < 1 else ratio,
        target,
    ]


def _stored(kind: str) -> dict[str, Any]:
    paths = sorted(BOOK.parent.glob(f"benchmarks/results/{kind}.*.json"))
    return {path.stem: json.loads(path.read_text("utf-8")) for path in paths}


def overview() -> str:
    """Return the range of the ratios against each peer, and count the targets that were missed."""
    lines = []
    for result in _stored("speed").values():
        ratios = defaultdict(list)
        for row in result["rows"]:
            if row["ratio"]:
                ratios[row["peer"]].append(row["ratio"])
        for peer, found in ratios.items():
            spread = (_figure(pick(found), "×") for pick in (min, median, max))
            losses = sum(ratio < 1 for ratio in found)
            subject = result["about"].partition(".\n")[0]
            lines.append([subject, peer, len(found), *spread, f"**{losses}**" if losses else 0])
    counts = []
    for kind, about in ("speed", "time and memory"), ("studies", "size, power and coverage"):
        met = Counter(row["met"] for result in _stored(kind).values() for row in result["rows"])
        counts.append(f"{met[True]} of the {met[True] + met[False]} targets for {about}")
    table = _table(["Subject", "Peer", "Jobs", "Least", "Median", "Most", "Losses"], lines)
    return f"{table}\nThe rows below meet {counts[0]}, and {counts[1]}.\n"


def _results(kind: str) -> str:
    sections = []
    for name, result in _stored(kind).items():
        title, _, method = result["about"].partition("\n")
        rows = [["Job", "Ours", "Peer", "Ratio", "Target"], *map(_measurement, result["rows"])]
        filled = [column for column in zip(*rows, strict=True) if any(column[1:])]
        header, *body = zip(*filled, strict=True)
        tables = _table(header, body)
        if details := result.get("details"):
            tables += "\n" + _table(list(details[0]), (list(line.values()) for line in details))
        sections.append(
            f"### {title.rstrip('.')}\n{method}\n\n{tables}\n"
            f"Measured by `python -m benchmarks {name}` on {result['date']} "
            f"({result['hardware']}).\n"
        )
    return "\n".join(sections)


def api() -> str:
    """Return the autodoc directives for every public module."""
    plots = sorted(p.stem for p in (BOOK.parent / "lib/graphinfer/plots").glob("[a-z]*.py"))
    modules = [name for name in graphinfer.__all__ if name != "read_graph"]
    modules += [*(f"plots.{name}" for name in plots if name != "common"), "page"]
    return "\n".join(
        f"## graphinfer.{name}\n\n```{{eval-rst}}\n.. automodule:: graphinfer.{name}\n"
        "   :members:\n```\n"
        for name in modules
    )


SECTIONS = {
    "api": api,
    "overview": overview,
    "parameters": parameters,
    "replication": replication,
    "speed": lambda: _results("speed"),
    "studies": lambda: _results("studies"),
}
