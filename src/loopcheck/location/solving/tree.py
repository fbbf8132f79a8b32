"""Branch and bound on the switches, with the traced bound near the root and the linear programme below."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field, replace

import numpy as np
from highspy import HighsBasis

from loopcheck.location.solving.heuristics import ROUGH, assign, swap, trace_down
from loopcheck.location.solving.highs import Clock
from loopcheck.location.solving.relaxation import Relaxed
from loopcheck.location.solving.state import Search, fractional
from loopcheck.location.solving.tracing import Prices, Tracing
from loopcheck.location.stating.values import Array

BRANCHINGS = 300  # by the linear programme. HiGHS's own search, which has cuts, gets what they leave
STORED_BYTES = 400_000_000  # of prices
ROOT_STEPS, STEPS = np.geomspace(0.25, 0.003, 400), np.geomspace(0.06, 0.004, 80)
DOUBT = 0.03
TRIES = 60


@dataclass(frozen=True, order=True)
class Node:
    """The plans whose switches lie between `low` and `high`, with what their relaxation gave."""

    bound: float
    low: Array = field(compare=False)
    high: Array = field(compare=False)
    open: Array = field(compare=False)
    basis: HighsBasis | None = field(default=None, compare=False)
    prices: Prices | None = field(default=None, compare=False)


class Tree:
    """Splits the node of least bound, again and again."""

    def __init__(self, search: Search, tracing: Tracing | None, clock: Clock) -> None:
        self.search, self.tracing, self.clock = search, tracing, clock
        net = search.net
        self.upper = np.isin(net.place, net.links.head[net.links.tail >= 0])
        self.stake = net.switches(net.sites.fixed) / net.switches(np.ones(len(net.sites.fixed)))
        self.stake[search.places :] = 0.3 * self.stake[net.place[search.places :]]
        self.stake += 1e-9
        self.programmes = 0

    def grow(self, root: Relaxed) -> None:
        search = self.search
        top = Node(search.bound, search.low, search.high, search.low)
        nodes = self._bounded(top) if self.tracing else self._solved(top, root)
        count, planned = 0, 0
        while nodes is not None:
            search.lift(nodes[0].bound if nodes else np.inf)
            if search.done or not self.clock.left or self._full(nodes):
                return
            node = heapq.heappop(nodes)
            if self.tracing and node.prices and count >= planned:
                planned = int(1.5 * count) + 6
                trace_down(search, self.tracing, (node.low, node.high), node.open, node.prices)
                swap(search, node.open, self.clock.part(0.2), TRIES)
                if not count:
                    assign(search, ROUGH)
            split = np.intersect1d(fractional(node.open), np.flatnonzero(node.low < node.high))
            if not len(split):
                return
            switch = split[np.argmax((self.stake * np.minimum(node.open, 1 - node.open))[split])]
            for side in (0, 1):
                low, high = node.low.copy(), node.high.copy()
                low[switch] = high[switch] = side
                if (children := self._bounded(self._implied(node, low, high))) is None:
                    return  # cut short, so the node's own bound still stands
                for child in children:
                    heapq.heappush(nodes, child)
            count += 1

    def _full(self, nodes: list[Node]) -> bool:
        stored = len(nodes) * nodes[0].prices.passage.nbytes if nodes[0].prices else 0
        return stored > STORED_BYTES or self.programmes > 2 * BRANCHINGS * (10 if self.tracing else 1)

    def _implied(self, node: Node, low: Array, high: Array) -> Node:
        """Return the node within these limits, and what follows from them for places and their options."""
        net = self.search.net
        chosen = net.switches(low[net.switch])[net.place] > 0
        is_place = np.arange(len(low)) < self.search.places
        high = high * high[net.place] * (is_place | ~chosen | (low > 0))
        high = np.minimum(high, net.switches(high[net.switch]))
        return replace(node, low=np.maximum(low, chosen & is_place), high=high)

    def _bounded(self, node: Node) -> list[Node] | None:
        """Return the node with its bound; nothing if it holds no better plan, and None if the time is up."""
        search = self.search
        if (node.low > node.high).any():
            return []
        if self.tracing and (node.prices is None or (node.low < node.high)[self.upper].any()):
            steps = STEPS if node.prices else ROOT_STEPS
            traced = self.tracing.solve(node.low, node.high, node.prices, steps, self.clock, search.cutoff)
            if traced.bound >= search.cutoff:
                return []
            node = self._narrowed(node, traced.bound, traced.off, traced.on)
            node = replace(node, open=np.clip(traced.open, node.low, node.high), prices=traced.prices)
            if len(fractional(node.open, DOUBT)):
                return [node]
        if node.basis:
            search.tight.resume(node.basis)
        self.programmes += 1
        return self._solved(node, search.solve(search.tight, node.low, node.high, search.cutoff, self.clock))

    def _solved(self, node: Node, relaxed: Relaxed) -> list[Node] | None:
        if relaxed.bound >= self.search.cutoff:
            return []
        if relaxed.open is None or relaxed.reduced is None:
            return None
        node = self._narrowed(
            node, relaxed.bound, np.maximum(-relaxed.reduced, 0), np.maximum(relaxed.reduced, 0)
        )
        return [replace(node, open=relaxed.open, basis=relaxed.basis)]

    def _narrowed(self, node: Node, bound: float, off: Array, on: Array) -> Node:
        """Fix each switch whose turning `off` or `on` would lift the bound past the best plan."""
        free, room = node.low < node.high, self.search.cutoff - bound
        low, high = np.where(free & (off >= room), 1, node.low), np.where(free & (on >= room), 0, node.high)
        return self._implied(replace(node, bound=max(node.bound, bound)), low, high)


def settle(search: Search, root: Relaxed) -> None:
    """Try each switch the other way from the best plan, and settle it if the bound passes that plan."""
    tried, settled = np.zeros(len(search.low), dtype=bool), 0
    stake = search.net.switches(search.net.sites.fixed) + 1e-9
    while search.best is not None and root.open is not None and root.reduced is not None and not search.done:
        y = search.best[: len(tried)]
        sure = (root.bound + root.reduced * (1 - 2 * y) >= search.cutoff) & (root.reduced * (1 - 2 * y) > 0)
        search.low[sure] = search.high[sure] = np.clip(y, search.low, search.high)[sure]
        free = np.flatnonzero((search.low < search.high) & ~tried)
        if not len(free):
            if settled < 0.2 * (search.low < search.high).sum() or not settled:
                return
            tried[:], settled = False, 0
            continue
        switch = free[np.argmax(((1 - np.abs(root.open - y)) * stake)[free])]
        tried[switch] = True
        low, high = search.low.copy(), search.high.copy()
        low[switch] = high[switch] = 1 - y[switch]
        flipped = search.solve(search.tight, low, high, search.cutoff)
        if search.best[switch] == y[switch] and flipped.bound >= search.cutoff:
            search.low[switch] = search.high[switch] = y[switch]
            settled += 1
            if abs(root.open[switch] - y[switch]) > 1e-7:
                root = search.solve(search.tight, search.low, search.high, search.cutoff)
                search.lift(root.bound)
