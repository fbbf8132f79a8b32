"""The chapter's figures, and the panels of its explorer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from loopcheck import games, style
from loopcheck.papers.agri_waste.policy import BOTH, Policy, Race
from loopcheck.papers.agri_waste.signs import numbers
from loopcheck.papers.agri_waste.study import Study

X_LABEL, Y_LABEL = "x: share of reprocessors who optimise", "y: share of recyclers who optimise"
FIRMS = ("reprocessors, x", "recyclers, y")


def plot_phases(game: games.Game, ax: Axes | None = None) -> Axes:
    """Draw a game's flow, equilibria and basins."""
    ax = games.plot_portrait(game, style.axes(ax, size=(style.WIDTH, 3.4)), starts=[])
    ax.set(xlabel=X_LABEL, ylabel=Y_LABEL)
    return ax


def phases_frame(game: games.Game, *more: pd.DataFrame) -> pd.DataFrame:
    """List what `plot_phases` draws: rest points, the basins' border and the flow, then any further lines."""
    rests = [(f"rest point, {each.kind}", *each.point) for each in games.find_equilibria(game)]
    border = [("separatrix", *point) for point in games.separatrix(game)]
    a, b, c, e = map(float, numbers(game).values())
    x, y = np.reshape(np.meshgrid(*[np.linspace(0, 1, 21)] * 2), (2, -1))
    rates = {"dx/dt": x * (1 - x) * (a + b * y), "dy/dt": y * (1 - y) * (c + e * x)}
    flow = pd.DataFrame({"drawn": "flow", "x": x, "y": y, **rates})
    return pd.concat([pd.DataFrame(rests + border, columns=["drawn", "x", "y"]), flow, *more])


def describe_phases(game: games.Game) -> str:
    """Say what kind each equilibrium is."""
    kinds = games.find_equilibria(game).to_frame().groupby("kind", sort=False)["point"].agg(", ".join)
    return " ".join(f"{kind.capitalize()}: {points}." for kind, points in kinds.items())


def plot_run(run: games.Trajectories, printed: tuple[int, int]) -> Figure:
    """Draw a simulation's first tenth and its whole course, with the end that the paper reports."""
    fig, (early, whole) = style.panels(1, 2, (style.WIDTH, 3.3), sharey=True, width_ratios=(2, 3))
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
    fig.legend(lines, labels, loc="outside lower center", ncols=2)
    return fig


def plot_starts(runs: games.Trajectories) -> Figure:
    """Draw each firm's share from several starts."""
    fig, axs = style.panels(1, 2, (style.WIDTH, 2.8), sharey=True)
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


def polygon_frame(policy: Policy) -> pd.DataFrame:
    """List what `plot_polygon` draws."""
    ends = [(0, 1), policy.saddle(0), (1, 0)] if policy.polygon(0) else []
    lines = pd.DataFrame(ends, columns=["x", "y"], dtype=float)
    return phases_frame(policy.at(0), lines.assign(drawn="straight lines"))


def plot_basin_growth(sweep: pd.DataFrame, policy: Policy, ax: Axes | None = None) -> Axes:
    """Draw the basin of (1, 1) against the subsidy, with the two thresholds."""
    ax = style.axes(ax, size=(style.WIDTH, 3.4))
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
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1))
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
    ax = plot_phases(policy.at(0), style.axes(ax, size=(style.WIDTH, 3.3)))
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
    fig, axs = style.panels(1, 2, (style.WIDTH, 2.8))
    labels = {"earliest end": "earliest end (model time)", "outlay": "outlay per pair\n(payoff × time)"}
    for ax, (column, label) in zip(axs, labels.items(), strict=True):
        ax.plot(withdrawals["subsidy"], withdrawals[column], marker="o", markersize=4)
        ax.set(xlabel="subsidy $S_y$\n(payoff units)", ylabel=label, xlim=(0, None), ylim=(0, None))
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
            won = grid[grid["first"] == firm]
            if len(won):
                ax.contourf(side, side, values, levels, colors=[colour], alpha=0.3)
                label = f"{firm}\nfirst: {race.share(firm):.0%}"
                ax.text(won["x"].median(), won["y"].median(), label, ha="center", va="center")
        ax.plot([0, 1], [0, 1], ":", color=style.INK, lw=1.2, label="equal shares")
        ax.plot(*map(float, race.game.start), "o", color=style.INK, markersize=5, label="the assumed start")
        ax.set(ylabel="starting y (recyclers)", title=title, aspect="equal", xlim=(0, 1), ylim=(0, 1))
    ax.set_xlabel("starting x (reprocessors)")
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


Trace = dict[str, Any]
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
SEEDS = [(x, y) for x in (0.1, 0.3, 0.5, 0.7, 0.9) for y in (0.1, 0.3, 0.5, 0.7, 0.9)]
TIMES = np.concatenate([[0], np.geomspace(0.2, 400, 60)])


def _trace(points: Any, name: str, mode: str = "lines", **look: Any) -> Trace:
    """A row of NaN in `points` breaks the line."""
    columns = np.round(np.reshape(points, (-1, 2)), 3).T.tolist()
    x, y = ([None if np.isnan(value) else value for value in column] for column in columns)
    return {"x": x, "y": y, "name": name, "mode": mode, **look}


def _flow(game: games.Game) -> list[Trace]:
    """Short stretches of trajectory from a grid of starts, each with an arrowhead."""
    paths = games.simulate(game, SEEDS, times=np.linspace(0, 2, 6)).paths
    broken = np.concatenate([paths, np.full((len(paths), 1, 2), np.nan)], axis=1)
    heading = np.degrees(np.arctan2(*(paths[:, -1] - paths[:, -2]).T)).round().tolist()
    quiet: Trace = {"showlegend": False, "hoverinfo": "skip"}
    heads = {"symbol": "arrow", "angle": heading, "size": 7, "color": style.GREY}
    return [
        _trace(broken, "flow", line={"color": style.GREY, "width": 1}, **quiet),
        _trace(paths[:, -1], "flow", "markers", marker=heads, **quiet),
    ]


def _portrait(game: games.Game) -> Trace:
    curve, found = games.separatrix(game, 61), games.find_equilibria(game)
    stable = [each.point for each in found.stable]
    basin = np.empty((0, 2)) if BOTH not in stable else np.vstack([curve, BOTH]) if len(curve) else SQUARE
    path = games.simulate(game, times=TIMES).states
    others = [each.point for each in found if each.kind != "stable"]
    hollow = {"size": 8, "color": "white", "line": {"color": style.INK, "width": 1.5}}
    data = [
        _trace(basin, "reaches (1, 1)", "none", fill="toself", fillcolor="rgba(0, 114, 178, 0.2)"),
        _trace(
            curve, "separatrix", line={"color": style.INK, "dash": "dash", "width": 1.5}, showlegend=False
        ),
        *_flow(game),
        _trace(path, "from the assumed start", line={"color": style.RED, "width": 2.5}),
        _trace(path[0], "start", "markers", marker={"color": style.RED, "size": 7}, showlegend=False),
        _trace(stable, "stable", "markers", marker={"size": 10, "color": style.INK}),
        _trace(others, "not stable", "markers", marker=hollow),
    ]
    axis = {"range": [-0.04, 1.04], "showgrid": False, "zeroline": False}
    axes = {
        name: {"title": {"text": text}, **axis} for name, text in (("xaxis", X_LABEL), ("yaxis", Y_LABEL))
    }
    return {"data": data, "layout": {"title": {"text": "Where each start leads"}, "height": 430, **axes}}


def _basin(sweep: pd.DataFrame, row: pd.Series) -> Trace:
    curve, here = sweep[["S_y", "basin_11"]].to_numpy() * (1, 100), (row["S_y"], 100 * row["basin_11"])
    data = [
        _trace(curve, "every subsidy", line={"color": style.BLUE}),
        _trace(here, "this subsidy", "markers", marker={"size": 11, "color": style.RED}),
    ]
    axes = {
        "xaxis": {"title": {"text": "subsidy (payoff units)"}, "range": [-0.01, sweep["S_y"].max() + 0.01]},
        "yaxis": {"title": {"text": "starts that reach (1, 1) (%)"}, "range": [-3, 104]},
    }
    return {"data": data, "layout": {"title": {"text": "The size of the basin"}, "height": 430, **axes}}


def subsidy_panels(policy: Policy, sweep: pd.DataFrame, row: pd.Series) -> tuple[list[Trace], str]:
    """Return the two panels and the sentence for one row of `sweep`."""
    sentence = (
        f"With a subsidy of {row['S_y']:g}, {row['basin_11']:.1%} of all starts end with both firms "
        f"optimising. The assumed start ends at {row['ends_at']}."
    )
    return [_portrait(policy.at(row["S_y"])), _basin(sweep, row)], sentence
