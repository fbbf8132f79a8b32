"""A model's conditions as one function of one vector, with its Newton step."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from loopcheck.agents.conditions import derive
from loopcheck.agents.data import Data
from loopcheck.agents.statement import Unknown
from loopcheck.agents.units import natural_units
from loopcheck.errors import InputError
from loopcheck.solvers.accuracy import EPSILON, Report, active_set, errors
from loopcheck.solvers.blocks import Blocks
from loopcheck.solvers.elimination import semidefinite, solver
from loopcheck.solvers.local import STEP, tangent
from loopcheck.solvers.problem import Array, Point, Problem, Solver
from loopcheck.solvers.solution import Solution
from loopcheck.symbolic.evaluation import Values, aligner, bulk, finite
from loopcheck.symbolic.indexed import Family, free, pieces, rename
from loopcheck.symbolic.quadrature import Area

ORDINARY = (1e-2, 1e5)  # a model whose typical sizes all lie here is solved in the units that it is typed in


def _no_area(family: Family) -> InputError:
    cause = "a mean or an integral in it, or its slope, is undefined, infinite or too rough for quadrature"
    remedy = "Keep what is under a root, a logarithm or a division positive for every draw, as max(D, 0) does"
    return InputError(f"{cause} at every point tried", remedy, family.place)


class System:
    """The conditions for one set of parameters. The vector holds each family in turn."""

    def __init__(self, data: Data) -> None:
        derivation = derive(data.statement)
        if data.staged and data.jump:
            cause = f"{data.jump.name} jumps, so first-order conditions do not describe this model"
            raise InputError(cause, "Solve it with 'equilibrium'", data.jump.place)
        if data.statement.may_be_staged and not data.staged:  # parameters have put all agents in one stage
            data.statement.refuse_idle_constraints(staged=False)
        self.derivation, self.data, self.conditions = derivation, data, derivation.conditions
        statement = self.statement = derivation.statement
        families: dict[str, Family] = {**statement.unknowns, **statement.constraints, **derivation.kinks}
        self.families = {name: families[name] for name in self.conditions.indices}
        formulas = self.conditions.formulas
        data.allow("conditions", ((f.indices, [formulas[n]], f.place) for n, f in self.families.items()))
        self.shapes = {name: data.shape(family.indices) for name, family in self.families.items()}
        self.slices = Blocks(self.shapes, {}).slices()
        self.size = sum(map(math.prod, self.shapes.values()))
        program = self.conditions.program
        self.base = Values(program, data.sizes, dict(data.arrays), data.absent)
        self._rows = [program.plan(self.conditions.formulas[n], f.indices) for n, f in self.families.items()]
        self._edges = [program.plan(edge, tuple(sorted(free(edge)))) for edge in derivation.edges]
        self._complex = any(map(np.iscomplexobj, data.arrays.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return System, (self.data,)

    def unpack(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Return a view of `x` for each family."""
        return {name: x[part].reshape(self.shapes[name]) for name, part in self.slices.items()}

    def pack(self, arrays: Mapping[str, Any], kind: type = float) -> np.ndarray:
        """Return one vector from an array or a number for each family."""
        x: np.ndarray = np.empty(self.size, kind)
        for name, view in self.unpack(x).items():
            view[...] = arrays[name]
        return x

    def values(self, x: np.ndarray) -> Values:
        """Return the arrays of the unknowns, and on demand those of definitions, prices and objectives."""
        return self.base.at(self.unpack(x))

    def report(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Return the whole array of every reported family and objective, with NaN for absent members."""
        values, statement, families = self.values(x), self.statement, self.statement.outcomes
        found = {name: values.full(family.symbol, family.indices) for name, family in families.items()}
        for name, mask in self.data.absent.items():
            found[name] = np.where(mask, np.nan, found[name])
            if price := statement.unknowns[name].price:
                found[price.name] = np.where(
                    aligner(families[name].indices, price.indices)(mask), np.nan, found[price.name]
                )
        return found

    def refuse_undefined_areas(self) -> None:
        """Name a formula that is left to quadrature, when no point was found at which all are defined."""
        for each in self.statement.formulas.values():
            if each.formula.has(Area):
                raise _no_area(each)

    def refuse_undefined(self) -> None:
        """Name a formula that the parameters alone make undefined, as 0 does 1/a."""
        statement, varies = self.statement, self.conditions.program.varies
        stated: list[tuple[Family, Any]] = [(each, each.formula) for each in statement.formulas.values()]
        stated += [(each, each.slack) for each in statement.constraints.values()]
        stated += [
            (each, each.condition) for each in statement.unknowns.values() if each.condition is not None
        ]
        for family, formula in stated:
            for part in reversed(pieces(formula)):
                if not part.args or varies(part):
                    continue
                axes = tuple(sorted(free(part)))
                good = np.isfinite(self.base.full(part, axes))
                if not (good.all() or (self.data.absent and good.any())):
                    at = np.unravel_index(np.argmin(good), good.shape)
                    shown = statement.plain(
                        rename(part, {axis: str(n + 1) for axis, n in zip(axes, at, strict=True)})
                    )
                    if part.has(Area):
                        raise _no_area(family)
                    raise InputError(
                        f"{shown} is undefined", "Change its parameters, or the formula", family.place
                    )

    def name(self, position: int) -> str:
        """Return the name of one unknown."""
        name = next(name for name, part in self.slices.items() if position < part.stop)
        at = np.unravel_index(position - self.slices[name].start, self.shapes[name])
        return self.data.member(self.families[name], at)

    @cached_property
    def absent(self) -> np.ndarray:
        """Marks the members that ``where`` leaves out. They are held at 0."""
        return self.pack(dict.fromkeys(self.families, False) | self.data.absent, bool)

    def function(self, x: np.ndarray) -> Array:
        """Return every condition at `x`."""
        values = self.values(x)
        out = np.empty(self.size, complex if self._complex else x.dtype)
        for row, part, shape in zip(self._rows, self.slices.values(), self.shapes.values(), strict=True):
            out[part].reshape(shape)[...] = row(values)
        if self.data.absent:
            out[self.absent] = 0
        if any((edge(values).real < 0).any() for edge in self._edges):
            out[:] = np.nan
        return out

    @cached_property
    def limits(self) -> list[np.ndarray]:
        """The lower bounds, the upper bounds and the start."""
        found = {name: self.data.limits(each) for name, each in self.statement.unknowns.items()}
        for name, each in self.statement.constraints.items():
            found[name] = [-np.inf, np.inf, 0.0] if each.sign == "=" else [0.0, np.inf, 1.0]
        found |= {name: [0.0, 1.0, 0.5] for name in self.derivation.kinks}
        kind = complex if self._complex else float
        return [self.pack({name: each[n] for name, each in found.items()}, kind) for n in range(3)]

    @cached_property
    def problem(self) -> Problem:
        """The variational inequality."""
        lower, upper, start = self.limits
        units = None
        if self.units:
            units = self.pack(self.unit_of), self.pack({name: unit for name, (_, unit) in self.units.items()})
            given = {name: isinstance(f, Unknown) and f.started for name, f in self.families.items()}
            start = np.where(self.pack(given, bool), start, start * units[0])
        return Problem(
            self.function, start, lower, upper, names=self.name, factorise=self.factorise, units=units
        )

    @cached_property
    def units(self) -> dict[str, tuple[float, float]]:
        """The `typical` sizes, or nothing if all are near enough to 1."""
        ordinary = all(ORDINARY[0] <= size <= ORDINARY[1] for pair in self.typical.values() for size in pair)
        return {} if ordinary else self.typical

    @cached_property
    def typical(self) -> dict[str, tuple[float, float]]:
        """Each family's typical size and its condition's, as the formulas suggest them."""
        return natural_units(self.derivation, self.base)

    @property
    def unit_of(self) -> dict[str, float]:
        """Each family's typical size; empty if all are near enough to 1."""
        return {name: unit for name, (unit, _) in self.units.items()}

    def terms(self, values: Values) -> Array:
        """Return the size of each condition's terms."""
        formulas = self.conditions.formulas
        return self.pack({n: finite(bulk(formulas[n], f.indices, values)) for n, f in self.families.items()})

    def errors(self, found: Solution, report: Report) -> dict[str, Array]:
        """Estimate the absolute error of the values that `report` gives at a solution."""
        exact = found.exact
        with np.errstate(all="ignore"):
            solved = errors(self.problem, exact, report, self.terms(self.values(exact.x)))
            here, there = report(found.x), report(exact.x)
        return {name: solved[name] + np.abs(here[name] - there[name]) for name in solved}

    def rounding(self, x: Array) -> dict[str, Array]:
        """Return the rounding error in the formula of each definition, price and objective."""
        values, formulas = self.values(x), self.conditions.definitions
        with np.errstate(all="ignore"):
            return {n: 10 * EPSILON * finite(bulk(f.symbol, f.indices, values)) for n, f in formulas.items()}

    def movement(self, point: Point, nudged: System) -> Array:
        """Return how fast a solution moves with the parameter to which `nudged` adds a complex step."""
        problem, (lower, upper, _) = self.problem, nudged.limits
        with np.errstate(all="ignore"):
            active = active_set(problem, point)
            # A choice that presses against a bound is carried along with it.
            carried = np.where(active.low & (active.level | (point.values > 0)), lower.imag / STEP, 0)
            carried = np.where(active.high & (active.level | (point.values < 0)), upper.imag / STEP, carried)
            push = nudged.function(problem.inside(point.x) + STEP * 1j * carried).imag / STEP
        return carried + tangent(problem, point, push)

    @cached_property
    def _lenient(self) -> bool:
        """Check the Jacobian's size. Tell whether some unknown is fixed and may have no slopes."""
        families, first = self.families, next(iter(self.families.values()))
        links = self.conditions.links[1]
        self.data.allow(
            "slopes", ((each.axes, [each.slope], families.get(each.row, first).place) for each in links)
        )
        return bool((self.limits[0] == self.limits[1]).any())

    def jacobian(self, x: Array) -> Blocks:
        """Return the Jacobian, with an unknown for each shared sum after the model's own."""
        return self.conditions.jacobian(self.values(x), self._lenient)

    def factorise(self, x: Array, shift: Array) -> Solver:
        """Return a solver of (J + diag(shift)) v = b."""
        blocks = self.jacobian(x)
        return solver(blocks, shift)

    def monotone(self, x: Array) -> bool:
        """Tell whether the symmetric part of the Jacobian is positive semidefinite at `x`."""
        fixed = self.unpack(self.limits[0] == self.limits[1])
        held = {name: name in self.derivation.kinks or (each.any() and each) for name, each in fixed.items()}
        return semidefinite(self.jacobian(self.problem.inside(x)), held, units=self.unit_of)
