"""A problem from a set of tables, an OR-Library file, or DataFrames."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.tabular.cells import key
from loopcheck.inputs.tabular.tables import Column, Square, Table, open_tables, read_table, table_of
from loopcheck.location.stating.checks import check_numbers, check_size, check_unique, tier_named
from loopcheck.location.stating.distances import Geography, square_from
from loopcheck.location.stating.orlib import is_bare, read_orlib
from loopcheck.location.stating.parts import SOURCE, Route, Tier, tier_order
from loopcheck.location.stating.problem import Problem

COLUMNS = {
    "sources": (Column("name"), Column("supply", "number")),
    "sites": (
        Column("name"),
        Column("tier"),
        Column("fixed_cost", "number"),
        Column("unit_cost", "number"),
        Column("capacity", "number", blank=True),
        Column("nuisance", "number", required=False),
        Column("force", required=False),
    ),
    "routes": (
        Column("from"),
        Column("to"),
        Column("share", "number"),
        Column("rate", "number"),
        Column("single", required=False),
    ),
    "places": (
        Column("name"),
        Column("x", "number", required=False),
        Column("y", "number", required=False),
        Column("lat", "number", required=False, aliases=("latitude",)),
        Column("lon", "number", required=False, aliases=("longitude", "lng", "long")),
    ),
    "tiers": (
        Column("name", aliases=("tier",)),
        Column("least", "number", required=False, aliases=("min", "minimum")),
        Column("most", "number", required=False, aliases=("max", "maximum", "greatest")),
    ),
}
FORCES = {"": "", "free": "", "open": "open", "shut": "shut", "closed": "shut"}
TRUTHS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}


def read_problem(
    path: str | PathLike[str], encoding: str = "utf-8", *, sources: str | PathLike[str] | None = None
) -> Problem:
    """Read a siting problem.

    Parameters
    ----------
    path : path
        A folder of CSV files or a workbook, with the tables ``sources``, ``sites``, ``routes``, ``places`` or
        ``distances``, and perhaps ``tiers``. Any other file is read as an OR-Library ``cap`` file.
    encoding : str
        The encoding of text files.
    sources : path, optional
        A table to read in place of ``sources``, such as the one that the register writes.
    """
    path = Path(path)
    if is_bare(path):
        if sources:
            raise InputError("An OR-Library file has its own sources.", "Leave out --sources.", Place(path))
        return read_orlib(path, encoding)
    found = open_tables(path, encoding)
    wanted = [name for name in COLUMNS if name in found or name in ("sources", "sites", "routes")]
    tables = {"sources": read_table(sources, COLUMNS["sources"], encoding)} if sources else {}
    tables |= {name: found.read(name, COLUMNS[name]) for name in wanted if name not in tables}
    problem = _assemble(tables, found.square("distances") if "distances" in found else None, Place(path))
    return replace(problem, files=(*found.files, *([Path(sources)] if sources else [])))


def build_problem(
    sources: pd.DataFrame,
    sites: pd.DataFrame,
    routes: pd.DataFrame,
    places: pd.DataFrame | None = None,
    distances: pd.DataFrame | None = None,
    tiers: pd.DataFrame | None = None,
) -> Problem:
    """Make a problem from DataFrames that have the columns of the files, with the same checks.

    Parameters
    ----------
    sources : DataFrame
        ``name, supply``.
    sites : DataFrame
        ``name, tier, fixed_cost, unit_cost, capacity`` (NaN if unlimited); optional ``nuisance, force``.
    routes : DataFrame
        ``from, to, share, rate``; optional ``single``.
    places : DataFrame, optional
        ``name, x, y`` or ``name, lat, lon``.
    distances : DataFrame, optional
        Senders as the index and receivers as the columns; NaN is no link. `places` then serve the map only.
    tiers : DataFrame, optional
        ``name, least, most``.
    """
    if isinstance(sites, pd.DataFrame) and "capacity" in sites:
        sites = sites.assign(capacity=sites["capacity"].replace(float("inf"), float("nan")))
    frames = {"sources": sources, "sites": sites, "routes": routes, "places": places, "tiers": tiers}
    tables = {name: table_of(f, COLUMNS[name], name) for name, f in frames.items() if f is not None}
    return _assemble(tables, None if distances is None else square_from(distances), Place())


def _assemble(tables: dict[str, Table], distances: Square | None, place: Place) -> Problem:
    sources, sites, routes = (tables[name] for name in ("sources", "sites", "routes"))
    for table in (sources, sites, routes):
        if table.frame.empty:
            raise InputError("The table has no rows.", "Add at least one.", table.place())
    check_size(len(sources.frame), len(sites.frame), 0, place)
    check_unique(sources, ["name"], "source")
    check_numbers(sources, "supply")
    tiers = _tiers(sites)
    if "tiers" in tables:
        tiers = _with_counts(tiers, tables["tiers"])
    geography = Geography(tables.get("places"), distances, place)
    geography.check(sources, sites)
    members = {SOURCE: tuple(sources.frame["name"])} | {name: tier.sites for name, tier in tiers.items()}
    ends = _ends(routes, list(tiers))
    check_size(0, 0, sum(len(members[a]) * len(members[b]) for a, b in ends), place)
    singles = _words(routes, "single", TRUTHS)
    made = [
        Route(a, b, share, rate, geography.between(members[a], members[b]), single)
        for (a, b), share, rate, single in zip(
            ends, routes.frame["share"], routes.frame["rate"], singles, strict=True
        )
    ]
    tier_order(list(tiers), made, routes.place())
    totals = {a: sum(route.share for route in made if route.from_tier == a) for a, _ in ends}
    notes = [
        f"The shares that leave '{a}' sum to {t:g}; the rest stays there."
        for a, t in totals.items()
        if t < 1 - 1e-6
    ]
    return Problem(
        members[SOURCE],
        sources.frame["supply"].to_numpy(),
        tuple(tiers.values()),
        tuple(made),
        places=geography.places,
        geographic=geography.geographic,
        notes=(*notes, *geography.notes),
    )


def _words(table: Table, column: str, meanings: dict) -> list:
    for index, word in enumerate(table.frame[column]):
        if key(word) not in meanings:
            raise unknown_name(f"value of {column}", word, filter(None, meanings), table.place(index, column))
    return [meanings[key(word)] for word in table.frame[column]]


def _tiers(sites: Table) -> dict[str, Tier]:
    spelling: dict[str, str] = {}
    for index, name in enumerate(sites.frame["tier"]):
        if name.casefold() == SOURCE:
            remedy = "That word means the sources. Give the tier another name."
            raise InputError(f"A tier cannot be called '{name}'.", remedy, sites.place(index, "tier"))
        spelling.setdefault(name.casefold(), name)
    frame = sites.frame.assign(
        tier=[spelling[name.casefold()] for name in sites.frame["tier"]], force=_words(sites, "force", FORCES)
    )
    check_unique(replace(sites, frame=frame), ["tier", "name"], "site")
    for column in ("fixed_cost", "unit_cost", "capacity", "nuisance"):
        check_numbers(sites, column, signed=column == "unit_cost")
    frame = frame.fillna({"capacity": float("inf"), "nuisance": 0.0}).assign(weight=1.0)
    arrays = ["fixed_cost", "unit_cost", "capacity", "nuisance", "weight"]
    return {
        name: Tier(name, tuple(rows["name"]), force=tuple(rows["force"]), **{c: rows[c] for c in arrays})
        for name, rows in frame.groupby("tier", sort=False)
    }


def _with_counts(tiers: dict[str, Tier], counts: Table) -> dict[str, Tier]:
    if counts.frame[["least", "most"]].isna().all(axis=None) and counts.headers.keys() == {"name"}:
        raise InputError(
            "There is no column 'least' or 'most'.", "Add one, or remove the table.", counts.place()
        )
    names = [tier_named(counts, index, "name", list(tiers)) for index in counts.frame.index]
    check_unique(replace(counts, frame=counts.frame.assign(name=names)), ["name"], "tier")
    changed = dict(tiers)
    for index, (name, least, most) in enumerate(
        zip(names, counts.frame["least"], counts.frame["most"], strict=True)
    ):
        try:
            changed[name] = replace(
                tiers[name], least=0 if pd.isna(least) else least, most=None if pd.isna(most) else most
            )
        except InputError as error:
            raise InputError(error.cause, error.remedy, counts.place(index)) from None
    return changed


def _ends(routes: Table, tiers: list[str]) -> list[tuple[str, str]]:
    check_numbers(routes, "share", most=1, remedy="A share is a fraction from 0 to 1, such as 0.62.")
    check_numbers(routes, "rate")
    ends = [
        (tier_named(routes, index, "from", [SOURCE, *tiers]), tier_named(routes, index, "to", tiers))
        for index in routes.frame.index
    ]
    check_unique(replace(routes, frame=pd.DataFrame(ends, columns=["from", "to"])), ["from", "to"], "route")
    return ends
