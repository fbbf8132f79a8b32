"""A check's formulas in the parameters alone, through its models' closed forms."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from loopcheck.inputs.formulas import split_member
from loopcheck.ledger.solving.models import is_number
from loopcheck.ledger.solving.ranges import Point
from loopcheck.ledger.solving.scope import Scope, names_in


def _put(formula: Any, meaning: Callable[[str], Any]) -> Any:
    return formula.xreplace({each: meaning(each.name) for each in formula.free_symbols})


@dataclass(frozen=True)
class _Meanings:
    scope: Scope
    forms: Mapping[str, Any]
    point: Point
    free: Collection[str] | None

    def _plain(self, name: str) -> Any:
        if self.free is None or name in self.free:
            return sympy.Symbol(name)
        return sympy.Rational(str(self.scope.lookup(name, self.point)))

    def _given(self, model: str, name: str) -> Any:
        """A parameter: the claim's, one that its models share, or else this model's own."""
        stem = split_member(name)[0]
        if name in self.point or is_number(self.point.get(stem)):
            return self._plain(name if name in self.point else stem)
        takers = [each.solver for each in self.scope.variants.values() if each.solver.takes(name)]
        shared = len({str(each.parameters.get(name, each.parameters.get(stem))) for each in takers}) == 1
        return self._plain(name if shared and self.free is None else f"{model}.{name}")

    def inside(self, model: str, name: str) -> Any:
        """Return what a name stands for in one model, or raise KeyError if it has no formula."""
        variant, formulas = self.scope.variants[model], getattr(self.forms.get(model), "formulas", {})
        if name in variant.follows:
            return _put(variant.follows[name], partial(self._given, model))
        taken = variant.solver.takes(name)
        if not (taken and name in self.point) and formulas.get(name, sympy.Symbol(name)) != sympy.Symbol(
            name
        ):
            return _put(formulas[name], partial(self.inside, model))
        if taken:
            return self._given(model, name)
        if self.free is None and name in names_in(*formulas.values()):  # such as a share in a game
            return sympy.Symbol(name)
        raise KeyError(name)

    def of(self, name: str) -> Any:
        if "." in name:
            return self.inside(*name.split(".", 1))
        models = [model for model, variant in self.scope.variants.items() if variant.solver.takes(name)]
        return self.inside(models[0], name) if models and name not in self.point else self._plain(name)


def closed(
    scope: Scope, formulas: Sequence[sympy.Expr], point: Point, free: Collection[str] | None = None
) -> tuple[list[sympy.Expr], list[sympy.Basic]] | None:
    """Return the formulas by the closed forms that hold at `point`, and where those stay valid.

    The names in `free` stay symbols and the others become numbers. By default all stay symbols.
    """
    point = {**scope.fixed, **point}
    solved = {name.partition(".")[0]: variant for name, variant, _ in scope.solved(*formulas)}
    forms = {model: each.solver.closed_form(each.changes(point)) for model, each in solved.items()}
    if any(form is None for form in forms.values()):
        return None
    meanings = _Meanings(scope, forms, point, free)
    try:
        valid = [
            _put(condition, partial(meanings.inside, model))
            for model, form in forms.items()
            for condition in form.valid_if
        ]
        return [_put(each, meanings.of) for each in formulas], [
            each for each in dict.fromkeys(valid) if each is not sympy.true
        ]
    except (KeyError, TypeError):  # an outcome with no formula, or one that is undefined at these numbers
        return None
