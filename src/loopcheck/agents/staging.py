"""Handing a small model to `agents.game`, member by member, and reading its answer back as arrays."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.agents.data import Data
from loopcheck.agents.finding import Answer
from loopcheck.agents.scalar import expand, numbers, structure
from loopcheck.agents.settling import Settled
from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.indexed import names

if TYPE_CHECKING:
    import pandas as pd

    from loopcheck.agents.exact.closed_forms import ClosedForm
    from loopcheck.agents.game import Game
    from loopcheck.symbolic.models import Algebra

MAX_GAMES = 16
MAX_CERTIFIED, MAX_EXACT = 12, 60  # unknowns: of one stage that is solved exactly too, and of a claim's model
STEP = 1e-4  # of a difference, as a share of the parameter


def _arrays(data: Data, values: Mapping[str, Any], missing: Any = np.nan) -> dict[str, Any]:
    """Gather members' values into an array for each reported family and agent."""
    return {
        name: np.reshape(
            [values.get(each, missing) for each in data.members(family)], data.shape(family.indices)
        )
        for name, family in data.statement.outcomes.items()
    }


def _members(data: Data, arrays: Mapping[str, Any]) -> dict[str, Any]:
    families = data.statement.families
    pairs = (
        pair
        for n, a in arrays.items()
        for pair in zip(data.members(families[n]), np.ravel(a).tolist(), strict=True)
    )
    return {name: value for name, value in pairs if value == value}


class Games:
    """A file's model, member by member. Copies with other parameters share it, so it is derived once."""

    def __init__(self) -> None:
        self._games: dict[Hashable, Game] = {}

    def game(self, data: Data) -> Game:
        """Return the game that has this data's structure."""
        from loopcheck.agents.game import Game

        if (key := structure(data)) not in self._games:
            if len(self._games) >= MAX_GAMES:
                self._games.clear()
            self._games[key] = Game(expand(data))
        return self._games[key]

    def staged(self, data: Data, time_limit: float | None) -> Staged:
        """Solve a model in stages."""
        return Staged(self, data, self.game(data).solve(numbers(data), time_limit))

    def certified(self, data: Data, finding: Finding, time_limit: float | None) -> Finding:
        """Have exact algebra settle a small model of one stage that was only searched, or failed."""
        doubtful = finding.trouble or any("searched" in each for each in finding.verdicts.values())
        if not doubtful or data.size > MAX_CERTIFIED:
            return finding
        with suppress(UndecidedError, InputError):
            near = {} if finding.trouble else _members(data, finding.arrays)
            answer = self.game(data).exact_near(numbers(data), near, time_limit)
            if not (finding.trouble and answer.failure):
                return Staged(self, data, answer)
        return finding

    def answer(self, data: Data, finding: Finding, time_limit: float | None) -> Answer:
        """Return a finding member by member, and exactly if that can be had."""
        if isinstance(finding, Staged):
            return finding.answer
        near = _members(data, finding.arrays)
        with suppress(UndecidedError):
            if not (answer := self.game(data).exact_near(numbers(data), near, time_limit)).failure:
                return answer
        verdicts = _members(data, finding.verdicts)
        return Answer(numbers=near, errors=_members(data, finding.errors), verdicts=verdicts)

    def closed(self, data: Data, finding: Finding, time_limit: float | None) -> tuple[ClosedForm | None, str]:
        """Return the closed form of a finding, or None; and a sentence on it."""
        try:
            answer = self.answer(data, finding, time_limit)
            closed = self.game(data).closed_form(numbers(data), answer, time_limit)
        except InputError as error:
            return None, f"No closed form was sought: {error.cause}."
        except UndecidedError as error:
            return None, f"No closed form is given, only the numbers: {error}."
        return closed, closed.note()

    def algebra(self, data: Data, solve: Callable[[], Finding]) -> Algebra:
        """Return a small model in exact terms."""
        from loopcheck.agents.exact.algebra import AgentsAlgebra

        if data.size > MAX_EXACT:
            raise UndecidedError("it has too many unknowns for exact algebra")
        try:
            game, values = self.game(data), numbers(data)
        except InputError as error:
            raise UndecidedError(error.cause) from None
        tests = [
            side for each in data.statement.unknowns.values() for a, _, b in each.where for side in (a, b)
        ]
        structural = set(data.statement.discrete).union(*map(names, tests))
        for _ in data.sources:
            structural.update(*(data.sources[name].uses for name in structural if name in data.sources))
        own = {each.name: values[each.name] for each in game.model.parameters}
        return AgentsAlgebra(
            game, own, structural, lambda: self.answer(data, solve(), None), data.statement.bounds_need_path
        )

    def audit(self, data: Data, typed: Mapping[str, tuple[Any, Any]], tolerance: float) -> pd.DataFrame:
        """List the conditions of a game in stages on typed values, each with its rounding."""
        values = _members(data, {name: array for name, (array, _) in typed.items()})
        rounding = _members(data, {name: half for name, (_, half) in typed.items()})
        return self.game(data).audit(numbers(data), values, tolerance, rounding)

    def arrays_at(self, points: Sequence[Data]) -> Iterator[dict[str, Any] | LoopcheckError]:
        """Solve many sets of parameters, those of one structure together."""
        for _, run in itertools.groupby(points, structure):
            alike = list(run)
            try:
                found = self.game(alike[0]).outcomes([numbers(data) for data in alike])
            except LoopcheckError as error:
                found = [error] * len(alike)
            yield from (
                each if isinstance(each, LoopcheckError) else _arrays(alike[0], each) for each in found
            )


class Staged:
    """An `Answer`, as the arrays that a result shows. `Settled` says what each attribute is."""

    monotone = None

    def __init__(self, games: Games, data: Data, answer: Answer) -> None:
        self.games, self.data, self.answer, self.notes = games, data, answer, answer.notes
        self.trouble = (answer.status, answer.failure) if answer.failure else None
        self.steps: dict[str, Any] = {
            "residual": answer.residual,
            "iterations": answer.iterations,
            "method": answer.method,
        }
        self.arrays = {} if self.trouble else _arrays(data, answer.numbers)
        errors, verdicts = _arrays(data, answer.errors, 0.0), _arrays(data, answer.verdicts, "searched")
        self.errors = {name: errors[name] + np.spacing(np.abs(each)) for name, each in self.arrays.items()}
        self.marks = _arrays(data, dict.fromkeys(answer.not_unique, True), False)
        self.verdicts = {name: verdicts[name] for name in data.statement.agents}
        self.gains = {name: np.zeros(each.shape) for name, each in self.verdicts.items()}

    def derivative(self, parameter: str) -> dict[str, Any]:
        """Return how fast everything changes as a parameter rises, from two small steps up."""
        value = self.data[parameter]
        step = STEP * (np.abs(value).max() or 1.0)
        if self.answer.method == "symbolic":
            with suppress(UndecidedError):
                higher = numbers(self.data.changed({parameter: value + step}))
                exact = self.games.game(self.data).slopes(numbers(self.data), higher)
                return {name: each / step for name, each in _arrays(self.data, exact).items()}
        found = list(self.games.arrays_at([self.data.changed({parameter: value + n * step}) for n in (1, 2)]))
        if any(isinstance(each, LoopcheckError) for each in found):
            raise SolveError(f"There is no equilibrium just above this value of {parameter}.")
        slopes = {}
        for name, here in self.arrays.items():
            near, far = (each[name] - here for each in found)  # type: ignore[index]
            if (
                np.abs(far - 2 * near) > 0.1 * np.abs(near) + 100 * self.errors[name] + 1e-7 * np.abs(here)
            ).any():
                raise SolveError("The solution jumps here as the parameter changes, so it has no derivative.")
            slopes[name] = (4 * near - far) / (2 * step)
        return slopes


Finding = Settled | Staged  # what either solver hands to a result
