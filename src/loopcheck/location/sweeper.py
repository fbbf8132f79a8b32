"""Solve a siting problem at each point of a sweep."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from loopcheck.errors import LoopcheckError, Place
from loopcheck.inputs.parameters import number
from loopcheck.location.solving.solver import GAP, TIME_LIMIT, solve
from loopcheck.location.stating.parameters import parameter_names
from loopcheck.location.stating.parts import SOURCE, TERMS
from loopcheck.location.stating.reading import read_problem

SETTINGS = {"target_gap": GAP, "time_limit": TIME_LIMIT}


class Sweeper:
    """A problem, read once. A point may set its ``-p`` names, ``target_gap`` and ``time_limit``."""

    def __init__(self, path: Path) -> None:
        self.problem = read_problem(path)
        self.files = self.problem.files
        self.names = (*parameter_names(self.problem), *SETTINGS)
        self.batch = 5 if sum(route.distance.size for route in self.problem.routes) < 1000 else 1

    def __call__(
        self, points: Sequence[Mapping[str, Any]]
    ) -> Iterator[dict[str, float | int | str | bool] | LoopcheckError]:
        for point in points:
            try:
                yield self._solve(dict(point))
            except LoopcheckError as error:
                yield error

    def _solve(self, point: dict[str, Any]) -> dict[str, float | int | str | bool]:
        gap, seconds = (number(point.pop(name, value), Place(key=name)) for name, value in SETTINGS.items())
        plan = solve(self.problem.with_parameters(point), gap=gap, time_limit=seconds)
        checked = plan.require()
        collected = checked.flows[checked.flows["from_tier"] == SOURCE]
        return {
            "cost": checked.cost,
            "bound": float("nan") if plan.bound is None else plan.bound,
            "gap": float("nan") if plan.gap is None else plan.gap,
            "optimal": plan.status == "optimal",
            "nuisance": checked.nuisance,
            **{f"{term}_cost": float(checked.costs[term].sum()) for term in TERMS},
            "split_sources": int(collected[collected.duplicated(["from", "to_tier"])]["from"].nunique()),
            **{f"count_{tier}": len(names) for tier, names in checked.open.items()},
            **{f"open_{tier}": ", ".join(names) for tier, names in checked.open.items()},
        }
