"""The map of a plan."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.transforms import Bbox

from loopcheck import style
from loopcheck.location.checking.auditing import Audit
from loopcheck.location.checking.flows import FLOW_COLUMNS
from loopcheck.location.checking.plan import Plan
from loopcheck.location.showing.sketching import sketch
from loopcheck.location.stating.parts import SOURCE
from loopcheck.location.stating.problem import Problem

MARKERS = "osD^hvp"
MOST_LABELS = 60
SPOTS = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
Points = dict[str, tuple[float, float]]
Spot = tuple[int, int]


def audit_of(plan: Plan | Audit) -> Audit:
    return plan.require() if isinstance(plan, Plan) else plan


def totals(checked: Audit) -> pd.DataFrame:
    """Return the expected amount on each link, of all products together."""
    flows, chance = checked.flows, {each.name: each.probability for each in checked.problem.scenarios}
    amounts = flows["amount"] * (flows["scenario"].map(chance) if chance else 1)
    return flows.assign(amount=amounts).groupby(FLOW_COLUMNS[:4], sort=False, as_index=False)["amount"].sum()


def colours(problem: Problem) -> dict[str, str]:
    """Return the colour of each tier."""
    return {SOURCE: style.GREY} | {t.name: style.COLOURS[i % 6] for i, t in enumerate(problem.tiers)}


def short(name: str) -> str:
    """Return a user's name, fit for a figure."""
    return style.label(name, 24, lines=1)


def plot_map(plan: Plan | Audit | Problem, ax: Axes | None = None, *, legend: bool = True) -> Axes:
    """Draw the sources, the open sites and the flows; for a `Problem`, the candidate sites.

    A line has the colour of the tier that receives, and a width that grows with the amount. Where tiers
    share a place, their outlines nest. Without coordinates, the positions are a sketch from the distances.
    """
    checked = None if isinstance(plan, Problem) else audit_of(plan)
    problem = plan if isinstance(plan, Problem) else plan.problem
    ax = style.axes(ax, size=(6.8, 5.8))
    sites = [name for tier in problem.tiers for name in tier.sites]
    mapped = all(name in problem.places for name in (*problem.sources, *sites))
    at = dict(problem.places) if mapped else sketch(problem)
    if mapped and problem.geographic:  # keep a district that lies across the date line in one piece
        home = at[problem.sources[0]][0]
        at = {name: (lon - 360 * round((lon - home) / 360), lat) for name, (lon, lat) in at.items()}
    chosen = checked.open if checked else {tier.name: tier.places for tier in problem.tiers}
    if checked:
        _draw_flows(ax, checked, at)
    dot = 36 if len(problem.sources) <= 60 else 14
    sizes = dot * (0.2 + 0.8 * problem.supply / (problem.supply.max() or 1))
    ax.scatter(
        *np.array([at[n] for n in problem.sources]).T, sizes, style.INK, lw=0, label="source", zorder=5
    )
    used = list(dict.fromkeys(name for names in reversed(chosen.values()) for name in names))
    if spare := [at[name] for name in dict.fromkeys(sites) if name not in {*used, *problem.sources}]:
        ax.scatter(*np.array(spare).T, 22, style.GREY, marker="x", lw=1, label="not chosen", zorder=3)
    width = dict.fromkeys(used, dot**0.5)
    for number, (tier, names) in enumerate(chosen.items()):
        marker = MARKERS[number % len(MARKERS)]
        look = {"marker": marker, "facecolors": "white", "edgecolors": colours(problem)[tier], "lw": 1.7}
        ax.scatter([], [], 60, label=short(tier), **look)
        for name in names:
            width[name] += 7.5 if marker in "^v" else 5
            ax.scatter(*at[name], width[name] ** 2, zorder=4 - number / 100, **look)
    _frame(ax, problem, at, mapped)
    if legend:
        ax.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=min(len(chosen) + 2, 6),
            frameon=False,
            fontsize=9,
            columnspacing=1,
            handletextpad=0.1,
        )
    named = used + [name for name in problem.sources if name not in used and len(problem.sources) <= 30]
    spots = {name: _spots(name, checked, at) for name in named[:MOST_LABELS]}
    widths = {name: width.get(name, dot**0.5) for name in named}
    _draw_labels(ax, {name: at[name] for name in named}, widths, spots)
    return ax


def _draw_flows(ax: Axes, checked: Audit, at: Points) -> None:
    flows = totals(checked)
    largest = flows["amount"].abs().max() or 1
    for number, (tier, colour) in enumerate(colours(checked.problem).items()):
        rows = flows[flows["to_tier"] == tier]
        lines = []
        for start, end in zip(rows["from"], rows["to"], strict=True):
            a, b = complex(*at[start]), complex(*at[end])
            t = np.linspace(0, 1, 20)  # each tier bows differently, so that flows on one road stay apart
            curve = a + (b - a) * (t + 0.2j * (number - 1) * (-1) ** number * t * (1 - t))
            lines.append(np.column_stack([curve.real, curve.imag]))
        widths = 0.5 + 4.5 * rows["amount"].abs() / largest
        ax.add_collection(LineCollection(lines, linewidths=widths, colors=colour, alpha=0.7, zorder=2))


def _frame(ax: Axes, problem: Problem, at: Points, mapped: bool) -> None:
    aspect = 1.0
    if not mapped:
        ax.set(xticks=[], yticks=[], xlabel="a sketch from the distances, not a true map")
    elif problem.geographic:
        ax.set(xlabel="longitude (degrees)", ylabel="latitude (degrees)")
        aspect = 1 / max(np.cos(np.radians(np.mean([lat for _, lat in at.values()]))), 0.05)
    else:
        ax.set(xlabel="x", ylabel="y")
    ax.margins(0.1)
    ax.set_aspect(aspect, adjustable="datalim")


def _spots(name: str, checked: Audit | None, at: Points) -> list[Spot]:
    """Return the spots around a place, with those that no flow crosses first."""
    pairs = zip(checked.flows["from"], checked.flows["to"], strict=True) if checked else ()
    ways = [complex(*at[b if a == name else a]) - complex(*at[name]) for a, b in pairs if name in (a, b)]
    return sorted(
        SPOTS, key=lambda spot: sum(abs(np.angle(way / complex(*spot))) < 0.8 for way in ways if way)
    )


@style.any_script()
def _draw_labels(ax: Axes, at: Points, width: dict[str, float], spots: dict[str, list[Spot]]) -> None:
    """Put each name where it covers no marker and no other name; leave it out if there is no such spot."""
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    pixels = ax.figure.dpi / 72
    taken = [
        Bbox([ax.transData.transform(xy)] * 2).padded(0.55 * width[name] * pixels) for name, xy in at.items()
    ]
    for name, choices in spots.items():
        box = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.75}
        text = ax.annotate(
            short(name), at[name], (0, 0), textcoords="offset points", fontsize=8.5, bbox=box, zorder=6
        )
        text.set_in_layout(False)
        for across, up in choices:
            reach = 0.65 * width[name] + 2.5
            text.set(
                position=(across * reach, up * reach),
                ha=("center", "left", "right")[across],
                va=("center", "bottom", "top")[up],
            )
            extent = text.get_window_extent()
            if not extent.count_overlaps(taken) and all(
                ax.bbox.contains(*corner) for corner in extent.get_points()
            ):
                taken.append(extent.padded(1))
                break
        else:
            text.remove()
