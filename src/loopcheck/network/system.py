"""The equilibrium conditions as one function of one vector, with the slopes that Newton's method needs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy

from loopcheck.errors import InputError
from loopcheck.network.derivation import Derivation, derive, in_variables
from loopcheck.network.numeric import Compiled, compiled, full_shape, parameter
from loopcheck.network.stating.model import Network
from loopcheck.network.symbols import FUNCTIONS, TIERS, VARIABLES, Total, Variable, slope
from loopcheck.vi.formulas import constant_parts
from loopcheck.vi.problem import Array

# The slopes that depend on formulas or parameters. All the others are 1, -1 or sigma_h.
_LOCAL = {
    "q_m": ("q_m", "e"),
    "e": ("e", "q_m", "q_md"),
    "q_md": ("q_md", "e"),
    "q_ms_n": ("q_ms_n", "q_ms_r"),
    "q_ms_r": ("q_ms_r",),
    "q_sd_n": ("q_sd_n", "q_sd_r"),
    "q_sd_r": ("q_sd_r",),
    "p_d_n": ("p_d_n", "p_d_r"),
    "p_d_r": ("p_d_n", "p_d_r"),
}
SUMMED = {"d": ("p_d_n", "p_d_r"), "md": ("q_md",)}  # the variables under, and the conditions with, a total


@dataclass(frozen=True)
class _Symbolic:
    """The conditions with each total() as a variable of its own, which keeps the Jacobian sparse."""

    totals: dict[str, Total]  # inner ones first
    conditions: dict[str, sympy.Expr]
    slopes: dict[tuple[str, str], sympy.Expr]


@lru_cache(maxsize=32)
def _symbolic(derivation: Derivation) -> _Symbolic:
    found = set().union(*(formula.atoms(Total) for formula in derivation.conditions.values()))
    ordered = sorted(found, key=lambda total: (len(total.atoms(Total)), str(total)))
    frozen = {total: Variable(f"total{i}") for i, total in enumerate(ordered)}
    totals = {symbol.name: total.func(total.args[0].xreplace(frozen)) for total, symbol in frozen.items()}
    conditions = {name: formula.xreplace(frozen) for name, formula in derivation.conditions.items()}
    formulas = conditions | {name: total.args[0] for name, total in totals.items()}
    pairs = [(row, column) for row, columns in _LOCAL.items() for column in columns]
    for name, total in totals.items():
        pairs += [pair for own in SUMMED[total.axes] for pair in ((own, name), (name, own))]
        pairs += [(name, symbol.name) for symbol in frozen.values() if total.has(symbol)]
    return _Symbolic(
        totals, conditions, {pair: slope(formulas[pair[0]], Variable(pair[1])) for pair in pairs}
    )


class System:
    """A network's conditions, compiled for its parameter values."""

    def __init__(self, network: Network) -> None:
        _refuse_undefined(network)
        self.network, self.derivation = network, derive(network)
        self.symbolic = _symbolic(self.derivation)
        self.total_axes = {name: total.axes for name, total in self.symbolic.totals.items()}
        self.axes = {name: quantity.axes for name, quantity in VARIABLES.items()} | self.total_axes
        self.shapes = {name: full_shape(network, self.axes[name]) for name in VARIABLES}
        ends = np.cumsum([0, *map(math.prod, self.shapes.values())]).tolist()
        self.slices = {name: slice(*ends[i : i + 2]) for i, name in enumerate(VARIABLES)}
        self.size = ends[-1]
        self._totals = {name: self.compile(total, name) for name, total in self.symbolic.totals.items()}
        self._conditions = {name: self.compile(row, name) for name, row in self.symbolic.conditions.items()}
        self.domain = [
            (function, flow, self.compile(edge, flow))
            for function, flow, edge in _edges(tuple(in_variables(network).items()))
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return System, (self.network,)

    def compile(self, formula: sympy.Expr, like: str) -> Compiled:
        """Compile a formula over the same members as the variable `like`."""
        return compiled(formula, self.network, self.axes[like])

    def unpack(self, x: Array) -> dict[str, Any]:
        """Return a view of `x` for each variable, with three axes."""
        return {name: x[part].reshape(self.shapes[name]) for name, part in self.slices.items()}

    def pack(self, values: dict[str, Any]) -> Array:
        """Return one vector from an array or number for each variable."""
        x = np.empty(self.size)
        for name, view in self.unpack(x).items():
            view[...] = values[name]
        return x

    def values(self, x: Array) -> dict[str, Any]:
        """Return the variables and the totals."""
        values = self.unpack(x)
        for name, total in self._totals.items():
            values[name] = total(values)
        return values

    def function(self, x: np.ndarray) -> Array:
        """Return every condition at `x`."""
        values = self.values(x)
        rows = {name: condition(values) for name, condition in self._conditions.items()}
        for _, name, margin in self.domain:
            rows[name] = np.where(np.real(margin(values)) < 0, np.nan, rows[name])
        return np.concatenate([rows[name] for name in VARIABLES], axis=None)

    @cached_property
    def _slopes(self) -> dict[tuple[str, str], Compiled]:
        return {pair: self.compile(formula, pair[0]) for pair, formula in self.symbolic.slopes.items()}

    def slopes(self, x: Array) -> dict[tuple[str, str], Any]:
        """Return the slope of each (condition or summand, variable) pair, with the totals held still."""
        values = self.values(x)
        return {pair: function(values) for pair, function in self._slopes.items()}

    def upper(self) -> Array:
        """Return the upper bounds: only e has one, and not under the printed reading."""
        cap = np.inf if self.network.reading == "printed" else parameter(self.network, "e_m", "m")
        return self.pack(dict.fromkeys(VARIABLES, np.inf) | {"e": cap})

    def name(self, position: int) -> str:
        """Return a name such as q_md[2,1], with members counted from 1."""
        name = next(name for name, part in self.slices.items() if position < part.stop)
        index = np.unravel_index(position - self.slices[name].start, self.network.shape(self.axes[name]))
        return f"{name}[{','.join(str(i + 1) for i in index)}]"


def _refuse_undefined(network: Network) -> None:
    """Name a formula, and the member, for which the parameters alone make it undefined."""
    for function, part in _constants(tuple(in_variables(network).items())):
        axes = FUNCTIONS[function][0]
        undefined = ~np.isfinite(compiled(part, network, axes)({}))
        if undefined.any():
            first = dict(zip("msd", np.argwhere(np.atleast_3d(undefined))[0] + 1, strict=True))
            members = " and ".join(f"{TIERS[axis]} {first[axis]}" for axis in axes)
            names = " or ".join(sorted(map(str, part.free_symbols)))
            cause = f"{part} is undefined" + (f" for {members}" if undefined.size > 1 else "")
            raise InputError(cause, f"Change {names}, or the formula", network.places.get(function))


@lru_cache(maxsize=32)
def _constants(functions: tuple[tuple[str, sympy.Expr], ...]) -> list[tuple[str, sympy.Expr]]:
    return [
        (name, part)
        for name, formula in functions
        for part in constant_parts(formula, FUNCTIONS[name][1].values())
    ]


@lru_cache(maxsize=32)
def _edges(functions: tuple[tuple[str, sympy.Expr], ...]) -> list[tuple[str, str, sympy.Expr]]:
    """Return what must stay positive although the derivatives would not show it, by cost and flow.

    The slope of -log(cap - q) or q/(cap - q) is finite beyond the capacity, where the cost means nothing.
    """
    found = []
    for function, formula in functions:
        if function.startswith("demand"):
            continue
        own = list(FUNCTIONS[function][1].values())
        edges = [part.args[0] for part in formula.atoms(sympy.log)]
        for base in (part.base for part in formula.atoms(sympy.Pow) if part.exp.is_negative):
            edges.append(base * base.xreplace({Variable(name): sympy.Integer(0) for name in own}))
        found += [(function, own[0], edge) for edge in edges if edge.has(Variable) and not edge.is_Symbol]
    return found
