"""A problem from a set of tables, an OR-Library file, or DataFrames."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.tables import Square, Table, open_tables, read_table, table_of
from loopcheck.location.stating.assembling import COLUMNS, assemble
from loopcheck.location.stating.distances import LISTED, square_from
from loopcheck.location.stating.orlib import is_bare, read_orlib
from loopcheck.location.stating.problem import Problem

STEERING = ("priorities", "terms", "nodes", "judgments", "supermatrix")  # read only with priorities


def read_problem(
    path: str | PathLike[str],
    encoding: str = "utf-8",
    *,
    sources: str | PathLike[str] | None = None,
    layout: str | None = None,
) -> Problem:
    """Read a siting problem.

    Parameters
    ----------
    path : path
        A folder of CSV files or a workbook, with the tables ``sources``, ``sites``, ``routes``, ``places`` or
        ``distances``, and perhaps ``tiers`` and ``scenarios``. Any other file is read as an OR-Library or
        Holmberg file.
    encoding : str
        The encoding of text files.
    sources : path, optional
        A table to read in place of ``sources``, such as the one that the register writes.
    layout : {"cap", "holmberg"}, optional
        The layout of such a file. By default its line breaks tell.
    """
    path = Path(path)
    if is_bare(path):
        if sources:
            raise InputError("An OR-Library file has its own sources.", "Leave out --sources.", Place(path))
        return read_orlib(path, encoding, layout)
    if layout:
        raise InputError("--layout is for an OR-Library or Holmberg file.", "Leave it out.", Place(path))
    found = open_tables(path, encoding)
    beside = [Path(sources).stem] if sources and Path(sources).parent.resolve() == path.resolve() else []
    notes = list(found.unread(*COLUMNS, "distances", *beside, *(name for name in STEERING if name in found)))
    wanted = [name for name in COLUMNS if name in found or name in ("sources", "sites", "routes")]
    if "scenarios" in wanted and not found.has_columns("scenarios", COLUMNS["scenarios"]):
        wanted.remove("scenarios")
        notes.append("The table 'scenarios' was not read: it needs the columns name and probability.")
    tables = {"sources": read_table(sources, COLUMNS["sources"], encoding)} if sources else {}
    tables |= {name: found.read(name, COLUMNS[name]) for name in wanted if name not in tables}
    distances: Table | Square | None = None
    if "distances" in found:
        listed = found.has_columns("distances", LISTED[:2])
        distances = found.read("distances", LISTED) if listed else found.square("distances")
    problem = assemble(tables, distances, Place(path))
    files = (*found.files, *([Path(sources)] if sources else []))
    return replace(problem, files=files, notes=(*notes, *problem.notes))


def build_problem(
    sources: pd.DataFrame,
    sites: pd.DataFrame,
    routes: pd.DataFrame,
    places: pd.DataFrame | None = None,
    distances: pd.DataFrame | None = None,
    tiers: pd.DataFrame | None = None,
    scenarios: pd.DataFrame | None = None,
) -> Problem:
    """Make a problem from DataFrames that have the columns of the files, with the same checks.

    Parameters
    ----------
    sources : DataFrame
        ``name, supply``; optional ``product``.
    sites : DataFrame
        ``name, tier, fixed_cost, unit_cost, capacity`` (NaN if unlimited); optional ``nuisance, force,
        option, min_throughput, accepts``.
    routes : DataFrame
        ``from, to, share, rate`` (a NaN share is chosen); optional ``single, max_distance, product``.
    places : DataFrame, optional
        ``name, x, y`` or ``name, lat, lon``.
    distances : DataFrame, optional
        Senders as the index and receivers as the columns; NaN is no link. Or a list ``from, to, distance``.
        `places` then serve the map only.
    tiers : DataFrame, optional
        ``name, least, most``.
    scenarios : DataFrame, optional
        ``name, probability``, and any of the ``_factor`` parameters.
    """
    if isinstance(sites, pd.DataFrame) and "capacity" in sites:
        sites = sites.assign(capacity=sites["capacity"].replace(float("inf"), float("nan")))
    frames = {"sources": sources, "sites": sites, "routes": routes, "places": places, "tiers": tiers}
    frames["scenarios"] = scenarios
    tables = {name: table_of(f, COLUMNS[name], name) for name, f in frames.items() if f is not None}
    if distances is not None and {"from", "to"} <= set(distances):
        return assemble(tables, table_of(distances, LISTED, "distances"), Place())
    return assemble(tables, None if distances is None else square_from(distances), Place())
