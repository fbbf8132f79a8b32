"""What less nuisance costs."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from loopcheck.errors import InputError, SolveError
from loopcheck.location.checking.plan import Frontier, Plan
from loopcheck.location.solving.diagnosis import measuring
from loopcheck.location.solving.model import Clock
from loopcheck.location.solving.solver import GAP, TIME_LIMIT, solve
from loopcheck.location.stating.parts import whole
from loopcheck.location.stating.problem import Problem

MOST_POINTS = 200


def check_points(points: int) -> None:
    if not 2 <= whole(points, "The number of points") <= MOST_POINTS:
        raise InputError(f"The number of points is {points}.", f"Ask for 2 to {MOST_POINTS}.")


def least_nuisance(problem: Problem, *, time_limit: float = TIME_LIMIT) -> float:
    """Return the least nuisance of any plan, whatever it costs.

    Raises
    ------
    SolveError
        If there is no plan, or the time runs out.
    """
    plan = solve(measuring(problem), gap=0, time_limit=time_limit)
    if plan.require() and plan.status != "optimal":
        raise SolveError("The time ran out before the least nuisance was proven. Allow more.")
    return plan.require().nuisance


def frontier(
    problem: Problem,
    caps: Iterable[float] | None = None,
    *,
    points: int = 9,
    gap: float = GAP,
    time_limit: float = TIME_LIMIT,
) -> Frontier:
    """Trace cost against nuisance, by solving under one cap after another.

    Parameters
    ----------
    problem : Problem
        Its own cap is set aside.
    caps : list of float, optional
        By default `points` caps, evenly spaced from the least nuisance to that of the cheapest plan. If those
        two are the same, there is one.
    points : int
    gap : float
    time_limit : float
        Seconds for all the solves together.

    Raises
    ------
    SolveError
        If no caps are given and no plan is found even without one.
    """
    clock, known = Clock.after(time_limit), {}
    if caps is None:
        check_points(points)
        cheapest = solve(replace(problem, max_nuisance=None), gap=gap, time_limit=clock.left / points)
        top = cheapest.require().nuisance
        bottom = solve(measuring(problem), gap=0, time_limit=clock.left / 2).require().nuisance
        caps = np.linspace(bottom, top, int(points)).tolist() if bottom < top * (1 - 1e-7) else [top]
        known[top] = cheapest
    caps = tuple(caps)
    if not caps:
        raise InputError("There are no caps.", "Give at least one.")
    for number, cap in enumerate(caps):
        if cap not in known:
            seconds = clock.left / len(set(caps[number:]) - set(known))
            known[cap] = solve(replace(problem, max_nuisance=cap), gap=gap, time_limit=seconds)
    return Frontier(tuple(map(float, caps)), tuple(known[cap] for cap in caps))


def with_frontier(problem: Problem, points: int, gap: float, time_limit: float) -> Plan:
    """Solve, and trace the frontier too, within one time limit."""
    clock, traced = Clock.after(time_limit), Frontier((), ())
    check_points(points)
    plan = solve(problem, gap=gap, time_limit=time_limit / 2)
    with suppress(SolveError):  # no plan even without a cap, or no time: the plan's own outcome stands
        traced = frontier(problem, points=points, gap=gap, time_limit=clock.left)
    return replace(plan, frontier=traced)
