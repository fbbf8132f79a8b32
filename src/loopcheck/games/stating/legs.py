"""Time cut into legs at the moments when a scheduled parameter changes, for a batch of parameter values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy

from loopcheck.errors import InputError
from loopcheck.games.stating.algebra import Values, evaluator
from loopcheck.games.stating.field import Field, field_of
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.schedule import TIME, Change
from loopcheck.inputs.compiling import compiled

LARGEST = 10**100


@dataclass(frozen=True)
class Leg:
    """A stretch of time on which the equations are smooth; arrays have a column for each set of values.

    `data` holds the field's constants or, if these move, the parameters from which `moving` gives them.
    """

    field: Field
    begin: np.ndarray
    end: np.ndarray
    data: np.ndarray
    moving: Callable[..., list[Any]] | None

    def constants(self, t: Any, data: np.ndarray) -> Any:
        return data if self.moving is None else self.moving(t, data)

    def rates(self, t: np.ndarray, u: np.ndarray, data: np.ndarray) -> np.ndarray:
        return self.field.rates(u, self.constants(t, data))

    def scales(self) -> np.ndarray:
        return self.field.scales(self.constants(self.begin, self.data), len(self.begin))

    def steps(self, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the longest step; the latter keeps a passing change from being stepped over."""
        first = 0.5 / np.maximum(self.scales().max(axis=0), 1e-150)
        if self.moving is None:
            return first, np.full_like(first, np.inf)
        return np.minimum(first, 0.01), (end - self.begin) / 100


def check_size(exact: Sequence[Fraction]) -> None:
    if any(abs(value.numerator) > LARGEST * value.denominator for value in exact):
        raise InputError("a payoff difference is larger than 1e100", "State the payoffs in larger units")


def numbers(formulas: Sequence[sympy.Expr], values: Values) -> list[float]:
    """Evaluate exactly and round once, so that large payoffs cancel before they cost any digits."""
    exact = [evaluator(formula)(values) for formula in formulas]
    check_size(exact)
    return [float(value) for value in exact]


def _followed(game: Game, changes: dict[str, Change]) -> tuple[Change, ...]:
    """Add a change for each parameter that follows from one that has changed."""
    for name, formula in game.derived.items():
        moved = {each: changes[each.name].formula for each in formula.free_symbols if each.name in changes}
        if moved and name not in changes:
            changes[name] = Change(name, sympy.S.Zero, formula.xreplace(moved))
    return tuple(changes.values())


def _stages(game: Game, values: Values) -> list[tuple[float, tuple[Change, ...]]]:
    """When each leg begins, and the changes then in force."""
    times = [max(0.0, time) for time in numbers([change.time for change in game.schedule], values)]
    ordered = sorted(zip(times, game.schedule, strict=True), key=lambda pair: pair[0])
    return [
        (begin, _followed(game, {change.name: change for time, change in ordered if time <= begin}))
        for begin in sorted({0.0, *times})
    ]


@lru_cache(maxsize=256)
def _formulas(
    field: Field, changes: tuple[Change, ...], names: tuple[str, ...]
) -> tuple[list[sympy.Expr], Callable[..., list[Any]] | None]:
    current = {sympy.Symbol(change.name): change.formula for change in changes}
    formulas = [constant.xreplace(current) for constant in field.constants]
    if any(formula.has(sympy.zoo, sympy.nan, sympy.I) for formula in formulas):
        raise InputError("the schedule leaves a payoff without a finite, real value.", "Check `schedule`.")
    if not any(formula.has(TIME) for formula in formulas):
        return formulas, None
    return formulas, compiled([TIME, [sympy.Symbol(name) for name in names]], formulas)


@dataclass(frozen=True)
class Route:
    """The legs of one set of values: the changes in force on each, when it begins, and its data."""

    changes: tuple[tuple[Change, ...], ...]
    begins: list[float]
    data: list[list[float]]


def route(game: Game, values: Values) -> Route:
    field, stages = field_of(game.rules), _stages(game, values)
    data = []
    for _, changes in stages:
        formulas, moving = _formulas(field, changes, tuple(game.parameters))
        data.append(
            numbers(formulas, values) if moving is None else [float(values[n]) for n in game.parameters]
        )
    return Route(tuple(changes for _, changes in stages), [begin for begin, _ in stages], data)


def legs_of(game: Game, routes: Sequence[Route]) -> list[Leg]:
    """Stack routes that make the same changes in the same order."""
    field = field_of(game.rules)
    times = np.array([[*one.begins, np.inf] for one in routes]).T
    return [
        Leg(
            field,
            times[i],
            times[i + 1],
            np.array([one.data[i] for one in routes]).reshape(len(routes), -1).T.copy(),
            _formulas(field, changes, tuple(game.parameters))[1],
        )
        for i, changes in enumerate(routes[0].changes)
    ]


def own_legs(game: Game) -> list[Leg]:
    return legs_of(game, [route(game, game.values())])


def own_constants(game: Game) -> np.ndarray:
    """The field's constants, as one column, with the schedule left aside."""
    return np.array(numbers(field_of(game.rules).constants, game.values()))[:, None]
