"""A problem as flat arrays: one entry for each site, one for each link, and one column for each flow.

Tracing the material of each *region* of sources separately through the upper tiers changes no plan, but it
makes the linear relaxation much tighter: a site that is 30% open may take only 30% of each region.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from loopcheck.location.stating.parts import SOURCE, Array
from loopcheck.location.stating.problem import Problem

Index = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sites:
    """All the sites, tier after tier. `room` is the most that one can ever receive."""

    tier: Index
    room: Array
    fixed: Array
    nuisance: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False)
class Links:
    """All the usable links. A *duty* is what one sender must send along one route."""

    route: Index
    sender: Index  # counted within its tier
    duty: Index
    tail: Index  # the sending site, or -1 for a source
    head: Index
    size: Array  # the most that the link can carry
    price: Array  # of one unit, moved and handled
    single: Mask


@dataclass(frozen=True, eq=False)
class SitingArrays:
    """The arrays of the model. Column c carries ``size[c] * v[c]`` along ``link[c]``, with 0 <= v <= 1."""

    problem: Problem
    sites: Sites
    links: Links
    link: Index
    size: Array
    row: Index  # the balance row that each column draws on
    balance: sp.csc_array  # balance @ v == due
    due: Array
    owner: Index  # the source of each balance row, or -1
    ties: sp.csr_array  # ties @ v <= open[tied]: never needed, but they tighten the relaxation
    tied: Index
    unit: float  # the money that counts as 1 in the objective

    def usable(self, high: Array) -> Mask:
        """Return the columns whose ends may both be open."""
        ends = np.append(high, 1) > 0
        return (ends[self.links.head] & ends[self.links.tail])[self.link]

    def amounts(self, v: Array) -> Array:
        """Return the amount on each link."""
        return np.bincount(self.link, self.size * v, len(self.links.head)).astype(float)


def flatten(problem: Problem, regions: int = 1) -> SitingArrays:
    """Return the network, with the sources grouped into at most `regions` regions."""
    sites = _sites(problem)
    links = _links(problem, sites)
    region = _regions(problem, regions)
    part = np.bincount(region, problem.supply) / (problem.supply.sum() or 1)
    count, volumes = len(part), problem.volumes
    first, upper = np.flatnonzero(links.tail < 0), np.flatnonzero(links.tail >= 0)
    link = np.concatenate([first, np.repeat(upper, count)])
    of = np.concatenate([region[links.sender[first]], np.tile(np.arange(count), len(upper))])
    carried = np.array([route.share * volumes[route.from_tier] for route in problem.routes])
    size = np.minimum(links.size[link], carried[links.route[link]] * part[of])
    row = links.duty[link] * count + of
    columns, head = np.arange(len(link)), links.head[link]
    inflow = sp.csr_array((size, (head * count + of, columns)), shape=(len(sites.room) * count, len(link)))

    blocks, dues, owners = [], [], []
    for route in problem.routes:
        senders = len(problem.members(route.from_tier))
        due, owner = np.zeros((senders, count)), np.full((senders, count), -1)
        if route.from_tier == SOURCE:
            due[np.arange(senders), region] = route.share * problem.supply
            owner[np.arange(senders), region] = np.arange(senders)
            blocks.append(sp.csr_array((senders * count, len(link))))
        else:
            start = offsets(problem)[route.from_tier] * count
            blocks.append(route.share * inflow[start : start + senders * count])
        dues.append(due.ravel())
        owners.append(owner.ravel())
    due, owner = np.concatenate(dues), np.concatenate(owners)
    balance = sp.csr_array((size, (row, columns)), shape=(len(due), len(link))) - sp.vstack(blocks)
    scale = np.maximum(due, abs(balance).max(axis=1).toarray().ravel() if len(link) else 0)
    live = np.flatnonzero(scale > 0)
    balance = (sp.diags_array(1 / scale[live]) @ sp.csr_array(balance)[live]).tocsc()

    ties = sp.csr_array((size / links.size[link], (link, columns)), shape=(len(links.head), len(link)))
    tied = links.head
    if count > 1:
        served = np.unique(links.head[upper])
        bundles = (served[:, None] * count + np.arange(count)).ravel()
        volume = np.array([volumes[tier.name] for tier in problem.tiers])[sites.tier[served]]
        regional = sp.diags_array(1 / np.outer(volume, part).ravel()) @ inflow[bundles]
        ties, tied = sp.vstack([ties, regional], format="csr"), np.concatenate([tied, bundles // count])
    due, unit = due[live] / scale[live], _unit(sites, links)
    return SitingArrays(problem, sites, links, link, size, row, balance, due, owner[live], ties, tied, unit)


def offsets(problem: Problem) -> dict[str, int]:
    """Return the number of each tier's first site."""
    starts = np.cumsum([0, *(len(tier.sites) for tier in problem.tiers)])
    return {tier.name: int(start) for tier, start in zip(problem.tiers, starts, strict=False)}


def _sites(problem: Problem) -> Sites:
    volumes = problem.volumes
    parts = [
        (
            np.full(len(tier.sites), number),
            np.minimum(tier.capacity, volumes[tier.name]) * ~tier.forced("shut"),
            problem.weights[0] * tier.weight * tier.fixed_cost,
            tier.nuisance,
            tier.forced("open").astype(float),
            1.0 - tier.forced("shut"),
        )
        for number, tier in enumerate(problem.tiers)
    ]
    return Sites(*map(np.concatenate, zip(*parts, strict=True)))


def _links(problem: Problem, sites: Sites) -> Links:
    starts, duties, parts = offsets(problem), 0, []
    _, operating, transport = problem.weights
    for number, route in enumerate(problem.routes):
        i, j = np.nonzero(~np.isnan(route.distance))
        to, head = problem.tier(route.to_tier), starts[route.to_tier] + j
        from_source = route.from_tier == SOURCE
        tail = np.full(len(i), -1) if from_source else starts[route.from_tier] + i
        sent = route.share * (problem.supply[i] if from_source else sites.room[tail])
        size = np.minimum(sent, sites.room[head])
        price = transport * route.rate * route.distance[i, j] + operating * (to.weight * to.unit_cost)[j]
        keep = size >= sent * (1 - 1e-9) if route.single and from_source else np.ones(len(i), dtype=bool)
        columns = (
            np.full(len(i), number),
            i,
            duties + i,
            tail,
            head,
            size,
            price,
            np.full(len(i), route.single),
        )
        parts.append([column[keep & (size > 0)] for column in columns])
        duties += len(route.distance)
    return Links(*map(np.concatenate, zip(*parts, strict=True)))


def _regions(problem: Problem, count: int) -> Index:
    """Group the sources that lie at like distances from the sites."""
    region = np.zeros(len(problem.sources), dtype=np.intp)
    active = np.flatnonzero(problem.supply > 0)
    if count > 1 and len(active):
        profile = np.hstack([r.distance for r in problem.routes if r.from_tier == SOURCE])[active]
        profile = np.nan_to_num(profile, nan=2 * np.nan_to_num(profile).max() + 1)
        count = min(count, len(np.unique(profile, axis=0)))
        with warnings.catch_warnings(action="ignore"):  # an empty group does no harm
            labels = kmeans2(profile, count, minit="++", rng=np.random.default_rng(0))[1]
        region[active] = np.unique(labels, return_inverse=True)[1]
    return region


def _unit(sites: Sites, links: Links) -> float:
    """Return a unit of money in which plans cost about 10,000, where the solver's tolerances suit."""
    costs = np.abs(links.price * links.size)
    cheapest = np.full(links.duty.max(initial=-1) + 1, np.inf)
    np.minimum.at(cheapest, links.duty, costs)
    rough = cheapest[np.isfinite(cheapest)].sum() + sum(
        sites.fixed[sites.tier == t].min() for t in set(sites.tier)
    )
    every = np.concatenate([costs, sites.fixed])
    return float(rough or (every[every > 0].min() if every.any() else 1e4)) / 1e4
