"""A case that uses outcomes of other cases. Each is a parameter that follows the other's answer."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.errors import SolveError
from loopcheck.inputs.formulas import split_member
from loopcheck.symbolic.algebra import Ratio, UndecidedError, number
from loopcheck.symbolic.conditions import TRUE, Condition
from loopcheck.symbolic.decisions import Decider, Guide, Oracle
from loopcheck.symbolic.models import Algebra, Branch, Values
from loopcheck.symbolic.piecewise import Case

if TYPE_CHECKING:
    from loopcheck.agents.model import AgentsModel
    from loopcheck.agents.result import AgentsResult


@dataclass(frozen=True, eq=False)
class Loan:
    """The `model` of another case, and the outcome of it that each of some parameters stands for."""

    case: str
    model: AgentsModel
    outcomes: Mapping[str, str]

    @cached_property
    def result(self) -> AgentsResult:
        result = self.model.solve()
        if result.failure:
            raise SolveError(
                f"An outcome of the case {self.case} is needed, and it has none. {result.failure}"
            )
        for name in (name for name in self.outcomes.values() if name in result.not_unique):
            raise SolveError(f"{self.case}.{name} is needed, and has another value at another equilibrium.")
        return result

    def values(self) -> dict[str, Any]:
        """Return the present value of each of those parameters."""
        return {own: np.nan_to_num(self.result.finding.arrays[name]) for own, name in self.outcomes.items()}

    def members(self) -> dict[str, str]:
        """Return the outcomes member by member."""
        data = self.model.data
        return {
            own + member.removeprefix(name): member
            for own, name in self.outcomes.items()
            for member in data.members(data.statement.families[name])
        }


class _Lender:
    """The algebra of a loan's model, in the borrower's parameters."""

    def __init__(self, loan: Loan, borrower: AgentsModel, shared: Collection[str]) -> None:
        self.algebra, self.members = loan.model.algebra(), loan.members()
        self.held = {name for name in self.algebra.parameters if loan.model.sets(name)}
        for name in self.algebra.parameters:
            if name not in self.held and (name not in shared or borrower.sets(name)):
                raise UndecidedError(
                    f"it uses an outcome of {loan.case}, in which {name} has a value of its own"
                )

    def values(self, values: Values) -> dict[str, Ratio]:
        own = self.algebra.parameters
        return {name: number(each) if name in self.held else values[name] for name, each in own.items()}

    def lent(self, branch: Branch) -> dict[str, Ratio]:
        if branch.loose:
            raise UndecidedError("it uses an outcome of a case that has many equilibria")
        return {own: branch.values[name] for own, name in self.members.items()}


class BorrowingAlgebra:
    """The `Algebra` of a case, with each regime of the other cases put in, under its condition."""

    def __init__(self, own: Algebra, model: AgentsModel) -> None:
        self.own = own
        self.parameters = {
            n: v for n, v in own.parameters.items() if split_member(n)[0] not in model.borrowed
        }
        self.lenders = [_Lender(loan, model, self.parameters) for loan in model.loans]
        self.structural = set(own.structural).union(*(each.algebra.structural for each in self.lenders))
        if self.structural & model.borrowed:
            raise UndecidedError("an outcome of another case decides which unknowns there are")
        self.outcomes, self.choices, self.meaningful = own.outcomes, own.choices, own.meaningful

    @property
    def proved(self) -> bool:
        return self.own.proved and all(each.algebra.proved for each in self.lenders)

    def ways(self, values: Values, decider: Decider) -> Iterator[tuple[Condition, Values]]:
        """Yield the parameters with what is borrowed, in each regime of the other cases."""
        ways: list[tuple[Condition, Values]] = [(TRUE, values)]
        for lender in self.lenders:
            branches = lender.algebra.branches(list(lender.members.values()), lender.values(values), decider)
            ways = [(where & b.where, {**known, **lender.lent(b)}) for where, known in ways for b in branches]
        return (way for way in ways if decider.possible(way[0]))

    def _way(self, values: Values, guide: Guide, whole: bool) -> Branch:
        where, partial = TRUE, False
        for lender in self.lenders:
            names = list(lender.members.values())
            branch = lender.algebra.regime(names, lender.values(values), guide, whole=whole)
            where, values = where & branch.where, {**values, **lender.lent(branch)}
            partial |= branch.partial
        return Branch(where, values, partial=partial)

    def parameter(self, name: str, values: Values, oracle: Oracle) -> Sequence[Case]:
        try:
            return self.own.parameter(name, values, oracle)
        except KeyError:  # it follows from another case's outcome
            if isinstance(oracle, Guide):
                way = self._way(values, oracle, whole=False)
                ways = [(way.where, way.values)]
            else:
                assert isinstance(oracle, Decider)
                ways = list(self.ways(values, oracle))
        found = ((where, self.own.parameter(name, known, oracle)) for where, known in ways)
        return [Case(where & each.where, each.value) for where, cases in found for each in cases]

    def branches(self, names: Sequence[str], values: Values, decider: Decider) -> Sequence[Branch]:
        return [
            each._replace(where=where & each.where)
            for where, known in self.ways(values, decider)
            for each in self.own.branches(names, known, decider.within(where))
        ]

    def regime(self, names: Sequence[str], values: Values, guide: Guide, *, whole: bool = False) -> Branch:
        way = self._way(values, guide, whole)
        found = self.own.regime(names, way.values, guide, whole=whole)
        return found._replace(where=way.where & found.where, partial=way.partial or found.partial)

    def test(self) -> None:
        for each in (self.own, *(lender.algebra for lender in self.lenders)):
            each.test()
