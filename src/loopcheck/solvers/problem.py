"""A function on a box, how far a point is from solving it, and the linear system of a Newton step.

Every Newton-type method solves (J + diag(shift)) v = b, and differs only in the shift and the right side.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loopcheck.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import sparray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Solver = Callable[[Array], Array]
Steps = Generator["Point", None, str]  # a method yields each iterate, and returns why it gave up

NUDGE = 1e-12  # how far from a bound we evaluate what is undefined on it
PINNED = 1e30  # the shift that holds a variable still
RIDGE = 1e-9  # the shift that makes a singular Jacobian invertible
MAX_DIFFERENCED = 5000
MAX_REFACTORED = 600  # up to this order, factorising for each solve costs less than importing SciPy


class Units(NamedTuple):
    """The typical size of each variable and of each condition."""

    variables: Array
    conditions: Array


@dataclass(frozen=True, eq=False)
class Point:
    """A point of the box, the function there, and each condition's violation."""

    x: Array
    values: Array
    violations: Array
    residual: float

    @property
    def defined(self) -> bool:
        return self.residual < np.inf

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.violations)) if self.defined else np.inf


class Problem:
    """Find x in a box at which F(x) is 0 between the bounds, >= 0 at the lower and <= 0 at the upper.

    Parameters
    ----------
    function : callable
        F, from a vector to a vector of the same length. It is called only inside the box, and may
        return NaN or infinity where it is undefined.
    start : array_like
        The first guess, which also fixes the number of variables.
    lower, upper : array_like
        The bounds: one number for all variables or one for each, infinite for none.
    jacobian : callable, optional
        The derivative of F as a dense or SciPy sparse matrix. Finite differences stand in for it.
    names : sequence of str or callable, optional
        The variables' names, or a function from position to name.
    factorise : callable, optional
        For problems with structure: ``factorise(x, shift)`` returns a function that solves
        ``(J(x) + diag(shift)) v = b`` for v. Newton's method then needs no Jacobian.
    guesses : callable, optional
        Returns further starts, which Newton's method asks for only if its first attempt fails.
    units : pair of array_like, optional
        The typical sizes of the variables and of the conditions, if they are far from 1. The residual
        is measured in them. A model that is read from formulas finds its own.

    Examples
    --------
    >>> problem = Problem(lambda x: 2 * x - [4, -1], start=[1, 1])
    >>> problem.residual([2, 0])
    0.0
    """

    def __init__(
        self,
        function: Callable[[Array], ArrayLike],
        start: ArrayLike,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = np.inf,
        *,
        jacobian: Callable[[Array], Any] | None = None,
        names: Sequence[str] | Callable[[int], str] | None = None,
        factorise: Callable[[Array, Array], Solver] | None = None,
        guesses: Callable[[], Iterable[Array]] | None = None,
        units: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        self.function, self.jacobian, self.factorise, self.names = function, jacobian, factorise, names
        self.guesses = guesses
        self.size = int(np.size(start))
        if not self.size:
            raise InputError("The problem has no variables.", "Give a start with one number for each.")
        if isinstance(names, Sequence) and len(names) != self.size:
            raise InputError(f"There are {len(names)} names for {self.size} variables.")
        self.lower, self.upper = self.vector(lower, "lower"), self.vector(upper, "upper")
        empty = ~(self.lower <= self.upper) | (self.lower == np.inf) | (self.upper == -np.inf)
        if empty.any():
            i = int(empty.argmax())
            raise InputError(f"No value of {self.name(i)} lies from {self.lower[i]:g} to {self.upper[i]:g}.")
        self.start = self.clip(self.vector(start, "start", finite=True))
        self.scaled = units is not None
        self.units = Units(*(self.vector(each, "units", finite=True) for each in units or (1, 1)))
        if self.scaled and np.min(self.units) <= 0:
            raise InputError("A unit is not above 0.")

    def __repr__(self) -> str:
        return f"<Problem of {self.size:,} variables>"

    def vector(self, given: ArrayLike, what: str, finite: bool = False) -> Array:
        """Return `given` as one number for each variable."""
        values = np.asarray(given, dtype=float)
        if values.shape not in ((), (self.size,)):
            raise InputError(f"{what} has shape {values.shape}, but there are {self.size} variables.")
        if finite and not np.isfinite(values).all():
            raise InputError(f"{what} must hold finite numbers.")
        return np.full(self.size, values)

    def name(self, position: int) -> str:
        """Return the name of one variable."""
        if self.names is None:
            return f"x[{position}]"
        return self.names(position) if callable(self.names) else self.names[position]

    def clip(self, x: Array) -> Array:
        """Return the nearest point of the box."""
        return np.minimum(np.maximum(x, self.lower), self.upper)

    def residual(self, x: ArrayLike) -> float:
        """Return the largest ``|x - clip(x - F(x))|``, in `units`; infinity where F is undefined."""
        return self.at(self.vector(x, "x")).residual

    def at(self, x: Array) -> Point:
        """Evaluate the function and the violations at exactly `x`."""
        with np.errstate(all="ignore"):
            try:
                values = np.array(self.function(x), dtype=float, ndmin=1)
            except (OverflowError, ZeroDivisionError):
                values = np.full(self.size, np.nan)
            if values.shape != x.shape:
                raise InputError(f"The function returns shape {values.shape} for {self.size} variables.")
            violations = self.violations(x, values, self.units if self.scaled else None)
            if not math.isfinite(values @ x):
                violations[~np.isfinite(values + x)] = np.inf
        return Point(x, values, violations, float(violations.max()))

    def violations(self, x: Array, values: Array, units: Units | None = None) -> Array:
        """Return each ``|x - clip(x - F)|``, worked out so that a huge x cannot round a small F away."""
        above, below = x - self.upper, x - self.lower
        if units is not None:
            values, above, below = values / units.conditions, above / units.variables, below / units.variables
        np.maximum(values, above, out=above)
        return np.abs(np.minimum(above, below, out=above), out=above)

    @property
    def standard(self) -> Problem:
        """The same problem with everything divided by its unit, so that sizes are near 1."""
        if not self.scaled:
            return self
        of_x, of_f = self.units

        def factorised(x: Array, shift: Array) -> Solver:
            solver = factorise(self, x * of_x, shift * of_f / of_x)
            return lambda right: solver(right * of_f) / of_x

        return Problem(
            lambda x: self.at(x * of_x).values / of_f,
            self.start / of_x,
            self.lower / of_x,
            self.upper / of_x,
            factorise=factorised,
            guesses=lambda: (guess / of_x for guess in (self.guesses() if self.guesses else ())),
        )

    def to_standard(self, point: Point) -> Point:
        """Return one of its points as a point of `standard`."""
        of_x, of_f = self.units
        return replace(point, x=point.x / of_x, values=point.values / of_f) if self.scaled else point

    def from_standard(self, point: Point) -> Point:
        """Return a point of `standard` as one of its own."""
        of_x, of_f = self.units
        return (
            replace(point, x=self.clip(point.x * of_x), values=point.values * of_f) if self.scaled else point
        )

    def inside(self, x: Array) -> Array:
        """Return `x` with every variable that is on a bound moved a hair away from it."""
        low, high = self._inner_box
        return np.minimum(np.maximum(x, low), high)

    @cached_property
    def _inner_box(self) -> tuple[Array, Array]:
        bounds = np.array([self.lower, self.upper])
        size = np.where(np.isfinite(bounds), np.maximum(self.units.variables, np.abs(bounds)), 0)
        margins = np.minimum(NUDGE * size, (self.upper - self.lower) / 2)
        return self.lower + margins[0], self.upper - margins[1]

    def near(self, x: Array) -> Point:
        """Evaluate at the nearest point of the box, or just inside it if F is undefined there."""
        point = self.at(self.clip(x))
        if point.defined:
            return point
        moved = self.inside(point.x)
        point = self.at(np.where(np.isinf(point.violations), moved, point.x))
        return point if point.defined else self.at(moved)


def jacobian(problem: Problem, x: Array) -> Array | sparray:
    """Return the Jacobian just inside the box, where it exists even for sqrt and log."""
    x = problem.inside(x)
    if problem.jacobian is None:
        return _differences(problem, x)
    with np.errstate(all="ignore"):
        matrix = problem.jacobian(x)
    if not hasattr(matrix, "tocsc"):
        matrix = np.atleast_2d(np.asarray(matrix, dtype=float))
    if matrix.shape != (problem.size, problem.size):
        raise InputError(f"The Jacobian has shape {matrix.shape} for {problem.size} variables.")
    return matrix


def factorise(problem: Problem, x: Array, shift: Array) -> Solver:
    """Return a solver of the shifted system; it gives NaN if the system is singular."""
    try:
        if problem.factorise is not None:
            solver = problem.factorise(problem.inside(x), shift)
        elif isinstance(matrix := jacobian(problem, x), np.ndarray):
            solver = dense_solver(matrix + np.diag(shift))
        else:
            solver = sparse_solver(matrix, shift)
    except np.linalg.LinAlgError:
        return lambda right: np.full_like(right, np.nan)

    def solve(right: Array) -> Array:
        try:
            return solver(right)
        except np.linalg.LinAlgError:
            return np.full_like(right, np.nan)

    return solve


def dense_solver(matrix: Array) -> Solver:
    """Return a solver that scales the rows first, so that pinned variables cannot spoil the pivots."""
    scale = 1 / np.abs(matrix).max(axis=1)
    scaled = matrix * scale[:, None]
    if len(matrix) > MAX_REFACTORED:
        from scipy.linalg import lapack

        factors, pivots, _ = lapack.dgetrf(scaled)
        return lambda right: lapack.dgetrs(factors, pivots, right * scale)[0]
    return lambda right: np.linalg.solve(scaled, right * scale).astype(float, copy=False)


def sparse_solver(matrix: Array | sparray, shift: Array | float = 0.0) -> Solver:
    """Return a solver for a sparse matrix with `shift` added to its diagonal."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    shifted = sparse.csr_array(matrix) + sparse.diags_array(np.full(matrix.shape[0], shift))
    scale = 1 / abs(shifted).max(axis=1).toarray().ravel()
    try:
        factors = splu((sparse.diags_array(scale) @ shifted).tocsc())
    except RuntimeError as error:
        raise np.linalg.LinAlgError(str(error)) from error
    return lambda right: factors.solve(right * scale)


def _differences(problem: Problem, x: Array) -> Array:
    if problem.size > MAX_DIFFERENCED:
        raise InputError(
            f"Finite differences are limited to {MAX_DIFFERENCED:,} variables; there are {problem.size:,}.",
            "Give a sparse jacobian, or use the projection method.",
        )
    base = problem.at(x).values
    steps = 1.5e-8 * np.maximum(problem.units.variables, np.abs(x))
    steps = np.where(problem.upper - x >= np.minimum(steps, x - problem.lower), steps, -steps)
    targets = problem.clip(x + steps)
    matrix = np.zeros((problem.size, problem.size))
    for i in np.flatnonzero(targets != x):
        moved = x.copy()
        moved[i] = targets[i]
        matrix[:, i] = (problem.at(moved).values - base) / (targets[i] - x[i])
    return matrix
