"""The flow diagram of a plan: a column for each tier, and ribbons as wide as the amounts."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from loopcheck import style
from loopcheck.location.checking.auditing import Audit
from loopcheck.location.checking.flows import FLOW_COLUMNS
from loopcheck.location.checking.plan import Plan
from loopcheck.location.showing.maps import audit_of, colours, short, totals
from loopcheck.location.stating.parts import SOURCE

MOST_SOURCES = 25
Node = tuple[str, str]


def plot_flows(plan: Plan | Audit, ax: Axes | None = None) -> Axes:
    """Draw what goes from tier to tier. More than 25 sources are grouped by the site that they send to.

    Products are added up, and scenarios averaged by their probabilities.
    """
    checked = audit_of(plan)
    flows, label = _grouped(totals(checked).query("amount > 0"))
    depth = {SOURCE: 0}
    for route in checked.problem.routes:
        depth[route.to_tier] = max(depth.get(route.to_tier, 0), depth[route.from_tier] + 1)
    edges = [((a, i), (b, j), amount) for a, i, b, j, amount in flows.itertuples(index=False)]
    sent, received = (flows.groupby(ends)["amount"].sum() for ends in (FLOW_COLUMNS[:2], FLOW_COLUMNS[2:4]))
    size = {node: max(sent.get(node, 0), received.get(node, 0)) for edge in edges for node in edge[:2]}
    columns = [[node for node in size if depth[node[0]] == d] for d in range(max(depth.values()) + 1)]
    tallest = max(map(len, columns))
    ax = style.axes(ax, size=(7.6, float(np.clip(1.2 + 0.3 * tallest, 3.5, 12))))
    scale = 0.55 / (max(sum(size[node] for node in column) for column in columns) or 1)
    top = _arrange(columns, edges, {node: amount * scale for node, amount in size.items()}, list(depth))
    colour, leaving, arriving = colours(checked.problem), dict(top), dict(top)
    t = np.linspace(0, 1, 30)
    for start, end, amount in sorted(edges, key=lambda edge: (top[edge[0]], top[edge[1]])):
        xs = depth[start[0]] + 0.03 + t * (depth[end[0]] - depth[start[0]] - 0.06)
        ys = leaving[start] + (arriving[end] - leaving[start]) * t**2 * (3 - 2 * t)
        ax.fill_between(xs, ys, ys + amount * scale, color=colour[end[0]], alpha=0.3, lw=0)
        leaving[start] += amount * scale
        arriving[end] += amount * scale
    for (tier, name), amount in size.items():
        x, y, side = depth[tier], top[tier, name], -1 if tier == SOURCE else 1
        ax.fill_between([x - 0.03, x + 0.03], y, y + amount * scale, color=colour[tier], lw=0)
        if tallest <= 45:
            figure = f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
            text = f"{short(label.get((tier, name), name))}: {figure}"
            ax.text(
                x + 0.05 * side,
                y + amount * scale / 2,
                text,
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=8,
            )
    for tier, x in depth.items():
        line = [name for name in reversed(depth) if depth[name] == x].index(tier)
        look = {"color": colour[tier], "weight": "bold", "ha": "center", "fontsize": 9}
        ax.annotate(short(tier), (x, 0), (0, 6 + 12 * line), textcoords="offset points", **look)
    ax.set(xlim=(-0.1, len(columns) - 0.9), ylim=(1.01, -0.01))
    ax.set_axis_off()
    return ax


def _grouped(flows: pd.DataFrame) -> tuple[pd.DataFrame, dict[Node, str]]:
    collected = flows[flows["from_tier"] == SOURCE]
    if collected["from"].nunique() <= MOST_SOURCES:
        return flows, {}
    groups = (
        collected.groupby(["from_tier", "to_tier", "to"], sort=False)["amount"]
        .agg(["sum", "size"])
        .reset_index()
    )
    groups = groups.assign(**{"from": groups.index.astype(str), "amount": groups["sum"]})
    label = {(SOURCE, str(i)): f"{n} source{'s' * (n > 1)}" for i, n in enumerate(groups["size"])}
    return pd.concat([groups[FLOW_COLUMNS], flows[flows["from_tier"] != SOURCE]]), label


def _arrange(
    columns: list[list[Node]],
    edges: list[tuple[Node, Node, float]],
    height: dict[Node, float],
    tiers: list[str],
) -> dict[Node, float]:
    """Return the top of each node, each near the mean of its neighbours so that few ribbons cross."""
    top: dict[Node, float] = {}
    links = [((start, end), amount) for start, end, amount in edges]

    def stack(column: list[Node]) -> None:
        gap = (1 - sum(height[node] for node in column)) / max(len(column), 1)
        y = gap / 2
        for node in column:
            top[node], y = y, y + height[node] + gap

    def near(node: Node, own: int) -> tuple[int, float]:
        pulls = [
            (top[ends[1 - own]] + height[ends[1 - own]] / 2, amount)
            for ends, amount in links
            if ends[own] == node
        ]
        middles, amounts = np.transpose(pulls or [(top[node], 1)])
        return tiers.index(node[0]), float(np.average(middles, weights=amounts))

    for column in columns:
        stack(column)
    for own, order in [(0, columns[::-1]), (1, columns), (0, columns[::-1])]:
        for column in order:
            stack(sorted(column, key=lambda node: near(node, own)))
    return top
