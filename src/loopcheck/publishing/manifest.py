"""`data/manifest.yml`: the notebook, parameters and file behind each table and figure of each paper."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from loopcheck.errors import unknown_name
from loopcheck.inputs.documents import Schema, read_document


class Item(Schema):
    """A table or figure. `output` is its file below the site's `outputs/`; `sweep` the grid that it draws."""

    label: str
    notebook: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    sweep: str | None = None
    output: str


class Paper(Schema):
    """A paper's short title, and its tables and figures."""

    title: str
    items: list[Item]


class _Manifest(Schema):
    papers: dict[str, Paper]


@dataclass(frozen=True)
class Run:
    """One execution of one of the book's notebooks. With no parameters, it is the notebook's page."""

    notebook: str
    parameters: dict[str, Any]

    @property
    def paper(self) -> str:
        """The chapter that it belongs to."""
        return self.notebook.split("/")[0]

    @property
    def name(self) -> str:
        """A name that differs between runs and can be a path."""
        words = [re.sub(r"[^\w+-]+", "_", f"{key}-{value}") for key, value in self.parameters.items()]
        return "-".join([self.notebook, *words])

    @property
    def command(self) -> str:
        """The command that repeats it."""
        typed = {
            key: each if isinstance(each, str) else json.dumps(each) for key, each in self.parameters.items()
        }
        options = [word for pair in typed.items() for word in ("-p", *pair)]
        return " ".join(map(_quoted, ["loopcheck", "run", self.notebook, *options, "--out", "rebuilt"]))


def _quoted(word: str) -> str:
    """Quote a word with double quotes where they will do, since Windows's cmd knows no others."""
    return (
        f'"{word}"'
        if re.fullmatch(r"[\w ,.\[\]()+-]*", word) and shlex.quote(word) != word
        else shlex.quote(word)
    )


def sweep_files(root: Path) -> dict[str, Path]:
    """Return the book's sweeps by name, such as `subsidy/table-3`."""
    return {f"{file.parents[1].name}/{file.stem}": file for file in sorted(root.glob("data/*/sweeps/*.yml"))}


def _pages(root: Path, paper: str) -> list[str]:
    return [f"{paper}/{file.stem}" for file in sorted((root / "notebooks" / paper).glob("*.ipynb"))]


def read_manifest(root: Path) -> dict[str, Paper]:
    """Read the manifest, and refuse an entry whose notebook or sweep does not exist."""
    document = read_document(root / "data" / "manifest.yml", _Manifest)
    for name, paper in document.data.papers.items():
        for position, item in enumerate(paper.items):
            place = document.place("papers", name, "items", position)
            if item.notebook not in _pages(root, name):
                raise unknown_name("notebook", item.notebook, _pages(root, name), place)
            if item.sweep and item.sweep not in sweep_files(root):
                raise unknown_name("sweep", item.sweep, sweep_files(root), place)
    return document.data.papers


def planned_runs(root: Path, papers: dict[str, Paper]) -> list[Run]:
    """List each chapter notebook as it stands, then once for each set of parameters in the manifest."""
    pages = [Run(notebook, {}) for paper in papers for notebook in _pages(root, paper)]
    varied = [Run(item.notebook, item.parameters) for paper in papers.values() for item in paper.items]
    return list({run.name: run for run in pages + varied}.values())
