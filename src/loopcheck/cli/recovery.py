"""`loopcheck recovery`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loopcheck.cli.common import (
    FOLDER,
    encoding_option,
    json_option,
    parameter_option,
    print_json,
    print_table,
    progress,
    report_option,
    say,
)
from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number, override

if TYPE_CHECKING:
    import pandas as pd

    from loopcheck.recovery import Assessment

SHOWN = 30


def _share(value: Any) -> float:
    text = str(value).strip()
    return number(text[:-1]) / 100 if text.endswith("%") else number(value)


def _write_sources(frame: pd.DataFrame, target: Path) -> None:
    from loopcheck.inputs.tabular.cells import key
    from loopcheck.outputs import write_csv
    from loopcheck.recovery.registers import COLUMNS

    if target.suffix.lower() != ".csv" or key(target.stem) in COLUMNS:
        cause = "the sources go in a CSV file that is not one of the register's"
        raise InputError(cause, "Name it sources.csv", Place(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    write_csv(frame, target)


def _write_tables(result: Assessment, out: Path) -> None:
    from loopcheck.outputs import write_csv

    out.mkdir(parents=True, exist_ok=True)
    tables = {"by-farmer": result.farmers, "by-dealer": result.dealers, "by-area": result.areas}
    for name, frame in (tables | {"flags": result.flags}).items():
        write_csv(frame, out / f"{name}.csv")


def _print(result: Assessment) -> None:
    say(f"{result.summary()}\n")
    tables = {
        f"Farmers under {result.threshold * 100:g}%": result.under,
        "Dealers": result.dealers,
        "Areas": result.areas,
        "Flagged rows": result.flags,
    }
    for title, frame in tables.items():
        if len(frame):
            cut = f" (the first {SHOWN} of {len(frame):,}; --out writes all)" if len(frame) > SHOWN else ""
            print_table(frame.head(SHOWN), title + cut)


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
    from loopcheck import recovery

    rule = override({name: options[name] for name in ("threshold", "start", "end")}, parameters)
    rule["threshold"] = _share(rule["threshold"])
    reading = {name: options[name] for name in ("encoding", "dates")}
    supply = {"basis": options["basis"], "scale": number(options["scale"])}
    with progress("Reading the register"):
        result = recovery.assess(recovery.read_register(path, **reading), **rule)
    sources = result.sources(**supply)
    if options["sources"]:
        _write_sources(sources, options["sources"])
    if options["out"]:
        _write_tables(result, options["out"])
        _write_sources(sources, options["out"] / "sources.csv")
    if as_json:
        print_json(result.to_dict() | {"sources": sources.to_dict("records")})
    else:
        _print(result)
    if report:
        from loopcheck.notebooks.report import write_report

        texts = {name: str(value or "") for name, value in (rule | reading).items() if name != "threshold"}
        settings = {"path": str(path.resolve()), "threshold": rule["threshold"], **texts, **supply}
        click.echo(f"Report: {write_report('recovery', settings, report)}", err=True)
