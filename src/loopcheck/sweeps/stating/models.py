"""Model files: which method solves one, and how a batch of its points becomes answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from loopcheck.errors import LoopcheckError
from loopcheck.inputs.documents import peek
from loopcheck.sweeps.stating.tasks import Answer, Point, describe


class Sweeper(Protocol):
    """What a method offers to sweeps. A call's results depend on its points alone."""

    files: tuple[Path, ...]
    names: tuple[str, ...]
    batch: int

    def __call__(self, points: Sequence[Point]) -> Iterator[dict[str, Any] | LoopcheckError]: ...


def open_model(path: Path) -> Sweeper:
    """Read and check a game, an equilibrium problem or a siting problem."""
    if path.suffix.lower() in (".yml", ".yaml"):
        method = "network" if "model" in peek(path) else "games"
    else:
        method = "location"
    return import_module(f"loopcheck.{method}.sweeper").Sweeper(path)


def solve_batch(sweeper: Sweeper, points: Sequence[Point], model: Path) -> Iterator[Answer]:
    """Yield one answer for each point, whatever goes wrong with any of them."""
    done = 0
    try:
        for result in sweeper(points):
            yield (
                _message(result, [*sweeper.files, model]) if isinstance(result, Exception) else _plain(result)
            )
            done += 1
    except Exception as error:
        if len(points) == 1:
            yield _message(error, [*sweeper.files, model])
            return
        for point in points[done:]:  # the batch does not say which point was at fault
            yield from solve_batch(sweeper, [point], model)


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    """Turn NumPy scalars into Python's own."""
    return {name: value.item() if hasattr(value, "item") else value for name, value in values.items()}


def _message(error: Exception, files: Sequence[Path]) -> str:
    """Name files without their folders, so that a message reads the same on every machine."""
    message = describe(error)
    for path in files:
        message = message.replace(str(path), path.name or str(path))
    return message
