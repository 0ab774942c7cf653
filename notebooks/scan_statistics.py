# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown] tags=["slide"]
# # Scan statistics
#
# A vet looks after 200 pig farms. Lorries move animals between them every day, and now and then
# a laboratory reports a virus on one. Some reports are bad luck. Others are an outbreak
# travelling along the trade routes. **Is there an outbreak, and which farms should she visit?**

# %% [markdown]
# The first question is *detection* and the second is *localisation*. A scan statistic answers both
# in the same way: add up the cases in every small neighbourhood of the network, and ask whether the
# most surprising total is more than chance would give. The difficulty is in the word "chance". We
# look in a thousand places at once, and farms differ in ways that we cannot see.
#
# This chapter follows chapter 3 of {cite:t}`shemetov2021`, which studies porcine reproductive and
# respiratory syndrome (PRRS). You need the Poisson distribution, likelihood ratios and p-values.
# The dissertation's farm records are private, so our farms are **synthetic**. Two real disease maps
# keep us honest.

# %% tags=["setup"]
from pathlib import Path
from typing import Literal

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd

import graphinfer as gi
from graphinfer import page, plots
from graphinfer.checks import scan as checks

page.setup()

# %% [markdown]
# The first six parameters drive the lesson. The rest belong to the section *Hotspots in the data*,
# which also takes your own files, and you can skip them for now.

# %% tags=["parameters"]
seed: int = 1  # Seed of every random stream [0, 4294967295]
radius: int = 1  # Hops from a ball's centre, on the maps and in the data analysis [1, 3]
alpha: float = 0.05  # Significance level [0.01, 0.2]
n_resamples: int = 999  # Resamples in each test of data [199, 19999]
n_runs: int = 100  # Simulated data sets for each error rate of the permutation test [20, 500]
tau: float = 2.0  # Transmission rate on the busiest link of the simulated epidemic [0.5, 4]
null: Literal["permutation", "poisson"] = "permutation"  # Null hypothesis of the data analysis
direction: Literal["out", "in", "both"] = "out"  # Follow links downstream, upstream or both ways
farms_file: Path | None = None  # Your farm table, or one workbook with all three tables
shipments_file: Path | None = None  # Your shipment table
cases_file: Path | None = None  # Your case table
period: Literal["year", "quarter", "month", "week"] = "year"  # Time slices of the farm records
airborne_km: float = 1.609  # Link farms that are this close [0, 10]
xy_unit: Literal["unknown", "m", "km"] = "unknown"  # Unit of the farms' x and y, if any
adjust: list[str] = ["herd_size", "type"]  # What a farm's expected cases allow for, if known
edges_file: Path | None = None  # Or your own network: edge list, matrix, GraphML or Pajek
nodes_file: Path | None = None  # Its node table, with the counts
cases_column: str = "cases"  # The node table's column of counts
population_column: str = ""  # Its column of sizes, if that is not named population
satscan_cases: Path | None = None  # Or your SaTScan case file
satscan_population: Path | None = None  # Its population file
satscan_coordinates: Path | None = None  # Its coordinate file
neighbours: int = 5  # Link each SaTScan location to this many nearest ones [1, 20]
read_options: list[str] = []  # How to read your files, such as ["cases.Result=positive"]

# %% [markdown]
# Here are the farms, drawn twice. The left panel is a map. The right panel forgets geography and
# pulls trading partners together, as if each link were a spring.

# %%
pigs = gi.datasets.pig_farms()
net = gi.scan.farm_network(pigs.farms, pigs.shipments, pigs.cases, airborne_km=1.609)
trade = nx.compose_all(list(net.slices.values()))  # every link of every year
totals = net.cases.groupby("farm").sum()

# %% tags=["hide-input", "slide"]
on_map = {farm: (row.longitude, row.latitude) for farm, row in net.farms.iterrows()}
sprung = nx.spring_layout(nx.Graph(trade), seed=0, weight=None)
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.9))
plots.scan.case_map(trade, on_map, totals, ax=left).set(xlabel="longitude", ylabel="latitude")
plots.scan.case_map(trade, sprung, totals, ax=right).set_axis_off()
left.set_title("By place")
right.set_title("By trade")
page.figure(
    fig,
    f"The {len(totals)} synthetic farms. A dot's area shows its cases over eight years, "
    f"{totals.sum()} in all. Large dots are scattered on the map and gather in the network.",
    alt="A map and a force layout of the same farms. Large dots gather only in the force layout.",
)

# %% tags=["remove-input"]
spots, tally = np.array(list(on_map.values())), totals[list(on_map)].to_numpy()
nearest = np.linalg.norm(spots[:, None] - spots, axis=2).argsort(axis=1)[:, 1:6]
alike = [
    np.corrcoef([(totals[u], totals[v]) for u, v in trade.edges], rowvar=False)[0, 1],
    np.corrcoef(tally.repeat(5), tally[nearest].ravel())[0, 1],
]
page.claim(
    "Figure 3.1",
    "Cases gather in the trade network, not on the map",
    printed="A core of high counts in the force layout",
    ours="We planted this. Counts have a correlation of {:.2f} between linked farms, and {:.2f} "
    "between a farm and its five nearest".format(*alike),
    status="reproduced on synthetic data" if alike[0] > alike[1] + 0.1 else "not reproducible",
)

# %% [markdown]
# ## Scoring a neighbourhood
#
# Why pool farms at all? Suppose that each of $k$ sites gives a standard normal reading, raised by
# $\mu$ in an outbreak. Their sum, divided by $\sqrt{k}$, is again a standard normal $Z$, but an
# outbreak raises it by $\mu\sqrt{k}$. The best test cuts halfway, and its false alarms and misses
# add up to $2P(Z > \mu\sqrt{k}/2)$. A rise that is hard to see at one site is plain in sixteen.

# %%
from scipy.special import ndtr

noise, error = np.random.default_rng([seed, 0]).normal(size=(20_000, 16)), {}
for k in (1, 16):
    quiet = noise[:, :k].sum(axis=1) / np.sqrt(k)
    rise = np.sqrt(k)  # with mu = 1
    simulated = np.mean(quiet > rise / 2) + np.mean(quiet + rise <= rise / 2)
    error[k] = simulated, 2 * ndtr(-rise / 2)  # ndtr is the normal distribution function
    print(f"k = {k}: simulated error {simulated:.3f}, formula {error[k][1]:.3f}")

# %% tags=["remove-input"]
page.claim(
    "Section 3.2.2",
    "The least error for one known cluster",
    printed=r"$2P(Z > \Lambda_K / 2)$",
    ours="At Λ = 4: simulated {:.3f}, formula {:.3f}".format(*error[16]),
    status="reproduced" if np.ptp(error[16]) < 0.01 else "not reproducible",
)

# %% [markdown]
# But which sites should we pool? On a map one would scan with circles. A network has no circles,
# but it has a distance: the number of links that you must follow.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Ball
# :label: scan-ball
#
# The ball $B(v, r)$ is the set of nodes that can be reached from $v$ in at most $r$ hops, $v$
# included. If edges have a direction, hops follow it: the ball is what $v$ could infect.
# ```

# %% [markdown]
# Take eight farms, each of which expects half a case. Farm A ships to B and C, and all three have
# had a bad year.

# %%
tiny = nx.DiGraph(["AB", "AC", "BC", "CD", "DE", "EF", "FG", "EH", "HG"])
tiny_cases = {"A": 2, "B": 3, "C": 2, "D": 0, "E": 1, "F": 0, "G": 0, "H": 1}
print("Cases in each ball of radius 1:", gi.scan.ball_sums(tiny, tiny_cases).astype(int).to_dict())

# %% tags=["hide-input", "slide"]
xy = [(0, 1), (0, 0), (1, 0.5), (2, 0.5), (3, 0.5), (4, 1), (5, 0.5), (4, 0)]
fig, ax = plt.subplots(figsize=(6, 1.9))
nx.draw(
    tiny,
    dict(zip(tiny, xy, strict=True)),
    ax=ax,
    labels={v: f"{v}: {tiny_cases[v]}" for v in tiny},
    node_color=[plots.ORANGE if v in "ABC" else "#DDDDDD" for v in tiny],
    node_size=900,
    font_size=10,
)
ax.margins(0.05, 0.15)
page.figure(
    fig,
    "Eight farms and their cases. The ball of radius 1 around A, in orange, holds 7.",
    alt="A directed graph of eight nodes, with A, B and C highlighted.",
)

# %% [markdown]
# The ball around A holds $N = 7$ cases where $E = 1.5$ were expected. To compare it with balls of
# other sizes we need a score. Suppose that counts are independent and Poisson, and that the rates
# inside the ball are multiplied by an unknown $\theta \ge 1$. The log likelihood ratio against
# $\theta = 1$ is $N \log\theta - (\theta - 1)E$, which is largest at $\theta = N/E$. Double
# that largest value and take its square root, and you have our score.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Scores of a ball
# :label: scan-koenig
#
# A ball with $N$ cases, where $E$ were expected, has the **König statistic**
#
# $$T = \sqrt{2\left[N \log\frac{N}{E} - N + E\right]} \quad\text{if } N > E,$$
#
# and $T = 0$ otherwise. Its **Poisson p-value** is $p = P(X \ge N)$ for $X \sim \text{Poisson}(E)$.
# ```

# %% [markdown]
# For large $E$ the statistic is close to $(N - E)/\sqrt{E}$, so read it as a z-score. The
# dissertation credits it to König, Munk and Werner. We compute both scores by hand, and then let
# the library do every ball.

# %%
N, E = 7, 1.5
T = np.sqrt(2 * (N * np.log(N / E) - N + E))
below = np.exp(-E) * np.cumprod([1, *(E / k for k in range(1, N))])  # P(X = 0), ..., P(X = 6)
print(f"By hand: T = {T:.3f}, log p = {np.log(1 - below.sum()):.3f}")

first = gi.scan.hotspots(tiny, tiny_cases, expected=0.5, null="poisson", rng=seed)
columns = ["centre", "size", "cases", "expected", "statistic", "log_pvalue"]
page.table(first.regions[columns].head(4), "The four strongest balls.", digits=4)

# %% [markdown]
# The library keeps p-values as natural logarithms, because in a large outbreak they can be smaller
# than the smallest number that a computer stores.
#
# ```{note}
# Three details differ from the printed chapter. Its likelihood ratio lacks "2 log" under the root,
# and its second formula for $T$ misplaces a bracket and puts the ball's size where $N$ belongs.
# Its statistic is also two-sided, so a large ball with *no* cases scores high. We want excesses.
# ```


# %% tags=["remove-input"]
def corrected(confirmed):
    """The status in the replication report of a claim whose repair this run should confirm."""
    return "corrected" if confirmed else "not reproducible"


def misprint(size, n, e):
    return np.sqrt(2 * size * (np.log(n / e) - 1) + e)


ratio = np.exp(5 * np.log(10) - 4.5)
page.say(
    f"For 5 cases on 10 nodes with $E = 0.5$, the statistic is {gi.scan.koenig(5, 0.5):.3f} and "
    f"the second printed formula gives {misprint(10, 5, 0.5):.3f}. An empty ball that expected 11 "
    f"cases has a two-sided score of {np.sqrt(22):.2f}, above our outbreak's {T:.2f}."
)
for about, printed, ours, confirmed in [
    (
        "Definition of the local statistic",
        "The root of the likelihood ratio",
        f"The root of twice its log: {np.sqrt(2 * np.log(ratio)):.3f}, not {np.sqrt(ratio):.1f}",
        np.isclose(np.sqrt(2 * np.log(ratio)), gi.scan.koenig(5, 0.5)),
    ),
    (
        "Second form of the König statistic",
        r"$\sqrt{2\lvert B\rvert(\log(N/E) - 1) + E}$",
        f"At N = 5, E = 0.5 it gives {misprint(10, 5, 0.5):.3f}, not {gi.scan.koenig(5, 0.5):.3f}",
        not np.isclose(misprint(10, 5, 0.5), gi.scan.koenig(5, 0.5)),
    ),
    (
        "The statistic rises with the count",
        "Monotone in $N$",
        f"Only if one-sided: N = 0, E = 11 scores {np.sqrt(22):.2f}",
        (np.diff(gi.scan.koenig(np.arange(30), 11)) >= 0).all(),
    ),
]:
    page.claim("Section 3.3.4", about, printed=printed, ours=ours, status=corrected(confirmed))
agrees = np.isclose(np.log(1 - below.sum()), first.regions["log_pvalue"][0])
page.claim(
    "Equation 3.1",
    "A ball's Poisson p-value",
    printed=r"$P(X \ge N)$",
    ours=f"Summed by hand and by the library: log p = {first.regions['log_pvalue'][0]:.3f}",
    status="reproduced" if agrees else "not reproducible",
)

# %% [markdown]
# ## Detection: what would chance give?
#
# Among a thousand balls, some will have $p < 0.001$ by luck. So we take the *largest* statistic
# over all balls, and ask how large that maximum tends to be when nothing is going on. We simulate
# $R$ data sets under a null hypothesis, scan each, and report
#
# $$p_{\text{global}} = \frac{1 + \#\{\text{simulated maxima} \ge \text{observed maximum}\}}{1+R}.$$
#
# If the null is true, the real data are just one more of the $R + 1$ sets, and are equally likely
# to hold any rank. The test therefore has its stated level, however much the balls overlap.
# Bonferroni's rule, the *smallest* p-value times the number of balls, needs no simulation, but is
# more cautious. Everything now rests on the null hypothesis, and there are two candidates.

# %% [markdown] tags=["slide"]
# **The Poisson null** says that every location has exactly its expected rate. We simulate it by
# drawing fresh counts. It asks: *is any place above its expectation?*
#
# **The permutation null** lets locations differ in risk, but says that their risks have nothing to
# do with the network. We simulate it by shuffling the locations over the graph. It asks: *do the
# high counts gather?*

# %% [markdown]
# In a shuffle, each location carries its cases and its expected cases with it, and trades places
# only with locations of similar size. These groups are called *strata*. They matter because big
# places have steadier rates than small ones, and often sit next to each other. The dissertation
# uses the Poisson null. The library's default is the permutation null, and we shall see why.
#
# ## Localisation: which balls?
#
# Each ball has a hypothesis of its own: none of its nodes has a raised rate. If we reject $D$ balls
# and $V$ of those rejections are false, there are two common ways to count the damage.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Error rates
# :label: scan-errors
#
# The **family-wise error rate** is $P(V \ge 1)$, the chance of any false rejection.
# The **false discovery rate** (FDR) is $\mathbb{E}[V / \max(D, 1)]$, the expected share of false
# ones. The FDR is never the larger, and with no outbreak anywhere the two are equal.
# ```

# %% [markdown]
# For family-wise control we reject each ball whose statistic would have been significant as the
# maximum. This is the default with permutations. Control of the FDR is more forgiving, so it finds
# more, and it is the default with the Poisson null.

# %% [markdown] tags=["slide"]
# ```{prf:algorithm} Benjamini and Hochberg (BH)
# :label: scan-bh
#
# Sort the $m$ p-values, $p_{(1)} \le \dots \le p_{(m)}$. Find the **largest** $k$ with
# $p_{(k)} \le \alpha k / m$. Reject the first $k$, the $k$-th included.
# ```

# %% [markdown]
# BH holds the FDR to $\alpha$ when the p-values are independent. Ours are not, since neighbouring
# balls share cases. The dissertation quotes two remedies from Benjamini and Yekutieli. Dividing
# $\alpha$ by $1 + 1/2 + \dots + 1/m$ (the BY rule) works under any dependence, at a price in power.
# And plain BH is still valid if the dependence is positive, in the following sense.
#
# ```{prf:definition} Positive regression dependence (PRDS)
# :label: scan-prds
#
# Call a set $U \subset [0, 1]^m$ *increasing* if raising any coordinate of a point in $U$ leaves it
# in $U$. The p-values are PRDS if, for every increasing $U$ and every $i$, the chance
# $P(\mathbf{p} \in U \mid p_i = u)$ does not fall as $u$ grows.
# ```
#
# In words: learning that one ball looks healthier never makes the others look sicker.

# %% [markdown] tags=["slide"]
# ```{prf:proposition} Balls are positively dependent
# :label: scan-proposition
#
# Let the counts at the nodes be independent and Poisson, and let the expected counts be fixed in
# advance. Then the Poisson p-values of any family of node sets are PRDS. So BH holds their FDR to
# $\alpha m_0 / m$, where $m_0$ of the $m$ sets have no raised rate.
# ```

# %% [markdown]
# ```{prf:proof}
# Fix a set $A$. Its p-value falls strictly as its count $N_A$ rises, so conditioning on one is
# conditioning on the other. Given $N_A = n$, the counts outside $A$ keep their law, by
# independence. The counts inside are those of $n$ cases dropped independently on the nodes of $A$,
# with chances proportional to their rates.
#
# To get a sample given $N_A = n + 1$, take a sample given $N_A = n$ and drop one more case. No
# set's count falls, so no p-value rises. If the new vector of p-values lies in an increasing set
# $U$, then so did the old one. Hence
# $P(\mathbf{p} \in U \mid N_A = n + 1) \le P(\mathbf{p} \in U \mid N_A = n)$, which is PRDS.
# ```
#
# The proof never uses the shape of the sets, so it covers unequal populations, and several radii at
# once. It does use independent Poisson counts with known means. It says nothing about a rate that
# was estimated from the same data, and nothing about counts that are not Poisson.
#
# ## Two real maps
#
# Our first data are cases of leukaemia in 281 census tracts of upstate New York, from 1978 to 1982.
# The second are sudden infant deaths in the 100 counties of North Carolina, from 1974 to 1984. Both
# come from the R package spData. Neighbouring areas are joined by an edge, and each area expects a
# share of the cases in proportion to its population, or its births. New York's counts are
# published with fractions, which we round down.

# %%
maps = {"New York": gi.datasets.ny_leukemia(), "North Carolina": gi.datasets.nc_sids()}
options = {"radius": radius, "alpha": alpha, "n_resamples": n_resamples, "rng": [seed, 1]}
scans = {
    (state, kind): gi.scan.hotspots(G, "cases", population="population", null=kind, **options)
    for state, G in maps.items()
    for kind in ("poisson", "permutation")
}
print(f"New York, radius = {radius}", scans["New York", "poisson"], sep="\n")

# %% tags=["hide-input", "slide"]
areas = {s: pd.DataFrame.from_dict(dict(G.nodes(data=True)), "index") for s, G in maps.items()}
fig, panels = plt.subplots(1, 2, figsize=(8, 3.8), width_ratios=[1, 1.9])
for ax, (state, table) in zip(panels, areas.items(), strict=True):
    places = dict(zip(table.index, table[["x", "y"]].to_numpy(), strict=True))
    hot = scans[state, "poisson"].flagged["node"]
    plots.scan.case_map(maps[state], places, table["cases"], flagged=hot, largest=60, ax=ax)
    ax.set(title=state, xlabel="east (km)", ylabel="north (km)")
ny, nc = (scans[state, "poisson"] for state in maps)
page.figure(
    fig,
    f"Red diamonds lie in a ball that BH rejects under the Poisson null: {len(ny.flagged)} tracts "
    f"and {len(nc.flagged)} counties. A marker's area shows its cases.",
    alt="Maps of New York tracts and North Carolina counties, with flagged areas in red.",
)

# %% [markdown]
# The BH plot shows how those balls were chosen. Both axes are logarithmic, so the threshold
# $\alpha k / m$ is a straight line. Find the last point under the line, and reject everything up to
# it.

# %% tags=["hide-input", "slide"]
fig, panels = plt.subplots(1, 2, figsize=(8, 3.2))
for ax, state in zip(panels, maps, strict=True):
    logs = scans[state, "poisson"].regions["log_pvalue"]
    plots.scan.bh_plot({"Poisson p-values": logs}, [alpha], ax=ax).set_title(state)
page.figure(
    fig,
    f"BH rejects {ny.regions['rejected'].sum()} balls in New York and "
    f"{nc.regions['rejected'].sum()} in North Carolina.",
    alt="Sorted p-values against their rank, with the Benjamini-Hochberg line, for both states.",
)

# %% [markdown]
# Now compare the two nulls. The observed maximum is the same under both. Only the yardstick moves.

# %% tags=["hide-input", "slide"]
fig, panels = plt.subplots(1, 2, figsize=(8, 3.2))
for ax, state in zip(panels, maps, strict=True):
    for kind, name in [("poisson", "Poisson"), ("permutation", "permutation")]:
        scan = scans[state, kind]
        name = f"{name}, p = {scan.pvalue:.2g}"
        ax.hist(scan.null_distribution, np.arange(0.5, 7.5, 0.15), alpha=0.6, label=name)
    ax.axvline(scan.statistic, ymax=0.72, color=plots.RED, label="observed")
    ax.set(title=state, xlabel="largest König statistic", ylabel="resamples")
    ax.margins(y=0.4)
    ax.legend(loc="upper left")
page.figure(
    fig,
    f"The observed maxima, {ny.statistic:.2f} and {nc.statistic:.2f}, against both nulls.",
    alt="Histograms of simulated maxima. The permutation null lies right of the Poisson null.",
)

# %% tags=["remove-input"]
for state in maps:
    one, two = scans[state, "poisson"], scans[state, "permutation"]
    page.say(
        f"**{state}.** The Poisson null is {'' if one.pvalue <= alpha else 'not '}rejected "
        f"(p = {one.pvalue:.2g}), and the dispersion is {one.dispersion:.2f}. The permutation null "
        f"is {'' if two.pvalue <= alpha else 'not '}rejected (p = {two.pvalue:.2g}): "
        + (
            "the high counts gather more than shuffling explains."
            if two.pvalue <= alpha
            else f"about {two.pvalue:.0%} of shuffled maps have a ball this strong."
        )
    )

# %% [markdown]
# The *dispersion* is the average of $(\text{cases} - \text{expected})^2 / \text{expected}$ over the
# areas, which is near 1 for Poisson counts. Well above 1, it says that areas differ in risk. Then
# some ball will be high whether or not the risky areas are neighbours. The two tests do not
# contradict each other when they disagree: they answer different questions.
#
# ### The scan that epidemiologists know
#
# Kulldorff's scan, the method of the program SaTScan, grows circles around each area until they
# hold half of the population. Its score also credits the deficit outside the circle. With $C$ cases
# in all, it is $N \log\frac{N}{E} + (C - N)\log\frac{C - N}{C - E}$. Its null is the Poisson one.

# %%
circles = {}
for state, table in areas.items():
    data = table[["x", "y"]], table["cases"]
    scan = gi.scan.circular(*data, population=table["population"], rng=[seed, 2])
    circles[state] = scan.regions.loc[0, ["size", "cases", "expected", "statistic"]].to_dict()
    circles[state]["p"] = scan.pvalue
page.table(pd.DataFrame(circles).T, "The most likely circle in each state.", digits=5)
print("In North Carolina:", ", ".join(sorted(table["name"][scan.members()])))

# %% [markdown]
# SaTScan 10.3.2 finds the same two circles, with the same scores. Circles need coordinates, though,
# and they miss an outbreak that jumps fifty miles on a lorry. For that we return to the farms.
#
# ## A network in space and time
#
# Trade changes from year to year, so we make a copy of each farm for each year.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Spacetime graph
# :label: scan-spacetime
#
# The nodes are pairs (farm, period). Within a period, an edge follows each shipment, and edges run
# both ways between farms in airborne range, here a mile. A further edge leads from each farm to
# itself in the next period.
# ```

# %% [markdown]
# A ball of radius 1 is now a farm, its customers and close neighbours of that year, and the same
# farm a year later. A shuffle moves a farm's *whole history* at once. If it moved single years, a
# farm that is always sickly would look like a cluster of its own copies.

# %%
S = gi.scan.spacetime_graph(net.slices)
y = net.cases[list(S)].to_numpy()  # the counts, in the graph's order
balls = {r: gi.scan.balls(S, radius=r) for r in (1, 2)}  # row v marks the ball around v
sizes = {r: balls[r].sum(axis=1) for r in balls}
print(f"{len(S):,} nodes and {S.number_of_edges():,} edges")
print("Mean ball size by radius:", {r: round(float(sizes[r].mean()), 1) for r in sizes})

# %% tags=["remove-input"]
given = pigs.comparison["published"]
moved = given["yearly head, mean over all pairs"] * given["farms"] ** 2 * given["years"] / 1e6
page.say(
    "We tuned the synthetic system to the dissertation's summaries of its data, but they cannot "
    f"all be right. A total of {given['cases in all']:.0f} cases on {given['farms']:.0f} farms is "
    f"a mean of {given['cases in all'] / given['farms']:.2f}, not "
    f"{given['cases on a farm, mean']}. The yearly head counts (numbers of animals) on links add "
    f"up to {moved:.0f} million pigs, not {given['pigs moved, in millions']:.0f}. And the mean "
    "out-degree, the number of edges that leave a node, is given twice, with different values. "
    "The last column says which figures we aimed at."
)

# %% tags=["hide-input"]
page.table(pigs.comparison, "Published summaries, and those of the synthetic farms.", digits=3)

# %% tags=["remove-input"]
for summary, row in pigs.comparison.iterrows():
    near = row["calibrated"] and np.isclose(row["synthetic"], row["published"], rtol=0.25)
    page.claim(
        "Sections 3.3.2 and 3.3.3",
        f"Farm data: {summary}",
        printed=f"{row['published']:,.5g}",
        ours=f"{row['synthetic']:,.2f}".removesuffix(".00")
        + (", by calibration" if row["calibrated"] else ". It conflicts with the other summaries"),
        status="reproduced on synthetic data" if near else "not reproducible",
    )
a_record = given["pigs moved, in millions"] * 1e6 / given["shipment records"]
page.claim(
    "Section 3.3.2",
    "The mean head count of a shipment",
    printed="55, or about 2,500 without zeros",
    ours=f"The printed totals give {a_record:.0f}. Those means describe pairs of farms in a year",
    status=corrected(2 * 55 < a_record < 2500 / 2),
)
page.claim(
    "Section 3.3.1",
    "Facts about the disease",
    printed="Costs of 664 million dollars a year; carriers for up to 200 days; 3 km by air",
    ours="Quoted from other work, and not checked. Like section 3.3.2, we link within a mile",
    status="not reproducible",
)

# %% [markdown]
# ### An epidemic to test it on
#
# To judge a method we need data whose truth we know. In the *SIS model* each farm is either
# susceptible or infected.

# %% [markdown] tags=["slide"]
# A susceptible farm catches the virus from outside at the **background** rate $\nu$. It catches it
# from each infected supplier at the **transmission** rate $\tau a$, where $a \le 1$ is the link's
# head count relative to the busiest link. An infected farm **recovers** at rate $\gamma$. Every new
# infection is a case, and a farm's state carries over into the next year.

# %% [markdown]
# The dissertation takes $\gamma = 3$ a year, a mean illness of four months. An airborne link counts
# as 100 pigs, and the ten worst farms start out infected. The other two rates come from a rule of
# thumb. A Poisson count is zero with chance $e^{-\nu}$, so take $-\log$ of the *share* of
# farm-years with no case. Not every case comes from outside, and half of that value serves as
# $\nu$. Then raise $\tau$ until the worst simulated farms are as bad as those of the data.

# %%
worst = totals.sort_values(ascending=False, kind="stable").index[:10]
tuned = gi.sis.tune(net.slices, net.cases, initial=worst, rng=[seed, 3])
print(f"nu = {tuned.background:.3f}, tau = {tuned.transmission * net.max_weight:.1f}")
informed = gi.sis.tune(net.slices, net.cases, initial=worst, risk=pigs.risk, rng=[seed, 3])
fits = tuned.summary.assign(**{"tuned, true risks": informed.summary["tuned"]})
page.table(fits, "Data and simulations. The tail is the mean total of the worst 5% of farms.")

# %% [markdown]
# The tuned model matches the tail, but look at its total. When all farms have the same risk, the
# only way to make a few of them very sick is to make the whole system sick. The last column uses
# each farm's true risk, which we know only because we invented it.
#
# We go on with equal risks and the dissertation's $\nu = 1/20$. It settles on $\tau$ from 1 to 2,
# and we simulate 500 histories at each of several values around those. With $\tau = 0$ nothing
# spreads, and that is our null.


# %%
def epidemics(rate):
    """Return 500 simulated data sets, one in each row."""
    rates = {"transmission": rate / net.max_weight, "recovery": 3, "background": 1 / 20}
    out = gi.sis.simulate(
        net.slices, **rates, initial=worst, n_runs=500, rng=[seed, 4, int(9 * rate)]
    )
    return out.cases.reshape(500, -1)


runs = {rate: epidemics(rate) for rate in sorted({0, 0.25, 0.5, 1, 2, 4, tau})}

# %% tags=["hide-input", "slide"]
by_farm = {rate: runs[rate].reshape(500, len(net.slices), -1).sum(axis=1) for rate in runs}
samples = {"synthetic data": totals} | {f"SIS, τ = {rate}": by_farm[rate] for rate in (0, 1, 2)}
typical = by_farm[2].max(axis=1).mean()
page.figure(
    plots.scan.count_shares(samples, "cases on a farm in eight years"),
    f"The worst farm has {totals.max()} cases in the data, and {typical:.1f} on average at τ = 2. "
    "Equal risks do not give the long tail.",
    alt="Shares of farms by case count. The data have a much longer tail than the simulations.",
)

# %% tags=["remove-input"]
links = [edge for G in net.slices.values() for _, _, edge in G.edges(data=True) if edge["head"]]
strength = np.mean([edge["head"] for edge in links]) / net.max_weight
boost = np.exp(np.mean([np.log(e["weight"] / e["head"]) for e in links if e["airborne"]]))
page.claim(
    "Figure 3.2",
    "The SIS model matches the tail of the case counts",
    printed=r"A match for $\tau$ from 1 to 2; the worst farm has 25 cases",
    ours=f"The worst farm averages {typical:.1f} cases at τ = 2, on the synthetic network",
    status="reproduced on synthetic data" if typical > 15 else "not reproducible",
)
page.claim(
    "Section 3.4.1",
    "The background rate",
    printed=r"Half of $-\log$ of the number of zeros, giving 1/20",
    ours=f"The number gives {-np.log((y == 0).sum()) / 2:.1f}; the share, {tuned.background:.3f}",
    status=corrected(tuned.background > 0 > -np.log((y == 0).sum())),
)
page.claim(
    "Section 3.4.1",
    "The mean transmission rate of a link",
    printed="0.1 to 0.2",
    ours=f"{strength:.2f} to {2 * strength:.2f}, on links with the published head counts",
    status="corrected" if strength > 0.125 else "reproduced on synthetic data",
)
healing = {"transmission": 0, "recovery": 3, "background": 0, "duration": 1 / 3}
ill = gi.sis.simulate(nx.empty_graph(20_000), initial=range(20_000), **healing, rng=[seed, 11])
months = -4 / np.log(ill.infected.mean())
page.claim(
    "Section 3.4.1",
    "The recovery rate",
    printed=r"$\gamma = 3$ is a mean illness of 4 months",
    ours=f"{months:.1f} months, from the share of simulated farms that are still ill after 4",
    status="reproduced" if abs(months - 4) < 0.2 else "not reproducible",
)
page.claim(
    "Section 3.4.1",
    "The effect of airborne links on trading pairs",
    printed="A geometric mean increase of 1.46",
    ours=f"A factor of {boost:.2f} on the synthetic links. It depends on the private data",
    status="not reproducible",
)

# %% [markdown]
# ### Does the scan see the network?
#
# Raise an alarm when a statistic passes some threshold. As the threshold falls, we catch more
# epidemics and raise more false alarms, and the *ROC curve* plots one rate against the other. The
# area under it, the AUC, is the chance that an epidemic outscores a null run: 0.5 is guessing and 1
# is perfect. We try balls of radius 1 and 2, and the whole graph, which just counts the cases.
#
# There is a trap here. Transmission makes *more* cases as well as *clustered* ones, so any
# statistic that grows with the total will look good. A fairer null keeps each epidemic's total,
# and scatters those cases at random.


# %%
def maxima(cases):
    """Score each row of counts, expecting 1/20 of a case at each node."""
    best = {}
    for r in (1, 2):
        in_balls = cases @ balls[r].T
        best[f"r = {r}"] = gi.scan.koenig(in_balls, sizes[r] / 20).max(axis=1)
    return best | {"whole graph": cases.sum(axis=1)}


rng, evenly = np.random.default_rng([seed, 5]), np.full(len(S), 1 / len(S))
scores = {rate: maxima(cases) for rate, cases in runs.items()}
total = {rate: cases.sum(axis=1) for rate, cases in runs.items() if rate > 0}
scattered = {rate: maxima(rng.multinomial(total[rate], evenly)) for rate in total}


# %% tags=["hide-input", "slide"]
def auc(quiet, loud):
    return (1 + np.sign(loud[:, None] - quiet).mean()) / 2


def draw_roc(rate):
    fig, panels = plt.subplots(1, 2, figsize=(7.5, 3.5))
    nulls = {"Against no transmission": scores[0], "Against the same total": scattered[rate]}
    for ax, (title, quiet) in zip(panels, nulls.items(), strict=True):
        pairs = {name: (quiet[name], loud) for name, loud in scores[rate].items()}
        curves = {f"{name}: AUC {auc(*pair):.2f}": pair for name, pair in pairs.items()}
        plots.scan.roc(curves, ax=ax).set_title(title)
    return fig


easy = {name: auc(scores[0][name], loud) for name, loud in scores[1].items()}
fair = {name: auc(scattered[1][name], loud) for name, loud in scores[1].items()}
page.slider(
    draw_roc,
    [0.25, 0.5, 1, 2, 4],
    label="τ",
    caption=f"ROC curves. At τ = 1 the radius-1 scan has an AUC of {easy['r = 1']:.2f} on the "
    f"left and {fair['r = 1']:.2f} on the right.",
    alt="ROC curves of two scans and the plain total, against two nulls.",
)

# %% tags=["remove-input"]
page.say(
    f"At $\\tau = 1$, against no transmission, the plain total has an AUC of "
    f"{easy['whole graph']:.2f} and the radius-1 scan {easy['r = 1']:.2f}. So the left panel, the "
    "dissertation's comparison, does not show that the network matters. Against the same "
    f"total, counting falls to {fair['whole graph']:.2f} and the scan keeps {fair['r = 1']:.2f}. "
    "What lies above 0.5 is what the scan learns from where and when the cases fall."
)
logs = {t: gi.scan.poisson_log_pvalue(runs[t] @ balls[1].T, sizes[1] / 20) for t in (0, 1)}
by_min, by_max = (auc(-f(logs[0], axis=1), -f(logs[1], axis=1)) for f in (np.min, np.max))
best = gi.scan.koenig(runs[0] @ balls[1].T, sizes[1] / 20).argmax(axis=1)
differ = np.mean(logs[0][np.arange(500), best] > logs[0].min(axis=1) + 1e-9)
page.say(
    f"The smallest p-value does about as well as the largest König statistic (AUC {by_min:.2f}), "
    f"though the two pick different balls in {differ:.0%} of the null runs. The *largest* p-value, "
    f"which the dissertation prints by a slip, has an AUC of {by_max:.2f}."
)
page.claim(
    "Figure 3.3",
    "ROC curves for r = 1, 2 and the whole graph",
    printed="All three perform similarly",
    ours="AUC at τ = 1: {:.2f}, {:.2f}, {:.2f}. ".format(*easy.values())
    + "Against the same total: {:.2f}, {:.2f}, {:.2f}".format(*fair.values()),
    status="reproduced on synthetic data" if np.ptp([*easy.values()]) < 0.1 else "not reproducible",
)
page.claim(
    "Section 3.3.4",
    "The global p-value",
    printed=r"$\max_v p_v$",
    ours=f"The minimum, then calibrated: AUC {by_min:.2f}, against {by_max:.2f} as printed",
    status=corrected(by_min > by_max),
)
page.claim(
    "Figure 3.3",
    "The p-value detects as well as the König statistic",
    printed="Almost identically",
    ours=f"AUC {by_min:.2f} against {easy['r = 1']:.2f}, at τ = 1 and r = 1",
    status="reproduced on synthetic data"
    if abs(by_min - easy["r = 1"]) < 0.03
    else "not reproducible",
)
page.claim(
    "Section 3.3.4",
    "The König statistic and the p-value are equivalent",
    printed="Equivalent",
    ours=f"Only among balls of one size. The best ball differs in {differ:.0%} of null runs",
    status="corrected" if differ else "reproduced on synthetic data",
)

# %% [markdown]
# The ROC curves come from the overlap of two distributions. Here they are for radius 2, with the
# score of the synthetic data on the same scale. Those data have unequal risks as well as
# transmission, so they need not resemble either.

# %% tags=["hide-input"]
observed = maxima(y[None])["r = 2"][0]
ax = plots.axes()
for rate in (0, tau):
    ax.hist(
        scores[rate]["r = 2"],
        np.arange(1, scores[tau]["r = 2"].max() + 1, 0.2),
        alpha=0.6,
        label=f"τ = {rate:g}",
    )
ax.axvline(observed, color=plots.RED, label="synthetic data")
ax.set(xlabel="largest König statistic, r = 2", ylabel="runs")
ax.legend()
page.figure(
    ax,
    f"The median is {np.median(scores[0]['r = 2']):.1f} without transmission and "
    f"{np.median(scores[tau]['r = 2']):.1f} with it. The data score {observed:.1f}.",
    alt="Two histograms of the largest statistic, and a line for the data.",
)

# %% tags=["remove-input"]
reach = {rate: np.mean(scores[rate]["r = 2"] >= observed) for rate in (0, 2)}
apart = auc(scores[0]["r = 2"], scores[2]["r = 2"])
page.claim(
    "Figure 3.4",
    "The König statistic under the null and the alternative",
    printed="Well separated",
    ours=f"AUC {apart:.2f} at τ = 2 and r = 2",
    status="reproduced on synthetic data" if apart > 0.95 else "not reproducible",
)
page.claim(
    "Figure 3.4",
    "The König statistic of the data",
    printed="Only the alternative's tail reaches it",
    ours=f"The synthetic data score {observed:.1f}, which {reach[0]:.1%} of runs reach without "
    f"transmission and {reach[2]:.1%} with it",
    status="reproduced on synthetic data" if reach[0] == 0 < reach[2] else "not reproducible",
)

# %% [markdown]
# ### Where is the epidemic?
#
# Next we localise, as the dissertation does: Poisson p-values with one common rate, and BH. We
# estimate that rate by each data set's mean. The dissertation's figures use $\alpha = 0.5$, which
# lets half of the discoveries be false, so we draw that line as well as the usual one.


# %%
def log_pvalues(cases, r):
    """Test every ball of each row of counts against the row's mean."""
    expected = cases.mean(axis=-1, keepdims=True) * sizes[r]
    return gi.scan.poisson_log_pvalue(cases @ balls[r].T, expected)


examples = {"synthetic data": y, "SIS, τ = 0": runs[0][0], "SIS, τ = 2": runs[2][0]}
curves = {r: {name: log_pvalues(cases, r) for name, cases in examples.items()} for r in balls}
adjusted = {(r, name): gi.scan.adjust(curves[r][name]) for r in balls for name in examples}

# %% tags=["hide-input"]
fig, panels = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True)
for ax, r in zip(panels, balls, strict=True):
    plots.scan.bh_plot(curves[r], [0.05, 0.5], ax=ax).set_title(f"r = {r}")
counted = {name: [(adjusted[1, name] <= a).sum() for a in (0.05, 0.5)] for name in examples}
page.figure(
    fig,
    f"Of the {len(S):,} balls of radius 1, BH at α = 0.05 rejects "
    + "{} in the data, {} in one run with no transmission and {} in one epidemic. At 0.5 it "
    "rejects {}, {} and {}.".format(*np.array(list(counted.values())).T.ravel()),
    alt="Sorted p-values of the data and of two simulations, with two thresholds.",
)

# %% tags=["remove-input"]
smallest = {rate: gi.scan.adjust(log_pvalues(runs[rate][:200], 1)).min(axis=1) for rate in (0, 2)}
alarms = {rate: np.mean(least <= 0.5) for rate, least in smallest.items()}
page.say(
    f"One run proves little. Over 200 runs, $\\alpha = 0.5$ rejects some ball of radius 1 in "
    f"{alarms[2]:.0%} of the epidemics, but also in {alarms[0]:.0%} of the runs with no "
    f"transmission. At 0.05 the shares are {np.mean(smallest[2] <= 0.05):.0%} and "
    f"{np.mean(smallest[0] <= 0.05):.0%}."
)
page.claim(
    "Figure 3.5",
    "BH curves at α = 0.5",
    printed="Rejections in the alternative, none in the null",
    ours=f"Some rejection in {alarms[2]:.0%} of alternative runs and {alarms[0]:.0%} of null runs",
    status="reproduced on synthetic data" if alarms[2] > 0.5 > alarms[0] else "not reproducible",
)
share = counted["synthetic data"][1] / len(S)
page.claim(
    "Figure 3.5",
    "The share of the data's balls rejected at r = 1",
    printed="Under 1/30 of 9 × 204, though the text builds 8 years",
    ours=f"{share:.3f} of 8 × 204, on the synthetic data",
    status="reproduced on synthetic data" if share < 1 / 30 else "not reproducible",
)

# %% [markdown]
# The ten strongest balls of radius 2 show where and when. Their orange members had no case
# themselves, but lie downstream of a hotspot.

# %% tags=["hide-input", "slide"]
as_printed = {"expected": y.mean(), "null": "poisson", "method": "bonferroni", "alpha": 0.5}
wide = gi.scan.hotspots(S, y, radius=2, **as_printed)
strongest = [wide.members(row) for row in range(10)]
ax = plt.subplots(figsize=(8, 3.8))[1]
plots.scan.spacetime(S, sprung, net.cases.to_dict(), strongest, ax=ax)
page.figure(
    ax,
    f"The ten strongest balls of radius 2 cover {len(set().union(*strongest))} farm-years of the "
    "synthetic data. Each year is a copy of the force layout.",
    alt="Eight copies of the network side by side, with the strongest balls coloured.",
)

# %% tags=["remove-input"]
yearly = net.cases.groupby("period").sum()
years = pd.Series([year for _, year in wide.regions.query("rejected")["centre"]]).value_counts()
together = yearly.corr(years.reindex(yearly.index, fill_value=0))
page.say(
    f"Across the years, the correlation between cases and rejected balls is {together:.2f}. "
    f"Our years are much alike, with {yearly.min()} to {yearly.max()} cases. In the dissertation's "
    "data the rejections follow the worst years, as one expects with one common rate. The "
    "library, unless told otherwise, estimates a rate for each period."
)
page.claim(
    "Figure 3.6",
    "Rejected balls in spacetime",
    printed="They fall in the years with most cases",
    ours=f"A correlation of {together:.2f} between a year's cases and its rejected balls",
    status="reproduced on synthetic data" if together > 0.5 else "not reproducible",
)

# %% [markdown]
# The dissertation notices two kinds of hotspot. A *hub* ships to many farms, and its ball collects
# a modest excess from each. A *quiet* farm has a ball of two or three nodes, where a handful of
# cases is already a surprise. The synthetic data, on the left, have both kinds and everything in
# between. The right panel compares accepted and rejected balls in many epidemics.

# %% tags=["hide-input"]
hot, degree = adjusted[1, "synthetic data"] <= 0.5, sizes[1] - 1
hub, in_ball = degree >= 15, balls[1] @ y
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4))
for name, part, color, marker in [
    ("accepted", ~hot, plots.GREY, "."),
    ("rejected, out-degree under 15", hot & ~hub, plots.BLUE, "o"),
    ("rejected hubs", hot & hub, plots.RED, "D"),
]:
    left.scatter(degree[part], in_ball[part], 14, color, marker=marker, alpha=0.6, label=name)
left.set(title="Synthetic data", xlabel="out-degree of the centre", ylabel="cases in the ball")
left.margins(y=0.3)
left.set_ylim(bottom=-1)
left.legend(loc="upper left")
chosen, pooled = gi.scan.adjust(log_pvalues(runs[2], 1)) <= 0.5, runs[2] @ balls[1].T
split = {"accepted": pooled[~chosen], "rejected": pooled[chosen]}
plots.scan.count_shares(split, "cases in the ball", ax=right).set_title("500 epidemics, τ = 2")
classes = [f"{degree[hot & part].mean():.1f}" for part in (hub, ~hub)]
means = [f"{values.mean():.2f}" for values in split.values()]
page.figure(
    fig,
    f"Balls of radius 1 at α = 0.5. Left: the two classes have mean out-degrees {classes[0]} and "
    f"{classes[1]}. Right: accepted balls average {means[0]} cases, and rejected ones {means[1]}.",
    alt="Cases against out-degree, and the distributions of cases in accepted and rejected balls.",
)

# %% tags=["remove-input"]
page.claim(
    "Section 3.4.3",
    "Hotspots of high and of low degree",
    printed="Mean out-degree 31 in the high class, against 5.3 overall",
    ours=f"{classes[0]} and {classes[1]} when we split at 15, against {degree.mean():.1f} overall",
    status="reproduced on synthetic data" if float(classes[0]) > 25 else "not reproducible",
)
page.claim(
    "Figure 3.7",
    "Case counts of accepted and rejected balls",
    printed="Rejected balls have a long, flat tail",
    ours=f"Means of {means[0]} and {means[1]} cases over 500 epidemics",
    status="reproduced on synthetic data"
    if split["rejected"].std() > split["accepted"].std()
    else "not reproducible",
)

# %% [markdown]
# It is tempting to read a quiet hotspot as a hidden route of transmission. But it may be one sickly
# farm and its own next year, which the Poisson null cannot tell from an outbreak. It is time to
# measure the errors.
#
# ## Do the error rates hold?
#
# ### False alarms when farms differ
#
# We give each farm a hidden risk, which multiplies its rate in all eight years. The risk has mean
# 1, and its logarithm is normal with standard deviation $\sigma$. The risks are independent, so
# **nothing spreads and nothing clusters**. At $\sigma = 1$ a typical farm has $e^{-1/2}$ times the
# average risk and a few have five times, which is mild beside the published counts: a median of 0
# and a maximum of 25. The function `power` simulates such data on any network and scans them, here
# with 0.35 cases at an average node.


# %%
def false_alarms(sigma):
    rng = np.random.default_rng([seed, 6])
    risk = np.tile(rng.lognormal(-(sigma**2) / 2, sigma, (200, len(totals))), len(net.slices))
    poisson = gi.scan.adjust(log_pvalues(rng.poisson(0.35 * risk), 1)).min(axis=1) <= alpha
    shuffled = gi.scan.power(S, relative_risk=1, hidden_risk=sigma, **trial, rng=rng)
    return {"Poisson": poisson.mean(), **shuffled.iloc[0][["alarms", "low", "high"]]}


trial = {"rate": 0.35, "alpha": alpha, "n_runs": n_runs, "n_resamples": 99}
rates = pd.DataFrame({sigma: false_alarms(sigma) for sigma in (0, 0.5, 1, 1.5)}).T

# %% tags=["hide-input", "slide"]
ax = plots.axes()
ax.plot(rates["Poisson"], "o-", label="Poisson null with BH")
ax.plot(rates["alarms"], "s-", label="permutation null, with a 95% interval")
ax.fill_between(rates.index, rates["low"], rates["high"], color=plots.ORANGE, alpha=0.2, lw=0)
ax.axhline(alpha, color="black", ls="--", lw=1, label=f"α = {alpha:g}")
ax.set(xlabel="σ, the spread of the hidden log risk", ylabel="share of runs with an alarm")
ax.legend()
page.figure(
    ax,
    f"Every alarm here is false. At σ = 1 the Poisson null raises one in {rates['Poisson'][1]:.0%} "
    f"of runs, and the permutation null in {rates['alarms'][1]:.0%}.",
    alt="False alarms climb steeply with hidden risk under the Poisson null, and stay flat under "
    "the permutation null.",
)

# %% [markdown]
# This is why the permutation null is the default. The Poisson test is not miscalculating: some
# farms really are above their expectation. But a vet who reads its alarm as spread along the trade
# routes is misled. The BY rule is no cure, since it corrects for dependence and not for a wrong
# null. The book's benchmarks repeat this experiment in seven settings, on a trade network and on
# a map.
#
# ### Power
#
# A test that never rejects also has no false alarms. So we plant an outbreak: multiply the rate in
# one random ball of 9 to 16 nodes, and run the default scan. Try this on your own network before
# you take comfort from a quiet result.

# %% tags=["slide"]
planted = {"relative_risk": (3, 6), "size": (9, 16), "rng": [seed, 7]}
power = {s: gi.scan.power(S, hidden_risk=s, **planted, **trial) for s in (0, 1)}
shown = pd.concat(power, names=["hidden σ", "rise"])[["alarms", "low", "high", "located"]]
page.table(
    shown.reset_index(),
    "The share of runs with an alarm, the ends of its 95% interval, and the share in which a "
    "rejected ball touches the outbreak.",
    digits=2,
)

# %% tags=["remove-input"]
page.say(
    f"With equal risks, a sixfold rise is detected in {power[0]['alarms'][6]:.0%} of the runs, and "
    f"a rejected ball touches it in {power[0]['located'][6]:.0%}. With hidden risks, detection is "
    f"{power[1]['alarms'][6]:.0%}. That is the price of honesty: when single farms can be this bad "
    "by themselves, a cluster must be stronger to stand out."
)

# %% [markdown]
# ### False balls and false farms
#
# {prf:ref}`scan-proposition` promises control of the FDR when the Poisson model is right. We check
# it with known means and a planted outbreak. We also count something that the proposition does not
# mention: the share of flagged *nodes*, those in any rejected ball, whose rate was never raised.


# %%
def outbreaks(r, low, high, rise):
    """Plant 300 outbreaks in balls of radius r. Return the raised nodes, and the counts."""
    rng = np.random.default_rng([seed, 8, r])
    centres = rng.choice(np.flatnonzero((sizes[r] >= low) & (sizes[r] <= high)), 300)
    raised = balls[r][centres].toarray()
    return raised, rng.poisson(0.35 * (1 + (rise - 1) * raised))


def false_share(chosen, true):
    return np.mean((chosen & ~true).sum(axis=1) / np.maximum(chosen.sum(axis=1), 1))


# %% tags=["hide-input", "slide"]
raised, cases = outbreaks(1, 9, 16, rise=6)
levels, errors = [0.01, 0.05, 0.1, 0.2, 0.3, 0.5], {}
for r, B in balls.items():
    logs, true = gi.scan.poisson_log_pvalue(cases @ B.T, 0.35 * sizes[r]), raised @ B.T > 0
    bh, by = gi.scan.adjust(logs, "bh"), gi.scan.adjust(logs, "by")
    errors[r, "balls, BH"] = [false_share(bh <= a, true) for a in levels]
    errors[r, "balls, BY"] = [false_share(by <= a, true) for a in levels]
    errors[r, "nodes, BH"] = [false_share((bh <= a) @ B > 0, raised > 0) for a in levels]
errors = pd.DataFrame(errors, levels)
fig, panels = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
for ax, r in zip(panels, balls, strict=True):
    for name, marker in zip(errors[r], "osD", strict=True):
        ax.plot(errors[r, name], marker=marker, ms=4, label=name)
    ax.plot([0, 0.5], [0, 0.5], "k--", lw=1, label="the promise")
    ax.set(title=f"r = {r}", xlabel="α", ylabel="mean share that is false", ylim=(0, 1))
panels[1].legend(loc="center left")
usual = errors.loc[0.05]
page.figure(
    fig,
    f"At α = 0.05 and r = 1, {usual[1, 'balls, BH']:.1%} of the rejected balls are false, but so "
    f"are {usual[1, 'nodes, BH']:.0%} of the flagged nodes. At r = 2 that is "
    f"{usual[2, 'nodes, BH']:.0%} of the nodes.",
    alt="The false share of balls stays below alpha. The false share of nodes is far above it.",
)

# %% tags=["remove-input"]
held = all((errors[r, "balls, BH"] <= np.add(levels, 0.02)).all() for r in balls)
page.claim(
    "Proposition 3.3.1",
    "Ball p-values are PRDS, so BH controls the FDR",
    printed=r"FDR at most $\alpha$",
    ours=f"Proved for independent Poisson counts with known means. FDR at 0.05: "
    f"{usual[1, 'balls, BH']:.3f} for balls, but {usual[1, 'nodes, BH']:.2f} for nodes",
    status="reproduced" if held else "not reproducible",
)
page.claim(
    "Equation 3.2",
    "The step-up rule",
    printed="Reject the indices below $k$",
    ours=f"Up to and including the largest such k. FDR at 0.05: {usual[1, 'balls, BH']:.3f} for "
    f"BH, {usual[1, 'balls, BY']:.3f} for BY",
    status=corrected(held),
)
any_false = np.mean(((bh <= 0.05) & ~true).any(axis=1))
page.claim(
    "Section 3.2.3",
    "The two error rates",
    printed="The FDR is at most the family-wise error rate",
    ours=f"{usual[2, 'balls, BH']:.3f} against {any_false:.2f}, for BH at 0.05 and r = 2",
    status="reproduced" if usual[2, "balls, BH"] <= any_false else "not reproducible",
)
page.claim(
    "Section 3.3.4",
    "An alarm shows a network effect",
    printed="Elevated regions establish spread by shipment or by air",
    ours=f"With unequal risks and no spread, Poisson BH alarms in {rates['Poisson'][1]:.0%} of runs"
    f" at α = {alpha:g}, and the permutation test in {rates['alarms'][1]:.0%}",
    status="corrected" if rates["Poisson"][1] > 2 * alpha else "reproduced on synthetic data",
)

# %% [markdown] tags=["slide"]
# **The guarantee is about balls, not farms.** One raised node makes a whole ball a true discovery,
# however many healthy farms it holds. Never report that "5% of the flagged farms are false".

# %% [markdown]
# ### Several radii at once
#
# We seldom know how far an outbreak has spread. Trying each radius and keeping the best result
# would be cheating, but testing all their balls as *one family* is not: pass `radius=(1, 2)`. Here
# is what that costs, in the Poisson model, for a tight outbreak and for a wide, faint one.

# %% tags=["hide-input"]
detected = {}
for name, shape in {"tight, ×4": (1, 9, 16, 4), "wide, ×2.2": (2, 40, 70, 2.2)}.items():
    cases = outbreaks(*shape)[1]
    logs = {r: gi.scan.poisson_log_pvalue(cases @ balls[r].T, 0.35 * sizes[r]) for r in balls}
    families = {"r = 1": logs[1], "r = 2": logs[2], "both": np.hstack([logs[1], logs[2]])}
    alarm = {key: gi.scan.adjust(family).min(axis=1) <= alpha for key, family in families.items()}
    detected[name] = {key: np.mean(each) for key, each in alarm.items()}
detected = pd.DataFrame(detected).T
page.table(detected, "The share of 300 outbreaks in which BH rejects some ball.", digits=2)

# %% tags=["remove-input"]
best, single = detected[["r = 1", "r = 2"]].max(axis=1), detected[["r = 1", "r = 2"]].min(axis=1)
page.say(
    f"The wrong radius costs up to {100 * (best - single).max():.0f} percentage points of power. "
    f"Scanning both costs at most {100 * max(0, (best - detected['both']).max()):.0f}."
)

# %% [markdown] tags=["analysis"]
# ## Hotspots in the data
#
# This analysis asks whether cases gather among linked locations, and lists the places to visit
# first. It tests every *ball*: a location, called its centre, together with those that lie a few
# links from it. A ball is *rejected* if it holds more cases than chance can explain.

# %% [markdown]
# By default it reads the synthetic farms. It also takes your own farm records, an edge list with a
# table of counts, or SaTScan's files: see [the guide](../book/guides/own_data.md). This command
# writes a report of this section alone, with its tables as CSV files:
#
# ```bash
# graphinfer run scan_statistics --analysis-only -p farms_file herd_book.xlsx -o report
# ```

# %% tags=["analysis", "remove-input"]
own_farms = farms_file or shipments_file or cases_file
own_graph = edges_file or nodes_file
own_satscan = satscan_cases or satscan_population or satscan_coordinates
if sum(map(bool, [own_farms, own_graph, own_satscan])) > 1:
    raise ValueError("Give one kind of data: farm records, a network, or SaTScan's files.")
if own_farms and not farms_file:
    raise ValueError("Farm records need farms_file: the table of farms, or a workbook.")
if own_graph and not edges_file:
    raise ValueError("nodes_file needs edges_file, the links between the nodes.")
if own_satscan and not (satscan_cases and satscan_coordinates):
    raise ValueError("A scan of SaTScan's files needs satscan_cases and satscan_coordinates.")
if unknown := sorted(set(adjust) - {"herd_size", "type"}):
    raise ValueError(f"adjust may list 'herd_size' and 'type', but not {unknown[0]!r}.")

# %% tags=["analysis", "hide-input"]
if own_graph or own_satscan:
    if own_graph:
        graph = gi.read_graph(edges_file, nodes_file, weighted=False, options=read_options)
    else:
        files = satscan_cases, satscan_population, satscan_coordinates
        graph = gi.io.read_satscan(*files, options=read_options).graph(neighbours)
    page.table(graph.graph["receipt"].table(), "What was read from the files.", name="receipt")
    sites = pd.DataFrame([data for _, data in graph.nodes(data=True)], list(graph))
    spelled = {str(column).casefold(): column for column in sites}
    wanted = (cases_column, population_column) if own_graph else ("cases", "")
    if missing := [name for name in wanted if name and name.casefold() not in spelled]:
        raise ValueError(
            f"The nodes have no column {missing[0]!r}, only {list(sites)}. Give a nodes_file, and "
            "name its columns with cases_column and population_column."
        )
    counts, size = spelled[wanted[0].casefold()], spelled.get(wanted[1].casefold() or "population")
    links, strata = graph, None
    basis = "population" if size else ""
    notes = [f"Counts come from the column {counts!r}."] * bool(own_graph)
    if own_satscan:
        notes = [f"Each location is linked to its {neighbours} nearest. Times are added together."]

# %% tags=["analysis", "hide-input"]
if not (own_graph or own_satscan):
    if own_farms:
        records = gi.io.read_farms(farms_file, shipments_file, cases_file, options=read_options)
        page.table(
            records.receipt.table(), "What was read from the files.", name="receipt", rows=99
        )
    else:
        records = gi.datasets.pig_farms()
        page.say("These farms are **synthetic**, with a high risk planted in one trading company.")
    placed = "latitude" in records.farms or ("x" in records.farms and xy_unit != "unknown")
    air = {"airborne_km": airborne_km, "xy_unit": None if xy_unit == "unknown" else xy_unit}
    tables = records.farms, records.shipments, records.cases
    known = [name for name in adjust if name in records.farms.dropna(axis=1, how="all")]
    network = gi.scan.farm_network(
        *tables, period=period, adjust=[*known, "period"], **(air if placed else {})
    )
    if not own_farms or not set(network.receipt["outcome"]) <= {"given", "used"}:
        page.table(network.receipt, "What went into the network: farms, head or cases.")
    graph, sites = gi.scan.spacetime_graph(network.slices), network.farms
    counts, size, links = network.cases, network.expected, nx.DiGraph()
    for one in network.slices.values():
        links.add_edges_from(one.edges)
    several = "type" in known and 1 < sites["type"].nunique() <= len(sites) / 20
    strata = sites["type"].fillna("") if several and null == "permutation" else None
    basis = ", ".join(known + ["period"] * (len(network.slices) > 1)).replace("_", " ")
    span = " to ".join(dict.fromkeys([min(network.slices), max(network.slices)]))
    notes = [f"The records cover {span}, by {period}.", *network.notes]
    if "herd_size" in adjust and "herd_size" not in known:
        notes.append("No herd sizes were read, so a large farm expects no more than a small one.")
    if placed and airborne_km:
        notes.append(f"Farms within {airborne_km:g} km are linked through the air.")
    elif airborne_km:
        notes.append("No airborne links: they need latitude and longitude, or x, y and xy_unit.")

# %% tags=["analysis"]
found = gi.scan.hotspots(
    graph,
    counts,
    population=size,
    strata=strata,
    radius=radius,
    direction=direction,
    null=null,
    alpha=alpha,
    n_resamples=n_resamples,
    rng=[seed, 9],
)

# %% tags=["analysis", "remove-input"]
alone = gi.scan.hotspots(graph, counts, population=size, radius=0, n_resamples=1, rng=0).regions
timed = not (own_graph or own_satscan)


def located(table, column):
    """Split a column of nodes into locations and, if there are any, periods."""
    nodes, table = table[column].tolist(), table.drop(columns=column)
    if (alone["cases"] % 1 == 0).all():
        table = table.astype({"cases": "int64"})
    if timed:
        table.insert(0, "period", [node[1] for node in nodes])
    table.insert(0, "location", [node[0] if timed else node for node in nodes])
    return table


way = {"out": "downstream", "in": "upstream", "both": "in either direction"}[direction]
page.say(
    f"Locations: {len(sites):,}. Cases: {alone['cases'].sum():,.0f}. A ball reaches {radius} "
    f"link{'s' * (radius > 1)} {way if graph.is_directed() else 'from its centre'}. Expected "
    f"counts {f'allow for {basis}' if basis else 'are the same everywhere'}. "
    f"{page.text(' '.join(notes))}"
    + " Only farms of the same type are shuffled with each other."
    * (strata is not None)
)
if not alone["cases"].any():
    verdict, meaning = "There are no cases, and so no hotspot", ""
elif found.pvalue > alpha:
    verdict = "The evidence is mixed" if len(found.clusters) else "No hotspot was detected"
    meaning = (
        "Chance could give a ball as strong as the strongest here. This does not show that there "
        "is no outbreak: one that is small, or at a single location, or everywhere, can go unseen."
    )
    if timed and len(network.slices) > 1:
        meaning += f" So can one that shows only in a later {period} than its shipments."
    if null == "permutation" and len(sites) < 20:
        meaning += " **With so few locations, even a large outbreak can be missed.**"
elif null == "permutation":
    verdict = "Cases gather among linked locations"
    meaning = "Shuffling the locations over the network seldom gives so strong a ball."
else:
    verdict = "Counts are high"
    meaning = "Some ball holds more cases than Poisson counts would give it."
if null == "poisson" and found.dispersion > 1.1:
    meaning += " Unequal risks alone could cause alarms: check them with the permutation null."
page.say(f"**{verdict}** (p = {found.pvalue:.3g}, at level {alpha:g}). {meaning}")

# %% tags=["analysis", "hide-input", "slide"]
flagged = located(found.flagged, "node")
clusters = located(found.clusters.drop(columns=["radius", "members"]), "centre")
how = {"cluster": "min", "cases": "sum", "expected": "sum"}
how |= {"period": lambda periods: ", ".join(sorted(periods))} if timed else {}
visits = flagged.groupby("location", sort=False).agg(how).reset_index()
visits["score"] = gi.scan.koenig(visits["cases"], visits["expected"])
visits["centre"] = visits["location"].isin(clusters["location"])
visits["last"] = (visits["score"] == 0) & ~visits["centre"]
order = {"last": True, "cluster": True, "centre": False, "score": False}
visits = visits.sort_values(list(order), ascending=list(order.values())).drop(columns="last")
visits.insert(0, "rank", np.arange(1, len(visits) + 1))
if "type" in sites:
    visits.insert(2, "type", sites["type"][visits["location"]].to_numpy())
page.table(
    visits,
    "Locations to visit, cluster by cluster. A cluster's centre comes first, even with no case, "
    "as it links the others. They follow by their score, which measures their own excess of "
    "cases inside the clusters, roughly in standard deviations. Those with none come last. "
    "A location in several clusters is listed once, with the first of them."
    if len(visits)
    else "No ball was rejected, so there are no locations to visit.",
    name="visits",
    rows=12,
)

# %% tags=["analysis", "hide-input", "slide"]
by_site = located(alone, "centre").groupby("location", sort=False)[["cases", "expected"]].sum()
axes = next(
    (pair for pair in (["longitude", "latitude"], ["x", "y"]) if set(pair) <= set(sites)), 0
)
points = sites[axes].apply(pd.to_numeric, errors="coerce").dropna() if axes else []
fig, (left, right) = plt.subplots(1, 2, figsize=(8, 3.6))
plots.null_distribution(found, ax=left, xlabel="score of the strongest ball")
left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
if len(points):
    places, what = dict(zip(points.index, points.to_numpy(), strict=True)), "the locations"
    right.set(xlabel=axes[0], ylabel=axes[1])
else:
    near = [v for row in range(min(10, len(found.regions))) for v in found.members(row)]
    near = list(dict.fromkeys(v[0] if timed else v for v in near))[:150]
    part = nx.empty_graph(near)
    part.add_edges_from((u, v) for u, v in links.edges if u in part and v in part)
    places, what = nx.spring_layout(part, seed=0), "up to 150 locations of the strongest balls"
    right.set_axis_off()
plots.scan.case_map(links, places, by_site["cases"], flagged=flagged["location"], ax=right)
page.figure(
    fig,
    f"Left: the strongest ball scores {found.statistic:.2f}, beside the best scores that chance "
    f"gives. Right: {what}, drawn larger for more cases."
    + " Red diamonds lie in a rejected ball."
    * (len(flagged) > 0),
    alt="The null distribution with the observed score, and a picture of the locations.",
)

# %% tags=["analysis", "hide-input"]
names = {"windows": "balls", "size": "nodes"}
page.table(
    clusters.rename(columns=names).reset_index(),
    "Clusters of overlapping rejected balls, each named by the centre of its strongest."
    + " There are none." * clusters.empty,
    name="clusters",
    rows=10,
)
ranked = located(found.regions.drop(columns=["radius", "log_pvalue"]), "centre")
page.table(
    ranked.rename(columns={"statistic": "score"}),
    f"Balls by their centres, strongest first, with {ranked['rejected'].sum():,} rejected. The "
    "score measures an excess of cases. The adjusted p-value allows for having tested every ball.",
    name="balls",
    rows=5,
)

# %% tags=["analysis", "remove-input"]
if own_satscan and 2 < len(sites) <= 3000:
    people = sites[size] if size else None
    rings = gi.scan.circular(points, sites[counts], population=people, alpha=alpha, rng=[seed, 10])
    page.table(
        rings.clusters.drop(columns="windows").reset_index(),
        f"For comparison, the clusters of Kulldorff's circular scan (p = {rings.pvalue:.3g}). Its "
        "null is Poisson, so unequal risks alone can produce them.",
        name="circles",
        rows=5,
    )

# %% tags=["analysis", "remove-input"]
page.say(
    f"**The test.** Its null hypothesis is that {found.hypothesis}."
    + f" The dispersion, which measures how uneven the counts are, is {found.dispersion:.2f}. "
    "Poisson counts would give about 1."
    * (found.dispersion >= 0)
    + f"\n\n**What is controlled.** {found.guarantee}\n\n"
    "**What is not.** The order of visits is a guide, with no error "
    "rate of its own. A cluster does not prove transmission, since linked locations may share an "
    "owner, a supplier or a habit of testing. Repeating the scan every month adds false alarms."
)
by_site["score"] = gi.scan.koenig(by_site["cases"], by_site["expected"])
page.table(
    by_site.sort_values("score", ascending=False, kind="stable").reset_index(),
    "Single locations, by their own excess over all periods. This is a description and no test: "
    "it catches a sick location whose neighbours are well.",
    name="locations",
    rows=5,
)
page.headline(
    pvalue=found.pvalue, clusters=len(clusters), visits=len(visits), dispersion=found.dispersion
)

# %% [markdown]
# ## Where the method fails
#
# - **Risk that follows the network.** The permutation null treats locations of similar size as
#   interchangeable. If hubs are tested more often, or one company keeps poorer records, the scan
#   reports that as a cluster. Put what you know into the expected counts, or into `strata`.
# - **One sick farm.** A shuffle carries its cases along, so the test is blind to it.
#   It can also hide a mild cluster elsewhere, by raising the best score of every shuffle. Look at
#   the single locations too.
# - **Outbreaks that are not balls.** A long chain of single shipments is diluted in every ball.
# - **Order within a period.** If B ships to C in March and A ships to B in June, then A cannot have
#   infected C that year. Yet C is in A's ball of radius 2. Shorter periods help, but they can
#   part a case from the shipment that caused it.
# - **A rise everywhere.** Rates are estimated for each period, so a bad year is not a hotspot.
# - **Proof.** The permutation test is exact when nothing clusters. That it also spares the healthy
#   balls *beside* a real outbreak is something that we have simulated, not proved.

# %% [markdown] tags=["slide"]
# ## Summary
#
# - Score every ball, and compare the best score with the best that chance gives.
# - The Poisson null asks whether any place is high. The permutation null asks whether high places
#   gather, and survives unequal risks.
# - Overlapping balls are positively dependent, so BH controls their false discovery rate.
# - That guarantee covers balls, not farms.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### A ball by hand (easy)
#
# Write `ball(G, centre, r)`, which returns the set of nodes in $B(\text{centre}, r)$ for a directed
# graph. Use `G.successors`, and none of networkx's shortest-path functions.


# %% tags=["exercise"]
def ball(G, centre, r):
    return ...


# %% tags=["mistake"]
def ball(G, centre, r):
    ring = {centre}
    for _ in range(r):
        ring = {w for v in ring for w in G.successors(v)}
    return ring


# %% [markdown] tags=["solution"]
# Start from the centre and, $r$ times, add everything that is one hop further.


# %% tags=["solution"]
def ball(G, centre, r):
    inside = {centre}
    for _ in range(r):
        inside |= {w for v in inside for w in G.successors(v)}
    return inside


# %% tags=["check"]
checks.ball(ball)

# %% [markdown] tags=["exercise"]
# ### The tail of a Poisson count (easy)
#
# Write `tail(N, E)`, a ball's Poisson p-value, with `scipy.stats.poisson.sf`. Read its help first.
# What should a ball with no cases get?

# %% tags=["exercise"]
from scipy.stats import poisson


def tail(N, E):
    return ...


# %% tags=["mistake"]
def tail(N, E):
    return poisson.sf(N, E)


# %% [markdown] tags=["solution"]
# `sf(k)` is $P(X > k)$, so we need `sf(N - 1)`, and an empty ball gets 1. The slip matters most for
# rare diseases: it makes a ball with no case at all look significant if $E$ is small.


# %% tags=["solution"]
def tail(N, E):
    return poisson.sf(N - 1, E)


print(f"No cases, E = 0.04: p = {tail(0, 0.04):.3f}, or {poisson.sf(0, 0.04):.3f} with the slip")

# %% tags=["check"]
checks.tail(tail)

# %% [markdown] tags=["exercise"]
# ### Step up (medium)
#
# Write `step_up(pvalues, alpha)`, which returns how many hypotheses BH rejects. The p-values come
# as an array, in any order.


# %% tags=["exercise"]
def step_up(pvalues, alpha):
    return ...


# %% tags=["mistake"]
def step_up(pvalues, alpha):
    passes = np.sort(pvalues) <= alpha * np.arange(1, len(pvalues) + 1) / len(pvalues)
    return np.cumprod(passes).sum()


# %% [markdown] tags=["solution"]
# We want the *last* rank that passes. Earlier ranks are rejected with it even if they failed, which
# often happens when overlapping balls have nearly equal p-values.


# %% tags=["solution"]
def step_up(pvalues, alpha):
    ranks = np.arange(1, len(pvalues) + 1)
    return ranks[np.sort(pvalues) <= alpha * ranks / len(pvalues)].max(initial=0)


# %% tags=["check"]
checks.step_up(step_up)

# %% [markdown] tags=["exercise"]
# ### A bound without a logarithm (medium)
#
# Show that $T \le (N - E)/\sqrt{E}$ whenever $N > E$, and that the ratio of the two sides tends to
# 1 as $N/E \to 1$. How could a program that wants only the largest $T$ use this?

# %% [markdown] tags=["solution"]
# Let $h(N) = N\log(N/E) - N + E$, so that $T^2 = 2h(N)$. Then $h(E) = h'(E) = 0$ and
# $h''(x) = 1/x$. By Taylor's theorem, $T^2 = (N - E)^2/\xi$ for some $\xi$ between $E$ and $N$. So
#
# $$\frac{N - E}{\sqrt{N}} \le T \le \frac{N - E}{\sqrt{E}},$$
#
# which gives both claims. If the upper bound is below the best score so far, the ball cannot win,
# and its logarithm need not be computed. The library skips most balls in this way.

# %% [markdown] tags=["exercise"]
# ### How many shuffles? (medium)
#
# With $R$ shuffles, a ball's own permutation p-value is at least $1/(R + 1)$. How large must $R$ be
# for BH to reject a single ball out of $m = 1632$ at $\alpha = 0.05$? With $R = 999$, what is the
# fewest balls that BH can reject, other than none? Why does the maximum not have this problem?

# %% [markdown] tags=["solution"]
# Rejecting $k$ balls needs $1/(R + 1) \le \alpha k/m$. For $k = 1$ that is
# $R + 1 \ge m/\alpha = 32{,}640$. For $R = 999$ it is $k \ge 32.64$, so BH rejects at least 33
# balls or none, and a small outbreak is missed however strong it is. This is why `control="fdr"`
# raises the number of shuffles by itself. The maximum has the many comparisons built into its
# distribution, so its p-value is compared with $\alpha$, and 19 shuffles could already reject.

# %% [markdown] tags=["exercise", "seeded"]
# ### Plant an outbreak (easy)
#
# Load North Carolina, and let `rng = np.random.default_rng(seed)`. Pick a county with
# `rng.choice(list(G))`. Then give it and each neighbour, in the order `[county, *G[county]]`, a
# Poisson number of extra cases with a mean of 3 for each 1,000 births. Scan with `rng=seed`. Report
# the p-value, and how many of the flagged counties were in your outbreak.

# %% [markdown] tags=["solution"]
# The extra cases more than double the rate, yet among small counties they can go unseen. A flagged
# county outside the outbreak shares a ball with one inside, or was already high in the real data.

# %% tags=["solution"]
G, rng = gi.datasets.nc_sids(), np.random.default_rng(seed)
county = str(rng.choice(list(G)))
outbreak = [county, *G[county]]
for v in outbreak:
    G.nodes[v]["cases"] += rng.poisson(0.003 * G.nodes[v]["population"])
result = gi.scan.hotspots(G, "cases", population="population", rng=seed)
inside = result.flagged["node"].isin(outbreak)
print(f"Around {G.nodes[county]['name']}: T = {result.statistic:.2f}, p = {result.pvalue:.3f}")
print(f"{inside.sum()} of the {len(inside)} flagged counties are in the outbreak")

# %% [markdown] tags=["exercise", "seeded"]
# ### A placebo for New York (medium)
#
# A shuffled map has no geography left in it, so any alarm about clustering is false. Use the
# `null_distribution` of New York's two scans, with radius 1 and `rng=seed`, to estimate how often a
# shuffled map would pass the Poisson null's 95% point. What should the share be if the counts were
# Poisson?

# %% [markdown] tags=["solution"]
# It should be about 5%. The excess is the Poisson test's false-alarm rate for the question "do the
# cases gather?", measured on real counts.

# %% tags=["solution"]
G = gi.datasets.ny_leukemia()
drawn, shuffled = (
    gi.scan.hotspots(G, "cases", population="population", null=kind, rng=seed).null_distribution
    for kind in ("poisson", "permutation")
)
limit = np.quantile(drawn, 0.95)
print(f"The 95% point is {limit:.2f}, and {np.mean(shuffled > limit):.1%} of shuffles pass it")

# %% [markdown] tags=["exercise"]
# ### Change the radius (easy)
#
# Re-run the chapter with `-p radius 2`, and then with `-p radius 3`. Note North Carolina's
# permutation p-value each time. A colleague wants to publish the smallest of the three. What should
# be reported instead?

# %% [markdown] tags=["solution"]
# The smallest of three p-values is not a p-value. Scan the three radii as one family, so that every
# shuffled map also gets to choose its best radius.

# %% tags=["solution"]
G = gi.datasets.nc_sids()
for r in (1, 2, 3, (1, 2, 3)):
    result = gi.scan.hotspots(G, "cases", population="population", radius=r, rng=seed)
    print(f"radius {r}: p = {result.pvalue:.3f}")

# %% [markdown] tags=["exercise"]
# ### Fool the permutation test (hard)
#
# Invent a network and a pattern of risk with no transmission, on which the default scan raises far
# too many alarms. Then repair the analysis. What did you need to know in order to repair it, and
# would a vet know that?

# %% [markdown] tags=["solution"]
# One answer: let well-connected farms be tested more, so that they report more cases. In a network
# that grew by preferential attachment, hubs are linked to each other, and their cases do gather.
# Shuffling hubs only with hubs repairs the test. We had to know what drives the risk. A cause that
# nobody recorded cannot be told from transmission by these data.

# %% tags=["solution"]
G, rng = nx.barabasi_albert_graph(200, 2, seed=0), np.random.default_rng(seed)
busy = np.array([degree >= 6 for _, degree in G.degree])
for name, groups in [("default", None), ("hubs as a stratum", busy)]:
    pvalues = [
        gi.scan.hotspots(G, counts, strata=groups, n_resamples=99, rng=rng).pvalue
        for counts in rng.poisson(np.where(busy, 4, 1), (200, 200))
    ]
    print(f"{name}: alarms in {np.mean(np.array(pvalues) <= 0.05):.0%} of 200 runs")
