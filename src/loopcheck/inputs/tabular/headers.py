"""Finding a table's header, wherever it stands and however it is spelt."""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.cells import is_blank, key, key_without_unit, letter, quoted, shown
from loopcheck.inputs.tabular.sheets import Sheet

SEARCHED_ROWS = 50


@dataclass(frozen=True)
class Column:
    """A column that a table should have.

    Attributes
    ----------
    name : str
        The header, matched in any letter case and spacing, with or without a unit in brackets.
    kind : {"text", "number", "date"}
    required : bool
        Whether the table must have the column. One that is absent comes back blank.
    blank : bool
        Whether a cell may be empty. The cells of a column that is not required always may.
    aliases : tuple of str
        Other headers that mean the same.
    lenient : bool
        Whether a header that is nearly this one only gets a note. Otherwise it is refused.
    """

    name: str
    kind: Literal["text", "number", "date"] = "text"
    required: bool = True
    blank: bool = False
    aliases: tuple[str, ...] = ()
    lenient: bool = False


@dataclass(frozen=True)
class Header:
    """The row that names the columns, and the positions that match each wanted column."""

    sheet: Sheet
    number: int
    cells: Sequence[Any]
    matches: dict[str, list[int]]

    def label(self, position: int) -> str:
        """Return a column's letter and header, as in ``B (Supply)``."""
        return f"{letter(position)} ({shown(self.cells[position])})"

    def place(self, position: int | None = None) -> Place:
        """Return the place of the header, or of one of its cells."""
        return self.sheet.place.at(row=self.number, column=None if position is None else letter(position))


def _matches(row: Sequence[Any], columns: Sequence[Column]) -> dict[str, list[int]]:
    spellings = [[key(cell) for cell in row], [key_without_unit(cell) for cell in row]]
    matches = {}
    for column in columns:
        for name, keys in itertools.product(map(key, (column.name, *column.aliases)), spellings):
            if positions := [at for at, each in enumerate(keys) if each == name]:
                matches[column.name] = positions
                break
    return matches


def find_header(sheets: Sequence[Sheet], columns: Sequence[Column]) -> Header:
    """Return the first row of any of `sheets` that names every required column."""
    required = {column.name for column in columns if column.required}
    best: Header | None = None
    failure: InputError | None = None
    for sheet in sheets:
        filled = (each for each in sheet.rows() if not all(map(is_blank, each[1])))
        try:
            for number, row in itertools.islice(filled, SEARCHED_ROWS):
                header = Header(sheet, number, row, _matches(row, columns))
                if best is None or len(header.matches) > len(best.matches):
                    best = header
                if header.matches and required <= header.matches.keys():
                    break
            else:
                continue
        except InputError as error:  # perhaps only under the wrong separator
            failure = failure or error
            continue
        if any(merge.top <= header.number < merge.bottom for merge in sheet.merges()):
            for number, row in itertools.islice(filled, 1):  # a header of two rows
                if (
                    below := Header(sheet, number, row, _matches(row, columns))
                ).matches.keys() >= header.matches.keys():
                    header = below
        return _checked(header, columns)
    raise failure or _missing(best, columns, sheets[0].place)


def _near_miss(header: Header, name: str, cutoff: float) -> int | None:
    """Return the position of an unused header that looks like a misspelling of `name`."""
    used = {at for positions in header.matches.values() for at in positions}
    spare = {key_without_unit(cell): at for at, cell in enumerate(header.cells) if at not in used}
    nearest = difflib.get_close_matches(key(name), spare, n=1, cutoff=cutoff)
    return spare[nearest[0]] if nearest else None


def _checked(header: Header, columns: Sequence[Column]) -> Header:
    for name, positions in header.matches.items():
        if len(positions) > 1:
            cause = f"columns {' and '.join(map(letter, positions))} are both '{name}'"
            raise InputError(cause, "Delete or rename all but one", header.place(positions[1]))
    for name in (
        column.name for column in columns if column.name not in header.matches and not column.lenient
    ):
        if (at := _near_miss(header, name, 0.86)) is not None:
            cause = f"the header {quoted(header.cells[at])} is nearly '{name}', and would be ignored"
            raise InputError(
                cause, f"Spell it '{name}', or give it a clearly different name", header.place(at)
            )
    return header


def _missing(best: Header | None, columns: Sequence[Column], place: Place) -> InputError:
    required = [column.name for column in columns if column.required]
    wanted = f"The header must name {', '.join(required)}"
    if best is None:
        return InputError("the table is empty", wanted, place)
    absent = next((name for name in required if name not in best.matches), columns[0].name)
    found = ", ".join(quoted(cell) for cell in best.cells[:12] if not is_blank(cell))
    if (at := _near_miss(best, absent, 0.6)) is not None:
        wanted = f"If {quoted(best.cells[at])} is that column, rename it. {wanted}"
    return InputError(f"there is no column '{absent}' among {found}", wanted, best.place())
