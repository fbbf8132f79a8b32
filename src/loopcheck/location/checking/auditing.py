"""Check any plan against a problem. This reads the problem itself, and shares no code with the solver."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from loopcheck.interface import BROKEN, HOLDS, Outcomes
from loopcheck.location.checking import conditions
from loopcheck.location.checking.flows import as_frame, inflows, matched, open_sites
from loopcheck.location.stating.parts import SOURCE, TERMS, Site, scaled
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import numbers

SOMETIMES = {"flows": ("product", "scenario"), "sites": ("option",)}


def records(name: str, frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table for JSON, with null for what is blank or unlimited, or does not apply."""
    frame = frame.assign(**{column: "" for column in SOMETIMES.get(name, ()) if column not in frame})
    known = frame.notna() & (frame != np.inf) & (frame != "")
    return frame.astype(object).where(known, None).to_dict("records")


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What a plan costs, and how far it is from meeting each condition.

    Attributes
    ----------
    problem : Problem
    open : dict of str to tuple of str
        The open sites of each tier.
    flows : DataFrame
        ``from_tier, from, to_tier, to, amount``, and any ``product`` and ``scenario``.
    conditions : DataFrame
        ``condition, where, value, relation, limit, miss, met``.
    sites : DataFrame
        ``tier, name, open, inflow, capacity, use, nuisance`` for every candidate, and any ``option``. With
        scenarios, `inflow` is expected and `use` is that of the fullest.
    costs : DataFrame
        ``tier, fixed, operating, transport, total``. Transport counts for the tier that receives.
    objective : float
        The cost as weighted by priorities; without any, the cost.
    tolerance : float
        The amount by which a balance or capacity was allowed to miss.
    scenarios : DataFrame
        ``scenario, probability, cost, objective, nuisance``. All other figures are expected values.
    links : DataFrame
        The `flows`, each with its ``distance``.
    """

    problem: Problem
    open: dict[str, tuple[str, ...]]
    flows: pd.DataFrame
    conditions: pd.DataFrame
    sites: pd.DataFrame
    costs: pd.DataFrame
    objective: float
    tolerance: float = 0.0
    scenarios: pd.DataFrame = field(default_factory=pd.DataFrame)
    links: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def chosen(self) -> dict[str, tuple[tuple[str, str], ...]]:
        """The open sites of each tier as (name, option) pairs, which `audit` and ``with_sites`` take."""
        rows = self.sites[self.sites["open"]]
        listed = list(zip(rows["tier"], rows["name"], rows.get("option", [""] * len(rows)), strict=True))
        return {tier: tuple((name, option) for t, name, option in listed if t == tier) for tier in self.open}

    @property
    def labels(self) -> dict[str, str]:
        """The open sites of each tier in words, with their options."""
        return {
            t: ", ".join(name + (o and f" ({o})") for name, o in sites) for t, sites in self.chosen.items()
        }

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
        split = collected.duplicated(
            list(collected.columns.intersection(["from", "to_tier", *SOMETIMES["flows"]]))
        )
        return {
            "cost": self.cost,
            "nuisance": self.nuisance,
            **{f"{term}_cost": float(self.costs[term].sum()) for term in TERMS},
            "split_sources": int(collected[split]["from"].nunique()),
            **{f"count_{tier}": len(names) for tier, names in self.open.items()},
            **{f"open_{tier}": names for tier, names in self.labels.items()},
            **{f"cost_{row.scenario}": row.cost for row in self.scenarios.itertuples()},
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the costs, and the conditions that are not met."""
        each = {"scenarios": self.scenarios.copy()} if len(self.scenarios) else {}
        return {"costs": self.costs.copy(), **each, "conditions not met": self.failures}

    def to_frame(self) -> pd.DataFrame:
        """Return `conditions`."""
        return self.conditions.copy()

    def to_dict(self) -> dict[str, Any]:
        """Return what ``loopcheck locate --audit --json`` prints."""
        figures = {
            n: getattr(self, n) for n in ("status", "ok", "cost", "nuisance", "objective", "tolerance")
        }
        chosen = {tier: list(names) for tier, names in self.open.items()}
        frames = {name: getattr(self, name) for name in ("costs", "conditions", "scenarios")} | {
            "flows": self.links
        }
        frames["sites"] = self.sites[self.sites["open"]].drop(columns="open")
        tables = {name: records(name, frame) for name, frame in frames.items()}
        return {**figures, "open": chosen, **tables, "notes": list(self.notes)}

    def summary(self) -> str:
        """Return the finding in a sentence."""
        count = len(self.conditions)
        found = f"meets all {count}" if self.ok else f"fails {len(self.failures)} of {count}"
        expected = " in expectation" * (len(self.scenarios) > 1)
        return f"The plan costs {self.cost:,.2f}{expected} and {found} conditions."

    headline = summary

    def __repr__(self) -> str:
        return self.summary() + ("" if self.ok else "\n" + self.failures.to_string(index=False, max_rows=20))


def audit(
    problem: Problem,
    flows: pd.DataFrame,
    open: Mapping[str, Iterable[Site]] | None = None,
    *,
    tolerance: float = 0.0,
) -> Audit:
    """Cost a plan, and list each condition with how far the plan is from meeting it.

    Parameters
    ----------
    problem : Problem
    flows : DataFrame
        ``from_tier, from, to_tier, to, amount``; the sources' tier is ``"source"``. Repeated rows add up.
        Also ``product`` and ``scenario``, if the problem has several.
    open : mapping of str to list of str, optional
        The open sites of each tier. By default, those that receive anything or are forced open.
        Give (name, option) to name an option; a name alone gets the cheapest that suits its inflow.
    tolerance : float
        The amount by which a balance or capacity may miss, for rounded flows. One part in a million of the
        limit is always allowed.
    """
    rows, (slack,), futures = matched(problem, flows), numbers(tolerance, 1, "tolerance"), problem.futures
    inflow, chance = inflows(problem, rows), np.array([each.probability for each in futures])
    is_open, names = open_sites(problem, inflow, open), [each.name for each in futures]
    found = [*conditions.of_links(rows), *conditions.of_shares(problem, rows, inflow)]
    moved = {tier: np.zeros(len(futures)) for tier in inflow}
    for flow in rows:
        if flow.route and not np.isnan(flow.distance):
            moved[flow.to_tier][names.index(flow.scenario)] += flow.route.rate * flow.distance * flow.amount

    factors = np.array([[getattr(each, f"{term}_factor") for each in futures] for term in TERMS])
    sites: list[tuple] = []
    costs, (cost, objective, nuisance) = [], np.zeros((3, len(futures)))
    for t in problem.tiers:
        on = is_open[t.name]
        found += conditions.of_tier(problem, t, inflow[t.name], on)
        order = np.lexsort((~on, t.place))  # a place's inflow goes to its open site, or else to its first
        loads = np.zeros((len(on), len(futures)))
        loads[order[np.unique(t.place[order], return_index=True)[1]]] = inflow[t.name].sum(axis=2)
        true, weighted = (
            factors * np.broadcast_arrays(w * t.fixed_cost @ on, w * t.unit_cost @ loads, moved[t.name])
            for w in (1, t.weight)
        )
        cost += true.sum(axis=0)
        objective += np.array(problem.weights) @ weighted
        nuisance += t.nuisance @ loads
        costs.append((t.name, *(true @ chance), true.sum(axis=0) @ chance))
        room = np.column_stack([scaled(t.capacity, each.capacity_factor) for each in futures])
        use = np.fmax.reduce(loads / np.where(np.isfinite(room) & (room > 0), room, np.nan), axis=1)
        amounts = loads @ chance
        sites += zip(
            [t.name] * len(on),
            t.sites,
            on,
            amounts,
            t.capacity,
            use,
            t.nuisance * amounts,
            t.option,
            strict=True,
        )
    if problem.max_nuisance is not None:
        found.append(("nuisance cap", "all sites", nuisance @ chance, "<=", problem.max_nuisance))

    table = pd.DataFrame(
        sites, columns=["tier", "name", "open", "inflow", "capacity", "use", "nuisance", "option"]
    )
    if any(options := table.pop("option")):
        table.insert(2, "option", options)
    each = {
        "scenario": names,
        "probability": chance,
        "cost": cost,
        "objective": objective,
        "nuisance": nuisance,
    }
    links = as_frame(problem, rows)
    return Audit(
        problem,
        {t.name: tuple(dict.fromkeys(compress(t.sites, is_open[t.name]))) for t in problem.tiers},
        links.drop(columns="distance"),
        conditions.judged(problem, found, slack),
        table,
        pd.DataFrame(costs, columns=["tier", *TERMS, "total"]),
        float(objective @ chance),
        float(slack),
        pd.DataFrame(each).head(len(problem.scenarios)),
        links,
    )
