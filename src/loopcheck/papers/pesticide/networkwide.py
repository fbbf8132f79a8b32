"""Equations 15 and 16 as printed, with the least repairs that let a solver read them.

The constraints hold for totals over the whole network, not site by site.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np
import pandas as pd

from loopcheck.errors import SolveError
from loopcheck.location import Problem
from loopcheck.papers.pesticide.printed import SENDERS, TIERS

REPAIRS = (
    (
        r"$\sum_a \sum_b X_{ab} = m_a$",
        r"$\sum_b X_{ab} = m_a$ for each $a$",
        "The left side has no $a$ left.",
    ),
    ("$X > 0$", r"$X \ge 0$", "With a strict bound there is no cheapest plan."),
    ("$Y_d$ has no range", r"$Y_d \in \{0, 1\}$", "Otherwise the cost falls without limit."),
    ("$Y_2$ in the nuisance", "$Y_c$, summed over $b$ too", "Equation 15 has $Y_c$, and $b$ is left free."),
    (r"$\sum_{c \in K}$", r"$\sum_{c \in C}$", "Processing centres are the set $C$."),
)
# A processor's own area is 0 km away, so redistribution sites can tie. This much for each lot and each
# step down the list settles it. Those flows meet the others only in a total, so nothing else moves.
_TIE_BREAK = 1e-4


@dataclass(frozen=True, eq=False)
class Answer:
    """The optimum of equations 15 and 16.

    `cost` is the economic cost, and `nuisance` is what equation 13 counts: that of open plants only.
    """

    open: dict[str, tuple[str, ...]]
    flows: pd.DataFrame
    cost: float
    nuisance: float

    @property
    def to_closed(self) -> pd.Series:
        """The amount that each tier receives at sites that were never built."""
        closed = [to not in self.open[tier] for tier, to in self.flows[["to_tier", "to"]].to_numpy()]
        return (self.flows["amount"] * closed).groupby(self.flows["to_tier"], sort=False).sum()


def repairs() -> pd.DataFrame:
    """Return the changes without which equations 15 and 16 cannot be solved."""
    return pd.DataFrame(REPAIRS, columns=["printed", "read as", "why"])


def _flows(problem: Problem, amounts: dict[str, np.ndarray]) -> pd.DataFrame:
    rows = [
        (SENDERS[tier], problem.members(SENDERS[tier])[i], tier, problem.members(tier)[j], x[i, j])
        for tier, x in amounts.items()
        for j, i in np.argwhere(x.T > 1e-4)
    ]
    return pd.DataFrame(rows, columns=["from_tier", "from", "to_tier", "to", "amount"])


def solve_networkwide(problem: Problem) -> Answer:
    """Minimise equation 15 subject to equation 16, on the data of a four-tier problem."""
    routes = {name: problem.route(SENDERS[name], name) for name in TIERS}
    tiers = {name: problem.tier(name) for name in TIERS}
    x = {name: cp.Variable(routes[name].distance.shape, nonneg=True) for name in TIERS}
    y = {name: cp.Variable(len(tiers[name].sites), boolean=True) for name in TIERS[:-1]}
    total = {name: cp.sum(x[name]) for name in TIERS}
    inflow = {name: cp.sum(x[name], axis=0) for name in TIERS}

    cost: Any = sum(tiers[name].fixed_cost @ y[name] for name in y) + sum(
        cp.sum(cp.multiply(routes[name].rate * routes[name].distance, x[name]))
        + tiers[name].unit_cost @ inflow[name]
        for name in TIERS
    )
    counted = cp.Variable(y["processing"].size, nonneg=True)  # inflow x Y_c, exactly, at the minimum
    nuisance = tiers["processing"].nuisance @ counted
    constraints = [
        cp.sum(x["recycling"], axis=1) == problem.supply,
        total["recycling"] == total["processing"],
        *(total[name] == routes[name].share * total["processing"] for name in TIERS[2:]),
        *(total[name] <= tiers[name].capacity @ y[name] for name in TIERS[:2]),
        counted >= inflow["processing"] - problem.supply.sum() * (1 - y["processing"]),
    ]
    if problem.max_nuisance is not None:
        constraints.append(nuisance <= problem.max_nuisance)
    tie_break = _TIE_BREAK * np.arange(y["redistribution"].size) @ inflow["redistribution"]
    model = cp.Problem(cp.Minimize(cost + nuisance + tie_break), constraints)
    model.solve(solver=cp.HIGHS, mip_rel_gap=0)
    if model.status != cp.OPTIMAL:
        raise SolveError(f"Equations 15 and 16 have no solution here: the solver says {model.status}.")

    opened = {
        name: tuple(np.array(tiers[name].sites)[np.asarray(y[name].value) > 0.5].tolist()) for name in y
    }
    flows = _flows(problem, {name: np.asarray(x[name].value) for name in TIERS})
    return Answer(
        opened | {"landfill": tiers["landfill"].sites}, flows, float(cost.value), float(nuisance.value)
    )
