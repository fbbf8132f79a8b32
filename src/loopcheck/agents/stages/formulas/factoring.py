"""Formulas kept as products of factors, and their values at a point.

SymPy's own `factor` multiplies everything out and takes seconds on a dozen symbols. Here only sums are
multiplied out, after their common factors are set aside, and most are shown irreducible without factoring.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import sympy
from sympy import Expr, S, Symbol
from sympy.polys.rings import PolyElement, PolyRing

Point = Mapping[Symbol, float]
_FUNCTIONS = {sympy.exp: math.exp, sympy.log: math.log, sympy.Max: max, sympy.Min: min}


def value(formula: Expr, point: Point) -> float:
    """Evaluate in floating point. Where the formula is undefined, its value is not a number."""
    if not formula.args:
        return point[formula] if formula.is_Symbol else float(formula) if formula.is_real else math.nan
    parts = [value(each, point) for each in formula.args]
    try:
        if formula.is_Add:
            return math.fsum(parts)
        if formula.is_Pow:
            return math.pow(*parts)
        return math.prod(parts) if formula.is_Mul else _FUNCTIONS[formula.func](*parts)  # type: ignore[operator]
    except (ArithmeticError, ValueError, KeyError):
        return math.nan


def vanishes(formula: Expr, point: Point) -> bool:
    """Whether a factored formula is zero at the point, to within the rounding of its terms."""
    if formula.is_Add:
        terms = [value(each, point) for each in formula.args]
        return abs(sum(terms)) <= 1e-8 * sum(map(abs, terms)) or all(vanishes(t, point) for t in formula.args)
    if formula.is_Mul:
        return any(vanishes(each, point) for each in formula.args)
    if formula.is_Pow:
        return value(formula.exp, point) > 0 and vanishes(formula.base, point)
    return formula == 0 if formula.is_number else abs(value(formula, point)) < 1e-11


def powers(formula: Expr) -> tuple[Expr, dict[Expr, Expr]]:
    """Split a product into its number and the exponent of each base. A sum loses its common number."""
    number, rest = formula.as_coeff_Mul()
    found: dict[Expr, Expr] = defaultdict(lambda: S.Zero)
    for each in sympy.Mul.make_args(rest) if rest != 1 else ():
        base, exponent = each.as_base_exp()
        found[base] += exponent
    return number, found


def product(number: Expr, parts: list[Expr]) -> Expr:
    """Multiply, without letting SymPy carry the number into a lone sum."""
    split = [each.as_coeff_Mul() for each in parts]
    inner, rest = sympy.Mul(*(each for _, each in split)).as_coeff_Mul()
    number *= inner * math.prod(each for each, _ in split)
    return sympy.Mul(number, rest, evaluate=False) if rest.is_Add and number not in (0, 1) else number * rest


def generators(formula: Expr) -> set[Expr]:
    """Return the parts in which the formula is a polynomial."""
    if formula.is_Add or formula.is_Mul:
        return set().union(*map(generators, formula.args))
    if formula.is_Pow and formula.exp.is_Integer and formula.exp > 0:
        return generators(formula.base)
    return set() if formula.is_Rational else {formula}


def polynomial(formula: Expr) -> PolyElement:
    """Multiply out. The generators keep one order, so that a factor is always spelt the same."""
    ring = PolyRing(sorted(generators(formula), key=sympy.default_sort_key), sympy.QQ)
    return ring.from_expr(formula)


def _irreducible(whole: PolyElement) -> Iterator[PolyElement]:
    """Yield the factors, each as often as it divides, up to a number."""
    degrees = {i: degree for i, degree in enumerate(whole.degrees()) if degree > 0}
    if not degrees:
        return
    main = min(degrees, key=degrees.__getitem__)
    if len(whole) == 1:
        yield from (whole.ring.gens[i] for i, degree in degrees.items() for _ in range(degree))
        return
    coefficients = [whole.coeff_wrt(main, power) for power in range(degrees[main] + 1)]
    for factor in _irreducible(min(filter(None, coefficients), key=len)):
        quotient, remainder = whole.div(factor)
        if not remainder:
            yield factor
            whole = quotient
    # Every factor now holds the main symbol, so one that survives putting numbers for the others is whole.
    others = [(gen, sympy.prime(7 + 3 * i)) for i, gen in enumerate(whole.ring.gens) if i != main]
    line = whole.evaluate(others) if others and degrees[main] > 1 else None
    if degrees[main] == 1 or (line and line.degree() == degrees[main] and line.is_irreducible):
        yield whole
    else:
        used = PolyRing([whole.ring.symbols[i] for i in degrees], sympy.QQ)
        for factor, count in whole.set_ring(used).factor_list()[1]:
            yield from [factor.set_ring(whole.ring)] * count


def _sum(terms: list[Expr]) -> Expr:
    split = [powers(each) for each in terms if each != 0]
    common = {}
    for base in {base for _, found in split for base in found}:
        exponents = [found.get(base, S.Zero) for _, found in split]
        gaps = [sympy.expand(each - exponents[0]) for each in exponents]
        if all(gap.is_Rational for gap in gaps):
            common[base] = exponents[0] + min(gaps)
        else:
            common[base] = min(sympy.floor(each.as_coeff_Add(rational=True)[0]) for each in exponents)
    left = [
        number * sympy.Mul(*(_power(base, found.get(base, 0) - least) for base, least in common.items()))
        for number, found in split
    ]
    rest = sympy.Add(*left)
    outside = [base**least for base, least in common.items()]
    if rest.is_Rational or not (whole := polynomial(rest)):
        return product(rest if rest.is_Rational else S.Zero, outside)
    number = whole.LC
    for factor in _irreducible(whole):
        plain = factor.monic().clear_denoms()[1]
        number /= plain.LC
        spelt = plain.as_expr()
        outside.append(
            spelt if generators(spelt) <= set(whole.ring.symbols) and _flat(spelt) else factored(spelt)
        )
    return product(sympy.QQ.to_sympy(number), outside)


def _flat(formula: Expr) -> bool:
    """Whether no term holds a sum, as one does when a square root was squared."""
    return not any(part.is_Add for term in sympy.Add.make_args(formula) for part in sympy.Mul.make_args(term))


def _power(base: Expr, exponent: Expr) -> Expr:
    whole, rest = sympy.expand(exponent).as_coeff_Add(rational=True)
    return base**whole * base**rest


@lru_cache(maxsize=20_000)
def factored(formula: Expr) -> Expr:
    """Return the formula as a number times powers of irreducible factors. What cancels is 0."""
    if not formula.args:
        return formula
    parts = [factored(each) for each in formula.args]
    if formula.is_Add:
        return _sum(parts)
    return product(S.One, parts) if formula.is_Mul else formula.func(*parts)
