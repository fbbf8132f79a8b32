"""A paper's diagrams of boxes and arrows, drawn from its `assumed/diagrams.yml`."""

from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from pydantic import Field

from loopcheck import style
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.papers import data_folder

Line = Literal["plain", "goods", "returns", "money"]
_LINES: dict[Line, dict[str, Any]] = {
    "plain": {"color": style.INK, "linestyle": "-"},
    "goods": {"color": style.BLUE, "linestyle": "-"},
    "returns": {"color": style.GREEN, "linestyle": "--"},
    "money": {"color": style.ORANGE, "linestyle": ":"},
}
_BORDERS: dict[str, dict[str, Any]] = {
    "plain": {},
    "heavy": {"linewidth": 2},
    "dashed": {"linestyle": "--", "facecolor": "white"},
}


class _Box(Schema):
    label: str
    at: tuple[float, float]
    colour: Literal["grey", "blue", "orange", "green", "red"] = "grey"
    border: Literal["plain", "heavy", "dashed"] = "plain"


class _Arrow(Schema):
    tail: str = Field(alias="from")
    head: str = Field(alias="to")
    label: str = ""
    bend: float = 0
    line: Line = "plain"


class Diagram(Schema):
    """One figure, in inches from its lower left corner.

    Each of the `bands` is a title with a bottom and a top, and the `key` says what each line stands for.
    """

    size: tuple[float, float]
    boxes: dict[str, _Box]
    arrows: list[_Arrow]
    bands: dict[str, tuple[float, float]] = Field({})
    key: dict[Line, str] = Field({})

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each arrow."""
        names = {name: " ".join(box.label.split()) for name, box in self.boxes.items()}
        rows = [(names[a.tail], names[a.head], a.label or self.key.get(a.line, "")) for a in self.arrows]
        return pd.DataFrame(rows, columns=["from", "to", "label"])

    def plot(self) -> Axes:
        """Draw the boxes, and arrows that stop at their edges."""
        ax = style.axes(size=self.size)
        ax.set(xlim=(0, self.size[0]), ylim=(0, self.size[1]), aspect="equal")
        ax.set_axis_off()
        for title, (bottom, top) in self.bands.items():
            ax.axhspan(bottom, top, color=style.GREY, alpha=0.1, linewidth=0)
            ax.text(0.08, top - 0.08, title, va="top", fontweight="bold")
        frames = {}
        for name, box in self.boxes.items():
            colour = getattr(style, box.colour.upper())
            look = {"boxstyle": "round,pad=0.45", "facecolor": to_rgba(colour, 0.16), "edgecolor": colour}
            text = ax.text(*box.at, box.label, ha="center", va="center", bbox=look | _BORDERS[box.border])
            frames[name] = text.get_bbox_patch()
        for arrow in self.arrows:
            (x0, y0), (x1, y1), bend = self.boxes[arrow.tail].at, self.boxes[arrow.head].at, arrow.bend
            ends = {"arrowstyle": "-|>", "patchA": frames[arrow.tail], "patchB": frames[arrow.head]}
            curve = {"connectionstyle": f"arc3,rad={bend}", **_LINES[arrow.line]}
            ax.annotate("", (x1, y1), (x0, y0), arrowprops=ends | curve)
            if arrow.label:
                middle = (x0 + x1 + bend * (y1 - y0)) / 2, (y0 + y1 - bend * (x1 - x0)) / 2
                blank = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
                ax.text(*middle, arrow.label, ha="center", va="center", style="italic", bbox=blank)
        if self.key:
            keys = [Line2D([], [], label=words, **_LINES[line]) for line, words in self.key.items()]
            ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(keys))
        return ax


class _File(Schema):
    figures: dict[int, Diagram]


def diagram(paper: str, figure: int) -> Diagram:
    """Return the diagram that a paper gives this number."""
    return read_document(data_folder(paper) / "assumed" / "diagrams.yml", _File).data.figures[figure]
