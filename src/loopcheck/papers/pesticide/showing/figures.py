"""Figures of the printed totals, the factors' weights and the frontier."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from loopcheck import style
from loopcheck.papers.pesticide.printed import Printed
from loopcheck.style import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY


def plot_totals(printed: Printed, ax: Axes | None = None) -> Axes:
    """Draw Table 2's total at each stage against the waste in Table 1."""
    ax = style.axes(ax, size=(5.4, 2.6))
    received, waste = printed.received, printed.areas["waste"].sum()
    bars = (("recycling", 0, 0, SKY), ("processing", 1, 0, ORANGE), ("redistribution", 2, 0, GREEN))
    for tier, row, left, colour in (*bars, ("landfill", 2, received["redistribution"], RED)):
        ax.barh(row, received[tier], 0.7, left, color=colour, alpha=0.55, edgecolor="white")
        ax.text(
            left + received[tier] / 2, row, f"{tier}\n{received[tier]:.2f}", ha="center", va="center", size=9
        )
    ax.axvline(waste, color=INK, linestyle="--", linewidth=1.2)
    ax.annotate(
        f"all the waste\nthere is: {waste:.2f}", (waste, 0), (6, 0), textcoords="offset points", va="center"
    )
    ax.set_yticks(range(3), ["Collected", "Processed", "Sold or buried"])
    ax.set(xlabel="Lots of 10,000 packages", ylim=(2.5, -0.5))
    return ax


def plot_weights(printed: Printed, ours: Mapping[str, float], ranges: pd.DataFrame) -> Figure:
    """Draw the printed weights beside ours, with the ranges that `ranking.spread` gives."""
    fig, (left, right) = style.panels(1, 2, (7.2, 4.8), sharey=True, sharex=True)
    names = list(printed.weights.index)
    rows = np.arange(len(names))
    left.bar_label(left.barh(rows, printed.weights, 0.6, color=GREY), fmt="%.3f", padding=3, size=9)
    left.set_yticks(rows, [f"{name} ★" if name in printed.factors.called_large else name for name in names])
    left.set(
        title=f"Printed: sum {printed.weights.sum():.3f}", xlabel="Weight", ylim=(len(names) - 0.4, -0.6)
    )
    for kind, shift, colour, width in (("wavering", 0.0, SKY, 7), ("regraded", 0.3, ORANGE, 2)):
        ends = ranges[ranges["panel"] == kind].set_index("factor").loc[names]
        right.hlines(rows + shift, ends["low"], ends["high"], colour, linewidth=width, label=f"{kind} panels")
    right.plot([ours[name] for name in names], rows, "D", color=BLUE, markersize=5, label="our judgments")
    right.set(title=f"Assumed: sum {sum(ours.values()):.3f}", xlabel="Weight")
    fig.legend(loc="outside lower right", ncols=3)
    return fig


def plot_frontier(frontier: pd.DataFrame, forced: tuple[float, float], ax: Axes | None = None) -> Axes:
    """Draw the distinct plans of a frontier, named by their processing sites, and the printed sites' plan."""
    ax = style.axes(ax, size=(4.8, 3.6))
    plans = frontier.round({"nuisance": 3}).drop_duplicates("nuisance")
    ax.plot(plans["nuisance"], plans["cost"], "o:", color=BLUE, label="best plan under a cap")
    for _, plan in plans.drop_duplicates("open_processing", keep="last").iterrows():
        place = plan["nuisance"], plan["cost"]
        ax.annotate(plan["open_processing"], place, (4, 6), textcoords="offset points", size=9)
    ax.plot(*forced, "s", color=RED, label="the printed sites")
    ax.set(xlabel="Nuisance (lots × 10,000 residents)", ylabel="Cost (hauls)")
    ax.margins(0.1)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax
