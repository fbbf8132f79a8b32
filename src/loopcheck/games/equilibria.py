"""Every rest point of the replicator equations, by enumerating supports.

At a rest point, all strategies that a player uses earn the same (Hofbauer and Sigmund, Evolutionary Games and
Population Dynamics, 1998). So each face has its own equations, which are split at any kink and solved exactly
where `roots` can. Budgets count faces, pieces and terms, so every machine gives the same answer.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import sympy

from loopcheck.games.clock import Clock, checkpoint
from loopcheck.games.faces import Face, Spread, maximal, polish, search, spread_of, supports, system_of
from loopcheck.games.field import field_of, own_constants
from loopcheck.games.game import Game, assemble
from loopcheck.games.roots import Piece, distinct, formula_of, never_zero, pieces, polynomials_of, recognise
from loopcheck.games.stability import (
    PRECISION,
    Equilibria,
    Equilibrium,
    corner_equilibria,
    corner_gains,
    eigenvalues_of,
    kind_of,
    signed_float,
)
from loopcheck.inputs.formulas import substitute
from loopcheck.progress import tell
from loopcheck.symbolic.compiling import evaluate

Sign = Callable[[sympy.Expr], bool | None]  # whether a formula is 0 or more; None if that varies


@dataclass(frozen=True)
class Branch:
    """Smooth `equations`, which are the true ones where all `conditions` are 0 or more."""

    equations: list[sympy.Expr]
    conditions: tuple[sympy.Expr, ...] = ()

    def holds(self, point: Mapping[sympy.Symbol, sympy.Expr]) -> bool:
        return all(map(sign_at(point), self.conditions))


def sign_at(point: Mapping[sympy.Symbol, sympy.Expr]) -> Sign:
    """Decide signs at a point, which is exact or has 120 digits."""

    def sign(formula: sympy.Expr) -> bool:
        value = formula.xreplace(point)
        value = value if value.is_Rational else value.evalf(100, chop=1e-80)
        return bool(value.is_real and value >= 0)

    return sign


def branches(whole: Branch, sign: Sign) -> Iterator[Branch]:
    """Choose an argument for each kink, outermost first, unless `sign` shows that it is never the one."""
    parts = (part for equation in whole.equations for part in sympy.preorder_traversal(equation))
    kink = next((part for part in parts if isinstance(part, sympy.Max | sympy.Min)), None)
    if kink is None:
        yield whole
        return
    side = 1 if isinstance(kink, sympy.Max) else -1
    for chosen in kink.args:
        leads = {
            lead: sign(lead) for other in kink.args if other != chosen for lead in [side * (chosen - other)]
        }
        if False not in leads.values():
            equations = [equation.xreplace({kink: chosen}) for equation in whole.equations]
            conditions = (*whole.conditions, *(lead for lead, known in leads.items() if known is None))
            yield from branches(Branch(equations, conditions), sign)


ROUGH = 1e-4  # the accuracy of a multiple root that was found numerically
NOISE = 1e-28  # of a player's payoffs, at an irrational point: above the square root of a constant's error
MAX_BRANCHES = 256  # smooth pieces of one face's equations


class Findings:
    """The equilibria of one game with numbers, gathered as its faces are solved."""

    def __init__(self, game: Game) -> None:
        self.rules, self.values = game.rules, game.values()
        self.gains, self.constants = corner_gains(game.rules, self.values), own_constants(game)
        self.points: list[tuple[Face, Equilibrium]] = []
        self.spreads: list[Spread] = []
        self.doubtful: list[Face] = []
        self.notes: list[str] = []
        self.dimension = 1  # of the faces being searched

    @cached_property
    def advantages(self) -> list[sympy.Expr]:
        advantages = []
        for formula, terms in zip(self.rules.advantages, self.rules.terms, strict=True):
            if terms is None:
                advantages.append(substitute(formula, self.values, None))
            else:
                numbers = map(sympy.Rational, evaluate(terms.values(), self.values))
                advantages.append(assemble(dict(zip(terms, numbers, strict=True)), self.rules.shares))
        return advantages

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
        checkpoint()
        for i, used in enumerate(face.support):
            if len(used) > 1:
                signs = np.moveaxis(self._signs[i][np.ix_(*face.support, used)], i, -2).reshape(
                    -1, len(used) ** 2
                )
                if ((signs.min(axis=0) >= 0) & (signs.max(axis=0) > 0)).any():
                    return True
        return False

    def add(self, face: Face, branch: Branch, coordinates: list[sympy.Expr], accuracy: float = 0.0) -> None:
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
        units = field_of(self.rules).units(np.array(point)[:, None], self.constants)[:, 0]
        noise = accuracy or NOISE
        used = np.array([len(support) for support in face.support])
        values = eigenvalues_of(inward, np.repeat(units, used - 1).tolist(), noise) if smooth else []
        for gap, unit in zip(outward, np.repeat(units, self.rules.sizes - used), strict=True):
            value = gap.evalf(PRECISION)
            values.append(complex(signed_float(value) if gap.is_Rational or abs(value) > noise * unit else 0))
        kind = kind_of(values) if smooth else "undecided"
        self.points.append(
            (face, Equilibrium(point, state, tuple(values), kind, face.where, accuracy=accuracy))
        )

    def keep(self, spread: Spread, branch: Branch) -> None:
        if part := spread.where(branch.conditions):
            self.spreads.append(part)
        else:
            self.doubtful.append(spread.face)  # the sample may have missed a small part

    def numerically(self, face: Face, branch: Branch) -> None:
        self.doubtful.append(face)
        equations = branch.equations
        roots, slack = search(face, system_of(face, equations))
        simple = distinct(roots[slack == 0], 1e-8)
        if len(simple):
            for coordinates in polish(face, equations, simple):
                self.add(face, branch, coordinates)
        degenerate = distinct(roots[slack > 0], 1e-3)
        if len(degenerate) > 10:
            zeros = [sympy.Eq(e, 0, evaluate=False) for e in equations if e != 0]
            self.keep(Spread(face, zeros, int(np.median(slack[slack > 0])), roots[slack > 0]), branch)
            return
        for root in degenerate:
            self.add(face, branch, [recognise(sympy.Float(v), 1000, 1e-7) for v in root], accuracy=ROUGH)

    def take(self, face: Face, branch: Branch, piece: Piece) -> None:
        if not piece.free:
            self.add(face, branch, piece.coordinates)
            return
        try:
            spread = spread_of(face, piece) if piece.solved else None
            stray = spread and piece.equations and len(distinct(spread.coordinates[:50], 1e-3)) < 3
        except OverflowError:
            spread, stray = None, True
        if stray or not piece.solved:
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
            checkpoint()
            polynomials = polynomials_of(branch.equations, face.variables)
            if polynomials is None:
                self.numerically(face, branch)
                continue
            for piece in pieces(polynomials, face.variables):
                self.take(face, branch, piece)


def _sign_on(face: Face, formula: sympy.Expr) -> bool | None:
    """Whether a formula is positive all over an open face, or negative; None if neither is plain."""
    polynomials = (
        polynomials_of([formula], face.variables) if formula.is_polynomial(*face.variables) else None
    )
    if not (polynomials and polynomials[0] and never_zero(polynomials[0])):
        return None
    return sign_at(dict.fromkeys(face.variables, sympy.S.Half))(formula)


def _jacobian(equations: list[sympy.Expr], variables: list[sympy.Symbol]) -> sympy.Matrix:
    """Differentiate polynomials as such, which is many times quicker."""
    plain = all(equation.is_polynomial(*variables) for equation in equations)
    if plain and len(variables) > 2 and (polynomials := polynomials_of(equations, variables)):
        return sympy.Matrix(
            [
                [formula_of(poly.derivative(i), variables) for i in range(len(variables))]
                for poly in polynomials
            ]
        )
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


REMEMBERED = 32  # sets of values for one game
MAX_FACES = 60_000  # looked at
MAX_WORK = 5000  # faces that need solving, weighted by their dimension


def _search(found: Findings) -> bool:
    """Solve the faces from edges upwards, as far as the limits of size allow."""
    seen, work = 0, 0.0
    for dimension in range(1, len(found.rules.shares) + 1):
        found.dimension = dimension
        tell(f"Finding equilibria: listing the faces of dimension {dimension}")
        level = list(itertools.islice(supports(found.rules.sizes, dimension), MAX_FACES - seen + 1))
        faces = (Face(found.rules, support) for support in level)
        seen += len(level)
        needed = (
            [f for f in faces if not (found.rules.multilinear and found.dominated(f))]
            if seen <= MAX_FACES
            else []
        )
        work += len(needed) * (dimension / 2 if len(found.rules.players) == 2 else dimension**2)
        if seen > MAX_FACES or work > MAX_WORK:
            found.notes.append(
                f"The game is large: faces of dimension {dimension} and more were not searched."
            )
            break
        for count, face in enumerate(needed, 1):
            tell(f"Finding equilibria: face {count:,} of {len(needed):,} of dimension {dimension}")
            found.solve(face)
    return True


def _gathered(found: Findings) -> Equilibria:
    rules, notes = found.rules, found.notes
    if names := list(dict.fromkeys(map(str, found.doubtful))):
        where = "; ".join(names[:3]) + (f"; and {len(names) - 3} more" if names[3:] else "")
        notes.append(f"The search was partly numerical, so there may be more equilibria on: {where}.")
    sets = maximal(found.spreads, found.constants)

    def isolated(face: Face, each: Equilibrium) -> bool:
        on_set = (spread.holds(face, np.array(each.point)[:, None]) for spread, _ in sets)
        return (0 not in each.eigenvalues and each.kind != "undecided") or not any(on_set)

    corners = [
        replace(each, isolated=isolated(Face(rules, tuple((s,) for s in profile)), each))
        for profile, each in zip(rules.corners, corner_equilibria(rules, found.gains), strict=True)
    ]
    ordered = sorted(found.points, key=lambda pair: (len(pair[0].free), pair[1].point))
    others = [each for face, each in ordered if isolated(face, each)]
    return Equilibria((*corners, *others), tuple(continuum for _, continuum in sets), tuple(notes))


def equilibria_in_time(game: Game, clock: Clock) -> Equilibria:
    """Give the equilibria that are found before the time runs out; the corners always are."""
    solved, values = game.rules.solved, tuple(game.values().items())
    if values not in solved:
        found = Findings(game)
        if not clock.run("all equilibria", lambda: _search(found)):
            found.notes.append(
                f"Time ran out: faces of dimension {found.dimension} and more were not all searched."
            )
            # With the time gone, few points of each continuum are tried for whether it attracts.
            found.spreads = [
                replace(each, coordinates=each.coordinates[:: 1 + len(each.coordinates) // 8])
                for each in found.spreads
            ]
            return _gathered(found)
        if len(solved) >= REMEMBERED:
            del solved[next(iter(solved))]
        solved[values] = _gathered(found)
    return solved[values]


def find_equilibria(game: Game) -> Equilibria:
    """Find and classify every equilibrium, for the values in ``game.parameters``.

    Each face is solved in rational arithmetic or with bounds on all rounding, so a zero eigenvalue is found
    to be zero. A face that neither can settle, as when its equations are not polynomials, is searched
    numerically, and the result's `notes` say so. The schedule plays no part.

    Returns
    -------
    Equilibria
    """
    return equilibria_in_time(game, Clock())
