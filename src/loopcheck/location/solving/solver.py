"""Solve a problem, and vouch for the answer."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from loopcheck.errors import InputError, SolveError
from loopcheck.location.checking.auditing import audit
from loopcheck.location.checking.plan import Plan, Shortfall
from loopcheck.location.solving.arrays import flatten
from loopcheck.location.solving.decoding import decoded
from loopcheck.location.solving.diagnosis import explain
from loopcheck.location.solving.highs import Clock
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.solving.search import finish, searched
from loopcheck.location.solving.shortfalls import obvious_shortfalls
from loopcheck.location.solving.state import Search
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import numbers

GAP, TIME_LIMIT = 1e-4, 600.0
FINEST_GAP = 1e-7
TILT = 1e-4  # the share of the cost that all the nuisance counts for when it only breaks ties


def solve(problem: Problem, *, gap: float = GAP, time_limit: float = TIME_LIMIT) -> Plan:
    """Choose the sites and flows of least cost.

    The cost is the fixed cost of open sites + unit cost x inflow + rate x distance x flow. Each source and
    site sends on its shares, only open sites receive, and none takes more than its capacity. With
    scenarios, one set of sites serves them all at the least expected cost.

    Parameters
    ----------
    problem : Problem
    gap : float
        Stop when the plan is proven to be within this share of the best. Less than 1e-7 counts as 1e-7.
    time_limit : float
        Seconds for the whole solve, with any diagnosis. ``inf`` for none.

    Returns
    -------
    Plan
        Look at its `status`. Any plan in it has passed `audit`.

    Raises
    ------
    SolveError
        If rounding errors keep the solver from an answer that passes the audit.
    """
    gap = max(float(numbers(gap, 1, "The gap")[0]), FINEST_GAP)
    if gap >= 1:
        raise InputError(f"The gap is {gap:g}.", "Give a fraction below 1, such as 0.01 for 1%.")
    clock = Clock.after(time_limit)
    clock.end -= min(0.05 * clock.left, 2)  # HiGHS looks at its clock only now and then
    net = flatten(problem)
    if shortfalls := obvious_shortfalls(net):
        return _infeasible(problem, shortfalls)
    search = searched(model := SitingProgram(net), 0.9 * gap, clock)
    if search.bound == np.inf:
        return _infeasible(problem, explain(problem, clock))
    plan = _plan(search, gap)
    if plan.status != "optimal" and clock.left:
        # A site that is a millionth open can take a small source. Start again, with no room for that.
        search = Search(model, 0.9 * gap, clock)
        finish(search, clock, strict=True, mip_feasibility_tolerance=1e-9)
        if search.bound == np.inf:
            return _infeasible(problem, explain(problem, clock))
        plan = again if (again := _plan(search, gap)).found else plan
        if plan.status != "optimal" and clock.left:
            raise SolveError(
                "Rounding errors spoil the solver's plan. Look for numbers that differ hugely in size."
            )
    return _tidied(plan, gap, clock)


def _tidied(plan: Plan, gap: float, clock: Clock) -> Plan:
    """Give a scenario of probability 0, whose flows cost the objective nothing, its cheapest flows."""
    problem = plan.problem
    for scenario in (each for each in problem.scenarios if plan.found and not each.probability):
        alone = replace(problem.alone(scenario), max_nuisance=None).with_sites(
            plan.require().chosen, only=True
        )
        if (own := solve(alone, gap=gap, time_limit=clock.left)).found:
            others = plan.flows[plan.flows["scenario"] != scenario.name]
            flows = pd.concat([others, own.flows.assign(scenario=scenario.name)])
            plan = replace(plan, audit=audit(problem, flows, plan.require().chosen))
    return plan


def _infeasible(problem: Problem, shortfalls: list[Shortfall]) -> Plan:
    messages = [each.message for each in shortfalls[:5]]
    if len(shortfalls) > 5:
        messages.append(f"There are {len(shortfalls) - 5} more shortfalls.")
    reason = (
        " ".join(messages) or "The conditions cannot all be met; no single cause was found in the time given."
    )
    return Plan(problem, "infeasible", reason=reason, shortfalls=tuple(shortfalls))


def _plan(search: Search, gap: float) -> Plan:
    problem = search.net.problem
    bound = float(search.bound * search.model.unit) if np.isfinite(search.bound) else None
    checked = None if search.best is None else audit(problem, *decoded(search.model, search.best))
    if not checked or not checked.ok:
        return Plan(
            problem, "time-limit", None, bound, "The time ran out before any plan was found. Allow more."
        )
    if bound is not None and bound >= checked.objective - 1e-9 * search.model.unit:
        bound = checked.objective
    plan = Plan(problem, "time-limit", checked, bound)
    return replace(plan, status="optimal") if plan.gap is not None and plan.gap <= gap else plan


def less_nuisance(plan: Plan, time_limit: float) -> Plan:
    """Look for a plan that is as cheap and causes less nuisance, by putting a very small price on it."""
    if not plan.nuisance or plan.objective is None:
        return plan
    clock = Clock.after(time_limit)
    model = SitingProgram(flatten(plan.problem, tilt=TILT * (abs(plan.objective) or 1) / plan.nuisance))
    if (best := searched(model, FINEST_GAP, clock).best) is None:
        return plan
    other = audit(plan.problem, *decoded(model, best))
    as_cheap = other.objective <= plan.objective + 1e-9 * abs(plan.objective)
    if not (other.ok and as_cheap and other.nuisance < plan.nuisance * (1 - 1e-6)):
        return plan
    bound = None if plan.bound is None else min(plan.bound, other.objective)
    return _tidied(replace(plan, audit=other, bound=bound), FINEST_GAP, clock)
