"""The explorer's panels: the phase portrait and the basin, for one row of the subsidy sweep."""

from typing import Any

import numpy as np
import pandas as pd

from loopcheck import games, style
from loopcheck.papers.agri_waste.policy import BOTH, Policy
from loopcheck.papers.agri_waste.showing.figures import X_LABEL, Y_LABEL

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
