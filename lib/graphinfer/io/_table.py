"""From a grid to a table: the roles of its columns, and its rows of data."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphinfer._arguments import some, suggestion
from graphinfer.io._grid import FOOTNOTE, Grid
from graphinfer.io._headers import (
    HEADER_ROWS,
    NUMERAL,
    TOTAL,
    Schema,
    below_titles,
    candidates,
    find_header,
    named,
    plain,
    starts_with_header,
)
from graphinfer.io._options import SETTINGS, Options


class Table:
    """The rows of data under a header, with the user's filters applied.

    ``header`` is the row of names (-1 for the last comment), or None if there is none and the data
    begin at ``start``. ``positions`` gives the columns of roles that no name or option settles.
    """

    def __init__(
        self,
        grid: Grid,
        schema: Schema,
        options: Options,
        header: int | None,
        *,
        start: int = 0,
        positions: Mapping[str, int] | None = None,
    ) -> None:
        self.options, self.ledger = options, grid.ledger
        if header is None:
            self.names = [f"column {j + 1}" for j in range(grid.codes.shape[1])]
        else:
            self.names, start = grid.row(header) if header >= 0 else list(grid.comment), header + 1
        if titles := start - (header is not None and header >= 0):
            above = grid.lines[titles] - 1
            self.ledger.count(above, "skipped: rows above the table")
        self.grid = grid.rows(slice(start, None))
        self._align()
        self._assign(schema, positions or {}, grid.lines[max(start - 1, 0)])
        self.ledger.count(len(self), "read")
        required = [self.roles[role] for role in schema.required]
        if header is not None:
            self._drop_repeats(required[0])
        if not self.grid.codes.all() or (len(self) and FOOTNOTE.match(self.grid.row(-1)[0])):
            self._drop_remarks(required)
        self._drop_totals(required)
        self.filtered = {self._filter(*key, values) for key, values in options.filters.items()}

    @classmethod
    def with_header(cls, grid: Grid, schema: Schema, options: Options) -> "Table":
        """Read a table whose columns must be named, in its header or by options."""
        if options.get("header") == "no":
            return cls(grid, schema, options, None, start=below_titles(grid))
        header = find_header(grid, schema, options)
        if header is None:  # Take the likeliest row, so that the error says what it lacks.
            rows = range(below_titles(grid), min(HEADER_ROWS, len(grid.lines)))
            header = max(rows, key=lambda i: len(candidates(grid.row(i)[:500], schema, options)))
            numbered = all(options.columns.get(role, "").isdecimal() for role in schema.required)
            if numbered and not starts_with_header(grid.rows(slice(header, None)), options):
                return cls(grid, schema, options, None, start=header)
        return cls(grid, schema, options, header)

    def __len__(self) -> int:
        return len(self.grid.lines)

    def codes(self, column: int) -> np.ndarray:
        return self.grid.codes[:, column]

    def distinct(self, column: int) -> tuple[np.ndarray, list[str]]:
        """Return a column's distinct texts, after each row's position among them."""
        inverse, codes = pd.factorize(self.codes(column))
        return inverse, self.grid.texts[codes].tolist()

    def spare(self) -> list[int]:
        """Return the named columns that have no role."""
        return [j for j, name in enumerate(self.names) if name and j not in self.roles.values()]

    def drop(self, rows: np.ndarray, what: str) -> None:
        if rows.any():
            self.ledger.count(rows.sum(), what)
            self.grid = self.grid.rows(~rows)

    def refuse(self, rows: np.ndarray, column: int, problem: str) -> None:
        """Stop at the first of the marked rows, if there is one."""
        if not rows.any():
            return
        at, others = rows.argmax(), int(rows.sum()) - 1
        value = self.grid.texts[self.grid.codes[at, column]]
        cell = repr(value[:80]) if value else "the blank cell"
        name = self.names[column]
        where = name if name == f"column {column + 1}" else f"column {name!r}"
        more = f" The same goes for {others:,} more row{'s' * (others > 1)}." if others else ""
        raise self.ledger.error(f"{cell} in {where} {problem}{more}", self.grid.lines[at])

    def _align(self) -> None:
        """Refuse cells beyond the header, unless R's row numbers have pushed every row along."""
        width = max(j for j, name in enumerate(self.names) if name or not j) + 1
        if self.grid.separator is None or width == len(self.names):
            return
        beyond = self.grid.codes[:, width:].any(axis=1)
        if not beyond.any():
            return
        numbers = self.grid.texts[self.codes(0)].tolist()
        if len(self.names) == width + 1 and beyond.mean() > 0.5:
            if numbers == [str(i + 1) for i in range(len(self))]:
                self.names = ["", *self.names[:-1]]
                return
        at = beyond.argmax()
        raise self.ledger.error(
            f"the row {some(filter(None, self.grid.row(at)), 8)} has more cells than the header "
            "has names. Name every column, and put quotes round any value that holds the "
            f"separator. If the separator is wrong, set {self.options.advice('separator=NAME')}.",
            self.grid.lines[at],
        )

    def _assign(self, schema: Schema, positions: Mapping[str, int], line: int) -> None:
        self.candidates = candidates(self.names, schema, self.options)
        self.roles = {role: columns[0] for role, columns in self.candidates.items()}
        for role, column in positions.items():
            if role not in (*self.roles, *self.options.columns):
                if column < len(self.names) and column not in self.roles.values():
                    self.roles[role] = column
        faults = {}
        for role in schema.names:
            wanted, columns = self.options.columns.get(role), self.candidates.get(role, [])
            if role not in self.roles and wanted and wanted.lower() != "none":
                faults[role] = f"there is no column {wanted!r}.{suggestion(wanted, self.names)}"
            elif role not in self.roles and role in schema.required:
                faults[role] = f"there is no {role} column."
            elif len(columns) > 1 and self._rivals(role, columns):
                rivals = some(self.names[j] for j in columns)
                faults[role] = f"{rivals} could each be the {role} column."
        if faults:
            first, *others = faults.values()
            problems = " ".join([first, *(text[0].upper() + text[1:] for text in others)])
            advice = self.options.advice(*(f"{role}=COLUMN" for role in faults), joint="and")
            raise self.ledger.error(
                f"{problems} The columns are {some(filter(None, self.names), 12)}. "
                f"Give {'each' if others else 'its'} name or number with {advice}.",
                line,
            )
        if len(set(self.roles.values())) < len(self.roles):
            raise self.ledger.error(f"one column is given two roles, among {some(self.roles)}.")

    def _rivals(self, role: str, columns: list[int]) -> bool:
        """A role's own name wins, and so does the best name of an id, which is checked later."""
        best, second = (plain(self.names[j]) for j in columns[:2])
        return best == second or not (best == plain(role) or role in ("id", "farm", "type"))

    def describe(self, *, spare: bool = True) -> None:
        """Note which columns were used, where that is not plain from their names."""
        roles = [
            f"{role} = {self.names[j] or 'first column'}"
            for role, j in sorted(self.roles.items(), key=lambda item: item[1])
            if plain(self.names[j]) != plain(role)
        ]
        if roles:
            self.ledger.note(f"columns: {', '.join(roles)}")
        if spare and (unused := [self.names[j] for j in self.spare() if j not in self.filtered]):
            self.ledger.note(f"columns not used: {some(unused, 12)}")

    def _drop_repeats(self, column: int) -> None:
        """Drop the header where it comes again, as it does in files joined end to end."""
        texts = self.grid.texts
        again = np.flatnonzero(self.codes(column) == (texts == self.names[column]).argmax())
        if len(again):
            repeats = np.zeros(len(self), bool)
            repeats[again] = (texts[self.grid.codes[again]] == self.names).all(axis=1)
            self.drop(repeats, "dropped: repeats of the header")

    def _drop_remarks(self, required: list[int]) -> None:
        """Drop a row of units under the header, and footnotes."""
        if not self.grid.codes[0, required].any():
            if not re.search(r"\d", "".join(self.grid.row(0))):
                self.drop(np.arange(len(self)) == 0, "dropped: units under the header")
        codes, texts = self.grid.codes, self.grid.texts
        notes, end = np.zeros(len(self), bool), len(self)
        while end > 1 and codes.shape[1] > 1:
            code, *others = codes[end - 1]
            # A short text, or one that other rows use, is an id in a faulty row.
            remark = not any(others) and re.search(r":\s|\s\S+\s", texts[code])
            if not FOOTNOTE.match(texts[code]):  # The separator may have split such a line.
                if not remark or (codes[:, required] == code).sum() > 1:
                    break
            end -= 1
        # Where a lone id is a whole row, only a gap sets a footnote apart from a long name.
        if end < len(self) and (len(required) > 1 or np.diff(self.grid.lines)[end - 1] > 1):
            notes[end:] = True
        self.drop(notes, "dropped: notes under the table")

    def _drop_totals(self, required: list[int]) -> None:
        """Drop the rows labelled as totals: those that lack an id, and the last one."""
        keys, totals = self.grid.codes[:, required], np.zeros(len(self), bool)
        if not keys.all():
            for at in np.flatnonzero(~keys.all(axis=1))[-10_000:]:
                totals[at] = bool(TOTAL.fullmatch(next(filter(None, self.grid.row(at)))))
        if len(self) > 1:
            label, *sums = filter(None, self.grid.row(-1))  # "Total Pork Ltd" is a farm.
            if TOTAL.fullmatch(label) and re.search(r"(?i)(totals?|sum)(\W*| *\(.*)$", label):
                fresh = not np.isin(keys[-1], keys[:-1]).any()
                totals[-1] |= fresh and any(map(NUMERAL.fullmatch, sums))
        self.drop(totals, "dropped: total rows")

    def _filter(self, verb: str, name: str, values: list[str]) -> int:
        column = named(self.names, name)
        if column is None:
            raise self.ledger.error(
                f"{name!r} is neither a read option nor one of the columns {some(self.names, 12)}."
                + suggestion(name, [*self.names, *SETTINGS, *self.roles])
            )
        inverse, texts = self.distinct(column)
        wanted = {value.casefold() for value in values}
        listed = np.array([text.casefold() in wanted for text in texts], bool)
        if verb == "keep" and texts and not listed.any():
            raise self.ledger.error(
                f"no row has {some(values)} in column {name!r}, which holds {some(texts)}. Correct "
                f"the filter or, if no row should be left, use "
                f"{self.options.advice(f'drop.{name}={texts[0]}')}."
            )
        out = listed if verb == "drop" else ~listed
        gone = some(np.array(texts, object)[out])
        self.drop(out[inverse], f"dropped: filtered out, as {self.names[column]} is {gone}")
        return column
