"""A paper's models at the points that its claims ask for. No point is solved twice."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from loopcheck.errors import InputError, LoopcheckError, SolveError, unknown_name
from loopcheck.inputs.compiling import compiled
from loopcheck.interface import Model, Result, outcomes_at
from loopcheck.ledger.solving.ranges import Point, point_text


def is_number(value: Any) -> bool:
    return type(value) in (int, float) or (isinstance(value, numbers.Real) and not isinstance(value, bool))


@cache
def _function(formula: sympy.Expr) -> tuple[list[sympy.Symbol], Callable[..., Any]]:
    symbols = sorted(formula.free_symbols, key=str)
    return symbols, compiled(symbols, formula)


def evaluate(formula: sympy.Expr, value: Callable[[str], Any]) -> float:
    """Evaluate a formula from the value of each name. It is NaN where it is undefined."""
    symbols, function = _function(formula)
    with np.errstate(all="ignore"):
        found = float(function(*(np.float64(value(each.name)) for each in symbols)))
    return found if math.isfinite(found) else math.nan


def _key(changes: Point) -> tuple[Any, ...]:
    return tuple(sorted((name, float(v) if is_number(v) else repr(v)) for name, v in changes.items()))


@dataclass(frozen=True, eq=False)
class Solver:
    """One model, and what it has given under each set of changes. A failure is kept too."""

    model: Model
    _kept: dict[tuple[str, Any], Any] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> Mapping[str, Any]:
        return self.model.parameters

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.parameters)

    def takes(self, name: str) -> bool:
        """Say whether `name` is a parameter, or a member of one."""
        return name in self._names or name.partition("[")[0] in self._names

    def parameters_at(self, changes: Point) -> Mapping[str, Any]:
        if (key := ("parameters", _key(changes))) not in self._kept:
            self._kept[key] = self.model.with_parameters(changes).parameters
        return self._kept[key]

    def _recall(self, what: str, changes: Point) -> Any:
        found = self._kept.get((what, _key(changes)))
        if isinstance(found, SolveError):
            raise SolveError(f"no solution was found{' at ' * bool(changes)}{point_text(changes)}: {found}")
        if isinstance(found, LoopcheckError):
            raise found
        return found

    def result(self, changes: Point) -> Result:
        """Solve in full, or raise `SolveError`."""
        self._recall("outcomes", changes)
        if (key := ("result", _key(changes))) not in self._kept:
            try:
                result = self.model.with_parameters(changes).solve()
                unproved = not result.failure and result.outcomes.get("optimal") is False
                failure = "the best plan found was not proved optimal" if unproved else result.failure
                self._kept[key] = SolveError(failure) if failure else result
            except SolveError as error:
                self._kept[key] = error
        return self._recall("result", changes)

    @property
    def batches(self) -> bool:
        """Whether the model solves many points together, and then gives their outcomes alone."""
        return hasattr(self.model, "outcomes_at")

    def unsolved(self, points: Iterable[Point]) -> list[Point]:
        """Return the points that are new. One that is known to fail raises, before any time is spent."""
        return [each for each in points if self._recall("outcomes", each) is None]

    def prepare(self, points: Iterable[Point]) -> None:
        """Solve these points together, where the model can, up to the first that fails."""
        new = {_key(each): each for each in self.unsolved(points)}
        if self.batches and new:
            for key, found in zip(new, outcomes_at(self.model, list(new.values())), strict=True):
                self._kept["outcomes", key] = found
                self._recall("outcomes", new[key])

    def value(self, name: str, changes: Point) -> Any:
        """Return a parameter, an outcome or a member of the solution."""
        if self.takes(name) and name in (given := self.parameters_at(changes)):
            return given[name]
        if (quick := self._recall("outcomes", changes)) is None:
            self.prepare([changes])
            quick = self._recall("outcomes", changes) or {}
        if name in quick:
            return quick[name]
        result = self.result(changes)
        for known in (result.outcomes, members := getattr(result, "members", {})):
            if name in known:
                return known[name]
        raise unknown_name("outcome", name, [*result.outcomes, *members, *self.parameters])

    def closed_form(self, changes: Point) -> Any:
        """Return the formulas that hold at this point, or None."""
        if (key := ("closed", _key(changes))) not in self._kept:
            derive = getattr(self.model.with_parameters(changes), "closed_form", lambda: None)
            try:
                self._kept[key] = derive()
            except SolveError:
                self._kept[key] = None
        return self._kept[key]


@dataclass(frozen=True, eq=False)
class Variant:
    """A named model, which `sets` some parameters. Those in `follows` are formulas of the claim's values."""

    solver: Solver
    follows: Mapping[str, sympy.Expr] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    sets: Collection[str] = ()

    @cached_property
    def needs(self) -> set[str]:
        """The names that `follows` uses."""
        return {symbol.name for formula in self.follows.values() for symbol in formula.free_symbols}

    def takes(self, name: str) -> bool:
        return self.solver.takes(name) or name in self.needs

    def changes(self, point: Point) -> Point:
        """Return what a claim's point changes in this model."""
        own = {name: value for name, value in point.items() if self.solver.takes(name)}
        known = {**self.solver.parameters, **point} if self.follows else {}
        for name, formula in self.follows.items():
            if missing := sorted(each.name for each in formula.free_symbols if known.get(each.name) is None):
                raise InputError(f"a model needs a value for {missing[0]}", "Set it under 'with' or 'over'")
            value = evaluate(formula, known.get)
            own[name] = int(value) if value.is_integer() else value
        return own
