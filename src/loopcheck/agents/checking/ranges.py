"""The range of a formula when its unknowns are known only to lie in ranges, and the size of its terms."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.stating.arrays import Values, aligner, summed
from loopcheck.agents.stating.indexed import Indices, Kink, Step, Sum, free, parts, root

Range = tuple[Any, Any]


def over(part: Sum, axes: Indices, values: Values, terms: Callable[[Indices], Any]) -> list[Any]:
    """Add up each array that `terms` gives over the axes of a sum's body, and view it along `axes`."""
    own = tuple(axis for axis in axes if axis in free(part))
    count, align = values.sizes[root(part.index)], aligner(own, axes)
    return [align(summed(each, len(own) + 1, count)) for each in terms((*own, part.index))]


def bulk(part: sympy.Expr, axes: Indices, values: Values) -> Any:
    """Return what a formula would come to if none of its terms cancelled. Rounding is small beside this."""
    if part.is_Symbol and (definition := values.program.definitions.get(parts(part)[0])):
        key = ("bulk", definition.name)
        if key not in values:
            whole = bulk(definition.formula, definition.indices, values)
            values[key] = whole if np.ndim(whole) else np.reshape(whole, (1,) * len(definition.indices))
        return aligner(parts(part)[1], axes)(values[key])
    if isinstance(part, Sum):
        return over(part, axes, values, lambda inside: [finite(bulk(part.body, inside, values))])[0]
    if part.is_Add or part.is_Mul or isinstance(part, Kink):
        inside = sorted((bulk(each, axes, values) for each in part.args), key=np.size)
        return reduce(np.multiply if part.is_Mul else np.add, inside)
    return np.abs(values.program.plan(part, axes)(values))


def finite(array: Any) -> Any:
    """Return an array with 0 for what is undefined."""
    return array if np.isfinite(array).all() else np.where(np.isfinite(array), array, 0)


class Ranges:
    """Bounds on formulas that hold for every value of the unknowns in `known`, perhaps wider than need be.

    `values` supplies all else. A definition may have a range in `known` too, which narrows its formula's.
    """

    def __init__(self, values: Values, known: dict[str, Range]) -> None:
        self.values, self.known = values, known
        self._found: dict[tuple[sympy.Expr, Indices], Range] = {}

    def of(self, part: sympy.Expr, axes: Indices) -> Range:
        """Return the least and the most that a formula can be."""
        if not self.values.program.varies(part):
            value = self.values.array(part, axes)
            return value, value
        if (part, axes) not in self._found:
            low, high = (
                end if np.ndim(end) else np.reshape(end, (1,) * len(axes)) for end in self._of(part, axes)
            )
            self._found[part, axes] = (
                np.where(np.isnan(low), -np.inf, low),
                np.where(np.isnan(high), np.inf, high),
            )
        return self._found[part, axes]

    def _of(self, part: sympy.Expr, axes: Indices) -> Any:
        if part.is_Symbol:
            name, indices = parts(part)
            low, high = self.known.get(name, (None, None))
            if definition := self.values.program.definitions.get(name):
                least, most = self.of(definition.formula, definition.indices)
                low, high = (least, most) if low is None else within((least, most), (low, high))
            return [aligner(indices, axes)(end) for end in (low, high)]
        if isinstance(part, Sum):
            return over(part, axes, self.values, lambda inside: self.of(part.body, inside))
        inside = [self.of(each, axes) for each in part.args]
        if part.is_Add:
            return [sum(ends) for ends in zip(*inside, strict=True)]
        if part.is_Mul:
            return reduce(times, inside)
        if part.is_Pow and not self.values.program.varies(part.exp):
            return power(inside[0], inside[1][0])
        if part.is_Pow:
            return map(np.exp, times(_log(inside[0]), inside[1]))
        if isinstance(part, Kink):
            return map(np.maximum if part.sign > 0 else np.minimum, *inside)
        if isinstance(part, Step):
            return 1.0 * (inside[0][0] > 0), 1.0 * (inside[0][1] >= 0)
        return _log(inside[0]) if isinstance(part, sympy.log) else map(np.exp, inside[0])


def within(wide: Range, narrow: Range) -> Range:
    """Return what two ranges share or, if nothing, the nearest end of the first."""
    low = np.minimum(np.fmax(wide[0], narrow[0]), wide[1])
    return low, np.maximum(np.fmin(wide[1], narrow[1]), low)


def times(a: Range, b: Range) -> Range:
    """Return the range of a product."""
    corners = [np.where((x == 0) | (y == 0), 0.0, x * y) for x in a for y in b]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def power(base: Range, exponent: Any) -> Range:
    """Return the range of a power."""
    low: Any = np.where(exponent % 1 == 0, base[0], np.maximum(base[0], 0))
    high = base[1]
    ends, across = (low**exponent, high**exponent), (low < 0) & (high >= 0)
    least = np.where(across & (exponent > 0), np.minimum(np.minimum(*ends), 0), np.minimum(*ends))
    pole = across & (exponent < 0)
    return np.where(pole, -np.inf, least), np.where(pole, np.inf, np.maximum(*ends))


def _log(a: Range) -> Range:
    return np.log(np.maximum(a[0], 0)), np.log(a[1])
