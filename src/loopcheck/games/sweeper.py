"""A game file as a model that `loopcheck sweep` can solve at many points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from loopcheck.errors import LoopcheckError
from loopcheck.games.paths.batch import Row, survey
from loopcheck.games.stating.reading import load_game


class Sweeper:
    """Reads and derives a game once; a call solves a batch of points, with the keys of `outcome_map`."""

    def __init__(self, path: Path) -> None:
        self.game = load_game(path)
        self.files = (Path(path),)
        self.names = self.game.settable
        self.batch = max(1, 16_000 // (len(self.game.rules.corners) * len(self.game.shares)))

    def __call__(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Row | LoopcheckError]:
        return iter(survey(self.game, points))
