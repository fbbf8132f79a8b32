"""`loopcheck equilibrium`: a closed-loop network, or any complementarity problem."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from loopcheck.cli import common
from loopcheck.cli.answering import answer
from loopcheck.errors import InputError, Place
from loopcheck.progress import tell, watched

FILE = click.Path(dir_okay=False, path_type=Path)
MAX_ROWS = 30


@click.command("equilibrium")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--method",
    type=click.Choice(["newton", "projection", "fixed-step"]),
    default="newton",
    show_default=True,
    help="projection needs no step size; fixed-step is the modified projection method.",
)
@click.option("--step", type=float, default=0.01, show_default=True, help="The step of fixed-step.")
@click.option(
    "--tolerance", type=float, default=1e-6, show_default=True, help="The largest residual allowed."
)
@click.option("--max-iterations", type=int, metavar="N", help="[default: 500 for newton, else 500000]")
@click.option("--derivatives", is_flag=True, help="Add each outcome's derivatives by the three subsidies.")
@click.option("--budget", type=float, help="Choose the subsidies that do most for --aim within this outlay.")
@click.option(
    "--aim",
    type=click.Choice(["emissions", "returns", "profit", "recycling_rate"]),
    help="What --budget is spent on.  [default: emissions]",
)
@click.option(
    "--audit", type=FILE, metavar="TABLE", help="Solve nothing; list the conditions that TABLE breaks."
)
@click.option("--latex", type=FILE, metavar="FILE", help="Write the derived conditions as a LaTeX document.")
@common.parameter_option
@common.json_option
@common.report_option
@common.encoding_option
def command(
    file: Path,
    audit: Path | None,
    latex: Path | None,
    parameters: dict[str, Any],
    as_json: bool,
    report: Path | None,
    encoding: str,
    **options: Any,
) -> None:
    """Solve a closed-loop network, or any complementarity problem."""
    from loopcheck.notebooks.request import Request
    from loopcheck.outputs.files import write_file

    options = {name: value for name, value in options.items() if value is not None and value is not False}
    request = Request("equilibrium", file, parameters, options, {"encoding": encoding})
    model: Any = request.model()
    asked = [f"--{name}" for name in ("aim", "budget", "derivatives") if name in options]
    if (asked or audit) and not hasattr(model, "network"):
        raise InputError(f"{[*asked, '--audit'][0]} is for closed-loop networks", "Leave it out", Place(file))
    if audit and (asked or report):
        cause = f"--audit solves nothing, so it cannot go with {[*asked, '--report'][0]}"
        raise InputError(cause, "Run the two separately")
    if latex:
        from loopcheck.outputs import latex_document

        write_file(latex, latex_document(f"\\[\n{model.latex()}\n\\]"), [*model.files, audit])
    if audit:
        raise SystemExit(_audit(model.network, audit, options["tolerance"], encoding, as_json))
    with watched("Solving"):
        result = model.solve(
            **options, progress=lambda n, left: tell(f"Iteration {n:,}, residual {left:.1e}")
        )
    if not as_json:
        steps = f"{result.iterations:,} iteration{'s' * (result.iterations != 1)} of {result.method}"
        common.say(f"{result.status}: residual {result.residual:.1e} after {steps}.")
    elif result.failure:
        click.echo(f"Error: {result.failure}", err=True)
    answer(request, as_json, report, (model, result))


def _audit(model: Any, table: Path, tolerance: float, encoding: str, as_json: bool) -> int:
    from loopcheck import network

    found = network.audit(model, table, tolerance=tolerance, encoding=encoding)
    broken = found[found["verdict"] == "broken"].sort_values("violation", ascending=False, kind="stable")
    counts = {
        verdict: int((found["verdict"] == verdict).sum()) for verdict in ("broken", "holds", "undecided")
    }
    if as_json:
        common.print_json({"counts": counts, "conditions": found.to_dict("records")})
        return int(len(broken) > 0)
    if len(broken):
        shown = broken[["variable", "members", "requirement", "violation"]].head(MAX_ROWS)
        common.print_table(shown, "Broken conditions, worst first")
    common.say(
        f"Of {len(found):,} conditions the table breaks {counts['broken']:,} and meets {counts['holds']:,};"
        f" {counts['undecided']:,} depend on values that it leaves out."
    )
    return int(len(broken) > 0)
