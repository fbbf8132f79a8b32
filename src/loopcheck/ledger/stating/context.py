"""What surrounds one check in `claims.yml`: its place, its models, and the values and ranges set for it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sympy

from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import parse_comparison, parse_formula
from loopcheck.ledger.checks.statements import Comparison
from loopcheck.ledger.solving.models import Variant
from loopcheck.ledger.solving.ranges import Space, read_range
from loopcheck.ledger.solving.scope import Scope, bind, names_in
from loopcheck.ledger.stating import schema
from loopcheck.ledger.stating.paper import Paper, placed, spelt


@dataclass(frozen=True)
class Context:
    """One check of a claim, with what the claim and its repair set. `used` and `files` are the claim's."""

    paper: Paper
    models: Mapping[str, Variant]
    used: set[tuple[str, str]]
    files: list[Path]
    trail: tuple[Any, ...] = ()
    defaults: Sequence[str | None] = (None,)
    fixed: Mapping[str, Any] = field(default_factory=dict)
    ranges: Mapping[str, Space] = field(default_factory=dict)
    places: dict[tuple[str, str], Place] = field(default_factory=dict)

    def place(self, *keys: Any) -> Place:
        return self.paper.document.place(*self.trail, *keys)

    def under(self, keys: schema.Setting, trail: tuple[Any, ...]) -> Context:
        """Add the `model`, `with` and `over` of a part of the file."""
        here, fixed = replace(self, trail=trail), spelt(keys.values)
        ranges = {n: read_range(n, given, here.place("over", n)) for n, given in spelt(keys.over).items()}
        if both := sorted(fixed.keys() & ranges.keys()):
            raise InputError(f"{both[0]} is under both 'with' and 'over'", "Keep one", here.place("over"))
        self.places.update(
            {(k, n): here.place(k, n) for k, part in (("with", fixed), ("over", ranges)) for n in part}
        )
        return replace(
            here,
            defaults=keys.model or self.defaults,
            fixed={n: value for n, value in self.fixed.items() if n not in ranges} | fixed,
            ranges={n: space for n, space in self.ranges.items() if n not in fixed} | ranges,
        )

    def parse(self, text: Any, key: str) -> sympy.Expr:
        return parse_formula(text, self.place(key), dotted=True).xreplace(self.paper.notation)

    def compare(self, text: str, key: str) -> list[Comparison]:
        links, notation = parse_comparison(text, self.place(key), dotted=True), self.paper.notation
        return [
            Comparison(left.xreplace(notation), sign, right.xreplace(notation)) for left, sign, right in links
        ]

    def scope(
        self, formulas: Sequence[sympy.Expr], model: str | None, more: Sequence[str] = ()
    ) -> tuple[Scope, list[sympy.Expr]]:
        bound, variants = bind(formulas, self.models, model, [*self.fixed, *self.ranges, *more], self.place())
        self.files.extend(file for variant in variants.values() for file in variant.files)
        scope = Scope(variants, {}, self.place(), self.paper.document.data.names)
        fixed = {n: value for n, value in self.fixed.items() if scope.takes(n) or n in names_in(*bound)}
        self.used.update(("with", name) for name in fixed)
        for variant in variants.values():
            with placed(self.place("with")):
                variant.solver.parameters_at({n: v for n, v in fixed.items() if variant.solver.takes(n)})
        return replace(scope, fixed=fixed), bound

    def space(self, scope: Scope, formulas: Sequence[sympy.Expr], start: Space) -> Space:
        ranges = {n: each for n, each in self.ranges.items() if scope.takes(n) or n in names_in(*formulas)}
        self.used.update(("over", name) for name in ranges)
        with placed(self.place("over")):
            return math.prod(ranges.values(), start=start)

    def label(self, text: str, model: str | None) -> str:
        names = self.paper.document.data.names
        return f"{text} ({names.get(str(model), model)})" if len(self.defaults) > 1 else text
