"""Which sites of one tier to open, given what each is worth: the other half of the traced bound."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from loopcheck.location.solving.arrays import Index, Mask
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.stating.values import Array

BARRED = 1e20  # the price of what is not allowed: finite, since it is multiplied by shares of 0
GRID = 1000  # parts of a tier's volume, to which capacities are rounded up
LUMPY = 10  # with more sites than this to open, one site more or less matters little


@dataclass(frozen=True, eq=False)
class Opening:
    """A tier's choice within some limits. `table` lists the sites of each place that may open."""

    places: Index
    table: Index
    needed: Mask
    least: int
    most: int
    parts: Index | None  # of the volume that each site holds

    def by_count(self, values: Array) -> Index:
        """Return the best sites that keep to the counts."""
        best = self.table[np.arange(len(self.table)), values[self.table].argmin(axis=1)]
        order = np.where(self.needed, -np.inf, values[best])
        return best[np.argsort(order)[: min(max(self.least, np.count_nonzero(order < 0)), self.most)]]

    def best(self, values: Array) -> Index:
        """Return the dearer of those, and the best sites that have room for the tier's volume."""
        chosen = self.by_count(values)
        if self.parts is None or self.parts[chosen].sum() >= GRID:
            return chosen
        roomy = self._by_room(values.tolist(), self.parts.tolist())
        return roomy if values[roomy].sum() >= values[chosen].sum() else chosen

    def _by_room(self, values: list[float], parts: list[int]) -> Index:
        """Solve the knapsack. Entry ``GRID + c`` of a row is the least value that holds at least c parts."""
        rows, options = (
            np.full((len(self.table) + 1, 2 * GRID + 1), BARRED),
            [set(row) for row in self.table.tolist()],
        )
        rows[0, : GRID + 1] = 0
        for before, after, sites, needed in zip(rows, rows[1:], options, self.needed, strict=False):
            live = after[GRID:]
            if not needed:
                live[:] = before[GRID:]
            for site in sites:
                np.minimum(
                    live, before[GRID - parts[site] : 2 * GRID + 1 - parts[site]] + values[site], out=live
                )
            after[:GRID] = live[0]
        chosen, at = [], 2 * GRID
        for place in reversed(range(len(options))):
            before = rows[place]
            if self.needed[place] or rows[place + 1, at] < before[at]:
                chosen.append(
                    min((before[at - parts[site]] + values[site], site) for site in options[place])[1]
                )
                at = max(at - parts[chosen[-1]], GRID)
        return np.array(chosen, dtype=np.intp)

    def penalties(self, values: Array) -> tuple[Array, Array]:
        """Return at least what it adds to the value of `best` to shut each place, and to open each site."""
        chosen, worth = self.by_count(values), values[self.table].min(axis=1)
        is_open, gained = (
            np.isin(self.table, chosen).any(axis=1),
            values[self.best(values)].sum() - values[chosen].sum(),
        )
        joins, leaves = (
            worth[~is_open].min(initial=BARRED),
            worth[is_open & ~self.needed].max(initial=-BARRED),
        )
        off = np.where(is_open, (joins if len(chosen) <= self.least else min(joins, 0)) - worth, 0)
        instead = np.where(is_open, worth, leaves if len(chosen) >= self.most else max(leaves, 0))
        return off - gained, values[self.table] - instead[:, None] - gained


def openings(model: SitingProgram, low: Array, high: Array) -> list[Opening]:
    """Return the choice of each tier that has one, with the switches between `low` and `high`."""
    net, sites, found = model.net, model.net.sites, []
    allowed = (high[net.switch] > 0) & (high[sites.place] > 0)
    for number, tier in enumerate(net.problem.tiers):
        if not len(own := np.flatnonzero(allowed & (sites.tier == number))):
            continue
        places, counts = np.unique(sites.place[own], return_counts=True)
        table = np.array([np.resize(own[sites.place[own] == place], counts.max()) for place in places])
        volumes, parts = model.volumes[number], None
        if volumes.any() and model.needs[number] <= LUMPY:
            hardest = np.argmax(volumes / (sites.room[own].sum(axis=0) + 1e-300))
            parts = (
                np.ceil(np.minimum(sites.room[:, hardest] / volumes[hardest], 1) * GRID + 1e-6)
                .clip(0, GRID)
                .astype(np.intp)
            )
        most = len(places) if tier.most is None else tier.most
        found.append(Opening(places, table, low[places] > 0, int(model.needs[number]), most, parts))
    return found
