"""The columns of each table, and the problem that the tables make together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.tabular.cells import key
from loopcheck.inputs.tabular.tables import Column, Square, Table
from loopcheck.location.stating.checks import (
    check_numbers,
    check_size,
    check_unique,
    folded,
    tier_named,
    words,
)
from loopcheck.location.stating.distances import Geography
from loopcheck.location.stating.parts import FACTORS, SOURCE, Route, Scenario
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.shares import reach, tier_order
from loopcheck.location.stating.sites import read_tiers, with_counts
from loopcheck.location.stating.values import Array

_extra = partial(Column, required=False, lenient=True)
COLUMNS = {
    "sources": (Column("name"), Column("supply", "number"), _extra("product")),
    "sites": (
        Column("name"),
        Column("tier"),
        Column("fixed_cost", "number"),
        Column("unit_cost", "number"),
        Column("capacity", "number", blank=True),
        Column("nuisance", "number", required=False),
        Column("force", required=False),
        _extra("option"),
        _extra("min_throughput", "number"),
        _extra("accepts"),
    ),
    "routes": (
        Column("from"),
        Column("to"),
        Column("share", "number", blank=True),
        Column("rate", "number"),
        Column("single", required=False),
        _extra("max_distance", "number"),
        _extra("product"),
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
    "scenarios": (
        Column("name", aliases=("scenario",)),
        Column("probability", "number"),
        *(Column(name, "number", required=False) for name in FACTORS),
    ),
}
TRUTHS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}


def assemble(tables: dict[str, Table], distances: Table | Square | None, place: Place) -> Problem:
    """Check the tables, each alone and against the others."""
    sources, sites, routes = (tables[name] for name in ("sources", "sites", "routes"))
    for table in (sources, sites, routes):
        if table.frame.empty:
            raise InputError("The table has no rows.", "Add at least one.", table.place())
    check_size(sources.frame["name"].nunique(), len(sites.frame), 0, place)
    names, supply, mix = _supplies(sources)
    tiers = read_tiers(sites, list(mix))
    if "tiers" in tables:
        tiers = with_counts(tiers, tables["tiers"])
    scenarios = _scenarios(tables["scenarios"]) if "scenarios" in tables else ()
    members = {SOURCE: names} | {name: tier.places for name, tier in tiers.items()}
    ends = _ends(routes, list(tiers), list(mix))
    layers = [(len(mix) or 1) if not product else 1 for *_, product in ends]
    pairs = sum(len(members[a]) * len(members[b]) * n for (a, b, _), n in zip(ends, layers, strict=True))
    check_size(0, 0, pairs * (len(scenarios) or 1), place)
    geography = Geography(tables.get("places"), distances, sources, sites, place)
    cells = routes.frame.assign(single=words(routes, "single", TRUTHS)).astype(object).replace({np.nan: None})
    made = [
        Route(
            a,
            b,
            row.share,
            row.rate,
            geography.between(members[a], members[b]),
            row.single,
            row.max_distance,
            product,
        )
        for (a, b, product), row in zip(ends, cells.itertuples(), strict=True)
    ]
    tier_order(list(tiers), made, routes.place())
    problem = Problem(names, supply, tuple(tiers.values()), tuple(made), mix=mix, scenarios=scenarios)
    read = [note for table in tables.values() for note in table.notes]
    if not mix and (sites.frame["accepts"].any() or routes.frame["product"].any()):
        read.append("The sources name no product, so 'accepts' and a route's 'product' have no effect.")
    notes = (*read, *_stays(problem), *_doubts(problem), *dict.fromkeys(geography.notes))
    return replace(problem, places=geography.places, geographic=geography.geographic, notes=notes)


def _supplies(sources: Table) -> tuple[tuple[str, ...], Array, dict[str, Array]]:
    """Return the names, each one's whole supply, and each product's share of it."""
    spelling: dict[str, str] = {}
    frame = sources.frame.assign(
        product=[spelling.setdefault(folded(p), p) for p in sources.frame["product"]]
    )
    check_unique(replace(sources, frame=frame), ["name", *["product"] * any(spelling)], "source")
    check_numbers(sources, "supply")
    (row, names), (column, products) = pd.factorize(frame["name"]), pd.factorize(frame["product"])
    amounts = np.zeros((len(products), len(names)))
    amounts[column, row] = frame["supply"]
    supply = amounts.sum(axis=0)
    parts = np.where(supply > 0, amounts / np.where(supply > 0, supply, 1), 1 / len(products))
    return tuple(names), supply, dict(zip(products, parts, strict=True)) if any(spelling) else {}


def _scenarios(table: Table) -> tuple[Scenario, ...]:
    check_unique(table, ["name"], "scenario")
    check_numbers(
        table, "probability", most=1, remedy="A probability is a fraction from 0 to 1, such as 0.25."
    )
    for column in FACTORS:
        check_numbers(table, column)
    if len(table.frame) and abs((total := table.frame["probability"].sum()) - 1) > 1e-6:
        remedy = "Make them sum to 1. A fraction such as 1/3 may be typed."
        raise InputError(f"The probabilities sum to {total:g}.", remedy, table.place(column="probability"))
    return tuple(Scenario(**row) for row in table.frame.fillna(1.0).to_dict("records"))


def _ends(routes: Table, tiers: list[str], products: Sequence[str]) -> list[tuple[str, str, str]]:
    """Return each route's two tiers, and its product as the sources spell it."""
    check_numbers(routes, "share", most=1, remedy="A share is a fraction from 0 to 1, such as 0.62.")
    check_numbers(routes, "rate")
    check_numbers(routes, "max_distance")
    spelling = {folded(name): name for name in products}
    ends = [
        (
            tier_named(routes, index, "from", [SOURCE, *tiers]),
            tier_named(routes, index, "to", tiers),
            spelling.get(folded(product), product) if products else "",
        )
        for index, product in enumerate(routes.frame["product"])
    ]
    columns = ["from", "to", "product"]
    check_unique(replace(routes, frame=pd.DataFrame(ends, columns=columns)), columns, "route")
    return ends


def _stays(problem: Problem) -> Iterator[str]:
    """Point out material that goes no further."""
    for tier in dict.fromkeys(route.from_tier for route in problem.routes):
        totals: dict[str, float] = {}
        for product in (each for each in problem.products if reach(problem.routes, each, tier)):
            out = [r for r in problem.routes if r.from_tier == tier and r.product in ("", product)]
            total, blank = sum(r.share or 0 for r in out), [r for r in out if r.share is None]
            if blank and total > 1 - 1e-9:
                yield f"The other shares{_of([product])} sum to 1, so the route {blank[0]} carries none."
            elif not blank and total < 1 - 1e-6:
                totals[product] = total
        for total in dict.fromkeys(totals.values()):
            which = _of([product for product in totals if totals[product] == total])
            some = f"The shares{which} that leave '{tier}' sum to {total:g}; the rest stays there."
            yield some if total or not which else f"No share{which} leaves '{tier}', so it stays there."


def _doubts(problem: Problem) -> Iterator[str]:
    """Point out products and sites that may not be what was meant."""
    named = [
        *(r.product for r in problem.routes),
        *(p for t in problem.tiers for each in t.accepts for p in each),
    ]
    for name in dict.fromkeys(each for each in named if each and each not in problem.mix):
        hint = unknown_name("product", name, filter(None, problem.mix)).remedy
        yield f"No source supplies '{name}'. {hint}."
    for one, other in combinations(problem.mix, 2):
        if key(one) == key(other):
            yield f"'{one}' and '{other}' count as two products. If they are one, spell them alike."
    if "" in problem.mix:
        yield "Some sources name no product. Their supply takes only the routes and sites that are for all."
    for each in problem.tiers:
        for at in np.flatnonzero(each.min_throughput > each.capacity):
            yield f"The {each.name} site {each.label(at)} has a min_throughput above its capacity."


def _of(products: Sequence[str]) -> str:
    return f" of {', '.join(name or 'the unnamed product' for name in products)}" if any(products) else ""
