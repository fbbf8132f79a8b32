"""Prose, formulas, tables and figures."""

import base64
import inspect
import io
import pickle
from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.text import Text
from PIL import Image

from loopcheck import style
from loopcheck.notebooks.html import markdown_html, maths_html, plain_text, table_html
from loopcheck.notebooks.recording import SHEETS
from loopcheck.outputs import latex_formula, latex_table, write_csv
from loopcheck.outputs.files import write_file
from loopcheck.show.emit import emit, stem

_LATEX_ROWS = 2000
_FILE_DPI, _SCREEN_DPI = 200, 100
_PHONE, _TOO_SMALL, _READABLE = 343, 6, 9  # in pixels: a page's width, and two heights of print


def say(markdown: str) -> None:
    """Show a paragraph of Markdown, for prose that quotes computed values."""
    emit({"text/markdown": inspect.cleandoc(markdown)}, "prose")


def formula(maths: Any, name: str | None = None) -> None:
    """Show LaTeX or a SymPy object as displayed maths. With a `name`, a run saves it as .tex."""
    latex = maths if isinstance(maths, str) else latex_formula(maths)
    if name and (path := stem(name)):
        write_file(path.with_suffix(".tex"), f"\\[\n{latex}\n\\]\n")
    emit({"text/html": maths_html(latex, display=True), "text/markdown": f"$${latex}$$"}, "formula")


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    digits: int | Mapping[str, int] = 4,
    *,
    markdown: bool = False,
) -> None:
    """Show a table. A run saves it as CSV, at full precision, and as LaTeX.

    Parameters
    ----------
    frame
        The table; its index is not shown. Cells may be SymPy expressions.
    name
        The name of its files and of its anchor on the page.
    caption
        Markdown.
    digits
        Decimals to show, for all columns or by column.
    markdown
        Read text cells and headers as Markdown with maths. Leave it off for users' text.
    """
    if path := stem(name):
        plain = frame.map(plain_text).rename(columns=plain_text) if markdown else frame
        write_csv(plain, path.with_suffix(".csv"), download=True)
        cut = f"% The first {_LATEX_ROWS} of {len(frame)} rows.\n" if len(frame) > _LATEX_ROWS else ""
        places = (
            digits
            if isinstance(digits, int)
            else {new: digits.get(old, 4) for old, new in zip(frame, plain, strict=True)}
        )
        latex = latex_table(plain.head(_LATEX_ROWS), places, maths=markdown)
        write_file(path.with_suffix(".tex"), cut + latex)
        if (sheets := path.parents[1] / SHEETS).is_dir():
            write_file(sheets / f"{len(list(sheets.iterdir())):04}.table", pickle.dumps((name, plain)))
    heading = f"<figcaption>{markdown_html(caption, inline=True)}</figcaption>"
    emit(
        {"text/html": heading + table_html(frame, digits, markdown=markdown)},
        "table",
        name=name,
        caption=caption,
    )


def _least_width(fig: Any, width: int) -> int:
    """Return the width at which the smallest print can be read, if a phone would shrink it past that."""
    sizes = [text.get_fontsize() for text in fig.findobj(Text) if text.get_visible() and text.get_text()]
    pixels = min(sizes, default=10) * _SCREEN_DPI / 72
    return round(width * _READABLE / pixels) if pixels * _PHONE / width < _TOO_SMALL else 0


def figure(drawing: Any, name: str, caption: str, *, alt: str, data: pd.DataFrame) -> None:
    """Show a figure and close it. A run saves it as SVG and PNG, and its data as CSV.

    Parameters
    ----------
    drawing
        A Matplotlib figure, or axes in it.
    name
        The name of its files and of its anchor on the page.
    caption
        Markdown.
    alt
        What the figure shows, for a reader who cannot see it.
    data
        The numbers that it draws.
    """
    fig, png, svg = drawing.get_figure(root=True), io.BytesIO(), io.BytesIO()
    with style.any_script() as advice:
        fig.savefig(png, format="png", dpi=_FILE_DPI, bbox_inches="tight", metadata={"Software": None})
        if path := stem(name):
            plain = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            fig.savefig(svg, format="svg", dpi=_FILE_DPI, bbox_inches="tight", metadata=plain)
            write_file(path.with_suffix(".png"), png.getvalue())
            write_file(path.with_suffix(".svg"), svg.getvalue())
            write_csv(data, path.with_suffix(".csv"), download=True)
    caption = " ".join([caption, *advice])
    plt.close(fig)
    image, small = Image.open(png).convert("RGB").reduce(_FILE_DPI // _SCREEN_DPI), io.BytesIO()
    image.quantize(255, Image.Quantize.FASTOCTREE).save(small, "png")  # keeps the stored notebook light
    bundle = {"image/png": base64.b64encode(small.getvalue()).decode(), "text/plain": alt}
    size = {"width": image.width, "height": image.height, "least": _least_width(fig, image.width)}
    emit(bundle, "figure", name=name, caption=caption, alt=alt, **size)
    emit({"text/markdown": caption}, "caption")
