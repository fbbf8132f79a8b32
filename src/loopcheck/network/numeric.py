"""Running a typical member's formula over all members at once.

Every array has the three axes m, s, d, of length 1 where a quantity does not vary, so NumPy's
broadcasting lines members up. Parts of a formula without variables are worked out once.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy

from loopcheck.network.model import REQUIRED, Network
from loopcheck.network.symbols import Sum, Variable

Values = Mapping[str, Any]
Compiled = Callable[[Values], Any]

_UNARY: dict[Any, Callable[[Any], Any]] = {sympy.exp: np.exp, sympy.log: np.log, sympy.Abs: np.abs}


def full_shape(network: Network, axes: str) -> tuple[int, ...]:
    """Return the three-axis shape of a quantity over `axes`."""
    return tuple(count if axis in axes else 1 for axis, count in zip("msd", network.size, strict=True))


def parameter(network: Network, name: str, axes: str) -> Any:
    """Return a parameter as seen from a formula over `axes`."""
    value = network.parameters[name]
    if np.ndim(value) == 0:
        return np.asarray(value)[()]
    return value.reshape(full_shape(network, REQUIRED[name][0] if name in REQUIRED else axes))


def summed_axes(network: Network, part: Sum) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the positions of a sum's axes, and the least shape of what it adds up."""
    return tuple("msd".index(axis) for axis in part.axes), full_shape(network, part.axes)


def add_up(values: Any, positions: tuple[int, ...], shape: tuple[int, ...]) -> Any:
    """Sum over some axes, counting a value that is the same for all members once for each."""
    if np.ndim(values) == 0 or any(values.shape[i] != shape[i] for i in positions):
        values = values + np.zeros(shape)
    return np.add.reduce(values, positions, keepdims=True)


def compiled(formula: sympy.Expr, network: Network, axes: str) -> Compiled:
    """Return a function from the variables' arrays to the formula's array."""
    with np.errstate(all="ignore"):
        result = _build(formula, network, axes)
    return result if callable(result) else lambda _: result


def _build(part: sympy.Expr, network: Network, axes: str) -> Any:
    """Return a constant, or a function of the variables."""
    if isinstance(part, Variable):
        return operator.itemgetter(part.name)
    if part.is_Symbol:
        return parameter(network, part.name, axes)
    if part.is_Atom:
        return np.float64(float(part) if part.is_extended_real else np.nan)
    if isinstance(part, Sum):
        positions, shape = summed_axes(network, part)
        inner = _build(part.args[0], network, axes + part.axes)
        return _apply(lambda values: add_up(values, positions, shape), inner)
    parts = [_build(each, network, axes) for each in part.args]
    if part.is_Pow:
        return _combine(operator.pow, *parts)
    if part.is_Add or part.is_Mul:
        operation = operator.add if part.is_Add else operator.mul
        # Constants first, then the smaller arrays, so that most of the work is on few numbers.
        ranked = sorted(
            zip(part.args, parts, strict=True), key=lambda pair: (callable(pair[1]), _rank(pair[0]))
        )
        return reduce(lambda a, b: _combine(operation, a, b), (built for _, built in ranked))
    return _apply(_UNARY[part.func], parts[0])


def _rank(part: sympy.Expr) -> int:
    if isinstance(part, Variable):
        return part.name.startswith(("q_ms", "q_sd", "q_md"))
    return 0 if isinstance(part, Sum) else max(map(_rank, part.args), default=0)


def _apply(function: Callable[[Any], Any], inner: Any) -> Any:
    return (lambda values: function(inner(values))) if callable(inner) else function(inner)


def _combine(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if callable(a) and callable(b):
        return lambda values: operation(a(values), b(values))
    if callable(a):
        return lambda values: operation(a(values), b)
    return (lambda values: operation(a, b(values))) if callable(b) else operation(a, b)
