"""The conditions of each stage, built backwards from the last.

Every stage is a complementarity problem: each unknown lies between bounds, and its condition is zero
there, positive on the lower bound and negative on the upper. Three devices keep it so.

- A kink max(0, d) becomes ``weight * d``. It is 0 where d < 0, 1 where d > 0, and between on the kink.
- To the stage before, a follower's bound is a kink too. Its weight, an edge, is 1 where the follower presses
  on the bound, 0 where it does not, and between where the leader holds it at the very point of change.
- A leader anticipates the later unknowns through one adjoint for each: the multiplier of its equation.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Expr, S, Symbol

from loopcheck.agents.scalar import Bounded, End, Move, Scalar, ScalarConstraint
from loopcheck.symbolic.indexed import Slopes, parts, references

CHOICE, MULTIPLIER, MARKET = "choice", "multiplier", "market"  # the roles of a model's own unknowns
KINK, EDGE, ADJOINT, LATER = "kink", "edge", "adjoint", "later"  # and of those that the devices add


def slopes(formula: Expr, symbols: Collection[Symbol]) -> dict[Symbol, Expr]:
    """Return the derivative by each symbol, of a formula whose kinks are written with weights."""
    found = Slopes({}, {parts(each)[0] for each in symbols}).of(formula)
    return {each: found.get((each, ()), S.Zero) for each in symbols}


@dataclass(frozen=True)
class Unknown(Bounded):
    """One unknown of a stage. Its `agents` are those whose problems it is part of."""

    role: str = LATER
    of: Symbol | None = None  # the trade of a price; the later unknown of an edge or an adjoint

    def sides(self) -> list[tuple[Symbol, End]]:
        """List each finite bound, after the weight of its edge."""
        return [(Symbol(f"{end.word} of {self.symbol.name}"), end) for end in self.ends]

    def equation(self) -> Expr:
        """Return what is zero when this unknown meets its condition, given the weights of its edges."""
        pressed = sum(weight * (self.symbol - end.bound) for weight, end in self.sides())
        return pressed + (1 - sum(weight for weight, _ in self.sides())) * self.condition


@dataclass(frozen=True)
class Mover(Move):
    """A move, with a `lagrangian` in which each kink is written with its weight."""

    lagrangian: Expr


@dataclass(frozen=True)
class Stage:
    """Those who move at once. `unknowns` holds their own, then the adjoints, then every later one."""

    number: float
    movers: tuple[Mover, ...]
    unknowns: tuple[Unknown, ...]

    @property
    def own(self) -> list[Unknown]:
        """The unknowns that a derivation by hand would have at this stage."""
        return [each for each in self.unknowns if each.role not in (ADJOINT, LATER)]


class _Kinks:
    """Rewrites max and min with weights. Kinks at the same place share one, whichever way they face."""

    def __init__(self, unknowns: Iterable[Symbol]) -> None:
        self.unknowns, self.weights = frozenset(unknowns), dict[Expr, Symbol]()

    def smooth(self, formula: Expr) -> Expr:
        if not formula.args or not references(formula) & self.unknowns:
            return formula
        inside = [self.smooth(each) for each in formula.args]
        if isinstance(formula, sympy.Max):
            return reduce(lambda a, b: a + self.above(b - a), inside)
        if isinstance(formula, sympy.Min):
            return reduce(lambda a, b: a - self.above(a - b), inside)
        return formula.func(*inside)

    def above(self, gap: Expr) -> Expr:
        spelt = sympy.expand(gap).as_content_primitive()[1]
        if not references(spelt) & self.unknowns:
            return sympy.Max(0, sympy.expand(gap))
        for known, weight in self.weights.items():
            other = sympy.expand(known).as_content_primitive()[1]
            if other in (spelt, -spelt):
                return (weight if other == spelt else 1 - weight) * gap
        return self.weights.setdefault(gap, Symbol(f"kink {len(self.weights) + 1}")) * gap


def _market(model: Scalar, kinks: _Kinks) -> list[Unknown]:
    cleared = [
        Unknown(each.symbol, each.lower, each.upper, each.start, kinks.smooth(each.condition), role=MARKET)
        for each in model.variables
    ]
    given = model.given.items()
    return cleared + [Unknown(n, start=S.One, condition=n - kinks.smooth(f), role=MARKET) for n, f in given]


def _multiplier(limit: ScalarConstraint, kinks: _Kinks) -> Unknown:
    lower, slack = -S.Infinity if limit.equality else S.Zero, kinks.smooth(limit.slack)
    return Unknown(Symbol(limit.name), lower, condition=slack, agents=limit.agents, role=MULTIPLIER)


def _mover(move: Move, kinks: _Kinks) -> Mover:
    gain = move.gain.as_independent(*kinks.unknowns, as_Add=True)[1]
    priced = sum(Symbol(each.name) * kinks.smooth(each.slack) for each in move.constraints)
    return Mover(move.name, move.stage, move.choices, gain, move.constraints, kinks.smooth(gain) + priced)


def _anticipated(later: Stage) -> tuple[list[Unknown], list[Unknown]]:
    """Return the later unknowns with their equations, and the edges in those equations."""
    edges = [
        Unknown(
            weight, S.Zero, S.One, condition=end.room - end.way * each.condition, role=EDGE, of=each.symbol
        )
        for each in later.unknowns
        for weight, end in each.sides()
    ]
    return [Unknown(each.symbol, condition=each.equation()) for each in later.unknowns], edges


def _stage(
    model: Scalar, number: float, movers: list[Mover], rest: list[Unknown], later: Stage | None
) -> Stage:
    followers, edges = _anticipated(later) if later else ([], [])
    marginal, adjoints = {}, []
    for mover in movers:
        names = [Symbol(f"{mover.name} at {number:g} on {each.symbol.name}") for each in followers]
        terms = [name * each.condition for name, each in zip(names, followers, strict=True)]
        moved = [*mover.choices, *(each.symbol for each in followers)]
        marginal[mover.name] = rates = slopes(sympy.Add(mover.lagrangian, *terms), moved)
        adjoints += [
            Unknown(name, condition=rates[each.symbol], agents=(mover.name,), role=ADJOINT, of=each.symbol)
            for name, each in zip(names, followers, strict=True)
        ]
    own = []
    for each in (each for each in model.choices if each.stage == number):
        gains = [marginal[agent][each.symbol] for agent in each.agents]
        both = [
            limit for limit in rest if limit.role == MULTIPLIER and len({*each.agents} & {*limit.agents}) > 1
        ]
        for limit in both:  # counted once
            gains.append(-limit.symbol * slopes(limit.condition, [each.symbol])[each.symbol])
        own.append(
            Unknown(each.symbol, each.lower, each.upper, each.start, -sum(gains), each.agents, role=CHOICE)
        )
        if each.price is not None:
            own.append(
                Unknown(each.price, condition=gains[0], agents=each.agents[:1], role=MARKET, of=each.symbol)
            )
    return Stage(number, tuple(movers), (*own, *rest, *edges, *adjoints, *followers))


def stages_of(model: Scalar) -> list[Stage]:
    """Return the stages with their conditions, the first first."""
    numbers, stage_of = model.stage_numbers, dict(model.stage_of)
    kinks, movers, rest = _Kinks(stage_of), {}, {}
    for number, moves in zip(numbers, model.stages, strict=True):
        limits = [each for each in model.constraints if any(each in move.constraints for move in moves)]
        movers[number] = [_mover(move, kinks) for move in moves]
        rest[number] = [_multiplier(each, kinks) for each in limits]
    rest[numbers[-1]] += _market(model, kinks)
    for gap, weight in kinks.weights.items():
        # A kink belongs to the last stage that both meets it and can move it.
        used = {n: [*(m.lagrangian for m in movers[n]), *(u.condition for u in rest[n])] for n in numbers}
        met = max((n for n in numbers if any(weight in references(f) for f in used[n])), default=numbers[0])
        moved = max(stage_of[each] for each in references(gap) if each in stage_of)
        stage_of[weight] = min(met, moved)
        rest[stage_of[weight]].append(Unknown(weight, S.Zero, S.One, condition=-gap, role=KINK))
    stages: list[Stage] = []
    for number in reversed(numbers):
        stages.insert(0, _stage(model, number, movers[number], rest[number], stages[0] if stages else None))
    return stages


def regimes(stages: Sequence[Stage], most: int) -> Iterator[dict[Symbol, int]]:
    """Yield weights that put each later unknown on a bound or off it, and this stage's kinks on a side.

    First comes what a paper assumes: no choice on a bound and no constraint binding. If there are over `most`
    regimes, the others are drawn at random.
    """
    kinks = [each for each in stages[0].own if each.role == KINK]
    later = [each for stage in stages[1:] for each in stage.own if each.role != EDGE]
    ways = [[0, 1]] * len(kinks)  # 1 is on the lower bound, -1 on the upper and 0 on neither
    for each in later:
        sides = [end.way for end in each.ends]
        ways.append([0, *sides] if each.role in (CHOICE, MARKET) else [*sides[::-1], 0])
    drawn: Iterable[Sequence[int]] = itertools.product(*ways)
    if math.prod(map(len, ways)) > most:
        pick = random.Random(0).choice
        drawn = [
            [each[0] for each in ways],
            *([pick([each[0], *each]) for each in ways] for _ in range(most - 1)),
        ]
    for states in drawn:
        weights = {each.symbol: state for each, state in zip(kinks, states, strict=False)}
        side = {each.symbol: state for each, state in zip(later, states[len(kinks) :], strict=True)}
        for each in (each for stage in reversed(stages[1:]) for each in stage.own):
            on = side[each.symbol] if each.symbol in side else 1 - 2 * weights[each.symbol]
            weights |= {weight: int(end.way == on) for weight, end in each.sides()}
        yield weights
