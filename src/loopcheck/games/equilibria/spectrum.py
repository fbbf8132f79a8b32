"""Eigenvalues whose zero real parts are really zero, and the kind of equilibrium that they make."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import mpmath
import numpy as np
import sympy

PRECISION = 120  # digits of an irrational equilibrium
KINDS = ("stable", "unstable", "saddle", "centre", "inconclusive", "undecided")


def kind_of(eigenvalues: Iterable[complex]) -> str:
    """Name the kind. One positive real part proves instability; stability needs all to be negative."""
    values = list(eigenvalues)
    if any(value.real > 0 for value in values):
        return "saddle" if any(value.real < 0 for value in values) else "unstable"
    if all(value.real < 0 for value in values):
        return "stable"
    return "inconclusive" if 0 in values else "centre"


def signed_float(value: Any) -> float:
    """Round to a float, but never a number that is not zero to zero."""
    return float(value) or (0.0 if value == 0 else 5e-324 if value > 0 else -5e-324)


def _roots(factor: sympy.Poly) -> list[complex]:
    """The roots of an irreducible polynomial. Only an even one can have any on the imaginary axis."""
    coefficients = factor.monic().all_coeffs()
    if len(coefficients) == 2:
        return [complex(signed_float(-coefficients[1]))]
    even = not any(coefficients[1::2])
    on_axis = 2 * sympy.Poly(coefficients[::2], factor.gen).count_roots(None, 0) if even else 0
    with mpmath.workdps(PRECISION):
        size = max(mpmath.root(abs(mpmath.mpf(c)), k) for k, c in enumerate(coefficients) if k)
        scaled = [mpmath.mpf(c) / size**k for k, c in enumerate(coefficients)]
        # Estimates save most of the iterations; off the real axis, they can still become a complex pair.
        rough = np.roots([float(c) for c in scaled])
        near = [mpmath.mpc(r) * (1 + 1e-9 * (0.4 + 0.9j) ** k) + 1e-30j * k for k, r in enumerate(rough, 1)]
        options = {"maxsteps": 2000, "extraprec": 1000, "cleanup": False, "roots_init": near}
        roots = [size * root for root in mpmath.polyroots(scaled, **options)]
        roots.sort(key=lambda root: abs(root.real) / abs(root))
        return [
            complex(0 if k < on_axis else root.real, root.imag if abs(root.imag) > 1e-60 * abs(root) else 0)
            for k, root in enumerate(roots)
        ]


def chop(value: Any, noise: Any) -> float:
    return signed_float(value) if abs(value) > noise else 0.0


def eigenvalues_of(matrix: sympy.Matrix, noise: Any) -> list[complex]:
    """Eigenvalues, exact in sign for a rational matrix. Otherwise a part within `noise` of zero is zero."""
    if all(entry.is_Rational for entry in matrix):
        factors = sympy.Poly(matrix.charpoly().all_coeffs(), sympy.Dummy()).factor_list()[1]
        values = [root for factor, count in factors for root in _roots(factor) * count]
    else:
        with mpmath.workdps(PRECISION):
            precise = mpmath.matrix(matrix.evalf(PRECISION).tolist())
            roots = mpmath.eig(precise)[0]
            values = [complex(chop(root.real, noise), chop(root.imag, noise)) for root in roots]
    return sorted(values, key=lambda value: (value.real, value.imag))
