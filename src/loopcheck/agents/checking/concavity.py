"""Proof that an agent's first-order conditions give its best plan.

They do if its Lagrangian, at the solution's multipliers, is convex as a loss over all the plans within its
bounds. The quadratic terms are tested together, by their matrix. Each other term must be convex by itself:
by the rules for composing convex functions, or by the range of its second derivative.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.checking.ranges import Range, Ranges, over
from loopcheck.agents.checking.reply import Reply
from loopcheck.agents.solving.calculus import Slopes, gap
from loopcheck.agents.solving.curvature import semidefinite
from loopcheck.agents.stating.arrays import Values
from loopcheck.agents.stating.indexed import (
    ONE,
    ZERO,
    Indices,
    Kink,
    Larger,
    Sum,
    names,
    pieces,
    rename,
    root,
    totals,
)

MAX_TERMS = 2000
MAX_SINGLY = 50  # members that are tested one by one once the whole family has failed
_Term = tuple[sympy.Expr, sympy.Expr, Indices]  # a constant weight, a formula, and the sums around them
_Bend = tuple[Any, Any]  # whether it is convex, and whether it is concave


class _Terms:
    """A Lagrangian cut into a quadratic and other terms."""

    def __init__(self, reply: Reply) -> None:
        self.reply, self.degree = reply, cache(self._degree)
        squares, self.others, self.complete = [], dict[tuple[sympy.Expr, Indices], sympy.Expr](), True
        for count, (weight, part, bound) in enumerate(self._split(ONE, reply.lagrangian, ())):
            if count > MAX_TERMS:
                self.complete = False
                break
            if self.degree(part) == 2:
                squares.append(totals(bound[::-1], weight * part))
            else:
                self.others[part, bound] = self.others.get((part, bound), ZERO) + weight
        self.quadratic = reply.first_order(sympy.Add(*squares), False)

    def _degree(self, part: sympy.Expr) -> float:
        if names(part).isdisjoint(self.reply.choices):
            return 0
        if part.is_Symbol or isinstance(part, Sum):
            return 1 if part.is_Symbol else self.degree(part.body)
        if part.is_Add or part.is_Mul:
            return (max if part.is_Add else sum)(map(self.degree, part.args))
        return (
            self.degree(part.base) * int(part.exp)
            if part.is_Pow and part.exp.is_Integer and part.exp > 0
            else np.inf
        )

    def _split(self, weight: sympy.Expr, part: sympy.Expr, bound: Indices) -> Iterator[_Term]:
        if self.degree(part) < 2:
            return
        own = [each for each in sympy.Mul.make_args(part) if self.degree(each)]
        weight = sympy.Mul(weight, *(each for each in sympy.Mul.make_args(part) if not self.degree(each)))
        part = sympy.Mul(*own)
        curved = [each for each in own if each.is_Add and self.degree(each) > 1]
        if curved:
            rest = sympy.Mul(*(each for each in own if each is not curved[0]))
            for term in curved[0].args:
                yield from self._split(weight, rest * term, bound)
        elif isinstance(part, Sum):
            index = f"{root(part.index)}${len(bound)}"
            yield from self._split(weight, rename(part.body, {part.index: index}), (*bound, index))
        elif isinstance(part, Kink) and self.degree(ahead := part.args[0] - part.args[1]) < 2:
            # Kinks at one place count together, as a dear purchase and a cheap sale of the same thing do.
            factor, rest, moved = gap(ahead, self.reply.axes)
            kink = Larger(rename(rest, {new: old for old, new in moved.items()}), ZERO)
            yield from self._split(weight, part.args[1], bound)
            yield part.sign * abs(factor) * weight, kink, bound
        else:
            yield weight, part, bound

    def bend(self, part: sympy.Expr, axes: Indices, ranges: Ranges) -> _Bend:
        """Tell for each member whether a formula is proved convex, and whether concave."""
        if self.degree(part) < 2:
            return np.True_, np.True_
        if isinstance(part, Sum):
            failures = over(
                part, axes, ranges.values, lambda at: [1.0 * ~b for b in self.bend(part.body, at, ranges)]
            )
            return failures[0] == 0, failures[1] == 0
        own = [each for each in part.args if self.degree(each)]
        bends = [self.bend(each, axes, ranges) for each in own]
        convex, concave = (reduce(np.logical_and, each) for each in zip(*bends, strict=True))
        if part.is_Add:
            return convex, concave
        if part.is_Mul and len(own) == 1:
            weight = sympy.Mul(*(each for each in part.args if not self.degree(each)))
            return _weighted(ranges.values.array(weight, axes), (convex, concave))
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

    def _monomial(self, part: sympy.Expr, axes: Indices, ranges: Ranges) -> _Bend:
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
        slopes = Slopes({}, self.reply.choices)
        (entry, first), *others = slopes.of(part).items() or [((ZERO, ("",)), ZERO)]
        if others or entry[1] or any(isinstance(each, Kink) and self.degree(each) for each in pieces(part)):
            return np.float64(-np.inf), np.float64(np.inf)
        return ranges.of(slopes.of(first).get(entry, ZERO), axes)


def _weighted(weight: Any, bend: _Bend) -> _Bend:
    convex, concave = bend
    return (weight == 0) | np.where(weight > 0, convex, concave), (weight == 0) | np.where(
        weight > 0, concave, convex
    )


def _power(exponent: Any, positive: Any, convex: Any, concave: Any) -> _Bend:
    linear, fraction = (
        convex & concave,
        exponent % 1 != 0,
    )  # a fractional power exists only for a positive base
    rising = (exponent >= 1) & ((convex & positive) | (linear & (fraction | (exponent % 2 == 0))))
    falling = (exponent <= 0) & concave & (positive | fraction)
    return rising | falling, (exponent >= 0) & (exponent <= 1) & concave


_terms = lru_cache(maxsize=256)(_Terms)


def each_member(reply: Reply, shape: tuple[int, ...], test: Callable[[Callable[[str], Any]], bool]) -> Any:
    """Run a test of all members at once and, if it fails, of each. It gets a mask of the others, by copy."""
    passed = np.full(shape, test(lambda _: False))
    if not passed.all() and 1 < passed.size <= MAX_SINGLY:
        ranks = {name: len(at) - len(shape) for name, at in (reply.choices | reply.multipliers).items()}
        for at in np.ndindex(shape):
            others = np.ones(shape, bool)
            others[at] = False
            passed[at] = test(lambda name, mask=others: mask.reshape(*shape, *[1] * ranks[name]))  # type: ignore[misc]
    return passed


def proved(reply: Reply, solution: Values, box: Mapping[str, Range]) -> Any:
    """Tell for each member whether its problem is proved concave. `box` holds the bounds of each copy."""
    terms = _terms(reply)
    values = reply.held(solution, terms.quadratic.program)
    good = np.full(values.shape(reply.axes), terms.complete)
    ranges = Ranges(values, dict(box))
    for (part, bound), weight in terms.others.items():
        axes = (*reply.axes, *bound)
        good &= reply.by_member(_weighted(values.array(weight, axes), terms.bend(part, axes, ranges))[0])
    if good.any() and terms.quadratic.links[1]:
        fixed = {name: (low == high).any() and low == high for name, (low, high) in box.items()}
        matrix = terms.quadratic.jacobian(values, any(map(np.any, fixed.values())))
        good &= each_member(
            reply, good.shape, lambda others: semidefinite(matrix, {n: fixed[n] | others(n) for n in box})
        )
    return good
