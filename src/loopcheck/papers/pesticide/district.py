"""The assumed district: a map, costs and capacities drawn by the rule in `assumed/district.yml`."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from random import Random

import pandas as pd

from loopcheck.errors import InputError
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.papers.pesticide.printed import SENDERS, TIERS, Printed

GAP = 1e-7  # tight enough that every machine finds the same plan


class _Ranges(Schema):
    fixed_cost: tuple[float, float]
    unit_cost: tuple[float, float]
    capacity: tuple[float, float] | None = None


class Rule(Schema):
    """How a district is drawn; `assumed/district.yml` explains each field."""

    columns: int
    rows: int
    middle: float
    rates: dict[str, float]
    candidates: dict[str, _Ranges]
    landfill_unit_cost: float
    residents: float


def read_rule(folder: Path) -> Rule:
    """Read the rule from the folder of assumed inputs."""
    return read_document(folder / "district.yml", Rule).data


def seeded(seed: int) -> Callable[[], float]:
    """Return a source of numbers between 0 and 1. Python promises this same sequence in every version."""
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"the seed is {seed!r}", "Give a whole number, 0 or more")
    return Random(seed).random


def _places(names: list[str], side: float, rule: Rule, draw: Callable[[], float]) -> pd.DataFrame:
    cells = sorted(range(rule.rows * rule.columns), key=lambda _: draw())
    rows = []
    for name, cell in zip(names, cells, strict=True):
        row, column = divmod(cell, rule.columns)
        x = (column + 0.5 + rule.middle * (draw() - 0.5)) * side / rule.columns
        y = (row + 0.5 + rule.middle * (draw() - 0.5)) * side / rule.rows
        rows.append((name, round(x, 3), round(y, 3)))
    return pd.DataFrame(rows, columns=["name", "x", "y"])


def _sites(printed: Printed, side: float, rule: Rule, draw: Callable[[], float]) -> pd.DataFrame:
    def between(ends: tuple[float, float] | None, scale: float, digits: int) -> float:
        return round(scale * (ends[0] + (ends[1] - ends[0]) * draw()), digits) if ends else math.nan

    total = float(printed.areas["waste"].sum())
    rows = [
        (
            area,
            tier,
            between(ranges.fixed_cost, total * side, 1),
            between(ranges.unit_cost, 1, 4),
            between(ranges.capacity, total, 0),
            population / rule.residents if tier == "processing" else 0.0,
        )
        for tier, ranges in rule.candidates.items()
        for area, population in printed.areas["population"].items()
    ]
    rows.append((printed.sites.existing_landfill, "landfill", 0.0, rule.landfill_unit_cost, math.nan, 0.0))
    return pd.DataFrame(rows, columns=["name", "tier", "fixed_cost", "unit_cost", "capacity", "nuisance"])


def draw_district(printed: Printed, rule: Rule, seed: int) -> dict[str, pd.DataFrame]:
    """Return the four tables that `loopcheck locate` reads, for the district with this seed."""
    draw, side = seeded(seed), math.sqrt(printed.areas["km2"].sum())
    recovered = round(printed.recovered_share, 3)
    shares = (1.0, 1.0, recovered, round(1 - recovered, 3))
    routes = [
        (SENDERS[tier], tier, share, rule.rates[tier]) for tier, share in zip(TIERS, shares, strict=True)
    ]
    return {
        "sources": pd.DataFrame({"name": printed.areas.index, "supply": printed.areas["waste"].to_numpy()}),
        "places": _places(list(printed.areas.index), side, rule, draw),
        "sites": _sites(printed, side, rule, draw),
        "routes": pd.DataFrame(routes, columns=["from", "to", "share", "rate"]),
    }
