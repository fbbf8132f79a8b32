"""What we assume, by the rules in `assumed/`: a district, a register, and judgments with their ranking."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from loopcheck import anp, recovery
from loopcheck.errors import InputError
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.papers.pesticide.published import SENDERS, TIERS, Factors, Printed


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


def draw_district(printed: Printed, folder: Path, seed: int) -> dict[str, pd.DataFrame]:
    """Return the four tables that `loopcheck locate` reads, for the district with this seed."""
    rule = read_document(folder / "district.yml", Rule).data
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


class _RegisterRule(Schema):
    farmers_per_area: int
    dealers: int
    bought: tuple[int, int]
    most_lost: float
    planted: int


def draw_register(folder: Path, areas: Sequence[str], seed: int) -> dict[str, pd.DataFrame]:
    """Return the tables `purchases`, `returns` and `stock` that `loopcheck recovery` reads."""
    rule, draw = read_document(folder / "register.yml", _RegisterRule).data, seeded(seed)
    least, most = rule.bought
    rows = []
    for number, area in enumerate(sorted(list(areas) * rule.farmers_per_area), 1):
        dealer = f"Dealer {1 + int(draw() * rule.dealers)}"
        bought = least + int(draw() * (most - least + 1))
        lost = round(bought * rule.most_lost * draw() ** 3)
        rows.append((f"Farmer {number:02}", area, dealer, bought, bought - lost))
    records = pd.DataFrame(rows, columns=["farmer", "area", "dealer", "quantity", "returned"])
    purchases = records.drop(columns="returned")
    returns = records[["farmer"]].assign(quantity=records["returned"])
    stock = purchases.groupby("dealer", as_index=False)["quantity"].sum()
    returns.loc[len(returns) - 1, "quantity"] = purchases["quantity"].iloc[-1] + rule.planted
    stock.loc[0, "quantity"] -= rule.planted
    return {"purchases": purchases, "returns": returns, "stock": stock}


def hidden_farmers(result: recovery.Assessment) -> str:
    """Say how many of those who fall short an area's average would hide."""
    if not len(result.under):
        return "In this sample, no farmer falls short."
    if hidden := result.areas.query("not under")["farmers_under"].sum():
        return (
            f"Judging areas instead of farmers would miss {hidden} of the {len(result.under)} who fall "
            "short: a careful neighbour makes up the difference. That is why the register keeps names."
        )
    return "In this sample, no farmer who falls short is hidden by a good average for their area."


SAATY = (*(1 / value for value in range(9, 1, -1)), *map(float, range(1, 10)))


class Influences(Schema):
    """The grade of each factor's drivers, and the judgment that each gap between grades stands for."""

    scale: list[int]
    drivers: dict[str, dict[str, int]]


def read_influences(folder: Path) -> Influences:
    """Read the grades from the folder of assumed inputs."""
    return read_document(folder / "influences.yml", Influences).data


def _pairs(criterion: str, grades: Mapping[str, int], scale: list[int]) -> Iterator[tuple]:
    if len(grades) == 1:
        yield criterion, next(iter(grades)), None, None
    for a, b in combinations(sorted(grades, key=lambda name: -grades[name]), 2):
        yield criterion, a, b, scale[grades[a] - grades[b]]


def judge(influences: Influences, cluster_of: Mapping[str, str]) -> pd.DataFrame:
    """Return the `judgments` table that `loopcheck anp` reads: factors first, then clusters."""
    rows: list[tuple] = []
    highest: dict[str, dict[str, int]] = {cluster: {} for cluster in cluster_of.values()}
    for factor, drivers in influences.drivers.items():
        own = highest[cluster_of[factor]]
        for cluster in highest:
            if grades := {name: grade for name, grade in drivers.items() if cluster_of[name] == cluster}:
                rows += _pairs(factor, grades, influences.scale)
                own[cluster] = max(own.get(cluster, 0), *grades.values())
    for cluster, grades in highest.items():
        rows += _pairs(cluster, grades, influences.scale)
    return pd.DataFrame(rows, columns=["with_respect_to", "a", "b", "value"])


def waver(judgments: pd.DataFrame, steps: int, draw: Callable[[], float]) -> pd.DataFrame:
    """Move every judgment at random by up to `steps` places along the scale 1/9, ..., 1, ..., 9."""

    def moved(value: float) -> float:
        place = SAATY.index(value) + int(draw() * (2 * steps + 1)) - steps
        return SAATY[min(max(place, 0), len(SAATY) - 1)]

    return judgments.assign(value=judgments["value"].map(moved, na_action="ignore"))


def regrade(influences: Influences, draw: Callable[[], float]) -> Influences:
    """Keep what drives what, and draw every grade afresh."""
    drivers = {
        factor: {name: 1 + int(draw() * len(influences.scale)) for name in grades}
        for factor, grades in influences.drivers.items()
    }
    return influences.model_copy(update={"drivers": drivers})


@dataclass(frozen=True)
class Ranking:
    """The analytic network of section 2.3.1, filled with assumed judgments."""

    factors: Factors
    influences: Influences
    random_index: str

    @cached_property
    def judgments(self) -> pd.DataFrame:
        """Every assumed comparison."""
        return judge(self.influences, self.factors.cluster_of)

    def weigh(self, judgments: pd.DataFrame) -> anp.Priorities:
        """Return the limit priorities for these judgments."""
        return anp.solve(anp.network(self.factors.clusters, judgments), random_index=self.random_index)

    @cached_property
    def result(self) -> anp.Priorities:
        """The limit priorities for the assumed judgments."""
        return self.weigh(self.judgments)

    @property
    def column_sums(self) -> pd.Series:
        """The column sums of equation 2's product, before any rescaling."""
        home = list(self.factors.cluster_of.values())
        return (self.result.unweighted * self.result.cluster_weights.loc[home, home].to_numpy()).sum()

    @property
    def fully_linked(self) -> Ranking:
        """The same ranking with every factor driving every other, slightly where we assumed no link."""
        drivers = {
            factor: {name: grades.get(name, 1) for name in self.factors.cluster_of if name != factor}
            for factor, grades in self.influences.drivers.items()
        }
        return replace(self, influences=self.influences.model_copy(update={"drivers": drivers}))

    def panels(self, count: int, steps: int, seed: int) -> pd.DataFrame:
        """Return one row of weights for each of `count` simulated panels of either kind.

        A "wavering" panel moves each judgment by up to `steps` places. A "regraded" one draws new grades.
        """
        if count < 1 or steps < 0:
            raise InputError(
                f"{count} panels with {steps} steps", "Give 1 or more panels and 0 or more steps"
            )
        draw, clusters = seeded(seed), self.factors.cluster_of
        tables = [("wavering", waver(self.judgments, steps, draw)) for _ in range(count)]
        tables += [("regraded", judge(regrade(self.influences, draw), clusters)) for _ in range(count)]
        weights = [self.weigh(table).priorities for _, table in tables]
        return pd.DataFrame(weights, index=pd.Index([kind for kind, _ in tables], name="panel"))

    def large_on_top(self, weights: pd.DataFrame) -> pd.Series:
        """Count, in each row, how many of the eight factors called large are among the eight largest."""
        large = self.factors.called_large
        return (weights.round(10).rank(axis=1, ascending=False, method="min")[large] <= len(large)).sum(
            axis=1
        )


def spread(weights: pd.DataFrame) -> pd.DataFrame:
    """Return the 5th, 50th and 95th percentile of each factor's weight for each kind of panel."""
    long = weights.reset_index().melt("panel", var_name="factor")
    ends = long.groupby(["panel", "factor"], sort=False)["value"].quantile(np.array([0.05, 0.5, 0.95]))
    return ends.unstack().set_axis(["low", "median", "high"], axis=1).reset_index()
