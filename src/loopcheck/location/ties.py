"""Which outcomes of a plan differ in another plan of the least cost.

Each outcome is minimised and maximised over all such plans, in two parts:

- Plans with the same whole-number choices (a *design*) are the optimal face of a linear programme. By
  complementary slackness that face is exact: hold each column with a reduced cost, and each row with a price.
- Other designs come from the mixed-integer programme, with its cost held to the least and the known design
  cut off (Balas and Jeroslow, SIAM J. Applied Mathematics 23, 1972). One that is found counts only if the
  outcome differs on its own optimal face, since the tolerance on the cost would buy a small change anywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from loopcheck.errors import SolveError
from loopcheck.location.arrays import flatten
from loopcheck.location.auditing import Audit
from loopcheck.location.highs import TIME_LIMIT, Clock, Program, Status, compile_program, run
from loopcheck.location.milp import SitingProgram, total
from loopcheck.location.parts import Array
from loopcheck.location.relaxation import Relaxation
from loopcheck.location.search import PROVING, fractional, regional
from loopcheck.progress import tell

SAME_COST = 1e-9  # plans tie if their costs differ by less than this share
SAME_VALUE = 1e-7  # the same for an outcome
SPLIT = 1e-3  # the least share of a link that shows a source can be split
DESIGNS = 5  # that may seem to differ, and do not, before the difference is put down to the tolerance
NODES = 200  # of the branch and bound that tries to settle a switch before HiGHS is asked
STRICT = {"mip_feasibility_tolerance": 1e-9, "mip_rel_gap": 1e-10, "mip_abs_gap": 1e-9}


class Ties(Set[str]):
    """The names of the outcomes that are not unique. Each is decided when it is first asked for.

    Raises
    ------
    SolveError
        If a name cannot be decided in the default time limit.
    """

    def __init__(self, plan: Audit, gap: float | None) -> None:
        self._plan, self._outcomes = plan, plan.outcomes
        self._least = gap is not None and gap <= SAME_COST
        self._known = {"cost": False} if self._least and not plan.problem.weighted else {}

    @cached_property
    def _optima(self) -> _Optima:
        return _Optima(self._plan, self._least)

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str) or name not in self._outcomes:
            return False
        if name not in self._known:
            tell(f"Siting: looking for a plan as cheap with another {name}")
            self._known[name] = self._optima.vary(_measure(self._optima, name, self._outcomes[name]))
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._outcomes if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(frozenset(self))

    @classmethod
    def _from_iterable(cls, names: Iterable[str]) -> frozenset[str]:  # type: ignore[override]
        return frozenset(names)


@dataclass(frozen=True)
class _Measure:
    """An outcome. `stated` gives some plans the cost `sign` x outcome; `own` is the plan's value of it."""

    stated: Callable[[Program, int], Program]
    own: float
    margin: float


class _Optima:
    """All the plans of the least cost. `least` says that the plan is proven to be one."""

    def __init__(self, plan: Audit, least: bool) -> None:
        self.model = model = SitingProgram(flatten(plan.problem))
        self.opened = model.net.switches(plan.sites["open"].to_numpy(dtype=float))
        self.clock = Clock.after(TIME_LIMIT)
        size = np.abs(plan.costs.drop(columns=["tier", "total"]).to_numpy()).sum() / model.unit
        self.slack = SAME_COST * (size or 1e4)
        self.plans = self._probed(plan.objective / model.unit + self.slack)
        # With single sourcing the sites do not fix the design, and a plan within a gap may not be the best.
        start = self._held(self.plans, model.switches, self.opened) if least else self.plans
        best = self._solved(start, **PROVING)
        if best is None:
            raise SolveError("Rounding errors spoil the search for ties. Look for numbers far apart in size.")
        self.best, self.budget = best, float(self.plans.cost @ best) + self.slack

    def vary(self, measure: _Measure) -> bool:
        """Say whether some plan of the least cost has another value than the plan's own."""
        self.clock = Clock.after(TIME_LIMIT)
        if any(self._beyond(self._own_face, measure, sign) is not None for sign in (1, -1)):
            return True
        for sign in (1, -1):
            rivals = self._rivals
            for _ in range(DESIGNS):
                found = self._beyond(rivals, measure, sign)
                if rivals is None or found is None:
                    break
                if self._beyond(self._face(found), measure, sign) is not None:
                    return True
                rivals = _without(rivals, found)
        return False

    def _beyond(self, plans: Program | None, measure: _Measure, sign: int) -> Array | None:
        """Return one of `plans` whose outcome is lower than the plan's own, or with -1 higher."""
        if plans is None:
            return None
        stated = measure.stated(plans, sign)
        found = self._solved(stated.divided(np.ones(len(stated.top)), measure.margin * 1e3))
        if found is None or stated.cost @ found >= sign * measure.own - measure.margin:
            return None
        return found[: len(plans.cost)]

    @cached_property
    def terms(self) -> dict[str, Array]:
        """What each column adds to each linear outcome."""
        outcomes = _linear_outcomes(self.model, self.opened)
        return dict(
            zip(outcomes, self.model.terms(cp.hstack(list(outcomes.values()))).toarray(), strict=True)
        )

    @cached_property
    def _own_face(self) -> Program | None:
        return self._face(self.best)

    @cached_property
    def _rivals(self) -> Program | None:
        """The plans of every other design that costs as little, or None if there are none."""
        others = _without(self.plans, self.best)
        found = self._solved(others, objective_bound=self.budget + self.slack, **PROVING)
        if found is None or others.cost @ found > self.budget:
            return None
        return others.with_rows(sp.csr_array(others.cost[None]), np.array([self.budget]))

    def _face(self, columns: Array) -> Program | None:
        """Return the cheapest plans of this design, or None if they cost more than the least."""
        whole = np.flatnonzero(self.plans.whole)
        plans = self._held(self.plans, whole, np.round(columns[whole]))
        plans = replace(plans, whole=np.zeros_like(plans.whole))
        highs = plans.load(primal_feasibility_tolerance=1e-9, dual_feasibility_tolerance=1e-9)
        highs.run()
        if highs.getModelStatus() != Status.kOptimal or highs.getObjectiveValue() > self.budget:
            return None
        solution = highs.getSolution()
        priced = np.flatnonzero(np.abs(solution.col_dual) > self.slack)
        bottom = np.where(np.abs(solution.row_dual) > self.slack, plans.top, plans.bottom)
        return replace(self._held(plans, priced, np.array(solution.col_value)[priced]), bottom=bottom)

    def _probed(self, budget: float) -> Program:
        """Return the programme, with each switch held that no plan within `budget` turns the other way."""
        model, (low, high) = self.model, self.model.net.limits()
        relaxation, stake = regional(model) or Relaxation(model), model.net.switches(model.net.sites.fixed)

        def ruled_out() -> bool:
            """Branch and bound between `low` and `high`, depth first."""
            nodes = [(low, high)]
            for _ in range(NODES):
                floor, ceiling = nodes.pop()
                relaxed = relaxation.solve(floor, ceiling, self.clock, budget)
                if relaxed.bound < budget:
                    if relaxed.open is None or not len(split := fractional(relaxed.open)):
                        return False
                    doubt = (stake + 1e-9) * np.minimum(relaxed.open, 1 - relaxed.open)
                    at = np.arange(len(low)) == split[np.argmax(doubt[split])]
                    nodes += [(floor, np.where(at, 0, ceiling)), (np.where(at, 1, floor), ceiling)]
                if not nodes:
                    return True
            return False

        for switch in np.argsort(-stake, kind="stable"):
            if low[switch] < high[switch]:
                low[switch] = high[switch] = 1 - self.opened[switch]
                low[switch], high[switch] = (self.opened[switch],) * 2 if ruled_out() else (0, 1)
        held = np.flatnonzero(low == high)
        return self._held(model.program, held, low[held])

    @staticmethod
    def _held(plans: Program, columns: np.ndarray, values: Array) -> Program:
        low, high = plans.low.copy(), plans.high.copy()
        low[columns] = high[columns] = values
        return replace(plans, low=low, high=high)

    def _solved(self, plans: Program, **options: float) -> Array | None:
        found, _ = run(plans, self.clock, None, **STRICT, **options)
        if not self.clock.left:
            raise SolveError("The time ran out before it was known whether another plan costs as little.")
        return found


def _without(plans: Program, columns: Array) -> Program:
    """Cut off the design of `columns`: at least one whole column must differ from it."""
    ones = plans.whole & (columns > 0.5)
    return plans.with_rows(sp.csr_array([2.0 * ones - plans.whole]), np.array([ones.sum() - 1.0]))


def _measure(optima: _Optima, name: str, own: float | str) -> _Measure:
    model = optima.model
    if name == "split_sources":
        return _Measure(partial(_with_splits, model), float(own), 0.5)
    terms = optima.terms[name]

    def stated(plans: Program, sign: int) -> Program:
        return replace(plans, cost=sign * terms)

    if isinstance(own, str):  # the open sites of a tier
        return _Measure(stated, float(terms[model.switches] @ optima.opened), 0.5)
    sizes = np.abs(terms[terms != 0])
    floor = sizes.min() if len(sizes) else 1.0
    return _Measure(stated, own, SAME_VALUE * max(abs(own), float(np.abs(terms) @ optima.best), floor))


def _linear_outcomes(model: SitingProgram, opened: Array) -> dict[str, cp.Expression]:
    """State the outcomes in true money. A tier's open sites become a sum that only they make least."""
    net, stated, problem = model.net, model.stated, model.net.problem
    is_open, scenario = stated.variables[0][net.switch], net.layers.scenario[net.links.layer]
    fixed_cost = np.concatenate([tier.fixed_cost for tier in problem.tiers])
    unit_cost = np.concatenate([tier.unit_cost for tier in problem.tiers])
    fixed = np.array([each.fixed_factor for each in problem.futures]) * (fixed_cost @ is_open)
    operating = cp.multiply([each.operating_factor for each in problem.futures], unit_cost @ stated.load)
    transport = total(cp.multiply(net.links.freight, stated.flow), scenario, len(net.chance))
    cost = fixed + operating + transport
    found = {
        "cost": net.chance @ cost,
        "nuisance": stated.nuisance,
        "fixed_cost": net.chance @ fixed,
        "operating_cost": net.chance @ operating,
        "transport_cost": net.chance @ transport,
    }
    for number, tier in enumerate(problem.tiers):
        own = 1.0 * (net.sites.tier == number)
        found[f"count_{tier.name}"] = own @ is_open
        found[f"open_{tier.name}"] = (own * (1 - 2 * opened[net.switch])) @ is_open
    return found | {f"cost_{each.name}": cost[at] for at, each in enumerate(problem.scenarios)}


def _with_splits(model: SitingProgram, plans: Program, sign: int) -> Program:
    """Return `plans` with the cost `sign` x the number of sources that send to two sites of one tier."""
    net, links = model.net, model.net.links
    own = np.flatnonzero((links.tail < 0) & (plans.high[model.flows] > 0))
    if not len(own):
        return replace(plans, cost=0 * plans.cost)
    ends = np.column_stack([links.sender[own], links.layer[own], net.places.tier[links.head[own]]])
    groups, group = np.unique(ends, axis=0, return_inverse=True)
    used, several = cp.Variable(len(own), boolean=True), cp.Variable(len(groups), boolean=True)
    split = cp.Variable(len(net.problem.sources), boolean=True)
    part, count = model.stated.variables[1][own], total(used, group, len(groups))
    if sign > 0:
        rules = [part <= used, count <= 1 + cp.multiply(np.bincount(group), several)]
        rules.append(several <= split[groups[:, 0]])
    else:
        rules = [
            SPLIT * used <= part,
            2 * several <= count,
            split <= total(several, groups[:, 0], split.size),
        ]
    variables = (*model.stated.variables, used, several, split)
    more = compile_program(sign * cp.sum(split), {str(at): r for at, r in enumerate(rules)}, variables)[0]
    extra = slice(len(plans.cost), None)
    wider = plans.with_slack(sp.csr_array((len(plans.top), len(more.cost[extra]))), more.cost[extra])
    return replace(wider, whole=np.r_[plans.whole, more.whole[extra]]).with_rows(more.matrix, more.top)
