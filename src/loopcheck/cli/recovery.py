"""`loopcheck recovery`."""

from pathlib import Path
from typing import Any

import click

from loopcheck.cli.answering import answer
from loopcheck.cli.common import FOLDER, encoding_option, json_option, parameter_option, report_option
from loopcheck.inputs.parameters import number, override
from loopcheck.notebooks.request import Request
from loopcheck.progress import watched


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--threshold", default="0.9", show_default=True, metavar="SHARE", help="The required share.")
@click.option("--from", "start", metavar="DATE", help="The period's first day.")
@click.option("--to", "end", metavar="DATE", help="The period's last day.")
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first", "year-first"], case_sensitive=False),
    help="How to read dates such as 01/02/2024 in the tables.",
)
@click.option(
    "--sources",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the totals by area as a sources table for loopcheck locate.",
)
@click.option(
    "--basis",
    type=click.Choice(["returned", "bought"], case_sensitive=False),
    default="returned",
    show_default=True,
    help="Which totals are the sources' supply.",
)
@click.option("--scale", default="1", metavar="NUMBER", help="Supply for each unit of quantity.")
@click.option("--out", type=FOLDER, metavar="DIR", help="Write every table in full, and the sources, as CSV.")
@parameter_option
@encoding_option
@json_option
@report_option
def command(
    path: Path, parameters: dict[str, Any], as_json: bool, report: Path | None, **options: Any
) -> None:
    """Who returned less than the required share.

    PATH is a folder or workbook with the tables purchases and returns, and optionally stock and farmers.
    The parameters for -p are threshold, start and end.
    """
    from loopcheck.recovery.writing import check_targets, write_tables

    rule = override({name: options[name] for name in ("threshold", "start", "end")}, parameters)
    rule = {name: value for name, value in rule.items() if value is not None or name in parameters}
    supply = {"basis": options["basis"], "scale": number(options["scale"])}
    request = Request("recovery", path, rule, supply, {name: options[name] for name in ("encoding", "dates")})
    with watched("Reading the register"):
        model: Any = request.model()
        check_targets(options["sources"], options["out"], model.files)
        result = model.solve(**supply)
        write_tables(result, options["sources"], options["out"], model.files)
    answer(request, as_json, report, (model, result))
