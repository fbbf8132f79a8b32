"""What goes to a worker, and what comes back."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

from loopcheck.errors import LoopcheckError
from loopcheck.home import code_digest
from loopcheck.sweeps.stating.bundle import Bundle

Point = Mapping[str, Any]
Answer = dict[str, Any] | str  # the values of a point, or why it has none

LIBRARIES = ("cvxpy", "highspy", "matplotlib", "networkx", "numpy", "pandas", "scipy", "sympy")


@dataclass(frozen=True)
class Opening:
    """The bundle's folder from which a point names files, and the keyword arguments of `load`."""

    home: str = "."
    reading: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """Some points of a model, or one point of a notebook. `main` is its name in the bundle."""

    kind: str
    main: str
    points: Sequence[Point]
    timeout: float | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    opening: Opening = field(default_factory=Opening)


@dataclass(frozen=True)
class Reply:
    """One answer for each point of a task, the files that a notebook left, and whether its kernel died."""

    answers: Sequence[Answer]
    files: Bundle = field(default_factory=lambda: Bundle({}))
    crashed: bool = False


@dataclass(frozen=True)
class Work:
    """A task on the client's side: its inputs, its name on the progress bar, and what stores its reply."""

    task: Task
    bundle: Bundle
    label: str
    store: Callable[[Reply], None]


def environment() -> dict[str, str]:
    """The code that a result depends on: loopcheck's source as it is now, and its libraries."""
    return {"loopcheck source": code_digest.__wrapped__(), **_versions()}  # past its cache


@cache
def _versions() -> dict[str, str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"python": python} | {name: version(name) for name in ("loopcheck", *LIBRARIES)}


def describe(error: BaseException) -> str:
    """The message of an error, with its type unless it was written for users."""
    return str(error) if isinstance(error, LoopcheckError) else f"{type(error).__name__}: {error}"
