"""The files that go with a problem: a user's own plan, an earlier plan's sites, and priorities."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import read_text
from loopcheck.inputs.tabular.cells import key
from loopcheck.inputs.tabular.sheets import is_workbook
from loopcheck.inputs.tabular.tables import Column, Table, TableSet, open_tables, read_table, table_of
from loopcheck.kinds import load
from loopcheck.location.checking.auditing import Audit, audit
from loopcheck.location.checking.flows import FLOW_COLUMNS, further_columns
from loopcheck.location.stating.checks import check_numbers, check_unique, tier_named
from loopcheck.location.stating.parts import SOURCE, TERMS, Site
from loopcheck.location.stating.priorities import SPELLINGS
from loopcheck.location.stating.problem import Problem

PRIORITIES = (Column("name"), Column("priority", "number", aliases=("weight",)))
FLOWS = (*map(Column, FLOW_COLUMNS[:4]), Column("amount", "number"))
OPEN = (Column("tier"), Column("name"), Column("option", required=False, lenient=True))
DERIVED = {
    "distance",
    "inflow",
    "capacity",
    "use",
    "nuisance",
}  # a report's columns that follow from the rest


def audit_file(
    problem: Problem, path: str | PathLike[str], *, tolerance: float = 0.0, encoding: str = "utf-8"
) -> Audit:
    """Audit the plan in a file; see `audit`.

    Parameters
    ----------
    problem : Problem
    path : path
        A table ``from_tier, from, to_tier, to, amount``; or a folder or workbook with that table as ``flows``
        and perhaps ``open`` (``tier, name``, and any ``option``); or a plan's JSON.
    tolerance : float
    encoding : str
    """
    path = Path(path)
    tables, listed = _tables(path, encoding), None
    columns = (*FLOWS, *(Column(name, required=False) for name in further_columns(problem)))
    if path.suffix.lower() == ".json":
        flows, listed = (_from_json(path, encoding, *each) for each in (("flows", columns), ("sites", OPEN)))
    elif tables and ("flows" in tables or path.is_dir()):
        flows, listed = tables.read("flows", columns), tables.read("open", OPEN) if "open" in tables else None
    else:
        flows = read_table(path, columns, encoding)
    if flows.frame.empty:
        raise InputError("The plan has no flows.", "Add a row for each.", flows.place())
    check_numbers(flows, "amount", signed=True)
    tiers = [tier.name for tier in problem.tiers]
    frame = flows.frame[list(flows.headers)].assign(
        from_tier=_tiers(problem, flows, "from_tier", "from", [SOURCE, *tiers]),
        to_tier=_tiers(problem, flows, "to_tier", "to", tiers),
    )
    notes = [
        note
        for t in (flows, listed)
        if t and t.unread.keys() - DERIVED and path.suffix != ".json"
        for note in t.notes
    ]
    if not listed and any(any(tier.option) for tier in problem.tiers):
        notes.append(
            "The plan lists no open sites, so each place has the cheapest option that suits its inflow."
        )
    files = (*problem.files, *(tables.files if tables else [path]))
    problem = replace(problem, files=files, notes=(*problem.notes, *notes))
    try:
        return audit(problem, frame, _sites(problem, listed) if listed else None, tolerance=tolerance)
    except InputError as error:
        raise InputError(error.cause, error.remedy, Place(path)) from None


def with_kept_sites(problem: Problem, path: Path, encoding: str) -> Problem:
    """Open exactly the sites and options of a plan: its JSON, workbook or report, or a table of them."""
    path = path / "plan.json" if (path / "plan.json").is_file() else path
    if path.suffix.lower() == ".json":
        listed, tables = _from_json(path, encoding, "sites", OPEN), None
    elif (tables := _tables(path, encoding)) and ("open" in tables or path.is_dir()):
        listed = tables.read("open", OPEN)
    else:
        listed = read_table(path, OPEN, encoding)
    if listed.frame.empty:
        raise InputError("The plan opens no site.", "Give a plan that was found.", listed.place())
    kept = problem.with_sites(_sites(problem, listed), only=True)
    note = f"The sites are those of {path.name}; only the flows were chosen."
    return replace(
        kept, files=(*kept.files, *(tables.files if tables else [path])), notes=(*kept.notes, note)
    )


def _from_json(path: Path, encoding: str, name: str, columns: Sequence[Column]) -> Table:
    text = read_text(path, encoding, 200_000_000)
    try:
        rows = [[row.get(column.name) or "" for column in columns] for row in json.loads(text)[name]]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        remedy = "Give what 'loopcheck locate --json' prints."
        raise InputError(f"This is not the JSON of a plan, with '{name}'.", remedy, Place(path)) from None
    return table_of(rows, columns, str(path))


def _sites(problem: Problem, listed: Table) -> dict[str, list[Site]]:
    chosen: dict[str, list[Site]] = {tier.name: [] for tier in problem.tiers}
    tiers = _tiers(problem, listed, "tier", "name", list(chosen))
    for index, (tier, name, option) in enumerate(
        zip(tiers, listed.frame["name"], listed.frame["option"], strict=True)
    ):
        own = problem.tier(tier)
        options = [each for site, each in zip(own.sites, own.option, strict=True) if site == name]
        if option and option not in options:
            raise unknown_name(
                f"option of {name}", option, filter(None, options), listed.place(index, "option")
            )
        chosen[tier].append((name, option) if option in options else name)
    return chosen


def _tiers(problem: Problem, table: Table, tier_column: str, name_column: str, known: list[str]) -> list[str]:
    """Return each row's tier, after checking that it has a member of that name."""
    tiers = [tier_named(table, index, tier_column, known) for index in table.frame.index]
    for index, (tier, name) in enumerate(zip(tiers, table.frame[name_column], strict=True)):
        if name not in problem.members(tier):
            what = SOURCE if tier == SOURCE else f"{tier} site"
            raise unknown_name(what, name, problem.members(tier), table.place(index, name_column))
    return tiers


def read_priorities(path: Path, encoding: str) -> tuple[dict[str, float], tuple[Path, ...], list[str]]:
    """Read ``name, priority``, the JSON of ``anp`` or ``ahp``, or ANP tables; with the files and warnings."""
    if path.suffix.lower() == ".json":
        try:
            result = json.loads(read_text(path, encoding, 50_000_000))
            listed = result.get("priorities") or result["weights"]
            return {name: float(value) for name, value in listed.items()}, (path,), []
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            remedy = "Give what 'loopcheck anp --json' or 'loopcheck ahp --json' prints."
            raise InputError(
                "This is not JSON with 'priorities' or 'weights'.", remedy, Place(path)
            ) from None
    tables = _tables(path, encoding)
    if tables and "priorities" in tables:
        table = tables.read("priorities", PRIORITIES)
    elif tables and any(name in tables for name in ("judgments", "supermatrix")):
        solved: Any = load(path, "anp", encoding=encoding).solve()
        doubt = "Some judgments have a CR of 0.1 or more. 'loopcheck anp' shows how to mend them."
        doubts = [doubt] if (solved.consistency()["cr"] >= 0.1).any() else []
        return {name: float(value) for name, value in solved.priorities.items()}, tables.files, doubts
    elif tables and (path.is_dir() or "sites" in tables):
        remedy = "Add a table 'priorities' (name, priority), or 'nodes' and 'judgments', or give --priorities"
        raise InputError("there are no priorities", remedy, Place(path))
    else:
        table = read_table(path, PRIORITIES, encoding)
    check_unique(table, ["name"], "name")
    check_numbers(table, "priority")
    listed = dict(zip(table.frame["name"], table.frame["priority"].tolist(), strict=True))
    return listed, tables.files if tables else (path,), list(table.notes)


def read_terms(path: Path, encoding: str) -> dict[str, str] | None:
    """Read the table ``terms``, which says what cost term each priority speaks for, if there is one."""
    tables = _tables(path, encoding)
    if not tables or "terms" not in tables:
        return None
    table = tables.read("terms", (Column("name"), Column("term")))
    check_unique(table, ["name"], "name")
    for index, word in enumerate(table.frame["term"]):
        if key(word) not in SPELLINGS:
            raise unknown_name("cost term", word, TERMS, table.place(index, "term"))
    return dict(zip(table.frame["name"], table.frame["term"], strict=True))


def _tables(path: Path, encoding: str) -> TableSet | None:
    return open_tables(path, encoding) if path.is_dir() or is_workbook(path) else None
