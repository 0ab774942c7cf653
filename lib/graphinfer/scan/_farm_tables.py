"""Checks on the farm, shipment and case tables, which refuse whatever would be miscounted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphinfer._arguments import some, suggestion

_NAMES = "farm herd_size type latitude longitude x y date source target head cases".split()


def checked(table: Any, name: str, columns: Sequence[str]) -> pd.DataFrame:
    """Return a table with each of these columns, once. "Herd size" is read as herd_size."""
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"{name} must be a pandas DataFrame, not {type(table).__name__}.")
    plain = {column: "_".join(str(column).lower().split()) for column in table}
    table = table.rename(columns={c: p for c, p in plain.items() if p in _NAMES and p not in table})
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()]
        raise ValueError(f"{name} has more than one column named {some(repeated)}.")
    for column in columns:
        if column not in table:
            raise ValueError(
                f"{name} needs a column {column!r}, and has {some(table.columns, 10) or 'none'}."
                f"{suggestion(column, table.columns)}"
            )
    return table


def refuse(wrong: Any, column: pd.Series, name: str, problem: str) -> None:
    """Raise an error that names the rows where ``wrong`` holds, if there are any."""
    rows = column[np.asarray(wrong, bool)]
    if len(rows):
        raise ValueError(
            f"In {name}, {column.name!r} {problem}: {some(rows.unique())} "
            f"(row{'s' if len(rows) > 1 else ''} {some(rows.index)})."
        )


def ids(column: pd.Series, name: str) -> pd.Series:
    """Return farm ids as text. Whole numbers are written out, and nothing else is changed."""
    refuse(column.isna(), column, name, "is missing")
    if pd.api.types.is_float_dtype(column):
        refuse(column % 1 != 0, column, name, "must be text or whole numbers")
        column = column.astype(np.int64)
    text = column.astype(str)
    refuse(text == "", column, name, "is missing")
    return text


def positions(column: pd.Series, name: str, farms: pd.Index) -> np.ndarray:
    """Return where each id stands in the farm table, refusing those that are not in it."""
    text = ids(column, name)
    found = farms.get_indexer(text)
    if (found < 0).any():
        first = text[found < 0].iloc[0]
        alike = farms[farms.str.strip().str.lstrip("0").str.lower() == _bare(first)]
        hint = f" (is {first!r} meant to be {alike[0]!r}? Keep ids as text)" if len(alike) else ""
        refuse(found < 0, text, name, f"has farms that are not in the farm table{hint}")
    return found


def _bare(farm: str) -> str:
    return farm.strip().lstrip("0").lower()


def numbers(column: pd.Series, name: str) -> np.ndarray:
    """Return a column of numbers, with NaN where one is missing. Text is never guessed at."""
    if not pd.api.types.is_numeric_dtype(column):
        textual = column.map(lambda value: isinstance(value, str))
        refuse(textual, column, name, "must hold numbers, not text")
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    refuse(~np.isfinite(values) & column.notna(), column, name, "must hold finite numbers")
    return values


def counts(column: pd.Series, name: str) -> np.ndarray:
    """Return a column of whole numbers of at least 0."""
    values = numbers(column, name)
    refuse(np.isnan(values), column, name, "is missing, which is not the same as 0")
    refuse(values < 0, column, name, "is negative")
    refuse(values % 1 != 0, column, name, "is not whole (is the point a thousands mark?)")
    refuse(values > 1e12, column, name, "is too large for a count")
    return values.astype(np.int64)


def days(column: pd.Series, name: str) -> np.ndarray:
    """Return local calendar days, from dates or from text in the one unambiguous spelling."""
    refuse(column.isna(), column, name, "is missing")
    if pd.api.types.is_datetime64_any_dtype(column):
        dates = column.dt.tz_localize(None)
    else:
        which, spellings = pd.factorize(column.astype(str))
        day = spellings.str.extract(r"^\s*(\d{4}-\d\d?-\d\d?)(?:[ T]|$)")[0]
        dates = pd.to_datetime(day, format="%Y-%m-%d", errors="coerce").iloc[which]
        refuse(dates.isna(), column, name, "must be a real date, written as 2021-03-31")
    return dates.to_numpy().astype("datetime64[D]")


def farm_table(farms: Any) -> pd.DataFrame:
    """Return the farm table indexed by id, with rows that are exact repeats merged."""
    farms = checked(farms, "farms", ["farm"])
    if farms.empty:
        raise ValueError("farms has no rows.")
    farms = farms.assign(farm=ids(farms["farm"], "farms"))
    if farms["farm"].duplicated().any():
        farms = farms.drop_duplicates()
        twice = farms["farm"].duplicated(keep=False)
        refuse(twice, farms["farm"], "farms", "lists a farm twice, with different details")
    return farms.set_index("farm")
