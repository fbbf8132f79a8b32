"""Ways to a good plan. They prove nothing."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from loopcheck.location.solving.arrays import Mask
from loopcheck.location.solving.highs import Clock
from loopcheck.location.solving.relaxation import Relaxation, Relaxed
from loopcheck.location.solving.state import WHOLE, Search, fractional
from loopcheck.location.solving.tracing import Prices, Tracing
from loopcheck.location.stating.values import Array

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
        relaxed = search.solve(search.loose, low, high, np.inf)
        if relaxed.bound < np.inf:
            dive(search, search.loose, relaxed, (low, high))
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
                dive(search, search.loose, search.solve(search.loose, low, high, value), (low, high), value)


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
