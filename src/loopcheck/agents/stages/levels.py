"""A model in stages, compiled: its conditions and objectives as functions of many plays at once.

A play is a row of numbers, with a column for each parameter and each unknown.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Symbol

from loopcheck.agents.scalar import Scalar
from loopcheck.agents.stages.adjoints import (
    ADJOINT,
    CHOICE,
    EDGE,
    KINK,
    LATER,
    MARKET,
    MULTIPLIER,
    Mover,
    Stage,
    regimes,
    slopes,
    stages_of,
)
from loopcheck.errors import InputError
from loopcheck.symbolic.compiling import Array, Formulas
from loopcheck.symbolic.concavity import definite
from loopcheck.symbolic.functions import If, Special
from loopcheck.symbolic.indexed import references

SCORE, NOISE, EXACT = -3, -2, -1  # a play's last columns: one mover's gain, its rounding, conditions met
ROUNDING = 1e-10
MAX_STAGES = 5  # the search's work multiplies with each
WEIGHTS = (KINK, EDGE)
Roles = Sequence[str]
Mask: TypeAlias = Any  # an array of truth values; NumPy's own types take any(axis=...) for a single one


def magnitude(formula: Expr) -> Expr:
    """Return the size that the formula would have if nothing in it cancelled. Rounding is relative to it."""
    if isinstance(formula, sympy.Max | sympy.Min):  # a part that is passed over counts only near the kink
        sizes = [magnitude(each) for each in formula.args]
        gaps = [sympy.Abs(formula - each, evaluate=False) for each in formula.args]
        return sympy.Add(
            *(size / (1 + (1e6 * gap / (size + 1e-30)) ** 4) for size, gap in zip(sizes, gaps, strict=True))
        )
    if isinstance(formula, If):
        return formula.func(formula.args[0], *map(magnitude, formula.args[1:]))
    if isinstance(formula, Special):
        return sympy.Abs(formula.size(), evaluate=False)
    if formula.is_Add:
        return sympy.Add(*map(magnitude, formula.args))
    if formula.is_Mul:
        return sympy.Mul(*map(magnitude, formula.args))
    if formula.is_Pow and formula.exp.is_positive:
        return magnitude(formula.base) ** formula.exp
    return abs(formula) if formula.is_number else sympy.Abs(formula, evaluate=False)


def _bends(mover: Mover, stage: Stage) -> list[Expr] | None:
    """If the Lagrangian is a quadratic plus multiples of max(0, d), return how far each part bends down."""
    gaps = {each.symbol: each.condition for each in stage.own if each.role == KINK}
    used = [each for each in gaps if each in references(mover.lagrangian)]
    first = slopes(mover.lagrangian, [*mover.choices, *used])
    second = [-each for choice in mover.choices for each in slopes(first[choice], mover.choices).values()]
    moved = [each for each in used if references(gaps[each]) & {*mover.choices, *gaps}]
    kinks = [sympy.cancel(first[each] / gaps[each]) for each in moved]
    seams = [each.args[0] for each in mover.lagrangian.atoms(If)]
    if any(references(each) & {*mover.choices} for each in second + seams):
        return None
    if any(references(each) & {*gaps} for each in map(gaps.get, moved)):
        return None
    return None if any(references(each) & {*mover.choices, *moved} for each in kinks) else second + kinks


class Player:
    """One mover's own problem.

    Attributes
    ----------
    columns, places
        Where its choices stand in a play, and among the stage's unknowns.
    moving
        The stage's unknowns that change when it alone deviates.
    """

    def __init__(self, mover: Mover, stage: Stage, column: Mapping[Symbol, int], last: bool) -> None:
        self.mover, self.name, self._column = mover, mover.name, column
        self.columns = np.array([column[each] for each in mover.choices])
        self.places = np.array([i for i, each in enumerate(stage.unknowns) if each.symbol in mover.choices])
        self.moving = np.array(
            [each.role != MARKET and mover.name in (each.agents or [mover.name]) for each in stage.unknowns]
        )
        self.equations = np.array([each.equality for each in mover.constraints], dtype=bool)
        formulas = [mover.gain, *(each.slack for each in mover.constraints)]
        self._values = Formulas([*formulas, *map(magnitude, formulas)], column)
        bends = _bends(mover, stage) if last else None
        self._curvature = None if bends is None else Formulas(bends, column)

    def judged(self, plays: Array) -> tuple[Array, Array]:
        """Return the gain, which is minus infinity where a constraint fails, and its rounding."""
        values, sizes = np.split(self._values(plays), 2, axis=1)
        miss = np.where(self.equations, np.abs(values[:, 1:]), -values[:, 1:])
        allowed = (miss <= ROUNDING * sizes[:, 1:] + 1e-12).all(axis=1) & np.isfinite(values[:, 0])
        return np.where(allowed, values[:, 0], -np.inf), np.where(allowed, 10 * ROUNDING * sizes[:, 0], 0)

    def size(self, plays: Array) -> Array:
        """Return, as a column, the size of the terms of its gain."""
        return self._values(plays)[:, len(self.equations) + 1, None] + 1e-9

    def units(self, plays: Array) -> Array:
        """Return a unit for each choice in which the gain's curvature is of the order of 1."""
        own = np.abs(plays[:, self.columns])
        units = (own + 1e-3 * own.max(axis=1, keepdims=True) + 1e-3 * (own == 0) + 1e-9) / np.sqrt(
            self.size(plays)
        )
        return np.where(np.isfinite(units) & (units > 0), units, 1)

    def concave(self, plays: Array, margin: float = -1e-12) -> Mask:
        """Mark where its Lagrangian is proved concave, so that its conditions prove a best answer."""
        if self._curvature is None:
            return np.zeros(len(plays), dtype=bool)
        size = len(self.columns)
        second, kinks = np.split(self._curvature(plays), [size**2], axis=1)
        return definite(second.reshape(-1, size, size), margin) & (kinks >= 0).all(axis=1)


class ExhaustedError(Exception):
    """A search has used up its allowance."""


@dataclass
class Allowance:
    """The work that a search may still do, in evaluations of a stage's conditions at one play."""

    left: float = np.inf

    def spend(self, plays: int) -> None:
        self.left -= plays + 200  # what one call costs, however few its plays
        if self.left < 0:
            raise ExhaustedError


class Level:
    """A stage, compiled.

    Attributes
    ----------
    columns
        Where its unknowns stand in a play.
    pairs, weighted, twins
        For each edge, by column: the adjoints that multiply it, the equation that it weights, and the edge of
        the same unknown's other bound.
    earlier, onwards
        The columns of the choices before it; and of its own and later choices and market variables.
    """

    def __init__(
        self, stages: Sequence[Stage], index: int, column: Mapping[Symbol, int], allowance: Allowance
    ) -> None:
        def columns(some: Sequence[Stage]) -> list[int]:
            return [column[u.symbol] for each in some for u in each.own if u.role in (CHOICE, MARKET)]

        self.stage, self._column, self.allowance = stages[index], column, allowance
        unknowns, self.last = self.stage.unknowns, index == len(stages) - 1
        self.columns = [column[each.symbol] for each in unknowns]
        self.earlier, self.onwards = columns(stages[:index]), columns(stages[index:])
        self.roles = np.array([each.role for each in unknowns])
        self.adjoints, self.weights = self.roles == ADJOINT, np.isin(self.roles, WEIGHTS)
        edged = np.array([[b.role == EDGE and b.of in (a.of, a.symbol) for b in unknowns] for a in unknowns])
        self.pairs, self.weighted = (edged & (self.roles == role)[:, None] for role in (ADJOINT, LATER))
        self.twins = edged & edged.T & ~np.eye(len(unknowns), dtype=bool)
        self._onward, self._regimes = stages[index:], dict[int, tuple[list[int], Array]]()
        self.players = [Player(each, self.stage, column, self.last) for each in self.stage.movers]
        self.alone = len(self.players) == 1 and MARKET not in self.roles
        self.conditions = Formulas((each.condition for each in unknowns), column)
        self._bounds = Formulas([*(u.lower for u in unknowns), *(u.upper for u in unknowns)], column)
        self._switches = []
        for role in WEIGHTS:
            found = [each for each in unknowns if each.role == role]
            gaps = Formulas((each.condition for each in found), column) if found else None
            weights = {each.symbol for each in found}
            passes = 1 + sum(bool(references(each.condition) & weights) for each in found)
            self._switches += [(role, [column[each.symbol] for each in found], gaps)] * passes if gaps else []

    def bounds(self, plays: Array) -> list[Array]:
        """Return the lower and the upper bounds of the unknowns."""
        return np.split(self._bounds(plays), 2, axis=1)

    def settle(self, plays: Array, roles: Roles = WEIGHTS) -> None:
        """Give each kink and edge the weight of the side that the play is on. On the kink it stays."""
        for role, columns, function in self._switches:
            if role in roles:
                gaps, size = function(plays), function.slopes(plays, [], self.earlier + self.onwards)[1]
                near = 100 * ROUNDING * np.where(np.isfinite(size), size, 0) + 1e-11
                plays[:, columns] = np.where(np.abs(gaps) > near, gaps < 0, plays[:, columns])

    def regimes(self, most: int) -> tuple[list[int], Array]:
        """Return the columns of the weights, and their values in up to `most` regimes, the plainest first."""
        if most not in self._regimes:
            found = list(regimes(self._onward, most))
            self._regimes[most] = (
                [self._column[each] for each in found[0]],
                np.array([[*each.values()] for each in found if each]),
            )
        return self._regimes[most]

    @cached_property
    def _linear(self) -> bool:
        """Whether the conditions are linear, with no market, kink or constraint on another's choices."""
        own = {each.symbol for each in self.stage.unknowns}
        rates = (
            r for u in self.stage.unknowns if u.role == CHOICE for r in slopes(u.condition, own).values()
        )
        others = (
            references(limit.condition) & {*mover.choices}
            for limit in self.stage.own
            for mover in self.stage.movers
            if limit.role == MULTIPLIER and mover.name not in limit.agents
        )
        plain = not {MARKET, KINK} & {*self.roles} and not any(others)
        return plain and not any(references(each) & own for each in rates)

    def strictly_monotone(self, plays: Array) -> Mask:
        """Mark where the problems are concave and the conditions can have only one solution."""
        if self.alone:
            return self.players[0].concave(plays, 1e-10)
        if not (self.last and self._linear):
            return np.zeros(len(plays), dtype=bool)
        chosen: NDArray[np.intp] = np.flatnonzero(self.roles == CHOICE)
        matrices = self.conditions.slopes(plays, [self.columns[i] for i in chosen])[0][:, chosen]
        unique = definite(matrices, 1e-10)
        return unique & np.all([each.concave(plays) for each in self.players], axis=0)


class Board:
    """A model with every stage compiled.

    Attributes
    ----------
    reported
        The formula of each name that has a value in the answer, objectives included.
    """

    def __init__(self, model: Scalar) -> None:
        if len(model.stages) > MAX_STAGES:
            cause = f"this model has {len(model.stages)} stages, and this needs the search by numbers"
            raise InputError(cause, f"That takes {MAX_STAGES} at most; solve the last ones by hand")
        if model.jump:
            cause = f"{model.jump} jumps, and exact algebra could not settle this model"
            remedy = "Solve each side of the jump by itself, with bounds, and compare them"
            raise InputError(f"{cause}. No search is trusted at a jump", remedy)
        self.model, self.stages = model, stages_of(model)
        symbols = [*model.parameters, *(each.symbol for each in self.stages[0].unknowns)]
        self.column = {symbol: i for i, symbol in enumerate(symbols)}
        self.allowance = Allowance()
        self.levels = [Level(self.stages, i, self.column, self.allowance) for i in range(len(self.stages))]
        self.own = [each for stage in self.stages for each in stage.own]
        self.reported = model.outcomes
        self.values = Formulas(self.reported.values(), self.column)
        self._places = [self.column[each.symbol] for each in self.own]
        self._limits = Formulas((f for u in self.own for f in (u.lower, u.start, u.upper)), self.column)

    @cached_property
    def sizes(self) -> Formulas:
        """The `magnitude` of each reported value."""
        return Formulas(map(magnitude, self.reported.values()), self.column)

    def start(self, values: Mapping[str, float], at: Mapping[str, float] | None = None) -> Array:
        """Return a play with these parameters, and each unknown at its start or where `at` puts it."""
        play = np.zeros(len(self.column) + 3)
        play[: len(self.model.parameters)] = [values[each.name] for each in self.model.parameters]
        lower, start, upper = self.limits(play[None])[:, 0]
        if not (lower <= upper).all():
            i = int(np.argmin(lower <= upper))
            cause = f"the lower bound of {self.own[i].symbol}, {lower[i]:g}, is above its upper, {upper[i]:g}"
            raise InputError(cause, "Change the bounds, or the parameters in them")
        play[self._places] = np.clip(start, lower, upper)
        for each in self.own if at else ():
            if np.isfinite(number := (at or {}).get(each.symbol.name, np.nan)):
                play[self.column[each.symbol]] = number
        return play

    def limits(self, plays: Array) -> Array:
        """Return the lower bounds, the starts and the upper bounds of each stage's own unknowns."""
        with np.errstate(all="ignore"):
            return self._limits(plays).reshape(len(plays), -1, 3).transpose(2, 0, 1)

    def numbers(self, plays: Array) -> list[dict[str, float]]:
        """Return the reported values of each play."""
        with np.errstate(all="ignore"):
            return [dict(zip(self.reported, row, strict=True)) for row in (self.values(plays) + 0.0).tolist()]

    def regimes(self, plays: Array) -> list[bytes]:
        """Return a key for each play that says which bounds, constraints and kinks bind in it."""
        (lower, _, upper), x = self.limits(plays), plays[:, self._places]
        return [row.tobytes() for row in np.hstack([x <= lower, x >= upper])]


def copies(plays: Array, count: int) -> Array:
    """Return `count` candidates like each play, none of them scored."""
    candidates = np.repeat(plays[:, None], count, axis=1)
    candidates[..., SCORE:] = -np.inf, 0, 0
    return candidates


def same(a: Array, b: Array, columns: Sequence[int], within: float = 1e-7) -> Mask:
    """Mark the plays that agree in these columns."""
    a, b = a[..., columns], b[..., columns]
    return (np.abs(a - b) <= within * (np.abs(a) + np.abs(b)) + within / 100).all(axis=-1)


def beats(a: Array, b: Array, share: float = 1.0) -> Mask:
    """Mark where `a` gains more than `b`, beyond this share of their rounding."""
    return a[..., SCORE] - share * (a[..., NOISE] + b[..., NOISE]) > b[..., SCORE]


def at(candidates: Array, keys: Array | Mask) -> Array:
    """Return each history's first candidate with the highest key."""
    return candidates[np.arange(len(candidates)), keys.argmax(axis=1)]


def unbeaten(candidates: Array) -> Mask:
    """Mark the best candidates. Within rounding, those that meet the conditions go first."""
    sure = candidates[..., SCORE] - candidates[..., NOISE]
    best = np.isfinite(candidates[..., SCORE]) & ~beats(at(candidates, sure)[:, None], candidates)
    exact = best & (candidates[..., EXACT] > 0)
    exact &= ~beats(at(candidates, np.where(exact, sure, -np.inf))[:, None], candidates, 0.03)
    highest = best & (sure == sure.max(axis=1, keepdims=True))
    return np.where(exact.any(axis=1, keepdims=True), exact, highest)
