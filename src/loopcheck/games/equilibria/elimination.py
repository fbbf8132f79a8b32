"""Solving polynomial equations on an open face, in rational arithmetic.

Linear equations are eliminated. If no unknown is then squared, simple roots are isolated in boxes. Otherwise
products are split, and what remains goes to a Groebner basis.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import mpmath
import numpy as np
import sympy
from sympy.polys.groebnertools import groebner
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import PolyElement

from loopcheck.games.equilibria.boxes import box_roots
from loopcheck.games.equilibria.spectrum import PRECISION

MAX_UNKNOWNS = 4  # past this a basis takes minutes
BOXED = range(3, 9)  # unknowns: for fewer a basis is as quick, and for more the boxes are too many
MAX_ROOTS = 27  # the product of the degrees, unless no unknown is ever squared


@dataclass(frozen=True)
class Piece:
    """Part of the solutions: `coordinates` of the face as functions of `free`, subject to `equations`.

    With nothing free it is a point. `solved` is False if the equations were too large to look into.
    """

    coordinates: list[sympy.Expr]
    free: list[sympy.Symbol]
    equations: list[sympy.Expr]
    dimension: int
    solved: bool = True


def _degree(poly: PolyElement) -> int:
    return max(map(sum, poly), default=0)


def _unknowns(poly: PolyElement) -> list[PolyElement]:
    return [gen for gen, degree in zip(poly.ring.gens, poly.degrees(), strict=True) if degree > 0]


def never_zero(poly: PolyElement) -> bool:
    """A quick proof that a polynomial other than zero has no root strictly inside the unit box."""
    if len({coefficient > 0 for coefficient in poly.values()}) == 1:
        return True
    unknowns = _unknowns(poly)
    if max(poly.degrees()) <= 1 and len(unknowns) <= 10:  # a weighted mean of its values at the vertices
        positions = [poly.ring.gens.index(gen) for gen in unknowns]
        values = np.zeros((2,) * len(unknowns), dtype=object)
        for powers, coefficient in poly.items():
            values[tuple(slice(powers[i], None) for i in positions)] += coefficient
        return values.min() >= 0 or values.max() <= 0
    return len(unknowns) == 1 and _degree(poly) <= MAX_ROOTS and not inner_roots(sympy.Poly(poly.as_expr()))


def _refine(factor: sympy.Poly, low: sympy.Rational, high: sympy.Rational) -> sympy.Float:
    """Bisect for the one irrational root between two fractions, with exact signs."""
    bits = 4 * PRECISION + int(max(low.q, high.q)).bit_length()
    whole = factor.clear_denoms(convert=True)[1].all_coeffs()
    scaled = [int(c) << (bits * k) for k, c in enumerate(whole)]

    def positive(numerator: int) -> bool:
        return functools.reduce(lambda total, c: total * numerator + c, scaled) > 0

    left, right = ((int(end.p) << bits) // int(end.q) for end in (low, high))
    rising = bool(factor.eval(high) > 0)
    while right - left > 1:
        middle = (left + right) // 2
        left, right = (left, middle) if positive(middle) == rising else (middle, right)
    return sympy.Float(sympy.Rational(right, 1 << bits), PRECISION)


def inner_roots(poly: sympy.Poly) -> list[sympy.Expr]:
    """The roots strictly between 0 and 1: fractions exactly, others isolated exactly and then refined."""
    roots = []
    for factor, _ in poly.factor_list()[1]:
        if factor.degree() == 1:
            roots += [root for root in [-factor.TC() / factor.LC()] if 0 < root < 1]
        else:
            roots += [_refine(factor, *ends) for ends, _ in factor.intervals(inf=0, sup=1)]
    return roots


def _dimension(basis: Sequence[PolyElement], free: Sequence[PolyElement]) -> int:
    """The most unknowns among which no leading monomial lies."""
    leading = [set(_unknowns(poly.leading_monom())) for poly in basis]
    chosen = (set(c) for size in range(len(free), -1, -1) for c in itertools.combinations(free, size))
    return len(next(some for some in chosen if not any(monomial <= some for monomial in leading)))


def _eliminant(unknown: PolyElement, basis: list[PolyElement]) -> sympy.Poly:
    """The least polynomial in one unknown that vanishes on the finitely many solutions."""
    powers = [unknown.ring.one]
    while len(powers) <= len(terms := {monomial for power in powers for monomial in power}):
        powers.append((powers[-1] * unknown).rem(basis))
    rows = [[power.get(monomial, sympy.QQ.zero) for power in powers] for monomial in terms]
    reduced, pivots = DomainMatrix(rows, (len(rows), len(powers)), sympy.QQ).rref()
    lower = reduced.to_Matrix()[: len(pivots), len(pivots)]
    return sympy.Poly([1, *(-c for c in reversed(lower))], unknown.as_expr())


def _vanishes(poly: PolyElement, values: Sequence[mpmath.mpf]) -> bool:
    terms = [
        mpmath.mpf(int(c.numerator)) / int(c.denominator) * math.prod(map(pow, values, powers))
        for powers, c in poly.items()
    ]
    return abs(sum(terms)) <= mpmath.mpf(10) ** (20 - PRECISION) * sum(map(abs, terms))


def _points(
    basis: list[PolyElement], coordinates: list[PolyElement], free: list[PolyElement]
) -> Iterator[Piece]:
    candidates = []
    for unknown in free:
        candidates.append(inner_roots(_eliminant(unknown, basis)))
        if not candidates[-1]:
            return
    for values in itertools.product(*candidates):
        at = {unknown.as_expr(): value for unknown, value in zip(free, values, strict=True)}
        with mpmath.workdps(PRECISION):
            precise = [
                mpmath.mpf(sympy.Float(at.get(symbol, 0), PRECISION)) for symbol in basis[0].ring.symbols
            ]
            solves = all(_vanishes(poly, precise) for poly in basis)
        if solves:
            yield Piece([c.as_expr().xreplace(at) for c in coordinates], [], [], 0)


def _piece(
    coordinates: list[PolyElement],
    free: list[PolyElement],
    rest: list[PolyElement],
    size: int,
    solved: bool = True,
) -> Piece:
    first, second, third = ([poly.as_expr() for poly in polys] for polys in (coordinates, free, rest))
    return Piece(first, second, third, size, solved)


def _factors(equations: list[PolyElement]) -> list[list[PolyElement]]:
    """The systems into which the first equation that is a product splits these."""
    for i, poly in enumerate(equations):
        factors = poly.factor_list()[1] if _degree(poly) > 1 else []
        if sum(count for _, count in factors) > 1:
            return [[factor, *equations[:i], *equations[i + 1 :]] for factor, _ in factors]
    return []


def _boxed(equations: list[PolyElement], free: list[PolyElement]) -> list[list[sympy.Expr]] | None:
    positions = [unknown.ring.gens.index(unknown) for unknown in free]
    terms = np.full((len(equations), *(2,) * len(free)), Fraction(0))
    for row, poly in zip(terms, equations, strict=True):
        for powers, c in poly.items():
            row[tuple(powers[i] for i in positions)] = Fraction(int(c.numerator), int(c.denominator))
    return box_roots(terms.reshape(len(equations), -1))


def _nonlinear(
    equations: list[PolyElement], coordinates: list[PolyElement], free: list[PolyElement]
) -> Iterator[Piece]:
    squares = any(max(poly.degrees()) > 1 for poly in equations)
    if (
        not squares
        and len(equations) == len(free) in BOXED
        and (roots := _boxed(equations, free)) is not None
    ):
        for root in roots:
            at = {unknown.as_expr(): value for unknown, value in zip(free, root, strict=True)}
            yield Piece([c.as_expr().xreplace(at) for c in coordinates], [], [], 0)
        return
    if len(free) > MAX_UNKNOWNS or (squares and math.prod(map(_degree, equations)) > MAX_ROOTS):
        yield _piece(coordinates, free, equations, 0, solved=False)
        return
    if not (systems := _factors(equations)):
        basis = groebner(equations, equations[0].ring)
        if any(_degree(poly) <= 1 for poly in basis):
            systems = [basis]
        elif (dimension := _dimension(basis, free)) == 0:
            yield from _points(basis, coordinates, free)
        elif not (systems := _factors(basis)) and not any(map(never_zero, basis)):
            yield _piece(coordinates, free, basis, dimension)
    for system in systems:
        yield from pieces(system, coordinates, free)


def pieces(
    equations: list[PolyElement], coordinates: list[PolyElement], free: list[PolyElement]
) -> Iterator[Piece]:
    """Cover all solutions with coordinates strictly between 0 and 1. Pieces may overlap, or lie outside."""
    equations = [poly for poly in equations if poly]
    if any(map(never_zero, equations)):
        return
    if not equations:
        yield _piece(coordinates, free, [], len(free))
    elif linear := next((poly for poly in equations if _degree(poly) == 1), None):
        unknown = _unknowns(linear)[-1]
        value = unknown - linear.quo_ground(linear.coeff(unknown))
        equations, coordinates = ([p.compose(unknown, value) for p in ps] for ps in (equations, coordinates))
        yield from pieces(equations, coordinates, [other for other in free if other != unknown])
    else:
        yield from _nonlinear(equations, coordinates, free)
