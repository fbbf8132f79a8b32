"""What ``loopcheck locate`` was asked and what it found, in a form that its report can take up again."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from loopcheck.errors import SolveError
from loopcheck.location.checking.auditing import FLOW_COLUMNS, Audit, audit
from loopcheck.location.checking.files import read_terms
from loopcheck.location.checking.plan import Plan, Shortfall
from loopcheck.location.solving.model import Clock
from loopcheck.location.solving.solver import GAP, TIME_LIMIT, solve
from loopcheck.location.solving.tradeoff import Frontier, check_points, frontier
from loopcheck.location.stating.priorities import score_sites, weigh_costs
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.reading import read_problem


@dataclass(frozen=True)
class Request:
    """The command's options, in JSON's types."""

    path: str
    encoding: str = "utf-8"
    sources: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    open: Sequence[Sequence[str]] = ()
    shut: Sequence[Sequence[str]] = ()
    priorities: Mapping[str, float] = field(default_factory=dict)
    weigh: bool = False
    score: Sequence[str] = ()
    strength: float = 1.0
    gap: float = GAP
    time_limit: float = TIME_LIMIT
    points: int | None = None

    def problem(self) -> Problem:
        """Return the problem with every option applied."""
        problem = read_problem(self.path, self.encoding, sources=self.sources).with_parameters(
            self.parameters
        )
        problem = problem.with_sites(_by_tier(self.open), _by_tier(self.shut))
        if self.weigh:
            problem = weigh_costs(problem, self.priorities, read_terms(Path(self.path), self.encoding))
        for tier in self.score:
            problem = score_sites(problem, self.priorities, tier, self.strength)
        return problem

    def answer(self) -> tuple[Plan, Frontier | None]:
        """Solve, and trace the frontier if asked, within one time limit."""
        problem, clock = self.problem(), Clock.after(self.time_limit)
        if self.points is None:
            return solve(problem, gap=self.gap, time_limit=self.time_limit), None
        check_points(self.points)
        plan = solve(problem, gap=self.gap, time_limit=self.time_limit / 2)
        with suppress(SolveError):  # no plan even without a cap, or no time: the plan's own outcome stands
            return plan, frontier(problem, points=self.points, gap=self.gap, time_limit=clock.left)
        return plan, None

    def restore(self, saved: Path) -> tuple[Plan | Audit, Frontier | None]:
        """Return the answer that the command saved. Nothing is solved, but each plan is audited again."""
        problem, result = self.problem(), json.loads(saved.read_text("utf-8"))
        if "conditions" in result:
            return _audit(problem, result), None
        points = result.get("frontier") or []
        plans = tuple(_plan(replace(problem, max_nuisance=point["cap"]), point) for point in points)
        return _plan(problem, result), Frontier(
            tuple(point["cap"] for point in points), plans
        ) if plans else None


def _by_tier(pairs: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    return {tier: [name for other, name in pairs if other == tier] for tier, _ in pairs}


def _audit(problem: Problem, result: Mapping[str, Any]) -> Audit:
    flows = pd.DataFrame(result["flows"], columns=FLOW_COLUMNS)
    return audit(problem, flows, result["open"], tolerance=result.get("tolerance", 0.0))


def _plan(problem: Problem, result: Mapping[str, Any]) -> Plan:
    checked = None if result["cost"] is None else _audit(problem, result)
    if checked and (not checked.ok or abs(checked.cost - result["cost"]) > 1e-9 * abs(result["cost"])):
        raise SolveError("The tables have changed since this plan was found. Run the command again.")
    shortfalls = tuple(Shortfall(**each) for each in result["shortfalls"])
    return Plan(problem, result["status"], checked, result["bound"], result["reason"] or "", shortfalls)
