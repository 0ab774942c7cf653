"""Maximum-likelihood positions of a graph's nodes, in the Euclidean or the hyperbolic plane.

The log-odds of a tie are an intercept less the distance. Positions are complex numbers: points of
the plane, or of the Poincare disc. The loops over pairs use single precision, a polynomial for
the exponential and sums of integers. So they run on vector units, and yet round alike everywhere.
"""

import numpy as np

from graphinfer._compiled import kernel
from graphinfer.compare._spectral import eigenpairs, neighbours

F = np.float32
UNIT = 65536
#: The precision of a weak normal prior on distance from the origin, without which a node that
#: has no ties would leave for infinity.
RIDGE = 0.1
MAX_RADIUS = 12.0
SWEEPS = 40
FAR = F(30)


def _start(matrix: np.ndarray, intercept: float, hyperbolic: bool) -> np.ndarray:
    """Guess positions from the two leading contrasts of the normalised adjacency matrix."""
    indptr, indices = neighbours(matrix)
    degrees = np.diff(indptr).astype(float)
    scale = 1 / np.sqrt(degrees + degrees.mean() / 4 + 1e-3)
    vectors = eigenpairs(indptr, indices, 24, scale)[1]
    z = (vectors[-2] + 1j * vectors[-3]) * scale + 1e-5 * np.exp(2.4j * np.arange(len(matrix)))
    if hyperbolic:
        share = (degrees + 1) / len(matrix)
        radius = np.clip(intercept / 2 + np.log(1.3 * share.mean() / share**2), 0.5, MAX_RADIUS)
        return (np.tanh(radius / 2) * z / np.abs(z)).astype(np.complex64).astype(complex)
    return (2.5 * z / z.std()).astype(np.complex64).astype(complex)


@kernel(inline="always")
def _exp(x: np.float32) -> np.float32:
    """Return exp(x) for x from -30 to 30, to about four digits where x is below 5 in size."""
    t = x * F(1 / 32)
    t = F(1) + t * (F(1) + t * (F(1 / 2) + t * (F(1 / 6) + t * F(1 / 24))))
    t = t * t
    t = t * t
    t = t * t
    t = t * t
    return t * t


@kernel(inline="always")
def _add(total: np.int32, term: np.float32) -> np.int32:
    return np.int32(total + np.int32(term))


@kernel(inline="always")
def _place(nodes: np.ndarray, i: int, z: complex) -> None:
    nodes[0, i], nodes[1, i] = z.real, z.imag
    nodes[2, i] = 1 / (1 - z.real**2 - z.imag**2)


@kernel
def _coordinates(z: np.ndarray) -> np.ndarray:
    """Return the rows x, y and 1 / (1 - x^2 - y^2), the last of which serves only in the disc."""
    nodes = np.empty((3, len(z)), np.float32)
    for i in range(len(z)):
        _place(nodes, i, z[i])
    return nodes


@kernel
def chances(z: np.ndarray, intercept: float, hyperbolic: bool) -> np.ndarray:
    """Return the chance of a tie between each two positions."""
    nodes, odds = _coordinates(z), F(np.exp(-intercept))
    x, y, stretch = nodes[0], nodes[1], nodes[2]
    found = np.empty((len(z), len(z)), np.float32)
    for i in range(len(z)):
        xi, yi, si, row = x[i], y[i], stretch[i], found[i]
        for j in range(len(z)):
            square = (xi - x[j]) * (xi - x[j]) + (yi - y[j]) * (yi - y[j])
            row[j] = F(2) * square * si * stretch[j] if hyperbolic else min(np.sqrt(square), FAR)
        for j in range(len(z)):
            gap = row[j]  # In the disc, cosh(distance) - 1; in the plane, the distance.
            far = F(1) + gap + np.sqrt(gap * (gap + F(2))) if hyperbolic else _exp(gap)
            row[j] = F(1) / (F(1) + far * odds)
    return found


@kernel
def kernel_sums(
    points: np.ndarray, z: np.ndarray, bandwidth: float, hyperbolic: bool
) -> np.ndarray:
    """Return, at each point, the sum over centres ``z`` of `Plane.kernel`, not yet normalised."""
    grid, nodes = _coordinates(points), _coordinates(z)
    x, y, stretch = grid[0], grid[1], grid[2]
    total, exponent = np.zeros(len(points), np.float32), np.empty(len(points), np.float32)
    rate = F(-0.5 / bandwidth**2)
    for i in range(len(z)):
        xi, yi, si = nodes[0, i], nodes[1, i], nodes[2, i]
        for j in range(len(points)):
            square = (xi - x[j]) * (xi - x[j]) + (yi - y[j]) * (yi - y[j])
            chord = F(4) * square * si * stretch[j] if hyperbolic else square  # Squared.
            exponent[j] = max(rate * chord, -FAR)
        for j in range(len(points)):
            total[j] += _exp(exponent[j])
    return total


@kernel
def _score(
    row: np.ndarray,
    nodes: np.ndarray,
    i: int,
    odds: np.float32,
    blur: np.float32,
    hyperbolic: bool,
    work: np.ndarray,
) -> tuple[float, float, float, float, float, float, float]:
    """Return the score and information for node i's position, and its share of the intercept's.

    ``odds`` is exp(-intercept). Short loops that pass their results through ``work`` are faster
    than one long one, in which each operation waits for the last.
    """
    x, y, stretch = nodes[0], nodes[1], nodes[2]
    xi, yi, si = x[i], y[i], stretch[i]
    east, north, far = work[0], work[1], work[2]  # The gradient of the distance, and exp(distance).
    if hyperbolic:
        for j in range(len(row)):
            dx, dy = xi - x[j], yi - y[j]
            square = dx * dx + dy * dy
            far[j] = F(2) * square * si * stretch[j] + blur  # cosh(distance) - 1
            east[j], north[j] = dx + square * si * xi, dy + square * si * yi
        for j in range(len(row)):
            sinh = np.sqrt(far[j] * (far[j] + F(2)))
            scale = F(2) * stretch[j] / sinh
            east[j], north[j], far[j] = east[j] * scale, north[j] * scale, F(1) + far[j] + sinh
    else:
        for j in range(len(row)):
            dx, dy = xi - x[j], yi - y[j]
            apart = np.sqrt(dx * dx + dy * dy + F(0.04))  # Rounds off the kink where two meet.
            east[j], north[j], far[j] = dx * (F(1) / apart), dy * (F(1) / apart), min(apart, FAR)
        for j in range(len(row)):
            far[j] = _exp(far[j])
    for j in range(len(row)):
        far[j] = F(1) / (F(1) + far[j] * odds)
    gx = gy = hxx = hxy = hyy = excess = information = np.int32(0)
    for j in range(len(row)):
        p, ex, ey = far[j], east[j], north[j]
        residual, weight = (p - F(row[j])) * F(UNIT), p * (F(1) - p) * F(UNIT)
        gx, gy = _add(gx, residual * ex), _add(gy, residual * ey)
        hxx, hxy = _add(hxx, weight * ex * ex), _add(hxy, weight * ex * ey)
        hyy = _add(hyy, weight * ey * ey)
        excess, information = _add(excess, residual), _add(information, weight)
    own = 1 / (1 + 1.2214 * odds)  # The loop paired node i with itself, at distance 0.2.
    return (
        gx / UNIT,
        gy / UNIT,
        hxx / UNIT,
        hxy / UNIT,
        hyy / UNIT,
        excess / UNIT - own,
        information / UNIT,
    )


@kernel
def climb(
    matrix: np.ndarray, z: np.ndarray, intercept: float, hyperbolic: bool, free: bool
) -> float:
    """Improve positions ``z`` in place by Fisher scoring, node by node, and return the intercept.

    In the disc, nodes crowd along the rim, and one that should pass another is stopped by their
    repulsion. So short distances are blurred at first, and come into focus over the sweeps.
    """
    n = len(z)
    nodes, work = _coordinates(z), np.empty((3, n), np.float32)
    rim = np.tanh(MAX_RADIUS / 2)
    for sweep in range(SWEEPS):
        haze = max(0.0, 1 - sweep / (0.8 * SWEEPS)) ** 2 if hyperbolic else 0.0
        odds, blur = F(np.exp(-intercept)), F(0.02 + haze * np.exp(intercept) / 2)
        pace = 0.7 if sweep >= SWEEPS - 3 else 1.6 if hyperbolic else 1.0
        excess, information, moved = 0.0, 1.0, 0.0
        for i in range(n):
            found = _score(matrix[i], nodes, i, odds, blur, hyperbolic, work)
            gx, gy, hxx, hxy, hyy, extra, weight = found
            excess, information = excess + extra, information + weight
            size = np.sqrt(z[i].real ** 2 + z[i].imag ** 2) + 1e-12
            pull = RIDGE * (F(2 * np.arctanh(size)) / size if hyperbolic else 1.0)
            gx, gy = gx - pull * z[i].real, gy - pull * z[i].imag
            hxx, hyy = hxx + 0.5, hyy + 0.5
            step = complex(hyy * gx - hxy * gy, hxx * gy - hxy * gx) * (pace / (hxx * hyy - hxy**2))
            length = np.sqrt(step.real**2 + step.imag**2)
            step, moved = step / max(1.0, length), moved + length
            if hyperbolic:
                z[i] = (z[i] + step / 2) / (1 + z[i].conjugate() * step / 2)
                z[i] /= max(1.0, np.sqrt(z[i].real ** 2 + z[i].imag ** 2) / rim)
            else:
                z[i] += step
            _place(nodes, i, z[i])
        if haze == 0 and free:
            intercept = min(max(intercept - min(max(excess / information, -1), 1), -10), 20)
        elif haze == 0 and moved < 0.015 * n:
            break
    return intercept


def embed(matrix: np.ndarray, intercept: float, hyperbolic: bool) -> np.ndarray:
    """Return the positions of highest penalised likelihood, for a given intercept."""
    z = _start(matrix, intercept, hyperbolic)
    climb(matrix, z, intercept, hyperbolic, False)
    return z


def fit_intercept(matrix: np.ndarray, hyperbolic: bool) -> float:
    """Estimate the intercept along with the positions.

    In the disc it is barely identified: adding 2c to it and c to every radius changes little. The
    search starts where a node tied to all the others would lie near the centre.
    """
    density = (np.count_nonzero(matrix) + 1) / matrix.size
    intercept = round(3 - 2 * np.log(1.3 * density), 4) if hyperbolic else 1.0
    return climb(matrix, _start(matrix, intercept, hyperbolic), intercept, hyperbolic, True)
