"""Trajectories in the cube of three shares, and in the triangle of three strategies."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck import style
from loopcheck.errors import unknown_name
from loopcheck.games.equilibria.search import find_equilibria
from loopcheck.games.showing.marks import (
    Project,
    mark_equilibria,
    need,
    orbits,
    share_index,
    share_title,
    side_legend,
)
from loopcheck.games.stating.model import Game

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERTICES = np.array([(0.5, np.sqrt(3) / 2), (0, 0), (1, 0)])


def _varied(game: Game, columns: Sequence[int], values: Any) -> np.ndarray:
    """The game's start with some shares replaced, scaled down where a player's would pass 1."""
    starts = np.tile(np.array(game.start, dtype=float), (len(values), 1))
    starts[:, list(columns)] = values
    for block in game.rules.blocks:
        total = starts[:, block].sum(axis=1, keepdims=True)
        starts[:, block] /= np.where(total > 0.999, total / 0.9, 1) if block.stop - block.start > 1 else 1
    return starts


def _draw(ax: Any, game: Game, paths: Sequence[np.ndarray], project: Project) -> None:
    """Colour the paths by the stable equilibrium that they are near at the end, and dot their starts."""
    stable, seen = find_equilibria(game).stable, set()
    for path in paths:
        k = next((k for k, each in enumerate(stable) if np.abs(path[-1] - each.point).max() < 0.1), None)
        label = "other trajectories" if stable else "trajectories"
        label = label if k is None else f"towards {stable[k].label}"
        colour = style.COLOURS[k % 6] if k is not None else style.GREY if stable else style.BLUE
        dot = {"marker": "o", "markevery": [0], "markersize": 2.5}
        ax.plot(*project(path), color=colour, lw=0.9, label=None if k in seen else label, **dot)
        seen.add(k)


def plot_cube(
    game: Game,
    ax: Axes | None = None,
    *,
    starts: Any = None,
    until: float | None = None,
    shares: Sequence[str] | None = None,
    legend: bool = True,
) -> Axes:
    """Draw trajectories in three dimensions; with the equilibria, if the game has just three shares.

    Parameters
    ----------
    game : Game
    ax : Axes, optional
        With ``projection="3d"``.
    starts : array_like, optional
        By default a grid of 64.
    until : float, optional
    shares : sequence of str, optional
        The three to show; the first three by default.
    legend : bool
    """
    names = shares or game.shares[:3]
    need(len(names) == 3, "a cube", "three shares")
    columns = [share_index(game, name) for name in names]
    if starts is None:
        starts = _varied(game, columns, list(itertools.product((0.15, 0.4, 0.6, 0.85), repeat=3)))
    paths, cube = orbits(game, starts, until), style.axes(ax, size=(7, 4.6), projection="3d")

    def project(states: np.ndarray) -> np.ndarray:
        return states[:, columns].T

    if ax is None:  # constrained layout cannot measure three-dimensional axes
        cube.figure.set_layout_engine("none")
        cube.set_position((0, 0.05, 0.72, 0.95))
    cube.computed_zorder = False
    for a, b in itertools.combinations(itertools.product((0, 1), repeat=3), 2):
        if np.abs(np.subtract(a, b)).sum() == 1:
            cube.plot(*zip(a, b, strict=True), color=style.GREY, lw=0.6)
    _draw(cube, game, paths, project)
    if len(game.shares) == 3:
        mark_equilibria(cube, find_equilibria(game), project)
    for axis, name in zip((cube.xaxis, cube.yaxis, cube.zaxis), names, strict=True):
        axis.set_label_text(share_title(game, name, 26), fontsize=9)
        axis.set_ticks([0, 0.5, 1], ["0", "0.5", "1"])
        axis.set_pane_color((1, 1, 1, 0))
    cube.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), zlim=(-0.04, 1.04))
    cube.grid(False)
    cube.view_init(elev=20, azim=-58)
    cube.set_box_aspect((1, 1, 1), zoom=0.95)
    if legend:
        side_legend(cube, 1.1, 0.85)
    return cube


def plot_triangle(
    game: Game,
    ax: Axes | None = None,
    *,
    player: str | None = None,
    starts: Any = None,
    until: float | None = None,
    legend: bool = True,
) -> Axes:
    """Draw a player's mix of three strategies in a triangle; with the equilibria, if they play alone.

    Parameters
    ----------
    game : Game
    ax : Axes, optional
    player : str, optional
        The first with three strategies by default.
    starts : array_like, optional
        By default a grid of this player's mixes, with the others at the game's start.
    until : float, optional
    legend : bool
    """
    names = [each.name for each in game.players]
    if player is not None and player not in names:
        raise unknown_name("player", player, names)
    fitting = [i for i, size in enumerate(game.rules.sizes) if size == 3 and player in (None, names[i])]
    need(bool(fitting), "a triangle", "a player with three strategies")
    block, chosen = game.rules.blocks[fitting[0]], game.players[fitting[0]]
    if starts is None:
        grid = [((i + 0.5) / 6.5, (j + 0.5) / 6.5) for i in range(6) for j in range(6 - i)]
        starts = _varied(game, range(block.start, block.stop), grid)
    paths, ax = orbits(game, starts, until), style.axes(ax, size=(6.4, 4.3))

    def project(states: np.ndarray) -> np.ndarray:
        return (VERTICES[2] + states[:, block] @ (VERTICES[:2] - VERTICES[2])).T

    ax.fill(*VERTICES.T, facecolor="none", edgecolor=style.GREY, lw=1)
    _draw(ax, game, paths, project)
    if len(names) == 1:
        mark_equilibria(ax, find_equilibria(game), project)
    for vertex, strategy, lift in zip(VERTICES, chosen.strategies, (13, -15, -15), strict=True):
        ax.annotate(
            style.label(strategy, 24, lines=2),
            vertex,
            (0, lift),
            textcoords="offset points",
            ha="center",
            va="center",
        )
    ax.set(aspect="equal", xlim=(-0.12, 1.12), ylim=(-0.09, 0.95))
    ax.set_title(style.label(chosen.name, 44, lines=2), loc="left")
    ax.set_axis_off()
    if legend:
        side_legend(ax, 0.85)
    return ax
