"""Figures of games. Each takes an Axes, or makes one, and returns it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap, to_rgb
from matplotlib.patches import Patch

from loopcheck import style
from loopcheck.errors import InputError, unknown_name
from loopcheck.games.basins import basin_index, separatrix
from loopcheck.games.equilibria import find_equilibria
from loopcheck.games.field import field_of, own_constants, own_legs
from loopcheck.games.game import Game, State, horizon, point_label
from loopcheck.games.outcomes import NO_REST
from loopcheck.games.stability import Equilibria, Equilibrium
from loopcheck.games.trajectories import Trajectories, simulate
from loopcheck.notebooks.formulas import axis_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    ax.legend(loc="upper left", bbox_to_anchor=(shift, top), borderaxespad=0, frameon=False, **options)


LINE = 88  # characters of a legend that fit above the axes


def _frame(ax: Axes, title: str) -> None:
    ax.set(xlabel="time", ylabel=title, ylim=(-0.02, 1.02))
    ax.margins(x=0)


def plot_series(
    source: Game | Trajectories,
    ax: Axes | None = None,
    *,
    shares: Sequence[str] | None = None,
    legend: bool = True,
) -> Axes:
    """Draw the shares against time. A dotted upright line marks each change in the schedule.

    Parameters
    ----------
    source : Game or Trajectories
        A game is followed from its own start.
    ax : Axes, optional
    shares : sequence of str, optional
        Draw only these.
    legend : bool
    """
    run = simulate(source, times=601) if isinstance(source, Game) else source
    game, names = run.game, shares or run.game.shares
    columns = [share_index(game, share) for share in names]
    ax = style.axes(ax)
    for k, (share, column) in enumerate(zip(names, columns, strict=True)):
        look: dict[str, Any] = {"color": style.COLOURS[column % 7], "ls": DASHES[k % len(DASHES)]}
        lines = ax.plot(run.times, run.paths[:, :, column].T, lw=1.8 if len(run.paths) < 6 else 0.8, **look)
        lines[0].set_label(share_title(game, share, 80))
    for leg in own_legs(game)[1:]:
        if leg.begin[0] < run.times[-1]:
            ax.axvline(leg.begin[0], color=style.GREY, ls=":", lw=1)
    _frame(ax, "share")
    if legend:
        fitting = max(1, LINE // max(style.letters(game.share_label(share)) + 7 for share in names))
        across = min(fitting, 3 if len(names) == 3 or len(names) > 4 else 2)
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": across}
        ax.legend(frameon=False, fontsize=9, borderaxespad=0.2, columnspacing=1.2, **place)
    return ax


def plot_overlay(
    game: Game,
    parameter: str,
    values: Sequence[Any],
    ax: Axes | None = None,
    *,
    share: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw one share against time for several values of a parameter.

    Parameters
    ----------
    game : Game
    parameter : str
        Any name that `Game.with_parameters` takes.
    values : sequence of numbers
    ax : Axes, optional
    share : str, optional
        The first by default.
    legend : bool
    """
    name = share or game.shares[0]
    column = share_index(game, name)
    runs = [simulate(game.with_parameters({parameter: value}), times=601) for value in values]
    ax = style.axes(ax)
    for k, (value, run) in enumerate(zip(values, runs, strict=True)):
        text = f"{value:.6g}" if isinstance(value, float) else str(value)
        ax.plot(
            run.times,
            run.states[:, column],
            color=style.COLOURS[k % 7],
            ls=DASHES[k % len(DASHES)],
            lw=1.8,
            label=text,
        )
    _frame(ax, share_title(game, name, 26))
    if legend:
        side_legend(ax, 1.02, title=axis_title(parameter), alignment="left")
    return ax


def while_moving(game: Game, changes: Sequence[Mapping[str, float]] = ({},)) -> Game:
    """The game with `until` cut short if, under all these changes, its shares rest for most of the time."""
    times = np.unique(game.until * np.geomspace(1e-12, 1, 500))
    states = np.array([simulate(game.with_parameters(change), times=times).states for change in changes])
    moving = times[np.abs(states - states[:, -1:]).max(axis=(0, 2)) > 1e-3]
    if not len(moving) or moving[-1] > game.until / 5:
        return game
    return replace(game, until=float(f"{2 * moving[-1]:.1g}"))


def overlay_table(game: Game, parameter: str, values: Sequence[float]) -> pd.DataFrame:
    """The shares over time, with a column for each share and each value of a parameter."""
    runs = {f"{parameter} = {v:g}": simulate(game.with_parameters({parameter: v}), times=601) for v in values}
    columns = {
        f"{share} at {label}": run.states[:, k]
        for k, share in enumerate(game.shares)
        for label, run in runs.items()
    }
    return pd.DataFrame({"time": next(iter(runs.values())).times, **columns})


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
    index = np.minimum(index, len(stable))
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
    game: Game,
    ax: Axes | None = None,
    *,
    starts: State | None = None,
    until: float | None = None,
    legend: bool = True,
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
        (_exact_basins if game.rules.two_by_two else _gridded_basins)(ax, game, found.stable)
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
    starts: State | None = None,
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
        axis.set_label_text(title := share_title(game, name, 32), fontsize=9)
        axis.labelpad = 4 + 6 * title.count("\n")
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
    starts: State | None = None,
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


MIXED, OTHER = "a mixed state", "other"
PALETTE = (
    style.BLUE,
    style.ORANGE,
    "#5B3A8C",
    style.GREEN,
    style.YELLOW,
    style.PURPLE,
    style.SKY,
    style.RED,
    style.INK,
)
TITLES = {"stable_corners": "stable corners", "ends_at": "the start ends at"}


def _colours(names: list[str]) -> list[Any]:
    """The corners of a square keep their colours; other outcomes take those that are left."""
    fixed = {point_label(point): colour for point, colour in CORNERS.items()}
    fixed |= {"none": "#D5D8DC", NO_REST: "#D5D8DC", OTHER: style.GREY}
    spare = [colour for colour in PALETTE if colour not in map(fixed.get, names)]
    if "(0, 0)" in names or "(1, 1)" in names:
        spare.sort(key=lambda colour: colour in CORNERS.values())
    return [tuple(0.25 + 0.75 * np.array(to_rgb(fixed.get(name) or spare.pop(0)))) for name in names]


def plot_outcomes(
    frame: pd.DataFrame, x: str, y: str, ax: Axes | None = None, *, by: str = "stable_corners"
) -> Axes:
    """Colour the plane of two parameters by outcome.

    Parameters
    ----------
    frame : DataFrame
        From `outcome_map`, or the results of a sweep of a game.
    x, y : str
        The two parameters.
    ax : Axes, optional
    by : str
        ``stable_corners``, ``ends_at``, or a numerical column such as ``basin_11``.
    """
    for name in (x, y, by):
        if name not in frame:
            raise unknown_name("column", name, frame.columns)
    if frame.duplicated([x, y]).any():
        raise InputError(
            f"several rows have the same {x} and {y}", "Select one value of each other parameter"
        )
    table = frame.pivot(index=y, columns=x, values=by)
    ax = style.axes(ax, size=(6.8, 4.3))
    ax.set(xlabel=axis_title(x), ylabel=axis_title(y))
    if frame[by].dtype.kind in "fiu":
        mesh = ax.pcolormesh(
            table.columns, table.index, table.to_numpy(float), cmap="cividis", rasterized=True
        )
        ax.figure.colorbar(mesh, ax=ax, label=style.label(by))
        return ax
    cells = table.fillna(OTHER).to_numpy(str).astype(object)
    if by == "ends_at" and len({cell for cell in cells.flat if "." in cell}) > 3:
        cells[np.char.find(cells.astype(str), ".") >= 0] = MIXED
    names, counts = np.unique(cells, return_counts=True)
    cells[np.isin(cells, names[np.argsort(-counts, kind="stable")[9:]])] = OTHER
    names, codes = np.unique(cells, return_inverse=True)
    colours = _colours(names.tolist())
    limits = {"vmin": -0.5, "vmax": len(names) - 0.5, "rasterized": True}
    ax.pcolormesh(
        table.columns, table.index, codes.reshape(cells.shape), cmap=ListedColormap(colours), **limits
    )
    patches = [Patch(facecolor=c, label=style.label(name)) for name, c in zip(names, colours, strict=True)]
    side_legend(ax, 1.03, handles=patches, title=TITLES.get(by, style.label(by)), alignment="left")
    return ax
