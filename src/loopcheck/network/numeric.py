"""Running a typical member's formula over all members at once.

Every array has the three axes m, s, d, of length 1 where a quantity does not vary, so NumPy's
broadcasting lines members up. Parts of a formula without variables are worked out once.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy

from loopcheck.network.stating.model import REQUIRED, Network
from loopcheck.network.symbols import QUANTITIES, Sum, Variable

Values = Mapping[str, Any]
Compiled = Callable[[Values], Any]
Plan = Callable[[Network], Any]  # gives a constant, or a Compiled

_UNARY: dict[Any, Callable[[Any], Any]] = {sympy.exp: np.exp, sympy.log: np.log, sympy.Abs: np.abs}


def full_shape(network: Network, axes: str) -> tuple[int, ...]:
    """Return the three-axis shape of a quantity over `axes`."""
    m, s, d = network.size
    return m if "m" in axes else 1, s if "s" in axes else 1, d if "d" in axes else 1


def parameter(network: Network, name: str, axes: str) -> Any:
    """Return a parameter as seen from a formula over `axes`."""
    value = network.parameters[name]
    if not isinstance(value, np.ndarray):
        return np.asarray(value)[()]
    return value.reshape(full_shape(network, REQUIRED[name][0] if name in REQUIRED else axes))


def summed_axes(network: Network, part: Sum) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the positions of a sum's axes, and the least shape of what it adds up."""
    return tuple("msd".index(axis) for axis in part.axes), full_shape(network, part.axes)


def add_up(values: Any, positions: tuple[int, ...], shape: tuple[int, ...]) -> Any:
    """Sum over some axes, counting a value that is the same for all members once for each."""
    return np.add.reduce(values + np.zeros(shape), positions, keepdims=True)


def compiled(formula: sympy.Expr, network: Network, axes: str) -> Compiled:
    """Return a function from the variables' arrays to the formula's array."""
    with np.errstate(all="ignore"):
        result = _plan(formula, axes)(network)
    return result if callable(result) else lambda _: result


@lru_cache(maxsize=4096)
def _plan(part: sympy.Expr, axes: str) -> Plan:
    """Read a formula once, so that new parameter values cost no more work in SymPy."""
    if isinstance(part, Variable):
        fetch = operator.itemgetter(part.name)
        return lambda _: fetch
    if part.is_Symbol:
        return lambda network: parameter(network, part.name, axes)
    if part.is_Atom:
        value = np.float64(float(part) if part.is_extended_real else np.nan)
        return lambda _: value
    if isinstance(part, Sum):
        return _plan_sum(part, _plan(part.args[0], axes + part.axes))
    if part.is_Pow:
        return _plan_pair(operator.pow, _plan(part.base, axes), _plan(part.exp, axes))
    if part.is_Add or part.is_Mul:
        # Constants first, then the smaller arrays, so that most of the work is on few numbers.
        first, *others = sorted(part.args, key=lambda each: (_rank(each), _negated(each)))
        plan = _plan(first, axes)
        for each in others:
            if part.is_Add and _negated(each):
                plan = _plan_pair(operator.sub, plan, _plan(-each, axes))
            else:
                plan = _plan_pair(operator.add if part.is_Add else operator.mul, plan, _plan(each, axes))
        return plan
    function, inner = _UNARY[part.func], _plan(part.args[0], axes)
    return lambda network: _apply(function, inner(network))


def _axes_of(part: sympy.Expr) -> set[str]:
    """Return the axes along which the variables of a formula are sure to make it vary."""
    if isinstance(part, Variable):
        return set(QUANTITIES[part.name].axes if part.name in QUANTITIES else "")
    inner = set[str]().union(*map(_axes_of, part.args))
    return inner - set(part.axes) if isinstance(part, Sum) else inner


def _rank(part: sympy.Expr) -> int:
    return len(_axes_of(part)) if part.has(Variable) else -1


def _negated(part: sympy.Expr) -> bool:
    return part.is_Mul and part.args[0] == -1


def _plan_sum(part: Sum, inner: Plan) -> Plan:
    complete = set(part.axes) <= _axes_of(part.args[0])

    def bind(network: Network) -> Any:
        positions, shape = summed_axes(network, part)
        if complete:
            return _apply(partial(np.add.reduce, axis=positions, keepdims=True), inner(network))
        return _apply(partial(add_up, positions=positions, shape=shape), inner(network))

    return bind


def _plan_pair(operation: Callable[[Any, Any], Any], left: Plan, right: Plan) -> Plan:
    def bind(network: Network) -> Any:
        a, b = left(network), right(network)
        if callable(a) and callable(b):
            return lambda values: operation(a(values), b(values))
        if callable(a):
            return lambda values: operation(a(values), b)
        return (lambda values: operation(a, b(values))) if callable(b) else operation(a, b)

    return bind


def _apply(function: Callable[[Any], Any], inner: Any) -> Any:
    return (lambda values: function(inner(values))) if callable(inner) else function(inner)
