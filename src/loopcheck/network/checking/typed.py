"""A table typed from a paper: its values, and how much rounding each may hide."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from os import PathLike
from typing import Any

import numpy as np

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.parameters import number
from loopcheck.inputs.tabular.tables import Column, read_table
from loopcheck.network.numeric import full_shape
from loopcheck.network.stating.model import Network
from loopcheck.network.symbols import QUANTITIES, TIERS
from loopcheck.vi.problem import Array

Source = str | PathLike[str] | Mapping[str, Any]
_Entry = tuple[str, tuple[Any, ...], Any, Place]  # quantity, members counted from 0, value as typed

_COLUMNS = (
    Column("variable", aliases=("name", "quantity")),
    Column("value", blank=True),
    Column("i", "number", required=False),
    Column("j", "number", required=False),
)


def read_typed(
    network: Network, table: Source, digits: int | None, encoding: str
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return each quantity's values, NaN where not given, and half a unit in their last digits."""
    values = {name: np.full(network.shape(q.axes), np.nan) for name, q in QUANTITIES.items()}
    places = {name: array.copy() for name, array in values.items()}
    entries = (
        _from_mapping(network, table) if isinstance(table, Mapping) else _from_file(network, table, encoding)
    )
    for name, members, typed, place in entries:
        if typed is None or str(typed).strip().casefold() in ("", "nan", "-", "–", "—"):
            continue
        if not np.isnan(values[name][members]).all():
            raise InputError(f"{name} is given twice for the same members", "Keep one value", place)
        values[name][members], places[name][members] = number(typed, place), _decimals(typed)
    if all(np.isnan(array).all() for array in values.values()):
        raise InputError(
            "the table has no values",
            "Give at least one",
            None if isinstance(table, Mapping) else Place(table),
        )
    # A bare 0 or 1 among decimals is as precise as they are.
    whole = min((array[array > 0].min() for array in places.values() if (array > 0).any()), default=0)
    halves = {name: 0.5 * 10.0 ** -np.where(array == 0, whole, array) for name, array in places.items()}
    if digits is not None:
        halves = {name: np.full_like(array, 0.5 * 10.0**-digits) for name, array in halves.items()}
    shapes = {name: full_shape(network, q.axes) for name, q in QUANTITIES.items()}
    return (
        {name: array.reshape(shapes[name]) for name, array in values.items()},
        {name: array.reshape(shapes[name]) for name, array in halves.items()},
    )


def _decimals(typed: Any) -> int:
    text = typed if isinstance(typed, str) else repr(float(typed)).removesuffix(".0")
    try:
        return -int(Decimal(text.strip().replace(",", ".").replace("−", "-")).as_tuple().exponent)
    except InvalidOperation:  # a fraction is exact
        return 15


def _known(name: str, place: Place) -> str:
    spelt = name.strip().casefold()
    if spelt not in QUANTITIES:
        raise unknown_name("variable", name, QUANTITIES, place)
    return spelt


def _from_mapping(network: Network, table: Mapping[str, Any]) -> Iterator[_Entry]:
    for key, given in table.items():
        name, place, cells = _known(key, Place()), Place(key=key), np.array(given, dtype=object)
        shape = network.shape(QUANTITIES[name].axes)
        if cells.shape not in ((), shape):
            raise InputError(
                f"{name} has shape {cells.shape}", f"Give one value for all, or shape {shape}", place
            )
        for members in np.ndindex(cells.shape):
            yield name, members, cells[members], place


def _from_file(network: Network, path: str | PathLike[str], encoding: str) -> Iterator[_Entry]:
    table = read_table(path, _COLUMNS, encoding)
    for index, row in table.frame.iterrows():
        name = _known(row["variable"], table.place(index, "variable"))
        axes, members = QUANTITIES[name].axes, list[Any]()
        if len(axes) == 1 and not np.isnan(row["j"]):
            cause = f"{name} belongs to one {TIERS[axes]}"
            raise InputError(cause, "Put its number under i and leave j blank", table.place(index, "j"))
        for column, axis, count in zip("ij", axes, network.shape(axes), strict=False):
            if not (np.isnan(row[column]) or row[column] in range(1, count + 1)):
                cause = f"there is no {TIERS[axis]} {row[column]:g}"
                raise InputError(
                    cause, f"Count from 1 to {count}, or leave it blank for all", table.place(index, column)
                )
            members.append(slice(None) if np.isnan(row[column]) else int(row[column]) - 1)
        yield name, tuple(members), row["value"], table.place(index, "value")
