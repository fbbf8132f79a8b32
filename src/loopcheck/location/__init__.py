"""Where to put facilities, and what to send where.

`read_problem` or `build_problem` makes a `Problem`; `solve` returns a `Plan` that has passed `audit`;
`frontier` trades cost against nuisance. `centre_of_gravity` and `baumol_wolfe` are the classical methods.

>>> from loopcheck import location
>>> from loopcheck.examples import example
>>> location.solve(location.read_problem(example("locate"))).status
'optimal'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from loopcheck.location.auditing import Audit, audit
    from loopcheck.location.classical import (
        Allocation,
        Centre,
        baumol_wolfe,
        best_allocation,
        centre_of_gravity,
    )
    from loopcheck.location.exporting import export
    from loopcheck.location.figures import (
        plot_costs,
        plot_flows,
        plot_frontier,
        plot_map,
        plot_scenarios,
        plot_use,
    )
    from loopcheck.location.model import SitingModel, load
    from loopcheck.location.parts import Route, Scenario, Tier
    from loopcheck.location.plan import Frontier, Plan, Shortfall
    from loopcheck.location.problem import Problem, score_sites, weigh_costs
    from loopcheck.location.reading import audit_file, build_problem, read_problem
    from loopcheck.location.solver import frontier, least_nuisance, solve

__all__ = [
    "Allocation",
    "Audit",
    "Centre",
    "Frontier",
    "Plan",
    "Problem",
    "Route",
    "Scenario",
    "Shortfall",
    "SitingModel",
    "Tier",
    "audit",
    "audit_file",
    "baumol_wolfe",
    "best_allocation",
    "build_problem",
    "centre_of_gravity",
    "export",
    "frontier",
    "least_nuisance",
    "load",
    "plot_costs",
    "plot_flows",
    "plot_frontier",
    "plot_map",
    "plot_scenarios",
    "plot_use",
    "read_problem",
    "score_sites",
    "solve",
    "weigh_costs",
]
_LIGHTEST_FIRST = "parts classical problem auditing reading plan solver model exporting figures"


def __getattr__(name: str) -> Any:
    """Import CVXPY and Matplotlib only when they are wanted, and not to find out what kind a file is."""
    for module in _LIGHTEST_FIRST.split() if name in __all__ else ():
        found = getattr(import_module(f"{__name__}.{module}"), name, None)
        if found and found.__module__ == f"{__name__}.{module}":
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
