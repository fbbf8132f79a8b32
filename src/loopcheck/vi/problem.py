"""A function on a box, and the one measure of how far a point is from solving it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from loopcheck.errors import InputError

Array = NDArray[np.float64]
Solver = Callable[[Array], Array]

NUDGE = 1e-12  # how far from a bound we evaluate what is undefined on it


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
        """Return the largest ``|x - clip(x - F(x))|``; infinity where F is undefined."""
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
            # Equal to x - clip(x - F), but a huge x cannot round a small F away.
            violations = np.maximum(values, x - self.upper)
            np.abs(np.minimum(violations, x - self.lower, out=violations), out=violations)
            if not math.isfinite(values @ x):
                violations[~np.isfinite(values + x)] = np.inf
        return Point(x, values, violations, float(violations.max()))

    def inside(self, x: Array) -> Array:
        """Return `x` with every variable that is on a bound moved a hair away from it."""
        low, high = self._inner_box
        return np.minimum(np.maximum(x, low), high)

    @cached_property
    def _inner_box(self) -> tuple[Array, Array]:
        bounds = np.array([self.lower, self.upper])
        size = np.where(np.isfinite(bounds), np.maximum(1, np.abs(bounds)), 0)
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
