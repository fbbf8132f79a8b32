"""From the solver's columns back to flows and sites."""

from __future__ import annotations

import numpy as np
import pandas as pd

from loopcheck.location.solving.arrays import SitingArrays
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.stating.parts import Site
from loopcheck.location.stating.values import Array


def decoded(model: SitingProgram, columns: Array) -> tuple[pd.DataFrame, dict[str, list[Site]]]:
    """Return the flows, cleared of the solver's noise, and the sites that are in use or must be open."""
    net, y = model.net, columns[model.switches]
    amounts, inflow = _cleared(net, y, (columns * model.size)[model.flows])
    problem, links, rows = net.problem, net.links, []
    names = [name for tier in problem.tiers for name in tier.places]
    used = np.flatnonzero(amounts > 0)
    for link in used[
        np.lexsort([each[used] for each in (links.head, links.sender, links.route, links.layer)])
    ]:
        route, (scenario, product) = problem.routes[links.route[link]], net.layers.names[links.layer[link]]
        ends = route.from_tier, problem.members(route.from_tier)[links.sender[link]], route.to_tier
        rows.append((*ends, names[links.head[link]], amounts[link], product, scenario.name, route.product))
    header = ["from_tier", "from", "to_tier", "to", "amount", "product", "scenario", "route"]

    chosen: dict[str, list[Site]] = {}
    wanted = ((inflow > 0) | net.places.needed)[net.sites.place] | (net.sites.low > 0)
    for number, tier in enumerate(problem.tiers):
        own = net.sites.tier == number
        opened = y[net.switch[own]] > 0
        on = opened & wanted[own]
        idle = sorted(np.flatnonzero(opened & ~on), key=lambda site: net.sites.fixed[own][site])
        on[idle[: max(tier.least - on.sum(), 0)]] = True
        chosen[tier.name] = [(tier.sites[site], tier.option[site]) for site in np.flatnonzero(on)]
    return pd.DataFrame(rows, columns=header), chosen


def _cleared(net: SitingArrays, y: Array, amounts: Array) -> tuple[Array, Array]:
    """Return amounts with which each sender sends exactly its shares, and each place's whole inflow."""
    links, inflow, exact = net.links, np.zeros(net.places.room.shape), np.zeros(len(amounts))
    usable = np.flatnonzero(y[links.head] > 0)
    usable = usable[np.lexsort((links.price[usable], -amounts[usable], links.row[usable]))]
    for duty in net.duties:
        own = usable[(links.row[usable] >= duty.rows.min()) & (links.row[usable] <= duty.rows.max())]
        _, largest, row = np.unique(links.row[own], return_index=True, return_inverse=True)
        parts = amounts[own].copy()
        parts[largest] = np.where(parts[largest] > 0, parts[largest], 1)
        parts[parts < 1e-9 * parts[largest][row]] = 0
        single = np.flatnonzero(links.single[own])
        parts[np.delete(single, np.unique(row[single], return_index=True)[1])] = 0
        held = duty.share * (net.layers.supply if duty.tails is None else inflow[duty.tails])
        exact[own] = held[links.sender[own], links.layer[own]] * (parts / np.bincount(row, parts)[row])
        np.add.at(inflow, (links.head[own], links.layer[own]), exact[own])
    return exact, inflow.sum(axis=1)
