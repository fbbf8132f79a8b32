"""A sparse matrix held as dense arrays between families.

A block joins a family of rows to a family of columns. Its array has an axis for each index of the rows,
then one for each index of the columns that is not among those. Its pattern names the axis of each index of
the columns. So between q[i,j] and itself the pattern (0, 1) is a diagonal, and from q[i,j] to p[j] it is
(1,). An axis of length 1 stands for equal entries.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

Pattern = tuple[int, ...]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Blocks:
    """The `shapes` of the families in order, and the array of each (row, column, pattern)."""

    shapes: Mapping[str, Shape]
    arrays: dict[tuple[str, str, Pattern], Any]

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

    def add(self, row: str, column: str, pattern: Pattern, array: Any) -> None:
        """Add to a block. No array is ever changed in place, so blocks may share them."""
        key = (row, column, pattern)
        self.arrays[key] = self.arrays[key] + array if key in self.arrays else array

    def add_diagonal(self, name: str, array: Any) -> None:
        """Add an array, with an axis for each index, to a family's diagonal."""
        self.add(name, name, tuple(range(len(self.shapes[name]))), array)

    def diagonal(self, name: str) -> Any:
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
        self, row: str, column: str, pattern: Pattern, array: Any
    ) -> tuple[str, str, Pattern, Any]:
        """Return a block's mirror image."""
        rank = len(self.shapes[row])
        axes = [*pattern, *(axis for axis in range(rank) if axis not in pattern)]
        return column, row, tuple(map(axes.index, range(rank))), np.transpose(array, axes)

    def times(self, vectors: Mapping[str, Any], size: bool = False) -> dict[str, Any]:
        """Multiply the columns that are given. With `size`, use the size of each entry."""
        found = {name: np.zeros((1,) * len(shape)) for name, shape in self.shapes.items()}
        for (row, column, pattern), array in self.arrays.items():
            if column in vectors:
                entries, rank = np.abs(array) if size else array, len(self.shapes[row])
                found[row] = (
                    found[row] + product(rank, pattern, entries, self.shapes[column], (), vectors[column])[1]
                )
        return found

    def _layouts(self) -> Iterator[tuple[Any, Shape, int, int, list[int], list[int]]]:
        """Yield each array, its full shape, its first row and column, and their steps along its axes."""
        at = self.slices()
        for (row, column, pattern), array in self.arrays.items():
            extent, rows, columns = self.extent(row, column, pattern), self.shapes[row], self.shapes[column]
            down = [math.prod(rows[axis + 1 :]) if axis < len(rows) else 0 for axis in range(len(extent))]
            across = [
                math.prod(columns[pattern.index(a) + 1 :]) if a in pattern else 0 for a in range(len(extent))
            ]
            yield array, extent, at[row].start, at[column].start, down, across

    def dense(self) -> Any:
        """Return the matrix as an array."""
        order = self.order
        matrix = np.zeros((order, order))
        for array, extent, top, left, down, across in self._layouts():
            if extent:
                strides = [8 * (order * a + b) for a, b in zip(down, across, strict=True)]
                as_strided(matrix[top, left:], extent, strides)[...] += array
            else:
                matrix[top, left] += array
        return matrix

    def sparse(self) -> Any:
        """Return the matrix in SciPy's form."""
        from scipy import sparse

        entries, rows, columns = [np.zeros(0)], [np.zeros(0, int)], [np.zeros(0, int)]
        singles = []
        for array, extent, top, left, down, across in self._layouts():
            if not extent:
                singles.append((array, top, left))
                continue
            whole = np.broadcast_to(array, extent)
            at = np.argwhere(whole)
            entries.append(whole[whole != 0])
            rows.append(top + at @ np.array(down, int))
            columns.append(left + at @ np.array(across, int))
        for listed, each in zip((entries, rows, columns), zip(*singles, strict=True), strict=False):
            listed.append(np.array(each))
        places = (np.concatenate(rows), np.concatenate(columns))
        return sparse.csr_array((np.concatenate(entries), places), shape=(self.order, self.order))


def product(
    rank: int, first: Pattern, left: Any, middle: Shape, second: Pattern, right: Any
) -> tuple[Pattern, Any]:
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
    axes_a, axes_b, shape_a, shape_b = list(a), list(b), tuple(a.values()), tuple(b.values())
    inner = [axis for axis in a if axis in b and axis not in out]
    own_a, own_b = [axis for axis in a if axis not in b], [axis for axis in b if axis not in a]
    batch = [axis for axis in a if axis in b and axis in out]

    def stack(array: Any, axes: list[int], rows: list[int], columns: list[int]) -> Any:
        sizes = [math.prod(lengths[axis] for axis in each) for each in (batch, rows, columns)]
        return array.transpose([axes.index(axis) for axis in (*batch, *rows, *columns)]).reshape(sizes)

    def multiply(x: Any, y: Any) -> Any:
        factor, x, y = repeats, x.reshape(shape_a), y.reshape(shape_b)
        if not (a and b):
            factor, whole = repeats * (y if a else x).item(), np.einsum(x if a else y, axes_a or axes_b, out)
        elif inner and (own_a or own_b) and ((own_a and own_b) or not batch):  # BLAS is faster than einsum
            axes, whole = (
                [*batch, *own_a, *own_b],
                stack(x, axes_a, own_a, inner) @ stack(y, axes_b, inner, own_b),
            )
            whole = np.einsum(whole.reshape([lengths[axis] for axis in axes]), axes, out)
        else:
            whole = np.einsum(x, axes_a, y, axes_b, out)
        return (whole if factor == 1 else factor * whole).reshape(shape)

    return pattern, multiply
