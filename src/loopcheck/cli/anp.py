"""`loopcheck anp`."""

from pathlib import Path

import click

from loopcheck.cli.ahp import (
    print_advice,
    print_sensitivity,
    random_index_option,
    sensitivity_option,
    top_option,
)
from loopcheck.cli.common import (
    encoding_option,
    json_option,
    print_json,
    print_table,
    progress,
    report_option,
    say,
)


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
@click.option("--among", metavar="CLUSTER", help="For sensitivity, watch only this cluster's ranking.")
@top_option
@encoding_option
@json_option
@report_option
def command(
    path: Path,
    random_index: str,
    sinks: str,
    sensitivity: bool,
    among: str | None,
    top: bool,
    encoding: str,
    as_json: bool,
    report: Path | None,
) -> None:
    """Limit priorities of a network of judgments.

    PATH is a folder or workbook with the tables nodes and judgments, or a square weighted supermatrix.
    """
    from loopcheck import anp
    from loopcheck.anp.display import readable

    result = anp.solve(anp.read_network(path, encoding), random_index=random_index, sinks=sinks)
    moves = None
    if sensitivity or among or top:
        with progress("Moving each judgment"):
            moves = anp.sensitivity(result, among=among, top=top)
    if as_json:
        print_json(result.to_dict() | ({} if moves is None else {"sensitivity": moves.to_dict("records")}))
    else:
        print_table(result.to_frame(), "Limit priorities")
        say(f"Convention: {result.convention}. {result.explanation}")
        if result.equally_weighted:
            say(
                f"No rows weigh the clusters for {', '.join(result.equally_weighted)}, so they count equally."
            )
        say()
        if len(checked := result.consistency().query("items != 2")):
            print_table(
                readable(checked), f"Consistency of matrices with three or more items ({random_index})"
            )
        print_advice(result.advice())
        if moves is not None:
            print_sensitivity(moves)
    if report:
        from loopcheck.notebooks.report import write_report

        settings = {"random_index": random_index, "sinks": sinks, "among": among or "", "top": top}
        page = write_report("anp", {"path": str(path.resolve()), "encoding": encoding, **settings}, report)
        click.echo(f"Report: {page}", err=True)
