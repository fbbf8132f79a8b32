"""The centre of gravity: one facility, anywhere in the plane, at the least transport cost."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from loopcheck.errors import InputError, SolveError
from loopcheck.location.stating.values import Array, matrix, numbers

STEPS = 10_000


@dataclass(frozen=True, eq=False)
class Centre:
    """The point with the least weighted sum of distances.

    Attributes
    ----------
    point : tuple of float
    cost : float
        The sum of weight x distance.
    on_point : int or None
        The index of the demand point that the centre lies on, if any.
    residual : float
        The net pull on the centre as a share of the total weight; 0 at the optimum.
    path : ndarray
        A row ``x, y, cost`` for each iterate. The first is the start.
    """

    point: tuple[float, float]
    cost: float
    on_point: int | None
    residual: float
    path: Array = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """Return the iterates, with columns ``step, x, y, cost``."""
        return pd.DataFrame(self.path, columns=["x", "y", "cost"]).rename_axis("step").reset_index()


def centre_of_gravity(
    points: ArrayLike, weights: ArrayLike = 1.0, *, start: ArrayLike | None = None, tolerance: float = 1e-8
) -> Centre:
    """Minimise the sum of weight x straight-line distance (the Weber problem).

    Each step moves to the mean of the points weighted by weight / distance (Weiszfeld's iteration). That
    divides by zero on a demand point and crawls towards one. So the nearest demand point is tested at each
    step: it is the optimum exactly when the pull of all the others is no more than its own weight. After 100
    steps, Newton steps are taken where they do better.

    Parameters
    ----------
    points : array_like, shape (n, 2)
    weights : array_like, shape (n,)
        Amount x freight rate of each point.
    start : array_like, optional
        By default the weighted mean of the points, which is the centre of gravity before any iteration.
    tolerance : float
        The greatest `Centre.residual` that counts as converged.

    Raises
    ------
    SolveError
        If the iteration does not converge.
    """
    xy = matrix(points, complaint := "The points must be rows of two finite coordinates.")
    if xy.shape[1] != 2:
        raise InputError(complaint)
    weight = numbers(weights, len(xy), "A weight")
    if not weight.sum() > 0:
        raise InputError("No point has a weight above 0.")
    origin = weight @ xy / weight.sum()
    local = xy - origin  # map coordinates in the millions would cost digits
    here = np.zeros(2) if start is None else numbers(start, 2, "start", signed=True) - origin
    path = [here]
    for step in range(STEPS):
        nearest = int(np.argmin(np.where(weight > 0, np.hypot(*(local - here).T), np.inf)))
        on_point = _step(local, weight, local[nearest])[1] <= tolerance
        if on_point and (here != local[nearest]).any():
            path.append(here := local[nearest])
        after, residual = _step(local, weight, here)
        if residual <= tolerance:
            rows = np.array([[*(p + origin), _cost(local, weight, p)] for p in path])
            x, y = (xy[nearest] if on_point else here + origin).tolist()
            return Centre((x, y), float(rows[-1, 2]), nearest if on_point else None, residual, rows)
        path.append(here := after if step < 100 else _hasten(local, weight, after, local[nearest]))
    raise SolveError(f"The centre of gravity did not converge in {STEPS:,} steps.")


def _cost(xy: Array, weight: Array, here: Array) -> float:
    return float(weight @ np.hypot(*(xy - here).T))


def _step(xy: Array, weight: Array, here: Array) -> tuple[Array, float]:
    """Return the next iterate and the net pull here. The weight of a point underfoot holds back the rest."""
    distance = np.hypot(*(xy - here).T)
    away = distance > 0
    ratio = weight[away] / distance[away]
    pull = ratio @ (xy[away] - here)
    net = max(float(np.hypot(*pull) - weight[~away].sum()), 0.0)
    return (here + pull / np.hypot(*pull) * net / ratio.sum() if net else here), net / float(weight.sum())


def _hasten(xy: Array, weight: Array, here: Array, nearest: Array) -> Array:
    """Return the best of `here`, a step off the nearest point, and some damped Newton steps."""
    distance = np.hypot(*(xy - here).T)
    away = distance > 0
    unit = (xy[away] - here) / distance[away, None]
    ratio = weight[away] / distance[away]
    hessian = ratio.sum() * np.eye(2) - (unit.T * ratio) @ unit
    newton = np.linalg.lstsq(hessian, weight[away] @ unit)[0]
    trials = [*(here + newton / 2**k for k in range(20)), here, _step(xy, weight, nearest)[0]]
    costs = np.array([_cost(xy, weight, trial) for trial in trials])
    tied = [trial for trial, cost in zip(trials, costs, strict=True) if cost <= costs.min() * (1 + 1e-15)]
    return min(tied, key=lambda trial: _step(xy, weight, trial)[1])
