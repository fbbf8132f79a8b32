"""What a file says: sets, families and agents. It holds no parameter's value, so it outlives them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import sympy

from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import SUM
from loopcheck.symbolic.evaluation import Program
from loopcheck.symbolic.functions import If, Provided, Reciprocal, Seam
from loopcheck.symbolic.indexed import (
    INSIDE,
    ONE,
    Definition,
    Family,
    Indices,
    Kink,
    Sum,
    dependents,
    is_label,
    names,
    parts,
    pieces,
    ref,
    root,
    shifted,
    unshifted,
)

STEADY = "steady"  # the family of the long run, in a model with states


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
    started: bool = False  # whether the file gives the start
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


class Motion(NamedTuple):
    """How the states of a differential game move.

    For a linear-state game, `entries` holds the slopes of the rates, and there is nothing else. For a
    linear-quadratic one it holds the packed game, whose choices, limits and agents are named here in order.
    """

    entries: tuple[sympy.Expr, ...]
    choices: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()


class Premise(NamedTuple):
    """What must hold, of the parameters and for all choices, for the model to mean anything."""

    gap: sympy.Expr
    relation: str  # to 0: ">", ">=" or "="
    cause: str
    remedy: str
    place: Place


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
    random: dict[str, Definition] = field(default_factory=dict)  # the distribution of each random variable
    rates: dict[str, Definition] = field(default_factory=dict)  # of each state; its start is a parameter
    discount: Definition | None = None
    motion: Motion | None = None
    premises: list[Premise] = field(default_factory=list)
    beyond: dict[tuple[str, str], Definition] = field(
        default_factory=dict
    )  # by "before" or "after", and name
    typed: Statement | None = None  # as it was before chance and time were worked out, for showing

    def rewritten(self, change: Callable[[sympy.Expr, Place], sympy.Expr]) -> Statement:
        """Return it with a change made to every formula that may hold choices."""

        def changed(families: Mapping[str, Any], *keys: str) -> dict[str, Any]:
            return {
                name: replace(
                    f, **{k: change(getattr(f, k), f.place) for k in keys if getattr(f, k) is not None}
                )
                for name, f in families.items()
            }

        return replace(
            self,
            definitions=changed(self.definitions, "formula"),
            agents=changed(self.agents, "formula"),
            rates=changed(self.rates, "formula"),
            unknowns=changed(self.unknowns, "condition"),
            constraints=changed(self.constraints, "left", "right"),
        )

    @cached_property
    def prices(self) -> dict[str, Family]:
        """The prices of the trades."""
        return {each.price.name: each.price for each in self.unknowns.values() if each.price}

    @cached_property
    def reported(self) -> dict[str, Family]:
        """The families of a result's ``solution``."""
        return {**self.unknowns, **self.prices, **self.definitions, **self.constraints}

    @cached_property
    def outcomes(self) -> dict[str, Family]:
        """Those, and the objectives."""
        return {**self.reported, **self.agents}

    @cached_property
    def families(self) -> dict[str, Family]:
        """Every family."""
        return {**self.parameters, **self.outcomes}

    @cached_property
    def formulas(self) -> dict[str, Definition]:
        """The definitions and the objectives."""
        return {**self.definitions, **self.agents}

    @cached_property
    def transparent(self) -> dict[str, Definition]:
        """The formulas that agents see through."""
        return {name: each for name, each in self.formulas.items() if not each.given}

    @cached_property
    def may_be_staged(self) -> bool:
        """Whether some choices come before others, or can under some values of the parameters."""
        stages = {each.stage for each in self.unknowns.values() if each.stage is not None}
        return len(stages) > 1 or any(each.free_symbols for each in stages)

    @cached_property
    def discrete(self) -> frozenset[str]:
        """The parameters that give a count or a stage."""
        counts = [given for given in self.sets.values() if isinstance(given, str)]
        stages = [each.stage for each in self.unknowns.values() if each.stage is not None]
        return frozenset(counts).union(*map(names, stages))

    @cached_property
    def program(self) -> Program:
        """What evaluates its formulas."""
        return Program(self.formulas, [*self.unknowns, *self.prices, *self.constraints])

    @cached_property
    def branching(self) -> list[Family]:
        """The families with an ``if`` in them."""
        return [
            f for f in self.families.values() if any(isinstance(p, If) for e in f.formulas for p in pieces(e))
        ]

    @cached_property
    def may_jump(self) -> list[Family]:
        """Those in which an unknown decides an ``if`` whose branches are not known to meet."""
        return [f for f in self.branching if any(self.jumps_at(p) for e in f.formulas for p in pieces(e))]

    def jumps_at(self, part: sympy.Expr) -> bool:
        """Say whether a part of a formula is such an ``if``."""
        return isinstance(part, If) and not isinstance(part, Seam) and self.program.varies(part.args[0])

    def needed_beside(self, agent: str) -> frozenset[str]:
        """Return the names in all that makes an equilibrium, but for one agent's objective."""
        found = [each.formula for each in self.agents.values() if each.name != agent]
        found += [each.formula for each in self.definitions.values() if each.given]
        found += [each.slack for each in self.constraints.values()]
        found += [each.condition for each in self.unknowns.values() if each.condition is not None]
        return frozenset().union(*map(names, found))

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

    def refuse_idle_constraints(self, staged: bool) -> None:
        """Refuse a constraint that its agent cannot affect.

        In stages it may name only the choices of others: a leader steers those of its followers.
        """
        bound = {each.name for name in self.agents for each in self.binding(name)}
        chosen = dependents(self.transparent, {name for name, each in self.unknowns.items() if each.owners})
        for name, each in self.constraints.items():
            if name not in bound and not (staged and each.agent and names(each.slack) & chosen):
                cause = f"no choice of {each.agent or 'any agent'} appears in {name}"
                remedy = "Write it in terms of choices and 'define'; agents take what is 'given' as fixed"
                if names(each.slack) & chosen:
                    remedy = "Move it to the agent that makes these choices, or give the agents stages"
                raise InputError(cause, remedy, self.places[name])

    def spelt(self, index: str) -> str:
        """Return an index as the file spells it: ``k`` for ``i'``."""
        return next((name for name, own in self.indices.items() if own == index), index)

    @property
    def bounds_need_path(self) -> bool:
        """Whether a bound may bind midway, or tempt a leader. Algebra sees only the two ends of a path."""
        return bool(self.motion and self.motion.limits and (len(self.rates) > 1 or self.may_be_staged))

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
        if isinstance(formula, If) and all(name.startswith(INSIDE) for name in names(formula.args[0])):
            return self.plain(formula.args[1])
        if isinstance(formula, Provided):
            return ONE
        inside = [self.plain(each) for each in formula.args]
        if isinstance(formula, Reciprocal):
            return 1 / inside[0]
        if isinstance(formula, Kink):
            return (sympy.Max if formula.sign > 0 else sympy.Min)(*inside, evaluate=False)
        return formula.func(*inside) if inside else formula

    def _shown(self, index: str, formal: str) -> str:
        labels = self.sets.get(root(formal))
        if is_label(index) and isinstance(labels, tuple) and 0 < int(index) <= len(labels):
            return labels[int(index) - 1]
        base, shift = unshifted(index)
        return shifted(self.spelt(base), shift)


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
