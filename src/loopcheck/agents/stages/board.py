"""The layout of a play: a column for each parameter and each unknown, and the values that are reported."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from sympy import Expr, Symbol

from loopcheck.agents.stages.calculus import Array, Formulas
from loopcheck.agents.stages.conditions import CHOICE, MARKET, MULTIPLIER, stages_of
from loopcheck.agents.stages.levels import Level
from loopcheck.agents.stages.scalar import Scalar
from loopcheck.errors import InputError


class Board:
    """A model with every stage compiled.

    Attributes
    ----------
    reported
        The formula of each name that has a value in the answer, objectives included.
    """

    def __init__(self, model: Scalar) -> None:
        self.model, self.stages = model, stages_of(model)
        symbols = [*model.parameters, *(each.symbol for each in self.stages[0].unknowns)]
        self.column = {symbol: i for i, symbol in enumerate(symbols)}
        self.levels = [Level(self.stages, i, self.column) for i in range(len(self.stages))]
        self.own = [each for stage in self.stages for each in stage.own]
        named = {
            each.symbol.name: each.symbol for each in self.own if each.role in (CHOICE, MARKET, MULTIPLIER)
        }
        self.reported: dict[str, Expr] = {**named, **model.reported, **model.objectives}
        self.values = Formulas(self.reported.values(), self.column)
        self._places = [self.column[each.symbol] for each in self.own]
        self._limits = Formulas((f for u in self.own for f in (u.lower, u.start, u.upper)), self.column)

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

    def point(self, play: Array) -> dict[Symbol, float]:
        """Return a play by symbol."""
        return dict(zip(self.column, play.tolist(), strict=False))

    def numbers(self, plays: Array) -> list[dict[str, float]]:
        """Return the reported values of each play."""
        with np.errstate(all="ignore"):
            return [dict(zip(self.reported, row, strict=True)) for row in (self.values(plays) + 0.0).tolist()]

    def regimes(self, plays: Array) -> list[bytes]:
        """Return a key for each play that says which bounds, constraints and kinks bind in it."""
        (lower, _, upper), x = self.limits(plays), plays[:, self._places]
        return [row.tobytes() for row in np.hstack([x <= lower, x >= upper])]
