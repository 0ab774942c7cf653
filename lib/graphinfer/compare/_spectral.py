"""Rough leading eigenvectors of a graph, as starting values for the fits."""

import numpy as np
from scipy.linalg import lapack

from graphinfer._compiled import kernel


@kernel
def neighbours(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the row pointers and column indices of a dense byte matrix."""
    n, total = len(matrix), 0
    for i in range(n):
        for j in range(n):
            total += matrix[i, j]
    indptr, indices = np.zeros(n + 1, np.uint32), np.empty(total + 1, np.uint16)
    at = np.uint64(0)
    for i in range(n):
        for j in range(n):
            indices[at] = j
            at += np.uint64(matrix[i, j])
        indptr[i + 1] = at
    return indptr, indices


def eigenpairs(
    indptr: np.ndarray, indices: np.ndarray, steps: int, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Approximate the extreme eigenpairs of the adjacency matrix, scaled on both sides.

    Eigenvalues ascend, and vectors are rows. A fixed number of Lanczos steps is enough for a
    start, and costs a fraction of a solver that insists on converging.
    """
    basis, diagonal, beside = _lanczos(indptr, indices, scale, min(steps, len(scale)))
    values, vectors, _ = lapack.dstev(diagonal, beside)
    return values, (vectors * np.where(vectors[0] < 0, -1, 1)).T @ basis


@kernel
def _dot(x: np.ndarray, y: np.ndarray) -> float:
    """Multiply in four running sums, which is quick and, unlike BLAS, rounds alike everywhere."""
    a = b = c = d = 0.0
    for quarter in range(len(x) // 4):
        i = 4 * quarter
        a, b = a + x[i] * y[i], b + x[i + 1] * y[i + 1]
        c, d = c + x[i + 2] * y[i + 2], d + x[i + 3] * y[i + 3]
    for i in range(len(x) // 4 * 4, len(x)):
        a += x[i] * y[i]
    return (a + b) + (c + d)


@kernel
def _lanczos(
    indptr: np.ndarray, indices: np.ndarray, scale: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return an orthonormal basis, and the two diagonals of the matrix in that basis."""
    n = len(scale)
    basis, diagonal, beside = np.zeros((steps, n)), np.zeros(steps), np.zeros(steps - 1)
    image, scaled = np.zeros(n), np.zeros(n)
    for step in range(steps):
        # A trace of a fixed irregular vector starts the recurrence, and restarts it if it dies.
        for i in range(n):
            turns = (i + step + 1) * (i + step + 1) * 0.6180339887498949
            image[i] += (1e-5 if step else 1.0) * (turns - np.floor(turns) - 0.4)
        for earlier in range(step - 1, -1, -1):
            overlap = _dot(image, basis[earlier])
            for i in range(n):
                image[i] -= overlap * basis[earlier, i]
        length = np.sqrt(_dot(image, image) + 1e-300)
        for i in range(n):
            basis[step, i] = image[i] / length
            scaled[i] = basis[step, i] * scale[i]
        for i in range(n):
            row, even, odd = indices[indptr[i] : indptr[i + 1]], 0.0, 0.0
            for at in range(len(row) // 2):
                even, odd = even + scaled[row[2 * at]], odd + scaled[row[2 * at + 1]]
            image[i] = (even + odd + (scaled[row[-1]] if len(row) % 2 else 0.0)) * scale[i]
        diagonal[step] = _dot(image, basis[step])
        if step:
            beside[step - 1] = _dot(image, basis[step - 1])
    return basis, diagonal, beside
