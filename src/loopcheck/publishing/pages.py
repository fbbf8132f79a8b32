"""Turn a run's executed notebook into the notebook that Sphinx renders as its page."""

import posixpath
import re
from html import escape
from itertools import groupby
from typing import Any

import nbformat

from loopcheck.notebooks.blocks import Source, block_html, folded
from loopcheck.notebooks.execute import read_notebook
from loopcheck.notebooks.recording import OUTPUTS
from loopcheck.publishing.manifest import Run
from loopcheck.publishing.results import Results

_PAGE_LINK = re.compile(r"""(<a href="(?!https?:)[^"#]*)\.(?:ipynb|md)(?=#|">)""")  # not a download


def relative(path: str, page: str) -> str:
    """Return the link from the page `page` to a path from the top of the site."""
    return posixpath.relpath(path, posixpath.dirname(page) or ".")


def link(text: str, path: str, page: str) -> str:
    """Return an HTML link on the page `page` to a path from the top of the site."""
    return f'<a href="{relative(path, page)}">{escape(text)}</a>'


def output_html(results: Results, run: Run, output: Any, page: str) -> str | None:
    """Render one of a run's outputs for the page `page`; None if it is not one of ours."""
    url, notebook = relative(f"{OUTPUTS}/{run.paper}", page), relative(f"{OUTPUTS}/{run.name}.ipynb", page)
    block = block_html(output, Source(results.folder(run) / OUTPUTS, url, notebook, run.command))
    return block and _PAGE_LINK.sub(r"\1.html", block)


def _present(cell: Any, results: Results, run: Run, page: str) -> None:
    blocks = [(output, output_html(results, run, output, page)) for output in cell.outputs]
    cell.outputs = [
        output if block is None else nbformat.v4.new_output("display_data", {"text/html": block})
        for output, block in blocks
        if block != ""
    ]
    if folded(cell):
        cell.metadata["tags"] = sorted({*cell.metadata.get("tags", ()), "hide-input"})


def page_source(results: Results, run: Run, page: str) -> str:
    """Return the notebook for a page: fresh outputs with their downloads, and code and solutions folded."""
    notebook = read_notebook(results.executed(run))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            _present(cell, results, run, page)
    cells = []
    for solution, group in groupby(notebook.cells, lambda cell: "solution" in cell.metadata.get("tags", ())):
        opening = nbformat.v4.new_markdown_cell('<details class="lc-solution"><summary>Solution</summary>')
        run_of_cells = list(group)
        cells += (
            [opening, *run_of_cells, nbformat.v4.new_markdown_cell("</details>")]
            if solution
            else run_of_cells
        )
    notebook.cells, notebook.nbformat_minor = cells, max(notebook.nbformat_minor, 5)
    return nbformat.writes(notebook)
