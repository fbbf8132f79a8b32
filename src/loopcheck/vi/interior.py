"""A predictor-corrector interior-point method.

Each bound has a slack s and a multiplier z. Newton's method is applied to F(x) = z_lower - z_upper
and s z = mu while mu falls to zero. The iterates never touch a bound, and the number of steps
hardly grows with the size of the problem.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from loopcheck.vi.linear import PINNED, RIDGE, factorise
from loopcheck.vi.problem import Array, Point, Problem, Solver

MAX_STEPS = 120


class _Bounds:
    """Moves between one number for each variable and one for each finite bound."""

    def __init__(self, problem: Problem) -> None:
        room = problem.upper > problem.lower
        below = np.isfinite(problem.lower) & room
        self.low = slice(None) if below.all() else np.flatnonzero(below)
        self.high = np.flatnonzero(np.isfinite(problem.upper) & room)
        self.split, self.size = int(below.sum()), problem.size
        self.offset = np.concatenate([problem.lower[self.low], -problem.upper[self.high]])
        self.ridge = np.where(room, RIDGE, PINNED)
        self.fixed = np.flatnonzero(~room)

    def gather(self, x: Array) -> Array:
        return np.concatenate([x[self.low], -x[self.high]])

    def scatter(self, values: Array, upper_sign: float = -1) -> Array:
        out = np.empty(self.size) if self.split == self.size else np.zeros(self.size)
        out[self.low] = values[: self.split]
        out[self.high] += upper_sign * values[self.split :]
        return out

    def imbalance(self, point: Point, z: Array) -> Array:
        out = self.scatter(z)
        np.subtract(point.values, out, out=out)
        out[self.fixed] = 0
        return out


def interior_point(problem: Problem, start: Point) -> Iterator[Point]:
    """Yield iterates until they stop making progress."""
    bounds = _Bounds(problem)
    point = _push_inside(problem, start.x)
    if not (bounds.offset.size and point.defined):
        return
    s = bounds.gather(point.x) - bounds.offset
    z = np.maximum(bounds.gather(point.values), 0) + max(1.0, float(np.abs(point.values).mean()))
    imbalance = bounds.imbalance(point, z)
    # The imbalance may stay large only while the gap s'z leaves later steps the room to mend it.
    allowance = 10 * max(_norm(imbalance), _norm(z)) / float(s @ z)
    short = 0
    for _ in range(MAX_STEPS):
        solver = factorise(problem, point.x, bounds.scatter(z / s, 1) + bounds.ridge)
        size = _norm(imbalance)
        dx, ds, dz, step = _direction(bounds, solver, point, s, z, least_gap=3 * size / allowance)
        del solver  # its factors may be large, and the next ones can take their place
        for _ in range(30):
            if not step > 0:
                return
            trial = problem.near(point.x + step * dx)
            new_s, new_z = s + step * ds, z + step * dz
            # What F's curvature added is handed to the multipliers that are large enough to take it.
            left = bounds.imbalance(trial, new_z)
            bend = bounds.gather(left - (1 - step) * imbalance)
            share = bend / new_z
            bend *= (share > -0.7) & (share < 3)
            new_z += bend
            left = bounds.imbalance(trial, new_z)
            if _norm(left) <= max((1 - 0.01 * step) * size, allowance * float(new_s @ new_z)):
                break
            step /= 2
        else:
            return
        point, s, z, imbalance = trial, new_s, new_z, left
        del dx, ds, dz, bend, share
        yield point
        short = short + 1 if step < 0.01 else 0
        if short >= 8 or s @ z < 1e-24 * s.size:
            return


def _direction(
    bounds: _Bounds, solver: Solver, point: Point, s: Array, z: Array, least_gap: float
) -> tuple[Array, Array, Array, float]:
    """Return a direction and a step: Mehrotra's, with one of Gondzio's corrections if that step is short."""
    gap, ratio = float(s @ z), z / s

    def towards(products: Array | None) -> tuple[Array, Array, Array, float]:
        target: Any = 0.0 if products is None else products / s
        dx = solver(-point.values if products is None else bounds.scatter(target) - point.values)
        ds = bounds.gather(dx)
        dz = target - z
        dz -= ratio * ds
        return dx, ds, dz, min(1.0, 0.99 * _longest(s, ds, z, dz))

    _, ds, dz, step = towards(None)
    reached = float(gap + step * (s @ dz + ds @ z) + step**2 * (ds @ dz)) / gap
    mu = min(1.0, max(min(max(reached, 0.0), 1.0) ** 3, least_gap / gap)) * gap / s.size
    products = mu - (step if step < 0.1 else 1) * ds * dz
    _, ds, dz, step = first = towards(products)
    if not 0 < step < 0.7:
        return first
    further, mu = min(1.0, 1.5 * step + 0.2), max(mu, 1e-3 * gap / s.size)
    there = (s + further * ds) * (z + further * dz)
    second = towards(products + np.maximum(np.clip(there, 0.1 * mu, 10 * mu) - there, -10 * mu))
    return second if second[3] > 1.02 * step else first


def _norm(vector: Array) -> float:
    return float(np.linalg.norm(vector))


def _longest(s: Array, ds: Array, z: Array, dz: Array) -> float:
    """Return the longest step that keeps slacks and multipliers positive; 0 for a direction with NaN."""
    steepest = np.minimum((ds / s).min(), (dz / z).min())
    return 0.0 if np.isnan(steepest) else float(-1 / min(steepest, -1e-9))


def _push_inside(problem: Problem, x: Array) -> Point:
    for margin in (1.0, 1e-2, 1e-4, 1e-8):
        room = margin * np.minimum(np.maximum(1, 1e-3 * np.abs(x)), (problem.upper - problem.lower) / 2)
        point = problem.at(np.clip(x, problem.lower + room, problem.upper - room))
        if point.defined:
            break
    return point
