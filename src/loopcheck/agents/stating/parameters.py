"""Parameters as they are given: a number, a list, a table, a file or a formula, and single members."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.stating.arrays import Program
from loopcheck.agents.stating.indexed import names
from loopcheck.agents.stating.scope import Scope
from loopcheck.agents.stating.statement import Family, Statement
from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")


@dataclass(frozen=True, eq=False)
class Source:
    """A parameter as given: an array or a formula for all members, and `cells` for single ones."""

    whole: Any
    place: Place
    cells: Mapping[tuple[int, ...], Any] = field(default_factory=dict)
    file: Path | None = None

    @cached_property
    def formulas(self) -> dict[tuple[int, ...] | None, sympy.Expr]:
        """Its formulas of other parameters, by member; under None for the whole."""
        given: dict[Any, Any] = {None: self.whole, **self.cells}
        return {at: each for at, each in given.items() if isinstance(each, sympy.Expr)}

    @property
    def uses(self) -> frozenset[str]:
        """The parameters that it follows."""
        return frozenset().union(*map(names, self.formulas.values()))


@dataclass(frozen=True)
class Reader:
    """Reads the values of a statement's parameters. Files are found from `folder`."""

    statement: Statement
    folder: Path
    encoding: str
    program: Program = field(default_factory=lambda: Program({}, ()))

    def source(self, family: Family, given: Any, place: Place) -> Source:
        """Read a whole parameter."""
        if isinstance(given, str | Path) and str(given).strip().casefold().endswith(_TABLES):
            from loopcheck.inputs.tabular.tables import read_array

            path = self.folder / str(given).strip().replace("\\", "/")
            if not path.is_file():
                raise InputError(f"there is no file {path}", "Paths start at the model file's folder", place)
            return Source(read_array(path, self.encoding).astype(float), place, file=path)
        if hasattr(given, "__array__"):
            array = np.asarray(given)
            if array.dtype.kind in "iuf" and np.isfinite(array).all():
                return Source(array.astype(float), place)
            given = array.tolist()
        if isinstance(given, Mapping):
            raise InputError("these are keys, not values", "Write a list, in the order of the labels", place)
        if not isinstance(given, list | tuple):
            return Source(self._single(given, family.indices, place), place)
        return self._listed(given, place)

    def with_member(self, source: Source, at: tuple[int, ...], given: Any, place: Place) -> Source:
        """Return a parameter with one member changed."""
        return replace(source, cells={**source.cells, at: self._single(given, (), place)}, place=place)

    def _single(self, given: Any, indices: tuple[str, ...], place: Place) -> Any:
        if not isinstance(given, str):
            return np.float64(number(given, place))
        formula = Scope(self.statement, self.statement.families).formula(given, indices, place, fixed=True)
        return formula if formula.free_symbols else np.float64(formula)

    def _listed(self, given: Any, place: Place) -> Source:
        shape, level = [], [given]
        while any(isinstance(each, list | tuple | np.ndarray) for each in level):
            lengths = [len(each) if isinstance(each, list | tuple | np.ndarray) else -1 for each in level]
            for row, length in enumerate(lengths):
                if length != lengths[0]:
                    cause = f"row {row + 1} is not a list as long as the first"
                    raise InputError(cause, "Give every row the same number of values", place)
            shape.append(lengths[0])
            level = [each for row in level for each in row]
        entries = dict(
            zip(np.ndindex(*shape), (self._single(each, (), place) for each in level), strict=True)
        )
        cells = {at: each for at, each in entries.items() if isinstance(each, sympy.Expr)}
        numbers = [0.0 if at in cells else each for at, each in entries.items()]
        return Source(np.reshape(numbers, shape), place, cells)


def shaped(family: Family, source: Source, shape: tuple[int, ...], statement: Statement) -> Any:
    """Return given numbers with an axis for each index, if they fit."""
    array = source.whole
    if array.ndim == 0 or array.shape == shape:
        return array if array.ndim else array.reshape((1,) * len(shape))
    spare = source.file is not None or len(shape) > array.ndim  # a file is always a table
    fits = [n for n in array.shape if n != 1] == [n for n in shape if n != 1] and spare and not source.cells
    long = source.file is not None and len(shape) > 2 and array.shape == (np.prod(shape[:-1]), shape[-1])
    if fits or long:
        return array.reshape(shape)
    sets = [statement.spelt(index) for index in family.indices]
    remedy = f"Give one number, or one for each {' and '.join(sets)}"
    if not sets:
        remedy = f"Give one number, or add the indices to its name, as in {family.name}[i]"
    elif len(sets) == 2:
        remedy = "Swap its rows and columns:" if array.shape == shape[::-1] else "Give one number, or"
        remedy += f" a row for each {sets[0]} and a column for each {sets[1]}"
    has, needs = (" x ".join(map(str, each)) or "1" for each in (array.shape, shape))
    cause = f"{family.name} has the wrong shape: {has} values where it needs {needs}"
    raise InputError(cause, remedy, source.place)
