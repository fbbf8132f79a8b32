"""Dormand and Prince's eighth-order method, for many trajectories at once.

SciPy's own driver bounds the error averaged over a stacked system, so that one trajectory in thousands may
be far off, and it gives them all one step. These drivers use its coefficients and bound each column's error.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.integrate import DOP853

from loopcheck.errors import SolveError

Rates = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (t, u, data) -> du/dt
Stop = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (t, u, du/dt, columns)

MAX_STEPS = 50_000
TOO_FAST = (
    f"The trajectory needs more than {MAX_STEPS:,} steps: it circles very often, or an advantage is "
    "infinite somewhere on its way. Shorten `until`."
)


def _interpolant() -> np.ndarray:
    """The weight of each stage in each term of the method's dense output."""
    step, old, new = np.pad(DOP853.B, (0, 4)), np.eye(16)[0], np.eye(16)[12]
    return np.vstack([step, old - step, 2 * step - old - new, DOP853.D])


_DENSE = _interpolant()
_CLOSING = np.vstack([np.pad(DOP853.B, (0, 1)), DOP853.E5, DOP853.E3])[:, :12]


def _mix(weights: np.ndarray, k: np.ndarray) -> np.ndarray:
    count = weights.shape[-1]
    return (weights @ k[:count].reshape(count, -1)).reshape(*weights.shape[:-1], *k.shape[1:])


def _attempt(
    f: Rates, t: Any, u: np.ndarray, h: Any, k: np.ndarray, data: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Step from u, whose rates are in k[0]. Return the new state and each column's error in tolerances."""
    for stage in range(1, 12):
        inner = _mix(DOP853.A[stage, :stage], k)
        inner *= h
        inner += u
        k[stage] = f(t + DOP853.C[stage] * h, inner, data)
    change, fifth, third = _mix(_CLOSING, k) * h
    new = u + change
    k[12] = f(t + h, new, data)
    allowed = tolerance + 1e-13 * (np.abs(u) + np.abs(change))
    fifth, third = ((fifth / allowed) ** 2).max(axis=0), ((third / allowed) ** 2).max(axis=0)
    error = fifth / np.sqrt(fifth + 0.01 * third + 1e-300)
    return new, np.where(np.isnan(error), np.inf, error)


def _growth(error: np.ndarray) -> np.ndarray:
    return np.clip(0.85 * error**-0.125, 0.2, 10)


def sample(
    f: Rates, u: np.ndarray, data: np.ndarray, times: np.ndarray, steps: tuple[float, float], tolerance: float
) -> Iterator[np.ndarray]:
    """Yield the states at ``times[1:]``, in blocks shaped (time, row, column), from u at ``times[0]``.

    All columns share each step, so that interpolating is one matrix product. `steps` is (first, longest).
    """
    t, end, done = times[0], times[-1], 1
    h, longest = steps
    k = np.empty((16, *u.shape))
    k[0] = f(t, u, data)
    for count in range(MAX_STEPS):
        h = min(h, longest, end - t)
        new, errors = _attempt(f, t, u, h, k, data, tolerance)
        error = errors.max()
        if error <= 1:
            reached = end if h >= end - t else t + h
            due = int(np.searchsorted(times, reached, side="right"))
            if due > done:
                for stage, weights, c in zip((13, 14, 15), DOP853.A_EXTRA, DOP853.C_EXTRA, strict=True):
                    k[stage] = f(t + c * h, u + h * _mix(weights[:stage], k), data)
                part = (times[done:due, None] - t) / (h or 1)
                block = _mix(h * np.cumprod(np.where(np.arange(7) % 2, 1 - part, part), axis=1) @ _DENSE, k)
                block += u
                yield block
            if reached == end:
                return
            t, u, k[0], done = reached, new, k[12], due
        h *= float(_growth(error))
        if count == 2000 and (t - times[0]) * MAX_STEPS < (end - times[0]) * 20:
            break  # at this pace it would take a hundred times the limit
    raise SolveError(TOO_FAST)


def advance(
    f: Rates,
    u: np.ndarray,
    data: np.ndarray,
    span: tuple[np.ndarray, np.ndarray],
    steps: tuple[np.ndarray, np.ndarray],
    tolerance: float,
    stop: Stop | None = None,
    budget: int = MAX_STEPS,
) -> np.ndarray:
    """Take each column through its own span with its own steps, or until `stop` marks it.

    `data` has one column for each, or one for all. Columns that use up the budget of steps come back as NaN.
    """
    count = u.shape[1]
    out, columns = np.full_like(u, np.nan), np.arange(count)
    t, end, h, longest = (np.broadcast_to(a, count).astype(float) for a in (*span, *steps))
    rates = f(t, u, data)
    for _ in range(budget):
        finished = t >= end
        if stop is not None:
            finished |= stop(t, u, rates, columns)
        going = ~finished & (t + h > t) & (t < 1e200)
        if not going.all():
            out[:, columns[finished]] = u[:, finished]
            if not going.any():
                break
            columns, t, end, h, longest = (a[going] for a in (columns, t, end, h, longest))
            u, rates, data = u[:, going], rates[:, going], data if data.shape[1] == 1 else data[:, going]
        h = np.minimum(np.minimum(h, longest), end - t)
        k = np.empty((13, *u.shape))
        k[0] = rates
        new, error = _attempt(f, t, u, h, k, data, tolerance)
        good = error <= 1
        t = np.where(good, np.where(h >= end - t, end, t + h), t)
        u, rates, h = np.where(good, new, u), np.where(good, k[12], rates), h * _growth(error)
    return out
