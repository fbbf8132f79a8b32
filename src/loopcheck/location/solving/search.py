"""The search: a first plan, a tight bound, branching on that bound, and HiGHS's own search for the rest."""

from __future__ import annotations

from typing import Any

import numpy as np

from loopcheck.location.solving.arrays import flatten
from loopcheck.location.solving.heuristics import ROUGH, assign, complete, dive, swap
from loopcheck.location.solving.highs import Clock
from loopcheck.location.solving.model import SitingProgram
from loopcheck.location.solving.relaxation import Relaxation, Relaxed
from loopcheck.location.solving.state import WHOLE, Search
from loopcheck.location.solving.tracing import Tracing
from loopcheck.location.solving.tree import Tree, settle

REGIONS, REGIONAL_COLUMNS = 12, 25_000
TRACED_LINKS = 6000  # with fewer, the linear programme with regions is quicker
TRACED_CELLS = 30_000_000  # sources x links between sites
# HiGHS's own heuristics take most of its time, and seldom beat a plan that it is started from.
PROVING: dict[str, Any] = {
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_allow_restart": False,
}


def searched(model: SitingProgram, gap: float, clock: Clock) -> Search:
    """Search until the gap is closed, the problem is proven infeasible, or the time is up."""
    search = Search(model, gap, clock)
    traceable = _traceable(model)
    root = _first_plan(search, search.loose if traceable else search.tied)
    tracing = _tracing(search) if traceable else None
    if not tracing and not search.done:
        root = _tightened(search)
    if not search.done:
        Tree(search, tracing, clock.part((0.8 if tracing else 0.5) if search.single else 1)).grow(root)
        assign(search, gap)
    if not search.done:
        settle(search, _root(search, search.tight))
    if not search.done:
        finish(search, clock, **({} if search.best is None else PROVING))
    return search


def finish(search: Search, clock: Clock, **options: Any) -> None:
    """Hand what is unsettled to HiGHS's branch and bound."""
    search.lift(search.by_highs(search.low, search.high, clock, mip_rel_gap=search.gap, **options))


def _root(search: Search, relaxation: Relaxation, clock: Clock | None = None) -> Relaxed:
    root = search.solve(relaxation, search.low, search.high, search.cutoff, clock)
    search.lift(root.bound)
    return root


def _first_plan(search: Search, relaxation: Relaxation) -> Relaxed:
    """Get a plan before the time can run out, and return the relaxation's solution."""
    root = _root(search, relaxation, search.clock.part(0.5))
    if root.open is None and not search.done:
        complete(search, relaxation.latest > WHOLE, relaxation.latest)
        assign(search, ROUGH)
        root = _root(search, relaxation)
    dive(search, relaxation, root, (search.low, search.high))
    assign(search, ROUGH)
    if search.best is None and not search.done:
        finish(search, search.clock.part(0.5), mip_max_improving_sols=1)
    return root


def _tightened(search: Search) -> Relaxed:
    """Split the relaxation by region, better the plan by it, and return its solution."""
    net, root = search.net, _root(search, search.tied)
    upper = int((net.links.tail >= 0).sum())
    if upper and (regions := min(REGIONS, REGIONAL_COLUMNS // upper)) > 1 and not search.done:
        search.tight = Relaxation(SitingProgram(flatten(net.problem, regions, net.tilt), search.model.unit))
        dive(search, search.tight, root := _root(search, search.tight), (search.low, search.high))
    if root.open is not None:
        swap(search, root.open, search.clock.part(0.4), np.inf)
    return root


def _traceable(model: SitingProgram) -> bool:
    """Whether tracing may pay. With one tier it adds nothing to the ties."""
    net = model.net
    cells = sum(
        duty.rows.size * sum(route.distance.shape[1] for route in duty.routes)
        for duty in net.duties
        if duty.tails is not None
    )
    return len(net.links.head) >= TRACED_LINKS and 0 < cells * len(net.problem.sources) <= TRACED_CELLS


def _tracing(search: Search) -> Tracing | None:
    """Return the traced bound. Its steps are scaled by the part of a unit's cost that choices can move."""
    if search.best is None or search.done:
        return None
    model, net = search.model, search.net
    amounts = (search.best * model.size)[model.flows] * net.layers.probability[net.links.layer]
    handling = net.sites.price[net.places.first[net.links.head], net.layers.scenario[net.links.layer]]
    moved = amounts @ (net.links.price - handling) + model.cost[model.switches] @ search.best[model.switches]
    supply = (net.layers.supply * net.layers.probability).sum()
    return Tracing(model, moved / supply) if moved > 0 and supply > 0 else None
