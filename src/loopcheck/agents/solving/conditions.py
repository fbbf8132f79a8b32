"""Conditions for families of unknowns, and their Jacobian as blocks between families."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy

from loopcheck.agents.solving.blocks import Blocks, Pattern
from loopcheck.agents.solving.calculus import Slopes
from loopcheck.agents.stating.arrays import Plan, Program, Values
from loopcheck.agents.stating.indexed import (
    ONE,
    Indices,
    free,
    is_label,
    parts,
    plainest,
    ref,
    rename,
    root,
    same,
    totals,
)
from loopcheck.agents.stating.statement import Definition


class Link(NamedTuple):
    """How one family's conditions change with another family."""

    row: str
    column: str
    pattern: Pattern
    axes: Indices
    slope: sympy.Expr


@dataclass(frozen=True, eq=False)
class Conditions:
    """The `formulas` that belong to each family of unknowns, over that family's `indices`."""

    indices: Mapping[str, Indices]
    formulas: Mapping[str, sympy.Expr]
    definitions: Mapping[str, Definition]

    @cached_property
    def program(self) -> Program:
        """What evaluates them."""
        return Program(self.definitions, self.indices)

    @cached_property
    def links(self) -> tuple[dict[str, Indices], list[Link]]:
        """The Jacobian's families and entries.

        A sum that many members share gets an unknown of its own, after the others, with an equation that
        defines it. So a total that touches everyone adds a row and a column, not a dense block.
        """
        rows = [(name, at, self.formulas[name]) for name, at in self.indices.items()]
        lifted: dict[sympy.Expr, str] = {}

        def lift(part: sympy.Expr, context: frozenset[str]) -> sympy.Symbol | None:
            if free(part) == context or (part.is_Symbol and len(free(part)) == len(parts(part)[1])):
                return None
            moved = plainest(sorted(free(part)))
            if (whole := rename(part, moved)) not in lifted:
                lifted[whole] = f"sum {len(lifted) + 1}"
                rows.append((lifted[whole], tuple(moved.values()), -whole))
            return ref(lifted[whole], moved)

        slopes, links = Slopes(self.definitions, self.indices, lift=lift), []
        for name, indices, formula in rows:  # it grows as sums are met
            if name not in self.indices:
                links.append(Link(name, name, tuple(range(len(indices))), indices, ONE))
            for (symbol, bound), slope in slopes.of(formula, frozenset(indices)).items():
                links.append(_link(name, indices, symbol, bound, slope, self._formal(symbol, rows)))
        return {name: indices for name, indices, _ in rows}, links

    def _formal(self, symbol: sympy.Symbol, rows: list[tuple[str, Indices, sympy.Expr]]) -> Indices:
        name = parts(symbol)[0]
        return self.indices[name] if name in self.indices else next(at for n, at, _ in rows if n == name)

    @cached_property
    def linear(self) -> bool:
        """Whether the Jacobian is the same everywhere."""
        return not any(self.program.varies(link.slope) for link in self.links[1])

    @cached_property
    def _plans(self) -> list[tuple[tuple[str, str, Pattern], Plan, tuple[int, ...]]]:
        return [
            (each[:3], self.program.plan(each.slope, each.axes), (1,) * len(each.axes))
            for each in self.links[1]
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Conditions, (self.indices, self.formulas, self.definitions)

    def jacobian(self, values: Values, lenient: bool = False) -> Blocks:
        """Return the Jacobian at a point. If `lenient`, a slope that is undefined counts as 0."""
        blocks = Blocks({name: values.shape(indices) for name, indices in self.links[0].items()}, {})
        with np.errstate(all="ignore"):
            for key, plan, unit in self._plans:
                entries = plan(values)
                if lenient and not np.isfinite(entries).all():
                    entries = np.where(np.isfinite(entries), entries, 0)
                blocks.add(*key, entries if entries.ndim == len(unit) else entries.reshape(unit))
        return blocks


def _link(
    row: str, indices: Indices, symbol: sympy.Symbol, bound: Indices, slope: sympy.Expr, formal: Indices
) -> Link:
    column, typed = parts(symbol)
    at: list[str] = []
    for index, own in zip(typed, formal, strict=True):
        at.append(f"{root(own)}%{len(at)}" if is_label(index) or index in at else index)
        slope = slope if at[-1] == index else slope * same(at[-1], index)
    axes = (*indices, *(index for index in at if index not in indices))
    slope = totals([index for index in bound if index not in axes], slope)
    return Link(row, column, tuple(map(axes.index, at)), axes, slope)
