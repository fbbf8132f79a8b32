"""`loopcheck locate`."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loopcheck.cli.common import (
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

if TYPE_CHECKING:
    from loopcheck.location import Audit, Frontier, Plan
    from loopcheck.location.request import Request

FILE = click.Path(path_type=Path)
SITES: dict[str, Any] = {"nargs": 2, "multiple": True, "metavar": "TIER NAME"}
NEEDS = {
    "--priorities": ("--weigh-costs", "--score-sites"),
    "--strength": ("--score-sites",),
    "--tolerance": ("--audit",),
}


@click.command()
@click.argument("path", type=FILE)
@click.option(
    "--time-limit", default=600.0, show_default=True, metavar="S", help="Seconds for the whole solve."
)
@click.option(
    "--gap", default=1e-4, show_default=True, metavar="G", help="Stop within this share of the best."
)
@click.option("--max-nuisance", type=float, metavar="M", help="Cap nuisance x inflow, summed over the sites.")
@click.option(
    "--frontier", "points", type=int, metavar="N", help="Also trace cost against nuisance at N caps."
)
@click.option("--single-source", is_flag=True, help="Let each source use one site only.")
@click.option("--open", "opened", help="Force a site open. Repeatable.", **SITES)
@click.option("--shut", help="Force a site shut. Repeatable.", **SITES)
@click.option("--sources", type=FILE, metavar="FILE", help="Read the sources from FILE instead.")
@click.option("--weigh-costs", is_flag=True, help="Weigh fixed, operating and transport cost by priorities.")
@click.option(
    "--score-sites", multiple=True, metavar="TIER", help="Favour this tier's sites by their priorities."
)
@click.option(
    "--strength", default=1.0, show_default=True, metavar="X", help="The surcharge on a site of priority 0."
)
@click.option(
    "--priorities", type=FILE, metavar="FILE", help="Read priorities, or ANP tables, from FILE, not PATH."
)
@click.option("--audit", "own", type=FILE, metavar="FILE", help="Check the plan in FILE instead of solving.")
@click.option(
    "--tolerance", default=0.0, metavar="X", help="With --audit, the amount by which flows may miss."
)
@parameter_option
@encoding_option
@json_option
@report_option
def command(
    path: Path, own: Path | None, tolerance: float, as_json: bool, report: Path | None, **options: Any
) -> None:
    """Choose sites and flows at the least cost.

    PATH is a folder or workbook with the tables sources, sites, routes, and places or distances; or an
    OR-Library cap file.
    """
    from loopcheck.location import audit_file

    _refuse_idle_options(click.get_current_context())
    request = _request(path, options)
    if own:
        checked = audit_file(request.problem(), own, tolerance=tolerance, encoding=request.encoding)
        result, passed = checked.to_dict() | {"tolerance": tolerance}, checked.ok
        if not as_json:
            _print_audit(checked)
    else:
        with progress("Siting"):
            plan, frontier = request.answer()
        result, passed = plan.to_dict(), plan.found
        if request.points is not None:
            points = zip(frontier.caps, frontier.plans, strict=True) if frontier else ()
            result["frontier"] = [{"cap": cap} | each.to_dict() for cap, each in points]
        if not as_json:
            _print_plan(plan, frontier, request.points is not None)
    if as_json:
        print_json(result)
    if report:
        _write_report(request, result, report)
    if not passed:
        raise SystemExit(1)


def _refuse_idle_options(context: click.Context) -> None:
    """Refuse an option that would be ignored."""
    given = {
        option.opts[0]
        for option in context.command.params
        if context.get_parameter_source(str(option.name)) is click.core.ParameterSource.COMMANDLINE
    }
    for flag, needs in NEEDS.items():
        if flag in given and given.isdisjoint(needs):
            raise InputError(f"{flag} does nothing alone", f"Add {' or '.join(needs)}")
    if {"--audit", "--frontier"} <= given:
        raise InputError("--audit solves nothing, so it cannot trace a --frontier", "Keep one")


def _request(path: Path, options: dict[str, Any]) -> Request:
    from loopcheck.location.request import Request

    parameters = dict(options["parameters"])
    for name, value in (
        ("max_nuisance", options["max_nuisance"]),
        ("single_source", options["single_source"] or None),
    ):
        if value is not None:
            if name in parameters and parameters[name] != value:
                raise InputError(f"--{name.replace('_', '-')} and -p {name} disagree", "Keep one")
            parameters[name] = value
    steered = options["weigh_costs"] or options["score_sites"]
    return Request(
        str(path),
        sources=options["sources"] and str(options["sources"]),
        parameters=parameters,
        open=options["opened"],
        shut=options["shut"],
        priorities=_priorities(options["priorities"] or path, options["encoding"]) if steered else {},
        weigh=options["weigh_costs"],
        score=options["score_sites"],
        **{name: options[name] for name in ("encoding", "strength", "gap", "time_limit", "points")},
    )


def _priorities(path: Path, encoding: str) -> dict[str, float]:
    """Return the priorities that `path` lists, or else the limit priorities of its ANP tables."""
    from loopcheck.inputs.tabular.tables import open_tables
    from loopcheck.location.checking.files import ANP_TABLES, read_priorities

    if (listed := read_priorities(path, encoding)) is not None:
        return listed
    tables = open_tables(path, encoding)
    if not any(name in tables for name in ANP_TABLES):
        remedy = (
            "Add a table 'priorities' (name, priority), or 'nodes' and 'judgments', or give --priorities FILE"
        )
        raise InputError("there are no priorities", remedy, Place(path))
    from loopcheck import anp

    result = anp.solve(anp.read_network(path, encoding))
    if (result.consistency()["cr"] >= 0.1).any():
        click.echo(
            "Some judgments have a CR of 0.1 or more. 'loopcheck anp' shows how to mend them.", err=True
        )
    return {name: float(value) for name, value in result.priorities.items()}


def _print_plan(plan: Plan, frontier: Frontier | None, asked: bool) -> None:
    if plan.found:
        print_table(plan.flows, "Flows")
        print_table(plan.sites.replace(float("inf"), float("nan")), "Open sites")
        print_table(plan.costs, "Costs")
    if frontier:
        print_table(frontier.to_frame().round({"gap": 6}), "Cost against nuisance")
    elif asked:
        say("No frontier: without the cap there is still no plan, or the time ran out.")
    for note in plan.problem.notes:
        say(note)
    say(plan.summary())
    if plan.audit:
        say(f"It meets all {len(plan.audit.conditions)} conditions of the audit.")


def _print_audit(checked: Audit) -> None:
    print_table(checked.costs, "Costs")
    if not checked.ok:
        print_table(checked.failures, "Conditions not met")
    for note in checked.problem.notes:
        say(note)
    say(checked.summary())


def _write_report(request: Request, result: dict[str, Any], out: Path) -> None:
    from loopcheck.notebooks.report import write_report

    saved = out.resolve() / "plan.json"
    out.mkdir(parents=True, exist_ok=True)
    saved.write_text(json.dumps(result), encoding="utf-8")
    settings = asdict(replace(request, sources=request.sources and str(Path(request.sources).resolve())))
    del settings["time_limit"]  # the report solves nothing
    path = str(Path(settings.pop("path")).resolve())
    page = write_report(
        "locate", {"path": path, "options": json.loads(json.dumps(settings)), "saved": str(saved)}, out
    )
    click.echo(f"Report: {page}", err=True)
