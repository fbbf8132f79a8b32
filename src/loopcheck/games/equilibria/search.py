"""Every equilibrium, face by face."""

from __future__ import annotations

import itertools
from dataclasses import replace
from functools import cached_property

import numpy as np
import sympy
from sympy.polys.rings import PolyElement

from loopcheck.games.equilibria.continua import Spread, maximal, spread_of
from loopcheck.games.equilibria.corners import corner_equilibria, corner_gains
from loopcheck.games.equilibria.elimination import Piece, pieces
from loopcheck.games.equilibria.faces import Face, supports
from loopcheck.games.equilibria.newton import distinct, polish, recognise, search
from loopcheck.games.equilibria.results import Equilibria, Equilibrium
from loopcheck.games.equilibria.spectrum import chop, eigenvalues_of, kind_of
from loopcheck.games.stating.algebra import MAX_TERMS, assemble, evaluator
from loopcheck.games.stating.field import field_of
from loopcheck.games.stating.legs import own_constants
from loopcheck.games.stating.model import Game
from loopcheck.inputs.algebra import expanded_size
from loopcheck.inputs.formulas import substitute

REMEMBERED = 32  # sets of values for one game
MAX_FACES = 60_000  # looked at
MAX_WORK = 5000  # faces that need solving, weighted by their dimension


class _Search:
    """The equilibria of one game with numbers, gathered as its faces are solved."""

    def __init__(self, game: Game) -> None:
        self.rules, self.values = game.rules, game.values()
        self.gains, self.constants = corner_gains(game.rules, self.values), own_constants(game)
        self.scale = float(field_of(game.rules).scales(self.constants, 1).max())
        self.points: list[tuple[Face, Equilibrium]] = []
        self.spreads: list[Spread] = []
        self.doubtful: list[Face] = []

    @cached_property
    def advantages(self) -> list[sympy.Expr]:
        return [
            substitute(formula, self.values, None)
            if terms is None
            else assemble(
                {p: sympy.Rational(evaluator(c)(self.values)) for p, c in terms.items()}, self.rules.shares
            )
            for formula, terms in zip(self.rules.advantages, self.rules.terms, strict=True)
        ]

    @cached_property
    def _signs(self) -> list[np.ndarray]:
        """The sign of each player's gain from switching, by profile and new strategy."""
        signs = [np.zeros((*self.rules.sizes, size), dtype=np.int8) for size in self.rules.sizes]
        for profile, gains in self.gains.items():
            for i, block in enumerate(self.rules.blocks):
                signs[i][profile] = np.insert([(g > 0) - (g < 0) for g in gains[block]], profile[i], 0)
        return signs

    def dominated(self, face: Face) -> bool:
        """Whether one strategy in use beats another all over the open face."""
        for i, used in enumerate(face.support):
            if len(used) > 1:
                signs = np.moveaxis(self._signs[i][np.ix_(*face.support, used)], i, -2).reshape(
                    -1, len(used) ** 2
                )
                if ((signs.min(axis=0) >= 0) & (signs.max(axis=0) > 0)).any():
                    return True
        return False

    def add(
        self, face: Face, equations: list[sympy.Expr], coordinates: list[sympy.Expr], noise: float = 1e-28
    ) -> None:
        """Classify a root. The Jacobian is block triangular: a block within the face, and the gaps off it."""
        state = tuple(map(sympy.S, face.state(coordinates)))
        point = tuple(map(float, state))
        if min(face.in_use(coordinates)) <= 1e-100 or any(
            face == f and point == e.point for f, e in self.points
        ):
            return
        at = dict(zip(self.rules.shares, state, strict=True))
        outward = [sympy.S(g).xreplace(at) for g in face.gaps(self.advantages, used=False)]
        columns = [sympy.Matrix(coordinates[group]) for group in face.groups if coordinates[group]]
        mixing = sympy.diag(*(sympy.diag(*v) - v * v.T for v in columns))
        inward = mixing * sympy.Matrix(equations).jacobian(face.variables).xreplace(at)
        if not all(entry.is_finite and entry.is_real for entry in (*inward, *outward)):
            self.doubtful.append(face)  # a pole, or a point with no derivative
            return
        values = eigenvalues_of(inward, noise * self.scale)
        values += [complex(chop(g.evalf(120), 0 if g.is_Rational else noise * self.scale)) for g in outward]
        self.points.append((face, Equilibrium(point, state, tuple(values), kind_of(values), face.where)))

    def numerically(self, face: Face, equations: list[sympy.Expr]) -> None:
        field = field_of(self.rules)
        self.doubtful.append(face)
        roots, slack = search(
            face, lambda v: np.array(face.gaps(field.advantages(face.states(v), self.constants), used=True))
        )
        if len(simple := distinct(roots[slack == 0], 1e-8)):
            for coordinates in polish(face, equations, simple):
                self.add(face, equations, coordinates)
        if len(degenerate := distinct(roots[slack > 0], 1e-3)) > 10:
            conditions = [sympy.Eq(e, 0, evaluate=False) for e in equations if e != 0]
            self.spreads.append(Spread(face, conditions, int(np.median(slack[slack > 0])), roots[slack > 0]))
            return
        for root in degenerate:
            self.add(face, equations, [recognise(sympy.Float(v), 1000, 1e-7) for v in root], noise=1e-4)

    def take(self, face: Face, equations: list[sympy.Expr], piece: Piece) -> None:
        if not piece.free:
            self.add(face, equations, piece.coordinates)
            return
        spread = spread_of(face, piece) if piece.solved else None
        if not piece.solved or (
            spread and piece.equations and len(distinct(spread.coordinates[:50], 1e-3)) < 3
        ):
            self.numerically(face, equations)
            return
        self.spreads += [spread] if spread else []
        # One equation of degree 1 in each unknown has no stray points, so what was found is all there is.
        plain = len(piece.equations) == 1 and spread and max(sympy.degree_list(piece.equations[0])) == 1
        if piece.equations and not plain:
            self.doubtful.append(face)

    def equations(self, face: Face) -> list[sympy.Expr]:
        on_face = dict(zip(self.rules.shares, map(sympy.S, face.state(face.variables)), strict=True))
        return [gap.xreplace(on_face) for gap in face.gaps(self.advantages, used=True)]

    def solve(self, face: Face) -> None:
        equations = self.equations(face)
        polynomials = _polynomials(equations, face.variables)
        if polynomials is None:
            self.numerically(face, equations)
            return
        unknowns = list(polynomials[0].ring.gens)
        for piece in pieces(polynomials, unknowns, unknowns):
            self.take(face, equations, piece)

    def run(self) -> list[str]:
        """Solve the faces from edges upwards, as far as the limits allow; say what is left in doubt."""
        seen, work = 0, 0.0
        notes = []
        for dimension in range(1, len(self.rules.shares) + 1):
            level = list(itertools.islice(supports(self.rules.sizes, dimension), MAX_FACES - seen + 1))
            faces = (Face(self.rules, support) for support in level)
            seen += len(level)
            needed = (
                [f for f in faces if not (self.rules.multilinear and self.dominated(f))]
                if seen <= MAX_FACES
                else []
            )
            work += len(needed) * (dimension / 2 if len(self.rules.players) == 2 else dimension**2)
            if seen > MAX_FACES or work > MAX_WORK:
                notes.append(f"The game is large: faces of dimension {dimension} and more were not searched.")
                break
            for face in needed:
                self.solve(face)
        if names := list(dict.fromkeys(map(str, self.doubtful))):
            where = "; ".join(names[:3]) + (f"; and {len(names) - 3} more" if names[3:] else "")
            notes.append(f"The search was partly numerical, so there may be more equilibria on: {where}.")
        return notes


def _polynomials(equations: list[sympy.Expr], variables: list[sympy.Symbol]) -> list[PolyElement] | None:
    """The equations' numerators, if they are polynomials of moderate size with rational coefficients."""
    ring = sympy.ring(variables, sympy.QQ, sympy.grevlex)[0]
    tops = [e if e.is_polynomial(*variables) else sympy.together(e).as_numer_denom()[0] for e in equations]
    if any(expanded_size(top) > MAX_TERMS or not top.is_polynomial(*variables) for top in tops):
        return None
    try:
        return [ring(top) for top in tops]
    except ValueError:
        return None


def classify(game: Game, face: Face, coordinates: list[sympy.Expr]) -> Equilibrium | None:
    """The eigenvalues and kind of a known equilibrium; None if the equations have no derivative there."""
    found = _Search(game)
    if not coordinates:
        return next(
            each for each in corner_equilibria(game.rules, found.gains) if list(each.point) == face.state([])
        )
    found.add(face, found.equations(face), coordinates)
    return found.points[0][1] if found.points else None


def _equilibria(game: Game) -> Equilibria:
    rules, found = game.rules, _Search(game)
    notes = found.run()
    sets = maximal(found.spreads, found.constants)

    def isolated(face: Face, each: Equilibrium) -> bool:
        on_set = (spread.holds(face, np.array(each.point)[:, None]) for spread, _ in sets)
        return 0 not in each.eigenvalues or not any(on_set)

    corners = [
        replace(each, isolated=isolated(Face(rules, tuple((s,) for s in profile)), each))
        for profile, each in zip(rules.corners, corner_equilibria(rules, found.gains), strict=True)
    ]
    ordered = sorted(found.points, key=lambda pair: (len(pair[0].free), pair[1].point))
    others = [each for face, each in ordered if isolated(face, each)]
    return Equilibria((*corners, *others), tuple(continuum for _, continuum in sets), tuple(notes))


def find_equilibria(game: Game) -> Equilibria:
    """Find and classify every equilibrium, for the values in ``game.parameters``.

    Each face is solved in rational arithmetic, so a zero eigenvalue is found to be zero. A face on which the
    equations are not polynomials, or stay nonlinear in more than four shares, is searched numerically, and
    the result's `notes` say so. The schedule plays no part.

    Returns
    -------
    Equilibria
    """
    solved, values = game.rules.solved, tuple(game.values().items())
    if values not in solved:
        if len(solved) >= REMEMBERED:
            del solved[next(iter(solved))]
        solved[values] = _equilibria(game)
    return solved[values]
