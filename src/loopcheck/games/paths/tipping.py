"""The value of a parameter, or the moment of a change, at which a start tips to another end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from numpy.typing import ArrayLike

from loopcheck.errors import InputError, SolveError, unknown_name
from loopcheck.games.equilibria.corners import corner_gains, stable_corners
from loopcheck.games.equilibria.ranges import interval, parameter_name
from loopcheck.games.paths.batch import end_label, ends_of
from loopcheck.games.paths.dynamics import destinations
from loopcheck.games.stating.legs import own_legs
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.schedule import Change
from loopcheck.games.stating.states import read_states
from loopcheck.inputs.parameters import exact, normal_name

if TYPE_CHECKING:
    import pandas as pd

JUMP = 0.02  # ends closer than this, however close the values, have drifted and not tipped
SPLIT, ROUNDS, MAX_TIPS = 16, 7, 50
_END = "(end)"  # no formula can spell this name


def _ends(game: Game, name: str, values: np.ndarray) -> np.ndarray:
    ends = ends_of([game.with_parameters({name: value}) for value in values.ravel().tolist()])
    return ends.reshape(*values.shape, -1)


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.abs(np.nan_to_num(first, nan=-1) - np.nan_to_num(second, nan=-1)).max(axis=-1)


def _tips(game: Game, name: str, grid: np.ndarray) -> list[tuple[float, np.ndarray, np.ndarray]]:
    """Narrow every jump between neighbours on the grid: its value, and the ends on either side."""
    values, ends = grid[None], _ends(game, name, grid[None])
    for turn in range(ROUNDS + 1):
        jumps = _apart(ends[:, :-1], ends[:, 1:]) > JUMP
        if turn:  # where a spiral grows too slow to be seen to rest, the two flicker; that is one change
            moving = np.isnan(ends).any(axis=2)
            flips = moving[:, :-1] != moving[:, 1:]
            flicker = (moving[:, 0] != moving[:, -1]) & (flips == jumps).all(axis=1)
            jumps[flicker] &= jumps[flicker].cumsum(axis=1) == 1
        rows, left = np.nonzero(jumps)
        low, high, below, above = (
            values[rows, left],
            values[rows, left + 1],
            ends[rows, left],
            ends[rows, left + 1],
        )
        if turn == ROUNDS or not len(rows):
            break
        if len(rows) > MAX_TIPS * (1 if turn else 4):
            raise SolveError(
                f"The end changes more than {MAX_TIPS} times over this range. Try a narrower one."
            )
        values = np.linspace(low, high, SPLIT + 1, axis=1)
        ends = np.concatenate([below[:, None], _ends(game, name, values[:, 1:-1]), above[:, None]], axis=1)
    tips: list[tuple[float, np.ndarray, np.ndarray]] = []
    for value, width, before, after in zip((low + high) / 2, high - low, below, above, strict=True):
        if tips and value - tips[-1][0] < 1e4 * width:  # the two sides of one borderline value
            earlier, before, _ = tips.pop()
            value = (earlier + value) / 2
        tips.append((round(float(value), -int(np.log10(width or 1e-300)) - 2), before, after))
    return [tip for tip in tips if _apart(tip[1], tip[2]) > JUMP]


def varied_name(game: Game, parameter: str) -> str:
    known = [name for name in game.settable if name != "until" or name in game.parameters]
    if (name := normal_name(parameter)) not in known:
        raise unknown_name("parameter", parameter, known)
    return name


def tipping_points(game: Game, parameter: str, between: Sequence[float], start: Any = None) -> pd.DataFrame:
    """Find the values of a parameter at which the trajectory from one start ends somewhere else.

    The range is tried at 201 values and each change is narrowed to about 1e-9 of the range, so two changes
    that undo each other within half a percent of it can be missed. The schedule applies.

    Parameters
    ----------
    game : Game
    parameter : str
        A parameter, or ``start_x`` for the start of the share ``x``.
    between : (float, float)
    start : sequence, optional
        The game's own by default.

    Returns
    -------
    DataFrame
        A row for each: ``value``, and as text where the start ends just ``below`` and just ``above`` it.
    """
    import pandas as pd

    name = varied_name(game, parameter)
    subject, (low, high) = game if start is None else game.with_start(start), interval(between)
    try:
        tips = _tips(subject, name, np.linspace(low, high, 201))
    except InputError as error:
        cause = f"for some {name} from {low:g} to {high:g}, {error.cause}"
        raise InputError(cause, error.remedy) from None
    rows = [(value, end_label(below), end_label(above)) for value, below, above in tips]
    return pd.DataFrame(rows, columns=["value", "below", "above"])


def earliest_end(
    game: Game, parameter: str, start: Any = None, *, after: Any = 0, target: ArrayLike | None = None
) -> float | None:
    """Find the earliest time from which a subsidy can be ended without changing the outcome.

    Parameters
    ----------
    game : Game
        With the subsidy at its full value. Any schedule for that parameter is set aside; others apply.
    parameter : str
    start : sequence, optional
        The game's own by default.
    after : number
        The parameter's value once the subsidy has ended.
    target : sequence, optional
        The state to reach; by default, where the start ends if the subsidy never does.

    Returns
    -------
    float or None
        Ending it at any later time reaches the target. 0 if it is not needed; None if no time is safe.
    """
    name = parameter_name(game, parameter)
    others = tuple(change for change in game.schedule if change.name != name)
    kept = replace(game if start is None else game.with_start(start), schedule=others)
    goal = destinations(kept) if target is None else read_states(game.rules, target)
    if np.isnan(goal).any():
        return None
    if not others and (goal == goal.round()).all():
        stable = stable_corners(corner_gains(game.rules, game.with_parameters({name: after}).values()))
        on_face = any(share in (0, 1) for share in kept.start)
        if tuple(goal) not in [game.rules.corners[profile] for profile in stable] and not on_face:
            return None
    change = Change(name, sympy.Symbol(_END), sympy.Rational(exact(after)))
    ending = replace(kept, parameters={**kept.parameters, _END: None}, schedule=(*others, change))
    legs = own_legs(kept)
    pace = max(leg.scales().max() for leg in legs) or 1.0
    grid = np.concatenate([[0], np.geomspace(0.01 / pace, 1e4 / pace + legs[-1].begin[0], 200)])
    missed = np.flatnonzero(_apart(_ends(ending, _END, grid), goal) > JUMP)
    if not len(missed):
        return 0.0
    if missed[-1] == len(grid) - 1:
        return None
    tips = _tips(ending, _END, grid[missed[-1] : missed[-1] + 2])
    return tips[-1][0] if tips else float(grid[missed[-1] + 1])
