"""What the notebooks of a build showed, and the checks that hold it to the ledger and the manifest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from loopcheck.ledger.claims import Cause, Entry, read_causes, read_ledger
from loopcheck.notebooks.blocks import described
from loopcheck.notebooks.execute import read_notebook
from loopcheck.notebooks.recording import CLAIMS, OUTPUTS, read_back
from loopcheck.notebooks.stored import store
from loopcheck.outputs.files import write_file
from loopcheck.publishing.manifest import Paper, Run


@dataclass(frozen=True)
class Results:
    """The finished runs of the book at `root`, kept under `out`."""

    root: Path
    out: Path
    papers: dict[str, Paper]
    runs: list[Run]

    def folder(self, run: Run) -> Path:
        """Return where a run's files are."""
        return self.out / "runs" / run.name

    def executed(self, run: Run) -> Path:
        """Return a run's executed notebook."""
        return self.folder(run) / f"{Path(run.notebook).name}.ipynb"

    @cached_property
    def pages(self) -> dict[str, Run]:
        """The run behind each notebook's page."""
        return {run.notebook: run for run in self.runs if not run.parameters}

    @cached_property
    def ledger(self) -> dict[str, dict[str, Entry]]:
        """Each paper's claims."""
        return {paper: read_ledger(self.root / "data" / paper) for paper in self.papers}

    @cached_property
    def causes(self) -> dict[str, dict[str, Cause]]:
        """Each paper's causes."""
        return {paper: read_causes(self.root / "data" / paper) for paper in self.papers}

    def claim_url(self, claim: str) -> str:
        """Return where the site shows a claim beside its evidence."""
        return f"notebooks/{self.evidence[claim]}.html#{claim}"

    @cached_property
    def _quoted(self) -> dict[str, str]:
        """The page of prose that shows each output, where one does."""
        return {
            name: file.relative_to(self.root).with_suffix("").as_posix()
            for file in sorted(self.root.glob("book/**/*.md"))
            for name in re.findall(r"^```\{output\} (\S+)", file.read_text(encoding="utf-8"), re.MULTILINE)
        }

    def output_url(self, name: str) -> str | None:
        """Return where the site shows an output. A run with other parameters has no page of its own."""
        run = self.outputs[name][0]
        page = self._quoted.get(name) if run.parameters else f"notebooks/{run.notebook}"
        return page and f"{page}.html#{Path(name).name}"

    @cached_property
    def evidence(self) -> dict[str, str]:
        """The notebook that shows each claim."""
        return {
            claim: name for name, run in self.pages.items() for claim in read_back(self.folder(run), CLAIMS)
        }

    @cached_property
    def _shown(self) -> list[tuple[str, Run, Any]]:
        """Every named output of a page, and from other runs those that the manifest asks of them."""
        asked = {
            (Run(item.notebook, item.parameters).name, Path(item.output).stem)
            for paper in self.papers.values()
            for item in paper.items
        }
        return [
            (f"{run.paper}/{name}", run, output)
            for run in self.runs
            for cell in read_notebook(self.executed(run)).cells
            for output in cell.get("outputs", ())
            if (name := described(output).get("name")) and (not run.parameters or (run.name, name) in asked)
        ]

    @cached_property
    def outputs(self) -> dict[str, tuple[Run, Any]]:
        """The run and the notebook output of each table, figure and explorer, named `paper/name`."""
        return {name: (run, output) for name, run, output in reversed(self._shown)}  # a page's run first

    def _claim_problems(self) -> Iterator[str]:
        for name, run in self.pages.items():
            for claim, found in read_back(self.folder(run), CLAIMS).items():
                for difference in self.ledger[run.paper][claim].differences(found):
                    yield f"{claim} in the notebook {name}: {difference}"
        for entries in self.ledger.values():
            yield from (f"{claim} appears in no notebook" for claim in entries if claim not in self.evidence)

    def _output_problems(self) -> Iterator[str]:
        for name, run, output in self._shown:
            if output["data"] != self.outputs[name][1]["data"]:
                yield f"{name} names two different outputs, in {run.name} and {self.outputs[name][0].name}"
        for name, paper in self.papers.items():
            for item in paper.items:
                run, file = Run(item.notebook, item.parameters), Path(item.output)
                if file.parent.name != name or not (self.folder(run) / OUTPUTS / file.name).is_file():
                    yield f"{item.label} of {name} has no output: {run.name} did not write {item.output}"

    def problems(self) -> list[str]:
        """List what the notebooks showed that the ledger or the manifest does not expect, or left out."""
        return [*self._claim_problems(), *self._output_problems()]

    def copy_downloads(self, target: Path) -> None:
        """Copy each output's files and each executed notebook to `target/<paper>/`."""
        for run in self.runs:
            store(self.executed(run), target / f"{run.name}.ipynb")
        for name, (run, _) in self.outputs.items():
            for file in (self.folder(run) / OUTPUTS).glob(f"{Path(name).name}.*"):
                write_file(target / run.paper / file.name, file.read_bytes())
