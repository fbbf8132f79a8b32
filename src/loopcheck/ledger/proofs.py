"""Deciding a claim exactly: is there a point of its set at which an equilibrium breaks it?

"No" is a proof, "yes" is a counterexample in exact numbers, and anything else raises `UndecidedError`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeVar

import sympy

from loopcheck.errors import SolveError
from loopcheck.ledger.ranges import Point, point_text
from loopcheck.ledger.regions import Region, UnconfirmedError, Way, exactly
from loopcheck.ledger.statements import Comparison, Statement, Trend, formulas_of
from loopcheck.ledger.verdicts import Mending
from loopcheck.symbolic.algebra import ZERO, Ratio, UndecidedError, number, variable
from loopcheck.symbolic.conditions import FALSE, NIL, TRUE, Atom, Condition, compare, every, some
from loopcheck.symbolic.decisions import Budget, Decider, size_of
from loopcheck.symbolic.optimum import projection
from loopcheck.symbolic.printing import condition_text

T = TypeVar("T")
REPAIR_STEPS = 1_000_000  # for finding where a failed claim holds


@dataclass(frozen=True)
class Decision:
    """What algebra makes of a claim on one region.

    Attributes
    ----------
    holds
        Whether no equilibrium breaks it anywhere.
    probe, sides
        If not: a point at which one does, or for a trend two points; and the two values compared there.
    firm
        Whether every equilibrium breaks it there.
    empty
        Whether no point meets the claim's conditions.
    """

    holds: bool
    probe: tuple[Point, ...] = ()
    sides: tuple[float, float] = (0.0, 0.0)
    firm: bool = True
    empty: bool = False
    notes: tuple[str, ...] = ()
    counted: int = 1  # listed cases that meet the conditions
    change: float = 0.0  # from the first side to the second, which floats may be too coarse to show


@dataclass(frozen=True)
class _Test:
    """One equilibrium, or a pair along a trend, with when it `passes`, and the values compared."""

    where: Condition
    passes: Condition
    sides: tuple[Ratio, Ratio]
    loose: tuple[str, ...] = ()

    @property
    def fails(self) -> Condition:
        return self.where & ~self.passes


def _possible(cases: Iterable[T], example: Callable[[T], object]) -> tuple[list[T], UndecidedError | None]:
    """Return the cases that have an example, and why any other could not be decided."""
    found, undecided = [], None
    for each in cases:
        try:
            found += [each] if example(each) is not None else []
        except UndecidedError as error:
            undecided = error
    return found, undecided


@dataclass(frozen=True, eq=False)
class Proof:
    """A `statement` on a region.

    With `unless`, the claim is the converse: the statement is false wherever those do not all hold.
    """

    region: Region
    statement: Statement
    unless: Sequence[Comparison] = ()

    @property
    def decider(self) -> Decider:
        return self.region.decider

    def ways(self, region: Region | None = None) -> list[Way]:
        """Return the region's equilibria, with all that the claim names."""
        return (region or self.region).ways(self.formulas)

    def _counts(self, way: Way) -> Condition:
        outside = ~way.meets(self.unless) if self.unless else TRUE
        return self.decider.reduced(way.where & way.meets(self.region.of_outcomes) & outside)

    def counted(self) -> Condition:
        """Return the condition that the claim is about some equilibrium."""
        return some(projection(self._counts(each), each.loose, self.decider) for each in self.ways())

    def _test(self, way: Way) -> _Test:
        assert not isinstance(self.statement, Trend)
        parts = self.statement.parts
        passes, sides = self.decider.reduced(way.meets(parts)), (way.values[f] for f in parts[0].formulas)
        return _Test(
            self._counts(way), ~passes if self.unless else passes, (next(sides), next(sides)), way.loose
        )

    def _pairs(self, before: Sequence[Way], after: Sequence[Way], ordered: Condition = TRUE) -> list[_Test]:
        """Test a trend between each equilibrium at one point, and each at another."""
        trend = self.statement
        assert isinstance(trend, Trend)
        found = []
        for first, second in itertools.product(before, (each.renamed("'") for each in after)):
            sides = first.values[trend.of], second.values[trend.of]
            passes = compare(sides[1], trend.relation, sides[0])
            where = every([ordered, self._counts(first), self._counts(second)])
            found.append(_Test(where, ~passes if self.unless else passes, sides, first.loose + second.loose))
        return [each for each in found if each.where != FALSE]

    def _firmly(self, test: _Test, tests: Sequence[_Test], decider: Decider) -> Condition:
        """Return the condition that an equilibrium breaks the claim, and no other one keeps it."""
        others = (each for each in tests if (each is not test or each.loose))
        kept = (each for each in others if each.loose or decider.possible(each.where & test.fails))
        return test.fails & ~some(projection(each.where & each.passes, each.loose, decider) for each in kept)

    def _refuted(self, tests: Sequence[_Test], region: Region, more: Sequence[str] = ()) -> Decision | None:
        """Return a counterexample, at which every equilibrium fails if there is such a one; or None."""
        decider = region.decider
        failing, undecided = _possible(tests, lambda test: decider.example(test.fails))
        for test in failing:
            if (found := region.counterexample(self._firmly(test, tests, decider), more)) is not None:
                return _decision(region, test, *found, firm=True)
        if undecided:
            raise undecided
        for test in failing:
            if (found := region.counterexample(test.fails, more)) is not None:
                return _decision(region, test, *found, firm=False)
        return None

    @cached_property
    def formulas(self) -> list[sympy.Expr]:
        return formulas_of([self.statement, *self.region.of_outcomes, *self.unless])

    def _gaps(self, region: Region) -> Iterator[str]:
        """Raise if a point has nothing to test. If a condition on an outcome leaves it out, only say so."""

        def gap_within(condition: Condition) -> dict[str, Ratio] | None:
            missing = condition & ~region.solved(self.formulas)
            return region.decider.rounded(missing, list(region.space.spans), {})

        outcomes = [sympy.Symbol(name) for name in region.scope.outcomes(*self.formulas)]
        supposed = [each for each in outcomes if each.name.partition(".")[0] in region.interior]
        if (gap := gap_within(region.solved(supposed))) is None:
            return
        place = point_text(region.located(gap))
        if not (conditions := region.of_outcomes):
            advice = " To leave such values out, suppose 'interior'." if region.space.limits else ""
            cause = f"no solution was found{' at ' if place else ''}{place}"
            raise SolveError(f"{cause}: {region.trouble(gap)}{advice}")
        ways = region.ways([*formulas_of(conditions), *outcomes])
        met = some(projection(way.where & way.meets(conditions), way.loose, region.decider) for way in ways)
        if (gap := gap_within(met)) is not None:
            raise SolveError(f"a formula of the claim is undefined at {point_text(region.located(gap))}")
        yield f"Points with no equilibrium or no value, such as {place}, do not meet the conditions."

    def _upheld(self, regions: Sequence[Region]) -> Decision:
        notes = tuple(note for region in regions for note in self._gaps(region))
        inhabited = (any(r.inhabited(self._counts(each)) for each in self.ways(r)) for r in regions)
        return Decision(True, empty=not all(inhabited), notes=notes)

    def counts_somewhere(self, *, confirm: bool = True) -> bool:
        """Say whether the claim is about any point of the region."""
        return any(self.region.inhabited(self._counts(each), confirm=confirm) for each in self.ways())

    def decide(self) -> Decision:
        """Decide a comparison, or a trend along a range."""
        if isinstance(self.statement, Trend):
            return self._trend(self.statement)
        tests = [self._test(each) for each in self.ways()]
        return self._refuted(tests, self.region) or self._upheld([self.region])

    def between(self, later: Region) -> Decision:
        """Decide a trend from this region to the same one with a higher value of its parameter."""
        tests = self._pairs(self.ways(), self.ways(later), later.decider.given)
        if (found := self._refuted(tests, self.region)) is None:
            upheld = self._upheld([self.region, later])
            together = any(self.decider.example(each.where) is not None for each in tests)
            return replace(upheld, empty=upheld.empty or not together)
        return _stepping(found, found.probe[0], later.case, later)

    def _stretches(self, trend: Trend) -> list[tuple[Condition, Ratio]]:
        """Return each equilibrium's value with where it counts, and no loose variable in either."""
        found = []
        for way in self.ways():
            if way.values[trend.of].variables.intersection(way.loose):
                raise UndecidedError("its outcome is not unique")
            found.append((projection(self._counts(way), way.loose, self.decider), way.values[trend.of]))
        return [each for each in found if each[0] != FALSE]

    def _slips(self, trend: Trend) -> Iterator[Condition]:
        """Yield the conditions that a trend fails just beside a point: within a regime, or into another.

        A function that moves the right way at every point of a stretch does so over the whole stretch.
        """
        by, decider, stretches = trend.by, self.decider, self._stretches(trend)
        inside = {side: self.region.beside(by, side) for side in (1, -1)}
        for where, value in stretches:
            slope = value.derivative(by)
            moves = decider.reduced(compare(slope, trend.relation))
            if self.unless:
                right = (
                    ~(inside[s] & where.beside(by, s)) | compare(slope, trend.relation).beside(by, s)
                    for s in inside
                )
                yield every([where, some(inside[s] & where.beside(by, s) for s in inside), *right])
            elif not decider.certain(~where | (moves & compare(slope.denominator, "!="))):
                yield where & inside[1] & (where & ~compare(slope, trend.relation)).beside(by, 1)
        here = f"{by} here"
        for (where, value), (other, theirs) in (
            itertools.permutations(stretches, 2) if not self.unless else ()
        ):
            for side in (1, -1):
                if decider.possible(meets := where & inside[side] & other.beside(by, side)):
                    step = (theirs - value.put({by: variable(here)})) * side
                    yield meets & ~compare(step, trend.relation).beside(by, side).put({here: variable(by)})

    def _trend(self, trend: Trend) -> Decision:
        if any(way.values[trend.of].variables.intersection(way.loose) for way in self.ways()):
            return self._across(trend) or self._upheld([self.region])
        slips, undecided = _possible(self._slips(trend), self.decider.example)
        loose = None
        for near in filter(None, map(self.region.counterexample, slips)):
            if (found := self._step_near(trend, *near)) and found.firm:
                return found
            loose = loose or found
        if slips:
            far = self._across(trend)
            if found := far if far and far.firm else loose or far:
                return found
            raise UndecidedError("its counterexample could not be confirmed")
        if undecided:
            raise undecided
        goes_on = self.region.beside(trend.by, 1)
        stretches = (where & goes_on & where.beside(trend.by, 1) for where, _ in self._stretches(trend))
        return replace(self._upheld([self.region]), empty=not any(map(self.region.inhabited, stretches)))

    def _step_near(self, trend: Trend, point: dict[str, Ratio], notes: tuple[str, ...]) -> Decision | None:
        """Return two round values of a trend's parameter, around a point at which it slips, that show it."""
        region, by, loose = self.region, trend.by, None
        low, high = region.space.spans[by]
        centre, widest = float(point[by]), 10.0 ** int(f"{(high - low) / 10:e}".partition("e")[2])
        for width in (number(widest) / 10**count for count in range(14)):
            middle = point[by] if point[by].rational is not None else width * round(centre / float(width))
            for ends in (
                (middle, middle + width),
                (middle - width, middle),
                (middle - width, middle + width),
            ):
                first, second = ({**point, by: each} for each in ends)
                if any(region.decider.given.put(each) != TRUE for each in (first, second)):
                    continue
                before, after = (region.pinned(each) for each in (first, second))
                tests = self._pairs(self.ways(before), self.ways(after))
                if (found := self._refuted(tests, before)) and after.confirmed({}):
                    found = replace(found, probe=(region.located(first), region.located(second)), notes=notes)
                    if found.firm:
                        return found
                    loose = loose or found
        return loose

    def _across(self, trend: Trend) -> Decision | None:
        """Return any two points between which a trend fails, however far apart or close."""
        by, later = trend.by, f"{trend.by} later"
        moved = {by: variable(later)}
        ordered = self.decider.given.put(moved) & compare(variable(later), ">", variable(by))
        tests = self._pairs(self.ways(), [each.put(moved) for each in self.ways()], ordered)
        found = self._refuted(tests, self.region, [later])
        if found is None:
            return None
        first = {name: value for name, value in found.probe[0].items() if name != later}
        step = {by: found.probe[0][later]}
        rest = {name: exactly(first[name]) for name in self.region.space.spans if name != by}
        between = compare(variable(by), ">", exactly(first[by])) & compare(
            variable(by), "<", exactly(step[by])
        )
        if Decider().possible(between & ~(self.decider.given & self.counted()).put(rest)):
            raise UndecidedError("its conditions cut the range into several stretches")
        return _stepping(found, first, step, self.region)

    def holds_if(self) -> Mending | None:
        """Return few and short comparisons under which a failed claim does hold, if any are found."""
        decider = Decider(self.decider.given, Budget(REPAIR_STEPS), self.decider.samples)
        with suppress(UndecidedError):
            around = decider.within(self.counted()) if self.region.interior else decider
            for where, passes in self._kept():
                found = around.simplified(where & passes)
                parts = [
                    each for each in _conjunctions(found) if each != TRUE and around.example(each) is not None
                ]
                if parts:
                    part = min(parts, key=lambda each: (_equations(each), size_of(each)))
                    short = around.simplified(part)
                    texts = tuple(condition_text(each, self.region.negative) for each in short.conjuncts)
                    return Mending(texts, short, around.given)
        return None

    def _kept(self) -> Iterator[tuple[Condition, Condition]]:
        """Yield where the claim counts and where it then holds: in all regimes at once, or in one."""
        if isinstance(trend := self.statement, Trend):
            stretches = self._stretches(trend)
            for at, (where, value) in enumerate(stretches):
                others = some(each for each, _ in (*stretches[:at], *stretches[at + 1 :]))
                yield where & ~others, compare(value.derivative(trend.by), trend.relation)
        elif not self.unless:
            tests = map(self._test, self.ways())
            yield self.counted(), ~some(projection(each.fails, each.loose, self.decider) for each in tests)


def neighbours(line: Sequence[Proof]) -> Iterator[tuple[Proof, Proof]]:
    """Pair the listed values of a trend: each with the next, and with the next that meets the conditions.

    Which one that is may turn on what else ranges. A converse does not reach across the values that it is
    not about.
    """

    @cache
    def counts(each: Proof) -> Condition:
        return (
            each.decider.given & each.counted()
            if each.region.space.spans or each.counts_somewhere()
            else FALSE
        )

    yield from itertools.pairwise(line)
    for at, first in enumerate(line if not line[0].unless else ()):
        left = counts(first)
        for skipped, later in itertools.pairwise(line[at + 1 :]):
            if not first.decider.possible(left := left & ~counts(skipped)):
                break
            if first.decider.possible(left & counts(later)):
                yield first, later


def gathered(decisions: Iterable[Callable[[], Decision]]) -> Decision:
    """Make the decision on several cases. One firm counterexample settles it, whatever the others are."""
    found: list[Decision] = []
    undecided = None
    for decide in decisions:
        try:
            found.append(last := decide())
        except UndecidedError as error:
            if not found:  # the other cases are as far out of reach
                raise
            undecided = undecided or error
            continue
        if not last.holds and last.firm:
            return last
    if undecided:
        raise undecided
    counted, notes = sum(not each.empty for each in found), [note for each in found for note in each.notes]
    upheld = Decision(True, empty=not counted, notes=tuple(notes[:1]), counted=counted)
    return next((each for each in found if not each.holds), upheld)


def _stepping(found: Decision, first: Point, step: Point, region: Region) -> Decision:
    """Give a trend's failure its second point, where a supposed regime must be the equilibrium too."""
    second = {**first, **step}
    if region.interior and not region.at(second).confirmed({}):
        raise UnconfirmedError
    return replace(found, probe=(first, second))


def _equations(condition: Condition) -> int:
    return sum(each.signs == NIL for each in condition.atoms)


def _conjunctions(condition: Condition, most: int = 8) -> list[Condition]:
    """Return some conjunctions of atoms, each of which implies a condition."""
    if isinstance(condition, Atom) or condition == TRUE:
        return [condition]
    if len(condition.conjuncts) > 1:
        ways = itertools.product(*(_conjunctions(each) for each in condition.conjuncts))
        return list(itertools.islice(map(every, ways), most))
    return [each for part in condition.disjuncts for each in _conjunctions(part)][:most]


def _decision(
    region: Region, test: _Test, point: dict[str, Ratio], notes: tuple[str, ...], *, firm: bool
) -> Decision:
    left, right = (each.put({**dict.fromkeys(each.variables, ZERO), **point}) for each in test.sides)
    return Decision(
        False,
        (region.located(point),),
        (float(left), float(right)),
        firm,
        notes=notes,
        change=float(right - left),
    )
