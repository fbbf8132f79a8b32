"""What the derivatives at a solution tell: monotonicity, uniqueness, and how it moves when pushed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loopcheck.errors import SolveError
from loopcheck.vi.linear import PINNED, RIDGE, factorise, jacobian
from loopcheck.vi.problem import Array, Point, Problem

Mask = NDArray[np.bool_]
Units = tuple[Array, Array]  # the typical sizes of the variables, and slopes of their conditions
STEP = 1e-40  # imaginary; no two nearby values are subtracted, so a derivative is exact to rounding
FLAT = 1e-8  # a slope below this share of the typical one counts as none
PROBES = 4  # pairs of opposite probes; one pair past MAX_PROBED variables
MAX_PROBED = 2000


@dataclass(frozen=True)
class Checks:
    """How far a solution can be trusted.

    Attributes
    ----------
    monotone : bool
        Whether the symmetric part of the Jacobian is positive semidefinite at the solution.
    not_unique : tuple of str
        The variables that take other values at solutions next to this one.
    """

    monotone: bool
    not_unique: tuple[str, ...]

    def sentences(self) -> list[str]:
        """Return the findings in plain words."""
        monotone = "The problem is monotone at this solution."
        if not self.monotone:
            monotone = "The problem is not monotone at this solution, so there may be others far from it."
        names = ", ".join(self.not_unique[:20]) + (", ..." if len(self.not_unique) > 20 else "")
        unique = f"Not unique: {names}." if names else "No other solution lies next to this one."
        return [monotone, unique]


def is_monotone(problem: Problem, x: Array) -> bool:
    """Test the symmetric part of the Jacobian by factorising it, with room for rounding."""
    matrix = jacobian(problem, x)
    rows = np.asarray(abs(matrix).sum(axis=1)).ravel()
    room = (1e-6 if problem.jacobian is None else 1e-10) * rows + 1e-12 * min(1, rows.max() or 1)
    symmetric = (matrix + matrix.T) / 2
    try:
        if isinstance(matrix, np.ndarray):
            return bool(np.isfinite(np.linalg.cholesky(symmetric + np.diag(room))).all())
        from scipy import sparse
        from scipy.sparse.linalg import splu

        shifted = sparse.csc_array(symmetric + sparse.diags_array(room))
        factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except (np.linalg.LinAlgError, RuntimeError):
        return False
    return bool((factors.U.diagonal() > 0).all() and (factors.perm_r == factors.perm_c).all())


def _on_bounds(problem: Problem, point: Point, tolerance: float) -> tuple[Mask, Array]:
    """Return the variables pressed against a bound and, for those merely touching one, the way inwards."""
    near = min(2 * tolerance, max(100 * point.residual, 1e-10))
    low, high = point.x - problem.lower <= near, problem.upper - point.x <= near
    pressed = (low & high) | ((low | high) & (np.abs(point.values) > near))
    return pressed, np.where(pressed, 0.0, 1.0 * low - high)


def _units(problem: Problem, point: Point, tolerance: float, pressed: Mask, inwards: Array) -> Units:
    """Return each variable's size, and the typical slope of its condition, so that flat has no units.

    The slope is the lesser of two: as all variables move by one amount, and by one share of their sizes.
    """
    sizes = np.where(np.abs(point.x) > 100 * tolerance, np.abs(point.x), 1.0)
    probes = np.random.default_rng(1).standard_normal((2, problem.size))
    probes = np.where(inwards == 0, probes, inwards * np.abs(probes)) * ~pressed
    slopes = np.full(problem.size, np.inf)
    for unit in (1.0, sizes):
        moved = [problem.near(point.x + 1e-6 * unit * probe).values - point.values for probe in probes]
        found = 1e6 * np.abs(moved).max(axis=0) / unit
        slopes = np.where(found > 0, np.minimum(slopes, found), slopes)
    return sizes, np.where(slopes < np.inf, slopes, 1.0)


def ways_out(problem: Problem, point: Point, tolerance: float) -> list[Array]:
    """Return directions in which the point stays a solution, each with 0 for what does not move.

    Applying ``FLAT (J + FLAT)^-1`` again and again to a random vector leaves only the null space of J.
    Where variables touch a bound without pressing on it, the ways out form a cone, and take more probes.
    """
    pressed, inwards = _on_bounds(problem, point, tolerance)
    pairs = PROBES if inwards.any() and problem.size <= MAX_PROBED else 1
    with np.errstate(all="ignore"):
        units = _units(problem, point, tolerance, pressed, inwards)
        ways = [
            _way_out(problem, point, pressed, inwards, sign * probe + inwards, units)
            for probe in np.random.default_rng(0).standard_normal((pairs, problem.size))
            for sign in ((1, -1) if inwards.any() else (1,))
        ]
    return [way for way in ways if way.any()]


def free_variables(problem: Problem, point: Point, tolerance: float) -> Mask:
    """Mark the variables that can move without breaking any condition."""
    return np.any([np.zeros(problem.size), *ways_out(problem, point, tolerance)], axis=0)


def moving(report: Callable[[Any], Mapping[str, Any]], x: Array, ways: Sequence[Array]) -> dict[str, Mask]:
    """Mark each reported value that changes along one of the `ways_out`. `report` must take complex numbers.

    A change counts unless it is tiny beside the one that the same moves would cause with random signs.
    """
    marks = {name: np.zeros(np.shape(value), dtype=bool) for name, value in report(x).items()}
    for way in ways:
        signs = np.random.default_rng(0).standard_normal(x.size)
        along, across = (report(x + STEP * 1j * each) for each in (way, way * signs))
        for name in marks:
            marks[name] |= np.abs(np.imag(along[name])) > 1e-4 * np.abs(np.imag(across[name])) + 1e-12 * STEP
    return marks


def _way_out(
    problem: Problem, point: Point, pressed: Mask, inwards: Array, probe: Array, units: Units
) -> Array:
    """Return the direction nearest to `probe` along which the point stays a solution; zeros if none."""
    held, of_x, of_f = pressed.copy(), units[0], units[0] * units[1]
    for _ in range(10):
        solver = factorise(problem, point.x, np.where(held, PINNED, FLAT * of_f / of_x))
        v = first = solver(np.where(held, 0, FLAT * of_f * probe)) / of_x
        for _ in range(2):
            v = solver(np.where(held, 0, FLAT * of_f * v)) / of_x
        moves = (np.abs(v) > 1e-4).any()
        wrong = inwards * v < -1e-5
        if not wrong.any() and moves and (held & ~pressed).any():
            wrong = held & (inwards * _slope(problem, point, v, 1.0, of_x) < -1e-6 * of_f)
        if not wrong.any():
            # A variable that is pulled out of the box, however faintly, may be all that blocks a way out.
            wrong = ~held & (inwards * first < -1e-6 * FLAT)
            if not wrong.any():
                return np.where(moves & (np.abs(v) > 1e-6 * np.abs(v).max()), v * of_x, 0.0)
        held ^= wrong
    return np.zeros(problem.size)


def _slope(problem: Problem, point: Point, v: Array, least: float, unit: Array | float = 1.0) -> Array:
    """Return J (unit v) by a forward difference."""
    h = 1e-6 * max(1.0, float(np.abs(point.x / unit).max())) / max(float(np.abs(v).max()), least)
    return (problem.near(point.x + h * unit * v).values - point.values) / h


def tangent(problem: Problem, point: Point, tolerance: float, push: Array) -> Array:
    """Return how fast a solution moves as ``t * push`` is added to F, for t just above zero.

    Variables that touch a bound without pressing on it may stay or leave, so the answer solves a
    small complementarity problem of its own. It is one-sided at such a kink.
    """
    pressed, inwards = _on_bounds(problem, point, tolerance)
    held, scale = pressed.copy(), max(float(np.abs(push).max()), 1e-300)
    with np.errstate(all="ignore"):
        ridge = RIDGE * _units(problem, point, tolerance, pressed, inwards)[1]
    for _ in range(30):
        with np.errstate(all="ignore"):
            solver = factorise(problem, point.x, np.where(held, PINNED, ridge))
            v = change = solver(np.where(held, 0, -push))
            for _ in range(50):  # undoes the ridge, which takes longer where the slopes are small
                change = solver(np.where(held, 0, ridge * change))
                v = np.where(held, 0, v + change)
                if not np.abs(change).max() > 1e-6 * np.abs(v).max():
                    break
        size = float(np.abs(v).max())
        wrong = inwards * v < -1e-9 * size
        if not wrong.any() and (held & ~pressed).any() and size < np.inf:
            wrong = held & (inwards * (_slope(problem, point, v, scale) + push) < -1e-5 * scale)
        if not wrong.any():
            if np.abs(ridge * v).max() < 0.01 * scale:
                return v
            break
        held ^= wrong
    raise SolveError("The solution jumps here as the parameter changes, so it has no derivative.")
