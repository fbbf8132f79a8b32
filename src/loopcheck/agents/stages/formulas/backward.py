"""Backward induction as it is done by hand, in the regime of one play: with what binds there, binding."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr, S, Symbol

from loopcheck.agents.stages.calculus import slope, symbols_of
from loopcheck.agents.stages.conditions import CHOICE, EDGE, KINK, MARKET, Mover, Stage, Unknown
from loopcheck.agents.stages.formulas.elimination import Guide, NoFormulaError, eliminated
from loopcheck.agents.stages.formulas.factoring import Point, factored, value, vanishes

Known = dict[Symbol, Expr]


def regime(stages: Sequence[Stage], point: Point) -> Known:
    """Return the unknowns that are on a bound, and the weights that are 0 or 1, with those values."""
    fixed: Known = {}
    for each in stages[0].own:
        on = [weight for weight, bound, _ in each.sides() if _equal(point[each.symbol], value(bound, point))]
        fixed |= {weight: S(int(on[:1] == [weight])) for weight, _, _ in each.sides()}
    for stage in stages:
        for each in stage.own:
            for weight, bound, _ in each.sides():
                if fixed.get(weight) == 1:
                    fixed[each.symbol] = bound
    return fixed


def _equal(a: float, b: float) -> bool:
    return abs(a - b) <= 1e-12 + 1e-10 * abs(b)


@dataclass
class Derivation:
    """The answer in one regime, in the parameters.

    Attributes
    ----------
    formulas
        For every unknown that the conditions fix. They may hold `loose`, which they leave open.
    stated
        Each stage's own unknowns with their conditions, once the later stages' formulas are put in.
    objectives
        Likewise each mover's Lagrangian, by its name and stage.
    """

    stages: Sequence[Stage]
    fixed: Known
    guide: Guide
    formulas: Known = field(default_factory=dict)
    loose: list[Symbol] = field(default_factory=list)
    stated: dict[float, list[Unknown]] = field(default_factory=dict)
    objectives: dict[tuple[str, float], Expr] = field(default_factory=dict)

    def put(self, formula: Expr) -> Expr:
        """Return a formula of the unknowns as one of the parameters."""
        return self.guide.put(formula, self.formulas)

    def inside(self, unknown: Unknown) -> bool:
        """Whether the unknown is free to move both ways: on no bound, and not held at the edge of one."""
        return all(self.fixed.get(weight) == 0 for weight, _, _ in unknown.sides())

    def curvature(self, mover: Mover, stage: Stage, choices: Sequence[Symbol]) -> list[list[Expr]]:
        """Return the second derivatives of what the mover maximises."""
        objective = self.objectives[mover.name, stage.number]
        return [[slope(slope(objective, a), b) for b in choices] for a in choices]


def _stated(done: Derivation, stage: Stage, later: Sequence[Unknown]) -> Iterator[Unknown]:
    """Yield the stage's own unknowns, with conditions in which the later stages are substituted."""
    known = done.formulas
    weights = {
        u.symbol: done.fixed[u.symbol] for u in stage.own if u.role != CHOICE and u.symbol in done.fixed
    }
    for mover in stage.movers:
        done.objectives[mover.name, stage.number] = mover.lagrangian.xreplace(known).xreplace(weights)
    gaps = {
        weight: way * (each.symbol - bound - each.condition)
        for each in later
        for weight, bound, way in each.sides()
    }
    for each in stage.own:
        if not later:
            condition = each.condition
        elif each.role == CHOICE:
            condition = -sum(slope(done.objectives[name, stage.number], each.symbol) for name in each.agents)
        elif each.role == MARKET:
            condition = slope(done.objectives[each.agents[0], stage.number], each.of)
        else:
            condition = gaps.get(each.symbol, each.condition).xreplace(known)
        yield replace(each, condition=sympy.sympify(condition, strict=True))


def derived(stages: Sequence[Stage], point: Point) -> Derivation:
    """Solve each stage's conditions for its own unknowns, from the last stage to the first."""
    done, later = Derivation(stages, regime(stages, point), Guide(point)), list[Unknown]()
    for index, stage in reversed(list(enumerate(stages))):
        done.stated[stage.number] = later = list(_stated(done, stage, later))
        free = [each for each in later if each.symbol not in done.fixed]
        # An earlier choice stays a symbol even on its bound: its mover's condition needs the slope there.
        earlier = {
            each.symbol for some in stages[:index] for each in some.own if each.role in (CHOICE, MARKET)
        }
        fixed = {name: its for name, its in done.fixed.items() if name not in earlier}
        equations = [each.equation().xreplace(fixed) for each in free]
        found = eliminated(equations, [each.symbol for each in free], done.guide)
        done.loose += [each.symbol for each in free if each.symbol not in found]
        found |= {each.symbol: done.fixed[each.symbol] for each in later if each.symbol in done.fixed}
        done.formulas = {
            name: done.guide.put(formula, found) for name, formula in done.formulas.items()
        } | found
    return done


def _pivots(curvature: list[list[Expr]], normals: list[list[Expr]], point: Point) -> Iterator[Expr]:
    """Yield what is positive when the curvature is negative along every way that keeps to the `normals`."""
    matrix, rest = (
        sympy.Matrix(curvature),
        sympy.Matrix(len(normals), len(curvature), [*itertools.chain(*normals)]),
    )
    while rest.rows and matrix.rows:
        normal, rest = rest[0, :], rest[1:, :]
        moved = [i for i, rate in enumerate(normal) if not vanishes(rate, point)]
        if moved:
            ways = sympy.eye(matrix.rows)
            ways[moved[0], :] = -normal / normal[moved[0]]
            ways.col_del(moved[0])
            matrix, rest = (ways.T * matrix * ways).applyfunc(factored), (rest * ways).applyfunc(factored)
    while matrix.rows:
        pivot, row, matrix = matrix[0, 0], matrix[0, 1:], matrix[1:, 1:]
        if pivot == 0 and not any(row):
            continue
        if vanishes(pivot, point):
            raise NoFormulaError("the second-order conditions do not decide at these values")
        yield -pivot
        matrix = (matrix - row.T * row / pivot).applyfunc(factored) if matrix.rows else matrix


def _second_order(done: Derivation, stage: Stage, mover: Mover, point: Point) -> Iterator[Expr]:
    choices = [each for each in mover.choices if each not in done.fixed and each not in done.loose]
    binding = [
        each.condition.xreplace(done.fixed)
        for each in done.stated[stage.number]
        if each.role not in (CHOICE, MARKET)
        and done.inside(each)
        and mover.name in (each.agents or [mover.name])
    ]
    curvature = [[done.put(each) for each in row] for row in done.curvature(mover, stage, choices)]
    normals = [[done.put(slope(each, choice)) for choice in choices] for each in binding]
    return _pivots(curvature, normals, point)


def requirements(done: Derivation, point: Point) -> Iterator[tuple[Expr, bool]]:
    """Yield what must not be negative for the regime to hold, and whether it must not be zero either."""
    for stage in reversed(done.stages):
        for mover in stage.movers:
            yield from ((each, True) for each in _second_order(done, stage, mover, point))
    for stage in done.stages:
        for each in done.stated[stage.number]:
            for weight, bound, way in each.sides():
                if done.fixed.get(weight) == 0:
                    yield done.put(way * (each.symbol - bound)), False
                elif done.fixed.get(weight) == 1 and each.role != EDGE:  # an edge repeats its follower
                    yield done.put(way * each.condition), False
    yield from ((done.put(each), False) for each in done.guide.signs)


def concave(done: Derivation, stage: Stage, mover: Mover, point: Mapping[Symbol, float]) -> bool:
    """Whether, with the later formulas put in, the mover maximises a concave quadratic that has no kink."""
    if any(
        (each.role == KINK and each.symbol in symbols_of(mover.lagrangian))
        or (each.role == EDGE and each.symbol not in done.fixed)
        for some in done.stages
        for each in some.own
    ):
        return False
    curvature = [[factored(each) for each in row] for row in done.curvature(mover, stage, mover.choices)]
    if any(symbols_of(each) & set(mover.choices) for row in curvature for each in row):
        return False
    try:
        return all(value(each, point) > 0 for each in _pivots(curvature, [], point))
    except NoFormulaError:
        return False
