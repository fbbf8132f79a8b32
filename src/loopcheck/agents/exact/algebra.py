"""A model of agents, as a claim about it sees it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from loopcheck.agents.exact.closed_forms import derived, weighed
from loopcheck.agents.finding import Answer
from loopcheck.agents.game import STEPS, Game
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.conditions import TRUE, every
from loopcheck.symbolic.decisions import Decider, Guide, Oracle
from loopcheck.symbolic.models import Branch, Values
from loopcheck.symbolic.optimum import projection
from loopcheck.symbolic.piecewise import Case, cases_of

BRIEF = 400_000  # steps, for a condition that is only shown


@dataclass(frozen=True, eq=False)
class AgentsAlgebra:
    """The `symbolic.models.Algebra` of a game. `solve` gives its answer at the present `parameters`.

    If `by_point`, the game stands for the model only at values that pass a test by numbers.
    """

    game: Game
    parameters: Mapping[str, float]
    structural: Collection[str]
    solve: Callable[[], Answer]
    by_point: bool = False

    @cached_property
    def _answer(self) -> Answer:
        return self.solve()

    @property
    def outcomes(self) -> Collection[str]:
        return self.game.model.outcomes.keys()

    @property
    def choices(self) -> Sequence[str]:
        return [each.symbol.name for each in self.game.model.choices]

    @property
    def meaningful(self) -> Sequence[str]:
        return [*self.game.model.reported, *self.game.model.objectives]

    @property
    def proved(self) -> bool:
        return "searched" not in self._answer.verdicts.values()

    def parameter(self, name: str, values: Values, oracle: Oracle) -> Sequence[Case]:
        if name in values:
            return [Case(TRUE, values[name])]
        self._known([name])
        return cases_of(self.game.model.reported[name], lambda inner: [Case(TRUE, values[inner])], oracle)

    def _known(self, names: Sequence[str]) -> None:
        if missing := [name for name in names if name not in self.game.model.outcomes]:
            raise UndecidedError(f"{missing[0]} has no formula")

    def branches(
        self, names: Sequence[str], values: Values, decider: Decider, *, ties: bool = True
    ) -> Sequence[Branch]:
        self._known(names)
        if self.by_point and any(each.variables for each in values.values()):
            raise UndecidedError("its bounds can be tested along the path only at single values")
        equilibria = copy.copy(self.game.equilibria(values, decider.given))
        equilibria.oracle = decider  # what is shared between claims spends no claim's budget
        return equilibria.branches(names, ties=ties)

    def regime(self, names: Sequence[str], values: Values, guide: Guide, *, whole: bool = False) -> Branch:
        self._known(names)
        unknowns = self.game.guide(self.parameters, self._answer).point
        guide = Guide(
            {**{n: each for n, each in unknowns.items() if n not in self.parameters}, **guide.point}
        )
        found = derived(self.game.model, values, guide, STEPS // 4)
        found = weighed(found, BRIEF) if whole else found
        cases = [found.outcome(name) for name in names]
        where = every([found.regime.where, *(each.where for each in cases)])
        partial = not isinstance(found.equilibria.oracle, Guide)
        where = found.atoms(where) if partial else projection(where, found.regime.loose, Decider())
        return Branch(
            where, {name: each.value for name, each in zip(names, cases, strict=True)}, partial=partial
        )

    def test(self) -> None:
        self.game.test_by_search(self.parameters)
