"""The range of a formula when its variables are known only to lie in ranges."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy

from loopcheck.network.numeric import add_up, compiled, summed_axes
from loopcheck.network.stating.model import Network
from loopcheck.network.symbols import Sum, Variable

Range = tuple[Any, Any]


def enclose(part: sympy.Expr, ranges: Mapping[str, Range], network: Network, axes: str) -> Range:
    """Return bounds that hold for every choice of the variables. They may be wider than need be."""
    if isinstance(part, Variable):
        return ranges[part.name]
    if not part.has(Variable):
        value = compiled(part, network, axes)({})
        return value, value
    inner = [enclose(each, ranges, network, axes) for each in part.args]
    if isinstance(part, Sum):
        low, high = (add_up(end, *summed_axes(network, part)) for end in inner[0])
    elif part.is_Add:
        low, high = (sum(ends) for ends in zip(*inner, strict=True))
    elif part.is_Mul:
        low, high = reduce(_product, inner)
    elif part.is_Pow and not part.exp.has(Variable):
        low, high = _power(inner[0], inner[1][0])
    elif part.is_Pow:
        low, high = map(np.exp, _product(_log(inner[0]), inner[1]))
    else:
        low, high = _log(inner[0]) if isinstance(part, sympy.log) else map(np.exp, inner[0])
    return np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)


def _product(a: Range, b: Range) -> Range:
    corners = [np.where((x == 0) | (y == 0), 0.0, x * y) for x in a for y in b]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _log(a: Range) -> Range:
    return np.log(np.maximum(a[0], 0)), np.log(a[1])


def _power(base: Range, exponent: Any) -> Range:
    low: Any = np.where(exponent % 1 == 0, base[0], np.maximum(base[0], 0))
    high = base[1]
    ends, across = (low**exponent, high**exponent), (low < 0) & (high >= 0)
    least = np.where(across & (exponent > 0), np.minimum(np.minimum(*ends), 0), np.minimum(*ends))
    pole = across & (exponent < 0)
    return np.where(pole, -np.inf, least), np.where(pole, np.inf, np.maximum(*ends))
