"""One time limit for several steps, each of which says what it is doing."""

from __future__ import annotations

import time
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from loopcheck.errors import InputError
from loopcheck.limits import within
from loopcheck.progress import tell

T = TypeVar("T")


class Clock:
    """Runs steps until `seconds` have passed, and lists those that it left `undone`."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not seconds > 0:
            raise InputError(f"the time limit is {seconds:g}", "Give a number of seconds above 0")
        if seconds is not None:  # an import that is cut short can leave its package broken
            import_module("pandas")
            import_module("scipy.stats")
        self.seconds, self.start = seconds, time.monotonic()
        self.undone: list[str] = []

    def run(self, what: str, work: Callable[[], T]) -> T | None:
        """Return what `work` gives, or None if the time runs out. `what` names the thing that it finds."""
        tell(f"Finding {what}")
        if self.seconds is None:
            return work()
        try:
            return within(self.start + self.seconds - time.monotonic(), work)
        except TimeoutError:
            self.undone.append(what)
            return None
