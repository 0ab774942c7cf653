"""The error of a test between two equally likely hypotheses."""

from dataclasses import dataclass
from math import exp, expm1, log, log1p
from typing import Any, Self

import numpy as np

from graphinfer._compiled import kernel
from graphinfer.trees._inputs import plain


@kernel
def _chances(odds: float) -> tuple[float, float, float]:
    """Return the probability with these log-odds, one minus it, and its logarithm."""
    small = exp(-abs(odds)) if abs(odds) < 746 or odds != odds else 0.0
    rare, common = small / (1 + small), 1 / (1 + small)
    logarithm = min(odds, 0.0) - (small if small < 1e-16 else log1p(small))
    return (common, rare, logarithm) if odds > 0 else (rare, common, logarithm)


@kernel
def _describe(null: np.ndarray, other: np.ndarray, base: float) -> np.ndarray:
    """Return a row for each field of an `Error`."""
    fields = np.empty((5, len(null)))
    for i in range(len(null)):
        low, high, gap = base + null[i], base + other[i], other[i] - null[i]
        alarm, _, log_alarm = _chances(low)
        miss, hit, log_miss = _chances(-high)
        log_error = max(log_alarm, log_miss)
        if log_alarm != log_miss:
            log_error += log1p(exp(-abs(log_alarm - log_miss))) - log(2)
        fields[0, i], fields[1, i] = (alarm + miss) / 2, log_error / log(10)
        fields[2, i] = (expm1(gap) * alarm * miss if abs(gap) < 1 else hit - alarm) / 2
        fields[3, i], fields[4, i] = alarm, miss
    return fields


def fields_of(null: Any, other: Any, base: float = 0.0) -> np.ndarray:
    """Stack an `Error`'s fields, from the log-odds of deciding 1 under H0 and H1, less ``base``."""
    flat = (np.array(odds, np.float64).ravel() for odds in (null, other))
    return _describe(*flat, base).reshape(5, *np.shape(null))


@dataclass(frozen=True)
class Error:
    """How often the root decides wrongly. Each field is a float, or an array for array arguments.

    Attributes
    ----------
    probability
        The mean of ``false_alarm`` and ``miss``. It is 0.0 once it falls below about 1e-308.
    log10
        Its logarithm, which stays exact until it passes -1e308 itself.
    advantage
        One half less the probability, with all its digits when the signal is faint.
    false_alarm, miss
        The probability of deciding 1 under H0, and of deciding 0 under H1.
    """

    probability: Any
    log10: Any
    advantage: Any
    false_alarm: Any
    miss: Any

    @classmethod
    def _from_odds(cls, null: Any, other: Any, **more: Any) -> Self:
        return cls(*map(plain, fields_of(null, other)), **more)

    def __str__(self) -> str:
        if np.ndim(self.log10):
            return repr(self)
        return f"The root errs with probability {scientific(self.log10)}."


def scientific(log10: float) -> str:
    """Write the probability with this base-10 logarithm, even if no float can hold it.

    Examples
    --------
    >>> scientific(-1.5), scientific(-390.3)
    ('0.0316', '5.01e-391')
    """
    if log10 > -300 or log10 == -np.inf:
        return f"{10.0**log10:.3g}"
    if log10 < -1e6:
        return f"10^({log10:.3g})"
    mantissa, carry = f"{10 ** (log10 % 1):.2e}".split("e")
    return f"{mantissa}e{int(log10 // 1) + int(carry)}"
