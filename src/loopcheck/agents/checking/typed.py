"""A table typed from a paper: its values, and how much rounding each may hide."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from os import PathLike
from typing import Any

import numpy as np

from loopcheck.agents.stating.data import Data
from loopcheck.agents.stating.statement import Family
from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import split_member
from loopcheck.inputs.parameters import number
from loopcheck.inputs.tabular.tables import Column, read_table

Typed = dict[str, tuple[Any, Any]]  # by family: the values, NaN where not given, and half a unit of each
_Entry = tuple[Family, tuple[Any, ...], Any, Place]
_LABELS = ("i", "j", "k", "l")
_COLUMNS = (
    Column("variable", aliases=("name", "quantity")),
    Column("value", blank=True),
    *(Column(name, required=False) for name in _LABELS),
)


def read_typed(
    data: Data, table: str | PathLike[str] | Mapping[str, Any], digits: int | None = None
) -> Typed:
    """Read a file with the columns ``variable`` and ``value``, or a mapping of names to values or arrays."""
    families = {**data.statement.reported, **data.statement.agents}
    entries = (
        _from_mapping(data, families, table)
        if isinstance(table, Mapping)
        else _from_file(data, families, table)
    )
    found: Typed = {}
    for family, at, typed, place in entries:
        if typed is None or str(typed).strip().casefold() in ("", "nan", "-", "–", "—"):
            continue
        if family.name not in found:
            found[family.name] = (
                np.full(data.shape(family.indices), np.nan),
                np.full(data.shape(family.indices), np.nan),
            )
        values, places = found[family.name]
        if not np.isnan(values[at]).all():
            raise InputError(f"{family.name} is given twice for the same members", "Keep one value", place)
        values[at], places[at] = number(typed, place), _decimals(typed) if digits is None else digits
    if not found:
        raise InputError(
            "the table has no values",
            "Give at least one",
            None if isinstance(table, Mapping) else Place(table),
        )
    # A bare 0 or 1 among decimals is as precise as they are.
    whole = min((places[places > 0].min() for _, places in found.values() if (places > 0).any()), default=0)
    return {
        name: (values, 0.5 * 10.0 ** -np.where((places == 0) & np.isin(values, (0, 1)), whole, places))
        for name, (values, places) in found.items()
    }


def _decimals(typed: Any) -> int:
    text = typed if isinstance(typed, str) else repr(float(typed)).removesuffix(".0")
    try:
        return -int(Decimal(text.strip().replace(",", ".").replace("−", "-")).as_tuple().exponent)
    except InvalidOperation:  # a fraction is exact
        return 15


def _from_mapping(data: Data, families: Mapping[str, Family], table: Mapping[str, Any]) -> Iterator[_Entry]:
    for key, given in table.items():
        place, cells = Place(key=key), np.array(given, dtype=object)
        family, at = data.locate(key, families, "name", place)
        if cells.shape not in ((), shape := () if at else data.shape(family.indices)):
            raise InputError(
                f"{key} has shape {cells.shape}", f"Give one value for all, or shape {shape}", place
            )
        for member in np.ndindex(cells.shape):
            yield family, at or member, cells[member], place


def _from_file(data: Data, families: Mapping[str, Family], path: str | PathLike[str]) -> Iterator[_Entry]:
    table = read_table(path, _COLUMNS, data.reader.encoding)
    for index, row in table.frame.iterrows():
        name, place = row["variable"], table.place(index, "variable")
        if labels := ",".join(row[column] for column in _LABELS).rstrip(","):
            if split_member(name)[1]:
                raise InputError(f"the member of {name} is named twice", "Leave i and j blank", place)
            name = f"{name}[{labels}]"
        yield *data.locate(name, families, "name", place), row["value"], table.place(index, "value")
