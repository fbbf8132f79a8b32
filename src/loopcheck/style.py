"""One look for every figure. The colours are Okabe and Ito's, which survive colour blindness."""

import logging
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from cycler import cycler
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW, GREY, INK = "#CC79A7", "#56B4E9", "#F0E442", "#8A8F98", "#22262B"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, YELLOW)
SHADES = LinearSegmentedColormap.from_list("shades", ["#E3F1FA", SKY, BLUE, "#00304C"])

_CHINESE = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("WenQuanYi Micro Hei", "Microsoft YaHei", "SimHei", "SimSun", "PingFang SC", "Hiragino Sans GB"),
    *("Heiti TC", "Arial Unicode MS", "Malgun Gothic", "Apple SD Gothic Neo"),
)
_INSTALLED = {font.name for font in font_manager.fontManager.ttflist}
logging.getLogger("matplotlib.font_manager").addFilter(lambda entry: "font weight" not in entry.getMessage())
_WIDE = re.compile("[\u2e80-\ud7a3\uf900-\ufaff\uff01-\uff60]")

SETTINGS: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",
    "font.family": ["DejaVu Sans", *(name for name in _CHINESE if name in _INSTALLED)],
    "font.size": 10,
    "grid.color": "#E3E5E8",
    "image.cmap": "cividis",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "svg.hashsalt": "loopcheck",
    "text.color": INK,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}


def panels(
    rows: int, columns: int, size: tuple[float, float] = (7.5, 4), **options: Any
) -> tuple[Figure, Any]:
    """Return a new figure and its grid of axes, in our style."""
    with mpl.rc_context(SETTINGS):
        return plt.subplots(rows, columns, figsize=size, **options)


def axes(
    ax: Axes | None = None, *, size: tuple[float, float] = (6.4, 4), projection: str | None = None
) -> Any:
    """Return `ax`, or new axes in our style if it is None."""
    return ax if ax is not None else panels(1, 1, size, subplot_kw={"projection": projection})[1]


@contextmanager
def any_script() -> Iterator[list[str]]:
    """Measure or draw text without warnings. The list then holds advice, if a font was lacking."""
    advice: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield advice
    if any("missing from font" in str(each.message) for each in caught or ()):
        advice.append(
            "Some characters are drawn as boxes, since no font on this machine has them. For Chinese, "
            "Japanese or Korean, install Noto Sans CJK, delete Matplotlib's font cache and run again."
        )


def label(text: object, width: int | None = None, lines: int = 2) -> str:
    """Return a user's text so that Matplotlib neither reads it as maths nor hides it from a legend.

    With a `width` in letters, it is wrapped, and what `lines` cannot hold is cut from its middle.
    """
    text = str(text)
    if width:
        text = " ".join(text.split())
        width = max(2, width * len(text) // max(1, len(text) + len(_WIDE.findall(text))))
        rows = textwrap.wrap(text, width)
        if len(rows) > lines:
            head = rows[: lines - 1] if lines > 1 else [text[: width // 2]]
            tail = text[len(text) - ((width if lines > 1 else width - width // 2) - 1) :]
            rows = [*head, f"…{tail}"]
        text = ("\n" if lines > 1 else "").join(rows)
    escaped = text.replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def labels(names: Iterable[object], width: int = 24, lines: int = 2) -> list[str]:
    """Return `label` of each name. Different names that would read alike get their place in the list."""
    whole = [str(name) for name in names]
    short = {name: label(name, width, lines) for name in whole}
    counts = Counter(short.values())
    return [
        f"{short[name]} ({at})" if counts[short[name]] > 1 else short[name]
        for at, name in enumerate(whole, 1)
    ]
