"""`loopcheck anp`."""

from pathlib import Path
from typing import Any

import click

from loopcheck.cli.ahp import random_index_option, sensitivity_option, top_option
from loopcheck.cli.answering import answer
from loopcheck.cli.common import encoding_option, json_option, parameter_option, report_option
from loopcheck.notebooks.request import Request


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@random_index_option
@click.option(
    "--sinks",
    type=click.Choice(["perron", "absorb"], case_sensitive=False),
    default="perron",
    show_default=True,
    help="Leave a node with an empty column as it is, or let it keep what reaches it.",
)
@sensitivity_option
@click.option("--among", metavar="CLUSTER", help="Answer for this cluster, and show how firm its ranking is.")
@top_option
@parameter_option
@encoding_option
@json_option
@report_option
def command(
    path: Path, parameters: dict[str, Any], encoding: str, as_json: bool, report: Path | None, **options: Any
) -> None:
    """Limit priorities of a network of judgments.

    PATH is a folder or workbook with the tables nodes and judgments, or a square weighted supermatrix.
    Each judgment is a parameter, as in -p Quarry_vs_Town_for_Cost 3.
    """
    answer(Request("anp", path, parameters, options, {"encoding": encoding}), as_json, report)
