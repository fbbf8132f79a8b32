"""The audit of a candidate play: its bounds, its constraints, and whether each move is a best one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Symbol

from loopcheck.agents.stages.adjoints import CHOICE, MARKET
from loopcheck.agents.stages.best_reply import Ascent
from loopcheck.agents.stages.levels import EXACT, NOISE, SCORE, Board, at, unbeaten
from loopcheck.agents.stages.newton import newton, refreshed
from loopcheck.agents.stages.search import searching
from loopcheck.interface import UNDECIDED, audit_table
from loopcheck.symbolic.compiling import Array, Formulas

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[str, str, float, float, float, Any]


def _completed(board: Board, typed_plays: Array, typed: Mapping[str, float]) -> Array:
    """Give each unknown that the candidate leaves out its equilibrium value, after the moves before it."""
    plays, columns = typed_plays.copy(), [i for name, i in board.column.items() if name.name in typed]
    for k, level in enumerate(board.levels):
        needed = (each.symbol for each in level.stage.own if each.role in (CHOICE, MARKET))
        if any(each.name not in typed and each not in board.model.given for each in needed):
            search = searching(board.levels, k)
            plays = search.preferred(k, *search.equilibria(k, search.begun(k, plays)))
            plays[:, columns] = typed_plays[:, columns]
    last = board.levels[-1]
    given = [
        each.symbol in board.model.given and each.symbol.name not in typed for each in last.stage.unknowns
    ]
    return newton(last, refreshed(last, plays), np.array(given))[0] if any(given) else plays


def _sway(values: Array) -> Array:
    """Return how far the candidate's rounding can move values that have a row for each shaken play."""
    moved = np.abs(values[1:] - values[0])
    return np.nansum(np.fmax(moved[::2], moved[1::2]), axis=0)


class _Audit:
    """`shaken` holds the candidate, and then the same with each typed unknown up and down by its rounding."""

    def __init__(self, board: Board, play: Array, room: Mapping[str, float]) -> None:
        self.board, self.room = board, room
        columns = {i: room[name.name] for name, i in board.column.items() if name.name in room}
        typed = [(i, way * half) for i, half in columns.items() for way in (1, -1)]
        shaken = np.repeat(play[None], len(typed) + 1, axis=0)
        for row, (column, half) in enumerate(typed, 1):
            shaken[row, column] += half
        self.shaken = _completed(board, shaken, room)

    def limits(self, tolerance: float) -> Iterator[Row]:
        board, play = self.board, self.shaken[0]
        for each, lower, _, upper in zip(board.own, *board.limits(play[None])[:, 0], strict=True):
            name, x = each.symbol.name, play[board.column[each.symbol]]
            for word, bound, miss in (("lower bound", lower, lower - x), ("upper bound", upper, x - upper)):
                if each.role in (CHOICE, MARKET) and np.isfinite(bound):
                    yield word, name, x, bound, max(miss, 0.0), miss <= self.room.get(name, tolerance)
            if each.role == MARKET and each.of is None:
                stated = {v.symbol: v.condition for v in board.model.variables}.get(each.symbol)
                formula = each.symbol - board.model.given[each.symbol] if stated is None else stated
                values = Formulas([formula], board.column)(self.shaken)[:, 0]
                miss = abs(x - np.clip(x - values[0], lower, upper))
                yield "condition", name, values[0], 0.0, miss, miss <= _sway(values) + tolerance
        for limit in board.model.constraints:
            values = Formulas([limit.slack], board.column)(self.shaken)[:, 0]
            miss = abs(values[0]) if limit.equality else max(-values[0], 0.0)
            yield "constraint", limit.name, values[0], 0.0, miss, miss <= _sway(values) + tolerance

    def moves(self, tolerance: float) -> Iterator[Row]:
        for k, level in enumerate(self.board.levels):
            search = searching(self.board.levels, k)
            begun = search.begun(k, self.shaken[:1])
            for player in level.players:
                yield from self._move(search.ascent(k, player), begun, tolerance)

    def _move(self, ascent: Ascent, begun: Array, tolerance: float) -> Iterator[Row]:
        """Compare each choice with the nearest best move, allowing for what rounding the others explains."""
        player, own, candidates = ascent.player, self.shaken[0], ascent.peaks(begun)
        what, allowed = f"best move of {player.name}", unbeaten(candidates)
        if not allowed.any():
            endless = candidates[..., SCORE].max() == np.inf
            yield what, player.name, np.nan, np.nan, np.nan, False if endless else UNDECIDED
            return
        away = np.abs(candidates - own)[..., player.columns].max(axis=2)
        (best,) = at(candidates, np.where(allowed, -away, -np.inf))
        nearby = best + self.shaken - own
        nearby[:, player.columns] = best[player.columns]
        sway = _sway(newton(ascent.level, nearby, player.moving)[0])
        as_good = ascent.judged(self.shaken[:1])[0, SCORE] >= best[SCORE] - best[NOISE] / 1e4
        priced = [Symbol(each.name) for each in player.mover.constraints if each.name in self.room]
        for symbol in [*player.mover.choices, *priced]:
            i = self.board.column[symbol]
            miss, room = abs(own[i] - best[i]), sway[i] + self.room.get(symbol.name, 0)
            near = miss <= room + (tolerance if best[EXACT] else 1e-4) * (1 + abs(own[i]))
            if symbol in priced:
                several = np.ptp(candidates[allowed][:, i]) > tolerance or not ascent.level.alone
                yield "multiplier", symbol.name, own[i], best[i], miss, near or (several and UNDECIDED)
            else:
                yield what, symbol.name, own[i], best[i], miss, near or as_good

    def values(self, typed: Mapping[str, float], tolerance: float) -> Iterator[Row]:
        values = self.board.values(self.shaken)
        unknowns = {each.symbol.name for each in self.board.own}
        for name, ours, wide in zip(self.board.reported, values[0], _sway(values), strict=True):
            if name in typed and name not in unknowns:
                miss = abs(typed[name] - ours)
                allowed = wide + self.room[name] + tolerance * (1 + abs(ours))
                yield "value", name, typed[name], ours, miss, miss <= allowed


def audited(
    board: Board, play: Array, typed: Mapping[str, float], rounding: Mapping[str, float], tolerance: float
) -> pd.DataFrame:
    """Return the table of `Model.audit` for a play that holds the `typed` unknowns."""
    room = {name: rounding.get(name, 0.0) + 1e-12 * (1 + abs(number)) for name, number in typed.items()}
    audit = _Audit(board, play, room)
    rows = [*audit.limits(tolerance), *audit.moves(tolerance), *audit.values(typed, tolerance)]
    return audit_table(*zip(*rows, strict=True))
