"""Pajek's network files."""

import re

import numpy as np

from graphinfer._arguments import some
from graphinfer.io._grid import MAX_ROWS, check_size, clean
from graphinfer.io._receipt import Ledger
from graphinfer.io._ties import Record, Ties, from_records, weight_of


def read_pajek(ledger: Ledger, text: str) -> Ties:
    """Read one network. Unlike networkx's parser, this takes unlisted vertices, lists of
    neighbours, and arcs and edges in one file, all of which Pajek and igraph write.
    """
    ids: list[str] = []
    ties: list[Record] = []
    section, matrix_row = "", 0

    def vertex(word: str) -> int:
        if not (word.isdecimal() and 0 < int(word) <= len(ids)):
            problem = f"{word!r} is not a vertex number from 1 to {len(ids)}. Correct it"
            raise ledger.error(f"{problem}, or the count after *Vertices.", line)
        return int(word) - 1

    for line, content in enumerate(text.split("\n"), 1):
        words = content.split()
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0].startswith("*"):
            section = words[0].lower()
            if section in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
                ledger.note(f"not read: {words[0]} and what follows it, from line {line}")
                break
            if section == "*vertices":
                if ids or not words[1:] or not words[1].isdecimal():
                    raise ledger.error("expected one network, after *Vertices and a count.", line)
                check_size(ledger, int(words[1]), MAX_ROWS, "vertices")
                ids = [str(i + 1) for i in range(int(words[1]))]
        elif section == "*vertices":
            label = re.match(r'\s*\S+\s+(?:"((?:\\"|[^"])*)"|(\S+))', content)
            name = clean(label[1] or label[2] or "").replace('\\"', '"') if label else ""
            ids[vertex(words[0])] = name or words[0]
        elif section in ("*arcs", "*edges"):
            u, v = vertex(words[0]), vertex(words[1] if words[1:] else "")
            styled = len(words) < 3 or (len(words) > 3 and words[2].isalpha())  # "1 2 c Blue"
            weight = 1 if styled else weight_of(words[2], ledger, line)
            ties.append((u, v, weight, line, section == "*arcs"))
        elif section in ("*arcslist", "*edgeslist"):
            u = vertex(words[0])
            ties += [(u, vertex(word), 1, line, section == "*arcslist") for word in words[1:]]
        elif section == "*matrix" and len(words) == len(ids) > matrix_row:
            row = [weight_of(word, ledger, line) for word in words]
            ties += [(matrix_row, v, weight, line, True) for v, weight in enumerate(row) if weight]
            matrix_row += 1
        else:
            raise ledger.error(
                f"{content[:60]!r} does not fit the section {section!r}. Export a one-mode network "
                "with *Vertices and *Edges or *Arcs.",
                line,
            )
    if 0 < matrix_row < len(ids):
        raise ledger.error(f"the matrix has {matrix_row} of its {len(ids)} rows. Export it again.")
    if len(set(ids)) < len(ids):
        labels, uses = np.unique(ids, return_counts=True)
        raise ledger.error(f"several vertices are labelled {some(labels[uses > 1])}. Rename them.")
    return from_records(ledger, ids, ties)
