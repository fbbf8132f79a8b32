"""A comparison or a trend that algebra cannot decide: sampled, and searched from the closest points."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from loopcheck.errors import SolveError
from loopcheck.ledger.ranges import Point, Space
from loopcheck.ledger.regions import Region
from loopcheck.ledger.scope import Scope
from loopcheck.ledger.statements import Comparison, Probe, Statement, Trend
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.decisions import Guide

SAMPLES, FEW, TRIES, HALVINGS = 64, 8, 30, 20


@dataclass(frozen=True)
class Sampled:
    """The `probes` that were tried, those that came out `wrong`, and the one to show as a counterexample."""

    probes: Sequence[Probe]
    wrong: Sequence[Probe]
    failed: Probe | None
    margin: float


@dataclass(frozen=True)
class Sampler:
    """A statement at single points. With `unless`, it must be false wherever those do not all hold."""

    region: Region
    statement: Statement
    unless: Sequence[Comparison] = ()
    _sides: dict[tuple[str, int], int] = field(default_factory=dict)

    @property
    def scope(self) -> Scope:
        return self.region.scope

    @property
    def space(self) -> Space:
        return self.region.space

    def side(self, probe: Probe, statement: Statement | None = None) -> int:
        """Return 1 if a statement holds with room to spare, -1 if it fails so, and 0 within our error."""
        if (key := (repr(probe), id(statement := statement or self.statement))) not in self._sides:
            self._sides[key] = self._side(probe, statement)
        return self._sides[key]

    def _side(self, probe: Probe, statement: Statement) -> int:
        gap = statement.gap(*statement.sides(self.scope, probe))
        for rough in (True, False) if gap else ():  # an exact tie needs no error worked out
            if abs(gap) > statement.error(self.scope, probe, rough=rough):
                return 1 if gap > 0 else -1
        return 0

    def _true(self, probe: Probe, statement: Statement) -> bool:
        return all(self.side(probe, each) >= each.strict for each in statement.parts)

    def passes(self, probe: Probe) -> bool:
        return self._true(probe, self.statement) != bool(self.unless)

    def allowed(self, probe: Probe) -> bool:
        """Say whether the claim is about all of these points."""
        return all(
            self.space.holds(point)
            and all(self._true((point,), each) for each in self.region.provided)
            and not (self.unless and all(self._true((point,), each) for each in self.unless))
            for point in probe
        ) and all(map(self._in_regime, probe if self.region.interior else ()))

    def _in_regime(self, point: Point) -> bool:
        """Say whether each model that is supposed `interior` is in the regime of its own values."""
        try:
            there = self.region.at(point)
            return any(Guide({}).possible(way.where) for way in there.ways([])) and there.confirmed({})
        except UndecidedError as error:
            raise SolveError(f"the regime that 'interior' means could not be derived: {error}") from None

    def margin(self, probe: Probe) -> float:
        """Return how far it is from failing, as a share of the values compared."""
        statement = self.statement
        least = min(each.gap(*each.sides(self.scope, probe)) for each in statement.parts)
        return (-least if self.unless else least) / (sum(map(abs, statement.sides(self.scope, probe))) or 1)

    def probes(self, count: int) -> list[Probe]:
        """Return about so many seeded probes that the claim is about, solved."""
        trend, space = self.statement, self.space
        found = [each for each in self.statement.probes(space, count) if self.allowed(each)]
        if isinstance(trend, Trend) and trend.by not in space.spans and not self.unless:
            lines = ([each for each in line if self.allowed((each,))] for line in trend.lines(space, count))
            found = [pair for line in lines for pair in itertools.pairwise(line)]
        self.scope.prepare(
            self.statement.formulas,
            list({id(p): p for each in found for p in each}.values()),
            sampled=bool(self.space.spans),
        )
        return found

    def _fails_at(self, point: Point) -> bool:
        probe = self.statement.probe_at(self.space, point)
        return self.allowed(probe) and not self.passes(probe) and self._unbroken(probe)

    def _unbroken(self, probe: Probe) -> bool:
        """Say whether a failure stands. A step that fails only across a gap in its range does not."""
        trend, cut = self.statement, self.region.provided or self.region.interior or self.unless
        if not (cut and isinstance(trend, Trend) and trend.by in self.space.spans):
            return True
        for each in (each for each in self.region.provided if each.sign == "!="):
            if len({operator.lt(*each.sides(self.scope, (point,))) for point in probe}) > 1:
                return False
        for _ in range(HALVINGS):
            first, second = probe
            if not self.allowed((middle := {**first, trend.by: (first[trend.by] + second[trend.by]) / 2},)):
                return False
            halves = (each for each in ((first, middle), (middle, second)) if not self.passes(each))
            if not (probe := next(filter(self.side, halves), ())):
                break
        return True

    def _search(self, probes: Sequence[Probe]) -> Probe | None:
        """Follow the margin down from the samples that came closest to failing."""
        space = self.space
        size = max(sum(map(abs, self.statement.sides(self.scope, each))) for each in probes) or 1

        def margin(point: Point) -> float:
            probe = self.statement.probe_at(space, point)
            if not self.allowed(probe):
                return 1e9
            return self.margin(probe) * (sum(map(abs, self.statement.sides(self.scope, probe))) or 1) / size

        for probe in sorted(
            probes, key=lambda each: margin(each[0]) if len(each) == 1 else self.margin(each)
        )[:2]:
            middle = {**probe[0], **space.at(np.mean([space.shares(each) for each in probe], axis=0))}
            point = middle if self._fails_at(middle) else space.lowest(margin, middle, TRIES)
            if self._fails_at(point):
                return self.statement.probe_at(space, space.shortest(point, self._fails_at))
        return None

    def run(self, *, quick: bool = False) -> Sampled | None:
        """Try it, or return None if no point was found that the claim is about."""
        count = FEW if quick or not self.space.spans else SAMPLES
        if not (probes := self.probes(count) or self.probes(16 * SAMPLES)):
            return None
        wrong = [each for each in probes if not self.passes(each)]
        # A clear miss makes a better example than a tie.
        failed = next(filter(self._unbroken, sorted(wrong, key=lambda each: not self.side(each))), None)
        if not failed:
            probes, wrong = [each for each in probes if each not in wrong], []
        if not probes:
            return None
        if self.space.spans and not quick and not failed:
            failed = self._search(probes)
        return Sampled(probes, wrong, failed, min(map(self.margin, [*probes, failed or probes[0]])))
