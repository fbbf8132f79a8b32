"""The map of outcomes over two parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import ListedColormap, to_rgb
from matplotlib.patches import Patch

from loopcheck import style
from loopcheck.errors import InputError, unknown_name
from loopcheck.games.paths.batch import NO_REST
from loopcheck.games.showing.marks import side_legend
from loopcheck.games.showing.portrait import CORNERS
from loopcheck.games.stating.rules import point_label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MIXED, OTHER = "a mixed state", "other"
PALETTE = (
    style.BLUE,
    style.ORANGE,
    "#5B3A8C",
    style.GREEN,
    style.YELLOW,
    style.PURPLE,
    style.SKY,
    style.RED,
    style.INK,
)
TITLES = {"stable_corners": "stable corners", "ends_at": "the start ends at"}


def _colours(names: list[str]) -> list[Any]:
    """The corners of a square keep their colours; other outcomes take those that are left."""
    fixed = {point_label(point): colour for point, colour in CORNERS.items()}
    fixed |= {"none": "#D5D8DC", NO_REST: "#D5D8DC", OTHER: style.GREY}
    spare = [colour for colour in PALETTE if colour not in map(fixed.get, names)]
    if "(0, 0)" in names or "(1, 1)" in names:
        spare.sort(key=lambda colour: colour in CORNERS.values())
    return [tuple(0.25 + 0.75 * np.array(to_rgb(fixed.get(name) or spare.pop(0)))) for name in names]


def plot_outcomes(
    frame: pd.DataFrame, x: str, y: str, ax: Axes | None = None, *, by: str = "stable_corners"
) -> Axes:
    """Colour the plane of two parameters by outcome.

    Parameters
    ----------
    frame : DataFrame
        From `outcome_map`, or the results of a sweep of a game.
    x, y : str
        The two parameters.
    ax : Axes, optional
    by : str
        ``stable_corners``, ``ends_at``, or a numerical column such as ``basin_11``.
    """
    for name in (x, y, by):
        if name not in frame:
            raise unknown_name("column", name, frame.columns)
    if frame.duplicated([x, y]).any():
        raise InputError(
            f"several rows have the same {x} and {y}", "Select one value of each other parameter"
        )
    table = frame.pivot(index=y, columns=x, values=by)
    ax = style.axes(ax, size=(6.8, 4.3))
    ax.set(xlabel=style.label(x), ylabel=style.label(y))
    if frame[by].dtype.kind in "fiu":
        mesh = ax.pcolormesh(
            table.columns, table.index, table.to_numpy(float), cmap="cividis", rasterized=True
        )
        ax.figure.colorbar(mesh, ax=ax, label=style.label(by))
        return ax
    cells = table.fillna(OTHER).to_numpy(str).astype(object)
    if by == "ends_at" and len({cell for cell in cells.flat if "." in cell}) > 3:
        cells[np.char.find(cells.astype(str), ".") >= 0] = MIXED
    names, counts = np.unique(cells, return_counts=True)
    cells[np.isin(cells, names[np.argsort(-counts, kind="stable")[9:]])] = OTHER
    names, codes = np.unique(cells, return_inverse=True)
    colours = _colours(names.tolist())
    limits = {"vmin": -0.5, "vmax": len(names) - 0.5, "rasterized": True}
    ax.pcolormesh(
        table.columns, table.index, codes.reshape(cells.shape), cmap=ListedColormap(colours), **limits
    )
    patches = [Patch(facecolor=c, label=style.label(name)) for name, c in zip(names, colours, strict=True)]
    side_legend(ax, 1.03, handles=patches, title=TITLES.get(by, style.label(by)), alignment="left")
    return ax
