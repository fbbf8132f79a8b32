"""Newton steps that may land on the bounds: fast ones for a close start, and careful ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import numpy as np

from loopcheck.vi.linear import PINNED, RIDGE, factorise
from loopcheck.vi.problem import Array, Point, Problem


def active_set(problem: Problem, point: Point, limit: int = 12) -> Iterator[Point]:
    """Guess which variables rest on a bound and solve for the others, while that halves the violations.

    One step may fail to: a few wrong guesses among many raise the violations, and the next step mends them.
    """
    grace = True
    for _ in range(limit):
        pushed = point.x - point.values
        target = problem.clip(pushed)
        held = (pushed <= problem.lower) | (pushed >= problem.upper)
        right = np.where(held, PINNED * (target - point.x), -point.values)
        x = point.x + factorise(problem, point.x, np.where(held, PINNED, RIDGE))(right)
        if not np.isfinite(x).all():
            return
        # The ridge leaves a variable whose answer is exactly a bound a hair away from it.
        hair = 1e-7 * np.minimum(np.abs(x - point.x), 1e-2)
        x = np.where(x - problem.lower < hair, problem.lower, x)
        x = np.where(problem.upper - x < hair, problem.upper, x)
        trial = problem.near(np.where(held, target, x))
        if not trial.norm < 0.5 * point.norm:
            if not (grace and trial.norm < 100 * point.norm):
                return
            grace = False
        point = trial
        yield point


def damped(problem: Problem, point: Point, limit: int = 50) -> Iterator[Point]:
    """Newton's method on the Fischer-Burmeister equations, with a line search that allows brief rises."""
    recent = deque([_merit(problem, point)], maxlen=4)
    best, idle = recent[0], 0
    for _ in range(limit):
        trial = _damped_step(problem, point, max(recent))
        if trial is None:
            return
        point = trial
        yield point
        recent.append(_merit(problem, point))
        best, idle = (recent[-1], 0) if recent[-1] < 0.9 * best else (best, idle + 1)
        if idle >= 8:
            return


def _damped_step(problem: Problem, point: Point, ceiling: float) -> Point | None:
    value, by_x, by_f = _equations(problem, point)
    by_f = np.maximum(by_f, 1 / PINNED)
    for ridge in (RIDGE, 1e-4, 1e-2, 1.0, 1e2):
        dx = factorise(problem, point.x, by_x / by_f + ridge)(-value / by_f)
        if not np.isfinite(dx).all():
            continue
        for step in 0.5 ** np.arange(14):
            trial = problem.near(point.x + step * dx)
            if trial.defined and _merit(problem, trial) < (1 - 1e-4 * step) * ceiling:
                return trial
    return None


def _merit(problem: Problem, point: Point) -> float:
    return float(np.linalg.norm(_equations(problem, point)[0]))


def _equations(problem: Problem, point: Point) -> tuple[Array, Array, Array]:
    """Return equations that vanish exactly at solutions, and their slopes in x and in F."""
    inner, inner_x, inner_f = _soft_minimum(problem.upper - point.x, -point.values)
    value, outer_x, outer_f = _soft_minimum(point.x - problem.lower, -inner)
    return value, outer_x + outer_f * inner_x, outer_f * inner_f


def _soft_minimum(a: Array, b: Array) -> tuple[Array, Array, Array]:
    """Return a + b - |(a, b)|, which has the sign of min(a, b), and its two slopes; b if a is infinite."""
    absent = np.isinf(a)
    a = np.where(absent, 0, a)
    length = np.maximum(np.hypot(a, b), 1e-300)
    value = np.where(a + b > 0, 2 * a * b / (a + b + length), a + b - length)
    return (
        np.where(absent, b, value),
        np.where(absent, 0, 1 - a / length),
        np.where(absent, 1, 1 - b / length),
    )
