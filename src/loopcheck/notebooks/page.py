"""A page that stands alone: an executed notebook, or any body of HTML."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import date
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from loopcheck.notebooks.assets import asset, scripts_for
from loopcheck.notebooks.blocks import Source, block_html, folded
from loopcheck.notebooks.execute import read_notebook
from loopcheck.notebooks.html import markdown_html
from loopcheck.notebooks.recording import OUTPUTS, PAGE
from loopcheck.outputs.files import write_file

_BOOK_LINK = re.compile(r'<a href="(?!https?:)[^"]*\.(?:ipynb|md)(?:#[^"]*)?">(.*?)</a>', re.DOTALL)


def origin(source: str) -> str:
    """Say, in HTML, what a page was made from and when."""
    return f"Made from <code>{escape(source)}</code> on {date.today()} by loopcheck {version('loopcheck')}."


def write_page(title: str, body_html: str, out: Path) -> Path:
    """Write `out/index.html` with the styles and scripts that it needs, and return it."""
    scripts = scripts_for(body_html)
    for name in scripts:
        write_file(out / "assets" / name, asset(name).read_bytes())
    styles = "".join(asset(name).read_text(encoding="utf-8") for name in ("page.css", "blocks.css"))
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{styles}</style>',
        *(f'<script defer src="assets/{name}"></script>' for name in scripts),
    ]
    page = f'<!doctype html><html lang="en"><head>{"".join(head)}</head><body><main>\n{body_html}\n'
    write_file(out / PAGE, f"{page}</main></body></html>\n")
    return out / PAGE


def _output_html(output: Mapping[str, Any], source: Source) -> str:
    if (block := block_html(output, source)) is not None:
        return block
    if output.get("name") == "stderr":  # Python's warnings stay in the notebook
        return ""
    data = output.get("data", {})
    if "text/html" in data:
        return f'<div class="lc-table">{data["text/html"]}</div>'
    if "image/png" in data:
        return f'<img alt="A figure from the notebook" src="data:image/png;base64,{data["image/png"]}">'
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown_html(text)
    return f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>"


def _cell_html(cell: Any, source: Source, *, code: bool) -> str:
    if cell.cell_type == "markdown":
        return markdown_html(cell.source, allow_html=True)
    shown = f"<pre><code>{escape(cell.source)}</code></pre>" if code else ""
    if code and folded(cell):
        shown = f'<details class="lc-code"><summary>code</summary>{shown}</details>'
    return shown + "".join(_output_html(output, source) for output in cell.get("outputs", ()))


def notebook_page(
    executed: Path, about: str, *, code: bool = True, notice: str = "", folders: Iterable[Path] = ()
) -> Path:
    """Write the page of a run beside its executed notebook.

    `notice` is HTML to put first, and `about` goes under the title. Local `folders` are left out of paths.
    """
    cells = read_notebook(executed).cells
    source = Source(executed.parent / OUTPUTS, OUTPUTS, quote(executed.name))
    body = "\n".join(_cell_html(cell, source, code=code) for cell in cells)
    for folder in sorted(
        {f"{each}{os.sep}" for each in folders if each.is_absolute() and each.name}, reverse=True
    ):
        body = body.replace(escape(folder), "")
    heading, end, rest = body.partition("</h1>") if "</h1>" in body else ("", "", body)
    body = f'{heading}{end}<p class="lc-origin">{about}</p>{rest}'
    titles = (re.match(r"# (.+)", cell.source) for cell in cells if cell.cell_type == "markdown")
    title = next((found[1] for found in titles if found), executed.stem)
    banner = f'<p class="lc-notice">{notice}</p>' if notice else ""
    return write_page(title, banner + _BOOK_LINK.sub(r"\1", body), executed.parent)
