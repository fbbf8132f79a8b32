"""A claim's set in exact terms: what ranges, what is held, and the equilibria of its models there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from random import Random
from typing import Any

import sympy
from flint import fmpq

from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.ledger.ranges import Point, Space
from loopcheck.ledger.scope import Scope, stem_of
from loopcheck.ledger.statements import Comparison
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.algebra import (
    ZERO,
    OutOfBudgetError,
    Ratio,
    UndecidedError,
    number,
    variable,
    variables_of,
)
from loopcheck.symbolic.conditions import FALSE, TRUE, Condition, compare, every, some
from loopcheck.symbolic.decisions import Budget, Decider, Guide, Oracle, size_of
from loopcheck.symbolic.models import Algebra, Branch, Identities, Values
from loopcheck.symbolic.optimum import projection
from loopcheck.symbolic.piecewise import MAX_CASES, Case, algebraic, cases_of, combinations
from loopcheck.symbolic.printing import condition_text

STEPS = 30_000_000  # the budget of one check
SAMPLES = 48
Found = tuple[dict[str, Ratio], tuple[str, ...]]  # a point, and what to say of it


class UnconfirmedError(UndecidedError):
    def __init__(self) -> None:
        super().__init__("a point that meets the local conditions of 'interior' is in another regime")


@dataclass(frozen=True)
class Way:
    """Values of a claim's formulas that go together, wherever `where` holds for some `loose` variables."""

    where: Condition
    values: Mapping[sympy.Expr, Ratio]
    loose: tuple[str, ...] = ()

    @property
    def variables(self) -> frozenset[str]:
        return self.where.variables | variables_of(self.values.values())

    def put(self, values: Mapping[str, Ratio]) -> Way:
        return Way(
            self.where.put(values), {name: each.put(values) for name, each in self.values.items()}, self.loose
        )

    def meets(self, comparisons: Iterable[Comparison]) -> Condition:
        return every(
            compare(self.values[each.left], each.sign, self.values[each.right]) for each in comparisons
        )

    def renamed(self, mark: str) -> Way:
        """Return it with loose variables of its own."""
        return replace(
            self.put({n: variable(n + mark) for n in self.loose}), loose=tuple(n + mark for n in self.loose)
        )


def exactly(value: Any) -> Ratio:
    if not (is_number(value) and math.isfinite(value)):
        raise UndecidedError("one of its values is not a number")
    return number(value if isinstance(value, int) else float(value))


def guide_at(point: Point) -> Guide:
    """Return what decides a condition, which need not be algebraic, at a point of exact or plain numbers."""
    return Guide({name: (v if isinstance(v, Ratio) else exactly(v)).ball() for name, v in point.items()})


@dataclass(frozen=True, eq=False)
class Region:
    """The points of `space`, at which the `provided` comparisons hold. Algebra takes one case at a time.

    Attributes
    ----------
    interior
        The models that are supposed to be in the regime that they have at their own values.
    whole, pins
        A wider region, in which the regimes have been found once for many cases; and this one's values there.
    globally
        Whether a supposed regime is weighed against the others. If not, its local conditions stand for it.
    positive
        The models whose parameters are supposed positive. For those that range, `provided` says so too.
    """

    scope: Scope
    space: Space
    provided: Sequence[Comparison] = ()
    interior: frozenset[str] = frozenset()
    whole: Region | None = None
    pins: Mapping[str, Ratio] = field(default_factory=dict)
    globally: bool = False
    positive: frozenset[str] = frozenset()
    _ways: dict[tuple[sympy.Expr, ...], list[Way] | UndecidedError] = field(default_factory=dict, init=False)

    @cached_property
    def of_outcomes(self) -> list[Comparison]:
        """The comparisons that turn on the equilibrium. The `decider` holds the others."""
        return [each for each in self.provided if self.scope.solved(*each.formulas)]

    def internal(self, formulas: Sequence[sympy.Expr]) -> bool:
        """Say whether a claim on these formulas sets only the paper's own statements against each other."""
        return not (self.interior or self.of_outcomes or self.scope.solved(*formulas))

    @property
    def case(self) -> Point:
        return self.space.cases[0]

    @cached_property
    def point(self) -> Point:
        """A value for each name that the claim sets."""
        return {**self.scope.fixed, **self.space.centre}

    def point_of(self, model: str) -> Point:
        """Return the point whose regime a model has under `interior`: what ranges is as in its file."""
        variant = self.scope.variants[model]
        own = variant.solver.parameters if model in self.interior else {}
        usual = {name: own[name] for name in self.space.spans if own.get(name) is not None}
        return {**self.point, **{n: v for n, v in usual.items() if is_number(v) or n not in variant.needs}}

    @cached_property
    def _cases(self) -> list[Region]:
        return list(self.cases())

    def cases(self) -> Iterator[Region]:
        """Yield a region for each case. Many cases share the regimes of the range that holds them."""
        cases, varied, whole = self.space.cases, self.space.varied, None
        many = (len(cases) > 8 and len(varied) <= 4) or (self.interior and varied)
        if many and all(is_number(v) for each in varied.values() for v in each):
            spans = {name: (min(each), max(each)) for name, each in varied.items()}
            same = {name: value for name, value in cases[0].items() if name not in spans}
            wider = replace(self.space, spans={**self.space.spans, **spans}, cases=[same])
            whole = replace(self, space=wider, provided=(), whole=None, pins={})
        for case in cases:
            pins = {name: exactly(case[name]) for name in varied} if whole else {}
            yield replace(self, space=replace(self.space, cases=[case]), whole=whole, pins=pins)

    def pinned(self, point: Mapping[str, Ratio]) -> Region:
        """Return one of its points as a region."""
        pins = {name: point[name] for name in self.space.spans}
        return Region(
            self.scope, Space({}, [self.located(pins)]), (), self.interior, self, pins, self.globally
        )

    def at(self, point: Point) -> Region:
        """Return the region of one point, which is given in plain numbers."""
        if len(self.space.cases) > 1:
            return next(each for each in self._cases if each.case.items() <= point.items()).at(point)
        pins = {name: exactly(point[name]) for name in self.space.spans}
        return Region(self.scope, Space({}, [point]), self.provided, self.interior, self, pins, self.globally)

    def numbers(self, formulas: Sequence[sympy.Expr]) -> list[float]:
        """Return the values of some formulas in one equilibrium, of a region that is one point."""
        for way in self.ways(formulas):
            if (point := self.decider.example(way.where)) is not None:
                point = dict.fromkeys(way.loose, ZERO) | point
                return [float(way.values[each].put(point)) for each in formulas]
        raise UndecidedError("there is no equilibrium")

    def is_symbol(self, name: str, model: str | None = None) -> bool:
        """Say whether a model has a formula, or a variable, of this name without being solved."""
        for each in [model] if model else self.scope.variants:
            with suppress(UndecidedError):
                if isinstance(self.algebra(each), Identities):
                    return bool(self.algebra(each).parameter(name, {}, Guide({})))
        return False

    def plain(self, formula: sympy.Expr) -> list[Case]:
        """Return a formula of parameters, or of outcomes that have one value."""
        return [Case(each.where, each.values[formula]) for each in self.ways([formula])]

    def located(self, point: Mapping[str, Ratio]) -> dict[str, object]:
        """Return a point in plain numbers, with the case."""
        plain = {name: float(each) for name, each in point.items() if not name.startswith("~")}
        ranged = {name: plain.pop(name, self.point[name]) for name in self.space.spans}
        return {
            **self.case,
            **{n: int(v) if v == int(v) and abs(v) < 1e15 else v for n, v in (ranged | plain).items()},
        }

    def algebra(self, model: str) -> Algebra:
        variant = self.scope.variants[model]
        try:
            return variant.solver.algebra(variant.changes(self.point_of(model)))
        except InputError as error:
            raise UndecidedError(error.cause) from None

    def stands_for(self, name: str, value: object, model: str | None = None) -> Ratio:
        """Return the variable or the number for one of the claim's own names, or for a model's parameter."""
        ranged = next(
            (each for each in (name, stem_of(name)) if each in self.space.spans or each in self.point), None
        )
        if model is not None and self.scope.variants[model].keeps(name):
            ranged = None
        return variable(ranged) if ranged in self.space.spans else exactly(value)

    def values(self, model: str) -> dict[str, Ratio]:
        """Return what each parameter of a model stands for."""
        variant, algebra, found = self.scope.variants[model], self.algebra(model), {}

        def known(name: str) -> list[Case]:
            if name in self.point:
                return [Case(TRUE, self.stands_for(name, self.point[name]))]
            return [Case(TRUE, self.stands_for(name, variant.solver.parameters[name], model))]

        for name, value in algebra.parameters.items():
            if (formula := variant.follows.get(name, variant.follows.get(stem_of(name)))) is None:
                found[name] = self.stands_for(name, value, model)
            elif len(cases := cases_of(formula, known, self.box)) == 1 and self.box.certain(cases[0].where):
                found[name] = cases[0].value
            else:
                raise UndecidedError(f"the formula for {name} has a kink or a pole")
            if stem_of(name) in algebra.structural and found[name].variables:
                found[name] = self.structural(name, value)
        given = (name for name in variant.symbols if is_number(self.point.get(name)))
        return found | {name: self.stands_for(name, self.point[name]) for name in given if name not in found}

    def structural(self, name: str, value: float) -> Ratio:
        raise UndecidedError(f"{name} changes the shape of the model")

    def _parameter(self, name: str, oracle: Oracle) -> Sequence[Case]:
        """Return a name that needs no solving."""
        model, _, own = name.rpartition(".") if "." in stem_of(name) else ("", "", name)
        if not model and (name in self.space.spans or is_number(self.point.get(name))):
            return [Case(TRUE, self.stands_for(name, self.point[name]))]
        if not model and (base := self.scope.base(name)) is not None:
            return [Case(TRUE, self.stands_for(name, base, self.scope.takers(name)[0]))]
        if not (models := [model] if model else self.scope.takers(name)):
            raise UndecidedError(f"{name} has no value")
        found = [self.algebra(each).parameter(own, self.values(each), oracle) for each in models]
        if any(each != found[0] for each in found):
            raise UndecidedError(f"{name} differs between the models")
        return found[0]

    @cached_property
    def box(self) -> Decider:
        """The decider of the ranges alone."""
        ends = (
            compare(variable(name), relation, exactly(end))
            for name in self.space.spans
            for relation, end in self.space.ends(name)
        )
        points = self.space.points(SAMPLES) if self.space.spans else []
        own = {name: self.scope.own(name) for name in self.space.spans}
        points = [own, *points] if points and all(map(is_number, own.values())) else points
        points += self._far_points(own) if points and points[0] is own else []
        samples = [{name: exactly(each[name]).fraction for name in self.space.spans} for each in points]
        return Decider(every(ends), Budget(STEPS), samples)

    def _far_points(self, own: Point) -> list[Point]:
        """Return seeded points up to 30 times off the files' values, in the ranges that have no end."""
        random, endless = Random(0), [name for name in self.space.spans if len(self.space.ends(name)) < 2]
        return [
            {
                **own,
                **{name: float(f"{(own[name] or 1) * 30 ** random.uniform(-1, 1):.2g}") for name in moved},
            }
            for count in range(4 * SAMPLES if endless else 0)
            for moved in [random.sample(endless, min(1 + count % 4 * count % 7, len(endless)))]
        ]

    @cached_property
    def decider(self) -> Decider:
        """The decider of the ranges and the comparisons of parameters."""
        found, meaning = self.box, partial(self._parameter, oracle=self.box)
        for each in (each for each in self.provided if each not in self.of_outcomes):
            ways = combinations((cases_of(side, meaning, self.box) for side in each.formulas), self.box)
            found = found.within(
                some(where & compare(left, each.sign, right) for where, (left, right) in ways)
            )
        return replace(found, samples=[each for each in found.samples if _meets(found.given, each)])

    def beside(self, name: str, side: int) -> Condition:
        """Return the condition that the region goes on, just above or below a point."""
        return self.decider.reduced(
            every(each.beside(name, side) for each in self.decider.given.conjuncts if name in each.variables)
        )

    def regime(
        self, model: str, names: Sequence[str], values: Values, point: Point, *, whole: bool = False
    ) -> Branch:
        """Return the regime that a model is in where its variables have some values. Claims share it."""
        algebra = self.algebra(model)
        key = id(algebra), tuple(names), tuple(values.items()), tuple(point.items()), whole
        derive = partial(algebra.regime, names, values, guide_at(point), whole=whole)
        return self.scope.variants[model].solver.once(("regime", key), derive)

    def _own_regime(self, model: str, names: Sequence[str]) -> Branch:
        """Return the regime that `interior` means. In the file, a ranging family's members may differ."""
        values, parameters = self.values(model), self.algebra(model).parameters
        point = {
            name: v for name, v in self.point_of(model).items() if name in self.space.spans and is_number(v)
        }
        members = {name: each for name, each in values.items() if each.variables - point.keys()}
        point |= {name: parameters[name] for name in members}
        own = self.regime(model, names, values | {name: variable(name) for name in members}, point)
        where = TRUE if own.partial else guide_at(point).strict(own.where)
        try:
            found = {name: each.put(members) for name, each in own.values.items()}
            return own._replace(where=where.put(members), values=found)
        except ZeroDivisionError:
            raise UndecidedError("its regime has no formula where a family's members are equal") from None

    def branches(self, model: str, names: Sequence[str]) -> Sequence[Branch]:
        """Return a model's equilibria."""
        if model not in self.interior:
            return self.algebra(model).branches(names, self.values(model), self.decider)
        own = self._own_regime(model, names)
        if not (own.partial or self.globally):
            return [own]
        moves: Values = {}
        with suppress(UndecidedError):  # another regime may give these names the same formulas
            moves = self._own_regime(model, self.algebra(model).choices).values
        found = self.algebra(model).branches([*{**own.values, **moves}], self.values(model), self.decider)

        def played(branch: Branch) -> Branch:
            same = (compare(branch.values[name], "=", move) for name, move in moves.items())
            return branch._replace(where=every([branch.where, own.where, *same]))

        return [played(each) for each in found if own.values.items() <= each.values.items()]

    def ways(self, formulas: Sequence[sympy.Expr]) -> list[Way]:
        """Return the values of some formulas in each equilibrium, and on each side of their kinks."""
        if (key := tuple(dict.fromkeys(formulas))) not in self._ways:
            try:
                self._ways[key] = self._narrowed(key) if self.whole else self._derived(key)
            except UndecidedError as error:
                self._ways[key] = error
        if isinstance(found := self._ways[key], UndecidedError):
            raise found
        return found

    def solved(self, formulas: Sequence[sympy.Expr]) -> Condition:
        """Return the condition that there is an equilibrium in which the formulas are defined."""
        return some(projection(each.where, each.loose, self.decider) for each in Region.ways(self, formulas))

    def _narrowed(self, formulas: Sequence[sympy.Expr]) -> list[Way]:
        assert self.whole is not None
        try:
            wider = self.whole.ways(formulas)
            oracle = self.decider if self.space.spans or not self.interior else Guide({})
            return [each.put(self.pins) for each in wider if oracle.possible(each.where.put(self.pins))]
        except (UndecidedError, ZeroDivisionError):
            if self.interior:
                raise UndecidedError("its regime has no formula at one of its points") from None
            return self._derived(formulas)

    def _derived(self, formulas: Sequence[sympy.Expr]) -> list[Way]:
        wanted: dict[str, list[str]] = {model: [] for model in sorted(self.interior)}
        for name, _, own in self.scope.solved(*formulas):
            wanted.setdefault(name.partition(".")[0], []).append(own)
        oracle, joint = self.decider, [Branch(TRUE, {})]
        for model, names in wanted.items():
            pairs = itertools.product(joint, (_owned(each, model) for each in self.branches(model, names)))
            both = (Branch(a.where & b.where, {**a.values, **b.values}, a.loose + b.loose) for a, b in pairs)
            joint = [each for each in both if len(joint) == 1 or oracle.possible(each.where)]
            if len(joint) > MAX_CASES:
                raise OutOfBudgetError
        found = []
        for branch in joint:
            meaning = partial(self._meaning, branch.values)
            for where, values in combinations((cases_of(each, meaning, oracle) for each in formulas), oracle):
                found.append(
                    Way(branch.where & where, dict(zip(formulas, values, strict=True)), branch.loose)
                )
        return [each for each in found if each.where != FALSE]

    def _meaning(self, solved: Mapping[str, Ratio], name: str) -> Sequence[Case]:
        return [Case(TRUE, solved[name])] if name in solved else self._parameter(name, self.decider)

    def negative(self, factor: Ratio) -> bool:
        """Say whether a factor is negative at the first sample, and so reads better turned round."""
        point = self.decider.samples[0] if self.decider.samples else {}
        return factor.variables <= point.keys() and bool(factor.at(point) < 0)

    def variables(self, formulas: Sequence[sympy.Expr]) -> set[str]:
        """Name the variables on which some formulas, or their regimes, depend."""
        return set().union(*(way.variables for way in self.ways(formulas)))

    def require_values(self, ways: Sequence[Way]) -> None:
        """Raise for a parameter that neither has a value nor ranges."""
        for way in ways:
            if stray := sorted(way.variables - {*self.space.spans, *way.loose}):
                remedy = "Give it one under 'with', or a range under 'over'"
                raise InputError(f"{stray[0]} has no value", remedy, self.scope.place)

    def inhabited(self, condition: Condition, *, confirm: bool = True) -> bool:
        """Say whether some point meets a condition."""
        if (found := self.decider.example(condition)) is None or not (confirm and self.interior):
            return found is not None
        samples = ({n: number(v) for n, v in each.items()} for each in self.decider.samples)
        start = {name: exactly(self.point[name]) for name in self.space.spans}
        meeting = itertools.islice((each for each in samples if guide_at(each).possible(condition)), 4)
        if any(map(self.confirmed, itertools.chain(meeting, [start | found]))):
            return True
        if self.space.spans:
            raise UnconfirmedError
        return False

    def trouble(self, point: Mapping[str, Ratio]) -> str:
        """Say why a point has nothing to test."""
        for variant in self.scope.variants.values():
            try:
                variant.solver.result(self.scope.changes(variant, self.located(point)))
            except LoopcheckError as error:
                return str(error).split(": ", 1)[-1] if isinstance(error, SolveError) else str(error)
        return "a formula of the claim is undefined there."

    @cached_property
    def _signs(self) -> dict[str, list[tuple[Condition, Ratio]]]:
        """Each regime's value of the demands, profits and so on that are positive in the files."""
        found = {}
        for model, variant in self.scope.variants.items():
            with suppress(LoopcheckError, UndecidedError):
                outcomes = self.algebra(model).meaningful
                own = variant.solver.result(self.scope.changes(variant, self.case)).outcomes
                for name in (name for name in outcomes if own.get(name, 0) > 0):  # type: ignore[operator]
                    branches = self.branches(model, [name])
                    if all(not each.loose and algebraic(each.values[name]) for each in branches):
                        found[f"{model}.{name}"] = [(each.where, each.values[name]) for each in branches]
        return found

    def _has_sign(self, name: str, relation: str) -> Condition:
        return self.decider.reduced(
            some(where & compare(value, relation) for where, value in self._signs[name])
        )

    def counterexample(self, condition: Condition, more: Collection[str] = ()) -> Found | None:
        """Return a believable point: round, near the file's values, and with demands positive if it can."""
        decider, names = self.decider, [*self.space.spans, *more]
        if decider.example(condition) is None:
            return None
        near = {name: value for name in self.space.spans if is_number(value := self.scope.own(name))}
        start = {name: exactly(near.get(name, self.point[name])) for name in self.space.spans}
        notes: tuple[str, ...] = ()
        wishes = [TRUE]
        if self.space.spans and not more:
            wishes[:0] = [every(self._has_sign(name, way) for name in self._signs) for way in (">", ">=")]
            negative = (
                name for name in self._signs if not decider.possible(condition & ~self._has_sign(name, "<"))
            )
            notes = tuple(
                f"It fails only where {self.scope.words(name)} is negative."
                for name in itertools.islice(negative, 1)
            )
        for wish in dict.fromkeys(wishes):
            with suppress(OutOfBudgetError):
                point = (
                    decider.rounded(condition & wish, names, near)
                    if decider.possible(condition & wish)
                    else None
                )
                if point is not None and self.confirmed(start | point):
                    return start | point, notes
        if self.space.spans:
            raise UnconfirmedError
        return None

    def confirmed(self, point: Mapping[str, Ratio]) -> bool:
        """Say whether each supposed regime is the equilibrium at a point, and not only a local peak."""
        place, guide = {**self.scope.fixed, **self.located(point)}, guide_at(point)
        for model in sorted(self.interior) if not self.globally else ():
            algebra = self.algebra(model)
            names = [sympy.Symbol(f"{model}.{name}") for name in (*algebra.meaningful, *algebra.choices)]
            for name in (each for each in names if self.scope.solved(each)):
                try:
                    theirs = [
                        float(e.value.ball(guide.point)) for e in self.plain(name) if guide.possible(e.where)
                    ]
                except UndecidedError:
                    continue
                try:
                    ours, error = self.scope.defined(name, place), self.scope.error(name, place)
                except LoopcheckError:
                    return False
                if not any(abs(ours - each) <= 100 * error + 1e-9 * abs(each) for each in theirs):
                    return False
        return True

    def hypothesis(self, formulas: Sequence[sympy.Expr]) -> tuple[str, ...]:
        """Say what `interior` comes to."""
        if not (self.interior and self.space.spans):
            return ()
        where = TRUE
        with suppress(UndecidedError):
            where = some(each.where for each in self.ways(formulas))
            if size_of(where) < 100:
                where = Decider(self.decider.given, Budget(300_000)).simplified(where)
        said = condition_text(where, self.negative) if where != TRUE and size_of(where) < 100 else ""
        return (f"Here 'interior' needs {said}.",) if 0 < len(said) <= 300 else ()

    def test(self) -> None:
        """Have each model solved another way at one point. A contradiction is our error, and raises."""
        for model in self.scope.variants:
            with suppress(UndecidedError):
                self.algebra(model).test()


def _meets(condition: Condition, point: Mapping[str, fmpq]) -> bool:
    plain = not any(each.polynomial.generators for each in condition.atoms)
    return plain and condition.holds_at(point)


def _owned(branch: Branch, model: str) -> Branch:
    """Give a branch's outcomes and loose variables the name of its model."""
    fresh = {name: variable(f"{name} of {model}") for name in branch.loose}
    values = {f"{model}.{name}": each.put(fresh) for name, each in branch.values.items()}
    return Branch(branch.where.put(fresh), values, tuple(f"{name} of {model}" for name in branch.loose))
