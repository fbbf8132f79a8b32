"""`loopcheck equilibrium`: a closed-loop network, or any complementarity problem."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loopcheck.cli import common
from loopcheck.errors import InputError, Place, SolveError

if TYPE_CHECKING:
    from loopcheck.network import Mix, Network

FILE = click.Path(dir_okay=False, path_type=Path)
QUIET_SECONDS = 2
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
    derivatives: bool,
    budget: float | None,
    aim: str | None,
    audit: Path | None,
    latex: Path | None,
    parameters: dict[str, Any],
    as_json: bool,
    report: Path | None,
    encoding: str,
    **options: Any,
) -> None:
    """Solve a closed-loop network, or any complementarity problem."""
    from loopcheck import network, vi
    from loopcheck.network.stating.files import load_either
    from loopcheck.network.subsidies.policy import solve_for_budget

    model = load_either(file, parameters, encoding=encoding)
    extras = {"--audit": audit, "--budget": budget is not None, "--derivatives": derivatives}
    _check_options(
        [name for name, given in extras.items() if given], isinstance(model, network.Network), file
    )
    if aim and budget is None:
        raise InputError("--aim needs a budget", "Add --budget")
    if audit and report:
        raise InputError("--audit solves nothing, so it has no report", "Run the two separately")
    if latex:
        from loopcheck.outputs import latex_document

        stated = network.derive(model) if isinstance(model, network.Network) else model
        latex.write_text(latex_document(f"\\[\n{stated.latex()}\n\\]"), encoding="utf-8")
    if audit and isinstance(model, network.Network):
        raise SystemExit(_audit(model, audit, options["tolerance"], encoding, as_json))
    mix, aim = None, aim or "emissions"
    with _progress() as show:
        options["progress"] = lambda iteration, residual: show(
            f"Iteration {iteration:,}, residual {residual:.1e}"
        )
        if not isinstance(model, network.Network):
            result = vi.solve(model.problem(), **options)
        elif budget is None:
            result = network.solve(model, **options)
        else:
            mix, result = solve_for_budget(model, budget, aim, lambda: show("Trying subsidies"), **options)
    del options["progress"]
    (_print_json if as_json else _print)(result, mix, derivatives and result.converged)
    if report:
        from loopcheck.notebooks.report import write_report

        given = {"path": str(file.resolve()), "changes": parameters, "options": options, "encoding": encoding}
        page = write_report("equilibrium", given | {"budget": budget, "aim": aim}, report.resolve())
        click.echo(f"Report: {report / page.name}", err=True)
    result.require()


def _check_options(extras: list[str], is_network: bool, file: Path) -> None:
    if extras and not is_network:
        raise InputError(f"{extras[0]} is for closed-loop networks", "Leave it out", Place(file))
    if "--audit" in extras[:-1]:
        raise InputError(
            f"--audit solves nothing, so it cannot go with {extras[-1]}", "Run the two separately"
        )


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """Stay silent for a quick solve; then show a bar on a terminal, or a line now and then in a log."""
    due, advance, terminal = time.monotonic() + QUIET_SECONDS, None, sys.stderr.isatty()
    with ExitStack() as stack:

        def show(text: str) -> None:
            nonlocal due, advance
            if time.monotonic() < due:
                return
            due = time.monotonic() + (0.1 if terminal else 5)
            if terminal:
                advance = advance or stack.enter_context(common.progress(text))
                advance(0, text)
            else:
                click.echo(text, err=True)

        yield show


def _audit(model: Network, table: Path, tolerance: float, encoding: str, as_json: bool) -> int:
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


def _derivatives(result: Any) -> dict[str, dict[str, float] | None]:
    """Return the outcomes' derivatives by each subsidy; None where the equilibrium jumps."""
    from loopcheck.network import derivative
    from loopcheck.network.symbols import SUBSIDIES

    found: dict[str, dict[str, float] | None] = dict.fromkeys(SUBSIDIES)
    for name in SUBSIDIES:
        with suppress(SolveError):
            found[name] = derivative(result, name).outcomes
    return found


def _print_json(result: Any, mix: Mix | None, derivatives: bool) -> None:
    found = result.to_dict()
    if mix:
        found["best_mix"] = {"aim": mix.aim, "budget": mix.budget, "rates": mix.rates, "note": mix.note}
    if derivatives:
        found["derivatives"] = _derivatives(result)
    common.print_json(found)


def _print(result: Any, mix: Mix | None, derivatives: bool) -> None:
    import pandas as pd

    from loopcheck import network

    steps = f"{result.iterations:,} iteration{'s' * (result.iterations != 1)} of {result.method}"
    common.say(f"{result.status}: residual {result.residual:.1e} after {steps}.\n")
    if not result.converged:
        common.print_table(pd.DataFrame(result.worst()), "Worst conditions")
        return
    if mix:
        common.print_table(mix.to_frame(), f"Best subsidies found for {mix.aim}, within {mix.budget:g}")
    if isinstance(result, network.Equilibrium):
        for name, table in result.tables().items():
            if len(table) <= MAX_ROWS:
                common.print_table(table.round(6), name.capitalize())
        summary = result.summary()
        for name, slopes in (_derivatives(result) if derivatives else {}).items():
            summary[f"d/d {name}"] = list(slopes.values()) if slopes else "jumps"
        common.print_table(summary.round(6), "Outcomes")
        if any(len(table) > MAX_ROWS for table in result.tables().values()):
            common.say(f"Tables of more than {MAX_ROWS} rows are left out; --json has them all.")
    else:
        common.print_table(result.to_frame().drop(columns="violation").round(9), "Solution")
    common.say("\n".join([*result.checks.sentences(), *([mix.note] if mix and mix.note else [])]))
