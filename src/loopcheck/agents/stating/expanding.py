"""A small model written out member by member, for games in stages and for closed forms."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache

import numpy as np
import sympy

from loopcheck.agents.stages.scalar import Scalar, ScalarChoice, ScalarConstraint, ScalarVariable
from loopcheck.agents.stating.data import Data, spans
from loopcheck.agents.stating.indexed import ZERO, Kink, Sum, is_label, parts
from loopcheck.agents.stating.statement import Family, Unknown
from loopcheck.errors import InputError

MAX_UNKNOWNS = 400
MAX_TERMS = 20_000  # of one family's formulas
_At = tuple[int, ...]


def structure(data: Data) -> Hashable:
    """Return all that `expand` depends on. Most changes of a parameter leave it as it is."""
    masks = [(name, each.tobytes()) for name, each in (*data.absent.items(), *data.stages.items())]
    formulas = [
        (name, *source.formulas.items(), *sorted(source.cells))
        for name, source in data.sources.items()
        if source.formulas
    ]
    return (*data.sizes.items(), *masks, *formulas)


def numbers(data: Data) -> dict[str, float]:
    """Return the value of each member of each parameter."""
    found: dict[str, float] = {}
    for name, family in data.statement.parameters.items():
        array = np.broadcast_to(data.arrays[name], data.shape(family.indices))
        found.update(zip(data.members(family), array.ravel().tolist(), strict=True))
    return found


def expand(data: Data) -> Scalar:
    """Write out every member. A parameter stays a symbol, unless it is a formula of others."""
    _refuse_large(data)
    statement, writer = data.statement, _Writer(data)
    choices, variables = [], []
    for unknown in statement.unknowns.values():
        for at, name, where in writer.members(unknown):
            limits = [writer.written(each, where) for each in (unknown.lower, unknown.upper, unknown.start)]
            if unknown.condition is not None:
                variables.append(
                    ScalarVariable(sympy.Symbol(name), writer.written(unknown.condition, where), *limits)
                )
                continue
            owners = tuple(data.member(statement.agents[a], _positions(i, where)) for a, i in unknown.owners)
            price = unknown.price and writer.written(unknown.price.symbol, where)
            stage = float(data.stages[unknown.name][at])
            choices.append(
                ScalarChoice(sympy.Symbol(name), owners, stage, limits[0], limits[1], limits[2], price)
            )
    constraints = []
    for each in statement.constraints.values():
        for _, name, where in writer.members(each):
            slack = writer.written(each.slack, where)
            if each.agent:
                agent = statement.agents[each.agent]
                bound = [data.member(agent, _positions(agent.indices, where))]
            else:
                inside = [choice for choice in choices if choice.symbol in slack.free_symbols]
                if len({choice.stage for choice in inside}) > 1:
                    remedy = "State it under 'subject_to' of the agent that moves later"
                    raise InputError(f"{name} is shared across stages", remedy, each.place)
                bound = [agent for choice in inside for agent in choice.agents]
            constraints.append(ScalarConstraint(name, tuple(dict.fromkeys(bound)), slack, each.sign == "="))
    parameters = {n: f for each in statement.parameters.values() for n, f in writer.family(each).items()}
    reported = {n: f for n, f in parameters.items() if f != sympy.Symbol(n)}
    objectives: dict[str, sympy.Expr] = {}
    given = {}
    for formula in statement.formulas.values():
        for _, name, where in writer.members(formula):
            if formula.given:
                given[sympy.Symbol(name)] = writer.written(formula.formula, where)
            else:
                (objectives if formula.name in statement.agents else reported)[name] = writer.written(
                    formula.symbol, where
                )
    return Scalar(
        tuple(f for name, f in parameters.items() if name not in reported),
        tuple(choices),
        objectives,
        frozenset(name for each in statement.agents.values() if each.sign < 0 for name in data.members(each)),
        tuple(constraints),
        tuple(variables),
        given,
        reported,
    )


def _refuse_large(data: Data) -> None:
    statement, remedy = data.statement, "Stages and closed forms are for small models; merge some members"
    families = [*statement.unknowns.values(), *statement.constraints.values()]
    count = sum(data.count(each.indices) for each in families) - sum(map(np.sum, data.absent.values()))
    if count > MAX_UNKNOWNS:
        cause = f"this model has {count:,} unknowns, and the limit here is {MAX_UNKNOWNS}"
        raise InputError(cause, remedy, max(families, key=lambda each: data.count(each.indices)).place)
    for family in statement.families.values():
        if (
            max(map(data.count, [family.indices, *(s for f in family.formulas for s in spans(f))]))
            > MAX_TERMS
        ):
            raise InputError(f"written out, {family.name} has over {MAX_TERMS:,} terms", remedy, family.place)


def _positions(indices: tuple[str, ...], where: dict[str, int]) -> _At:
    return tuple(int(index) - 1 if is_label(index) else where[index] for index in indices)


class _Writer:
    def __init__(self, data: Data) -> None:
        self.data, self.statement, self.member = data, data.statement, cache(self._member)
        self.trades = {each.price.name: each for each in self.statement.unknowns.values() if each.price}

    def members(self, family: Family) -> Iterator[tuple[_At, str, dict[str, int]]]:
        for at in np.ndindex(self.data.shape(family.indices)):
            if not self._absent(family, at):
                yield at, self.data.member(family, at), dict(zip(family.indices, at, strict=True))

    def family(self, family: Family) -> dict[str, sympy.Expr]:
        return {name: self.member(family.name, at) for at, name, _ in self.members(family)}

    def _absent(self, family: Family, at: _At) -> bool:
        trade: Family | Unknown = self.trades.get(family.name, family)
        mask = self.data.absent.get(trade.name)
        return (
            mask is not None and mask[_positions(trade.indices, dict(zip(family.indices, at, strict=True)))]
        )

    def _member(self, name: str, at: _At) -> sympy.Expr:
        family, formula = self.statement.families[name], None
        if self._absent(family, at):
            return ZERO
        if name in self.statement.transparent:
            formula = self.statement.transparent[name].formula
        elif source := self.data.sources.get(name):
            formula = source.formulas.get(at if at in source.cells else None)
        if formula is None:
            return sympy.Symbol(self.data.member(family, at))
        return self.written(formula, dict(zip(family.indices, at, strict=True)))

    def written(self, formula: sympy.Expr, where: dict[str, int]) -> sympy.Expr:
        if formula.is_Symbol:
            name, indices = parts(formula)
            return self.member(name, _positions(indices, where))
        if isinstance(formula, Sum):
            (count,) = self.data.shape([formula.index])
            return sympy.Add(*(self.written(formula.body, where | {formula.index: n}) for n in range(count)))
        inside = [self.written(each, where) for each in formula.args]
        if isinstance(formula, Kink):
            return (sympy.Max if formula.sign > 0 else sympy.Min)(*inside)
        return formula.func(*inside) if inside else formula
