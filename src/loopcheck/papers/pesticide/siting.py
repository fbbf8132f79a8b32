"""The four-tier model in one assumed district: solved freely, with the printed sites, and under a cap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from loopcheck import location
from loopcheck.errors import InputError
from loopcheck.location import Plan, Problem
from loopcheck.papers.pesticide.district import GAP
from loopcheck.papers.pesticide.networkwide import Answer, solve_networkwide
from loopcheck.papers.pesticide.printed import TIERS

_MARGIN = 1e-9  # keeps a cap at the least nuisance from being infeasible by rounding


@dataclass(frozen=True)
class Siting:
    """A district's problem, the sites that the paper chose, and where the cap lies."""

    problem: Problem
    chosen: Mapping[str, Sequence[str]]
    strictness: float

    @cached_property
    def cheapest(self) -> Plan:
        """The best plan with no cap."""
        return location.solve(self.problem, gap=GAP)

    @cached_property
    def forced(self) -> Plan:
        """The best flows with exactly the printed sites open, and no cap."""
        return location.solve(self.problem.with_sites(self.chosen, only=True), gap=GAP)

    @property
    def excess(self) -> float:
        """How much more the printed sites cost than the cheapest plan, as a share."""
        return self.forced.require().cost / self.cheapest.require().cost - 1

    @cached_property
    def least_nuisance(self) -> float:
        """The least nuisance of any plan."""
        return location.least_nuisance(self.problem)

    def cap(self, strictness: float) -> float:
        """Return the cap M that lies this far from the cheapest plan's nuisance to the least possible."""
        if not 0 <= strictness <= 1:
            raise InputError(f"the strictness is {strictness:g}", "Give a number from 0 to 1")
        loosest = self.cheapest.require().nuisance
        return (loosest + strictness * (self.least_nuisance - loosest)) * (1 + _MARGIN)

    @cached_property
    def capped_problem(self) -> Problem:
        """The problem with its cap."""
        return self.problem.with_parameters(max_nuisance=self.cap(self.strictness))

    @cached_property
    def capped(self) -> Plan:
        """The best plan under the cap."""
        return location.solve(self.capped_problem, gap=GAP)

    @cached_property
    def networkwide(self) -> Answer:
        """The optimum of equations 15 and 16 as printed, under the same cap."""
        return solve_networkwide(self.capped_problem)

    @cached_property
    def networkwide_audit(self) -> location.Audit:
        """That optimum, held to the conditions of a network that could be built."""
        return location.audit(self.capped_problem, self.networkwide.flows, self.networkwide.open)


def compare(plans: Mapping[str, Plan]) -> pd.DataFrame:
    """Return one row for each plan: its sites, cost and nuisance."""
    rows = [
        {"plan": name, **{tier: " ".join(plan.open[tier]) for tier in TIERS[:-1]}}
        | {"cost": plan.cost, "nuisance": plan.nuisance}
        for name, plan in plans.items()
    ]
    return pd.DataFrame(rows)


def by_site(flows: pd.DataFrame) -> pd.DataFrame:
    """Return flows in the order of tier, site and sender."""
    order = flows.assign(step=flows["to_tier"].map(TIERS.index)).sort_values(["step", "to", "from"])
    return order.drop(columns="step").reset_index(drop=True)
