"""The faces of the state space, on each of which a fixed set of strategies is in use.

Here too are the numerical search of a face, for equations that are too large or are not polynomials, and the
continua of equilibria: whether one meets a face, and where it attracts.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import mpmath
import numpy as np
import sympy

from loopcheck.games.field import field_of, linearise, spread
from loopcheck.games.game import Rules
from loopcheck.games.roots import Piece, recognise
from loopcheck.games.stability import PRECISION, Continuum
from loopcheck.symbolic.compiling import compiled

Support = tuple[tuple[int, ...], ...]  # for each player, the strategies in use


def _splits(room: Sequence[int], total: int) -> Iterator[tuple[int, ...]]:
    if not room:
        yield from [()] if total == 0 else []
        return
    for first in range(max(0, total - sum(room[1:])), min(room[0], total) + 1):
        yield from ((first, *rest) for rest in _splits(room[1:], total - first))


def supports(sizes: Sequence[int], dimension: int) -> Iterator[Support]:
    """Every face of one dimension."""
    for extra in _splits([size - 1 for size in sizes], dimension):
        choices = (itertools.combinations(range(size), n + 1) for size, n in zip(sizes, extra, strict=True))
        yield from itertools.product(*choices)


@dataclass(frozen=True)
class Face:
    """An open face. Its coordinates are the shares in use, but for each player's last one in use."""

    rules: Rules
    support: Support

    @cached_property
    def free(self) -> list[int]:
        """The positions in a state of the face's coordinates."""
        return [
            b.start + k for b, used in zip(self.rules.blocks, self.support, strict=True) for k in used[:-1]
        ]

    @cached_property
    def variables(self) -> list[sympy.Symbol]:
        return [self.rules.shares[i] for i in self.free]

    @cached_property
    def groups(self) -> list[slice]:
        """Each player's part of the coordinates."""
        ends = itertools.accumulate(len(used) - 1 for used in self.support)
        return [slice(end - len(used) + 1, end) for end, used in zip(ends, self.support, strict=True)]

    def in_use(self, coordinates: Any) -> list[Any]:
        """The share of every strategy in use. All are positive on the open face."""
        return [s for group in self.groups for s in (*coordinates[group], 1 - sum(coordinates[group]))]

    def state(self, coordinates: Any) -> list[Any]:
        """The whole state, from numbers, symbols or arrays."""
        shares, state = iter(self.in_use(coordinates)), []
        for size, used in zip(self.rules.sizes, self.support, strict=True):
            state += [next(shares) if k in used else 0 for k in range(size)][:-1]
        return state

    def states(self, coordinates: np.ndarray) -> np.ndarray:
        return np.array(np.broadcast_arrays(*self.state(coordinates)))

    def shares_in_use(self, coordinates: np.ndarray) -> np.ndarray:
        return np.array(np.broadcast_arrays(*self.in_use(coordinates)))

    def gaps(self, advantages: Any, *, used: bool) -> list[Any]:
        """What each strategy in use (or each out of use) earns above its player's last strategy in use.

        The first are zero at an equilibrium on this face; the second are eigenvalues there.
        """
        gaps = []
        for block, support in zip(self.rules.blocks, self.support, strict=True):
            worth = [*advantages[block], 0]
            compared = support[:-1] if used else [k for k in range(len(worth)) if k not in support]
            gaps += [worth[k] - worth[support[-1]] for k in compared]
        return gaps

    def spread(self, count: int) -> np.ndarray:
        return spread(tuple(len(used) for used in self.support if len(used) > 1), count)

    def within(self, other: Face) -> bool:
        return all(set(a) <= set(b) for a, b in zip(self.support, other.support, strict=True))

    @cached_property
    def fixed(self) -> list[sympy.Eq]:
        """The equations that put a state on this face."""
        pairs = zip(self.rules.shares, self.state(self.variables), strict=True)
        return [sympy.Eq(share, value, evaluate=False) for share, value in pairs if share != value]

    @property
    def where(self) -> str:
        if not self.fixed:
            return "interior"
        return {0: "corner", 1: "edge"}.get(len(self.free), "face")

    def __str__(self) -> str:
        return ", ".join(f"{equation.lhs} = {equation.rhs}" for equation in self.fixed) or "the interior"


System = Callable[[np.ndarray], np.ndarray]  # coordinates, a column for each try -> equations, a row each
EDGE = 1e-7  # a root closer than this to the face's rim is taken to lie on it


def system_of(face: Face, equations: Sequence[sympy.Expr]) -> System:
    huge = {n: sympy.Float(n, 17) for e in equations for n in e.atoms(sympy.Integer) if abs(n) > 2**53}
    function = compiled([face.variables], [e.xreplace(huge) for e in equations])  # NumPy's integers overflow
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


SAMPLES = 400
MAX_FORMS = 2000  # inequalities in one step of Fourier-Motzkin elimination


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
    if len(lower) * len(upper) > MAX_FORMS:
        raise OverflowError
    rest = [form for form, slope in slopes if slope == 0] + [high - low for high in upper for low in lower]
    values = _interior_point([form.primitive()[1] for form in rest], free[1:])
    if values is None:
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
    """The part of a piece inside the open face. None is a proof that there is none only for a flat piece.

    Raises OverflowError if a flat piece has too many sides.
    """
    pairs = zip(face.variables, piece.coordinates, strict=True)
    equations = [sympy.Eq(v, c, evaluate=False) for v, c in pairs if v != c]
    equations += [sympy.Eq(e.primitive()[1], 0, evaluate=False) for e in piece.equations]
    if piece.equations:
        found = search(face, system_of(face, [eq.lhs - eq.rhs for eq in equations]), 2 * SAMPLES)[0]
        return Spread(face, equations, piece.dimension, found) if len(found) else None
    inside = _interior_point([sympy.S(share) for share in face.in_use(piece.coordinates)], piece.free)
    return None if inside is None else Spread(face, equations, piece.dimension, _walk(face, piece, inside))


def _attracting(part: Spread, constants: np.ndarray) -> np.ndarray:
    rules = part.face.rules
    falling = field_of(rules).spectra(part.states, constants, 1e-10).real < 0
    across = len(rules.shares) - part.dimension
    return (falling.sum(axis=1) >= across) & (across > 0)


def maximal(spreads: Sequence[Spread], constants: np.ndarray) -> list[tuple[Spread, Continuum]]:
    """Drop each set that is part of another, or of its rim."""
    kept: list[Spread] = []
    for part in sorted(spreads, key=lambda s: (-s.dimension, -len(s.face.free))):
        if not any(other.holds(part.face, part.states) for other in kept):
            kept.append(part)
    return [(s, Continuum(s.relations, s.dimension, s.states.T, _attracting(s, constants))) for s in kept]
