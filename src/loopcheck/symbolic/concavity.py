"""Proofs that a formula is concave in some choices. What they do not reach may still be true.

`Concavity` takes every member of a family at once, over a box. It applies the rules for composing convex
functions (Boyd and Vandenberghe, Convex Optimization, 2004, section 3.2) and, to a smooth formula of one
choice, the range of its second derivative. `definite` takes the second derivatives of a quadratic at many
plays of a search at once. `concave_throughout` takes them exactly, for a whole range of the parameters.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.symbolic.conditions import compare
from loopcheck.symbolic.evaluation import Range, Ranges, over
from loopcheck.symbolic.functions import If
from loopcheck.symbolic.indexed import ZERO, Indices, Kink, Larger, Slopes, Sum, names, pieces

if TYPE_CHECKING:
    from loopcheck.symbolic.algebra import Ratio
    from loopcheck.symbolic.decisions import Decider

Curvature = tuple[Any, Any]  # for each member: whether it is proved convex, and whether concave


class Concavity:
    """The degree and the curvature of formulas in the families `choices`."""

    def __init__(self, choices: Collection[str]) -> None:
        self.choices, self.degree = choices, cache(self._degree)

    def _degree(self, part: sympy.Expr) -> float:
        if names(part).isdisjoint(self.choices):
            return 0
        if part.is_Symbol or isinstance(part, Sum):
            return 1 if part.is_Symbol else self.degree(part.body)
        if part.is_Add or part.is_Mul or (isinstance(part, If) and not self.degree(part.args[0])):
            return (sum if part.is_Mul else max)(map(self.degree, part.args))
        return (
            self.degree(part.base) * int(part.exp)
            if part.is_Pow and part.exp.is_Integer and part.exp > 0
            else np.inf
        )

    def curvature(self, part: sympy.Expr, axes: Indices, ranges: Ranges) -> Curvature:
        """Tell for each member whether a formula is proved convex, and whether concave."""
        if self.degree(part) < 2:
            return np.True_, np.True_
        if isinstance(part, Sum):
            failures = over(
                part,
                axes,
                ranges.values,
                lambda at: [1.0 * ~b for b in self.curvature(part.body, at, ranges)],
            )
            return failures[0] == 0, failures[1] == 0
        if isinstance(part, If):
            if self.degree(part.args[0]):
                return np.False_, np.False_
            above = ranges.values.array(part.args[0], axes) > 0
            first, second = (self.curvature(each, axes, ranges) for each in part.args[1:])
            return np.where(above, first[0], second[0]), np.where(above, first[1], second[1])
        own = [each for each in part.args if self.degree(each)]
        inside = [self.curvature(each, axes, ranges) for each in own]
        convex, concave = (reduce(np.logical_and, each) for each in zip(*inside, strict=True))
        if part.is_Add:
            return convex, concave
        if part.is_Mul and len(own) == 1:
            weight = sympy.Mul(*(each for each in part.args if not self.degree(each)))
            return weighted(ranges.values.array(weight, axes), (convex, concave))
        if isinstance(part, Kink | sympy.exp | sympy.log):
            rising = isinstance(part, Larger | sympy.exp)
            found = (convex, np.False_) if rising else (np.False_, concave)
        elif part.is_Pow and not self.degree(part.exp):
            exponent = ranges.values.array(part.exp, axes)
            found = _power(exponent, ranges.of(part.base, axes)[0] >= 0, convex, concave)
        else:
            found = self._monomial(part, axes, ranges)
        low, high = self._second(part, axes, ranges)
        return found[0] | (low >= 0), found[1] | (high <= 0)

    def _monomial(self, part: sympy.Expr, axes: Indices, ranges: Ranges) -> Curvature:
        """A product of powers of positive linear formulas, such as Cobb and Douglas's."""
        factors = [each.as_base_exp() for each in sympy.Mul.make_args(part)]
        if any(self.degree(base) != 1 or self.degree(exponent) for base, exponent in factors):
            return np.False_, np.False_
        positive = reduce(np.logical_and, (ranges.of(base, axes)[0] >= 0 for base, _ in factors))
        powers = [ranges.values.array(exponent, axes) for _, exponent in factors]
        rising, whole = sum(1 * (each > 0) for each in powers), sum(powers)
        convex = (rising == 0) | ((rising == 1) & (whole >= 1))
        return positive & convex, positive & (rising == len(powers)) & (whole <= 1 + 1e-15)

    def _second(self, part: sympy.Expr, axes: Indices, ranges: Ranges) -> Range:
        """The range of the second derivative, if the formula is smooth and has only one choice in it."""
        slopes = Slopes({}, self.choices)
        (entry, first), *others = slopes.of(part).items() or [((ZERO, ("",)), ZERO)]
        switches = [
            each.args[0] if isinstance(each, If) else each
            for each in pieces(part)
            if isinstance(each, Kink | If)
        ]
        if others or entry[1] or any(map(self.degree, switches)):
            return np.float64(-np.inf), np.float64(np.inf)
        return ranges.of(slopes.of(first).get(entry, ZERO), axes)


def weighted(weight: np.ndarray, curvature: Curvature) -> Curvature:
    """Return the curvature of a formula times a constant."""
    convex, concave = curvature
    zero, positive = weight == 0, weight > 0
    return zero | np.where(positive, convex, concave), zero | np.where(positive, concave, convex)


def _power(exponent: np.ndarray, positive: np.ndarray, convex: np.ndarray, concave: np.ndarray) -> Curvature:
    linear = convex & concave
    fraction = exponent % 1 != 0  # such a power exists only for a positive base
    rising = (exponent >= 1) & ((convex & positive) | (linear & (fraction | (exponent % 2 == 0))))
    falling = (exponent <= 0) & concave & (positive | fraction)
    return rising | falling, (exponent >= 0) & (exponent <= 1) & concave


def definite(matrices: np.ndarray, margin: float) -> np.ndarray:
    """Mark the matrices whose symmetric part, scaled to a unit diagonal, has no eigenvalue below `margin`."""
    unit = np.sqrt(np.abs(np.diagonal(matrices, axis1=1, axis2=2))) + 1e-100
    scaled = (matrices + matrices.transpose(0, 2, 1)) / (2 * unit[:, :, None] * unit[:, None, :])
    finite: Any = np.isfinite(scaled).all(axis=(1, 2))
    return finite & (np.linalg.eigvalsh(np.where(finite[:, None, None], scaled, 0))[:, 0] >= margin)


def concave_throughout(gain: Ratio, names: Sequence[str], decider: Decider) -> bool:
    """Say whether the second derivatives are proved negative semidefinite, by symmetric elimination."""
    if any(map(gain.through, names)):
        return False
    matrix = [[gain.derivative(a).derivative(b) for b in names] for a in names]
    while matrix:
        (pivot, *row), *matrix = matrix
        if not decider.certain(decider.reduced(compare(pivot, "<" if any(row) else "<="))):
            return False
        matrix = [
            [x - line[0] * y / pivot if y else x for x, y in zip(line[1:], row, strict=True)]
            for line in matrix
        ]
    return True
