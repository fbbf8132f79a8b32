"""The closed forms of an answer, each checked against the numbers before it is given."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr
from sympy.core.relational import Relational

from loopcheck.agents.stages.calculus import symbols_of
from loopcheck.agents.stages.formulas.backward import Derivation, requirements
from loopcheck.agents.stages.formulas.elimination import NoFormulaError
from loopcheck.agents.stages.formulas.factoring import Point, value, vanishes
from loopcheck.agents.stages.formulas.tidying import domain, inequalities, text, tidy
from loopcheck.errors import InputError
from loopcheck.inputs.formulas import parse_formula

AGREEMENT = 1e-7


@dataclass(frozen=True)
class ClosedForm:
    """An answer as formulas of the parameters.

    Attributes
    ----------
    formulas
        For each choice, variable, definition, multiplier and objective, by its member's name.
    valid_if
        Where the same bounds, constraints and kinks bind, and each agent's second-order condition holds.
    left_out
        The names that have no formula: their value is not unique, or the formula is too long to read back.
    """

    formulas: Mapping[str, Expr]
    valid_if: tuple[Relational, ...]
    left_out: tuple[str, ...] = ()

    def texts(self) -> dict[str, str]:
        """Return the formulas as text that loopcheck reads."""
        return {name: text(formula) for name, formula in self.formulas.items()}

    def conditions(self) -> list[str]:
        """Return `valid_if` as text."""
        return [text(each) for each in self.valid_if]

    def fits(self, point: Point, numbers: Mapping[str, float]) -> bool:
        """Whether the conditions hold at the point, and every formula gives its number there."""
        for each in self.valid_if:
            gap = each.lhs - each.rhs
            if not (value(gap, point) > 0 or (each.rel_op == ">=" and vanishes(gap, point))):
                return False
        return agrees(self.formulas, point, numbers)


def agrees(formulas: Mapping[str, Expr], point: Point, numbers: Mapping[str, float]) -> bool:
    """Whether every formula gives its number at the point."""
    floor = 1e-10 * max((abs(each) for each in numbers.values() if math.isfinite(each)), default=0) + 1e-12
    return all(
        math.isclose(value(formula, point), numbers[name], rel_tol=AGREEMENT, abs_tol=floor)
        for name, formula in formulas.items()
    )


def _read_back(formula: Expr) -> Expr | None:
    try:
        return parse_formula(text(formula))
    except InputError:
        return None


def _piece(formula: Expr, done: Derivation, point: Point, sides: list[Expr]) -> Expr:
    """Keep the part of each max and min that counts at the point. `sides` gains what keeps it so."""
    if not formula.args or symbols_of(formula).isdisjoint([*done.formulas, *done.loose]):
        return formula
    parts = [_piece(each, done, point, sides) for each in formula.args]
    if not isinstance(formula, sympy.Max | sympy.Min):
        return formula.func(*parts)
    way = 1 if isinstance(formula, sympy.Max) else -1
    kept = max(parts, key=lambda each: way * value(each, point))
    sides += [way * (kept - each) for each in parts]
    return kept


def closed_form(
    done: Derivation, reported: Mapping[str, Expr], point: Point, numbers: Mapping[str, float]
) -> ClosedForm:
    """Put the derivation into every reported formula, tidy them, and check their text against the numbers."""
    loose, sides = set(done.loose), list[Expr]()
    plain = {name: done.put(_piece(each, done, point, sides)) for name, each in reported.items()}
    plain = {name: formula for name, formula in plain.items() if not symbols_of(formula) & loose}
    # What the conditions leave open stays where it is, which is enough for the regime to hold.
    held = {each: sympy.Rational(f"{point[each]:.12g}") for each in loose}
    needs = [(done.guide.put(formula, held), strict) for formula, strict in requirements(done, point)]
    needs += [(done.guide.put(done.put(formula), held), False) for formula in sides]
    needs += [each for formula in [*plain.values(), *(need for need, _ in needs)] for each in domain(formula)]
    formulas = {name: tidy(formula, point) for name, formula in plain.items() if math.isfinite(numbers[name])}
    read = {name: again for name, each in formulas.items() if (again := _read_back(each)) is not None}
    left_out = tuple(name for name in reported if name not in read)
    found = ClosedForm({name: formulas[name] for name in read}, tuple(inequalities(needs, point)), left_out)
    if any(_read_back(side) is None for each in found.valid_if for side in each.args):
        raise NoFormulaError("the conditions of the formulas are too long to write")
    if not (found.fits(point, numbers) and agrees(read, point, numbers)):
        raise NoFormulaError("the formulas that were derived do not agree with the numbers")
    return found
