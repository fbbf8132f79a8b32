"""Merged cells of a worksheet, whose value is stored only in the first cell of their range."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

_TAG = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*?ref=["']([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)["']""")


class Merge(NamedTuple):
    """A range, with both ends included. Rows count from 1 and columns from 0."""

    top: int
    left: int
    bottom: int
    right: int
    name: str


def merges_in(xml: IO[bytes]) -> list[Merge]:
    """Return a worksheet's merged ranges from the top down. openpyxl skips them when it reads by rows."""
    from openpyxl.utils import range_boundaries

    names, tail = set[str](), b""
    while chunk := xml.read(2**20):
        if b"mergeCell" in (text := tail + chunk):
            names.update(name.decode("ascii") for name in _TAG.findall(text))
        tail = text[-200:]
    bounds = {name: range_boundaries(name) for name in names}
    return sorted(
        Merge(top, left - 1, low, right - 1, name) for name, (left, top, right, low) in bounds.items()
    )


def filled(rows: Iterable[tuple[int, list[Any]]], merges: Sequence[Merge]) -> Iterator[tuple[int, list[Any]]]:
    """Yield the rows with each merged value copied through its range.

    A merge that only makes room is left alone: words are copied down but not across, and nothing is
    copied in a row that holds nothing else. So a title stays one cell, and a tall row one row.
    """
    waiting, values = list(reversed(merges)), dict[Merge, Any]()
    for number, row in rows:
        while waiting and waiting[-1].top <= number:
            merge = waiting.pop()
            values[merge] = row[merge.left] if merge.left < len(row) else ""
        values = {merge: value for merge, value in values.items() if merge.bottom >= number and value != ""}
        own = [at for at, cell in enumerate(row) if str(cell).strip()] if values else []
        for merge, value in values.items():
            if own and (own[0] < merge.left or own[-1] > merge.right):
                words = isinstance(value, str) and any(map(str.isalpha, value))
                end = (merge.left if words else merge.right) + 1
                row += [""] * (end - len(row))
                row[merge.left : end] = [value] * (end - merge.left)
        yield number, row
