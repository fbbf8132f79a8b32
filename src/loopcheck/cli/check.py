"""`loopcheck check`."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loopcheck.cli.common import FOLDER, encoding_option, json_option, print_json, say
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.progress import watched
from loopcheck.workers import Lost, Workers

if TYPE_CHECKING:
    from loopcheck.ledger.claims import Ledger, Outcome
    from loopcheck.ledger.verdicts import Finding

MAX_WORKERS = 4
RESERVATIONS = (
    "Nothing ranges",
    "It needs the other",
    "It fails at",
    "Points with no equilibrium",
    "The last printed digits",
)
Task = tuple[str, int, str]  # a method of a ledger, the ledger's position, and a claim


@dataclass(frozen=True)
class _Papers:
    """The paper in `folder`, or those of the book that are `chosen`. A worker process can open them again."""

    folder: Path | None
    chosen: tuple[str, ...]
    encoding: str

    def __reduce__(self) -> tuple[type[_Papers], tuple[object, ...]]:
        return _Papers, (self.folder, self.chosen, self.encoding)

    @cached_property
    def ledgers(self) -> list[Ledger]:
        from loopcheck import papers
        from loopcheck.ledger.claims import Ledger
        from loopcheck.ledger.paper import Paper
        from loopcheck.ledger.schema import FILE

        if self.folder is None:
            if unknown := [name for name in self.chosen if name not in papers.paper_names()]:
                raise unknown_name("paper", unknown[0], papers.paper_names())
            return [
                papers.ledger_of(papers.paper_module(n).Study()) for n in self.chosen or papers.paper_names()
            ]
        folder = self.folder.parent if self.folder.name == FILE else self.folder
        if not (folder / FILE).is_file():
            raise InputError(
                f"there is no {FILE} here", "'loopcheck new paper DIR' writes an example", Place(folder)
            )
        paper = Paper(folder, self.encoding)
        _ = paper.models, paper.assumed, paper.notation
        return [Ledger(paper)]

    def tasks(self, step: str) -> list[Task]:
        return [(step, at, name) for at, ledger in enumerate(self.ledgers) for name in ledger.names]

    def __call__(self, task: Task) -> Any:
        """Take one step of one claim. A mistake in the folder is handed back, for the command to report."""
        step, at, name = task
        try:
            return getattr(self.ledgers[at], step)(name)
        except InputError as error:
            return error
        except Exception as error:  # our own fault, which must cost no other claim its verdict
            return Lost(f"loopcheck failed on it ({type(error).__name__}: {error}). Please report this")


def _inputs(papers: _Papers, workers: Workers[Task, Any]) -> list[Path]:
    """Raise the first mistake in a reader's folder, before any claim is judged. Return the files read."""
    files = [papers.ledgers[0].paper.document.path]
    for step in ("files", "verify"):
        found = dict(workers.map(tasks := papers.tasks(step)))
        for each in (found[task] for task in tasks):
            if isinstance(each, InputError):
                raise each
            files += each if isinstance(each, list) else []
    return [each for each in dict.fromkeys(files) if each]


def _judged(papers: _Papers, workers: Workers[Task, Any], *, quiet: bool) -> list[list[Outcome]]:
    """Judge every claim, and print each as it finishes. Return each paper's outcomes in its own order."""
    tasks, done = papers.tasks("outcome"), dict[Task, Any]()
    finishing, width = workers.map(tasks), max(len(name) for _, _, name in tasks)
    while len(done) < len(tasks):
        with watched(f"{len(done)} of {len(tasks)} claims are judged"):
            task, found = next(finishing)
        if isinstance(found, Lost):
            found = papers.ledgers[task[1]].lost(task[2], f"it could not be computed: {found.reason}")
        done[task] = found
        if not quiet:
            verdict, evidence = (
                (found.finding.verdict, found.finding.evidence) if found.finding else ("not computed", "")
            )
            say(f"{found.id:{width}}  {verdict:23}  {evidence:8}  {found.where}".rstrip())
    return [[done[task] for task in tasks if task[1] == at] for at in range(len(papers.ledgers))]


def _qualified(found: Finding) -> bool:
    """Say whether a claim that holds does so with a reservation."""
    return found.evidence == "sampled" or any(note.startswith(RESERVATIONS) for note in found.notes)


def _explain(outcome: Outcome) -> None:
    """Print what a reader needs of a claim that did not simply hold."""
    if (found := outcome.finding) is None or (found.verdict == "reproduced" and not _qualified(found)):
        return
    cause = "" if outcome.cause in (None, outcome.id) else f" ({outcome.cause})"
    say(f"\n{outcome.id}: {found.verdict}{cause}")
    lines = [f"printed:  {found.printed}", f"computed: {found.computed}"]
    lines += [f"holds if: {' and '.join(found.holds_if)}"] if found.holds_if else []
    lines += [
        *(f"run:      {each}" for each in found.rerun),
        *found.notes,
        *(f"hint:     {each}" for each in found.hints),
    ]
    for line in lines:
        say(f"  {line}")


def _summarise(outcomes: list[Outcome], unexpected: int) -> None:
    counts = Counter(each.finding.verdict if each.finding else "not computed" for each in outcomes)
    listing = ", ".join(f"{count} {word}" for word, count in counts.most_common())
    say(f"\n{len(outcomes)} {'claim' if len(outcomes) == 1 else 'claims'}: {listing}")
    if unexpected:
        say(f"Not what claims.yml expects: {unexpected}. --accept records each verdict there.")
    else:
        say("All are what claims.yml expects.")


@click.command("check")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option(
    "--paper", "chosen", multiple=True, metavar="NAME", help="Check only this paper of the book. Repeatable."
)
@click.option("--accept", is_flag=True, help="Write what moved into claims.yml, to review as a diff.")
@click.option("--report", type=FOLDER, metavar="DIR", help="Write a page for the paper's authors to DIR.")
@encoding_option
@json_option
def check_command(
    folder: Path | None,
    chosen: tuple[str, ...],
    accept: bool,
    report: Path | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Check the claims of the paper in FOLDER, or by default those of the book's papers."""
    from loopcheck.ledger import accepting

    if folder and chosen:
        raise InputError("--paper names a paper of the book, and FOLDER another", "Give one of them")
    papers = _Papers(folder, chosen, encoding)
    with Workers(papers, min(os.cpu_count() or 1, MAX_WORKERS)) as workers:
        with watched("Reading the folder"):
            import pandas  # noqa: F401  once here, and not once in each worker

            inputs = _inputs(papers, workers) if folder else []
        if report:
            from loopcheck.ledger.report import claim_report, write_report

            claim_report(report, inputs)
        judged = _judged(papers, workers, quiet=as_json)
    checked = [(ledger.paper, found) for ledger, found in zip(papers.ledgers, judged, strict=True)]
    outcomes = [outcome for _, found in checked for outcome in found]
    for paper, found in checked if accept else ():
        accepting.accept(found, paper.folder, whole=not folder, encoding=encoding)
    failed = [outcome for outcome in outcomes if outcome.problems and not (accept and outcome.finding)]
    if as_json:
        print_json({"claims": [outcome.to_dict() for outcome in outcomes]})
    else:
        for outcome in outcomes if folder else ():
            _explain(outcome)
        _summarise(outcomes, len(failed))
    for outcome in failed:
        click.echo(f"{outcome.id}: {'; '.join(outcome.problems)}", err=True)
    if report:
        with watched("Writing the report"):
            page = write_report(checked, report, inputs)
        click.echo(f"Report: {page}", err=True)
    raise SystemExit(1 if failed else 0)
