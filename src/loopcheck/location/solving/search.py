"""The search: a tight bound, a good plan, branching on that bound, and HiGHS's own search for the rest."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from highspy import HighsBasis

from loopcheck.location.solving.arrays import SitingArrays, flatten
from loopcheck.location.solving.model import Clock, branch
from loopcheck.location.solving.relaxation import Relaxation, Relaxed
from loopcheck.location.stating.parts import Array

REGIONS = 16
REGIONAL_COLUMNS = 25_000
BRANCHINGS = 300
ROUGH = 0.01  # the gap that will do for a first plan
WHOLE = 1e-7
# HiGHS's own heuristics take most of its time, and seldom beat a plan that it is started from.
PROVING: dict[str, Any] = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_allow_restart": False,
}


def fractional(y: Array) -> np.ndarray:
    return np.flatnonzero(np.abs(y - np.round(y)) > WHOLE)


@dataclass(frozen=True, order=True)
class Node:
    """The plans whose sites lie between `low` and `high`, with the solution of their relaxation."""

    bound: float
    low: Array = field(compare=False)
    high: Array = field(compare=False)
    open: Array = field(compare=False)
    basis: HighsBasis = field(compare=False)


class Search:
    """The state of one solve. Values are in the network's unit of money.

    A site is *settled* (``low == high``) only when it is proven that the other choice cannot beat the best
    plan. So a bound between `low` and `high` is, with the best plan's value, a bound on the whole problem.
    Bounds from the heuristics' narrower limits are never kept.
    """

    def __init__(self, net: SitingArrays, gap: float, clock: Clock) -> None:
        self.net, self.gap, self.clock = net, gap, clock
        self.low, self.high = net.sites.low.copy(), net.sites.high.copy()
        self.single = bool(net.links.single.any())
        self.bound, self.value = -np.inf, np.inf
        self.best: tuple[Array, Array] | None = None  # the open sites, and the amount on each link
        self.guide: tuple[float, Array] | None = None  # the best sites if flows may split
        self.plain = self.tight = Relaxation(net)

    @property
    def done(self) -> bool:
        """Whether the gap is closed, the problem is proven infeasible, or the time is up."""
        closed = self.best is not None and self.value - self.bound <= self.gap * abs(self.value)
        return closed or self.bound == np.inf or not self.clock.left

    @property
    def cutoff(self) -> float:
        return self.value - 1e-9 * abs(self.value) if self.best else np.inf

    def run(self) -> None:
        root = self._first_plan()
        upper = int((self.net.links.tail >= 0).sum())
        regions = min(REGIONS, REGIONAL_COLUMNS // upper) if upper else 1
        if regions > 1 and not self.done:
            self.tight = Relaxation(flatten(self.net.problem, regions))
            root = self._root()
        if root.open is not None and not self.done:
            if self.tight is not self.plain:
                self._dive(self.tight, root)
            self._swap(root.open, self.clock.part(0.4))
            self._branch(root, self.clock.part(0.5 if self.single else 1))
            self._assign(self.gap)
            self._settle(root)
        if not self.done:
            self.finish(self.clock, **(PROVING if self.best else {}))

    def finish(self, clock: Clock, strict: bool = False, **options: Any) -> None:
        """Hand what is unsettled to HiGHS's branch and bound."""
        start, ties = self.best and self.best[0], self.plain.ties | self.tight.ties | strict
        found, bound = branch(
            self.net, self.low, self.high, ties, start, clock, mip_rel_gap=self.gap, **options
        )
        if found:
            self._offer(*found)
        self._raise(bound)

    def _first_plan(self) -> Relaxed:
        """Get a plan before the time can run out, and return the plain relaxation's solution."""
        root = self._root(self.clock.part(0.5))
        if root.open is None and not self.done:
            self._round_up(self.plain.latest)
            self._assign(ROUGH)
            root = self._root()
        self._dive(self.plain, root)
        self._assign(ROUGH)
        if not self.best and not self.done:
            self.finish(self.clock.part(0.5), mip_max_improving_sols=1)
        return root

    def _raise(self, bound: float) -> None:
        self.bound = min(max(self.bound, bound), self.value)

    def _root(self, clock: Clock | None = None) -> Relaxed:
        root = self._solve(self.tight, self.low, self.high, self.cutoff, clock)
        self._raise(root.bound)
        return root

    def _solve(
        self, relaxation: Relaxation, low: Array, high: Array, cutoff: float, clock: Clock | None = None
    ) -> Relaxed:
        """Solve a relaxation, and keep the solution if its sites are whole."""
        relaxed = relaxation.solve(low, high, clock or self.clock, cutoff)
        if relaxed.open is not None and relaxed.flows is not None and not len(fractional(relaxed.open)):
            y = np.round(relaxed.open)
            if self.guide is None or relaxed.bound < self.guide[0]:
                self.guide = relaxed.bound, y
            if not self.single:
                self._offer(y, relaxation.net.amounts(relaxed.flows))
        return relaxed

    def _offer(self, y: Array, amounts: Array) -> None:
        value = float(self.net.sites.fixed @ y + self.net.links.price @ amounts) / self.net.unit
        if value < self.value:
            self.value, self.best = value, (y, amounts)

    def _dive(self, relaxation: Relaxation, relaxed: Relaxed) -> None:
        """Open the most nearly open site and solve again, until all are whole or half the time is gone."""
        low, high, clock = self.low.copy(), self.high.copy(), self.clock.part(0.5)
        while relaxed.open is not None and len(split := fractional(relaxed.open)) and not self.done:
            if not clock.left:
                self._round_up(relaxed.open)
                return
            site = split[np.argmax(relaxed.open[split])]
            low[site] = 1
            relaxed = self._solve(relaxation, low, high, np.inf)
            if relaxed.bound == np.inf:
                low[site] = high[site] = 0
                relaxed = self._solve(relaxation, low, high, np.inf)

    def _round_up(self, y: Array) -> None:
        """Try the plan that opens every site which is partly open."""
        y = np.ceil(y - WHOLE)
        self._solve(self.plain, y, y, np.inf)

    def _swap(self, hint: Array, clock: Clock) -> None:
        """Open, shut or exchange sites that the relaxation was unsure of, while that helps."""
        tier, before = self.net.sites.tier, np.inf
        while self.guide and self.guide[0] < before - 1e-6:
            before, y = self.guide
            doubt = np.abs(y - hint) * (self.low < self.high)
            unsure = np.flatnonzero(doubt > 0.01)
            moves = [[i] for i in unsure]
            moves += [[i, j] for i in unsure for j in unsure if y[i] > y[j] and tier[i] == tier[j]]
            for move in sorted(moves, key=lambda move: -doubt[move].mean()):
                if self.done or not clock.left:
                    return
                value, trial = self.guide[0], self.guide[1].copy()
                if (trial[move] == y[move]).all():
                    trial[move] = 1 - trial[move]
                    self._solve(self.plain, trial, trial, value)

    def _branch(self, root: Relaxed, clock: Clock) -> None:
        """Split the node of least bound on its costliest doubtful site, again and again.

        HiGHS's own search has cuts, but cannot add links and ties as it goes. It gets what this leaves.
        """
        nodes = self._nodes(root, self.low, self.high)
        for _ in range(BRANCHINGS):
            if not nodes or self.done or not clock.left or not len(split := fractional(nodes[0].open)):
                return
            node = heapq.heappop(nodes)
            site = split[np.argmax((self.net.sites.fixed * np.minimum(node.open, 1 - node.open))[split])]
            for side in (0, 1):
                low, high = node.low.copy(), node.high.copy()
                low[site] = high[site] = side
                self.tight.resume(node.basis)
                relaxed = self._solve(self.tight, low, high, self.cutoff, clock)
                if relaxed.open is None and relaxed.bound < self.cutoff:
                    return  # cut short, so the node's own bound still stands
                for child in self._nodes(relaxed, low, high):
                    heapq.heappush(nodes, child)
            self._raise(nodes[0].bound if nodes else np.inf)

    def _nodes(self, relaxed: Relaxed, low: Array, high: Array) -> list[Node]:
        """Return the node, if it may hold a better plan, with the sites fixed that reduced costs decide."""
        y, reduced, basis = relaxed.open, relaxed.reduced, relaxed.basis
        if y is None or reduced is None or basis is None or relaxed.bound >= self.cutoff:
            return []
        sure, cheaper = relaxed.bound + np.abs(reduced) >= self.cutoff, np.where(reduced > 0, low, high)
        return [Node(relaxed.bound, np.where(sure, cheaper, low), np.where(sure, cheaper, high), y, basis)]

    def _assign(self, gap: float) -> None:
        """With single sourcing, look for a plan on the sites that are best when flows may split."""
        if self.single and self.guide and not self.done:
            y, options = self.guide[1], {"mip_rel_gap": gap, "mip_max_nodes": 200}
            if found := branch(self.net, y, y, self.plain.ties, None, self.clock.part(0.3), **options)[0]:
                self._offer(*found)

    def _settle(self, root: Relaxed) -> None:
        """Try each site the other way from the best plan, and settle it if the bound passes that plan."""
        tried = np.zeros(len(self.low), dtype=bool)
        settled = 0
        while self.best and root.open is not None and root.reduced is not None and not self.done:
            y = self.best[0]
            sure = (root.bound + root.reduced * (1 - 2 * y) >= self.cutoff) & (root.reduced * (1 - 2 * y) > 0)
            self.low[sure] = self.high[sure] = np.clip(y, self.low, self.high)[sure]
            free = np.flatnonzero((self.low < self.high) & ~tried)
            if not len(free):
                if settled < 0.2 * (self.low < self.high).sum() or not settled:
                    return
                tried[:], settled = False, 0
                continue
            site = free[np.argmax(((1 - np.abs(root.open - y)) * (self.net.sites.fixed + 1e-9))[free])]
            tried[site] = True
            low, high = self.low.copy(), self.high.copy()
            low[site] = high[site] = 1 - y[site]
            flipped = self._solve(self.tight, low, high, self.cutoff)
            if self.best[0][site] == y[site] and flipped.bound >= self.cutoff:
                self.low[site] = self.high[site] = y[site]
                settled += 1
                if abs(root.open[site] - y[site]) > WHOLE:
                    root = self._root()
