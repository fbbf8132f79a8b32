"""What a model offers to exact algebra, so that a claim about it can be decided."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

import sympy

from loopcheck.symbolic.algebra import Ratio, UndecidedError, variable
from loopcheck.symbolic.conditions import TRUE, Condition
from loopcheck.symbolic.decisions import Decider, Guide, Oracle
from loopcheck.symbolic.piecewise import Case, cases_of, combinations

Values = Mapping[str, Ratio]  # for each parameter, a number or a formula of the asker's own variables


class Branch(NamedTuple):
    """Values of outcomes that go together, wherever `where` holds for some `loose` variables."""

    where: Condition
    values: Mapping[str, Ratio]
    loose: tuple[str, ...] = ()
    partial: bool = False  # whether `where` may leave out points of its regime


class Algebra(Protocol):
    """A model in exact terms. Each method may raise `UndecidedError`."""

    @property
    def parameters(self) -> Mapping[str, float]:
        """The parameters that follow from no other, with their present values."""

    @property
    def structural(self) -> Collection[str]:
        """The parameters that decide which unknowns there are, or when they move."""

    @property
    def outcomes(self) -> Collection[str]:
        """The names that have a formula."""

    @property
    def choices(self) -> Sequence[str]:
        """The outcomes that someone chooses."""

    @property
    def meaningful(self) -> Sequence[str]:
        """The outcomes, such as demands and profits, that a believable example keeps positive."""

    @property
    def proved(self) -> bool:
        """Whether the answer at the present values is proved to be an equilibrium."""

    def parameter(self, name: str, values: Values, oracle: Oracle) -> Sequence[Case]:
        """Return a parameter, which may follow from others."""

    def branches(self, names: Sequence[str], values: Values, decider: Decider) -> Sequence[Branch]:
        """Return the values that these outcomes have, in every equilibrium that the decider allows."""

    def regime(self, names: Sequence[str], values: Values, guide: Guide, *, whole: bool = False) -> Branch:
        """Return the outcomes in the regime of the present answer, at which the variables are the guide's.

        The condition is local, and so holds throughout the regime unless the branch is `partial`. If `whole`,
        it is enough for that regime to be the equilibrium.
        """

    def test(self) -> None:
        """Solve it another way, and raise `SolveError` if that contradicts the algebra."""


@runtime_checkable
class HasAlgebra(Protocol):
    """A model that is small enough to be put in exact terms."""

    def algebra(self) -> Algebra:
        """Return it in exact terms, or raise `UndecidedError`."""


@dataclass(frozen=True)
class Identities:
    """The `Algebra` of formulas that hold for all values. A name that is no parameter stays a variable."""

    formulas: Mapping[str, sympy.Expr]
    parameters: Mapping[str, float]
    structural: Collection[str] = ()
    choices: Sequence[str] = ()
    meaningful: Sequence[str] = ()
    proved: bool = True

    @property
    def outcomes(self) -> Collection[str]:
        return self.formulas.keys()

    @cached_property
    def symbols(self) -> list[str]:
        """The names in the formulas that have no value: shares, and parameters that were given none."""
        used = {each.name for formula in self.formulas.values() for each in formula.free_symbols}
        return sorted(used - self.parameters.keys())

    def parameter(self, name: str, values: Values, oracle: Oracle) -> Sequence[Case]:
        def meaning(inner: str) -> list[Case]:
            return [Case(TRUE, values.get(inner, variable(inner)))]

        if name in self.formulas and name not in values:
            return cases_of(self.formulas[name], meaning, oracle)
        if name in values or name in self.symbols:
            return meaning(name)
        raise UndecidedError(f"{name} has no formula")

    def branches(self, names: Sequence[str], values: Values, decider: Oracle) -> Sequence[Branch]:
        found = combinations((self.parameter(name, values, decider) for name in names), decider)
        return [Branch(where, dict(zip(names, each, strict=True))) for where, each in found]

    def regime(self, names: Sequence[str], values: Values, guide: Guide, *, whole: bool = False) -> Branch:
        if not (found := self.branches(names, values, guide)):
            raise UndecidedError("it is undefined at these values")
        return found[0]

    def test(self) -> None:
        return
