"""The directives and the role by which the book's prose shows results instead of typing them."""

import os
import subprocess
import sys
from html import escape
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole

from loopcheck.errors import LoopcheckError, unknown_name
from loopcheck.notebooks.blocks import DOWNLOADS
from loopcheck.notebooks.recording import OUTPUTS, VALUES, read_back
from loopcheck.publishing.causes import all_causes_html, causes_html
from loopcheck.publishing.manifest import Item, Run
from loopcheck.publishing.pages import link, output_html
from loopcheck.publishing.provenance import provenance, repository
from loopcheck.publishing.results import Results
from loopcheck.publishing.scoreboard import claims_html, scoreboard_html

LOG = logging.getLogger(__name__)


def _results(env: Any) -> Results:
    return env.app.results  # put there by the extension


def _lookup(what: str, name: str, known: dict[str, Any]) -> Any:
    if name not in known:
        raise unknown_name(what, name, known)
    return known[name]


def _table(header: list[str], rows: list[list[str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="lc-table lc-whole">{table}</div>'


class _Html(SphinxDirective):
    """A directive that renders results. A name that they lack is a warning, which fails the build."""

    def html(self, results: Results, page: str) -> str:
        raise NotImplementedError

    def run(self) -> list[nodes.Node]:
        try:
            return [nodes.raw("", self.html(_results(self.env), self.env.docname), format="html")]
        except LoopcheckError as error:
            LOG.warning(str(error), location=self.get_location())
            return []


class Output(_Html):
    """`{output} paper/name`: a table, figure or explorer from a notebook."""

    required_arguments = 1

    def html(self, results: Results, page: str) -> str:
        run, output = _lookup("output", self.arguments[0], results.outputs)
        return output_html(results, run, output, page) or ""


class Scoreboard(_Html):
    """`{scoreboard}`: every paper's verdicts; or with a paper's name, the list of its claims."""

    optional_arguments = 1

    def html(self, results: Results, page: str) -> str:
        if not self.arguments:
            return scoreboard_html(results, page)
        _lookup("paper", self.arguments[0], results.papers)
        return claims_html(results, self.arguments[0], page)


class Causes(_Html):
    """`{causes}`: why claims fail, in every paper or one. `:full:` adds demonstrations and questions."""

    optional_arguments = 1
    option_spec: ClassVar = {"full": directives.flag}

    def html(self, results: Results, page: str) -> str:
        if not self.arguments:
            return all_causes_html(results, page)
        _lookup("paper", self.arguments[0], results.papers)
        return causes_html(results, self.arguments[0], page, full="full" in self.options)


class Manifest(_Html):
    """`{manifest} paper`: each of a paper's tables and figures, with its page, files and command."""

    required_arguments = 1

    def html(self, results: Results, page: str) -> str:
        items = _lookup("paper", self.arguments[0], results.papers).items
        return _table(["Shown at", "Files", "Command"], [self._row(results, item, page) for item in items])

    @staticmethod
    def _row(results: Results, item: Item, page: str) -> list[str]:
        name, run = item.output.rpartition(".")[0], Run(item.notebook, item.parameters)
        files = [
            link(label, f"{OUTPUTS}/{name}.{ending}", page)
            for ending, label in DOWNLOADS.items()
            if (results.folder(run) / OUTPUTS / f"{Path(name).name}.{ending}").exists()
        ]
        shown = link(item.label, results.output_url(name) or f"{OUTPUTS}/{item.output}", page)
        return [
            f'<span class="lc-unbroken" id="{name.replace("/", "-")}">{shown}</span>',
            " ".join(f'<span class="lc-unbroken">{file}</span>' for file in files),
            f"<code>{escape(run.command)}</code>",
        ]


class Provenance(_Html):
    """`{provenance}`: the commit and the versions that built the site."""

    def html(self, results: Results, page: str) -> str:
        return _table(
            ["Part", "Version"], [list(map(escape, pair)) for pair in provenance(results.root).items()]
        )


class Usage(SphinxDirective):
    """`{usage} command`: what the command's `--help` prints."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        asking = [sys.executable, "-m", "loopcheck", self.arguments[0], "--help"]
        narrow = os.environ | {"COLUMNS": "78"}
        text = subprocess.run(
            asking, capture_output=True, encoding="utf-8", check=True, env=narrow
        ).stdout.strip()
        return [nodes.literal_block(text, text, language="text")]


class Issues(SphinxRole):
    """{issues}`text`: a link to the repository's issues, or the text alone if no address is set."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        address = repository()
        return [
            nodes.reference("", self.text, refuri=f"{address}/issues") if address else nodes.Text(self.text)
        ], []


class Value(SphinxRole):
    """{value}`paper/notebook:name:format`: a value that a notebook recorded."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        results = _results(self.env)
        notebook, name, form = [*self.text.split(":", 2), "", ""][:3]
        try:
            values = read_back(results.folder(_lookup("notebook", notebook, results.pages)), VALUES)
            return [nodes.Text(format(_lookup("value", name, values), form))], []
        except (LoopcheckError, TypeError, ValueError) as error:
            LOG.warning(f"{self.text}: {error}", location=self.get_location())
            return [], []
