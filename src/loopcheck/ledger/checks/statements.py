"""What `holds` and `trend` state: a comparison at one point, or between two points of a line."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from loopcheck.ledger.enclosures import Box
from loopcheck.ledger.proving import Decision, decide, rises
from loopcheck.ledger.solving.ranges import Point, Space
from loopcheck.ledger.solving.scope import Scope

Probe = tuple[Point, ...]  # the points that one test compares
DIRECTIONS = {
    "rises_with": (1, True),
    "falls_with": (-1, True),
    "never_falls_with": (1, False),
    "never_rises_with": (-1, False),
}
STEPS, FINE = 16, 200  # parts of a trend's range: when sampling, and when searching


@dataclass(frozen=True)
class Comparison:
    """`left`, a sign such as ``<=``, and `right`."""

    left: sympy.Expr
    sign: str
    right: sympy.Expr

    @property
    def formulas(self) -> list[sympy.Expr]:
        return [self.left, self.right]

    @property
    def strict(self) -> bool:
        return self.sign in ("<", ">", "!=")

    def gap(self, left: float, right: float) -> float:
        """Return what is positive where the statement holds with room to spare."""
        gap = left - right
        return {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[self.sign[0]]

    def sides(self, scope: Scope, probe: Probe) -> tuple[float, float]:
        return scope.defined(self.left, probe[0]), scope.defined(self.right, probe[0])

    def probes(self, space: Space, count: int) -> list[Probe]:
        return [(point,) for point in space.points(count)]

    def probe_at(self, space: Space, point: Point) -> Probe:
        return (point,)

    def decide(self, formulas: Sequence[sympy.Expr], box: Box, given: Sequence[sympy.Basic]) -> Decision:
        gap = formulas[0] - formulas[1]
        goal = {"<": -gap, ">": gap, "=": -(gap**2), "!": gap**2}[self.sign[0]]
        return decide(goal, box, strict=self.strict, given=given)


@dataclass(frozen=True)
class Trend:
    """`of` moves one way along the parameter `by`, whatever the other values."""

    of: sympy.Expr
    direction: str
    by: str

    @property
    def formulas(self) -> list[sympy.Expr]:
        return [self.of]

    @property
    def strict(self) -> bool:
        return DIRECTIONS[self.direction][1]

    def gap(self, before: float, after: float) -> float:
        return DIRECTIONS[self.direction][0] * (after - before)

    def sides(self, scope: Scope, probe: Probe) -> tuple[float, float]:
        return scope.defined(self.of, probe[0]), scope.defined(self.of, probe[1])

    def line(self, space: Space, through: Point, steps: int = STEPS) -> list[Point]:
        """Return the points along `by` that share the other values of a point."""
        if self.by in space.spans:
            along = Space({self.by: space.spans[self.by]})
            return [{**through, **along.at([step / steps])} for step in range(steps + 1)]
        rest = {name: through[name] for name in through if name != self.by and name not in space.spans}
        cases = (case for case in space.cases if all(case.get(name, v) == v for name, v in rest.items()))
        return [{**through, **case} for case in sorted(cases, key=lambda case: case[self.by])]

    def probes(self, space: Space, count: int) -> list[Probe]:
        others = space.only(lambda name: name != self.by)
        steps = max(2, min(count // 2, STEPS) if others.spans else count)
        lines = (self.line(space, point, steps) for point in others.points(count // 8))
        return [pair for line in lines for pair in itertools.pairwise(line)]

    def probe_at(self, space: Space, point: Point) -> Probe:
        """Return a short step from `point`, or up to it at the end of the range."""
        if self.by not in space.spans:
            pairs = list(itertools.pairwise(self.line(space, point)))
            return next((pair for pair in pairs if pair[0][self.by] == point[self.by]), pairs[-1])
        (low, high), here = space.spans[self.by], point[self.by]
        step = (high - low) / FINE
        ends = (here, here + step) if here + step <= high else (here - step, here)
        return tuple({**point, self.by: float(f"{end:.12g}")} for end in ends)

    def decide(self, formulas: Sequence[sympy.Expr], box: Box, given: Sequence[sympy.Basic]) -> Decision:
        sign, symbol = DIRECTIONS[self.direction][0], sympy.Symbol(self.by)
        if symbol not in box:
            return Decision(None, "its values are listed")
        return rises(sign * formulas[0], symbol, box, strict=self.strict, given=given)
