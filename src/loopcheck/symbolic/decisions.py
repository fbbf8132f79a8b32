"""Deciding conditions over the real numbers, with Z3.

Z3's method is that of Jovanović and de Moura, "Solving non-linear arithmetic", IJCAR 2012. Its work is
counted in its own steps and never in seconds, so that every machine gives up at the same place.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from random import Random
from typing import Protocol

import flint
import z3
from flint import arb, fmpq

from loopcheck.symbolic.algebra import (
    GENERATORS,
    PRECISION,
    ROOT,
    NotAlgebraicError,
    OutOfBudgetError,
    Ratio,
    UndecidedError,
    code_of,
    factors,
    number,
    real_roots,
    sqrt,
    variable,
)
from loopcheck.symbolic.conditions import (
    ANY_SIGN,
    FALSE,
    NEGATIVE,
    NIL,
    NOT_NIL,
    POSITIVE,
    RELATIONS,
    TRUE,
    Atom,
    Condition,
    Join,
    every,
    settled,
    sign,
    some,
)

Point = Mapping[str, Ratio]
GLANCE = 30_000  # Z3's steps, for a question that only saves work
EFFORT = 1_500_000  # and for one that decides
OVERHEAD = 500  # what a question costs before Z3 takes a step
MAX_TERMS = 2000  # in one question
# A step is counted alike however long its integers are. Above this degree in a variable, those of Z3's
# resultants soon grow until a step takes a thousand times as long, so such a question gets no long try.
MAX_DEGREE = 4
# Z3's speed turns on the order of the variables, so a hard question is put in several.
ORDERS = (0, 1, 4, 2)


@dataclass
class Budget:
    """The work that one derivation or one proof may do, in Z3's steps."""

    left: int = 20_000_000
    answers: dict[Condition, z3.ModelRef | None] = field(default_factory=dict)
    counted: int = 0
    _formulas: dict[Condition, z3.BoolRef] = field(default_factory=dict)
    _declared: set[str] = field(default_factory=set)

    @cached_property
    def context(self) -> z3.Context:
        """Its own, since Z3's choices depend on what a context has seen before."""
        return z3.Context()

    @cached_property
    def tactic(self) -> z3.Tactic:
        simplify = z3.With(z3.Tactic("simplify", self.context), elim_and=True, blast_distinct=True)
        return z3.Then(simplify, "tseitin-cnf-core", "nlsat", ctx=self.context)

    @cached_property
    def parser(self) -> z3.ParserContext:
        """One for all its questions, as setting a parser up takes longer than most of them."""
        return z3.ParserContext(self.context)

    def _parsed(self, assertion: str, names: Iterable[str]) -> z3.BoolRef:
        new = [name for name in names if name not in self._declared]
        self._declared.update(new)
        declared = "".join(f"(declare-const {code_of(name)} Real)" for name in new)
        return self.parser.from_string(f"{declared}(assert {assertion})")[0]

    def _stated(self, condition: Condition) -> z3.BoolRef:
        if condition not in self._formulas:
            if isinstance(condition, Atom):
                relation = "distinct" if condition.signs == NOT_NIL else RELATIONS[condition.signs]
                polynomial = condition.polynomial
                formula = self._parsed(f"({relation} {_polynomial(polynomial)} 0.0)", polynomial.degrees)
            else:
                assert isinstance(condition, Join)
                parts = (z3.Ast * len(condition.parts))(*(self._stated(each).ast for each in condition.parts))
                join = z3.Z3_mk_and if condition.conjunction else z3.Z3_mk_or
                formula = z3.BoolRef(join(self.context.ref(), len(parts), parts), self.context)
            self._formulas[condition] = formula
        return self._formulas[condition]

    def _root(self, name: str) -> z3.BoolRef:
        """Define a numbered root by its equation and an interval."""
        code, ball = code_of(name), variable(name).ball()
        equation = _polynomial(GENERATORS[name].arguments[0]).replace(code_of("root"), code)
        low, high = (_numeral(ball.mid().fmpq() + 2 * way * ball.rad().fmpq()) for way in (-1, 1))
        return self._parsed(f"(and (= {equation} 0.0) (<= {low} {code} {high}))", [name])

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfBudgetError

    def solve(self, condition: Condition, effort: int) -> z3.ModelRef | None:
        """Return Z3's example of a condition, or None if there is none; or raise `OutOfBudgetError`."""
        if condition in self.answers:
            return self.answers[condition]
        size = sum(len(each.polynomial.top) for each in condition.atoms)
        self.spend(OVERHEAD + 10 * size)
        if size > MAX_TERMS:
            raise OutOfBudgetError
        formulas = [self._stated(condition), *map(self._root, _roots_in(condition))]
        tries = [(GLANCE // 2, order) for order in ORDERS[:2]]
        steep = any(n > MAX_DEGREE for each in condition.atoms for n in each.polynomial.degrees.values())
        longer = (effort // 32,) if steep else (effort // 32, effort // 4)
        tries += [(steps, order) for steps in longer for order in ORDERS if effort > GLANCE]
        for steps, order in tries:
            solver = self.tactic.solver()
            solver.set(rlimit=steps, variable_ordering_strategy=order)
            solver.add(formulas)
            answer = solver.check()
            counted, self.counted = self.counted, solver.statistics().get_key_value("rlimit count")
            self.spend(self.counted - counted)
            if answer != z3.unknown:
                self.answers[condition] = solver.model() if answer == z3.sat else None
                return self.answers[condition]
        raise OutOfBudgetError


def _numeral(value: fmpq) -> str:
    size = f"(/ {abs(value.p)}.0 {value.q}.0)" if value.q != 1 else f"{abs(value.p)}.0"
    return size if value >= 0 else f"(- {size})"


@lru_cache(maxsize=20_000)
def _polynomial(polynomial: Ratio) -> str:
    terms = (
        " ".join([_numeral(coefficient), *(code_of(name) for name, n in powers.items() for _ in range(n))])
        for coefficient, powers in polynomial.terms()
    )
    return f"(+ 0.0 {' '.join(f'(* 1.0 {term})' for term in terms)})"


def _roots_in(condition: Condition) -> list[str]:
    names = sorted({name for atom in condition.atoms for name in atom.polynomial.generators})
    if any(GENERATORS[name].kind != ROOT for name in names):
        raise NotAlgebraicError
    return names


def _exactly(value: z3.ExprRef) -> Ratio:
    if isinstance(value, z3.RatNumRef):
        return number(value.as_fraction())
    unknown, near = variable("root"), value.approx(40).as_fraction()
    equation = sum((_exactly(c) * unknown**n for n, c in enumerate(value.poly())), number(0))
    roots = []
    for factor, _ in factors(equation)[1]:
        if len(parts := factor.coefficients("root")) == 3:
            c, b, a = parts
            if (square := b * b - 4 * a * c).fraction > 0:
                roots += [(sqrt(square) * way - b) / (2 * a) for way in (1, -1)]
        elif len(parts) > 3:
            roots += real_roots(factor, "root")
    return min(roots, key=lambda root: abs(float(root - number(near))))


class Oracle(Protocol):
    """What tells the algebra which cases to follow."""

    def possible(self, condition: Condition) -> bool:
        """Return False only if the case need not be followed."""

    def within(self, condition: Condition) -> Oracle:
        """Return one that supposes a condition too."""

    def reduced(self, condition: Condition) -> Condition:
        """Return a condition that says the same, and may be shorter."""

    def admits(self, name: str, value: Ratio) -> bool:
        """Return False if the case in which a variable has this value need not be followed."""


@dataclass(frozen=True)
class Decider:
    """Answers questions about the points that meet what is `given`. It looks at its `samples` first."""

    given: Condition = TRUE
    budget: Budget = field(default_factory=Budget)
    samples: Sequence[Mapping[str, fmpq]] = ()
    _signs: dict[Ratio, int] = field(default_factory=dict)

    def within(self, condition: Condition) -> Decider:
        """Suppose more, on the same budget."""
        return self if condition == TRUE else Decider(self.given & condition, self.budget, self.samples)

    def bearing_on(self, names: frozenset[str]) -> Condition:
        """Return the parts of what is given that bear on some variables."""
        left, taken = list(self.given.conjuncts), list[Condition]()
        while linked := [each for each in left if not each.variables.isdisjoint(names)]:
            names = names.union(*(each.variables for each in linked))
            left, taken = [each for each in left if each not in linked], taken + linked
        return every(taken)

    def _sampled(self, question: Condition) -> Mapping[str, fmpq] | None:
        """Return a sample that meets a condition, which spares Z3 a search."""
        if not self.samples or not question.variables <= self.samples[0].keys():
            return None
        if any(each.polynomial.generators for each in question.atoms):
            return None
        return next(filter(question.holds_at, self.samples), None)

    def possible(self, condition: Condition, effort: int = GLANCE) -> bool:
        """Return False if it is proved that no point meets the condition."""
        if (question := condition & self.bearing_on(condition.variables)) in (TRUE, FALSE):
            self.budget.spend(OVERHEAD // 10)
            return question == TRUE
        if self._sampled(question) is not None:
            return True
        try:
            return self.budget.solve(question, effort) is not None
        except OutOfBudgetError:
            self.budget.spend(0)
            return True

    def admits(self, name: str, value: Ratio) -> bool:
        return True

    def certain(self, condition: Condition) -> bool:
        """Return True if it is proved that every point meets the condition."""
        return not self.possible(~condition)

    def example(self, condition: Condition) -> dict[str, Ratio] | None:
        """Return a point that meets the condition, or None if none does; or raise `UndecidedError`."""
        if (whole := self.given & condition) in (TRUE, FALSE):
            return {} if whole == TRUE else None
        if (sample := self._sampled(whole)) is not None:
            return {name: number(each) for name, each in sample.items()}
        if (model := self.budget.solve(whole, EFFORT)) is None:
            return None
        constants = {name: z3.Real(code_of(name), self.budget.context) for name in sorted(whole.variables)}
        return {name: _exactly(model.eval(each, model_completion=True)) for name, each in constants.items()}

    def signs(self, polynomial: Ratio) -> int:
        """Return the signs that a polynomial may have, as far as is plain from those of its variables."""
        if polynomial not in self._signs:
            stated = (each for each in self.given.conjuncts if isinstance(each, Atom))
            found = next((each.signs for each in stated if each.polynomial == polynomial), ANY_SIGN)
            if len(polynomial.top) == 1 and len(polynomial.degrees) == 1:
                for one in (NEGATIVE, NIL, POSITIVE):
                    if found & one and not self.possible(Atom(polynomial, one)):
                        found -= one
            else:
                found &= self._by_terms(polynomial)
            self._signs[polynomial] = found
        return self._signs[polynomial]

    def _by_terms(self, polynomial: Ratio) -> int:
        sides, strict = set(), False
        for coefficient, powers in polynomial.terms():
            known = {name: self.signs(variable(name)) for name in powers}
            odd = [known[name] for name, count in powers.items() if count % 2]
            if any(each & NOT_NIL == NOT_NIL for each in odd):
                return ANY_SIGN
            sides.add((coefficient < 0) ^ sum(each & NEGATIVE for each in odd) % 2)
            strict |= not any(each & NIL for each in known.values())
        if len(sides) > 1:
            return ANY_SIGN
        return (NEGATIVE if sides.pop() else POSITIVE) | (0 if strict else NIL)

    def reduced(self, condition: Condition) -> Condition:
        """Leave out what plainly follows from what is given."""
        return condition.mapped(lambda atom: settled(atom, self.signs(atom.polynomial)))

    def simplified(self, condition: Condition) -> Condition:
        """Leave out each part that is proved to change nothing, given the others.

        The method is that of Dillig, Dillig and Aiken, "Small formulas for large programs", SAS 2010.
        """
        return self._pruned(self.reduced(condition), TRUE)

    def _pruned(self, condition: Condition, beside: Condition) -> Condition:
        if not isinstance(condition, Join):
            if not self.possible(beside & ~condition):
                return TRUE
            return condition if self.possible(beside & condition) else FALSE
        parts = sorted(condition.parts, key=size_of)
        for at in reversed(range(len(parts))):
            others = (each if condition.conjunction else ~each for each in (*parts[:at], *parts[at + 1 :]))
            around = every([beside, *others])
            if isinstance(parts[at], Join) and not self.possible(
                around & (~parts[at] if condition.conjunction else parts[at])
            ):
                parts[at] = TRUE if condition.conjunction else FALSE
            else:
                parts[at] = self._pruned(parts[at], around)
        return (every if condition.conjunction else some)(parts)

    def rounded(
        self, condition: Condition, names: Sequence[str], near: Mapping[str, float]
    ) -> dict[str, Ratio] | None:
        """Return an example of a condition in short numbers, and at the values in `near` where it can."""
        if (point := self.example(condition)) is None:
            return None
        whole, fixed = self.given & condition, {}
        for name in sorted((name for name in names if name in point), key=lambda name: name not in near):
            free = Decider(TRUE, self.budget)
            wished: list[float | Fraction] = [near[name]] if name in near else []
            tried: list[float | Fraction] = [*wished, *_shorter(float(point[name]))]
            for value in tried:
                rest = whole.put({name: number(value)})
                others = {other: each for other, each in point.items() if other != name}
                if rest.put(others) != TRUE:
                    if not free.possible(rest) or rest not in (TRUE, *self.budget.answers):
                        continue
                    others |= free.example(rest) or {}
                whole, point = rest, others
                fixed[name] = number(value)
                break
            else:
                fixed[name] = point.pop(name)
                whole = whole.put({name: fixed[name]}) if fixed[name].rational is not None else whole
        return point | fixed


def _shorter(value: float) -> Iterator[Fraction]:
    """Yield the decimals on both sides of a value, with ever more digits."""
    first = math.floor(math.log10(abs(value))) if value else 0
    for digits in range(12):
        unit = Fraction(10) ** (first - digits)
        sides = (unit * whole(Fraction(value) / unit) for whole in (math.floor, math.ceil))
        yield from sorted(set(sides), key=lambda each: abs(each - value))


def size_of(condition: Condition) -> int:
    """Count the terms that a condition has."""
    return sum(len(atom.polynomial.top) for atom in condition.atoms)


@dataclass(frozen=True)
class Guide:
    """Follows only what holds at one point, which is known to within some error. It proves nothing."""

    point: Mapping[str, arb]
    around: Sequence[Mapping[str, fmpq]] = ()  # points that its conditions should keep, if they can
    _signs: dict[Ratio, int] = field(default_factory=dict)

    @classmethod
    def near(cls, point: Mapping[str, tuple[str, float]]) -> Guide:
        """Make one from a decimal and its error for each variable."""
        with flint.ctx.workprec(PRECISION):
            return cls({name: arb(middle, error) for name, (middle, error) in point.items()})

    def sign(self, ratio: Ratio) -> int:
        """Return the sign at the point, which is `NIL` if the error leaves it open."""
        if ratio not in self._signs:
            value = ratio.ball(self.point)
            self._signs[ratio] = POSITIVE if value > 0 else NEGATIVE if value < 0 else NIL
        return self._signs[ratio]

    def negative(self, ratio: Ratio) -> bool:
        """Say whether a ratio is below 0 at the point. A printed factor then reads better negated."""
        return self.sign(ratio) == NEGATIVE

    def possible(self, condition: Condition) -> bool:
        if isinstance(condition, Join):
            return (all if condition.conjunction else any)(map(self.possible, condition.parts))
        assert isinstance(condition, Atom)
        return not condition.variables <= self.point.keys() or bool(
            self.sign(condition.polynomial) & condition.signs
        )

    def within(self, condition: Condition) -> Guide:
        return self

    def reduced(self, condition: Condition) -> Condition:
        return condition

    def admits(self, name: str, value: Ratio) -> bool:
        if not value.variables | {name} <= self.point.keys():
            return True
        return (ball := value.ball(self.point)).is_finite() and ball.overlaps(self.point[name])

    def atoms(self, condition: Condition) -> Iterable[Atom]:
        """Return atoms that hold at the point, and together imply a condition that holds there."""
        if isinstance(condition, Atom):
            if condition.signs == NOT_NIL and condition.variables <= self.point.keys():
                return [Atom(condition.polynomial, self.sign(condition.polynomial))]
            return [condition]
        assert isinstance(condition, Join)
        if condition.conjunction:
            return [atom for part in condition.parts for atom in self.atoms(part)]
        ways = [list(self.atoms(part)) for part in condition.parts if self.possible(part)]
        if not ways:
            raise UndecidedError("the numbers are not exact enough to tell what binds")
        return min(ways, key=self._narrowness)

    def strict(self, condition: Condition) -> Condition:
        """Leave out of a condition each border that the point is not on."""
        off = [each for each in condition.atoms if self.sign(each.polynomial) != NIL]
        squares = [Atom(each.polynomial, NOT_NIL) for each in off if each.signs == NIL]  # as in x^2 >= 0
        opened = condition.mapped(
            lambda atom: sign(atom.polynomial, atom.signs & NOT_NIL) if atom in off else atom
        )
        return every([opened, *squares])

    def _narrowness(self, atoms: Sequence[Atom]) -> tuple[int, ...]:
        whole = every(atoms)
        plain = (
            self.around
            and whole.variables <= self.around[0].keys()
            and not any(e.polynomial.generators for e in atoms)
        )
        lost = sum(not whole.holds_at(point) for point in self.around) if plain else len(self.around)
        return sum(each.signs == NIL for each in atoms), lost, size_of(whole)

    def spread(self, names: Sequence[str], given: Condition) -> Guide:
        """Return it with seeded points around its own, in these variables, that meet a condition."""
        random, centre = Random(0), {name: float(self.point[name]) for name in names}
        points = (
            {
                name: number(float(f"{value * 2 ** random.uniform(-width, width):.3g}")).fraction
                for name, value in centre.items()
            }
            for width in (0.3, 1, 3)
            for _ in range(40)
        )
        return Guide(self.point, [each for each in points if given.holds_at(each)])
