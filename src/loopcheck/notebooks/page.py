"""Pages that stand alone, and the blocks that show a notebook's outputs there and in the book.

A page's styles and scripts come with it, so it asks no other host for anything.
"""

from __future__ import annotations

import ast
import base64
import io
import mimetypes
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from html import unescape
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from markupsafe import Markup, escape

from loopcheck.notebooks.execute import INJECTED, read_notebook
from loopcheck.notebooks.html import markdown_html, render
from loopcheck.notebooks.recording import OUTPUTS, PAGE
from loopcheck.outputs.files import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from nbformat import NotebookNode

STATIC = Path(__file__).parent / "static"
MATHJAX, PLOTLY, SCROLLING = "tex-svg-full.js", "plotly.min.js", "scrolling.js"
_CARRIERS = {MATHJAX: "sphinx-mathjax-offline", PLOTLY: "plotly"}
_DOWNLOADS = {"csv": "Data (CSV)", "svg": "SVG", "png": "PNG", "tex": "LaTeX"}
_BOOK_LINK = re.compile(r'<a href="(?!https?:)[^"]*\.(?:ipynb|md)(?:#[^"]*)?">(.*?)</a>', re.DOTALL)
_LOCAL_IMAGE = re.compile(r"""<img\b[^>]*?\ssrc=(["'])(?!https?:|data:|//)(.*?)\1[^>]*>""")
_HEADINGS = re.compile(r"((?:\s*<h\d>[^\n]*</h\d>)*)(.*)", re.DOTALL)
_WHY, _MARKED_WHY = Markup('<div class="lc-why">'), Markup('<div class="lc-why lc-as-written">')  # on a card


def asset(name: str) -> Path:
    """Return one of our files, or a script that an installed package carries."""
    if name not in _CARRIERS:
        return STATIC / name
    package = find_spec(_CARRIERS[name])
    if package is None or package.origin is None:
        raise ModuleNotFoundError(f"{name} comes from the package {_CARRIERS[name]}, which is not installed")
    return next(Path(package.origin).parent.rglob(name))


def scripts_for(body: str) -> list[str]:
    """List the scripts that a page's body needs, in loading order."""
    maths = ["maths.js", MATHJAX] if 'class="math' in body else []
    return maths + ([PLOTLY, "explorer.js"] if 'class="lc-explorer"' in body else [])


def input_names(inputs: Iterable[Path]) -> str:
    """Name each file once, with as many of its folders as tell it from the others."""
    files = [each for each in dict.fromkeys(path.resolve() for path in inputs) if not each.is_dir()]

    def name(file: Path) -> str:
        endings = (file.parts[-count:] for count in range(1, len(file.parts) + 1))
        return "/".join(next(e for e in endings if sum(f.parts[-len(e) :] == e for f in files) == 1))

    return ", ".join(map(name, files))


def origin(source: str) -> Markup:
    """Say what a page was made from and when."""
    return render("parts.html:origin", source=source, date=date.today(), version=version("loopcheck"))


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def figure_html(draw: Callable[[], tuple[Figure, str]], alt: str = "") -> Markup:
    """Return, as a picture inside the page, the figure that `draw` gives with its caption."""
    import matplotlib as mpl
    import matplotlib.pyplot as plt

    from loopcheck import style

    image = io.BytesIO()
    with mpl.rc_context(style.SETTINGS), style.any_script() as advice:
        figure, caption = draw()
        figure.savefig(image, format="png", dpi=150, bbox_inches="tight")
    plt.close(figure)
    return render(
        "parts.html:picture",
        source=_data_url("image/png", image.getvalue()),
        alt=alt or caption,
        width=round(figure.get_figwidth() * 100),
        least=style.least_width(figure, figure.get_figwidth()),
        text=" ".join([caption, *advice]),
    )


def write_page(title: str, body_html: str, out: Path, *, one_file: bool = False) -> Path:
    """Write `out/index.html` and return it. Its scripts go to `out/assets`, or with `one_file` inside it."""

    def text(name: str) -> Markup:
        return Markup(asset(name).read_text(encoding="utf-8"))

    scripts = []
    for name in scripts_for(body_html):
        if one_file:
            scripts.append(_data_url("text/javascript;charset=utf-8", asset(name).read_bytes()))
        else:
            write_file(out / "assets" / name, asset(name).read_bytes())
            scripts.append(f"assets/{name}")
    own = {"styles": text("page.css") + text("blocks.css"), "scrolling": text(SCROLLING)}
    write_file(out / PAGE, render("page.html", title=title, body=Markup(body_html), scripts=scripts, **own))
    return out / PAGE


@dataclass(frozen=True)
class Source:
    """Where a notebook's files are on disk and on the web, and the command that rebuilds them."""

    folder: Path
    url: str
    notebook_url: str
    command: str = ""

    def downloads(self, name: str) -> dict[str, str]:
        """Return the endings of an output's files, each with its label."""
        return {end: label for end, label in _DOWNLOADS.items() if (self.folder / f"{name}.{end}").exists()}


def described(output: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return what `loopcheck.show` noted about a cell's output; empty for any other output."""
    return output.get("metadata", {}).get("loopcheck", {})


def block_html(output: Mapping[str, Any], source: Source, note: str = "") -> Markup | None:
    """Return the page's version of an output of `loopcheck.show`, or None for any other output.

    A `note` follows its caption.
    """
    about = described(output)
    if not about:
        return None
    kind, data = about["kind"], output["data"]
    if kind == "prose":
        return Markup('<div class="lc-prose">{}</div>').format(markdown_html(data["text/markdown"]))
    if kind == "caption":  # Jupyter's copy of a figure's caption
        return Markup()
    if "name" not in about:
        return Markup(data["text/html"])
    if kind == "explorer":
        content = (
            (source.folder / f"{about['name']}.json").read_text(encoding="utf-8").replace("<", "\\u003c")
        )
    else:
        content = data.get("text/html", "").partition("</figcaption>")[2]  # the block sets the caption
    return render("parts.html:block", about=about, source=source, content=Markup(content), note=note)


def folded(cell: Mapping[str, Any]) -> bool:
    """Say whether a page folds this code cell: long code, and code that only presents a result."""
    source, tags = cell["source"], cell["metadata"].get("tags", ())
    if "parameters" in tags or INJECTED in tags:
        return False
    presents = "show." in source or "record(" in source or source.startswith(("import ", "from "))
    return "hide-input" in tags or presents or source.count("\n") >= 12


def _with_images(html: Markup, cell: NotebookNode, folder: Path) -> Markup:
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

    return Markup(_LOCAL_IMAGE.sub(embed, str(html)))


def _typed_texts(code: str) -> set[str]:
    """Return the texts that stand whole in a cell's code, and so follow no parameter."""
    with suppress(SyntaxError, ValueError):
        constants = (node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant))
        return {" ".join(value.split()) for value in constants if isinstance(value, str)}
    return set()


def _marked(html: str, whose: str) -> Markup:
    """Label prose that was not computed. Headings stay above the label."""
    headings, text = _HEADINGS.fullmatch(html).groups()  # type: ignore[union-attr]
    return render("notebook.html:prose", headings=Markup(headings), text=Markup(text), whose=whose)


def _outputs_html(cell: NotebookNode, source: Source, whose: str) -> Iterator[Markup]:
    typed = _typed_texts(cell.source) - {""} if whose else set()
    for output in cell.get("outputs", ()):
        about, note = described(output), ""
        if " ".join(about.get("caption", "").split()) in typed:
            note = f"The numbers are this run's; only this caption was written for {whose}."
        html = block_html(output, source, note)
        if html is None:
            if output.get("name") != "stderr":  # Python's warnings stay in the notebook
                yield render("notebook.html:output", data=output.get("data", {}), text=output.get("text"))
        elif about["kind"] == "prose" and " ".join(output.data["text/markdown"].split()) in typed:
            yield _marked(html, whose)
        elif whose:
            yield html.replace(_WHY, _MARKED_WHY + render("notebook.html:written_for", whose=whose))
        else:
            yield html


def notebook_page(
    executed: Path,
    made_from: str,
    *,
    code: bool = True,
    workbook: str = "",
    given: Mapping[str, object] | None = None,
    images: Path = Path(),
    written_for: str = "",
) -> Path:
    """Write the page of a run beside its executed notebook.

    The page states the parameters that were `given`, and links to its `workbook`. The notebook names its
    pictures from the folder `images`. Prose that is not computed is labelled as `written_for` those values,
    if any are named.
    """
    cells = read_notebook(executed).cells
    source = Source(executed.parent / OUTPUTS, OUTPUTS, quote(executed.name))
    parts = []
    for cell in cells:
        if cell.cell_type == "markdown":
            prose = _with_images(markdown_html(cell.source, trusted=True), cell, images)
            parts.append(_marked(prose, written_for))
        elif code:
            parts.append(render("notebook.html:code", text=cell.source, folded=folded(cell)))
        parts += _outputs_html(cell, source, written_for)
    html = _BOOK_LINK.sub(r"\1", "\n".join(parts))
    heading, end, rest = html.partition("</h1>") if "</h1>" in html else ("", "", html)
    body = render(
        "notebook.html:body",
        heading=Markup(heading + end),
        rest=Markup(rest),
        origin=origin(made_from),
        workbook=workbook,
        given=given,
        whose=written_for,
    )
    titles = (re.match(r"# (.+)", cell.source) for cell in cells if cell.cell_type == "markdown")
    return write_page(next((found[1] for found in titles if found), executed.stem), body, executed.parent)
