"""Claims as readers see them: the card of one claim, and a paper's verdicts as a page for its authors."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from loopcheck import style
from loopcheck.ledger.claims import Outcome
from loopcheck.ledger.paper import Paper
from loopcheck.ledger.ranges import command_line, option_words, point_text
from loopcheck.ledger.schema import Cause, Entry
from loopcheck.ledger.verdicts import ADVERSE, BASES, EVIDENCE, MEANINGS, Finding, Verdict
from loopcheck.notebooks.formulas import axis_title, typeset
from loopcheck.notebooks.html import markdown_html, render, table_html
from loopcheck.notebooks.page import figure_html, input_names, origin, write_page
from loopcheck.outputs import write_csv
from loopcheck.outputs.files import claim, write_folder

if TYPE_CHECKING:
    from loopcheck.ledger.as_read import AsRead

OWNER, FILES = "check --report", ("index.html", "claims.csv")
MAX_NOTES, _SHORT_TABLE = 5, 12
_INPUTS = {"published": "published inputs", "assumed": "assumed inputs", "illustration": "our own data"}
_KINDS = {
    "value": "Numbers",
    "table": "Tables",
    "formula": "Formulas",
    "trend": "Trends",
    "holds": "Comparisons",
    "audit": "Printed solutions",
}


def _draw_trends(curves: Sequence[pd.DataFrame]) -> tuple[Figure, str]:
    """Draw each trend along its parameter, and mark the steps that go against it."""
    columns = min(len(curves), 2)
    rows = -(-len(curves) // columns)
    size = (4.4 if columns == 1 else 2.7 * columns, 2.5 * rows)
    figure, grid = style.panels(rows, columns, size, squeeze=False, layout="constrained")
    for ax in grid.flat[len(curves) :]:
        ax.remove()
    for ax, curve in zip(grid.flat, curves, strict=False):
        x, y = curve.to_numpy(dtype=float).T
        ax.plot(x, y, color=style.BLUE, marker=".")
        for at in np.flatnonzero(~np.array(curve.attrs["passes"], dtype=bool)):
            ax.plot(x[at : at + 2], y[at : at + 2], color=style.RED, marker="x")
        size_of_values = np.abs(y).max() or 1
        if np.ptp(y) < 1e-6 * size_of_values:  # rounding error must not look like a trend
            ax.set_ylim(y[0] - 0.1 * size_of_values, y[0] + 0.1 * size_of_values)
        where = "\n" + style.label(f"at {curve.attrs['at']}", 32) if curve.attrs["at"] else ""
        ax.set_title(style.label(curve.attrs["says"], 44 if columns == 1 else 28), fontsize="medium")
        ax.set_xlabel(axis_title(curve.columns[0], 32) + where)
        ax.set_ylabel(axis_title(curve.columns[1], 22))
    if all(all(curve.attrs["passes"]) for curve in curves):
        return figure, "What the model gives."
    return figure, "What the model gives. Crosses mark the steps that go against the claim."


def _states(text: str, setting: str) -> bool:
    """Say whether a text has a setting such as ``t = 4``, or the words ``t is 4``."""
    return bool(re.search(rf"(?<!\w){re.escape(setting)}(?![\w.])", text.replace(" is ", " = ")))


def _notes(found: Finding, names: Mapping[str, str]) -> Iterator[str]:
    yield from found.notes[:MAX_NOTES]
    point = found.counterexample or {}
    if not all(_states(found.computed, point_text({name: value}, names)) for name, value in point.items()):
        which = "As printed, it" if found.verdict == Verdict.WITH_CHANGES else "It"
        yield f"{which} fails at {point_text(point, names)}."
    if found.holds_if:
        yield f"It does hold if {' and '.join(found.holds_if)}."


def _markdown(text: str, paper: Paper | None) -> str:
    """Set the formulas in a text, by the paper's own names."""
    if paper is None:
        return typeset(text)
    return typeset(text, paper.document.data.names.values(), paper.spelling(text))


def _typeset(text: str, paper: Paper | None) -> Markup:
    return markdown_html(_markdown(text, paper), inline=True)


def _detail(values: pd.DataFrame, paper: Paper | None) -> Markup:
    cells = values.map(lambda cell: _markdown(cell, paper) if isinstance(cell, str) else cell)
    return Markup(table_html(cells.rename(columns=lambda name: _markdown(str(name), paper)), markdown=True))


def card(
    entry: Entry,
    found: Finding | str,
    cause: Cause | None = None,
    paper: Paper | None = None,
    *,
    full: bool = False,
) -> Markup:
    """Return a claim as HTML, with what was `found` or the reason why nothing was.

    A `full` card is for the paper's authors, and adds hints and figures. In the book, the stored words appear
    only beside the finding that they explain. A harmless slip keeps its verdict, in outline.
    """
    if isinstance(found, str):
        return render("card.html", entry=entry, found=None, problem=found, harmless=False, labels=())
    moved = not full and bool(entry.differences(vars(found)))
    labels = [(found.evidence, EVIDENCE[found.evidence]), (_INPUTS[found.basis], BASES[found.basis])]
    figure = None
    if full and found.curves:
        alt = "; ".join(curve.attrs["says"] for curve in found.curves)
        figure = figure_html(partial(_draw_trends, found.curves), alt)
    short = found.detail is not None and len(found.detail) <= _SHORT_TABLE
    return render(
        "card.html",
        entry=entry,
        found=found,
        cause=cause,
        typeset=partial(_typeset, paper=paper),
        moved=moved,
        folder="" if full or paper is None else f"data/{paper.folder.name}",
        adverse=found.verdict in ADVERSE,
        harmless=cause is not None and cause.changes_conclusion is False and not moved,
        labels=labels[:1] if moved else labels,
        notes=list(_notes(found, paper.document.data.names if paper else {})),
        more_notes=found.notes[MAX_NOTES:],
        fixed=point_text(found.fixed),
        hints=found.hints[:MAX_NOTES] if full else (),
        figure=figure,
        detail=None if found.detail is None else _detail(found.detail, paper),
        unfolded=full and short and found.verdict != Verdict.REPRODUCED,
    )


@dataclass(frozen=True)
class Checked:
    """A paper and its outcomes, sorted as `templates/verdicts.html` shows them."""

    paper: Paper
    outcomes: Sequence[Outcome]

    @property
    def title(self) -> str:
        return self.paper.document.data.paper.title or self.paper.folder.resolve().name

    @property
    def doi(self) -> str:
        return (self.paper.document.data.paper.doi or "").removeprefix("https://doi.org/")

    def _judged(self, *verdicts: Verdict) -> list[Outcome]:
        return [each for each in self.outcomes if each.finding and each.finding.verdict in verdicts]

    @property
    def held(self) -> list[Outcome]:
        return self._judged(Verdict.REPRODUCED)

    @property
    def failed(self) -> list[Outcome]:
        return self._judged(*ADVERSE, Verdict.WITH_CHANGES)

    @property
    def last_digit(self) -> list[Outcome]:
        return [each for each in self.failed if each.finding and each.finding.miss == "last-digit"]

    @property
    def unsettled(self) -> list[Outcome]:
        return self._judged(Verdict.NOT_CHECKABLE)

    @property
    def broken(self) -> list[Outcome]:
        return [each for each in self.outcomes if not each.finding]

    @cached_property
    def _cause_of(self) -> dict[str, Cause]:
        """The cause of each failed claim that names one. One that is not described is its own title."""
        known = {cause.id: cause for cause in self.paper.document.data.causes}
        named = {each.id: self.paper.entries[each.id].cause for each in self.failed}
        return {claim: known.get(name) or Cause(id=name, title=name) for claim, name in named.items() if name}

    @property
    def causes(self) -> list[tuple[Cause, list[Outcome]]]:
        """Each cause that sinks a claim, in the file's order, with those claims."""
        causes = {cause.id: cause for cause in (*self.paper.document.data.causes, *self._cause_of.values())}
        sunk = [
            (cause, [each for each in self.failed if self._cause_of.get(each.id) == cause])
            for cause in causes.values()
        ]
        return [(cause, claims) for cause, claims in sunk if claims]

    @property
    def unexplained(self) -> dict[str, list[Outcome]]:
        """The failed claims that name no cause and miss by more than a last digit, by their kind of check."""
        groups: dict[str, list[Outcome]] = {}
        for each in self.failed:
            if each.id not in self._cause_of and each not in self.last_digit:
                kind = next(iter(self.paper.entries[each.id].kinds), "")
                groups.setdefault(_KINDS.get(kind, "Statements"), []).append(each)
        return groups

    def mends(self, claims: Sequence[Outcome]) -> list[str]:
        """List the changes after which some of `claims` hold."""
        mended = [each for each in self._judged(Verdict.WITH_CHANGES) if each in claims]
        repairs = [self.paper.entries[each.id].repair for each in mended]
        return list(dict.fromkeys(repair.change.rstrip(".") for repair in repairs if repair))

    @property
    def counts(self) -> list[tuple[str, int, str]]:
        counts = Counter(each.finding.verdict for each in self.outcomes if each.finding)
        return [(str(verdict), counts[verdict], MEANINGS[verdict]) for verdict in Verdict if counts[verdict]]

    @property
    def assumptions(self) -> Iterator[tuple[str, str]]:
        """What is taken for each input that the paper leaves out, and why."""
        data = self.paper.document.data
        for space, given in zip(self.paper.assumed.values(), data.assumed.values(), strict=True):
            yield space.text(data.names), str(given.get("why", "")) if isinstance(given, dict) else ""

    @property
    def models(self) -> list[AsRead]:
        from loopcheck.ledger.as_read import models_as_read  # it imports every method, which no card needs

        return models_as_read(self.paper)

    def typeset(self, text: str) -> Markup:
        return _typeset(text, self.paper)

    def card(self, outcome: Outcome) -> Markup:
        problems = " ".join(outcome.problems).replace(f"{self.paper.folder.absolute()}{os.sep}", "")
        entry = self.paper.entries[outcome.id]
        return card(entry, outcome.finding or problems, self._cause_of.get(outcome.id), self.paper, full=True)


def claim_report(out: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any claim is judged, a folder in which the report could not be written."""
    claim(out, OWNER, inputs, names=FILES)


def write_report(
    checked: Sequence[tuple[Paper, Sequence[Outcome]]], out: Path, inputs: Sequence[Path]
) -> Path:
    """Write the page, which needs no other file, and a table of the verdicts. Return the page."""
    papers = [
        Checked(paper, [each for each in found if each.id in paper.entries]) for paper, found in checked
    ]
    meanings = [*EVIDENCE.items(), *((_INPUTS[basis], meaning) for basis, meaning in BASES.items())]
    labels = pd.DataFrame(meanings, columns=["label", "meaning"])
    made_from = input_names(inputs) or "claims.yml"
    body = render("verdicts.html", papers=papers, labels=labels, origin=origin(made_from), csv=FILES[1])
    rows = pd.DataFrame(each.to_dict() for _, found in checked for each in found)
    for column in ("counterexample", "fixed"):
        rows[column] = [command_line(option_words(each or {})) for each in rows[column]]
    rows["holds_if"], rows["rerun"] = rows["holds_if"].map(" and ".join), rows["rerun"].map("\n".join)
    with write_folder(out, OWNER, inputs, names=FILES) as draft:
        write_csv(rows.drop(columns=["notes", "hints", "problems"]), draft / FILES[1])
        write_page(f"A check of {', '.join(each.title for each in papers)}", body, draft, one_file=True)
    return out / FILES[0]
