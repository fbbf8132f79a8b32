"""What one search knows so far: its best plan, its bound, and the switches that are settled."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from loopcheck.location.solving.arrays import Index
from loopcheck.location.solving.highs import Clock, run
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.solving.relaxation import Relaxation, Relaxed
from loopcheck.location.stating.values import Array
from loopcheck.progress import tell

WHOLE = 1e-7


def fractional(y: Array, margin: float = WHOLE) -> Index:
    return np.flatnonzero(np.abs(y - np.round(y)) > margin)


class Search:
    """The state of one solve. Values are in the model's unit of money.

    A switch is *settled* (``low == high``) only when it is proven that the other choice cannot beat the best
    plan. So a bound between `low` and `high` is, with the best plan's value, a bound on the whole problem.
    Bounds from the heuristics' narrower limits are never kept.
    """

    def __init__(self, model: SitingProgram, gap: float, clock: Clock) -> None:
        self.model, self.net, self.gap, self.clock = model, model.net, gap, clock
        self.low, self.high = self.net.limits()
        self.places = len(self.net.places.tier)
        self.single = bool(self.net.links.single.any())
        self.bound, self.value = -np.inf, np.inf
        self.best: Array | None = None  # the model's columns
        self.guide: tuple[float, Array] | None = (
            None  # the best switches if flows may split, after their value
        )
        self.tried: set[bytes] = set()
        self.tied = self.tight = Relaxation(model)  # the second may be replaced by one with regions

    @cached_property
    def loose(self) -> Relaxation:
        """For the flows of a plan whose places are decided."""
        return Relaxation(self.model, tied=False)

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
                self.solve(self.loose, y, y, np.inf)
            elif not self.single:
                self.offer(np.concatenate([y, relaxed.columns[len(y) :]]))
        return relaxed

    def by_highs(self, low: Array, high: Array, clock: Clock, strict: bool = False, **options: Any) -> float:
        """Run HiGHS's branch and bound, and return a bound that holds only within these limits.

        It gets the ties that the relaxation has needed, or all of them if `strict`.
        """
        model, net = self.model, self.net
        columns = np.setdiff1d(np.arange(len(model.size)), model.flows[~net.usable(high)])
        spare = model.rows("tie")[~((self.tied.ties | strict) & (low < high)[net.links.head])]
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
