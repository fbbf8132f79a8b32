"""Searching an open face numerically, where the equations are too large or are not polynomials."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

import mpmath
import numpy as np
import sympy

from loopcheck.games.equilibria.faces import Face
from loopcheck.games.equilibria.spectrum import PRECISION
from loopcheck.games.stating.field import linearise
from loopcheck.inputs.compiling import compiled

System = Callable[[np.ndarray], np.ndarray]  # coordinates, a column for each try -> equations, a row each
EDGE = 1e-7  # a root closer than this to the face's rim is taken to lie on it


def system_of(face: Face, equations: Sequence[sympy.Expr]) -> System:
    function = compiled([face.variables], list(equations))
    return lambda v: np.array(np.broadcast_arrays(*function(v), v[0])[:-1])


def search(face: Face, system: System, tries: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """Run Gauss-Newton from all over the face. Return the roots, a row each, and their rank defects."""
    v, found = face.spread(tries), []
    with np.errstate(all="ignore"):
        scale = np.nanmedian(np.abs(system(v)), axis=1)
        scale = np.where(scale > 0, scale, 1)[:, None]

        def scaled(v: np.ndarray) -> np.ndarray:
            return system(v) / scale

        for turn in range(61):
            values, slopes = linearise(scaled, v)
            usable = np.isfinite(values).all(axis=1) & np.isfinite(slopes).all(axis=(1, 2))
            v, values, slopes = v[:, usable], values[usable], slopes[usable]
            step = -(np.linalg.pinv(slopes, rcond=1e-11) @ values[:, :, None])[:, :, 0].T
            shares = face.shares_in_use(v)
            still = (np.abs(step).max(axis=0) < 1e-13) | (turn == 60)
            root = still & (np.abs(values).max(axis=1) < 1e-11) & (shares.min(axis=0) > EDGE)
            ranks = (np.linalg.svd(slopes[root], compute_uv=False) > 1e-6).sum(axis=1)
            found.append((v.T[root], len(v) - ranks))
            going = ~still & (shares.min(axis=0) > EDGE / 100)
            if not going.any():
                break
            v, step, shares = v[:, going], step[:, going], shares[:, going]
            loss = (shares - face.shares_in_use(v + step)) / shares
            v = v + step * np.minimum(1, 0.9 / np.maximum(loss.max(axis=0), 1e-9))
    return np.vstack([roots for roots, _ in found]), np.concatenate([free for _, free in found])


def distinct(points: np.ndarray, apart: float) -> np.ndarray:
    kept: list[np.ndarray] = []
    for point in points:
        if not kept or np.abs(np.array(kept) - point).max(axis=1).min() > apart:
            kept.append(point)
    return np.array(kept).reshape(-1, points.shape[1])


def polish(face: Face, equations: Sequence[sympy.Expr], roots: np.ndarray) -> list[list[sympy.Expr]]:
    """Refine simple roots to full precision, and recognise those that are fractions."""
    function = compiled(face.variables, list(equations), precise=True)
    with mpmath.workdps(PRECISION + 20):
        precise = [
            mpmath.findroot(function, root.tolist(), solver="mdnewton", tol=0, maxsteps=8, verify=False)
            for root in roots
        ]
        return [
            [recognise(sympy.Float(value, PRECISION), 10**20, 1e-90) for value in root] for root in precise
        ]


def recognise(value: sympy.Float, denominator: int, noise: float) -> sympy.Expr:
    exact = sympy.Rational(value)
    near = sympy.Rational(Fraction(exact.p, exact.q).limit_denominator(denominator))
    return near if abs(near - exact) < noise else value
