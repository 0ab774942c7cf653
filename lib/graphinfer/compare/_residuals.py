"""Checks of fit, which look for pattern in what a model leaves unexplained."""

import numpy as np


class MisfitError(ValueError):
    """A model does not fit the graphs, so a p-value simulated from it would mislead."""


def require_fit(fits: bool, model: str, reason: str) -> None:
    if not fits:
        raise MisfitError(
            f"{model} does not fit these graphs: {reason}. A p-value simulated from it could not "
            'be trusted. Use the default, model="densities", which assumes no model.'
        )


class Residuals:
    """What is left of a graph after subtracting the expected ties, with z-scores of its patterns.

    If ties are independent with the expected chances, each score has mean zero.
    """

    def __init__(self, matrix: np.ndarray, expected: np.ndarray) -> None:
        expected = expected.astype(np.float32)
        np.fill_diagonal(expected, 0)
        self.residual, self.variance = matrix - expected, expected * (1 - expected)
        self.paths, self.noise = _two_steps(self.residual), _two_steps(self.variance)

    def triangles(self) -> float:
        """Score the products of residuals round triangles, which respond to clustering."""
        spread = 6 * np.sum(self.noise * self.variance, dtype=float) + 36  # As if one more cycle.
        return np.sum(self.paths * self.residual, dtype=float) / np.sqrt(spread)

    def squares(self) -> float:
        """Score the products round squares, which respond to any pattern that many rows share."""
        spread = 8 * np.sum(self.noise**2, dtype=float) + 64
        return np.sum(self.paths**2 - _two_steps(self.residual**2), dtype=float) / np.sqrt(spread)

    def overdispersion(self, membership: np.ndarray) -> float:
        """Score the excess variance in the number of ties from each node to each block."""
        residual, variance = self.residual @ membership, self.variance @ membership**2
        excess = (residual**2 - variance) / (variance + 1)
        spread = (2 * variance**2 + variance) / (variance + 1) ** 2
        return excess.sum() / np.sqrt(spread.sum() + 1)


def _two_steps(matrix: np.ndarray) -> np.ndarray:
    paths = matrix @ matrix.T
    np.fill_diagonal(paths, 0)
    return paths
