"""Delimited text: its encoding, its comment lines, its separator and its cells."""

import csv
import io
import re
from itertools import chain, islice, zip_longest

import numpy as np
import pandas as pd

from graphinfer.io._grid import FOOTNOTE, MAX_CELLS, MAX_ROWS, Grid, check_size, make_grid
from graphinfer.io._headers import HEADER_ROWS
from graphinfer.io._options import SEPARATORS, Options
from graphinfer.io._receipt import Ledger

SHORT = 50_000  # Fewer characters than this do not repay the start of pandas' parser.

_LINE = re.compile(r"^.*\S.*", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*(?:[#%](?![^\s#%])|```).*", re.MULTILINE)
_TAG = re.compile(r"^[^#%,;|\s]+[,;|\t ]+[#%]\w", re.MULTILINE)  # an id such as #topic
_TIGHT_COMMENT = re.compile(r"^[ \t]*[#%].*", re.MULTILINE)
_SPACED = re.compile(r"[^\s,;|]+[ \t]+[^\s,;|]+ +-?\d[\d.,]*")  # two ids and a weight
_CELL = re.compile(r'"[^"\n]*"|(?<=[;|\t]) *-?\d+,\d+(?= *(?:[;|\t]|$))', re.MULTILINE)


def decode(ledger: Ledger, raw: bytes, options: Options) -> str:
    """Return the text, with plain line ends."""
    from charset_normalizer import from_bytes

    check_size(ledger, max(raw.count(b"\n"), raw.count(b"\r")) - 100, MAX_ROWS, "rows")
    named = options.get("encoding")
    tried = [named] if named else ["utf_8", "utf_16", "cp1252"]
    # The first that fits, not the "best": scores prefer cp1252 for some valid UTF-8. So next to
    # nothing is scored, though the whole text must decode.
    fits = from_bytes(
        raw, steps=1, chunk_size=16, threshold=10, cp_isolation=tried, preemptive_behaviour=False
    )
    found = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
    if found is None:
        raise ledger.error(
            f"this is not text in the encoding {' or '.join(tried)}. Save it as CSV in UTF-8, or "
            f"name its encoding with {options.advice('encoding=NAME')}."
        )
    if found.encoding != "utf_8":
        ledger.note(f"text encoding: {found.encoding}")
    text = str(found).replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _sample(text: str) -> list[str]:
    """Return the first lines that are not blank."""
    return [found[0] for found in islice(_LINE.finditer(text), HEADER_ROWS + 10)]


def _separates(mark: str, lines: list[str]) -> bool:
    """Say whether enough lines hold a mark. One "Bo Ray, Jr." among names does not make a table."""
    held = [mark in line for line in lines]
    in_header = held[0] and mark != " " and f"{mark} " not in lines[0]
    return in_header or 2 * sum(held) > len(held) or all(held[-3:])  # Titles may be the most.


def _incidental(mark: str, lines: list[str]) -> bool:
    """Say whether a mark may belong to the title, or to the cells, of a table split at spaces."""
    if mark in lines[0]:
        return len(lines) > 1 and not any(mark in line for line in lines[1:])
    even = len({len(line.split()) for line in lines}) == 1
    return even and mark != "\t" and f"{mark} " not in lines[-1]


def _separator(ledger: Ledger, sample: list[str], options: Options, spaces: bool) -> str:
    """Return the separator. clevercsv chooses, unless there is only one candidate."""
    sample = [line for line in sample if not FOOTNOTE.match(line)] or sample
    text = _CELL.sub("x", "\n".join(sample))  # Quoted marks and decimal commas separate nothing.
    lines = [line.strip(" ") for line in text.split("\n")]
    marks = [mark for mark in ",;\t|" if mark in text and _separates(mark, lines)]
    throughout = [mark for mark in marks if all(mark in line for line in lines)]
    if len(throughout) == 1 and f"{throughout[0]} " not in lines[0]:
        marks = throughout  # The others are in the ids, since the header lacks them.
    if "\t" in marks and not re.search(r"[,;]\t|\t[,;|]", text):
        if _separates("\t", [line.strip() for line in lines]):
            marks = ["\t"]  # Ids and notes may hold bars or commas, but hardly tabs.
    if spaces and _separates(" ", lines) and all(_incidental(mark, lines) for mark in marks):
        marks.append(" ")
    mark = "".join(marks)
    if len(marks) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(line[:300] for line in sample), delimiters=marks)
        mark = (dialect and dialect.delimiter) or ""
    if spaces and mark not in ("", " "):
        spaced = [bool(_SPACED.fullmatch(line)) for line in lines if mark in line]
        if " " in marks or 2 * sum(spaced) > len(spaced):
            name = next(name for name in SEPARATORS if SEPARATORS[name] == mark)
            raise ledger.error(
                f"rows such as {sample[-1]!r} may be split at the spaces or at the {name}. "
                f"Say which with {options.advice('separator=space', f'separator={name}')}."
            )
    return mark


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True))


def text_grid(ledger: Ledger, text: str, options: Options, *, spaces: bool = True) -> Grid:
    """Split text into cells. Comment lines are blanked, so that rows keep their line numbers."""
    separator = SEPARATORS.get(options.get("separator") or "")
    if declared := re.match(r'"?sep=(.)"?.*', text):
        separator, text = separator or declared[1], text[declared.end() :]
    comments, comment = 0, ""
    marked = options.get("comments") != "no" and any(mark in text for mark in "#%`")
    tight = marked and not _TAG.search(text)  # whether "#word" starts a comment
    if tight:
        body = re.search(r"^[ \t]*[^#%`\s]", text, re.MULTILINE)
        top = text[: body.start()] if body else ""
        comment = top.rstrip().rpartition("\n")[2].lstrip("#% \t")
        blanked, comments = _TIGHT_COMMENT.subn("", top)
        text = blanked + text[len(top) :]
    if marked:
        text, more = _COMMENT.subn("", text)
        comments += more
    sample = _sample(text)
    if not sample:
        raise ledger.error("the file is empty. Export or save it again.")
    if separator is None:
        separator = _separator(ledger, sample, options, spaces)
    if separator == " ":
        text, comment = text.replace("\t", " "), comment.replace("\t", " ").strip()
        if tight:
            text, more = _TIGHT_COMMENT.subn("", text)
            text, comments = re.sub(r" #(?!\S).*", "", text), comments + more
    ledger.count(comments, "skipped: comment lines")

    try:
        cells, names = _cells(ledger, text, separator), _split([comment], separator)[0]
    except (pd.errors.ParserError, csv.Error) as error:
        raise _unsplittable(ledger, str(error), text) from None
    return make_grid(ledger, cells, separator=separator, comment=names)


def _cells(ledger: Ledger, text: str, separator: str) -> np.ndarray:
    """Split every line. Short cells stay fixed-width bytes, which saves making millions of strs."""
    short = len(text) <= SHORT
    lines = [*text.split("\n"), ""] if short else _sample(text)
    rows = _split(lines, separator)
    width = max(map(len, rows), default=1)
    check_size(ledger, width * text.count("\n"), MAX_CELLS, "cells")
    if short and len(rows) == len(lines):  # Then no quotation runs on, and the sample is the table.
        cells = np.fromiter(chain.from_iterable(zip_longest(*rows, fillvalue="")), object)
        return cells.reshape(-1, len(rows)).T[: -2 if text.endswith("\n") else -1]
    # The added line fixes the width, with a column to spare for a stray last separator.
    raw = ((separator or "\x1f").join("x" * (width + 1)) + "\n" + text).encode()

    def split(dtype: str) -> np.ndarray:
        frame = pd.read_csv(
            io.BytesIO(raw),
            sep={" ": r"\s+", "": "\x1f"}.get(separator, separator),
            header=None,
            dtype=dtype,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
        columns = [np.asarray(column, dtype)[1:] for _, column in frame.items()]
        return np.stack(columns if any(columns[-1].tolist()) else columns[:-1], axis=1)

    size = (max((len(cell.encode()) for row in rows for cell in row), default=0) + 10) // 8 * 8
    if size <= 32:
        cells = split(f"S{size}")
        if not cells.view(np.uint8)[:, size - 1 :: size].any():  # No cell was cut short.
            return cells
    return split("object")


def _unsplittable(ledger: Ledger, error: str, text: str) -> Exception:
    if found := re.search(r"in line (\d+), saw (\d+)", error):
        line = int(found[1]) - 1
        return ledger.error(
            f"the row {text.split(chr(10), line)[line - 1][:60]!r} has {found[2]} cells, more than "
            "the rows above. Put quotes round any value that holds the separator.",
            line,
        )
    if found := re.search(r"starting at row (\d+)", error):
        return ledger.error("a quotation mark is never closed. Close or remove it.", int(found[1]))
    return ledger.error(f"this is not a table ({error.strip()}). Save it as CSV.")
