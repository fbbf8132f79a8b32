"""What less nuisance costs, and what it costs to serve several scenarios with one set of sites."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from loopcheck.errors import InputError, SolveError
from loopcheck.location.checking.plan import Frontier, Plan
from loopcheck.location.solving.diagnosis import measuring
from loopcheck.location.solving.highs import Clock
from loopcheck.location.solving.solver import GAP, TIME_LIMIT, less_nuisance, solve
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import whole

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

    Among plans that are equally cheap, each point looks for the one of least nuisance.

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
        cheapest = undominated(replace(problem, max_nuisance=None), gap, clock.left / points)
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
            known[cap] = undominated(replace(problem, max_nuisance=cap), gap, seconds)
    return Frontier(tuple(map(float, caps)), tuple(known[cap] for cap in caps))


def undominated(problem: Problem, gap: float, time_limit: float) -> Plan:
    """Solve, then spend about as long again on breaking ties towards less nuisance."""
    clock, start = Clock.after(time_limit), time.monotonic()
    plan = solve(problem, gap=gap, time_limit=time_limit)
    return less_nuisance(plan, min(clock.left, 2 + time.monotonic() - start))


def alone(problem: Problem, plan: Plan, gap: float, clock: Clock) -> tuple[Plan, ...]:
    """Solve each scenario as if it were certain. A cap becomes the nuisance that `plan` causes there."""
    plans = []
    for number, scenario in enumerate(problem.scenarios):
        cap = (
            None
            if problem.max_nuisance is None
            else plan.require().scenarios["nuisance"][number] * (1 + 1e-9)
        )
        seconds = clock.left / (len(problem.scenarios) - number)
        plans.append(solve(replace(problem.alone(scenario), max_nuisance=cap), gap=gap, time_limit=seconds))
    return tuple(plans)


def study(problem: Problem, points: int | None, free: Problem | None, gap: float, time_limit: float) -> Plan:
    """Solve within one time limit, half of which goes to any frontier and any scenarios alone.

    Those are solved if `free` is given: the problem before any sites were kept.
    """
    clock, each_alone = Clock.after(time_limit), free is not None and len(problem.scenarios) > 1
    if points is None:
        plan = solve(problem, gap=gap, time_limit=time_limit / (1 + each_alone))
    else:
        check_points(points)
        plan = replace(undominated(problem, gap, time_limit / 2), frontier=Frontier((), ()))
    if free and each_alone and plan.found:
        plan = replace(plan, alone=alone(free, plan, gap, clock if points is None else clock.part(0.3)))
    if points is not None:
        with suppress(SolveError):  # no plan even without a cap, or no time: the plan's own outcome stands
            plan = replace(plan, frontier=frontier(problem, points=points, gap=gap, time_limit=clock.left))
    return plan
