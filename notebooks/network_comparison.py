# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Comparing networks
#
# A fruit fly larva learns with two clusters of neurons called mushroom bodies, one on each side of
# its brain. Both have been mapped, connection by connection. **Are the two sides wired by the same
# rules?**
#
# The same question arises for friendships in two schools, or a firm before and after a merger. This
# chapter builds a test for it, following a lecture by {cite:t}`shalizi2016`. We try the test with
# several models of a network, find out when each can be trusted, and end with real brains or with
# two networks of your own.
#
# You need to know what a p-value and a likelihood are, and to have met the t-test. Graphons and
# hyperbolic geometry are explained as they come up.

# %% tags=["setup"]
from itertools import permutations
from pathlib import Path
from typing import Literal

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import special, stats

import graphinfer as gi
from graphinfer import page, plots
from graphinfer.checks import compare as checks

page.setup()

# %% tags=["parameters"]
seed: int = 1  # Seed of every random stream [0, 4294967295]
n_nodes: int = 200  # Nodes in each synthetic graph [100, 250]
alpha: float = 0.05  # Significance level [0.02, 0.2]
n_resamples: int = 999  # Simulated pairs in a test; the slower examples use 99 [99, 4999]
n_repetitions: int = 25  # Pairs of graphs behind each simulated rate [5, 50]
edges_file: Path | None = None  # Your first network: edge list, matrix, GraphML or Pajek
second_edges_file: Path | None = None  # Your second network
nodes_file: Path | None = None  # A node table, with isolated nodes; it serves both networks
second_nodes_file: Path | None = None  # The second network's node table, if it has its own
read_options: list[str] = []  # How to read your files, such as ["source=Origin"]
matched: bool = False  # Your two networks have the same nodes, to be matched by id
simplify: bool = False  # Drop the weights and directions in your networks
min_weight: float = 0.0  # With simplify, keep the ties of at least this weight [0, 1000000]
beyond_density: bool = False  # In the analysis, ask whether the networks differ beyond density
model: Literal["densities", "blocks", "graphon", "euclidean", "hyperbolic"] = "densities"  # Model

# %% tags=["hide-input", "slide"]
left, right = map(gi.compare.simplify, gi.datasets.drosophila())
fig, pair = plt.subplots(1, 2, figsize=(7, 3.6))
for ax, side, title in zip(pair, (left, right), ("left", "right"), strict=True):
    plots.compare.matrix(side, ax=ax).set_title(title)
page.figure(
    fig,
    f"The two mushroom bodies. A dot marks a connected pair of neurons: {left.size():,} pairs "
    f"among {len(left)} neurons on the left, and {right.size():,} among {len(right)} on the right.",
    alt="Two similar adjacency matrices, each dark in its top left corner.",
)

# %% [markdown] tags=["slide"]
# ## Same source, not same graph
#
# The two graphs are plainly not identical. Nor are two handfuls of sand from one beach. The
# useful question concerns the *process* that made them:
#
# > If one source had produced both graphs, how often would they differ as much as these do?
#
# To answer, we must say what a source is, measure how much two graphs differ, and find out how
# large that measure gets by chance.

# %% [markdown] tags=["slide"]
# ```{prf:definition} The null hypothesis
# :label: compare-null
# A *source* gives each node an independent hidden trait $X_i$ from one population, and then ties
# each pair independently with probability $w(X_i, X_j)$. The null hypothesis is that the two
# graphs are independent draws from one source. Their numbers of nodes may differ.
# ```

# %% [markdown]
# A trait might be a cell type, a social circle or a place. We never see it. Chance enters twice:
# in which nodes were sampled, and in which of their possible ties formed.
#
# ### You have done this before
#
# The t-test asks the same question of two lists of numbers. It *estimates* a mean from each,
# measures a *distance* between the estimates, and compares that with what a single, *pooled*
# normal distribution would give. A table usually does the last step. A simulation does it as well.

# %%
rng = np.random.default_rng([seed, 1])
x, y = np.array([4.1, 5.2, 6.3, 4.8, 5.5, 5.9]), np.array([5.6, 6.8, 5.1, 7.2, 6.4, 6.0])
pool = np.concatenate([x, y])
simulated = rng.normal(pool.mean(), pool.std(), size=(2, 6, 19_999))

t_test = stats.ttest_ind(x, y)
t_null = stats.ttest_ind(*simulated).statistic
t_pvalue = (1 + np.sum(abs(t_null) >= abs(t_test.statistic))) / (1 + len(t_null))
print(f"p from the table: {t_test.pvalue:.3f}; by simulation: {t_pvalue:.3f}")


# %% tags=["remove-input"]
def verdict(result):
    """Put a test's outcome into words."""
    action = "rejects" if result.pvalue <= alpha else "does not reject"
    return f"{action} at level {alpha:g} (p = {result.pvalue:.3g})"


def status(holds, otherwise="reproduced on synthetic data"):
    return otherwise if holds else "not reproducible"


page.claim(
    "Lecture 8.2.1",
    "the t-test as a pooled-estimate test",
    printed="t-tables stand in for simulation",
    ours=f"p = {t_test.pvalue:.3f} from the table, {t_pvalue:.3f} by simulation",
    status=status(abs(t_pvalue - t_test.pvalue) < 0.01),
)

# %% [markdown]
# For graphs there is no table, but the simulation carries over unchanged.
#
# ## The pooled-estimate test

# %% [markdown] tags=["slide"]
# ```{prf:algorithm} The pooled-estimate test
# :label: compare-pooled
# 1. **Estimate** a source from each graph: $\hat\theta_1$ and $\hat\theta_2$.
# 2. Measure their **distance**, $T = d(\hat\theta_1, \hat\theta_2)$.
# 3. **Simulate** two graphs of the observed sizes from one pooled estimate. Put them through steps
#    1 and 2 to get $T^*$. Do this $B$ times.
# 4. Report $p = (1 + \#\{T^* \ge T\}) / (1 + B)$.
# ```

# %% tags=["hide-input", "slide"]
page.figure(
    plots.compare.pooled_test(),
    "The 3 parts of the test: an estimate, a distance and a simulator. Whatever is done to the "
    "data in the top row is done again to each simulated pair in the bottom row.",
    alt="A flow chart. Observed and simulated graphs each lead to a distance, and both to p.",
)

# %% [markdown]
# The 1 added in step 4 counts the data as one more draw from the null, so $p$ is never zero.
#
# ### By hand
#
# Take the crudest model, in which every pair has the same chance of a tie. The estimate is a
# graph's density, the distance is a difference, and the simulator tosses coins. Here are two
# synthetic graphs of 20 nodes, and so of 190 pairs.

# %%
small, other = gi.graphons.sample(0.2, 20, rng=rng), gi.graphons.sample(0.3, 20, rng=rng)
edges = np.array([small.sum(), other.sum()]) // 2
new_edges = rng.binomial(190, edges.mean() / 190, size=(2, 9999))
exceed = np.sum(abs(new_edges[0] - new_edges[1]) >= abs(edges[0] - edges[1]))
print(f"{edges[0]} and {edges[1]} edges: p = {(1 + exceed) / 10_000:.3f}")

# %% [markdown]
# The library takes the same three parts as functions, and any of them can be yours. Its p-value
# differs from ours only by the luck of the simulation.

# %%
coin_test = gi.compare.two_sample(
    small,
    other,
    estimate=lambda A: A.sum() / (len(A) * (len(A) - 1)),
    distance=lambda a, b: abs(a - b),
    simulate=lambda a, b, n, rng: gi.graphons.sample((a + b) / 2, n, rng=rng),
    n_resamples=999,
    rng=rng,
    workers=1,
)
print(f"p = {coin_test.pvalue:.3f}")

# %% tags=["hide-input", "slide"]
page.figure(
    plots.null_distribution(coin_test, xlabel="difference in density"),
    f"Reading off a p-value: {coin_test.pvalue:.3f} is the share of distances at or beyond the "
    f"observed one, {coin_test.statistic:.3f}.",
    alt="A histogram of simulated distances, with a vertical line at the observed distance.",
)

# %% tags=["remove-input"]
page.claim(
    "Lecture, Figures 8.1 and 8.2",
    "the pooled-estimate test and its p-value",
    printed="a diagram and a sketch, with no numbers",
    ours=f"p = {(1 + exceed) / 10_000:.3f} by hand, {coin_test.pvalue:.3f} from the library",
    status=status(abs((1 + exceed) / 10_000 - coin_test.pvalue) < 0.06),
)

# %% [markdown]
# ## A default that needs no model
#
# Real nodes differ, so real densities vary more from sample to sample than coin tosses do. The coin
# test would take that extra variation for a difference between sources. Before turning to richer
# models, here is a choice of parts that avoids modelling altogether. It is not in the lecture.

# %% [markdown] tags=["slide"]
# - **Estimate** three densities: of edges, of two-stars (paths of two edges) and of triangles.
#   They describe how many ties there are, how unevenly they are spread, and how they cluster.
# - **Distance:** the squared difference, in units of its covariance, which is found by leaving
#   out one node at a time (the *jackknife*).
# - **Simulate** by treating one graph's nodes as the population. Copy them, shuffle, and deal out
#   two new graphs. Two copies are tied if their originals are.

# %% [markdown]
# In symbols, $T = (u_1 - u_2)^\top (\Sigma_1 + \Sigma_2)^{-1} (u_1 - u_2)$, a t-statistic squared
# in three dimensions. Here $u$ holds the edge density, the square root of the two-star density and
# the cube root of the triangle density, which puts all three on the scale of a probability, and
# $\Sigma$ is the covariance of $u$. Each resample picks at random which graph to copy, and that is
# how the two are pooled. The pick favours the graph whose nodes vary more, since a graph that
# happens to lack a rare hub cannot show what one does.
#
# To try it, we plant a truth. In a *stochastic block model* the hidden trait is a block, and the
# chance of a tie depends only on the two blocks. Our second source raises one chance slightly,
# from 0.50 to 0.54.

# %%
usual = gi.graphons.StepGraphon([[0.50, 0.1], [0.1, 0.4]], sizes=[0.7, 0.3])
tighter = gi.graphons.StepGraphon([[0.54, 0.1], [0.1, 0.4]], sizes=[0.7, 0.3])

rng = np.random.default_rng([seed, 2])
G, H = (gi.graphons.sample(source, n_nodes, rng=rng) for source in (usual, tighter))
default_test = gi.compare.two_sample(G, H, n_resamples=n_resamples, alpha=alpha, rng=rng)
print(default_test)

# %% tags=["remove-input", "slide"]
page.table(default_test.differences, "Each density in the two graphs, with z-scores for the gap.")

# %% [markdown]
# The test can reject even when no plain z-score is large. Drawing a few more nodes from the big
# block raises all three densities together, and the covariance discounts such a shift. What counts
# is a change in one density that the other two do not explain, which the last column measures.
#
# ## Block models
#
# If we believe in blocks, we can estimate them and compare their parameters directly.

# %% [markdown] tags=["slide"]
# Two things go wrong with a plain distance between block parameters.
#
# **Labels are arbitrary.** Block 1 of one fit may be block 2 of the other. So we take the least
# distance over all relabellings.
#
# **Precision is unequal.** A block's share is estimated from $n$ nodes, but a tie probability from
# about $n^2$ pairs. Noise in the shares would drown a real change in the probabilities. So we
# weigh each difference by its precision.

# %% [markdown]
# `distance="precision"` does just that. The default for blocks is a close relative, twice the
# log-likelihood lost by making both graphs share their parameters. The library fits blocks by
# variational EM, which gives each node a probability for each block, and chooses how many there are
# by the Bayesian information criterion. It simulates from the aligned and pooled counts.
#
# A model-based test first checks its fit, and may refuse. We shall soon see why. This helper runs
# a test, and says so if it has had to override a refusal for the sake of an example.


# %%
def example(first, second, rng, **options):
    options |= {"n_resamples": 99, "alpha": alpha, "rng": rng}
    try:
        return gi.compare.two_sample(first, second, **options)
    except gi.compare.MisfitError:
        print("This pair fails the check of fit, so do not trust the p-value that follows.")
        return gi.compare.two_sample(first, second, check_fit=False, **options)


block_test = example(G, H, rng, model="blocks")
page.table(block_test.differences, "The aligned parameters, and the z-score of each gap.")

# %% tags=["hide-input", "slide"]
fig, trio = plt.subplots(1, 3, figsize=(8, 2.8), width_ratios=[1, 1, 0.8])
for ax, graph, fit, title in zip(trio, (G, H), block_test.estimates, "GH", strict=False):
    plots.compare.matrix(graph, fit.membership.argmax(axis=1), ax=ax).set_title(title)
plots.compare.differences(block_test, ax=trio[2]).set_ylabel("")
trio[1].set_ylabel("")
fig.get_layout_engine().set(wspace=0.08)
largest = block_test.differences["z"].abs().round(6).idxmax()
page.figure(
    fig,
    f"The two synthetic graphs, sorted by fitted block. The largest z-score is for “{largest}”, "
    f"and the test {verdict(block_test)}.",
    alt="Two adjacency matrices with dark diagonal blocks, and a bar chart of z-scores.",
)

# %% tags=["remove-input"]
share_error = np.sqrt(2 * 0.7 * 0.3 / 200)
tie_error = np.sqrt(2 * 0.5 * 0.5 / special.comb(140, 2))
page.say(
    f"At 200 nodes, chance moves the difference in shares by about {share_error:.3f}, and the "
    f"difference in the big block's tie probability by only {tie_error:.4f}. Our planted change of "
    "0.04 is invisible on the first scale and glaring on the second."
)
page.claim(
    "Lecture 8.2.1",
    "weighting parameters by their precision",
    printed="an optional variant of the plain distance",
    ours=f"standard errors differ {share_error / tie_error:.1f}-fold at 200 nodes, so it matters",
    status="reproduced on synthetic data",
)

# %% [markdown]
# ## Graphons
#
# Let the hidden trait be a uniform number between 0 and 1. The source is then a single function
# $w(u, v)$ on the unit square, called a *graphon*. A block model is a graphon made of flat steps.
# Two functions can be compared by
#
# $$
# \|w_1 - w_2\|_p = \left( \int_0^1\!\!\int_0^1 |w_1(u, v) - w_2(u, v)|^p \, du \, dv \right)^{1/p}.
# $$

# %% [markdown] tags=["slide"]
# Cut $[0, 1]$ into pieces and shuffle them. The graphon looks different, but its graphs do not. A
# distance should ignore such *measure-preserving maps* $\phi$. There are two remedies.
#
# - **Sort** both graphons by expected degree, which is $(n - 1) \int_0^1 w(u, v)\,dv$.
# - Take the **infimum** of $\|w_1 - w_2^\phi\|_p$ over all maps, where
#   $w^\phi(u, v) = w(\phi(u), \phi(v))$.

# %% [markdown]
# Sorting is cheap, but it cannot order nodes whose expected degrees are equal. The infimum always
# gives the right answer, but is hard to find. For step functions it means deciding how much of each
# step to lay over each other step, a problem of optimal transport, which the library solves by
# local search. To see the difference, take three graphons that give every node the same expected
# degree. In *friends*, two groups keep to themselves; in *rivals*, they mostly tie across.

# %%
friends = np.array([[0.8, 0.2], [0.2, 0.8]])
shuffled = np.tile(friends, (2, 2))  # The same two groups, cut in half and interleaved.
rivals = 1 - friends
gaps = pd.DataFrame(
    {
        how: [gi.compare.graphon_distance(friends, w, relabel=how) for w in (shuffled, rivals)]
        for how in ("sorted", "infimum")
    },
    index=["shuffled", "rivals"],
).round(6)
page.table(gaps, "The L2 distance from the graphon called friends.")

# %% tags=["hide-input", "slide"]
fig, trio = plt.subplots(1, 3, figsize=(7.5, 2.7))
named = {"friends": friends, "shuffled": shuffled, "rivals": rivals}
for ax, (title, w) in zip(trio, named.items(), strict=True):
    plots.graphons.heatmap(w, ax=ax, colorbar=False).set(title=title, xlabel="u", ylabel="v")
page.figure(
    fig,
    "Dark is 0.8 and light is 0.2. The first two are one source, yet sorting leaves them "
    f"{gaps.at['shuffled', 'sorted']:.2f} apart.",
    alt="Three chequerboards: two by two, four by four, and two by two with colours swapped.",
)

# %% tags=["remove-input"]
page.say(
    "The infimum sees that the shuffled graphon is no different. It also brings the rivals nearer, "
    f"to {gaps.at['rivals', 'infimum']:.3f}, than any swap of whole blocks could, by laying half "
    "of each block over each of the other's."
)
page.claim(
    "Lecture 8.2.1",
    "the distance between graphons",
    printed="$1/p$ stands as a factor in the first formula",
    ours=f"as an exponent it gives {gaps.at['rivals', 'sorted']:.1f} for graphons 0.6 apart",
    status="corrected",
)
page.claim(
    "Lecture 8.2.1",
    "sorting by degree as a canonical form",
    printed="offered without conditions",
    ours=f"tied degrees leave two forms of one graphon {gaps.at['shuffled', 'sorted']:.2f} apart",
    status="corrected",
)
page.claim(
    "Lecture 8.2.1",
    "the infimum over measure-preserving maps",
    printed="unchanged by relabelling",
    ours=f"{gaps.at['shuffled', 'infimum']:.3f} between two forms of one graphon",
    status=status(gaps.at["shuffled", "infimum"] == 0, "reproduced"),
)
big_block = gi.graphons.sample(usual, 1000, rng=[seed, 3])[:500].sum(axis=1).mean()
page.claim(
    "Lecture 8.2.1",
    "a node's expected degree",
    printed=r"$(n-1)\int_0^1 w(u,v)\,dv$, which is 380 in our example",
    ours=f"a mean degree of {big_block:.0f} in one graph of 1,000 nodes",
    status=status(abs(big_block - 999 * 0.38) < 25),
)

# %% [markdown]
# With data, `model="graphon"` estimates each graphon as a histogram: sort the nodes by degree, cut
# them into bins, and average the ties between bins. For `distance="infimum_l2"` it fits blocks
# instead. Either is only a rough picture of the source, so both simulate by resampling nodes.
#
# How many bins? Too few miss the shape, which is *bias*. Too many follow the noise, which is
# *variance*. Move the slider to see both, for a small synthetic graph from a smooth graphon.

# %% tags=["hide-input", "slide"]
u = (np.arange(40) + 0.5) / 40
smooth = 0.05 + 0.6 * np.outer(u, u)
sample = gi.graphons.sample(smooth, 30, rng=[seed, 4])
histograms = {}
for k in (1, 2, 3, 4, 6, 8, 10):
    binned = gi.compare.two_sample(sample, sample, model="graphon", n_blocks=k, n_resamples=1)
    histograms[k] = binned.estimates[0]
errors = {k: gi.compare.graphon_distance(w, smooth, relabel="none") for k, w in histograms.items()}


def draw_histogram(k):
    fig, trio = plt.subplots(1, 3, figsize=(8, 2.7))
    for ax, w, title in (trio[0], smooth, "truth"), (trio[1], histograms[k], "estimate"):
        plots.graphons.heatmap(w, ax=ax, colorbar=False).set(title=title, xlabel="u", ylabel="v")
    trio[2].plot(list(errors), list(errors.values()), "o-")
    trio[2].plot(k, errors[k], "o", color=plots.RED, ms=10)
    trio[2].set(xlabel="bins", ylabel="L2 error", ylim=(0, None), xticks=list(errors))
    return fig


best = min(errors, key=errors.get)
page.slider(
    draw_histogram,
    errors,
    label="bins",
    caption=f"A histogram from 30 nodes. Its error is least, {errors[best]:.3f}, with {best} bins.",
    alt="A smooth graphon, its estimate in steps, and the error against the number of bins",
)

# %% [markdown]
# ## Latent spaces
#
# Now let the hidden trait be a position, and let near nodes tie more often.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Continuous latent space model
# :label: compare-latent
# Positions $X_i$ are drawn independently from a density $f$ on a space with distance $\rho$. Nodes
# $i$ and $j$ are tied with log-odds $a - \rho(X_i, X_j)$. With the space and the intercept $a$
# fixed, comparing two sources means comparing two densities $f$.
# ```

# %% [markdown]
# The library writes a point of the plane as a complex number. Our first source is one round cloud.
# The second is two clouds, placed so that the graphs are about equally dense.


# %%
def tie(points, plane, intercept, rng):
    chances = special.expit(intercept - plane.distance(points[:, None], points))
    upper = np.triu(rng.random(chances.shape) < chances, 1)
    return upper | upper.T


def clouds(offset, spread, rng, n=n_nodes):
    return rng.normal(rng.choice([-offset, offset], n), spread) + 1j * rng.normal(0, spread, n)


flat = gi.compare.Plane()
rng = np.random.default_rng([seed, 5])
truths = clouds(0, 1.5, rng), clouds(1.65, 1, rng)
flat_graphs = [tie(points, flat, 1, rng) for points in truths]

# %% [markdown]
# Given only a graph, we recover positions by maximum likelihood, with a weak pull towards the
# origin so that a node without ties does not drift away. This is called *embedding*. Sliding,
# turning or mirroring all the positions changes no distance, so the embedding is known only up to
# these *isometries*. Two embeddings must therefore be aligned, just as block labels were.

# %% [markdown] tags=["slide"]
# ```{prf:algorithm} Comparing latent densities
# :label: compare-nine
# 1. Embed $G_1$, and centre it.
# 2. Embed $G_2$, and centre it.
# 3. Smooth each into a density. **Align** them, and measure their distance $T$.
# 4. Pool the **aligned** positions into one density.
# 5. Draw new positions for both graphs.
# 6. Draw their ties.
# 7. Embed, smooth and **align** again.
# 8. Measure $T^*$.
# 9. Repeat from step 5, and compare with $T$.
# ```

# %% [markdown]
# The lecture's list leaves the alignment unstated. Without it, two copies of one long cloud might
# lie crosswise. They would seem far apart, and their pool would be a cross that resembles neither.
# Step 7 is the costly one, but without it the resamples would lack the error of embedding.

# %%
flat_test = example(*flat_graphs, rng, model="euclidean")
print(flat_test)

# %% tags=["hide-input", "slide"]
fig, grid = plt.subplots(2, 2, figsize=(7, 5.6), sharex=True, sharey=True)
for column, points, fit, name in zip(grid.T, truths, flat_test.estimates, "12", strict=True):
    plots.compare.positions(points, flat, ax=column[0], color=points.real)
    plots.compare.positions(fit.positions, flat, ax=column[1], color=points.real)
    mesh = fit.scale * np.c_[fit.grid, fit.grid[:, 0]]
    heights = np.c_[fit.density, fit.density[:, 0]]
    column[1].contour(mesh.real, mesh.imag, heights, levels=4, colors=plots.GREY, linewidths=0.8)
    column[0].set(title=f"true positions, graph {name}", xlim=(-6, 6), ylim=(-5, 5))
    column[1].set_title("embedded and aligned")
for ax in grid.flat:
    ax.label_outer()
page.figure(
    fig,
    "Synthetic positions (top), and those recovered from the ties alone (bottom), with contours of "
    "their density. Each node keeps its colour, which shows how the embedding is turned. A share "
    f"of {flat_test.effect:.2f} of the nodes would have to move to make the densities equal.",
    alt="One round cloud and two small ones, each above a rotated estimate of itself.",
)

# %% [markdown]
# The method relies on the embedding improving as the graph grows. We can check that through the
# distances between nodes, which need no alignment.

# %% tags=["hide-input"]
embedding_error = {}
for n in (50, 200, 800):
    points = clouds(1.65, 1, rng, n)
    graph = tie(points, flat, 1, rng)
    options = {"model": "euclidean", "check_fit": False, "n_resamples": 1, "rng": rng}
    fit = gi.compare.two_sample(graph, graph, **options).estimates[0]
    true, found = (flat.distance(z[:, None], z) for z in (points, fit.positions))
    embedding_error[n] = np.sqrt(np.mean((true - found) ** 2))
falling = ", ".join(f"{error:.2f} with {n} nodes" for n, error in embedding_error.items())
print(f"Root mean square error in distance: {falling}")

# %% tags=["remove-input"]
page.claim(
    "Lecture 8.3",
    "consistency of the maximum-likelihood embedding",
    printed="converges to the true positions, up to isometry",
    ours=f"error in distances {falling}",
    status=status(embedding_error[800] < embedding_error[50] / 2),
)
page.claim(
    "Lecture 8.3",
    "the name of the continuous mapping theorem",
    printed="Mann-Whitney",
    ours="Mann-Wald",
    status="corrected",
)

# %% [markdown]
# ### Smoothing, and the distance between densities
#
# A *kernel density estimate* puts a small bump of width $h$ on each of $n$ points in $d$
# dimensions:
#
# $$
# \hat f(x) = \frac{1}{n h^d} \sum_{i=1}^n K\!\left(\frac{x - x_i}{h}\right).
# $$
#
# Two densities can be compared by $L_1 = \int |f - g|$, by $L_2 = (\int (f - g)^2)^{1/2}$, or by
# the symmetric Kullback-Leibler divergence $\tfrac12 [\mathrm{KL}(f, g) + \mathrm{KL}(g, f)]$.
# Choose with `distance="l1"`, `"l2"` or `"kl"`.
#
# Our copy of the lecture notes has $h$ for $h^d$, and a minus sign between the two divergences.
# Both slips are easy to expose.

# %%
line = np.arange(-9, 10, 0.01)
f, g = stats.norm.pdf(line), stats.norm.pdf(line, loc=1)
apart = {kind: gi.compare.density_distance(f, g, 0.01, kind=kind) for kind in ("l1", "l2", "kl")}
with_minus = abs(stats.entropy(g, f) - stats.entropy(f, g)) / 2
print("N(0, 1) against N(1, 1):", ", ".join(f"{k} = {v:.3f}" for k, v in apart.items()))
print(f"With the minus sign, kl = {with_minus:.3f}")

mesh, area = flat.grid(radius=12, rings=150, angles=96)
mass = np.sum(area * flat.kernel(mesh[..., None], truths[0], 0.5).mean(axis=-1))
print(f"Total mass at h = 0.5: {mass:.2f} dividing by h², {mass * 0.5:.2f} dividing by h")

# %% tags=["remove-input"]
page.claim(
    "Lecture 8.2.1",
    "the $L_1$ and $L_2$ distances between densities",
    printed="definitions; exactly 0.766 and 0.353 for N(0, 1) and N(1, 1)",
    ours=f"{apart['l1']:.3f} and {apart['l2']:.3f}",
    status=status(abs(apart["l1"] - (4 * stats.norm.cdf(0.5) - 2)) < 1e-4, "reproduced"),
)
page.claim(
    "Lecture 8.2.1",
    "the symmetric Kullback-Leibler divergence",
    printed=f"half the difference, which is {with_minus:.1f} for N(0, 1) and N(1, 1)",
    ours=f"half the sum, {apart['kl']:.1f}",
    status="corrected",
)
page.claim(
    "Lecture 8.3",
    "the kernel density estimate",
    printed=f"divides by $nh$, which in the plane gives mass {mass * 0.5:.2f} at $h = 0.5$",
    ours=f"divides by $nh^d$, for mass {mass:.2f}",
    status="corrected",
)
kde_error = [
    gi.compare.density_distance(stats.gaussian_kde(rng.normal(size=n))(line), f, 0.01)
    for n in (50, 5000)
]
page.claim(
    "Lecture 8.3",
    "consistency of the kernel density estimate",
    printed="consistent, and minimax",
    ours=f"L2 error {kde_error[0]:.3f} from 50 points and {kde_error[1]:.3f} from 5,000; "
    "the minimax property is not tested",
    status=status(kde_error[1] < kde_error[0]),
)
long_cloud = clouds(1.65, 1, rng, 200)
crosswise = [flat.kernel(mesh[..., None], long_cloud * k, 0.5).mean(axis=-1) for k in (1, 1j)]
page.claim(
    "Lecture 8.3",
    "the nine steps",
    printed="steps 4 and 8 pool and compare embeddings as they come",
    ours="they must be aligned first: a cloud is at L1 distance "
    f"{gi.compare.density_distance(*crosswise, area, kind='l1'):.2f} from its own quarter turn",
    status="corrected",
)

# %% [markdown]
# ### The hyperbolic plane
#
# Many networks have a few hubs and a crowd of poorly connected nodes. A flat plane has no room for
# that: if many nodes are all near a hub, they are near each other too. {cite:t}`asta2014` therefore
# compare networks in a negatively curved space.

# %% [markdown] tags=["slide"]
# In the *hyperbolic plane* a circle of radius $r$ has circumference $2\pi \sinh r$, which grows
# exponentially, as the levels of a tree do. Hubs sit near the centre, and everyone else has room
# along the rim.
#
# The *Poincaré disc* draws this whole plane in a circle, by placing radius $r$ at $\tanh(r/2)$.
# Shortest paths become arcs that bend towards the centre.

# %% [markdown]
# Our first source spreads its nodes evenly in angle. The second crowds them into two opposite
# lobes, like two communities.


# %%
def disc(lobes, rng):
    radius = np.arccosh(rng.uniform(1, np.cosh(3.75), n_nodes)) / 0.75  # Most are close to 5.
    return radius * np.exp(1j * rng.vonmises(rng.choice([0, np.pi], n_nodes), lobes))


curved = gi.compare.Plane(hyperbolic=True)
rng = np.random.default_rng([seed, 6])
curved_truths = disc(0, rng), disc(2.5, rng)
curved_graphs = [tie(points, curved, 5, rng) for points in curved_truths]
curved_test = example(*curved_graphs, rng, model="hyperbolic")

# %% tags=["hide-input", "slide"]
fig, pair = plt.subplots(1, 2, figsize=(7.5, 3.9))
titles = "even angles", "two lobes"
for ax, graph, fit, title in zip(pair, curved_graphs, curved_test.estimates, titles, strict=True):
    plots.compare.positions(fit.positions, curved, graph, ax=ax, color=graph.sum(axis=1))
    ax.set_title(title)
page.figure(
    fig,
    "Two synthetic graphs, embedded in the Poincaré disc from their ties alone. Lighter nodes have "
    f"higher degree. The test {verdict(curved_test)}.",
    alt="Two discs with most nodes near the rim, a few hubs inside, and edges drawn as arcs.",
)

# %% [markdown]
# Three details decide whether this test has any power.
#
# - **The likelihood is rugged.** A node that belongs on the far side of its neighbour along the rim
#   is held back by the neighbour itself. The optimiser blurs short distances at first, so that
#   nodes can pass, and then brings them into focus.
# - **The rim is vast.** At their true radii the nodes are so far apart that a density estimate is a
#   row of spikes. The library divides every radius by one common factor before it smooths.
# - **Smoothing drifts outward,** since most directions lead away from the centre. Graphs drawn from
#   the smoothed density would be too sparse, so new points are given the radii of old ones.
#
# ### Convolution and the Helgason transform
#
# A kernel estimate is a *convolution*: the kernel, moved to each data point and averaged. That
# description needs only isometries, so it works in a curved plane. Our kernel at distance $\rho$
# is close to a normal density when $h$ is small:
#
# $$
# K(\rho) = \frac{1}{2\pi h^2} \exp\left(-\frac{\cosh\rho - 1}{h^2}\right).
# $$
#
# In a flat plane, the Fourier transform turns convolution into multiplication, because sliding a
# wave $e^{-i\lambda x}$ only multiplies it by a constant. The disc has waves too. They spread from
# a point $b$ on the rim, and their crests are circles that touch the rim at $b$:
#
# $$
# e_{\lambda, b}(z) = \left( \frac{1 - |z|^2}{|z - b|^2} \right)^{1/2 - i\lambda}.
# $$
#
# The *Helgason transform* of $f$ is $\mathcal H f(\lambda, b) = \int f\, e_{\lambda, b}\, dA$,
# where $dA$ is hyperbolic area.

# %% [markdown] tags=["slide"]
# ```{prf:proposition} Convolution becomes a product
# :label: compare-helgason
# If the kernel $K$ depends only on distance, and $\hat f$ is the kernel estimate from
# $z_1, \dots, z_n$, then
#
# $$
# \mathcal H \hat f(\lambda, b) = \mathcal H K(\lambda) \cdot \frac1n \sum_i e_{\lambda, b}(z_i).
# $$
# ```

# %% [markdown]
# ```{prf:proof}
# :class: dropdown
# By linearity, take one point $z_1$, and an isometry $g$ that carries the origin to it. The ratio
# in the wave is the Poisson kernel of the disc, and its change-of-variables rule gives
# $e_{\lambda, b}(gz) = e_{\lambda, b}(z_1)\, e_{\lambda, g^{-1}b}(z)$. Isometries preserve area, so
#
# $$
# \int K(g^{-1}z)\, e_{\lambda, b}(z)\, dA
# = e_{\lambda, b}(z_1) \int K(z)\, e_{\lambda, g^{-1}b}(z)\, dA.
# $$
#
# Turning the disc leaves $K$ unchanged, so the last integral is the same for every point of the
# rim. It is $\mathcal H K(\lambda)$.
# ```
#
# We check both planes by numerical integration, with $\lambda = 1.5$ and $b = 1$.


# %%
def wave(z, plane):
    if not plane.hyperbolic:
        return np.exp(-1.5j * z.real)
    z = plane.to_disc(z)
    return ((1 - abs(z) ** 2) / abs(z - 1) ** 2) ** (0.5 - 1.5j)


points, sides = np.array([0.3, 0.8j, -0.5 - 0.6j]), {}
for name, plane in (("Fourier", flat), ("Helgason", curved)):
    mesh, area = plane.grid(radius=4.5, rings=300, angles=256)
    estimate = plane.kernel(mesh[..., None], points, 0.5).mean(axis=-1)
    of_kernel = np.sum(area * plane.kernel(mesh, 0, 0.5) * wave(mesh, plane))
    sides[name] = (
        np.sum(area * estimate * wave(mesh, plane)),
        of_kernel * wave(points, plane).mean(),
    )
    print(f"{name}: transform {sides[name][0]:.3f}, product {sides[name][1]:.3f}")

# %% tags=["remove-input"]
for name, (whole, product) in sides.items():
    page.claim(
        "Lecture 8.3",
        f"convolution as a product of {name} transforms",
        printed="stated without proof",
        ours=f"{whole:.3f} directly, {product:.3f} as a product",
        status=status(abs(whole - product) < 1e-3, "reproduced"),
    )

# %% [markdown]
# The transform explains what smoothing does: it damps the short waves. The library never needs to
# compute it, since summing the kernels directly is exact.
#
# ## Can the tests be trusted?
#
# A test's *size* is how often it rejects when the sources are the same, and should not exceed the
# level. Its *power* is how often it rejects when they differ. We estimate both by drawing many
# synthetic pairs. To save time each test uses few resamples, which costs a little power, and stops
# once it can no longer reject. `page.each` shares the pairs among the computer's cores.


# %%
def rates(first, second, rng, **options):
    """Return the shares of pairs that a test rejects, and that it refuses."""
    options |= {"n_resamples": int(np.ceil(1 / alpha)) - 1, "stop_early": True, "alpha": alpha}

    def one_pair(_, rng):
        try:
            return gi.compare.two_sample(first(rng), second(rng), rng=rng, **options).rejected, 0
        except gi.compare.MisfitError:
            return 0, 1

    return np.mean(page.each(one_pair, range(n_repetitions), rng=rng), axis=0).tolist()


# %% tags=["hide-input"]
sources = {
    "blocks": lambda rng: gi.graphons.sample(usual, n_nodes, rng=rng),
    "tighter blocks": lambda rng: gi.graphons.sample(tighter, n_nodes, rng=rng),
    "one cloud": lambda rng: tie(clouds(0, 1.5, rng), flat, 1, rng),
    "two clouds": lambda rng: tie(clouds(1.65, 1, rng), flat, 1, rng),
    "even disc": lambda rng: tie(disc(0, rng), curved, 5, rng),
    "lobed disc": lambda rng: tie(disc(2.5, rng), curved, 5, rng),
}

# %% [markdown]
# ### Choosing a model: bias, variance and false alarms
#
# A model that is too simple cannot see a difference, and one that is too rich buries it in noise.
# Take two groups that keep a little more to themselves in the second source, at the same overall
# density. We fit one, two and five blocks, with the check of fit turned off.


# %%
def two_groups(within, between):
    chances = np.array([[within, between], [between, within]])
    return lambda rng: gi.graphons.sample(chances, n_nodes, rng=rng)


rng = np.random.default_rng([seed, 7])
unchecked = {"model": "blocks", "check_fit": False}
loose, close = two_groups(0.25, 0.10), two_groups(0.265, 0.085)
power = {k: rates(loose, close, rng, n_blocks=k, **unchecked)[0] for k in (1, 2, 5)}
print("Power, by number of blocks:", ", ".join(f"{rate:.2f} with {k}" for k, rate in power.items()))

# %% [markdown]
# One block sees only the density, which has not changed, so it rejects only by chance. Five blocks
# hold the true two, but the spare ones follow noise.
#
# The lecture presents the choice of model as such a trade in power. More is at stake. Draw *both*
# graphs from one round cloud, so that every rejection is false, and fit two blocks.

# %%
false_alarms = rates(sources["one cloud"], sources["one cloud"], rng, n_blocks=2, **unchecked)[0]
print(f"Two blocks, fitted to a cloud: {false_alarms:.0%} false alarms at level {alpha:.0%}")

# %% tags=["remove-input"]
page.claim(
    "Lecture 8.2.1",
    "model choice as bias against variance",
    printed="a closer fit gives more power, at a cost in noise",
    ours="power " + ", ".join(f"{rate:.2f} with {k}" for k, rate in power.items()) + " blocks, "
    "where the truth has 2",
    status=status(power[2] >= max(power[1], power[5])),
)
page.claim(
    "Lecture 8.2.1",
    "the cost of a model that does not fit",
    printed="lost power",
    ours=f"also lost validity: {false_alarms:.0%} false alarms at level {alpha:.0%}",
    status="corrected",
)

# %% [markdown]
# A cloud has no natural halves, so each fit cuts it in a different place and the estimates wander.
# The simulated graphs really do have two blocks, so their estimates hardly move. Against that
# narrow null distribution, an ordinary distance looks enormous.
#
# This is why the library checks the fit. It subtracts the fitted tie probabilities from each graph,
# and looks for pattern in what is left: surplus triangles or squares, or nodes unlike the rest of
# their block. It also asks whether one more block would fit much better. If the model fails, the
# test raises `MisfitError`. One misfit leaves no pattern: a latent space can mimic a block model,
# with clouds that are nothing but estimation error. So where blocks fit too, the latent tests
# simulate from the blocks.
#
# ### Size and power
#
# Here is every model (columns) on the sources of this chapter (rows), with the checks on. The rates
# in the rows marked *size* should be near the level or below it, and the others as high as can be.

# %% tags=["hide-input", "slide"]
rng = np.random.default_rng([seed, 8])
names = list(sources)
pairs = [(name, name) for name in names[::2]] + list(zip(names[::2], names[1::2], strict=True))
study = {}
for a, b in pairs:
    row = study[f"size: {a}" if a == b else f"power: {a} v. {b}"] = {}
    for kind in ("densities", "blocks", "graphon", "euclidean", "hyperbolic"):
        rejected, refused = rates(sources[a], sources[b], rng, model=kind)
        row[kind] = "refuses" if refused == 1 else f"{rejected:.2f}" + "*" * (refused > 0.2)
page.table(
    pd.DataFrame(study).T,
    f"The share of {n_repetitions} synthetic pairs rejected at level {alpha:g}."
    + " A star marks a test that refused over a fifth of the pairs." * ("*" in str(study)),
)

# %% tags=["remove-input"]
page.say(
    f"With {n_repetitions} pairs, a test of exactly the right size shows anything from 0 to "
    f"{stats.binom.ppf(0.99, n_repetitions, alpha) / n_repetitions:.2f} in the first three rows, "
    "99 times in 100. So read this table for its pattern."
)

# %% [markdown]
# The [benchmarks](../book/benchmarks.md) repeat the study with 400 pairs, and add unequal sizes,
# sparse graphs and hubs. A model that fits can be more powerful than the default, and says more
# about what differs. The graphon test never refuses, but spreads its attention over so many noisy
# bins that it often has little power. The default always gives an answer.
#
# ## When the nodes are the same
#
# So far the nodes were a random sample. Often they are fixed: the same pupils in two terms, or the
# same regions in two brains. Then the null hypothesis is that each pair has one tie probability,
# $p^{(1)}_{ij} = p^{(2)}_{ij}$, and the lecture proposes the distance
#
# $$
# \sum_{i < j} \left| \hat p^{(1)}_{ij} - \hat p^{(2)}_{ij} \right|.
# $$
#
# The estimates must be smoothed, or the sum merely counts the pairs on which the graphs disagree.
# `matched` smooths by projecting on the main eigenvectors of the pooled graph, once coarsely and
# once finely enough to see single nodes, and takes the more surprising sum. A change can also
# cancel in the pool, as when friends turn into rivals, so the largest eigenvalue of the graphs'
# difference competes with the two sums. The simulator needs no estimate at all.

# %% [markdown] tags=["slide"]
# ```{prf:proposition} Swapping ties is exact
# :label: compare-swap
# Suppose that all ties are independent, and that each pair has the same probability in both
# graphs. Given the set of pairs that are tied in exactly one graph, each of those ties belongs to
# the first graph with probability $1/2$, independently.
# ```

# %% [markdown]
# ```{prf:proof}
# The outcomes "first only" and "second only" both have probability $p_{ij}(1 - p_{ij})$.
# ```
#
# So a resample tosses a coin for each such tie, and the p-value is valid for any distance. To see
# it work, we draw two graphs on the same nodes, and move nodes 0, 1 and 2 to the other block.

# %%
rng = np.random.default_rng([seed, 9])
block = (np.arange(n_nodes) >= 0.7 * n_nodes).astype(int)
moved = np.where(np.arange(n_nodes) < 3, 1, block)
uppers = [
    np.triu(rng.random((n_nodes, n_nodes)) < usual.values[z][:, z], 1) for z in (block, moved)
]
before, after = (upper | upper.T for upper in uppers)
matched_test = gi.compare.matched(before, after, n_resamples=n_resamples, alpha=alpha, rng=rng)

# %% tags=["remove-input"]
page.table(matched_test.differences.head(5), f"The matched test {verdict(matched_test)}.")
caught = sorted(set(matched_test.differences.index[:3]) & {0, 1, 2})
page.say(
    f"The top three rows hold {len(caught)} of the 3 nodes that moved. Each adjusted p-value "
    f"allows for our having looked at all {n_nodes} nodes."
)
page.claim(
    "Lecture 8.2.1",
    "the sum over tie probabilities, for one node set",
    printed="proposed, with no null distribution",
    ours=f"p = {matched_test.pvalue:.3g} when 3 nodes change block, calibrated by swapping ties",
    status=status(matched_test.rejected),
)

# %% [markdown]
# ## Mice: the null hypothesis matters
#
# We have brain scans of four mice from each of two strains, B6 and BTBR (Wang and colleagues, 2020,
# as distributed with the graspologic package). Each is a network on the same 332 regions, cut down
# to its strongest tenth of connections. Do the strains differ? Try both tests on one pair from
# different strains and, as a control, on pairs from the same strain.

# %%
b6, btbr = ([gi.compare.simplify(G) for G in strain] for strain in gi.datasets.mice().values())
mouse_pairs = {"B6 and B6": b6[:2], "BTBR and BTBR": btbr[:2], "B6 and BTBR": [b6[0], btbr[0]]}
tests = {"two_sample": gi.compare.two_sample, "matched": gi.compare.matched}
mouse_pvalues = pd.DataFrame(
    {
        name: [test(*pair, n_resamples=199, rng=[seed, 10]).pvalue for pair in mouse_pairs.values()]
        for name, test in tests.items()
    },
    index=list(mouse_pairs),
)

# %% tags=["remove-input", "slide"]
page.table(mouse_pvalues, "P-values for three pairs of mice, under two null hypotheses.")

# %% tags=["remove-input"]
counts = (mouse_pvalues <= alpha).sum()
page.say(
    f"`two_sample` rejects {counts['two_sample']} of the 3 pairs, and `matched` rejects "
    f"{counts['matched']}. Neither answers our question."
)

# %% [markdown]
# `two_sample` allows for the luck of sampling 332 regions. But nobody sampled them: they are fixed
# by an atlas, so its null distribution is far too wide. `matched` allows only for independent noise
# on each pair. But two mice of one strain are different animals, so its null is false for any two.
#
# The variation that matters is *between animals*, and only several animals can show it. If strain
# made no difference, any four of the eight might as well have been called B6. `groups` tries all
# $\binom84 = 70$ ways, and measures for each how much further apart the graphs are between the
# groups than within them. That measure is called the *energy distance*.

# %%
strain_test = gi.compare.groups(b6, btbr, alpha=alpha)
print(strain_test)

# %% tags=["hide-input", "slide"]
fig, pair = plt.subplots(1, 2, figsize=(8, 3.2))
plots.null_distribution(strain_test, ax=pair[0], xlabel="energy distance")
plots.compare.differences(strain_test, "ties changed", ax=pair[1]).set_ylabel("region")
page.figure(
    fig,
    f"Left: the true grouping against the other 69, giving p = {strain_test.pvalue:.3f}. Right: "
    "the regions whose average ties differ most between the strains.",
    alt="A histogram with the observed distance far to its right, and a bar chart of ten regions.",
)

# %% [markdown]
# No grouping but the true one and its mirror image separates the mice so well. The p-value, $2/70$,
# is the smallest that eight animals allow.
#
# We now return to the fly. To put your own networks through the next section, name them when you
# run the chapter. Add `-p matched true` if they have the same nodes, and `-p simplify true` to drop
# weights and directions.
#
# ```text
# graphinfer run network_comparison --analysis-only -o report \
#     -p edges_file first.csv -p second_edges_file second.csv
# ```

# %% [markdown] tags=["analysis"]
# ## Do the two networks differ?
#
# The test measures how far apart the two networks are, and compares that with simulated pairs that
# share one source. It reads only which pairs of nodes are tied.

# %% tags=["analysis", "hide-input"]
own_data = any([edges_file, second_edges_file, nodes_file, second_nodes_file])
if own_data and not (edges_file and second_edges_file):
    raise ValueError("A comparison needs two networks: give edges_file and second_edges_file.")
if own_data:
    files = (edges_file, nodes_file), (second_edges_file, second_nodes_file or nodes_file)
    raw = [gi.read_graph(*paths, options=read_options) for paths in files]
    titles = [Path(edges_file).name, Path(second_edges_file).name]
    receipt = pd.concat([graph.graph["receipt"].table() for graph in raw], ignore_index=True)
    page.table(receipt, "What was read from the files.", name="receipt")
else:
    raw, titles = gi.datasets.drosophila(), ["left side", "right side"]
    page.say(
        "The networks are the two mushroom bodies of one fly larva (Eichler and colleagues, 2017, "
        "as distributed with the graspologic package). Their neurons are not paired across sides."
        + " So `matched` is ignored."
        * matched
    )

# %% tags=["analysis", "hide-input"]
weights = np.array([w for graph in raw for *_, w in graph.edges(data="weight", default=1)])
richer = (weights != 1).any() or any(graph.is_directed() for graph in raw)
if own_data and (richer or min_weight > 0) and not simplify:
    raise ValueError(
        "These tests read only which pairs are tied, and cannot use weights or directions. "
        "To drop them, add -p simplify true. To keep only strong ties, also give min_weight."
    )
networks = [gi.compare.simplify(graph, min_weight=min_weight) for graph in raw]
if richer:
    page.say(
        "Weights and directions were dropped: two nodes are tied if either is linked to the other"
        + (f" with a weight of at least {min_weight:g}." if min_weight else ".")
    )
overview = pd.DataFrame(
    {
        "network": titles,
        "nodes": [len(graph) for graph in networks],
        "ties": [graph.size() for graph in networks],
        "mean degree": [2 * graph.size() / len(graph) for graph in networks],
        "isolated nodes": [sum(d == 0 for _, d in graph.degree) for graph in networks],
    },
    index=pd.Index(["first", "second"], name="role"),
)
page.table(overview, "The networks as they were compared.", name="networks")

# %% tags=["analysis", "hide-input"]
fig, pair = plt.subplots(1, 2, figsize=(7.5, 3.2))
for graph, role in zip(networks, overview.index, strict=True):
    degrees = np.array([d for _, d in graph.degree])
    pair[0].ecdf(degrees, label=role)
    pair[1].ecdf(degrees / max(degrees.mean(), 1e-9), label=role)
pair[0].set(xlabel="degree", ylabel="share of nodes at or below")
pair[1].set(xlabel="degree / mean degree")
pair[0].legend()
page.figure(
    fig,
    "Degrees in the two networks, as they are (left) and relative to their means, "
    "{:.3g} and {:.3g} (right).".format(*overview["mean degree"]),
    alt="Two pairs of rising step curves, one curve for each network.",
)

# %% tags=["analysis", "hide-input"]
by_id = own_data and matched


def compare(graphs, kind="densities", resamples=n_resamples):
    options = {"beyond_density": beyond_density, "n_resamples": resamples, "alpha": alpha}
    if by_id:
        return gi.compare.matched(*graphs, rng=[seed, 11], **options)
    return gi.compare.two_sample(*graphs, model=kind, rng=[seed, 11], **options)


if by_id and model != "densities":
    raise ValueError("The matched test uses no model. Leave out either matched or model.")
try:
    result = compare(networks, model)
except gi.compare.MisfitError as refusal:
    page.say(f"{page.text(refusal)} The results below are from that default.")
    result = compare(networks)

# %% tags=["analysis", "remove-input", "slide"]
page.figure(
    plots.null_distribution(result, xlabel="statistic: larger means further apart"),
    f"The observed statistic, {result.statistic:.3g}, among {n_resamples:,} simulated under the "
    f"null hypothesis. Method: {result.method}.",
    alt="A histogram of simulated distances, with a vertical line at the observed distance.",
)

# %% tags=["analysis", "remove-input"]
finding = "The networks differ" if result.rejected else "There is no evidence that they differ"
page.say(
    f"**{finding}** at level {alpha:g} (p = {result.pvalue:.3g}). The null hypothesis was that "
    f"{result.null_hypothesis}.\n\nThe effect size is {result.effect:.3g}: {result.effect_name}. "
    "Chance would make it positive even if the null hypothesis were true. "
    + (
        "This concerns these two networks, and not the populations that they may represent."
        if result.rejected
        else "This does not show that the sources are the same: a small difference, or one of a "
        "kind that this test does not measure, could have been missed."
    )
)
low, high = sorted(2 * overview["ties"] / overview["nodes"] / (overview["nodes"] - 1))
if result.rejected and not beyond_density and high > 1.2 * low:
    page.say(
        f"One network is denser than the other: {high:.3g} of its pairs are tied, against "
        f"{low:.3g}. To ask whether anything else differs, set `beyond_density` to true."
    )
common = len(set(networks[0]) & set(networks[1]))
if own_data and not by_id and common:
    page.say(
        f"The networks have {common:,} ids in common, and were treated as unrelated samples of "
        "nodes. If those ids name the same individuals, that can hide a real change: set `matched` "
        "to true."
    )
smallest = overview["nodes"].min()
if not by_id and smallest < 30:
    page.say(f"With only {smallest} nodes in a network, the p-value is a rough guide at best.")
about = "Where the networks differ." if result.rejected else "Differences that may well be chance."
if "z" in result.differences:
    about += " Each z is a gap in standard errors."
if "z given the others" in result.differences:
    about += " The last column is the part of a gap that the other densities do not explain."
if "adjusted p" in result.differences:
    about += " An adjusted p-value allows for looking at every node."
page.table(result.differences, about, name="differences", rows=12)
page.headline(pvalue=result.pvalue, statistic=result.statistic, effect=result.effect)

# %% tags=["analysis", "hide-input"]
kept = weights[weights >= min_weight]
cuts = np.unique(np.quantile(kept, [0, 0.25, 0.5, 0.75, 0.9], method="lower")) if len(kept) else []
rows = []
for cut in cuts if len(cuts) > 1 else []:
    strong = [gi.compare.simplify(graph, min_weight=cut) for graph in raw]
    if all(graph.size() for graph in strong):
        found = compare(strong, resamples=199)
        rows.append((cut, strong[0].size(), strong[1].size(), found.effect, found.pvalue))
if len(rows) > 1:
    columns = ["least weight", "ties in first", "ties in second", "effect", "p"]
    sensitivity = pd.DataFrame(rows, columns=columns)
    ax = plots.axes()
    ax.semilogy(sensitivity["least weight"], sensitivity["p"], "o-")
    ax.axhline(alpha, color=plots.RED, ls="--", label=f"level {alpha:g}")
    ax.set(xlabel="least weight of a tie", ylabel="p-value", ylim=(0.004, 1.2))
    ax.legend()
    page.figure(
        ax,
        f"Does the threshold matter? The {'matched' if by_id else 'default'} test rejects at "
        f"{(sensitivity['p'] <= alpha).sum()} of {len(rows)} thresholds. Choosing a threshold for "
        "its p-value would invalidate the test.",
        alt="P-values against the least weight that counts as a tie.",
    )
    page.table(sensitivity, "The test at each threshold, with 199 resamples.", name="thresholds")

# %% [markdown]
# ## Which test, when?

# %% [markdown] tags=["slide"]
# | Your data | Use |
# |---|---|
# | Two graphs on unrelated nodes | `two_sample` |
# | ... and good reason to expect groups | `model="blocks"` |
# | ... or positions, without hubs or with them | `model="euclidean"`, `"hyperbolic"` |
# | Two graphs on the same nodes | `matched` |
# | Several graphs from each population | `groups` |
# | Densities that differ for a dull reason | add `beyond_density=True` |

# %% [markdown]
# Choose before you look at the p-values. Trying each test until one rejects is another test, of
# unknown size. And keep the limits in mind.
#
# - **A fixed source has a fixed density.** If people keep about ten friends whatever the size of
#   their school, a large school is sparser than a small one, and the plain test will say that they
#   differ. `beyond_density=True` sets that aside.
# - **The default sees three numbers.** Sources that agree on all three look the same to it.
# - **Simple models seldom fit real networks.** Expect refusals, and take them seriously.
# - **Ties must be independent, given the nodes.** If friends of friends become friends *because* of
#   the friend they share, as in the [chapter on ERGMs](ergm_fitting.py), only `groups` is safe.
# - **Only the matched and group tests are exact.** For the others, the evidence that they hold
#   their level comes from simulation, on graphs of a hundred nodes or more.
#
# ## Summary
#
# - Two graphs always differ. A test asks whether their *sources* do.
# - Estimate, measure a distance, and simulate from the pool. Align any arbitrary labels each time.
# - A model that fits can add power. One that does not can raise false alarms, so check it.
# - The null hypothesis must hold the right things fixed: nodes may be sampled or given, and a claim
#   about populations needs several graphs from each.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### A Monte Carlo p-value (easy)
#
# Write step 4 of the pooled-estimate test, for an observed distance and an array of simulated ones.


# %% tags=["exercise"]
def pvalue(observed, simulated):
    return ...


# %% tags=["mistake"]
def pvalue(observed, simulated):
    return np.mean(simulated >= observed)


# %% [markdown] tags=["solution"]
# If the simulator is right, the observed distance is equally likely to hold any rank among all
# $B + 1$. Its rank from the top, over $B + 1$, is then at most $\alpha$ with probability at most
# $\alpha$. Ties count as exceedances, which errs on the safe side.


# %% tags=["solution"]
def pvalue(observed, simulated):
    return (1 + np.sum(simulated >= observed)) / (1 + len(simulated))


# %% tags=["check"]
checks.pvalue(pvalue)

# %% [markdown] tags=["exercise"]
# ### Triangle density (easy)
#
# From an adjacency matrix, compute the share of all triples of nodes that form a triangle. The
# diagonal of $A^3$ will help.


# %% tags=["exercise"]
def triangle_density(A):
    return ...


# %% tags=["mistake"]
def triangle_density(A):
    return np.trace(A @ A @ A) / special.comb(len(A), 3)


# %% [markdown] tags=["solution"]
# The trace counts closed walks of three steps. Each triangle gives six: three starting points, and
# two directions.


# %% tags=["solution"]
def triangle_density(A):
    return np.trace(A @ A @ A) / 6 / special.comb(len(A), 3)


# %% tags=["check"]
checks.triangle_density(triangle_density)

# %% [markdown] tags=["exercise"]
# ### How many mice? (easy)
#
# With $m$ animals in each of two groups, what is the smallest p-value that `groups` can give? How
# many are needed to reject at level 0.05, and at 0.001?

# %% [markdown] tags=["solution"]
# Exchanging the two groups leaves the distance unchanged, so at least 2 of the $\binom{2m}{m}$
# groupings are as extreme as the true one. Four animals in each group are needed for 0.05, and
# seven for 0.001, however large each network is.

# %% tags=["solution"]
print({m: f"{2 / special.comb(2 * m, m):.4f}" for m in range(3, 8)})

# %% [markdown] tags=["exercise"]
# ### Aligning labels (medium)
#
# Given two matrices of tie probabilities between blocks, return the largest absolute difference
# between their entries, under the relabelling of blocks that makes it least.


# %% tags=["exercise"]
def aligned_gap(first, second):
    return ...


# %% tags=["mistake"]
def aligned_gap(first, second):
    return min(abs(first - second[list(order)]).max() for order in permutations(range(len(first))))


# %% [markdown] tags=["solution"]
# A relabelling moves rows and columns together.


# %% tags=["solution"]
def aligned_gap(first, second):
    orders = permutations(range(len(first)))
    return min(abs(first - second[np.ix_(order, order)]).max() for order in orders)


# %% tags=["check"]
checks.aligned_gap(aligned_gap)

# %% [markdown] tags=["exercise", "seeded"]
# ### A test of your own (medium)
#
# These two synthetic graphs differ in size, and in how unequal their nodes are. Test them with your
# own estimate: the standard deviation of the nodes' degrees, on a scale that does not grow with the
# graph. Use the absolute difference as the distance, 199 resamples and `rng=seed`, and leave the
# simulator to the library. What is the p-value?

# %% tags=["exercise"]
mild = gi.graphons.sample(lambda u, v: 0.15 + 0.4 * u * v, 120, rng=[seed, 20])
steep = gi.graphons.sample(lambda u, v: 0.10 + 0.6 * u * v, 180, rng=[seed, 21])
own = ...

# %% tags=["mistake"]
own = gi.compare.two_sample(
    mild, steep, estimate=lambda A: A.sum(axis=1).std(), distance=lambda a, b: abs(a - b), rng=seed
)

# %% [markdown] tags=["solution"]
# Divide each degree by $n - 1$. Raw degrees would make the larger graph look more unequal, whatever
# its source.

# %% tags=["solution"]
own = gi.compare.two_sample(
    mild,
    steep,
    estimate=lambda A: np.std(A.sum(axis=1) / (len(A) - 1)),
    distance=lambda a, b: abs(a - b),
    n_resamples=199,
    rng=seed,
)
print(f"distance {own.statistic:.4f}, p = {own.pvalue:.3f}")

# %% tags=["check"]
checks.own_test(own, mild, steep)

# %% [markdown] tags=["exercise", "seeded"]
# ### Ten friends each (medium)
#
# Draw two schools with `gi.graphons.sample(10 / n, n, rng=[seed, n])`, for 150 and 450 pupils.
# Compare them with `rng=seed`, with and without `beyond_density`. Report both p-values, and say
# which null hypothesis is true.

# %% [markdown] tags=["solution"]
# One source has three times the tie probability of the other, so the plain null hypothesis is
# false. Apart from that factor they are the same, so the second is true, and should seldom be
# rejected.

# %% tags=["solution"]
schools = [gi.graphons.sample(10 / n, n, rng=[seed, n]) for n in (150, 450)]
for beyond in (False, True):
    found = gi.compare.two_sample(*schools, beyond_density=beyond, rng=seed)
    print(f"beyond_density={beyond}: p = {found.pvalue:.3f}")

# %% [markdown] tags=["exercise"]
# ### Splitting beats swapping (hard)
#
# One graphon has two equal blocks, with tie probability 0.8 within and 0.2 between. Another has 0.2
# within and 0.8 between. Lay a share $t$ of each block over the block of the same name, and the
# rest over the other. Find the $L_2$ distance as a function of $t$, and minimise it.

# %% [markdown] tags=["solution"]
# The two graphons differ by 0.6 on a pair if both its nodes kept their block or both changed, and
# otherwise agree. So the distance is $0.6\sqrt{t^2 + (1 - t)^2}$. Both permutations, $t = 0$ and
# $t = 1$, give 0.6. The minimum is $0.6/\sqrt2 \approx 0.424$, at $t = 1/2$.

# %% [markdown] tags=["exercise"]
# ### Fool the default (hard)
#
# Find two different block models with the same densities of edges, two-stars and triangles. Confirm
# that the default has little power against them, and find a model that has more.

# %% [markdown] tags=["solution"]
# Take four equal blocks and $w(u, v) = p + c\,[s(u)s(v) - t(u)t(v)]$, where $s$ and $t$ are
# orthogonal patterns of signs with mean zero. Every node has the same expected degree, which fixes
# the edge and two-star densities. The triangle density is the sum of the cubed eigenvalues,
# $p^3 + c^3 - c^3$. So all three agree with the constant graphon $p$, for any $c$. Squares would
# tell them apart, and so do fitted blocks.

# %% tags=["solution"]
s, t = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
hidden = 0.4 + 0.15 * (np.outer(s, s) - np.outer(t, t))
twins = [gi.graphons.sample(w, 200, rng=[seed, 22, i]) for i, w in enumerate((0.4, hidden))]
for options in ({}, {"model": "graphon", "distance": "infimum_l2", "n_blocks": 4}):
    found = gi.compare.two_sample(*twins, n_resamples=39, rng=seed, **options)
    print(f"{options.get('model', 'densities')}: p = {found.pvalue:.3f}")

# %% [markdown] tags=["exercise"]
# ### Strong synapses (medium)
#
# Re-run the analysis of the fly with `min_weight` at 1, 3 and 10, and then with each `model`. Does
# any verdict change? What would you need in order to say that *flies* are symmetric?

# %% [markdown] tags=["solution"]
# The cell below prints the verdicts. A refusal says that the model is too simple for this brain,
# and nothing about symmetry. A claim about flies needs several flies, and even then a failure to
# reject would only bound the difference.

# %% tags=["solution"]
fly = gi.datasets.drosophila()
runs = [(cut, "densities") for cut in (1, 3, 10)]
for cut, kind in runs + [(1, kind) for kind in ("blocks", "graphon", "euclidean", "hyperbolic")]:
    halves = [gi.compare.simplify(side, min_weight=cut) for side in fly]
    try:
        found = gi.compare.two_sample(*halves, model=kind, n_resamples=199, rng=seed)
        print(f"min_weight {cut}, {kind}: p = {found.pvalue:.3f}")
    except gi.compare.MisfitError:
        print(f"min_weight {cut}, {kind}: refused")
