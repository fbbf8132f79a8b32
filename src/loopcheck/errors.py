"""The errors that loopcheck raises on purpose, and the place in a file that they point to."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any


@dataclass(frozen=True)
class Place:
    """Where something stands in a user's input, counted as the user sees it."""

    file: str | PathLike[str] | None = None
    sheet: str | None = None
    line: int | None = None
    row: int | None = None
    column: int | str | None = None
    key: str | None = None

    def at(self, **changes: Any) -> Place:
        """Return this place with some parts changed."""
        return replace(self, **changes)

    def __str__(self) -> str:
        counted = {"sheet": self.sheet, "line": self.line, "row": self.row, "column": self.column}
        parts = [self.file, *(f"{word} {at}" for word, at in counted.items() if at is not None), self.key]
        return ", ".join(str(part) for part in parts if part)


class LoopcheckError(Exception):
    """A failure with a message meant for the user. Commands print it and exit with status 1."""


class SolveError(LoopcheckError):
    """A solver found no answer that it can vouch for."""


class InputError(LoopcheckError, ValueError):
    """Bad input: the cause, the remedy and the place. Commands print it and exit with status 2."""

    def __init__(self, cause: str, remedy: str = "", place: Place | None = None) -> None:
        super().__init__(cause, remedy, place)
        self.cause, self.remedy, self.place = cause, remedy, place or Place()

    def __str__(self) -> str:
        where = str(self.place)
        cause = self.cause if self.cause.endswith((".", "?")) else f"{self.cause}."
        remedy = self.remedy if not self.remedy or self.remedy.endswith((".", "?")) else f"{self.remedy}."
        return f"{where + ': ' if where else ''}{cause} {remedy[:1].upper()}{remedy[1:]}".strip()


def unknown_name(what: str, name: str, known: Iterable[str], place: Place | None = None) -> InputError:
    """Return the error for a name that is not among `known`, suggesting the nearest that is."""
    names = [str(each) for each in known]
    folded = {each.casefold(): each for each in names}
    nearest = difflib.get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5)
    listing = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    remedy = f"Known: {listing}" if names else "There are none here"
    if nearest:
        remedy = f"Did you mean '{folded[nearest[0]]}'? {remedy}"
    return InputError(f"unknown {what} '{name}'", remedy, place)
