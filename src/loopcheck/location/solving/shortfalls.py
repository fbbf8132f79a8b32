"""What arithmetic alone shows to be short: a tier's capacity or count, or what a source can reach."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from loopcheck.location.checking.plan import Shortfall
from loopcheck.location.solving.arrays import Duty, SitingArrays
from loopcheck.location.solving.model import fewest
from loopcheck.location.stating.parts import Scenario, Tier, scaled
from loopcheck.location.stating.values import Array


def figure(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00") if abs(amount) >= 1 else f"{amount:.3g}"


def stated(amount: float, scenario: Scenario, product: str = "") -> str:
    """Return an amount in words, such as ``40 of glass in scenario 'busy'``."""
    return (
        figure(amount)
        + (product and f" of {product}")
        + (scenario.name and f" in scenario '{scenario.name}'")
    )


def short(kind: str, where: str, amount: float, cause: str, remedy: str = "") -> Shortfall:
    return Shortfall(kind, where, float(amount), f"{cause}: {figure(amount)} short.{remedy}")


def obvious_shortfalls(net: SitingArrays) -> list[Shortfall]:
    """Return the shortfalls that need no solver."""
    found = [each for number in range(len(net.problem.tiers)) for each in _of_tier(net, number)]
    named = {each.where for each in found}
    owed = [d for d in net.duties if d.tails is None and named.isdisjoint(r.to_tier for r in d.routes)]
    return found + [each for duty in owed for each in _of_sources(net, duty)]


def _holds(net: SitingArrays, tier: Tier, scenario: Scenario, product: str | None = None) -> Array:
    """Return the capacity of each place's largest site that may open, and takes the product."""
    allowed = net.sites.high[net.sites.tier == net.problem.tiers.index(tier)] > 0
    allowed &= True if product is None else tier.takes(product)
    holds = np.zeros(len(tier.places))
    np.maximum.at(holds, tier.place[allowed], scaled(tier.capacity, scenario.capacity_factor)[allowed])
    return holds


def _of_tier(net: SitingArrays, number: int) -> Iterator[Shortfall]:
    tier, layers = net.problem.tiers[number], net.layers
    forced, allowed = (each[: len(net.places.tier)][net.places.tier == number] > 0 for each in net.limits())
    name = tier.name
    if (lack := tier.least - int(allowed.sum())) > 0:
        yield short(
            "count",
            name,
            lack,
            f"Tier '{name}' must open {tier.least} sites, but only {allowed.sum()} may open",
        )
    if tier.most is not None and (must := max(tier.least, int(forced.sum()))) > tier.most:
        cause = f"Tier '{name}' must open {must} sites, but its greatest count is {tier.most}"
        yield short("count", name, must - tier.most, cause)
        return
    volumes = layers.least[number] * layers.supply.sum(axis=0)
    groups: list[tuple[Scenario, str | None, float]] = [
        (each, None, v) for each, v in zip(net.problem.futures, layers.totals(volumes[None])[0], strict=True)
    ]
    if any(tier.accepts):
        groups += [(*layer, volume) for layer, volume in zip(layers.names, volumes, strict=True)]
    choice = " at least" * bool((layers.least[number] < layers.most[number]).any())
    for scenario, product, volume in groups:
        holds = _holds(net, tier, scenario, product)
        must_take = f"Tier '{name}' must take{choice} {stated(volume, scenario, product or '')}"
        if volume > (capacity := holds.sum()) * (1 + 1e-9):
            sites = "its sites" if not tier.forced("shut").any() else "the sites not forced shut"
            cause = f"{must_take}, but {sites}{' that accept it' * bool(product)} hold {figure(capacity)}"
            yield short("tier", name, volume - capacity, cause)
        elif tier.most is not None:
            free, held = np.sort(holds[~forced])[::-1], float(holds[forced].sum())
            if volume > (capacity := held + free[: tier.most - forced.sum()].sum()) * (1 + 1e-9):
                cause = f"{must_take}, but with a greatest count of {tier.most} it holds {figure(capacity)}"
                need = forced.sum() + fewest(free, volume - held)
                yield short("tier", name, volume - capacity, cause, f" It needs a count of {need}.")


def _of_sources(net: SitingArrays, duty: Duty) -> Iterator[Shortfall]:
    problem, routes = net.problem, duty.routes
    tiers = " or ".join(dict.fromkeys(route.to_tier for route in routes))
    single = all(route.single for route in routes)
    for layer, (scenario, product) in enumerate(net.layers.names):
        holds = [_holds(net, problem.tier(route.to_tier), scenario, product) for route in routes]
        near = np.hstack([np.where(route.linked, each, 0) for route, each in zip(routes, holds, strict=True)])
        due, reach = (
            duty.share[layer] * net.layers.supply[:, layer],
            near.max(axis=1) if single else near.sum(axis=1),
        )
        for i in np.flatnonzero(due > reach * (1 + 1e-9)):
            if not reach[i]:
                why = f"it has no link to a {tiers} site that may open{' and accepts it' * bool(product)}"
                far = [
                    (d, r.max_distance)
                    for r, h in zip(routes, holds, strict=True)
                    for d in r.distance[i, h > 0]
                    if d >= 0
                ]
                why += (
                    " (the nearest is {:g} away, and max_distance is {:g})".format(*min(far)) if far else ""
                )
            elif single:
                why = f"it may use one {tiers} site, and the largest in reach holds {figure(reach[i])}"
            else:
                why = f"the {tiers} sites in its reach hold {figure(reach[i])}"
            cause = f"Source '{problem.sources[i]}' must send {stated(due[i], scenario, product)}, but {why}"
            yield short("source", problem.sources[i], due[i] - reach[i], cause)
