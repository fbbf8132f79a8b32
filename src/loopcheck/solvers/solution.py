"""Running a method, the solution that it returns, and the audit of any point."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from loopcheck.errors import InputError, SolveError, unknown_name
from loopcheck.interface import audit_table
from loopcheck.progress import tell
from loopcheck.solvers.accuracy import errors, refine
from loopcheck.solvers.local import Checks, free_variables, is_monotone
from loopcheck.solvers.newton import newton, other_starts
from loopcheck.solvers.problem import Array, Point, Problem, Steps
from loopcheck.solvers.projection import adaptive, fixed_step

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 30  # of a table that a command prints
METHODS = ("newton", "projection", "fixed-step")
LIMITS = {"newton": 500, "projection": 500_000, "fixed-step": 500_000}

Progress = Callable[[int, float], None]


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
        """Whether the residual is within the tolerance, and not merely because a condition fades away."""
        return self.residual <= self.tolerance and not self.reason

    @cached_property
    def exact(self) -> Point:
        """The point, refined by Newton steps if another method found it."""
        if self.method == "newton" or not self.converged:
            return self.point
        with np.errstate(all="ignore"):
            return refine(self.problem, self.point).point

    def error(self, name: str) -> float:
        """Estimate the absolute error of a variable, from the residual and the conditioning."""
        return self._errors[name]

    @cached_property
    def _errors(self) -> dict[str, float]:
        with np.errstate(all="ignore"):
            found = errors(self.problem, self.require().exact, lambda x: {"x": x})["x"]
        return dict(zip(self.solution, (found + np.abs(self.x - self.exact.x)).tolist(), strict=True))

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
        free = free_variables(self.problem, self.require().exact)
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
        return f"Not converged. {self.reason}" + (
            f" The worst conditions are those of {worst}." if worst else ""
        )

    def headline(self) -> str:
        """Say whether a solution was found, and if it is one of many."""
        if self.failure:
            return self.failure
        values = ", ".join(f"{self.problem.name(i)} = {x:.6g}" for i, x in enumerate(self.x[:6]))
        many = " Other solutions lie next to it." if self.checks.not_unique else ""
        more = ", and so on" if self.x.size > 6 else ""
        return f"A solution is {values}{more}.{many}"

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the ``solution`` or, if there is none, the ``worst conditions``."""
        import pandas as pd

        if self.converged:
            return {"solution": self._rounded(self.to_frame().drop(columns="violation"))}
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

    def _rounded(self, table: pd.DataFrame) -> pd.DataFrame:
        """Hide rounding errors, unless the units are so far from 1 that the values would go too."""
        return table if self.problem.scaled else table.round(9)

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


class HasProblem(Protocol):
    """A model that can state itself as a `Problem`."""

    def problem(self) -> Problem:
        """Return the problem to solve."""


def solve(
    problem: Problem | HasProblem,
    method: str = "newton",
    *,
    start: ArrayLike | None = None,
    tolerance: float = 1e-6,
    step: float = 0.01,
    least_change: float = 0.0,
    max_iterations: int | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Solve a variational inequality on a box.

    Parameters
    ----------
    problem : Problem
        Or a model from `load`.
    method : {"newton", "projection", "fixed-step"}
        ``newton`` takes interior-point steps and ends exactly on the bounds. ``projection`` needs
        neither derivatives nor a step size. ``fixed-step`` is the modified projection method.
    start : array_like, optional
        Replaces the problem's own start. Newton's method takes it to be close, as along a sweep,
        and falls back on a cold start if it is not.
    tolerance : float
        The largest residual ``|x - clip(x - F(x))|`` that counts as converged. ``newton`` then goes on
        until the error relative to the answer is that of rounding.
    step : float
        The step of ``fixed-step``.
    least_change : float
        Ends ``fixed-step`` once no variable moves by more than this, the rule that many papers use.
        The status still depends on the residual alone.
    max_iterations : int, optional
        500 for ``newton`` and 500,000 for the others, unless given.
    progress : callable, optional
        Called with the iteration and its residual.

    Returns
    -------
    Solution
        Check its ``status``, or call ``require()``: failing to converge raises nothing.
    """
    problem = problem if isinstance(problem, Problem) else problem.problem()
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    limit = LIMITS[method] if max_iterations is None else max_iterations
    for name, value in (("tolerance", tolerance), ("step", step), ("iteration limit", limit)):
        if not 0 < value < np.inf:
            raise InputError(f"The {name} is {value:g}.", "Give a positive number.")
    if problem.size > 10_000:
        _prepare_heap()
    with np.errstate(all="ignore"):
        point = problem.near(problem.start if start is None else problem.vector(start, "start", finite=True))
        if not point.defined:
            point = next(other_starts(problem, point.x), point)
        history = [point.residual]
        if not point.defined:
            reason = "The conditions are undefined at the start and at every other point tried."
            return Solution(problem, point, method, tolerance, np.array(history), reason)
        if method == "newton":
            steps = newton(problem, point, warm=start is not None)
        elif method == "projection":
            steps = adaptive(problem, point)
        else:
            steps = fixed_step(problem, point, step, least_change)
        point, reason = _follow(steps, point, history, tolerance, limit, progress)
        if method == "newton" and not reason:
            point, reason = _finish(problem, steps, point, history, tolerance, limit)
        elif not reason and (problem.jacobian or problem.factorise):
            reason = _fading(problem, refine(problem, point).runaway)
    return Solution(problem, point, method, tolerance, np.array(history), reason)


@cache
def _prepare_heap() -> None:
    """Spare a large solve most of its page faults, on Linux. Elsewhere this does nothing.

    Once glibc has freed a block of 31 MiB, it keeps smaller ones on its heap instead of mapping each afresh.
    NumPy asks for huge pages behind a large array, and the heap keeps them for the arrays that come after.
    """
    np.empty(31 * 2**20, np.uint8)
    blocks = [np.empty(30 * 2**20, np.uint8) for _ in range(2)]
    del blocks


def _follow(
    steps: Steps, best: Point, history: list[float], tolerance: float, limit: int, progress: Progress | None
) -> tuple[Point, str]:
    """Return the best point seen and, unless it is good enough, why the search ended."""
    while best.residual > tolerance:
        if len(history) > limit:
            return best, f"The limit of {limit:,} iterations was reached."
        try:
            point = next(steps)
        except StopIteration as stop:
            return best, stop.value
        history.append(point.residual)
        tell(f"Iteration {len(history) - 1:,}, residual {point.residual:.1e}")
        if progress is not None:
            progress(len(history) - 1, point.residual)
        if point.residual <= best.residual:
            best = point
    return best, ""


def _finish(
    problem: Problem, steps: Steps, point: Point, history: list[float], tolerance: float, limit: int
) -> tuple[Point, str]:
    """Refine a point whose residual is small. If it was not yet near enough for that, go on and try again."""
    for goal in (1e-3 * tolerance, 1e-6 * tolerance, 1e-9 * tolerance, None):
        refined = refine(problem, point, limit + 1 - len(history))
        history += refined.residuals
        if refined.runaway is not None:
            return point, _fading(problem, refined.runaway)
        if refined.error <= max(tolerance, 1e-6) and refined.point.residual <= tolerance:
            return refined.point, ""
        if goal:
            point, _ = _follow(steps, point, history, goal, limit, None)
    if len(history) > limit:
        return point, f"The limit of {limit:,} iterations was reached."
    return point, "The conditions are small here, but not beside their own terms. There may be no solution."


def _fading(problem: Problem, position: int | None) -> str:
    if position is None:
        return ""
    return f"The condition of {problem.name(position)} only fades as it runs off. There may be no solution."


def unused_notes(parameters: Sequence[str]) -> list[str]:
    """Say that some parameters have no effect, if there are any."""
    return [f"No formula uses {', '.join(parameters)}, so that has no effect."] if parameters else []
