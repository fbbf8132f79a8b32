"""The block on a page for each table, figure and explorer, with its caption and downloads."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from loopcheck.notebooks.html import markdown_html

DOWNLOADS = {"csv": "Data (CSV)", "svg": "SVG", "png": "PNG", "tex": "LaTeX"}


@dataclass(frozen=True)
class Source:
    """Where a notebook's files are on disk and on the web, and the command that rebuilds them."""

    folder: Path
    url: str
    notebook_url: str
    command: str = ""


def described(output: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return what `loopcheck.show` noted about a cell's output; empty for any other output."""
    return output.get("metadata", {}).get("loopcheck", {})


def _offers(name: str, source: Source) -> str:
    links = [
        f'<a href="{source.url}/{name}.{ending}" download>{label}</a>'
        for ending, label in DOWNLOADS.items()
        if (source.folder / f"{name}.{ending}").exists()
    ]
    links.append(f'<a href="{escape(source.notebook_url)}" download>Notebook</a>')
    if source.command:
        links.append(f"<details><summary>Rebuild</summary><code>{escape(source.command)}</code></details>")
    return f'<div class="lc-offers">{" ".join(links)}</div>'


def block_html(output: Mapping[str, Any], source: Source) -> str | None:
    """Return the page's version of an output of `loopcheck.show`, or None for any other output."""
    about = described(output)
    if not about:
        return None
    kind, name, data = about["kind"], about.get("name"), output["data"]
    if kind == "prose":
        return f'<div class="lc-prose">{markdown_html(data["text/markdown"])}</div>'
    if kind == "caption":  # Jupyter's copy of a figure's caption
        return ""
    if name is None:
        return data["text/html"]
    caption = f"<figcaption>{markdown_html(about['caption'], inline=True)}</figcaption>"
    if kind == "figure":
        image = f"{source.url}/{name}.svg"
        size = f'width="{about["width"]}" height="{about["height"]}"'
        size += f' style="min-width: {about["least"]}px"' if about.get("least") else ""
        picture = f'<a href="{image}"><img src="{image}" alt="{escape(about["alt"])}" {size}></a>'
        body = f'<div class="lc-picture">{picture}</div>{caption}'
    elif kind == "explorer":
        frames = (source.folder / f"{name}.json").read_text(encoding="utf-8").replace("<", "\\u003c")
        body = f'<div class="lc-explorer"><script type="application/json">{frames}</script></div>{caption}'
    else:
        body = data["text/html"]
    return f'<figure class="lc-block lc-{kind}-block" id="{name}">{body}{_offers(name, source)}</figure>'


def folded(cell: Mapping[str, Any]) -> bool:
    """Say whether a page folds this code cell: long code, and code that only presents a result."""
    source, tags = cell["source"], cell["metadata"].get("tags", ())
    if "parameters" in tags or "injected-parameters" in tags:
        return False
    presents = "show." in source or "record(" in source or source.startswith(("import ", "from "))
    return "hide-input" in tags or presents or source.count("\n") >= 12
