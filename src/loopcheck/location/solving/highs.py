"""A mixed-integer linear programme as plain arrays, and HiGHS's own search on it."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from typing import Any

import highspy
import numpy as np
import scipy.sparse as sp

from loopcheck.errors import SolveError
from loopcheck.location.solving.arrays import Index, Mask
from loopcheck.location.stating.values import Array, numbers

Status = highspy.HighsModelStatus
INFEASIBLE = (Status.kInfeasible, Status.kUnboundedOrInfeasible)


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


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise ``cost @ z`` with ``bottom <= matrix @ z <= top`` and ``low <= z <= high``."""

    matrix: sp.csr_array
    cost: Array
    bottom: Array
    top: Array
    low: Array
    high: Array
    whole: Mask

    def in_units(self, size: Array) -> Program:
        """Return the programme whose columns count in units of `size`."""
        matrix, safe = sp.csr_array(self.matrix @ sp.diags_array(size)), np.where(size > 0, size, 1)
        return replace(self, matrix=matrix, cost=self.cost * size, low=self.low / safe, high=self.high / safe)

    def divided(self, rows: Array, money: float) -> Program:
        matrix = sp.csr_array(sp.diags_array(1 / rows) @ self.matrix)
        return replace(
            self, matrix=matrix, cost=self.cost / money, bottom=self.bottom / rows, top=self.top / rows
        )

    def part(self, rows: Index, columns: Index) -> Program:
        """Return some of the rows, with the other columns held at 0."""
        limits = self.bottom[rows], self.top[rows], self.low[columns], self.high[columns]
        return Program(self.matrix[rows][:, columns], self.cost[columns], *limits, self.whole[columns])

    def with_slack(self, columns: sp.sparray, cost: Array) -> Program:
        """Return the programme that minimises further columns, from 0 to 1, in place of its cost."""
        none = np.zeros(len(cost))
        limits = self.bottom, self.top, np.r_[self.low, none], np.r_[self.high, none + 1]
        matrix = sp.hstack([self.matrix, columns], format="csr")
        return Program(matrix, np.r_[0 * self.cost, cost], *limits, np.r_[self.whole, none > 0])

    def load(self, **options: Any) -> highspy.Highs:
        """Return a silent HiGHS that holds this programme."""
        highs, (rows, columns), by_row = highspy.Highs(), self.matrix.shape, self.matrix
        for name, value in {"output_flag": False, **options}.items():
            highs.setOptionValue(name, value)
        highs.addVars(columns, self.low, self.high)
        every = np.arange(columns, dtype=np.int32)
        highs.changeColsCost(columns, every, self.cost)
        if self.whole.any():
            highs.changeColsIntegrality(columns, every, self.whole.astype(np.uint8))
        highs.addRows(rows, self.bottom, self.top, by_row.nnz, by_row.indptr, by_row.indices, by_row.data)
        return highs


def run(
    program: Program, clock: Clock, start: Array | None = None, **options: Any
) -> tuple[Array | None, float]:
    """Solve, perhaps from a `start`. Return any solution, and a lower bound (inf if infeasible)."""
    if not clock.left:
        return None, -np.inf
    highs = program.load(**options)
    if start is not None:
        highs.setSolution(len(start), np.arange(len(start), dtype=np.int32), start)
    highs.setOptionValue("time_limit", clock.left)
    highs.run()
    status, info = highs.getModelStatus(), highs.getInfo()
    if status in INFEASIBLE:
        return None, np.inf
    if status == Status.kTimeLimit:
        clock.end = time.monotonic()  # HiGHS keeps its own time, and may stop a little early
    elif status not in (Status.kOptimal, Status.kSolutionLimit):
        raise SolveError("HiGHS failed on this model. Look for numbers that differ hugely in size.")
    proven = info.objective_function_value if status == Status.kOptimal else -np.inf
    found = info.primal_solution_status == highspy.kSolutionStatusFeasible
    solution = np.array(highs.getSolution().col_value) if found else None
    return solution, info.mip_dual_bound if program.whole.any() else proven
