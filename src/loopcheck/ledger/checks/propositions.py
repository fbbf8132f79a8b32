"""A comparison or a trend over a range: proved where algebra can, and else sampled and searched."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import sympy

from loopcheck.errors import InputError
from loopcheck.ledger.checks.statements import Comparison, Probe, Trend
from loopcheck.ledger.checks.trials import Trial, apart
from loopcheck.ledger.proving import Decision, decide
from loopcheck.ledger.solving.closed import closed
from loopcheck.ledger.solving.ranges import Point, Space, point_text
from loopcheck.ledger.solving.scope import ROUNDOFF, Scope, names_in

SAMPLES, FEW, TRIES = 64, 8, 30
MAX_REGIMES, MAX_PROOFS, SECONDS = 8, 30, 30


@dataclass(frozen=True)
class Proposition:
    """A `statement` that is said to hold at every point of `space` that meets the `provided` comparisons."""

    scope: Scope
    text: str
    statement: Comparison | Trend
    space: Space
    provided: Sequence[Comparison] = ()

    def open_to(self, name: str) -> bool:
        return name not in self.scope.fixed and name not in self.space.names

    def verify(self, given: Point) -> None:
        for each in (*self.provided, self.statement):
            for formula in each.formulas:
                self.scope.number(formula, {**given, **self.space.centre})
            if isinstance(each, Comparison) and not self._allowed(({**given, **self.space.centre},)):
                return

    def run(self, given: Point, quick: bool = False) -> Trial:
        return self._settle(self.space * Space({}, [given]).only(self.open_to), quick)

    def throughout(self, assumed: Space) -> Trial:
        space = self.space * (assumed := assumed.only(self.open_to))
        trial, first = self._settle(space, quick=False), self._probes(space, FEW)[:1]
        moved = (tuple({**p, **other} for p in probe) for probe in first for other in assumed.points(4))
        sides = {
            apart(*self.statement.sides(self.scope, each), self._noise)
            for each in moved
            if self._allowed(each)
        }
        if trial.evidence != "proved":
            return replace(trial, assumes=len(sides) != 1 or not trial.passes)
        formulas, valid = closed(self.scope, self.statement.formulas, space.centre, space.spans) or ([], [])
        if len(sides) != 1 or set(names_in(*formulas, *valid)) & set(assumed.names):
            return replace(trial, assumes=True)
        if trial.passes or (plain := self.run({})).passes:
            return replace(trial, assumes=not trial.passes)
        return plain  # whose counterexample names no input that has no effect

    @cached_property
    def _noise(self) -> float:
        return self.scope.noise(*self.statement.formulas)

    def _margin(self, probe: Probe, condition: Comparison | None = None) -> float:
        statement = condition or self.statement
        sides = statement.sides(self.scope, probe)
        return statement.gap(*sides) / max(1, *map(abs, sides))

    def _enough(self, margin: float, condition: Comparison | None = None) -> bool:
        noise = self.scope.noise(*condition.formulas) if condition else self._noise
        return margin > noise if (condition or self.statement).strict else margin >= -noise

    def _passes(self, probe: Probe) -> bool:
        return self._enough(self._margin(probe))

    def _allowed(self, probe: Probe) -> bool:
        return all(self._enough(self._margin((p,), each), each) for each in self.provided for p in probe)

    def _prove(self, space: Space, point: Point, region: list[sympy.Basic], turns: Iterator[int]) -> Decision:
        """Decide it inside `region`: by the closed form at `point`, then by others where that one ends."""
        box = {sympy.Symbol(name): ends for name, ends in space.spans.items()}
        stated = [*self.statement.formulas, *(side for each in self.provided for side in each.formulas)]
        if next(turns, None) is None:
            return Decision(None, "it needs too many closed forms, or too long")
        if (found := closed(self.scope, stated, point, space.spans)) is None:
            return Decision(None, "it has no closed form")
        (formulas, valid), count = found, len(self.statement.formulas)
        sides = zip(formulas[count::2], self.provided, formulas[count + 1 :: 2], strict=True)
        given = [*region, *(sympy.Rel(a, b, {"=": "=="}.get(c.sign, c.sign)) for a, c, b in sides)]
        if not all(each.is_Relational and each.rel_op not in ("==", "!=") for each in valid):
            return Decision(None, "its closed form holds only at special values")
        decision = self.statement.decide(formulas[:count], box, [*given, *valid])
        for at, condition in enumerate(valid if decision.holds else ()):
            gap, before = condition.gts - condition.lts, [*given, *valid[:at]]
            inside = decide(gap, box, strict=condition.rel_op in "<>", given=before)
            if inside.holds:
                continue
            if inside.point is None or isinstance(self.statement, Trend):  # which may jump between forms
                return Decision(None, "the range leaves its closed form")
            beyond = {**point, **{each.name: float(value) for each, value in inside.point.items()}}
            rest = self._prove(space, beyond, [*region, *valid[:at], condition.negated], turns)
            if not rest.holds:
                return rest
        return decision

    def _by_algebra(self, space: Space, probes: Sequence[Probe]) -> tuple[Decision, Probe | None]:
        """Decide every case. A counterexample counts only if solving the model there does not deny it."""
        decision, end = Decision(None, "it has too many cases"), time.process_time() + SECONDS
        for case in space.cases if len(space.cases) <= MAX_PROOFS else ():
            start = {**space.centre, **case}
            start = start if self._allowed((start,)) else {**probes[0][0], **case}
            turns = itertools.takewhile(lambda _: time.process_time() < end, range(MAX_REGIMES))
            decision = self._prove(space, start, [], turns)
            if decision.point is not None:
                point = {**start, **{each.name: float(value) for each, value in decision.point.items()}}
                probe = self.statement.probe_at(space, point)
                if not self._passes(probe):
                    short = space.shortest(point, partial(self._fails_at, space))
                    return decision, self.statement.probe_at(space, short)
                return Decision(None, "the model does not confirm its counterexample"), None
            if not decision.holds:
                break
        return decision, None

    def _fails_at(self, space: Space, point: Point) -> bool:
        """Say whether it fails beyond doubt, even over a very short step."""
        probe = self.statement.probe_at(space, point)
        return self._allowed(probe) and self._margin(probe) < (
            ROUNDOFF if self.statement.strict else -self._noise
        )

    def _search(self, space: Space, probes: Sequence[Probe]) -> Probe | None:
        """Follow the margin down from the samples that came closest to failing."""

        def margin(point: Point) -> float:
            probe = self.statement.probe_at(space, point)
            return self._margin(probe) if self._allowed(probe) else 1e9

        for probe in sorted(probes, key=self._margin)[:2]:
            middle = {**probe[0], **space.at(sum(map(space.shares, probe)) / len(probe))}
            point = middle if self._fails_at(space, middle) else space.lowest(margin, middle, TRIES)
            if self._fails_at(space, point):
                return self.statement.probe_at(space, space.shortest(point, partial(self._fails_at, space)))
        return None

    def _probes(self, space: Space, count: int) -> list[Probe]:
        probes = [each for each in self.statement.probes(space, count) if self._allowed(each)]
        self.scope.prepare(
            self.statement.formulas, list({id(p): p for each in probes for p in each}.values())
        )
        return probes

    def _settle(self, space: Space, quick: bool) -> Trial:
        probes = self._probes(space, FEW) or self._probes(space, 16 * SAMPLES)
        if not probes and quick:
            return Trial(True, self.text, "", margin=1)
        if not probes:
            remedy = "Widen the ranges, or list two values or more for a trend"
            raise InputError("no point that was tried meets the claim's conditions", remedy, self.scope.place)
        evidence, how, failed = "sampled" if space.spans else "computed", "", None
        if space.spans and not quick:
            decision, failed = self._by_algebra(space, probes)
            probes = probes if failed else self._probes(space, SAMPLES) or probes  # which also test a proof
            if failed or (decision.holds and min(map(self._margin, probes)) >= -self._noise):
                evidence, how = "proved", decision.how
        margins = list(map(self._margin, probes))
        missed = [(m, each) for m, each in zip(margins, probes, strict=True) if not self._enough(m)]
        wrong = [each for _, each in missed if evidence != "proved"]
        if evidence == "sampled" and not quick and (not wrong or isinstance(self.statement, Trend)):
            failed = self._search(space, wrong or probes)
        if wrong and not failed:  # a clear miss makes a better example than a tie
            failed = next((each for margin, each in missed if margin < -self._noise), wrong[0])
        margin = min(*margins, self._margin(failed or probes[0]))
        if quick:
            return Trial(not failed, self.text, "", margin=margin)
        asked = list(failed or [point for probe in probes for point in probe])
        return Trial(
            not failed,
            self.text,
            self._computed(space, probes, len(wrong), failed, how),
            margin=margin,
            evidence=evidence,
            counterexample={**self.scope.fixed, **failed[0]} if failed else None,
            loose=self.scope.loose(self.statement.formulas, asked),
            internal=not self.scope.solved(*self.statement.formulas),
            notes=self.scope.setting(space),
            hints=self._hints(margins) if failed else (),
            curve=self._curve(space, (failed or probes[0])[0]),
        )

    def _computed(
        self, space: Space, probes: Sequence[Probe], wrong: int, failed: Probe | None, how: str
    ) -> str:
        statement, names, shown = self.statement, self.scope.names, failed or probes[0]
        if isinstance(statement, Trend):
            line = [each for each in statement.line(space, shown[0]) if self._allowed((each,))]
            if len(line) > 1 and (not failed or wrong == len(probes)):
                shown = (line[0], line[-1])
            rest = point_text({name: v for name, v in shown[0].items() if name != statement.by}, names)
            low, high = (f"{each[statement.by]:.10g}" for each in shown)
            example = " → ".join(apart(*statement.sides(self.scope, shown), self._noise))
            example += (
                f" as {names.get(statement.by, statement.by)} goes from {low} to {high}"
                + f", at {rest}" * bool(rest)
            )
        else:
            example = " against ".join(apart(*statement.sides(self.scope, shown), self._noise))
            example += f" at {point_text(shown[0], names)}" * bool(shown[0])
        unit = "steps" if isinstance(statement, Trend) else "points"
        unit = f"sampled {unit}" if space.spans else unit
        if how:
            return f"false: {example}" if failed else f"true throughout, {how}"
        if len(probes) == 1 and not space.spans:
            return example
        if not failed:
            return f"true at all {len(probes)} {unit}; {example}"
        found = f"at {wrong} of {len(probes)} {unit}" if wrong else f"between the {len(probes)} {unit}"
        return f"false {found}; {example}"

    def _hints(self, margins: Sequence[float]) -> tuple[str, ...]:
        if isinstance(self.statement, Comparison) and self.statement.sign in ("=", "!="):
            return ()
        if max(margins) < -self._noise:
            return ("The opposite is true at every point tried: a sign may be reversed.",)
        if -self._noise <= min(margins) <= self._noise < max(margins):
            return ("It fails only by ties: the weak form is true at every point tried.",)
        return ()

    def _curve(self, space: Space, through: Point) -> Any:
        import pandas as pd

        if not isinstance(trend := self.statement, Trend):
            return None
        line = [each for each in trend.line(space, through) if self._allowed((each,))]
        self.scope.prepare(trend.formulas, line)
        rows = [(each[trend.by], self.scope.defined(trend.of, each)) for each in line]
        name = self.text.partition(f" {trend.direction.replace('_', ' ')} ")[0]
        curve = pd.DataFrame(rows, columns=[self.scope.words(trend.by), name])
        rest = point_text({key: value for key, value in through.items() if key != trend.by}, self.scope.names)
        curve.attrs = {
            "says": self.text,
            "at": rest,
            "passes": list(map(self._passes, itertools.pairwise(line))),
        }
        return curve
