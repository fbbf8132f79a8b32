"""Handing a model to the solver of stages and closed forms, and reading its answer back as arrays."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.agents.finding import Finding
from loopcheck.agents.stating.data import Data
from loopcheck.agents.stating.expanding import expand, numbers, structure
from loopcheck.errors import InputError, LoopcheckError, SolveError

if TYPE_CHECKING:
    import pandas as pd

MAX_GAMES = 16
STEP = 1e-4  # of a difference, as a share of the parameter


def _arrays(data: Data, values: Mapping[str, Any], missing: Any = np.nan) -> dict[str, Any]:
    """Gather members' values into an array for each reported family and agent."""
    families = {**data.statement.reported, **data.statement.agents}
    return {
        name: np.reshape(
            [values.get(each, missing) for each in data.members(family)], data.shape(family.indices)
        )
        for name, family in families.items()
    }


def _members(data: Data, arrays: Mapping[str, Any]) -> dict[str, float]:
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
        self._games: dict[Hashable, Any] = {}

    def game(self, data: Data) -> Any:
        """Return the game that has this data's structure."""
        from loopcheck.agents.stages.game import Game

        if (key := structure(data)) not in self._games:
            if len(self._games) >= MAX_GAMES:
                self._games.clear()
            self._games[key] = Game(expand(data))
        return self._games[key]

    def closed(self, data: Data, finding: Finding, time_limit: float | None) -> tuple[Any, list[str]]:
        """Return the closed form of a finding, or None and why not."""
        if finding.trouble:
            return None, []
        if isinstance(finding, Staged):
            return finding.answer.closed, []
        try:
            closed, remark = self.game(data).closed_form(
                numbers(data), _members(data, finding.arrays), time_limit
            )
        except InputError as error:
            return None, [f"No closed form was sought: {error.cause}."]
        return closed, [remark]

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
    """The answer of a game in stages."""

    monotone = None

    def __init__(
        self, games: Games, data: Data, closed_form: bool = False, time_limit: float | None = None
    ) -> None:
        self.games, self.data = games, data
        self.answer = games.game(data).solve(numbers(data), closed_form=closed_form, time_limit=time_limit)

    @property
    def trouble(self) -> tuple[str, str] | None:
        """The status and the reason, if this is no equilibrium."""
        return (self.answer.status, self.answer.failure) if self.answer.failure else None

    @property
    def steps(self) -> dict[str, Any]:
        """The residual, the iterations and the method."""
        return {key: getattr(self.answer, key) for key in ("residual", "iterations", "method")}

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """Every reported value and objective."""
        return {} if self.trouble else _arrays(self.data, self.answer.numbers)

    @cached_property
    def marks(self) -> dict[str, Any]:
        """The members that are not unique."""
        return _arrays(self.data, dict.fromkeys(self.answer.not_unique, True), False)

    @cached_property
    def verdicts(self) -> dict[str, Any]:
        """For each agent, ``concave`` if its every move is proved best, and else ``searched``."""
        found = _arrays(self.data, self.answer.verdicts, "searched")
        return {name: found[name] for name in self.data.statement.agents}

    @property
    def gains(self) -> dict[str, Any]:
        """Nobody was found to gain."""
        return {name: np.zeros(each.shape) for name, each in self.verdicts.items()}

    @property
    def notes(self) -> list[str]:
        """How it was solved, and what is known of each move."""
        return self.answer.notes

    def derivative(self, parameter: str) -> dict[str, Any]:
        """Return how fast everything changes as a parameter rises, from two small steps up."""
        value = self.data[parameter]
        step = STEP * (np.abs(value).max() or 1.0)
        found = list(self.games.arrays_at([self.data.changed({parameter: value + n * step}) for n in (1, 2)]))
        if any(isinstance(each, LoopcheckError) for each in found):
            raise SolveError(f"There is no equilibrium just above this value of {parameter}.")
        slopes = {}
        for name, here in self.arrays.items():
            near, far = (each[name] - here for each in found)  # type: ignore[index]
            if (np.abs(far - 2 * near) > 0.1 * np.abs(near) + 1e-5 * (np.abs(here) + 1)).any():
                raise SolveError("The solution jumps here as the parameter changes, so it has no derivative.")
            slopes[name] = (4 * near - far) / (2 * step)
        return slopes
