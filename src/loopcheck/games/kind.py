"""A game's file as a model of the one interface."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.games.analysis import Analysis, analyse_in_time
from loopcheck.games.auditing import audit_file, audit_found
from loopcheck.games.clock import Clock
from loopcheck.games.equilibria.ranges import interval, parameter_name, stable_ranges
from loopcheck.games.equilibria.search import find_equilibria
from loopcheck.games.paths.batch import Row, survey
from loopcheck.games.paths.tipping import earliest_end, tipping_points, varied_name
from loopcheck.games.showing.closed import GameFormulas, formulas_of
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.reading import load_game
from loopcheck.inputs.parameters import normal_name, number
from loopcheck.progress import tell

if TYPE_CHECKING:
    import pandas as pd


def _thresholds(game: Game, name: str, between: Sequence[float], clock: Clock) -> dict[str, pd.DataFrame]:
    found = {
        "tipping": clock.run(f"the tipping points of {name}", lambda: tipping_points(game, name, between))
    }
    if name in game.parameters:
        found["stable"] = clock.run(
            f"the stable ranges of {name}", lambda: stable_ranges(game, name, between)
        )
    return {key: table for key, table in found.items() if table is not None}


def _end(game: Game, name: str, endings: dict[str, float | None]) -> None:
    endings[name] = earliest_end(game, name)


@dataclass(frozen=True)
class GameModel:
    """A `game` and its file. The start of each share and ``until`` count among its parameters."""

    game: Game
    files: tuple[Path, ...]
    encoding: str = "utf-8"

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

    def closed_form(self) -> GameFormulas:
        return formulas_of(self.game)

    def solve(
        self, vary: Sequence[Sequence[Any]] = (), end: Sequence[str] = (), time_limit: float | None = None
    ) -> Analysis:
        """Analyse the game, with thresholds for each (name, low, high) of `vary`, and each earliest `end`."""
        game, place = self.game, Place(key="--vary")
        ranges = {normal_name(name): (number(low, place), number(high, place)) for name, low, high in vary}
        if len(ranges) < len(vary):
            raise InputError("--vary names a parameter twice", "Keep one")
        for name, between in ranges.items():  # before the long work
            varied_name(game, name)
            interval(between)
        ended, clock = [parameter_name(game, name) for name in end], Clock(time_limit)
        try:
            result = analyse_in_time(game, clock)
        except InputError as error:
            raise InputError(error.cause, error.remedy, error.place.at(file=self.files[0])) from None
        thresholds = {name: _thresholds(game, name, between, clock) for name, between in ranges.items()}
        endings: dict[str, float | None] = {}
        for name in ended:
            clock.run(f"the earliest end of {name}", partial(_end, game, name, endings))
        return replace(result, thresholds=thresholds, endings=endings, undone=tuple(clock.undone))

    def audit(self, candidate: Analysis | str | PathLike[str] | None = None) -> pd.DataFrame:
        """Check that each equilibrium of a result or a printed table is at rest here, and of its kind."""
        if isinstance(candidate, str | PathLike):
            return audit_file(self.game, Path(candidate), self.encoding)
        return audit_found(
            self.game, (candidate.equilibria if candidate else find_equilibria(self.game)).points
        )


def open_game(path: Path, encoding: str = "utf-8") -> GameModel:
    tell("Reading the game")
    return GameModel(load_game(path, encoding), (path,), encoding)
