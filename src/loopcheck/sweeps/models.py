"""Model files: which method solves one, and how a batch of its points becomes answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from loopcheck.errors import LoopcheckError
from loopcheck.inputs.documents import peek
from loopcheck.sweeps.tasks import Answer, Point, describe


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


def solve_batch(sweeper: Sweeper, points: Sequence[Point], folder: Path) -> Iterator[Answer]:
    """Yield one answer for each point, whatever goes wrong with any of them.

    Messages name the model's files from `folder`, so that they read the same on every machine.
    """
    done = 0
    try:
        for result in sweeper(points):
            yield without_folder(str(result), folder) if isinstance(result, Exception) else plain(result)
            done += 1
    except Exception as error:
        if len(points) == 1:
            yield without_folder(describe(error), folder)
            return
        for point in points[done:]:  # the batch does not say which point was at fault
            yield from solve_batch(sweeper, [point], folder)


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """Turn NumPy scalars into Python's own."""
    return {name: value.item() if hasattr(value, "item") else value for name, value in values.items()}


def without_folder(message: str, folder: Path) -> str:
    return message.replace(str(folder / "x")[:-1], "")
