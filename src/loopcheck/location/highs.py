"""A mixed-integer linear programme as the arrays that CVXPY compiles, and HiGHS's own search on it."""

from __future__ import annotations

import signal
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cvxpy as cp
import highspy
import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from loopcheck.errors import SolveError
from loopcheck.location.parts import Array, Index, Mask, numbers

TIME_LIMIT = 600.0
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

    def with_rows(self, matrix: sp.sparray, top: Array) -> Program:
        """Return the programme in which also ``matrix @ z <= top``."""
        rows, bottom = sp.vstack([self.matrix, matrix], format="csr"), np.full(len(top), -np.inf)
        return replace(self, matrix=rows, bottom=np.r_[self.bottom, bottom], top=np.r_[self.top, top])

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


def compile_program(
    cost: cp.Expression | float, constraints: Mapping[str, cp.Constraint], variables: Sequence[cp.Variable]
) -> tuple[Program, NDArray[np.str_]]:
    """Return a CVXPY model as arrays, and the name of each row. Every variable must run from 0 to 1.

    The columns are in the order of `variables`. CVXPY flattens a matrix column by column.
    """
    every = sum(0 * cp.sum(each) for each in variables if each.size)  # gives a column to each
    problem = cp.Problem(cp.Minimize(cost + every), list(constraints.values()))
    data = problem.get_problem_data(cp.HIGHS, ignore_dpp=True)[0]  # it has no parameters to check
    cone, name = data[cp.settings.PARAM_PROB], {each.id: name for name, each in constraints.items()}
    order = np.concatenate([cone.var_id_to_col[v.id] + np.arange(v.size) for v in variables if v.size])
    matrix, top = sp.csr_array(data["A"][:, order]), data["b"]
    matrix.eliminate_zeros()
    bottom = np.where(np.arange(len(top)) < data["dims"].zero, top, -np.inf)
    limits = np.zeros(len(order)), np.ones(len(order))
    program = Program(matrix, data["c"][order], bottom, top, *limits, np.isin(order, data["bool_vars_idx"]))
    return program, np.repeat([name[c.id] for c in cone.constraints], [c.size for c in cone.constraints])


def run_interruptibly(highs: highspy.Highs) -> None:
    """Run HiGHS so that Ctrl-C stops it. Python sees a signal only when HiGHS calls back."""
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        highs.run()
        return
    pressed = threading.Event()
    for callback in (highs.cbMipInterrupt, highs.cbSimplexInterrupt):
        callback.subscribe(lambda event: event.interrupt(pressed.is_set()))
    signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        highs.run()
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt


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
    run_interruptibly(highs)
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
