"""`loopcheck check`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from loopcheck.cli.common import FOLDER, encoding_option, json_option, print_json, print_table, say
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.progress import watched

if TYPE_CHECKING:
    from loopcheck.ledger.claims import Ledger, Outcome


def _own_ledger(folder: Path, encoding: str) -> Ledger:
    from loopcheck.ledger.claims import Ledger
    from loopcheck.ledger.stating.paper import Paper
    from loopcheck.ledger.stating.schema import FILE

    folder = folder.parent if folder.name == FILE else folder
    if not (folder / FILE).is_file():
        raise InputError(
            f"there is no {FILE} here", "'loopcheck new paper DIR' writes an example", Place(folder)
        )
    return Ledger(Paper(folder, encoding))


def _book_ledgers(chosen: tuple[str, ...]) -> list[Ledger]:
    from loopcheck import papers

    if unknown := [name for name in chosen if name not in papers.paper_names()]:
        raise unknown_name("paper", unknown[0], papers.paper_names())
    return [papers.ledger_of(papers.paper_module(name).Study()) for name in chosen or papers.paper_names()]


def _explain(outcome: Outcome) -> None:
    """Print what a reader needs of a claim that did not simply hold."""
    from loopcheck.ledger.solving.ranges import point_options

    if (found := outcome.finding) is None or found.verdict == "reproduced":
        return
    say(f"{outcome.id}: {found.verdict}" + f" ({outcome.cause})" * (outcome.cause not in (None, outcome.id)))
    again = [f"fails at: {point_options(found.counterexample)}"] if found.counterexample else []
    hints = [f"hint:     {hint}" for hint in found.hints]
    for line in (f"printed:  {found.printed}", f"computed: {found.computed}", *again, *found.notes, *hints):
        say(f"  {line}")
    say()


def _print(outcomes: list[Outcome], *, explain: bool) -> None:
    import pandas as pd

    claims = [outcome.to_dict() for outcome in outcomes]
    print_table(pd.DataFrame(claims, columns=["id", "where", "verdict", "evidence"]))
    for outcome in outcomes if explain else ():
        _explain(outcome)
    counts = Counter(claim["verdict"] or "not computed" for claim in claims)
    listing = ", ".join(f"{count} {word}" for word, count in counts.most_common())
    say(f"{len(claims)} claim{'s' * (len(claims) != 1)}: {listing}")


@click.command("check")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option(
    "--paper", "chosen", multiple=True, metavar="NAME", help="Check only this paper of the book. Repeatable."
)
@click.option("--accept", is_flag=True, help="Write what moved into claims.yml, to review as a diff.")
@click.option("--report", type=FOLDER, metavar="DIR", help="Write a page for the paper's authors to DIR.")
@encoding_option
@json_option
def command(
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
    with watched("Reading the folder"):
        ledgers = [_own_ledger(folder, encoding)] if folder else _book_ledgers(chosen)
        inputs = ledgers[0].verify() if folder else []
        if report:
            from loopcheck.ledger.report import claim_report, write_report

            claim_report(report, inputs)
        checked = [(ledger.paper, ledger.check()) for ledger in ledgers]
    outcomes = [outcome for _, found in checked for outcome in found]
    for paper, found in checked if accept else ():
        accepting.accept(found, paper.folder, whole=not folder, encoding=encoding)
    failed = [outcome for outcome in outcomes if outcome.problems and not (accept and outcome.finding)]
    if as_json:
        print_json({"claims": [outcome.to_dict() for outcome in outcomes]})
    else:
        _print(outcomes, explain=bool(folder))
        say(f"{len(failed)} differ from the ledger." if failed else "All agree with the ledger.")
    for outcome in failed:
        click.echo(f"{outcome.id}: {'; '.join(outcome.problems)}", err=True)
    if report:
        with watched("Writing the report"):
            page = write_report(checked, report, inputs)
        click.echo(f"Report: {page}", err=True)
    raise SystemExit(1 if failed else 0)
