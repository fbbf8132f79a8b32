"""Run a method, and judge it by the residual alone."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from loopcheck.errors import InputError, unknown_name
from loopcheck.vi.newton import newton, other_starts
from loopcheck.vi.problem import Point, Problem
from loopcheck.vi.projection import Steps, adaptive, fixed_step
from loopcheck.vi.semismooth import active_set
from loopcheck.vi.solution import Solution

METHODS = ("newton", "projection", "fixed-step")
LIMITS = {"newton": 500, "projection": 500_000, "fixed-step": 500_000}

Progress = Callable[[int, float], None]


def solve(
    problem: Problem,
    method: str = "newton",
    *,
    start: ArrayLike | None = None,
    tolerance: float = 1e-6,
    step: float = 0.01,
    least_change: float = 0.0,
    max_iterations: int | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Solve a variational inequality on a box.

    Parameters
    ----------
    problem : Problem
        Or a model from `load`.
    method : {"newton", "projection", "fixed-step"}
        ``newton`` takes interior-point steps and ends exactly on the bounds. ``projection`` needs
        neither derivatives nor a step size. ``fixed-step`` is the modified projection method.
    start : array_like, optional
        Replaces the problem's own start. Newton's method takes it to be close, as along a sweep,
        and falls back on a cold start if it is not.
    tolerance : float
        The largest residual ``|x - clip(x - F(x))|`` that counts as converged.
    step : float
        The step of ``fixed-step``.
    least_change : float
        Ends ``fixed-step`` once no variable moves by more than this, the rule that many papers use.
        The status still depends on the residual alone.
    max_iterations : int, optional
        500 for ``newton`` and 500,000 for the others, unless given.
    progress : callable, optional
        Called with the iteration and its residual.

    Returns
    -------
    Solution
        Check its ``status``, or call ``require()``: failing to converge raises nothing.
    """
    problem = problem.problem() if hasattr(problem, "problem") else problem
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    limit = LIMITS[method] if max_iterations is None else max_iterations
    for name, value in (("tolerance", tolerance), ("step", step), ("iteration limit", limit)):
        if not 0 < value < np.inf:
            raise InputError(f"The {name} is {value:g}.", "Give a positive number.")
    if problem.size > 10_000:
        # Once glibc has freed a block this large, it reuses smaller ones instead of mapping fresh pages.
        np.empty(31 * 2**20, np.uint8)
    with np.errstate(all="ignore"):
        point = problem.near(problem.start if start is None else problem.vector(start, "start", finite=True))
        if not point.defined:
            point = next(other_starts(problem, point.x), point)
        history = [point.residual]
        if not point.defined:
            reason = "The conditions are undefined at the start and at every other point tried."
            return Solution(problem, point, method, tolerance, np.array(history), reason)
        if method == "newton":
            steps = newton(problem, point, warm=start is not None)
        elif method == "projection":
            steps = adaptive(problem, point)
        else:
            steps = fixed_step(problem, point, step, least_change)
        point, reason = _follow(steps, point, history, tolerance, limit, progress)
        if method == "newton" and not reason:
            point = _polish(problem, point, history, limit)
    return Solution(problem, point, method, tolerance, np.array(history), reason)


def _follow(
    steps: Steps, best: Point, history: list[float], tolerance: float, limit: int, progress: Progress | None
) -> tuple[Point, str]:
    """Return the best point seen and, unless it is good enough, why the search ended."""
    while best.residual > tolerance:
        if len(history) > limit:
            return best, f"The limit of {limit:,} iterations was reached."
        try:
            point = next(steps)
        except StopIteration as stop:
            return best, stop.value
        history.append(point.residual)
        if progress is not None:
            progress(len(history) - 1, point.residual)
        if point.residual <= best.residual:
            best = point
    return best, ""


def _polish(problem: Problem, point: Point, history: list[float], limit: int) -> Point:
    """Spend a step or two on putting variables exactly on their bounds and gaining the last digits."""
    steps = active_set(problem, point, limit=min(2, limit + 1 - len(history)))
    while point.residual > 1e-10 and (better := next(steps, point)).residual < point.residual:
        point = better
        history.append(point.residual)
    return point
