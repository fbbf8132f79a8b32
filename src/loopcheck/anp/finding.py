"""Finding matrices of judgments and supermatrices on a sheet, by the same labels across and down."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, product, takewhile

import numpy as np

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular.cells import (
    Cell,
    folded,
    is_blank,
    is_total,
    is_word,
    key,
    key_without_unit,
    letter,
    quoted,
    readings,
    shown,
)
from loopcheck.inputs.tabular.sheets import Sheet, other_sheets, some, source_name
from loopcheck.inputs.tabular.squares import MAX_SQUARE_CELLS, Grid, Square, labels_at, values_at

_LETTER = re.compile(r"[^\W\d_]")
_SUMMARY = re.compile(
    r"(row|col|column|relative|local|criteria|geo|geometric|arithmetic|group|normali[sz]ed)*"
    r"(sums?|totals?|weights?|priority|priorities|ranks?|ranking|mean|average|product)(vector)?"
    r"|eigen(vector|value)|consistency(ratio|index)?|[cr][ir]|wi?|gm|n|(lambda|λ)(max)?"
    r"|权重(值|向量)?|特征向量|(几何)?平均值?|排序|求?和"
)


def is_summary(cell: Cell) -> bool:
    """Return whether a cell is a label that people give to sums, means, weights and ratios."""
    return is_total(cell) or bool(_SUMMARY.fullmatch(key_without_unit(cell)))


def _is_label(cell: Cell) -> bool:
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
        notes = (f"{note} The columns were taken in the order of the rows.",) if strays else ()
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


def _numbers(cells: Sequence[Cell]) -> list[float]:
    return [next(iter(found.values())) for cell in cells if (found := readings(cell))]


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


def _on_scale(numbers: Sequence[float]) -> bool:
    """Return whether numbers are all from 1 to 9 and whole, or the reciprocals of such."""
    ratios = [max(value, 1 / value) if value > 0 else np.inf for value in numbers]
    return all(ratio < 9.2 and abs(ratio / round(ratio) - 1) < 0.05 for ratio in ratios)


def _is_worked_from(line: np.ndarray, table: np.ndarray, label: Cell) -> bool:
    """Return whether a line holds what people work out from the rows of a table, such as sums or weights."""
    size = len(table)
    whole = np.nan_to_num(np.where(np.isnan(table), 1 / table.T, table), nan=1)
    means = whole.prod(axis=1) ** (1 / size)
    values, vectors = np.linalg.eig(whole)
    principal = np.abs(vectors[:, values.real.argmax()])
    methods = (means, principal, (whole / whole.sum(axis=0)).sum(axis=1), whole.sum(axis=1))
    weights, word = [each / each.sum() for each in methods], key_without_unit(label)

    def are_weights(*totals: float) -> bool:
        return any(np.allclose(line / t, each, rtol=0, atol=0.012) for t in totals for each in weights)

    def equals(*worked: np.ndarray) -> bool:
        return any(np.allclose(line, each, rtol=0.02, atol=0.005) for each in worked)

    if is_total(label):
        return equals(np.nansum(table, axis=1), whole.sum(axis=1)) or are_weights(size)
    if word in ("weight", "priority", "权重"):
        return are_weights(1, 100)
    if word in ("average", "mean"):
        return are_weights(1, 100) or equals(means, whole.mean(axis=1), np.nanmean(table, axis=1))
    if word == "product":
        return equals(means**size)
    if word == "rank":
        ordered = any((line[:, None] < line)[each[:, None] > each + 0.02].all() for each in weights)
        return bool(line.min() == 1 and line.max() <= size and ordered)
    worked = [vector for w in weights for vector in (w / w.max(), whole @ w, whole @ w / w)]
    return is_summary(label) or are_weights(1, 100) or equals(*methods, *worked)


def _trimmed(found: Found, judgments: bool) -> Found:
    """Return a table without the sums or weights that end both its axes. Refuse an item with one label."""
    grid, top, start, size = found.grid, found.rows.start, found.columns.start, len(found.rows)

    def numbers(rows: Iterable[int], columns: Iterable[int]) -> list[float]:
        return _numbers([grid.at(top + i, start + j) for i, j in product(rows, columns)])

    def is_item(at: int, line: list[float], crossed: bool = False) -> bool:
        """A line is `crossed` by one of sums or weights, whose total may well be 1."""
        diagonal = [] if crossed else numbers([at], [at])
        return diagonal == [1] or (len(line) > 1 and (not judgments or _on_scale(line + diagonal)))

    def is_judged(line: list[float], label: Cell, across: bool) -> bool:
        """A full line of ratios that follows from nothing in the table is an item, whatever it is called."""
        if not judgments or len(line) < size or min(line) <= 0:
            return False
        table = np.array([[*numbers([i], [j]), np.nan][0] for i, j in product(range(size), repeat=2)])
        given = table[~np.isnan(table)]
        if not (given > 0).all() or (np.nan_to_num(table[:: size + 1], nan=1) != 1).any():
            return False
        whole = (given[given > 1] % 1 == 0).all() and not is_summary(label)
        shares = np.isclose(sum(line), (1, 100), rtol=0.015).any()
        if not _on_scale(line) and (whole or shares):  # perhaps weights, right or wrong
            return False
        table = table.reshape(size, size)
        views = [table, table.T] if across else [table]
        return not any(_is_worked_from(np.array(line), view, label) for view in views)

    while size > 2 and is_summary(label := grid.at(top + size - 1, found.left)):
        last = size - 1
        mirrored = all(len(pair) == 2 and _agrees(pair) for pair in _mirrors(grid, top, start, last))
        both = [] if is_total(label) else numbers([last], range(last)) + numbers(range(last), [last])
        if mirrored or is_item(last, both):
            break
        size = last
    below, beside = (top + size, found.left), (found.top, found.first + size)
    for cell, other in ((below, beside), (beside, below)):
        label, across = grid.at(*cell), cell == below
        line = numbers([size], range(size)) if across else numbers(range(size), [size])
        if is_blank(label):
            continue
        named = not is_summary(label) and is_item(size, line, crossed=is_summary(grid.at(*other)))
        if named or is_judged(line, label, across):
            cause = f"{quoted(label)} has {'a row but no column' if across else 'a column but no row'}"
            remedy = "Give the rows and the columns the same labels, and delete any that is not an item"
            raise InputError(cause, remedy, grid.place(*cell))
    return replace(found, rows=found.rows[:size], columns=found.columns[:size])


def _table_at(grid: Grid, top: int, first: int, judgments: bool) -> Found | None:
    """Return the table whose header starts here: after a corner, a corner and a gap, or no corner at all."""
    gap = [first - 2] if is_blank(grid.at(top + 1, first - 1)) else []
    for left in (first - 1, *gap, first):
        size, start = _size(grid, top, first, left), max(first, left + 1)
        if left == first - 1 and _is_label(grid.at(top + 1 + size, left)):
            size = max(size, _reciprocal_size(grid, top, left))
        rows, columns = range(top + 1, top + 1 + size), range(start, start + size)
        if size > 1 and not all(_is_label(grid.at(top + 1, at)) for at in columns):
            return _trimmed(Found(grid, top, first, left, rows, columns), judgments)
    return None


def whole_grid(sheet: Sheet) -> Grid:
    """Return every row of a sheet that holds something."""
    cells, size = {}, 0
    for number, row in sheet.rows():
        if not all(map(is_blank, row)):
            cells[number], size = row, size + len(row)
        if size > MAX_SQUARE_CELLS:
            raise InputError(
                f"the table has more than {MAX_SQUARE_CELLS:,} cells", "Use a smaller one", sheet.place
            )
    return Packed(sheet, dict(enumerate(cells.values())), list(cells), [])


def find_squares(grid: Grid, *, judgments: bool) -> list[Found]:
    """Return the labelled squares in reading order.

    The lines around one are left out, unless one is an item with a label astray. In a table of `judgments`,
    the numbers tell which.
    """
    tables: list[Found] = []
    for top, row in grid.cells.items():
        near = [each for each in tables if top < each.rows.stop]
        for at, cell in enumerate(row):
            free = not any(each.left <= at < each.columns.stop for each in near)
            if free and _is_label(cell) and (found := _table_at(grid, top, at, judgments)):
                tables.append(found)
                near.append(found)
    return tables


def _patches(grid: Grid, tables: Sequence[Found]) -> Iterator[str]:
    """Yield each patch of numbers outside `tables` as a range, with the labels above or before it."""
    import networkx as nx

    cells = nx.Graph()
    for number, row in grid.cells.items():
        outside = np.ones(len(row), dtype=bool)
        for each in tables:
            if number in each.rows:
                outside[each.left : each.columns.stop] = False
        cells.add_nodes_from((number, at) for at in np.flatnonzero(outside).tolist() if readings(row[at]))
    cells.add_edges_from([((r, c), to) for r, c in cells for to in ((r + 1, c), (r, c + 1)) if to in cells])
    for patch in sorted(map(sorted, nx.connected_components(cells))):
        (top, _), (bottom, _), columns = patch[0], patch[-1], [at for _, at in patch]
        ends = dict.fromkeys(
            [f"{letter(min(columns))}{grid.rows[top]}", f"{letter(max(columns))}{grid.rows[bottom]}"]
        )
        around = (grid.at(*cell) for r, c in patch for cell in ((r - 1, c), (r, c - 1)))
        labels = list(dict.fromkeys(quoted(cell) for cell in around if _is_label(cell)))[:6]
        yield ":".join(ends) + (f" ({', '.join(labels)})" if labels else "")


def numbers_outside(grid: Grid, tables: Sequence[Found]) -> list[str]:
    """Return a sentence on the numbers of a sheet that are in none of `tables`, if there are any."""
    patches = list(_patches(grid, tables))
    if not patches:
        return []
    return [f"In {source_name(grid.sheet.place)}, these numbers were not read: {some(patches)}."]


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
    tables = [(each, each.square()) for grid in grids for each in find_squares(grid, judgments=False)]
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
