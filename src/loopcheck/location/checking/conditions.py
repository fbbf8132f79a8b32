"""Each condition on a plan, and by how much the plan misses it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product as pairs

import numpy as np
import pandas as pd

from loopcheck.location.checking.flows import Flow
from loopcheck.location.stating.parts import SOURCE, Tier, scaled
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import Array

RELATIVE = 1e-6
EXACT = (
    "single source",
    "forced open",
    "forced shut",
    "least count",
    "greatest count",
    "one option",
    "longest link",
)

Condition = tuple[str, str, float, str, float]


def _within(*names: str) -> str:
    return f" [{', '.join(filter(None, names))}]" if any(names) else ""


def of_links(flows: list[Flow]) -> Iterator[Condition]:
    for flow in flows:
        where = "{} {} -> {} {}".format(*flow[:4]) + _within(flow.product, flow.scenario)
        if flow.amount < 0:
            yield "not negative", where, flow.amount, ">=", 0.0
        if flow.route is None or np.isnan(flow.distance):
            yield "no link", where, flow.amount, "=", 0.0
        elif flow.route.max_distance is not None:
            yield "longest link", where, flow.distance, "<=", flow.route.max_distance


def of_shares(problem: Problem, flows: list[Flow], inflow: Mapping[str, Array]) -> Iterator[Condition]:
    """A route with a share carries it. Those without carry the rest between them."""
    sent = defaultdict(list)
    for flow in flows:
        sent[flow.route, flow.sender, flow.product, flow.scenario].append(flow.amount)
    for (s, scenario), (p, (product, supply)) in pairs(
        enumerate(problem.futures), enumerate(problem.products.items())
    ):
        for a in (SOURCE, *inflow):
            out = [
                route for route in problem.routes if route.from_tier == a and route.product in ("", product)
            ]
            groups = [([route], route.share) for route in out if route.share is not None]
            if blank := [route for route in out if route.share is None]:
                rest = 1 - sum(share for _, share in groups)
                groups.append((blank, rest * (rest > 1e-9)))
            held = supply * scenario.supply_factor if a == SOURCE else inflow[a][:, s, p]
            for (routes, share), (name, received) in pairs(
                groups, zip(problem.members(a), held, strict=True)
            ):
                parts = {route: sent[route, name, product, scenario.name] for route in routes}
                where = (
                    f"{a} {name} -> {' or '.join(r.to_tier for r in routes)}{_within(product, scenario.name)}"
                )
                total = sum(map(sum, parts.values()))
                yield "supply" if a == SOURCE else "balance", where, total, "=", share * received
                if any(route.single for route in routes):
                    yield "single source", where, sum(len(parts[r]) for r in routes if r.single), "<=", 1


def of_tier(problem: Problem, tier: Tier, inflow: Array, is_open: np.ndarray) -> Iterator[Condition]:
    for place, name in enumerate(tier.places):
        options = np.flatnonzero(tier.place == place)
        chosen = options[is_open[options]]
        where = f"{tier.name} {tier.label(chosen[0]) if len(chosen) else name}"
        yield from _of_loads(problem, tier, chosen[0] if len(chosen) else None, where, inflow[place])
        if len(options) > 1:
            yield "one option", f"{tier.name} {name}", len(chosen), "<=", 1
        if name in tier.needed:
            yield "forced open", f"{tier.name} {name}", len(chosen) > 0, "=", 1
        for at in options:
            if force := tier.force[at]:
                yield f"forced {force}", f"{tier.name} {tier.label(at)}", is_open[at], "=", force == "open"
    count = len(set(tier.place[is_open]))
    if tier.least:
        yield "least count", tier.name, count, ">=", tier.least
    if tier.most is not None:
        yield "greatest count", tier.name, count, "<=", tier.most


def _of_loads(problem: Problem, tier: Tier, at: int | None, where: str, inflow: Array) -> Iterator[Condition]:
    """Hold a place's inflow to its open site, `at`."""
    for scenario, amounts in zip(problem.futures, inflow, strict=True):
        here = where + _within(scenario.name)
        if at is None:
            yield "closed site", here, amounts.sum(), "<=", 0
            continue
        if np.isfinite(room := scaled(tier.capacity, scenario.capacity_factor)[at]):
            yield "capacity", here, amounts.sum(), "<=", room
        if tier.min_throughput[at]:
            yield "least throughput", here, amounts.sum(), ">=", tier.min_throughput[at]
        for product, amount in zip(problem.products, amounts, strict=True):
            if tier.accepts[at] and product not in tier.accepts[at]:
                yield "not accepted", where + _within(product, scenario.name), amount, "=", 0


def judged(problem: Problem, found: Iterable[Condition], slack: float) -> pd.DataFrame:
    allowed = dict.fromkeys(EXACT, 0.0) | {
        "nuisance cap": slack * max(t.nuisance.max() for t in problem.tiers)
    }
    rows = []
    for condition, where, value, relation, limit in found:
        over = float(value) - float(limit)
        miss = max({"=": abs(over), "<=": over, ">=": -over}[relation], 0.0)
        met = miss <= allowed.get(condition, slack) + RELATIVE * abs(limit)
        rows.append((condition, where, float(value), relation, float(limit), miss, bool(met)))
    return pd.DataFrame(rows, columns=["condition", "where", "value", "relation", "limit", "miss", "met"])
