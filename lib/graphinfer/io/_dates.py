"""Dates in one order for a whole column, which the column itself or an option must settle.

pandas is given the formats. Left to guess, it and dateutil swap day and month from row to row, and
fill in a missing day or year.
"""

import re
import unicodedata

import numpy as np
import pandas as pd

from graphinfer.io._table import Table

# The forms apply once times and weekdays are gone and each run of punctuation is a space.
_WORDED = (
    *("%Y %b %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%d %b %y", "%d %B %y", "%b %d %y"),
)
_ORDERS = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
    "year-first": ("%y %m %d",),
}
_ORIGINS = {"excel": "1899-12-30", "excel-1904": "1904-01-01"}
_TIME = re.compile(r"(?:T|,? +(?:at )?)\d{1,2}:\d\d.*")
_EXTRAS = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b")


def _words(text: str) -> str:
    text = _EXTRAS.sub("", unicodedata.normalize("NFKC", text).lower())
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", text)
    return " ".join(re.findall(r"\d+|[^\W\d_]+", text))


def _read(texts: list[str], forms: tuple[str, ...], known: np.ndarray) -> np.ndarray:
    """Return the known days, and for the other texts the day in the first form that fits."""
    known = known.copy()
    left = np.flatnonzero(np.isnat(known))
    for form in forms:
        if len(left):
            unread = ["" if texts[i].lower() in ("now", "today") else texts[i] for i in left]
            found = pd.to_datetime(unread, format=form, errors="coerce", utc=True).tz_localize(None)
            fits = (found.year >= 1800) & (found.year <= 2200)
            known[left[fits]], left = found.to_numpy()[fits], left[~fits]
    return known


def dates(table: Table, role: str) -> np.ndarray:
    """Return a role's column as calendar days, as written: times and time zones are ignored."""
    column, chosen, advice = table.roles[role], table.options.get("dates"), table.options.advice
    inverse, stamps = table.distinct(column)
    days, distinct = pd.factorize(np.array([_TIME.sub("", text) for text in stamps], object))
    inverse, texts = days[inverse], list(distinct)
    words = list(map(_words, texts))
    known = np.full(len(texts), "NaT", "datetime64[D]")
    if chosen and "%" in chosen:
        try:
            known = _read(texts, (re.sub(r"[T ]%[HI].*", "", chosen),), known)
        except (ValueError, re.error) as error:
            raise table.ledger.error(f"{chosen!r} is not a date format: {error}") from None
    worded = _WORDED if re.search("[a-z]", "".join(words)) else ()
    known = _read(words, ("%Y %m %d", *worded), known)

    bare = np.isnat(known) & np.array(
        [bool(re.fullmatch(r"\d{1,5}([.,]\d+)?", t)) for t in texts], bool
    )
    if chosen in _ORIGINS:
        serials = np.array([int(words[i].split()[0]) for i in np.flatnonzero(bare)], "m8[D]")
        known[bare] = np.datetime64(_ORIGINS[chosen]) + serials
        table.ledger.count(bare[inverse].sum(), "kept, with a spreadsheet's day number as the date")
    else:
        table.refuse(
            bare[inverse],
            column,
            f"is a bare number, not a date. For a spreadsheet's day numbers, set "
            f"{advice('dates=excel')}; for years, {advice('dates=%Y')}.",
        )

    orders = [chosen] if chosen in _ORDERS else ["day-first", "month-first"]
    if not chosen and any(re.fullmatch(r"\d\d-\d\d-\d\d", text) for text in texts):
        orders.append("year-first")
    readings = {order: _read(words, _ORDERS[order], known) for order in orders}
    unread = {order: np.isnat(reading)[inverse] for order, reading in readings.items()}
    best, *others = sorted(orders, key=lambda order: unread[order].sum())
    table.refuse(
        np.all(list(unread.values()), axis=0),
        column,
        f"is not a {f'{chosen} ' if chosen in _ORDERS else ''}date that exists. Write it like "
        f"2024-01-31, or give its form with {advice('dates=%d/%m/%Y')} or the like.",
    )
    table.refuse(
        unread[best],
        column,
        f"conflicts with the other dates, which are {best}. Write them all in one order.",
    )
    for other in others:
        if not unread[other].any():
            table.refuse(
                (readings[other] != readings[best])[inverse],
                column,
                f"may be a {best} or a {other} date, and no other row settles the order. "
                f"Say which with {advice(f'dates={best}', f'dates={other}')}.",
            )
    if np.isnat(known).any():
        table.ledger.note(f"dates read {best}")
    return readings[best][inverse].astype("datetime64[s]")
