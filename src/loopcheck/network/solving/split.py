"""One way of dividing each wholesale link between new and remanufactured products.

Where a link's cost depends on the two flows' sum, any division that leaves each member's totals
alone is an equilibrium. We report the one closest to the network's overall mix, by least squares
weighted with the link's flow. It is unique, so equal members get equal flows whatever the solver did.
"""

from __future__ import annotations

import numpy as np

from loopcheck import vi
from loopcheck.network.solving.system import NetworkSystem
from loopcheck.vi.linear import dense_solver
from loopcheck.vi.problem import Array, Point, Solver


def canonical(system: NetworkSystem, problem: vi.Problem, point: Point, tolerance: float) -> Point:
    """Return the equilibrium with the canonical split, or `point` if there is no choice."""
    x = point.x.copy()
    flows, conditions, slopes = (
        system.unpack(x),
        system.unpack(point.values),
        system.jacobian(problem.inside(x)),
    )
    new, remade = flows["q_ms_n"], flows["q_ms_r"]
    nn, rr = slopes.diagonal("q_ms_n"), slopes.diagonal("q_ms_r")
    nr = slopes.arrays.get(("q_ms_n", "q_ms_r", (0, 1)), 0.0)
    indifferent = np.maximum(np.abs(conditions["q_ms_n"]), np.abs(conditions["q_ms_r"])) <= tolerance
    free = (
        indifferent & np.isclose(nn, nr, 1e-9, 0) & np.isclose(rr, nr, 1e-9, 0) & (new + remade > tolerance)
    )
    if free.sum() < 4:  # changing the split takes a cycle of links
        return point
    totals = np.where(free, new + remade, 0)
    fair = _closest_to_one_mix(totals, np.where(free, new, 0))
    if fair is None:
        return point
    new[free], remade[free] = fair[free], (totals - fair)[free]
    moved = problem.near(x)
    return moved if moved.residual <= tolerance else point


def _closest_to_one_mix(totals: Array, new: Array) -> Array | None:
    """Minimise the sum of (n - share * total)^2 / total, keeping the row and column sums of `new`."""
    unit = totals.max()
    totals, new = totals / unit, new / unit
    (rows, _), links = totals.shape, totals.size
    margins = np.concatenate([new.sum(1), new.sum(0)])
    share, curvature = new.sum() / totals.sum(), 1 / np.where(totals > 0, totals, 1)

    def function(x: Array) -> Array:
        flow, by_row, by_column = x[:links].reshape(totals.shape), x[links : links + rows], x[links + rows :]
        slope = flow * curvature - share - by_row[:, None] - by_column
        return np.concatenate([slope.ravel(), np.concatenate([flow.sum(1), flow.sum(0)]) - margins])

    def factorise(_: Array, shift: Array) -> Solver:
        inverse = 1 / (curvature + shift[:links].reshape(totals.shape))
        matrix = np.block([[np.diag(inverse.sum(1)), inverse], [inverse.T, np.diag(inverse.sum(0))]])
        solver = dense_solver(matrix + np.diag(shift[links:]))

        def solve(right: Array) -> Array:
            flow = inverse * right[:links].reshape(totals.shape)
            duals = solver(right[links:] - np.concatenate([flow.sum(1), flow.sum(0)]))
            return np.concatenate([(flow + inverse * (duals[:rows, None] + duals[rows:])).ravel(), duals])

        return solve

    unbounded = np.full(len(margins), np.inf)
    start = np.concatenate([share * totals.ravel(), np.zeros(len(margins))])
    lower, upper = np.concatenate([np.zeros(links), -unbounded]), np.concatenate([totals.ravel(), unbounded])
    problem = vi.Problem(function, start, lower, upper, factorise=factorise)
    solution = vi.solve(problem, start=start, tolerance=1e-11, max_iterations=100)
    if not solution.converged:
        return None
    return unit * solution.x[:links].reshape(totals.shape)
