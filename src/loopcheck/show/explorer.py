"""Sliders over a precomputed grid."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from loopcheck.errors import InputError
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import write_file
from loopcheck.show.emit import emit, stem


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
