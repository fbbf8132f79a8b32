"""What a file says: sets, families and agents. It holds no parameter's value, so it outlives them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import sympy

from loopcheck.agents.stating.indexed import (
    ONE,
    Indices,
    Kink,
    Sum,
    is_label,
    names,
    parts,
    ref,
    rename,
    rewrite,
    root,
)
from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import SUM


@dataclass(frozen=True, eq=False)
class Family:
    """A name with one member for each choice of its indices."""

    name: str
    indices: Indices
    place: Place

    @property
    def symbol(self) -> sympy.Symbol:
        """The reference to its typical member."""
        return ref(self.name, self.indices)

    @property
    def formulas(self) -> list[sympy.Expr]:
        """All the formulas that were stated for it."""
        found = [each for each in vars(self).values() if isinstance(each, sympy.Expr)]
        return found + [side for left, _, right in getattr(self, "where", ()) for side in (left, right)]


@dataclass(frozen=True, eq=False)
class Definition(Family):
    """A named formula. Agents see through it, unless it is `given`."""

    formula: sympy.Expr
    given: bool = False

    def at(self, indices: Indices) -> sympy.Expr:
        """Return the formula at other indices or labels."""
        return rename(self.formula, dict(zip(self.indices, indices, strict=True)))


@dataclass(frozen=True, eq=False)
class Agent(Definition):
    """An agent, whose formula is its objective. `sign` is 1 if it maximises and -1 if it minimises."""

    sign: int = 1
    stage: sympy.Expr = ONE


class Owner(NamedTuple):
    """An agent that chooses a variable, with its indices in terms of the variable's."""

    agent: str
    indices: Indices


@dataclass(frozen=True, eq=False)
class Unknown(Family):
    """A choice (one owner), a trade (a seller, a buyer and a price) or a variable with a condition."""

    lower: sympy.Expr = sympy.S.Zero
    upper: sympy.Expr = sympy.oo
    start: sympy.Expr = ONE
    where: tuple[tuple[sympy.Expr, str, sympy.Expr], ...] = ()
    stage: sympy.Expr | None = None
    owners: tuple[Owner, ...] = ()
    price: Family | None = None
    condition: sympy.Expr | None = None


@dataclass(frozen=True, eq=False)
class Constraint(Family):
    """``left sign right``, for one agent or, if `agent` is None, shared. Its name is its multiplier's."""

    left: sympy.Expr
    sign: str
    right: sympy.Expr
    agent: str | None

    @property
    def slack(self) -> sympy.Expr:
        """What must not be negative or, for an equation, must be zero."""
        return self.left - self.right if self.sign == ">=" else self.right - self.left


@dataclass(frozen=True, eq=False)
class Statement:
    """A model of agents, checked.

    `sets` holds each set's labels, its count, or the parameter that holds its count. `indices` maps each
    name under ``sets:`` to its index: ``k: {same_as: i}`` is ``i'``. `labelled` lists the labels that
    formulas use, by set and position.
    """

    sets: Mapping[str, tuple[str, ...] | int | str]
    indices: Mapping[str, str]
    places: Mapping[str, Place]
    parameters: dict[str, Family] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    unknowns: dict[str, Unknown] = field(default_factory=dict)
    agents: dict[str, Agent] = field(default_factory=dict)
    constraints: dict[str, Constraint] = field(default_factory=dict)
    labelled: dict[tuple[str, int], Place] = field(default_factory=dict)
    allowed: set[Hashable] = field(default_factory=set)  # the sizes that have passed a test of the limits
    order: tuple[str, ...] = ()  # the unknowns that come first in the vector
    edges: tuple[sympy.Expr, ...] = ()  # formulas below whose zero the model means nothing

    @cached_property
    def prices(self) -> dict[str, Family]:
        """The prices of the trades."""
        return {each.price.name: each.price for each in self.unknowns.values() if each.price}

    @cached_property
    def reported(self) -> dict[str, Family]:
        """The families of a result's ``solution``."""
        return {**self.unknowns, **self.prices, **self.definitions, **self.constraints}

    @cached_property
    def families(self) -> dict[str, Family]:
        """Every family."""
        return {**self.parameters, **self.reported, **self.agents}

    @cached_property
    def formulas(self) -> dict[str, Definition]:
        """The definitions and the objectives."""
        return {**self.definitions, **self.agents}

    @cached_property
    def transparent(self) -> dict[str, Definition]:
        """The formulas that agents see through."""
        return {name: each for name, each in self.formulas.items() if not each.given}

    def chosen(self, agent: str) -> Iterator[tuple[Unknown, Owner]]:
        """Yield what an agent chooses, sells or buys."""
        for unknown in self.unknowns.values():
            yield from ((unknown, owner) for owner in unknown.owners if owner.agent == agent)

    def binding(self, agent: str) -> list[Constraint]:
        """Return an agent's own constraints, and the shared ones in which its choices appear."""
        moved = dependents(self.transparent, {unknown.name for unknown, _ in self.chosen(agent)})
        return [
            each
            for each in self.constraints.values()
            if each.agent in (agent, None) and names(each.slack) & moved
        ]

    def spelt(self, index: str) -> str:
        """Return an index as the file spells it: ``k`` for ``i'``."""
        return next((name for name, own in self.indices.items() if own == index), index)

    def plain(self, formula: sympy.Expr) -> sympy.Expr:
        """Return a formula for showing, in the file's indices and labels, as `parse_formula` would read it.

        Kronecker's delta is the symbol ``=[i,k]``.
        """
        if formula.is_Symbol:
            name, indices = parts(formula)
            formal = self.families[name].indices if name in self.families else indices[-1:] * len(indices)
            return ref(name, map(self._shown, indices, formal))
        if isinstance(formula, Sum):
            return SUM(sympy.Symbol(self.spelt(formula.index)), self.plain(formula.body))
        inside = [self.plain(each) for each in formula.args]
        if isinstance(formula, Kink):
            return (sympy.Max if formula.sign > 0 else sympy.Min)(*inside, evaluate=False)
        return formula.func(*inside) if inside else formula

    def _shown(self, index: str, formal: str) -> str:
        labels = self.sets.get(root(formal))
        return labels[int(index) - 1] if is_label(index) and isinstance(labels, tuple) else self.spelt(index)


def dependents(definitions: Mapping[str, Definition], seeds: Collection[str]) -> frozenset[str]:
    """Return `seeds` and every definition that uses one, however indirectly."""
    found = set(seeds)
    while more := {n for n, each in definitions.items() if n not in found and names(each.formula) & found}:
        found |= more
    return frozenset(found)


def inlined(formula: sympy.Expr, definitions: Mapping[str, Definition]) -> sympy.Expr:
    """Write out these definitions wherever a formula uses them."""
    return rewrite(formula, set(definitions), lambda name, at: inlined(definitions[name].at(at), definitions))


def in_order(uses: Mapping[str, Collection[str]], places: Mapping[str, Place]) -> list[str]:
    """Return the names with each after those that it uses, refusing a circle."""
    try:
        order = TopologicalSorter({name: sorted(used) for name, used in uses.items()}).static_order()
        return [name for name in order if name in uses]
    except CycleError as error:
        circle = error.args[1][::-1]
        remedy = "Give one a value of its own, or make it an unknown under 'variables' with a condition"
        cause = f"these are defined in a circle: {' uses '.join(circle)}"
        raise InputError(cause, remedy, places[circle[0]]) from None
