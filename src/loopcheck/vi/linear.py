"""The one linear system behind every Newton-type step: (J + diag(shift)) v = b."""

from __future__ import annotations

from typing import Any

import numpy as np

from loopcheck.errors import InputError
from loopcheck.vi.problem import Array, Problem, Solver

PINNED = 1e30  # the shift that holds a variable still
RIDGE = 1e-9  # the shift that makes a singular Jacobian invertible
MAX_DIFFERENCED = 5000
MAX_REFACTORED = 600  # up to this order, factorising for each solve costs less than importing SciPy


def jacobian(problem: Problem, x: Array) -> Any:
    """Return the Jacobian just inside the box, where it exists even for sqrt and log."""
    x = problem.inside(x)
    if problem.jacobian is None:
        return _differences(problem, x)
    with np.errstate(all="ignore"):
        matrix = problem.jacobian(x)
    if not hasattr(matrix, "tocsc"):
        matrix = np.atleast_2d(np.asarray(matrix, dtype=float))
    if matrix.shape != (problem.size, problem.size):
        raise InputError(f"The Jacobian has shape {matrix.shape} for {problem.size} variables.")
    return matrix


def factorise(problem: Problem, x: Array, shift: Array) -> Solver:
    """Return a solver of the shifted system; it gives NaN if the system is singular."""
    try:
        if problem.factorise is not None:
            solver = problem.factorise(problem.inside(x), shift)
        elif isinstance(matrix := jacobian(problem, x), np.ndarray):
            solver = dense_solver(matrix + np.diag(shift))
        else:
            solver = sparse_solver(matrix, shift)
    except np.linalg.LinAlgError:
        return lambda right: np.full_like(right, np.nan)

    def solve(right: Array) -> Array:
        try:
            return solver(right)
        except np.linalg.LinAlgError:
            return np.full_like(right, np.nan)

    return solve


def dense_solver(matrix: Array) -> Solver:
    """Return a solver that scales the rows first, so that pinned variables cannot spoil the pivots."""
    scale = 1 / np.abs(matrix).max(axis=1)
    scaled = matrix * scale[:, None]
    if len(matrix) > MAX_REFACTORED:
        from scipy.linalg import lapack

        factors, pivots, _ = lapack.dgetrf(scaled)
        return lambda right: lapack.dgetrs(factors, pivots, right * scale)[0]
    return lambda right: np.linalg.solve(scaled, right * scale).astype(float, copy=False)


def sparse_solver(matrix: Any, shift: Array | float = 0.0) -> Solver:
    """Return a solver for a sparse matrix with `shift` added to its diagonal."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    shifted = sparse.csr_array(matrix) + sparse.diags_array(np.full(matrix.shape[0], shift))
    scale = 1 / abs(shifted).max(axis=1).toarray().ravel()
    try:
        factors = splu((sparse.diags_array(scale) @ shifted).tocsc())
    except RuntimeError as error:
        raise np.linalg.LinAlgError(str(error)) from error
    return lambda right: factors.solve(right * scale)


def _differences(problem: Problem, x: Array) -> Array:
    if problem.size > MAX_DIFFERENCED:
        raise InputError(
            f"Finite differences are limited to {MAX_DIFFERENCED:,} variables; there are {problem.size:,}.",
            "Give a sparse jacobian, or use the projection method.",
        )
    base = problem.at(x).values
    steps = 1.5e-8 * np.maximum(1, np.abs(x))
    steps = np.where(problem.upper - x >= np.minimum(steps, x - problem.lower), steps, -steps)
    targets = problem.clip(x + steps)
    matrix = np.zeros((problem.size, problem.size))
    for i in np.flatnonzero(targets != x):
        moved = x.copy()
        moved[i] = targets[i]
        matrix[:, i] = (problem.at(moved).values - base) / (targets[i] - x[i])
    return matrix
