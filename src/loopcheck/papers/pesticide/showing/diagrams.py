"""The paper's box-and-arrow figures, rebuilt from what its text says of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import networkx as nx
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from loopcheck import style
from loopcheck.style import BLUE, GREEN, GREY, INK, ORANGE, RED


@dataclass(frozen=True)
class Diagram:
    """Boxes, as ``name: (x, y, colour)``, and arrows, as ``(from, to, label, bend)``. In inches."""

    size: tuple[float, float]
    boxes: Mapping[str, tuple[float, float, str]]
    arrows: Sequence[tuple[str, str, str, float]]
    bands: Sequence[tuple[str, float, float]] = ()

    @property
    def graph(self) -> nx.DiGraph:
        """The diagram as a directed graph."""
        return nx.DiGraph([(a, b, {"label": label, "bend": bend}) for a, b, label, bend in self.arrows])

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each arrow."""
        edges = nx.to_pandas_edgelist(self.graph, "from", "to")[["from", "to", "label"]]
        return edges.replace("\n", " ", regex=True)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the diagram."""
        ax = style.axes(ax, size=self.size)
        ax.set(xlim=(0, self.size[0]), ylim=(0, self.size[1]), aspect="equal")
        ax.set_axis_off()
        for title, bottom, top in self.bands:
            ax.axhspan(bottom, top, color=GREY, alpha=0.1, linewidth=0)
            ax.text(0.08, top - 0.08, title, va="top", fontweight="bold")
        frames = {}
        for name, (x, y, colour) in self.boxes.items():
            box = {"boxstyle": "round,pad=0.45", "facecolor": to_rgba(colour, 0.16), "edgecolor": colour}
            frames[name] = ax.text(x, y, name, ha="center", va="center", bbox=box).get_bbox_patch()
        for a, b, edge in self.graph.edges(data=True):
            (x0, y0, _), (x1, y1, _), bend = self.boxes[a], self.boxes[b], edge["bend"]
            arrow = {"arrowstyle": "-|>", "color": INK, "patchA": frames[a], "patchB": frames[b]}
            ax.annotate("", (x1, y1), (x0, y0), arrowprops=arrow | {"connectionstyle": f"arc3,rad={bend}"})
            if edge["label"]:
                middle = (x0 + x1 + bend * (y1 - y0)) / 2, (y0 + y1 - bend * (x1 - x0)) / 2
                blank = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
                ax.text(*middle, edge["label"], ha="center", va="center", size=9, style="italic", bbox=blank)
        return ax


def chain() -> Diagram:
    """Return Figure 1: the way of an empty package."""
    farm, point, centre = "Farmers", "Village\ncollection points", "Recycling\ncentres"
    plant, market, tip = "Processing\ncentres", "Redistribution\ncentre", "Landfill"
    boxes = {farm: (0.8, 2.75, GREY), point: (3, 2.75, BLUE), centre: (5.3, 2.75, BLUE)}
    boxes |= {plant: (5.3, 0.95, ORANGE), market: (2.2, 1.4, GREEN), tip: (2.2, 0.45, RED)}
    arrows = [
        (farm, point, "", 0),
        (point, centre, "", 0),
        (centre, plant, "sorted", 0),
        (plant, market, "fit for reuse", 0),
        (plant, tip, "too harmful", 0),
    ]
    return Diagram((6.2, 3.5), boxes, arrows, [("Recovery", 2.1, 3.5), ("Disposal", 0, 1.95)])


def layers() -> Diagram:
    """Return Figure 2: the two layers of an analytic network."""
    goal, one, two = "Goal", "Criterion 1", "Criterion 2"
    a, b, c, d = (f"Cluster {number}" for number in range(1, 5))
    boxes = {goal: (3.1, 3.85, GREY), one: (2.1, 3.05, ORANGE), two: (4.1, 3.05, ORANGE)}
    boxes |= {a: (2.1, 1.75, BLUE), b: (4.1, 1.75, BLUE), c: (2.1, 0.45, BLUE), d: (4.1, 0.45, BLUE)}
    links = [(goal, one), (goal, two), (one, a), (two, b), (a, c), (c, d), (d, b), (d, a)]
    arrows = [(x, y, "", 0.0) for x, y in links] + [(a, b, "", 0.25), (b, a, "", 0.25)]
    return Diagram((5.6, 4.2), boxes, arrows, [("Control layer", 2.6, 4.2), ("Network layer", 0, 2.45)])


def procedure() -> Diagram:
    """Return Figure 3: the six steps from a network to a ranking."""
    draw, judge, test = "1. Draw the\nnetwork", "2. Compare\nin pairs", "3. Is CR\nbelow 0.1?"
    fill, limit, rank = "4. Fill the\nsupermatrix", "5. Weight it and\ntake its limit", "6. Rank the\nfactors"
    boxes = {draw: (0.7, 1.8, BLUE), judge: (3, 1.8, BLUE), test: (5.3, 1.8, ORANGE)}
    boxes |= {fill: (5.3, 0.4, BLUE), limit: (3, 0.4, BLUE), rank: (0.7, 0.4, GREEN)}
    arrows = [
        (draw, judge, "", 0),
        (judge, test, "", 0),
        (test, judge, "no: judge again", 0.55),
        (test, fill, "yes", 0),
        (fill, limit, "", 0),
        (limit, rank, "", 0),
    ]
    return Diagram((6.1, 2.65), boxes, arrows)


def register() -> Diagram:
    """Return Figure 7: the packages, and the three records kept of them."""
    maker, dealer, farmer, point = "Maker", "Dealer", "Farmer", "Collection\npoint"
    stock, sales, returns = "1. Stock\nrecord", "2. Purchase\nrecord", "3. Return\nrecord"
    office = "The agricultural office compares them"
    boxes = {name: (0.5 + 1.75 * i, 2.9, BLUE) for i, name in enumerate((maker, dealer, farmer, point))}
    boxes |= {name: (2.25 + 1.75 * i, 1.5, ORANGE) for i, name in enumerate((stock, sales, returns))}
    arrows = [
        (maker, dealer, "", 0),
        (dealer, farmer, "", 0),
        (farmer, point, "", 0),
        (dealer, stock, "batch received", 0),
        (farmer, sales, "identity card", 0),
        (point, returns, "empties counted", 0),
        *((record, office, "", 0) for record in (stock, sales, returns)),
    ]
    return Diagram((6.5, 3.3), boxes | {office: (4, 0.3, GREEN)}, arrows)


def branch_and_bound() -> Diagram:
    """Return Figure 8: how branch and bound solves the model."""
    start, relax = "Let each site be\npartly open", "Take a case and solve\nits linear programme"
    beat, whole = "Could it beat the\nbest plan so far?", "Is every site fully\nopen or fully shut?"
    split, keep = "Split it in two:\none site open,\nor that site shut", "Keep it as\nthe best plan"
    left, done = "Any cases\nleft?", "The best plan\nis optimal"
    boxes = {start: (3.2, 4.5, GREY), relax: (3.2, 3.5, BLUE), beat: (3.2, 2.45, ORANGE)}
    boxes |= {whole: (3.2, 1.25, ORANGE), split: (0.75, 2.45, BLUE), keep: (5.7, 1.25, BLUE)}
    boxes |= {left: (5.7, 2.45, ORANGE), done: (5.7, 4.5, GREEN)}
    arrows = [
        (start, relax, "", 0),
        (relax, beat, "", 0),
        (beat, whole, "yes", 0),
        (beat, left, "no", 0),
        (whole, split, "no", -0.3),
        (whole, keep, "yes", 0),
        (split, relax, "", -0.3),
        (keep, left, "", 0),
        (left, relax, "yes", 0.15),
        (left, done, "no", 0),
    ]
    return Diagram((6.5, 4.1), {name: (x, y - 0.8, c) for name, (x, y, c) in boxes.items()}, arrows)
