"""The phase portrait of two players with two strategies each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck import style
from loopcheck.games.equilibria.results import Equilibrium
from loopcheck.games.equilibria.search import find_equilibria
from loopcheck.games.paths.basins import basin_index, separatrix
from loopcheck.games.paths.two_by_two import has_closed_form
from loopcheck.games.showing.marks import mark_equilibria, need, orbits, share_title, side_legend
from loopcheck.games.stating.field import field_of
from loopcheck.games.stating.legs import own_constants
from loopcheck.games.stating.model import Game

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A corner keeps its colour from one figure to the next.
CORNERS: dict[Any, str] = {
    (1, 1): style.BLUE,
    (0, 0): style.ORANGE,
    (1, 0): style.GREEN,
    (0, 1): style.PURPLE,
}
BORDER: dict[str, Any] = {"color": style.INK, "ls": "--", "lw": 1.4, "label": "separatrix", "zorder": 3}


def _shade(each: Equilibrium, k: int) -> dict[str, Any]:
    colour = CORNERS.get(each.point, (style.SKY, "#5B3A8C", style.RED, style.GREY)[k % 4])
    return {"facecolor": colour, "alpha": 0.2, "lw": 0, "label": f"ends at {each.label}"}


def _exact_basins(ax: Axes, game: Game, stable: tuple[Equilibrium, ...]) -> None:
    curve = separatrix(game, 401)
    for k, each in enumerate(stable):
        outline = np.vstack([curve, each.point]) if len(curve) else np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        ax.fill(*outline.T, **_shade(each, k))
    if len(curve):
        ax.plot(*curve.T, **BORDER)


def _gridded_basins(ax: Axes, game: Game, stable: tuple[Equilibrium, ...]) -> None:
    from scipy.ndimage import gaussian_filter

    x, y = np.meshgrid(*[np.linspace(1e-4, 1 - 1e-4, 161)] * 2)
    index = basin_index(game, stable, np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    for k, each in enumerate(stable):
        inside, shade = gaussian_filter((index == k).astype(float), 1), _shade(each, k)
        ax.contourf(x, y, inside, [0.5, 2], colors=[shade["facecolor"]], alpha=shade["alpha"])
        ax.fill([], [], **shade)
        if inside.min() < 0.5 < inside.max() and (k == 0 or k < len(np.unique(index)) - 1):
            ax.contour(x, y, inside, [0.5], colors=style.INK, linestyles="--", linewidths=1.4)
    if len(np.unique(index)) > 1:
        ax.plot([], [], **BORDER)


def _flow(ax: Axes, game: Game) -> None:
    grid = np.linspace(0.002, 0.998, 121)
    states = np.array(np.meshgrid(grid, grid)).reshape(2, -1)
    with np.errstate(all="ignore"):
        velocity = np.nan_to_num(
            field_of(game.rules).velocity(states, own_constants(game)), posinf=0, neginf=0
        )
    if velocity.any():
        u, v = velocity.reshape(2, 121, 121) / np.abs(velocity).max()
        ax.streamplot(grid, grid, u, v, color=style.GREY, linewidth=0.6, density=0.8, arrowsize=0.8, zorder=2)


def plot_portrait(
    game: Game, ax: Axes | None = None, *, starts: Any = None, until: float | None = None, legend: bool = True
) -> Axes:
    """Draw the flow on the unit square, with equilibria, basins, the separatrix and chosen trajectories.

    Parameters
    ----------
    game : Game
        With two players and two strategies each. Only the trajectories follow its schedule.
    ax : Axes, optional
    starts : array_like, optional
        One state or a list of them, which may be empty; the game's own start by default.
    until : float, optional
    legend : bool
    """
    need(game.rules.sizes == (2, 2), "a portrait", "two players with two strategies each")
    found = find_equilibria(game)
    paths: Any = [] if starts is not None and not len(starts) else orbits(game, starts, until)
    ax = style.axes(ax, size=(6.4, 4.3))
    if found.stable:
        (_exact_basins if has_closed_form(game.rules) else _gridded_basins)(ax, game, found.stable)
    _flow(ax, game)
    for k, path in enumerate(paths):
        dot = {"marker": "o", "markevery": [0], "markersize": 5}
        ax.plot(
            *path.T,
            color=style.RED,
            lw=1.8,
            zorder=5,
            label=None if k else "trajectory",
            clip_on=False,
            **dot,
        )
    mark_equilibria(ax, found, np.transpose)
    x, y = (share_title(game, share) for share in game.shares)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel=x, ylabel=y, aspect="equal")
    ax.spines[:].set_visible(True)
    ax.tick_params(pad=5)
    if legend:
        side_legend(ax, 1.06)
    return ax
