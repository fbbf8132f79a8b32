"""The linear algebra of Newton's method, on a stack of small matrices that may be singular."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from loopcheck.agents.stages.calculus import Array, Mask

RIDGE = 1e-13
BENT = 1e-6  # a smaller response to a reward, in a mover's own units, is rounding


def _solved(matrices: Array, right: Array) -> Array:
    for ridge in (RIDGE, 37 * RIDGE):
        try:
            return np.asarray(np.linalg.solve(matrices + ridge * np.eye(right.shape[1]), right), float)
        except np.linalg.LinAlgError:
            continue
    return np.linalg.pinv(matrices) @ right


def _steps(jacobian: Array, values: Array, held: Mask) -> tuple[Array, Mask]:
    """Like `step`, for several columns of values."""
    matrices = np.where(held[:, :, None] | held[:, None, :], np.eye(held.shape[1]), jacobian)
    rows = np.abs(matrices).max(axis=2, keepdims=True)
    rows[rows == 0] = 1
    matrices /= rows
    units = np.abs(matrices).max(axis=1, keepdims=True)
    units[units == 0] = 1
    matrices /= units
    right = np.where(held[..., None], 0, -values / rows)
    change, size = _solved(matrices, right), np.abs(right).max(axis=1)
    singular = ~(np.abs(change).max(axis=1) <= 1e8 * size)
    if (some := singular.any(axis=1)).any():
        turned = matrices[some].transpose(0, 2, 1)
        least = _solved(turned @ matrices[some], turned @ right[some])
        fits = singular[some] & (
            np.abs(matrices[some] @ least - right[some]).max(axis=1) <= 1e-4 * size[some]
        )
        change[some] = np.where(fits[:, None], least, change[some])
        singular[some] &= ~fits
    return np.where(held[..., None], 0, change / units.transpose(0, 2, 1)), singular


def step(jacobian: Array, values: Array, held: Mask) -> tuple[Array, Mask]:
    """Return Newton's step with some unknowns held, and mark where the equations have no solution.

    There the step is very long and goes the way that the conditions push, as up a linear objective.
    """
    change, singular = _steps(jacobian, values[..., None], held)
    return change[..., 0], singular[:, 0]


def _rewards(values: Array, places: NDArray[np.intp], units: Array) -> Array:
    return -np.eye(values.shape[1])[:, places] / units[:, None]


def _bends(responses: Array, places: NDArray[np.intp], units: Array) -> tuple[Array, Array]:
    own = np.nan_to_num(responses[:, places] / units[..., None], posinf=0, neginf=0)
    return np.linalg.eigh((own + own.transpose(0, 2, 1)) / 2)


def bends(jacobian: Array, held: Mask, places: NDArray[np.intp], units: Array) -> tuple[Array, Array, Mask]:
    """Return the eigenvalues and vectors of how a mover's choices answer small rewards, and mark the flat.

    A reward for a choice moves a peak towards it, along whatever binds, and a saddle away from it.
    """
    responses, singular = _steps(jacobian, _rewards(held, places, units), held)
    return *_bends(responses, places, units), singular.any(axis=1)


def uphill(
    jacobian: Array, values: Array, held: Mask, places: NDArray[np.intp], units: Array
) -> tuple[Array, Mask]:
    """Like `step`, but turned round and doubled along each way in which the mover's objective curves up."""
    right = np.concatenate([values[..., None], _rewards(values, places, units)], axis=2)
    changes, singular = _steps(jacobian, right, held)
    change, responses = changes[..., 0], changes[..., 1:]
    sizes, ways = _bends(responses, places, units)
    flat: Mask = singular.any(axis=1)
    wrong = (sizes < -BENT * np.abs(sizes).max(axis=1, keepdims=True, initial=1)) & ~flat[:, None]
    along = np.einsum("nij,ni->nj", ways, change[:, places] / units)
    rewards = np.einsum("nij,nj->ni", ways, np.where(wrong, -3 * along / sizes, 0))
    return change + np.einsum("nij,nj->ni", responses, rewards), singular[:, 0]
