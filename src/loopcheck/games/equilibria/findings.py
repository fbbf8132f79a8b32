"""Solving one face, and classifying the rest points on it."""

from __future__ import annotations

import itertools
from functools import cached_property, partial

import numpy as np
import sympy
from sympy.polys.rings import PolyElement

from loopcheck.games.equilibria.continua import Spread, spread_of
from loopcheck.games.equilibria.corners import corner_equilibria, corner_gains
from loopcheck.games.equilibria.elimination import Piece, never_zero, pieces
from loopcheck.games.equilibria.faces import Face
from loopcheck.games.equilibria.kinks import Branch, branches, sign_at
from loopcheck.games.equilibria.newton import distinct, polish, recognise, search, system_of
from loopcheck.games.equilibria.results import Equilibrium
from loopcheck.games.equilibria.spectrum import chop, eigenvalues_of, kind_of
from loopcheck.games.stating.algebra import MAX_TERMS, assemble, evaluator
from loopcheck.games.stating.field import field_of
from loopcheck.games.stating.legs import own_constants
from loopcheck.games.stating.model import Game
from loopcheck.inputs.algebra import expanded_size
from loopcheck.inputs.formulas import substitute

MAX_BRANCHES = 256  # smooth pieces of one face's equations


class Findings:
    """The equilibria of one game with numbers, gathered as its faces are solved."""

    def __init__(self, game: Game) -> None:
        self.rules, self.values = game.rules, game.values()
        self.gains, self.constants = corner_gains(game.rules, self.values), own_constants(game)
        self.scale = float(field_of(game.rules).scales(self.constants, 1).max())
        self.points: list[tuple[Face, Equilibrium]] = []
        self.spreads: list[Spread] = []
        self.doubtful: list[Face] = []
        self.notes: list[str] = []
        self.dimension = 1  # of the faces being searched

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
    def kinked(self) -> bool:
        return any(advantage.has(sympy.Max, sympy.Min) for advantage in self.advantages)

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

    def add(self, face: Face, branch: Branch, coordinates: list[sympy.Expr], noise: float = 1e-28) -> None:
        """Classify a root. The Jacobian is block triangular: a block within the face, and the gaps off it."""
        state = tuple(map(sympy.S, face.state(coordinates)))
        point = tuple(map(float, state))
        if min(face.in_use(coordinates)) <= 1e-100 or any(
            face == f and point == e.point for f, e in self.points
        ):
            return
        at = dict(zip(self.rules.shares, state, strict=True))
        if not branch.holds(at):
            return
        outward = [sympy.S(g).xreplace(at) for g in face.gaps(self.advantages, used=False)]
        columns = [sympy.Matrix(coordinates[group]) for group in face.groups if coordinates[group]]
        mixing = sympy.diag(*(sympy.diag(*v) - v * v.T for v in columns))
        sides = branches(Branch(self.equations(face)), sign_at(at)) if self.kinked else [branch]
        slopes = [_jacobian(side.equations, face.variables).xreplace(at) for side in sides]
        inward, smooth = mixing * slopes[0], all(other == slopes[0] for other in slopes[1:])
        if not all(entry.is_finite and entry.is_real for entry in (*inward, *outward)):
            self.doubtful.append(face)  # a pole, or a point with no derivative
            return
        near = field_of(self.rules).scales_near(np.array(point)[:, None], self.constants).max()
        noise *= min(self.scale, float(near))
        values = eigenvalues_of(inward, noise) if smooth else []
        values += [complex(chop(g.evalf(120), 0 if g.is_Rational else noise)) for g in outward]
        kind = kind_of(values) if smooth else "undecided"
        self.points.append((face, Equilibrium(point, state, tuple(values), kind, face.where)))

    def keep(self, spread: Spread, branch: Branch) -> None:
        if part := spread.where(branch.conditions):
            self.spreads.append(part)
        else:
            self.doubtful.append(spread.face)  # the sample may have missed a small part

    def numerically(self, face: Face, branch: Branch) -> None:
        field, equations = field_of(self.rules), branch.equations
        self.doubtful.append(face)

        def system(v: np.ndarray) -> np.ndarray:
            return np.array(face.gaps(field.advantages(face.states(v), self.constants), used=True))

        roots, slack = search(face, system_of(face, equations) if self.kinked else system)
        if len(simple := distinct(roots[slack == 0], 1e-8)):
            for coordinates in polish(face, equations, simple):
                self.add(face, branch, coordinates)
        if len(degenerate := distinct(roots[slack > 0], 1e-3)) > 10:
            zeros = [sympy.Eq(e, 0, evaluate=False) for e in equations if e != 0]
            self.keep(Spread(face, zeros, int(np.median(slack[slack > 0])), roots[slack > 0]), branch)
            return
        for root in degenerate:
            self.add(face, branch, [recognise(sympy.Float(v), 1000, 1e-7) for v in root], noise=1e-4)

    def take(self, face: Face, branch: Branch, piece: Piece) -> None:
        if not piece.free:
            self.add(face, branch, piece.coordinates)
            return
        spread = spread_of(face, piece) if piece.solved else None
        if not piece.solved or (
            spread and piece.equations and len(distinct(spread.coordinates[:50], 1e-3)) < 3
        ):
            self.numerically(face, branch)
            return
        if spread:
            self.keep(spread, branch)
        # One equation of degree 1 in each unknown has no stray points, so what was found is all there is.
        plain = len(piece.equations) == 1 and spread and max(sympy.degree_list(piece.equations[0])) == 1
        if piece.equations and not plain:
            self.doubtful.append(face)

    def equations(self, face: Face) -> list[sympy.Expr]:
        on_face = dict(zip(self.rules.shares, map(sympy.S, face.state(face.variables)), strict=True))
        return [gap.xreplace(on_face) for gap in face.gaps(self.advantages, used=True)]

    def solve(self, face: Face) -> None:
        sides = [Branch(self.equations(face))]
        if self.kinked:
            sides = list(itertools.islice(branches(sides[0], partial(_sign_on, face)), MAX_BRANCHES + 1))
        if len(sides) > MAX_BRANCHES:
            self.notes.append(
                f"Kinks make more than {MAX_BRANCHES} pieces, so this was not searched: {face}."
            )
            return
        for branch in sides:
            if (polynomials := _polynomials(branch.equations, face.variables)) is None:
                self.numerically(face, branch)
                continue
            unknowns = list(polynomials[0].ring.gens)
            for piece in pieces(polynomials, unknowns, unknowns):
                self.take(face, branch, piece)


def _sign_on(face: Face, formula: sympy.Expr) -> bool | None:
    """Whether a formula is positive all over an open face, or negative; None if neither is plain."""
    polynomials = _polynomials([formula], face.variables) if formula.is_polynomial(*face.variables) else None
    if not (polynomials and polynomials[0] and never_zero(polynomials[0])):
        return None
    return sign_at(dict.fromkeys(face.variables, sympy.S.Half))(formula)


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


def _jacobian(equations: list[sympy.Expr], variables: list[sympy.Symbol]) -> sympy.Matrix:
    """Differentiate polynomials as such, which is many times quicker."""
    plain = all(equation.is_polynomial(*variables) for equation in equations)
    if plain and len(variables) > 2 and (polynomials := _polynomials(equations, variables)):
        return sympy.Matrix([[poly.diff(gen).as_expr() for gen in poly.ring.gens] for poly in polynomials])
    return sympy.Matrix(equations).jacobian(variables)


def classify(game: Game, face: Face, coordinates: list[sympy.Expr]) -> Equilibrium | None:
    """The eigenvalues and kind of a known equilibrium; None if the equations have no derivative there."""
    found = Findings(game)
    if not coordinates:
        return next(
            each for each in corner_equilibria(game.rules, found.gains) if list(each.point) == face.state([])
        )
    found.add(face, Branch(found.equations(face)), coordinates)
    return found.points[0][1] if found.points else None
