"""The Euclidean and hyperbolic planes: distances, isometries and kernel density estimates.

A point is a complex number whose modulus is its distance from the origin, and whose argument is
its direction. Most formulas for the two planes differ only in reading r or sinh(r).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphinfer._arguments import choice, number


def _with_radius(z: Any, change: Callable[[Any], Any]) -> Any:
    r = np.asarray(np.abs(z), float) + 1e-300  # Single precision would lose the addition.
    return z * (change(r) / r)


@dataclass(frozen=True)
class Plane:
    """The Euclidean plane, or the hyperbolic plane of curvature -1.

    A point is the complex number ``r * exp(1j * angle)``, where r is its distance from the origin.
    Methods take arrays of points, and broadcast.

    Examples
    --------
    >>> round(float(Plane(hyperbolic=True).distance(1, 1j)), 4)
    1.5134
    """

    hyperbolic: bool = False

    def _sinh(self, r: Any) -> Any:
        return np.sinh(r) if self.hyperbolic else r

    def _chord(self, a: Any, b: Any) -> Any:
        """Return the distance d, or in the hyperbolic plane 2 sinh(d / 2)."""
        if not self.hyperbolic:
            return np.abs(a - b)
        stretch = 2 * np.cosh(np.abs(a) / 2) * np.cosh(np.abs(b) / 2)
        return np.abs(self.to_disc(a) - self.to_disc(b)) * stretch

    def distance(self, a: Any, b: Any) -> Any:
        """Return distances, by a formula that stays accurate far from the origin."""
        chord = self._chord(a, b)
        return 2 * np.arcsinh(chord / 2) if self.hyperbolic else chord

    def to_disc(self, z: Any) -> Any:
        """Return hyperbolic points as they are drawn in the Poincare disc; others as they are."""
        return _with_radius(z, lambda r: np.tanh(r / 2)) if self.hyperbolic else z

    def from_disc(self, z: Any) -> Any:
        """Undo `to_disc`."""
        return _with_radius(z, lambda r: 2 * np.arctanh(r)) if self.hyperbolic else z

    def translate(self, z: Any, target: Any) -> Any:
        """Apply the isometry that slides the origin straight to ``target``."""
        if not self.hyperbolic:
            return z + target
        z, target = self.to_disc(z), self.to_disc(target)
        return self.from_disc((z + target) / (1 + np.conj(target) * z))

    def centre(self, z: np.ndarray) -> np.ndarray:
        """Translate points so that the origin has the least mean squared distance to them."""
        for _ in range(50):
            r, mean = np.abs(z) + 1e-12, z.mean()
            if abs(mean) < 1e-6:
                break
            curvature = (1 + np.mean(r / np.tanh(r))) / 2 if self.hyperbolic else 1
            z = self.translate(z, -mean / curvature)
        return z

    def kernel(self, a: Any, b: Any, bandwidth: float) -> Any:
        r"""Return the density at ``a`` of the kernel centred on ``b``.

        It is :math:`\exp(-c^2 / 2h^2) / 2\pi h^2`, where c is the distance d in the Euclidean
        plane, and :math:`2\sinh(d/2)` in the hyperbolic plane. Both integrate to one.
        """
        variance = number("bandwidth", bandwidth, 1e-100) ** 2
        exponent = np.maximum(self._chord(a, b) ** 2 / (-2 * variance), -70)
        return np.exp(exponent) / (2 * np.pi * variance)

    def jitter(self, z: np.ndarray, bandwidth: float, rng: np.random.Generator) -> np.ndarray:
        """Draw one point from the kernel centred on each of ``z``."""
        chord = rng.rayleigh(bandwidth, np.shape(z))
        r = 2 * np.arcsinh(chord / 2) if self.hyperbolic else chord
        return self.translate(r * np.exp(2j * np.pi * rng.random(np.shape(z))), z)

    def grid(self, radius: float, rings: int, angles: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a polar grid over a disc, one ring in each row, and the area of each point."""
        r = (np.arange(rings)[:, None] + 0.5) * radius / rings
        points = r * np.exp(2j * np.pi * np.arange(angles) / angles)
        return points, self._sinh(r) * (radius / rings * 2 * np.pi / angles) * np.ones(angles)


def density_distance(first: Any, second: Any, area: Any, *, kind: str = "l2") -> float:
    """Return a distance between two densities, from their values on a grid.

    Parameters
    ----------
    first, second : array
        The densities at the same points.
    area : array or float
        The length or area that each point stands for.
    kind : {"l2", "l1", "kl"}
        ``"kl"`` is half the sum of the two Kullback-Leibler divergences.

    Examples
    --------
    >>> from scipy.stats import norm
    >>> x = np.arange(-9, 10, 0.01)
    >>> round(density_distance(norm.pdf(x), norm.pdf(x, 1), 0.01, kind="kl"), 4)
    0.5
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    gap = first - second
    if choice("kind", kind, ("l2", "l1", "kl")) == "l2":
        return float(np.sqrt(np.sum(area * gap**2)))
    if kind == "l1":
        return float(np.sum(area * np.abs(gap)))
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.sum(area * np.where(gap == 0, 0, gap * np.log(first / second))) / 2)


def best_turn(first: np.ndarray, second: np.ndarray, area: np.ndarray) -> tuple[bool, float, Any]:
    """Find the reflection and rotation that bring one density on a polar grid nearest another.

    Returns whether to reflect ``second``, the angle by which to turn it after that, and its new
    values. One Fourier transform along the rings gives the overlap at every angle at once.
    """
    fine, angles = 2048, first.shape[1]
    one, two = np.fft.rfft(first * area), np.fft.rfft(second)
    overlap = np.fft.irfft([(one * two.conj()).sum(axis=0), (one * two).sum(axis=0)], fine)
    reflect, step = divmod(int(overlap.argmax()), fine)
    angle = 2 * np.pi * step / fine
    turned = (two.conj() if reflect else two) * np.exp(-1j * angle * np.arange(two.shape[1]))
    return bool(reflect), angle, np.fft.irfft(turned, angles)
