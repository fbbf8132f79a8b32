"""The signs that a formula can take on a box. The answer may hold too many signs, but never too few."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import sympy
from mpmath import iv

Box = Mapping[sympy.Symbol, tuple[sympy.Rational, sympy.Rational]]
Sign = int | None  # None where the formula is undefined
MAX_COEFFICIENTS = 5000


def signs(formula: sympy.Expr, box: Box) -> set[Sign]:
    """Enclose a formula by interval arithmetic and, if it is a polynomial, by its Bernstein coefficients."""
    try:
        span = _interval(formula, box)
        found = _between(span.a, span.b)
    except (ArithmeticError, ValueError):
        return {-1, 0, 1, None}
    polynomial = rational_polynomial(formula) if len(found) > 1 else None
    if (
        polynomial is not None
        and math.prod(each + 1 for each in polynomial.degree_list()) <= MAX_COEFFICIENTS
    ):
        coefficients = _bernstein(polynomial, box)
        found &= _between(coefficients.min(), coefficients.max())
    return found


@cache
def rational_polynomial(formula: sympy.Expr) -> sympy.Poly | None:
    """Return `formula` as a polynomial with rational coefficients, if it is one."""
    polynomial = formula.as_poly(*formula.free_symbols) if formula.free_symbols else None
    return polynomial if polynomial is not None and polynomial.domain in (sympy.ZZ, sympy.QQ) else None


def _between(low: Any, high: Any) -> set[Sign]:
    return {sign for sign, can in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if can}


def _interval(formula: sympy.Expr, box: Box) -> Any:
    """Evaluate with outward rounding. Raise where the formula may be undefined, or is of an unknown kind."""
    if formula.is_Rational:
        return iv.mpf(formula.p) / formula.q
    if formula.is_Symbol:
        low, high = (_interval(end, box) for end in box[formula])
        return iv.mpf([low.a, high.b])
    if formula is sympy.E:
        return iv.exp(1)
    parts = [_interval(each, box) for each in formula.args]
    match formula:
        case sympy.Add():
            return sum(parts)
        case sympy.Mul():
            return math.prod(parts)
        case sympy.Pow() if formula.exp.is_Integer and (formula.exp > 0 or 0 not in parts[0]):
            return parts[0] ** int(formula.exp)
        case sympy.Pow() if parts[0].a > 0 or (parts[0].a == 0 and parts[1].a > 0):
            return iv.exp(parts[1] * iv.log(parts[0]))
        case sympy.log() if parts[0].a > 0:
            return iv.log(parts[0])
        case sympy.exp():
            return iv.exp(parts[0])
        case sympy.Abs():
            return abs(parts[0])
        case sympy.Max() | sympy.Min():
            pick = max if isinstance(formula, sympy.Max) else min
            return iv.mpf([pick(each.a for each in parts), pick(each.b for each in parts)])
    raise ArithmeticError(formula)


def _bernstein(polynomial: sympy.Poly, box: Box) -> np.ndarray:
    """Return the Bernstein coefficients on `box`, exactly. The polynomial lies within their range."""
    coefficients = np.zeros([degree + 1 for degree in polynomial.degree_list()], dtype=object)
    for powers, value in polynomial.terms():
        coefficients[powers] = Fraction(value.p, value.q)
    for symbol, size in zip(polynomial.gens, coefficients.shape, strict=True):
        low, high = (Fraction(end.p, end.q) for end in box[symbol])
        change = [[_blossom(power, size - 1, k, low, high) for k in range(size)] for power in range(size)]
        coefficients = np.tensordot(coefficients, np.array(change, dtype=object), (0, 0))
    return coefficients


def _blossom(power: int, degree: int, k: int, low: Fraction, high: Fraction) -> Fraction:
    """The k-th Bernstein coefficient of x^power on [low, high], in the basis of this degree."""
    terms = (
        math.comb(k, j) * math.comb(degree - k, power - j) * high**j * low ** (power - j)
        for j in range(power + 1)
    )
    return sum(terms, Fraction()) / math.comb(degree, power)
