"""One game under many sets of values: exact signs one by one, trajectories all together."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.games.basins import areas, saddle_of
from loopcheck.games.field import Leg, own_legs, stacked
from loopcheck.games.game import Game, Rules, point_label
from loopcheck.games.stability import Gains, corner_gains, kind_of, stable_corners
from loopcheck.games.trajectories import MAX_STEPS, TOO_FAST, settle, simulate, states_at, sure_ends

if TYPE_CHECKING:
    import pandas as pd


Row = dict[str, float | int | str | bool]
MAX_POINTS = 1_000_000
NO_REST = "no rest"


def end_label(end: np.ndarray) -> str:
    return NO_REST if np.isnan(end).any() else point_label(end)


def _groups(
    games: Sequence[Game], courses: Sequence[list[Leg]]
) -> Iterator[tuple[list[int], list[Leg], np.ndarray, np.ndarray]]:
    """Gather the games whose own legs run alike: their positions, stacked legs, starts and `until`."""
    groups: dict[Any, list[int]] = {}
    for position, legs in enumerate(courses):
        groups.setdefault(tuple(leg.moving for leg in legs), []).append(position)
    for members in groups.values():
        starts = np.array([games[i].start for i in members], dtype=float).T
        together = [stacked(legs) for legs in zip(*(courses[i] for i in members), strict=True)]
        yield members, together, starts, np.array([games[i].until for i in members])


def ends_of(games: Sequence[Game]) -> np.ndarray:
    """Where each variant of one game ends from its own start, a row each."""
    ends = np.empty((len(games), len(games[0].start)))
    for members, legs, starts, until in _groups(games, [own_legs(game) for game in games]):
        ends[members] = settle(legs, legs[0].field.lift(starts), until=until).T
    return ends


def _basins(rules: Rules, gains: Sequence[Gains]) -> list[Row]:
    names = {profile: "basin_{}{}".format(*point) for profile, point in rules.corners.items()}
    kinds = {profile: name.replace("basin", "kind") for profile, name in names.items()}
    rows: list[Row] = [
        {name: kind_of([gain.numerator for gain in one[profile]]) for profile, name in kinds.items()}
        | dict.fromkeys(names.values(), 0.0)
        for one in gains
    ]
    pending = []
    for row, one in zip(rows, gains, strict=True):
        for profile in stable_corners(one):
            row[names[profile]] = 1.0
            if saddle := saddle_of(one, profile):
                pending.append((row, names[profile], saddle))
    for (row, name, _), area in zip(pending, areas([p[2] for p in pending]), strict=True):
        row[name] = round(float(area), 8)
    return rows


def _trajectories(games: Sequence[Game], courses: Sequence[list[Leg]]) -> tuple[np.ndarray, np.ndarray]:
    """Each game's state at its `until` (NaN if out of reach), and where it ends."""
    finals, ends = np.empty((2, len(games), len(games[0].start)))
    plain = games[0].rules.multilinear
    for members, legs, starts, until in _groups(games, courses):
        field = legs[0].field
        with np.errstate(all="ignore"):
            u = states_at(legs, field.lift(starts), until, 1e-10, MAX_STEPS if plain else 2000)
            finals[members] = field.shares(u).T
        ends[members] = sure_ends(legs, starts, np.where(np.isnan(u).any(axis=0), 0, until))[0].T
    for i in () if plain else np.flatnonzero(np.isnan(finals).any(axis=1)).tolist():
        try:
            finals[i] = simulate(games[i], times=2).final  # which can cope with stiffness
        except SolveError:
            continue
    return finals, ends


def rows_of(
    games: Sequence[Game], gains: Sequence[Gains], finals: np.ndarray, ends: np.ndarray
) -> Iterator[Row]:
    """Name what was found for each variant of one game, as a sweep's columns."""
    rules, taken = games[0].rules, {*games[0].parameters, *games[0].definitions}
    labels = {profile: point_label(point) for profile, point in rules.corners.items()}
    basins = _basins(rules, gains) if rules.two_by_two else [{}] * len(games)
    for game, one, final, end, shares in zip(games, gains, finals, ends, basins, strict=True):
        stable = [labels[profile] for profile in stable_corners(one)]
        row: Row = {"stable_corners": "; ".join(stable) or "none", "stable_count": len(stable)}
        row |= {
            f"final_{share.name}": value for share, value in zip(rules.shares, final.tolist(), strict=True)
        }
        row |= {"ends_at": end_label(end), **shares}
        named = {f"{key}_result" if key in taken else key: value for key, value in row.items()}
        yield named | game.defined()


def survey(game: Game, points: Sequence[Mapping[str, Any]]) -> list[Row | LoopcheckError]:
    """Solve a game at each point; a point that fails gives its error and spoils no other."""
    results: dict[int, Row | LoopcheckError] = {}
    prepared = {}
    for position, point in enumerate(points):
        try:
            variant = game.with_parameters(point)
            variant.defined()
            prepared[position] = (variant, corner_gains(game.rules, variant.values()), own_legs(variant))
        except InputError as error:
            results[position] = error
    if prepared:
        games, gains, courses = zip(*prepared.values(), strict=True)
        finals, ends = _trajectories(games, courses)
        for position, final, row in zip(prepared, finals, rows_of(games, gains, finals, ends), strict=True):
            results[position] = SolveError(TOO_FAST) if np.isnan(final).any() else row
    return [results[position] for position in range(len(points))]


def outcome_map(game: Game, grid: Mapping[str, Any]) -> pd.DataFrame:
    """Solve a game for every combination of some values.

    Parameters
    ----------
    game : Game
    grid : mapping
        Values for each of some names that `Game.with_parameters` takes. They are rounded to 12 significant
        digits, so that the 0.30000000000000004 of ``numpy.linspace`` counts as 0.3.

    Returns
    -------
    DataFrame
        A row for each combination: its values, ``stable_corners`` (as text), ``stable_count``, ``final_x``
        for each share at `until`, ``ends_at`` (where the start comes to rest, or ``no rest``) and, for two
        players with two strategies and payoffs free of shares, ``kind_00`` to ``kind_11`` and ``basin_00``
        to ``basin_11`` for the corners.
    """
    import pandas as pd

    axes = [[float(f"{v:.12g}") if isinstance(v, float) else v for v in values] for values in grid.values()]
    if math.prod(map(len, axes)) > MAX_POINTS:
        raise InputError(f"the grid has more than {MAX_POINTS:,} points", "Use fewer, or `loopcheck sweep`")
    points = [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]
    rows = []
    for first in range(0, len(points), 2000):
        part = points[first : first + 2000]
        for point, result in zip(part, survey(game, part), strict=True):
            if isinstance(result, LoopcheckError):
                raise result
            rows.append(point | result)
    return pd.DataFrame(rows)
