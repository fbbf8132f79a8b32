"""The search for the best plan: a first plan, a tight bound, branch and bound, and HiGHS for the rest.

The problem is the programme of `milp`. Plans come from diving and from a local search that adds, drops and
swaps sites; they prove nothing. Bounds come from `relaxation` and `lagrangian`. The tree is best-first branch
and bound (Land and Doig, Econometrica 28, 1960), with switches fixed by reduced costs.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from highspy import HighsBasis

from loopcheck.location.arrays import flatten
from loopcheck.location.highs import Clock, run
from loopcheck.location.lagrangian import Prices, Tracing
from loopcheck.location.milp import SitingProgram
from loopcheck.location.parts import Array, Index, Mask
from loopcheck.location.relaxation import Relaxation, Relaxed
from loopcheck.progress import tell

REGIONS, REGIONAL_COLUMNS = 12, 25_000
FEW_SWITCHES = 20  # for these, branching is quicker than compiling the model again with regions
TRACED_LINKS = 6000  # with fewer, the linear programme with regions is quicker
TRACED_CELLS = 30_000_000  # sources x links between sites
# HiGHS's own heuristics take most of its time, and seldom beat a plan that it is started from.
PROVING: dict[str, Any] = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_allow_restart": False,
}


def searched(model: SitingProgram, gap: float, clock: Clock) -> Search:
    """Search until the gap is closed, the problem is proven infeasible, or the time is up."""
    search = Search(model, gap, clock)
    traceable = _traceable(model)
    root = _first_plan(search, search.weak if traceable else search.strong)
    tracing = _tracing(search) if traceable else None
    if not tracing and not search.done:
        root = _tightened(search)
    if not search.done:
        Tree(search, tracing, clock.part((0.8 if tracing else 0.5) if search.single else 1)).grow(root)
        assign(search, gap)
    if not search.done:
        finish(search, clock, **({} if search.best is None else PROVING))
    return search


def finish(search: Search, clock: Clock, **options: Any) -> None:
    """Hand the problem, with the best plan, to HiGHS's branch and bound."""
    search.lift(search.by_highs(search.low, search.high, clock, mip_rel_gap=search.gap, **options))


def _root(search: Search, relaxation: Relaxation, clock: Clock | None = None) -> Relaxed:
    root = search.solve(relaxation, search.low, search.high, search.cutoff, clock)
    search.lift(root.bound)
    return root


def _first_plan(search: Search, relaxation: Relaxation) -> Relaxed:
    """Get a plan before the time can run out, and return the relaxation's solution."""
    root = _root(search, relaxation, search.clock.part(0.5))
    if root.open is None and not search.done:
        complete(search, relaxation.latest > WHOLE, relaxation.latest)
        assign(search, ROUGH)
        root = _root(search, relaxation)
    dive(search, relaxation, root, (search.low, search.high))
    assign(search, ROUGH)
    if search.best is None and not search.done:
        finish(search, search.clock.part(0.5), mip_max_improving_sols=1)
    return root


def regional(model: SitingProgram) -> Relaxation | None:
    """Return the relaxation with the sources split into regions, if that is likely to pay."""
    net = model.net
    upper = int((net.links.tail >= 0).sum())
    regions = min(REGIONS, REGIONAL_COLUMNS // upper) if upper else 1
    if regions < 2 or len(net.place) <= FEW_SWITCHES:
        return None
    return Relaxation(SitingProgram(flatten(net.problem, regions, net.tilt), model.unit))


def _tightened(search: Search) -> Relaxed:
    """Split the relaxation by region, better the plan by it, and return its solution."""
    root = _root(search, search.strong)
    if not search.done and (tighter := regional(search.model)):
        search.tight = tighter
        root = _root(search, tighter)
        dive(search, tighter, root, (search.low, search.high))
    if root.open is not None:
        swap(search, root.open, search.clock.part(0.4), np.inf)
    return root


def _traceable(model: SitingProgram) -> bool:
    """Whether tracing may pay. With one tier it adds nothing to the linking rows."""
    net = model.net
    cells = sum(
        duty.rows.size * sum(route.distance.shape[1] for route in duty.routes)
        for duty in net.duties
        if duty.tails is not None
    )
    return len(net.links.head) >= TRACED_LINKS and 0 < cells * len(net.problem.sources) <= TRACED_CELLS


def _tracing(search: Search) -> Tracing | None:
    """Return the traced bound. Its steps are scaled by the part of a unit's cost that choices can move."""
    if search.best is None or search.done:
        return None
    model, net = search.model, search.net
    amounts = (search.best * model.size)[model.flows] * net.layers.probability[net.links.layer]
    handling = net.sites.price[net.places.first[net.links.head], net.layers.scenario[net.links.layer]]
    moved = amounts @ (net.links.price - handling) + net.sites.fixed @ search.best[net.switch]
    supply = (net.layers.supply * net.layers.probability).sum()
    return Tracing(model, moved / supply) if moved > 0 and supply > 0 else None


WHOLE = 1e-7


def fractional(y: Array, margin: float = WHOLE) -> Index:
    return np.flatnonzero(np.abs(y - np.round(y)) > margin)


class Search:
    """The state of one solve. Values are in the model's unit of money.

    `low` and `high` are the problem's own limits on the switches. Bounds from the heuristics' narrower limits
    are never kept.
    """

    def __init__(self, model: SitingProgram, gap: float, clock: Clock) -> None:
        self.model, self.net, self.gap, self.clock = model, model.net, gap, clock
        self.low, self.high = self.net.limits()
        self.places = len(self.net.places.tier)
        self.single = bool(self.net.links.single.any())
        self.bound, self.value = -np.inf, np.inf
        self.best: Array | None = None  # the model's columns
        self.guide: tuple[float, Array] | None = None  # the best value and switches if flows may split
        self.tried: set[bytes] = set()
        self.strong = self.tight = Relaxation(model)  # the second may be replaced by one with regions

    @cached_property
    def weak(self) -> Relaxation:
        """For the flows of a plan whose places are decided."""
        return Relaxation(self.model, strong=False)

    @property
    def enough(self) -> float:
        """The bound that closes the gap."""
        return np.inf if self.best is None else self.value - self.gap * abs(self.value)

    @property
    def cutoff(self) -> float:
        """The bound that rules out a better plan."""
        return np.inf if self.best is None else self.value - 1e-9 * abs(self.value)

    @property
    def done(self) -> bool:
        """Whether the gap is closed, the problem is proven infeasible, or the time is up."""
        return self.bound >= self.enough or not self.clock.left

    def lift(self, bound: float) -> None:
        self.bound = min(max(self.bound, bound), self.value)
        if self.best is not None and self.value and self.bound > -np.inf:
            tell(f"Siting: the best plan so far is within {(self.value - self.bound) / abs(self.value):.2%}")

    def offer(self, columns: Array) -> None:
        if (value := float(self.model.program.cost @ columns)) < self.value:
            self.value, self.best = value, columns

    def solve(
        self, relaxation: Relaxation, low: Array, high: Array, cutoff: float, clock: Clock | None = None
    ) -> Relaxed:
        """Solve a relaxation, and keep the solution if its switches are whole."""
        relaxed = relaxation.solve(low, high, clock or self.clock, cutoff)
        if relaxed.open is not None and relaxed.columns is not None and not len(fractional(relaxed.open)):
            y = np.round(relaxed.open)
            if self.guide is None or relaxed.bound < self.guide[0]:
                self.guide = relaxed.bound, y
            if relaxation.model is not self.model:
                self.solve(self.weak, y, y, np.inf)
            elif not self.single:
                self.offer(np.concatenate([y, relaxed.columns[len(y) :]]))
        return relaxed

    def by_highs(self, low: Array, high: Array, clock: Clock, strict: bool = False, **options: Any) -> float:
        """Run HiGHS's branch and bound, and return a bound that holds only within these limits.

        It gets the linking rows that the relaxation has needed, or all of them if `strict`.
        """
        model, net = self.model, self.net
        columns = np.setdiff1d(np.arange(len(model.size)), model.flows[~net.usable(high)])
        spare = model.rows("linking")[~((self.strong.linking | strict) & (low < high)[net.links.head])]
        program = model.program.part(np.setdiff1d(np.arange(len(model.program.top)), spare), columns)
        program.low[: len(low)], program.high[: len(low)] = low, high
        start = self.best
        if start is not None and ((start[: len(low)] < low) | (start[: len(low)] > high)).any():
            start = None
        found, bound = run(program, clock, None if start is None else start[columns], **options)
        if found is not None:
            whole = np.zeros(len(model.size))
            whole[columns] = np.where(program.whole, np.round(found), found)
            self.offer(whole)
        return bound


ROUGH = 0.01  # the gap that will do for a first plan
DIVING = np.geomspace(0.05, 0.02, 25)


def dive(
    search: Search,
    relaxation: Relaxation,
    relaxed: Relaxed,
    limits: tuple[Array, Array],
    cutoff: float = np.inf,
) -> None:
    """Turn on the switch that is most nearly on and solve again, until all are whole or time is short."""
    low, high, clock = limits[0].copy(), limits[1].copy(), search.clock.part(0.5)
    while relaxed.open is not None and len(split := fractional(relaxed.open)) and not search.done:
        if not clock.left and split[0] < search.places:
            complete(search, relaxed.open > WHOLE, relaxed.open)
            return
        switch = split[np.argmax(relaxed.open[split] + (split < search.places))]  # places before options
        low[switch] = 1
        relaxed = search.solve(relaxation, low, high, cutoff)
        if relaxed.bound >= cutoff:
            low[switch] = high[switch] = 0
            relaxed = search.solve(relaxation, low, high, cutoff)


def complete(search: Search, opened: Mask, hint: Array, more: int = 3) -> None:
    """Find options and flows for these places. While there are none, add the `more` likeliest of the rest."""
    opened, places = opened[: search.places].copy(), np.arange(search.places)
    for _ in range(more + 1):
        low, high = search.low.copy(), search.high * opened[search.net.place]
        low[places] = high[places]
        if (low > high).any() or (key := high.tobytes()) in search.tried:
            return
        search.tried.add(key)
        relaxed = search.solve(search.weak, low, high, np.inf)
        if relaxed.bound < np.inf:
            dive(search, search.weak, relaxed, (low, high))
            return
        opened[np.argmax(np.where(opened, -1, (hint * search.high)[places]))] = True


def trace_down(
    search: Search, tracing: Tracing, limits: tuple[Array, Array], y: Array, prices: Prices
) -> None:
    """Dive as `dive` does, but by the traced bound, which sees far better what belongs together."""
    low, high = limits[0].copy(), limits[1].copy()
    while not search.done:
        free = np.flatnonzero(((low < high) & (y > 0.1))[: search.places])
        if not len(fractional(y[free], 0.1)):
            break
        low[free[y[free] >= min(0.9, y[free][y[free] < 0.9].max(initial=0))]] = 1
        traced = tracing.solve(low, high, prices, DIVING, search.clock, np.inf)
        y, prices = traced.open, traced.prices
    complete(search, (y > 0.5) | (low > 0), y)


def swap(search: Search, hint: Array, clock: Clock, tries: float) -> None:
    """Open, shut, exchange or resize sites where `hint` differs from the best plan, while that helps."""
    before = np.inf
    while search.guide and search.guide[0] < before - 1e-6:
        before, y = search.guide
        for move in _moves(search, y, hint):
            value, trial = search.guide[0], search.guide[1].copy()
            if search.done or not clock.left or tries <= 0:
                return
            if (trial[move] != y[move]).any():
                continue
            trial[move] = 1 - trial[move]
            touched = np.isin(search.net.place, move) & (np.arange(len(y)) >= search.places)
            low, high = trial * ~touched, np.where(touched, search.high * trial[search.net.place], trial)
            if (key := high.tobytes()) not in search.tried:
                search.tried.add(key)
                tries -= 1
                dive(search, search.weak, search.solve(search.weak, low, high, value), (low, high), value)


def _moves(search: Search, y: Array, hint: Array) -> Iterator[list[int]]:
    """Yield the switches to turn together, the likeliest first."""
    net, doubt = search.net, np.abs(y - hint) * (search.low < search.high)
    unsure = np.flatnonzero(doubt[: search.places] > 0.01).tolist()
    moves = [[i] for i in unsure]
    moves += [
        [i, j] for i in unsure for j in unsure if y[i] > y[j] and net.places.tier[i] == net.places.tier[j]
    ]
    sizes = [i for i in range(search.places, len(y)) if search.low[i] < search.high[i] and y[net.place[i]]]
    moves += [[i, j] for i in sizes for j in sizes if y[i] > y[j] and net.place[i] == net.place[j]]
    yield from sorted(moves, key=lambda move: -doubt[move].mean())


def assign(search: Search, gap: float) -> None:
    """With single sourcing, look for a plan on the sites that are best when flows may split."""
    if search.single and search.guide and not search.done:
        y = search.guide[1]
        search.by_highs(y, y, search.clock.part(0.3), mip_rel_gap=gap, mip_max_nodes=200)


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
