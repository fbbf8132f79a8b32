"""The mixed-integer model, stated once in CVXPY and solved by HiGHS."""

from __future__ import annotations

import time
import warnings
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from loopcheck.errors import SolveError
from loopcheck.location.solving.arrays import Index, Mask, SitingArrays
from loopcheck.location.stating.parts import Array, numbers

FEASIBLE = 2  # HiGHS's primal_solution_status. Without a solution CVXPY still reports zeros.


@dataclass
class Clock:
    """The moment by which the whole solve must end."""

    end: float

    @classmethod
    def after(cls, seconds: float) -> Clock:
        return cls(time.monotonic() + numbers(seconds, 1, "The time limit", unlimited=True).item())

    @property
    def left(self) -> float:
        return max(self.end - time.monotonic(), 0.0)

    def part(self, share: float) -> Clock:
        """Return a clock with a share of the time that is left."""
        return Clock.after(share * self.left)


def fewest(room: Array, volume: float) -> int:
    """Return the least number of sites that can hold `volume`; one more than there are if they cannot."""
    return int(np.searchsorted(np.cumsum([0, *np.sort(room)[::-1]]), volume * (1 - 1e-9)))


def site_rules(net: SitingArrays, columns: Index, v: cp.Expression, y: cp.Expression) -> list[cp.Constraint]:
    """Return capacity, counts and the nuisance cap, for flows `v` on `columns` and open sites `y`."""
    problem, sites = net.problem, net.sites
    head, size = net.links.head[net.link[columns]], net.size[columns]
    load = sp.csr_array((size / sites.room[head], (head, np.arange(len(head)))), (len(sites.room), len(head)))
    rules = [load @ v <= y]
    if problem.max_nuisance is not None:
        nuisance = sites.nuisance[head] * size
        scale = problem.max_nuisance or nuisance[nuisance > 0].min(initial=1.0)
        rules.append(nuisance / scale @ v <= problem.max_nuisance / scale)
    limited = [(number, tier.most) for number, tier in enumerate(problem.tiers) if tier.most is not None]
    if limited:
        numbers, most = np.array(limited).T
        rules.append((sites.tier == numbers[:, None]).astype(float) @ y <= most)
    return rules


def state(net: SitingArrays, columns: Index, v: cp.Expression, y: cp.Expression, ties: Index) -> cp.Problem:
    """Return the model: least cost, such that everything is sent on and only open sites receive.

    Beside the least count, each tier gets two rows that follow from the rest but tighten the relaxation:
    its open sites have room for its volume, and there are enough of them. The ties come last.
    """
    problem, sites = net.problem, net.sites
    rows, floors = [], []
    for number, tier in enumerate(problem.tiers):
        member, volume = sites.tier == number, problem.volumes[tier.name]
        rows += [member * 1.0, member * sites.room / (volume or 1)]
        floors += [max(tier.least, fewest(sites.room[member], volume)), (volume > 0) * (1 - 1e-9)]
    rules = [
        net.balance[:, columns] @ v == net.due,
        *site_rules(net, columns, v, y),
        np.array(rows) @ y >= floors,
    ]
    if len(ties):
        rules.append(net.ties[ties][:, columns] @ v <= y[net.tied[ties]])
    moving = (net.links.price[net.link] * net.size)[columns]
    return cp.Problem(cp.Minimize(moving / net.unit @ v + sites.fixed / net.unit @ y), rules)


def flow_variables(net: SitingArrays, columns: Index) -> tuple[cp.Variable, list[cp.Constraint]]:
    """Return the flows on `columns`, with the rules that keep a single-sourced sender to one link."""
    link = net.link[columns]
    single, from_source = net.links.single[link], net.links.tail[link] < 0
    whole = np.flatnonzero(single & from_source)
    v = cp.Variable(len(link), bounds=[0, 1], integer=(whole,) if len(whole) else False)
    chosen = np.flatnonzero(single & ~from_source)
    if not len(chosen):
        return v, []
    used = cp.Variable(len(chosen), boolean=True)
    duty = np.unique(net.links.duty[link[chosen]], return_inverse=True)[1]
    return v, [
        v[chosen] <= used,
        sp.csr_array((np.ones(len(duty)), (duty, np.arange(len(duty))))) @ used <= 1,
    ]


def run(model: cp.Problem, clock: Clock, **options: Any) -> tuple[bool, float]:
    """Solve; return whether the variables hold a solution, and a lower bound (inf if infeasible)."""
    if not clock.left:
        return False, -np.inf
    try:
        with warnings.catch_warnings(action="ignore"):  # CVXPY calls a time limit "inaccurate"
            data, chain, inverse = model.get_problem_data(cp.HIGHS)  # so that compiling counts as time spent
            raw = chain.solve_via_data(model, data, True, False, {"time_limit": clock.left, **options})
            model.unpack_results(raw, chain, inverse)
    except (cp.SolverError, ValueError) as error:
        raise SolveError(
            "HiGHS failed on this model. Look for numbers that differ hugely in size."
        ) from error
    if model.status in (cp.INFEASIBLE, cp.settings.INFEASIBLE_OR_UNBOUNDED):
        return False, np.inf
    if raw["model_status"] == "kTimeLimit":
        clock.end = time.monotonic()  # HiGHS keeps its own time, and may stop a little early
    info: Any = model.solver_stats.extra_stats
    proven = model.value if model.status == cp.OPTIMAL else -np.inf
    return (
        info.primal_solution_status == FEASIBLE,
        info.mip_dual_bound if model.is_mixed_integer() else proven,
    )


def branch(
    net: SitingArrays, low: Array, high: Array, ties: Mask, start: Array | None, clock: Clock, **options: Any
) -> tuple[tuple[Array, Array] | None, float]:
    """Run branch and bound with the sites held between `low` and `high`, from the open sites `start`.

    Returns the best open sites and amounts on links, if any, and a bound that holds only in these limits.
    """
    columns = np.flatnonzero(net.usable(high))
    if not len(columns):
        return None, np.inf
    v, rules = flow_variables(net, columns)
    y = cp.Variable(len(low), integer=True, bounds=[low, high])
    base = state(net, columns, v, y, np.flatnonzero(ties & (low < high)[net.tied]))
    above, below = cp.Parameter(len(low)), cp.Parameter(len(low))
    model = cp.Problem(base.objective, [*base.constraints, *rules, y >= above, y <= below])
    if start is not None:  # CVXPY can only warm-start a problem from its own last solution
        above.value = below.value = start
        run(model, clock.part(0.5), **options)
    above.value, below.value = low, high
    found, bound = run(model, clock, **options)
    if not found:
        return None, bound
    flows = np.zeros(len(net.link))
    flows[columns] = v.value
    return (np.round(np.asarray(y.value)), net.amounts(flows)), bound
