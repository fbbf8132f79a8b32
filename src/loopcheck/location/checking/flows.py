"""A plan's flows and open sites, matched to the problem."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loopcheck.errors import InputError, unknown_name
from loopcheck.location.stating.parts import SOURCE, Route, Site, Tier, scaled
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import Array, numbers

FLOW_COLUMNS = ["from_tier", "from", "to_tier", "to", "amount"]


class Flow(NamedTuple):
    """An amount on one link. `route` is None if no route carries that product between those tiers."""

    from_tier: str
    sender: str
    to_tier: str
    receiver: str
    product: str
    scenario: str
    route: Route | None
    distance: float
    amount: float


def further_columns(problem: Problem) -> list[str]:
    """Return the columns that this problem's flows need beside `FLOW_COLUMNS`.

    ``route`` tells a product's own route from the one for all products, where both join the same two tiers.
    """
    general = {(route.from_tier, route.to_tier) for route in problem.routes if not route.product}
    doubled = any(route.product and (route.from_tier, route.to_tier) in general for route in problem.routes)
    needs = {"product": problem.mix, "scenario": problem.scenarios, "route": doubled}
    return [column for column, needed in needs.items() if needed]


def matched(problem: Problem, flows: pd.DataFrame) -> list[Flow]:
    """Check the names in a table of flows, and add up its repeated rows."""
    known = {"product": list(problem.products), "scenario": [each.name for each in problem.futures]}
    wanted = further_columns(problem)
    flows = flows.assign(**{c: names[0] for c, names in known.items() if len(names) == 1 and c not in flows})
    for column in (needed := [*FLOW_COLUMNS, *wanted]):
        if column not in flows:
            raise InputError(f"The flows have no column '{column}'.", f"They need {', '.join(needed)}.")
    amounts = numbers(flows["amount"], len(flows), "An amount", signed=True)
    labels = [flows[c].fillna("") if c in wanted else [""] * len(flows) for c in (*known, "route")]
    totals: dict[tuple[str, ...], float] = defaultdict(float)
    for *names, amount in zip(*(flows[c] for c in FLOW_COLUMNS[:4]), *labels, amounts, strict=True):
        totals[tuple(map(str, names))] += float(amount)

    tiers = (SOURCE, *(tier.name for tier in problem.tiers))
    number, found = {t: {name: i for i, name in enumerate(problem.members(t))} for t in tiers}, []
    for (a, sender, b, receiver, product, scenario, own), amount in totals.items():
        for what, name, among in (
            ("tier", a, tiers),
            ("tier", b, tiers[1:]),
            (SOURCE if a == SOURCE else f"{a} site", sender, number.get(a, ())),
            (f"{b} site", receiver, number.get(b, ())),
            ("product", product, known["product"]),
            ("scenario", scenario, known["scenario"]),
        ):
            if name not in among:
                raise unknown_name(what, name, among)
        routes = [
            r for r in problem.routes if (r.from_tier, r.to_tier) == (a, b) and r.product in ("", product)
        ]
        route = min(routes, key=lambda route: route.product != own, default=None)
        distance = float(route.distance[number[a][sender], number[b][receiver]]) if route else np.nan
        found.append(Flow(a, sender, b, receiver, product, scenario, route, distance, amount))
    return [flow for flow in found if flow.amount]


def as_frame(problem: Problem, flows: list[Flow]) -> pd.DataFrame:
    rows = [(*f[:4], f.amount, f.distance, *f[4:6], f.route.product if f.route else "") for f in flows]
    frame = pd.DataFrame(rows, columns=[*FLOW_COLUMNS, "distance", "product", "scenario", "route"])
    return frame[[*FLOW_COLUMNS, "distance", *further_columns(problem)]].astype(
        {"amount": float, "distance": float}
    )


def inflows(problem: Problem, flows: list[Flow]) -> dict[str, Array]:
    """Return what each tier receives, by place, scenario and product."""
    futures, products = [each.name for each in problem.futures], list(problem.products)
    inflow = {tier.name: np.zeros((len(tier.places), len(futures), len(products))) for tier in problem.tiers}
    for flow in flows:
        at = problem.members(flow.to_tier).index(flow.receiver)
        inflow[flow.to_tier][at, futures.index(flow.scenario), products.index(flow.product)] += flow.amount
    return inflow


def open_sites(
    problem: Problem, inflow: Mapping[str, Array], listed: Mapping[str, Iterable[Site]] | None
) -> dict[str, NDArray[np.bool_]]:
    """Return which sites are open: those `listed`, or else those that receive anything or are forced open."""
    if listed is None:
        listed = {}
        for tier in problem.tiers:
            used = (inflow[tier.name].sum(axis=(1, 2)) > 0)[tier.place] | tier.forced("open")
            listed[tier.name] = {*tier.needed, *(tier.sites[at] for at in np.flatnonzero(used))}
    is_open = {tier.name: np.zeros(len(tier.sites), dtype=bool) for tier in problem.tiers}
    for name, sites in listed.items():
        tier = problem.tier(name)
        for site in [sites] if isinstance(sites, str) else sites:
            at = tier.index(site)
            is_open[name][_fitting(problem, tier, at, inflow[name]) if isinstance(site, str) else at] = True
    return is_open


def _fitting(problem: Problem, tier: Tier, first: int, inflow: Array) -> int:
    """Return the option of a place that is forced, or else the cheapest that suits its inflow."""
    amounts, futures = inflow[tier.place[first]], problem.futures
    loads, used = (
        amounts.sum(axis=1),
        [p for p, on in zip(problem.products, amounts.any(axis=0), strict=True) if on],
    )

    def rank(at: int) -> tuple:
        room = np.array([scaled(tier.capacity, each.capacity_factor)[at] for each in futures])
        miss = (
            np.maximum(loads - room * (1 + 1e-6), tier.min_throughput[at] * (1 - 1e-6) - loads).clip(0).max()
        )
        cost = sum(
            each.probability
            * (each.fixed_factor * tier.fixed_cost[at] + each.operating_factor * tier.unit_cost[at] * load)
            for each, load in zip(futures, loads, strict=True)
        )
        return (
            ("open", "", "shut").index(tier.force[at]),
            not all(tier.takes(p)[at] for p in used),
            miss,
            cost,
        )

    options = np.flatnonzero(tier.place == tier.place[first]).tolist()
    return min(options, key=rank) if len(options) > 1 else first
