"""A game's file as a model of the one interface."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.games.analysis import Analysis, analyse
from loopcheck.games.auditing import audit_found
from loopcheck.games.equilibria.ranges import stable_ranges
from loopcheck.games.equilibria.search import find_equilibria
from loopcheck.games.paths.batch import Row, survey
from loopcheck.games.paths.tipping import earliest_end, tipping_points
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.reading import load_game
from loopcheck.inputs.parameters import normal_name, number

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class GameModel:
    """A `game` and its file. The start of each share and ``until`` count among its parameters."""

    game: Game
    files: tuple[Path, ...]

    @property
    def parameters(self) -> dict[str, Any]:
        starts = {f"start_{x}": value for x, value in zip(self.game.shares, self.game.start, strict=True)}
        given: dict[str, Any] = {**starts, "until": self.game.until, **self.game.parameters}
        return {name: given[name] for name in self.game.settable}

    @property
    def batch(self) -> int:
        return max(1, 16_000 // (len(self.game.rules.corners) * len(self.game.shares)))

    def with_parameters(self, changes: Mapping[str, Any], /) -> GameModel:
        return replace(self, game=self.game.with_parameters(changes))

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Row | LoopcheckError]:
        return iter(survey(self.game, points))

    def solve(self, vary: Sequence[Sequence[Any]] = (), end: Sequence[str] = ()) -> Analysis:
        """Analyse the game, with thresholds for each (name, low, high) of `vary`, and each earliest `end`."""
        game, place = self.game, Place(key="--vary")
        ranges = {normal_name(name): (number(low, place), number(high, place)) for name, low, high in vary}
        if len(ranges) < len(vary):
            raise InputError("--vary names a parameter twice", "Keep one")
        try:
            result = analyse(game)
        except InputError as error:
            raise InputError(error.cause, error.remedy, error.place.at(file=self.files[0])) from None
        thresholds = {name: {"tipping": tipping_points(game, name, ends)} for name, ends in ranges.items()}
        for name in ranges.keys() & game.parameters:
            thresholds[name]["stable"] = stable_ranges(game, name, ranges[name])
        return replace(
            result, thresholds=thresholds, endings={name: earliest_end(game, name) for name in end}
        )

    def audit(self, candidate: Analysis | None = None) -> pd.DataFrame:
        """Check that each equilibrium of a result is at rest in this game, and of the kind that it says."""
        return audit_found(
            self.game, (candidate.equilibria if candidate else find_equilibria(self.game)).points
        )


def open_game(path: Path, encoding: str = "utf-8") -> GameModel:
    return GameModel(load_game(path, encoding), (path,))
