"""Running a typical member's formula over all members at once.

A formula over the indices `axes` gives a number, or an array with one axis for each. An axis along which
nothing varies may have length 1. Parts without unknowns are worked out once for each set of parameters.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.stating.indexed import (
    SAME,
    Indices,
    Larger,
    Smaller,
    Step,
    Sum,
    free,
    is_label,
    names,
    parts,
    references,
    remembered,
    root,
)
from loopcheck.agents.stating.statement import Definition, dependents

Plan = Callable[["Values"], Any]
_FUNCTIONS: dict[type, Callable[..., Any]] = {
    sympy.exp: np.exp,
    sympy.log: np.log,
    Larger: np.maximum,
    Smaller: np.minimum,
    Step: lambda value: np.heaviside(np.real(value), 0.5),
}


@remembered
def aligner(indices: Indices, axes: Indices) -> Callable[[Any], Any]:
    """Return the function that views a family's array, taken at `indices`, along `axes`."""
    if indices == axes or not indices:
        return lambda array: array
    kept = [axes.index(index) for index in indices if not is_label(index)]
    spread = tuple(slice(None) if axis in kept else None for axis in range(len(axes)))
    if len(kept) == len(indices) and kept == sorted(set(kept)):
        return lambda array: array[spread]

    def align(array: Any) -> Any:
        at = [
            min(int(i), n) - 1 if is_label(i) else slice(None)
            for i, n in zip(indices, array.shape, strict=True)
        ]
        return np.einsum(array[tuple(at)], kept, sorted(set(kept)))[spread] if kept else array[tuple(at)]

    return align


class Program:
    """Definitions, and the families that change from one evaluation to the next. It remembers its plans."""

    def __init__(self, definitions: Mapping[str, Definition], unknowns: Collection[str]) -> None:
        self.definitions, self.varying = definitions, dependents(definitions, unknowns)
        self._plans: dict[tuple[sympy.Expr, Indices], Plan] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.definitions, self.varying)

    def varies(self, formula: sympy.Expr) -> bool:
        """Tell whether a formula depends on an unknown."""
        return not names(formula).isdisjoint(self.varying)

    def plan(self, formula: sympy.Expr, axes: Indices) -> Plan:
        """Return a formula as a function of the values."""
        if (formula, axes) not in self._plans:
            plan = self._plan(formula, axes)
            if formula.args and (isinstance(formula, Sum) or not self.varies(formula)):
                plan = _kept(plan, self.varies(formula))
            self._plans[formula, axes] = plan
        return self._plans[formula, axes]

    def _plan(self, part: sympy.Expr, axes: Indices) -> Plan:
        if part.is_Symbol:
            return _fetch(*parts(part), axes)
        if not part.args:
            number = np.float64(float(part) if part.is_extended_real else np.nan)
            return lambda _: number
        if isinstance(part, Sum):
            return self._sum(part, axes)
        if part.is_Add or part.is_Mul:
            return self._chain(part, axes)
        if part.is_Pow and part.exp.is_Number:
            base, power = self.plan(part.base, axes), float(part.exp)
            return lambda values: base(values) ** power
        function = operator.pow if part.is_Pow else _FUNCTIONS[type(part)]
        inside = [self.plan(each, axes) for each in part.args]
        return lambda values: function(*[each(values) for each in inside])

    def _chain(self, part: sympy.Expr, axes: Indices) -> Plan:
        """Add or multiply, the smaller arrays first so that most of the work is on few numbers."""
        fixed = [each for each in part.args if not self.varies(each)]
        terms = [each for each in part.args if self.varies(each)]
        terms += [part.func(*fixed)] if fixed and terms else fixed
        terms.sort(key=lambda each: (len(free(each)), part.is_Add and _negated(each)))
        first, steps = self.plan(terms[0], axes), []
        for each in terms[1:]:
            if part.is_Add and _negated(each):
                steps.append((operator.sub, self.plan(sympy.Mul(*each.args[1:]), axes)))
            else:
                steps.append((operator.add if part.is_Add else operator.mul, self.plan(each, axes)))

        if len(steps) == 1:
            operation, second = steps[0]
            return lambda values: operation(first(values), second(values))

        def chain(values: Values) -> Any:
            result = first(values)
            for operation, plan in steps:
                result = operation(result, plan(values))
            return result

        return chain

    def _sum(self, part: Sum, axes: Indices) -> Plan:
        own = tuple(axis for axis in axes if axis in free(part))
        if own != axes:
            whole, align = self.plan(part, own), aligner(own, axes)
            return lambda values: align(whole(values))
        inside, name = (*own, part.index), root(part.index)
        body, seen = self.plan(part.body, inside), {*inside}
        links = [parts(each) for each in references(part.body) if part.index in free(each) <= seen]

        def add_up(values: Values) -> Any:
            terms = body(values)
            for family, at in links if values.absent else ():
                if family in values.absent and not np.isfinite(terms).all():  # a missing link adds nothing
                    terms = np.where(
                        aligner(at, inside)(values.absent[family]) & ~np.isfinite(terms), 0, terms
                    )
            return summed(terms, len(inside), values.sizes[name])

        return add_up


def summed(terms: Any, rank: int, count: int) -> Any:
    """Add up along the last of `rank` axes, which stands for `count` members."""
    if terms.ndim < rank:
        terms = terms.reshape((1,) * rank)
    return np.add.reduce(terms, -1) if terms.shape[-1] == count else count * terms[..., 0]


def _negated(part: sympy.Expr) -> bool:
    return bool(part.is_Mul and part.args[0] is sympy.S.NegativeOne)


def _fetch(name: str, indices: Indices, axes: Indices) -> Plan:
    if name == SAME:

        def positions(values: Values, index: str) -> Any:
            if is_label(index):
                return int(index) - 1
            return aligner((index,), axes)(np.arange(values.sizes[root(index)]))

        return lambda values: 1.0 * reduce(operator.eq, (positions(values, index) for index in indices))
    if indices == axes or not indices:
        return operator.itemgetter(name)
    align = aligner(indices, axes)
    return lambda values: align(values[name])


def _kept(plan: Plan, varies: bool) -> Plan:
    def kept(values: Values) -> Any:
        store = values if varies else values.fixed
        if plan not in store:
            store[plan] = plan(values)
        return store[plan]

    return kept


class Values(dict[Any, Any]):
    """The array of each family at one point. A definition is worked out when it is first asked for.

    `fixed` holds what stays the same from point to point, and `absent` the members that ``where`` leaves out.
    """

    def __init__(
        self,
        program: Program,
        sizes: Mapping[str, int],
        fixed: dict[Any, Any],
        absent: Mapping[str, Any] | None = None,
    ) -> None:
        self.program, self.sizes, self.fixed, self.absent = program, sizes, fixed, absent or {}

    def at(self, unknowns: Mapping[str, Any]) -> Values:
        """Return the values at another point."""
        values = Values(self.program, self.sizes, self.fixed, self.absent)
        values.update(unknowns)
        return values

    def __missing__(self, name: str) -> Any:
        if name in self.fixed:
            return self.fixed[name]
        definition = self.program.definitions[name]
        value = self.array(definition.formula, definition.indices)
        (self if name in self.program.varying else self.fixed)[name] = value
        return value

    def shape(self, axes: Indices) -> tuple[int, ...]:
        """Return the number of members along each axis."""
        return tuple(self.sizes[root(axis)] for axis in axes)

    def array(self, formula: sympy.Expr, axes: Indices) -> Any:
        """Return a formula's values, with one axis for each index."""
        value = self.program.plan(formula, axes)(self)
        return value if value.ndim == len(axes) else value.reshape((1,) * len(axes))

    def full(self, formula: sympy.Expr, axes: Indices) -> Any:
        """Return a formula's value for every member, read-only."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self.array(formula, axes), self.shape(axes))
