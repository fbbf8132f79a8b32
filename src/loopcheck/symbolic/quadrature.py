"""Integrals with no closed form, as functions that the solvers can differentiate and evaluate.

A cell of the integrand is mapped to a range of t that no choice or parameter moves. A slope is then the
integral of a slope, and a root or a logarithm that is singular at the cell's end stays at that end. The rule
is the tanh-sinh one (Takahasi and Mori, "Double exponential formulas for numerical integration", 1974), which
such ends do not slow. Its error is estimated by doubling the step, and by what is left at the ends.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from loopcheck.symbolic.cells import OutOfReachError
from loopcheck.symbolic.compiling import compiled
from loopcheck.symbolic.functions import Bell, Below, Reciprocal, Seam, Special
from loopcheck.symbolic.indexed import ONE, ZERO, Larger, Smaller, Sum

UNIFORM, NORMAL, EXPONENTIAL = "uniform", "normal", "exponential"  # on (0, 1); standard; with a mean of 1
SUPPORT = {UNIFORM: (ZERO, ONE), NORMAL: (-S.Infinity, S.Infinity), EXPONENTIAL: (ZERO, S.Infinity)}
_DENSITY = {UNIFORM: lambda _: ONE, NORMAL: Bell, EXPONENTIAL: lambda x: sympy.exp(-x)}
NEGLIGIBLE = sympy.Rational(1, 10**43)  # the probability of a tail that is left out
REACH = {UNIFORM: np.inf, NORMAL: 14.0, EXPONENTIAL: 100.0}  # where such a tail begins

STEPS = (2**-3, 2**-4, 2**-5, 2**-6, 2**-8, 2**-10, 2**-12)
AIM, WORST = 1e-13, 1e-8  # errors, as shares of the integral of the absolute value: to stop at, and to accept
ROUNDING = 10 * float(np.finfo(float).eps)  # the share of a formula's size that the solvers take as its error
BATCH = 2**17  # values of the integrand that are held at once
T, REST = sympy.symbols("t s")  # s is 1 - t, with all its digits


@cache
def nodes_of(step: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes in (0, 1), and their weights."""
    at = np.arange(-4.5, 4.5 + step / 2, step)
    nodes = 1 / (1 + np.exp(-np.pi * np.sinh(at)))
    return nodes, step * np.pi * np.cosh(at) * nodes * nodes[::-1]


def _turns_unseen(rows: np.ndarray) -> np.ndarray | np.bool_:
    """Mark the rows that turn at a node, with a step of more than 1 beside it."""
    steps = np.diff(rows)
    return ((steps[:, 1:] * steps[:, :-1] <= 0) & (np.abs(np.diff(steps)) > 1)).any(axis=1)


def _ends_unseen(rows: np.ndarray) -> np.ndarray | np.bool_:
    """Mark the rows of exponents that overflow, or that still rise by more than 1 at the outermost node."""
    return (rows[:, [0, -1]] - rows[:, [1, -2]] > 1).any(axis=1) | np.isinf(rows).all(axis=1)


def _argument(position: int) -> Symbol:
    return Symbol(f"a{position}")


@dataclass(frozen=True)
class Integrand:
    """A formula of t and of `count` arguments, to be integrated over `span`.

    The first argument is 1 if the integral counts, and else 0. The law's variable is the second plus t times
    the third. No divisor may change its sign. The nodes must follow each turn of a divisor or an exponent, or
    a spike could hide between them. If `sized`, the result is a size and not the value.
    """

    formula: Expr
    count: int
    law: str
    span: tuple[float, float]
    divisors: tuple[Expr, ...]
    exponents: tuple[Expr, ...]
    sized: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Integrand, tuple(getattr(self, each.name) for each in fields(self))

    @property
    def symbols(self) -> list[Symbol]:
        """What its formula is of: t, 1 - t and the arguments."""
        return [T, REST, *map(_argument, range(self.count))]

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return compiled(self.symbols, [self.formula, self.divisors, self.exponents], cse=True)

    def __call__(self, *arguments: Any) -> np.ndarray:
        """Return the integral for each set of arguments, or NaN where the rule does not settle."""
        shape = np.broadcast_shapes(*map(np.shape, arguments))
        found = np.zeros(shape, np.result_type(float, *arguments))
        if not np.any(arguments[0]):
            return found
        columns = np.array(np.broadcast_arrays(*arguments), found.dtype).reshape(self.count, -1)
        waiting = np.flatnonzero(columns[0])
        with np.errstate(all="ignore"):
            for step in STEPS:
                batches = np.array_split(waiting, 1 + len(waiting) * len(nodes_of(step)[0]) // BATCH)
                value, mass, error = np.hstack([self._rule(columns[:, at, None], step) for at in batches])
                mass, error = mass.real, error.real
                value = mass + error / ROUNDING if self.sized else value
                found.flat[waiting] = np.where(error <= WORST * mass + 1e-300, value, np.nan)
                if not len(waiting := waiting[error > AIM * mass + 1e-300]):
                    break
        return found

    def _rule(self, columns: np.ndarray, step: float) -> list[np.ndarray]:
        """Return the integral, that of the absolute value, and the error."""
        nodes, weights = nodes_of(step)
        first, last = self._window(columns[1].real, columns[2].real)
        width = last - first
        t, rest = first + width * nodes, 1 - last + width * nodes[::-1]
        values, divisors, exponents = self._function(t, rest, *columns)
        negligible = np.abs(columns[1].real + columns[2].real * t) > REACH[self.law]
        dropped = negligible & (np.isnan(values) | negligible.all(axis=1, keepdims=True))
        terms = np.where(dropped, 0, values) * (width * weights)
        divisors = [np.where(negligible, np.nan, each.real) for each in divisors]
        value, sizes = terms.sum(axis=1), np.abs(terms.real)
        error = np.abs((value - 2 * terms[:, ::2].sum(axis=1)).real) + (sizes[:, 0] + sizes[:, -1]) / step
        for at, cut in ((0, first > self.span[0]), (-1, last < self.span[1])):
            error += np.where(cut[:, 0], sizes[:, at] / weights[at], 0)
        for each in (*exponents, *(np.log(np.abs(divisor)) for divisor in divisors)):
            error[_turns_unseen(each.real)] = np.inf
        for each in exponents:
            error[_ends_unseen(each.real)] = np.inf
        for each in divisors:
            error[(each < 0).any(axis=1) & (each > 0).any(axis=1)] = np.nan
        return [value, sizes.sum(axis=1), error]

    def _window(self, origin: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the part of the span in which the density is not negligible beside its highest there."""
        peak = np.clip(np.nan_to_num(-origin / slope), *self.span)
        reach = REACH[self.law] / np.abs(slope)
        return np.maximum(peak - reach, self.span[0]), np.minimum(peak + reach, self.span[1])


class Area(Special):
    """The integral of an `Integrand`, as a function of its arguments. Each integrand has a subclass."""

    integrand: ClassVar[Integrand]

    @classmethod
    def eval(cls, counts: Expr, *_: Expr) -> Expr | None:
        return ZERO if counts == 0 or cls.integrand.formula == 0 else None

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _area, (self.integrand, self.args)

    def fdiff(self, argindex: int = 1) -> Expr:
        slope = self.integrand.formula.diff(_argument(argindex - 1))
        return _area(replace(self.integrand, formula=slope), self.args)

    def size(self) -> Expr:
        return _area(replace(self.integrand, sized=True), self.args)

    def at(self, formula: Expr, t: Expr) -> Expr:
        """Return a part of the integrand at one value of t."""
        return formula.xreplace({T: t, REST: 1 - t} | {_argument(n): a for n, a in enumerate(self.args)})

    def divisors(self) -> list[Expr]:
        """Return what it divides by, each where the density is highest; or 0, if it does not count."""
        counts, origin, slope = self.args[:3]
        t = S.Half if self.integrand.law == UNIFORM else Larger(-origin * Reciprocal(slope), ZERO)
        t = Smaller(t, ONE) if self.integrand.span[1] == 1 else t
        return [Seam(counts, self.at(each, t), ZERO) for each in self.integrand.divisors]


@cache
def _function(integrand: Integrand) -> type[Area]:
    name = f"Area{hashlib.sha256(repr(integrand).encode('utf-8')).hexdigest()[:12]}"
    return type(name, (Area,), {"integrand": integrand, "_imp_": integrand})


def _area(integrand: Integrand, arguments: Sequence[Expr]) -> Expr:
    return _function(integrand)(*arguments)


class _Mapping:
    """Rewrites formulas of x, between two ends, in t and in arguments that hold all else."""

    def __init__(self, x: Symbol, low: Expr, high: Expr, counts: Expr) -> None:
        self.x, self.ends = x, [each for each in (low, high) if not each.is_infinite]
        self.span = (0.0, 1.0) if len(self.ends) == 2 else (0.0 if self.ends else -np.inf, np.inf)
        way = -ONE if self.ends and low.is_infinite else ONE
        origin = self.ends[0] if self.ends else ZERO
        self.arguments = [counts, origin, high - low if len(self.ends) == 2 else way]

    def _held(self, part: Expr) -> Expr:
        if part.is_Number:
            return part
        if part not in self.arguments[1:]:
            self.arguments.append(part)
        return _argument(self.arguments.index(part, 1))

    def _at(self, line: Expr, end: Expr) -> Expr:
        """Return a linear formula's value at an end, which is exactly 0 if that end is its root."""
        value = line.xreplace({self.x: end})
        return ZERO if sympy.cancel(value) == 0 else self._held(value)

    def of(self, part: Expr) -> Expr:
        x = self.x
        if not part.has(x):
            return self._held(part)
        if any(each.has(x) for each in part.atoms(Sum)):
            raise OutOfReachError("what is integrated stands in a sum, inside another function")
        if part.is_polynomial(x) and not (slope := part.diff(x)).has(x):
            if len(self.ends) == 2:
                return self._at(part, self.ends[0]) * REST + self._at(part, self.ends[1]) * T
            return self._at(part, self.arguments[1]) + self._held(slope * self.arguments[2]) * T
        if part.is_Add or part.is_Mul:
            fixed, varying = sympy.sift(part.args, lambda each: not each.has(x), binary=True)
            return part.func(self._held(part.func(*fixed)), *map(self.of, varying))
        return part.func(*map(self.of, part.args))


def _piece(value: Expr, x: Symbol, law: str, low: Expr, high: Expr, counts: Expr) -> Expr:
    mapping = _Mapping(x, low, high, counts)
    mapped = mapping.of(value)
    inside = sorted(mapped.atoms(sympy.Pow, sympy.Function), key=sympy.default_sort_key)
    divisors = [e.base for e in inside if e.is_Pow and not e.exp.is_positive]
    divisors += [e.args[0] for e in inside if isinstance(e, Reciprocal)]
    exponents = [e.exp * sympy.log(e.base) for e in inside if e.is_Pow and e.exp.has(T, REST)]
    exponents += [e.args[0] for e in inside if isinstance(e, sympy.exp)]
    exponents += [-(e.args[0] ** 2) / 2 for e in inside if isinstance(e, Bell | Below)]
    integrand = Integrand(
        mapped * _DENSITY[law](_argument(1) + _argument(2) * T),
        len(mapping.arguments),
        law,
        mapping.span,
        tuple(each for each in divisors if each.has(T, REST)),
        tuple(each for each in exponents if each.has(T, REST)),
    )
    return _area(integrand, mapping.arguments) * (high - low if len(mapping.ends) == 2 else ONE)


def _leading(ends: Sequence[Expr], at: int, sign: int) -> list[tuple[Expr, bool]]:
    """Return the gaps, each with whether it is strict, under which this end is the first of the tightest."""
    return [(sign * (ends[at] - other), n < at) for n, other in enumerate(ends) if n != at]


def areas(
    value: Expr, x: Symbol, law: str, lows: Sequence[Expr], highs: Sequence[Expr], *, closed: bool = True
) -> Expr:
    """Integrate a smooth formula times a density, from the largest of `lows` to the smallest of `highs`.

    There is one term for each pair of ends. If `closed`, the first pair counts even where its ends meet.
    """
    found = []
    for (i, low), (j, high) in itertools.product(enumerate(lows), enumerate(highs)):
        counts = ONE
        nonempty = (high - low, not (closed and i == j == 0))
        for gap, strict in (*_leading(lows, i, 1), *_leading(highs, j, -1), nonempty):
            gap = next((each for each in sympy.Add.make_args(gap) if each.is_infinite), sympy.expand(gap))
            counts = Seam(gap, counts, ZERO) if strict else Seam(-gap, ZERO, counts)
        if counts != 0:
            found.append(_piece(value, x, law, low, high, counts))
    return sympy.Add(*found)
