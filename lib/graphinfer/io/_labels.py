"""Ids and categories, which are text: their spellings, and their match with a list of ids."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphinfer._arguments import some, suggestion
from graphinfer.io._options import Options
from graphinfer.io._receipt import Ledger
from graphinfer.io._table import Table

_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}


def loose(texts: Sequence[str]) -> list[str]:
    """Reduce labels to what retyped copies share with them: "Oak  Farm." and "oak farm" agree."""
    text = "\0".join(["", *texts, ""])
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if ".0\0" in text:
        text = re.sub(r"(\0\d+)\.0(?=\0)", r"\1", text)
    return text.replace(".\0", "\0").split("\0")[1:-1]


def ids(table: Table, *roles: str) -> tuple[np.ndarray, list[str]]:
    """Return the distinct ids in order of appearance, after their positions by row and role."""
    columns = [table.roles[role] for role in roles]
    inverse, codes = pd.factorize(table.grid.codes[:, columns].ravel())
    inverse, texts = inverse.reshape(-1, len(roles)), table.grid.texts[codes].tolist()
    joined = "".join(texts)
    if codes.all() and not any(sign in joined for sign in ("#", "E+", "\n")):
        return inverse, texts
    known = set() if table.options.get("comments") == "no" else set(texts)
    for wrong, problem in (
        (
            lambda text: not text or text in _SPREADSHEET_ERRORS,
            "leaves the {role} missing. Fill it in, delete the row, or filter such rows out with "
            + table.options.advice("drop.COLUMN=VALUE")
            + ".",
        ),
        (
            lambda text: "E+" in text and bool(re.fullmatch(r"\d[.,]\d+E\+\d\d", text)),
            "is a long id that a spreadsheet has rounded. Export the column again, as text.",
        ),
        (
            lambda text: "\n" in text,
            "runs over several lines. Remove the line break, or close the quotation mark.",
        ),
        (
            lambda text: " # " in text and text.partition(" # ")[0].rstrip() in known,
            "may be another id with a comment after it. Move the comment to a line of its own, or "
            f"keep it in the id with {table.options.advice('comments=no')}.",
        ),
    ):
        marked = np.fromiter(map(wrong, texts), bool, len(texts))
        if marked.any():
            side = np.argwhere(marked[inverse])[0, 1]
            table.refuse(marked[inverse[:, side]], columns[side], problem.format(role=roles[side]))
    return inverse, texts


def unify(
    inverse: np.ndarray,
    texts: list[str],
    lines: np.ndarray,
    ledger: Ledger,
    options: Options,
    default: str | None = None,
) -> tuple[np.ndarray, list[str]]:
    """Deal with labels that differ only in spelling: merge them, keep them apart, or ask."""
    choice = options.get("spellings") or default
    keys = loose(texts)
    if choice == "keep" or len(set(keys)) == len(texts):
        return inverse, texts
    groups = pd.factorize(np.array(keys, object))[0]
    uses = np.bincount(inverse.ravel(), minlength=len(texts))
    order = np.lexsort((-uses, groups))
    usual = order[np.unique(groups[order], return_index=True)[1]]
    odd = np.flatnonzero(usual[groups] != np.arange(len(texts)))
    if choice != "merge":
        rows = np.argwhere(inverse == odd[0])
        raise ledger.error(
            f"{texts[odd[0]]!r} and {texts[usual[groups[odd[0]]]]!r} differ only in letter case "
            "or form, and may or may not be the same. Correct one, or say which with "
            f"{options.advice('spellings=merge', 'spellings=keep')}.",
            lines[rows[0, 0]] if len(rows) else None,
        )
    ledger.note(f"read in their commonest spelling: {some(texts[i] for i in odd)}")
    return groups[inverse], [texts[i] for i in usual]


def match(
    inverse: np.ndarray,
    texts: list[str],
    known: list[str],
    listed_in: str,
    lines: np.ndarray,
    ledger: Ledger,
    options: Options,
) -> np.ndarray:
    """Return each text's position in ``known``, which grows under the option unknown=add.

    An id that is to be dropped has position -1. One that is a retyped form of a single known id
    is that id.
    """
    position = {text: i for i, text in enumerate(known)}
    found = np.array([position.get(text, -1) for text in texts], np.int64)
    if (found < 0).any() and options.get("spellings") != "keep":
        near: dict[str, int] = {}
        for i, key in enumerate(loose(known)):
            near[key] = -1 if key in near else i
        unmatched = np.flatnonzero(found < 0)
        found[unmatched] = [near.get(key, -1) for key in loose([texts[i] for i in unmatched])]
        if retyped := [texts[i] for i in unmatched if found[i] >= 0]:
            ledger.note(f"read as spelt in {listed_in}: {some(retyped)}")
    strangers = np.flatnonzero(found < 0)
    names = [texts[i] for i in strangers]
    if names and not options.get("unknown"):
        rows = np.argwhere(inverse == strangers[0])
        others = f" Also missing: {some(names[1:])}." if names[1:] else ""
        raise ledger.error(
            f"{names[0]!r} is not listed in {listed_in}.{_likely(names[0], known)}{others} Correct "
            f"or list it, or set {options.advice('unknown=drop', 'unknown=add')}.",
            lines[rows[0, 0]] if len(rows) else None,
        )
    if names:
        done = "added" if options.get("unknown") == "add" else "left out"
        ledger.note(f"not listed in {listed_in}, so {done}: {some(names)}")
    if options.get("unknown") == "add":
        found[strangers] = len(known) + np.arange(len(names))
        known.extend(names)
    return found


def _likely(text: str, known: Sequence[str]) -> str:
    if padded := [name for name in known if name.lstrip("0") == text.lstrip("0")]:
        return f" It is {some(padded)} but for leading zeros, which spreadsheets remove."
    return suggestion(text, known[:20_000])


def register(table: Table, role: str, details: Sequence[int]) -> list[str]:
    """Return the ids of a table that lists each once. Rows that agree in ``details`` merge."""
    inverse, texts = ids(table, role)
    first = np.unique(inverse[:, 0], return_index=True)[1][inverse[:, 0]]
    cells = table.grid.codes[:, list(details)]
    differing = (cells != cells[first]).any(axis=1)
    if differing.any():
        earlier = table.grid.lines[first[differing.argmax()]]
        table.refuse(
            differing,
            table.roles[role],
            f"is listed twice with different details, first on {table.ledger.unit} {earlier}. "
            "Keep one of the rows.",
        )
    table.drop(first != np.arange(len(table)), "merged: listed twice with the same details")
    return texts
