"""Why a problem has no plan, where it takes a solver to tell: the conditions are added a kind at a time."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from loopcheck.location.checking.plan import Shortfall
from loopcheck.location.solving.arrays import Index, flatten
from loopcheck.location.solving.highs import Clock, run
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.solving.search import searched
from loopcheck.location.solving.shortfalls import figure, short, stated
from loopcheck.location.stating.parts import SOURCE
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import Array


def measuring(problem: Problem, count: str | None = None) -> Problem:
    """Return the problem whose cost is the nuisance, or the number of open sites in the tier `count`."""
    tiers = tuple(
        replace(t, fixed_cost=1.0 * (t.name == count), unit_cost=t.nuisance * (count is None), weight=1.0)  # type: ignore[arg-type]
        for t in problem.tiers
    )
    routes = tuple(replace(route, rate=0) for route in problem.routes)
    scenarios = tuple(replace(each, fixed_factor=1, operating_factor=1) for each in problem.scenarios)
    return replace(
        problem, tiers=tiers, routes=routes, scenarios=scenarios, weights=(1, 1, 1), max_nuisance=None
    )


def explain(problem: Problem, clock: Clock) -> list[Shortfall]:
    """Return the cause of a proven infeasibility."""
    uncapped = replace(problem, max_nuisance=None)
    uncounted = replace(uncapped, tiers=tuple(replace(tier, most=None) for tier in problem.tiers))
    split = replace(uncounted, routes=tuple(replace(route, single=False) for route in problem.routes))
    shut = any(tier.forced("shut").any() for tier in problem.tiers)
    if found := _uncollected(split, clock, "with every site open" + " that is not forced shut" * shut):
        return found
    if problem.max_nuisance is not None and (least := _least(measuring(problem), clock)) < np.inf:
        lack = least - problem.max_nuisance
        cap = f"The nuisance cap is {figure(problem.max_nuisance)}, but no plan has less than {figure(least)}"
        message = f"{cap}: {'' if clock.left else 'at least '}{figure(lack)} short."
        return [Shortfall("nuisance", "all sites", lack, message)] if lack > 0 else []
    if any(r.single for r in problem.routes) and (
        found := _uncollected(uncounted, clock, "with single sourcing")
    ):
        return found
    for tier in (tier for tier in problem.tiers if tier.most is not None):
        need = np.ceil(_least(measuring(uncapped.with_tier(tier.name, most=None), tier.name), clock) - 1e-6)
        if tier.most is not None and tier.most < need < np.inf:
            cause = f"Tier '{tier.name}' needs at least {need:g} sites, but its greatest count is {tier.most}"
            return [short("count", tier.name, need - tier.most, cause)]
    return _uncollected(uncapped, clock, "with the greatest counts of the tiers") or _unfilled(
        uncapped, clock
    )


def _least(problem: Problem, clock: Clock) -> float:
    """Return a lower bound on the cost. If time is left, a plan reaches it."""
    model = SitingProgram(flatten(problem))
    return float(searched(model, 1e-7, clock).bound * model.unit)


def _excused(
    model: SitingProgram, drop: Index, slack: sp.sparray, amounts: Array, clock: Clock
) -> tuple[Array, Array, float]:
    """Without the rows `drop`, excuse the least of `amounts`. Return a plan, that part, and a bound."""
    program, mean = model.program.with_slack(slack, amounts / amounts.mean()), amounts.mean()
    rows = np.setdiff1d(
        np.arange(len(program.top)), np.concatenate([drop, model.rows("enough", "room", "layer", "tie")])
    )
    found, bound = run(program.part(rows, np.arange(len(program.cost))), clock, mip_rel_gap=1e-6)
    if found is None or not bound > 1e-9:
        return model.size, 0 * amounts, 0.0
    shares = found[len(model.size) :]
    return found[: len(model.size)] * model.size, np.where(shares > 1e-9, shares * amounts, 0), bound * mean


def _uncollected(problem: Problem, clock: Clock, when: str) -> list[Shortfall]:
    """Collect as much as possible, and return what is left at the sources."""
    model = SitingProgram(net := flatten(problem))
    supply = net.layers.supply.T.ravel()
    if not supply.any():
        return []
    rows = np.concatenate([duty.rows.ravel() for duty in net.duties if duty.tails is None])
    owners, top = np.arange(len(rows)) % len(supply), model.program.top
    slack = sp.csr_array((top[rows], (rows, owners)), shape=(len(top), len(supply)))
    columns, left, total = _excused(model, model.rows("least_throughput"), slack, supply, clock)
    if not total:
        return []
    loads = (model.load @ columns).reshape(net.sites.room.shape)
    labels = [f"{tier.name} {tier.label(at)}" for tier in problem.tiers for at in range(len(tier.sites))]
    capacity = np.outer(
        problem.to_frame()["capacity"], [each.capacity_factor or 1 for each in problem.futures]
    )
    full = np.flatnonzero(((loads >= capacity * (1 - 1e-6)) & (loads > 0)).any(axis=1))
    summed = ", summed over the scenarios," * (len(problem.scenarios) > 1)
    message = f"At least {figure(total)} of the supply{summed} cannot be collected {when}."
    message += _listed(" Full sites", [labels[at] for at in full])
    message += _listed(" Sites with no link onward", _dead_ends(model))
    found = [Shortfall("source", "all sources", float(total), message)]
    for at in np.argsort(-left, kind="stable")[: np.count_nonzero(left)]:
        layer, name = net.layers.names[at // len(problem.sources)], problem.sources[at % len(problem.sources)]
        message = f"One best attempt leaves {stated(left[at], *layer)} at '{name}'."
        found.append(Shortfall("source", name, float(left[at]), message))
    return found


def _unfilled(problem: Problem, clock: Clock) -> list[Shortfall]:
    """Collect everything, and return by how much the open sites must miss their least throughput."""
    model = SitingProgram(net := flatten(problem))
    rows, sites = model.rows("least_throughput"), np.flatnonzero(net.sites.least > 0)
    if not len(rows):
        return []
    site = np.repeat(sites, model.scenarios)
    shape = len(model.program.top), len(rows)
    slack = sp.csr_array((-model.program.matrix[rows, net.switch[site]], (rows, np.arange(len(rows)))), shape)
    _, lack, total = _excused(model, rows[:0], slack, net.sites.least[site], clock)
    if not total:
        return []
    labels = [f"{tier.name} {tier.label(at)}" for tier in problem.tiers for at in range(len(tier.sites))]
    summed = ", summed over the scenarios" * (len(problem.scenarios) > 1)
    found = [
        short(
            "throughput",
            "all sites",
            total,
            f"The sites needed cannot all get their min_throughput{summed}",
        )
    ]
    for at in np.flatnonzero(lack):
        gets = stated(net.sites.least[site[at]] - lack[at], problem.futures[at % model.scenarios])
        needs = figure(net.sites.least[site[at]])
        cause = f"In one best attempt {labels[site[at]]} needs {needs} and gets {gets}"
        found.append(short("throughput", labels[site[at]], lack[at], cause))
    return found


def _dead_ends(model: SitingProgram) -> list[str]:
    net, found = model.net, []
    for duty in (each for each in net.duties if each.routes[0].from_tier != SOURCE):
        tier, onward = duty.routes[0].from_tier, " or ".join(route.to_tier for route in duty.routes)
        stuck = (net.places.room[duty.tails] * duty.share > 0) & ~np.isin(duty.rows, net.links.row).T
        found += [
            f"{tier} {net.problem.members(tier)[at]} (to {onward})"
            for at in np.flatnonzero(stuck.any(axis=1))
        ]
    return found


def _listed(title: str, names: list[str]) -> str:
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return f"{title}: {', '.join(names[:8])}{more}." if names else ""
