"""Figures for what the paper leaves open: basins, the size and end of the subsidy, and who leads."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from loopcheck import games, style
from loopcheck.papers.agri_waste.leaders import Race
from loopcheck.papers.agri_waste.policy import Policy
from loopcheck.papers.agri_waste.showing.figures import plot_phases

EARLY, LATE = 0.8, 1.2  # the two ends that are drawn, as multiples of the earliest safe one


def _legend(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1.05, 1), borderaxespad=0)


def plot_polygon(policy: Policy, ax: Axes | None = None) -> Axes:
    """Draw the basins without subsidy, and the straight lines that often stand in for their border."""
    ax = plot_phases(policy.at(0), ax)
    if policy.polygon(0) and (saddle := policy.saddle(0)):
        ax.plot(
            *zip((0, 1), saddle, (1, 0), strict=True), ":", color=style.RED, label="straight lines", zorder=4
        )
    _legend(ax)
    return ax


def plot_basin_growth(sweep: pd.DataFrame, policy: Policy, ax: Axes | None = None) -> Axes:
    """Draw the basin of (1, 1) against the subsidy, with the two thresholds."""
    ax = style.axes(ax, size=(6.2, 3.6))
    for _, part in sweep.groupby(sweep["S_y"] > policy.sure + 1e-9):  # the share may jump there
        ax.plot(part["S_y"], 100 * part["basin_11"], marker="o", markersize=3, color=style.BLUE)
    for subsidy, label, dashes in (
        (policy.least, "tips the assumed start", "--"),
        (policy.sure, "tips every start", ":"),
    ):
        if subsidy and subsidy <= sweep["S_y"].max():
            ax.axvline(subsidy, color=style.INK, ls=dashes, lw=1.2, label=f"{subsidy:.3f} {label}")
    ax.set(xlabel="subsidy $S_y$ (payoff units)", ylabel="starts that reach (1, 1) (%)", ylim=(0, 103))
    ax.margins(x=0)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax


def withdrawal_paths(policy: Policy) -> pd.DataFrame:
    """Follow the start with the subsidy kept, and with it ended a little early and a little late."""
    variants = {"subsidy kept": (policy.game, np.inf)}
    for time in (round(factor * policy.end, 2) for factor in (EARLY, LATE) if policy.end):
        variants[f"ended at t = {time:g}"] = (policy.ended(time), time)
    paths = []
    for name, (game, end) in variants.items():
        times = np.unique([0, *np.geomspace(0.02, 300, 200), *([end] if np.isfinite(end) else [])])
        path = games.simulate(game, times=times).to_frame().assign(policy=name)
        paths.append(path if np.isinf(end) else path[path["time"] >= end])
    return pd.concat(paths, ignore_index=True)


def plot_withdrawal(policy: Policy, paths: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw `withdrawal_paths` on the basins of the game without subsidy."""
    ax = plot_phases(policy.at(0), style.axes(ax, size=(6.4, 4.2)))
    looks = ((style.INK, "o", "-"), (style.RED, "v", "-."), (style.BLUE, "^", "-"))
    for (name, path), (colour, marker, dashes) in zip(
        paths.groupby("policy", sort=False), looks, strict=False
    ):
        ax.plot(
            path["x"], path["y"], color=colour, ls=dashes, marker=marker, markevery=[0], label=name, zorder=5
        )
    _legend(ax)
    return ax


def plot_outlay(withdrawals: pd.DataFrame) -> Figure:
    """Draw the earliest end and the outlay against the subsidy."""
    fig, axs = style.panels(1, 2, (6.8, 3))
    labels = {"earliest end": "earliest end (model time)", "outlay": "outlay per pair (payoff × time)"}
    for ax, (column, label) in zip(axs, labels.items(), strict=True):
        ax.plot(withdrawals["subsidy"], withdrawals[column], marker="o", markersize=4)
        ax.set(xlabel="subsidy $S_y$ (payoff units)", ylabel=label, xlim=(0, None), ylim=(0, None))
    return fig


def plot_leaders(races: Mapping[str, Race]) -> Figure:
    """Map who settles first from each start, with a panel for each race."""
    fig, axs = style.panels(len(races), 1, (3.9, 0.7 + 3.2 * len(races)), sharex=True, squeeze=False)
    for ax, (title, race) in zip(axs[:, 0], races.items(), strict=True):
        grid = race.grid
        never = race.grid[["reprocessor", "recycler"]].fillna(1e6)
        lead = grid.assign(lead=never["recycler"] - never["reprocessor"]).pivot(
            index="y", columns="x", values="lead"
        )
        side, values = [0, *lead.index, 1], np.pad(lead.to_numpy(), 1, mode="edge")
        for firm, colour, levels in (
            ("recycler", style.ORANGE, (-2e6, -1e-9)),
            ("reprocessor", style.BLUE, (1e-9, 2e6)),
        ):
            if len(won := grid[grid["first"] == firm]):
                ax.contourf(side, side, values, levels, colors=[colour], alpha=0.3)
                label = f"{firm}\nfirst: {race.share(firm):.0%}"
                ax.text(won["x"].median(), won["y"].median(), label, ha="center", va="center")
        ax.plot([0, 1], [0, 1], ":", color=style.INK, lw=1.2, label="equal shares")
        ax.plot(*map(float, race.game.start), "o", color=style.INK, markersize=5, label="the assumed start")
        ax.set(ylabel="starting y (recyclers)", title=title, aspect="equal", xlim=(0, 1), ylim=(0, 1))
    ax.set_xlabel("starting x (reprocessors)")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig
