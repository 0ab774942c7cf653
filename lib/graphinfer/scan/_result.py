"""The result of a scan, and what it says in words."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from textwrap import fill

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._arguments import integer
from graphinfer.scan._clusters import disjoint, overlapping, pick, tables
from graphinfer.scan._counts import Counts

#: From the numbers of some windows to a row of flags over the nodes for each.
Membership = Callable[[np.ndarray], sparse.csr_array]
_HYPOTHESES = {
    "permutation": "locations may differ in risk, but those of similar size are exchangeable, so "
    "high counts do not gather among neighbours",
    "poisson": "the counts are independent Poisson variables with the expected means, so no "
    "location has any extra risk",
}
_PROCEDURES = {"fdr": "Benjamini-Hochberg", "fdr_by": "Benjamini-Yekutieli"}


@dataclass(frozen=True, repr=False, eq=False)
class Hotspots:
    """What `hotspots` or `circular` found. Printing it gives the verdict in words.

    Attributes
    ----------
    statistic : float
        The largest König statistic of a ball, or the largest log likelihood ratio of a circle.
    pvalue : float
        The p-value of the global test, of no hotspot anywhere.
    null_distribution : numpy.ndarray
        The statistic in each resample. It is empty after a Bonferroni test.
    regions : pandas.DataFrame
        One row for each ball, strongest first: ``centre``, ``radius``, ``size``, ``cases``,
        ``expected``, ``log_pvalue`` (the natural log of the ball's own, uncorrected p-value),
        ``rejected``, ``statistic``, ``adjusted_pvalue`` and ``cluster`` (0 for none).
    clusters : pandas.DataFrame
        Rejected balls that overlap, joined and ranked from 1: the ``centre``, ``radius`` and
        ``adjusted_pvalue`` of the strongest, the number of ``windows`` joined, and the ``size``,
        ``cases``, ``expected`` and ``members`` of their union. Clusters are an aid to reading.
    flagged : pandas.DataFrame
        The nodes of the clusters, by cluster and then by their own König ``statistic``. No error
        rate is controlled for them.
    dispersion : float
        Pearson's chi-square over its degrees of freedom. It is near 1 for Poisson counts.
    null, control, alpha
        The null hypothesis, the error rate that ``rejected`` controls, and its level.
    window : str
        "ball" or "circle".
    """

    statistic: float
    pvalue: float
    null_distribution: np.ndarray
    regions: pd.DataFrame
    clusters: pd.DataFrame
    flagged: pd.DataFrame
    dispersion: float
    null: str
    control: str
    alpha: float
    window: str
    _members: Callable[[int], list[Hashable]] = field(repr=False)

    def members(self, row: int = 0) -> list[Hashable]:
        """Return the nodes of one row of ``regions``, from the centre outwards."""
        return self._members(integer("row", row, 0, len(self.regions) - 1))

    @property
    def hypothesis(self) -> str:
        """The null hypothesis, in words."""
        return _HYPOTHESES[self.null]

    @property
    def guarantee(self) -> str:
        """What is controlled and what is not, in words."""
        window, level = self.window, f"{100 * self.alpha:.3g}%"
        if self.control == "fwer":
            text = f"Family-wise control: the chance of any false {window} is held to {level}."
        else:
            text = (
                f"False-discovery control ({_PROCEDURES[self.control]}): the expected share of "
                f"false {window}s among those rejected is held to {level}."
            )
        true = "has a raised rate" if self.null == "poisson" else "is part of a real hotspot"
        text += (
            f" A {window} is false only if none of its nodes {true}. This controls "
            f"{window}s, not nodes or clusters: a true {window} may hold many ordinary nodes."
        )
        if self.null == "poisson":
            return f"{text} It holds only if the counts are Poisson."
        if self.control == "fwer":
            return (
                f"{text} The level is exact under the null hypothesis. Beside a real hotspot it "
                "rests on simulations, not on a proof."
            )
        least = ceil(len(self.regions) / self.alpha / (1 + len(self.null_distribution)) - 1e-9)
        few = f" So few resamples cannot reject fewer than {least:,} balls." if least > 1 else ""
        return f"{text} For permutation p-values this rests on simulations, not on a proof.{few}"

    def __repr__(self) -> str:
        resamples = len(self.null_distribution)
        how = f"{resamples:,} resamples" if resamples else "Bonferroni"
        verdict = "Rejected" if self.pvalue <= self.alpha else "Not rejected"
        name = "König statistic" if self.window == "ball" else "log likelihood ratio"
        spread = "undefined" if np.isnan(self.dispersion) else f"{self.dispersion:.2f}"
        lines = [
            f"Null hypothesis ({self.null}): {self.hypothesis}.",
            f"{verdict} at level {self.alpha:g}: largest {name} {self.statistic:.2f}, "
            f"p = {self.pvalue:.3g} ({how}).",
            f"{self.window.capitalize()}s rejected: {self.regions['rejected'].sum():,} of "
            f"{len(self.regions):,}. Clusters: {len(self.clusters):,}.",
            self.guarantee,
            f"Dispersion: {spread} (Poisson counts give about 1).",
        ]
        if self.null == "poisson" and self.dispersion > 1.1:
            remedy = "null='permutation'" if self.window == "ball" else "hotspots on a graph"
            lines[-1] += (
                " Locations that merely differ in risk can cause these alarms. To ask whether "
                f"high counts gather, use {remedy}."
            )
        return "\n".join(fill(line, 88, subsequent_indent="  ") for line in lines)


@dataclass(frozen=True)
class Tested:
    """The outcome of testing every window, before it is ranked and labelled."""

    columns: dict[str, np.ndarray]  # Those of `Hotspots.regions`, with centres by position.
    pvalue: float
    maxima: np.ndarray
    null: str
    control: str
    alpha: float

    @property
    def rejected(self) -> np.ndarray:
        return self.columns["adjusted_pvalue"] <= self.alpha * (1 + 1e-12)


def assemble(counts: Counts, tested: Tested, membership: Membership, window: str) -> Hotspots:
    """Rank the windows, and group those that are rejected."""
    columns, labels = tested.columns | {"rejected": tested.rejected}, counts.nodes.labels
    by_tail = tested.null == "poisson" and (tested.control != "fwer" or not len(tested.maxima))
    weakness = columns["log_pvalue"] if by_tail else -columns["statistic"]
    order = np.lexsort((weakness, columns["adjusted_pvalue"]))
    ranked = {name: values[order] for name, values in columns.items()}
    ranked["centre"] = pick(labels, ranked["centre"])
    rejected = membership(order[ranked["rejected"]])
    number = (overlapping if window == "ball" and rejected.nnz else disjoint)(rejected)
    ranked["cluster"] = np.pad(number, (0, len(order) - len(number)))
    names = (
        "centre radius size cases expected log_pvalue rejected statistic adjusted_pvalue cluster"
    )
    regions = pd.DataFrame({name: ranked[name] for name in names.split()}, copy=False)
    return Hotspots(
        float(columns["statistic"].max()),
        tested.pvalue,
        tested.maxima,
        regions,
        *tables(counts, regions, rejected, number),
        counts.dispersion(),
        tested.null,
        tested.control,
        tested.alpha,
        window,
        partial(_members, labels, membership, order),  # Unlike a closure, this can be pickled.
    )


def _members(
    labels: Sequence[Hashable], membership: Membership, order: np.ndarray, row: int
) -> list[Hashable]:
    return [labels[i] for i in membership(order[row : row + 1]).indices]
