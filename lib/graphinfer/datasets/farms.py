"""A synthetic pig-farm system, in place of the dissertation's proprietary data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from graphinfer._resampling import Seed, generator

FIRST_YEAR, YEARS, FARMS, COMPANIES = 2005, 8, 204, 6
LINKS, RECORDS, HEAVIEST = 937, 38_792, 15_000  # Links in each year; records and head in all.
CLOSE, CLOSE_AND_TRADING, MILE_KM = 43, 9, 1.609

# For each type: its farms, its median herd, and how many customers it has, in relative terms.
TYPES = {
    "sow": (24, 2400, 9.0),
    "nursery": (42, 3000, 10.0),
    "finisher": (96, 2000, 1.0),
    "wean-to-finish": (36, 2400, 1.5),
    "boar": (6, 200, 5.0),
}
# How readily each type (row) ships to each type (column). Pigs mostly move down the list.
FLOW = np.array(
    [
        [1.0, 30.0, 1.0, 15.0, 0.5],
        [1.0, 1.0, 20.0, 2.0, 0.2],
        [3.0, 1.0, 3.0, 1.0, 0.5],
        [3.0, 1.0, 5.0, 1.0, 0.5],
        [30.0, 0.2, 0.2, 0.2, 1.0],
    ]
)
BUSIEST = 37  # The mean number of customers of the busiest farm.
RISK_SIGMA, BACKGROUND, TRANSMISSION, RECOVERY = 2.8, 0.2, 2.0, 3.0  # Rates are per year.


@dataclass(frozen=True, repr=False, eq=False)
class PigFarms:
    """The result of `pig_farms`. Every farm, place, shipment and case is invented.

    Attributes
    ----------
    farms : pandas.DataFrame
        ``farm``, ``type``, ``latitude``, ``longitude`` and ``herd_size``.
    shipments : pandas.DataFrame
        ``date``, ``source``, ``target`` and ``head``.
    cases : pandas.DataFrame
        ``farm``, ``date`` and ``cases``, with a row for each case.
    risk : pandas.Series
        Each farm's true relative risk, which an analyst would not know.
    """

    farms: pd.DataFrame
    shipments: pd.DataFrame
    cases: pd.DataFrame
    risk: pd.Series

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """The dissertation's summaries beside this system's, and which were calibrated to."""
        from graphinfer.scan.farms import farm_network

        network = farm_network(self.farms, self.shipments, self.cases, airborne_km=MILE_KM)
        graphs = list(network.slices.values())
        head = np.array([h for graph in graphs for _, _, h in graph.edges(data="head") if h])
        degrees = np.array([[degree for _, degree in graph.out_degree] for graph in graphs])
        degrees[:-1] += 1  # The edge to the same farm in the next year.
        totals = network.cases.groupby("farm").sum()
        rows = [
            ("farms", 204, len(totals), True),
            ("years", 8, len(graphs), True),
            ("shipment records", 38_792, len(self.shipments), True),
            ("yearly head on a link, mean", 2442, head.mean(), True),
            ("yearly head on a link, median", 1995, np.median(head), True),
            ("yearly head on a link, largest", 15_000, head.max(), True),
            ("yearly head, mean over all pairs", 55, head.sum() / degrees.size / len(totals), True),
            ("pairs within a mile", 43, len(network.close_pairs), True),
            ("pairs within a mile that trade", 9, network.close_pairs["trading"].sum(), True),
            ("out-degree, largest", 47, degrees.max(), True),
            ("cases on a farm, mean", 1.12, totals.mean(), True),
            ("cases on a farm, median", 0, totals.median(), True),
            ("cases on a farm, largest", 25, totals.max(), True),
            ("farms with more than 3 cases", 21, (totals > 3).sum(), True),
            ("cases in all", 381, totals.sum(), False),
            ("pigs moved, in millions", 11, head.sum() / 1e6, False),
            ("out-degree, mean (section 3.3.3)", 8.6, degrees.mean(), False),
            ("out-degree, mean (section 3.4.3)", 5.3, degrees.mean(), False),
        ]
        columns = ["summary", "published", "synthetic", "calibrated"]
        return pd.DataFrame(rows, columns=columns).set_index("summary")

    def __repr__(self) -> str:
        return (
            f"Synthetic pig farms: {len(self.farms):,} farms, {len(self.shipments):,} shipments "
            f"and {len(self.cases):,} cases."
        )


def pig_farms(*, rng: Seed = 1) -> PigFarms:
    """Generate a synthetic system of 204 pig farms, with shipments and cases from 2005 to 2012.

    Six companies share one region. Their farms ship mostly within the company, from sow farms to
    nurseries to finishers, and keep most of their customers from year to year. Cases come from an
    SIS epidemic along shipments and through the air, with a recovery rate of 3 a year, a
    background rate of 0.2, a transmission rate of 2 on the heaviest link, and a very uneven hidden
    risk for each farm. That risk is highest in one company and grows with herd size, so cases
    gather in the trade network and not on the map. This is planted, and says nothing of real farms.

    The published summaries contradict each other: 381 cases on 204 farms is no mean of 1.12, and
    the yearly head counts on links add up to 18 million pigs, not 11. The system is calibrated to
    the mean of 1.12 and to the head counts on links, which agree with the most other summaries.
    ``comparison`` lists them all. Those of the cases vary with the seed, and are met on average.

    Parameters
    ----------
    rng : int or numpy.random.Generator
        The seed. The default gives the same system every time.

    Returns
    -------
    PigFarms

    Examples
    --------
    >>> import graphinfer as gi
    >>> data = gi.datasets.pig_farms(rng=1)
    >>> network = gi.scan.farm_network(data.farms, data.shipments, data.cases, airborne_km=1.609)
    >>> len(network.farms), len(network.slices), len(network.close_pairs)
    (204, 8, 43)
    """
    random = generator(rng)
    counts, herds, _ = np.array(list(TYPES.values())).T
    kind = np.repeat(np.arange(len(TYPES)), counts.astype(int))
    company = np.arange(FARMS) % COMPANIES
    size = random.normal(size=FARMS)
    head = _yearly_head(kind, company, random)
    latitude, longitude, close = _places(head.sum(axis=0) > 0, random)
    risk = _risk(3.5 * (company == 0) + 0.4 * size + random.normal(size=FARMS))
    names = np.array([f"F{i + 1:03}" for i in range(FARMS)], object)
    farms = pd.DataFrame(
        {
            "farm": names,
            "type": np.array(list(TYPES), object)[kind],
            "latitude": latitude,
            "longitude": longitude,
            "herd_size": np.round(herds[kind] * np.exp(0.5 * size), -1).astype(np.int64),
        }
    )
    return PigFarms(
        farms,
        _shipments(head, names, random),
        _cases(head + 100 * close, risk, names, random),
        pd.Series(risk, pd.Index(farms["farm"]), name="risk"),
    )


def _yearly_head(kind: np.ndarray, company: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the head shipped, by year, source and target."""
    activity = np.array([row[2] for row in TYPES.values()])[kind] * random.gamma(3, size=FARMS)
    busiest = activity.argmax()
    activity[busiest] = 0
    activity = np.minimum(activity * (LINKS - BUSIEST) / activity.sum(), 0.8 * BUSIEST)
    activity[busiest] = BUSIEST
    # A farm's customers in a year are the first in its ranking, which changes a little each year.
    liking = np.log(FLOW[np.ix_(kind, kind)]) + 4.0 * np.equal.outer(company, company)
    liking += random.gumbel(size=liking.shape)
    np.fill_diagonal(liking, -np.inf)
    order = np.argsort(-liking - 0.5 * random.gumbel(size=(YEARS, FARMS, FARMS)), axis=2)
    customers = random.multinomial(LINKS, activity / activity.sum(), size=YEARS)
    linked = np.argsort(order, axis=2) < customers[:, :, None]
    head = np.zeros(linked.shape, np.int64)
    drawn = random.gamma(1.76, 2442 / 1.76, linked.sum())  # This shape has a median near 1,995.
    head[linked] = np.clip(np.round(drawn), 10, HEAVIEST)
    return head


def _places(ships: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Return latitudes, longitudes, and which pairs lie within a mile of each other."""
    # Farms take distinct cells of a 6 km grid, most of them near one of a few towns.
    cells = 6.0 * np.indices((40, 30)).reshape(2, -1).T
    towns = random.uniform([30, 30], [204, 144], size=(7, 2))
    pull = 0.01 + np.exp(-((cells[:, None] - towns) ** 2).sum(axis=2) / 500).sum(axis=1)
    km = cells[random.choice(len(cells), FARMS, replace=False, p=pull / pull.sum())]
    km += random.uniform(-1, 1, km.shape)
    close, free = np.zeros((FARMS, FARMS), bool), np.ones(FARMS, bool)
    for pair in range(CLOSE):
        eligible = ((ships | ships.T) == (pair < CLOSE_AND_TRADING)) & np.outer(free, free)
        i, j = divmod(random.choice(np.flatnonzero(np.triu(eligible, 1))), FARMS)
        angle = random.uniform(0, 2 * np.pi)
        km[j] = km[i] + random.uniform(0.4, 1.1) * np.array([np.cos(angle), np.sin(angle)])
        close[i, j] = close[j, i] = True
        free[[i, j]] = False
    latitude, longitude = 41.5 + km[:, 1] / 111.2, -95.0 + km[:, 0] / 82.2
    return latitude.round(4), longitude.round(4), close


def _risk(score: np.ndarray) -> np.ndarray:
    """Deal the quantiles of a lognormal distribution to farms in the order of a score; mean 1."""
    from scipy.special import ndtri

    ranks = np.argsort(np.argsort(score))
    risk = np.exp(RISK_SIGMA * ndtri((ranks + 0.5) / FARMS))
    return risk / risk.mean()


def _dates(first: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a random day in each of these years or months."""
    following = (first.astype(np.int64) + 1).astype(first.dtype)
    start, stop = first.astype("datetime64[D]"), following.astype("datetime64[D]")
    return (start + random.integers((stop - start).astype(int))).astype("datetime64[s]")


def _shipments(head: np.ndarray, names: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    """Split each link's yearly head into dated loads of equal size, more for a heavier link."""
    year, source, target = np.nonzero(head)
    total = head[year, source, target]
    loads = 1 + random.multinomial(RECORDS - len(total), total / total.sum())
    link = np.repeat(np.arange(len(total)), loads)
    turn = np.arange(RECORDS) - np.repeat(np.cumsum(loads) - loads, loads)
    table = {
        "date": _dates(np.datetime64(str(FIRST_YEAR)) + year[link], random),
        "source": names[source[link]],
        "target": names[target[link]],
        "head": (total[link] + turn) // loads[link],
    }
    return pd.DataFrame(table).sort_values("date", kind="stable", ignore_index=True)


def _cases(
    weights: np.ndarray, risk: np.ndarray, names: np.ndarray, random: np.random.Generator
) -> pd.DataFrame:
    """Run an epidemic from the ten riskiest farms, and date each case within its month."""
    from graphinfer.sis import simulate

    years = [sparse.csr_array(year) for year in weights]
    counts = simulate(
        [year for year in years for _ in range(12)],
        transmission=TRANSMISSION / weights.max(),
        recovery=RECOVERY,
        background=BACKGROUND,
        initial=np.argsort(risk)[-10:].tolist(),
        risk=dict(enumerate(risk)),
        duration=1 / 12,
        rng=random,
    ).cases[0]
    month, farm = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), FARMS)
    dates = _dates(np.datetime64(f"{FIRST_YEAR}-01") + month, random)
    table = pd.DataFrame({"farm": names[farm], "date": dates, "cases": 1})
    return table.sort_values("date", kind="stable", ignore_index=True)
