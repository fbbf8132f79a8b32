"""`loopcheck equilibrium`: a model of agents, a closed-loop network, or any complementarity problem."""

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
METHODS = ("newton", "projection", "fixed-step")
# The options that only some models take.
ONLY_FOR = {
    "aim": ("closed-loop",),
    "budget": ("closed-loop",),
    "derivatives": ("agents", "closed-loop"),
    "closed_form": ("agents",),
    "time_limit": ("agents",),
}


@click.command("equilibrium")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default="newton",
    show_default=True,
    help="projection needs no step size; fixed-step is the modified projection method.",
)
@click.option("--step", type=float, default=0.01, show_default=True, help="The step of fixed-step.")
@click.option(
    "--tolerance", type=float, default=1e-6, show_default=True, help="The largest residual allowed."
)
@click.option("--max-iterations", type=int, metavar="N", help="[default: 500 for newton, else 500000]")
@click.option(
    "--derivatives", is_flag=True, help="Add derivatives: by every parameter, or by a network's subsidies."
)
@click.option("--by", multiple=True, metavar="NAME", help="Add derivatives by this parameter. Repeatable.")
@click.option("--closed-form", is_flag=True, help="Add formulas in the parameters, and where they hold.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="How long the algebra of stages and closed forms may take.",
)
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
    by: tuple[str, ...],
    audit: Path | None,
    latex: Path | None,
    parameters: dict[str, Any],
    as_json: bool,
    report: Path | None,
    encoding: str,
    **options: Any,
) -> None:
    """Solve a model of agents, a closed-loop network, or any complementarity problem."""
    from loopcheck.inputs.documents import peek
    from loopcheck.notebooks.request import Request
    from loopcheck.outputs.files import spare

    options["derivatives"] = list(by) or options["derivatives"]
    options = {name: value for name, value in options.items() if value is not None and value is not False}
    top = peek(file, encoding)
    stated = top.get("model", "complementarity" if "variables" in top else "closed-loop")
    kind = "agents" if stated == "agents" else "equilibrium"
    request = Request(kind, file, parameters, options, {"encoding": encoding})
    model: Any = request.model()
    _check_options(options, stated, file, audit, report)
    spare([latex], [*model.files, audit])
    if latex and "closed_form" not in options:
        _write_latex(model, latex)
    if audit:
        raise SystemExit(_audit(model, audit, options["tolerance"], as_json))
    if report:
        from loopcheck.notebooks.report import claim_report

        claim_report(request, report)
    with watched("Solving"):
        result = model.solve(**options, progress=_tell)
    if latex and "closed_form" in options:
        _write_latex(model, latex, result.closed)
    if not as_json and result.method in METHODS:
        steps = f"{result.iterations:,} iteration{'s' * (result.iterations != 1)} of {result.method}"
        common.say(f"{result.status}: residual {result.residual:.1e} after {steps}.")
    if as_json and result.failure:
        click.echo(f"Error: {result.failure}", err=True)
    answer(request, as_json, report, (model, result))


def _tell(iteration: int, residual: float) -> None:
    tell(f"Iteration {iteration:,}, residual {residual:.1e}")


def _check_options(options: dict[str, Any], stated: str, file: Path, audit: Any, report: Any) -> None:
    asked = {name: f"--{name.replace('_', '-')}" for name in ONLY_FOR if name in options}
    for name, flag in asked.items():
        if stated not in ONLY_FOR[name]:
            same_keys = stated == "complementarity" and "agents" in ONLY_FOR[name]
            remedy = "Write 'model: agents', which takes the same keys" if same_keys else "Leave it out"
            raise InputError(f"{flag} is for {' and '.join(ONLY_FOR[name])} models", remedy, Place(file))
    if audit and (asked or report):
        cause = f"--audit solves nothing, so it cannot go with {next(iter(asked.values()), '--report')}"
        raise InputError(cause, "Run the two separately")


def _write_latex(model: Any, path: Path, closed: Any = None) -> None:
    from loopcheck.outputs import latex_document
    from loopcheck.outputs.files import write_file

    whole = getattr(model, "latex_document", None)
    write_file(path, whole(closed) if whole else latex_document(f"\\[\n{model.latex()}\n\\]"))


def _audit(model: Any, table: Path, tolerance: float, as_json: bool) -> int:
    if stated := getattr(model, "network", None):  # its audit has columns of its own
        from loopcheck import network

        found = network.audit(stated, table, tolerance=tolerance, encoding=stated.encoding)
        columns = ["variable", "members", "requirement", "violation"]
    else:
        found, columns = model.audit(table, tolerance=tolerance), ["where", "condition", "value", "miss"]
    broken = found[found["verdict"] == "broken"].sort_values(columns[-1], ascending=False, kind="stable")
    counts = {word: int((found["verdict"] == word).sum()) for word in ("broken", "holds", "undecided")}
    notes = list(found.attrs.get("notes", ()))
    if as_json:
        common.print_json({"counts": counts, "conditions": found.to_dict("records"), "notes": notes})
        return int(len(broken) > 0)
    if len(broken):
        common.print_table(broken[columns].head(MAX_ROWS), "Broken conditions, worst first")
    common.say(
        f"Of {len(found):,} conditions the table breaks {counts['broken']:,} and meets {counts['holds']:,};"
        f" {counts['undecided']:,} depend on values that it leaves out."
    )
    for note in notes:
        common.say(note)
    return int(len(broken) > 0)
