"""Solving one equilibrium file at many parameter values, each started from the one before."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from loopcheck import vi
from loopcheck.errors import LoopcheckError
from loopcheck.network.checking.checks import is_monotone
from loopcheck.network.solving.equilibrium import Equilibrium, solve
from loopcheck.network.stating.files import load_either
from loopcheck.network.stating.model import Network, variable_count

Row = dict[str, float | int | str | bool]


class Sweeper:
    """Gives a network's outcomes, or a complementarity problem's variables, at each point."""

    def __init__(self, path: Path) -> None:
        self.model = load_either(path)
        self.files, self.names, self.batch = self.model.files, tuple(self.model.parameters), 200
        if isinstance(self.model, Network):
            self.names += ("reading",)
            self.batch = max(4, min(100, 500_000 // variable_count(self.model.size)))

    def __call__(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Row | LoopcheckError]:
        last: Any = None
        for point in points:
            try:
                last, row = self._solve(self.model.with_parameters(point), last)
            except LoopcheckError as error:
                yield error
            else:
                taken = {"status", "error", *self.names}
                yield {f"{name}_value" if name in taken else name: value for name, value in row.items()}

    @staticmethod
    def _solve(model: Network | vi.Complementarity, last: Any) -> tuple[vi.Solution, Row]:
        if isinstance(model, Network):
            result: Equilibrium = solve(model, start=last).require()
            return result, {
                **result.outcomes,
                "monotone": is_monotone(result.system, result.problem.inside(result.x)),
            }
        solution = vi.solve(model.problem(), start=None if last is None else last.x).require()
        return solution, solution.solution
