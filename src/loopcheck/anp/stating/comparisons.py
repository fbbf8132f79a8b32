"""One matrix of pairwise comparisons, and the checks that it must pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.tables import Square

MAX_RATIO = 1e6


@dataclass(frozen=True, eq=False)
class Comparisons:
    """Checked judgments of some items, as `read_comparisons` returns them.

    Attributes
    ----------
    items : tuple of str
    matrix : numpy.ndarray
        Item i is ``matrix[i, j]`` times as important as item j. It is reciprocal, with NaN for a pair
        that was not judged.
    """

    items: tuple[str, ...]
    matrix: np.ndarray

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The judged pairs, each with the more important item first."""
        judged = np.argwhere(np.triu(~np.isnan(self.matrix), 1)).tolist()
        return [(i, j) if self.matrix[i, j] >= 1 else (j, i) for i, j in judged]

    @property
    def missing(self) -> int:
        """The number of pairs that were not judged."""
        return int(np.isnan(self.matrix).sum()) // 2

    def changed(self, i: int, j: int, value: float) -> Comparisons:
        """Return these comparisons with one judgment, and its mirror, replaced."""
        matrix = self.matrix.copy()
        matrix[i, j], matrix[j, i] = value, 1 / value
        return Comparisons(self.items, matrix)

    def to_frame(self) -> pd.DataFrame:
        """Return the matrix with the items on both axes."""
        return pd.DataFrame(self.matrix, index=list(self.items), columns=list(self.items))

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(float_format="{:.3g}".format, na_rep=""))


def listing(names: Sequence[str], most: int = 6) -> str:
    """Return a few names for a message."""
    return ", ".join(f"'{name}'" for name in names[:most]) + (", ..." if len(names) > most else "")


def as_square(matrix: Any, items: Sequence[str] | None = None) -> Square:
    """Return an array, a DataFrame or a table that was read as a square with one set of labels."""
    if isinstance(matrix, Square):
        square = matrix
    else:
        try:
            values = np.array(matrix, dtype=float)
        except (TypeError, ValueError):
            raise InputError("the matrix is not a table of numbers", "Use None or NaN for a blank") from None
        if values.ndim != 2 or len(values) != values.shape[1] or not len(values):
            raise InputError(f"the matrix has shape {values.shape}", "Give a square one")
        rows = columns = tuple(map(str, range(1, len(values) + 1) if items is None else items))
        if items is None and isinstance(matrix, pd.DataFrame):
            rows, columns = tuple(map(str, matrix.index)), tuple(map(str, matrix.columns))
        if not len(rows) == len(set(rows)) == len(values):
            raise InputError(f"{len(values)} different names are needed", "Give one for each row")
        if set(rows) == set(columns):
            values, columns = values[:, [columns.index(name) for name in rows]], rows
        square = Square(rows, columns, values)
    remedy = "Give the rows and the columns the same labels, and delete any that is not an item"
    for i, name in enumerate(square.rows):
        if name not in square.columns:
            raise InputError(f"'{name}' has a row but no column", remedy, square.place(i))
    for j, name in enumerate(square.columns):
        if name not in square.rows:
            raise InputError(f"'{name}' has a column but no row", remedy, square.place(None, j))
    return square


def check_judgment(value: float, place: Place) -> None:
    """Refuse a value that cannot be a ratio of importance."""
    if value <= 0:
        remedy = "Write 1/3 for three times less important, and leave the cell empty if it was not judged"
        raise InputError(f"a judgment must be positive, but this is {value:g}", remedy, place)
    if 36_526 <= value <= 55_000 and value == round(value):
        cause = f"{value:g} looks like a date that a spreadsheet made from a fraction such as 1/3"
        raise InputError(
            cause, f"Type =1/3 or the decimal; if you mean this ratio, write {value + 0.1}", place
        )
    if not 1 / MAX_RATIO <= value <= MAX_RATIO:
        raise InputError(f"the judgment {value:g} is beyond a million to one", "Correct it", place)


def mirrored(one: Any, other: Any) -> Any:
    """Return whether two judgments are each other's reciprocals, to two decimals."""
    small, large = np.minimum(one, other), np.maximum(one, other)
    return (abs(small - 1 / large) <= 0.01) & (abs(small * large - 1) <= 0.1 + 1e-12)


def parts(comparisons: Comparisons) -> list[list[str]]:
    """Return the groups of items that the judgments connect."""
    count, labels = connected_components(~np.isnan(comparisons.matrix), directed=False)
    return [[comparisons.items[i] for i in np.flatnonzero(labels == part)] for part in range(count)]


def check_connected(comparisons: Comparisons, place: Place | None = None, about: str = "") -> None:
    """Refuse judgments that leave some items unrelated to the others."""
    first, *others = parts(comparisons)
    if others:
        cause = (
            f"the comparisons{about} do not connect: none links {listing(first)} with {listing(others[0])}"
        )
        raise InputError(cause, f"Add one, such as '{first[0]}' against '{others[0][0]}'", place)


def comparisons_of(square: Square) -> Comparisons:
    """Check a square of judgments, and fill each blank from its mirror cell."""
    values, names = square.values, square.rows
    for i, j in np.argwhere((values < 1 / MAX_RATIO) | (values > 30_000)).tolist():
        check_judgment(values[i, j], square.place(i, j))
    for i in np.flatnonzero(abs(np.diag(values) - 1) > 1e-9).tolist():
        cause = f"'{names[i]}' against itself is {values[i, i]:g}"
        raise InputError(cause, "Put 1 on the diagonal, or leave it empty", square.place(i, i))
    both = np.tril(~np.isnan(values * values.T), -1)
    for i, j in np.argwhere(both & ~mirrored(values, values.T)).tolist():
        cause = (
            f"'{names[i]}' against '{names[j]}' is {values[i, j]:g}, which contradicts its mirror cell: "
            f"{values[j, i]:g} there implies {1 / values[j, i]:.3g} here"
        )
        raise InputError(cause, "Correct one of the two, or leave one empty", square.place(i, j))
    # Of 3 and 0.33, it is the larger that was meant exactly.
    upper = np.triu(np.where(np.isnan(values) | (values < values.T), 1 / values.T, values), 1)
    below = np.tril_indices(len(values), -1)
    upper[below] = 1 / upper.T[below]
    np.fill_diagonal(upper, 1)
    return Comparisons(names, upper)


def geometric_mean(each: Sequence[Comparisons]) -> Comparisons:
    """Combine respondents: each pair gets the geometric mean of those who judged it."""
    if len(each) == 1:
        return each[0]
    items = tuple(dict.fromkeys(item for one in each for item in one.items))
    total, count = np.zeros((2, len(items), len(items)))
    for one in each:
        at = [items.index(item) for item in one.items]
        total[np.ix_(at, at)] += np.nan_to_num(np.log(one.matrix))
        count[np.ix_(at, at)] += ~np.isnan(one.matrix)
    return Comparisons(items, np.exp(total / np.where(count, count, np.nan)))
