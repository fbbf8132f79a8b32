"""The chain rule for indexed formulas. Its work does not grow with the sets."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping

import sympy

from loopcheck.agents.stating.indexed import (
    ONE,
    Indices,
    Kink,
    Step,
    Sum,
    free,
    names,
    parts,
    rename,
    root,
    same,
    totals,
)
from loopcheck.agents.stating.statement import Definition, dependents

Entry = tuple[sympy.Symbol, Indices]  # a reference, and the indices of the sums around it
Partials = dict[Entry, sympy.Expr]
Lift = Callable[[sympy.Expr, frozenset[str]], sympy.Symbol | None]


class Slopes:
    """Differentiates by the families `leaves`, seeing through `definitions`.

    The change in a formula is the sum, over each entry and its indices, of the entry's partial times the
    change in its reference. `weight` gives the share of a kink's slope that comes from its first formula,
    from how far that one is ahead. `lift` may name a sum or a reference as an unknown of its own.
    """

    def __init__(
        self,
        definitions: Mapping[str, Definition],
        leaves: Collection[str],
        weight: Callable[[sympy.Expr], sympy.Expr] = Step,
        lift: Lift | None = None,
    ) -> None:
        self.definitions, self.leaves, self.weight, self.lift = definitions, leaves, weight, lift
        self.moved = dependents(definitions, leaves)
        self._known: dict[tuple[sympy.Expr, frozenset[str]], Partials] = {}

    def of(self, formula: sympy.Expr, context: frozenset[str] = frozenset()) -> Partials:
        """Return a formula's partials. `context` holds the indices that are open around it."""
        if names(formula).isdisjoint(self.moved):
            return {}
        key = (formula, context if self.lift else frozenset())
        if key not in self._known:
            self._known[key] = self._of(formula, context)
        return self._known[key]

    def _of(self, part: sympy.Expr, context: frozenset[str]) -> Partials:
        if part.is_Symbol and parts(part)[0] not in self.leaves:
            name, indices = parts(part)
            return self.of(self.definitions[name].at(indices), context)
        if part.is_Symbol or isinstance(part, Sum):
            lifted = self.lift(part, context) if self.lift else None
            if lifted is not None or part.is_Symbol:
                return {(part if lifted is None else lifted, ()): ONE}
            found = {}
            for (symbol, bound), partial in self.of(part.body, context | {part.index}).items():
                moved = {part.index: f"{root(part.index)}#{len(bound)}"}
                found[rename(symbol, moved), (*bound, moved[part.index])] = rename(partial, moved)
            return found
        terms: dict[Entry, list[sympy.Expr]] = {}
        for position, argument in enumerate(part.args):
            if inside := self.of(argument, context):
                outer = self._outer(part, position)
                for entry, partial in inside.items():
                    terms.setdefault(entry, []).append(partial if outer is ONE else outer * partial)
        added = {entry: sympy.Add(*each) for entry, each in terms.items()}
        return {entry: partial for entry, partial in added.items() if partial != 0}

    def _outer(self, part: sympy.Expr, position: int) -> sympy.Expr:
        """Return the slope of a formula in one of its arguments."""
        if part.is_Add:
            return ONE
        if part.is_Mul:
            return sympy.Mul(*part.args[:position], *part.args[position + 1 :])
        if part.is_Pow:
            return part * sympy.log(part.base) if position else part.exp * part.base ** (part.exp - 1)
        if isinstance(part, Kink):
            share = self.weight(part.sign * (part.args[0] - part.args[1]))
            return 1 - share if position else share
        if isinstance(part, Step):
            return sympy.S.Zero
        return part if isinstance(part, sympy.exp) else 1 / part.args[0]


def gradient(
    entries: Iterable[tuple[Entry, sympy.Expr]], wanted: sympy.Symbol, outer: Mapping[str, str]
) -> sympy.Expr:
    """Return the slope in the member `wanted`. `outer` renames the indices that the formula left open."""
    (name, target), terms = parts(wanted), []
    for (symbol, bound), partial in entries:
        if parts(symbol)[0] != name:
            continue
        changes, matches = dict(outer), []
        for index, own in zip(parts(symbol)[1], target, strict=True):
            if index in bound and index not in changes:
                changes[index] = own
            else:
                matches.append(same(changes.get(index, index), own))
        terms.append(
            totals([i for i in bound if i not in changes], sympy.Mul(*matches, rename(partial, changes)))
        )
    return sympy.Add(*terms)


def gap(ahead: sympy.Expr, kept: Indices) -> tuple[sympy.Expr, sympy.Expr, dict[str, str]]:
    """Spell the gap between a kink's formulas one way, whatever its scale, its sign and its other indices.

    Returns the factor taken out, what is left, and the new name of each index that is not `kept`.
    """
    moved = {index: f"{root(index)}~{n}" for n, index in enumerate(sorted(free(ahead) - set(kept)))}
    factor, rest = rename(ahead, moved).as_content_primitive()
    return (-factor, -rest, moved) if rest.could_extract_minus_sign() else (factor, rest, moved)
