"""Finding square tables anywhere on a sheet, by their having the same labels across and down."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Any

import numpy as np

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular import numerals
from loopcheck.inputs.tabular.cells import is_blank, is_total, key, key_without_unit, letter, quoted, shown
from loopcheck.inputs.tabular.sheets import Sheet
from loopcheck.inputs.tabular.squares import MAX_CELLS, Grid, Square, is_word, labels_at, values_at
from loopcheck.inputs.tabular.unread import some, source_name

Belongs = Callable[[Sequence[float]], bool]  # whether these numbers could be a line of the table

_LETTER = re.compile(r"[^\W\d_]")
_SUMMARY = re.compile(
    r"(row|col|column|relative|local|criteria|geo|geometric|arithmetic|group|normali[sz]ed)*"
    r"(sums?|totals?|weights?|priority|priorities|ranks?|ranking|mean|average|product)(vector)?"
    r"|eigen(vector|value)|consistency(ratio|index)?|[cr][ir]|wi?|gm|n|(lambda|λ)(max)?"
    r"|权重(值|向量)?|特征向量|(几何)?平均值?|排序|求?和"
)


def is_summary(cell: Any) -> bool:
    """Return whether a cell is a label that people give to sums, means, weights and ratios."""
    return is_total(cell) or bool(_SUMMARY.fullmatch(key_without_unit(cell)))


def _is_label(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_LETTER.search(cell)) and cell[0] != "=" and is_word(cell)


class Packed(Grid):
    """A sheet without its blank rows. Its rows count from 0, and `rows` holds their numbers on the sheet."""

    def place(self, row: int, column: int) -> Place:
        return super().place(self.rows[row], column)


@dataclass(frozen=True)
class Found:
    """Where a table stands: its header's row and first column, its column of labels, and its numbers."""

    grid: Grid
    top: int
    first: int
    left: int
    rows: range
    columns: range

    @property
    def corner(self) -> str:
        """The text where the labels meet."""
        return shown(self.grid.at(self.top, self.left)) if self.first > self.left else ""

    def heads(self) -> dict[int, tuple[int, int]]:
        """Return the cell of each column's label."""
        return {at: (self.top, self.first + count) for count, at in enumerate(self.columns)}

    def square(self) -> Square:
        """Return the table, with its columns in the order of its rows."""
        names = tuple(labels_at(self.grid, [(row, self.left) for row in self.rows]))
        position = {key(self.grid.at(*cell)): at for at, cell in self.heads().items()}
        place, strays = self.grid.sheet.place, [name for name in names if key(name) not in position]
        columns = list(self.columns) if strays else [position[key(name)] for name in names]
        note = f"In {source_name(place)}, no column is labelled {some(list(map(quoted, strays)))}."
        notes = (f"{note} The columns were taken in the order of the rows.",) * bool(strays)
        values = values_at(self.grid, self.rows, columns)
        return Square(
            names,
            names,
            values,
            place,
            [self.grid.rows[row] for row in self.rows],
            columns,
            self.corner,
            notes,
        )

    def title(self, tables: Sequence[Found]) -> str:
        """Return the nearest phrase that stands alone above the table, within three filled rows."""
        span = range(max(self.left - 1, 0), self.columns.stop)
        for row in range(self.top - 1, self.top - 4, -1):
            cells = [cell for at in span if not is_blank(cell := self.grid.at(row, at))]
            if any(
                row in each.rows and each.left < span.stop and self.left < each.columns.stop
                for each in tables
            ):
                break
            if len(cells) == 1 and _is_label(cells[0]):
                return shown(cells[0]).lstrip("# ").rstrip(":：")
        return ""


def _numbers(cells: Sequence[Any]) -> list[float]:
    return [next(iter(found.values())) for cell in cells if (found := numerals.readings(cell))]


def _size(grid: Grid, top: int, first: int, left: int) -> int:
    """Return how many labels from `first` across are also the labels down `left`, in any order."""
    across = takewhile(bool, (key(grid.at(top, at)) for at in count(first)))
    down = takewhile(bool, (key(grid.at(row, left)) for row in count(top + 1)))
    heads, names, size = set[str](), set[str](), 0
    for seen, (head, name) in enumerate(zip(across, down, strict=False), 1):
        heads.add(head)
        names.add(name)
        if min(len(heads), len(names)) < seen:  # a repeat
            break
        size = seen if heads == names else size
    return size


def _mirrors(grid: Grid, top: int, start: int, at: int) -> list[list[float]]:
    """Return the numbers in each pair of mirror cells between one item and those before it."""
    return [_numbers([grid.at(top + at, start + k), grid.at(top + k, start + at)]) for k in range(at)]


def _agrees(pair: Sequence[float]) -> bool:
    return len(pair) < 2 or abs(pair[0] * pair[1] - 1) <= 0.1


def _reciprocal_size(grid: Grid, top: int, left: int) -> int:
    """Return the size of a table whose numbers show its order: 1 on the diagonal, reciprocals around it."""
    heads, names, varied = list[str](), list[str](), False
    for at in count(1):
        head, name = grid.at(top, left + at), grid.at(top + at, left)
        if not (_is_label(head) and _is_label(name) and _numbers([grid.at(top + at, left + at)]) == [1]):
            break
        pairs = _mirrors(grid, top + 1, left + 1, at - 1)
        if not all(map(_agrees, pairs)) or {key(head), key(name)} & {*heads, *names}:
            break
        # Sums below and weights beside are reciprocals too, and meet in a 1.
        share = sum(_numbers([grid.at(top + k, left + at) for k in range(1, at)]))
        if key(head) != key(name) and (is_summary(name) or (at > 2 and abs(share - 1) < 0.02)):
            break
        heads.append(key(head))
        names.append(key(name))
        varied |= any(value != 1 for pair in pairs for value in pair)
    return len(names) if varied and len(names) > 2 else 0


def _trimmed(found: Found, belongs: Belongs) -> Found:
    """Return a table without the sums or weights that end both its axes. Refuse an item with one label."""
    grid, top, start, size = found.grid, found.rows.start, found.columns.start, len(found.rows)

    def is_item(at: int, *, row: bool, column: bool, crossed: bool = False) -> bool:
        """A line is `crossed` by one of sums or weights, whose total may well be 1."""
        cells = [grid.at(top + at, start + k) for k in range(at * row)]
        numbers = _numbers(cells + [grid.at(top + k, start + at) for k in range(at * column)])
        diagonal = [] if crossed else _numbers([grid.at(top + at, start + at)])
        return diagonal == [1] or bool(len(numbers) > 1 and belongs(numbers + diagonal))

    while size > 2 and is_summary(label := grid.at(top + size - 1, found.left)):
        mirrored = all(len(pair) == 2 and _agrees(pair) for pair in _mirrors(grid, top, start, size - 1))
        if mirrored or is_item(size - 1, row=not is_total(label), column=not is_total(label)):
            break
        size -= 1
    below, beside = (top + size, found.left), (found.top, found.first + size)
    for cell, other in ((below, beside), (beside, below)):
        label, row = grid.at(*cell), cell == below
        if is_blank(label) or is_summary(label):
            continue
        if is_item(size, row=row, column=not row, crossed=is_summary(grid.at(*other))):
            cause = f"{quoted(label)} has {'a row but no column' if row else 'a column but no row'}"
            remedy = "Give the rows and the columns the same labels, and delete any that is not an item"
            raise InputError(cause, remedy, grid.place(*cell))
    return replace(found, rows=found.rows[:size], columns=found.columns[:size])


def _table_at(grid: Grid, top: int, first: int, belongs: Belongs) -> Found | None:
    """Return the table whose header starts here: after a corner, a corner and a gap, or no corner at all."""
    gap = [first - 2] * is_blank(grid.at(top + 1, first - 1))
    for left in (first - 1, *gap, first):
        size, start = _size(grid, top, first, left), max(first, left + 1)
        if left == first - 1 and _is_label(grid.at(top + 1 + size, left)):
            size = max(size, _reciprocal_size(grid, top, left))
        rows, columns = range(top + 1, top + 1 + size), range(start, start + size)
        if size > 1 and not all(_is_label(grid.at(top + 1, at)) for at in columns):
            return _trimmed(Found(grid, top, first, left, rows, columns), belongs)
    return None


def whole_grid(sheet: Sheet) -> Grid:
    """Return every row of a sheet that holds something."""
    cells, size = {}, 0
    for number, row in sheet.rows():
        if not all(map(is_blank, row)):
            cells[number], size = row, size + len(row)
        if size > MAX_CELLS:
            raise InputError(f"the table has more than {MAX_CELLS:,} cells", "Use a smaller one", sheet.place)
    return Packed(sheet, dict(enumerate(cells.values())), list(cells), [])


def find_squares(grid: Grid, belongs: Belongs) -> list[Found]:
    """Return the labelled squares in reading order.

    The lines around one are left out, unless `belongs` says that one is an item with a label astray.
    """
    tables: list[Found] = []
    for top, row in grid.cells.items():
        near = [each for each in tables if top < each.rows.stop]
        for at, cell in enumerate(row):
            free = not any(each.left <= at < each.columns.stop for each in near)
            if free and _is_label(cell) and (found := _table_at(grid, top, at, belongs)):
                tables.append(found)
                near.append(found)
    return tables


def _patches(grid: Grid, tables: Sequence[Found]) -> Iterator[str]:
    """Yield each patch of numbers outside `tables` as a range, with the labels above or before it."""
    import networkx as nx

    cells: Any = nx.Graph()
    for number, row in grid.cells.items():
        outside = np.ones(len(row), dtype=bool)
        for each in tables:
            if number in each.rows:
                outside[each.left : each.columns.stop] = False
        cells.add_nodes_from(
            (number, at) for at in np.flatnonzero(outside).tolist() if numerals.readings(row[at])
        )
    cells.add_edges_from([((r, c), to) for r, c in cells for to in ((r + 1, c), (r, c + 1)) if to in cells])
    for patch in sorted(map(sorted, nx.connected_components(cells))):
        (top, _), (bottom, _), columns = patch[0], patch[-1], [at for _, at in patch]
        ends = dict.fromkeys(
            [f"{letter(min(columns))}{grid.rows[top]}", f"{letter(max(columns))}{grid.rows[bottom]}"]
        )
        around = (grid.at(*cell) for r, c in patch for cell in ((r - 1, c), (r, c - 1)))
        labels = list(dict.fromkeys(quoted(cell) for cell in around if _is_label(cell)))[:6]
        yield ":".join(ends) + f" ({', '.join(labels)})" * bool(labels)


def numbers_outside(grid: Grid, tables: Sequence[Found]) -> list[str]:
    """Return a sentence on the numbers of a sheet that are in none of `tables`, if there are any."""
    patches = list(_patches(grid, tables))
    return [f"In {source_name(grid.sheet.place)}, these numbers were not read: {some(patches)}."] * bool(
        patches
    )
