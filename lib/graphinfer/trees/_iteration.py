"""Iterating a parameter map without losing a tiny bias or a tiny error.

A probability p is held as its log-odds, less those of a chosen centre. With iid inputs, a rule
takes the log-odds L to ``log sum(a[j] e^(jL)) - log sum(b[j] e^(jL))``, where a[j] and b[j] count
the patterns with j ones that send 1 and 0.

While it climbs, an offset x is held as a `State`. Near the centre that is sign(x) expm1(|x|), the
odds' growth, in which a step is a ratio of polynomials and 1e-300 keeps its digits. Far from the
centre it is x itself, and the sums are taken in logarithms, so nothing underflows.
"""

from functools import partial
from math import copysign, exp, expm1, inf, isinf, log, log1p, nan

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike
from scipy.special import gammaln

from graphinfer._compiled import kernel
from graphinfer.trees._inputs import flat

State = tuple[float, bool]  # A value, and whether it is far from the centre
# A parameter map around a centre: a table by the count of ones; for its first three rows, the
# numbers of empty counts at each end; its asymptotes' intercepts and slopes at each end; the
# centre's log-odds; and the gap that a step opens there.
Map = tuple[np.ndarray, np.ndarray, np.ndarray, float, float]
_PATTERNS, _SEND_ONE, _SEND_ZERO, _GIVEN_ONE, _GIVEN_ZERO = range(5)
_NEAR = 460  # A polynomial of degree m stays below 1e200 while m |x| is under this.
_loop = partial(kernel, _nrt=False)  # Counting references would take most of a step's time.


def log_choose(m: int) -> np.ndarray:
    """Return the logarithms of the binomial coefficients of ``m``."""
    factorials = gammaln(np.arange(m + 1) + 1)
    return factorials[m] - (factorials + factorials[::-1])


def prepare(ones: np.ndarray, base: float = 0.0) -> Map:
    """Prepare the rule that sends 1 with probability ``ones[j]`` when j inputs are 1.

    A centre that the rule moves by no more than rounding error is taken to be fixed.
    """
    m = len(ones) - 1
    patterns = log_choose(m)
    with np.errstate(divide="ignore", invalid="ignore"):
        sent = patterns + np.stack([np.log(ones), np.log1p(-ones)])
        mass = sent + np.arange(m + 1) * base
        total = np.logaddexp.reduce(mass, axis=1)
        given = np.nan_to_num(np.exp(mass - total[:, None]))
    drift = float(total[0] - total[1] - base)
    if abs(drift) <= 4e-16 * (8 + m * (log(m) + abs(base)) + exp(min(base, 20))):
        drift = 0.0
    table = np.vstack([patterns, sent, given * np.exp(np.minimum([[drift], [-drift]], 0))])
    used = np.isfinite(table[:3])
    skips = np.column_stack([used.argmax(1), used[:, ::-1].argmax(1)])
    leads = np.take_along_axis(sent, abs([0, m] - skips[1:]), 1)
    lines = np.array([leads[0] - leads[1] - base, skips[_SEND_ZERO] - skips[_SEND_ONE]])
    return table, skips, lines, base, copysign(expm1(-abs(drift)), drift)


@register_jitable
def _state(offset: float, m: int) -> State:
    if abs(offset) * m < _NEAR:
        return copysign(expm1(abs(offset)), offset), False
    return offset, True


@register_jitable
def _offset(state: State) -> float:
    value, far = state
    return value if far else copysign(log1p(abs(value)), value)


@_loop
def _log_sum(table: np.ndarray, skips: np.ndarray, row: int, odds: float) -> float:
    """Sum from the likelier end, and stop once every later term is negligible."""
    m = table.shape[1] - 1
    top, rest = -inf, 0.0
    for i in range(skips[row, int(odds > 0)], m + 1):
        term = table[row, m - i if odds > 0 else i]
        if term == -inf:
            continue
        fall = i * abs(odds) if i else 0.0
        if isinf(fall) or table[_PATTERNS, i] - fall <= top - 40:
            break
        term -= fall
        if term <= top:
            rest += exp(term - top)
        else:
            top, rest = term, (0.0 if top == -inf else (1 + rest) * exp(top - term))
    return top + log1p(rest) if rest else top


@_loop
def _log_step(table: np.ndarray, skips: np.ndarray, base: float, state: State) -> State:
    odds = base + _offset(state)
    ones = _log_sum(table, skips, _SEND_ONE, odds)
    return _state(ones - _log_sum(table, skips, _SEND_ZERO, odds) - base, table.shape[1] - 1)


@_loop(forceinline=True)
def _step(prepared: Map, state: State) -> State:
    table, skips, lines, base, gap = prepared
    (value, far), m = state, table.shape[1] - 1
    if not far:
        at, way = (m, -1) if value < 0 else (0, 1)  # Below the centre, count the zeros.
        growth, one, zero = 0.0, table[_GIVEN_ONE, np.uint64(at)], table[_GIVEN_ZERO, np.uint64(at)]
        for j in range(m):  # Here growth is expm1((j + 1) |x|).
            growth = growth * (1 + abs(value)) + abs(value) if j else abs(value)
            at += way
            if_one, if_zero = table[_GIVEN_ONE, np.uint64(at)], table[_GIVEN_ZERO, np.uint64(at)]
            gap += (if_one - if_zero) * growth
            one, zero = one + if_one * (1 + growth), zero + if_zero * (1 + growth)
        if growth < 1e250 and min(one, zero) > 1e-20:
            return gap / min(one, zero), False
    elif 800 + m < value + base < 1e300:  # Each sum is its first term, so the map is a line.
        return _state(lines[0, 1] + lines[1, 1] * (value + base), m)
    elif 800 + m < -value - base < 1e300:
        return _state(lines[0, 0] - lines[1, 0] * (value + base), m)
    return _log_step(table, skips, base, state)


@register_jitable
def _settled(before: State, after: State) -> bool:
    close = after[0] == before[0] or abs(after[0] - before[0]) < 1e-15 * abs(before[0])
    return close and after[1] == before[1]


@register_jitable
def _mirrored_error(state: State) -> tuple[float, float, float]:
    """Return the error, its base-10 logarithm and the advantage, if H0 mirrors this state of H1."""
    value, far = state
    if far and abs(value) > 700:
        wrong = exp(-max(value, 0.0)) if value < 746 else 0.0
        return wrong, min(-value, 0.0) * (1 / log(10)), copysign(0.5, value)
    unit = expm1(abs(value)) if far else abs(value)
    rare = 1 / (2 + unit)
    wrong, x = rare if value > 0 else 1 - rare, copysign(unit * rare, value)  # wrong = (1 - x) / 2
    if unit < 3e-3:  # The series is as exact, and quicker.
        logarithm = -log(2) - x * (1 + x * (1 / 2 + x * (1 / 3 + x * (1 / 4 + x * (1 / 5)))))
    else:
        logarithm = log(wrong)
    return wrong, logarithm * (1 / log(10)), x / 2


@_loop
def _climb(
    prepared: Map, starts: np.ndarray, depths: np.ndarray, order: np.ndarray, ends: np.ndarray
) -> None:
    state, start, level = (0.0, False), nan, 0
    for at in range(len(starts)):
        i = np.uint64(order[at] if len(order) else at)
        depth, before = depths[i], (nan, False)
        if starts[i] != start or depth < level:
            state, start, level = _state(starts[i], prepared[0].shape[1] - 1), starts[i], 0
        while level < depth:
            earlier, before, state = before, state, _step(prepared, state)
            level += 1
            if level < depth and _settled(before, state):
                level = depth
            elif state == earlier:  # A decreasing rule, such as NAND, ends by alternating.
                level += (depth - level) // 2 * 2
        if len(ends) > 1:
            wrong, ends[1, i], ends[2, i] = _mirrored_error(state)
            ends[0, i] = ends[3, i] = ends[4, i] = wrong
        else:
            ends[0, i] = _offset(state)


def climb(
    prepared: Map, starts: ArrayLike, depths: ArrayLike = 1, mirrored: bool = False
) -> np.ndarray:
    """Return the offsets after ``depths`` levels. Equal starts share their work.

    If ``mirrored``, the starts are those of H1, H0 is their mirror image, and the result stacks the
    fields of an `Error`. That spares the way back through the log-odds.
    """
    start, depth = np.asarray(starts, np.float64), np.asarray(depths, np.int64)
    shape = np.broadcast(start, depth).shape
    start, depth = flat(start, shape), flat(depth, shape)
    first, levels = start[:2000], depth[:2000]  # A sample tells whether sorting will pay.
    restarts = np.count_nonzero((first[1:] != first[:-1]) | (levels[1:] < levels[:-1]))
    scattered = restarts > len(first) / 8 and depth.max() > 8
    order = np.lexsort((depth, start)) if scattered else np.empty(0, np.int64)
    ends = np.empty((5 if mirrored else 1, len(start)))
    _climb(prepared, start, depth, order, ends)
    return ends.reshape((5, *shape) if mirrored else shape)


@kernel
def first_depths(
    prepared: Map, low: np.ndarray, high: np.ndarray, targets: np.ndarray, most: int
) -> np.ndarray:
    """Return the first depths whose log error meets its target. Stop with -1 at a failure."""
    found, m, base = np.full(len(targets), -1), prepared[0].shape[1] - 1, prepared[3]
    for i in range(len(targets)):
        null, other = _state(low[i], m), _state(high[i], m)
        goal = targets[i] * (1 - 1e-14) + log(2)  # A target met exactly survives rounding.
        faint = -expm1(goal)  # Two states this near the centre cannot meet it.
        for level in range(most + 1):
            if null[1] or other[1] or max(abs(null[0]), abs(other[0])) >= faint:
                alarm = -np.logaddexp(0.0, -base - _offset(null))
                miss = -np.logaddexp(0.0, base + _offset(other))
                if max(alarm, miss) <= goal and np.logaddexp(alarm, miss) <= goal:
                    found[i] = level
                    break
            before = null, other
            null, other = _step(prepared, null), _step(prepared, other)
            if _settled(before[0], null) and _settled(before[1], other):
                break
        if found[i] < 0:
            break
    return found
