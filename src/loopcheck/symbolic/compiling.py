"""Formulas without indices as functions of numbers: of floats, many points at once, or of fractions, exactly.

Those with indices are run by `symbolic.evaluation`.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from flint import fmpq
from numpy.typing import NDArray
from sympy import Expr, Symbol
from sympy.core.evalf import PrecisionExhausted

from loopcheck.errors import InputError
from loopcheck.inputs.algebra import expanded_size
from loopcheck.inputs.formulas import substitute
from loopcheck.symbolic.evaluation import Plan, Program
from loopcheck.symbolic.evaluation import Values as Columns
from loopcheck.symbolic.functions import If
from loopcheck.symbolic.indexed import Indices, Larger, Smaller, pieces, references

Array = NDArray[np.float64]
Values = Mapping[str, Fraction]
STEP = 1e-20  # imaginary
MAX_TERMS = 2000  # a formula that would multiply out to more stays as it was typed
MAX_BITS = 100_000
DIGITS = 60  # of an irrational constant such as exp(-1)
_JOINS = {sympy.Add: sum, sympy.Mul: math.prod, sympy.Max: max, sympy.Min: min}


def compiled(
    arguments: Any, formulas: Any, *, precise: bool = False, cse: bool = False
) -> Callable[..., Any]:
    """Return `formulas` as a function of `arguments`, on NumPy's arrays or, if `precise`, mpmath's numbers.

    The arguments are renamed, so that no name of a user's reaches the generated code.
    """
    modules = "mpmath" if precise else [np]
    return sympy.lambdify(arguments, formulas, modules, dummify=True, cse=cse, docstring_limit=0)


class _OfColumns(Program):
    """Runs formulas in which each symbol is a column. A part that recurs in them is worked out once."""

    def __init__(self, formulas: Sequence[Expr], column: Mapping[Symbol, int]) -> None:
        super().__init__({}, ())
        self.column = column
        self.uses = Counter(part for outer in pieces(sympy.Tuple(*formulas)) for part in outer.args)

    def varies(self, formula: Expr) -> bool:
        return bool(references(formula))

    def _plan(self, part: Expr, axes: Indices) -> Plan:
        if part.is_Symbol:
            return operator.itemgetter(self.column[part])
        own: Plan
        if isinstance(part, sympy.Max | sympy.Min):
            own = self.plan(reduce(Larger if isinstance(part, sympy.Max) else Smaller, part.args), axes)
        elif isinstance(part, sympy.Abs | If):
            inside = [self.plan(each, axes) for each in part.args]
            function = If._imp_ if isinstance(part, If) else np.abs

            def own(values: Columns) -> Any:
                return function(*[each(values) for each in inside])

        else:
            own = super()._plan(part, axes)
        if self.uses[part] < 2 or not part.args:
            return own
        return lambda values: values[own] if own in values else values.setdefault(own, own(values))


class Formulas:
    """Formulas of a play. A play is a row of numbers, with a column for each parameter and unknown."""

    def __init__(self, formulas: Iterable[Expr], column: Mapping[Symbol, int]) -> None:
        listed = [sympy.sympify(each, strict=True) for each in formulas]
        self.columns = sorted(column[each] for each in frozenset().union(*map(references, listed)))
        program = _OfColumns(listed, column)
        self.plans, self.base = [program.plan(each, ()) for each in listed], Columns(program, {}, {})

    def __call__(self, plays: Array) -> Array:
        """Return a row of values for each play."""
        values, known = np.empty((len(plays), len(self.plans))), self.base.at({})
        known.update((each, plays[:, each]) for each in self.columns)
        for i, plan in enumerate(self.plans):
            values[:, i] = plan(known)
        return values

    def slopes(self, plays: Array, by: Sequence[int], others: Sequence[int] = ()) -> tuple[Array, Array]:
        """Return each play's Jacobian, by a complex step, and how much the `others` add to each formula."""
        steps = dict(zip(by, 1j * STEP * np.eye(len(by) + 1)[:, :, None], strict=False))
        last = 1j * STEP * np.eye(len(by) + 1)[-1][:, None]
        known = self.base.at({})
        for each in self.columns:
            value = plays[:, each]
            if each in others:  # unequal weights, so that two of them do not cancel
                value = value * (1 + last * (1.5 + np.sin(each)))
            known[each] = value + steps[each] if each in steps else value
        rates = np.empty((len(self.plans), len(by) + 1, len(plays)))
        for i, plan in enumerate(self.plans):
            rates[i] = plan(known).imag
        rates /= STEP
        return rates[:, :-1].transpose(2, 0, 1), np.abs(rates[:, -1].T)


def _flat(expr: Expr) -> bool:
    return all(factor.is_Atom for term in sympy.Add.make_args(expr) for factor in sympy.Mul.make_args(term))


def tidy(expr: Expr) -> Expr:
    """Multiply out, so that whatever cancels does."""
    if _flat(expr) or expanded_size(expr) > MAX_TERMS:
        return expr
    return expr.expand(power_base=False, power_exp=False, log=False)


def rational(value: Expr) -> sympy.Rational:
    """Return a constant as a fraction: itself, or with each irrational part to 60 digits.

    Parts are replaced one by one, so that multiples of the same irrational number still cancel.
    What cannot be told from zero is zero.
    """
    if value.is_Rational:
        return value
    try:
        size = abs(value.evalf(15, strict=True))
    except PrecisionExhausted:
        return sympy.S.Zero
    if size != 0 and not sympy.Float("1e-2000") < size < sympy.Float("1e2000"):
        raise InputError("a number in a formula is too large or too small", "Change its units")
    terms = (term.as_coeff_Mul(rational=True) for term in sympy.Add.make_args(tidy(value)))
    return sympy.Add(*(factor * sympy.Rational(rest.evalf(DIGITS)) for factor, rest in terms))


@lru_cache(maxsize=50_000)
def _in_fractions(expr: Expr) -> Callable[[Mapping[str, fmpq]], fmpq]:
    """Evaluate in FLINT's fractions; the result raises ArithmeticError where they do not suffice."""
    if expr.is_Rational:
        constant = fmpq(expr.p, expr.q)
        return lambda values: constant
    if expr.is_Symbol:
        return operator.itemgetter(expr.name)
    parts = [_in_fractions(arg) for arg in expr.args]
    if expr.func in _JOINS:
        join: Any = _JOINS[expr.func]
        return lambda values: join([part(values) for part in parts])

    def power(values: Mapping[str, fmpq]) -> fmpq:
        if not expr.is_Pow:
            raise ArithmeticError
        base, exponent = (part(values) for part in parts)
        if exponent.q != 1 or base.height_bits() * abs(exponent) > MAX_BITS:
            raise ArithmeticError
        return base ** int(exponent.p)

    return power


def evaluate(formulas: Iterable[Expr], values: Values) -> list[Fraction]:
    """Return the formulas' values with exact signs, quickly where they are rational."""
    quick = {name: fmpq(value.numerator, value.denominator) for name, value in values.items()}
    results = []
    for formula in formulas:
        try:
            value = _in_fractions(formula)(quick)
        except ArithmeticError:
            value = rational(substitute(formula, values, None))
        results.append(Fraction(int(value.p), int(value.q)))
    return results
