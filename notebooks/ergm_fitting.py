# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Fitting exponential random graph models

# %% [markdown] tags=["slide"]
# The 34 members of a karate club split into two factions. Their friendships are full of
# triangles. Perhaps friends of friends become friends. Or perhaps people just befriend their own
# faction, and triangles follow by chance.
#
# **Can one network tell these explanations apart? And could we still find out if it were too large
# to count?**

# %% [markdown]
# An exponential random graph model (ERGM) answers the first question the way a regression would,
# with one coefficient for each explanation. It is hard to fit, because its likelihood holds a sum
# over every possible graph. Chapter 4 of {cite:t}`shemetov2021`, which we call the dissertation,
# proposes a way round: replace the sum by its limit for large graphs, and the counts by estimates
# from a sample. We build both ingredients, find that the limit alone is too coarse to define an
# estimator, repair it, and repeat the dissertation's experiments.
#
# You need maximum likelihood, logistic regression and the idea of a Markov chain. A *dyad* is a
# pair of nodes, and a *tie* or edge is a dyad that is joined. To fit a network of your own, go to
# the section *A model for an observed network*.

# %% tags=["setup"]
import warnings
from itertools import permutations
from pathlib import Path
from typing import Literal

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from scipy import special, stats

import graphinfer as gi
from graphinfer import ergm, graphlets, graphons, page, plots
from graphinfer.checks import ergm as checks

page.setup()
MARKOV = "edges + kstar(2) + triangle"
club = nx.karate_club_graph()

# %% tags=["parameters"]
seed: int = 1  # Seed of every random stream [0, 4294967295]
n_nodes: int = 100  # Nodes in the running example [50, 200]
beta_triangle: float = 0.5  # Its density parameter for triangles [0.0, 0.5]
replicates: int = 5  # Graphs behind each entry of the three tables [5, 20]
edges_file: Path | None = None  # Your own network: edge list, matrix, GraphML or Pajek
nodes_file: Path | None = None  # Its node table, with isolated nodes and attributes
formula: str = ""  # Its model, as in statnet; if blank, edges and gwesp, and the club's factions
method: Literal["mcmle", "mple"] = "mcmle"  # How to fit that model
read_options: list[str] = []  # How to read your files, such as ["source=Origin", "threshold=0.5"]

# %% tags=["hide-input", "slide"]
sides = [plots.BLUE if club.nodes[v]["club"] == "Mr. Hi" else plots.ORANGE for v in club]
layout = {v: (y, x) for v, (x, y) in nx.spring_layout(club, seed=0, weight=None).items()}
seen = ergm.statistics(club, "edges + nodematch('club') + triangle")
page.figure(
    plots.network(club, layout, color=sides, size=70),
    f"Zachary's karate club, coloured by faction. Of its {seen['edges']:.0f} ties, "
    f"{seen['nodematch.club']:.0f} stay within a faction. They form {seen['triangle']:.0f} "
    "triangles.",
    alt="A network of 34 nodes in two clusters, one blue and one orange, each round a hub.",
)

# %% [markdown]
# ## The model

# %% [markdown] tags=["slide"]
# ```{prf:definition} Exponential random graph model
# :label: ergm-model
# Let $s(G)$ be a vector of statistics of a graph on $n$ labelled nodes. The model with *natural
# parameters* $\eta$ is
#
# $$
# P_\eta(G) = \frac{e^{\langle \eta, s(G) \rangle}}{Z(\eta)}, \qquad
# Z(\eta) = \sum_{G'} e^{\langle \eta, s(G') \rangle}.
# $$
# ```

# %% [markdown]
# A positive coefficient favours graphs with more of its statistic. With the number of edges as the
# only statistic, ties are independent with log-odds $\eta$: that is the Erdős–Rényi model. Our
# running example adds *2-stars* (pairs of ties at one node), which reward unequal degrees, and
# triangles, which reward clustering. Models are written as in R's statnet, so this one is
# `edges + kstar(2) + triangle`. The code calls it `MARKOV`, as it is known as a Markov graph.
#
# ### Every graph on six nodes
#
# The sum $Z$ has $2^{n(n-1)/2}$ terms. For six nodes we can list them all, grouped by their
# statistics, and work out anything we like.

# %%
census = ergm.enumerate_graphs(6, MARKOV)
s, how_many = census.drop(columns="graphs").to_numpy(), census["graphs"].to_numpy()


def log_z(eta):
    return special.logsumexp(s @ eta, b=how_many)


def chances(eta):
    return how_many * np.exp(s @ eta - log_z(eta))


print(f"{how_many.sum():,} graphs have {len(census)} different values of the statistics.")

# %% [markdown]
# ```{prf:proposition} The likelihood is concave
# :label: ergm-convex
# The gradient of $\log Z(\eta)$ is the mean of $s(G)$ under $P_\eta$, and its Hessian is their
# covariance. So $\log Z$ is convex, and the log-likelihood
# $\langle \eta, s(G) \rangle - \log Z(\eta)$ is concave. It is largest where the model's mean
# statistics equal the observed ones.
# ```
#
# ```{prf:proof}
# Differentiating the finite sum once brings down $s(G')$, and twice brings down
# $s(G') s(G')^\top$. Dividing by $Z$ turns the sums into moments. A covariance matrix has no
# negative eigenvalue.
# ```
#
# Let us fit a kite, four mutual friends with two tails, and check the means by hand.

# %%
kite = nx.Graph([(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3), (0, 4), (3, 5)])
exact = ergm.fit(kite, MARKOV, method="exact")
fitted = chances(exact.coef.to_numpy())
page.table(
    exact.summary()[["coef", "se", "observed"]].assign(mean=fitted @ s),
    "The exact fit to a graph on six nodes. The model's means equal the observed counts.",
)

# %% [markdown]
# If the observed statistics are as extreme as they can be, with no triangle for instance, no finite
# $\eta$ has them as its mean. The estimate then does not exist, and `ergm.fit` says so.
#
# ### Why an exponential?

# %% [markdown] tags=["slide"]
# ```{prf:proposition} Maximum entropy
# :label: ergm-entropy
# Among all distributions $Q$ with the same mean statistics as $P_\eta$, the entropy
# $H(Q) = -\sum_G Q(G) \log Q(G)$ is largest at $P_\eta$, and only there.
# ```
#
# An ERGM assumes its mean statistics and nothing else.

# %% [markdown]
# ```{prf:proof}
# $\log P_\eta$ is linear in $s$, so it has the same mean under $Q$ as under $P_\eta$, namely
# $-H(P_\eta)$. Hence $H(P_\eta) - H(Q) = \sum_G Q(G) \log (Q(G) / P_\eta(G))$. This is the
# Kullback–Leibler divergence, which is positive unless $Q = P_\eta$.
# ```
#
# To see it, we disturb the fitted distribution at random, in ways that keep its three means.

# %% tags=["hide-input"]
rng = np.random.default_rng([seed, 1])
kept = np.column_stack([np.ones(len(s)), s])
noise = rng.normal(size=(len(s), 1000))
noise -= kept @ np.linalg.solve(kept.T * fitted @ kept, kept.T * fitted @ noise)  # Keep the means.
rivals = fitted * (1 + noise / np.abs(noise).max(axis=0)).T.clip(0)
entropies = -special.rel_entr(rivals, how_many).sum(axis=1)
most = -special.rel_entr(fitted, how_many).sum()
print(f"Entropy of the ERGM: {most:.4f}. The best of 1,000 rivals: {entropies.max():.4f}.")


# %% tags=["remove-input"]
def verdict(holds, status="reproduced"):
    return status if holds else "not reproducible"


a, b = rng.normal(size=(2, 1000, 3))
convex = sum(log_z(x) + log_z(y) >= 2 * log_z((x + y) / 2) for x, y in zip(a, b, strict=True))
page.claim(
    "Proposition 4.2.1",
    "convexity of the log-partition function",
    printed=r"Convex; the likelihood that follows adds $\psi$, where it should subtract it",
    ours=f"The midpoint inequality holds for {convex:,} of 1,000 random pairs, on 6 nodes",
    status=verdict(convex == 1000),
)
page.claim(
    "Proposition 4.2.2",
    "maximum entropy",
    printed="The exponential family maximises entropy; the restated problem drops a minus sign",
    ours=f"Entropy {most:.4f}, against at most {entropies.max():.4f} for 1,000 rivals",
    status=verdict(most > entropies.max()),
)
k = np.arange(7)
page.claim(
    "Examples 4.2.1 to 4.2.3",
    "binomial, Poisson and normal families",
    printed=r"$p^k (1-p)^{n-k}$ for the binomial; $+\frac12$ on the normal's quadratic term",
    ours=f"At $n = 6$, $p = 0.3$ the printed binomial sums to {(0.3**k * 0.7 ** (6 - k)).sum():.3f}"
    r": it needs $\binom nk$. The normal needs $-\frac12$. The Poisson form sums to "
    f"{np.exp(np.arange(40) - special.gammaln(np.arange(40) + 1) - np.e).sum():.3f}",
    status="corrected",
)
page.claim(
    "Example 4.2.4",
    "the Erdős–Rényi model",
    printed=r"$\log Z = N \log(1 + e^\beta)$",
    ours=rf"At $\beta = 1$ on 6 nodes: {log_z([1, 0, 0]):.4f} by enumeration, "
    f"{15 * np.log1p(np.e):.4f} by the formula",
    status=verdict(np.isclose(log_z([1, 0, 0]), 15 * np.log1p(np.e))),
)

# %% [markdown]
# ### Density parameters
#
# A large graph has about $n^2$ dyads but $n^3$ triples, so a fixed coefficient on triangles soon
# overwhelms everything else. To compare sizes we rescale. Let $t(H, G)$ be the *density* of a small
# graph $H$: the chance that a random placing of its nodes in $G$ puts every edge on a tie. List
# the densities of the model's shapes $H_1, H_2, \dots$ in a vector $t(G)$. The *density
# parameters* $\beta$ are defined by
#
# $$
# P(G) = \exp\big(n^2 (\langle \beta, t(G) \rangle - \psi_n(\beta))\big), \qquad
# \psi_n(\beta) = \frac{\log Z}{n^2}.
# $$
#
# One copy of $H$ can be placed in as many ways as it has symmetries: 2 for an edge, 2 for a 2-star
# and 6 for a triangle. So $\eta = (2\beta_1,\ 2\beta_2 / n,\ 6\beta_3 / n)$. This leaves out
# placings that put two nodes in one spot, which change $\eta_1$ by $2\beta_2 / n$ and vanish in the
# limit; `to_natural` puts them back if given `homomorphism=True`. Here is the running example on
# both scales.

# %%
beta = (-0.5, 0.1, beta_triangle)
eta = ergm.to_natural(beta, n_nodes)
page.table(eta.to_frame("natural").assign(density=beta), f"The running example, n = {n_nodes}.")

# %% tags=["remove-input"]
literal = graphons.psi((-1, 3 * 0.4, 0.1)).maximisers[0]
page.claim(
    "Footnote 4",
    "natural parameters",
    printed=r"The factor is $\mathrm{hom}(H, H)$",
    ours="It must count automorphisms: 2 for a 2-star, not "
    f"{graphons.density('2-star', nx.path_graph(3)) * 27:.0f}. Read literally, the first model's "
    f"density would be {literal:.3f}, not {graphons.psi((-1, 0.4, 0.1)).maximisers[0]:.3f}",
    status="corrected",
)
small = ergm.to_natural((-1, 0.4, 0.1), 6).to_numpy()
page.claim(
    "Eqs. 4.1 to 4.4",
    "the normalising constant",
    printed=r"$n^2 \langle \beta, t \rangle - \psi_n$, with $\psi_n = n^{-2} \log Z$",
    ours=f"On 6 nodes those probabilities sum to {np.exp(log_z(small) * (1 - 1 / 36)):.2f}. "
    r"$\psi_n$ needs the factor $n^2$, and so do the log-odds of Eq. 4.4",
    status="corrected",
)

# %% [markdown]
# ## Simulating and fitting by Markov chain

# %% [markdown] tags=["slide"]
# Beyond a few nodes we cannot compute $Z$, but it cancels from a ratio. Let $\Delta_{ij}$, the
# *change statistic*, be $s(G)$ with the tie $ij$ less $s(G)$ without it. Given all other dyads,
#
# $$
# \log \frac{P(\text{tie } ij)}{P(\text{no tie } ij)} = \langle \eta, \Delta_{ij} \rangle .
# $$
#
# The **Gibbs sampler** redraws each dyad in turn with these odds. One pass is a *sweep*.

# %% [markdown]
# Here it is by hand, for the kite's model. A new tie makes a 2-star with each tie already at its
# ends, and a triangle with each common neighbour.

# %%
rng = np.random.default_rng([seed, 2])
A, coef, edges_drawn = np.zeros((6, 6)), exact.coef.round(6).to_numpy(), []
for _ in range(2000):
    for i, j in zip(*np.triu_indices(6, 1), strict=True):
        A[i, j] = A[j, i] = 0
        change = [1, A[i].sum() + A[j].sum(), A[i] @ A[j]]
        A[i, j] = A[j, i] = rng.random() < special.expit(coef @ change)
    edges_drawn.append(A.sum() / 2)

# %% [markdown]
# The **Metropolis–Hastings** rule offers more freedom. Propose a new graph $G'$ with any chance
# $q(G \to G')$, and accept it with probability
#
# $$
# \min\left\{1,\ \frac{P(G')\, q(G' \to G)}{P(G)\, q(G \to G')}\right\}.
# $$
#
# Plain Metropolis toggles a random dyad, and $q$ cancels. In a sparse graph nearly all those
# proposals are additions, and are refused. The *tie/no-tie* proposal (`tnt`) picks an existing tie
# about half the time. All three samplers should agree with the enumeration.

# %%
shares = {"exact": np.bincount(s[:, 0].astype(int), fitted)}
shares["by hand"] = np.bincount(np.int64(edges_drawn), minlength=16) / len(edges_drawn)
for sampler in ["gibbs", "metropolis", "tnt"]:
    drawn = ergm.simulate(6, MARKOV, coef, n_samples=10_000, sampler=sampler, rng=rng)
    shares[sampler] = np.bincount(drawn.statistics["edges"].astype(int), minlength=16) / 10_000
shares = pd.DataFrame(shares)
page.table(shares.loc[5:9].rename_axis("edges"), "The chance of each number of edges.", digits=2)

# %% tags=["remove-input"]
# For tie/no-tie on 4 nodes at density 0.2, detailed balance gives the stationary law exactly.
back_over_forth = np.array([(1 / 12 + 1 / (2 * m + 2)) * (12 if m else 6) for m in range(6)])
inverted = special.comb(6, k) * np.cumprod([1, *(0.25 / back_over_forth**2)])
inverted = inverted @ k / inverted.sum() / 6
page.say(
    "The order of the two $q$'s matters. The dissertation prints them the other way up, and a "
    f"tie/no-tie chain on four nodes that should have density 0.2 would then have {inverted:.3f}."
)
page.claim(
    "Section 4.2.3",
    "the Metropolis–Hastings ratio",
    printed="$q(G^t, G^{t+1}) / q(G^{t+1}, G^t)$",
    ours=f"The ratio is inverted: it gives density {inverted:.4f} where 0.2 is right",
    status="corrected",
)

# %% [markdown]
# ### Has the chain converged?
#
# A chain must first forget its start (the *burn-in*), and its draws are correlated. Two numbers
# keep watch. The *effective sample size* (ESS) is the number of independent draws that would be as
# informative. $\hat R$ compares the spread across several chains with the spread within each, and
# should be close to 1. By default `simulate` lengthens the burn-in until both look right.

# %%
dyads = n_nodes * (n_nodes - 1) // 2
settings = dict(n_samples=240, sampler="gibbs", burn_in=0, thin=dyads, rng=[seed, 3])
cold = ergm.simulate(n_nodes, MARKOV, eta, **settings)
warm = ergm.simulate(n_nodes, MARKOV, eta, n_samples=600, keep_graphs=True, rng=[seed, 4])
print(warm)

# %% tags=["hide-input", "slide"]
ax = plots.ergm.trace(cold, "triangle")
ax.set(xlabel="sweep", ylabel="triangles")
page.figure(
    ax,
    "Four Gibbs chains for the running example, from the empty graph and with no burn-in. They "
    f"settle round {warm.statistics['triangle'].mean():,.0f} triangles.",
    alt="Four lines that start low and then wander round a common level.",
)

# %% [markdown]
# ### Two ways to fit

# %% [markdown] tags=["slide"]
# **Pseudolikelihood (MPLE).** Pretend that the dyads are independent, and run a logistic
# regression of the ties on their change statistics.
#
# **Monte Carlo maximum likelihood (MCMLE).** Draw $G_1, \dots, G_M$ at a guess $\eta_0$. Then
#
# $$
# \frac{Z(\eta)}{Z(\eta_0)} \approx \frac1M \sum_m e^{\langle \eta - \eta_0, s(G_m) \rangle},
# $$
#
# which gives the likelihood near $\eta_0$. Maximise it, move there, and repeat.

# %% [markdown]
# The dissertation credits the first to Strauss and Ikeda, and the second to Geyer and Thompson.
# The approximation is good only where the draws reach, as the kite shows. We hold two
# coefficients at their estimates and move the third.

# %%
guess = coef + [0, 0, -1.0]
draws = ergm.simulate(6, MARKOV, guess, n_samples=300, rng=[seed, 5]).statistics.to_numpy()
steps = np.linspace(-3, 4, 71)[:, None] * [0, 0, 1]
gain = steps @ exact.observed.to_numpy()
truth = gain - [log_z(guess + step) - log_z(guess) for step in steps]
approximation = gain - special.logsumexp(draws @ steps.T, axis=0) + np.log(len(draws))

# %% tags=["hide-input"]
_, ax = plt.subplots()
ax.plot(guess[2] + steps[:, 2], truth, label="exact")
ax.plot(guess[2] + steps[:, 2], approximation, "--", label="from 300 draws")
ax.axvline(guess[2], color=plots.GREY, lw=1, label="where they were drawn")
ax.set(xlabel="coefficient of triangles", ylabel="log-likelihood, less that of the guess")
ax.legend()
page.figure(
    ax,
    f"The simulated likelihood is right near the guess, {guess[2]:.2f}, and is off by "
    f"{abs(truth - approximation)[-1]:.1f} at the right-hand end.",
    alt="Two concave curves that agree near a vertical line and part on the right.",
)

# %% [markdown]
# So `ergm.fit` starts at the MPLE, takes short steps, and stops when the observed statistics lie in
# the middle of a well-mixed sample. The covariance of that sample is the Fisher information, which
# gives the standard errors.

# %%
fits = {m: ergm.fit(kite, MARKOV, method=m, rng=[seed, 6]) for m in ["exact", "mcmle", "mple"]}
page.table(
    pd.concat({m: f.summary()[["coef", "se"]] for m, f in fits.items()}, axis=1),
    "Three fits to the kite. Pseudolikelihood is a different estimator, and need not agree.",
    digits=2,
)

# %% tags=["remove-input"]
miss = ((fits["mcmle"].coef - exact.coef) / exact.se).abs().max()
page.claim(
    "Section 4.2.3",
    "the Geyer–Thompson likelihood",
    printed="Simulation approximates the likelihood ratio",
    ours=f"On 6 nodes the estimate is within {miss:.2f} standard errors of the exact one",
    status=verdict(miss < 0.3),
)

# %% [markdown]
# ## Counting by lifting
#
# Every fit starts from counts of small subgraphs, and in a huge network even those are costly. A
# *graphlet* is the shape made by a few connected nodes and whatever ties they have to each other,
# such as a path or a triangle. Lifting estimates the number of each shape on $k$ nodes from a
# sample.

# %% [markdown] tags=["slide"]
# ```{prf:algorithm} Lifting
# :label: ergm-lifting
# 1. Start a set $T$ with one random node.
# 2. Pick uniformly among the **edges** that leave the set, and add the node at the far end.
#    Repeat until the set $T$ has $k$ nodes.
# 3. Add $1 / \pi(T)$ to the count of its shape, where $\pi(T)$ is the chance of drawing $T$.
#
# The average over many samples is unbiased.
# ```

# %% [markdown]
# It is unbiased because each set turns up with chance $\pi(T)$ and then counts $1 / \pi(T)$. It is
# practical because $\pi(T)$ needs only the degrees $d$ of the nodes in $T$. For a triangle in the
# club, start at $u$ with chance $1/34$, step to $v$ with chance $1 / d_u$, and then take one of the
# 2 edges to the third node, out of the $d_u + d_v - 2$ that leave the pair. Sum over $u$ and $v$.

# %%
d = club.degree
by_hand = sum(1 / 34 / d[u] * 2 / (d[u] + d[v] - 2) for u, v in permutations([0, 1, 2], 2))
library = graphlets.lifting_probability(club, [0, 1, 2], start="uniform")
sets = graphlets.lifting_probabilities(club, 3, start="uniform")
print(f"The triangle 0, 1, 2: {by_hand:.6f} by hand, {library:.6f} from the library.")
print(f"The chances of all {len(sets)} connected triples sum to {sets['probability'].sum():.6f}.")


# %% tags=["remove-input"]
def by_vertex(nodes):
    pairs = permutations(nodes, 2)
    return sum(1 / 34 / d[u] / (len({*club[u], *club[v]}) - 2) for u, v in pairs)


triangles = sets[sets["graphlet"] == "G2"]
biased = (triangles["nodes"].map(by_vertex) / triangles["probability"]).sum()
page.say(
    "Step 2 must pick an edge. Picking a neighbouring *node* uniformly, as the dissertation's "
    f"wording suggests, would find on average {biased:.1f} of the club's {len(triangles)} "
    "triangles with these weights."
)
page.claim(
    "Example 4.2.5",
    "the chance of lifting a triangle",
    printed="A sum of three terms in the degrees",
    ours=f"{by_hand:.6f} by the formula and {library:.6f} by the recursion",
    status=verdict(np.isclose(by_hand, library)),
)
total = graphlets.lifting_probabilities(club, 4, start="uniform")["probability"].sum()
page.claim(
    "Section 4.2.4",
    "the lifting probability",
    printed="A recursion over connected subsets, which makes the estimator unbiased",
    ours=f"It sums to {total:.6f} over the karate club's connected sets of 4",
    status=verdict(np.isclose(total, 1)),
)
page.claim(
    "Section 4.2.4",
    "the lifting step",
    printed="Add a random neighbouring vertex",
    ours=f"It must be a uniform boundary edge. A uniform vertex finds {biased:.1f} of "
    f"{len(triangles)} triangles",
    status="corrected",
)

# %% tags=["hide-input", "slide"]
estimates = graphlets.estimate(club, 4, n_samples=1000, rng=[seed, 7])
counted = graphlets.count(club, 4)
worst = (estimates["estimate"] / counted - 1).abs().max()
page.figure(
    plots.graphlets.intervals(estimates, counted),
    f"The club's 4-node graphlets from 1,000 lifted samples. The largest error is {worst:.0%}.",
    alt="Estimates with intervals for six shapes, each close to its exact count.",
)

# %% [markdown]
# G3 to G8 are the six connected shapes on four nodes, from the path to the clique. The
# [guide to graphlets](../book/guides/graphlets.md) draws them, and says when sampling beats exact
# counting.
#
# ## Graph limits
#
# The dissertation's other ingredient is an approximation to $Z$. It comes from asking what a very
# large graph looks like from far away.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Graphon
# :label: ergm-graphon
# A graphon is a symmetric function $w : [0,1]^2 \to [0,1]$. The density of $H$ in it is
#
# $$
# t(H, w) = \int \prod_{ij \in E(H)} w(x_i, x_j) \, dx .
# $$
#
# Graphs *converge* to $w$ if $t(H, G_n) \to t(H, w)$ for every $H$.
# ```

# %% [markdown]
# To draw a graph from $w$, give each node a uniform position $x_i$, and join $i$ and $j$ with
# chance $w(x_i, x_j)$. Its adjacency matrix, sorted by position and shrunk to the unit square, is
# a graphon of zeros and ones. Slide $n$ up, and the pixels blur into $w$.


# %% tags=["hide-input", "slide"]
def smooth(x, y):
    return 1 - np.maximum(x, y)


def draw(n):
    _, (left, right) = plt.subplots(1, 2, figsize=(6.4, 3.2))
    sample = graphons.sample(smooth, n, rng=[seed, 8, n])
    plots.graphons.heatmap(sample, ax=left, colorbar=False)
    plots.graphons.heatmap(smooth, ax=right, colorbar=False)
    left.set_title(f"graph: triangle density {graphons.density('triangle', sample):.3f}")
    right.set_title(f"graphon: {graphons.density('triangle', smooth):.3f}")
    return left


page.slider(
    draw,
    [10, 20, 40, 80, 160, 320],
    label="nodes",
    caption="Graphs drawn from w(x, y) = 1 − max(x, y), beside that graphon.",
    alt="A black and white adjacency matrix beside a grey square that is darkest at the top left",
)

# %% [markdown]
# No single pixel converges, since each is 0 or 1. What shrinks is the *cut norm* of the difference,
#
# $$
# \|w - v\|_\square = \sup_{S, T \subset [0,1]} \Big| \int_{S \times T} (w - v) \Big|,
# $$
#
# the largest excess of ties between any two sets of nodes. It controls every density, because
# $|t(H, w) - t(H, v)| \le e(H) \|w - v\|_\square$, where $e(H)$ counts the edges of $H$. Computing
# it means searching all subsets, so for larger graphs the library gives bounds. Here are graphs
# drawn from the constant graphon $1/2$.

# %%
rows = {}
for n in [10, 20, 80, 320]:
    sample = graphons.sample(0.5, n, rng=[seed, 9, n])
    norm = graphons.cut_norm(sample, 0.5)
    rows[n] = norm.lower, norm.upper, abs(graphons.density("triangle", sample) - 1 / 8)
cuts = pd.DataFrame(rows, ["cut norm, at least", "at most", "error in triangle density"]).T
page.table(cuts.rename_axis("nodes"), "The distance from a random graph to its graphon.", digits=2)

# %% [markdown]
# ### The limit of the normalising constant
#
# How many graphs look like a given graphon? The dissertation quotes the answer from Chatterjee and
# Varadhan: an Erdős–Rényi graph with tie probability $p$ looks like $w$ with chance about
# $e^{-n^2 I_p(w)}$, where
#
# $$
# I_p(w) = \frac12 \iint w \log \frac wp + (1 - w) \log \frac{1 - w}{1 - p}
# $$
#
# is the *rate function*. We can check it on the event that the density is at least 0.6 when
# $p = 0.5$, whose cheapest cause is the constant graphon $0.6$.

# %%
rates = {}
for n in [10, 30, 100, 300]:
    pairs = n * (n - 1) // 2
    enough = np.arange(3 * pairs // 5, pairs + 1)
    rates[n] = -special.logsumexp(stats.binom.logpmf(enough, pairs, 0.5)) / n**2
print("-log P / n²:", ", ".join(f"{rate:.4f} at n = {n}" for n, rate in rates.items()))
print(f"The rate function: {graphons.rate(0.6, 0.5):.4f}")

# %% [markdown]
# So in the sum $Z$, the graphs near $w$ contribute $e^{n^2 F(w)}$, where the *free energy* $F$ is
# $\langle \beta, t(w) \rangle$ plus an entropy that counts them. With $n^2$ in the exponent, only
# the largest contribution matters.

# %% [markdown] tags=["slide"]
# ```{prf:theorem} The limit of an ERGM
# :label: ergm-limit
# If $H_1$ is an edge and $\beta_2, \dots, \beta_k \ge 0$, then $\psi_n(\beta)$ tends to
#
# $$
# \psi(\beta) = \max_{0 \le u \le 1} \Big[ \sum_i \beta_i u^{e(H_i)}
# - \tfrac12 \big(u \log u + (1 - u) \log (1 - u)\big) \Big].
# $$
#
# If the maximiser $u^*$ is unique, the model's graphs converge to the constant graphon $u^*$.
# ```

# %% [markdown]
# This is due to {cite:t}`chatterjee2013`. Its second half is sobering: from far away, the model's
# graphs are just Erdős–Rényi graphs.
#
# To test the first half we need $\psi_n$. For small $n$ we enumerate. For larger $n$ we start from
# the Erdős–Rényi model, whose $Z$ is known, turn the other coefficients up gradually, and integrate
# the slope of $\log Z$, which is a simulated mean by {prf:ref}`ergm-convex`.


# %%
def psi_n(n):
    eta = ergm.to_natural(beta, n).to_numpy()
    if n <= 6:
        table = ergm.enumerate_graphs(n, MARKOV)
        return special.logsumexp(table.iloc[:, :3] @ eta, b=table["graphs"]) / n**2
    base, total = eta * [1, 0, 0], n * (n - 1) / 2 * np.log1p(np.exp(eta[0]))
    for x, weight in zip(*special.roots_sh_legendre(5), strict=True):
        between = base + round(x, 9) * (eta - base)
        drawn = ergm.simulate(n, MARKOV, between, n_samples=400, rng=[seed, 10, n])
        total += weight * drawn.statistics.mean() @ (eta - base)
    return total / n**2


finite = pd.Series({n: psi_n(n) for n in [3, 4, 5, 6, 12, 25, 50, 100]})
limit = graphons.psi(beta)

# %% tags=["hide-input", "slide"]
_, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.2))
left.semilogx(finite.loc[:6], "o", label="enumerated")
left.semilogx(finite.loc[7:], "s", label="simulated")
left.axhline(limit.value, color=plots.GREY, label="limit")
left.set(xlabel="nodes, n", ylabel=r"$\psi_n$")
left.legend()
right.loglog(limit.value - finite, "o-", color=plots.GREEN, label="gap")
right.loglog(finite.index, 0.4 / finite.index, ":", color=plots.GREY, label="slope of 1/n")
right.set(xlabel="nodes, n", ylabel=r"$\psi - \psi_n$")
right.legend()
page.figure(
    left,
    f"The running example: ψ is {limit.value:.4f}, and at 100 nodes ψₙ is {finite[100]:.4f}. The "
    "gap shrinks like 1/n, so in log Z = n²ψₙ it grows like n.",
    alt="Points that rise towards a horizontal line, and their gap falling on a straight line.",
)

# %% [markdown]
# The signs in the theorem matter, and the dissertation's statement leaves them out. If triangles
# are punished hard enough, a graph does better to split in two and put all its ties across.

# %%
averse = (1, 0, -10)
across = special.expit(2)
bipartite = graphons.free_energy(graphons.StepGraphon([[0, across], [across, 0]]), averse)
print(f"Best constant graphon: {graphons.psi(averse).value:.3f}. Bipartite: {bipartite:.3f}.")

# %% tags=["remove-input"]
page.claim(
    "Section 4.2.5",
    "convergence to a graphon",
    printed="Graphons are limits of graphs in the cut distance, and densities are Lipschitz in it",
    ours=f"From 10 to 320 nodes the cut norm falls from {cuts.iloc[0, 0]:.2g} to at most "
    f"{cuts.iloc[-1, 1]:.2g}, and bounds the error in the triangle density",
    status=verdict((cuts.iloc[:, 2] <= 3 * cuts.iloc[:, 1]).all()),
)
page.claim(
    "Theorem 4.2.1",
    "large deviations",
    printed="The rate is $I_p$",
    ours=f"For density at least 0.6 at $p = 0.5$: {rates[300]:.4f} at 300 nodes, and "
    f"$I_p$ = {graphons.rate(0.6, 0.5):.4f}",
    status=verdict(abs(rates[300] / graphons.rate(0.6, 0.5) - 1) < 0.02),
)
page.claim(
    "Theorem 4.2.2",
    "the limit of the normalising constant",
    printed=r"It holds for every $\beta$",
    ours=r"It needs a condition such as $\beta_2, \dots, \beta_k \ge 0$. At $(1, 0, -10)$ the "
    f"formula gives {graphons.psi(averse).value:.3f}, and a bipartite graphon {bipartite:.3f}",
    status="corrected",
)

# %% [markdown]
# ### Phases and degeneracy
#
# The function of $u$ in {prf:ref}`ergm-limit` can have two peaks. When the higher one changes, the
# density jumps: a *phase transition*.


# %% tags=["hide-input", "slide"]
def draw(value):
    _, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.2))
    plots.graphons.phase_diagram(np.linspace(-2, 0.5, 100), np.linspace(0, 2, 100), ax=left)
    left.plot(-0.8, value, "o", color=plots.RED, mec="white")
    plots.graphons.free_energy((-0.8, 0, value), ax=right)
    right.set_ylim(-0.25, 0.45)
    left.figure.get_layout_engine().set(wspace=0.1)
    return left


before, after = (graphons.psi((-0.8, 0, value)).maximisers[0] for value in (0.8, 0.9))
page.slider(
    draw,
    [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2],
    label="triangle parameter",
    caption="Edges and triangles. Left: the limiting density. Right: the free energy at the red "
    f"point. From 0.8 to 0.9 the density jumps from {before:.2f} to {after:.2f}.",
    alt="A phase diagram with a sharp boundary, beside a curve whose right-hand peak rises",
)

# %% [markdown]
# Nowhere in this diagram is a graph sparse and yet rich in triangles, as most social networks
# are. Asked to match one, the model can only mix sparse graphs with nearly complete ones, so that
# it is right on average and never resembles the data. This is called *degeneracy*.

# %%
try:
    ergm.fit(club, "edges + triangle", rng=[seed, 11])
except ergm.DegeneracyError as error:
    page.say(f"Asked for edges and triangles on the karate club, the library answers:\n\n> {error}")

# %% tags=["remove-input"]
page.claim(
    "Section 4.1",
    "different parameters, nearly one model",
    printed="Large edge and triangle parameters all give nearly the complete graph",
    ours=f"The limiting density is {graphons.psi((1, 0, 1)).maximisers[0]:.4f} at $(1, 1)$ and "
    f"{graphons.psi((2, 0, 3)).maximisers[0]:.4f} at $(2, 3)$",
    status=verdict(graphons.psi((1, 0, 1)).maximisers[0] > 0.99),
)

# %% [markdown]
# The usual cure is to give triangles diminishing returns. The statistic *gwesp*, for geometrically
# weighted edgewise shared partners, counts a tie that lies in $k$ triangles as
# $1 + r + \dots + r^{k-1}$, where $r = 1 - e^{-a}$ for a chosen *decay* $a$. With $a = 0.25$ each
# further triangle is worth about a fifth of the last, so a clique earns little more than a chain of
# triangles. We use it in the data analysis.
#
# ## Fitting with the limit

# %% [markdown] tags=["slide"]
# The dissertation's proposal, its Eq. 4.6, puts $\psi$ in place of $\psi_n$ and maximises
#
# $$
# \hat\ell(\beta) = n^2 \big( \langle \beta, t(G) \rangle - \psi(\beta) \big).
# $$
#
# This needs no simulation, and only three numbers from the graph.
#
# But $\psi$ sees $\beta$ only through the curve $(u, u^2, u^3)$. **Can one density $u$ determine
# three parameters?**

# %% [markdown]
# ```{prf:proposition} The limit defines no estimator
# :label: ergm-geometry
# Let $C$ be the convex hull of the curve $(u, u^2, u^3)$, for $0 \le u \le 1$: the set of all
# weighted averages of its points.
#
# 1. If $t(G)$ lies outside $C$, then $\hat\ell$ is unbounded.
# 2. If $t(G)$ lies on the curve, every $\beta$ with $u^* = t_1$ is a maximiser, so $\hat\ell$ is
#    flat in two directions.
# 3. Otherwise any maximiser lies on a phase transition.
# ```
#
# ```{prf:proof}
# :class: dropdown
# In the first case a plane separates $t(G)$ from $C$: for some direction $b$,
# $\langle b, t(G) \rangle$ exceeds every $\langle b, (u, u^2, u^3) \rangle$ by at least
# $\delta > 0$. The entropy term is at most $\frac12 \log 2$, so
# $\hat\ell(\lambda b) \ge n^2 (\lambda \delta - \frac12 \log 2)$, which grows without bound.
#
# For the rest, $\psi$ is a maximum of linear functions of $\beta$. So $\beta$ maximises $\hat\ell$
# exactly when $t(G)$ is an average of the points $(u, u^2, u^3)$ over the maximisers $u$ at
# $\beta$. If $t(G)$ is on the curve, that asks only that $t_1$ be a maximiser, which is one
# equation in three unknowns. If it is not, the average needs two different maximisers.
# ```
#
# Which case do real draws fall in? Every point of $C$ has $t_1 t_3 \ge t_2^2$, by the
# Cauchy–Schwarz inequality. If a graph breaks that, then $b = -(c^2, -2c, 1)$ with $c = t_2 / t_1$
# is a direction of escape, because $-u(u - c)^2$ is never positive.

# %%
motifs = ["edge", "2-star", "triangle"]
t = np.array([[graphons.density(H, G) for H in motifs] for G in warm.graphs[::6]])
outside = t[:, 0] * t[:, 2] < t[:, 1] ** 2
one = t[outside][0]
c = one[1] / one[0]
escape, lengths = -np.array([c**2, -2 * c, 1]), np.linspace(0, 8 * n_nodes, 41)
climb = [x * escape @ one - graphons.psi(x * escape).value for x in lengths]
print(f"{outside.sum()} of {len(t)} graphs from the running example lie outside the hull.")

# %% tags=["hide-input", "slide"]
_, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.2))
u, extra = t[:, 0].mean(), t[:, 1] - t[:, 0] ** 2
x = np.linspace(0, 3 * extra.max(), 50)
low, high = x**2 / u - u * x, (1 - u) * x - x**2 / (1 - u)
left.fill_between(x, low, high, alpha=0.3, label="the hull")
left.plot(0, 0, "ko", label="the curve")
left.plot(extra, t[:, 2] - t[:, 0] ** 3 - 3 * t[:, 0] * extra, ".", color=plots.RED, label="graphs")
left.set(xlabel="$t_2 - t_1^2$", ylabel="$t_3 - 3 t_1 t_2 + 2 t_1^3$")
left.locator_params(axis="x", nbins=4)
left.legend(loc="upper left")
right.plot(lengths, climb)
right.set(xlabel="distance along the direction of escape", ylabel=r"$\hat\ell / n^2$")
page.figure(
    left,
    "Left: a slice through the hull at the graphs' mean density. The axes show 2-stars (across) "
    "and triangles (up) in excess of the curve. Right: for one of the graphs the objective keeps "
    f"rising, to {climb[-1]:.2f} here. A true log-likelihood is never above 0.",
    alt="A cloud of points below a shaded wedge, and a line that rises steadily.",
)

# %% [markdown]
# The escape makes $\beta_3$ negative, which {prf:ref}`ergm-limit` does not cover. Forbidding that
# is no cure. Unequal degrees make $t_2 > t_1^2$, so the objective rises with $\beta_2$ until the
# model reaches a phase transition.
#
# An optimiser will still return something: wherever it stopped. To make that repeatable,
# `form="printed"` finds the maximum within a box, where no parameter exceeds a given size. The
# answer follows the box, not the data.

# %%
counts = warm.statistics.iloc[0]
boxed = {b: ergm.graph_limit(counts, n_nodes, form="printed", bound=b) for b in [1, 10, 100]}
boxed = pd.DataFrame({b: ergm.to_density(f.coef, n_nodes) for b, f in boxed.items()}).T
page.table(boxed.rename_axis("box"), f"Eq. 4.6 in three boxes. The truth is {beta}.")

# %% [markdown]
# ### The next term
#
# The information about $\beta_2$ and $\beta_3$ sits in the part of $\log Z$ that grows like $n$,
# which the limit throws away. That part describes how a graph differs from an Erdős–Rényi graph of
# its own density $p$. Write $v = p(1 - p)$.

# %% [markdown] tags=["slide"]
# Two small departures from Erdős–Rényi carry the signal.
#
# - **Degrees spread more.** Their variance is multiplied by about
#   $1 / (1 - 2v(\beta_2 + 3p\beta_3))$.
# - **Triangles are in excess.** The sum over triples of $(A_{ij} - p)(A_{jk} - p)(A_{ik} - p)$ has
#   mean about $\beta_3 n^2 v^3$, not 0.
#
# Both follow from the three counts. Solve them for $\beta_2$ and $\beta_3$, and let the density fix
# $\beta_1$.

# %% [markdown]
# These come from treating the departures as Gaussian. That is a heuristic, which we test by
# simulation below. Both signals stand about $\sqrt n$ standard deviations above their noise, so the
# errors should shrink like $1 / \sqrt n$, although the graph has $n^2 / 2$ dyads.

# %%
A = warm.graphs[0].toarray()
p = A.sum() / (2 * dyads)
v, centred = p * (1 - p), A - p * (1 - np.eye(n_nodes))
b3 = np.trace(centred @ centred @ centred) / 6 / (n_nodes**2 * v**3)
b2 = (1 - (n_nodes - 2) * v / A.sum(axis=1).var(ddof=1)) / (2 * v) - 3 * p * b3
b1 = special.logit(p) / 2 - 2 * b2 * p - 3 * b3 * p**2

# %% [markdown]
# We call this the *corrected* graph-limit fit. `ergm.graph_limit` adds three refinements. It weighs
# each count by its precision, so that estimated counts can be used. It pulls $\beta_2$ and
# $\beta_3$ gently towards 0, which settles them when the counts cannot. And it stays where the
# model has one phase, refusing counts that no such model could give.

# %%
fit = ergm.graph_limit(counts, n_nodes)
pseudo = ergm.fit(warm.graphs[0], MARKOV, method="mple")
columns = {"truth": beta, "by hand": [b1, b2, b3], "graph limit": fit.coef, "its se": fit.se}
columns |= {"MPLE": pseudo.coef}
for name in ["graph limit", "its se", "MPLE"]:
    columns[name] = ergm.to_density(columns[name], n_nodes)
caption = f"Density parameters from one graph. {' '.join(fit.notes)}"
page.table(pd.DataFrame(columns), caption, digits=2)

# %% tags=["remove-input"]
off = ((columns["graph limit"] - np.array(beta)) / columns["its se"]).abs().max()
page.say(
    f"Read the estimates with their standard errors (se). The furthest is {off:.1f} of them from "
    f"the truth. One graph of {n_nodes} nodes fixes the triangle parameter only to within "
    f"{1.96 * columns['its se']['triangle']:.1f} either way, with 95% confidence."
)

# %% [markdown]
# ## The dissertation's experiment
#
# The dissertation tries three models, of low, middle and high density. Its third parameter vector
# is a misprint that repeats the second, and only its density, 0.713, is on record. Many vectors
# give that. **Our stand-in is $(0.0074, 0.1, 0.2)$.** The helper `run` draws graphs by Gibbs
# sampling. It also counts 4-cycles and 3-stars, to test a fit on shapes that it was not given.

# %%
MODELS = {"low": (-1, 0.4, 0.1), "middle": (-0.5, 0.1, 0.5), "high": (0.0074, 0.1, 0.2)}
FIVE = MARKOV + " + cycle(4) + kstar(3)"  # The last two are recorded, with coefficients of 0.
SIZES = [50, 100, 200, 500]


def run(start, coef, n, size, rng, burn_in=12, **options):
    sweep = n * (n - 1) // 2
    options |= dict(n_chains=1, sampler="gibbs", burn_in=burn_in * sweep, thin=5 * sweep)
    return ergm.simulate(start, FIVE, [*coef, 0, 0], n_samples=size, rng=rng, **options)


# %% [markdown] tags=["slide"]
# For each model and size:
#
# 1. Draw a graph, and count its edges, 2-stars and triangles.
# 2. Add noise: keep each counted item with chance $p$, and divide by $p$.
# 3. Fit the model to those counts.
# 4. Draw five graphs from the fit. Record the relative error of their mean counts.
#
# Step 4 with the *true* parameters gives a **noise floor**.

# %% [markdown]
# Here $p$ is the dissertation's noise level, not a density, and $p = 1$ means exact counts. The
# noise has standard deviation $\sqrt{s(1 - p) / p}$ for a count $s$, and we tell the fit so. The
# dissertation noises each of five graphs five times; we noise each graph once. The chains of step 4
# start at the observed graph, and run 17 sweeps before their first draw.


# %%
def candidates(counts, n, truth, rng):
    yield "true β", truth
    yield "Eq. 4.6", ergm.graph_limit(counts, n, form="printed").coef
    for keep in [1, 0.8, 0.5]:
        noisy = rng.binomial(counts.astype(int), keep) / keep
        try:
            yield f"p = {keep}", ergm.graph_limit(noisy, n, se=np.sqrt(noisy / keep - noisy)).coef
        except ValueError:  # A refusal, which we count below.
            pass


# %%
rng = np.random.default_rng([seed, 12])
observed, trials = {}, {}
for name, n in pd.MultiIndex.from_product([MODELS, SIZES]):
    truth = ergm.to_natural(MODELS[name], n)
    observed[name, n] = drawn = run(n, truth, n, replicates, rng, burn_in=40, keep_graphs=True)
    for i, G in enumerate(drawn.graphs):
        counts = drawn.statistics.iloc[i]
        for fitted_by, coef in candidates(counts.iloc[:3], n, truth, rng):
            trials[name, fitted_by, n, i] = G, coef, counts

# %% [markdown]
# Step 4 takes most of the time, so `page.each` shares it among the computer's cores.


# %%
def relative_error(trial, rng):
    G, coef, counts = trial
    return abs(run(G, coef, G.shape[0], 5, rng).statistics.mean() / counts - 1)


keys = pd.MultiIndex.from_tuples(trials, names=["model", "fit", "n", "graph"])
errors = 100 * pd.DataFrame(page.each(relative_error, trials.values(), rng=rng), keys)
ours = errors.groupby(["model", "fit", "n"]).mean()

# %% tags=["hide-input"]
# Tables 4.1 to 4.3 of the dissertation, in per cent. A line holds p = 1, 0.8 and 0.5 for one n.
PRINTED = """
3.40 6.57 11.5 12.9 9.4    3.72 7.02 12.9 14.3 11.3    4.04 6.73 9.83 15.5 11.1
2.21 4.07 5.43 7.27 5.62   2.44 4.79 8.06 9.49 7.28    2.26 4.52 8.00 9.68 6.96
1.44 2.93 4.37 5.89 4.44   1.58 3.09 4.35 6.00 4.58    1.95 3.88 5.85 7.82 5.93
.745 1.49 2.14 2.98 2.25   .881 1.74 2.64 3.45 2.58    .749 1.47 2.31 2.88 2.16

9.68 18.2 25.2 32.4 25.8   7.42 13.8 19.3 24.7 19.6    11.2 19.9 27.0 32.6 26.8
6.27 12.1 17.5 22.2 17.5   5.36 10.1 14.3 18.2 14.4    7.04 13.4 18.9 24.1 19.0
5.37 10.3 14.6 19.1 14.8   7.97 15.0 21.2 26.7 21.2    7.88 14.9 21.1 26.8 21.2
13.8 25.6 35.6 44.4 35.7   12.1 22.3 31.1 38.7 31.1    13.5 24.7 34.1 42.0 34.1

63.4 82.3 88.7 91.5 88.8   54.9 72.1 78.0 80.6 78.1    57.9 74.1 79.0 80.9 79.1
52.9 67.5 72.2 74.3 72.3   59.6 75.9 80.8 82.7 80.8    48.0 61.1 65.3 67.0 65.3
38.5 56.0 64.9 70.3 64.9   33.4 49.3 57.9 63.3 57.9    42.9 60.5 68.6 73.0 68.6
23.9 41.9 55.4 65.7 55.4   22.0 38.4 50.8 60.4 50.8    24.3 41.6 54.2 63.5 54.2
"""
NOISES = ["p = 1", "p = 0.8", "p = 0.5"]
index = pd.MultiIndex.from_product([MODELS, SIZES, NOISES], names=["model", "n", "fit"])
printed = pd.DataFrame(np.array(PRINTED.split(), float).reshape(-1, 5), index, ours.columns)
printed = printed.swaplevel("n", "fit").sort_index()

# %% tags=["hide-input", "slide"]
_, panels = plt.subplots(1, 3, figsize=(8, 3.7), sharey=True)
for ax, name in zip(panels, MODELS, strict=True):
    ax.loglog(printed.loc[name, "p = 1"]["edges"], "ks-", label="dissertation")
    ax.loglog(ours.loc[name, "Eq. 4.6"]["edges"], "^-", color=plots.RED, label="Eq. 4.6 in a box")
    ax.loglog(ours.loc[name, "true β"]["edges"], "--", color=plots.GREY, label="noise floor")
    ax.loglog(ours.loc[name, "p = 1"]["edges"], "o-", label="corrected")
    ax.loglog(ours.loc[name, "p = 0.5"]["edges"], "o:", mfc="white", label="corrected, p = 0.5")
    ax.set(title=f"{name} density", xlabel="nodes", xticks=SIZES, xticklabels=SIZES)
    ax.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
panels[0].set_ylabel("error in the edges (%)")
ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5)
page.figure(
    ax,
    "The error in the number of edges, with exact counts unless marked. At 500 nodes and middle "
    f"density it is {ours.loc[('middle', 'p = 1', 500), 'edges']:.2f}% for the corrected fit.",
    alt="Three panels of lines against graph size. The corrected fit's lines are the lowest.",
)

# %% tags=["remove-input"]
TABLES = {"low": "Table 4.1", "middle": "Table 4.2", "high": "Table 4.3"}
headings = ["edges", "2-stars", "triangles", "4-cycles", "3-stars"]
for name, place in TABLES.items():
    rows = pd.MultiIndex.from_product([[*NOISES, "true β"], SIZES], names=["fit", "n"])
    mine = ours.loc[name].reindex(rows).map("{:.2f}".format)
    theirs = printed.loc[name].map(" ({:g})".format).reindex(rows, fill_value="")
    page.table(
        (mine + theirs).set_axis(headings, axis=1),
        f"{place} again: {name} density, β = {MODELS[name]}. Mean relative errors in per cent over "
        f"{replicates} graphs, with the printed ones in brackets. The last rows are the floor.",
        name=place.lower().replace(" ", "_").replace(".", "_"),
    )

# %% tags=["remove-input"]
better = (ours.reindex(printed.index) < printed)[["edges", "triangle"]].all(axis=1)
wins = better.groupby("model").sum()
floor = ours.xs("true β", level="fit")["edges"]
against_floor = (printed.xs("p = 1", level="fit")["edges"] / floor).groupby("model").median()
under_floor = (ours.xs("p = 1", level="fit")["edges"] < floor).sum()
refused = 12 * 5 * replicates - len(errors)
page.say(
    f"The corrected fit has smaller errors than those printed, in both edges and triangles, in "
    f"{wins['low']}, {wins['middle']} and {wins['high']} of the 12 rows of the three tables. It "
    f"refused {refused} of its {36 * replicates} sets of counts. The printed errors in the edges "
    f"are typically {against_floor['low']:.1f} times the floor in the first table, "
    f"{against_floor['middle']:.0f} times in the second and {against_floor['high']:.0f} times in "
    "the third. We cannot reproduce their digits: by the proposition above they depend on where an "
    "optimiser stopped, and the dissertation does not name one.\n\n"
    f"With exact counts the corrected fit also beats the *true parameters*, in {under_floor} of "
    "12 settings. That should make us suspicious of the measure. A fit aims at the observed graph, "
    "while the truth aims at the average graph. Any model with the right density scores well, "
    r"whatever its $\beta_2$ and $\beta_3$. What error is left comes largely from averaging only "
    "five draws, which is why a noisy row can beat an exact one."
)
for name, place in TABLES.items():
    mine, theirs = ours.loc[name, "p = 1"]["edges"], printed.loc[name, "p = 1"]["edges"]
    page.claim(
        place,
        f"errors at {name} density",
        printed="Edges, no noise: " + ", ".join(f"{e:g}%" for e in theirs),
        ours="Corrected fit: " + ", ".join(f"{e:.2f}%" for e in mine) + f". Edges and triangles "
        f"are better in {wins[name]} of 12 rows"
        + (r", with a stand-in $\beta$" * (name == "high")),
        status="corrected",
    )

# %% tags=["remove-input"]
large = ours.xs(500, level="n").drop("Eq. 4.6", level="fit").sum()
multiples = ", ".join(f"{ratio:.1f}" for ratio in large.iloc[1:] / large["edges"])
page.say(
    "The columns tell one story. Each count goes as the density to the power of its number of "
    "edges, so its relative error should be 2, 3, 4 and 3 times that of the edges. At 500 nodes "
    f"our multiples are {multiples}."
)
page.claim(
    "Section 4.3",
    "which counts are fitted worst",
    printed="4-cycles and triangles; 2-stars do twice as well, for no clear reason",
    ours=f"The errors in 2-stars, triangles, 4-cycles and 3-stars are {multiples} times that in "
    "the edges, close to their numbers of edges",
    status=verdict(large["cycle4"] > large["triangle"] > large["kstar2"]),
)

# %% [markdown]
# The foot of each printed table gives the model's true densities. They are close to powers of one
# number, as {prf:ref}`ergm-limit` predicts, so we compare that number.

# %%
rows = {}
for name, stated in zip(MODELS, [0.146, 0.398, 0.713], strict=True):
    density = observed[name, 500].statistics["edges"] / (500 * 499 / 2)
    rows[name] = stated, graphons.psi(MODELS[name]).maximisers[0], density.mean(), density.std()
densities = pd.DataFrame(rows, ["printed", "limit", "simulated", "sd"]).T
page.table(densities, "Edge densities, simulated at 500 nodes. The stand-in matches by design.")

# %% tags=["remove-input"]
page.say(
    f"The middle model's printed density is {1 - 0.398 / densities.loc['middle', 'limit']:.0%} "
    "short of its limit. A chain that was stopped on its way up from the empty graph would explain "
    "that, though we cannot know that it is the cause."
)
for name in ["low", "middle"]:
    stated, at_limit, simulated, _ = densities.loc[name]
    page.claim(
        TABLES[name],
        "the true density",
        printed=f"{stated}",
        ours=f"{at_limit:.3f} in the limit, and {simulated:.3f} at 500 nodes",
        status="reproduced" if abs(stated / simulated - 1) < 0.03 else "corrected",
    )
page.claim(
    "Table 4.3",
    "the third parameter vector",
    printed="$(-0.5, 0.1, 0.5)$, with density 0.713",
    ours=f"That vector is the second, with density {densities.loc['middle', 'limit']:.3f}. Our "
    f"stand-in $(0.0074, 0.1, 0.2)$ has {densities.loc['high', 'limit']:.3f}",
    status="not reproducible",
)
spreads = [observed["middle", n].statistics["edges"] for n in (50, 500)]
spreads = [edges.std() / edges.mean() for edges in spreads]
page.claim(
    "Section 4.3",
    "variation of the density in the middle model",
    printed="About 10%",
    ours=f"Its relative standard deviation is {spreads[0]:.1%} at 50 nodes and {spreads[1]:.1%} "
    "at 500",
    status="corrected",
)
ratios = [stats.binom.std(10_000, keep) / keep / 100 for keep in (1, 0.8, 0.5)]
page.claim(
    "Section 4.3",
    "the size of the noise",
    printed=r"$0$, $\sqrt t / 2$ and $\sqrt t$",
    ours=", ".join(f"{ratio:g}" for ratio in np.round(ratios, 6)) + r" times $\sqrt t$",
    status=verdict(np.allclose(ratios, [0, 0.5, 1])),
)
growth = (ours.xs("low")["triangle"]["p = 0.5"] - ours.xs("low")["triangle"]["p = 1"]).mean()
page.claim(
    "Section 4.4",
    "robustness to noise at low density",
    printed="Noisy counts degrade the fit little",
    ours=f"At $p = 0.5$ the error in the triangles changes by {growth:+.1f} points on average. "
    "This measure sees the density alone",
    status=verdict(growth < 5),
)
scaled = pd.concat({key: drawn.statistics for key, drawn in observed.items()})
size = scaled.index.get_level_values(1).to_numpy()
t1, t3 = 2 * scaled["edges"] / size**2, 6 * scaled["triangle"] / size**3
unbounded = t1 * t3 < (2 * (scaled["kstar2"] + scaled["edges"]) / size**3) ** 2
page.claim(
    "Eq. 4.6",
    "the graph-limit pseudolikelihood",
    printed="Its maximiser estimates the parameters",
    ours=f"It is unbounded for {unbounded.sum()} of the tables' {len(unbounded)} graphs. A "
    "Gaussian correction gives an estimator",
    status="corrected",
)

# %% [markdown]
# ## What the tables do not show
#
# ### Errors in the parameters
#
# Now we ask for $\beta$ itself, in the middle model, and go on to 2,000 nodes. Maximum likelihood,
# which is far slower than the other two methods, stops at 100 nodes. The middle model lies close to
# a phase transition, so a fit may be refused.


# %%
def estimate(G, method, rng):
    n = G.shape[0]
    try:
        fit = ergm.fit(G, MARKOV, method=method, ess=100, rng=rng)
    except ValueError:
        return np.nan, np.nan
    return fit.coef["triangle"] * n / 6 - MODELS["middle"][2], fit.se["triangle"] * n / 6


# %%
rng = np.random.default_rng([seed, 13])
METHODS, rows = {"graph_limit": "graph limit", "mple": "MPLE", "mcmle": "MCMLE"}, []
for n in [*SIZES, 2000]:
    size = 4 * replicates if n <= 500 else replicates
    truth = ergm.to_natural(MODELS["middle"], n)
    for G in run(n, truth, n, size, rng, burn_in=25, keep_graphs=True).graphs:
        for key in list(METHODS)[: 3 if n <= 100 else 2]:
            rows.append((METHODS[key], n, *estimate(G, key, rng)))
misses = pd.DataFrame(rows, columns=["method", "n", "error", "se"])

# %% tags=["hide-input", "slide"]
rmse = misses.groupby(["method", "n"])["error"].agg(lambda e: np.sqrt((e**2).mean()))
_, ax = plt.subplots()
for name, marker in zip(METHODS.values(), "os^", strict=True):
    ax.loglog(rmse[name], marker + "-", label=name)
ax.loglog([50, 2000], 3.3 / np.sqrt([50, 2000]), ":", color=plots.GREY, label="slope of 1/√n")
ax.set(xlabel="nodes", ylabel="root mean squared error")
ax.set_xticks([*SIZES, 2000], [*SIZES, 2000])
ax.set_yticks([0.05, 0.1, 0.2, 0.5], [0.05, 0.1, 0.2, 0.5])
ax.minorticks_off()
ax.legend()
page.figure(
    ax,
    "The error in the triangle parameter, whose true value is 0.5. For the graph-limit fit it is "
    f"{rmse['graph limit', 50]:.2f} at 50 nodes and {rmse['graph limit', 2000]:.2f} at 2,000.",
    alt="Three lines close together, falling slowly as the number of nodes grows.",
)

# %% tags=["remove-input"]
answered = misses.dropna()
covered = (answered["error"].abs() < 1.96 * answered["se"]).groupby(answered["method"]).mean()
failed = misses["se"].isna().groupby(misses["method"]).agg(["sum", "size"])
page.table(
    pd.DataFrame({"graphs": failed["size"], "refused": failed["sum"], "coverage": covered}),
    "How often the 95% interval held the true triangle parameter.",
    digits=2,
)
page.say(
    "Three counts do about as well as methods that read the graph itself. But at 100 nodes the "
    f"error is {rmse['graph limit', 100] / 0.5:.0%} of the parameter, although the counts were "
    "matched to a few per cent. Large graphs are needed, whatever the method. The intervals of "
    f"the pseudolikelihood, which treat dyads as independent, covered {covered['MPLE']:.0%} of the "
    f"time, and those of the graph limit {covered['graph limit']:.0%}."
)
page.claim(
    "Section 4.4",
    "Monte Carlo maximum likelihood",
    printed="It performed poorly in first attempts, for unknown reasons",
    ours=f"At 100 nodes its error in the triangle parameter is {rmse['MCMLE', 100]:.2f}, beside "
    f"{rmse['graph limit', 100]:.2f} for the graph limit. It found {failed.loc['MCMLE', 'sum']} of "
    f"{failed.loc['MCMLE', 'size']} fits degenerate",
    status="not reproducible",
)

# %% [markdown]
# ### Real lifting noise
#
# Binomial noise was a stand-in for the error of lifting. We can use the real thing, on one graph of
# 500 nodes from the middle model. The edges are counted exactly. Lifting estimates the open
# 2-stars and the triangles, and each triangle holds three more 2-stars. A sample is one shape or
# the other, so the two estimates are negatively correlated, and the fit should be told.

# %%
G, counts = observed["middle", 500].graphs[0], observed["middle", 500].statistics.iloc[0, :3]
to_counts = np.array([[0, 0], [1, 3], [0, 1]])


def lifted(n_samples, rng):
    found = graphlets.estimate(G, 3, n_samples=n_samples, start="degree", rng=rng)
    cov = np.diag(found["se"] ** 2) - (1 - np.eye(2)) * found["estimate"].prod() / n_samples
    values = to_counts @ found["estimate"] + [counts["edges"], 0, 0]
    return ergm.graph_limit(values, 500, se=to_counts @ cov @ to_counts.T)


# %% tags=["hide-input", "slide"]
rng = np.random.default_rng([seed, 14])
halved = rng.binomial(counts.astype(int), 0.5) * 2
fits = {f"lifting, {m:,} samples": lifted(m, rng) for m in [1000, 30_000, 1_000_000]}
fits["binomial, p = 0.5"] = ergm.graph_limit(halved, 500, se=np.sqrt(halved))
fits["exact"] = ergm.graph_limit(counts, 500)
rows = {}
for name, fit in fits.items():
    triangle = fit.summary().loc["triangle"]
    off = 100 * abs(triangle["observed"] / counts["triangle"] - 1)
    rows[name] = off, triangle["coef"] * 500 / 6, triangle["se"] * 500 / 6
noisy = pd.DataFrame(rows, ["error in triangles (%)", "triangle parameter", "its se"]).T
page.table(noisy.round(3), "Fits from estimated counts. The true parameter is 0.5.", digits=2)

# %% tags=["remove-input"]
exact_se, lifted_se = noisy["its se"].iloc[[-1, 2]]
needed = 1e6 * (lifted_se**2 / exact_se**2 - 1)
connected = counts["kstar2"] - 2 * counts["triangle"]
page.say(
    f"A million samples count the triangles to within {noisy.iloc[2, 0]:.2g}%, and still leave the "
    f"parameter a standard error of {lifted_se:.2f}, against {exact_se:.2f} from exact counts. The "
    "signal is a tiny excess on top of a huge count. Bringing the sampling error down to the "
    f"graph's own would take about {needed / 1e6:.0f} million samples, and the graph has only "
    f"{connected / 1e6:.0f} million connected triples."
)
page.claim(
    "Section 4.4",
    "fitting massive graphs from sampled counts",
    printed="Approximate counts and the graph limit scale to millions of nodes",
    ours=f"Little but the density survives. At 500 nodes, a million lifted samples raise the "
    f"standard error of the triangle parameter from {exact_se:.2f} to {lifted_se:.2f}",
    status="corrected",
)

# %% [markdown]
# We now return to the karate club. To put your own network through the next section, name it when
# you run the chapter.
#
# ```text
# graphinfer run ergm_fitting --analysis-only -o report -p edges_file ties.csv \
#     -p nodes_file people.csv -p formula "edges + nodematch('team')"
# ```

# %% [markdown] tags=["analysis"]
# ## A model for an observed network
#
# We fit an exponential random graph model: a probability for every possible network on these
# nodes, in which each term raises or lowers the odds of a tie. The term `edges` sets the baseline,
# `nodematch` rewards ties within a group, and `gwesp` rewards ties between nodes with shared
# partners. Direction is ignored, and any positive weight counts as a tie.

# %% tags=["analysis", "hide-input"]
model = formula or "edges + gwesp(0.25, fixed=TRUE)"
if edges_file is None and nodes_file is None:
    G, source = nx.Graph(club.edges), "Zachary's karate club, as shipped with networkx"
    G.add_nodes_from(club.nodes(data=True))
    model = formula or "edges + nodematch('club') + gwesp(0.25, fixed=TRUE)"
elif edges_file is None:
    raise ValueError("nodes_file was given without edges_file. Give the network's ties too.")
else:
    G = gi.read_graph(edges_file, nodes_file, directed=False, weighted=False, options=read_options)
    source = page.text(Path(edges_file).name)
    page.table(G.graph["receipt"].table(), "What was read from the files.", name="receipt")

# %% tags=["analysis"]
ess, n_draws = (400, 199) if G.number_of_edges() < 2000 else (100, 59)  # Large graphs are slow.
try:
    fit = ergm.fit(G, model, method=method, ess=ess, rng=[seed, 15])
    problem = " ".join(fit.notes) if fit.se.isna().any() else ""
except ergm.DegeneracyError as error:
    problem = str(error)

# %% tags=["analysis", "remove-input"]
pieces = nx.number_connected_components(G) - nx.number_of_isolates(G)
page.say(
    f"The network is {source}. It has {len(G):,} nodes ({nx.number_of_isolates(G):,} isolated) "
    f"and {G.number_of_edges():,} ties{f', in {pieces:,} separate pieces' * (pieces > 1)}. "
    f"The model is *{page.text(model)}*."
)
if problem:
    flat = "gwesp" in model and not ergm.statistics(G, "triangle").iloc[0]
    page.say(
        f"**This model cannot be fitted to this network.** {page.text(problem)} "
        + "The network has no triangle, which is what `gwesp` counts. " * flat
        + "The parameter `formula` sets another model."
    )

# %% tags=["analysis", "remove-input", "slide"]
if not problem:
    page.table(fit.summary(), f"The fitted model. {' '.join(fit.notes)}", name="coefficients")

# %% tags=["analysis", "remove-input"]
MEANINGS = {
    "nodematch": "being in the same group",
    "nodefactor": "each end in that group, rather than in the group that sorts first,",
    "nodecov": "a rise of {} in the attribute, at either end,",
    "absdiff": "a difference of {} between the ends",
    "triangle": "each shared partner",
    "gwesp": "each unit that a tie adds to this statistic (3 if it closes a lone triangle)",
}
lines = []
for term, row in (
    [] if problem else fit.summary().drop("edges", errors="ignore").head(20).iterrows()
):
    kind, _, attribute = term.partition(".")
    step = 1.0
    if kind in ("nodecov", "absdiff"):  # A round step near the attribute's spread, in any units.
        spread = np.std([float(value) for _, value in G.nodes(data=attribute)])
        step = 10 ** np.floor(np.log10(spread or 1))
    ends = step * (row["coef"] + np.array([0, -1.96, 1.96]) * row["se"])
    odds, low, high = np.exp(np.clip(ends, -99, 99))
    cause = MEANINGS.get(kind, "each unit that a tie adds to this statistic").format(f"{step:,g}")
    sign = "raises" if row["coef"] > 0 else "lowers"
    finding = f"It clearly {sign} them." if row["pvalue"] < 0.05 else "It may have no effect."
    if any("too small" in note for note in fit.notes):
        finding = "The interval may be far too narrow."
    lines.append(
        f"- **{page.text(term)}**: {cause} multiplies the odds of the tie by {odds:.3g} (95% "
        f"interval {low:.3g} to {high:.3g}). {finding}"
    )
if lines:
    page.say("With the other terms and the rest of the network held fixed:\n\n" + "\n".join(lines))

# %% tags=["analysis", "hide-input"]
if not problem and fit.simulation is not None:
    shown = fit.coef.index[-3:]
    _, panels = plt.subplots(1, len(shown), figsize=(8, 2.6), squeeze=False)
    for ax, term in zip(panels[0], shown, strict=True):
        plots.ergm.trace(fit, term, ax=ax)
    page.figure(
        ax,
        "The four chains behind the fit should wander round the observed value (dashed). The "
        f"largest R-hat is {fit.simulation.rhat.max():.2f}, where 1 is ideal.",
        alt="Traces of the simulated statistics, each with a dashed horizontal line.",
    )

# %% [markdown] tags=["analysis"]
# ### Does the model fit?
#
# A fitted model matches its own statistics by construction. The real test is whether its graphs
# resemble the network in other ways: degrees, shared partners, distances, and the small shapes
# called graphlets. G1 and G2 are the path and the triangle, and G3 to G8 have four nodes;
# G4 is a node with three unconnected neighbours.

# %% tags=["analysis"]
if not problem:
    with warnings.catch_warnings(action="ignore"):  # The verdict below reports on convergence.
        checked = ergm.goodness_of_fit(G, fit, n_samples=n_draws, rng=[seed, 16])

# %% tags=["analysis", "hide-input", "slide"]
if not problem:
    _, panels = plt.subplots(2, 2, figsize=(7.6, 5.2))
    for ax, feature in zip(panels.flat, checked.pvalues.index, strict=True):
        plots.ergm.goodness_of_fit(checked, feature, ax=ax)
    panels[0, 0].legend()
    ax.figure.get_layout_engine().set(hspace=0.1, wspace=0.05)
    page.figure(
        ax,
        f"The network (dots) against {n_draws} graphs from the fitted model (bars). A distance of "
        "∞ means no path. A small p marks a feature that the model misses. The smallest is "
        f"{checked.pvalues.min():.3f}.",
        alt="Four panels of observed counts over the ranges of simulated ones.",
    )

# %% tags=["analysis", "remove-input"]
if problem:
    page.say("No model was fitted, so there is nothing to check.")
    page.headline(fitted=False)
else:
    missed = list(checked.pvalues.index[checked.pvalues <= 0.05])
    if not checked.converged:
        finding = "**The simulation did not converge**, so this check cannot be trusted."
    elif missed:
        finding = (
            f"**The model does not reproduce these features: {', '.join(missed)}.** Its "
            "coefficients summarise the network, but something that shaped the ties is missing "
            "from it, such as hubs or an unrecorded group."
        )
    else:
        finding = "**None of the four features contradicts the model**, at the 5% level."
    page.say(f"{finding} One network cannot show which way cause runs.")
    outliers = checked.table.query("observed < low or observed > high")
    order = checked.table.index.isin(outliers.index).astype(int)
    page.table(
        checked.table.iloc[np.argsort(-order, kind="stable")],
        f"Observed and simulated counts, starting with the {len(outliers)} outside their range.",
        name="goodness_of_fit",
        rows=8,
    )
    page.headline(fitted=True, fit_pvalue=checked.pvalues.min(), **fit.coef.add_prefix("coef."))

# %% tags=["remove-input"]
if edges_file is None and not formula and not problem:
    z_faction, z_friends = (fit.coef / fit.se).iloc[1:]
    answer = "both play a part" if min(z_faction, z_friends) > 1.96 else "the data cannot say"
    page.say(
        f"So, factions or friends of friends? With each allowing for the other, their coefficients "
        f"stand {z_faction:.1f} and {z_friends:.1f} standard errors above 0. As far as this model "
        f"can be trusted, {answer}."
    )

# %% [markdown]
# ## Where the methods stop
#
# The graph-limit fit is for dense graphs that are close to Erdős–Rényi. Real social networks are
# mostly sparse and have hubs. They are far from that regime, whatever their size, and the fit
# refuses them.

# %%
refusal = ""
try:
    ergm.fit(nx.les_miserables_graph(), MARKOV, method="graph_limit")
except ValueError as error:
    refusal = str(error)

# %% tags=["remove-input"]
page.say(f"For the characters of *Les Misérables*:\n\n> {page.text(refusal)}")
page.claim(
    "Section 4.4",
    "use on sparse social networks",
    printed="Good fits at low density suggest that it may suit social networks",
    ours=f"The characters of *Les Misérables* are refused. {refusal.partition(', so')[0]}",
    status="not reproducible",
)

# %% [markdown]
# The other fits handle undirected, unweighted graphs with fully observed ties, and fixed decays. To
# ask whether two networks come from one model, see [network comparison](network_comparison.py).
#
# ## Summary

# %% [markdown] tags=["slide"]
# - An ERGM is the most random model with given mean statistics.
# - Markov chains avoid its normalising constant. Check that they mix, and that the model fits.
# - Triangles and stars invite degeneracy. Use diminishing returns.
# - The graph limit identifies a density, and no more.
# - Its Gaussian correction recovers the other parameters from three counts, if they are nearly
#   exact.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Change statistics (easy)
# Return the changes in edges, 2-stars and triangles for the dyad $ij$ of a networkx graph: the
# counts with that tie, less the counts without it. The tie may or may not be present in `G`.


# %% tags=["exercise"]
def change_statistics(G, i, j):
    return ...


# %% tags=["mistake"]
def change_statistics(G, i, j):
    return 1, G.degree[i] + G.degree[j], len(set(G[i]) & set(G[j]))


# %% [markdown] tags=["solution"]
# The tie forms a 2-star with every *other* tie at its ends, so if it is present we take it off both
# degrees. It forms one triangle with each common neighbour.


# %% tags=["solution"]
def change_statistics(G, i, j):
    others = G.degree[i] + G.degree[j] - 2 * G.has_edge(i, j)
    return 1, others, len(set(G[i]) & set(G[j]))


# %% tags=["check"]
checks.change_statistics(change_statistics)

# %% [markdown] tags=["exercise"]
# ### Independent ties (easy)
# For the model with edges alone, find $Z(\eta)$, the maximum likelihood estimate from $m$ ties
# among $N$ dyads, and its standard error. When does the estimate not exist? Compare with `ergm.fit`
# on the karate club.

# %% [markdown] tags=["solution"]
# The sum factors over dyads, so $Z = (1 + e^\eta)^N$. The mean number of ties is $Np$ with
# $p = e^\eta / (1 + e^\eta)$. Setting that to $m$ gives $\hat\eta = \log(m / (N - m))$, which is
# infinite for the empty and the complete graph. The information is the variance $Np(1 - p)$, so the
# standard error is $\sqrt{1/m + 1/(N - m)}$.

# %% tags=["solution"]
m, N = club.number_of_edges(), 34 * 33 // 2
simple = ergm.fit(club, "edges")
print(f"By hand: {np.log(m / (N - m)):.4f} ± {np.sqrt(1 / m + 1 / (N - m)):.4f}")
print(f"Library: {simple.coef['edges']:.4f} ± {simple.se['edges']:.4f}")

# %% [markdown] tags=["exercise", "seeded"]
# ### A hidden parameter (easy)
# The cell below draws a graph on 200 nodes. Fit edges, 2-stars and triangles by the graph limit,
# and report the *density* parameter of the triangles. Is it distinguishable from 0?

# %% tags=["exercise"]
hidden = ergm.to_natural([-0.3, -0.2, 0.4], 200)
one_draw = ergm.simulate(200, MARKOV, hidden, n_samples=1, keep_graphs=True, rng=[seed, 20])
mystery = one_draw.graphs[0]
answer = ...

# %% tags=["mistake"]
answer = ergm.fit(mystery, MARKOV, method="graph_limit").coef["triangle"]

# %% [markdown] tags=["solution"]
# A fit holds natural parameters, so we convert both the estimate and its standard error. The
# estimate is distinguishable from 0 if it is about two standard errors away.

# %% tags=["solution"]
found = ergm.fit(mystery, MARKOV, method="graph_limit")
answer, its_se = (ergm.to_density(values, 200)["triangle"] for values in (found.coef, found.se))
print(f"The estimate is {answer:.2f}, with standard error {its_se:.2f}: z = {answer / its_se:.1f}.")

# %% tags=["check"]
checks.triangle_parameter(answer, mystery)

# %% [markdown] tags=["exercise", "seeded"]
# ### Find the transition (medium)
# Take the edge parameter below, and no 2-stars. Use `graphons.psi` to find, within 0.01, the
# triangle parameter at which the limiting density jumps. Why is it so close to minus the edge
# parameter?

# %% tags=["exercise"]
edge = round(np.random.default_rng([seed, 21]).uniform(-1.5, -0.8), 2)
critical = ...

# %% tags=["mistake"]
grid = np.arange(0, 2, 0.02)
critical = next(b for b in grid if len(graphons.psi((edge, 0, b)).local_maxima) > 1)

# %% [markdown] tags=["solution"]
# Bisect on whether the best density is above a half. The dense peak is near $u = 1$, where the free
# energy is about $\beta_1 + \beta_3$. The sparse peak's is a little above 0. So they tie just past
# $\beta_3 = -\beta_1$. The second peak *appears* well before that.

# %% tags=["solution"]
low, high = 0.0, 3.0
while high - low > 1e-4:
    critical = (low + high) / 2
    dense = graphons.psi((edge, 0, critical)).maximisers[0] > 0.5
    low, high = (low, critical) if dense else (critical, high)
print(f"With edge parameter {edge}, the density jumps at {critical:.2f}.")

# %% tags=["check"]
checks.transition(critical, edge)

# %% [markdown] tags=["exercise"]
# ### The chance of a triangle (medium)
# Lifting starts at a uniform node of a graph with `n` nodes. Return the chance that it draws a
# given triangle, whose nodes have degrees `a`, `b` and `c`. Which triangles get the largest
# weights?


# %% tags=["exercise"]
def triangle_chance(a, b, c, n):
    return ...


# %% tags=["mistake"]
def triangle_chance(a, b, c, n):
    return sum(1 / n / x / (x + y - 2) for x, y in permutations([a, b, c], 2))


# %% [markdown] tags=["solution"]
# Sum over the six choices of a first and a second node. Triangles among hubs are the least likely,
# so they get the largest weights. That is why it pays to start more often at a hub.


# %% tags=["solution"]
def triangle_chance(a, b, c, n):
    return sum(1 / n / x * 2 / (x + y - 2) for x, y in permutations([a, b, c], 2))


# %% tags=["check"]
checks.triangle_chance(triangle_chance)

# %% [markdown] tags=["exercise"]
# ### Factions or friends of friends? (medium)
# Re-run the data analysis with the parameter `formula` set to `edges + nodematch('club')`, and then
# to `edges + gwesp(0.25, fixed=TRUE)`. How does each coefficient change when the other term joins
# it, and why?

# %% [markdown] tags=["solution"]
# Each term alone takes some credit for the other's work, so both coefficients shrink in the joint
# model. Both stay several standard errors above 0. Neither explanation is enough without the other.

# %% tags=["solution"]
factions, friends = "nodematch('club')", "gwesp(0.25, fixed=TRUE)"
for terms in [factions, friends, f"{factions} + {friends}"]:
    found = ergm.fit(club, f"edges + {terms}", rng=[seed, 22]).summary().iloc[1:]
    print(", ".join(f"{term} {row.coef:.2f} ± {row.se:.2f}" for term, row in found.iterrows()))

# %% [markdown] tags=["exercise"]
# ### A ridge in place of the correction (hard)
# Subtract $\frac\lambda2 (\beta_2^2 + \beta_3^2)$ from
# $\langle \beta, t \rangle - \psi(\beta)$. Assuming one phase, find the maximiser in closed form.
# What happens to it as the graph grows?


# %% tags=["exercise"]
def ridge_fit(t1, t2, t3, penalty):
    return ...


# %% tags=["mistake"]
def ridge_fit(t1, t2, t3, penalty):
    return special.logit(t1) / 2, (t2 - t1**2) / penalty, (t3 - t1**3) / penalty


# %% [markdown] tags=["solution"]
# The gradient of $\psi$ is $(u, u^2, u^3)$ at its maximiser. The first equation gives $u = t_1$,
# and the others give $\lambda \beta_2 = t_2 - u^2$ and $\lambda \beta_3 = t_3 - u^3$. Then
# $\beta_1$ must make $u$ the peak. As the graph grows, $t$ approaches the curve, so $\beta_2$ and
# $\beta_3$ tend to 0 whatever the truth. The ridge is well defined, but it is the Erdős–Rényi fit.


# %% tags=["solution"]
def ridge_fit(t1, t2, t3, penalty):
    b2, b3 = (t2 - t1**2) / penalty, (t3 - t1**3) / penalty
    return special.logit(t1) / 2 - 2 * b2 * t1 - 3 * b3 * t1**2, b2, b3


# %% tags=["check"]
checks.ridge_fit(ridge_fit)

# %% [markdown] tags=["exercise"]
# ### A better model for the club (hard)
# The club had two leaders, nodes 0 and 33. Find a model that passes more of `goodness_of_fit` than
# the chapter's. You may add node attributes. What is the price of choosing terms after seeing the
# data?

# %% [markdown] tags=["solution"]
# One answer gives the two leaders their own propensity to form ties. Here their roles are known
# from outside the network. Had we picked them for their high degrees, the p-value of that term
# would mean nothing, and the better fit would be no evidence for the model.

# %% tags=["solution"]
led = club.copy()
nx.set_node_attributes(led, {v: int(v in (0, 33)) for v in led}, "leader")
terms = "edges + nodematch('club') + nodecov('leader') + gwesp(0.25, fixed=TRUE)"
found = ergm.fit(led, terms, rng=[seed, 23])
print(ergm.goodness_of_fit(led, found, n_samples=99, rng=[seed, 24]))
