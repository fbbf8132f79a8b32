"""Figures 1 and 2, drawn from the text's description of them."""

from typing import Any

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from loopcheck import style

_BOXES: dict[str, dict[str, Any]] = {
    "member": {"facecolor": "#DCEEF9", "edgecolor": style.BLUE},
    "state": {"facecolor": "#FCEFD4", "edgecolor": style.ORANGE},
    "step": {"facecolor": "#F1F2F4", "edgecolor": style.GREY},
}
_ARROWS: dict[str, dict[str, Any]] = {
    "new and remanufactured units": {"color": style.BLUE, "linestyle": "-"},
    "used units": {"color": style.GREEN, "linestyle": "--"},
    "subsidy": {"color": style.ORANGE, "linestyle": ":"},
    "leads to": {"color": style.INK, "linestyle": "-"},
}


def structure() -> nx.DiGraph:
    """Return Figure 1: who trades with whom, and whom the government pays."""
    graph = nx.DiGraph()
    for row, tier in enumerate(("Manufacturer", "Retailer", "Market")):
        for member, column in ((1, -1), (2, 1)):
            graph.add_node(f"{tier} {member}", at=(column, -row), role="member")
    for i, j in ((1, 1), (1, 2), (2, 1), (2, 2)):
        graph.add_edge(f"Manufacturer {i}", f"Retailer {j}", kind="new and remanufactured units")
        graph.add_edge(f"Retailer {i}", f"Market {j}", kind="new and remanufactured units")
        bend = {(1, 1): -0.55, (2, 2): 0.55}.get((i, j), 0)
        graph.add_edge(f"Market {i}", f"Manufacturer {j}", kind="used units", bend=bend)
    makers = "Government pays $\\theta$ for CO₂e avoided\nand $\\beta_m$ for a remanufactured unit"
    consumers = "Government pays $\\beta_d$\nfor a unit handed back"
    graph.add_node(makers, at=(0, 0.85), role="state")
    graph.add_node(consumers, at=(0, -2.85), role="state")
    for member in (1, 2):
        graph.add_edge(makers, f"Manufacturer {member}", kind="subsidy")
        graph.add_edge(consumers, f"Market {member}", kind="subsidy")
    return graph


def logic() -> nx.DiGraph:
    """Return Figure 2: how the model is put together."""
    graph = nx.DiGraph()
    whole, method = (
        "Add them: the prices on the links\ncancel, leaving inequality (16)",
        "Modified projection method",
    )
    answer = "Flows, prices, profits, emissions"
    tiers = (
        ("$\\theta$ and $\\beta_m$", "Manufacturers\nmaximise profit\n(1) to (3)", "Inequality (4)"),
        ("", "Retailers\nmaximise profit\n(5) to (7)", "Inequality (8)"),
        ("$\\beta_d$", "Consumers\ncompare prices\n(9) to (14)", "Inequality (15)"),
    )
    for column, (subsidy, problem, inequality) in enumerate(tiers, start=-1):
        graph.add_node(problem, at=(1.25 * column, 0), role="member")
        graph.add_node(inequality, at=(1.25 * column, -1), role="step")
        nx.add_path(graph, [problem, inequality, whole], kind="leads to")
        if subsidy:
            graph.add_node(subsidy, at=(1.25 * column, 1), role="state")
            graph.add_edge(subsidy, problem, kind="subsidy")
    nx.add_path(graph, [whole, method, answer], kind="leads to")
    for node, row in ((whole, -2), (method, -2.9), (answer, -3.7)):
        graph.add_node(node, at=(0, row), role="step")
    return graph


def arrows(graph: nx.DiGraph) -> pd.DataFrame:
    """List a diagram's arrows."""
    rows = [(" ".join(a.split()), " ".join(b.split()), kind) for a, b, kind in graph.edges(data="kind")]
    return pd.DataFrame(rows, columns=["from", "to", "kind"])


def plot_diagram(graph: nx.DiGraph, ax: Axes | None = None) -> Axes:
    """Draw the boxes, and arrows that stop at their edges."""
    ax = style.axes(ax, size=(5.8, 4.8))
    places = dict(graph.nodes(data="at"))
    texts: dict[str, Any] = {}
    for node, role in graph.nodes(data="role"):
        box = {"boxstyle": "round,pad=0.5", **_BOXES[role]}
        texts |= nx.draw_networkx_labels(graph, places, {node: node}, 10, bbox=box, clip_on=False, ax=ax)
    for tail, head, edge in graph.edges(data=True):
        curve = f"arc3,rad={edge.get('bend', 0)}"
        (arrow,) = nx.draw_networkx_edges(
            graph, places, [(tail, head)], 1.4, node_size=20, arrowsize=14, connectionstyle=curve, ax=ax
        )
        # Boxes take their size as they are drawn, so the arrows come after them.
        ends = {"patchA": texts[tail].get_bbox_patch(), "patchB": texts[head].get_bbox_patch()}
        arrow.set(zorder=4, **ends, **_ARROWS[edge["kind"]])
    kinds = {kind for *_, kind in graph.edges(data="kind")}
    if "leads to" not in kinds:
        keys = [Line2D([], [], label=kind, **look) for kind, look in _ARROWS.items() if kind in kinds]
        ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3)
    rows = [row for _, row in places.values()]
    ax.set(xlim=(-1.9, 1.9), ylim=(min(rows) - 0.35, max(rows) + 0.35))
    ax.set_axis_off()
    return ax
