"""A finished supermatrix as papers print it: with clusters outside the nodes' names, among its stages."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from loopcheck.errors import InputError
from loopcheck.inputs.tabular.cells import folded, key, shown
from loopcheck.inputs.tabular.finding import Found, find_squares, numbers_outside, whole_grid
from loopcheck.inputs.tabular.sheets import Sheet
from loopcheck.inputs.tabular.squares import Square, is_word
from loopcheck.inputs.tabular.unread import other_sheets, source_name


def _along(found: Found, cells: Sequence[tuple[tuple[int, int], tuple[int, int]]]) -> dict[str, str]:
    """Return each node's cluster from pairs of cells. A cluster's name holds until the next."""
    grid, clusters, name = found.grid, {}, ""
    outer = [grid.at(*cell) for cell, _ in cells]
    if len({shown(cell) for cell in outer if is_word(cell)}) < 2:  # a title, or nothing
        return {}
    for cell, (place, node) in zip(outer, cells, strict=True):
        if not (name := shown(cell) or name):
            cause = f"the node '{shown(grid.at(*node))}' has no cluster"
            raise InputError(cause, "Write each cluster's name beside its first node", grid.place(*place))
        clusters[key(grid.at(*node))] = name
    return clusters


def _clusters(found: Found, square: Square) -> dict[str, str]:
    down = _along(found, [((row, found.left - 1), (row, found.left)) for row in found.rows])
    across = _along(found, [((row - 1, at), (row, at)) for row, at in found.heads().values()])
    clusters, spelt = {}, dict[str, str]()
    for i, node in enumerate(square.rows if down or across else ()):
        one, other = (down or across)[key(node)], (across or down)[key(node)]
        if folded(one) != folded(other):
            cause = f"'{node}' is in the cluster '{one}' down the side, but in '{other}' across the top"
            raise InputError(cause, "Write each cluster's name beside its first node", square.place(i))
        clusters[node] = spelt.setdefault(folded(one), one)
    return clusters


def is_weighted(values: np.ndarray) -> bool:
    """Return whether every column of a table is empty or sums to about 1."""
    sums = np.nansum(values, axis=0)
    return bool(sums.any() and np.allclose(sums[sums != 0], 1, atol=0.05))


def _is_limit(values: np.ndarray) -> bool:
    columns = np.nan_to_num(values[:, np.nansum(values, axis=0) > 0])
    return bool(np.allclose(columns, columns[:, :1], atol=0.002))


def find_supermatrix(sheets: Sequence[Sheet]) -> tuple[Square, dict[str, str]] | None:
    """Return the labelled supermatrix and its nodes' clusters. Of several stages, it is the weighted one."""
    grids = map(whole_grid, sheets[:1] if sheets[0].separator else sheets)
    tables = [(each, each.square()) for grid in grids for each in find_squares(grid, lambda _: True)]
    several = len(tables) > 1
    tables = [each for each in tables if is_weighted(each[1].values)] or tables
    tables = [
        each for each in tables if not is_weighted(each[1].values) or not _is_limit(each[1].values)
    ] or tables
    if not tables:
        return None
    (found, square), *others = tables
    for _, other in others:
        if not np.array_equal(other.values, square.values, equal_nan=True):
            remedy = "Save the weighted supermatrix as its own file"
            raise InputError("there are several tables that could be the supermatrix", remedy, other.place(0))
    notes = (*numbers_outside(found.grid, [found]), *other_sheets(sheets, square.source))
    if several:
        row = found.grid.rows[found.top]
        notes += (f"Of several tables, the one from row {row} of {source_name(square.source)} was read.",)
    return replace(square, notes=notes), _clusters(found, square)
