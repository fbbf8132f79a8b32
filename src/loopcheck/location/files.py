"""A user's own plan, read from a file."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from loopcheck.errors import InputError, unknown_name
from loopcheck.inputs.tables import Column, Table, open_tables, read_table
from loopcheck.location.auditing import FLOW_COLUMNS, Audit, audit
from loopcheck.location.checks import check_numbers, tier_named
from loopcheck.location.parts import SOURCE
from loopcheck.location.problem import Problem

FLOWS = (*map(Column, FLOW_COLUMNS[:4]), Column("amount", "number"))


def audit_file(
    problem: Problem, path: str | PathLike[str], *, tolerance: float = 0.0, encoding: str = "utf-8"
) -> Audit:
    """Audit the plan in a file; see `audit`.

    Parameters
    ----------
    problem : Problem
    path : path
        A table ``from_tier, from, to_tier, to, amount``; or a folder or workbook with that table as ``flows``
        and perhaps ``open`` (``tier, name``).
    tolerance : float
    encoding : str
    """
    path = Path(path)
    tables = open_tables(path, encoding) if path.is_dir() or path.suffix.lower() == ".xlsx" else None
    if tables and ("flows" in tables or path.is_dir()):
        flows = tables.read("flows", FLOWS)
    else:
        flows = read_table(path, FLOWS, encoding)
    if flows.frame.empty:
        raise InputError("The plan has no flows.", "Add a row for each.", flows.place())
    check_numbers(flows, "amount", signed=True)
    tiers = [tier.name for tier in problem.tiers]
    frame = flows.frame.assign(
        from_tier=_tiers(problem, flows, "from_tier", "from", [SOURCE, *tiers]),
        to_tier=_tiers(problem, flows, "to_tier", "to", tiers),
    )
    chosen = None
    if tables and "open" in tables:
        listed = tables.read("open", (Column("tier"), Column("name")))
        named = listed.frame.assign(tier=_tiers(problem, listed, "tier", "name", tiers))
        chosen = {tier: list(rows["name"]) for tier, rows in named.groupby("tier")}
    return audit(problem, frame, chosen, tolerance=tolerance)


def _tiers(problem: Problem, table: Table, tier_column: str, name_column: str, known: list[str]) -> list[str]:
    """Return each row's tier, after checking that it has a member of that name."""
    tiers = [tier_named(table, index, tier_column, known) for index in table.frame.index]
    for index, (tier, name) in enumerate(zip(tiers, table.frame[name_column], strict=True)):
        if name not in problem.members(tier):
            what = SOURCE if tier == SOURCE else f"{tier} site"
            raise unknown_name(what, name, problem.members(tier), table.place(index, name_column))
    return tiers
