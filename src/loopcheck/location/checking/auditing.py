"""Check any plan against a problem. This reads the problem itself, and shares no code with the solver."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.errors import InputError, unknown_name
from loopcheck.interface import BROKEN, HOLDS, Outcomes
from loopcheck.location.stating.parts import SOURCE, TERMS, numbers
from loopcheck.location.stating.problem import Problem

FLOW_COLUMNS = ["from_tier", "from", "to_tier", "to", "amount"]
RELATIVE = 1e-6
COUNTED = ("single source", "forced open", "forced shut", "least count", "greatest count")

Flow = tuple[str, str, str, str, float]
Condition = tuple[str, str, float, str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What a plan costs, and how far it is from meeting each condition.

    Attributes
    ----------
    problem : Problem
    open : dict of str to tuple of str
        The open sites of each tier.
    flows : DataFrame
        ``from_tier, from, to_tier, to, amount``.
    conditions : DataFrame
        ``condition, where, value, relation, limit, miss, met``.
    sites : DataFrame
        ``tier, name, open, inflow, capacity, use, nuisance`` for every candidate.
    costs : DataFrame
        ``tier, fixed, operating, transport, total``. Transport counts for the tier that receives.
    objective : float
        The cost as weighted by priorities; without any, the cost.
    tolerance : float
        The amount by which a balance or capacity was allowed to miss.
    """

    problem: Problem
    open: dict[str, tuple[str, ...]]
    flows: pd.DataFrame
    conditions: pd.DataFrame
    sites: pd.DataFrame
    costs: pd.DataFrame
    objective: float
    tolerance: float = 0.0

    @property
    def ok(self) -> bool:
        """Whether every condition is met."""
        return bool(self.conditions["met"].all())

    @property
    def failures(self) -> pd.DataFrame:
        """The conditions that are not met."""
        return self.conditions[~self.conditions["met"]].drop(columns="met").reset_index(drop=True)

    @property
    def cost(self) -> float:
        """Fixed, operating and transport cost together."""
        return float(self.costs["total"].sum())

    @property
    def nuisance(self) -> float:
        """Nuisance x inflow, summed over the sites."""
        return float(self.sites["nuisance"].sum())

    @property
    def status(self) -> str:
        """``"holds"`` or ``"broken"``."""
        return HOLDS if self.ok else BROKEN

    @property
    def failure(self) -> str | None:
        """The summary, if a condition is not met."""
        return None if self.ok else self.summary()

    @property
    def notes(self) -> tuple[str, ...]:
        """How the input was understood."""
        return self.problem.notes

    @property
    def outcomes(self) -> Outcomes:
        """The costs, the nuisance and the open sites, as in a sweep's row."""
        collected = self.flows[self.flows["from_tier"] == SOURCE]
        return {
            "cost": self.cost,
            "nuisance": self.nuisance,
            **{f"{term}_cost": float(self.costs[term].sum()) for term in TERMS},
            "split_sources": int(collected[collected.duplicated(["from", "to_tier"])]["from"].nunique()),
            **{f"count_{tier}": len(names) for tier, names in self.open.items()},
            **{f"open_{tier}": ", ".join(names) for tier, names in self.open.items()},
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the costs, and the conditions that are not met."""
        return {"costs": self.costs.copy(), "conditions not met": self.failures}

    def to_frame(self) -> pd.DataFrame:
        """Return `conditions`."""
        return self.conditions.copy()

    def to_dict(self) -> dict[str, Any]:
        """Return what ``loopcheck locate --audit --json`` prints."""
        figures = {
            n: getattr(self, n) for n in ("status", "ok", "cost", "nuisance", "objective", "tolerance")
        }
        chosen = {tier: list(names) for tier, names in self.open.items()}
        tables = {name: getattr(self, name).to_dict("records") for name in ("flows", "costs", "conditions")}
        return {**figures, "open": chosen, **tables, "notes": list(self.notes)}

    def summary(self) -> str:
        """Return the finding in a sentence."""
        count = len(self.conditions)
        found = f"meets all {count}" if self.ok else f"fails {len(self.failures)} of {count}"
        return f"The plan costs {self.cost:,.2f} and {found} conditions."

    headline = summary

    def __repr__(self) -> str:
        return self.summary() + ("" if self.ok else "\n" + self.failures.to_string(index=False, max_rows=20))


def audit(
    problem: Problem,
    flows: pd.DataFrame,
    open: Mapping[str, Iterable[str]] | None = None,
    *,
    tolerance: float = 0.0,
) -> Audit:
    """Cost a plan, and list each condition with how far the plan is from meeting it.

    Parameters
    ----------
    problem : Problem
    flows : DataFrame
        ``from_tier, from, to_tier, to, amount``; the sources' tier is ``"source"``. Repeated rows add up.
    open : mapping of str to list of str, optional
        The open sites of each tier. By default, those that receive anything or are forced open.
    tolerance : float
        The amount by which a balance or capacity may miss, for rounded flows. One part in a million of the
        limit is always allowed.
    """
    rows = _rows(problem, flows)
    (slack,) = numbers(tolerance, 1, "tolerance")
    inflow = {tier.name: np.zeros(len(tier.sites)) for tier in problem.tiers}
    number = {t: {name: i for i, name in enumerate(problem.members(t))} for t in (SOURCE, *inflow)}
    routes = {(route.from_tier, route.to_tier): route for route in problem.routes}
    transport, found = dict.fromkeys(inflow, 0.0), []
    for from_tier, sender, to_tier, receiver, amount in rows:
        i, j, route = number[from_tier][sender], number[to_tier][receiver], routes.get((from_tier, to_tier))
        inflow[to_tier][j] += amount
        where = f"{from_tier} {sender} -> {to_tier} {receiver}"
        if amount < 0:
            found.append(("not negative", where, amount, ">=", 0.0))
        if route is None or np.isnan(route.distance[i, j]):
            found.append(("no link", where, amount, "=", 0.0))
        else:
            transport[to_tier] += route.rate * route.distance[i, j] * amount

    is_open = {t.name: (inflow[t.name] > 0) | t.forced("open") for t in problem.tiers}
    if open is not None:
        is_open = {name: np.zeros(len(amounts), dtype=bool) for name, amounts in inflow.items()}
        for name, chosen in open.items():
            indices = [problem.tier(name).index(s) for s in ([chosen] if isinstance(chosen, str) else chosen)]
            is_open[problem.tier(name).name][indices] = True
    found += [*_balances(problem, rows, inflow), *_limits(problem, inflow, is_open)]

    sites: list[tuple] = []
    costs, objective = [], 0.0
    for t in problem.tiers:
        amounts, chosen = inflow[t.name], is_open[t.name]
        use = amounts / np.where(np.isfinite(t.capacity) & (t.capacity > 0), t.capacity, np.nan)
        sites += zip(
            [t.name] * len(use), t.sites, chosen, amounts, t.capacity, use, t.nuisance * amounts, strict=True
        )
        terms = (t.fixed_cost @ chosen, t.unit_cost @ amounts, transport[t.name])
        costs.append((t.name, *terms, sum(terms)))
        weighted = (t.weight * t.fixed_cost @ chosen, t.weight * t.unit_cost @ amounts, transport[t.name])
        objective += float(np.dot(problem.weights, np.array(weighted)))
    return Audit(
        problem,
        {
            t.name: tuple(s for s, on in zip(t.sites, is_open[t.name], strict=True) if on)
            for t in problem.tiers
        },
        pd.DataFrame(rows, columns=FLOW_COLUMNS).astype({"amount": float}),
        _judged(problem, found, slack),
        pd.DataFrame(sites, columns=["tier", "name", "open", "inflow", "capacity", "use", "nuisance"]),
        pd.DataFrame(costs, columns=["tier", *TERMS, "total"]),
        objective,
        float(slack),
    )


def _rows(problem: Problem, flows: pd.DataFrame) -> list[Flow]:
    for column in FLOW_COLUMNS:
        if column not in flows:
            raise InputError(f"The flows have no column '{column}'.", f"They need {', '.join(FLOW_COLUMNS)}.")
    amounts = numbers(flows["amount"], len(flows), "An amount", signed=True)
    sources = set(problem.sources)
    totals: dict[tuple[str, str, str, str], float] = defaultdict(float)
    for from_tier, sender, to_tier, receiver, amount in zip(
        *(map(str, flows[c]) for c in FLOW_COLUMNS[:4]), amounts, strict=True
    ):
        if from_tier != SOURCE:
            problem.tier(from_tier).index(sender)
        elif sender not in sources:
            raise unknown_name("source", sender, problem.sources)
        problem.tier(to_tier).index(receiver)
        totals[from_tier, sender, to_tier, receiver] += float(amount)
    return [(*ends, amount) for ends, amount in totals.items() if amount]


def _balances(problem: Problem, rows: list[Flow], inflow: Mapping[str, np.ndarray]) -> Iterator[Condition]:
    sent = defaultdict(list)
    for from_tier, sender, to_tier, _, amount in rows:
        sent[from_tier, sender, to_tier].append(amount)
    for route in problem.routes:
        a, b = route.from_tier, route.to_tier
        for name, received in zip(
            problem.members(a), problem.supply if a == SOURCE else inflow[a], strict=True
        ):
            parts, where = sent[a, name, b], f"{a} {name} -> {b}"
            yield "supply" if a == SOURCE else "balance", where, sum(parts), "=", route.share * received
            if route.single:
                yield "single source", where, len(parts), "<=", 1


def _limits(
    problem: Problem, inflow: Mapping[str, np.ndarray], is_open: Mapping[str, np.ndarray]
) -> Iterator[Condition]:
    for tier in problem.tiers:
        chosen = is_open[tier.name]
        for name, amount, on, capacity, force in zip(
            tier.sites, inflow[tier.name], chosen, tier.capacity, tier.force, strict=True
        ):
            where = f"{tier.name} {name}"
            if not on:
                yield "closed site", where, amount, "<=", 0
            elif np.isfinite(capacity):
                yield "capacity", where, amount, "<=", capacity
            if force:
                yield f"forced {force}", where, on, "=", force == "open"
        if tier.least:
            yield "least count", tier.name, chosen.sum(), ">=", tier.least
        if tier.most is not None:
            yield "greatest count", tier.name, chosen.sum(), "<=", tier.most
    if problem.max_nuisance is not None:
        total = sum(tier.nuisance @ inflow[tier.name] for tier in problem.tiers)
        yield "nuisance cap", "all sites", total, "<=", problem.max_nuisance


def _judged(problem: Problem, found: list[Condition], slack: float) -> pd.DataFrame:
    allowed = dict.fromkeys(COUNTED, 0.0) | {
        "nuisance cap": slack * max(t.nuisance.max() for t in problem.tiers)
    }
    rows = []
    for condition, where, value, relation, limit in found:
        over = float(value) - float(limit)
        miss = max({"=": abs(over), "<=": over, ">=": -over}[relation], 0.0)
        met = miss <= allowed.get(condition, slack) + RELATIVE * abs(limit)
        rows.append((condition, where, float(value), relation, float(limit), miss, bool(met)))
    return pd.DataFrame(rows, columns=["condition", "where", "value", "relation", "limit", "miss", "met"])
