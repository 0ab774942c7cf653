"""Checks on arguments that may be arrays, and the hypotheses as log-odds."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from graphinfer._arguments import integer, level, number

MAX_WIDTH = 10_001
MAX_DEPTH = 1_000_000


def _checked(check: Callable[..., Any], name: str, values: Any, low: float, high: float) -> Any:
    """Apply a check for one number to an array."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        return np.reshape(
            [check(name, one, low, high) for one in array.ravel().tolist()], array.shape
        )
    good = (low <= array) & (array <= high)
    if check is integer and array.dtype.kind == "f":
        good &= array == np.floor(array)
    if np.count_nonzero(good) < array.size:
        check(name, array[~good][0].item(), low, high)
    return array


def reals(name: str, values: ArrayLike, low: float, high: float) -> np.ndarray:
    """Return ``values`` as floats, refusing any outside [low, high]."""
    return _checked(number, name, values, low, high).astype(np.float64)


def counts(name: str, values: ArrayLike, low: int, high: int) -> np.ndarray:
    """Return ``values`` as integers, refusing fractions and any outside [low, high]."""
    return _checked(integer, name, values, low, high).astype(np.int64)


def log_odds(centre: float) -> float:
    """Return the log-odds of a centre, refusing one that is not strictly between 0 and 1."""
    return float(logit(level(centre, "centre")))


def bias(delta: ArrayLike, centre: float = 0.5) -> np.ndarray:
    """Return ``delta`` as floats, refusing any that takes ``centre`` outside [0, 1]."""
    level(centre, "centre")
    array = reals("delta", delta, 0, 0.5)
    for value in array[(centre - array < 0) | (centre + array > 1)][:1]:
        raise ValueError(
            f"centre = {centre} and delta = {value} give the probabilities {centre - value:.6g} "
            f"and {centre + value:.6g}, which must lie in [0, 1]."
        )
    return array


def log_target(epsilon: Any) -> np.ndarray:
    """Return the natural logarithm of a target error."""
    if isinstance(epsilon, Decimal) and epsilon.is_finite() and 0 < epsilon <= 1:
        return np.array(float(epsilon.ln()))
    array = reals("epsilon", epsilon, 0, 1)
    if not array.all():
        raise ValueError(
            "epsilon must be above 0, as noisy sensors never give an error of 0. "
            'Write a target below 1e-308 as decimal.Decimal("1e-400").'
        )
    return np.log(array)


def shift(step: ArrayLike, centre: float = 0.5) -> np.ndarray:
    """Return logit(centre + step) - logit(centre), to full precision however small the step."""
    with np.errstate(divide="ignore"):
        up, down = np.divide(step, centre), np.divide(step, float(centre) - 1)
        return np.log1p(np.maximum(up, -1)) - np.log1p(np.maximum(down, -1))


def hypotheses(delta: ArrayLike, centre: float = 0.5) -> np.ndarray:
    """Return the log-odds of a raw 1 under H0 and under H1, stacked on the first axis."""
    step = bias(delta, centre)
    return log_odds(centre) + shift(np.stack([-step, step]), centre)


def flat(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Broadcast an array to a shape, and flatten it."""
    return (array if array.shape == shape else np.full(shape, array)).ravel()


def plain(array: Any) -> Any:
    """Return a Python number in place of an array with no axes."""
    return array if array.ndim else array.item()
