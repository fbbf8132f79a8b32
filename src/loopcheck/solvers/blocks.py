"""A sparse matrix held as dense arrays between families.

A block joins a family of rows to a family of columns. Its array has an axis for each index of the rows,
then one for each index of the columns that is not among those. Its pattern names the axis of each index of
the columns. So between q[i,j] and itself the pattern (0, 1) is a diagonal, and from q[i,j] to p[j] it is
(1,). An axis of length 1 stands for equal entries. Entries that fit no pattern, as from x[t] to x[t-1], are
listed one by one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

Pattern = tuple[int, ...]
Shape = tuple[int, ...]
MAX_LISTED = 200  # up to this order, a dense matrix is filled faster entry by entry than block by block


class Listed(NamedTuple):
    """Single entries between two families, each at a position among the rows and among the columns."""

    row: str
    column: str
    down: np.ndarray
    across: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Blocks:
    """The `shapes` of the families in order, and the array of each (row, column, pattern)."""

    shapes: Mapping[str, Shape]
    arrays: dict[tuple[str, str, Pattern], np.ndarray]
    listed: list[Listed] = field(default_factory=list)

    @property
    def order(self) -> int:
        """The number of rows."""
        return sum(map(math.prod, self.shapes.values()))

    def slices(self) -> dict[str, slice]:
        """Return where each family lies in a vector."""
        found, end = {}, 0
        for name, shape in self.shapes.items():
            found[name] = slice(end, end := end + math.prod(shape))
        return found

    def add(self, row: str, column: str, pattern: Pattern, array: np.ndarray) -> None:
        """Add to a block. No array is ever changed in place, so blocks may share them."""
        key = (row, column, pattern)
        self.arrays[key] = self.arrays[key] + array if key in self.arrays else array

    def add_shifted(self, row: str, column: str, pattern: Pattern, array: np.ndarray, shifts: Shape) -> None:
        """Add a block whose columns lie some steps on along each index. What falls outside is left out."""
        extent, rows, columns = self.extent(row, column, pattern), self.shapes[row], self.shapes[column]
        grid = np.indices(extent).reshape(len(extent), -1)
        at = grid[list(pattern)] + np.array(shifts)[:, None]
        kept = ((at >= 0) & (at < np.array(columns)[:, None])).all(axis=0)
        down = np.flatnonzero(kept) // math.prod(extent[len(rows) :])
        across = np.ravel_multi_index(tuple(at[:, kept]), columns)
        self.listed.append(Listed(row, column, down, across, np.broadcast_to(array, extent).ravel()[kept]))

    def add_diagonal(self, name: str, array: np.ndarray) -> None:
        """Add an array, with an axis for each index, to a family's diagonal."""
        self.add(name, name, tuple(range(len(self.shapes[name]))), array)

    def diagonal(self, name: str) -> np.ndarray:
        """Return a family's block of the diagonal pattern."""
        rank = len(self.shapes[name])
        return self.arrays.get((name, name, tuple(range(rank))), np.zeros((1,) * rank))

    def extent(self, row: str, column: str, pattern: Pattern) -> Shape:
        """Return the full shape of a block's array."""
        rows = self.shapes[row]
        return (
            *rows,
            *(n for axis, n in zip(pattern, self.shapes[column], strict=True) if axis >= len(rows)),
        )

    def transposed(
        self, row: str, column: str, pattern: Pattern, array: np.ndarray
    ) -> tuple[str, str, Pattern, np.ndarray]:
        """Return a block's mirror image."""
        rank = len(self.shapes[row])
        axes = [*pattern, *(axis for axis in range(rank) if axis not in pattern)]
        return column, row, tuple(map(axes.index, range(rank))), array.transpose(axes)

    def row_sizes(self, columns: Collection[str]) -> dict[str, np.ndarray]:
        """Add up the size of each row's entries in these families of columns."""
        found = {name: np.zeros((1,) * len(shape)) for name, shape in self.shapes.items()}
        for (row, column, pattern), array in self.arrays.items():
            if column in columns:
                sizes, rank = np.abs(array), len(self.shapes[row])
                if array.ndim > rank:
                    repeats = math.prod(self.extent(row, column, pattern)[rank:]) / math.prod(
                        array.shape[rank:]
                    )
                    sizes = repeats * np.add.reduce(sizes, tuple(range(rank, array.ndim)))
                found[row] = found[row] + sizes
        for each in (each for each in self.listed if each.column in columns):
            shape = self.shapes[each.row]
            sizes = np.bincount(each.down, np.abs(each.values), math.prod(shape))
            found[each.row] = found[each.row] + sizes.reshape(shape)
        return found

    def entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the value, the row and the column of every entry of every block."""
        layout = (
            tuple(self.shapes.items()),
            tuple(self.arrays),
            tuple([each.shape for each in self.arrays.values()]),
        )
        sources, rows, columns = _places(*layout)
        found = np.concatenate([np.zeros(0), *self.arrays.values()], None)[sources], rows, columns
        if not self.listed:
            return found
        at = self.slices()
        more = ((e.values, at[e.row].start + e.down, at[e.column].start + e.across) for e in self.listed)
        values, rows, columns = map(np.concatenate, zip(found, *more, strict=True))
        return values, rows, columns

    def dense(self) -> np.ndarray:
        """Return the matrix as an array."""
        order = self.order
        if order <= MAX_LISTED or self.listed:
            values, rows, columns = self.entries()
            return (
                np.bincount(rows * order + columns, values, order * order).reshape(order, order).astype(float)
            )
        matrix, at = np.zeros((order, order)), self.slices()
        for (row, column, pattern), array in self.arrays.items():
            extent, strides = _strides(self.shapes[row], self.shapes[column], pattern, order)
            corner = 8 * (at[row].start * order + at[column].start)
            block: Any = np.ndarray(extent, float, matrix, corner, strides)
            block += array
        return matrix

    def sparse(self) -> np.ndarray:
        """Return the matrix in SciPy's form."""
        from scipy import sparse

        values, rows, columns = self.entries()
        kept = values != 0
        return sparse.csr_array((values[kept], (rows[kept], columns[kept])), shape=(self.order, self.order))

    def steps(self, row: str, column: str, pattern: Pattern) -> tuple[list[int], list[int]]:
        """Return how many rows, and how many columns, one step along each axis of a block moves."""
        rows, columns, axes = (
            self.shapes[row],
            self.shapes[column],
            range(len(self.extent(row, column, pattern))),
        )
        down = [math.prod(rows[axis + 1 :]) if axis < len(rows) else 0 for axis in axes]
        return down, [
            math.prod(columns[pattern.index(axis) + 1 :]) if axis in pattern else 0 for axis in axes
        ]


@lru_cache(maxsize=2**12)
def _strides(rows: Shape, columns: Shape, pattern: Pattern, order: int) -> tuple[Shape, list[int]]:
    """Return a block's full shape, and the bytes that a step along each axis moves in a dense matrix."""
    blocks, key = Blocks({"rows": rows, "columns": columns}, {}), ("rows", "columns", pattern)
    return blocks.extent(*key), [8 * (order * a + b) for a, b in zip(*blocks.steps(*key), strict=True)]


@lru_cache(maxsize=8)
def _places(shapes: tuple[tuple[str, Shape], ...], keys: tuple[Any, ...], held: tuple[Shape, ...]) -> Any:
    """Return where each entry lies: among the arrays laid end to end, in the rows, and in the columns."""
    blocks, found, end = Blocks(dict(shapes), {}), [np.zeros((3, 0), np.int32)], 0
    at = blocks.slices()
    for key, shape in zip(keys, held, strict=True):
        extent = blocks.extent(*key)
        inside = [math.prod(shape[axis + 1 :]) * (n > 1) for axis, n in enumerate(shape)]
        grid = np.indices(extent, np.int32).reshape(len(extent), math.prod(extent))
        starts = np.array([[end], [at[key[0]].start], [at[key[1]].start]], np.int32)
        found.append(starts + np.array([inside, *blocks.steps(*key)], np.int32) @ grid)
        end += math.prod(shape)
    return np.concatenate(found, 1)


def product(
    rank: int, first: Pattern, left: np.ndarray, middle: Shape, second: Pattern, right: np.ndarray
) -> tuple[Pattern, np.ndarray]:
    """Multiply two blocks. The rows of `left` have this `rank`; its columns have the shape `middle`.

    A vector is a block with the pattern ().
    """
    pattern, multiply = _recipe(rank, first, left.shape, middle, second, right.shape)
    return pattern, multiply(left, right)


def joined(rank: int, first: Pattern, second: Pattern) -> tuple[list[int], list[int], Pattern]:
    """Number the axes of a product. Returns the right factor's, the result's, and its pattern."""
    fresh = max([rank - 1, *first]) + 1
    theirs = [*first, *range(fresh, fresh + sum(axis >= len(first) for axis in second))]
    columns = [theirs[axis] for axis in second]
    kept = [*range(rank), *(axis for axis in columns if axis >= rank)]
    return theirs, kept, tuple(map(kept.index, columns))


@lru_cache(maxsize=2**14)
def _recipe(
    rank: int, first: Pattern, left: Shape, middle: Shape, second: Pattern, right: Shape
) -> tuple[Pattern, Callable[[Any, Any], Any]]:
    theirs, kept, pattern = joined(rank, first, second)
    a = {axis: n for axis, n in enumerate(left) if n > 1}
    b = {axis: n for axis, n in zip(theirs, right, strict=True) if n > 1}
    lengths = a | b
    repeats = math.prod(n for axis, n in zip(first, middle, strict=True) if axis not in (*kept, *lengths))
    shape, out = tuple(lengths.get(axis, 1) for axis in kept), [axis for axis in kept if axis in lengths]
    inner = [axis for axis in lengths if axis not in out]
    own_a, own_b = [axis for axis in a if axis not in b], [axis for axis in b if axis not in a]
    batch = [axis for axis in a if axis in b and axis in out]

    def laid(axes: Mapping[int, int], *groups: list[int]) -> Callable[[Any], Any]:
        """Return what lays an array out with one axis for each group of its own."""
        order = [list(axes).index(axis) for group in groups for axis in group if axis in axes]
        held, sizes = (
            tuple(axes.values()),
            [math.prod(axes.get(axis, 1) for axis in group) for group in groups],
        )
        return lambda array: array.reshape(held).transpose(order).reshape(sizes)

    def scaled(number: float, array: np.ndarray) -> np.ndarray:
        return array if number == 1 else number * array

    if not (a and b):  # a number times an array, added up along some axes
        lay, ones = laid(lengths, out, inner), np.ones(math.prod(lengths[axis] for axis in inner))
        add_up = (lambda x: lay(x) @ ones) if inner else laid(lengths, *([axis] for axis in kept))

        def multiply(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return scaled(repeats * (y if a else x).item(), add_up(x if a else y)).reshape(shape)

    elif not inner:
        lay_a, lay_b = (laid(each, *([axis] for axis in kept)) for each in (a, b))

        def multiply(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return scaled(repeats, lay_a(x) * lay_b(y))

    elif set(inner) <= a.keys() & b.keys() and (not batch or (own_a and own_b)):  # for BLAS
        lay_a, lay_b = laid(a, batch, own_a, inner), laid(b, batch, inner, own_b)
        back = laid({axis: lengths[axis] for axis in (*batch, *own_a, *own_b)}, *([axis] for axis in kept))

        def multiply(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return scaled(repeats, back(lay_a(x) @ lay_b(y)))

    else:

        def multiply(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            whole = np.einsum(x.reshape(*a.values()), list(a), y.reshape(*b.values()), list(b), out)
            return scaled(repeats, whole).reshape(shape)

    return pattern, multiply
