"""The linear relaxation of the model, kept alive in HiGHS so that each new solve starts from the last.

CVXPY compiles the whole model once. HiGHS is given only the cheapest links and none of the ties; a link is
added when its reduced cost is negative, and a tie when it is broken. Bounds are computed from the duals over
*all* links, so they are true whatever has been left out.
"""

from __future__ import annotations

from dataclasses import dataclass

import cvxpy as cp
import highspy
import numpy as np
import scipy.sparse as sp

from loopcheck.location.solving.arrays import Index, Mask, SitingArrays
from loopcheck.location.solving.model import Clock, state
from loopcheck.location.stating.parts import Array

NEAREST = 5
Status = highspy.HighsModelStatus


@dataclass(frozen=True, eq=False)
class Relaxed:
    """A lower bound, with the solution if the solve ran to its end."""

    bound: float
    open: Array | None = None
    flows: Array | None = None
    reduced: Array | None = None  # of the sites
    basis: highspy.HighsBasis | None = None


class Relaxation:
    """Solves the relaxation again and again, under changing limits on the sites."""

    def __init__(self, net: SitingArrays) -> None:
        self.net, self.count = net, len(net.sites.room)
        z = cp.Variable(self.count + len(net.link))
        model = state(
            net, np.arange(len(net.link)), z[self.count :], z[: self.count], np.arange(len(net.tied))
        )
        data = model.get_problem_data(cp.HIGHS)[0]
        self.matrix, self.cost, self.top = sp.csr_array(data["A"]), data["c"], data["b"]
        self.bottom = np.where(np.arange(len(self.top)) < data["dims"].zero, self.top, -np.inf)
        self.rows = self.columns = np.zeros(0, dtype=np.intp)
        self.has_row, self.has_column = np.zeros(len(self.top), dtype=bool), np.zeros(z.size, dtype=bool)
        self.latest = net.sites.high  # the sites of the last round that ended, perhaps with ties still broken
        self.highs = highspy.Highs()
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("presolve", "off")
        self.highs.setOptionValue("simplex_dual_edge_weight_strategy", 1)  # Devex, which restarts cheaply
        self._add_rows(np.arange(len(self.top) - len(net.tied)))
        self.order = np.lexsort((net.links.price[net.link], net.row))
        self._add_columns(np.concatenate([np.arange(self.count), self._nearest(net.sites.high, NEAREST)]))

    @property
    def ties(self) -> Mask:
        """Which links' ties have been needed so far."""
        return self.has_row[len(self.top) - len(self.net.tied) :][: len(self.net.links.head)]

    def solve(self, low: Array, high: Array, clock: Clock, cutoff: float = np.inf) -> Relaxed:
        """Solve with the sites between `low` and `high`, stopping once the bound reaches `cutoff`."""
        self.highs.changeColsBounds(self.count, np.arange(self.count, dtype=np.int32), low, high)
        floor = np.concatenate([low, np.zeros(len(self.net.link))])
        ceiling = np.concatenate([high, self.net.usable(high).astype(float)])
        bound, reach, stop = -np.inf, NEAREST, cutoff + 1e-6 * abs(cutoff)
        while clock.left:
            self.highs.setOptionValue("time_limit", self.highs.getRunTime() + clock.left)
            self.highs.setOptionValue("objective_bound", stop)
            self.highs.run()
            status = self.highs.getModelStatus()
            if status in (Status.kInfeasible, Status.kUnboundedOrInfeasible):
                if self.has_column[ceiling > 0].all():
                    return Relaxed(np.inf)
                while not self._add_columns(self._nearest(high, reach)):
                    reach *= 2
                continue
            if status not in (Status.kOptimal, Status.kObjectiveBound):
                break
            solution = self.highs.getSolution()
            duals = np.array(solution.row_dual)
            duals = np.where(np.isinf(self.bottom[self.rows]), np.minimum(duals, 0), duals)
            reduced = self.cost - duals @ self.block
            here = float(duals @ self.top[self.rows] + np.minimum(reduced * floor, reduced * ceiling).sum())
            bound = max(bound, here)
            if bound >= cutoff:
                break
            added = self._add_columns(self._best(reduced * ceiling))
            if status == Status.kObjectiveBound:
                stop = stop if added else np.inf
                continue
            z = np.zeros(len(self.cost))
            z[self.columns[: len(solution.col_value)]] = solution.col_value
            self.latest = z[: self.count]
            if not self._add_rows(np.flatnonzero(self.matrix @ z > self.top + 1e-6)) and not added:
                basis = self.highs.getBasis()
                return Relaxed(here, self.latest.copy(), z[self.count :], reduced[: self.count], basis)
        return Relaxed(bound)

    def resume(self, basis: highspy.HighsBasis) -> None:
        """Start the next solve from an earlier basis, extended to the rows and columns added since."""
        columns, rows = basis.col_status, basis.row_status
        basis.col_status = columns + [highspy.HighsBasisStatus.kLower] * (len(self.columns) - len(columns))
        basis.row_status = rows + [highspy.HighsBasisStatus.kBasic] * (len(self.rows) - len(rows))
        self.highs.setBasis(basis)

    def _first(self, order: Index, each: int) -> Index:
        """Return the first few columns of each balance row, from columns sorted by that row."""
        row = self.net.row[order]
        return self.count + order[np.arange(len(order)) - np.searchsorted(row, row) < each]

    def _nearest(self, high: Array, each: int) -> Index:
        return self._first(self.order[self.net.usable(high)[self.order]], each)

    def _best(self, reduced: Array) -> Index:
        wanted = np.flatnonzero(((reduced < -1e-7) & ~self.has_column)[self.count :])
        return self._first(wanted[np.lexsort((reduced[self.count + wanted], self.net.row[wanted]))], 3)

    def _add_rows(self, rows: Index) -> bool:
        rows = rows[~self.has_row[rows]]
        if len(rows):
            new = self.matrix[rows][:, self.columns]
            self.highs.addRows(
                len(rows), self.bottom[rows], self.top[rows], new.nnz, new.indptr, new.indices, new.data
            )
            self.rows, self.has_row[rows] = np.concatenate([self.rows, rows]), True
            self.block = self.matrix[self.rows].tocsc()
        return len(rows) > 0

    def _add_columns(self, columns: Index) -> bool:
        columns = columns[~self.has_column[columns]]
        if size := len(columns):
            new, limits = self.block[:, columns], (np.zeros(size), np.ones(size))
            self.highs.addCols(size, self.cost[columns], *limits, new.nnz, new.indptr, new.indices, new.data)
            self.columns, self.has_column[columns] = np.concatenate([self.columns, columns]), True
        return size > 0
