"""Solving equations by substitution, guided by a point that is known to solve them.

The point says which factor of an equation vanishes and which root is meant, so no branch is explored in vain.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import sympy
from sympy import Expr, Symbol

from loopcheck.agents.stages.calculus import slope, symbols_of
from loopcheck.agents.stages.formulas.factoring import (
    Point,
    factored,
    generators,
    polynomial,
    powers,
    value,
    vanishes,
)


class NoFormulaError(Exception):
    """There is no closed form to give. The message says why, as a clause."""

    lasting = False  # whether it holds for the whole regime, and not just at these values


class _TooHardError(NoFormulaError):
    lasting = True


@dataclass(frozen=True)
class Guide:
    """The point that solves the equations, and what was taken to stay positive, as it is there."""

    point: Point
    signs: list[Expr] = field(default_factory=list)

    def put(self, formula: Expr, known: Mapping[Symbol, Expr]) -> Expr:
        """Substitute and factor."""
        found = factored(sympy.sympify(formula.xreplace(known), strict=True))
        roots = (each for each in found.atoms(sympy.Pow) if not each.exp.is_Integer)
        simpler = {each: taken for each in roots if (taken := self._taken_out(each)) is not None}
        return self.put(found, simpler) if simpler else found

    def _taken_out(self, root: Expr) -> Expr | None:
        """Take out of a root the factors that it undoes, as in sqrt(a^2*b) = a*sqrt(b)."""
        for base, power in powers(root.base)[1].items():
            if (whole := factored(power * root.exp)).is_Integer and not vanishes(base, self.point):
                positive = base if value(base, self.point) > 0 else -base
                self.signs.extend({positive} - set(self.signs))
                return positive**whole * factored(root.base / positive**power) ** root.exp
        return None


def _vanishing(equation: Expr, unknowns: Collection[Symbol], point: Point) -> Expr:
    factors = [base for base, power in powers(equation)[1].items() if value(power, point) > 0]
    found = [each for each in factors if symbols_of(each) & set(unknowns) and vanishes(each, point)]
    if not found:
        raise NoFormulaError("at these values the conditions do not fix the answer one stage at a time")
    return min(found, key=lambda each: (len(each.args), sympy.default_sort_key(each)))


def _coefficients(equation: Expr, part: Expr) -> list[Expr]:
    whole = polynomial(equation)
    index = whole.ring.symbols.index(part)
    return [whole.coeff_wrt(index, power).as_expr() for power in range(whole.degree(index) + 1)]


def _linear(equations: Sequence[Expr], unknowns: Sequence[Symbol], point: Point) -> Iterator[tuple]:
    """Yield each way to solve an equation for an unknown that it is linear in, with its cost first."""
    for i, equation in enumerate(equations):
        present = [each for each in unknowns if each in symbols_of(equation)]
        for unknown in present:
            rate = slope(equation, unknown)
            if unknown not in symbols_of(rate) and not vanishes(rate, point):
                tangled = len(symbols_of(rate) & set(unknowns))
                yield (tangled, len(present), len(sympy.Add.make_args(rate)), len(equation.args)), i, unknown


def _undone(equation: Expr, unknown: Symbol, guide: Guide) -> Expr | None:
    """Return a simpler equation, if the unknown is only in one quadratic, power, exponential or logarithm."""
    holding = [each for each in generators(equation) if unknown in symbols_of(each)]
    if len(holding) != 1:
        return None
    part, terms = holding[0], _coefficients(equation, holding[0])
    if not any(terms[1:-1]):
        side, degree = factored(-terms[0] / terms[-1]), len(terms) - 1
        if degree > 1:
            way = 1 if value(part, guide.point) > 0 else -1
            return part - way * factored(way**degree * side) ** sympy.Rational(1, degree)
        if isinstance(part, sympy.exp | sympy.log):
            return part.args[0] - (sympy.log(side) if isinstance(part, sympy.exp) else sympy.exp(side))
        if part.is_Pow and unknown not in symbols_of(part.exp):
            guide.signs.append(side)
            return part.base - side ** factored(1 / part.exp)
    elif len(terms) == 3:
        c, b, a = terms
        way = 1 if value(2 * a * part + b, guide.point) > 0 else -1
        return 2 * a * part + b - way * sympy.sqrt(factored(b**2 - 4 * a * c))
    return None


def _unsolved(equations: Sequence[Expr], unknowns: Sequence[Symbol]) -> NoFormulaError:
    left = [each for each in unknowns if any(each in symbols_of(equation) for equation in equations)]
    if len(left) == 1 and equations[0].is_polynomial(left[0]):
        degree = sympy.degree(equations[0], left[0])
        return _TooHardError(f"the conditions come down to an equation of degree {degree}")
    return _TooHardError("the conditions cannot be solved by substitution")


def eliminated(equations: Sequence[Expr], unknowns: Sequence[Symbol], guide: Guide) -> dict[Symbol, Expr]:
    """Return formulas for the unknowns that the equations fix."""
    solved: dict[Symbol, Expr] = {}
    point, put = guide.point, guide.put
    left, equations = list(unknowns), [put(each, {}) for each in equations]
    while equations := [_vanishing(each, left, point) for each in equations if each != 0]:
        if easiest := min(_linear(equations, left, point), key=lambda each: each[0], default=None):
            _, index, unknown = easiest
            equation = equations.pop(index)
            root = {unknown: factored(-equation.xreplace({unknown: sympy.S.Zero}) / slope(equation, unknown))}
            solved = {name: put(formula, root) for name, formula in solved.items()} | root
            equations = [put(each, root) for each in equations]
            left.remove(unknown)
            continue
        for index, equation in enumerate(equations):
            present = [each for each in left if each in symbols_of(equation)]
            if len(present) == 1 and (simpler := _undone(equation, present[0], guide)) is not None:
                equations[index] = put(simpler, {})
                break
        else:
            raise _unsolved(equations, left)
    return solved
