"""Prose, formulas, tables and figures."""

import base64
import inspect
import io
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from PIL import Image

from loopcheck import style
from loopcheck.notebooks.html import markdown_html, maths_html, table_html
from loopcheck.notebooks.recording import SHEETS
from loopcheck.outputs import latex_formula, latex_table, write_csv
from loopcheck.outputs.cells import is_formula
from loopcheck.show.emit import emit, stem

_LATEX_ROWS = 2000
_FILE_DPI, _SCREEN_DPI = 200, 100


def say(markdown: str) -> None:
    """Show a paragraph of Markdown, for prose that quotes computed values."""
    emit({"text/markdown": inspect.cleandoc(markdown)}, "prose")


def formula(maths: Any, name: str | None = None) -> None:
    """Show LaTeX or a SymPy object as displayed maths. With a `name`, a run saves it as .tex."""
    latex = maths if isinstance(maths, str) else latex_formula(maths)
    if name and (path := stem(name)):
        path.with_suffix(".tex").write_text(f"\\[\n{latex}\n\\]\n", encoding="utf-8")
    emit({"text/html": maths_html(latex, display=True), "text/markdown": f"$${latex}$$"}, "formula")


def _save_sheet(frame: pd.DataFrame, path: Path) -> None:
    """Leave a table, with its types, for the report's workbook."""
    folder = path.parent / SHEETS
    folder.mkdir(exist_ok=True)
    cells = frame.astype(object).map(lambda value: str(value) if is_formula(value) else value)
    rows = [[None if pd.isna(value) is True else value for value in row] for row in cells.to_numpy()]
    sheet = {"name": path.name, "columns": [str(name) for name in frame], "rows": rows}
    text = json.dumps(sheet, default=lambda value: value.item() if hasattr(value, "item") else str(value))
    (folder / f"{len(list(folder.iterdir())):04}.json").write_text(text, encoding="utf-8")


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
        write_csv(frame, path.with_suffix(".csv"))
        cut = f"% The first {_LATEX_ROWS} of {len(frame)} rows.\n" if len(frame) > _LATEX_ROWS else ""
        latex = latex_table(frame.head(_LATEX_ROWS), digits, maths=markdown)
        path.with_suffix(".tex").write_text(cut + latex, encoding="utf-8")
        if os.environ.get("LOOPCHECK_SHEETS"):
            _save_sheet(frame, path)
    heading = f"<figcaption>{markdown_html(caption, inline=True)}</figcaption>"
    emit(
        {"text/html": heading + table_html(frame, digits, markdown=markdown)},
        "table",
        name=name,
        caption=caption,
    )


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
    fig, png = drawing.get_figure(root=True), io.BytesIO()
    with style.any_script():
        fig.savefig(png, format="png", dpi=_FILE_DPI, bbox_inches="tight", metadata={"Software": None})
        if path := stem(name):
            path.with_suffix(".png").write_bytes(png.getvalue())
            plain = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            fig.savefig(path.with_suffix(".svg"), dpi=_FILE_DPI, bbox_inches="tight", metadata=plain)
            write_csv(data, path.with_suffix(".csv"))
    plt.close(fig)
    image, small = Image.open(png).convert("RGB").reduce(_FILE_DPI // _SCREEN_DPI), io.BytesIO()
    image.quantize(255, Image.Quantize.FASTOCTREE).save(small, "png")  # keeps the stored notebook light
    bundle = {"image/png": base64.b64encode(small.getvalue()).decode(), "text/plain": alt}
    emit(bundle, "figure", name=name, caption=caption, alt=alt, width=image.width, height=image.height)
    emit({"text/markdown": caption}, "caption")
