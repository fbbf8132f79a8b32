"""Maps of the assumed district, on which one place may hold a site of every tier."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from loopcheck import location, style
from loopcheck.papers.pesticide.simple import SimpleModels
from loopcheck.style import BLUE, GREEN, GREY, INK, ORANGE, RED

Plans = Mapping[str, tuple[Mapping[str, Sequence[str]], pd.DataFrame]]  # title: (open sites, flows)
FLOW = ["from_tier", "from", "to_tier", "to", "amount"]
WIDTH = 4.0  # inches: a phone shows this nearly at full size

# Each tier's colour, marker, line, and the corner of its area at which its site is drawn, in km.
LOOKS: dict[str, Any] = {
    "recycling": (BLUE, "o", "-", (-0.5, -0.5)),
    "processing": (ORANGE, "s", "-", (0.5, -0.5)),
    "redistribution": (GREEN, "^", "--", (0.65, 0.3)),
    "landfill": (RED, "X", ":", (-0.65, 0.3)),
}


def spot(problem: location.Problem, tier: str, name: str) -> np.ndarray:
    """Return where a source or site is drawn: sites stand just off their area, so that all can be seen."""
    return np.add(problem.places[name], LOOKS[tier][3] if tier in LOOKS else 0.0)


def _base(ax: Axes, problem: location.Problem, title: str, size: float | np.ndarray = 14.0) -> None:
    points = np.array([problem.places[name] for name in problem.sources])
    ax.scatter(points[:, 0], points[:, 1], s=size, color=GREY, linewidths=0, zorder=3)
    blank = {"facecolor": "white", "edgecolor": "none", "pad": 0.3, "alpha": 0.85}
    for name, point in zip(problem.sources, points, strict=True):
        ax.annotate(
            name, point, (0, 6), textcoords="offset points", ha="center", size=10, bbox=blank, zorder=5
        )
    ax.set(
        title=title, xlabel="km east", ylabel="km north", aspect="equal", xlim=(-0.5, 13.6), ylim=(0, 13.6)
    )
    ax.label_outer()


def plans_frame(problem: location.Problem, plans: Plans) -> pd.DataFrame:
    """Return each plan's flows, with the coordinates of both ends in km and whether the receiver is built."""
    rows = [
        (title, *flow, *problem.places[flow[1]], *problem.places[flow[3]], flow[3] in opened[flow[2]])
        for title, (opened, flows) in plans.items()
        for flow in flows[FLOW].itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["plan", *FLOW, "from_x", "from_y", "to_x", "to_y", "built"])


def plot_plans(problem: location.Problem, plans: Plans) -> Figure:
    """Draw plans one above the other. A shut site in use is hollow."""
    fig, axs = style.panels(len(plans), 1, (WIDTH, 0.9 + 3.7 * len(plans)), squeeze=False)
    shut = False
    for ax, (title, (opened, flows)) in zip(axs[:, 0], plans.items(), strict=True):
        _base(ax, problem, title)
        for from_tier, sender, tier, site, amount in flows[FLOW].itertuples(index=False):
            ends = np.array([spot(problem, from_tier, sender), spot(problem, tier, site)])
            colour, _, line, _ = LOOKS[tier]
            ax.plot(*ends.T, line, color=colour, linewidth=0.6 + min(amount, 3000) / 1100, alpha=0.8)
        for tier, (colour, marker, _, _) in LOOKS.items():
            for site in sorted({*opened[tier], *flows.loc[flows["to_tier"] == tier, "to"]}):
                shut |= site not in opened[tier]
                face = colour if site in opened[tier] else "white"
                ax.plot(*spot(problem, tier, site), marker, color=colour, mfc=face, ms=8, zorder=4)
    keys = [
        Line2D([], [], color=c, marker=m, linestyle=line, label=t) for t, (c, m, line, _) in LOOKS.items()
    ]
    keys += [
        Line2D([], [], color=INK, marker="o", mfc="white", linestyle="", label="used, but not built")
    ] * shut
    fig.legend(handles=keys, loc="outside lower center", ncols=2)
    return fig


def simple_frame(simple: SimpleModels, found: location.Allocation) -> pd.DataFrame:
    """Return each area's place, waste and Baumol-Wolfe depot, and the centre of gravity."""
    names, (x, y) = simple.problem.sources, simple.points.T
    depots = [names[simple.depots[each]] for each in found.depot]
    frame = pd.DataFrame({"area": names, "x": x, "y": y, "waste": simple.problem.supply, "depot": depots})
    return frame.assign(centre_x=simple.centre.point[0], centre_y=simple.centre.point[1])


def plot_simple(simple: SimpleModels, found: location.Allocation) -> Figure:
    """Draw the centre of gravity above the Baumol-Wolfe depots."""
    fig, axs = style.panels(2, 1, (WIDTH, 7.8))
    targets = {
        "Transport cost: one centre": (np.tile(simple.centre.point, (len(simple.points), 1)), "*", BLUE),
        "Storage cost: a few depots": (simple.points[simple.depots][list(found.depot)], "s", ORANGE),
    }
    for ax, (title, (ends, marker, colour)) in zip(axs, targets.items(), strict=True):
        _base(ax, simple.problem, title, simple.problem.supply / 9)
        for start, end in zip(simple.points, ends, strict=True):
            ax.plot(*np.array([start, end]).T, color=colour, linewidth=1)
        ax.plot(*ends.T, marker, color=colour, mec=INK, ms=14 if marker == "*" else 9, zorder=4)
    return fig
