"""A page that stands alone: an executed notebook, or any body of HTML."""

import re
import shutil
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from loopcheck.notebooks.assets import asset, scripts_for
from loopcheck.notebooks.blocks import Source, block_html, folded
from loopcheck.notebooks.execute import read_notebook
from loopcheck.notebooks.html import markdown_html
from loopcheck.notebooks.recording import OUTPUTS

_BOOK_LINK = re.compile(r'<a href="(?!https?:)[^"]*\.(?:ipynb|md)(?:#[^"]*)?">(.*?)</a>', re.DOTALL)


def write_page(title: str, body_html: str, out: Path) -> Path:
    """Write `out/index.html` with the styles and scripts that it needs, and return it."""
    scripts = scripts_for(body_html)
    (out / "assets").mkdir(parents=True, exist_ok=True)
    for name in scripts:
        shutil.copyfile(asset(name), out / "assets" / name)
    styles = "".join(asset(name).read_text(encoding="utf-8") for name in ("page.css", "blocks.css"))
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{styles}</style>',
        *(f'<script defer src="assets/{name}"></script>' for name in scripts),
    ]
    page = [
        '<!doctype html><html lang="en"><head>',
        *head,
        "</head><body><main>",
        body_html,
        "</main></body></html>",
    ]
    (out / "index.html").write_text("\n".join(page) + "\n", encoding="utf-8")
    return out / "index.html"


def _output_html(output: Mapping[str, Any], source: Source) -> str:
    if (block := block_html(output, source)) is not None:
        return block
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


def notebook_page(executed: Path, *, code: bool = True, notice: str = "") -> Path:
    """Write the page of a run beside its executed notebook. `notice` is HTML to put first."""
    cells = read_notebook(executed).cells
    source = Source(executed.parent / OUTPUTS, OUTPUTS, quote(executed.name))
    body = "\n".join(_cell_html(cell, source, code=code) for cell in cells)
    titles = (re.match(r"# (.+)", cell.source) for cell in cells if cell.cell_type == "markdown")
    title = next((found[1] for found in titles if found), executed.stem)
    banner = f'<p class="lc-notice">{notice}</p>' if notice else ""
    return write_page(title, banner + _BOOK_LINK.sub(r"\1", body), executed.parent)
