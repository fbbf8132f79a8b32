"""Our illustration: sites that must serve years with more or less waste than Table 1."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from loopcheck import location, style
from loopcheck.errors import InputError
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.location import Plan, Problem
from loopcheck.papers.pesticide.district import GAP
from loopcheck.papers.pesticide.study import Study

DESIGNS = ("designed for Table 1", "designed for all years")


class _Year(Schema):
    step: float
    probability: float


class _Years(Schema):
    swing: float
    years: dict[str, _Year]


@dataclass(frozen=True)
class Futures:
    """A district under the years of `assumed/futures.yml`. A `swing` replaces that file's."""

    study: Study
    swing: float | None = None

    @cached_property
    def problem(self) -> Problem:
        """The problem in which one set of sites serves every year."""
        rule = read_document(self.study.assumed / "futures.yml", _Years).data
        swing = rule.swing if self.swing is None else self.swing
        if not 0 <= swing < 1:
            raise InputError(f"the swing is {swing:g}", "Give a share from 0 to below 1")
        years = (
            location.Scenario(name, year.probability, supply_factor=1 + swing * year.step)
            for name, year in rule.years.items()
        )
        return replace(self.study.problem, scenarios=tuple(years))

    @property
    def single(self) -> Plan:
        """The best plan for Table 1."""
        return self.study.siting.cheapest

    @cached_property
    def shared(self) -> Plan:
        """The plan of least expected cost, with the best for each year alone."""
        plan = location.solve(self.problem, gap=GAP)
        alone = (location.solve(self.problem.alone(year), gap=GAP) for year in self.problem.scenarios)
        return replace(plan, alone=tuple(alone))

    def limit(self, plan: Plan) -> float:
        """Return the greatest multiple of Table 1 that a plan's sites hold. Every place has every link."""
        room, volumes = plan.sites.groupby("tier")["capacity"].sum(), self.study.problem.volumes
        return float(min(room[tier] / volumes[tier] for tier in room.index))

    def kept(self, plan: Plan, factor: float) -> Plan:
        """Solve the flows for a plan's sites, with this multiple of Table 1."""
        problem = self.study.problem.with_sites(plan.open, only=True)
        return location.solve(problem.with_parameters(supply_factor=factor), gap=GAP)

    def curves(self, points: int = 12) -> pd.DataFrame:
        """Return the cost of a lot under each design, from little waste up to what the design can hold."""
        factors = [year.supply_factor for year in self.problem.scenarios]
        start, end, total = 0.9 * min(factors), 1.1 * max(factors), self.problem.supply.sum()
        rows = [
            (name, factor, self.kept(plan, factor).require().cost / (factor * total), self.limit(plan) <= end)
            for name, plan in zip(DESIGNS, (self.single, self.shared), strict=True)
            for factor in np.linspace(start, min(self.limit(plan), end), points)
        ]
        return pd.DataFrame(rows, columns=["design", "waste", "cost per lot", "fills"])

    def summary(self) -> dict[str, float]:
        """Return the spare room of the plan for Table 1, and what being ready for every year adds to it."""
        shared = location.solve(self.problem, gap=GAP)
        return {
            "spare room": self.limit(self.single) - 1,
            "plants for Table 1": len(self.single.open["processing"]),
            "plants for all years": len(shared.open["processing"]),
            "premium": self.kept(shared, 1).require().cost / self.single.require().cost - 1,
        }


def plot_curves(curves: pd.DataFrame, problem: Problem) -> Axes:
    """Draw each design's cost of a lot against the waste, with a cross where it is full."""
    ax = style.axes(None, size=(6.4, 3.8))
    for (name, rows), colour in zip(
        curves.groupby("design", sort=False), (style.ORANGE, style.BLUE), strict=True
    ):
        ax.plot(rows["waste"], rows["cost per lot"], color=colour, label=name)
        if rows["fills"].all():
            ax.plot(*rows[["waste", "cost per lot"]].iloc[-1], "X", color=colour, ms=9)
    for year in problem.scenarios:
        ax.axvline(year.supply_factor, color=style.GREY, lw=0.8, ls=":")
    ax.set(xlabel="waste, as a multiple of Table 1", ylabel="cost of a lot (hauls)")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    return ax
