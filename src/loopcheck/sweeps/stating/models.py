"""How a batch of a model's points becomes answers."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from loopcheck.interface import Model, outcomes_at
from loopcheck.sweeps.stating.tasks import Answer, Point, describe

RESERVED = ("status", "error")


def solve_batch(model: Model, points: Sequence[Point], path: Path, home: Path) -> Iterator[Answer]:
    """Yield one answer for each point, whatever goes wrong with any. Points name files from `home`."""
    for name in getattr(model, "file_parameters", ()):
        points = [_located(point, name, home) for point in points]
    done, taken = 0, {*RESERVED, *model.parameters}
    try:
        for result in outcomes_at(model, points):
            yield (
                _message(result, [*model.files, path], home)
                if isinstance(result, Exception)
                else _plain(result, taken)
            )
            done += 1
    except Exception as error:
        if len(points) == 1:
            yield _message(error, [*model.files, path], home)
            return
        for point in points[done:]:  # the batch does not say which point was at fault
            yield from solve_batch(model, [point], path, home)


def _located(point: Point, name: str, home: Path) -> Point:
    file = point.get(name)
    return (
        {**point, name: os.path.normpath(home.absolute() / file)} if file and isinstance(file, str) else point
    )


def _plain(values: Mapping[str, Any], taken: set[str]) -> dict[str, Any]:
    """Turn NumPy scalars into Python's own, and keep an outcome's name apart from the other columns."""
    return {
        f"{name}_value" if name in taken else name: value.item() if hasattr(value, "item") else value
        for name, value in values.items()
    }


def _message(error: Exception, files: Sequence[Path], home: Path) -> str:
    """Name files without their folders, so that a message reads the same on every machine."""
    message = describe(error)
    for path in files:
        message = message.replace(str(path), path.name or str(path))
    return message.replace(f"{home.absolute()}{os.sep}", "") if home.absolute().name else message
