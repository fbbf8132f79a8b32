"""Conditions on real numbers: the signs of irreducible polynomials, joined by "and" and "or".

A condition holds no quotient and no square root. The sign of a product is written in the signs of its
factors, and that of ``a + b*sqrt(d)`` in those of a, b and ``a^2 - b^2*d``. A condition can also be taken
just beside a point, or far out. These are the virtual substitutions of Weispfenning, "Quantifier elimination
for real algebra: the quadratic case and beyond", AAECC 8 (1997).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from flint import fmpq

from loopcheck.symbolic.algebra import (
    EXP,
    GENERATORS,
    ONE,
    POWER,
    SQRT,
    ZERO,
    Ratio,
    factors,
    variable,
)

# A set of signs is a sum of these bits.
NEGATIVE, NIL, POSITIVE = 1, 2, 4
NOT_POSITIVE, NOT_NIL, NOT_NEGATIVE, ANY_SIGN = 3, 5, 6, 7
SIGNS = {"<": NEGATIVE, "=": NIL, ">": POSITIVE, "<=": NOT_POSITIVE, "!=": NOT_NIL, ">=": NOT_NEGATIVE}
RELATIONS = {signs: relation for relation, signs in SIGNS.items()}


def mirrored(signs: int) -> int:
    """Return the signs of the negated values."""
    return signs & NIL | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


class Condition:
    """An `Atom`, or a `Join` of conditions. Combine them with ``&``, ``|`` and ``~``."""

    def __and__(self, other: Condition) -> Condition:
        return every([self, other])

    def __or__(self, other: Condition) -> Condition:
        return some([self, other])

    def __invert__(self) -> Condition:
        return self._negation

    @cached_property
    def _negation(self) -> Condition:
        if isinstance(self, Join):
            return Join(not self.conjunction, tuple(~each for each in self.parts))
        assert isinstance(self, Atom)
        return Atom(self.polynomial, ANY_SIGN - self.signs)

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        if isinstance(self, Join):
            return tuple(dict.fromkeys(atom for each in self.parts for atom in each.atoms))
        assert isinstance(self, Atom)
        return (self,)

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(each.polynomial.variables for each in self.atoms))

    @property
    def conjuncts(self) -> tuple[Condition, ...]:
        return self.parts if isinstance(self, Join) and self.conjunction else (self,)

    @property
    def disjuncts(self) -> tuple[Condition, ...]:
        return self.parts if isinstance(self, Join) and not self.conjunction else (self,)

    def mapped(self, change: Callable[[Atom], Condition]) -> Condition:
        """Replace each atom."""
        return self._mapped(change, {})

    def _mapped(self, change: Callable[[Atom], Condition], done: dict[int, Condition]) -> Condition:
        if isinstance(self, Join):
            parts = []
            for each in self.parts:
                if id(each) not in done:  # a part may stand in many places
                    done[id(each)] = each._mapped(change, done)
                parts.append(changed := done[id(each)])
                if changed is (FALSE if self.conjunction else TRUE):
                    return changed
            if all(new is old for new, old in zip(parts, self.parts, strict=True)):
                return self
            return (every if self.conjunction else some)(parts)
        assert isinstance(self, Atom)
        return change(self)

    def put(self, values: Mapping[str, Ratio]) -> Condition:
        """Replace variables. The result has a meaning only where the values are defined."""
        done: dict[Ratio, Ratio] = {}

        def change(atom: Atom) -> Condition:
            if atom.polynomial.variables.isdisjoint(values):
                return atom
            if atom.polynomial not in done:
                done[atom.polynomial] = atom.polynomial.put(values)
            return sign(done[atom.polynomial], atom.signs)

        return self.mapped(change)

    def holds_at(self, point: Mapping[str, fmpq]) -> bool:
        """Say whether it holds at a rational point. It may hold no generator."""
        if isinstance(self, Join):
            return (all if self.conjunction else any)(each.holds_at(point) for each in self.parts)
        assert isinstance(self, Atom)
        value = self.polynomial.at(point)
        return bool(self.signs & (POSITIVE if value > 0 else NEGATIVE if value < 0 else NIL))

    def beside(self, name: str, side: int, point: Ratio | None = None) -> Condition:
        """Return the condition just above (`side` 1) or below (-1) a variable's present value, or `point`."""
        values = {} if point is None else {name: point}

        def near(polynomial: Ratio, signs: int) -> Condition:
            here = polynomial.put(values)
            if name not in polynomial.variables:
                return sign(here, signs)
            if (vanishes := sign(here, NIL)) == FALSE:
                return sign(here, signs)
            onwards = near(polynomial.derivative(name) * side, signs)
            if onwards in (TRUE, FALSE):
                return sign(here, signs | NIL if onwards == TRUE else signs & NOT_NIL)
            return sign(here, signs & NOT_NIL) | (vanishes & onwards)

        return self.mapped(lambda atom: near(atom.polynomial, atom.signs))

    def far(self, name: str, side: int) -> Condition:
        """Return the condition for all large enough (`side` 1) or small enough (-1) values of a variable."""
        inverse = f"1/{name}"
        return self.put({name: ONE / variable(inverse)}).beside(inverse, side, ZERO)


@dataclass(frozen=True)
class Atom(Condition):
    """An irreducible polynomial has one of these signs."""

    polynomial: Ratio
    signs: int

    @cached_property
    def _hash(self) -> int:
        return hash((self.polynomial, self.signs))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"{self.polynomial} {RELATIONS[self.signs]} 0"


@dataclass(frozen=True)
class Join(Condition):
    """All of the parts, if it is a `conjunction`, and else one of them at least."""

    conjunction: bool
    parts: tuple[Condition, ...]

    @cached_property
    def _hash(self) -> int:
        return hash((self.conjunction, self.parts))

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        if not self.parts:
            return str(self.conjunction)
        return f"({(' and ' if self.conjunction else ' or ').join(map(repr, self.parts))})"


TRUE: Condition = Join(True, ())
FALSE: Condition = Join(False, ())


def _atom(polynomial: Ratio, signs: int) -> Condition:
    return FALSE if not signs else TRUE if signs == ANY_SIGN else Atom(polynomial, signs)


def settled(atom: Atom, known: int) -> Condition:
    """Return true or false if the `known` signs of its polynomial decide an atom, and else the atom."""
    return FALSE if not known & atom.signs else TRUE if known & atom.signs == known else atom


def every(parts: Iterable[Condition]) -> Condition:
    """Join by "and". What one part says of a polynomial is used in the others."""
    known: dict[Ratio, int] = {}
    rest: dict[Condition, None] = {}
    for part in (each for whole in parts for each in whole.conjuncts):
        if isinstance(part, Atom):
            known[part.polynomial] = known.get(part.polynomial, ANY_SIGN) & part.signs
            if not known[part.polynomial]:
                return FALSE
        elif part == FALSE:
            return FALSE
        else:
            rest[part] = None
    atoms = [Atom(polynomial, signs) for polynomial, signs in known.items()]

    def use(atom: Atom) -> Condition:
        return settled(atom, known.get(atom.polynomial, ANY_SIGN))

    touched = {
        part: part.mapped(use)
        for part in rest
        if any(use(atom) is not atom for atom in part.atoms if atom.polynomial in known)
    }
    if touched:
        return every([*atoms, *(touched.get(part, part) for part in rest)])
    found = (*atoms, *rest)
    return Join(True, found) if len(found) > 1 else found[0] if found else TRUE


def some(parts: Iterable[Condition]) -> Condition:
    """Join by "or". What all parts share is written once."""
    found: dict[Ratio | Condition, Condition] = {}
    for part in (each for whole in parts for each in whole.disjuncts):
        key = part.polynomial if isinstance(part, Atom) else part
        if isinstance(part, Atom) and isinstance(earlier := found.get(key), Atom):
            part = _atom(part.polynomial, part.signs | earlier.signs)
        if part == TRUE:
            return TRUE
        found[key] = part
    if len(listed := tuple(found.values())) < 2:
        return listed[0] if listed else FALSE
    if shared := [each for each in listed[0].conjuncts if all(each in other.conjuncts for other in listed)]:
        rests = (every(each for each in part.conjuncts if each not in shared) for part in listed)
        return every([*shared, some(rests)])
    return Join(False, listed)


def compare(left: Ratio, relation: str, right: Ratio = ZERO) -> Condition:
    """Return the condition ``left < right``, or the like, for where both sides are defined."""
    return sign(left - right, SIGNS[relation])


def inside(condition: Condition) -> Condition:
    """Leave out a condition's borders."""
    return condition.mapped(
        lambda atom: FALSE if atom.signs == NIL else Atom(atom.polynomial, atom.signs & NOT_NIL)
    )


@lru_cache(maxsize=100_000)
def sign(ratio: Ratio, signs: int) -> Condition:
    """Return the condition that a ratio has one of these signs, for where it is defined."""
    if signs in (0, ANY_SIGN) or not ratio:
        return TRUE if signs & NIL else FALSE
    if not ratio.variables and not (value := ratio.ball()).contains(0):
        return TRUE if signs & (POSITIVE if value > 0 else NEGATIVE) else FALSE
    constant, found = factors(ratio)
    signs = signs if constant > 0 else mirrored(signs)
    if signs in (NIL, NOT_NIL):
        return (some if signs == NIL else every)(_factor(each, signs) for each, count in found if count > 0)
    squares = [each for each, count in found if count > 0 and count % 2 == 0]
    odd = _product([each for each, count in found if count % 2], signs)
    if signs & NIL:
        return some([odd, *(_factor(each, NIL) for each in squares)])
    return every([odd, *(_factor(each, NOT_NIL) for each in squares)])


def _product(polynomials: Sequence[Ratio], signs: int) -> Condition:
    """Return the condition that a product is above 0, or below it, or either with 0 allowed."""
    if not polynomials:
        return TRUE if signs & POSITIVE else FALSE
    first, *rest = polynomials
    if not rest:
        return _factor(first, signs)
    upwards = POSITIVE | signs & NIL
    ways = ((_factor(first, upwards), signs), (_factor(first, mirrored(upwards)), mirrored(signs)))
    return some(side & _product(rest, wanted) for side, wanted in ways if side != FALSE)


def _factor(polynomial: Ratio, signs: int) -> Condition:
    generators = polynomial.generators
    if not polynomial.variables and not (value := polynomial.ball()).contains(0):
        return TRUE if signs & (POSITIVE if value > 0 else NEGATIVE) else FALSE
    if generators and polynomial == variable(generators[0]):
        kind, (base, *exponent) = GENERATORS[generators[0]].kind, GENERATORS[generators[0]].arguments
        if kind == POWER and exponent[0].rational is not None:  # a root, which is 0 where its base is
            return sign(base, signs)
        if kind in (EXP, POWER):
            return TRUE if signs & POSITIVE else FALSE
    root = next((name for name in generators if GENERATORS[name].kind == SQRT), None)
    if root is None:
        return Atom(polynomial, signs)
    (a, b), (square,) = polynomial.coefficients(root), GENERATORS[root].arguments
    if not a:
        return sign(b * square, signs)
    norm = a * a - b * b * square  # positive where `a` outweighs the root
    if signs in (NIL, NOT_NIL):
        vanishes = sign(norm, NIL) & sign(a * b, NOT_POSITIVE)
        return vanishes if signs == NIL else ~vanishes
    a, b = (a, b) if signs & POSITIVE else (-a, -b)
    if signs & NIL:
        return _not_negative(a, b, norm)
    return ~_not_negative(-a, -b, norm)


def _not_negative(a: Ratio, b: Ratio, norm: Ratio) -> Condition:
    first, second = sign(a, NOT_NEGATIVE), sign(b, NOT_NEGATIVE)
    if first == second and first in (TRUE, FALSE):
        return first
    return (first & (second | sign(norm, NOT_NEGATIVE))) | (second & sign(norm, NOT_POSITIVE))


def defined(ratio: Ratio) -> Condition:
    """Return the condition that its denominator is not 0, and that its roots and logarithms are real."""
    return every([sign(ratio.denominator, NOT_NIL), *_domains(ratio)])


def _domains(ratio: Ratio) -> Iterator[Condition]:
    for generator in (GENERATORS[name] for name in ratio.generators if GENERATORS[name].variables):
        yield from map(defined, generator.arguments)
        if generator.kind != EXP:
            yield sign(generator.arguments[0], NOT_NEGATIVE if generator.kind == SQRT else POSITIVE)
