# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Detection in trees

# %% [markdown] tags=["slide"]
# A forest is dotted with cheap smoke sensors. Each is right only a little more often than a coin.
# To save its battery, each sends a single bit to a relay, which sends a single bit to the next
# relay, and so on up to a ranger's station.
#
# **Is the forest on fire? And how much do we lose because nobody sees all the readings?**

# %% [markdown]
# This chapter follows chapter 2 and Appendix A of {cite:t}`shemetov2021`, which we call the
# dissertation. The whole problem comes down to iterating one polynomial, so we can compute the
# error exactly at any depth. That lets us hold each theorem against the truth, correct a few
# statements, and try out the questions that the dissertation leaves open.
#
# You need the binomial distribution, some calculus, and the idea of a likelihood ratio. Logarithms
# are natural unless a base is shown. To study a tree of your own, go to the section *The error of a
# sensor network*.

# %% tags=["setup"]
from itertools import product
from pathlib import Path
from typing import Literal

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from scipy import special, stats

import graphinfer as gi
from graphinfer import page, plots, trees
from graphinfer.checks import trees as checks

page.setup()

# %% tags=["parameters"]
seed: int = 1  # Seed of every random stream [0, 4294967295]
m: int = 3  # Children of each node in a perfect tree [3, 9]
delta: float = 0.1  # Half the gap between a sensor's two chances of reading 1 [0.001, 0.499]
epsilon: float = 0.01  # Target probability of error [1e-12, 0.25]
n_runs: int = 10000  # Simulated runs under each hypothesis [1000, 50000]
tree_file: Path | None = None  # Your own tree, or any network, as an edge list
root: str = ""  # The node that decides; if blank, the top of the tree
centre: float = 0.5  # Midpoint of a sensor's two chances, in that network [0.101, 0.899]
sensors: Literal["leaves", "all"] = "leaves"  # Which nodes of the sensor network take a reading
read_options: list[str] = []  # How to read your file, such as ["source=Parent"]

# %% tags=["hide-input", "slide"]
small = nx.balanced_tree(3, 3)
sent = dict(enumerate(np.random.default_rng([seed, 1]).random(40) < 0.6))
for node in range(12, -1, -1):
    sent[node] = sum(sent[3 * node + i] for i in (1, 2, 3)) >= 2

ax = plt.subplots(figsize=(7, 2.6))[1]
places = plots.trees.layers(small, 0)
colors = [plots.ORANGE if sent[node] else plots.PALETTE[5] for node in small]
plots.network(small, places, ax=ax, color=colors, size=190).set_aspect("auto")
for node in small:
    ax.text(*places[node], int(sent[node]), ha="center", va="center_baseline", zorder=4)
ax.margins(0.03, 0.1)
page.figure(
    ax,
    "A simulated fire. Each leaf reads 1 with probability 0.6, and "
    f"{sum(sent[leaf] for leaf in range(13, 40))} of the 27 did. Every other node sends the "
    f"majority of its three children, and the root says {int(sent[0])}.",
    alt="A ternary tree of depth three, with each node marked by the bit that it sends.",
)


# %% tags=["remove-input"]
def reproduced(confirmed):
    """The status in the replication report of a claim that this run should confirm."""
    return "reproduced" if np.all(confirmed) else "not reproducible"


def corrected(confirmed):
    """The status of a claim whose repair this run should confirm."""
    return "corrected" if np.all(confirmed) else "not reproducible"


# %% [markdown]
# ## From one sensor to many
#
# Write $H_0$ for "no fire" and $H_1$ for "fire". A fire makes each sensor a little more likely to
# read 1, and that small shift is all the evidence there is.

# %% [markdown] tags=["slide"]
# ```{prf:definition} The detection problem
# :label: trees-problem
# Independent bits are each 1 with probability $p^* - \delta$ under $H_0$, and $p^* + \delta$ under
# $H_1$. The hypotheses are equally likely, so a test has the error
#
# $$
# p_e = \tfrac12 \left[ P(\text{decide } 1 \mid H_0) + P(\text{decide } 0 \mid H_1) \right].
# $$
#
# The two terms are the *false-alarm* and *miss* rates. We call $\delta$ the *bias* and $p^*$ the
# *centre*. Until we say otherwise, $p^* = 1/2$.
# ```

# %% [markdown]
# ### The cost of one bit
#
# A real sensor measures a number, and the first loss comes when it rounds that number to a bit. To
# measure the loss we use the **Chernoff information** between $P_0$ and $P_1$, the laws
# (distributions) of a reading under the two hypotheses:
#
# $$
# C = -\min_{0 \le s \le 1} \log \sum_x P_0(x)^{1-s} P_1(x)^s .
# $$
#
# With $n$ readings, the false-alarm and miss rates of the best test add up to at most $e^{-nC}$,
# and no test has a better exponent. So a sensor that keeps half of $C$ needs twice the readings.
#
# For our bits the sum is convex in $s$ and symmetric about $s = 1/2$, so its minimum is there and
# $C = -\frac12 \log(1 - 4\delta^2) \approx 2\delta^2$.
#
# Now let a reading be $N(-\mu, 1)$ or $N(\mu, 1)$, which has $C = \mu^2/2$, and keep only its sign.
# For small $\mu$ the sign has bias $\delta \approx \mu / \sqrt{2\pi}$, and so it has
# $C \approx \mu^2/\pi$: a share $2/\pi$ survives.

# %%
mu = np.geomspace(0.01, 10, 61)
kept = trees.gaussian_bit(mu).chernoff / (mu**2 / 2)
sign = trees.gaussian_bit(1.0)
print(f"mu = 1: the sign keeps {sign.chernoff:.3f} of the reading's 0.5")
print(f"mu = 0.01: the share kept is {kept[0]:.4f}, and 2/pi is {2 / np.pi:.4f}")

# %% tags=["hide-input", "slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3), sharey=True)
left.semilogx(mu, kept)
left.axhline(2 / np.pi, color=plots.GREY, ls="--", label="2/π")
left.set(xlabel="signal μ, with the cut at 0", ylabel="share of information kept", ylim=(0, 0.8))
left.legend(loc="lower left")
cuts = np.linspace(-3, 3, 61)
by_cut = trees.gaussian_bit(1.0, cuts).chernoff
right.plot(cuts, by_cut / 0.5)
right.set(xlabel="where the reading is cut, with μ = 1")
page.figure(
    fig,
    f"One bit keeps at most {kept.max():.1%} of a normal reading's Chernoff information (left), "
    "and the best place to cut is midway between the means (right).",
    alt="The share kept starts at two over pi and falls slowly as the signal grows. "
    "Against the cut, it is a single hump at zero.",
)

# %% [markdown]
# A rule that rounds a reading to a bit is called a *quantiser*. The best one always asks whether
# the likelihood ratio is above some cut, but the single hump on the right is a gift of the normal
# law. Here is a reading that is low, middling or high with chances 0.20, 0.79 and 0.01 under $H_0$,
# and the reverse under $H_1$. We split the middle value into four equal slices, so that a cut can
# fall inside it, and try every cut.

# %%
null = np.array([0.20, *[0.79 / 4] * 4, 0.01])
quantiser = trees.best_quantiser(null, null[::-1])
print("information at each cut:", quantiser.by_cut.round(4))
print(f"before quantising: {trees.divergences(null, null[::-1]).chernoff:.4f}")

# %% tags=["remove-input"]
even, uneven = trees.bit_divergences(0.1), trees.bit_divergences(0.1, centre=0.2)
page.say(
    "There are two separate maxima, so choosing the cut is not in general the convex problem that "
    "the dissertation takes it for. Nor is $p^* = 1/2$ the most informative centre. At a fixed "
    "total variation $V = \\frac12 \\sum_x |P_0(x) - P_1(x)| = 2\\delta$, it is the *least*: with "
    f"$\\delta = 0.1$, a bit has $C = {even.chernoff:.4f}$ at $p^* = 0.5$ and "
    f"$C = {uneven.chernoff:.4f}$ at $p^* = 0.2$."
)
by_centre = [trees.bit_divergences(0.1, centre=c).chernoff for c in np.linspace(0.11, 0.5, 14)]
page.claim(
    "Section 2.2.3",
    "normal readings with $\\mu = 1$",
    printed="$V = 0.683$; the sign has $C = 0.314$, and is the best bit",
    ours=f"{sign.total_variation:.3f} and {sign.chernoff:.3f}, cut at {cuts[by_cut.argmax()]:.1f}",
    status=reproduced(np.round([sign.total_variation, sign.chernoff], 3) == [0.683, 0.314]),
)
page.claim(
    "Section 2.2.3",
    "share of information kept by a sign",
    printed="$2/\\pi$ for a faint signal",
    ours=f"{kept[0]:.4f} at $\\mu = 0.01$",
    status=reproduced(abs(kept[0] - 2 / np.pi) < 1e-4),
)
page.claim(
    "Appendix A.2",
    "Chernoff information of symmetric bits",
    printed="$-\\log(2\\sqrt{1/4 - \\delta^2})$, attained at 1/2",
    ours=f"{even.chernoff:.5f} at $\\delta = 0.1$, attained at {even.tilt:.3f}",
    status=reproduced(np.isclose(even.chernoff, -np.log(2 * 0.24**0.5))),
)
page.claim(
    "Section 2.2.3",
    "choosing the quantiser",
    printed="a convex problem",
    ours="two maxima: " + ", ".join(f"{c:.4f}" for c in quantiser.by_cut[::2]) + " along the cuts",
    status=corrected(quantiser.by_cut[2] < quantiser.by_cut[[0, 4]]),
)
page.claim(
    "Section 2.2.3",
    "the centre 1/2 at fixed total variation",
    printed="maximises $C$",
    ours=f"minimises it: {even.chernoff:.4f}, against {uneven.chernoff:.4f} at 0.2",
    status=corrected(np.diff(by_centre) < 0),
)
page.claim(
    "Section 2.2.3",
    "total variation",
    printed="$V = \\sum \\lvert P_0 - P_1 \\rvert = 2\\delta$",
    ours=f"needs a factor 1/2, which gives {even.total_variation:.1f} at $\\delta = 0.1$",
    status=corrected(np.isclose(even.total_variation, 0.2)),
)
unchanged = trees.best_quantiser([0.9, 0.1], [0.7, 0.3]).sends_one
page.claim(
    "Section 2.2.3",
    "the bit sent by a MAP sensor",
    printed="$p_0 \\le 1/2 \\le p_1$",
    ours=f"a bit with chances 0.1 and 0.3 is sent as it is, so $p_1 = {unchanged @ [0.7, 0.3]}$",
    status=corrected(unchanged == [False, True]),
)

# %% [markdown]
# ### Pooling the bits
#
# If one computer sees all $n$ bits, the best test is their majority, and the Chernoff bound gives
# $p_e \le \frac12 (1 - 4\delta^2)^{n/2} \le \frac12 e^{-2n\delta^2}$. So $n$ bits can detect a bias
# of order $n^{-1/2}$. This is the benchmark for the rest of the chapter.
#
# A **fusion centre** adds one layer: each sensor takes the majority of its own bits, and the centre
# takes the majority of the sensors. A **tree** adds a layer at every step. Here are 729 bits
# handled in the three ways.

# %% tags=["slide"]
ways = {
    "all 729 pooled": trees.centralised_error(729, delta),
    "27 sensors with 27 bits each": trees.fusion_error(27, 27, delta),
    "six levels of votes among three": trees.majority_error(3, delta, 6),
}
errors = pd.Series({way: trees.scientific(e.log10) for way, e in ways.items()}, name="error")
page.table(errors, f"The same 729 bits, with δ = {delta}. Each layer of voting costs accuracy.")

# %% tags=["remove-input"]
sizes = np.array([101, 3001])
pooled = trees.centralised_error(sizes, 0.1).probability
ratios = pooled / np.exp(-sizes * 0.01)
rates = [
    -trees.fusion_error(10**12 + 1, k, 1e-4).log10 * np.log(10) / (k * 1e4) for k in (1, 3, 101)
]
page.say(
    "A fusion centre loses only a constant share of the data. For a faint signal its error falls "
    f"like $\\exp(-c n \\delta^2)$, where $c$ is {rates[0]:.2f} with one bit at each sensor, "
    f"{rates[1]:.2f} with three and {rates[2]:.2f} with 101. The limit is $4/\\pi$, which is the "
    "$2/\\pi$ loss again. In a tree such a loss is paid at *every* level, and we will see that it "
    "changes the power of $n$. (The dissertation prints the pooled rate without its factor 2, and "
    "the fusion centre's with a higher power of $\\delta$.)"
)
page.claim(
    "Section 2.2.2",
    "the centralised error",
    printed="$\\Theta(\\exp(-n\\delta^2))$",
    ours=f"the rate is about $2n\\delta^2$; at $\\delta = 0.1$ the ratio to the printed form is "
    f"{ratios[0]:.2g} for $n = 101$ and {ratios[1]:.1e} for $n = 3001$",
    status=corrected(pooled <= 0.5 * np.exp(-2 * sizes * 0.01)),
)
page.claim(
    "Section 2.2.2",
    "the fusion centre's error",
    printed="$\\exp(-\\beta (n/k) \\delta^k)$",
    ours=f"$\\exp(-cn\\delta^2)$ for every $k$; $c$ = {rates[1]:.2f} at $k = 3$ and "
    f"{rates[2]:.2f} at $k = 101$",
    status=corrected(abs(rates[2] - 4 / np.pi) < 0.02),
)
bound = np.exp(-101 * even.chernoff)
page.claim(
    "Section 2.2.3",
    "the Chernoff bound",
    printed="size + power $\\le 2\\exp(-nC)$",
    ours=f"holds for size + miss: {2 * pooled[0]:.3f} against {2 * bound:.3f}, where size + power "
    "is 1 ($n = 101$, $\\delta = 0.1$)",
    status=corrected(2 * pooled[0] <= bound < 0.5),
)

# %% [markdown]
# ## Rules and their parameter maps
#
# In a **perfect tree** of width $m$ and depth $D$, every inner node has $m$ children, and all
# $n = m^D$ leaves lie $D$ levels below the root. Each leaf holds one bit, and every inner node
# applies the same rule. The children of a node summarise different leaves, so their bits are
# independent, and by symmetry they share one probability of being 1. A whole level is therefore
# described by a single number.

# %% [markdown] tags=["slide"]
# ```{prf:definition} Parameter map
# :label: trees-map
# A *rule* turns $m$ bits into one, perhaps at random. Its *parameter map* $f(p)$ is the probability
# that it sends 1 when its inputs are independent and each is 1 with probability $p$. The
# *threshold* rule that needs at least $k$ ones has
#
# $$
# f(p; m, k) = \sum_{i=k}^{m} \binom{m}{i} p^i (1-p)^{m-i}.
# $$
# ```

# %% [markdown]
# *Majority* is the threshold $k = (m+1)/2$ when $m$ is odd. When $m$ is even, a fair coin breaks
# ties. Take $m = 3$: the node sends 1 if all three inputs are 1, or exactly two, so
# $f(p) = p^3 + 3p^2(1-p)$. Let us apply that by hand to a sensor that reads 1 with probability 0.4,
# and compare with the library.

# %%
p = 0.4
for depth in range(1, 5):
    p = p**3 + 3 * p**2 * (1 - p)
    library = trees.majority_error(3, 0.1, depth).probability
    print(f"depth {depth}: by hand {p:.4f}, library {library:.4f}")

# %% [markdown]
# That is a sensor with no fire, so $p$ is the false-alarm rate, and it dies away. To see why, draw
# the map. Where it lies below the diagonal each level lowers $p$, and where it lies above, each
# level raises $p$. The crossings are **fixed points**. One that is steeper than the diagonal
# *repels*: each level carries $p$ further from it.

# %% tags=["hide-input", "slide"]
five = {f"at least {k} of 5": trees.threshold(5, k) for k in range(1, 6)}
inner = [rule.fixed_points()[1] for rule in list(five.values())[1:4]]
inner_text = ", ".join(f"{point:.3f}" for point in inner)
page.figure(
    plots.trees.parameter_maps(five),
    f"The five thresholds on five inputs. The middle three have fixed points at {inner_text}, "
    "which repel towards 0 and 1. (After Figure 2.1 of the dissertation.)",
    alt="Five rising curves on the unit square. Three are S-shaped and cross the diagonal.",
)

# %% tags=["remove-input"]
flat = [rule.slope([0, 1]) for rule in five.values()]
bends = [rule.inflections()[0] for rule in list(five.values())[1:4]]
no_coin, coin = trees.error(trees.threshold(4, 2), 0.1, 6), trees.majority_error(4, 0.1, 6)
page.say(
    "For $2 \\le k \\le m - 1$ the map is flat at both ends and steepest at its one inflection, "
    "$p = (k-1)/(m-1)$. A rule tells two hypotheses apart if its repelling fixed point lies "
    "between them. That is why the coin matters: without it, 'at least 2 of 4' sends both 0.4 and "
    f"0.6 towards 1, and errs with probability {no_coin.probability:.3f} at depth 6. With the coin "
    f"the error is {coin.probability:.4f}."
)
page.claim(
    "Figure 2.1",
    "parameter maps on five inputs",
    printed="fixed points lie on the diagonal",
    ours=f"redrawn, with inner fixed points {inner_text}",
    status=reproduced(np.isclose(inner[0] + inner[2], 1)),
)
page.claim(
    "Section 2.4.1",
    "majority for even $m$",
    printed="the threshold $\\lfloor (m+1)/2 \\rfloor$",
    ours=f"needs the coin of section 2.3: error {coin.probability:.4f} with it and "
    f"{no_coin.probability:.3f} without ($m = 4$, $\\delta = 0.1$, $D = 6$)",
    status=corrected(no_coin.probability > 0.49),
)
page.claim(
    "Section 2.4.2",
    "slopes at 0 and 1",
    printed="0 for every threshold",
    ours=f"only for $2 \\le k \\le m - 1$; $f'(0; 5, 1) = {flat[0][0]:.0f}$",
    status=corrected(flat[0][0] > 1 and not np.any(flat[1:4])),
)
page.claim(
    "Section 2.3.1",
    "the inflection of a map",
    printed="no closed form",
    ours="$(k-1)/(m-1)$ for a pure threshold: "
    + ", ".join(f"{b:.2f}" for b in bends)
    + " for $m = 5$",
    status=corrected(np.isclose(bends, [0.25, 0.5, 0.75])),
)

# %% [markdown]
# A **cobweb plot** follows the levels: go vertically to the curve to apply $f$, then across to the
# diagonal to make that output the next input. Move the slider, and watch how long the two
# hypotheses linger near 1/2 before they part.

# %% tags=["hide-input", "slide"]
page.slider(
    lambda bias: plots.trees.cobweb(trees.majority(m), bias, 8),
    [0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2],
    label="bias δ",
    caption=f"Eight levels of majority among {m}. The dots are the root's chances of deciding 1. "
    f"At δ = 0.02 the error is {trees.scientific(trees.majority_error(m, 0.02, 8).log10)}.",
    alt="Two staircases start near the middle of an S-shaped curve and run to opposite corners.",
)

# %% [markdown]
# ## The exact error

# %% [markdown] tags=["slide"]
# ```{prf:lemma} Error of a perfect tree
# :label: trees-error
# Write $f^D$ for $f$ applied $D$ times. A perfect tree of depth $D$ has the error
#
# $$
# p_e = \tfrac12 \left[ f^D(p^* - \delta) + 1 - f^D(p^* + \delta) \right].
# $$
# ```

# %% [markdown]
# This is Lemma 2.4.1 of the dissertation, and it follows by induction on the levels. (There the
# leaves count as a level, so the same tree has "depth $D + 1$".) Before trusting the formula, let
# us check it with a simulation that knows nothing of $f$. It plants each hypothesis in turn, draws
# the leaves, and passes real bits up the tree.

# %% tags=["slide"]
rows = {}
for depth in range(1, 5 if m <= 5 else 4):
    run = trees.simulate(m, delta, depth, n_runs=n_runs, rng=[seed, 2, depth])
    exact = trees.majority_error(m, delta, depth).probability
    rows[depth] = [run.false_alarm, run.miss, run.probability, exact]
checked = pd.DataFrame(rows, ["false alarms", "misses", "simulated error", "exact error"]).T
page.table(checked.rename_axis("depth"), f"{n_runs:,} runs under each hypothesis, m = {m}.")

# %% tags=["remove-input"]
wrong = np.round(2 * n_runs * checked["simulated error"])
low, high = stats.binom.interval(0.999, 2 * n_runs, checked["exact error"])
inside = (low <= wrong) & (wrong <= high)
page.say(
    f"At {inside.sum()} of the {len(inside)} depths, the number of wrong decisions lies in the "
    "central 99.9% range that the exact error predicts."
)
run = trees.simulate(3, 0.1, 4, n_runs=20_000, rng=[seed, 3])
exact = trees.majority_error(3, 0.1, 4).probability
page.claim(
    "Lemma 2.4.1",
    "the error as an iterated map",
    printed="$2p_e = f^D(p_0) + 1 - f^D(p_1)$",
    ours=f"{exact:.4f}, against {run.probability:.4f} by simulation ($m = 3$, $\\delta = 0.1$, "
    "$D = 4$)",
    status=reproduced(abs(run.probability - exact) < 4 * run.standard_error),
)

# %% [markdown]
# The loop that we wrote by hand has two limits. Next to 1/2, a float has few digits to spare for a
# tiny bias, and a small error soon underflows to 0. The library tracks the *log-odds* instead,
# which keep their digits at both extremes.

# %%
for depth in (60, 70, 76, 90):
    print(f"depth {depth}:", trees.majority_error(3, 1e-12, depth))

# %% [markdown]
# ## How deep must the tree be?
#
# That output shows two phases: a long wait, then a collapse. While $p$ is near 1/2, each level
# multiplies the bias by the slope of the majority map there,
#
# $$
# \lambda = f'(1/2) = \frac{m}{2^{m-1}} \binom{m-1}{\lfloor (m-1)/2 \rfloor},
# $$
#
# which is $3/2$ for $m = 3$. Once the error is small, a vote among three errs only if two inputs
# do, so each level roughly squares it. The dissertation turns these phases into two theorems.

# %% [markdown] tags=["slide"]
# ```{prf:theorem} A floor under the error
# :label: trees-lower
# If every node uses a rule with $|f'| \le \Lambda$ on $[0, 1]$, then
#
# $$
# p_e \ge \tfrac12 - \Lambda^D \delta .
# $$
#
# For majority we may take $\Lambda = \lambda$.
# ```

# %% [markdown]
# ```{prf:proof}
# By the mean value theorem, one level stretches the distance between two probabilities by at most
# $\Lambda$. The hypotheses start $2\delta$ apart, so
# $f^D(p^* + \delta) - f^D(p^* - \delta) \le 2 \Lambda^D \delta$. Put that into
# {prf:ref}`trees-error`. The slope of majority is proportional to a power of $p(1-p)$, so it is
# largest at 1/2.
# ```
#
# This is Theorem 2.4.1 of the dissertation, and for majority its Theorem 2.3.1. It says that a tree
# needs about $\log(1/\delta) / \log \lambda$ levels. Theorem 2.3.2 says that few more are enough.

# %% [markdown] tags=["slide"]
# ```{prf:theorem} A depth that is enough
# :label: trees-upper
# Take majority with odd $m = 2k - 1 \ge 3$, and a target $\epsilon \le 1/4$. With
# $B = \binom{m}{k}$, let
#
# $$
# T_1 = \frac{\log(1/\delta)}{\log \lambda}, \qquad
# T_2 = \log_k \frac{\log(B \epsilon^{k-1})}{\log(B / 4^{k-1})} .
# $$
#
# Then $p_e \le \epsilon$ at every depth $D \ge \lceil T_1 \rceil + \lceil T_2 \rceil$. If
# $m \le 19$, any $D > T_1 + T_2$ will do.
# ```

# %% [markdown]
# ```{prf:proof}
# :class: dropdown
# *Escape.* Let $x_d$ be the bias after $d$ levels, and $y_d = \lambda^d \delta$, so that
# $x_d \le y_d$. The slope at $1/2 + t$ is $\lambda (1 - 4t^2)^{k-1}$, which is at least
# $\lambda (1 - 4(k-1)t^2)$. Integrating from 0 to $x_d$ gives
# $x_{d+1} \ge \lambda x_d \left(1 - \frac43 (k-1) y_d^2\right)$. Multiply these inequalities and
# sum the geometric series: as long as the right side is positive,
#
# $$
# x_d \ge y_d \left(1 - \frac43 \, \frac{k-1}{\lambda^2 - 1} \, y_d^2\right)
#     \ge y_d \left(1 - \tfrac43 y_d^2\right).
# $$
#
# The last step uses $\lambda^2 \ge k$. That holds at $k = 2$, and raising $k$ by one multiplies
# $\lambda^2$ by $(1 + \frac1{2k})^2 > \frac{k+1}k$.
# At $y_d = 0.28$ the bound exceeds 1/4, and a larger
# $\delta$ only makes $x_d$ larger. So the error is below 1/4 once $\lambda^d \delta \ge 0.28$, and
# certainly after $\lceil T_1 \rceil$ levels.
#
# *Collapse.* A node errs only if some $k$ of its children all err, so $f(p) \le B p^k$. In terms of
# $z = B p^{k-1}$, each level takes $z$ to at most $z^k$. We start from
# $z \le B / 4^{k-1} = \lambda / k < 1$, so after $\lceil T_2 \rceil$ more levels
# $z \le B \epsilon^{k-1}$, which says that $p_e \le \epsilon$.
#
# *Without rounding up.* If $D > T_1 + T_2$, then $d = D - \lceil T_2 \rceil$ exceeds $T_1 - 1$, so
# $\lambda^d \delta > 1/\lambda$. For $m \le 19$ that is above 0.28, and the escape is complete.
# ```
#
# The two phases are Lemmas 2.4.3 and 2.4.4 of the dissertation. We argue the first differently,
# because the sum of escape times in the printed proof overshoots the rate that it aims for. The
# dissertation states $D > T_1 + T_2$ for every $m$. We check that form numerically below, and
# it is what `depth_upper_bound` returns. An even $m$ has the same error as $m - 1$, as an exercise
# shows, so the theorem covers it too.

# %%
odd = m - 1 + m % 2
print(f"needed, by the floor: {max(0, trees.depth_lower_bound(odd, delta, epsilon)):.1f} levels")
print(f"needed, exactly:      {trees.min_depth(m, delta, epsilon)}")
print(f"enough, by T1 + T2:   {trees.depth_upper_bound(odd, delta, epsilon):.1f}")

# %% tags=["hide-input", "slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7.8, 3.2))
depths = np.arange(trees.min_depth(m, 0.001, 1e-4) + 1)
left.plot(depths, trees.majority_error(m, 0.001, depths).probability, "o-", ms=4, label="exact")
left.plot(depths, trees.error_lower_bound(m, 0.001, depths), "--", label="floor")
left.set(xlabel="depth, with δ = 0.001", ylabel="error", ylim=(-0.02, 0.52))
left.xaxis.get_major_locator().set_params(integer=True)
left.legend()
biases = np.geomspace(1e-6, 0.1, 300)
needed, enough = (f(odd, biases, epsilon) for f in (trees.min_depth, trees.depth_upper_bound))
right.semilogx(biases, needed, label="exact")
right.semilogx(biases, trees.depth_lower_bound(odd, biases, epsilon), "--", label="floor")
right.semilogx(biases, enough, "-.", label="T₁ + T₂")
right.set(xlabel="bias δ", ylabel=f"depth for an error of {epsilon:g}")
right.legend()
page.figure(
    fig,
    f"Both theorems against the truth, for m = {m}. The floor is tight until the collapse (left). "
    f"The bounds on depth run parallel, and T₁ + T₂ is at most {(enough - needed).max():.1f} "
    "levels too cautious (right).",
    alt="Left, the exact error follows its lower bound and then levels off at zero. "
    "Right, a staircase runs between two parallel lines.",
)

# %% tags=["remove-input"]
widths = np.array([3, 5, 9, 21, 101, 1001])[:, None, None]
grid = widths, np.geomspace(1e-12, 0.4, 60)[:, None], np.geomspace(0.25, 1e-300, 12)
spare = np.floor(trees.depth_upper_bound(*grid)) + 1 - trees.min_depth(*grid)
grid = widths, grid[1], np.arange(40)
floor_holds = trees.error_lower_bound(*grid) <= trees.majority_error(*grid).probability + 1e-15
collapse = np.log(np.log(5 * 0.01**3) / np.log(5 / 4**3)) / np.log(4)
promised = int(np.log(1000) / np.log(trees.threshold(5, 4).slope(0.5)) + collapse) + 1
off_centre = trees.error(trees.threshold(5, 4), 1e-3, promised).probability
page.say(
    f"Over {spare.size:,} combinations of $m$ up to 1001, $\\delta$ down to $10^{{-12}}$ and "
    f"$\\epsilon$ down to $10^{{-300}}$, the first depth above $T_1 + T_2$ has between "
    f"{spare.min():.0f} and {spare.max():.0f} levels to spare. The conditions matter, though. The "
    "printed theorem allows any threshold $k$, but 'at least 4 of 5' does not fix 1/2. With "
    f"$\\delta = 0.001$ the formula promises 0.01 at depth {promised}, and the error is "
    f"{off_centre:.2f}."
)
page.claim(
    "Theorem 2.3.1",
    "lower bound for majority",
    printed="$p_e \\ge 1/2 - f'(1/2)^D \\delta$",
    ours=f"holds in {floor_holds.sum():,} of {floor_holds.size:,} cases, with $D$ combining levels",
    status=reproduced(floor_holds),
)
page.claim(
    "Theorem 2.3.2",
    "a sufficient depth",
    printed="$D > T_1 + T_2$, for a threshold $k$",
    ours=f"holds in {(spare >= 0).sum():,} of {spare.size:,} cases with odd majority and "
    f"$\\epsilon \\le 1/4$; for $m = 5$, $k = 4$ the error stays at {off_centre:.2f}",
    status=corrected((spare >= 0).all() and off_centre > 0.49),
)
slopes = [trees.threshold(9, k).slope(0.5) for k in (5, 6)]
escapes = np.log(1e6) / np.log(slopes)
page.claim(
    "Theorem 2.3.2",
    "the depth bound at the majority threshold",
    printed="largest",
    ours=f"the slope is largest, so the depth is least: $T_1$ is {escapes[0]:.1f} at $k = 5$ and "
    f"{escapes[1]:.1f} at $k = 6$ ($m = 9$, $\\delta = 10^{{-6}}$)",
    status=corrected(escapes[0] < escapes[1]),
)
stream = np.random.default_rng([seed, 4])
mixtures = [trees.mixture(5, dict(enumerate(stream.dirichlet(np.ones(7))))) for _ in range(40)]
held = [
    trees.error_lower_bound(rule, 0.01, range(8), centre=0.3)
    <= trees.error(rule, 0.01, range(8), centre=0.3).probability + 1e-15
    for rule in mixtures
]
page.claim(
    "Theorem 2.4.1",
    "lower bound for any rule",
    printed="$2p_e \\ge 1 - 2 f'(p_i)^D \\delta$",
    ours=f"holds in {np.sum(held)} of {np.size(held)} cases with random mixtures",
    status=reproduced(held),
)
lopsided = trees.threshold(5, 2)
rise = trees.error(lopsided, 0.001, range(12), centre=inner[0])
line = 0.001 * lopsided.steepest() ** np.arange(12) + 1e-15
under = np.maximum(inner[0] - rise.false_alarm, 1 - rise.miss - inner[0]) <= line
page.claim(
    "Lemma 2.4.2",
    "iterates near a fixed point",
    printed="within $f'(p_i)^D \\delta$ of $p^*$",
    ours=f"holds at {under.sum()} of 12 depths for 2 of 5, given that $f(p^*) = p^*$",
    status=reproduced(under),
)
knots = 2.0 ** -(2.0 ** np.arange(11))  # The printed proof's grid, which passes 1e-100 at i = 9
chords = np.log2(1.5 - knots[1:] ** 2 / 2)
overshoot = np.sum(2.0 ** np.arange(10) / chords) + 9
steps, rate = trees.min_depth(3, 1e-100, 0.25), np.log(1e100) / np.log(1.5)
page.claim(
    "Lemma 2.4.3",
    "levels to escape from 1/2",
    printed="$\\log(1/\\delta) / \\log f'(1/2)$",
    ours=f"{steps} against {rate:.0f} at $\\delta = 10^{{-100}}$, if escape means exceeding "
    f"$x_0 > 1/2$; the printed proof's bound is {overshoot:.0f}, so we prove it another way",
    status=corrected(abs(steps / rate - 1) < 0.01),
)
runaway = trees.error(trees.threshold(4, 2), 0, 30, centre=0.24).false_alarm
page.claim(
    "Lemma 2.4.4",
    "levels to collapse",
    printed="from any $p_0 < 1/4$",
    ours=f"needs $\\binom{{m}}{{k}} p_0^{{k-1}} < 1$, true for odd majority; 2 of 4 takes 0.24 to "
    f"{runaway:.2f}",
    status=corrected(runaway > 0.99),
)

# %% [markdown]
# ## The price of a hierarchy

# %% [markdown] tags=["slide"]
# A tree succeeds once $\lambda^D \delta$ is about 1, and it has $n = m^D$ leaves. So it detects a
# bias of order
#
# $$
# \delta \sim n^{-\gamma}, \qquad \gamma = \log_m \lambda .
# $$
#
# We call $\gamma$ the **sample-bias exponent**. Pooling has $\gamma = 1/2$.

# %% tags=["hide-input", "slide"]
ax = plots.axes()
odds = np.unique(np.geomspace(1, 5000, 40).astype(int)) * 2 + 1
gamma = trees.exponent(odds)
ax.semilogx(odds, gamma, "o-", ms=3, label="odd m")
ax.semilogx(odds - 1, trees.exponent(odds - 1), "s-", ms=3, label="even m, with a coin for ties")
ax.axhline(0.5, color=plots.GREY, ls="--", label="all bits pooled")
ax.set(xlabel="children of each node, m", ylabel="exponent γ")
ax.legend(loc="lower right")
page.figure(
    ax,
    f"The exponent of majority is {gamma[0]:.3f} at m = 3. It tends to 1/2 so slowly that it is "
    f"still {gamma[-1]:.3f} at m = {odds[-1]:,}.",
    alt="Two curves rise towards a line at one half. The one for even widths starts at zero.",
)

# %% tags=["remove-input"]
page.say(
    f"To detect a bias ten times smaller, pooling needs 100 times as many sensors, and a ternary "
    f"tree needs {10 ** (1 / gamma[0]):.0f} times as many. Stirling's formula gives "
    "$\\lambda \\approx \\sqrt{2m/\\pi}$, and so "
    "$\\gamma \\approx 1/2 - \\log(\\pi/2) / (2 \\log m)$. A wide tree loses the familiar $2/\\pi$ "
    "at each level, and gains only by having fewer levels."
)
page.claim(
    "Section 2.3.1",
    "the exponent for $m = 3$",
    printed="$\\delta \\sim n^{-0.37}$",
    ours=f"{gamma[0]:.5f}",
    status=reproduced(round(gamma[0], 2) == 0.37),
)
growth = np.diff(trees.min_depth(5, [1e-10, 1e-100], 0.01))[0] * np.log10(5)
page.claim(
    "Section 2.3.1",
    "the general trade-off",
    printed="$\\delta \\sim n^{\\log_m f'(1/2)}$",
    ours=f"needs a minus sign: the measured power for $m = 5$ is {-90 / growth:.2f}",
    status=corrected(abs(90 / growth - trees.exponent(5)) < 0.01),
)
page.claim(
    "Appendix A.4",
    "the exponent for wide trees",
    printed="tends to 1/2",
    ours=f"{trees.exponent(101):.4f} at $m = 101$ and {gamma[-1]:.4f} at $m = {odds[-1]}$",
    status=reproduced(abs(gamma[-1] - 0.5 + np.log(np.pi / 2) / 2 / np.log(odds[-1])) < 1e-4),
)

# %% [markdown]
# Appendix A.4 writes $\lambda$ with gamma and hypergeometric functions, one formula for
# $m = 2j + 1$ and one for $m = 2j$. Both equal our binomial coefficient.

# %% tags=["hide-input"]
j = np.arange(1, 31)
scale = special.gamma(j + 1.5) / special.gamma(j + 3) / np.sqrt(np.pi)
for_odd = 1 + 4 * j * special.hyp2f1(2, 1 - j, j + 3, -1) * scale
for_even = 2 * special.gamma(j + 0.5) / special.gamma(j) / np.sqrt(np.pi)
lam = np.array([trees.majority(width).slope(0.5) for width in range(2, 62)])
formulas_agree = np.allclose(for_even, lam[::2]) and np.allclose(for_odd, lam[1::2])
print("The formulas agree for m from 2 to 61:", formulas_agree)

# %% [markdown]
# Appendix A.6 reaches the exponent by another road. The Kullback-Leibler divergence between a fair
# bit and one with bias $\delta$ is $-\frac12 \log(1 - 4\delta^2) \approx 2\delta^2$. Three bits
# hold three times that, and their majority holds about $\lambda^2 = 9/4$ times that. So each level
# keeps 3/4 of the divergence, and $(9/4)^D \delta^2 \approx 1$ gives $\gamma = \log_3(3/2)$ again.

# %%
faint = np.array([0.001, 0.1, 0.4])
forward, backward = trees.kl_ratio(3, faint), trees.kl_ratio(3, faint, reverse=True)
shares = {"δ": faint, "KL(fair, biased)": forward / 3, "KL(biased, fair)": backward / 3}
page.table(pd.DataFrame(shares), "The share of three bits' divergence that their majority keeps.")

# %% tags=["remove-input"]
second = (forward[0] - 9 / 4) / 1e-6, (backward[0] / 3 - 3 / 4) / 1e-6
fair = trees.divergences([0.5, 0.5], [0.4, 0.6])
page.say(
    "The appendix prints the series $3/4 - (11/8) \\delta^2$. That belongs to the last column, "
    f"whose coefficient of $\\delta^2$ we measure as ${second[1]:.3f}$. The ratio that it "
    "displays has its arguments in the other order, and is not divided by three: it is "
    f"${forward[0]:.2f} {second[0]:.3f} \\delta^2$. The exponent is the same either way."
)
page.claim(
    "Appendix A.4",
    "closed forms for $f'(1/2)$",
    printed="two formulas, for odd and even $m$",
    ours=f"both give the slope for $m$ = 2 to 61; at 61 it is {for_odd[-1]:.4f}",
    status=reproduced(formulas_agree),
)
g = 60 * special.comb(60, 30) / 2**60
page.claim(
    "Appendix A.4",
    "the approximation $g(m)$",
    printed="$2^{-m} m (m/2)$, as transcribed",
    ours=f"the last factor is $\\binom{{m}}{{m/2}}$; then $g(60) / f'(1/2) = {g / lam[-2]:.3f}$",
    status=corrected(np.isclose(g, lam[-2])),
)
page.claim(
    "Appendix A.6",
    "the KL contraction ratio",
    printed="$3/4 - (11/8) \\delta^2$",
    ours=f"the ratio shown is ${forward[0]:.2f} {second[0]:.3f} \\delta^2$; with its arguments "
    f"swapped and divided by 3, it is ${backward[0] / 3:.2f} {second[1]:.3f} \\delta^2$",
    status=corrected(np.allclose(second, [-3 / 8, -11 / 8], atol=1e-3)),
)
page.claim(
    "Appendix A.6",
    "the footnote's first divergence",
    printed="$\\log(1 - 4\\delta^2)$",
    ours=f"$-\\frac12 \\log(1 - 4\\delta^2)$, which is {fair.kl:.4f} at $\\delta = 0.1$",
    status=corrected(np.isclose(fair.kl, -np.log(0.96) / 2)),
)
page.claim(
    "Appendix A.6",
    "the chain of lower bounds",
    printed="replaces the divergence by $\\delta^2$",
    ours=f"it is {fair.kl / 0.01:.2f}$\\delta^2$ at $\\delta = 0.1$; the exponent is unchanged",
    status=corrected(fair.kl >= 0.02),
)

# %% [markdown]
# ## A binary tree can scale
#
# Majority has $\gamma = 0$ at $m = 2$. With a coin for ties, $f(p) = p^2 + p(1-p) = p$: the root
# knows no more than one leaf. The dissertation reports that none of the other rules on two bits
# does better, and concludes that a binary tree cannot gain from depth. There are only 16 such
# rules, so let us try them all.

# %% tags=["slide"]
gates = {"".join(map(str, t)): trees.boolean(2, t) for t in product((0, 1), repeat=4)}
scores = {t: trees.error(gate, 0.2, [2, 10, 20]).probability for t, gate in gates.items()}
scores = pd.DataFrame(scores, ["depth 2", "depth 10", "depth 20"]).T
leaders = scores["depth 10"].round(9).nsmallest(5).index
page.table(
    scores.loc[leaders].rename_axis("outputs for 00, 01, 10, 11"),
    "Errors of the best five rules at δ = 0.2, where one leaf errs with probability 0.3.",
)

# %% [markdown]
# Two rules drive the error to 0 along even depths: NOR (1000), which sends 1 only if neither input
# is 1, and NAND (1110), which sends 1 unless both are. NAND has $f(p) = 1 - p^2$, which
# *decreases*, so after one level it looks hopeless. But a second level turns it the right way up,
# and two levels together make an S-shaped map. Its repelling fixed point is
# $(\sqrt5 - 1)/2 \approx 0.618$, which lies between the hypotheses when $\delta > 0.118$.
#
# For a smaller bias, let the levels differ. AND pulls both hypotheses down and OR pushes both up.
# Choosing the better of the two at each level keeps the pair in the region where it is stretched.
# `best_thresholds` makes that greedy choice, or searches all $m^D$ sequences.

# %%
greedy = trees.best_thresholds(2, 0.01, 20, method="greedy")
best = trees.best_thresholds(2, 0.01, 20)
for name, plan in [("greedy", greedy), ("best", best)]:
    order = " ".join("OR" if k == 1 else "AND" for k in plan.thresholds[:10])
    print(f"{name:>6}: {order} ..., error {plan.error.probability[-1]:.4f} at depth 20")

# %% tags=["hide-input", "slide"]
ax = plots.axes()
ax.axhline(0.5, color=plots.GREY, ls="--", label="no better than a coin")
binary_depths = []
for power in (2, 4, 8, 12):
    curve = trees.best_thresholds(2, 10.0**-power, 140, method="greedy").error.probability
    binary_depths.append(int(np.argmax(curve <= 0.01)))
    ax.plot(curve, label=f"δ = $10^{{-{power}}}$")
ax.set(xlabel="depth of the binary tree", ylabel="error")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
page.figure(
    ax,
    "With the better of AND and OR at each level, a binary tree reaches an error of 0.01 after "
    f"{', '.join(map(str, binary_depths[:3]))} and {binary_depths[3]} levels.",
    alt="Four curves stay at one half and then drop to zero, later for each smaller bias.",
)

# %% tags=["remove-input"]
binary_gamma = 10 * np.log2(10) / (binary_depths[3] - binary_depths[0])
page.say(
    f"Those depths give an exponent of {binary_gamma:.3f}. The slope of NAND at its fixed point "
    f"has size $\\sqrt5 - 1$, which predicts $\\log_2(\\sqrt5 - 1) = {np.log2(5**0.5 - 1):.3f}$."
)
passed_on = trees.majority_error(2, 0.2, 20).probability
page.claim(
    "Section 2.2.2",
    "majority of two, with a coin",
    printed="$f(p) = p$",
    ours=f"an error of 0.3 is still {passed_on:.3f} at depth 20",
    status=reproduced(np.isclose(passed_on, 0.3)),
)
page.claim(
    "Section 2.2.2",
    "binary trees",
    printed="no rule gains from depth",
    ours=f"NAND gives {scores.loc['1110', 'depth 20']:.1e} at $\\delta = 0.2$, $D = 20$; AND or OR "
    f"by level has exponent {binary_gamma:.3f}",
    status=corrected(binary_gamma > 0.29),
)

# %% [markdown]
# None of this is new. {cite:t}`zhang2012binary` show that the error of a balanced binary relay tree
# goes to zero. In circuit complexity the same problem is called *amplification*:
# {cite:t}`dubiner1997`, building on work of Valiant and Boppana, show that the size exponent
# $\log_{\sqrt5 - 1} 2 \approx 3.27$, the reciprocal of ours, is the best that such formulas allow.

# %% [markdown]
# ## Must every node use the same rule?
#
# The binary tree gained twice: once by leaving the thresholds for NAND, and once by letting its
# levels differ. Appendix A.1 sorts strategies by such freedoms. May the nodes differ? May they toss
# coins? Must they use thresholds? More freedom can only lower the least error, so the appendix's
# three strict inequalities between its classes should point the other way. The gaps themselves are
# real, as the two ways of loosening "one shared threshold" show.


# %% tags=["slide"]
def least(rules):
    return min(trees.error(rule, 0.1, 4).probability for rule in rules)


classes = {
    "one threshold, shared": least(trees.threshold(2, k) for k in range(4)),
    "any one rule, shared": least(gates.values()),
    "a threshold for each level": trees.best_thresholds(2, 0.1, 4).error.probability[-1],
}
page.table(pd.Series(classes, name="least error"), "A binary tree with δ = 0.1 and depth 4.")

# %% [markdown]
# When the nodes may all differ, the appendix quotes two simplifications. Coins do not help, because
# a random strategy's error is an average over fixed ones. And likelihood-ratio thresholds are
# enough. On a binary tree of depth 2 we can list all $16^3$ strategies and see.


# %% tags=["hide-input"]
def least_of(tables):
    """The least error when each of the three nodes chooses its own truth table."""
    p = np.array([0.4, 0.6])
    below = tables @ np.array([(1 - p) ** 2, (1 - p) * p, p * (1 - p), p**2])
    inputs = np.stack([1 - below, below])
    top = np.einsum("tab,aih,bjh->tijh", tables.reshape(-1, 2, 2), inputs, inputs)
    return (top[..., 0] + 1 - top[..., 1]).min() / 2


tables = np.array(list(product((0.0, 1.0), repeat=4)))
coins = np.vstack([tables, np.random.default_rng([seed, 5]).random((30, 4))])
free = [least_of(t) for t in (tables, coins, tables[[1, 3, 5, 7]])]
print("any rules: {:.4f}; with 30 random rules too: {:.4f}; thresholds: {:.4f}".format(*free))

# %% tags=["remove-input"]
by_level = {w: trees.best_thresholds(w, 0.1, 6).error.probability[-1] for w in (3, 4, 5)}
shared = {w: trees.majority_error(w, 0.1, 6).probability for w in (3, 4, 5)}
odd_tie = all(np.isclose(by_level[w], shared[w], atol=0) for w in (3, 5))
page.say(
    "The appendix hopes that sharing one rule loses little. For even $m$ it loses a lot: at "
    f"$m = 4$, $\\delta = 0.1$ and depth 6, majority errs with probability {shared[4]:.1e} and the "
    f"best thresholds by level with {by_level[4]:.1e}. For $m = 3$ and $m = 5$ the same search "
    + ("finds nothing better than majority." if odd_tie else "also improves on majority.")
)
ranked = list(classes.values())
page.claim(
    "Appendix A.1",
    "three strict inequalities",
    printed="the smaller class has the smaller error",
    ours=f"reversed: {ranked[0]:.3f} for a shared threshold, {ranked[1]:.3f} for any shared rule, "
    f"and {ranked[2]:.3f} by level",
    status=corrected(np.diff(ranked) < 0),
)
page.claim(
    "Appendix A.1",
    "nodes that may differ",
    printed="coins do not help, and thresholds suffice",
    ours=f"the least error is {free[0]:.3f} in each class, for $m = 2$ and $D = 2$",
    status=reproduced(np.isclose(free, free[0])),
)
as_mixture = least([trees.mixture(2, {1: 1.0, 2: 0.0})])
page.claim(
    "Appendix A.1",
    "shared fixed rules among shared random ones",
    printed="not always a subset",
    ours=f"always, with weights 0 and 1: OR gives {as_mixture:.3f} either way",
    status=corrected(np.isclose(as_mixture, least([gates["0111"]]))),
)
page.claim(
    "Appendix A.1",
    "the loss from sharing one rule",
    printed="not large",
    ours=f"{shared[4]:.1e} for majority against {by_level[4]:.1e} ($m = 4$, $D = 6$)",
    status=corrected(shared[4] > 1000 * by_level[4]),
)

# %% [markdown]
# ## Lopsided hypotheses
#
# Suppose that our sensors read 1 with probability 0.29 without a fire, and 0.31 with one. Majority
# sends both to 0. We need a rule with a fixed point at $p^* = 0.3$. A **mixture** can provide one:
# each node draws its threshold at random, so its map is an average of the thresholds' maps. Many
# mixtures fix 0.3, and the dissertation asks which is best. As before, the steeper the map is at
# that point, the faster the hypotheses part.

# %% [markdown] tags=["slide"]
# ```{prf:proposition} The steepest rule
# :label: trees-mixture
# Among all rules with $f(p^*) = p^*$, the slope $f'(p^*)$ is largest for the mixture of two
# adjacent thresholds that fixes $p^*$. At $p^* = 1/2$ this is majority.
# ```

# %% [markdown]
# ```{prf:proof}
# Let $J$ be the number of ones among the inputs and $Y$ the output. Differentiating the probability
# of each pattern gives $f'(p) = E[Y (J - mp)] / (p(1-p))$. With $E[Y] = p^*$ fixed, this is largest
# when $Y = 1$ on the largest values of $J$, with a coin at the boundary value. This is the argument
# of the Neyman-Pearson lemma.
# ```

# %%
rule = trees.best_mixture(m, 0.3)
print("chance of sending 1, by the count of ones:", rule.ones.round(3))
print(f"slope {rule.slope(0.3):.3f}, exponent {trees.exponent(rule, centre=0.3):.3f}")
print("depth needed at a bias of 0.01:", trees.min_depth(rule, 0.01, epsilon, centre=0.3))

# %% tags=["hide-input", "slide"]
ax = plots.axes()
centres = np.linspace(0.01, 0.99, 99)
for width in (9, 5, 3):
    curve = [trees.exponent(trees.best_mixture(width, c), centre=c) for c in centres]
    ax.plot(centres, curve, label=f"best mixture, m = {width}")
nor = trees.boolean(3, lambda *bits: not any(bits))
(nor_centre,) = nor.fixed_points()
ax.plot(nor_centre, trees.exponent(nor, centre=nor_centre), "k*", ms=9, label="NOR, m = 3")
ax.set(xlabel="centre p*", ylabel="exponent γ")
ax.legend(loc="lower center")
page.figure(
    ax,
    f"Lopsided hypotheses are harder: for m = 3 the exponent falls from {curve[49]:.3f} at a "
    f"centre of 0.5 to {curve[9]:.3f} at 0.1. Each cusp is the fixed point of a pure threshold. "
    "The star is a decreasing rule that beats the mixture for m = 3.",
    alt="Three arches peak at one half. A star lies above the lowest arch, near 0.32.",
)

# %% tags=["remove-input"]
rival = trees.best_mixture(3, nor_centre).slope(nor_centre)
tenth = trees.best_mixture(3, 0.1)
far = trees.min_depth(tenth, [1e-2, 1e-6], 0.01, centre=0.1)
measured, loose = 4 / np.log10(3) / (far[1] - far[0]), np.log(tenth.steepest()) / np.log(3)
page.say(
    f"The star is a counterexample to the conjecture that thresholds are the best shared rules. At "
    f"$p^* = {nor_centre:.3f}$, NOR has slope ${nor.slope(nor_centre):.3f}$, and only the size of "
    f"a slope matters. No increasing rule passes {rival:.3f}.\n\n"
    "Notice also that the exponent comes from the slope at the *fixed point*. "
    "Our floor under the error uses the steepest slope anywhere, which is valid but can be very "
    f"loose. For $m = 3$ and $p^* = 0.1$ it allows {loose:.3f}, while the exact depths give "
    f"{measured:.3f}."
)
page.claim(
    "Section 2.5.2",
    "the conjecture on shared rules",
    printed="thresholds are likely the best",
    ours=f"NOR has slope of size {-nor.slope(nor_centre):.3f} against {rival:.3f} "
    f"($m = 3$, $p^* = {nor_centre:.3f}$)",
    status=corrected(-nor.slope(nor_centre) > rival),
)
page.claim(
    "Section 2.3.1",
    "lopsided hypotheses",
    printed="the exponent is at most $\\log_m f'(p_i)$",
    ours=f"true but loose: {loose:.3f} against a measured {measured:.3f} ($m = 3$, $p^* = 0.1$)",
    status=reproduced(measured < loose),
)

# %% [markdown]
# ### Other ways to fix one half
#
# Could a mixture beat majority at $p^* = 1/2$? Appendix A.3 tosses a fair coin between the two
# thresholds on either side of it. That fixes 1/2 but, as {prf:ref}`trees-mixture` says it must be,
# it is flatter. (The printed slopes, 5/4 and 3/2, turn out to belong to two different widths.)
#
# The appendix also notes that a coin with chances $p$ and $1 - p$ rebuilds the majority map
# exactly, which is so for odd $m$. But no node can toss that coin, since $p$ depends on the
# hypothesis that it is trying to learn.

# %%
flatter = {}
for width, k in [(3, 2), (5, 3)]:
    flatter[width] = trees.mixture(width, {k - 1: 0.5, k + 1: 0.5}).slope(0.5)
    steep = trees.majority(width).slope(0.5)
    print(f"m = {width}: the mixture has slope {flatter[width]:.3f}, and majority {steep:.3f}")

# %% tags=["remove-input"]
rebuilt = {
    w: trees.mixture(w, {(w + 1) // 2 - 1: 0.3, (w + 1) // 2 + 1: 0.7})(0.3) for w in range(3, 10)
}
matches = [w for w in rebuilt if np.isclose(rebuilt[w], trees.threshold(w, (w + 1) // 2)(0.3))]
page.claim(
    "Appendix A.3",
    "slopes of a mixture and of majority",
    printed="5/4 against 3/2",
    ours=f"{flatter[3]:.2f} against 1.5 for $m = 3$, and {flatter[5]:.2f} against {steep:.3f} for "
    "$m = 5$; majority is the steepest",
    status=corrected(np.isclose(flatter[5], 1.25)),
)
page.claim(
    "Appendix A.3",
    "rebuilding majority from weights $p$ and $1 - p$",
    printed="for any $m$",
    ours=f"for odd $m$ only: {', '.join(map(str, matches))} among 3 to 9",
    status=corrected(matches == [3, 5, 7, 9]),
)

# %% [markdown]
# ### A wiser root
#
# The root has no parent to serve, so it can simply choose the likelier hypothesis. This is the
# *maximum a posteriori* (MAP) rule of Appendix A.5. If its inputs are 1 with probability $a$ under
# $H_0$ and $b > a$ under $H_1$, comparing the two likelihoods shows that it should decide 1 when
# the count of ones exceeds
#
# $$
# m \, \log \frac{1 - a}{1 - b} \Big/ \log \frac{b (1 - a)}{a (1 - b)} .
# $$
#
# (The appendix has $a$ in place of $1 - a$ in the first logarithm.) When $b = 1 - a$ this is $m/2$,
# and the root is a majority vote. The appendix expects the same of any deep tree.
# But if misses start out rarer than false alarms, every level widens the gap, and the root should
# then ask for more than a majority.

# %%
setting = {"delta": 0.225, "depth": np.array([1, 5, 9, 13]), "centre": 0.675}
plain, wise = trees.error(3, **setting), trees.error(3, **setting, root="map")
roots = {"MAP threshold": wise.threshold, "log₁₀ error, MAP": wise.log10}
page.table(
    pd.DataFrame({"depth": setting["depth"], **roots, "log₁₀ error, majority": plain.log10}),
    "Votes among three, for sensors that read 1 with probability 0.45 or 0.9. The MAP threshold "
    "moves away from 1.5.",
)

# %% tags=["remove-input"]
midway = trees.error(5, 0.1, 1, root="map").threshold
tiny = np.array([1e-3, 1e-12])
limit = [trees.error(5, 0.5 - 2 * a, 1, centre=0.5 - a, root="map").threshold for a in tiny]
page.claim(
    "Appendix A.5",
    "the MAP threshold",
    printed="has $\\log(\\bar q_1 / \\bar p_0)$ on top",
    ours=f"$\\log(\\bar q_1 / \\bar q_0)$: for $m = 5$ and chances 0.4 and 0.6 it gives "
    f"{midway:.1f}, and the printed form 0",
    status=corrected(np.isclose(midway, 2.5)),
)
page.claim(
    "Appendix A.5",
    "the threshold when both errors shrink alike",
    printed="tends to $m/2$",
    ours=f"{limit[0]:.2f}, then {limit[1]:.2f}, for $m = 5$ and errors $a$ and $3a$, with "
    "$a = 10^{-3}$ and $10^{-12}$",
    status=reproduced(limit[0] < limit[1] < 2.5),
)
page.claim(
    "Appendix A.5",
    "a MAP root on a deep tree",
    printed="the same as majority",
    ours=f"not in general: $\\log_{{10}} p_e$ is {wise.log10[-1]:.1f} against "
    f"{plain.log10[-1]:.1f} at depth 13",
    status=corrected(wise.log10[-1] < plain.log10[-1] - 10),
)

# %% [markdown]
# ## Longer messages
#
# What if a message has $b$ bits? Section 2.5.1 of the dissertation suggests **splitting**: run $b$
# one-bit trees side by side, and let them vote at the top. That multiplies the sample by $b$, and
# leaves the exponent where it was.
#
# The bits are better spent on saying *how sure* a node is, in one of $2^b$ **grades**: with two
# bits, "surely not", "probably not", "probably" and "surely". Each node sorts the possible tallies
# of its children's messages by likelihood ratio, and cuts that list into grades. It places the cuts
# to keep the two laws of its message as far apart as it can (in Hellinger distance). We then carry
# those two laws up the tree, just as we carried $p$.

# %% tags=["hide-input", "slide"]
depths, rows = np.arange(56), {}
for bits in (1, 2, 3):
    graded = trees.message_error(3, 1e-9, depths, bits=bits, samples=bits)
    split = trees.splitting_error(3, 1e-9, depths, bits=bits)
    needs = [np.argmax(way.probability <= 0.01) for way in (split, graded)]
    gains = [
        np.log(way.advantage[30] / way.advantage[5]) / np.log(3**25) for way in (split, graded)
    ]
    rows[bits] = needs + gains
longer = pd.DataFrame(rows, ["depth, split", "depth, graded", "γ, split", "γ, graded"]).T
page.table(
    longer.rename_axis("bits"),
    "The depth at which a ternary tree reaches an error of 0.01 from δ = 10⁻⁹, and the exponent "
    "measured over 25 levels. Each leaf has as many samples as a message has bits.",
)

# %% tags=["remove-input"]
won = (longer["γ, graded"] - gamma[0]) / (0.5 - gamma[0])
page.say(
    f"A second bit closes {won[2]:.0%} of the gap between the one-bit exponent and 1/2, and three "
    f"bits close {won[3]:.0%}. These designs are attainable, but we have not shown them to be the "
    "best: each level is designed without regard to those above it."
)
page.claim(
    "Section 2.5.1",
    "splitting $b$-bit nodes",
    printed="underestimates the performance",
    ours=f"by far: {longer.loc[3, 'depth, split']:.0f} levels against "
    f"{longer.loc[3, 'depth, graded']:.0f} for three bits",
    status=reproduced(longer["depth, split"] >= longer["depth, graded"]),
)

# %% [markdown]
# ## Trees of any shape
#
# Real networks are not perfect trees, and we need not pretend that they are. Different subtrees are
# still independent, so one pass from the leaves gives each node's exact false-alarm and miss rates.
# The children now differ in reliability, which gives a node two natural rules: plain **majority**,
# or a **likelihood** vote that weights each child by how often it is right.
#
# The dissertation hopes that the spanning trees of a lattice will behave like perfect trees. Let us
# put a sensor at every point of a square grid, and route each by a shortest path to the middle.


# %%
def grid_tree(side):
    return trees.spanning_tree(nx.grid_2d_graph(side, side), (side // 2, side // 2))


sides, rows = [3, 5, 9, 15, 21, 31], {}
for side in sides:
    problem = grid_tree(side), (side // 2, side // 2), 0.1
    vote = trees.tree_error(*problem, sensors="all")
    weighted = trees.tree_error(*problem, sensors="all", rule="likelihood")
    rows[side] = [vote.probability, weighted.probability, vote.pooled.probability]
stalled = pd.DataFrame(rows, ["majority", "likelihood", "all pooled"]).T

# %% tags=["hide-input", "slide"]
fig, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2), width_ratios=[2, 3])
comb = grid_tree(11)
colors = [plots.RED if node == (5, 5) else plots.BLUE for node in comb]
dots = [90 if node == (5, 5) else 22 for node in comb]
plots.network(comb, {node: node for node in comb}, ax=left, color=colors, size=dots, edge_alpha=1)
stalled.plot(ax=right, style=["o-", "s-", "^-"], xlabel="side of the grid", ylabel="error")
right.legend(loc="lower right", bbox_to_anchor=(1, 0.12))
page.figure(
    fig,
    "The routes to the root, in red, form a comb (left). "
    f"With δ = 0.1, the error stalls at "
    f"{stalled.loc[31, 'majority']:.3f} under majority and {stalled.loc[31, 'likelihood']:.3f} "
    f"under likelihood votes, while pooling reaches {stalled.loc[31, 'all pooled']:.0e} (right).",
    alt="A grid joined by one spine and many long teeth. Two error curves go flat; a third falls.",
)

# %% tags=["remove-input"]
bushy = nx.balanced_tree(3, 5)
before = trees.tree_error(bushy, 0, 0.1).probability
bushy.add_edges_from([(0, "extra"), (0, "another")])
after = [trees.tree_error(bushy, 0, 0.1, rule=r).probability for r in ("majority", "likelihood")]
page.say(
    "The teeth of the comb are chains, in which a node has only its child's bit and its own. When "
    "they disagree it has no way to tell which is right, so a long tooth is worth one sensor. "
    "Shape matters more than size.\n\n"
    "Under plain majority, more sensors can even do harm. A ternary tree of depth 5 errs with "
    f"probability {before:.4f}. Attach two more leaves to its root, each with as loud a voice as a "
    f"subtree of 81, and the error *rises* to {after[0]:.4f}. A likelihood vote is not fooled, and "
    f"gives {after[1]:.4f}."
)
page.claim(
    "Section 2.5.1",
    "adding sensors",
    printed="can only improve a tree",
    ours=f"not under majority: two more leaves take {before:.4f} to {after[0]:.4f}",
    status=corrected(after[0] > before >= after[1] - 1e-12),
)
page.claim(
    "Section 2.5.1",
    "spanning trees of a lattice",
    printed="likely to suit the framework",
    ours=f"not breadth-first ones: majority gives {stalled.loc[9, 'majority']:.3f} on 81 sensors "
    f"and {stalled.loc[31, 'majority']:.3f} on 961",
    status=corrected(stalled["majority"] > 0.2),
)

# %% [markdown] tags=["analysis"]
# ## The error of a sensor network
#
# Each sensor reads 0 or 1, each node passes one bit towards the root, and the root decides whether
# an event has happened. This section computes how often it decides wrongly. It assumes that the
# sensors are alike and err independently, that links never fail, and that an event is as likely as
# not. Three designs are compared. In a *majority* vote a node counts its inputs equally, and tosses
# a coin if they tie. In a *likelihood* vote it weights them by their reliability. *Pooling* sends
# every reading to the root, and no design can do better.

# %% tags=["analysis"]
if tree_file is None:
    network = gi.datasets.sensor_tree()
else:
    network = gi.read_graph(tree_file, directed=True, weighted=False, options=read_options)
tree = trees.spanning_tree(network, root or None)
top = tree.graph["root"]
page.table(network.graph["receipt"].table(), "What was read from the file.", name="receipt")

# %% tags=["analysis", "hide-input"]
model = {"delta": delta, "centre": centre, "sensors": sensors}
results = {"majority": trees.tree_error(tree, top, **model)}
try:
    results["likelihood"] = trees.tree_error(tree, top, **model, rule="likelihood")
except trees.TooManyPatterns:
    page.say("Likelihood votes are left out: some node has too many children that all differ.")
majority = results["majority"]
results["all pooled"] = majority.pooled

# %% tags=["analysis", "remove-input"]
cut_off = len(network) - len(tree)
unused = nx.Graph(network.subgraph(tree).edges).number_of_edges() - tree.number_of_edges()
page.say(
    ("The network is **synthetic**. " if tree_file is None else "")
    + f"The root is **{page.text(top)}**"
    + ("" if root else " (set the parameter `root` to choose another)")
    + f". Its tree has {len(tree):,} nodes, with a sensor at {majority.samples:,} of them "
    + ("(the leaves). " if sensors == "leaves" else "(every node). ")
    + f"A reading is 1 with probability {centre - delta:.4g} without an event, and "
    f"{centre + delta:.4g} with one."
    + (f" **Nodes left out, having no path to the root: {cut_off:,}.**" if cut_off else "")
    + (
        " **The network has cycles**, so each node reports along one shortest path. "
        f"Links not used: {unused:,}."
        if unused
        else ""
    )
)

# %% tags=["analysis", "remove-input"]
runs = max(1, min(n_runs, 20_000_000 // len(tree)))
run = trees.simulate_tree(tree, top, **model, n_runs=runs, rng=[seed, 6])
written = {name: trees.scientific(result.log10) for name, result in results.items()}
meets = [name for name, result in results.items() if result.probability <= epsilon]
verdict = {
    "majority": "Majority votes meet it.",
    "likelihood": "Majority votes miss it, but likelihood votes meet it with the same sensors.",
    "all pooled": "The votes computed here miss it, but pooling would meet it. The sensors are "
    "good enough, and the loss is in passing on single bits along this tree.",
    None: "Even pooling would miss it, so the network needs more sensors or better ones.",
}[meets[0] if meets else None]
planned = trees.min_depth(trees.best_mixture(m, centre), delta, epsilon, centre=centre)
leaves = f"{m**planned:,}" if m**planned < 10**9 else f"${m}^{{{planned}}}$"
leaves += " sensors" if planned else " sensor"
page.say(
    f"**Verdict.** With majority votes, the root errs with probability **{written['majority']}**. "
    f"As a check, it was wrong in {round(2 * runs * run.probability):,} of {2 * runs:,} simulated "
    f"runs, where {2 * runs * majority.probability:,.0f} were expected. "
    + ("" if centre == 0.5 else "Majority ignores that these sensors favour one reading. ")
    + (f"Likelihood votes give {written['likelihood']}. " if "likelihood" in written else "")
    + f"Pooling every reading would give {written['all pooled']}.\n\n"
    f"The target is an error of {epsilon:g}. **{verdict}** For comparison, a perfect tree with {m} "
    f"children at each node, sharing a rule tuned to these sensors, would meet it at depth "
    f"{planned}, with {leaves} at the leaves."
)
page.headline(
    error=majority.probability,
    log10_error=majority.log10,
    log10_likelihood_error=results["likelihood"].log10 if "likelihood" in results else None,
    log10_pooled_error=majority.pooled.log10,
    perfect_tree_depth=planned,
)

# %% tags=["analysis", "hide-input", "slide"]
page.figure(
    plots.trees.node_errors(majority, ax=plt.subplots(figsize=(7.5, 3.2))[1]),
    ("The 300 nodes nearest the root" if len(tree) > 300 else "The tree")
    + ", coloured by how often each node's bit is wrong under majority votes. At the root the "
    f"error is {trees.scientific(majority.log10)}.",
    alt="The sensor tree with its root on top. Darker nodes send more reliable bits.",
)

# %% tags=["analysis", "hide-input"]
summary = pd.DataFrame(
    [[r.false_alarm, r.miss, r.probability, r.log10] for r in results.values()],
    index=pd.Index(results, name="rule"),
    columns=["false alarm", "miss", "error", "log10 error"],
)
page.table(
    summary,
    "The root's exact error under each design. It is the mean of the false-alarm and miss rates.",
    name="errors",
)
page.table(majority.nodes, "The bit that each node sends, under majority.", name="nodes", rows=6)

# %% [markdown]
# To analyse your own network, list its links in a file with the columns `parent` and `child`, and
# run
#
# ```text
# graphinfer run tree_detection --analysis-only -p tree_file links.csv -p root base -o report
# ```
#
# If your sensors have the false-alarm rate $a$ and the detection rate $b$, set `centre` to
# $(a + b)/2$ and `delta` to $(b - a)/2$.

# %% [markdown]
# ## Where the model fails
#
# Everything here rests on **independence**. Neighbouring sensors share their weather, and an error
# common to all of them is amplified just as a signal is. We also assumed that both hypotheses are
# **known exactly**. A tree is a very sharp test of whether $p$ lies above its fixed point, so a
# calibration error larger than $\delta$ makes it confidently wrong. Finally, **links fail**, and
# then depth no longer drives the error to zero, as an exercise shows. An error of $10^{-40}$ is a
# fact about the model, and never about a forest.

# %% [markdown]
# ## Summary

# %% [markdown] tags=["slide"]
# - A perfect tree iterates one map, so its error is exact at any depth.
# - The slope at the fixed point sets the depth: about $\log(1/\delta) / \log \lambda$.
# - One-bit messages change the rate from $n^{-1/2}$ to $n^{-\log_m \lambda}$.
# - Binary trees scale too, with AND and OR in place of majority.
# - A second bit wins back most of the loss.
# - On an irregular tree, weight the votes, and avoid long chains.

# %% [markdown]
# **Further reading.** {cite:t}`kanoria2011` study the same regular trees, and prove that with
# one-bit messages no rule makes the error fall exponentially in the number of leaves.
# {cite:t}`zhang2012hierarchical` bound the error in trees of width $m$, and consider longer
# messages. {cite:t}`tay2008` show that exponential decay survives if the height stays bounded.
# {cite:t}`sason2015` gives tight bounds on the Chernoff information at a given total variation. The
# extensions in this chapter are worked examples in that tradition, and we claim none as new.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### The majority map (easy)
# Write the parameter map of a majority vote among `width` inputs, for odd and even widths.
# `stats.binom` has the probabilities that you need.


# %% tags=["exercise"]
def majority_map(width, p):
    return ...


# %% tags=["mistake"]
def majority_map(width, p):
    return stats.binom.sf(width // 2, width, p)


# %% [markdown] tags=["solution"]
# Add the chance of a strict majority to half the chance of a tie. For an odd width, `width / 2` is
# not a possible count, so the second term is 0.


# %% tags=["solution"]
def majority_map(width, p):
    return stats.binom.sf(width // 2, width, p) + stats.binom.pmf(width / 2, width, p) / 2


# %% tags=["check"]
checks.majority_map(majority_map)

# %% [markdown] tags=["exercise", "seeded"]
# ### Your own sensors (easy)
# The next cell draws the bias of your sensors. How many levels of majority among five bring the
# error down to 0.001? Iterate the map yourself, and then compare with `trees.min_depth`.

# %% tags=["exercise"]
my_bias = float(f"{10 ** np.random.default_rng([seed, 7]).uniform(-8, -2):.1e}")
print("your bias:", my_bias)
levels = ...

# %% tags=["mistake"]
levels = trees.min_depth(5, my_bias, 1e-3) + 1

# %% [markdown] tags=["solution"]
# By symmetry the error equals the false-alarm rate, so we follow $1/2 - \delta$ downwards. A node
# sends 1 when more than two of its five inputs do.

# %% tags=["solution"]
p, levels = 0.5 - my_bias, 0
while p > 0.001:
    p, levels = stats.binom.sf(2, 5, p), levels + 1
print(f"{levels} levels; the library says {trees.min_depth(5, my_bias, 0.001)}")

# %% tags=["check"]
checks.levels_needed(levels, my_bias)

# %% [markdown] tags=["exercise"]
# ### Wide or deep? (easy)
# Run the chapter again with `m` set to 9. One vote among nine uses the same leaves as two levels of
# votes among three. Which has the larger slope at 1/2? With $3^8 = 9^4$ leaves and
# $\delta = 0.02$, how do the errors of the two trees compare?

# %% [markdown] tags=["solution"]
# Two ternary levels have slope $(3/2)^2 = 2.25$, and a vote among nine has $315/128 \approx 2.46$.
# The wide tree rounds to a bit half as often, and its small edge compounds.

# %% tags=["solution"]
for width, depth in [(3, 8), (9, 4), (81, 2), (6561, 1)]:
    print(f"m = {width}: {trees.majority_error(width, 0.02, depth).probability:.4f}")

# %% [markdown] tags=["exercise"]
# ### Passing the bits (medium)
# Write a function that takes the $3^D$ bits at the leaves of a ternary tree, in order from left to
# right, and returns the root's decision. Then find nine bits on which the tree overrules the
# majority of its leaves.


# %% tags=["exercise"]
def root_decision(bits):
    return ...


# %% tags=["mistake"]
def root_decision(bits):
    return bits.mean() > 0.5


# %% [markdown] tags=["solution"]
# Group the bits in threes and vote, until one is left. Four ones out of nine can win if they come
# as two pairs, just as a party can win most districts with a minority of the votes.


# %% tags=["solution"]
def root_decision(bits):
    while len(bits) > 1:
        bits = bits.reshape(-1, 3).sum(axis=1) >= 2
    return int(bits[0])


print(root_decision(np.array([1, 1, 0, 1, 1, 0, 0, 0, 0])))

# %% tags=["check"]
checks.root_decision(root_decision)

# %% [markdown] tags=["exercise"]
# ### A wasted child (medium)
# Show that majority among $2k$ inputs, with a coin for ties, has the same parameter map as majority
# among $2k - 1$. Why is its exponent smaller all the same?

# %% [markdown] tags=["solution"]
# Drop one of the $2k$ inputs at random, and take the majority of the rest. If one side had at least
# $k + 1$ votes, it still wins. If the vote was tied, the dropped input is equally likely to be a 0
# or a 1, so it acts as a fair coin. This is therefore the rule with a coin. But the remaining
# inputs are $2k - 1$ independent bits, so the maps agree. The exponent is smaller because the same
# slope now costs more leaves: $\log \lambda / \log(2k) < \log \lambda / \log(2k - 1)$.

# %% [markdown] tags=["exercise", "seeded"]
# ### Noisy links (medium)
# Every link of a ternary majority tree flips its bit with probability $\eta$, which the next cell
# draws. To what value does the root's error settle as the tree deepens? For which $\eta$ does a
# deep tree learn nothing at all?

# %% tags=["exercise"]
flip = round(np.random.default_rng([seed, 8]).uniform(0.02, 0.14), 3)
print("your flip probability:", flip)
floor = ...

# %% tags=["mistake"]
floor = 0.4
for _ in range(500):
    floor = flip + (1 - 2 * flip) * trees.majority(3)(floor)

# %% [markdown] tags=["solution"]
# A bit that is wrong with probability $e$ arrives wrong with probability $\eta + (1 - 2\eta) e$,
# and then the vote applies $f$. The slope of the combined map at 1/2 is $\frac32 (1 - 2\eta)$. For
# $\eta \ge 1/6$ that is at most 1, and the error drifts to 1/2. For a smaller $\eta$ it settles at
# a fixed point above 0.

# %% tags=["solution"]
floor = 0.4
for _ in range(500):
    arriving = flip + (1 - 2 * flip) * floor
    floor = 3 * arriving**2 - 2 * arriving**3
print(f"the error settles at {floor:.4g}")

# %% tags=["check"]
checks.error_floor(floor, flip)

# %% [markdown] tags=["exercise"]
# ### The golden ratio (hard)
# Every node of a binary tree uses NAND. Find all the fixed points in $[0, 1]$ of two levels taken
# together. Deduce that the error tends to 0 along even depths exactly when
# $\delta > (\sqrt5 - 2)/2$.

# %% [markdown] tags=["solution"]
# Two levels give the increasing map $g(p) = 1 - (1 - p^2)^2$, and
# $g(p) - p = p (1 - p) (p^2 + p - 1)$. So the fixed points are 0, 1 and $\psi = (\sqrt5 - 1)/2$,
# with $g(p) < p$ below $\psi$ and $g(p) > p$ above it. Iterates that start below $\psi$ fall to 0,
# and those above rise to 1. The null $1/2 - \delta$ is always below, so we need only
# $1/2 + \delta > \psi$. The boundary, near 0.11803, is sharp:

# %% tags=["solution"]
nand = trees.boolean(2, lambda a, b: not (a and b))
for bias in (0.118, 0.119):
    print(f"bias {bias}:", trees.error(nand, bias, 60))

# %% [markdown] tags=["exercise"]
# ### Moving the centre (hard)
# Let $p^* < 1/2$. Each leaf passes on a 1 as it is, but keeps a 0 only with some probability, and
# otherwise sends 1. Which probability moves the centre to 1/2? What happens to the bias? For
# $m = 3$, $p^* = 0.1$, $\delta = 10^{-6}$ and a target of 0.01, compare the depth that majority
# then needs with that of `trees.best_mixture`.


# %% tags=["exercise"]
def keep_zero(p_star):
    return ...


# %% tags=["mistake"]
def keep_zero(p_star):
    return (0.5 - p_star) / (1 - p_star)


# %% [markdown] tags=["solution"]
# A leaf sends 0 with probability $c(1 - p)$, where $c$ is the chance of keeping a 0. So
# $c = 1 / (2(1 - p^*))$, and the bias shrinks to $c\delta$. That costs a constant factor once,
# whereas a lopsided rule pays at every level.


# %% tags=["solution"]
def keep_zero(p_star):
    return 1 / (2 * (1 - p_star))


print("recentred:", trees.min_depth(3, keep_zero(0.1) * 1e-6, 0.01))
print("best mixture:", trees.min_depth(trees.best_mixture(3, 0.1), 1e-6, 0.01, centre=0.1))

# %% tags=["check"]
checks.keep_zero(keep_zero)

# %% [markdown] tags=["exercise"]
# ### A better tree for a grid (hard)
# This one is open. On a 15 by 15 grid with a sensor at every point and $\delta = 0.1$, find a
# spanning tree rooted in the middle whose likelihood votes beat those of the breadth-first comb.
# How low can you go? Does your construction keep improving as the grid grows?

# %% [markdown] tags=["solution"]
# One start is a local search. Move a random node to another neighbour, and keep the change if the
# result is still a tree and its error is no worse. A few hundred moves already help, and there is
# plenty of room left for a recursive design that joins subtrees of equal size.

# %% tags=["solution"]
lattice, middle = nx.grid_2d_graph(15, 15), (7, 7)
trial, stream = trees.spanning_tree(lattice, middle), np.random.default_rng([seed, 9])
options = {"delta": 0.1, "rule": "likelihood", "sensors": "all"}
start = lowest = trees.tree_error(trial, middle, **options).probability
for x, y, way in stream.integers([3, 3, 0], [12, 12, 4], size=(400, 3)).tolist():
    node, new = (x, y), list(lattice[x, y])[way]
    if not nx.has_path(trial, node, new):  # The new parent must not report to this node.
        moved = trial.copy()
        moved.remove_edges_from(trial.in_edges(node))
        moved.add_edge(new, node)
        found = round(trees.tree_error(moved, middle, **options).probability, 10)
        trial, lowest = (moved, found) if found <= lowest + 1e-9 else (trial, lowest)
print(f"comb {start:.3f}, after the search {lowest:.3f}")
