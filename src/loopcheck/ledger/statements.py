"""What `holds` and `trend` state: a comparison at one point, or between two points of a line."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

import sympy

from loopcheck.ledger.ranges import Point, Space, point_text
from loopcheck.ledger.scope import Scope
from loopcheck.symbolic.printing import text

Probe = tuple[Point, ...]  # the points that one test compares
DIRECTIONS = {
    "rises_with": (1, True),
    "falls_with": (-1, True),
    "never_falls_with": (1, False),
    "never_rises_with": (-1, False),
}
STEPS, FINE = 16, 2000  # parts of a trend's range: when sampling, and when searching


@dataclass(frozen=True)
class Comparison:
    """`left`, a sign such as ``<=``, and `right`."""

    left: sympy.Expr
    sign: str
    right: sympy.Expr
    text: str = field(default="", compare=False)
    _: KW_ONLY
    denial: str = field(default="", compare=False)  # what to say of a failure, if its sides mean nothing
    quiet: bool = field(default=False, compare=False)  # whether a word such as `positive` stands for it

    @property
    def formulas(self) -> list[sympy.Expr]:
        return [self.left, self.right]

    @property
    def parts(self) -> Sequence[Comparison]:
        return (self,)

    @property
    def strict(self) -> bool:
        return self.sign in ("<", ">", "!=")

    @property
    def has_direction(self) -> bool:
        """Whether it has an `opposite` and a `weak` form that a reader would know."""
        return not self.denial and self.sign not in ("=", "!=")

    def rebound(self, formulas: Iterator[sympy.Expr]) -> Comparison:
        """Return it with the next of these formulas in place of its own."""
        return replace(self, left=next(formulas), right=next(formulas))

    def renamed(self, names: Mapping[str, str]) -> Comparison:
        symbols = {sympy.Symbol(old): sympy.Symbol(new) for old, new in names.items()}
        return self.rebound(each.xreplace(symbols) for each in self.formulas)

    def opposite(self) -> Comparison:
        return Comparison(self.right, self.sign[0], self.left)

    def weak(self) -> Comparison:
        return Comparison(self.left, f"{self.sign[0]}=", self.right)

    def gap(self, left: float, right: float) -> float:
        """Return what is positive where the statement holds with room to spare."""
        gap = left - right
        return {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[self.sign[0]]

    def sides(self, scope: Scope, probe: Probe) -> tuple[float, float]:
        return scope.defined(self.left, probe[0]), scope.defined(self.right, probe[0])

    def error(self, scope: Scope, probe: Probe, *, rough: bool) -> float:
        return sum(scope.error(each, probe[0], rough=rough) for each in (self.left, self.right))

    def probes(self, space: Space, count: int) -> list[Probe]:
        return [(point,) for point in space.points(count)]

    def probe_at(self, space: Space, point: Point) -> Probe:
        return (point,)

    def shown(self, scope: Scope, probe: Probe, sides: Sequence[str], *, holds: bool) -> str:
        """Say what is compared at a probe."""
        (point,), (left, right) = probe, sides
        listed = [str(each) for each in self.formulas if str(each) in point]
        if self.denial:
            said = "it holds" if holds else self.denial
        elif self.right.is_number or self.left.is_number:
            formula, value = (self.left, left) if self.right.is_number else (self.right, right)
            said = f"{scope.words(text(formula)) if formula.is_Symbol else 'it'} is {value}"
        elif len(listed) == 2:
            said = f"{scope.words(listed[0])} is {left} and {scope.words(listed[1])} is {right}"
            point = {name: value for name, value in point.items() if name not in listed}
        else:
            said = f"the left side is {left} and the right {right}"
        return f"{said} at {point_text(point, scope.names)}" if point else said


@dataclass(frozen=True)
class Joint(Comparison):
    """Several comparisons at once. The first stands for them where one is shown."""

    joined: tuple[Comparison, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Comparison]) -> Joint:
        flat = tuple(one for each in parts for one in each.parts)
        text = " and ".join(each.text for each in parts)
        return cls(flat[0].left, flat[0].sign, flat[0].right, text, flat, denial="they do not all hold")

    def rebound(self, formulas: Iterator[sympy.Expr]) -> Joint:
        rebound = Joint.of([each.rebound(formulas) for each in self.parts])
        return replace(rebound, text=self.text, denial=self.denial)

    @property
    def parts(self) -> Sequence[Comparison]:
        return self.joined

    @property
    def formulas(self) -> list[sympy.Expr]:
        return formulas_of(self.parts)


@dataclass(frozen=True)
class Trend:
    """`of` moves one way along the parameter `by`, whatever the other values."""

    of: sympy.Expr
    direction: str
    by: str
    has_direction = True

    @property
    def formulas(self) -> list[sympy.Expr]:
        return [self.of]

    @property
    def parts(self) -> Sequence[Trend]:
        return (self,)

    @property
    def strict(self) -> bool:
        return DIRECTIONS[self.direction][1]

    @property
    def relation(self) -> str:
        """How a later value compares with an earlier one."""
        way, strict = DIRECTIONS[self.direction]
        return (">" if way > 0 else "<") + ("" if strict else "=")

    def rebound(self, formulas: Iterator[sympy.Expr]) -> Trend:
        return replace(self, of=next(formulas))

    def opposite(self) -> Trend:
        return replace(self, direction="falls_with" if DIRECTIONS[self.direction][0] > 0 else "rises_with")

    def weak(self) -> Trend:
        return replace(
            self, direction="never_falls_with" if DIRECTIONS[self.direction][0] > 0 else "never_rises_with"
        )

    def gap(self, before: float, after: float) -> float:
        return DIRECTIONS[self.direction][0] * (after - before)

    def sides(self, scope: Scope, probe: Probe) -> tuple[float, float]:
        return scope.defined(self.of, probe[0]), scope.defined(self.of, probe[1])

    def error(self, scope: Scope, probe: Probe, *, rough: bool) -> float:
        return sum(scope.error(self.of, each, rough=rough) for each in probe)

    def line(self, space: Space, through: Point, steps: int = STEPS) -> list[Point]:
        """Return the points along `by` that share the other values of a point."""
        if self.by in space.spans:
            along = Space({self.by: space.spans[self.by]})
            return [{**through, **along.at([step / steps])} for step in range(steps + 1)]
        rest = {name: through[name] for name in through if name != self.by and name not in space.spans}
        cases = (case for case in space.cases if all(case.get(name, v) == v for name, v in rest.items()))
        return [{**through, **case} for case in sorted(cases, key=lambda case: case[self.by])]

    def lines(self, space: Space, count: int) -> list[list[Point]]:
        others = space.only(lambda name: name != self.by)
        steps = max(2, min(count // 2, STEPS) if others.spans else count)
        return [self.line(space, point, steps) for point in others.points(count // 8)]

    def probes(self, space: Space, count: int) -> list[Probe]:
        found: list[Probe] = []
        for line in self.lines(space, count):
            found += itertools.pairwise(line)
            if self.by in space.spans:  # a trend most often turns at an end
                found += [self.probe_at(space, line[0]), self.probe_at(space, line[-1])]
        return found

    def probe_at(self, space: Space, point: Point) -> Probe:
        """Return a short step from `point`, or up to it at the end of the range."""
        if self.by not in space.spans:
            pairs = list(itertools.pairwise(self.line(space, point)))
            return next((pair for pair in pairs if pair[0][self.by] == point[self.by]), pairs[-1])
        (low, high), here = space.spans[self.by], point[self.by]
        step = (high - low) / FINE
        ends = (here, here + step) if here + step <= high else (here - step, here)
        return tuple({**point, self.by: float(f"{end:.12g}")} for end in ends)

    def shown(self, scope: Scope, probe: Probe, sides: Sequence[str], *, holds: bool) -> str:
        """Say how the outcome moves from one point of a probe to the other."""
        rest = point_text({name: v for name, v in probe[0].items() if name != self.by}, scope.names)
        low, high = (f"{each[self.by]:.14g}" for each in probe)
        said = f"{' → '.join(sides)} as {scope.names.get(self.by, self.by)} goes from {low} to {high}"
        return f"{said}, at {rest}" if rest else said


Statement = Comparison | Trend


def formulas_of(statements: Iterable[Statement]) -> list[sympy.Expr]:
    return [formula for each in statements for formula in each.formulas]
