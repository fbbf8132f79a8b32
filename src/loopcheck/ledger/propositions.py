"""A comparison or a trend over a set: decided where algebra reaches, and else sampled."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from loopcheck.errors import SolveError
from loopcheck.ledger.proofs import Decision, Proof, gathered, neighbours
from loopcheck.ledger.ranges import Point, Space, point_text
from loopcheck.ledger.regions import Region, UnconfirmedError
from loopcheck.ledger.sampling import FEW, Sampled, Sampler
from loopcheck.ledger.scope import Scope, names_in
from loopcheck.ledger.statements import Comparison, Joint, Probe, Statement, Trend, formulas_of
from loopcheck.ledger.verdicts import EmptyError, Trial, apart, number_text, trials_at
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.conditions import NOT_NIL, Atom

if TYPE_CHECKING:
    import pandas as pd

MAX_PROOFS = 200  # listed cases, each with ranges of its own


@dataclass(frozen=True)
class Proposition:
    """A `statement` that is said to hold at every point of a `region`.

    With `unless` it is the converse: the statement is false wherever those do not all hold.
    """

    region: Region
    text: str
    statement: Statement
    unless: Sequence[Comparison] = ()
    conditional: bool = False  # whether the claim has an `if` of its own

    @property
    def scope(self) -> Scope:
        return self.region.scope

    @property
    def space(self) -> Space:
        return self.region.space

    def _on(self, **changes: Any) -> Proposition:
        """Return it on a changed region, which has a budget of its own."""
        return replace(self, region=replace(self.region, **changes))

    def open_to(self, name: str) -> bool:
        return name not in self.scope.fixed and name not in self.space.names

    def verify(self, given: Point) -> None:
        formulas = formulas_of([*self.region.provided, *self.unless, self.statement])
        self.scope.verify(formulas, {**given, **self.space.centre})

    def run(self, given: Point, quick: bool = False) -> Trial:
        return self._on(space=self.space * Space({}, [given]).only(self.open_to))._settle(quick)

    def throughout(self, assumed: Space) -> Trial:
        wider = self._on(space=self.space * (assumed := assumed.only(self.open_to)))
        trial = wider._settle(quick=False)
        if not wider._moves_with(assumed):
            # A plain run's counterexample names no idle input.
            plain = trial if trial.passes else (trials_at([self], {}) or [trial])[0]
            if plain.passes == trial.passes:
                return plain
        return replace(trial, assumes=True)

    def together(self, others: Sequence[Proposition]) -> Proposition | None:
        """Return it and other comparisons as one, if they are about the same points."""
        each = (self, *others)
        parts = [e.statement for e in each if isinstance(e.statement, Comparison) and not e.unless]
        sets = [(e.space, e.region.provided, e.region.interior, e.scope.fixed) for e in each]
        if len(parts) < len(each) or sets.count(sets[0]) < len(each):
            return None
        variants = {name: variant for e in each for name, variant in e.scope.variants.items()}
        joint = Joint.of(parts)
        return replace(
            self._on(scope=replace(self.scope, variants=variants)), text=joint.text, statement=joint
        )

    def _moves_with(self, assumed: Space) -> bool:
        """Say whether some assumed inputs, which its space includes, have any effect on what it names."""
        if not {*assumed.names}.isdisjoint(names_in(*formulas_of(self.region.provided))):
            return True
        if len(assumed.cases) == 1 and len(self.space.cases) <= MAX_PROOFS:
            with suppress(UndecidedError):
                formulas = [*self._proof().formulas, *formulas_of(self.region.provided)]
                used = {name for each in self.region.cases() for name in each.variables(formulas)}
                return not used.isdisjoint(assumed.spans) or not assumed.spans
        sampler, own = self._any_regime(), [name for name in self.space.names if name not in assumed.names]
        probes = itertools.product(sampler.probes(FEW)[:2], assumed.points(4))
        moved = (tuple({**point, **other} for point in probe) for probe, other in probes)
        for _, line in itertools.groupby(moved, lambda probe: [probe[0][name] for name in own]):
            sides = (self.statement.sides(self.scope, each) for each in line if sampler.allowed(each))
            if len({tuple(number_text(side, 7) for side in each) for each in sides}) != 1:
                return True
        return False

    def _proof(self, region: Region | None = None) -> Proof:
        return Proof(region or self.region, self.statement, self.unless)

    def _any_regime(self) -> Sampler:
        return Sampler(replace(self.region, interior=frozenset()), self.statement, self.unless)

    def decide(self) -> Decision:
        """Decide it exactly, or raise `UndecidedError`."""
        trend, space = self.statement, self.space
        if space.spans and len(space.cases) > MAX_PROOFS:
            raise UndecidedError(f"it has more than {MAX_PROOFS} listed cases")
        regions = list(self.region.cases())
        regions[0].require_values(self._proof(regions[0]).ways())
        if not isinstance(trend, Trend) or trend.by in space.spans:
            return gathered(self._proof(each).decide for each in regions)
        lines: dict[str, list[Proof]] = {}
        for each in sorted(regions, key=lambda each: each.case[trend.by]):
            lines.setdefault(repr({**each.case, trend.by: None}), []).append(self._proof(each))
        pairs = (pair for line in lines.values() for pair in neighbours(line))
        return gathered(partial(first.between, second.region) for first, second in pairs)

    def _settle(self, quick: bool) -> Trial:
        try:
            found = self.decide()
        except UndecidedError as error:
            if isinstance(error, UnconfirmedError) and not self.region.globally:
                return self._on(globally=True)._settle(quick)
            return self._sample(quick, str(error))
        if found.empty and not self.unless:
            raise self._clash()
        if quick:
            return Trial(found.holds, self.text, "", margin=self._margin(found))
        if found.empty:
            return self._trial((), "its condition holds at every point", passes=True, exact=True)
        self.region.test()
        if not found.holds:
            return self._refuted(found)
        probe = self._example()
        trial = self._trial(probe, self._upheld(probe, found), passes=True, exact=True)
        needs = self.region.hypothesis(self.statement.formulas) if len(self.space.cases) == 1 else ()
        return replace(trial, notes=(*trial.notes, *needs, *found.notes))

    def _refuted(self, found: Decision) -> Trial:
        shown, one_case = self._shown(found.probe, found.sides), len(self.space.cases) == 1
        if found.change and found.sides[0] == found.sides[1]:
            shown += f" (they differ by {abs(found.change):.3g})"
        if not found.firm:
            trial = self._trial(found.probe, f"in one equilibrium, {shown}", passes=False, exact=True)
            return replace(trial, rerun=(), loose=self.scope.outcomes(*self.statement.formulas))
        shown = shown if one_case and not self.space.spans else f"false: {shown}"
        trial = self._trial(found.probe, shown, passes=False, exact=True)
        return replace(
            trial,
            notes=(*found.notes, *trial.notes),
            hints=self._proved_hints(),
            holds_if=self._proof().holds_if() if one_case and self.space.spans and not self.unless else None,
        )

    def _margin(self, found: Decision) -> float:
        """Return a measure of how close it is to failing, for a search of the assumed inputs to follow."""
        probe = found.probe or self._example()
        left, right = found.sides if found.probe else self._sides(probe) if probe else (0, 0)
        size = abs(left - right) / (abs(left) + abs(right) or 1)
        return size if found.holds else -size

    def _counts_at(self, point: Point, *, confirm: bool = False) -> bool:
        """Say whether algebra shows that the claim is about a point."""
        with suppress(UndecidedError):
            there = self._proof(self.region.at(point))
            return self.space.holds(point) and there.counts_somewhere(confirm=confirm)
        return False

    def _example(self) -> Probe:
        """Return a probe that the claim is about, to show; or none."""
        space = self.space
        own = {name: value for name in space.spans if (value := self.scope.own(name)) is not None}
        first = [self.statement.probe_at(space, {**space.centre, **own})] if space.limits else []
        for probe in [*first, *self.statement.probes(space, FEW)[:64]]:
            if all(self._counts_at(point, confirm=not space.spans) for point in probe):
                return probe
        return ()

    def _sides(self, probe: Probe) -> tuple[float, float]:
        values = [each for point in probe for each in self.region.at(point).numbers(self.statement.formulas)]
        return values[0], values[1]

    def _upheld(self, probe: Probe, found: Decision) -> str:
        if self._broken():
            return "true along each unbroken stretch on which the conditions hold"
        if self.space.spans:
            cut = self.region.interior or any(not each.quiet for each in self.region.provided)
            return "true wherever the conditions hold" if cut else "true throughout"
        if not probe:
            return "true at the listed cases that meet the conditions"
        count, probe = len(self.statement.probes(self.space, FEW)), self._whole_line(probe)
        shown = self._shown(probe, self._sides(probe), passes=True)
        if found.counted < count and isinstance(self.statement, Trend):
            return f"true at the listed cases that meet the conditions; {shown}"
        if found.counted < count:
            return f"true at the {found.counted} of {count} listed cases that meet the conditions; {shown}"
        return shown if count == 1 else f"true at every listed value; {shown}"

    def _broken(self) -> bool:
        """Say whether it is a trend along a range that the conditions might cut into several stretches."""
        if not isinstance(self.statement, Trend) or (by := self.statement.by) not in self.space.spans:
            return False
        parts = (each for each in next(self.region.cases()).decider.given.conjuncts if by in each.variables)
        straight = (
            isinstance(e, Atom) and e.signs != NOT_NIL and e.polynomial.degrees.get(by) == 1 for e in parts
        )
        return bool(self.region.interior or self.region.of_outcomes or not all(straight))

    def _whole_line(self, probe: Probe) -> Probe:
        """Return the two ends of a trend's line, if no condition cuts it."""
        if (
            not isinstance(self.statement, Trend)
            or self.region.provided
            or self.region.interior
            or self.unless
        ):
            return probe
        line = self.statement.line(self.space, probe[0])
        return (line[0], line[-1]) if self.space.holds(line[0]) and self.space.holds(line[-1]) else probe

    def _counts_in(self, region: Region) -> bool:
        return any(self._proof(case).counts_somewhere() for case in region.cases())

    def _clash(self) -> EmptyError:
        """Name the fewest conditions that no point meets together."""
        with suppress(UndecidedError):
            if isinstance(self.statement, Trend) and self._counts_in(self.region):
                cause = f"the claim's conditions leave {self.statement.by} no room to move"
                return self._nothing_to_test(cause)
        fewest = self.region
        for each in (*fewest.provided, None):
            kept = [other for other in fewest.provided if other is not each]
            fewer = replace(fewest, provided=kept, interior=fewest.interior if each else frozenset())
            with suppress(UndecidedError):
                if not self._counts_in(fewer):
                    fewest = fewer
        clashing = [*(each.text for each in fewest.provided), *(["interior"] if fewest.interior else [])]
        if not clashing:
            return self._nothing_to_test("no point meets the claim's conditions")
        if not self.space.names:
            cause = f"the claim's values do not meet {' and '.join(clashing)}, and nothing ranges"
            remedy = "Write 'over: all' for all values, or set others under 'with'"
            return EmptyError(cause, remedy, self.scope.place)
        cause = f"no point of the claim's ranges meets {' and '.join(clashing)}"
        return EmptyError(cause, "Correct one of them, or widen the ranges", self.scope.place)

    def _nothing_to_test(self, cause: str) -> EmptyError:
        return EmptyError(cause, "Widen the ranges, or list two values or more for a trend", self.scope.place)

    def _shown(
        self, probe: Probe, sides: Sequence[float], error: float = 0.0, *, passes: bool = False
    ) -> str:
        """Say what is compared at a probe."""
        if self.unless and not isinstance(self.statement, Trend):
            place = f" at {point_text(probe[0], self.scope.names)}" if probe[0] else ""
            return f"it also holds outside the condition,{place}"
        said = self.statement.shown(self.scope, probe, apart(sides[0], sides[1], error), holds=passes)
        return f"it also holds outside the condition: {said}" if self.unless else said

    def _trial(self, probe: Probe, computed: str, *, passes: bool, exact: bool) -> Trial:
        solved = self.scope.solved(*self.statement.formulas)  # or no model shows it
        notes = self.scope.setting(self.space)
        if self.conditional and not self.space.names:
            notes += ("Nothing ranges, so this is about one point. Write 'over: all' for all values.",)
        return Trial(
            passes,
            self.text,
            computed,
            margin=1 if passes else -1,
            evidence=("proved" if exact else "sampled") if self.space.spans else "computed",
            counterexample=None if passes else {**self.scope.fixed, **probe[0]},
            fixed=self.scope.held(self.space.names, exact=exact),
            rerun=()
            if passes or not solved
            else tuple(c for point in probe for c in self.scope.commands(point)),
            internal=self.region.internal(self._proof().formulas),
            notes=notes,
            curve=self._curve(probe[0], exact=exact) if probe else None,
        )

    def _sample(self, quick: bool, why: str) -> Trial:
        space, formulas = self.space, self.statement.formulas
        sampler = Sampler(replace(self.region, globally=False), self.statement, self.unless)
        if (found := sampler.run(quick=quick)) is None:
            if self.unless:
                said = "no sampled point lies outside its condition"
                return replace(self._trial((), said, passes=True, exact=False), evidence="sampled")
            raise self._nothing_to_test("no point that was tried meets the claim's conditions")
        if quick:
            return Trial(not found.failed, self.text, "", margin=found.margin)
        if not (probe := found.failed):
            trial = self._trial(found.probes[0], self._counted(sampler, found), passes=True, exact=False)
            asked = [point for each in found.probes for point in each]
            loose = self.scope.loose(formulas, asked, sampled=bool(space.spans))
            return replace(trial, margin=found.margin, loose=loose, notes=trial.notes + self._unproved(why))
        if space.spans and (sure := self._exactly_at(probe)) and sure.firm:
            return self._trial(probe, f"false: {self._shown(probe, sure.sides)}", passes=False, exact=True)
        loose = self.scope.loose(formulas, probe)
        inescapable = (each for each in found.wrong if not self.scope.loose(formulas, each))
        if loose and (firm := next(inescapable, None)):
            probe, found, loose = firm, replace(found, failed=firm), ()
        trial = self._trial(probe, self._counted(sampler, found), passes=False, exact=False)
        return replace(trial, margin=found.margin, loose=loose, hints=self._sampled_hints(sampler, found))

    def _unproved(self, why: str) -> tuple[str, ...]:
        space = self.space
        reach = f" The samples kept to {Space(space.spans).text(self.scope.names)}." if space.limits else ""
        return (f"No proof was had, as {why}.{reach}",) if space.spans else ()

    def _exactly_at(self, probe: Probe) -> Decision | None:
        """Return the exact failure at a sampled probe, if algebra reaches that point and agrees."""
        with suppress(UndecidedError, SolveError):
            found = self._on(space=Space({}, list(probe)), interior=frozenset()).decide()
            return None if found.holds else found
        return None

    def _counted(self, sampler: Sampler, found: Sampled) -> str:
        count, probe = len(found.probes), found.failed or found.probes[0]
        if not found.failed or len(found.wrong) == count:
            probe = self._whole_line(probe)
        error = 0.0 if sampler.side(probe) else self.statement.error(self.scope, probe, rough=False)
        shown = self._shown(probe, self.statement.sides(self.scope, probe), error, passes=not found.failed)
        unit = "steps" if isinstance(self.statement, Trend) else "points"
        unit = f"sampled {unit}" if self.space.spans else unit
        if count == 1 and not self.space.spans:
            return shown
        if not found.failed:
            return f"true at all {count} {unit}; {shown}"
        where = f"at {len(found.wrong)} of {count} {unit}" if found.wrong else f"between the {count} {unit}"
        return f"false {where}; {shown}"

    def _sampled_hints(self, sampler: Sampler, found: Sampled) -> tuple[str, ...]:
        if self.unless or not self.statement.has_direction:
            return ()
        sides = {sampler.side(each) for each in (*found.probes, found.failed) if each}
        if sides == {-1}:
            return ("The opposite is true at every point tried: a sign may be reversed.",)
        if sides == {0, 1}:
            return ("It fails only by ties: the weak form is true at every point tried.",)
        return ()

    def _proved_hints(self) -> tuple[str, ...]:
        def holds(statement: Statement) -> bool:
            with suppress(UndecidedError, SolveError):
                return replace(self, statement=statement).decide().holds
            return False

        if self.unless or not self.statement.has_direction:
            return ()
        if holds(self.statement.opposite()):
            return ("The opposite is true throughout: a sign may be reversed.",)
        if self.statement.strict and holds(self.statement.weak()):
            return ("It fails only by ties: the weak form is true throughout.",)
        return ()

    def _curve(self, through: Point, *, exact: bool) -> pd.DataFrame | None:
        """Return a trend's outcome along its parameter, for a figure."""
        import pandas as pd

        if self.unless or not isinstance(trend := self.statement, Trend):
            return None
        line, rows = trend.line(self.space, through), []
        if exact:
            for point in filter(self._counts_at, line):
                with suppress(UndecidedError):
                    rows.append((point[trend.by], self.region.at(point).numbers([trend.of])[0]))
            gaps = (trend.gap(before, after) for (_, before), (_, after) in itertools.pairwise(rows))
            passes = [gap > 0 or (gap == 0 and not trend.strict) for gap in gaps]
        else:
            sampler = self._any_regime()
            line = [each for each in line if sampler.allowed((each,))]
            self.scope.prepare(trend.formulas, line, sampled=bool(self.space.spans))
            rows = [(each[trend.by], self.scope.defined(trend.of, each)) for each in line]
            passes = list(map(sampler.passes, itertools.pairwise(line)))
        name = self.text.partition(f" {trend.direction.replace('_', ' ')} ")[0]
        curve = pd.DataFrame(rows, columns=[self.scope.words(trend.by), name])
        rest = point_text({key: value for key, value in through.items() if key != trend.by}, self.scope.names)
        curve.attrs = {"says": self.text, "at": rest, "passes": passes}
        return curve if len(rows) > 1 else None
