"""A game's inputs and formulas as tables, for its report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import sympy

from loopcheck.games.paths.dynamics import simulate
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.schedule import TIME
from loopcheck.games.stating.symbolic import expected_payoffs, jacobian, parts_of


def shares(game: Game) -> pd.DataFrame:
    meanings = [(player.name, strategy) for player in game.players for strategy in player.strategies[:-1]]
    frame = pd.DataFrame(meanings, columns=["player", "strategy"]).assign(start=list(map(float, game.start)))
    frame.insert(0, "share", list(game.rules.shares))
    return frame if game.rules.payoffs is not None else frame[["share", "start"]]


def parameters(game: Game) -> pd.DataFrame:
    rows = [(sympy.Symbol(name), f"{float(value):.12g}") for name, value in game.values().items()]
    frame = pd.DataFrame(rows, columns=["parameter", "value"])
    return (
        frame.assign(formula=[game.derived.get(name, "") for name in game.parameters])
        if game.derived
        else frame
    )


def schedule(game: Game) -> pd.DataFrame:
    rows = [
        (sympy.Symbol(c.name), c.time, c.formula.xreplace({TIME: sympy.Symbol("t")})) for c in game.schedule
    ]
    return pd.DataFrame(rows, columns=["parameter", "from time", "becomes"])


def payoffs(game: Game) -> pd.DataFrame:
    rows = [(game.rules.describe(profile), *row) for profile, row in (game.rules.payoffs or {}).items()]
    return pd.DataFrame(rows, columns=["strategies", *(f"to {player.name}" for player in game.players)])


def expected(game: Game) -> pd.DataFrame:
    rows = [(*key, formula) for key, formula in expected_payoffs(game).items()]
    return pd.DataFrame(rows, columns=["player", "strategy", "expected payoff"])


def derivatives(game: Game) -> pd.DataFrame:
    matrix, names = jacobian(game), list(enumerate(game.rules.shares))
    rows = [(x, y, matrix[i, j]) for i, x in names for j, y in names]
    return pd.DataFrame(rows, columns=["equation of", "derivative by", "entry"])


def conditions(corners: pd.DataFrame) -> pd.DataFrame:
    """The conditions of `corner_table`, one a row."""
    words = {sympy.true: "always", sympy.false: "never"}
    parts = [[words.get(part, part) for part in parts_of(each)] for each in corners["stable if"]]
    frame = corners.filter(["corner", "strategies"]).assign(**{"stable if": parts})
    return frame.explode("stable if", ignore_index=True)


def while_moving(game: Game, changes: Sequence[Mapping[str, float]] = ({},)) -> Game:
    """The game with `until` cut short if, under all these changes, its shares rest for most of the time."""
    times = np.unique(game.until * np.geomspace(1e-12, 1, 500))
    states = np.array([simulate(game.with_parameters(change), times=times).states for change in changes])
    moving = times[np.abs(states - states[:, -1:]).max(axis=(0, 2)) > 1e-3]
    if not len(moving) or moving[-1] > game.until / 5:
        return game
    return replace(game, until=float(f"{2 * moving[-1]:.1g}"))


def overlay(game: Game, parameter: str, values: Sequence[float]) -> pd.DataFrame:
    """The shares over time, with a column for each share and each value of a parameter."""
    runs = {f"{parameter} = {v:g}": simulate(game.with_parameters({parameter: v}), times=601) for v in values}
    columns = {
        f"{share} at {label}": run.states[:, k]
        for k, share in enumerate(game.shares)
        for label, run in runs.items()
    }
    return pd.DataFrame({"time": next(iter(runs.values())).times, **columns})
