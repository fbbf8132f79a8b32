"""Integrals of formulas with kinks and jumps, in closed form where there is one.

The integrand is cut into `cells`. Each is an interval, from the largest of its lower borders to the smallest
of its upper ones. So the integral has max and min, and each way that the borders can lie is a regime.
Which way a border faces depends on the sign of its slope, and each sign that is not known gets a branch.

A cell's formula is a polynomial times an exponential or, between finite ends, times a power or the logarithm
of a linear formula. Over a normal variable it may instead hold the normal density or distribution of one.
Anything else is left to `quadrature`.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from loopcheck.symbolic.cells import (
    Border,
    OutOfReachError,
    cells,
    extreme,
    is_real_power,
    joined,
    shape,
    straightened,
)
from loopcheck.symbolic.functions import Bell, Below, BothBelow, If, Reciprocal, Seam
from loopcheck.symbolic.indexed import ONE, ZERO, Kink, Larger, Smaller, Sum, total
from loopcheck.symbolic.quadrature import EXPONENTIAL, NEGLIGIBLE, NORMAL, SUPPORT, UNIFORM, areas

MAX_DEGREE = 12
MAX_NUMERICAL = 2  # integrals inside one another that are left to quadrature
ANY_SIGN, NOT_NEGATIVE, POSITIVE = frozenset({-1, 0, 1}), frozenset({0, 1}), frozenset({1})
Signs = Mapping[Expr, frozenset[int]]  # those that a factor can have
Within = Callable[[Expr, list[Expr], list[Expr]], Expr]  # integrates between lower and upper borders


class NoClosedFormError(OutOfReachError):
    """A smooth formula has no integral that is known here."""


class Term(NamedTuple):
    """``x^degree * exp(rate*x) * rest``, where the rest is 1, or one function of a linear formula."""

    degree: int = 0
    rate: Expr = ZERO
    rest: Expr = ONE


Terms = dict[Term, Expr]  # with their coefficients


def _times(left: Terms, right: Terms) -> Terms:
    found: Terms = {}
    for (a, first), (b, second) in itertools.product(left.items(), right.items()):
        rest = sympy.powsimp(a.rest * b.rest)
        term = Term(a.degree + b.degree, a.rate + b.rate, rest)
        if rest.is_Mul or term.degree > MAX_DEGREE or (rest.is_Pow and rest.base.is_Function):
            raise NoClosedFormError("it multiplies too many powers or logarithms")
        found[term] = found.get(term, ZERO) + first * second
    return found


def _terms(formula: Expr, x: Symbol) -> Terms:
    if not formula.has(x):
        return {Term(): formula}
    if formula == x:
        return {Term(1): ONE}
    if formula.is_Add:
        found: Terms = {}
        for term, weight in (pair for each in formula.args for pair in _terms(each, x).items()):
            found[term] = found.get(term, ZERO) + weight
        return found
    if formula.is_Mul:
        return reduce(_times, (_terms(each, x) for each in formula.args))
    if formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
        return reduce(_times, [_terms(formula.base, x)] * int(formula.exp))
    if isinstance(formula, sympy.exp) or (formula.is_Pow and not formula.base.has(x)):
        rate, constant = linear(formula.exp, x)
        return {Term(0, rate * sympy.log(formula.base)): formula.base**constant}
    if isinstance(formula, sympy.log | Bell | Below) or (formula.is_Pow and not formula.exp.has(x)):
        linear(formula.args[0], x)
        return {Term(rest=formula): ONE}
    raise NoClosedFormError("it is no polynomial, exponential, power or logarithm in what is integrated")


def linear(formula: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """Return the slope and the constant of a formula that must be linear in x."""
    terms = _terms(formula, x)
    if any(sympy.expand(each) != 0 for term, each in terms.items() if term not in (Term(), Term(1))):
        raise NoClosedFormError("a function's argument is not linear in what is integrated")
    return terms.get(Term(1), ZERO), terms.get(Term(), ZERO)


def _exponential(degree: int, rate: Expr, z: Expr) -> Expr:
    """Return an antiderivative of x^n exp(kx), which is 0 at infinity if it has a limit there."""
    if z.is_infinite:
        return If(-rate, ZERO, S.NaN)
    plain = z ** (degree + 1) / (degree + 1)
    if rate == 0:
        return plain
    parts = (
        (-1) ** j * math.perm(degree, j) * z ** (degree - j) / rate ** (j + 1) for j in range(degree + 1)
    )
    return Seam(rate**2, sympy.exp(rate * z) * sympy.Add(*parts), plain)


def _moment(degree: int, z: Expr) -> Expr:
    """Return the integral of x^n times the normal density, up to z."""
    if degree == 0:
        return (ONE if z > 0 else ZERO) if z.is_infinite else Below(z)
    edge = ZERO if z.is_infinite else -(z ** (degree - 1)) * Bell(z)
    return edge if degree == 1 else edge + (degree - 1) * _moment(degree - 2, z)


def _normal(degree: int, rate: Expr, z: Expr) -> Expr:
    at = z if z.is_infinite else z - rate
    parts = (math.comb(degree, j) * rate ** (degree - j) * _moment(j, at) for j in range(degree + 1))
    return sympy.exp(rate**2 / 2) * sympy.Add(*parts)


def _two_bells(degree: int, a: Expr, b: Expr, z: Expr) -> Expr:
    """Return the integral up to z of x^n times the normal densities of x and of ax + b."""
    s = sympy.sqrt(1 + a**2)
    shift = a * b / s
    at = z if z.is_infinite else s * z + shift
    parts = (math.comb(degree, j) * (-shift) ** (degree - j) * _moment(j, at) for j in range(degree + 1))
    return Bell(b / s) * sympy.Add(*parts) / s ** (degree + 1)


def _bell_and_below(degree: int, a: Expr, b: Expr, z: Expr) -> Expr:
    """Return the same with the normal distribution of ax + b, integrating by parts."""
    if degree == 0:
        return _moment(0, z) * Below(b / sympy.sqrt(1 + a**2)) if z.is_infinite else BothBelow(z, a, b)
    found = a * _two_bells(degree - 1, a, b, z)
    found -= ZERO if z.is_infinite else z ** (degree - 1) * Bell(z) * Below(a * z + b)
    return found if degree == 1 else found + (degree - 1) * _bell_and_below(degree - 2, a, b, z)


def _power(term: Term, x: Symbol, low: Expr, high: Expr) -> Expr:
    """Integrate x^n times a power or the logarithm of w = ax + b, by substitution."""
    a, b = linear(term.rest.args[0], x)
    ends = a * low + b, a * high + b
    borders = (each for kink in sympy.Tuple(low, high).atoms(Kink) for each in kink.args)
    vanishes = is_real_power(term.rest) and any(sympy.cancel(a * each + b) == 0 for each in borders)

    def raised(w: Expr, power: Expr) -> Expr:  # rounding may put an end just past the root that it lies on
        return Seam(w, w**power, If(power, ZERO, S.NaN)) if vanishes else w**power

    def part(j: int) -> Expr:
        if isinstance(term.rest, sympy.log):
            first, last = (
                Seam(w**2, w**j * (sympy.log(w) / j - ONE / j**2), ZERO) if w != 0 else ZERO for w in ends
            )
            return last - first
        power, product = term.rest.exp + j, ends[0] * ends[1]
        logarithm = sympy.log(ends[1] / ends[0]) if product != 0 else S.NaN
        whole = (raised(ends[1], power) - raised(ends[0], power)) / power if power != 0 else logarithm
        whole = Seam(power**2, whole, logarithm)
        return Seam(-product, Seam(term.rest.exp + 1, whole, S.NaN), whole)  # no pole lies between the ends

    n = term.degree
    whole = sympy.Add(*(math.comb(n, j) * (-b) ** (n - j) * part(j + 1) for j in range(n + 1))) / a ** (n + 1)
    whole = Seam(ends[0] + ends[1], whole, S.NaN) if vanishes else whole
    level = term.rest.func(b, *term.rest.args[1:]) * (high ** (n + 1) - low ** (n + 1)) / (n + 1)
    return Seam(a**2, whole, level.xreplace({S.ComplexInfinity: S.NaN}))


def _between(law: str, terms: Terms, x: Symbol, low: Expr, high: Expr) -> Expr:
    """Integrate smooth terms times a law's density."""
    found = []
    for term, weight in terms.items():
        if isinstance(term.rest, Bell | Below):
            if law != NORMAL or term.rate != 0:
                raise NoClosedFormError("a normal variable meets another in an exponential")
            both = _two_bells if isinstance(term.rest, Bell) else _bell_and_below
            a, b = linear(term.rest.args[0], x)
            found.append(weight * (both(term.degree, a, b, high) - both(term.degree, a, b, low)))
            continue
        if term.rest != 1 and (law != UNIFORM or term.rate != 0):
            raise NoClosedFormError("a root, a quotient or a logarithm needs a uniform variable")
        if term.rest != 1:
            found.append(weight * Seam((high - low) ** 2, _power(term, x, low, high), ZERO))
            continue
        primitive = _normal if law == NORMAL else _exponential
        rate = term.rate - 1 if law == EXPONENTIAL else term.rate
        found.append(weight * (primitive(term.degree, rate, high) - primitive(term.degree, rate, low)))
    return sympy.Add(*found)


def _sign_of(slope: Expr, signs: Signs) -> tuple[int, Expr | None]:
    """Return the sign of a factored slope, or else a factor whose sign must be settled first."""
    found, unsettled = 1, None
    for factor in sympy.Mul.make_args(slope):
        base, exponent = factor.as_base_exp()
        if factor.is_number:
            found *= int(sympy.sign(factor))
        elif not isinstance(factor, sympy.exp) and exponent.is_Rational:
            way = -1 if base.could_extract_minus_sign() else 1
            if len(possible := signs.get(way * base, ANY_SIGN)) > 1:
                unsettled = way * base
            else:
                found *= (way * min(possible)) ** abs(exponent.p)
    return found, unsettled if found else None


def _by_sign(factor: Expr, signs: Signs, kind: type[If], branch: Callable[[Signs], Expr]) -> Expr:
    possible = sorted(signs.get(factor, ANY_SIGN), key=abs)
    found = branch({**signs, factor: frozenset(possible[:1])})
    for sign in possible[1:]:
        found = kind(sign * factor, branch({**signs, factor: frozenset([sign])}), found)
    return found


class _Integral(NamedTuple):
    """Over x with a law's density or, if there are `limits`, between those with a density of 1.

    If `numerical`, a term with no closed form is left to quadrature.
    """

    x: Symbol
    law: str
    limits: tuple[Expr, Expr] | None = None
    numerical: bool = False

    def of(self, formula: Expr, signs: Signs) -> Expr:
        x = self.x
        if not formula.has(x):
            return formula * (self.limits[1] - self.limits[0]) if self.limits else formula
        if formula.is_Add:
            return sympy.Add(*(self.of(each, signs) for each in formula.args))
        if isinstance(formula, Sum):
            return total(formula.index, self.of(formula.body, signs))
        constant, rest = formula.as_independent(x, as_Add=False)
        if constant != 1:
            return constant * self.of(rest, signs)
        if isinstance(formula, If) and not formula.args[0].has(x):
            return self._branches(formula, signs)
        parts = [each for each in cells(formula, x) if each[1] != 0]
        try:
            return sympy.Add(*(self._cell(*each, signs, self._closed) for each in parts))
        except NoClosedFormError:
            if not self.numerical:
                raise
        # Every cell goes the same way, so that the slopes at their shared ends cancel even where ends meet.
        return sympy.Add(*(self._cell(*each, signs, self._numerical) for each in parts))

    def _branches(self, choice: If, signs: Signs) -> Expr:
        gap, above, otherwise = choice.args
        way = -1 if gap.could_extract_minus_sign() else 1
        possible = signs.get(way * gap, ANY_SIGN)
        first, second = (
            self.of(branch, {**signs, way * gap: left}) if left else ZERO
            for branch, left in ((above, possible & {way}), (otherwise, possible - {way}))
        )
        return choice.func(gap, first, second)

    def _cell(self, borders: Sequence[Border] | None, value: Expr, signs: Signs, within: Within) -> Expr:
        if borders is None:
            return ZERO
        lows, highs, flat = list[Expr](), list[Expr](), list[Border]()
        for border in borders:
            slope, curve, constant, rest = shape(border.gap, self.x)
            sign, unsettled = _sign_of(slope := sympy.factor(slope), signs)
            if unsettled is not None:
                # A border that stays put as its slope passes 0 turns round at once.
                jump = border.jump and not sympy.cancel(constant / slope).has(*unsettled.free_symbols)
                return _by_sign(
                    unsettled, signs, If if jump else Seam, lambda s: self._cell(borders, value, s, within)
                )
            if curve != self.x:
                others = [each for each in borders if each != border]
                if not sign:
                    return self._cell(joined(others, [border._replace(gap=rest)]), value, signs, within)
                ways, undefined = straightened(curve, sign, -constant / slope, self.x)
                found = sympy.Add(*(self._cell(joined(others, way), value, signs, within) for way in ways))
                outside = self._cell(joined(others, undefined), ONE, signs, self._closed) if undefined else 0
                return found + Seam(outside - (0 if self.law == UNIFORM else NEGLIGIBLE), S.NaN, ZERO)
            if sign:
                (lows if sign > 0 else highs).append(-constant / slope)
            else:
                flat.append(border._replace(gap=constant))
        found = within(value, lows, highs)
        for gap, strict, jump in flat:
            kind = If if jump else Seam
            found = kind(gap, found, ZERO) if strict else kind(-gap, ZERO, found)
        return found

    def _closed(self, value: Expr, lows: list[Expr], highs: list[Expr]) -> Expr:
        def clipped(z: Expr, low: Expr) -> Expr:
            return extreme(Larger, reduce(lambda a, b: extreme(Smaller, a, b), highs, z), low)

        first, last = (-S.Infinity, S.Infinity) if self.limits else SUPPORT[self.law]
        low = reduce(lambda a, b: extreme(Larger, a, b), lows, first)
        ends = [clipped(each, low) for each in self.limits] if self.limits else [low, clipped(last, low)]
        return _between(self.law, _terms(value, self.x), self.x, *ends)

    def _numerical(self, value: Expr, lows: list[Expr], highs: list[Expr]) -> Expr:
        first, last = self.limits or SUPPORT[self.law]
        lows, highs = (sorted(each, key=sympy.default_sort_key) for each in (lows, highs))
        found = areas(value, self.x, self.law, [first, *lows], [last, *highs])
        if self.limits:  # which may run downwards
            found -= areas(value, self.x, self.law, [last, *lows], [first, *highs], closed=False)
        return found


def safely(formula: Expr) -> Expr:
    """Mark each division by the gap of an `If` around it, as numbers are worked out in both branches."""
    done: dict[tuple[Expr, frozenset[Expr]], Expr] = {}

    def visit(part: Expr, gaps: frozenset[Expr]) -> Expr:
        if (part, gaps) in done or not part.args:
            return done.get((part, gaps), part)
        inside = [visit(each, gaps) for each in part.args]
        if isinstance(part, If):
            inside[1] = visit(part.args[1], gaps | {part.args[0], -part.args[0]})
        divides = part.is_Pow and part.exp.is_Integer and part.exp < 0 and part.base in gaps
        done[part, gaps] = Reciprocal(inside[0]) ** -part.exp if divides else part.func(*inside)
        return done[part, gaps]

    return visit(formula, frozenset())


def integral(formula: Expr, x: Symbol, low: Expr, high: Expr) -> Expr:
    """Return the integral of a formula over x, or raise `OutOfReachError`."""
    return safely(_Integral(x, UNIFORM, (low, high), numerical=True).of(formula, {}))


def _turned(formula: Expr, x: Symbol, y: Symbol, signs: dict[Expr, frozenset[int]]) -> Expr:
    """Rotate two standard normal variables, which leaves them so, until a border in both has only x."""
    for border in (each for borders, _ in cells(formula, x) for each in borders if each.gap.has(y)):
        try:
            a, b = linear(border.gap, x)[0], linear(border.gap, y)[0]
        except NoClosedFormError:
            continue
        if a != 0 and not (a.has(y) or b.has(x)):
            square = sympy.expand(a**2 + b**2)
            signs.setdefault(sympy.factor(square).as_coeff_Mul()[1], POSITIVE)
            length = sympy.sqrt(square)
            return formula.xreplace({x: (a * x - b * y) / length, y: (b * x + a * y) / length})
    return formula


def mean(formula: Expr, laws: Mapping[Symbol, str], signs: Signs) -> Expr:
    """Return the mean over independent variables with these laws, or raise `OutOfReachError`."""
    constant, rest = formula.as_independent(*laws, as_Add=False)
    if rest.is_Add:
        return constant * sympy.Add(*(mean(each, laws, signs) for each in rest.args))
    present = sorted((x for x in laws if formula.has(x)), key=lambda x: laws[x] != UNIFORM)
    known = dict(signs)
    normals = [x for x in present if laws[x] == NORMAL]
    for other in normals[1:]:
        formula = _turned(formula, normals[0], other, known)

    @cache
    def over(inner: Expr, x: Symbol, numerical: bool) -> Expr | OutOfReachError:
        """Integrate once. Many orders begin alike, and so a failure is remembered too."""
        try:
            return _Integral(x, laws[x], numerical=numerical).of(inner, known)
        except OutOfReachError as error:
            return error

    fewest = 1 if len(present) == 1 else 0  # with no other order to try, one pass finds any closed form
    for numerical in range(fewest, min(len(present), MAX_NUMERICAL) + 1):  # so many of the last may be
        for order in itertools.islice(itertools.permutations(present), 24):
            found = formula
            for left, x in zip(range(len(order), 0, -1), order, strict=True):
                if isinstance(found := over(found, x, left <= numerical), OutOfReachError):
                    break
            else:
                return found
    raise found
