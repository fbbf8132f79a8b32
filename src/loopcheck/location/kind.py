"""Siting behind the one interface: a problem, with what its command and a sweep may set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from loopcheck.errors import Place
from loopcheck.inputs.parameters import number, override
from loopcheck.interface import audit_table
from loopcheck.location.checking import auditing
from loopcheck.location.checking.files import audit_file, read_priorities, read_terms
from loopcheck.location.checking.plan import Plan
from loopcheck.location.solving.solver import GAP, TIME_LIMIT, solve
from loopcheck.location.solving.tradeoff import with_frontier
from loopcheck.location.stating import priorities as steering
from loopcheck.location.stating.orlib import owns
from loopcheck.location.stating.parameters import present_values
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.reading import read_problem

__all__ = ["SitingModel", "open_siting", "owns"]

SETTINGS = {"target_gap": GAP, "time_limit": TIME_LIMIT}
File = str | PathLike[str]
Pairs = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class SitingModel:
    """A problem as it was read, and the parameters set since. Factors multiply the tables' own values."""

    read: Problem
    encoding: str = "utf-8"
    changes: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def problem(self) -> Problem:
        return self.read.with_parameters({k: v for k, v in self.changes.items() if k not in SETTINGS})

    @property
    def files(self) -> tuple[Path, ...]:
        return self.problem.files

    @property
    def parameters(self) -> dict[str, Any]:
        problem = self.problem
        return (
            present_values(problem.tiers, problem.routes, problem.max_nuisance) | SETTINGS | {**self.changes}
        )

    @property
    def batch(self) -> int:
        return 5 if sum(route.distance.size for route in self.read.routes) < 1000 else 1

    def with_parameters(self, changes: Mapping[str, Any], /) -> SitingModel:
        unset = object()
        merged = override(dict.fromkeys(self.parameters, unset) | {**self.changes}, changes)
        changed = replace(self, changes={name: value for name, value in merged.items() if value is not unset})
        _ = changed.problem  # refuse a bad value now
        return changed

    def solve(
        self, *, frontier: int | None = None, audit: File | None = None, tolerance: float = 0.0
    ) -> Plan | auditing.Audit:
        """Find the best plan, and that many points of the `frontier`; or only `audit` the plan in a file."""
        if audit:
            return audit_file(self.problem, audit, tolerance=tolerance, encoding=self.encoding)
        values = {name: self.parameters[name] for name in SETTINGS}
        gap, seconds = (v if isinstance(v, float) else number(v, Place(key=k)) for k, v in values.items())
        if frontier is None:
            return solve(self.problem, gap=gap, time_limit=seconds)
        return with_frontier(self.problem, frontier, gap, seconds)

    def audit(self, candidate: Plan | auditing.Audit | File | None = None) -> pd.DataFrame:
        if not isinstance(candidate, Plan | auditing.Audit):
            candidate = self.solve(audit=candidate)
        rows = auditing.audit(self.problem, candidate.flows, candidate.open).conditions
        return audit_table(*(rows[name] for name in ("condition", "where", "value", "limit", "miss", "met")))


def open_siting(
    path: Path,
    encoding: str = "utf-8",
    *,
    sources: File | None = None,
    open: Pairs = (),
    shut: Pairs = (),
    weigh_costs: bool = False,
    score_sites: Sequence[str] = (),
    strength: float = 1.0,
    priorities: File | None = None,
) -> SitingModel:
    """Read a problem. The options are those of the command; `open` and `shut` hold (tier, name) pairs."""
    forced = ({tier: [n for t, n in pairs if t == tier] for tier, _ in pairs} for pairs in (open, shut))
    problem = read_problem(path, encoding, sources=sources).with_sites(*forced)
    if weigh_costs or score_sites:
        values, files, notes = read_priorities(Path(priorities or path), encoding)
        problem = replace(problem, files=(*problem.files, *files), notes=(*problem.notes, *notes))
        if weigh_costs:
            problem = steering.weigh_costs(problem, values, read_terms(path, encoding))
        for tier in score_sites:
            problem = steering.score_sites(problem, values, tier, strength)
    return SitingModel(problem, encoding)
