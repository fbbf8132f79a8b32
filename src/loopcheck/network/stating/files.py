"""Reading the file `model: closed-loop`."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
import sympy

from loopcheck.errors import InputError, Place
from loopcheck.inputs.documents import Document, Schema, read_document, validate
from loopcheck.inputs.formulas import check_name, parse_formula
from loopcheck.network.names import FUNCTIONS, REQUIRED, WITH_TOTALS
from loopcheck.network.stating.model import (
    Network,
    assigned,
    check_size,
    checked_reading,
)

MAX_TOTALS = 20
_RESERVED = {"total", "reading", *(name for _, own in FUNCTIONS.values() for name in own)}
_Count = Annotated[int, pydantic.Field(ge=1)]


class _Size(Schema):
    manufacturers: _Count
    retailers: _Count
    markets: _Count


class _Functions(Schema):
    production: Any
    remanufacturing: Any
    wholesale_manufacturer: Any
    wholesale_retailer: Any
    retail: Any
    shopping_new: Any
    shopping_remanufactured: Any
    disutility: Any
    demand_new: Any
    demand_remanufactured: Any


class _File(Schema):
    model: Literal["closed-loop"] = "closed-loop"
    reading: str = "derived"
    size: _Size
    parameters: dict[str, Any]
    functions: _Functions


def load(
    source: str | PathLike[str] | Mapping[str, Any],
    parameters: Mapping[str, Any] | None = None,
    *,
    reading: str | None = None,
    encoding: str = "utf-8",
) -> Network:
    """Read a closed-loop network.

    Parameters
    ----------
    source : path or mapping
        A YAML file, or the same keys as a mapping, whose parameters may be NumPy arrays.
    parameters : mapping, optional
        Other values for some of its parameters.
    reading : {"derived", "printed", "printed-bounded"}, optional
        Replaces the file's reading.
    encoding : str
        Of the file, and of the CSV files that it names.

    Raises
    ------
    InputError
        For an unknown name, a wrong shape, a value out of range or a size past the limit.
    """
    document = (
        validate(source, _File) if isinstance(source, Mapping) else read_document(source, _File, encoding)
    )
    data, path = document.data, document.path
    size = (data.size.manufacturers, data.size.retailers, data.size.markets)
    check_size(size, document.place("size"))
    places = _parameter_places(document)
    functions = {name: _function(document, name, places) for name in FUNCTIONS}
    own_reading = checked_reading(data.reading, document.place("reading"))
    folder, files = (path.parent, (path,)) if path else (Path(), ())
    at = {name: document.place("functions", name) for name in FUNCTIONS}
    network = Network(size, {}, functions, own_reading, files, folder, encoding, at)
    network = assigned(network, dict(zip(places, data.parameters.values(), strict=True)), places.__getitem__)
    return network.with_parameters({**(parameters or {}), **({"reading": reading} if reading else {})})


def _parameter_places(document: Document[_File]) -> dict[str, Place]:
    places: dict[str, Place] = {}
    for key in document.data.parameters:
        place = document.place("parameters", key)
        name = check_name(key, place)
        if name in _RESERVED or name in places:
            raise InputError(f"the name '{key}' is already in use", "Give the parameter another name", place)
        places[name] = place
    if missing := [name for name in REQUIRED if name not in places]:
        remedy = f"Every network needs {', '.join(REQUIRED)}; write 0 for a subsidy that is not paid"
        raise InputError(f"the parameter {missing[0]} is missing", remedy, document.place("parameters"))
    return places


def _function(document: Document[_File], name: str, parameters: Mapping[str, Any]) -> sympy.Expr:
    place = document.place("functions", name)
    names = [*FUNCTIONS[name][1], *parameters]
    formula = parse_formula(getattr(document.data.functions, name), place, names, ("total",))
    totals = formula.atoms(sympy.Function("total"))
    if totals and name not in WITH_TOTALS:
        raise InputError(
            f"total() is not allowed in {name}", f"Use it only in {', '.join(WITH_TOTALS)}", place
        )
    if len(totals) > MAX_TOTALS:
        raise InputError(f"there are more than {MAX_TOTALS} different totals", "Combine some", place)
    return formula
