"""The chapter's figures: charts, maps of the district, and the explorer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from loopcheck import anp, location, style
from loopcheck.papers.pesticide.published import Printed
from loopcheck.papers.pesticide.siting import SimpleModels
from loopcheck.style import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY


def plot_totals(printed: Printed, ax: Axes | None = None) -> Axes:
    """Draw Table 2's total at each stage against the waste in Table 1."""
    ax = style.axes(ax, size=(style.WIDTH, 2.6))
    received, waste = printed.received, printed.areas["waste"].sum()
    bars = (("recycling", 0, 0, SKY), ("processing", 1, 0, ORANGE), ("redistribution", 2, 0, GREEN))
    for tier, row, left, colour in (*bars, ("landfill", 2, received["redistribution"], RED)):
        ax.barh(row, received[tier], 0.7, left, color=colour, alpha=0.55, edgecolor="white")
        ax.text(left + received[tier] / 2, row, f"{tier}\n{received[tier]:.2f}", ha="center", va="center")
    ax.axvline(waste, color=INK, linestyle="--", linewidth=1.2)
    ax.annotate(
        f"all the waste\nthere is: {waste:.2f}", (waste, 0), (6, 0), textcoords="offset points", va="center"
    )
    ax.set_yticks(range(3), ["Collected", "Processed", "Sold or buried"])
    ax.set(xlabel="Lots of 10,000 packages", ylim=(2.5, -0.5))
    return ax


def plot_weights(
    printed: pd.Series, large: Sequence[str], ours: Mapping[str, float], ranges: pd.DataFrame
) -> Figure:
    """Draw the printed weights beside ours, with the ranges that `spread` gives. Star the `large`."""
    fig, (left, right) = style.panels(1, 2, (6.6, 4.8), sharey=True, sharex=True)
    names = list(printed.index)
    rows = np.arange(len(names))
    left.bar_label(left.barh(rows, printed, 0.6, color=GREY), fmt="%.3f", padding=3)
    left.set_yticks(rows, [f"{name} ★" if name in large else name for name in names])
    left.set(title=f"Printed: sum {printed.sum():.3f}", xlabel="Weight", ylim=(len(names) - 0.4, -0.6))
    for kind, shift, colour, width in (("wavering", 0.0, SKY, 7), ("regraded", 0.3, ORANGE, 2)):
        ends = ranges[ranges["panel"] == kind].set_index("factor").loc[names]
        right.hlines(rows + shift, ends["low"], ends["high"], colour, linewidth=width, label=f"{kind} panels")
    right.plot([ours[name] for name in names], rows, "D", color=BLUE, markersize=5, label="our judgments")
    right.set(title=f"Assumed: sum {sum(ours.values()):.3f}", xlabel="Weight")
    fig.legend(loc="outside lower right", ncols=3)
    return fig


def frontier_frame(menu: pd.DataFrame, printed: tuple[float, float]) -> pd.DataFrame:
    """List the points of `plot_frontier`."""
    theirs = pd.DataFrame([("the printed sites", *printed)], columns=["plan", "nuisance", "cost"])
    return pd.concat([theirs, menu.assign(plan="best plan under a cap")])


def network_frame(result: anp.Priorities) -> pd.DataFrame:
    """List what Figure 4 draws: each factor's weight, then the mean share that each arrow carries."""
    clusters, weighted = result.network.clusters, result.weighted
    arrows = [
        (source, target, share)
        for source, columns in clusters.items()
        for target, rows in clusters.items()
        if (share := weighted.loc[rows, columns].sum().mean())
    ]
    return pd.concat([result.to_frame(), pd.DataFrame(arrows, columns=["arrow from", "arrow to", "share"])])


def plot_frontier(frontier: pd.DataFrame, forced: tuple[float, float], ax: Axes | None = None) -> Axes:
    """Draw the distinct plans of a frontier, named by their processing sites, and the printed sites' plan."""
    ax = style.axes(ax, size=(style.WIDTH, 3.3))
    plans = frontier.round({"nuisance": 3}).drop_duplicates("nuisance")
    ax.plot(plans["nuisance"], plans["cost"], "o:", color=BLUE, label="best plan under a cap")
    for _, plan in plans.drop_duplicates("open_processing", keep="last").iterrows():
        place = plan["nuisance"], plan["cost"]
        ax.annotate(plan["open_processing"], place, (4, 6), textcoords="offset points")
    ax.plot(*forced, "s", color=RED, label="the printed sites")
    ax.set(xlabel="Nuisance (lots × 10,000 residents)", ylabel="Cost (hauls)")
    ax.margins(0.1)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax


Plans = Mapping[str, tuple[Mapping[str, Sequence[str]], pd.DataFrame]]  # title: (open sites, flows)
FLOW = ["from_tier", "from", "to_tier", "to", "amount"]
WIDTH = 4.0  # inches: a phone shows this nearly at full size

# Each tier's colour, marker, line, and the corner of its area at which its site is drawn, in km.
LOOKS: dict[str, tuple[str, str, Literal["-", "--", ":"], tuple[float, float]]] = {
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
            name, point, (0, 8), textcoords="offset points", ha="center", size=10, bbox=blank, zorder=5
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
    if shut:
        keys.append(
            Line2D([], [], color=INK, marker="o", mfc="white", linestyle="", label="used, but not built")
        )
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


_SYMBOLS = {"o": "circle", "s": "square", "^": "triangle-up", "X": "x"}
_DASHES = {"-": "solid", "--": "dash", ":": "dot"}


def _trace(points: Sequence[Any], mode: str, **more: Any) -> dict[str, Any]:
    x, y = (
        [None if point[axis] is None else round(float(point[axis]), 2) for point in points] for axis in (0, 1)
    )
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "showlegend": "name" in more, **more}


def _map(problem: location.Problem, plan: location.Plan) -> dict[str, Any]:
    lines, sites = [], []
    for tier, (colour, marker, line, _) in LOOKS.items():
        flows = plan.flows[plan.flows["to_tier"] == tier]
        path: list[Any] = []
        for from_tier, sender, site in flows[["from_tier", "from", "to"]].to_numpy():
            path += [spot(problem, from_tier, sender), spot(problem, tier, site), (None, None)]
        lines.append(_trace(path, "lines", line={"color": colour, "dash": _DASHES[line]}, hoverinfo="skip"))
        loads = flows.groupby("to")["amount"].sum()
        look = {"color": colour, "symbol": _SYMBOLS[marker], "size": 12}
        text = [f"{tier} at {site}: {load:.0f} lots" for site, load in loads.items()]
        places = [spot(problem, tier, site) for site in loads.index]
        sites.append(_trace(places, "markers", name=tier, marker=look, text=text, hoverinfo="text"))
    places = [spot(problem, "source", name) for name in problem.sources]
    areas = _trace(
        places, "markers+text", text=problem.sources, textposition="top center", marker={"color": GREY}
    )
    axis = {"range": [-0.5, 13.6], "constrain": "domain", "zeroline": False}
    layout = {
        "xaxis": axis | {"title": {"text": "km east (assumed)"}},
        "yaxis": axis | {"title": {"text": "km north (assumed)"}, "scaleanchor": "x"},
        "title": {"text": "The plan"},
        "height": 440,
    }
    return {"data": [*lines, areas, *sites], "layout": layout}


def explorer_panels(
    problem: location.Problem, plans: Sequence[location.Plan], index: int
) -> tuple[list[dict[str, Any]], str]:
    """Return the panels and the sentence for one of `plans`, the first of which is the cheapest."""
    plan, audits = plans[index], [each.require() for each in plans]
    cost, nuisance = audits[index].cost, audits[index].nuisance
    points = [(round(each.nuisance), round(each.cost)) for each in audits]
    curve = [
        _trace(points, "lines+markers", name="best plans", line={"color": BLUE}),
        _trace(
            [points[index]], "markers", name="this plan", marker={"color": RED, "size": 15, "symbol": "star"}
        ),
    ]
    titles = {"xaxis": {"title": {"text": "Nuisance"}}, "yaxis": {"title": {"text": "Cost (hauls)"}}}
    sentence = (
        f"Processing at {', '.join(plan.open['processing'])}. The plan costs {cost:,.0f} hauls, "
        f"{max(cost / audits[0].cost - 1, 0):.1%} more than the cheapest, "
        f"and its nuisance is {nuisance:,.0f}."
    )
    return [
        _map(problem, plan),
        {"data": curve, "layout": titles | {"title": {"text": "The menu"}, "height": 440}},
    ], sentence
