"""One figure for each result of a sweep: a line, a heat map, or a panel for each parameter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from loopcheck import style
from loopcheck.sweeps.reporting import scales
from loopcheck.sweeps.reporting.scales import PALETTE

FAILED = "#D9DBDF"
MAX_PANELS = 12


def draw(frame: pd.DataFrame, varied: Sequence[str], value: str) -> tuple[Figure, str]:
    """Return the figure of one result against the parameters that vary, and its caption."""
    ok = (frame["status"] == "ok").to_numpy()
    if len(varied) == 1:
        figure, ax = style.panels(1, 1, (6.4, 3.4))
        _line(ax, frame[varied[0]], frame[value], ok)
        return figure, f"{value} against {varied[0]}."
    if len(varied) == 2:
        figure, ax = style.panels(1, 1, (6.4, 4.4))
        _map(ax, frame[varied[0]], frame[varied[1]], frame[value], ok)
        return figure, f"{value} over {varied[0]} and {varied[1]}."
    shown = varied[:MAX_PANELS]
    columns = 2 if len(shown) == 4 else 3
    rows = -(-len(shown) // columns)
    size, gaps = (7.5, 1.5 + (2 if ok.all() else 2.5) * rows), {"wspace": 0.08}
    figure, axs = style.panels(rows, columns, size, sharey=True, squeeze=False, gridspec_kw=gaps)
    for ax in axs.flat[len(shown) :]:
        ax.remove()
    figure.suptitle(scales.title(value), x=0.01, ha="left", fontsize=11)
    if scales.is_number(frame[value]):
        for ax, name in zip(axs.flat, shown, strict=False):
            _spread(ax, frame[name], frame[value], ok)
        meaning = "the median, and the middle 80% of the points, as the others vary"
        if not ok.all():
            meaning += (
                ". The bars show the share of the points that failed. The median is of the rest alone, "
                "so where that share changes, a trend may come from the failures"
            )
    else:
        codes, names = scales.classes(frame[value], ok)
        for ax, name in zip(axs.flat, shown, strict=False):
            _shares(ax, frame[name], codes, len(names))
        figure.supylabel("share of points", fontsize=10)
        _legend(figure, names, ok)
        meaning = "the share of the points with each outcome, as the others vary"
    which = "each parameter" if len(shown) == len(varied) else f"the first {MAX_PANELS} parameters"
    return figure, f"{value} against {which}: {meaning}."


def _line(ax: Axes, parameter: pd.Series, value: pd.Series, ok: np.ndarray) -> None:
    x = scales.place(ax.xaxis, parameter)
    order = np.argsort(x, kind="stable")
    if scales.is_number(value):
        joined = "-" if scales.is_measured(parameter) else ""
        y = scales.numbers(value)[order]
        ax.plot(x[order], y, f"o{joined}", markersize=5 if len(x) <= 50 else 1.5)
    else:
        codes, names = scales.classes(value, ok)
        ax.scatter(x[ok], codes[ok], c=np.array(PALETTE)[codes[ok]], s=24)
        ax.set_yticks(range(len(names)), names)
        ax.set_ylim(-0.5, len(names) - 0.5)
    if not ok.all():
        foot = {"transform": ax.get_xaxis_transform(), "clip_on": False, "zorder": 3}
        ax.plot(x[~ok], np.zeros((~ok).sum()), "x", color=style.RED, label="failed", **foot)  # type: ignore[arg-type]
        ax.figure.legend(loc="outside lower right")
    ax.set_ylabel(scales.title(value.name))


def _map(ax: Axes, across: pd.Series, up: pd.Series, value: pd.Series, ok: np.ndarray) -> None:
    names: list[str] = []
    colours: dict[str, Any] = {"cmap": "cividis"}
    if scales.is_number(value):
        z = scales.numbers(value)
    else:
        codes, names = scales.classes(value, ok)
        z = np.where(ok, codes, np.nan)
        colours = {"cmap": ListedColormap(PALETTE), "vmin": -0.5, "vmax": len(PALETTE) - 0.5}
    (i, xs), (j, ys) = scales.levels(across), scales.levels(up)
    if len(xs) * len(ys) <= 2 * len(z):  # a grid, or most of one
        cells, failed = np.full((2, len(ys), len(xs)), np.nan)
        cells[j, i], failed[j[~ok], i[~ok]] = z, 1
        x, y = _cells(ax.xaxis, across, xs), _cells(ax.yaxis, up, ys)
        ax.pcolormesh(x, y, failed, cmap=ListedColormap([FAILED]), shading="nearest")
        drawn: Any = ax.pcolormesh(x, y, cells, shading="nearest", **colours)
    else:
        x, y = scales.place(ax.xaxis, across), scales.place(ax.yaxis, up)
        size = np.clip(20_000 / len(z), 1, 60)
        ax.scatter(x[~ok], y[~ok], color=FAILED, s=size, linewidths=0)
        drawn = ax.scatter(x, y, c=z, s=size, linewidths=0, **colours)
    if not names:
        ax.figure.colorbar(drawn, ax=ax)
    ax.set_title(scales.title(value.name), loc="left", fontsize=11)
    _legend(ax.figure, names, ok)


def _cells(axis: Axis, parameter: pd.Series, values: list[Any]) -> np.ndarray:
    """Centres of a heat map's cells: to scale if there are many at even steps, and else each by name."""
    axis.set_label_text(scales.title(parameter.name))
    if scales.is_measured(parameter) and len(values) > scales.TICKS:
        steps = np.diff(values)
        if np.allclose(steps, steps[0], atol=0):
            return np.array(values, dtype=float)
    scales.name_ticks(axis, values)
    return np.arange(len(values))


def _spread(ax: Axes, parameter: pd.Series, value: pd.Series, ok: np.ndarray) -> None:
    x = scales.binned(scales.place(ax.xaxis, parameter))
    bands = pd.Series(scales.numbers(value)).groupby(x).quantile(np.array([0.1, 0.5, 0.9])).unstack()
    low, middle, high = bands.to_numpy().T
    if joined := scales.is_measured(parameter):
        ax.fill_between(bands.index, low, high, color=style.SKY, alpha=0.35, linewidth=0)
    else:
        ax.vlines(bands.index, low, high, color=style.SKY, alpha=0.35, linewidth=8)
        ax.margins(x=0.2)
    ax.plot(bands.index, middle, "o-" if joined else "o", color=style.BLUE, markersize=3)
    if not ok.all():
        failed, strip = pd.Series(100.0 * ~ok).groupby(x).mean(), ax.inset_axes((0, 1.06, 1, 0.24), sharex=ax)
        strip.set_facecolor("#F3F4F6")
        strip.vlines(failed.index, 0, failed, color=style.RED, linewidth=min(8, 80 / len(failed)))
        strip.set_ylim(0, 100)
        strip.set_yticks([0, 100], ["0", "100%"], fontsize=8)
        strip.set_title("failed", fontsize=9, color=style.RED, pad=2)
        strip.tick_params(labelbottom=False, bottom=False, which="both")


def _shares(ax: Axes, parameter: pd.Series, codes: np.ndarray, count: int) -> None:
    x = scales.binned(scales.place(ax.xaxis, parameter))
    shares = pd.crosstab(x, codes, normalize="index").reindex(columns=[*range(count), -1], fill_value=0)
    colours = [*PALETTE[:count], FAILED]
    if scales.is_measured(parameter):
        ax.stackplot(shares.index, shares.to_numpy().T, colors=colours)
        ax.margins(x=0)
    else:
        tops = shares.cumsum(axis=1)
        for code, colour in zip(shares, colours, strict=True):
            ax.bar(shares.index, shares[code], bottom=tops[code] - shares[code], color=colour)
    ax.set_ylim(0, 1)


def _legend(figure: Any, names: Sequence[str], ok: np.ndarray) -> None:
    entries = [*zip(names, PALETTE, strict=False), *([] if ok.all() else [("failed", FAILED)])]
    if entries:
        columns = max(1, 70 // (max(len(name) for name, _ in entries) + 8))
        handles = [Patch(color=colour, label=name) for name, colour in entries]
        figure.legend(handles=handles, loc="outside lower center", ncols=columns)
