"""The default method: Newton-type steps, from the quickest kind to the most patient.

1. Active-set steps guess which variables rest on a bound and solve for the others. This is Newton's method
   on the natural residual (Hintermüller, Ito and Kunisch, SIAM J. Optim. 13, 2002).
2. Interior-point steps give each bound a slack s and a multiplier z, and follow F(x) = z_lower - z_upper and
   s z = mu while mu falls to zero (Mehrotra, SIAM J. Optim. 2, 1992). Their number hardly grows with size.
3. Damped steps on the Fischer-Burmeister equations (De Luca, Facchinei and Kanzow, Math. Program. 75, 1996).
4. Proximal steps, and other starts.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from loopcheck.solvers.problem import PINNED, RIDGE, Array, Point, Problem, Solver, Steps, factorise

CROSSOVER = 1e-2  # the residual at which the bounds in force are first guessed
MAX_STEPS = 120
LARGE = 1000  # bounds, past which one in a hundred may be held back so that the others can go further
KEPT = 0.05  # the least share of a slack or a multiplier that one step leaves


def newton(problem: Problem, point: Point, warm: bool) -> Steps:
    """Yield iterates, found in standard units; the caller stops when one is good enough."""
    yield from map(problem.from_standard, _attempts(problem.standard, problem.to_standard(point), warm))
    return "No step from any start led to a solution. There may be none."


def _attempts(problem: Problem, point: Point, warm: bool) -> Iterator[Point]:
    if warm:
        yield from active_steps(problem, point)
    yield from _interior_then_exact(problem, point)
    for guess in problem.guesses() if problem.guesses else ():
        yield (guessed := problem.near(guess))
        yield from active_steps(problem, guessed)
    yield from damped(problem, point)
    yield from _proximal(problem, point)
    for other in other_starts(problem, point.x):
        yield from _interior_then_exact(problem, other)
        yield from damped(problem, other)


def other_starts(problem: Problem, x: Array) -> Iterator[Point]:
    """Yield a fixed sequence of points at many scales at which the function is defined."""
    generator = np.random.default_rng(0)
    width = problem.upper - problem.lower
    for scale in (1.0, 10.0, 0.1, 100.0, 0.01, 1e3, 1e-4, 1e5):
        for pattern in (np.ones(problem.size), generator.uniform(-2, 2, problem.size)):
            spread = scale * pattern * problem.units.variables
            distance = np.abs(spread)
            distance = distance / (1 + distance / np.maximum(width, 1e-300))
            guess = np.where(np.isfinite(problem.upper), problem.upper - distance, spread)
            guess = np.where(np.isfinite(problem.lower), problem.lower + distance, guess)
            if not np.array_equal(guess, x) and (point := problem.near(guess)).defined:
                yield point


def _interior_then_exact(problem: Problem, start: Point) -> Iterator[Point]:
    point, threshold = start, CROSSOVER
    for point in interior_point(problem, start):
        yield point
        if point.residual < threshold:
            threshold = point.residual / 30
            yield from active_steps(problem, point)
    if point is not start:
        yield from damped(problem, point, limit=15)


def _proximal(problem: Problem, point: Point) -> Iterator[Point]:
    """Solve F(x) + weight (x - centre), which is monotone for a large weight, and move the centre there.

    This follows the flow dx/dt = -F(x), so it climbs out of the dips in the residual that trap a line search.
    """
    weight = 1.0
    for _ in range(40):
        anchored = _anchored(problem, point.x, weight)
        first = anchored.at(point.x)
        for count, inner in enumerate(damped(anchored, first, limit=10)):
            if inner.norm < 0.05 * first.norm:
                point, weight = problem.at(inner.x), weight / (3 if count < 3 else 1.2)
                yield point
                break
        else:
            weight *= 8
        if weight > 1e9 or np.abs(point.x).max() > 1e12:
            return


def _anchored(problem: Problem, centre: Array, weight: float) -> Problem:
    return Problem(
        lambda x: problem.at(x).values + weight * (x - centre),
        centre,
        problem.lower,
        problem.upper,
        factorise=lambda x, shift: factorise(problem, x, shift + weight),
    )


def active_step(problem: Problem, point: Point, ridge: Array | float = RIDGE) -> Point:
    """Guess which variables rest on a bound, and take a Newton step in the others."""
    pushed = point.x - point.values
    target = problem.clip(pushed)
    held = (pushed <= problem.lower) | (pushed >= problem.upper)
    right = np.where(held, PINNED * (target - point.x), -point.values)
    x = point.x + factorise(problem, point.x, np.where(held, PINNED, ridge))(right)
    if not np.isfinite(x).all():
        return replace(point, residual=np.inf)
    # The ridge leaves a variable whose answer is exactly a bound a hair away from it.
    hair = 1e-7 * np.minimum(np.abs(x - point.x), 1e-2)
    x = np.where(x - problem.lower < hair, problem.lower, x)
    x = np.where(problem.upper - x < hair, problem.upper, x)
    return problem.near(np.where(held, target, x))


def active_steps(problem: Problem, point: Point, limit: int = 12) -> Iterator[Point]:
    """Take active-set steps while they halve the violations.

    One step may fail to: a few wrong guesses among many raise the violations, and the next step mends them.
    """
    grace = True
    for _ in range(limit):
        trial = active_step(problem, point)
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
        for step in (1, 0.5, 0.25, 0.1, 0.03, 0.01, 1e-3, 1e-4):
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
    allowance = 100 * max(_norm(imbalance), _norm(z)) / float(s @ z)
    short = 0
    for _ in range(MAX_STEPS):
        solver = factorise(problem, point.x, bounds.scatter(z / s, 1) + bounds.ridge)
        size = _norm(imbalance)
        dx, of_s, of_z, step = _direction(bounds, solver, point, s, z, least_gap=3 * size / allowance)
        del solver  # its factors may be large, and the next ones can take their place
        for _ in range(30):
            if not step > 0:
                return
            new_s, new_z = s * np.maximum(1 + step * of_s, KEPT), z * np.maximum(1 + step * of_z, KEPT)
            x = point.x + step * dx
            if step * of_s.min() < KEPT - 1:
                x += bounds.scatter(s * np.maximum(KEPT - 1 - step * of_s, 0))
            trial = problem.near(x)
            # What F's curvature added is handed to the multipliers that are large enough to take it.
            left = bounds.imbalance(trial, new_z)
            excess = bounds.gather(left - (1 - step) * imbalance)
            share = excess / new_z
            excess *= (share > -0.7) & (share < 3)
            new_z += excess
            left = bounds.imbalance(trial, new_z)
            if _norm(left) <= max((1 - 0.01 * step) * size, allowance * float(new_s @ new_z)):
                break
            step /= 2
        else:
            return
        point, s, z, imbalance = trial, new_s, new_z, left
        del dx, of_s, of_z, excess, share
        yield point
        short = short + 1 if step < 0.01 else 0
        if short >= 8 or s @ z < 1e-24 * s.size:
            return


def _direction(
    bounds: _Bounds, solver: Solver, point: Point, s: Array, z: Array, least_gap: float
) -> tuple[Array, Array, Array, float]:
    """Return a direction and a step: Mehrotra's, with one of Gondzio's corrections if that step is short.

    The direction is the change in x, then those in the slacks and the multipliers as shares of themselves.
    """
    products = s * z
    gap = float(products.sum())

    def towards(target: Array | None) -> tuple[Array, Array, Array, float]:
        """Aim at these shares of today's products, or else at zero."""
        dx = solver(-point.values if target is None else bounds.scatter(z * target) - point.values)
        of_s = bounds.gather(dx) / s
        of_z = -1 - of_s if target is None else target - 1 - of_s
        return dx, of_s, of_z, min(1.0, 0.99 * _longest(np.minimum(of_s, of_z)))

    _, of_s, of_z, step = towards(None)
    both = of_s * of_z
    reached = 1 - step + step**2 * float(products @ both) / gap
    mu = min(1.0, max(min(max(reached, 0.0), 1.0) ** 3, least_gap / gap)) * gap / s.size
    target = mu / products - step * both
    _, of_s, of_z, step = first = towards(target)
    if not 0 < step < 0.7:
        return first
    further, mu = min(1.0, 1.5 * step + 0.2), max(mu, 1e-3 * gap / s.size)
    there = products * (1 + further * of_s) * (1 + further * of_z)
    second = towards(target + np.maximum(np.clip(there, 0.1 * mu, 10 * mu) - there, -10 * mu) / products)
    return second if second[3] > 1.02 * step else first


def _norm(vector: Array) -> float:
    return float(np.linalg.norm(vector))


def _longest(steepest: Array) -> float:
    """Return the longest step that these relative changes allow; 0 for a direction with NaN.

    In a large problem a few would block every step. They are left out here, and held back one by one.
    """
    if np.isnan(least := steepest.min()):
        return 0.0
    if steepest.size > LARGE and least < -0.99:
        sample = steepest[:: 1 + steepest.size // (10 * LARGE)]
        spared = sample.size // 100
        least = min(np.partition(sample, spared)[spared], -0.99, least / 20)
    return float(-1 / min(least, -1e-9))


def _push_inside(problem: Problem, x: Array) -> Point:
    for margin in (1.0, 1e-2, 1e-4, 1e-8):
        room = margin * np.minimum(np.maximum(1, 1e-3 * np.abs(x)), (problem.upper - problem.lower) / 2)
        point = problem.at(np.clip(x, problem.lower + room, problem.upper - room))
        if point.defined:
            break
    return point
