"""What a notebook shows: prose, formulas, tables, figures, explorers and claims, each with its files."""

from __future__ import annotations

import base64
import inspect
import io
import json
import math
import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from PIL import Image

from loopcheck import style
from loopcheck.errors import InputError, LoopcheckError, unknown_name
from loopcheck.notebooks.html import maths_html, plain_text, render, table_html
from loopcheck.notebooks.recording import CLAIMS, OUTPUTS, SHEETS, hand_back, run_folder
from loopcheck.outputs import ENOUGH, Digits, latex_formula, latex_table, write_csv
from loopcheck.outputs.files import write_file
from loopcheck.papers import ledger_of

if TYPE_CHECKING:
    import sympy
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LATEX_ROWS = 2000
_FILE_DPI, _SCREEN_DPI = 200, 100


def emit(data: dict[str, Any], kind: str, **about: Any) -> None:
    """Display a bundle, noting for the page what it is."""
    display(data, raw=True, metadata={"loopcheck": {"kind": kind, **about}})


def attach(name: str, content: str | bytes) -> None:
    """Leave a further file beside the page of a run, such as `plan.json` or `outputs/analysis.tex`."""
    if folder := run_folder():
        write_file(folder / name, content)


def stem(name: str) -> Path | None:
    """Return the path of an output's files without their ending, or None outside a run."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
        raise InputError(f"'{name}' cannot name an output", "Use lower-case letters, digits and hyphens")
    folder = run_folder()
    return folder / OUTPUTS / name if folder else None


def say(markdown: str) -> None:
    """Show a paragraph of Markdown, for prose that quotes computed values."""
    emit({"text/markdown": inspect.cleandoc(markdown)}, "prose")


def formula(maths: str | sympy.Basic | sympy.MatrixBase, name: str | None = None) -> None:
    """Show LaTeX or a SymPy object as displayed maths. With a `name`, a run saves it as .tex."""
    latex = maths if isinstance(maths, str) else latex_formula(maths)
    if name and (path := stem(name)):
        write_file(path.with_suffix(".tex"), f"\\[\n{latex}\n\\]\n")
    emit({"text/html": str(maths_html(latex, display=True)), "text/markdown": f"$${latex}$$"}, "formula")


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    digits: Digits = ENOUGH,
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
        Decimals to show, for all columns or by column. By default 4, or as many as tell values apart.
    markdown
        Read text cells and headers as Markdown with maths. Leave it off for users' text.
    """
    if path := stem(name):
        plain = frame.map(plain_text).rename(columns=plain_text) if markdown else frame
        write_csv(plain, path.with_suffix(".csv"), download=True)
        cut = f"% The first {_LATEX_ROWS} of {len(frame)} rows.\n" if len(frame) > _LATEX_ROWS else ""
        places = (
            {new: digits.get(old, 4) for old, new in zip(frame, plain, strict=True)}
            if isinstance(digits, Mapping)
            else digits
        )
        latex = latex_table(plain.head(_LATEX_ROWS), places, maths=markdown)
        write_file(path.with_suffix(".tex"), cut + latex)
        if (sheets := path.parents[1] / SHEETS).is_dir():
            write_file(sheets / f"{len(list(sheets.iterdir())):04}.table", pickle.dumps((name, plain)))
    heading = str(render("parts.html:caption", text=caption))
    emit(
        {"text/html": heading + table_html(frame, digits, markdown=markdown)},
        "table",
        name=name,
        caption=caption,
    )


def figure(drawing: Figure | Axes, name: str, caption: str, *, alt: str, data: pd.DataFrame) -> None:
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
    assert fig is not None
    with style.any_script() as advice:
        fig.savefig(png, format="png", dpi=_FILE_DPI, bbox_inches="tight", metadata={"Software": None})
        fig.set_layout_engine("none")  # it has just been laid out
        plain = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        fig.savefig(svg, format="svg", dpi=_FILE_DPI, bbox_inches="tight", metadata=plain)
    if path := stem(name):
        write_file(path.with_suffix(".png"), png.getvalue())
        write_file(path.with_suffix(".svg"), svg.getvalue())
        write_csv(data, path.with_suffix(".csv"), download=True)
    caption = " ".join([caption, *advice])
    plt.close(fig)
    image, small = Image.open(png).convert("RGB").reduce(_FILE_DPI // _SCREEN_DPI), io.BytesIO()
    image.quantize(255, Image.Quantize.FASTOCTREE).save(small, "png")  # keeps the stored notebook light
    bundle = {"image/png": base64.b64encode(small.getvalue()).decode(), "text/plain": alt}
    points = re.findall(rb'width="([\d.]+)pt"', svg.getvalue())[0]  # the page shows the SVG
    size = {"width": image.width, "height": image.height, "least": style.least_width(fig, float(points) / 72)}
    emit(bundle, "figure", name=name, caption=caption, alt=alt, **size)
    emit({"text/markdown": caption}, "caption")


def explorer(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    *,
    sliders: Mapping[str, str],
    draw: Callable[[pd.Series], tuple[Sequence[Mapping[str, Any]], str]],
    start: Mapping[str, Any] | None = None,
) -> None:
    """Show plots that follow sliders. They move on the page of a run or of the book, with no server.

    Parameters
    ----------
    frame
        One row for each combination of the sliders' values.
    name
        The name of its files and of its anchor on the page.
    caption
        Markdown.
    sliders
        The column that each slider moves, and its label.
    draw
        Takes a row; returns its Plotly panels, as ``{"data": ..., "layout": ...}``, and a plain sentence.
        Every position uses the first row's layouts.
    start
        Where the sliders begin; at their lowest values by default.
    """
    values = {column: sorted(frame[column].unique().tolist()) for column in sliders}
    if frame.duplicated(list(sliders)).any() or len(frame) != math.prod(map(len, values.values())):
        raise InputError(f"the explorer '{name}' lacks or repeats a position", "Give one row for each")
    frames = {}
    layouts: list[Any] = []
    for _, row in frame.iterrows():
        panels, sentence = draw(row)
        layouts = layouts or [panel["layout"] for panel in panels]
        key = ",".join(str(values[column].index(row[column])) for column in sliders)
        frames[key] = {"traces": [panel["data"] for panel in panels], "sentence": sentence}
    controls = [
        {
            "name": column,
            "label": label,
            "values": [each if isinstance(each, str) else f"{each:g}" for each in values[column]],
            "start": values[column].index((start or {}).get(column, values[column][0])),
        }
        for column, label in sliders.items()
    ]
    content = {"sliders": controls, "layouts": layouts, "frames": frames}
    text = json.dumps(content, separators=(",", ":"), allow_nan=False, default=lambda value: value.tolist())
    if path := stem(name):
        write_file(path.with_suffix(".json"), text)
        write_csv(frame, path.with_suffix(".csv"), download=True)
    note = f"{caption}\n\n*The sliders work in the book, and on the page that `loopcheck run` writes.*"
    emit({"text/markdown": note}, "explorer", name=name, caption=caption)


def claims(study: Any, *names: str) -> None:
    """Compute the named claims from this notebook's `study`, show them, and hand them back to the build."""
    from loopcheck.ledger.report import card  # a model's report has no claims, and is spared these imports
    from loopcheck.ledger.schema import RECORDED

    if "_ledger" not in vars(study):
        vars(study)["_ledger"] = ledger_of(study)  # one for all cells
    ledger, cards = vars(study)["_ledger"], []
    entries, causes = ledger.paper.entries, {each.id: each for each in ledger.paper.document.data.causes}
    for name in names:
        if name not in entries:
            raise unknown_name("claim", name, entries)
        try:
            found = ledger.finding(name)
        except LoopcheckError as error:  # other inputs may have no answer; the book's own build then fails
            hand_back(CLAIMS, {name: dict.fromkeys(RECORDED, f"not computed: {error}")})
            cards.append(card(entries[name], str(error)))
        else:
            hand_back(CLAIMS, {name: {field: getattr(found, field) for field in RECORDED}})
            cards.append(card(entries[name], found, causes.get(entries[name].cause), ledger.paper))
    emit({"text/html": "\n".join(cards)}, "claims")
