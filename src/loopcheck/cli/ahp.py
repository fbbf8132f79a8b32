"""`loopcheck ahp`, and the options and printing that `loopcheck anp` shares with it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from loopcheck.cli.common import encoding_option, json_option, print_json, print_table, report_option, say

if TYPE_CHECKING:
    import pandas as pd

random_index_option = click.option(
    "--random-index",
    type=click.Choice(["saaty-2005", "saaty-1980"], case_sensitive=False),
    default="saaty-2005",
    show_default=True,
    help="The table behind the consistency ratio.",
)
sensitivity_option = click.option(
    "--sensitivity", is_flag=True, help="Show how far a judgment must move to change the ranking."
)
top_option = click.option("--top", is_flag=True, help="For sensitivity, count only a change of first place.")


def print_advice(advice: pd.DataFrame) -> None:
    """Print the judgments to reconsider, if there are any."""
    from loopcheck.anp.display import readable

    if len(advice):
        print_table(
            readable(advice), "CR is 0.1 or more. Reconsider one judgment alone, or take the steps in turn"
        )


def print_sensitivity(table: pd.DataFrame) -> None:
    """Print the judgments that change the ranking soonest."""
    from loopcheck.anp.display import readable

    if len(table):
        print_table(readable(table), "The smallest moves that change the ranking")
    else:
        say("No single judgment changes the ranking anywhere on its scale.")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@random_index_option
@sensitivity_option
@top_option
@encoding_option
@json_option
@report_option
def command(
    files: tuple[Path, ...],
    random_index: str,
    sensitivity: bool,
    top: bool,
    encoding: str,
    as_json: bool,
    report: Path | None,
) -> None:
    """Weights and consistency of one comparison matrix.

    FILE is a square table in which a cell says how many times as important its row is as its column.
    Give a file for each respondent to combine them by the geometric mean.
    """
    from loopcheck import anp
    from loopcheck.anp.display import readable

    result = anp.ahp(anp.read_respondents(files, encoding), random_index=random_index)
    moves = anp.sensitivity(result, top=top) if sensitivity or top else None
    if as_json:
        print_json(result.to_dict() | ({} if moves is None else {"sensitivity": moves.to_dict("records")}))
    else:
        print_table(result.to_frame(), "Weights")
        verdict = "consistent" if result.consistent else "inconsistent"
        say(f"lambda_max {result.lambda_max:.4f}, CR {result.cr:.4f} ({result.random_index}): {verdict}.")
        if result.comparisons.missing:
            say(f"Pairs not judged: {result.comparisons.missing}. CR covers only those that were.")
        say()
        if result.respondents:
            print_table(readable(result.consistency()), "Consistency")
        print_advice(result.advice())
        if moves is not None:
            print_sensitivity(moves)
    if report:
        from loopcheck.notebooks.report import write_report

        path, *others = (str(file.resolve()) for file in files)
        settings = {"others": others, "random_index": random_index, "top": top, "encoding": encoding}
        click.echo(f"Report: {write_report('ahp', {'path': path, **settings}, report)}", err=True)
