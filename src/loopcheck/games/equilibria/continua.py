"""Sets of equilibria that are more than a point: whether they meet a face, and where they attract."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy

from loopcheck.games.equilibria.elimination import Piece
from loopcheck.games.equilibria.faces import Face
from loopcheck.games.equilibria.newton import search, system_of
from loopcheck.games.equilibria.results import Continuum
from loopcheck.games.stating.field import field_of

SAMPLES = 400


@dataclass(frozen=True)
class Spread:
    """Equilibria that fill the part of a face on which `equations` hold, with some of them, a row each.

    Beside a kink they fill only the part where all `conditions` are 0 or more.
    """

    face: Face
    equations: list[sympy.Eq]
    dimension: int
    coordinates: np.ndarray
    conditions: tuple[sympy.Expr, ...] = ()

    @property
    def states(self) -> np.ndarray:
        return self.face.states(self.coordinates.T)

    def _relative(self, formulas: Sequence[sympy.Expr], coordinates: np.ndarray) -> np.ndarray:
        """The formulas' values, a row each, in units of their usual size on the face."""
        if not formulas:
            return np.zeros((1, coordinates.shape[1]))
        system = system_of(self.face, formulas)
        with np.errstate(all="ignore"):
            scale = np.nanmedian(np.abs(system(self.face.spread(20))), axis=1, keepdims=True)
            return system(coordinates) / np.maximum(scale, 1e-300)

    def where(self, conditions: tuple[sympy.Expr, ...]) -> Spread | None:
        """The part that meets the conditions; None if no sampled point does."""
        inside = (self._relative(conditions, self.coordinates.T) >= -1e-10).all(axis=0)
        return (
            replace(self, coordinates=self.coordinates[inside], conditions=conditions)
            if inside.any()
            else None
        )

    def holds(self, face: Face, states: np.ndarray) -> bool:
        """Whether all these states of another face, a column each, lie in this set or on its rim."""
        if not face.within(self.face):
            return False
        gaps, at = [equation.lhs - equation.rhs for equation in self.equations], states[self.face.free]
        return bool(
            (np.abs(self._relative(gaps, at)) <= 1e-10).all()
            and (self._relative(self.conditions, at) >= -1e-10).all()
        )

    @property
    def relations(self) -> tuple[sympy.Rel, ...]:
        bounds = (sympy.Ge(condition, 0, evaluate=False) for condition in self.conditions)
        return (*self.face.fixed, *self.equations, *bounds)


def _interior_point(
    positive: list[sympy.Expr], free: Sequence[sympy.Symbol]
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Make linear forms all positive, or show that none can, by Fourier-Motzkin elimination in fractions."""
    if not free:
        return {} if all(form > 0 for form in positive) else None
    unknown = free[0]
    slopes = [(form, form.coeff(unknown)) for form in set(positive)]
    lower = [unknown - form / slope for form, slope in slopes if slope > 0]
    upper = [unknown - form / slope for form, slope in slopes if slope < 0]
    rest = [form for form, slope in slopes if slope == 0] + [high - low for high in upper for low in lower]
    if (values := _interior_point([form.primitive()[1] for form in rest], free[1:])) is None:
        return None
    low, high = max(form.xreplace(values) for form in lower), min(form.xreplace(values) for form in upper)
    return {**values, unknown: (low + high) / 2}


def _walk(face: Face, piece: Piece, inside: dict[sympy.Symbol, sympy.Expr]) -> np.ndarray:
    """Sample a flat piece along rays from a point inside it; a line, evenly from end to end."""
    middle = np.array([c.xreplace(inside) for c in piece.coordinates], dtype=float)[:, None]
    slopes = np.array(sympy.Matrix(piece.coordinates).jacobian(piece.free), dtype=float)
    rng, count = np.random.default_rng(0), len(piece.free)
    turns = np.linspace(-1, 1, SAMPLES)[None] if count == 1 else rng.normal(size=(count, SAMPLES))
    reach = np.abs(turns[0]) if count == 1 else rng.uniform(size=SAMPLES) ** (1 / count)
    rays, shares = slopes @ turns, face.shares_in_use(middle)
    loss = ((shares - face.shares_in_use(middle + rays)) / np.maximum(shares, 1e-300)).max(axis=0)
    return (middle + rays * reach * (1 - 1e-6) / loss).T


def spread_of(face: Face, piece: Piece) -> Spread | None:
    """The part of a piece inside the open face. None is a proof that there is none only for a flat piece."""
    pairs = zip(face.variables, piece.coordinates, strict=True)
    equations = [sympy.Eq(v, c, evaluate=False) for v, c in pairs if v != c]
    equations += [sympy.Eq(e.primitive()[1], 0, evaluate=False) for e in piece.equations]
    if piece.equations:
        found = search(face, system_of(face, [eq.lhs - eq.rhs for eq in equations]), 2 * SAMPLES)[0]
        return Spread(face, equations, piece.dimension, found) if len(found) else None
    inside = _interior_point([sympy.S(share) for share in face.in_use(piece.coordinates)], piece.free)
    return None if inside is None else Spread(face, equations, piece.dimension, _walk(face, piece, inside))


def _attracting(spread: Spread, constants: np.ndarray) -> np.ndarray:
    field, size = field_of(spread.face.rules), len(spread.face.rules.shares)
    real = field.spectra(spread.states, constants).real
    scale = np.minimum(field.scales(constants, 1), field.scales_near(spread.states, constants)).max(axis=0)
    falling = real < -1e-7 * np.abs(real).max(axis=1, keepdims=True) - 1e-12 * scale[:, None]
    return (falling.sum(axis=1) >= size - spread.dimension) & (size > spread.dimension)


def maximal(spreads: Sequence[Spread], constants: np.ndarray) -> list[tuple[Spread, Continuum]]:
    """Drop each set that is part of another, or of its rim."""
    kept: list[Spread] = []
    for spread in sorted(spreads, key=lambda s: (-s.dimension, -len(s.face.free))):
        if not any(other.holds(spread.face, spread.states) for other in kept):
            kept.append(spread)
    return [(s, Continuum(s.relations, s.dimension, s.states.T, _attracting(s, constants))) for s in kept]
