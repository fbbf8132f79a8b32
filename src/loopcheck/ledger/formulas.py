"""A printed formula against the model's own: over a range, or in the regime of the claim's values."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce

import numpy as np
import sympy

from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.ledger.hints import formula_hint
from loopcheck.ledger.proofs import Decision, Proof, gathered
from loopcheck.ledger.ranges import Point, Space, point_text
from loopcheck.ledger.regions import Region, UnconfirmedError, Way, exactly, guide_at
from loopcheck.ledger.sampling import FEW, Sampler
from loopcheck.ledger.scope import Scope, names_in, parameters_of, stem_of
from loopcheck.ledger.statements import Comparison, formulas_of
from loopcheck.ledger.verdicts import EmptyError, Trial, apart, trials_at
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.algebra import Ratio, UndecidedError, number, variable
from loopcheck.symbolic.conditions import NEGATIVE, NIL, TRUE, Condition, compare, every, some
from loopcheck.symbolic.decisions import Budget, Decider, Guide
from loopcheck.symbolic.models import Branch
from loopcheck.symbolic.printing import condition_text, expression, text

SAMPLES, NEARBY, STEP, CLOSE = 24, 0.02, 1e-3, 1e-4
MAX_TEXT = 200
# A derivative, which the claim's conditions must not take for the formula itself.
SLOPE = sympy.Function("slope")
ONLY_HERE = "It gives the right number at the file's values, and not at others."
UNMET = "the claim's values do not meet what is supposed", "Set others under 'with'"


def _moved(value: float, share: float) -> float:
    """Move a value by a share of itself. 0, where a range begins, only moves up."""
    return value + share * abs(value) if value else abs(share)


def _nearby(start: Mapping[str, float], widths: Sequence[float]) -> Iterator[dict[str, float]]:
    """Yield `start`, then for each width moves of one value at a time and of all together."""
    random, size = np.random.default_rng(0), len(start)
    yield dict(start)
    for width in widths:
        digits = 3 - int(math.log10(width))
        for move in [*np.eye(size), *-np.eye(size), *random.uniform(-1, 1, (SAMPLES // 4, size))]:
            yield {
                name: float(f"{_moved(value, width * share):.{digits}g}") if share else value
                for (name, value), share in zip(start.items(), move, strict=True)
            }


def _short_of_borders(start: Point, point: Point, signs: Mapping[Ratio, int]) -> Point:
    """Return the values that a move changes, once it is too short to change any sign but a 0.

    No fixed length is short in all units, least of all for a value of 0.
    """
    while moved := {name: value for name, value in point.items() if value != start[name]}:
        guide = guide_at({**start, **moved})
        if all(sign in (NIL, guide.sign(border)) for border, sign in signs.items()):
            break
        point = {name: start[name] + (value - start[name]) / 1000 for name, value in moved.items()}
    return moved


@dataclass(frozen=True, eq=False)
class _Regime(Region):
    """The regime of a claim's values, with each parameter a variable unless the claim or a model sets it.

    One that is set stays a variable if it is `named`. `values_at` gathers each variable's present value.
    """

    named: frozenset[str] = frozenset()
    only_named: bool = False  # whether every other parameter is a number
    values_at: dict[str, float] = field(default_factory=dict)

    def stands_for(self, name: str, value: object, model: str | None = None) -> Ratio:
        scope, own = (
            self.scope,
            name if name in self.point or stem_of(name) not in self.point else stem_of(name),
        )
        kept = model is not None and scope.variants[model].keeps(name)
        shared = (
            model is None
            or (own in self.point and not kept)
            or (model in scope.takers(name) and self._agreed(name))
        )
        if (kept or own in self.point or self.only_named) and not (shared and {name, own} & self.named):
            return exactly(value)
        if self.shapes(name):  # the model's formula is for this one value, so the printed one must be too
            return exactly(value)
        symbol = own if shared else f"{model}.{name}"
        self.values_at[symbol] = float(exactly(value))
        return variable(symbol)

    def shapes(self, name: str) -> bool:
        """Say whether a parameter sets the shape of a model, as the size of a set does."""
        return any(stem_of(name) in self.algebra(model).structural for model in self.scope.takers(name))

    def _agreed(self, name: str) -> bool:
        variants = (self.scope.variants[model] for model in self.scope.takers(name))
        return (
            len({repr(each.solver.parameters_at(each.changes(self.point)).get(name)) for each in variants})
            == 1
        )

    def structural(self, name: str, value: float) -> Ratio:
        return exactly(value)

    @cached_property
    def guide(self) -> Guide:
        for model in self.scope.variants:
            self.values(model)
        return guide_at(self.values_at)

    def branches(self, model: str, names: Sequence[str]) -> Sequence[Branch]:
        guide = self.guide  # which gathers `values_at`
        found = self.regime(model, names, self.values(model), self.values_at, whole=self.globally)
        return [found._replace(where=every(guide.atoms(found.where)))]

    @cached_property
    def supposed(self) -> Condition:
        """All the claim's conditions. Under `positive`, no parameter falls to 0 or below."""
        ways = self.ways(formulas_of(self.of_outcomes))
        kept = (
            compare(value, ">=" if self.guide.sign(value) == NIL else ">")
            for model in sorted(self.positive)
            for name, value in self.values(model).items()
            if not (self.scope.variants[model].keeps(name) or self.guide.negative(value))
        )
        return every(
            [self.decider.given, some(way.where & way.meets(self.of_outcomes) for way in ways), *kept]
        )


def _undifferentiated(formulas: Sequence[sympy.Expr]) -> list[sympy.Expr]:
    return [each.args[0] if each.func == SLOPE else each for each in formulas]


@dataclass(frozen=True, eq=False)
class _Slopes(Region):
    """A region in which a `SLOPE` is a derivative inside each regime, and some variables are then `held`.

    The regime that `interior` means is the one in which those have their values at `home`.
    """

    by: Sequence[str] = ()
    held: Mapping[str, Ratio] = field(default_factory=dict)
    home: Point = field(default_factory=dict)

    def point_of(self, model: str) -> Point:
        return {**super().point_of(model), **(self.home if model in self.interior else {})}

    def located(self, point: Mapping[str, Ratio]) -> dict[str, object]:
        return super().located({**point, **self.held})

    def solved(self, formulas: Sequence[sympy.Expr]) -> Condition:
        return super().solved(_undifferentiated(formulas)).put(self.held)

    def ways(self, formulas: Sequence[sympy.Expr]) -> list[Way]:
        found, ways = [], super().ways(_undifferentiated(formulas))
        for slope in (each for each in formulas if each.func == SLOPE):
            ways = [self._with_slope(way, slope) for way in ways]
        for way in ways:
            where = way.where & self.decider.given if self.held else way.where
            if self._has(where):
                found.append(replace(way, where=where).put(self.held))
        return found

    def _has(self, condition: Condition) -> bool:
        return self.decider.possible(condition.put(self.held))

    def _with_slope(self, way: Way, slope: sympy.Expr) -> Way:
        """Add a derivative where the regime goes on along each side that the region does."""
        if way.values[slope.args[0]].variables.intersection(way.loose):
            raise UndecidedError("its outcome is not unique")
        sides = []
        for name in (name for name in self.by if name in self.space.spans):
            goes_on = {side: self.beside(name, side) for side in (1, -1)}
            inside = self.decider.given & some(goes_on.values())
            if self._has(self.decider.given) and not self._has(inside):
                raise UndecidedError(f"its conditions leave {name} no room to move")
            sides += [inside, *(~each | way.where.beside(name, side) for side, each in goes_on.items())]
        value = reduce(Ratio.derivative, self.by, way.values[slope.args[0]])
        where = every([way.where, *sides, compare(value.denominator, "!=")])
        return Way(where, {**way.values, slope: value}, way.loose)


@dataclass(frozen=True)
class Formula:
    """`of`, differentiated `by` some names and then taken `at` some values, equals `printed`."""

    region: Region
    name: str
    typed: str
    of: sympy.Expr
    printed: sympy.Expr
    by: Sequence[str]
    at: Mapping[str, float]
    anchor: Point | None = None  # whose regime its formulas are compared in, if not the ranges' centre
    only_named: bool = False  # whether each parameter that it does not name is a number there
    nudged: Point = field(default_factory=dict)  # values that take the anchor off a border

    @property
    def scope(self) -> Scope:
        return self.region.scope

    @property
    def space(self) -> Space:
        return self.region.space

    @property
    def _equation(self) -> Comparison:
        return Comparison(SLOPE(self.of) if self.by else self.of, "=", self.printed)

    def _wider(self, more: Space) -> Formula:
        return replace(self, region=replace(self.region, space=self.space * more))

    def open_to(self, name: str) -> bool:
        return bool(self.space.names) and name not in {*self.scope.fixed, *self.space.names, *self.at}

    def throughout(self, assumed: Space) -> Trial:
        trial = self._wider(assumed.only(self.open_to)).run({})
        if trial.passes:
            return trial
        others = (each for point in assumed.points(FEW) for each in trials_at([self], point))
        if any(each.passes for each in others) or (plain := (trials_at([self], {}) or [trial])[0]).passes:
            return replace(trial, assumes=True)
        return plain

    def verify(self, given: Point) -> None:
        regime = self._regime()
        for name in (*self.by, *self.at):
            if not (
                self.scope.takes(name) or name in names_in(self.of, self.printed) or regime.is_symbol(name)
            ):
                raise self.scope.unknown(name, self.scope.place)
        for name, _, own in self.scope.solved(self.of, self.printed):
            if not regime.is_symbol(own, name.partition(".")[0]):
                self.scope.verify([sympy.Symbol(name)], self._centre)

    @property
    def _centre(self) -> Point:
        return {
            **(self.anchor or self.space.centre),
            **self.nudged,
            **{name: value for name, value in self.at.items() if self.scope.takes(name)},
        }

    @property
    def _subject(self) -> str:
        name = self.scope.words(self.name)
        name = f"d({name})/d{' d'.join(self.by)}" if self.by else name
        return f"at {point_text(self.at)}: {name}" if self.at else name

    @property
    def _stated(self) -> str:
        return f"{self._subject} = {self.typed}"

    def _regime(self, *, globally: bool = False) -> _Regime:
        point = dict(self._centre)
        for name in filter(self.scope.takes, self.by):  # set, so that a derived parameter is a variable
            with suppress(InputError):
                point[name] = self.scope.number(sympy.Symbol(name), point)
        named = {*names_in(self.printed), *self.by, *self.at, *self.space.names}
        named -= {*self.space.names} - {*self.by} if self.only_named else set()
        return _Regime(
            self.scope,
            Space({}, [point]),
            self.region.provided,
            positive=self.region.positive,
            named=frozenset({*named, *self.nudged}),
            only_named=self.only_named,
            globally=globally,
        )

    def _both(self, ways: Sequence[Way]) -> list[tuple[Condition, Ratio, Ratio]]:
        """Return the model's formula and the printed one, on each side of their kinks."""
        at, found = {name: number(value) for name, value in self.at.items()}, []
        for way in ways:
            true = reduce(Ratio.derivative, self.by, way.values[self.of])
            with suppress(ZeroDivisionError):
                found.append((way.where.put(at), true.put(at), way.values[self.printed].put(at)))
        return found

    def _smooth(self, regime: _Regime) -> list[Way]:
        """Return the regime's pieces, refusing a derivative that differs on the two sides of the values.

        At 0, where a range begins, it is from above.
        """
        for name in filter(regime.shapes, self.by):
            raise UndecidedError(f"{name} changes the shape of the model")
        ways = regime.ways([self.of, self.printed])

        def beside(name: str, side: int) -> list[Way]:
            return [replace(way, where=way.where & way.where.beside(name, side)) for way in ways]

        def slopes(name: str, side: int) -> set[Ratio]:
            return {true for where, true, _ in self._both(beside(name, side)) if regime.guide.possible(where)}

        for name in self.by:
            if (value := self.at.get(name, regime.values_at.get(name))) is None:
                continue
            if not value:
                ways = beside(name, 1)
            elif slopes(name, 1) != slopes(name, -1):
                cause = f"{point_text({name: value})} is where one piece of the model meets another"
                raise InputError(cause, "Take the derivative at a value beside it", self.scope.place)
        return ways

    def run(self, given: Point, quick: bool = False) -> Trial:
        if (more := Space({}, [given]).only(self.open_to)).names:
            return self._wider(more).run({}, quick)
        try:
            trial = self._over_ranges(quick) if self.space.names else self._in_regime()
        except UndecidedError as error:
            if isinstance(error, UnconfirmedError) and not self.region.globally:
                return replace(self, region=replace(self.region, globally=True)).run({}, quick)
            trial = self._sample(str(error))
        # A game with no values cannot be run.
        valued = not any(each.takes(name) for each in self.scope.variants.values() for name in each.symbols)
        point = trial.counterexample if valued else None
        return replace(
            trial,
            margin=1 if trial.passes else -1,
            rerun=() if point is None else self.scope.commands(self._parameters(point)),
            internal=self.region.internal([self.of, self.printed]),
        )

    def _parameters(self, point: Point) -> Point:
        return {name: value for name, value in point.items() if "." not in stem_of(name)}

    def _supposed(self) -> Sampler:
        """Return what tells the points that the claim is about."""
        at = Space({}, [self._centre]).only(lambda name: name not in self.space.names)
        return Sampler(replace(self.region, space=self.space * at, globally=False), self._equation)

    def _own_point(self) -> list[Point]:
        """Return the point of the ranges that has the files' values, if there is one."""
        own = {name: value for name in self.space.spans if (value := self.scope.own(name)) is not None}
        within = all(low <= own.get(name, low) <= high for name, (low, high) in self.space.spans.items())
        return [{**self.space.centre, **own}] if within else []

    def _inside(self) -> Point | None:
        """Return the centre of the ranges or, if the conditions leave that out, a point that meets them."""
        supposed, (centre, *others) = self._supposed(), self.space.points(SAMPLES)
        for point in [centre, *reversed(others), *self._own_point()]:  # corners late
            with suppress(LoopcheckError):
                if not supposed.allowed(({**self._centre, **point},)):
                    continue
            return point
        return None

    def _over_ranges(self, quick: bool) -> Trial:
        """Decide that the two are equal at every point of the ranges."""
        found = gathered(partial(self._decide, case) for case in self.space.cases)
        if found.empty:
            raise EmptyError("no point meets the claim's conditions", "Widen the ranges", self.scope.place)
        if quick:
            return Trial(found.holds, self._stated, "")
        inside, local = replace(self, anchor=self._inside()), None
        with suppress(UndecidedError, LoopcheckError):
            local = inside._in_regime() if inside.anchor else None
        wrong = local if local and not local.passes else None
        proved = self.space.spans or not found.holds or (local and not wrong and local.evidence == "proved")
        trial = Trial(
            found.holds,
            self._stated,
            "the same throughout",
            evidence="proved" if proved else "computed",
            fixed=self.scope.held(self.space.names, exact=True),
            notes=(*found.notes, *self.scope.setting(self.space)),
            formulas=local.formulas if local and local.passes == found.holds else (),
        )
        if found.holds and not wrong:
            return trial
        if found.holds:  # but a parameter that it names must be right at any value
            with suppress(UndecidedError, LoopcheckError):
                if not (named := replace(inside, only_named=True)._in_regime()).passes:
                    return named
            return replace(
                trial, notes=(*trial.notes, "It needs the other parameters at their present values.")
            )
        (ours, theirs), (point,) = apart(*found.sides), found.probe
        place = point_text(point, self.scope.names)
        return replace(
            trial,
            computed=f"the model gives {ours} where the formula gives {theirs}, at {place}",
            counterexample={**self.scope.fixed, **self._centre, **point},
            loose=() if found.firm else self.scope.outcomes(self.of),
            hints=wrong.hints if wrong else (),
        )

    def _decide(self, case: Point) -> Decision:
        """Decide one listed case. A name that it is differentiated by ranges a little, and is then held.

        So does each listed name under `interior`, as the regime that is supposed is not each case's own.
        """
        scope, region, varied = self.scope, self.region, self.space.varied
        case = {**case, **{name: value for name, value in self._centre.items() if name in self.at}}
        spans, held = dict(self.space.spans), {n: number(v) for n, v in self.at.items() if n not in case}
        by = [name for name in self.by if name not in spans and scope.takes(name)]
        if Region(scope, replace(self.space, cases=[case])).variables([sympy.Symbol(name) for name in by]):
            raise UndecidedError("it is differentiated by a formula of what ranges")
        listed = [name for name, values in varied.items() if region.interior and all(map(is_number, values))]
        for name in (*by, *(name for name in listed if not self._regime().shapes(name))):
            value = scope.number(sympy.Symbol(name), {**self._centre, **case})
            width = float(f"{abs(value) * NEARBY or 1e-6:.1g}")
            spans[name], held[name] = (value and value - width, value + width), number(value)
        moving = {name for name in (*self.space.spans, *varied) if scope.own(name) is not None}
        usual = {name: value for name, value in self._centre.items() if name not in moving}
        slopes = _Slopes(
            scope,
            replace(self.space, spans=spans, cases=[{n: v for n, v in case.items() if n not in spans}]),
            region.provided,
            region.interior,
            globally=region.globally,
            by=self.by,
            held=held,
            home={name: scope.number(sympy.Symbol(name), usual) for name in by},
        )
        return Proof(slopes, self._equation).decide()

    def _ties(self, regime: _Regime) -> Condition:
        """Return the condition that a name which was set, to differentiate by it, is still its formula."""
        unset = replace(regime, space=Space({}, [self._centre]), provided=())
        return every(
            some(
                each.where & compare(variable(name), "=", each.value)
                for each in unset.plain(sympy.Symbol(name))
            )
            for name in regime.case
            if name in regime.values_at and name not in self._centre
        )

    @cached_property
    def _unmoved(self) -> set[str]:
        """The names that a small move leaves alone: those under `at`, and formulas of others."""
        given = {**self.scope.fixed, **self._centre}
        return {*self.at, *(n for each in self.scope.variants.values() for n in each.derived(given))}

    def _borders(self, regime: _Regime) -> list[Ratio]:
        """Return what is 0 on each border of the regime, whether or not the claim's values lie on it."""
        ways = regime.ways([self.of, self.printed])
        with suppress(UndecidedError):  # a tie with another regime is a border too
            ways = [*ways, *self._regime(globally=True).ways([self.of, self.printed])]
        atoms = (atom for where, _, _ in self._both(ways) for atom in where.atoms)
        return [each.polynomial for each in atoms if each.variables <= regime.values_at.keys()]

    def _beside(self, regime: _Regime) -> list[Trial]:
        """Compare the two on each side of the borders at the values, off as many as the conditions allow."""
        signs = {each: regime.guide.sign(each) for each in self._borders(regime)}
        borders, found = [each for each in signs if signs[each] == NIL], dict[tuple[int, ...], Trial]()
        start = {n: v for n, v in self._parameters(regime.values_at).items() if n not in self._unmoved}
        for point in _nearby(start, [CLOSE] * 3) if borders else ():
            there = replace(self, nudged=_short_of_borders(regime.values_at, point, signs))
            with suppress(UndecidedError, LoopcheckError):
                side = tuple(map((other := there._regime()).guide.sign, borders))
                if set(side) != {NIL} and side not in found:
                    found[side] = there._compared(other)
        fewest = min((side.count(NIL) for side in found), default=0)
        return [trial for side, trial in found.items() if side.count(NIL) == fewest]

    def _in_regime(self) -> Trial:
        """Compare the two at the claim's values. On a border, any regime that meets there may be meant."""
        regime = self._regime()
        own, beside = self._compared(regime), self._beside(regime)
        if own.loose or not beside:
            return own
        best = next((each for each in beside if each.passes), beside[0])
        alike = own.passes == best.passes and (not own.passes or own.formulas == best.formulas)
        return own if alike else best

    def _compared(self, regime: _Regime) -> Trial:
        """Compare the two as formulas, in one regime."""
        sides, guide = self._both(self._smooth(regime)), regime.guide
        if not guide.possible(supposed := regime.supposed & self._ties(regime)):
            raise InputError(*UNMET, self.scope.place)
        if (here := next((each for each in sides if guide.possible(each[0])), None)) is None:
            raise UndecidedError("a formula is undefined at the claim's values")
        proved = all(
            regime.algebra(name.partition(".")[0]).proved
            for name in self.scope.outcomes(self.of, self.printed)
        )
        shown = expression(
            here[1], lambda factor: factor.variables <= guide.point.keys() and guide.sign(factor) == NEGATIVE
        )
        trial = Trial(
            True,
            self._stated,
            "the same formula",
            evidence="proved" if proved else "sampled",
            fixed={
                n: v
                for n, v in self.scope.held((), exact=True).items()
                if n not in regime.values_at or n in self.at
            },
            loose=self._loose(),
            notes=(
                *(() if self.space.names else self._set(here[0], guide)),
                *([] if proved else ["No proof was had, as the answer is only searched."]),
            ),
            formulas=(self._subject, expression(here[2]) if self.at else self.printed, shown),
        )
        if trial.loose and not self.by and (firm := self._fails_in_all()):
            return firm
        different = [(where & supposed, true, printed) for where, true, printed in sides if true != printed]
        for where, true, printed in different:
            if (point := self._miss(regime, where, true, printed)) is not None:
                return self._refuted(trial, regime, (true, printed), point)
        if all(itertools.starmap(self._equal, different)):
            return trial
        return replace(trial, computed="the same value at every sampled point", evidence="sampled")

    def _equal(self, where: Condition, true: Ratio, printed: Ratio) -> bool:
        """Say whether two formulas that are not written alike are proved equal all the same."""
        with suppress(UndecidedError):
            return Decider().example(where & compare(true, "!=", printed)) is None
        return False

    def _fails_in_all(self) -> Trial | None:
        """Return the failure at the claim's values, if the formula fits none of their equilibria."""
        with suppress(UndecidedError):
            found = Proof(Region(self.scope, Space({}, [self._centre])), self._equation).decide()
            if not found.holds and found.firm:
                ours, theirs = apart(*found.sides)
                computed = f"no equilibrium gives its {theirs}; one gives {ours}"
                return Trial(
                    False,
                    self._stated,
                    computed,
                    evidence="proved",
                    counterexample={**self.scope.fixed, **self._centre},
                )
        return None

    def _loose(self) -> tuple[str, ...]:
        """Name the outcomes in `of`, if it has several values at the claim's point."""
        region, solved = Region(self.scope, Space({}, [self._centre])), self.scope.solved(self.of)
        try:
            values = {each.value for each in region.plain(self.of)}
        except UndecidedError:
            numeric = [name for name, _, own in solved if not region.is_symbol(own, name.partition(".")[0])]
            return self.scope.loose([sympy.Symbol(name) for name in numeric], [self._centre])
        several = len(values) > 1 or any(name.startswith("~") for each in values for name in each.variables)
        return tuple(name for name, variant, _ in solved if several and not variant.solver.is_identity)

    def _set(self, local: Condition, guide: Guide) -> tuple[str, ...]:
        """Say where the regime is the equilibrium."""
        if local == TRUE:
            return ()
        said, where = "This is the regime of the claim's values, which needs", local
        with suppress(UndecidedError, StopIteration):
            ways = self._regime(globally=True).ways([self.of, self.printed])
            where = next(each for each, _, _ in self._both(ways) if guide.possible(each))
            said = "This regime is the equilibrium wherever"
        with suppress(UndecidedError):
            where = Decider(TRUE, Budget(200_000)).simplified(where)
        words = condition_text(where)
        words = (
            words
            if len(words) <= MAX_TEXT
            else f"{len(where.conjuncts)} conditions hold; --closed-form lists them"
        )
        return (f"{said} {words}.",) if where != TRUE else ()

    def _miss(
        self, regime: _Regime, where: Condition, true: Ratio, printed: Ratio
    ) -> dict[str, float] | None:
        """Return a point of the regime at which the two differ, near the claim's values if there is one."""
        names = sorted({*where.variables, *true.variables, *printed.variables})
        start = {
            name: regime.values_at.get(name, round(0.3 + 0.37 * at % 0.6, 2)) for at, name in enumerate(names)
        }

        def far() -> Iterator[dict[str, float]]:
            with suppress(UndecidedError):
                found = Decider().rounded(where & compare(true, "!=", printed), names, start)
                yield from [start | {name: float(each) for name, each in found.items()}] if found else []

        def differ(point: Mapping[str, float]) -> bool:
            guide = guide_at(point)
            return guide.possible(where) and guide.sign(true - printed) != NIL

        tried = itertools.chain(_nearby(start, (0.2, NEARBY)), far())
        confirmed = (each for each in tried if differ(each) and self._stands(regime, each))
        closest = filter(differ, _nearby(start, [CLOSE]))  # so close that the regime is still played
        return next(itertools.chain(confirmed, closest), None)

    def _stands(self, regime: _Regime, point: Mapping[str, float]) -> bool:
        """Say whether the regime's formula is still the model's value at a point."""
        moved = {name: value for name, value in point.items() if value != regime.values_at.get(name, value)}
        if not moved or all(each.solver.is_identity for each in self.scope.variants.values()):
            return True
        if self._parameters(moved) != moved:
            return False
        there = {**regime.case, **moved}
        values = guide_at({**regime.values_at, **moved}).point
        with suppress(LoopcheckError):
            ours = self.scope.defined(self.of, there)
            theirs = (float(way.values[self.of].ball(values)) for way in regime.ways([self.of, self.printed]))
            return any(abs(ours - each) <= 100 * self.scope.error(self.of, there) for each in theirs)
        return False

    def _refuted(
        self, trial: Trial, regime: _Regime, sides: tuple[Ratio, Ratio], point: dict[str, float]
    ) -> Trial:
        true, printed = sides
        values = guide_at(point).point
        ours, theirs = apart(float(true.ball(values)), float(printed.ball(values)))
        own = text(trial.formulas[-1]) if len(text(trial.formulas[-1])) <= MAX_TEXT else "another formula"
        moved = {name for name, value in point.items() if value != regime.values_at.get(name, value)}
        value = f", which is {ours}" if true.rational is None else ""
        at = {name: number(value) for name, value in self.at.items()}

        def fits(changed: sympy.Expr) -> bool:
            with suppress(UndecidedError, ZeroDivisionError):
                return any(each.value.put(at) == true for each in regime.plain(changed))
            return False

        hints = (formula_hint(self.printed, fits), ONLY_HERE if moved else None)
        shown = {
            name: value for name, value in point.items() if name in moved | true.variables | printed.variables
        }
        return replace(
            trial,
            passes=False,
            computed=f"the model gives {own}{value} where the printed formula is {theirs}",
            evidence=trial.evidence if trial.evidence == "proved" else "computed",
            counterexample={**self.scope.fixed, **self._centre, **shown},
            hints=tuple(filter(None, hints)),
        )

    def _value(self, point: Point, by: Sequence[str]) -> tuple[float, float]:
        """Return the model's value and its error, with each derivative by central differences."""
        if not by:
            return self.scope.defined(self.of, point), self.scope.error(self.of, point)
        here = self.scope.number(sympy.Symbol(by[0]), point)
        step, slopes, bends, noise = STEP * (abs(here) or 1), [], [], 0.0
        middle, _ = self._value(point, by[1:])
        for width in (step, 2 * step):
            (up, above), (down, below) = (
                self._value({**point, by[0]: here + way * width}, by[1:]) for way in (1, -1)
            )
            slopes.append((up - down) / (2 * width))
            bends.append((up + down - 2 * middle) / width)
            noise += (above + below) / width
        kink = abs(2 * bends[0] - bends[1])  # how far the slopes on the two sides of the point differ
        return slopes[0], abs(slopes[0] - slopes[1]) + kink + noise

    def _sampled_points(self) -> list[Point]:
        """Return points over the claim's ranges or, if it has none, with each parameter moved a little."""
        centre, named = {**self._centre, **self.at}, names_in(self.printed)
        if self.space.names:
            sampler = Sampler(replace(self.region, interior=frozenset()), self._equation)
            points = [*self.space.points(SAMPLES), *(self._own_point() if self.region.interior else ())]
            return [{**centre, **each} for each in points if sampler.allowed((each,))]
        names, start = parameters_of(self.scope.variants.values()), {}
        for name in dict.fromkeys([*(name for name in named if "." not in name), *names]):
            with suppress(InputError):
                free = (name in named or name not in self.scope.fixed) and name not in self._unmoved
                if free and is_number(value := self.scope.lookup(name, centre)):
                    start[name] = value
        return [
            {
                **centre,
                **{name: value for name, value in each.items() if name in named or value != start[name]},
            }
            for each in _nearby(start, [NEARBY])
        ]

    def _agrees(self, point: Point) -> bool:
        (true, error), printed = self._value(point, self.by), self.scope.number(self.printed, point)
        return abs(true - printed) <= 10 * (error + self.scope.error(self.printed, point))

    def _crosses(self, miss: Point, points: Sequence[Point]) -> bool:
        """Say whether a miss near the claim's values may lie across a border.

        A formula that is wrong in their regime is also wrong on the other side, closer by, and wherever
        all the values move together.
        """
        centre, supposed = points[0], self._supposed()
        start = {n: self.scope.lookup(n, centre) for n, value in miss.items() if value != centre.get(n)}
        shares = {name: (miss[name] - value) / (abs(value) or 1) for name, value in start.items()}
        along = ({**miss, **{n: _moved(start[n], way * shares[n]) for n in start}} for way in (-1, 0.1))
        for point in [*along, *points[-(SAMPLES // 4) :]]:
            with suppress(InputError, SolveError):
                if self._agrees(point) and supposed.allowed((point,)):
                    return True
        return False

    def _sample(self, why: str) -> Trial:
        formulas, tried, points = [self.of, self.printed], list[Point](), self._sampled_points()
        beyond: tuple[str, ...] = ()
        supposed = self._supposed()
        if not (self.space.names or supposed.allowed((points[0],))):
            raise InputError(*UNMET, self.scope.place)
        for point in points:
            try:
                agrees = self._agrees(point)
            except (InputError, SolveError):  # a small move may be no valid input, as of a count
                if self.space.names or not tried:
                    raise
                continue
            if not agrees and not supposed.allowed((point,)):
                continue
            if not agrees and tried and not self.space.names and self._crosses(point, points):
                beyond = beyond or (f"It fails at {point_text(point)}, which seems to be in another regime.",)
                continue
            tried += [] if point in tried else [point]
            if not agrees:
                ours, theirs = apart(self._value(point, self.by)[0], self.scope.number(self.printed, point))
                return Trial(
                    False,
                    self._stated,
                    f"the model gives {ours} where the formula gives {theirs} (sampled point {len(tried)})",
                    evidence="sampled",
                    counterexample={**self.scope.fixed, **point},
                    loose=self.scope.loose(formulas, [point]),
                    hints=(ONLY_HERE,) if len(tried) > 1 and not self.space.names else (),
                )
        if not tried:
            raise EmptyError(
                "no point that was tried meets the claim's conditions", "Widen the ranges", self.scope.place
            )
        how = "" if self.space.names else f", so each parameter was moved by up to {NEARBY:.0%}"
        return Trial(
            True,
            self._stated,
            f"the same value at {len(tried)} sampled points",
            evidence="sampled",
            fixed=self.scope.held(self.space.names) if self.space.names else self.scope.fixed,
            loose=self.scope.loose(formulas, tried, sampled=True),
            notes=(*self.scope.setting(self.space), f"No proof was had, as {why}{how}.", *beyond),
        )
