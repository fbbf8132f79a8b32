"""What a solve returns, and the audit of any point."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import asdict, dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from loopcheck.errors import SolveError
from loopcheck.interface import audit_table
from loopcheck.vi.local import Checks, free_variables, is_monotone
from loopcheck.vi.problem import Array, Point, Problem

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 30  # of a table that a command prints


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The best point that a method found, and whether it is a solution.

    Attributes
    ----------
    method : str
    tolerance : float
    history : numpy.ndarray
        The residual at the start and after each iteration.
    reason : str
        Why the method gave up; empty if it converged.
    """

    problem: Problem
    point: Point
    method: str
    tolerance: float
    history: Array
    reason: str

    @property
    def x(self) -> Array:
        """The variables, as one vector."""
        return self.point.x

    @property
    def solution(self) -> dict[str, Any]:
        """The variables, by name."""
        return {self.problem.name(i): value for i, value in enumerate(self.x.tolist())}

    @property
    def residual(self) -> float:
        """The largest ``|x - clip(x - F(x))|``."""
        return self.point.residual

    @property
    def converged(self) -> bool:
        """Whether the residual is within the tolerance."""
        return self.residual <= self.tolerance

    @property
    def status(self) -> str:
        """``converged`` or ``not-converged``."""
        return "converged" if self.converged else "not-converged"

    @property
    def iterations(self) -> int:
        """The number of steps taken."""
        return len(self.history) - 1

    @cached_property
    def checks(self) -> Checks:
        """Whether the problem is monotone here, and which variables are not unique."""
        free = free_variables(self.problem, self.require().point, self.tolerance)
        names = tuple(self.problem.name(i) for i in np.flatnonzero(free).tolist())
        return Checks(is_monotone(self.problem, self.x), names)

    @property
    def outcomes(self) -> dict[str, float]:
        """The values that make a sweep's row."""
        return self.require().solution

    @property
    def not_unique(self) -> Container[str]:
        """The names whose value differs at solutions next to this one."""
        return self.checks.not_unique

    @property
    def notes(self) -> list[str]:
        """What the checks found, in words."""
        return self.checks.sentences() if self.converged else []

    @property
    def failure(self) -> str | None:
        """Why this is no solution; None if it is one."""
        if self.converged:
            return None
        worst = ", ".join(f"{row['variable']} ({row['violation']:.3g})" for row in self.worst(3))
        return f"Not converged. {self.reason} The worst conditions are those of {worst}."

    def headline(self) -> str:
        """Say whether a solution was found, and if it is one of many."""
        if self.failure:
            return self.failure
        values = ", ".join(f"{self.problem.name(i)} = {x:.6g}" for i, x in enumerate(self.x[:6]))
        many = " Other solutions lie next to it." if self.checks.not_unique else ""
        return f"A solution is {values}{', and so on' * (self.x.size > 6)}.{many}"

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the ``solution`` or, if there is none, the ``worst conditions``."""
        import pandas as pd

        if self.converged:
            return {"solution": self.to_frame().drop(columns="violation").round(9)}
        return {"worst conditions": pd.DataFrame(self.worst())}

    def worst(self, count: int = 5) -> list[dict[str, Any]]:
        """Return the conditions furthest outside the tolerance: variable, value, condition, violation."""
        violations = self.point.violations
        broken = np.flatnonzero(violations > self.tolerance)
        return _rows(self.problem, self.point, broken[np.argsort(-violations[broken], kind="stable")[:count]])

    def require(self) -> Self:
        """Return this result if it converged, and raise `SolveError` if not."""
        if self.failure:
            raise SolveError(self.failure)
        return self

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each variable, with its value, its condition and the violation."""
        return audit(self.problem, self.x, self.tolerance).drop(columns="verdict")

    def to_dict(self) -> dict[str, Any]:
        """Return what ``loopcheck equilibrium --json`` prints."""
        return {
            "status": self.status,
            "residual": self.residual,
            "iterations": self.iterations,
            "method": self.method,
            "reason": self.reason or None,
            "worst": self.worst(),
            "checks": asdict(self.checks) if self.converged else None,
            "notes": self.notes,
            **self._findings(),
        }

    def _findings(self) -> dict[str, Any]:
        return {"profits": None, "prices": None, "solution": self.solution}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._brief()}>"

    def _brief(self) -> str:
        return f"{self.status} by {self.method}, {self.problem.size:,} variables. {self.reason}".strip(" .")

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._brief())}</p>{self._shown().to_html(index=False, max_rows=40)}"

    def _shown(self) -> pd.DataFrame:
        return Solution.tables(self).popitem()[1]


def audit(problem: Problem, x: ArrayLike, tolerance: float = 1e-6) -> pd.DataFrame:
    """List every condition at a candidate point, and how far it is from holding.

    Returns
    -------
    pandas.DataFrame
        Columns ``variable``, ``value``, ``condition`` (F there), ``violation`` and ``verdict``
        (``holds`` or ``broken``).
    """
    import pandas as pd

    frame = pd.DataFrame(_rows(problem, problem.at(problem.vector(x, "x")), np.arange(problem.size)))
    return frame.assign(verdict=np.where(frame["violation"] <= tolerance, "holds", "broken"))


def audited(problem: Problem, answer: Solution) -> pd.DataFrame:
    """Return the audit of an answer in the columns that every kind of model has."""
    found, words = audit(problem, answer.x, answer.tolerance), "0 between the bounds, or pressing on one"
    return audit_table(
        words, found["variable"], found["value"], answer.tolerance, found["violation"], found["verdict"]
    )


def _rows(problem: Problem, point: Point, positions: np.ndarray) -> list[dict[str, Any]]:
    return [
        {
            "variable": problem.name(i),
            "value": float(point.x[i]),
            "condition": float(point.values[i]),
            "violation": float(point.violations[i]),
        }
        for i in positions.tolist()
    ]
