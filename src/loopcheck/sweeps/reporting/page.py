"""The page of a sweep: its figures, failures and table, and what produced them."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import quote

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd

from loopcheck import style
from loopcheck.notebooks.html import MAX_ROWS, table_html
from loopcheck.notebooks.page import origin, write_page
from loopcheck.sweeps.reporting.folders import RECORD, RESULTS
from loopcheck.sweeps.reporting.plots import draw
from loopcheck.sweeps.reporting.results import as_text

MAX_FIGURES, MAX_MESSAGES = 40, 20


def write_sweep_page(
    frame: pd.DataFrame, record: Mapping[str, Any], folders: Sequence[str], out: Path
) -> None:
    """Write `out/index.html`, which needs no other file. `folders` hold each point's notebook."""
    subject = PureWindowsPath(record.get("model") or record["notebook"])  # it reads either slash
    title = f"A sweep of {(subject.name if subject.anchor else subject.as_posix())}"
    failed = frame[frame["status"] != "ok"]
    outcome = f"{len(failed):,} failed" if len(failed) else "none failed"
    varied = f" over {', '.join(record['varied'])}" if record["varied"] else ""
    fixed = ", ".join(f"{name} = {as_text(value)[:80]}" for name, value in record["fixed"].items())
    count = f"{len(frame):,} point{'s' * (len(frame) > 1)}"
    body = [
        f"<h1>{escape(title)}</h1>",
        f'<p class="lc-origin">{origin(record["sweep"])}</p>',
        f"<p>{count}{escape(varied)}; {outcome}. {escape(f'Fixed: {fixed}.') if fixed else ''}",
        f'The table is in <a href="{RESULTS}">{RESULTS}</a>.</p>',
        *_figures(frame, record["varied"]),
        *_failures(failed, record["varied"]),
        "<h2>Table</h2><p>Each point's parameters, whether it was solved (status), and its results.</p>",
        _table(frame.drop(columns="error")),
        *_notebooks(folders),
        "<h2>What produced it</h2>",
        f'<p>The hash of each input file is in <a href="{RECORD}">{RECORD}</a>.</p>',
        _table(
            pd.DataFrame([(k, v[:12]) for k, v in record["versions"].items()], columns=["code", "version"])
        ),
    ]
    write_page(title, "\n".join(body), out)


def _table(frame: pd.DataFrame) -> str:
    """Show six significant digits, since a sweep's numbers may be of any size."""
    shown = frame.head(MAX_ROWS).astype(object).map(_cell)
    more = f"<p>The first {MAX_ROWS} of {len(frame):,} rows.</p>" if len(frame) > MAX_ROWS else ""
    return table_html(shown) + more


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return ""
    return f"{value:.6g}".replace("-", "−") if isinstance(value, float) else value


def _figures(frame: pd.DataFrame, names: Sequence[str]) -> Iterator[str]:
    varied = [name for name in names if frame[name].nunique(dropna=False) > 1]
    solved = frame[frame["status"] == "ok"].iloc[:, list(frame).index("status") + 1 : -1]
    values = [name for name in solved if varied and solved[name].notna().any()]
    moving = [name for name in values if solved[name].nunique(dropna=False) > 1]
    drawn = (moving or values)[:MAX_FIGURES]
    for name in drawn:
        yield _figure(frame, varied, name)
    if len(moving) > MAX_FIGURES:
        yield f"<p>These are the first {MAX_FIGURES} of the {len(moving)} results that vary.</p>"
    if steady := [name for name in values if name not in moving]:
        yield "<h2>The same at every point that was solved</h2>"
        yield _table(
            pd.DataFrame({"result": steady, "value": solved[steady].astype(object).iloc[0].to_list()})
        )
    if len(solved) and solved.empty:
        yield "<p>Nothing was recorded. Call <code>loopcheck.record(name=value)</code> in the notebook.</p>"


def _figure(frame: pd.DataFrame, varied: Sequence[str], value: str) -> str:
    image = io.BytesIO()
    with mpl.rc_context(style.SETTINGS), style.any_script() as advice:
        figure, caption = draw(frame, varied, value)
        figure.savefig(image, format="png", dpi=150)
    plt.close(figure)
    caption = " ".join([caption, *advice])
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    picture = f'<img alt="{escape(caption)}" width="{figure.get_figwidth() * 100:.0f}" src="{source}">'
    return f'<figure class="lc-block">{picture}<figcaption>{escape(caption)}</figcaption></figure>'


def _failures(failed: pd.DataFrame, varied: Sequence[str]) -> Iterator[str]:
    if failed.empty:
        return
    counts = failed["error"].value_counts()
    firsts = failed.drop_duplicates("error").head(MAX_MESSAGES)
    yield "<h2>Failures</h2><p>Each message, how many points gave it, and the first of them.</p>"
    columns = [firsts["error"].str[:400], firsts["error"].map(counts).rename("points"), firsts[list(varied)]]
    yield _table(pd.concat(columns, axis=1))
    if len(counts) > MAX_MESSAGES:
        yield f"<p>The other {len(counts) - MAX_MESSAGES:,} messages are in {RESULTS}.</p>"


def _notebooks(folders: Sequence[str]) -> Iterator[str]:
    if folders:
        links = (f'<li><a href="{quote(folder)}/">{escape(folder)}</a></li>' for folder in folders)
        yield f"<details><summary>Each point's executed notebook</summary><ol>{''.join(links)}</ol></details>"
