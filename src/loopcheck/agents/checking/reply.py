"""An agent's own problem, with all that it does not choose held at a solution.

Each member gets a copy of its choices and multipliers. The members' problems are then apart, so one array
holds them all, and a further first axis holds many trial plans for each.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.solving.calculus import Slopes, gradient
from loopcheck.agents.solving.conditions import Conditions
from loopcheck.agents.solving.derivation import Derivation, counts_for, personal
from loopcheck.agents.stating.arrays import Program, Values, aligner
from loopcheck.agents.stating.indexed import (
    SAME,
    ZERO,
    Indices,
    names,
    parts,
    ref,
    references,
    rename,
    rewrite,
    same,
    total,
    totals,
)
from loopcheck.agents.stating.statement import Family, dependents

TRIAL = "\N{FULLWIDTH LATIN SMALL LETTER T}"  # an index that no file can spell, as names are normalised


class Reply:
    """The problem of each member of one family of agents.

    Attributes
    ----------
    axes
        The trial, then the agent's indices. Every copy's indices start with them.
    choices, multipliers
        Each copy's indices.
    sources
        For each copy, the family that it stands for and where in it.
    """

    def __init__(self, derivation: Derivation, name: str) -> None:
        statement = derivation.statement
        self.derivation, self.agent = derivation, statement.agents[name]
        self._own, self._chosen = personal(self.agent), list(statement.chosen(name))
        self._moved = dependents(statement.transparent, {unknown.name for unknown, _ in self._chosen})
        self.axes: Indices = (TRIAL, *self._own.values())
        self.sources: dict[str, tuple[str, Indices]] = {}
        self.choices = dict(
            self._copy(unknown, dict(zip(owner.indices, self._own.values(), strict=True)))
            for unknown, owner in self._chosen
        )
        loss = self._in_copies(-self.agent.sign * rename(self.agent.formula, self._own))
        self.loss = sympy.Add(
            *(term for term in sympy.Add.make_args(loss) if names(term) & self.choices.keys())
        )
        self.multipliers: dict[str, Indices] = {}
        self.slacks: dict[str, sympy.Expr] = {}
        for constraint in statement.binding(name):
            own = self._own if constraint.agent else {}
            copy, self.multipliers[copy] = self._copy(constraint, own)
            self.slacks[copy] = self._in_copies(rename(constraint.slack, own))
        terms = [
            totals(at[len(self.axes) :], ref(c, at) * self.slacks[c]) for c, at in self.multipliers.items()
        ]
        self.lagrangian = self.loss - sympy.Add(*terms)

    def _copy(self, family: Family, own: Mapping[str, str]) -> tuple[str, Indices]:
        name = f"own {len(self.sources)}"
        self.sources[name] = family.name, tuple(own.get(index, index) for index in family.indices)
        return name, (*self.axes, *(index for index in family.indices if index not in own))

    def _in_copies(self, formula: sympy.Expr) -> sympy.Expr:
        def replace(name: str, at: Indices) -> sympy.Expr:
            if definition := self.derivation.statement.transparent.get(name):
                return self._in_copies(definition.at(at))
            found = held = ref(name, at)
            for copy, (unknown, owner) in zip(self.choices, self._chosen, strict=True):
                if unknown.name == name and counts_for(unknown, owner, self.agent, at):
                    place = dict(zip(unknown.indices, at, strict=True))
                    mine = sympy.Mul(*map(same, (place.get(i, i) for i in owner.indices), self.axes[1:]))
                    own = ref(
                        copy, (*self.axes, *(place[index] for index in self.choices[copy][len(self.axes) :]))
                    )
                    found += mine * (own - held)
            return found

        return rewrite(formula, self._moved, replace, _split_sum)

    def first_order(self, lagrangian: sympy.Expr, constrained: bool) -> Conditions:
        """Return the slope of a formula in each choice, with the slacks too if `constrained`."""
        partials = Slopes({}, self.choices).of(lagrangian).items()
        formulas = {name: gradient(partials, ref(name, at), {}) for name, at in self.choices.items()}
        indices = self.choices | (self.multipliers if constrained else {})
        return Conditions(indices, formulas | self.slacks, self.derivation.conditions.definitions)

    @cached_property
    def conditions(self) -> Conditions:
        """The first-order conditions of its own problem."""
        return self.first_order(self.lagrangian, True)

    @cached_property
    def alone(self) -> bool:
        """Whether its problem is the same whatever the others do."""
        return not self.derivation.conditions.program.varies(self.lagrangian)

    def take(self, arrays: Mapping[str, Any], copies: Mapping[str, Indices]) -> dict[str, Any]:
        """Return each member's part of the model's arrays."""
        found = {}
        for copy, axes in copies.items():
            name, at = self.sources[copy]
            found[copy] = (
                aligner(at, axes)(arrays[name]) if at else np.reshape(arrays[name], (1,) * len(axes))
            )
        return found

    def held(self, values: Values, program: Program, trials: int = 1) -> Values:
        """Return the values for `program` with everything at the solution, the copies included."""
        fixed = {
            key: each
            for store in (values.fixed, values)
            for key, each in store.items()
            if isinstance(key, str)
        }
        fixed |= self.take(values, self.choices | self.multipliers)
        absent = self.take(
            dict.fromkeys(values, np.False_) | dict(values.absent),
            {copy: axes for copy, axes in self.choices.items() if self.sources[copy][0] in values.absent},
        )
        return Values(program, {**values.sizes, TRIAL: trials}, fixed, {**values.absent, **absent})

    def by_member(self, good: Any) -> Any:
        """Tell for each trial and member whether an array holds along all its further axes."""
        return np.all(good, tuple(range(len(self.axes), np.ndim(good))))


def _split_sum(index: str, body: sympy.Expr) -> sympy.Expr:
    """Add up a formula that treats one member apart: as if it did not, plus that member's difference."""
    deltas = [parts(each)[1] for each in references(body) if parts(each)[0] == SAME]
    pair = min((at for at in deltas if index in at and any(i.endswith("@") for i in at)), default=None)
    if pair is None:
        return total(index, body)
    own = dict.fromkeys([index], next(each for each in pair if each != index))
    apart = rewrite(body, {SAME}, lambda _, at: ZERO if at == pair else same(*at))
    return _split_sum(index, apart) + rename(body, own) - rename(apart, own)


@lru_cache(maxsize=32)
def replies(derivation: Derivation) -> dict[str, Reply]:
    """Return the problem of each family of agents."""
    return {name: Reply(derivation, name) for name in derivation.statement.agents}
