"""Checks on the cells of the siting tables, and the size limits."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.parameters import normal_name
from loopcheck.inputs.tabular.cells import key
from loopcheck.inputs.tabular.tables import Table
from loopcheck.location.stating.values import LARGEST

LIMITS = {"sources": 20_000, "candidate sites": 2_000, "pairs of a sender and a receiver": 500_000}


def folded(product: str) -> str:
    """Spell a product one way, whatever its letter case and width."""
    return normal_name(product).casefold()


def check_size(sources: int, sites: int, links: int, place: Place) -> None:
    """Refuse a problem that is past a stated limit."""
    for (what, limit), count in zip(LIMITS.items(), (sources, sites, links), strict=True):
        if count > limit:
            remedy = "Merge nearby sources, drop unlikely sites, or split the district."
            raise InputError(f"There are {count:,} {what}; the limit is {limit:,}.", remedy, place)


def check_unique(table: Table, columns: list[str], what: str) -> None:
    """Refuse a row that repeats an earlier one in `columns`."""
    seen: dict[tuple[str, ...], int] = {}
    for index, names in enumerate(table.frame[columns].itertuples(index=False, name=None)):
        if seen.setdefault(names, index) != index:
            name = ", ".join(filter(None, names))
            cause = f"The {what} '{name}' is also in row {table.place(seen[names]).row}."
            raise InputError(
                cause,
                "Merge the two rows, or rename one.",
                table.place(index, columns[min(1, len(columns) - 1)]),
            )


def check_numbers(
    table: Table, column: str, *, signed: bool = False, most: float = LARGEST, remedy: str = ""
) -> None:
    """Refuse a number outside its range. Blanks pass."""
    values, least = table.frame[column].to_numpy(), -most if signed else 0
    for index in np.flatnonzero((values < least) | (values > most))[:1]:
        remedy = remedy or f"Give a number from {least:g} to {most:g}."
        raise InputError(f"{column} is {values[index]:g}.", remedy, table.place(int(index), column))


def tier_named(table: Table, index: int, column: str, known: Sequence[str]) -> str:
    """Return the tier that a cell names, in any letter case."""
    name = table.frame[column].iloc[index]
    for tier in known:
        if tier.casefold() == name.casefold():
            return tier
    raise unknown_name("tier", name, known, table.place(index, column))


def words(table: Table, column: str, meanings: dict) -> list:
    """Return what each word of a column means."""
    for index, word in enumerate(table.frame[column]):
        if key(word) not in meanings:
            raise unknown_name(f"value of {column}", word, filter(None, meanings), table.place(index, column))
    return [meanings[key(word)] for word in table.frame[column]]
