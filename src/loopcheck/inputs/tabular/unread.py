"""Sentences on what a file holds that was not read."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.cells import is_blank, key, key_without_unit, quoted
from loopcheck.inputs.tabular.sheets import Sheet

MOST_NAMED = 20


def source_name(place: Place) -> str:
    """Name a table as its owner knows it, without the folders above it."""
    name = Path(place.file or "the table").name
    return name if place.sheet is None else f"sheet '{place.sheet}' of {name}"


def likely(text: str, names: Iterable[str]) -> str:
    """Return the one of `names` that `text` may mean, or ""."""
    known, typed = {key(name): name for name in names}, key_without_unit(text)
    near = difflib.get_close_matches(typed, known, n=1, cutoff=0.7)
    near += [each for each in known if len(each) > 3 and each in typed]
    return known[near[0]] if near else ""


def not_read(what: str, place: Place, meanings: Mapping[str, str]) -> tuple[str, ...]:
    """Say which columns, sheets or files were not read. Each that may mean a known name gets a sentence."""
    where = "" if what == "file" else f" in {source_name(place)}"
    notes = [
        f"The {what} {quoted(text)}{where} was not read. If it means '{meant}', name it so."
        for text, meant in meanings.items()
        if meant
    ]
    if others := [text for text, meant in meanings.items() if not meant]:
        subject, verb = (what, "was") if len(others) == 1 else (f"{what}s", "were")
        notes.append(f"The {subject} {some(list(map(quoted, others)))}{where} {verb} not read.")
    return tuple(notes)


def some(names: Sequence[str]) -> str:
    """Return a list for a note, with a count in place of the end of a long one."""
    more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
    return ", ".join(names[:MOST_NAMED]) + more


def is_empty(sheet: Sheet) -> bool:
    """Return whether a sheet shows nothing."""
    try:
        return all(all(map(is_blank, row)) for _, row in sheet.rows())
    except InputError:  # a fault in a sheet that nobody asked for stops nothing
        return False


def other_sheets(sheets: Sequence[Sheet], read: Place) -> tuple[str, ...]:
    """Name the filled sheets of a workbook besides the one that was `read`."""
    others = [each for each in sheets if each.place.sheet != read.sheet and not is_empty(each)]
    return not_read("sheet", Place(read.file), {str(each.place.sheet): "" for each in others})
