"""Each stage's conditions and objectives as functions of many plays at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sympy import Symbol

from loopcheck.agents.stages.calculus import Array, Formulas, Mask, magnitude, slope, symbols_of
from loopcheck.agents.stages.conditions import ADJOINT, CHOICE, EDGE, KINK, MARKET, Mover, Stage, regimes

SCORE, NOISE, EXACT = -3, -2, -1  # a play's last columns: one mover's gain, its rounding, conditions met
ROUNDING = 1e-10


def definite(matrices: Array, margin: float) -> Mask:
    """Mark the matrices whose symmetric part, scaled to a unit diagonal, has no eigenvalue below `margin`."""
    unit = np.sqrt(np.abs(np.diagonal(matrices, axis1=1, axis2=2))) + 1e-100
    scaled = (matrices + matrices.transpose(0, 2, 1)) / (2 * unit[:, :, None] * unit[:, None, :])
    finite = np.isfinite(scaled).all(axis=(1, 2))
    return finite & (np.linalg.eigvalsh(np.where(finite[:, None, None], scaled, 0))[:, 0] >= margin)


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
        weights = {each.symbol for each in stage.unknowns if each.role == KINK}
        self._curvature = None
        if last and not weights & symbols_of(mover.lagrangian):
            second = [-slope(slope(mover.lagrangian, a), b) for a in mover.choices for b in mover.choices]
            if not any(symbols_of(each) & set(mover.choices) for each in second):
                self._curvature = Formulas(second, column)

    def judged(self, plays: Array) -> tuple[Array, Array]:
        """Return the gain, which is minus infinity where a constraint fails, and its rounding."""
        values, sizes = np.split(self._values(plays), 2, axis=1)
        miss = np.where(self.equations, np.abs(values[:, 1:]), -values[:, 1:])
        allowed = (miss <= ROUNDING * sizes[:, 1:] + 1e-12).all(axis=1) & np.isfinite(values[:, 0])
        return np.where(allowed, values[:, 0], -np.inf), np.where(allowed, 10 * ROUNDING * sizes[:, 0], 0)

    def size(self, plays: Array) -> Array:
        """Return, as a column, the size of the terms of its gain."""
        return self._values(plays)[:, len(self.equations) + 1, None] + 1e-9

    def concave(self, plays: Array, margin: float = -1e-12) -> Mask:
        """Mark where its Lagrangian is a concave quadratic, so that its conditions prove a best answer."""
        if self._curvature is None:
            return np.zeros(len(plays), dtype=bool)
        return definite(self._curvature(plays).reshape(-1, len(self.columns), len(self.columns)), margin)


class Level:
    """A stage, compiled.

    Attributes
    ----------
    columns
        Where its unknowns stand in a play.
    earlier, onwards
        The columns of the choices before it; and of its own and later choices and market variables.
    """

    def __init__(self, stages: Sequence[Stage], index: int, column: Mapping[Symbol, int]) -> None:
        def columns(some: Sequence[Stage]) -> list[int]:
            return [column[u.symbol] for each in some for u in each.own if u.role in (CHOICE, MARKET)]

        self.stage, self._column = stages[index], column
        unknowns, self.last = self.stage.unknowns, index == len(stages) - 1
        self.columns = [column[each.symbol] for each in unknowns]
        self.earlier, self.onwards = columns(stages[:index]), columns(stages[index:])
        self.roles = np.array([each.role for each in unknowns])
        self.adjoints, self.weights = self.roles == ADJOINT, np.isin(self.roles, (KINK, EDGE))
        self._onward, self._regimes = stages[index:], dict[int, tuple[list[int], Array]]()
        self.players = [Player(each, self.stage, column, self.last) for each in self.stage.movers]
        self.alone = len(self.players) == 1 and MARKET not in self.roles
        self.conditions = Formulas((each.condition for each in unknowns), column)
        self._bounds = Formulas([*(u.lower for u in unknowns), *(u.upper for u in unknowns)], column)
        self._switches = []
        for role in (KINK, EDGE):
            found = [each for each in unknowns if each.role == role]
            gaps = Formulas((each.condition for each in found), column) if found else None
            weights = {each.symbol for each in found}
            passes = 1 + sum(bool(symbols_of(each.condition) & weights) for each in found)
            self._switches += [(role, [column[each.symbol] for each in found], gaps)] * passes if gaps else []

    def bounds(self, plays: Array) -> list[Array]:
        """Return the lower and the upper bounds of the unknowns."""
        return np.split(self._bounds(plays), 2, axis=1)

    def settle(self, plays: Array, edges: bool = True) -> None:
        """Give each kink and edge the weight of the side that the play is on. On the kink it stays."""
        for role, columns, function in self._switches:
            if edges or role == KINK:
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
        """Whether the choices' conditions are linear in the stage's unknowns, and nobody else has any."""
        own = {each.symbol for each in self.stage.unknowns}
        rates = (slope(u.condition, each) for u in self.stage.unknowns if u.role == CHOICE for each in own)
        return MARKET not in self.roles and not any(symbols_of(each) & own for each in rates)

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
