"""An equilibrium file as a sweep sees it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loopcheck.network.kind import open_equilibrium


class Sweeper:
    def __init__(self, path: Path) -> None:
        self.model = model = open_equilibrium(path)
        self.files, self.names, self.batch = model.files, tuple(model.parameters), model.batch

    def __call__(self, points: Any) -> Iterator[Any]:
        for row in self.model.outcomes_at(points):
            if not isinstance(row, Exception):
                row = {f"{key}_value" if key in ("status", "error") else key: v for key, v in row.items()}
            yield row
