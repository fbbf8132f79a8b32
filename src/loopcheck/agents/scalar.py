"""A small model written out member by member. Every symbol is plain, and named as its member: q[north,2]."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from loopcheck.agents.data import Data, spans
from loopcheck.agents.statement import Unknown
from loopcheck.errors import InputError
from loopcheck.symbolic.functions import If
from loopcheck.symbolic.indexed import INSIDE, SAME, ZERO, Family, Kink, Sum, free, is_label, parts, unshifted


class End(NamedTuple):
    """A finite bound: ``lower`` or ``upper``, its formula, the room that is left, and the way inwards."""

    word: str
    bound: Expr
    room: Expr
    way: int


@dataclass(frozen=True)
class Bounded:
    """An unknown between bounds. Its condition, if it has one, is 0 there and positive on the lower.

    A choice has one agent, and a trade its seller, its buyer and a price. A market's variable has none.
    """

    symbol: Symbol
    lower: Expr = S.NegativeInfinity
    upper: Expr = S.Infinity
    start: Expr = S.Zero
    condition: Expr = S.Zero
    agents: tuple[str, ...] = ()
    stage: float = 1
    price: Symbol | None = None

    @cached_property
    def ends(self) -> list[End]:
        both = (("lower", self.lower, 1), ("upper", self.upper, -1))
        return [End(word, at, way * (self.symbol - at), way) for word, at, way in both if not at.is_infinite]


@dataclass(frozen=True)
class ScalarConstraint:
    """`slack` is at least 0 or, for an equation, is the right side less the left and is 0."""

    name: str
    agents: tuple[str, ...]
    slack: Expr
    equality: bool = False


@dataclass(frozen=True)
class Move:
    """An agent at one stage: what it chooses there, the `gain` that it wants high, and what it must meet."""

    name: str
    stage: float
    choices: tuple[Symbol, ...]
    gain: Expr
    constraints: tuple[ScalarConstraint, ...]


@dataclass(frozen=True)
class Scalar:
    """The whole model. What `define` names is written out wherever it is used; a `given` stays a symbol.

    Attributes
    ----------
    objectives
        Each agent's objective as typed. Those in `minimisers` want it low.
    reported
        Further named formulas, such as those of `define`.
    jump
        A family whose formula may jump as an unknown changes.
    """

    parameters: tuple[Symbol, ...]
    choices: tuple[Bounded, ...]
    objectives: Mapping[str, Expr]
    minimisers: frozenset[str] = frozenset()
    constraints: tuple[ScalarConstraint, ...] = ()
    variables: tuple[Bounded, ...] = ()
    given: Mapping[Symbol, Expr] = field(default_factory=dict)
    reported: Mapping[str, Expr] = field(default_factory=dict)
    jump: str | None = None

    @cached_property
    def stage_numbers(self) -> list[float]:
        return sorted({each.stage for each in self.choices}) or [1]

    @cached_property
    def stage_of(self) -> dict[Symbol, float]:
        """When each unknown is settled. Markets clear with the last stage."""
        found = {name: each.stage for each in self.choices for name in (each.symbol, each.price) if name}
        market = [*(each.symbol for each in self.variables), *self.given]
        return found | dict.fromkeys(market, self.stage_numbers[-1])

    @property
    def bounded(self) -> list[Bounded]:
        return [*self.choices, *self.variables]

    @cached_property
    def coupled(self) -> frozenset[str]:
        """The agents who trade, or share a constraint."""
        groups = [*(each.agents for each in self.choices), *(each.agents for each in self.constraints)]
        return frozenset(name for agents in groups if len(agents) > 1 for name in agents)

    def chosen(self, stage: int) -> list[Bounded]:
        """List the choices of a stage, by its position."""
        return [each for each in self.choices if each.stage == self.stage_numbers[stage]]

    def _met_at(self, constraint: ScalarConstraint) -> float:
        """An agent that moves twice meets a constraint at its last move that can still affect it."""
        latest = max((at for name, at in self.stage_of.items() if constraint.slack.has(name)), default=0)
        stages = set()
        for agent in constraint.agents:
            moves = sorted(each.stage for each in self.choices if agent in each.agents)
            stages.add(max((each for each in moves if each <= latest), default=moves[0]))
        if len(stages) > 1:
            cause = f"the shared constraint {constraint.name} binds agents of different stages"
            raise InputError(cause, "Give it to one agent, under subject_to")
        return stages.pop()

    @cached_property
    def stages(self) -> list[list[Move]]:
        """The moves of each stage, from the first."""
        met = {each.name: self._met_at(each) for each in self.constraints}

        def move(name: str, stage: float) -> Move:
            choices = tuple(
                each.symbol for each in self.choices if each.stage == stage and name in each.agents
            )
            own = tuple(each for each in self.constraints if met[each.name] == stage and name in each.agents)
            gain = -self.objectives[name] if name in self.minimisers else self.objectives[name]
            return Move(name, stage, choices, gain, own)

        return [
            [move(name, stage) for name in dict.fromkeys(n for each in self.chosen(at) for n in each.agents)]
            for at, stage in enumerate(self.stage_numbers)
        ]

    @cached_property
    def outcomes(self) -> dict[str, Expr]:
        """The formula of each name that has a value in the answer. A constraint's name is its multiplier."""
        own = [*self.stage_of, *(Symbol(each.name) for each in self.constraints)]
        return {**{each.name: each for each in own}, **self.reported, **self.objectives}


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
    return (*data.sizes.items(), *masks, *formulas, data.jump)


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
            bounded = Bounded(sympy.Symbol(name), *limits)
            if unknown.condition is not None:
                variables.append(replace(bounded, condition=writer.written(unknown.condition, where)))
                continue
            owners = tuple(data.member(statement.agents[a], _positions(i, where)) for a, i in unknown.owners)
            price = unknown.price and writer.written(unknown.price.symbol, where)
            stage = float(data.stages[unknown.name][at])
            choices.append(replace(bounded, agents=owners, stage=stage, price=price))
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
        data.jump.name if data.jump else None,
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
    return tuple(int(at) - 1 if is_label(at) else where[at] + shift for at, shift in map(unshifted, indices))


class _Writer:
    def __init__(self, data: Data) -> None:
        self.data, self.statement, self.member = data, data.statement, cache(self._member)
        self._known: dict[Hashable, sympy.Expr] = {}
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
        if (key := (formula, *(where[index] for index in sorted(free(formula))))) not in self._known:
            self._known[key] = self._written(formula, where)
        return self._known[key]

    def _written(self, formula: sympy.Expr, where: dict[str, int]) -> sympy.Expr:
        if formula.is_Symbol:
            name, indices = parts(formula)
            at = _positions(indices, where)
            if name.startswith(INSIDE):
                return sympy.Integer(0 <= at[0] < self.data.sizes[name.removeprefix(INSIDE)])
            return sympy.Integer(at[0] == at[1]) if name == SAME else self.member(name, at)
        if isinstance(formula, If) and (gap := self.written(formula.args[0], where)).is_Rational:
            return self.written(formula.args[1 if gap > 0 else 2], where)
        if isinstance(formula, Sum):
            (count,) = self.data.shape([formula.index])
            return sympy.Add(*(self.written(formula.body, where | {formula.index: n}) for n in range(count)))
        inside = [self.written(each, where) for each in formula.args]
        if isinstance(formula, Kink):
            # SymPy's search for a larger side is slow on the long formulas that a mean comes to.
            return (sympy.Max if formula.sign > 0 else sympy.Min)(*inside, evaluate=not self.statement.random)
        return formula.func(*inside) if inside else formula
