"""The mixed-integer model, stated once, in the tables' own units. Each feature is one small function.

The columns are the switches; the flow on each link; the inflow of each further option of a place, in each
scenario; and, where a single-sourced link need not be full, whether it is used.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from loopcheck.location.solving.arrays import Index, SitingArrays
from loopcheck.location.solving.highs import Program
from loopcheck.location.stating.values import Array


@dataclass(frozen=True, eq=False)
class Rule:
    """Rows ``matrix @ columns <= top``, or ``==``. `scale` divides them; by default, their largest term."""

    name: str
    matrix: sp.csr_array
    top: Any = 0.0
    equal: bool = False
    scale: float | None = None


def fewest(room: Array, volume: float) -> int:
    """Return the least number of sites that can hold `volume`; one more than there are if they cannot."""
    return int(np.searchsorted(np.cumsum([0, *np.sort(room)[::-1]]), volume * (1 - 1e-9)))


class SitingProgram:
    """The model of some arrays. HiGHS is given `program`: columns from 0 to 1, costs near 10,000."""

    def __init__(self, net: SitingArrays, unit: float | None = None) -> None:
        self.net, sites, links = net, net.sites, net.links
        self.scenarios = len(net.problem.futures)
        self.further = np.setdiff1d(net.rivals, net.places.first)
        self.chosen = np.flatnonzero(links.single & ~links.whole)
        sizes = (
            np.ones(len(net.place)),
            links.size,
            sites.room[self.further].ravel(),
            np.ones(len(self.chosen)),
        )
        self.size = np.concatenate(sizes)
        starts = np.cumsum([0, *map(len, sizes)])
        self.switches, self.flows, self.inflows, self.used = map(np.arange, starts[:-1], starts[1:])

        self.cost = np.zeros(len(self.size))
        self.cost[net.switch] = sites.fixed
        self.cost[self.flows] = links.price * net.layers.probability[links.layer]
        self.cost[self.inflows] = self._expected(sites.price[self.further] - sites.price[self._first])
        parts = self._balances, self._capacities, self._options, self._counts, self._nuisance, self._single
        self.rules = [rule for part in (*parts, self._tightening) for rule in part()]
        self.unit = unit or self._unit()

    # What each rule is made of.

    def _terms(self, rows: Any, columns: Any, values: Any, count: int) -> sp.csr_array:
        rows, columns, values = (each.ravel() for each in np.broadcast_arrays(rows, columns, values))
        return sp.csr_array((values.astype(float), (rows, columns)), shape=(count, len(self.size)))

    def _each(self, columns: Index, values: Any = 1.0) -> sp.csr_array:
        """Return one row for each of `values`, with that value in its column."""
        columns, values = (each.ravel() for each in np.broadcast_arrays(columns, values))
        return self._terms(np.arange(len(columns)), columns, values, len(columns))

    def _expected(self, values: Array) -> Array:
        return (values * [future.probability for future in self.net.problem.futures]).ravel()

    @cached_property
    def _first(self) -> Index:
        return self.net.places.first[self.net.sites.place[self.further]]

    @cached_property
    def _arriving(self) -> sp.csr_array:
        """The inflow of each place in each layer."""
        links, room = self.net.links, self.net.places.room
        return self._terms(links.head * room.shape[1] + links.layer, self.flows, 1, room.size)

    @cached_property
    def _untaken(self) -> sp.csr_array:
        """The inflow of each place in each layer, less what its open site can take of that layer."""
        sites, room = self.net.sites, self.net.places.room
        rows = sites.place[:, None] * room.shape[1] + np.arange(room.shape[1])
        return self._arriving - self._terms(
            rows, self.net.switch[:, None], sites.takes * room[sites.place], room.size
        )

    @cached_property
    def load(self) -> sp.csr_array:
        """The inflow of each site in each scenario. A place's first site gets what the others leave."""
        net, count, each = self.net, self.net.sites.room.size, np.arange(self.scenarios)
        rows = net.places.first[net.links.head] * self.scenarios + net.layers.scenario[net.links.layer]
        own, first = (
            (sites[:, None] * self.scenarios + each).ravel() for sites in (self.further, self._first)
        )
        moved = self._terms(own, self.inflows, 1, count) - self._terms(first, self.inflows, 1, count)
        return self._terms(rows, self.flows, 1, count) + moved

    # The rules.

    def _balances(self) -> Iterator[Rule]:
        """Each source and each place sends on its shares."""
        net, layers = self.net, len(self.net.layers.names)
        count = sum(duty.rows.size for duty in net.duties)
        due, onward = np.zeros(count), sp.lil_array((count, net.places.room.size))
        for duty in net.duties:
            if duty.tails is None:
                due[duty.rows] = (duty.share * net.layers.supply).T
            else:
                onward[duty.rows, duty.tails * layers + np.arange(layers)[:, None]] = duty.share[:, None]
        sent = self._terms(net.links.row, self.flows, 1, count)
        yield Rule("send", sent - onward.tocsr() @ self._arriving, due, equal=True)

    def _capacities(self) -> Iterator[Rule]:
        """An open site receives between its least throughput and its capacity, and a shut one nothing."""
        sites, switch = self.net.sites, self.net.switch[:, None]
        yield Rule("capacity", self.load - self._each(switch, sites.room))
        least = np.outer(sites.least, np.ones(self.scenarios))
        yield Rule("least_throughput", (self._each(switch, least) - self.load)[least.ravel() > 0])

    def _options(self) -> Iterator[Rule]:
        """An open place has one of its options, and receives only what that one accepts."""
        net, sites, room = self.net, self.net.sites, self.net.places.room
        if not len(net.rivals):
            return
        shared = np.unique(sites.place[net.rivals])
        options = self._terms(sites.place, net.switch, 1, len(room))
        yield Rule("one_option", options[shared] - self._each(shared), equal=True)
        yield Rule(
            "first_option",
            -self.load[np.repeat(np.isin(np.arange(len(sites.place)), self._first), self.scenarios)],
        )
        place, layer = np.nonzero(~sites.takes & (room[sites.place] > 0))
        yield Rule("accepts", self._untaken[np.unique(sites.place[place] * room.shape[1] + layer)])

    def _counts(self) -> Iterator[Rule]:
        """Each tier opens between its least and its greatest count of places."""
        tiers = self.net.problem.tiers
        limited = [number for number, tier in enumerate(tiers) if tier.most is not None]
        yield Rule("most", self._count[limited], [tiers[number].most for number in limited])
        yield Rule("least", -self._count, [-tier.least for tier in tiers])

    @cached_property
    def _count(self) -> sp.csr_array:
        tier = self.net.places.tier
        return self._terms(tier, np.arange(len(tier)), 1, len(self.net.problem.tiers))

    def _nuisance(self) -> Iterator[Rule]:
        """The expected nuisance is within its cap."""
        if (cap := self.net.problem.max_nuisance) is not None:
            row = self._expected(self.net.sites.nuisance[:, None]) @ self.load
            terms = np.abs(row * self.size)
            yield Rule("nuisance", sp.csr_array(row[None]), cap, scale=cap or terms[terms > 0].min(initial=1))

    def _single(self) -> Iterator[Rule]:
        """A single-sourced sender uses one link. A link that must be full is a whole column itself."""
        if not len(self.chosen):
            return
        links = self.net.links
        yield Rule(
            "used", self._each(self.flows[self.chosen]) - self._each(self.used, links.size[self.chosen])
        )
        rows, row = np.unique(links.row[self.chosen], return_inverse=True)
        yield Rule("single", self._terms(row, self.used, 1, len(rows)), 1)

    def _tightening(self) -> Iterator[Rule]:
        """Rows that follow from the rest, but tighten the relaxation. The ties come last.

        A tier's open sites are enough, and have room for what must reach it. A link into a place that is
        30% open carries at most 30% of its size, and the place takes at most 30% of each layer.
        """
        net, sites = self.net, self.net.sites
        yield Rule("enough", -self._count, -self.needs)
        rows = sites.tier[:, None] * self.scenarios + np.arange(self.scenarios)
        room = self._terms(rows, net.switch[:, None], sites.room, self.volumes.size)
        yield Rule("room", -room, -self.volumes.ravel() * (1 - 1e-9))
        upper = np.isin(np.arange(len(net.places.tier)), net.links.head[net.links.tail >= 0])
        split = len(net.layers.names) > self.scenarios
        yield Rule("layer", self._untaken[np.repeat(upper & split, len(net.layers.names))])
        regional = len(net.layers.names) > len(set(net.layers.names))  # "layer" then serves the upper links
        tied = (net.links.tail < 0) | (not regional)
        yield Rule(
            "tie", self._each(self.flows[tied]) - self._each(net.links.head[tied], net.links.size[tied])
        )

    @cached_property
    def volumes(self) -> Array:
        """The least that reaches each tier in each scenario."""
        layers = self.net.layers
        return layers.totals(layers.least * layers.supply.sum(axis=0))

    @cached_property
    def needs(self) -> Array:
        """The least number of places that each tier must open."""
        net, room = self.net, np.zeros((len(self.net.places.tier), self.scenarios))
        np.maximum.at(room, net.sites.place, net.sites.room)
        counts = [
            max(tier.least, *map(fewest, room[net.places.tier == number].T, self.volumes[number]))
            for number, tier in enumerate(net.problem.tiers)
        ]
        return np.array(counts, dtype=float)

    # The same, as HiGHS takes it.

    def rows(self, *names: str) -> Index:
        """Return the numbers of the rows of these rules."""
        wanted = [rule.name in names for rule in self.rules]
        return np.flatnonzero(np.repeat(wanted, [rule.matrix.shape[0] for rule in self.rules]))

    @cached_property
    def natural(self) -> Program:
        """The model in the tables' units. Only a link that must be full is a share of its size."""
        counts = [rule.matrix.shape[0] for rule in self.rules]
        top = np.concatenate([np.broadcast_to(r.top, n) for r, n in zip(self.rules, counts, strict=True)])
        bottom = np.where(np.repeat([rule.equal for rule in self.rules], counts), top, -np.inf)
        low, high = np.zeros(len(self.size)), self.size.copy()
        low[self.switches], high[self.switches] = self.net.limits()
        whole = np.zeros(len(low), dtype=bool)
        whole[np.concatenate([self.switches, self.flows[self.net.links.whole], self.used])] = True
        matrix = sp.vstack([rule.matrix for rule in self.rules], format="csr")
        return Program(matrix, self.cost, bottom, top, low, high, whole).in_units(
            np.where(whole, self.size, 1)
        )

    @cached_property
    def program(self) -> Program:
        shares = self.natural.in_units(np.where(self.natural.whole, 1, self.size))
        scale = np.maximum(abs(shares.matrix).max(axis=1).toarray().ravel(), np.abs(shares.top))
        for rule in self.rules:
            if rule.scale:
                scale[self.rows(rule.name)] = rule.scale
        return shares.divided(np.where(scale > 0, scale, 1), self.unit)

    def _unit(self) -> float:
        """Return a unit of money in which plans cost about 10,000, where the solver's tolerances suit."""
        sites, links = self.net.sites, self.net.links
        costs = np.abs(self.cost * self.size)
        cheapest = np.full(links.row.max(initial=-1) + 1, np.inf)
        np.minimum.at(cheapest, links.row, costs[self.flows])
        rough = cheapest[np.isfinite(cheapest)].sum()
        rough += sum(sites.fixed[sites.tier == t].min() for t in set(sites.tier))
        return float(rough or (costs[costs > 0].min() if costs.any() else 1e4)) / 1e4
