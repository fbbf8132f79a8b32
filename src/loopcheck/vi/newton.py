"""The default method: Newton-type steps, from the quickest kind to the most patient."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from loopcheck.vi.interior import interior_point
from loopcheck.vi.linear import factorise
from loopcheck.vi.problem import Array, Point, Problem
from loopcheck.vi.projection import Steps
from loopcheck.vi.semismooth import active_set, damped

CROSSOVER = 1e-2  # the residual at which the bounds in force are first guessed


def newton(problem: Problem, point: Point, warm: bool) -> Steps:
    """Yield iterates; the caller stops when one is good enough."""
    if warm:
        yield from active_set(problem, point)
    yield from _interior_then_exact(problem, point)
    for guess in problem.guesses() if problem.guesses else ():
        yield (guessed := problem.near(guess))
        yield from active_set(problem, guessed)
    yield from damped(problem, point)
    yield from _proximal(problem, point)
    for other in other_starts(problem, point.x):
        yield from _interior_then_exact(problem, other)
        yield from damped(problem, other)
    return "No step from any start led to a solution. There may be none."


def other_starts(problem: Problem, x: Array) -> Iterator[Point]:
    """Yield a fixed sequence of points at many scales at which the function is defined."""
    generator = np.random.default_rng(0)
    width = problem.upper - problem.lower
    for scale in (1.0, 10.0, 0.1, 100.0, 0.01, 1e3, 1e-4, 1e5):
        for spread in (np.ones(problem.size), generator.uniform(-2, 2, problem.size)):
            distance = scale * np.abs(spread)
            distance = distance / (1 + distance / np.maximum(width, 1e-300))
            guess = np.where(np.isfinite(problem.upper), problem.upper - distance, scale * spread)
            guess = np.where(np.isfinite(problem.lower), problem.lower + distance, guess)
            if not np.array_equal(guess, x) and (point := problem.near(guess)).defined:
                yield point


def _interior_then_exact(problem: Problem, start: Point) -> Iterator[Point]:
    point, threshold = start, CROSSOVER
    for point in interior_point(problem, start):
        yield point
        if point.residual < threshold:
            threshold = point.residual / 30
            yield from active_set(problem, point)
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
