"""The phase diagrams and the simulations: Figures 3 to 12, and the map of outcomes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from loopcheck import games, style
from loopcheck.papers.agri_waste.study import Study

X_LABEL, Y_LABEL = "x: share of reprocessors who optimise", "y: share of recyclers who optimise"
FIRMS = ("reprocessors, x", "recyclers, y")


def plot_phases(game: games.Game, ax: Axes | None = None) -> Axes:
    """Draw a game's flow, equilibria and basins."""
    ax = games.plot_portrait(game, style.axes(ax, size=(5.8, 3.7)), starts=[])
    ax.set(xlabel=X_LABEL, ylabel=Y_LABEL)
    return ax


def describe_phases(game: games.Game) -> str:
    """Say what kind each equilibrium is."""
    kinds = games.find_equilibria(game).to_frame().groupby("kind", sort=False)["point"].agg(", ".join)
    return " ".join(f"{kind.capitalize()}: {points}." for kind, points in kinds.items())


def plot_run(run: games.Trajectories, printed: tuple[int, int]) -> Figure:
    """Draw a simulation's first tenth and its whole course, with the end that the paper reports."""
    fig, (early, whole) = style.panels(1, 2, (6.8, 3.3), sharey=True, width_ratios=(2, 3))
    until = run.times[-1]
    for ax, last, title in ((early, until / 10, "The first tenth"), (whole, until, "The whole run")):
        games.plot_series(run, ax, legend=False)
        ax.set(xlim=(0, last), ylim=(-0.06, 1.06), xlabel="time (model units)", ylabel="", title=title)
    lines = whole.get_lines()[:2]
    for line, share, marker, size in zip(lines[:2], printed, "os", (6, 11), strict=True):
        look = {"color": line.get_color(), "markerfacecolor": "none", "markeredgewidth": 1.6, "ls": ""}
        lines += whole.plot(until, share, marker=marker, markersize=size, clip_on=False, **look)
    early.set_ylabel("share who optimise")
    labels = [*FIRMS, "printed end of x", "printed end of y"]
    fig.legend(lines, labels, loc="outside lower center", ncols=4, columnspacing=1.4)
    return fig


def plot_starts(runs: games.Trajectories) -> Figure:
    """Draw each firm's share from several starts."""
    fig, axs = style.panels(1, 2, (6.8, 3), sharey=True)
    for ax, share, firm in zip(axs, runs.game.shares, FIRMS, strict=True):
        games.plot_series(runs, ax, shares=[share], legend=False)
        ax.set(xlabel="time (model units)", ylabel="", title=firm.capitalize())
    axs[0].set_ylabel("share who optimise")
    return fig


def plot_growth(sweep: pd.DataFrame, study: Study, ax: Axes | None = None) -> Axes:
    """Draw the stable corners for each pair of growth rates, and the simulations that lie on that map."""
    ax = games.plot_outcomes(sweep, "gamma", "theta", ax=style.axes(ax, size=(4.6, 4.4)))
    if legend := ax.get_legend():
        legend.remove()
    for mesh in ax.collections:
        mesh.set_alpha(0.45)  # pale enough to write on
    for corners, cells in sweep.groupby("stable_corners"):
        narrow = np.ptp(cells["gamma"]) < 0.1
        level = 0.2 if corners in ("(0, 0)", "(1, 0)") else 0.75  # clear of the simulations
        place = cells["gamma"].median(), cells["theta"].quantile(level)
        words = str(corners).replace(";", " and")
        ax.text(*place, words, ha="center", va="center", rotation=90 * narrow, fontweight="bold")
    for number in (1, 2, 3):
        values = study.game(number).values()
        point = float(values["gamma"]), float(values["theta"])
        ax.plot(
            *point, "o", color=style.INK, markeredgecolor="white", markersize=8, scalex=False, scaley=False
        )
        side = -1 if point[0] > 0.4 else 1
        look: dict[str, Any] = {"ha": "left" if side > 0 else "right", "va": "center", "style": "italic"}
        ax.annotate(f"simulation {number}", point, (8 * side, 0), textcoords="offset points", **look)
    ax.set(xlabel=r"$\gamma$: the reprocessor's growth rate", ylabel=r"$\theta$: the recycler's growth rate")
    return ax
