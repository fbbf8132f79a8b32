"""Figures 1 and 2: where the waste goes."""

from typing import Any, Literal

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes

from loopcheck import style
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.papers import data_folder

_LOOKS: dict[str, dict[str, Any]] = {
    "outside": {"facecolor": "white", "edgecolor": style.GREY, "linestyle": "--"},
    "step": {"facecolor": "#F1F2F4", "edgecolor": style.GREY},
    "player": {"facecolor": "#DCEEF9", "edgecolor": style.BLUE, "linewidth": 2},
}


class _Box(Schema):
    label: str
    at: tuple[float, float]
    role: Literal["outside", "step", "player"] = "step"


class _Diagram(Schema):
    boxes: dict[str, _Box]
    arrows: list[tuple[str, str, str]]


class _Diagrams(Schema):
    figures: dict[int, _Diagram]


def flow_graph(figure: int) -> nx.DiGraph:
    """Return Figure 1 or 2 as a directed graph."""
    path = data_folder("agri_waste") / "assumed" / "diagrams.yml"
    diagram = read_document(path, _Diagrams).data.figures[figure]
    graph = nx.DiGraph()
    graph.add_nodes_from((name, dict(box)) for name, box in diagram.boxes.items())
    graph.add_edges_from((tail, head, {"label": label}) for tail, head, label in diagram.arrows)
    return graph


def flow_table(graph: nx.DiGraph) -> pd.DataFrame:
    """List the arrows."""
    names = {node: " ".join(label.split()) for node, label in graph.nodes(data="label")}
    rows = [(names[tail], names[head], label) for tail, head, label in graph.edges(data="label")]
    return pd.DataFrame(rows, columns=["from", "to", "label"])


def plot_flows(graph: nx.DiGraph, ax: Axes | None = None) -> Axes:
    """Draw the boxes where the file puts them, with arrows that stop at their edges."""
    ax = style.axes(ax, size=(5.6, 4.4))
    places = {node: (column, -row) for node, (column, row) in graph.nodes(data="at")}
    texts: dict[Any, Any] = {}
    for role, look in _LOOKS.items():
        labels = {node: box["label"] for node, box in graph.nodes(data=True) if box["role"] == role}
        frame = {"boxstyle": "round,pad=0.5", **look}
        texts |= nx.draw_networkx_labels(graph, places, labels, 10, bbox=frame, clip_on=False, ax=ax)
    arrows = nx.draw_networkx_edges(
        graph, places, node_size=20, arrowsize=14, edge_color=style.INK, width=1.1, ax=ax
    )
    for (tail, head, label), arrow in zip(graph.edges(data="label"), arrows, strict=True):
        # Boxes take their size as they are drawn, so the arrows come after them.
        arrow.set(patchA=texts[tail].get_bbox_patch(), patchB=texts[head].get_bbox_patch(), zorder=4)
        if label:
            (x0, y0), (x1, y1) = places[tail], places[head]
            text = ax.text((x0 + x1) / 2, (y0 + y1) / 2, label, ha="center", va="center", style="italic")
            text.set(fontsize=9, zorder=5, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1.5})
    columns, rows = zip(*places.values(), strict=True)
    ax.set(xlim=(min(columns) - 0.3, max(columns) + 0.3), ylim=(min(rows) - 0.4, 0.4))
    ax.set_axis_off()
    return ax
