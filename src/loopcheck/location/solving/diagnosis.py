"""Why a problem has no plan: which tier, source, count or cap is short, and by how much."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from loopcheck.location.checking.plan import Shortfall
from loopcheck.location.solving.arrays import SitingArrays, flatten
from loopcheck.location.solving.model import Clock, fewest, flow_variables, run, site_rules
from loopcheck.location.solving.search import Search
from loopcheck.location.stating.parts import SOURCE, Route, Tier
from loopcheck.location.stating.problem import Problem


def _n(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00") if abs(amount) >= 1 else f"{amount:.3g}"


def _short(kind: str, where: str, amount: float, cause: str, remedy: str = "") -> Shortfall:
    return Shortfall(kind, where, float(amount), f"{cause}: {_n(amount)} short.{remedy}")


def obvious_shortfalls(net: SitingArrays) -> list[Shortfall]:
    """Return the shortfalls that arithmetic alone shows."""
    problem = net.problem
    found = [each for tier in problem.tiers for each in _tier_shortfalls(tier, problem.volumes[tier.name])]
    short = {each.where for each in found}
    routes = [route for route in problem.routes if route.from_tier == SOURCE and route.to_tier not in short]
    return found + [each for route in routes for each in _source_shortfalls(problem, route)]


def _tier_shortfalls(tier: Tier, volume: float) -> Iterator[Shortfall]:
    name, forced, allowed = tier.name, tier.forced("open"), ~tier.forced("shut")
    if (short := tier.least - int(allowed.sum())) > 0:
        cause = f"Tier '{name}' must open {tier.least} sites, but only {allowed.sum()} may open"
        yield _short("count", name, short, cause)
    capacity, must_take = float(tier.capacity[allowed].sum()), f"Tier '{name}' must take {_n(volume)}"
    if volume > capacity * (1 + 1e-9):
        sites = "its sites" if allowed.all() else "the sites not forced shut"
        yield _short("tier", name, volume - capacity, f"{must_take}, but {sites} hold {_n(capacity)}")
    elif tier.most is not None and (must := max(tier.least, int(forced.sum()))) > tier.most:
        cause = f"Tier '{name}' must open {must} sites, but its greatest count is {tier.most}"
        yield _short("count", name, must - tier.most, cause)
    elif tier.most is not None:
        free, held = np.sort(tier.capacity[allowed & ~forced])[::-1], float(tier.capacity[forced].sum())
        capacity = held + float(free[: tier.most - forced.sum()].sum())
        if volume > capacity * (1 + 1e-9):
            cause = f"{must_take}, but with a greatest count of {tier.most} it holds {_n(capacity)}"
            need = forced.sum() + fewest(free, volume - held)
            yield _short("tier", name, volume - capacity, cause, f" It needs a count of {need}.")


def _source_shortfalls(problem: Problem, route: Route) -> Iterator[Shortfall]:
    tier, due = problem.tier(route.to_tier), route.share * problem.supply
    linked = ~np.isnan(route.distance) & ~tier.forced("shut")
    capacities = np.where(linked, tier.capacity, 0)
    reach = capacities.max(axis=1) if route.single else capacities.sum(axis=1)
    for i in np.flatnonzero(due > reach * (1 + 1e-9)):
        name, short = problem.sources[i], float(due[i] - reach[i])
        if not linked[i].any():
            why = f"it has no link to a {tier.name} site that may open"
        elif route.single:
            why = f"it may use one {tier.name} site, and the largest in reach holds {_n(reach[i])}"
        else:
            why = f"the {tier.name} sites in its reach hold {_n(reach[i])}"
        yield _short("source", name, short, f"Source '{name}' must send {_n(due[i])}, but {why}")


def measuring(problem: Problem, count: str | None = None) -> Problem:
    """Return the problem whose cost is the nuisance, or the number of open sites in the tier `count`."""
    tiers = tuple(
        replace(t, fixed_cost=1.0 * (t.name == count), unit_cost=t.nuisance * (count is None), weight=1.0)  # type: ignore[arg-type]
        for t in problem.tiers
    )
    routes = tuple(replace(route, rate=0) for route in problem.routes)
    return replace(problem, tiers=tiers, routes=routes, weights=(1, 1, 1), max_nuisance=None)


def explain(problem: Problem, clock: Clock) -> list[Shortfall]:
    """Return the cause of a proven infeasibility, by adding the conditions back one kind at a time."""
    uncapped = replace(problem, max_nuisance=None)
    uncounted = replace(uncapped, tiers=tuple(replace(tier, most=None) for tier in problem.tiers))
    split = replace(uncounted, routes=tuple(replace(route, single=False) for route in problem.routes))
    if found := _uncollected(split, clock, "with every site open"):
        return found
    if problem.max_nuisance is not None and (least := _least(measuring(problem), clock))[0] < np.inf:
        short = least[0] - problem.max_nuisance
        cap = f"The nuisance cap is {_n(problem.max_nuisance)}, but no plan has less than {_n(least[0])}"
        message = f"{cap}: {'' if least[1] else 'at least '}{_n(short)} short."
        return [Shortfall("nuisance", "all sites", short, message)] if short > 0 else []
    if any(r.single for r in problem.routes) and (
        found := _uncollected(uncounted, clock, "with single sourcing")
    ):
        return found
    for tier in (tier for tier in problem.tiers if tier.most is not None):
        need = np.ceil(
            _least(measuring(uncapped.with_tier(tier.name, most=None), tier.name), clock)[0] - 1e-6
        )
        if tier.most is not None and tier.most < need < np.inf:
            cause = f"Tier '{tier.name}' needs at least {need:g} sites, but its greatest count is {tier.most}"
            return [_short("count", tier.name, need - tier.most, cause)]
    return _uncollected(uncapped, clock, "with the greatest counts of the tiers")


def _least(problem: Problem, clock: Clock) -> tuple[float, bool]:
    """Return a lower bound on the cost, and whether a plan reaches it."""
    search = Search(flatten(problem), 1e-7, clock)
    search.run()
    return float(search.bound * search.net.unit), bool(clock.left)


def _uncollected(problem: Problem, clock: Clock, when: str) -> list[Shortfall]:
    """Collect as much as possible, and return what is left at the sources."""
    net = flatten(problem)
    columns, rows = np.arange(len(net.link)), np.flatnonzero(net.owner >= 0)
    if not len(columns):
        return []
    v, rules = flow_variables(net, columns)
    counted = any(tier.most is not None for tier in problem.tiers)
    y = cp.Variable(len(net.sites.low), integer=counted, bounds=[net.sites.low, net.sites.high])
    left = cp.Variable(len(problem.sources), bounds=[0, 1])
    excused = sp.csr_array((net.due[rows], (rows, net.owner[rows])), shape=(len(net.due), left.size))
    rules += [net.balance @ v + excused @ left == net.due, *site_rules(net, columns, v, y)]
    model = cp.Problem(cp.Minimize(problem.supply / problem.supply.mean() @ left), rules)
    found, bound = run(model, clock, mip_rel_gap=1e-6)
    if not found or not bound > 1e-9:
        return []
    amounts = np.asarray(left.value) * problem.supply
    inflow = np.bincount(net.links.head, net.amounts(np.asarray(v.value)), y.size)
    sites = problem.to_frame()
    full = sites[(inflow >= sites["capacity"] * (1 - 1e-6)) & (inflow > 0)]
    stuck = [i for i in np.argsort(-amounts, kind="stable") if amounts[i] > 1e-9 * problem.supply[i]]
    total = bound * problem.supply.mean()
    message = f"At least {_n(total)} of the supply cannot be collected {when}."
    message += _listed(" Full sites", [f"{t} {s}" for t, s in zip(full["tier"], full["name"], strict=True)])
    message += _listed(" Sites with no link onward", _dead_ends(problem))
    return [Shortfall("source", "all sources", float(total), message)] + [
        Shortfall(
            "source",
            problem.sources[i],
            float(amounts[i]),
            f"One best attempt leaves {_n(amounts[i])} at '{problem.sources[i]}'.",
        )
        for i in stuck
    ]


def _dead_ends(problem: Problem) -> list[str]:
    return [
        f"{route.from_tier} {name} (to {route.to_tier})"
        for route in problem.routes
        if route.from_tier != SOURCE and route.share
        for name, row in zip(problem.members(route.from_tier), route.distance, strict=True)
        if (np.isnan(row) | problem.tier(route.to_tier).forced("shut")).all()
    ]


def _listed(title: str, names: list[str]) -> str:
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return f"{title}: {', '.join(names[:8])}{more}." if names else ""
