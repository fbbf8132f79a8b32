"""The audit of a candidate play: its bounds, its constraints, and whether each move is a best one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from loopcheck.agents.stages.board import Board
from loopcheck.agents.stages.calculus import Array, Formulas
from loopcheck.agents.stages.conditions import CHOICE, MARKET
from loopcheck.agents.stages.levels import EXACT, NOISE, SCORE
from loopcheck.agents.stages.searching.newton import stationary
from loopcheck.agents.stages.searching.candidates import at, unbeaten
from loopcheck.agents.stages.searching.search import searching
from loopcheck.interface import UNDECIDED, audit_table

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[str, str, float, float, float, bool | str]


def _completed(board: Board, play: Array, typed: Mapping[str, float]) -> Array:
    """Give each unknown that the candidate leaves out its equilibrium value, after the moves before it."""
    plays, columns = play[None], [i for name, i in board.column.items() if name.name in typed]
    for k, level in enumerate(board.levels):
        if any(each.symbol.name not in typed for each in level.stage.own if each.role in (CHOICE, MARKET)):
            search = searching(board.levels, k)
            plays = search.preferred(k, *search.equilibria(k, search.begun(k, plays)))
            plays[:, columns] = play[columns]
    last = board.levels[-1]
    given = [
        each.symbol in board.model.given and each.symbol.name not in typed for each in last.stage.unknowns
    ]
    filled = stationary(last, plays, np.array(given))[0]
    plays[:, np.array(last.columns)[given]] = filled[:, np.array(last.columns)[given]]
    return plays[0]


class _Audit:
    """`shaken` holds the candidate, and then the candidate with each typed unknown moved by its rounding."""

    def __init__(self, board: Board, play: Array, room: Mapping[str, float]) -> None:
        self.board, self.room = board, room
        typed = [(i, room[name.name]) for name, i in board.column.items() if name.name in room]
        self.shaken = np.repeat(play[None], len(typed) + 1, axis=0)
        for row, (column, half) in enumerate(typed, 1):
            self.shaken[row, column] += half

    @staticmethod
    def play_of(values: Array) -> Array:
        """Return how far the rounding of the candidate can move values that have a row for each of `shaken`."""
        return np.nansum(np.abs(values[1:] - values[0]), axis=0)

    def limits(self, tolerance: float) -> Iterator[Row]:
        board, play = self.board, self.shaken[0]
        for each, lower, _, upper in zip(board.own, *board.limits(play[None])[:, 0], strict=True):
            name, x = each.symbol.name, play[board.column[each.symbol]]
            for word, bound, miss in (("lower bound", lower, lower - x), ("upper bound", upper, x - upper)):
                if each.role in (CHOICE, MARKET) and np.isfinite(bound):
                    yield word, name, x, bound, max(miss, 0.0), miss <= self.room.get(name, tolerance)
            if each.role == MARKET and each.prices is None:
                stated = {v.symbol: v.condition for v in board.model.variables}.get(each.symbol)
                formula = each.symbol - board.model.given[each.symbol] if stated is None else stated
                values = Formulas([formula], board.column)(self.shaken)[:, 0]
                miss = abs(x - np.clip(x - values[0], lower, upper))
                yield "condition", name, values[0], 0.0, miss, miss <= self.play_of(values) + tolerance
        for limit in board.model.constraints:
            values = Formulas([limit.slack], board.column)(self.shaken)[:, 0]
            miss = abs(values[0]) if limit.equality else max(-values[0], 0.0)
            yield "constraint", limit.name, values[0], 0.0, miss, miss <= self.play_of(values) + tolerance

    def moves(self, tolerance: float) -> Iterator[Row]:
        """Compare each choice with the nearest best move, allowing for what rounding the others may explain."""
        for k, level in enumerate(self.board.levels):
            search = searching(self.board.levels, k)
            begun = search.begun(k, self.shaken[:1])
            for player in level.players:
                own = self.shaken[0, player.columns]
                candidates = search.ascent(k, player).peaks(begun)
                allowed = unbeaten(candidates)
                if not allowed.any():
                    endless = candidates[..., SCORE].max() == np.inf
                    yield "best move", player.name, np.nan, np.nan, np.nan, False if endless else UNDECIDED
                    continue
                away = np.abs(candidates[..., player.columns] - own).max(axis=2)
                best = at(candidates, np.where(allowed, -away, -np.inf))
                nearby = best + self.shaken - self.shaken[0]
                nearby[:, player.columns] = best[:, player.columns]
                nearby = stationary(level, nearby, player.moving, fresh=False)[0][:, player.columns]
                room = self.play_of(nearby) + (tolerance if best[0, EXACT] else 1e-4) * (1 + np.abs(own))
                stay = search.judged(k, player, self.shaken[:1])[0]
                level_with = stay[SCORE] >= best[0, SCORE] - best[0, NOISE] / 1e3
                for name, x, aim, wide in zip(
                    player.mover.choices, own, best[0, player.columns], room, strict=True
                ):
                    holds = level_with or abs(x - aim) <= wide + self.room.get(name.name, 0)
                    yield f"best move of {player.name}", name.name, x, aim, abs(x - aim), holds

    def values(self, typed: Mapping[str, float], tolerance: float) -> Iterator[Row]:
        values = self.board.values(self.shaken)
        unknowns = {each.symbol.name for each in self.board.own}
        for name, ours, wide in zip(self.board.reported, values[0], self.play_of(values), strict=True):
            if name in typed and name not in unknowns:
                miss = abs(typed[name] - ours)
                allowed = wide + self.room[name] + tolerance * (1 + abs(ours))
                yield "value", name, typed[name], ours, miss, miss <= allowed


def audited(
    board: Board, play: Array, typed: Mapping[str, float], rounding: Mapping[str, float], tolerance: float
) -> pd.DataFrame:
    """Return the table of `Model.audit` for a play that holds the `typed` unknowns."""
    room = {name: rounding.get(name, 0.0) + 1e-12 * (1 + abs(number)) for name, number in typed.items()}
    audit = _Audit(board, _completed(board, play, typed), room)
    rows = [*audit.limits(tolerance), *audit.moves(tolerance), *audit.values(typed, tolerance)]
    return audit_table(*zip(*rows, strict=True))
