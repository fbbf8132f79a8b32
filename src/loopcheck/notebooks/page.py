"""A page that stands alone: an executed notebook, or any body of HTML."""

import ast
import base64
import mimetypes
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from html import escape, unescape
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from loopcheck.notebooks.assets import SCROLLING, asset, scripts_for
from loopcheck.notebooks.blocks import Source, block_html, described, folded
from loopcheck.notebooks.execute import read_notebook
from loopcheck.notebooks.html import markdown_html
from loopcheck.notebooks.recording import OUTPUTS, PAGE
from loopcheck.outputs.files import write_file

_BOOK_LINK = re.compile(r'<a href="(?!https?:)[^"]*\.(?:ipynb|md)(?:#[^"]*)?">(.*?)</a>', re.DOTALL)
_LOCAL_IMAGE = re.compile(r"""<img\b[^>]*?\ssrc=(["'])(?!https?:|data:|//)(.*?)\1[^>]*>""")
_HEADINGS = re.compile(r"((?:\s*<h\d>[^\n]*</h\d>)*)(.*)", re.DOTALL)
_WHY = '<div class="lc-why">'  # a claim's stored reason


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
        f"<script>{asset(SCROLLING).read_text(encoding='utf-8')}</script>",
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


def _with_images(html: str, cell: Any, folder: Path) -> str:
    """Put a cell's attached pictures, and those in files named from `folder`, into the page itself."""

    def embed(image: re.Match[str]) -> str:
        name = unquote(unescape(image[2]))
        kind, file = mimetypes.guess_type(name.removeprefix("attachment:"))[0] or "", folder / name
        if attached := cell.get("attachments", {}).get(name.removeprefix("attachment:")):
            kind, content = next(iter(attached.items()))
        elif kind.startswith("image/") and file.is_file():
            content = base64.b64encode(file.read_bytes()).decode()
        else:
            return f"<em>(The picture {escape(name)} was not found.)</em>"
        return image[0].replace(
            f"{image[1]}{image[2]}{image[1]}", f'"data:{escape(kind)};base64,{escape(content)}"'
        )

    return _LOCAL_IMAGE.sub(embed, html)


def _typed_texts(code: str) -> set[str]:
    """Return the texts that stand whole in a cell's code, and so follow no parameter."""
    with suppress(SyntaxError, ValueError):
        constants = (node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant))
        return {" ".join(value.split()) for value in constants if isinstance(value, str)}
    return set()


def _marked(html: str, mark: str) -> str:
    """Label prose that was not computed. Headings stay above the label."""
    headings, prose = _HEADINGS.fullmatch(html).groups()  # type: ignore[union-attr]
    return f'{headings}<div class="lc-as-written">{mark}{prose}</div>' if mark and prose.strip() else html


def _cell_html(cell: Any, source: Source, images: Path, mark: str, *, code: bool) -> str:
    if cell.cell_type == "markdown":
        return _marked(_with_images(markdown_html(cell.source, allow_html=True), cell, images), mark)
    shown = f"<pre><code>{escape(cell.source)}</code></pre>" if code else ""
    if code and folded(cell):
        shown = f'<details class="lc-code"><summary>code</summary>{shown}</details>'
    typed = _typed_texts(cell.source) if mark else set()
    for output in cell.get("outputs", ()):
        html, about = _output_html(output, source), described(output)
        if about.get("kind") == "prose" and " ".join(output.data["text/markdown"].split()) in typed:
            html = _marked(html, mark)
        elif " ".join(about.get("caption", "").split()) in typed - {""}:
            html = html.replace("</figcaption>", f" {mark}</figcaption>")
        shown += html.replace(_WHY, f'<div class="lc-why lc-as-written">{mark}') if mark else html
    return shown


def notebook_page(
    executed: Path,
    about: str,
    *,
    code: bool = True,
    notice: str = "",
    folders: Iterable[Path] = (),
    images: Path = Path(),
    written_for: str = "",
) -> Path:
    """Write the page of a run beside its executed notebook.

    `notice` is HTML to put first, and `about` goes under the title. Local `folders` are left out of paths.
    The notebook names its pictures from the folder `images`. Prose that is not computed is labelled as
    `written_for` those values, if any are named.
    """
    cells = read_notebook(executed).cells
    mark = written_for and f'<span class="lc-written-for">Written for {escape(written_for)}.</span>'
    source = Source(executed.parent / OUTPUTS, OUTPUTS, quote(executed.name))
    body = "\n".join(_cell_html(cell, source, images, mark, code=code) for cell in cells)
    local = {f"{each}{os.sep}" for each in folders if each.is_absolute() and each.name}
    for folder in sorted(local, reverse=True):
        body = re.sub(rf"(?<![\w./+]){re.escape(escape(folder))}", "", body)  # only at the start of a path
    heading, end, rest = body.partition("</h1>") if "</h1>" in body else ("", "", body)
    body = f'{heading}{end}<p class="lc-origin">{about}</p>{rest}'
    titles = (re.match(r"# (.+)", cell.source) for cell in cells if cell.cell_type == "markdown")
    title = next((found[1] for found in titles if found), executed.stem)
    banner = f'<p class="lc-notice">{notice}</p>' if notice else ""
    return write_page(title, banner + _BOOK_LINK.sub(r"\1", body), executed.parent)
