"""Solve a siting problem at each point of a sweep."""

from pathlib import Path
from typing import Any

from loopcheck.interface import outcomes_at
from loopcheck.location.kind import open_siting


class Sweeper:
    def __init__(self, path: Path) -> None:
        self.model = open_siting(path)
        self.files, self.names, self.batch = self.model.files, tuple(self.model.parameters), self.model.batch

    def __call__(self, points: Any) -> Any:
        return outcomes_at(self.model, points)
