"""Gaussian elimination by families, in an order chosen from the structure.

The largest families go first, if their own block is diagonal, or made of small dense blocks, and removing
them adds little. What is left, the core, is factorised as one matrix: dense if it can be, and else sparse.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from loopcheck.agents.solving.blocks import Blocks, Pattern, Shape, joined, product
from loopcheck.errors import InputError
from loopcheck.vi.linear import dense_solver, sparse_solver
from loopcheck.vi.problem import Array, Solver

SMALL = 120  # a core of this order is not worth shrinking
MIN_FAMILY = 30  # nor is a family smaller than this worth taking out
MAX_FILL = 16_000_000  # entries of a new block
MAX_DENSE = 5000
MAX_SPARSE = 30_000_000  # entries of a core that is too large to be dense
RIDGE = 2e-12  # as a share of the diagonal; it keeps a pivot that should cancel from being rounding alone
_Side = list[tuple[str, Pattern, Any]]


class _Step(NamedTuple):
    name: str
    pattern: Pattern
    inverse: Any  # of minus the family's own block
    lower: _Side
    upper: _Side
    stack: Any  # the small blocks of which its own is made; None if that is diagonal


@lru_cache(maxsize=256)
def _batch(shapes: tuple[tuple[str, Shape], ...], keys: tuple[Any, ...], name: str) -> Pattern | None:
    """Return the pattern of the inverse of a family's own block, if the family is worth taking out."""
    blocks = Blocks(dict(shapes), dict.fromkeys(keys))
    shape = blocks.shapes[name]
    own = [pattern for row, column, pattern in blocks.arrays if row == column == name]
    mixed = [axis for axis in range(len(shape)) if any(pattern[axis] != axis for pattern in own)]
    inverse = tuple(len(shape) + mixed.index(axis) if axis in mixed else axis for axis in range(len(shape)))
    side = math.prod(shape[axis] for axis in mixed)
    if mixed and (math.prod(shape) < 4 * side or math.prod(shape) * side > MAX_FILL):
        return None
    if not own or any(axis < len(shape) and axis != n for pattern in own for n, axis in enumerate(pattern)):
        return None
    columns = [(column, pattern) for row, column, pattern in blocks.arrays if row == name != column]
    for row, column, pattern in blocks.arrays:
        if column == name != row:
            rank = len(blocks.shapes[row])
            first = joined(rank, pattern, inverse)[2]
            fills = [(name, first), *((other, joined(rank, first, second)[2]) for other, second in columns)]
            if any(math.prod(blocks.extent(row, *fill)) > MAX_FILL for fill in fills):
                return None
    return inverse


def _take_out(blocks: Blocks, name: str, pattern: Pattern) -> tuple[_Step, Blocks]:
    shape = blocks.shapes[name]
    rest = Blocks({other: each for other, each in blocks.shapes.items() if other != name}, {})
    own, lower, upper = {}, [], []
    for (row, column, layout), array in blocks.arrays.items():
        if row == column == name:
            own[layout] = array
        elif column == name:
            lower.append((row, layout, array))
        elif row == name:
            upper.append((column, layout, array))
        else:
            rest.arrays[row, column, layout] = array
    if pattern == tuple(range(len(shape))):
        pivots = blocks.diagonal(name)
        stack, inverse = None, -1 / (pivots if pivots.all() else np.where(pivots == 0, -1e-100, pivots))
    else:
        stack, inverse = _invert_stack(shape, own, pattern)
    times = _Products()
    for row, at, array in lower:
        rank = len(rest.shapes[row])
        first, left = times(rank, at, array, shape, pattern, inverse)
        for column, second, right in upper:
            layout, fill = times(rank, first, left, shape, second, right)
            old = rest.arrays.get((row, column, layout))
            if old is not None and old.shape == fill.shape and min(left.size, right.size, fill.size) > 1:
                rest.arrays[row, column, layout] = np.add(fill, old, out=fill)  # nothing else holds it
            else:
                rest.add(row, column, layout, fill)
    return _Step(name, pattern, inverse, lower, upper, stack), rest


class _Products(dict[Any, Any]):
    """Multiplies blocks, and remembers each product with a number: many blocks are the same 1 or -1."""

    def __call__(
        self, rank: int, first: Pattern, left: Any, middle: Shape, second: Pattern, right: Any
    ) -> Any:
        if left.size > 1 and right.size > 1:
            return product(rank, first, left, middle, second, right)
        key = (
            rank,
            first,
            second,
            *((each.item(),) if each.size == 1 else id(each) for each in (left, right)),
        )
        if key not in self:
            self[key] = product(rank, first, left, middle, second, right), left, right  # these keep their ids
        return self[key][0]


def _invert_stack(shape: tuple[int, ...], own: Mapping[Pattern, Any], pattern: Pattern) -> tuple[Any, Any]:
    """Return a family's own block as a stack of small matrices, and minus its inverse in `pattern`."""
    rank = len(shape)
    mixed = [axis for axis in range(rank) if pattern[axis] != axis]
    whole: Any = np.zeros((*shape, *(shape[axis] for axis in mixed)))
    for layout, array in own.items():
        axes: Any = [*range(rank), *(layout[axis] for axis in mixed)]
        np.einsum(whole, axes, sorted(set(axes)))[...] += array
    order = [*(axis for axis in range(rank) if axis not in mixed), *mixed, *range(rank, whole.ndim)]
    side, turned = math.prod(whole.shape[rank:]), whole.transpose(order)
    stack = turned.reshape(-1, side, side)
    scale = 1 / np.abs(stack).max(axis=2)
    inverse = np.linalg.inv(stack * scale[:, :, None]) * -scale[:, None, :]
    return stack, inverse.reshape(turned.shape).transpose(np.argsort(order))


def eliminate(blocks: Blocks) -> tuple[list[_Step], Blocks]:
    """Take out the families that are worth it. Returns the steps and the core."""
    steps = []
    large = [name for name, shape in blocks.shapes.items() if math.prod(shape) >= MIN_FAMILY]
    # Twice, as one family's going may give another the pivots that it lacked.
    for name in 2 * sorted(large, key=lambda name: -math.prod(blocks.shapes[name])):
        if blocks.order <= SMALL or name not in blocks.shapes:
            continue
        if (pattern := _batch(tuple(blocks.shapes.items()), tuple(blocks.arrays), name)) is not None:
            step, blocks = _take_out(blocks, name, pattern)
            steps.append(step)
    return steps, blocks


def assembled(core: Blocks) -> Any:
    """Return the core as an array or, if it is large and mostly zeros, as a sparse matrix."""
    order = core.order
    if order <= 1000:
        return core.dense()
    count = sum(math.prod(core.extent(*key)) for key in core.arrays)
    if order <= MAX_DENSE and count > 0.05 * order**2:
        return core.dense()
    if count > MAX_SPARSE:
        cause = f"{order:,} unknowns are tied together by {count:,} slopes, and the limit is {MAX_SPARSE:,}"
        raise InputError(cause, "Merge some members, or use --method projection")
    return core.sparse()


def solver(blocks: Blocks, shift: Array) -> Solver:
    """Factorise, with `shift` added to the diagonal.

    The shift, and the solver's vectors, cover the first families. The sums' own entries are zero.
    """
    shapes, order, places = blocks.shapes, blocks.order, blocks.slices()
    extra = np.zeros(order - shift.size)
    if order <= SMALL:
        small = blocks.dense()
        small.flat[:: order + 1] = small.diagonal() * (1 + RIDGE) + np.concatenate([shift, extra])
        solve_small = dense_solver(small)
        return lambda right: solve_small(np.concatenate([right, extra]))[: right.size]
    blocks = Blocks(shapes, dict(blocks.arrays))
    for name, place in places.items():
        if place.start < shift.size:
            diagonal = (1 + RIDGE) * blocks.diagonal(name) + shift[place].reshape(shapes[name])
            blocks.arrays[name, name, tuple(range(len(shapes[name])))] = diagonal
    steps, core = eliminate(blocks)
    matrix = assembled(core)
    solve_core = (
        (dense_solver if isinstance(matrix, np.ndarray) else sparse_solver)(matrix) if core.order else np.copy
    )
    inside = np.concatenate(
        [np.zeros(0, int), *(np.arange(places[n].start, places[n].stop) for n in core.shapes)]
    )

    def solve(right: Array) -> Array:
        whole = np.concatenate([right, extra])
        v = {name: whole[place].reshape(shapes[name]) for name, place in places.items()}
        for step in steps:
            _forwards(step, v)
        whole[inside] = solve_core(whole[inside])
        for step in reversed(steps):
            _backwards(step, v)
        return whole[: right.size]

    return solve


def _forwards(step: _Step, v: dict[str, Any]) -> None:
    own, times = v[step.name], _Products()
    alone = product(own.ndim, step.pattern, step.inverse, own.shape, (), own)[1]
    for row, pattern, array in step.lower:
        v[row] += times(v[row].ndim, pattern, array, own.shape, (), alone)[1]


def _backwards(step: _Step, v: dict[str, Any]) -> None:
    own, pulls = v[step.name], dict[Shape, Any]()
    for column, pattern, array in step.upper:
        pull = product(own.ndim, pattern, array, v[column].shape, (), v[column])[1]
        pulls[pull.shape] = pulls[pull.shape] + pull if pull.shape in pulls else pull
    first, *others = pulls.values() or [0.0]
    np.subtract(first, own, out=own)
    for pull in others:
        own += pull
    own[...] = product(own.ndim, step.pattern, step.inverse, own.shape, (), own)[1]
