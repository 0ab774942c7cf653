"""Comparing two latent-space models: embed, estimate densities, align, pool and resample."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from graphinfer._graphs import Adjacency
from graphinfer.compare import _blocks
from graphinfer.compare._embedding import chances, embed, fit_intercept, kernel_sums
from graphinfer.compare._geometry import Plane, best_turn, density_distance
from graphinfer.compare._inputs import dense
from graphinfer.compare._parts import Account, Pair, Parts, Simulator, toss_edges
from graphinfer.compare._residuals import MisfitError, Residuals, require_fit

#: Fitting two coordinates for each node shifts the residual z-scores by about one.
MAX_Z = 6.0
#: Rescaled positions are drawn in to this radius, so that the grid covers and resolves every
#: kernel. Hyperbolic circles are longer, and outgrow the grid's angles sooner.
REACH = {False: 4.0, True: 2.5}


@dataclass(frozen=True)
class Embedding:
    """A graph's centred positions in a `Plane`, and their density on a polar grid.

    The density is that of ``positions / scale``, at the points ``grid``.
    """

    positions: np.ndarray
    density: np.ndarray
    grid: np.ndarray
    scale: float
    intercept: float


class Space:
    """What two graphs and their resamples share: the plane, the link, a bandwidth and a grid.

    Densities are estimated after dividing every radius by one scale. In the Euclidean plane that
    only changes units. In the hyperbolic plane it widens the kernel in angle: at their true radii
    nodes are so far apart that an estimate would be a row of spikes, one for each.
    """

    def __init__(self, plane: Plane, intercept: float, clouds: list[np.ndarray]) -> None:
        self.plane, self.intercept = plane, intercept
        radii = np.abs(np.concatenate(clouds))
        self.scale = float(np.sqrt(np.mean(radii**2) / 2)) + 1e-6
        # A test gains from more smoothing than a picture does, so this is 1.4 times Scott's rule.
        self.bandwidth = 1.4 * min(map(len, clouds)) ** (-1 / 6)
        self.reach = min(REACH[plane.hyperbolic], radii.max() / self.scale + self.bandwidth)
        radius = self.reach + 3 * self.bandwidth
        rings = int(np.ceil(radius / (0.8 * self.bandwidth)))
        self.grid, self.area = plane.grid(radius, rings, (6 if plane.hyperbolic else 4) * rings)

    def rescaled(self, z: np.ndarray) -> np.ndarray:
        return z / np.maximum(self.scale, np.abs(z) / self.reach)

    def density(self, points: np.ndarray, z: np.ndarray) -> np.ndarray:
        """Estimate the density of the rescaled positions ``z``, at points on that scale."""
        disc = self.plane.to_disc(points.ravel()), self.plane.to_disc(self.rescaled(z))
        sums = kernel_sums(*disc, self.bandwidth, self.plane.hyperbolic).reshape(points.shape)
        return sums / np.float64(2 * np.pi * self.bandwidth**2 * len(z))

    def smooth(self, z: np.ndarray) -> Embedding:
        return Embedding(z, self.density(self.grid, z), self.grid, self.scale, self.intercept)

    def estimate(self, matrix: np.ndarray) -> Embedding:
        return self.smooth(_positions(matrix, self.plane, self.intercept))

    def aligned(self, first: Embedding, second: Embedding) -> Embedding:
        reflect, angle, _ = best_turn(first.density, second.density, self.area)
        z = second.positions.conj() if reflect else second.positions
        return self.smooth(z * np.exp(1j * angle))

    def distance(self, first: Embedding, second: Embedding, kind: str) -> float:
        turned = np.maximum(best_turn(first.density, second.density, self.area)[2], 0)
        # The floor keeps one stray node from deciding the Kullback-Leibler divergence.
        return density_distance(first.density + 1e-4, turned + 1e-4, self.area, kind=kind)

    def probabilities(self, z: np.ndarray) -> np.ndarray:
        return chances(self.plane.to_disc(z), self.intercept, self.plane.hyperbolic)

    def simulate(self, pool: np.ndarray, sizes: tuple[int, int], rng: np.random.Generator) -> Pair:
        """Draw positions from the pooled density estimate, and then the ties.

        Smoothing spreads a cloud out, and would make resampled graphs too sparse. So the drawn
        points keep their angles and their order by radius, but take the radii of their centres.
        """
        pair = []
        for n in sizes:
            z = pool[rng.integers(len(pool), size=n)]
            moved = self.plane.jitter(z / self.scale, self.bandwidth, rng)
            moved = moved[order := np.abs(moved).argsort()]
            z[order] = moved / np.abs(moved) * np.sort(np.abs(z))
            pair.append(toss_edges(self.probabilities(z), np.arange(n), rng))
        return pair[0], pair[1]

    def account(self, first: Embedding, second: Embedding, labels: list[Hashable]) -> Account:
        sides = first.positions, second.positions
        z = np.concatenate(sides)
        one, two = (self.density(self.rescaled(z), side) for side in sides)
        table = pd.DataFrame(
            {
                "graph": np.repeat(["first", "second"], [len(side) for side in sides]),
                "node": labels,
                "radius": np.abs(z),
                "angle": np.angle(z),
                "density, second - first": two - one,
            }
        )
        order = np.argsort(-np.abs(two - one), kind="stable")
        name = "the share of nodes that would have to move to make the two densities equal"
        effect = self.distance(first, second, "l1") / 2
        return Account(effect, name, table.iloc[order].reset_index(drop=True), (first, second))


def _positions(matrix: np.ndarray, plane: Plane, intercept: float) -> np.ndarray:
    return plane.centre(plane.from_disc(embed(matrix, intercept, plane.hyperbolic)))


def parts(
    graphs: tuple[Adjacency, Adjacency], *, model: str, distance: str, check_fit: bool
) -> Parts:
    """Set up the test in the Euclidean or the hyperbolic plane."""
    plane = Plane(model == "hyperbolic")
    matrices = [dense(graph) for graph in graphs]
    sizes = graphs[0].n, graphs[1].n
    intercepts = [fit_intercept(matrix, plane.hyperbolic) for matrix in matrices]
    intercept = round(float(np.average(intercepts, weights=np.square(sizes))), 4)
    clouds = [_positions(matrix, plane, intercept) for matrix in matrices]
    space = Space(plane, intercept, clouds)
    name = f"the {'hyperbolic' if plane.hyperbolic else 'Euclidean'} plane"
    first = space.smooth(clouds[0])
    second = space.aligned(first, space.smooth(clouds[1]))
    pool = np.concatenate([first.positions, second.positions])
    simulate: Simulator | None = partial(space.simulate, pool, sizes)
    source = "the pooled density"
    if check_fit:
        left = map(Residuals, matrices, map(space.probabilities, clouds))
        z = np.abs([(found.triangles(), found.squares()) for found in left]).max()
        reason = f"the ties that it leaves unexplained form a pattern (z = {z:.1f})"
        require_fit(z < MAX_Z, f"A model in {name}", reason)
        # A block model leaves no pattern either, but its clouds are mere estimation error round a
        # few points. Resampling them would turn that error into geometry.
        with suppress(MisfitError):
            blocks = _blocks.parts(
                graphs, distance="precision", n_blocks=None, check_fit=True, workers=1
            )
            simulate, source = blocks.simulate, "a block model, which fits as well,"
    return Parts(
        method=f"{distance.upper()} distance between aligned densities of positions in {name}, "
        f"calibrated by simulating {source} and embedding again",
        observed=(first, second),
        estimate=space.estimate,
        distance=partial(space.distance, kind=distance),
        simulate=simulate,
        account=partial(space.account, first, second, [*graphs[0].labels, *graphs[1].labels]),
    )
