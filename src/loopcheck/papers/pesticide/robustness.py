"""How the choice of sites moves with the map, the costs and next year's waste."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from loopcheck import location, style
from loopcheck.errors import InputError, SolveError
from loopcheck.inputs.documents import Schema, read_document
from loopcheck.location import Plan, Problem
from loopcheck.papers.pesticide.published import TIERS, Printed
from loopcheck.papers.pesticide.siting import GAP
from loopcheck.papers.pesticide.study import Study

Chosen = Mapping[str, Sequence[str]]
BUILT = TIERS[:-1]


def redraw(study: Study, count: int) -> pd.DataFrame:
    """Solve the `count` districts after the study's own. The columns follow those of a siting sweep."""
    if count < 1:
        raise InputError(f"there are {count} districts", "Give 1 or more")
    rows = []
    for seed in range(study.seed + 1, study.seed + 1 + count):
        siting = replace(study, seed=seed).siting
        plan = siting.cheapest
        senders = plan.flows.query("from_tier == 'source'")["from"]
        rows.append(
            {"seed": seed, **{f"open_{tier}": ", ".join(plan.open[tier]) for tier in BUILT}}
            | {"split_sources": senders[senders.duplicated()].nunique(), "cost": plan.cost}
            | {"printed sites' excess": siting.excess}
        )
    return pd.DataFrame(rows)


def _open(results: pd.DataFrame, tier: str) -> pd.Series:
    return results[f"open_{tier}"].str.split(", ").map(frozenset)


def conclusions(results: pd.DataFrame, chosen: Chosen) -> pd.Series:
    """Return the share of `results` in which each feature of the printed plan holds."""
    if results["cost"].isna().any():
        raise SolveError("A point of the sweep has no plan, so its shares would mislead.")
    held = {"No area's waste is split": results["split_sources"] == 0}
    for tier in BUILT:
        count = len(chosen[tier])
        held[f"{count} {tier} {'centres' if count > 1 else 'centre'}"] = (
            _open(results, tier).map(len) == count
        )
    same = {tier: _open(results, tier) == frozenset(chosen[tier]) for tier in BUILT}
    held |= {f"{tier.capitalize()} only at {' '.join(sorted(chosen[tier]))}": same[tier] for tier in BUILT}
    held["All the printed sites"] = pd.DataFrame(same).all(axis=1)
    return pd.DataFrame(held).astype(float).mean()


def frequencies(results: pd.DataFrame, areas: Sequence[str]) -> pd.DataFrame:
    """Return the share of `results` in which each area (column) gets a site of each tier (row)."""
    shares = [
        [np.mean([area in sites for sites in _open(results, tier)]) for area in areas] for tier in BUILT
    ]
    return pd.DataFrame(shares, index=list(BUILT), columns=list(areas))


def plot_conclusions(shares: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw two columns of `conclusions` as pairs of bars."""
    ax = style.axes(ax, size=(5.6, 4.4))
    rows = np.arange(len(shares))
    for name, shift, colour, hatch in zip(
        shares, (-0.2, 0.2), (style.BLUE, style.ORANGE), ("", "//"), strict=True
    ):
        bars = ax.barh(
            rows + shift, 100 * shares[name], 0.38, color=colour, hatch=hatch, ec="white", label=name
        )
        ax.bar_label(bars, fmt="%.0f", padding=3)
    ax.set_yticks(rows, shares.index)
    ax.set(xlim=(0, 106), ylim=(len(rows) - 0.4, -0.6), xlabel="Cases in which it holds (%)")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax


def plot_frequencies(shares: pd.DataFrame, chosen: Chosen, ax: Axes | None = None) -> Axes:
    """Draw `frequencies` as a grid, with a frame round each printed site."""
    ax = style.axes(ax, size=(style.WIDTH, 2))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        ax.text(
            column,
            row,
            f"{100 * share:.0f}",
            ha="center",
            va="center",
            color="white" if share > 0.55 else style.INK,
        )
        if shares.columns[column] in chosen[shares.index[row]]:
            ax.add_patch(Rectangle((column - 0.44, row - 0.44), 0.88, 0.88, fill=False, ec=style.RED, lw=2))
    ax.set_xticks(range(shares.shape[1]), shares.columns)
    ax.set_yticks(range(len(shares)), shares.index)
    ax.set(xlabel="Area", title="Districts in which the site is chosen (%)")
    return ax


def other_maps(printed: Printed, drawn: pd.DataFrame, shares: pd.DataFrame) -> str:
    """Sum up the drawn districts, given how often each area is chosen for each tier."""
    distinct, excess = (
        len(drawn[[f"open_{tier}" for tier in BUILT]].drop_duplicates()),
        drawn["printed sites' excess"],
    )
    facts = (
        (printed.areas["waste"].idxmax(), "the most waste", "recycling"),
        (printed.sites.existing_landfill, "the landfill", "processing"),
    )
    said = [f"The {len(drawn)} districts give {distinct} different sets of sites."] if distinct > 1 else []
    if all(shares.loc[tier, area] > shares.loc[tier].mean() for area, _, tier in facts):
        said.append("Two published facts still make themselves felt.")
    said += [
        f"Area {area} has {has}, and gets a {tier} centre in {shares.loc[tier, area]:.0%} of the districts, "
        f"against {shares.loc[tier].mean():.0%} for the average area."
        for area, has, tier in facts
    ]
    return " ".join(said) + (
        f"\n\nForcing the printed sites open costs between {excess.min():.0%} and {excess.max():.0%} more "
        f"than the best plan, with a median of {excess.median():.0%}. That is the price of using a plan on a "
        "map it was not made for."
    )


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
    def _hedged(self) -> Plan:
        return location.solve(self.problem, gap=GAP)

    @cached_property
    def shared(self) -> Plan:
        """The plan of least expected cost, with the best for each year alone."""
        alone = (location.solve(self.problem.alone(year), gap=GAP) for year in self.problem.scenarios)
        return replace(self._hedged, alone=tuple(alone))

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
        return {
            "spare room": self.limit(self.single) - 1,
            "plants for Table 1": len(self.single.open["processing"]),
            "plants for all years": len(self._hedged.open["processing"]),
            "premium": self.kept(self._hedged, 1).require().cost / self.single.require().cost - 1,
        }


def plot_curves(curves: pd.DataFrame, problem: Problem) -> Axes:
    """Draw each design's cost of a lot against the waste, with a cross where it is full."""
    ax = style.axes(None, size=(style.WIDTH, 3.5))
    for (name, rows), colour in zip(
        curves.groupby("design", sort=False), (style.ORANGE, style.BLUE), strict=True
    ):
        ax.plot(rows["waste"], rows["cost per lot"], color=colour, label=name)
        if rows["fills"].all():
            ax.plot(*rows[["waste", "cost per lot"]].iloc[-1], "X", color=colour, ms=9)
    for year in problem.scenarios:
        ax.axvline(year.supply_factor, color=style.GREY, lw=0.8, ls=":")
    ax.set(xlabel="waste, as a multiple of Table 1", ylabel="cost of a lot (hauls)")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1))
    return ax
