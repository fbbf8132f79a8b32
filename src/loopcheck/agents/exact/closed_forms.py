"""The formulas of an answer in the parameters, and the conditions under which they are the equilibrium.

The answer's own regime is derived first, guided by its numbers. That gives formulas and local conditions.
Then, supposing those conditions and the parameters' signs, all regimes are weighed. What it takes to beat the
others is added, and the whole is `valid_if`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr

from loopcheck.agents.exact.equilibria import Equilibria
from loopcheck.agents.exact.induction import Regime
from loopcheck.agents.scalar import Scalar
from loopcheck.symbolic.algebra import NotAlgebraicError, Ratio, UndecidedError, variable, variables_of
from loopcheck.symbolic.conditions import (
    FALSE,
    NEGATIVE,
    NIL,
    NOT_NEGATIVE,
    TRUE,
    Atom,
    Condition,
    every,
    some,
)
from loopcheck.symbolic.decisions import Budget, Decider, Guide, size_of
from loopcheck.symbolic.optimum import projection
from loopcheck.symbolic.piecewise import Case, algebraic
from loopcheck.symbolic.printing import comparison, expression, text

MAX_TERMS = 3000  # of a formula that is worth printing


@dataclass(frozen=True)
class ClosedForm:
    """An answer as formulas of the parameters.

    Attributes
    ----------
    formulas
        For each choice, variable, definition, multiplier and objective, by its member's name.
    valid_if
        Wherever these comparisons all hold, the formulas are the equilibrium. None if that was not proved.
    local_if
        Where the same bounds, constraints and kinks bind, and each agent is at a peak. It is `valid_if`, if
        there is one.
    left_out
        The names that have no formula, each with the reason.
    doubt
        Why there is no `valid_if`.
    """

    formulas: Mapping[str, Expr]
    valid_if: tuple[sympy.Rel, ...] | None
    local_if: tuple[sympy.Rel, ...] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)
    doubt: str = ""

    def texts(self) -> dict[str, str]:
        """Return the formulas as text that loopcheck reads."""
        return {name: text(formula) for name, formula in self.formulas.items()}

    def conditions(self) -> list[str] | None:
        """Return `valid_if` as text."""
        return None if self.valid_if is None else [text(each) for each in self.valid_if]

    def local_conditions(self) -> list[str]:
        """Return `local_if` as text."""
        return [text(each) for each in self.local_if]

    def note(self) -> str:
        """Say what the conditions mean, and what has no formula."""
        said = "Wherever valid_if holds, the closed forms are proved to be the equilibrium."
        if self.valid_if is None:
            said = (
                f"There is no valid_if, as {self.doubt}. Under local_if each agent is at a peak,"
                " but at other values of the parameters a distant move may beat it."
            )
        return " ".join([said, *(f"There is no formula for {n}: {why}." for n, why in self.left_out.items())])


@dataclass(frozen=True)
class Derived:
    """The regime that a guide's point is in, with these `parameters` as symbols."""

    equilibria: Equilibria
    regime: Regime
    guide: Guide

    def outcome(self, name: str) -> Case:
        """Return an outcome's formula, and the sides of its kinks. Raise `UndecidedError` if it has none."""
        found = self.equilibria.has_value(name, self.regime)
        cases = (
            self.equilibria.cases(self.equilibria.model.outcomes[name], self.regime.values, self.guide)
            if found
            else []
        )
        case = next((each for each in cases if self.guide.possible(each.where)), None)
        if case is None:
            raise UndecidedError("it is undefined here")
        if case.value.variables.intersection(self.regime.loose):
            raise UndecidedError("it is not unique")
        return case

    def atoms(self, condition: Condition) -> Condition:
        """Return comparisons of the parameters alone that hold at the point, and imply a condition."""
        shown = every(self.guide.atoms(condition))
        if shown.variables.intersection(self.regime.loose):
            shown = every(self.guide.atoms(projection(shown, self.regime.loose, Decider())))
        if shown == FALSE:
            raise UndecidedError("the numbers are not exact enough to tell what binds")
        return shown


def _signs(parameters: Iterable[str], guide: Guide) -> Condition:
    found = {name: guide.sign(variable(name)) for name in parameters}
    return every(Atom(variable(name), NOT_NEGATIVE if each == NIL else each) for name, each in found.items())


def _at(equilibria: Equilibria, regime: Regime, guide: Guide) -> bool:
    return guide.possible(regime.where) and all(guide.admits(*pair) for pair in regime.values.items())


def derived(model: Scalar, parameters: Mapping[str, Ratio], guide: Guide, steps: int) -> Derived:
    """Return the regime of the guide's point. At a jump, which no local condition shows, all are weighed."""
    try:
        equilibria = Equilibria(model, parameters, guide)
        if not equilibria.regimes[0]:
            raise UndecidedError("the answer meets no first-order condition")
    except UndecidedError as error:
        names = sorted(variables_of(parameters.values()))
        try:
            return _weighed(model, parameters, guide, Decider(_signs(names, guide), Budget(steps)))
        except UndecidedError:
            raise error from None
    return Derived(equilibria, _with_prices(equilibria, equilibria.regimes[0][0], guide), guide)


def _with_prices(equilibria: Equilibria, regime: Regime, guide: Guide) -> Regime:
    return next((each for each in equilibria.priced(regime) if _at(equilibria, each, guide)), regime)


def _weighed(model: Scalar, parameters: Mapping[str, Ratio], guide: Guide, decider: Decider) -> Derived:
    """Return the guide's regime, with all that it takes to be the one equilibrium, beyond what is given."""
    guide = guide.spread(sorted(variables_of(parameters.values())), decider.given)
    equilibria = Equilibria(model, parameters, decider, guide)
    regime = next((each for each in equilibria.regimes[0] if _at(equilibria, each, guide)), None)
    if regime is None:
        raise UndecidedError("the answer is not among the regimes that exact algebra finds")
    others = (each for each in equilibria.regimes[0] if each is not regime and not guide.possible(each.where))
    played = (
        projection(each.where, each.loose, decider)
        for each in others
        if decider.possible(each.where & regime.where & each.differs(regime))
    )
    rivals = some(where for where in played if not guide.possible(where))
    regime = _with_prices(equilibria, regime, guide)
    return Derived(equilibria, replace(regime, where=decider.given & regime.where & ~rivals), guide)


def weighed(found: Derived, steps: int, local: Condition | None = None) -> Derived:
    """Return a regime with a condition under which it is the equilibrium, and not only a local one."""
    equilibria, guide = found.equilibria, found.guide
    if not isinstance(equilibria.oracle, Guide):
        return found
    given = _signs(sorted(variables_of(equilibria.parameters.values())), guide)
    given &= guide.strict(found.atoms(found.regime.where) if local is None else local)
    if not all(algebraic(each.polynomial) for each in given.atoms):
        raise NotAlgebraicError
    return _weighed(equilibria.model, equilibria.parameters, guide, Decider(given, Budget(steps)))


def _shortest(condition: Condition, guide: Guide) -> tuple[sympy.Rel, ...]:
    """Write out a conjunction, without the comparisons that follow from the others."""
    atoms = sorted(condition.atoms, key=size_of)
    plain = Decider(
        every(each for each in atoms if len(each.polynomial.top) == 1 and algebraic(each.polynomial))
    )
    atoms = [each for each in atoms if len(each.polynomial.top) == 1 or plain.reduced(each) != TRUE]
    budget = Budget(300_000)
    try:
        for atom in reversed([each for each in atoms if algebraic(each.polynomial)]):
            others = every(each for each in atoms if each != atom and algebraic(each.polynomial))
            if Decider(others, budget).certain(atom):
                atoms.remove(atom)
    except UndecidedError:
        pass  # the rest stay, which is longer and as true
    return tuple(comparison(each, lambda factor: guide.sign(factor) == NEGATIVE) for each in atoms)


def closed_form(model: Scalar, guide: Guide, steps: int) -> ClosedForm:
    """Return the closed forms at the guide's point, or raise `UndecidedError` with the reason."""
    parameters = {each.name: variable(each.name) for each in model.parameters}
    found = derived(model, parameters, guide, steps)
    formulas, left_out, local = _outcomes(found)
    valid, doubt = None, ""
    try:
        formulas, left_out, whole = _outcomes(weighed(found, steps, local))
        valid = _shortest(whole, guide)
    except UndecidedError as error:
        doubt = str(error)
    shown = {name: expression(each, lambda f: guide.sign(f) == NEGATIVE) for name, each in formulas.items()}
    return ClosedForm(shown, valid, _shortest(local, guide) if valid is None else valid, left_out, doubt)


def _outcomes(found: Derived) -> tuple[dict[str, Ratio], dict[str, str], Condition]:
    """Return each outcome's formula, why some have none, and the conditions of all."""
    formulas, left_out, parts = {}, {}, [found.regime.where]
    for name in found.equilibria.model.outcomes:
        try:
            where, value = found.outcome(name)
            if len(value.top) > MAX_TERMS:
                raise UndecidedError(f"multiplied out, it has {len(value.top):,} terms")
        except UndecidedError as error:
            left_out[name] = str(error)
        else:
            formulas[name] = value
            parts.append(where)
    return formulas, left_out, found.atoms(every(parts))
