"""What the names in a check stand for, and their values at a point, in numbers or in symbols."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

from loopcheck.errors import InputError, Place, SolveError, unknown_name
from loopcheck.ledger.solving.models import Variant, evaluate, is_number
from loopcheck.ledger.solving.ranges import Point, Space, point_text

NOISE = 1e-7  # our numerical error, as a share of a solved value or of 1, whichever is larger
ROUNDOFF = 1e-12  # the same, where nothing is solved
_NAME = re.compile(r"(?:([^\W\d]\w*)\.)?([^\W\d]\w*(?:\[[^\]]*\])?)")


def names_in(*formulas: sympy.Basic) -> list[str]:
    return sorted({symbol.name for formula in formulas for symbol in formula.free_symbols})


@dataclass(frozen=True, eq=False)
class Scope:
    """A check's models and its `fixed` values. A name with a dot is a model's; any other is a parameter."""

    variants: Mapping[str, Variant]
    fixed: Point
    place: Place
    names: Mapping[str, str] = field(default_factory=dict)

    def words(self, text: str) -> str:
        """Put the paper's `names` into a formula as typed."""

        def word(found: re.Match[str]) -> str:
            if found[0] in self.names or found[2] not in self.names:
                return self.names.get(found[0], found[0])
            return f"{self.names[found[2]]} ({self.names.get(found[1], found[1])})"

        return _NAME.sub(word, text)

    def setting(self, space: Space) -> tuple[str, ...]:
        """Say in a note at which values and over which ranges a check was made, if it sets any."""
        text = (space * Space({}, [self.fixed]).only(lambda name: name not in space.names)).text(self.names)
        return (f"Tried for {text}.",) if text else ()

    def takes(self, name: str) -> bool:
        return any(variant.takes(name) for variant in self.variants.values())

    def leaves(self, name: str) -> bool:
        """Say whether a model needs a value for `name`, and its entry in `models` gives none."""
        return any(
            name in each.needs or (each.takes(name) and name not in each.sets)
            for each in self.variants.values()
        )

    def _split(self, name: str) -> tuple[Variant, str]:
        model, _, own = name.partition(".")
        return self.variants[model], own

    def solved(self, *formulas: sympy.Basic) -> list[tuple[str, Variant, str]]:
        """List the names that only solving gives, each with its model and its name there."""
        found = [(name, *self._split(name)) for name in names_in(*formulas) if "." in name]
        return [each for each in found if not each[1].solver.takes(each[2])]

    def noise(self, *formulas: sympy.Basic) -> float:
        return NOISE if self.solved(*formulas) else ROUNDOFF

    def prepare(self, formulas: Sequence[sympy.Basic], points: Sequence[Point]) -> None:
        """Solve at once what these formulas need at these points."""
        variants = dict.fromkeys(variant for _, variant, _ in self.solved(*formulas))
        work = [
            (each.solver, [each.changes({**self.fixed, **point}) for point in points]) for each in variants
        ]
        for solver, changes in [(solver, solver.unsolved(changes)) for solver, changes in work]:
            solver.prepare(changes)

    def lookup(self, name: str, point: Point) -> Any:
        """Return the value of one name, which may be a word."""
        point = {**self.fixed, **point}
        if name in point and not (isinstance(point[name], str) and self.takes(name)):  # text may be 1/3
            return point[name]
        if "." in name:
            asked = [self._split(name)]
        else:
            asked = [(variant, name) for variant in self.variants.values() if variant.solver.takes(name)]
        if not asked:
            raise InputError(f"{name} has no value{' at ' * bool(point)}{point_text(point)}", "", self.place)
        try:
            first, *others = (variant.solver.value(own, variant.changes(point)) for variant, own in asked)
        except InputError as error:
            raise InputError(error.cause, error.remedy, self.place) from None
        if not all(np.array_equal(first, other) for other in others):
            remedy = f"Say whose it is, as in {next(iter(self.variants))}.{name}, or set it under 'with'"
            raise InputError(f"{name} differs between the claim's models", remedy, self.place)
        return first

    def number(self, formula: sympy.Expr, point: Point) -> float:
        """Evaluate a formula; it is NaN where it is undefined."""

        def value(name: str) -> float:
            found = self.lookup(name, point)
            if not (is_number(found) or isinstance(found, bool | np.bool_)):
                remedy = "Check a word with 'value', and name one member of a list, as in q[north,2]"
                raise InputError(f"{name} is '{str(found)[:40]}', which is not a number", remedy, self.place)
            return float(found)

        return value(formula.name) if formula.is_Symbol else evaluate(formula, value)

    def defined(self, formula: sympy.Expr, point: Point) -> float:
        """Evaluate a formula that must have a value."""
        if math.isnan(found := self.number(formula, point)):
            raise SolveError(f"{formula} is undefined{' at ' * bool(point)}{point_text(point)}")
        return found

    def loose(self, formulas: Sequence[sympy.Basic], points: Sequence[Point]) -> tuple[str, ...]:
        """Name the outcomes that are not unique. A model that solves in batches is asked at two points."""
        return tuple(
            name
            for name, variant, own in self.solved(*formulas)
            if any(
                own
                in getattr(variant.solver.result(variant.changes({**self.fixed, **point})), "not_unique", ())
                for point in ([points[0], points[-1]] if variant.solver.batches else points)
            )
        )


def bind(
    formulas: Sequence[sympy.Expr],
    models: Mapping[str, Variant],
    default: str | None,
    variables: Iterable[str],
    place: Place,
) -> tuple[list[sympy.Expr], dict[str, Variant]]:
    """Give each bare outcome its model, and return the formulas with the models that they are about."""
    names, variables = names_in(*formulas), set(variables)
    used = [*([default] if default else []), *(name.partition(".")[0] for name in names if "." in name)]
    if unknown := [name for name in used if name not in models]:
        raise unknown_name("model", unknown[0], models, place)
    bare = [name for name in names if "." not in name and name not in variables]
    if not used:
        used = [model for model in models if any(map(models[model].solver.takes, bare))]
    if bare and len(models) == 1:
        used = [default := next(iter(models))]
    variants = {name: models[name] for name in used}
    outcomes = [name for name in bare if not any(each.solver.takes(name) for each in variants.values())]
    if outcomes and not default:
        known = [*variables, *(name for each in variants.values() for name in each.solver.parameters)]
        error = unknown_name("parameter", outcomes[0], dict.fromkeys(known))
        example = (
            f". An outcome needs its model, as in {next(iter(variants or models))}.{outcomes[0]}"
            if models
            else ""
        )
        raise InputError(error.cause, error.remedy + example, place)
    owned = {sympy.Symbol(name): sympy.Symbol(f"{default}.{name}") for name in outcomes}
    return [formula.xreplace(owned) for formula in formulas], variants
