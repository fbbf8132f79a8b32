"""A printed formula against the model's own: by algebra where it has a closed form, and else nearby."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import sympy

from loopcheck.errors import InputError, SolveError, unknown_name
from loopcheck.ledger.checks.hints import formula_hint
from loopcheck.ledger.checks.trials import Trial, apart
from loopcheck.ledger.proving import same
from loopcheck.ledger.solving.closed import closed
from loopcheck.ledger.solving.models import evaluate, is_number
from loopcheck.ledger.solving.ranges import Point, Space, point_text
from loopcheck.ledger.solving.scope import Scope, names_in

SAMPLES, NEARBY, STEP = 24, 0.02, 1e-3
MAX_TEXT = 160
ONLY_HERE = "It gives the right number at the file's values, and not at others."


def formula_text(formula: sympy.Basic) -> str:
    return str(formula).replace("**", "^")


def _tidy(formula: sympy.Expr) -> sympy.Expr:
    """Return the shortest of a few ways to write a formula that is small enough to rearrange."""
    if sympy.count_ops(formula) > 150:
        return formula
    above, below = sympy.factor(formula).as_numer_denom()
    return min(formula, above / below, sympy.expand(above) / below, key=lambda each: len(str(each)))


def _differ(first: float, second: float, noise: float) -> bool:
    return not abs(first - second) <= noise * max(1, abs(first), abs(second))


def _nearby(start: Mapping[str, float], widths: Sequence[float]) -> Iterator[dict[str, float]]:
    """Yield `start`, then for each width moves of one value at a time and of all together."""
    random = np.random.default_rng(0)
    yield dict(start)
    for width in widths:
        moves = [
            *np.eye(len(start)),
            *-np.eye(len(start)),
            *random.uniform(-1, 1, (SAMPLES // 4, len(start))),
        ]
        for move in moves:
            yield {
                name: float(f"{value + width * share * (abs(value) or 1):.{3 - int(math.log10(width))}g}")
                if share
                else value
                for (name, value), share in zip(start.items(), move, strict=True)
            }


@dataclass(frozen=True)
class Formula:
    """`of`, differentiated `by` some names and then taken `at` some values, equals `printed`."""

    scope: Scope
    name: str
    typed: str
    of: sympy.Expr
    printed: sympy.Expr
    by: Sequence[str]
    at: Mapping[sympy.Symbol, sympy.Expr]
    space: Space

    def open_to(self, name: str) -> bool:
        return False

    def throughout(self, assumed: Space) -> None:
        return None

    def verify(self, given: Point) -> None:
        for name in (*self.by, *map(str, self.at)):
            if not self.scope.takes(name) and name not in names_in(self.of, self.printed):
                own = [sympy.Symbol(f"{model}.{name}") for model in self.scope.variants]
                found = closed(self.scope, own, self.space.centre)
                if not (found and sympy.Symbol(name) in found[0]):  # a symbol such as a game's share
                    known = [n for each in self.scope.variants.values() for n in each.solver.parameters]
                    raise unknown_name("parameter", name, known, self.scope.place)
        if self._closed() is None:
            self.scope.number(self.of - self.printed, self.space.centre)

    @property
    def _stated(self) -> str:
        name = self.scope.words(self.name)
        name = f"d({name})/d{' d'.join(self.by)}" if self.by else name
        return f"at {point_text({str(k): v for k, v in self.at.items()})}: " * bool(self.at) + name

    def _closed(self) -> tuple[sympy.Expr, sympy.Expr, list[sympy.Basic]] | None:
        point = dict(self.space.centre)
        for name in filter(self.scope.takes, (*self.by, *map(str, self.at))):
            if self.scope.lookup(name, point) is not None:  # set, so that a derived parameter stays a symbol
                point[name] = self.scope.number(sympy.Symbol(name), point)
        if (found := closed(self.scope, [self.of, self.printed], point)) is None:
            return None
        (true, printed), valid = found
        for name in self.by:
            true = true.diff(sympy.Symbol(name))
        special = {  # a value that the claim sets, and that its formula does not name
            sympy.Symbol(name): sympy.Rational(str(value))
            for name, value in self.scope.fixed.items()
            if is_number(value) and name not in names_in(printed)
        }
        true, printed, *valid = (each.subs(self.at).subs(special) for each in (true, printed, *valid))
        return true, printed, [each for each in valid if each is not sympy.true]

    def _start(self, name: str, position: int) -> float:
        """A name's value in the claim, or an arbitrary one if it has none."""
        with suppress(InputError):
            if is_number(value := self.scope.lookup(name, self.space.centre)):
                return float(value)
        return round(0.3 + 0.37 * position % 0.6, 2)

    def run(self, given: Point, quick: bool = False) -> Trial:
        if (found := self._closed()) is None:
            return self._sample()
        true, printed, valid = found
        stated, internal = f"{self._stated} = {self.typed}", not self.scope.solved(self.of, self.printed)
        loose = self.scope.loose([self.of], [self.space.centre]) if valid else ()
        where = " and ".join(map(formula_text, valid))
        where = where if len(where) <= MAX_TEXT else f"the same bounds bind ({len(valid)} conditions)"
        notes = (f"The model's formula holds where {where}.",) if valid else ()
        formulas = (self._stated, printed, _tidy(true))
        trial = partial(Trial, loose=loose, notes=notes, formulas=formulas)
        if identical := same(true, printed):
            return trial(True, stated, "the same formula", evidence="proved")
        start = {name: self._start(name, at) for at, name in enumerate(names_in(true, printed, *valid))}
        points = [
            point
            for point in _nearby(start, (0.2, NEARBY, 1e-4))
            if all(
                each.is_Relational and each.func(evaluate(each.lhs - each.rhs, point.get), 0)
                for each in valid
            )
            and not math.isnan(evaluate(true, point.get))
        ]
        if not points:
            return self._sample()

        def misses(formula: sympy.Expr) -> Iterator[dict[str, float]]:
            return (p for p in points if _differ(evaluate(formula, p.get), evaluate(true, p.get), 1e-9))

        if (point := next(misses(printed), None)) is None:
            computed = f"the same value at {len(points)} sampled points"
            return trial(True, stated, computed, evidence="sampled")
        used = names_in(true, printed)
        shown = {name: value for name, value in point.items() if name in used or value != start[name]}
        ours, theirs = apart(evaluate(true, point.get), evaluate(printed, point.get), 1e-12)
        own = formula_text(formulas[-1])
        own = own if len(own) <= MAX_TEXT else "another formula"
        there = {sympy.Symbol(name): sympy.Float(value) for name, value in point.items()}
        wanted = true.xreplace(there)

        def fits(changed: sympy.Expr) -> bool:
            gap = abs(changed.xreplace(there) - wanted)  # a quick test first, since compiling is slow
            return (
                bool(gap.is_finite and gap <= 1e-6 * (1 + abs(wanted)))
                and next(misses(changed), None) is None
            )

        hint = formula_hint(printed, fits)
        return trial(
            False,
            stated,
            f"the model gives {own}, which is {ours} where the printed formula is {theirs}",
            evidence="computed" if identical is None else "proved",
            counterexample={**self.scope.fixed, **shown},
            internal=internal,
            hints=tuple(filter(None, (hint, ONLY_HERE * (point != start)))),
        )

    def _value(self, point: Point, by: Sequence[str]) -> float:
        """The model's value, with each derivative by a central difference."""
        if not by:
            return self.scope.defined(self.of, point)
        here = self.scope.number(sympy.Symbol(by[0]), point)
        step = STEP * (abs(here) or 1)
        up, down = (self._value({**point, by[0]: here + sign * step}, by[1:]) for sign in (1, -1))
        return (up - down) / (2 * step)

    def _sample(self) -> Trial:
        """Compare values over the claim's ranges, and with each parameter moved a little."""
        centre = {**self.space.centre, **{each.name: float(value) for each, value in self.at.items()}}
        names = [name for each in self.scope.variants.values() for name in each.solver.parameters]
        named = names_in(self.printed)
        start = {}
        for name in dict.fromkeys([*(name for name in named if "." not in name), *names]):
            with suppress(InputError):
                free = (name in named or name not in self.scope.fixed) and name not in centre
                if free and is_number(value := self.scope.lookup(name, centre)):
                    start[name] = value
        moved = [
            {k: v for k, v in each.items() if k in named or v != start[k]}
            for each in _nearby(start, [NEARBY])
        ]
        ranged = [{**centre, **each} for each in self.space.points(SAMPLES)]
        stated, formulas = f"{self._stated} = {self.typed}", [self.of, self.printed]
        noise, tried = 1e-4 if self.by else 10 * self.scope.noise(*formulas), []
        for point in [*ranged, *({**centre, **each} for each in moved)]:
            try:
                true, printed = self._value(point, self.by), self.scope.number(self.printed, point)
            except (InputError, SolveError):  # a small move may be no valid input, as of a count
                if point in ranged:
                    raise
                continue
            tried += [point] * (point not in tried)
            if _differ(true, printed, noise):
                ours, theirs = apart(true, printed, 1e-12)
                return Trial(
                    False,
                    stated,
                    f"the model gives {ours} where the formula gives {theirs} (sampled point {len(tried)})",
                    evidence="sampled",
                    counterexample={
                        **self.scope.fixed,
                        **{k: v for k, v in start.items() if k in named},
                        **point,
                    },
                    loose=self.scope.loose(formulas, [point]),
                    internal=not self.scope.solved(*formulas),
                    hints=(ONLY_HERE,) * (len(tried) > 1),
                )
        note = f"No closed form was found, so each parameter was moved by up to {NEARBY:.0%}."
        computed = f"the same value at {len(tried)} sampled points"
        return Trial(
            True, stated, computed, evidence="sampled", loose=self.scope.loose(formulas, tried), notes=(note,)
        )
