"""The three simpler siting models of section 2.3.2, set in the assumed district."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import sympy

from loopcheck import location
from loopcheck.inputs.compiling import compiled
from loopcheck.papers.pesticide.district import GAP
from loopcheck.papers.pesticide.printed import Printed

DEPOTS = 4
STORAGE_FACTORS = (0.5, 1, 2, 4, 8)
_UNDERFOOT = 1e-12  # km; stands in for a distance of 0 in a denominator


@dataclass(frozen=True)
class SimpleModels:
    """Equations 5 to 9 on the map and costs of a four-tier problem."""

    printed: Printed
    problem: location.Problem

    @property
    def points(self) -> np.ndarray:
        """The coordinates of the areas, in km."""
        return np.array([self.problem.places[name] for name in self.problem.sources])

    @cached_property
    def centre(self) -> location.Centre:
        """The point with the least transport cost: equation 5."""
        return location.centre_of_gravity(self.points, self.problem.supply)

    def haul(self, point: np.ndarray) -> float:
        """Return the cost of carrying all the waste to one point."""
        return float(self.problem.supply @ np.hypot(*(self.points - point).T))

    def gravity_step(self, distance: sympy.Expr) -> np.ndarray:
        """Apply equations 6 and 7 once at the optimum, with this formula for the distance."""
        names = sympy.symbols("X Y x_i y_i x_0 y_0")
        lengths = compiled(names, distance)(*self.centre.point, *self.points.T, 0.0, 0.0)
        pull = self.problem.supply / np.maximum(lengths, _UNDERFOOT)
        return np.asarray(pull @ self.points / pull.sum())

    @property
    def depots(self) -> list[int]:
        """The candidate depots for Baumol-Wolfe: the areas with the most waste."""
        return sorted(np.argsort(-self.problem.supply)[:DEPOTS].tolist())

    @property
    def transport(self) -> np.ndarray:
        """The cost of taking one lot from each area to each candidate depot."""
        route = self.problem.route("source", "recycling")
        return route.rate * route.distance[:, self.depots]

    @property
    def storage(self) -> np.ndarray:
        """Each depot's u, set so that u√s is its fixed and operating cost at an equal share of the waste."""
        tier, share = self.problem.tier("recycling"), self.problem.supply.sum() / DEPOTS
        return np.asarray((tier.fixed_cost + tier.unit_cost * share)[self.depots] / np.sqrt(share))

    @cached_property
    def shortfalls(self) -> pd.DataFrame:
        """The heuristic against the true optimum, as storage gets dearer."""
        rows = []
        for factor in STORAGE_FACTORS:
            case = self.problem.supply, self.transport, factor * self.storage
            found, best = location.baumol_wolfe(*case), location.best_allocation(*case)
            excess = round(100 * (found.cost / best.cost - 1), 9) + 0.0
            rows.append(
                (f"× {factor:g}", self._names(found), found.cost, self._names(best), best.cost, excess)
            )
        columns = [
            "storage cost",
            "heuristic's depots",
            "its cost",
            "best depots",
            "least cost",
            "excess (%)",
        ]
        return pd.DataFrame(rows, columns=columns)

    def _names(self, allocation: location.Allocation) -> str:
        return " ".join(self.problem.sources[self.depots[each]] for each in sorted(set(allocation.depot)))

    @cached_property
    def two_stage(self) -> location.Problem:
        """Equation 9: free depots between the areas and two destinations, the printed market and landfill."""
        problem, chosen = self.problem, self.printed.sites.chosen
        ends = ("redistribution", "landfill")
        sites = [(name, "depot") for name in problem.sources] + [(chosen[end][0], end) for end in ends]
        onward = [problem.route("processing", end) for end in ends]
        routes = [("source", "depot", 1.0, problem.route("source", "recycling").rate)]
        routes += [("depot", route.to_tier, route.share or 0.0, route.rate) for route in onward]
        return location.build_problem(
            sources=pd.DataFrame({"name": problem.sources, "supply": problem.supply}),
            sites=pd.DataFrame(sites, columns=["name", "tier"]).assign(
                fixed_cost=0, unit_cost=0, capacity=np.nan
            ),
            routes=pd.DataFrame(routes, columns=["from", "to", "share", "rate"]),
            places=pd.DataFrame(self.points, columns=["x", "y"]).assign(name=problem.sources),
        )

    @cached_property
    def two_stage_costs(self) -> pd.DataFrame:
        """Equation 9 for one to four depots: the linear model, and the product form tried on every choice."""
        problem, rows = self.two_stage, []
        first, *onward = problem.routes
        beyond = [(route.share or 0.0) * route.rate * route.distance[:, 0] for route in onward]
        through = first.rate * first.distance + np.sum(beyond, axis=0)
        depots = np.arange(len(problem.sources))
        for count in range(1, DEPOTS + 1):
            plan = location.solve(problem.with_tier("depot", most=count), gap=GAP)
            choices = [np.isin(depots, chosen) for chosen in combinations(depots, count)]
            linked = min(problem.supply @ (through * y)[:, y].min(axis=1) for y in choices)
            unlinked = min(problem.supply @ (through * y).min(axis=1) for y in choices)
            rows.append((count, " ".join(plan.open["depot"]), plan.cost, linked, unlinked))
        columns = ["depots", "at", "linear model", "product, open depots only", "product, as printed"]
        return pd.DataFrame(rows, columns=columns)
