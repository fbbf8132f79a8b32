"""Solve a problem, and vouch for the answer."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from loopcheck.errors import InputError, SolveError
from loopcheck.location.checking.auditing import FLOW_COLUMNS, Audit, audit
from loopcheck.location.checking.plan import Plan, Shortfall
from loopcheck.location.solving.arrays import SitingArrays, flatten, offsets
from loopcheck.location.solving.diagnosis import explain, obvious_shortfalls
from loopcheck.location.solving.model import Clock
from loopcheck.location.solving.search import Search
from loopcheck.location.stating.parts import SOURCE, Array, numbers
from loopcheck.location.stating.problem import Problem

GAP, TIME_LIMIT = 1e-4, 600.0
FINEST_GAP = 1e-7


def solve(problem: Problem, *, gap: float = GAP, time_limit: float = TIME_LIMIT) -> Plan:
    """Choose the sites and flows of least cost.

    The cost is the fixed cost of open sites + unit cost x inflow + rate x distance x flow. Each source and
    site sends on its shares, only open sites receive, and none takes more than its capacity.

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
    search = Search(net, 0.9 * gap, clock)
    search.run()
    if search.bound == np.inf:
        return _infeasible(problem, explain(problem, clock))
    plan = _plan(search, gap)
    if plan.status != "optimal" and clock.left:
        # A site that is a millionth open can take a small source. Start again, with no room for that.
        search = Search(net, 0.9 * gap, clock)
        search.finish(clock, strict=True, mip_feasibility_tolerance=1e-9)
        if search.bound == np.inf:
            return _infeasible(problem, explain(problem, clock))
        plan = again if (again := _plan(search, gap)).found else plan
        if plan.status != "optimal" and clock.left:
            raise SolveError(
                "Rounding errors spoil the solver's plan. Look for numbers that differ hugely in size."
            )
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
    bound = float(search.bound * search.net.unit) if np.isfinite(search.bound) else None
    checked = search.best and _audited(search.net, *search.best)
    if not checked or not checked.ok:
        return Plan(
            problem, "time-limit", None, bound, "The time ran out before any plan was found. Allow more."
        )
    if bound is not None and bound >= checked.objective - 1e-9 * search.net.unit:
        bound = checked.objective
    plan = Plan(problem, "time-limit", checked, bound)
    return replace(plan, status="optimal") if plan.gap is not None and plan.gap <= gap else plan


def _audited(net: SitingArrays, y: Array, amounts: Array) -> Audit:
    """Clear the solver's noise from the flows, shut idle sites that nothing keeps open, and audit."""
    problem, links, starts = net.problem, net.links, offsets(net.problem)
    inflow, rows = np.zeros(len(y)), []
    for number, route in enumerate(problem.routes):
        senders, receivers = problem.members(route.from_tier), problem.members(route.to_tier)
        held = problem.supply if route.from_tier == SOURCE else inflow[starts[route.from_tier] :]
        usable = np.flatnonzero((links.route == number) & (y[links.head] > 0))
        for own in np.split(usable, np.flatnonzero(np.diff(links.sender[usable])) + 1) if len(usable) else ():
            sender, parts = links.sender[own[0]], amounts[own].copy()
            if route.single or parts.max() <= 0:
                parts = 1.0 * (own == own[np.lexsort((links.price[own], -parts))[0]])
            parts[parts < 1e-9 * parts.max()] = 0
            parts *= route.share * held[sender] / parts.sum()
            inflow[links.head[own]] += parts
            for head, amount in zip(links.head[own][parts > 0], parts[parts > 0], strict=True):
                receiver = receivers[head - starts[route.to_tier]]
                rows.append((route.from_tier, senders[sender], route.to_tier, receiver, amount))
    chosen = {}
    for number, tier in enumerate(problem.tiers):
        member = net.sites.tier == number
        on = (inflow[member] > 0) | tier.forced("open")
        idle = sorted(np.flatnonzero((y[member] > 0) & ~on), key=lambda site: net.sites.fixed[member][site])
        on[idle[: max(tier.least - on.sum(), 0)]] = True
        chosen[tier.name] = [site for site, is_on in zip(tier.sites, on, strict=True) if is_on]
    return audit(problem, pd.DataFrame(rows, columns=FLOW_COLUMNS), chosen)
