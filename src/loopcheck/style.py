"""One look for every figure. The colours are Okabe and Ito's, which survive colour blindness."""

import warnings
from collections.abc import Iterator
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

_CHINESE = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
_INSTALLED = {font.name for font in font_manager.fontManager.ttflist}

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
def any_script() -> Iterator[None]:
    """Measure or draw text without a warning for each character that no installed font covers."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def label(text: object) -> str:
    """Return a user's text so that Matplotlib neither reads it as maths nor hides it from a legend."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped
