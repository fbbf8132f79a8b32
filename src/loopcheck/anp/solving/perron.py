"""The positive eigenvector of a matrix that is non-negative and irreducible."""

import numpy as np

from loopcheck.errors import SolveError

TOLERANCE = 1e-12


def perron(matrix: np.ndarray, start: np.ndarray | None = None) -> tuple[float, np.ndarray]:
    """Return the largest eigenvalue and its eigenvector, which sums to 1.

    This is Noda's inverse iteration. For any positive v, the least and greatest of (Av)/v enclose the
    eigenvalue, so it stops on a proof. Each step is rescaled by v, which keeps tiny entries accurate.
    """
    size = len(matrix)
    if size == 1:
        return float(matrix[0, 0]), np.ones(1)
    vector = np.ones(size) if start is None else start
    with np.errstate(all="ignore"):
        for _ in range(500):
            scaled = matrix * vector / vector[:, None]
            ratios = scaled.sum(axis=1)
            low, high = ratios.min(), ratios.max()
            if not np.isfinite(high):
                break
            vector = vector * np.linalg.solve(high * (1 + 1e-13) * np.eye(size) - scaled, np.ones(size))
            vector /= vector.sum()
            if high - low <= TOLERANCE * high:  # the step just taken sharpens a loosely coupled matrix
                return float(low + high) / 2, vector
    raise SolveError("The eigenvector did not converge: the entries span too many orders of magnitude.")


def completed(judged: np.ndarray) -> np.ndarray:
    """Return Harker's matrix, in which a pair not judged (NaN) acts as the ratio of the final weights."""
    missing = np.isnan(judged)
    return np.where(missing, 0, judged) + np.diag(missing.sum(axis=1))


def priority_vector(judged: np.ndarray, start: np.ndarray | None = None) -> tuple[float, np.ndarray]:
    """Return lambda_max and the weights of a comparison matrix in which NaN is a pair not judged."""
    if start is None:  # the least-squares fit to the logarithms is close, and exact if consistent
        known = ~np.isnan(judged)
        laplacian = np.diag(known.sum(axis=1)) - known
        fit = np.linalg.solve(laplacian + 1.0, np.nansum(np.log(judged), axis=1))
        start = np.exp(fit - fit.max())
    return perron(completed(judged), start)
