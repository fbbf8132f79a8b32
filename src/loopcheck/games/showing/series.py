"""Shares against time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from loopcheck import style
from loopcheck.games.paths.dynamics import Trajectories, simulate
from loopcheck.games.showing.marks import DASHES, share_index, share_title, side_legend
from loopcheck.games.stating.legs import own_legs
from loopcheck.games.stating.model import Game

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
        fitting = max(1, LINE // max(len(game.share_label(share)) + 7 for share in names))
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
        side_legend(ax, 1.02, title=style.label(parameter), alignment="left")
    return ax
