"""Where to put facilities, and what to send where.

`read_problem` or `build_problem` makes a `Problem`; `solve` returns a `Plan` that has passed `audit`;
`frontier` trades cost against nuisance. `centre_of_gravity` and `baumol_wolfe` are the classical methods.

>>> from loopcheck import location
>>> from loopcheck.examples import example
>>> location.solve(location.read_problem(example("locate"))).status
'optimal'
"""

from loopcheck.location.checking.auditing import Audit, audit
from loopcheck.location.checking.files import audit_file
from loopcheck.location.checking.plan import Frontier, Plan, Shortfall
from loopcheck.location.classical.baumol import Allocation, baumol_wolfe, best_allocation
from loopcheck.location.classical.gravity import Centre, centre_of_gravity
from loopcheck.location.showing.charts import plot_costs, plot_frontier, plot_scenarios, plot_use
from loopcheck.location.showing.diagram import plot_flows
from loopcheck.location.showing.exporting import export
from loopcheck.location.showing.maps import plot_map
from loopcheck.location.solving.solver import solve
from loopcheck.location.solving.tradeoff import frontier, least_nuisance
from loopcheck.location.stating.parts import Route, Scenario, Tier
from loopcheck.location.stating.priorities import score_sites, weigh_costs
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.reading import build_problem, read_problem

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
