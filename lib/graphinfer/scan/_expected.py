"""Expected counts of farms, allowing for herd size, farm type and period."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from graphinfer._arguments import choice, some
from graphinfer.scan._farm_tables import numbers, refuse

ADJUSTMENTS = ("herd_size", "type", "period")


def _adjustments(adjust: Collection[str] | None, farms: pd.DataFrame) -> list[str]:
    """Return what to allow for: what was asked, or else everything that the farm table has."""
    available = [a for a in ADJUSTMENTS if a == "period" or (a in farms and farms[a].notna().any())]
    asked = available if adjust is None else [adjust] if isinstance(adjust, str) else list(adjust)
    for name in asked:
        if choice("Each entry of adjust", name, ADJUSTMENTS) not in available:
            raise ValueError(f"adjust asks for {name!r}, but farms has no values in such a column.")
    return asked


def expected_counts(
    observed: np.ndarray, farms: pd.DataFrame, adjust: Collection[str] | None, notes: list[str]
) -> np.ndarray:
    """Fit herd size times a type's factor times a period's factor, by period and farm.

    Every farm is in every period, so the Poisson fit has a closed form: share each type's cases
    among its farms by herd size, and each farm's share among the periods by their totals.
    """
    adjusted, totals = _adjustments(adjust, farms), observed.sum(axis=0)
    herd, kinds = np.ones(len(farms)), np.zeros(len(farms), np.int64)
    if "herd_size" in adjusted:
        column = farms["herd_size"]
        herd = numbers(column, "farms")
        way_out = "(fill it in, or leave 'herd_size' out of adjust)"
        refuse(np.isnan(herd), column, "farms", f"is missing {way_out}")
        refuse(herd < 0, column, "farms", "is negative")
        refuse((herd == 0) & (totals > 0), column, "farms", f"is 0 at a farm with cases {way_out}")
    if "type" in adjusted:
        # "Sow" and "sow " are one type.
        names = farms["type"].astype("string").str.strip().str.casefold().fillna("")
        kinds = pd.factorize(names)[0]
        if len(untyped := farms.index[names == ""]):
            notes.append(f"Farms with no type, which form a type of their own: {some(untyped)}.")
        alone = (np.bincount(kinds)[kinds] == 1) & (totals > 0)
        if alone.any():
            notes.append(
                "Farms that are the only one of their type, so that their total is expected "
                f"however high it is: {some(farms.index[alone])}."
            )
    animals = np.bincount(kinds, herd)
    by_farm = herd * (np.bincount(kinds, totals) / np.where(animals > 0, animals, 1))[kinds]
    by_period = np.full(len(observed), 1 / len(observed))
    if "period" in adjusted and totals.any():
        by_period = observed.sum(axis=1) / totals.sum()
    return np.outer(by_period, by_farm)
