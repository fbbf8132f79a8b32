"""Every root in the unit box of equations of degree 1 in each unknown, with a proof that none is missed.

A box is held as the equations' coefficients in coordinates that run from -1 to 1 on it. Their extremes lie
at its vertices, so a box on which one keeps its sign has no root. A box on whose double Newton's map is a
contraction has exactly one root there (Krawczyk's test). Any other box is halved.
"""

from __future__ import annotations

import functools

import mpmath
import numpy as np
import sympy

from loopcheck.games.equilibria.newton import distinct, recognise
from loopcheck.games.equilibria.spectrum import PRECISION

HALVINGS = 14  # of each side; a box still in doubt then holds a multiple root or a continuum
MAX_NUMBERS = 4_000_000  # coefficients of all boxes in doubt


def _halves(boxes: np.ndarray, axis: int) -> np.ndarray:
    """The lower halves of boxes shaped (box, equation, term), then the upper."""
    level, slope = np.moveaxis(boxes.reshape(*boxes.shape[:2], 2**axis, 2, -1), 3, 0)
    halves = [np.stack([level + side * slope / 2, slope / 2], axis=3) for side in (-1, 1)]
    return np.concatenate(halves).reshape(-1, *boxes.shape[1:])


def _value(terms: np.ndarray, point: np.ndarray) -> np.ndarray:
    for coordinate in point:
        level, slope = np.split(terms, 2, axis=-1)
        terms = level + slope * coordinate
    return terms[..., 0]


def _one_sign(at_vertices: np.ndarray, error: float | np.ndarray) -> np.ndarray:
    return ((at_vertices.min(axis=2) > error) | (at_vertices.max(axis=2) < -error)).any(axis=1)


def _isolate(terms: np.ndarray) -> list[np.ndarray] | None:
    """A point near each root in the closed box, and maybe near some just outside; None if in doubt."""
    size = len(terms)
    linear = 2 ** np.arange(size)[::-1]
    degrees = np.array([term.bit_count() for term in range(2**size)])
    vertices = functools.reduce(np.kron, [np.array([[1.0, 1], [-1, 1]])] * size)
    slack = 1e-14 * 4**size  # bounds all rounding, as the sizes of each equation's coefficients sum to 1
    boxes, centres, radii, found = terms[None], np.zeros((1, size)), np.ones(size), []
    for axis in range(size):  # from -1..1 to 0..1
        boxes = _halves(boxes, axis)[1:]
    centres, radii = centres + 0.5, radii / 2
    for turn in range(HALVINGS * size):
        live = ~_one_sign(boxes @ vertices, slack)
        boxes, centres = boxes[live], centres[live]
        inverses = np.linalg.pinv(boxes[:, :, linear])
        scaled, error = inverses @ boxes, slack * np.abs(inverses).sum(axis=2)
        empty = _one_sign(scaled @ vertices, error)
        moves = -scaled  # Newton's map, with the Jacobian of the centre
        moves[:, np.arange(size), linear] += 1
        steep = (np.abs(moves) @ (degrees * 2.0 ** (degrees - 1)) + error).max(axis=1)
        single = ~empty & (steep < 0.3) & (np.abs(moves[:, :, 0]) + error < 1.4).all(axis=1)
        for move, centre in zip(moves[single], centres[single], strict=True):
            found.append(
                centre + radii * functools.reduce(lambda s, _: _value(move, s), range(30), radii * 0)
            )
        boxes, centres, axis = boxes[~(empty | single)], centres[~(empty | single)], turn % size
        if not len(boxes):
            return found
        if 2 * boxes.size > MAX_NUMBERS:
            break
        radii[axis] /= 2
        step = radii * np.eye(size)[axis]
        boxes, centres = _halves(boxes, axis), np.concatenate([centres - step, centres + step])
    return None


def _refine(precise: np.ndarray, rough: np.ndarray, start: np.ndarray) -> list[sympy.Expr] | None:
    slopes = [_value(rough, start + step) - _value(rough, start) for step in np.eye(len(start))]
    inverse, point = np.linalg.inv(np.transpose(slopes)), np.array([mpmath.mpf(v) for v in start])
    for _ in range(60):
        step = inverse @ _value(precise, point).astype(float)
        point = point - step
        if np.abs(step).max() < 10.0**-PRECISION:
            return [recognise(sympy.Float(value, PRECISION), 10**40, 1e-110) for value in point]
    return None


def box_roots(terms: np.ndarray) -> list[list[sympy.Expr]] | None:
    """Give the roots strictly inside the unit box, or None if they cannot all be shown to be simple.

    `terms` holds fractions, a row for each equation. The binary digits of a column say which unknowns it has.
    """
    terms = terms / np.abs(terms).sum(axis=1, keepdims=True)
    if (near := _isolate(rough := terms.astype(float))) is None:
        return None
    with mpmath.workdps(PRECISION + 20):
        precise = np.array([[mpmath.mpf(c.numerator) / c.denominator for c in row] for row in terms])
        roots = [
            _refine(precise, rough, start) for start in distinct(np.reshape(near, (-1, len(terms))), 1e-6)
        ]
    return None if None in roots else [root for root in roots if root and all(0 < v < 1 for v in root)]
