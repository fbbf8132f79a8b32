"""What the figures share: names of axes, and marks for equilibria that differ by shape as well as colour."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from loopcheck import style
from loopcheck.errors import InputError, unknown_name
from loopcheck.games.equilibria.results import Equilibria
from loopcheck.games.paths.dynamics import simulate
from loopcheck.games.stating.legs import own_legs
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.states import horizon

Project = Callable[[np.ndarray], np.ndarray]  # states, a row each -> the plot's coordinates, a row each

MARKS: dict[str, dict[str, Any]] = {
    "stable": {"marker": "o", "markerfacecolor": style.INK, "markersize": 9},
    "unstable": {"marker": "o", "markerfacecolor": "white", "markersize": 8},
    "saddle": {"marker": "X", "markerfacecolor": "white", "markersize": 9},
    "centre": {"marker": "D", "markerfacecolor": "white", "markersize": 7},
    "inconclusive": {"marker": "s", "markerfacecolor": style.GREY, "markersize": 7},
    "undecided": {"marker": "^", "markerfacecolor": style.GREY, "markersize": 8},
}
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))


def share_index(game: Game, share: str) -> int:
    if share not in game.shares:
        raise unknown_name("share", share, game.shares)
    return game.shares.index(share)


def share_title(game: Game, share: str, width: int = 44) -> str:
    return style.label(game.share_label(share), width, lines=3)


def need(holds: bool, figure: str, what: str) -> None:
    if not holds:
        raise InputError(f"{figure} needs {what}", "`plot_series` draws any game")


def orbits(game: Game, starts: Any, until: float | None) -> list[np.ndarray]:
    """Paths shaped (time, share), sampled most densely at first, when they move fastest.

    A path that circles faster than the samples can follow is cut short there, or it would fill with chords.
    """
    end = game.until if until is None else horizon(until)
    pace = own_legs(game)[0].scales().max()
    early: Any = np.geomspace(0.01 / pace, end, 1200) if end * pace > 100 else []
    times = np.unique([*early, *end * np.linspace(0, 1, 1200) ** 2])
    paths = simulate(game, starts, times=times, tolerance=1e-8).paths
    leaps = np.abs(np.diff(paths, axis=1)).max(axis=2) > 0.05
    return [
        path[: leap.argmax() + 1] if leap.sum() > 50 else path
        for path, leap in zip(paths, leaps, strict=True)
    ]


def mark_equilibria(ax: Any, found: Equilibria, project: Project) -> None:
    for number, continuum in enumerate(found.continua):
        label = None if number else "continuum of equilibria"
        dots = {"marker": "s", "markersize": 3.5 if continuum.dimension == 1 else 2, "markeredgewidth": 0}
        ax.plot(
            *project(continuum.points),
            ls="",
            color=style.PURPLE,
            label=label,
            clip_on=False,
            zorder=4,
            **dots,
        )
    for kind, mark in MARKS.items():
        if points := [each.point for each in found if each.kind == kind]:
            place = project(np.array(points))
            ax.plot(*place, ls="", markeredgecolor=style.INK, label=kind, clip_on=False, zorder=6, **mark)


def side_legend(ax: Any, shift: float, top: float = 1, **options: Any) -> None:
    ax.legend(
        loc="upper left", bbox_to_anchor=(shift, top), borderaxespad=0, frameon=False, fontsize=9, **options
    )
