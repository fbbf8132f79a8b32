"""Formulas and their conditions as a paper would print them, in text that loopcheck reads back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

import sympy
from sympy import Expr, S
from sympy.core.relational import Relational
from sympy.printing.str import StrPrinter

from loopcheck.agents.stages.formulas.elimination import NoFormulaError
from loopcheck.agents.stages.formulas.factoring import (
    Point,
    factored,
    polynomial,
    powers,
    product,
    value,
    vanishes,
)

MAX_GATHERED = 80  # terms; a longer sum is left multiplied out


class _Printer(StrPrinter):
    def _as_ordered_terms(self, formula: Expr, order: None = None) -> list[Expr]:
        return sorted(formula.as_ordered_terms(), key=lambda term: bool(term.as_coeff_Mul()[0] < 0))

    def _print_Exp1(self, _: Expr) -> str:  # noqa: N802
        return "exp(1)"

    def _print_LatticeOp(self, formula: Expr) -> str:  # noqa: N802
        return f"{type(formula).__name__.lower()}({self.stringify(formula.args, ', ')})"


def text(formula: sympy.Basic) -> str:
    """Write a formula or an inequality in loopcheck's own notation."""
    return _Printer().doprint(formula).replace("**", "^")


def _length(formula: Expr) -> int:
    return sum(map(_length, formula.args)) if formula.args else 1 + formula.is_Symbol


@lru_cache(maxsize=5000)
def _groups(formula: Expr) -> tuple[Expr, ...]:
    """Split a sum by the powers of the symbol that makes it shortest, and factor each group."""
    whole = polynomial(formula)
    ways = [formula.args]
    for i, symbol in enumerate(whole.ring.symbols if 2 < len(whole) <= MAX_GATHERED else ()):
        groups = [whole.coeff_wrt(i, power).as_expr() * symbol**power for power in range(whole.degree(i) + 1)]
        ways.append(tuple(factored(each) for each in groups if each != 0))
    return min((way for way in ways if len(way) > 1), key=lambda way: sum(map(_length, way)))


def tidy(formula: Expr, point: Point) -> Expr:
    """Gather the terms of each factor, and turn it so that it is positive at the point."""
    number, found = powers(factored(formula))
    parts = []
    for base, power in found.items():
        if base.is_Add and power.is_Integer:
            way = -1 if value(base, point) < 0 else 1
            number *= S(way) ** power
            base = sympy.Add(*(tidy(way * each, point) for each in _groups(base)))
        elif base.is_Add or base.is_Mul:
            base = tidy(base, point)
        parts.append(base**power)
    return product(number, parts)


def domain(formula: Expr) -> Iterator[tuple[Expr, bool]]:
    """Yield what must be positive, or not zero, for a formula to be defined."""
    for each in sorted(formula.atoms(sympy.Pow, sympy.log), key=sympy.default_sort_key):
        if isinstance(each, sympy.log) or not each.exp.is_Integer:
            yield each.args[0], not (each.is_Pow and each.exp.is_positive)
        elif each.exp < 0:
            yield each.base**2, True


def _inequality(factors: Iterable[Expr], strict: bool, point: Point) -> Relational:
    whole = sympy.Mul(*factors)
    relation = sympy.StrictGreaterThan if strict else sympy.GreaterThan
    if not whole.is_Add:
        return relation(tidy(whole, point), 0, evaluate=False)
    terms = [term for each in _groups(whole) for term in sympy.Add.make_args(tidy(each, point))]
    below = [each for each in terms if each.as_coeff_Mul()[0] < 0]
    right = sympy.Add(*(product(-each.as_coeff_Mul()[0], [each.as_coeff_Mul()[1]]) for each in below))
    return relation(sympy.Add(*(each for each in terms if each not in below)), right, evaluate=False)


def _factors(formula: Expr, strict: bool, point: Point, alone: dict[Expr, bool]) -> frozenset[Expr]:
    """Return the factors that carry the sign, each turned to be positive at the point.

    One that may not be zero at all keeps its sign by itself, and goes into `alone`.
    """
    number, found = powers(factored(formula))
    sign, odd, zeros = sympy.sign(number), [], []
    for base, power in found.items():
        way = -1 if value(base, point) < 0 else 1
        if not power.is_Integer or base.is_number:
            sign *= way if power.is_odd else 1
        elif vanishes(base, point):
            zeros += [base] if power.is_odd or strict or power < 0 else []
            strict |= bool(power < 0)
        else:
            sign *= way**power
            if power < 0 or (strict and (power.is_even or base.is_Symbol)):
                alone[way * base] = True
            odd += [way * base] if power.is_odd else []
    if (zeros and strict) or (sign < 0 and not zeros):
        raise NoFormulaError("the conditions of the formulas do not hold at these values")
    return frozenset([*odd, *([sign * zeros[0], *zeros[1:]] if zeros else [])] if sign else [])


def inequalities(needs: Iterable[tuple[Expr, bool]], point: Point) -> list[Relational]:
    """Return inequalities that say as much, without the factors whose sign another of them settles."""
    alone: dict[Expr, bool] = {}
    left = [(_factors(formula, strict, point, alone), strict) for formula, strict in needs]
    while True:
        for factors, strict in left:
            alone |= dict.fromkeys(factors & alone.keys() if strict else (), True)
        left = [(factors.difference(alone), strict) for factors, strict in left]
        single = [(factors, strict) for factors, strict in left if len(factors) == 1]
        if not single:
            break
        alone |= {factor: False for (factor,), _ in single}
    positive = {each for each, strict in alone.items() if each.is_Symbol and strict}
    found = [
        _inequality([factor], strict, point)
        for factor, strict in alone.items()
        if not (factor.is_Add and _plainly_positive(factor, positive))
    ]
    several = dict.fromkeys(each for each in left if each[0])
    return sorted(found, key=_length) + [_inequality(factors, strict, point) for factors, strict in several]


def _plainly_positive(formula: Expr, positive: set[Expr]) -> bool:
    whole = polynomial(formula)
    return set(whole.ring.symbols) <= positive and all(each > 0 for each in whole.coeffs())
