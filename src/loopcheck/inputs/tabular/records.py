"""A table with a header and one record in each row."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.errors import InputError, Place
from loopcheck.inputs.tabular import dates, numerals
from loopcheck.inputs.tabular.cells import as_text, is_blank, is_comment, is_total, letter, shown
from loopcheck.inputs.tabular.headers import Column, Header, find_header
from loopcheck.inputs.tabular.sheets import Padded, Row, Sheet
from loopcheck.inputs.tabular.unread import likely, not_read, other_sheets, some, source_name

if TYPE_CHECKING:
    import pandas as pd

BATCH = 200  # rows coded together, a column at a time
_BLANKS: dict[str, tuple[Any, Any]] = {
    "text": ("", object),
    "number": (math.nan, float),
    "date": (None, "datetime64[s]"),
}


@dataclass(frozen=True, eq=False)
class Table:
    """The wanted columns of a table, and where each cell came from.

    Attributes
    ----------
    frame : pandas.DataFrame
        Indexed 0, 1, ... A blank is "" in text, NaN in numbers and NaT in dates.
    source : Place
        The file and sheet.
    rows : numpy.ndarray
        The row that the user sees for each index.
    headers : mapping
        The letter and header of each column that the file has.
    unread : mapping
        The header of each other column that holds anything, and the wanted column that it may mean, or "".
    notes : tuple of str
        Sentences on what was not read, and on numbers that a merged cell repeats.
    """

    frame: pd.DataFrame
    source: Place = field(default_factory=Place)
    rows: np.ndarray | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    unread: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def place(self, index: int | None = None, column: str | None = None) -> Place:
        """Return the place of the table, or of a row, column or cell of `frame`."""
        row = None if index is None else int(index + 1 if self.rows is None else self.rows[index])
        return self.source.at(row=row, column=None if column is None else self.headers.get(column, column))


def _data_rows(header: Header, unread: set[int]) -> Iterator[Row]:
    """Yield the rows under a header, padded to its width, but for blanks, comments and its own repeats.

    `unread` collects the positions of the columns that hold something and are not wanted.
    """
    wanted = {positions[0] for positions in header.matches.values()}
    empty = set(range(len(header.cells))) - wanted
    width, cells = len(header.cells), list(header.cells)
    named = max(at for at, cell in enumerate(cells) if not is_blank(cell)) + 1
    for number, row in header.sheet.rows():
        if number <= header.number or all(map(is_blank, row)) or is_comment(row) or row == cells:
            continue
        if len(row) < width:
            row = [*row, *[""] * (width - len(row))]
        elif len(row) > width and header.sheet.separator:
            _check_long_row(header, number, row, named)
        elif len(row) > width:
            unread.update(at for at in range(width, len(row)) if not is_blank(row[at]))
        if empty:
            unread.update(at for at in empty if not is_blank(row[at]))
            empty -= unread
        yield number, row


def _check_long_row(header: Header, number: int, row: Sequence[str], named: int) -> None:
    """Refuse a row that is longer than the header because a separator stands inside a value."""
    split = header.sheet.separator == "," and re.search(r"(^|,)-?\d+,\d+(\.\d+)?,", ",".join(map(str, row)))
    if split or not all(map(is_blank, row[named:])):
        cause = f"the row has {len(row)} cells, but the header has {len(header.cells)}"
        remedy = 'Put quotation marks round a value that holds the separator, as in "12,5", or add a header'
        raise InputError(cause, remedy, header.sheet.place.at(row=number, column=letter(len(row) - 1)))


def _gather(
    header: Header, unread: set[int]
) -> tuple[np.ndarray, dict[str, tuple[np.ndarray, list[Any]]], Row | None]:
    """Return the row numbers, each column as codes into its distinct cells, and a last row of totals."""
    numbers = array("i")
    stores: list[tuple[int, array[int], dict[Any, int]]]
    stores = [(positions[0], array("i"), {}) for positions in header.matches.values()]

    def keep(batch: list[Row]) -> None:
        numbers.extend([number for number, _ in batch])
        for position, codes, distinct in stores:
            cells = [row[position] for _, row in batch]
            if not header.sheet.separator:  # or 007 and 7 would be one key
                cells = [cell.shown if type(cell) is Padded and cell < 1e15 else cell for cell in cells]
            codes.extend([distinct.setdefault(cell, len(distinct)) for cell in cells])

    rows, batch = _data_rows(header, unread), list[Row]()
    while more := list(islice(rows, BATCH)):
        keep(batch)
        batch = more
    last = batch.pop() if len(numbers) + len(batch) > 1 and _looks_like_totals(batch[-1][1]) else None
    keep(batch)
    coded = [(np.array(codes, dtype=np.int32), list(distinct)) for _, codes, distinct in stores]
    return np.array(numbers, dtype=np.int32), dict(zip(header.matches, coded, strict=True)), last


def _looks_like_totals(row: Sequence[Any]) -> bool:
    words = [cell for cell in row if not is_blank(cell) and not numerals.readings(cell)]
    filled = sum(not is_blank(cell) for cell in row)
    return len(words) == 1 and is_total(words[0]) and filled > 1


def _check_totals(table: Table, header: Header, totals: Row) -> None:
    """Let a last row called Total be dropped only if it does add up."""
    number, row = totals
    for name, (position,) in header.matches.items():
        if table.frame[name].dtype == float:
            total = table.frame[name].sum()
            if any(math.isclose(v, total, rel_tol=5e-3) for v in numerals.readings(row[position]).values()):
                return
    cause = "the last row looks like a row of totals, but is not the sum of the rows above"
    raise InputError(cause, "Delete it, or move it up if it is data", table.source.at(row=number))


def _converter(
    column: Column, cells: list[Any], proven: Mapping[str, set[str]], separator: str, order: str | None
) -> Callable[[Any], Any]:
    if column.kind == "number":
        trusted = numerals.trusted_marks(proven[column.name], set().union(*proven.values()), separator)
        return partial(numerals.as_number, trusted=trusted)
    if column.kind == "date":
        return partial(dates.as_date, orders=dates.possible_orders(cells, order))
    return as_text


def _meanings(header: Header, columns: Sequence[Column], positions: set[int]) -> dict[str, str]:
    """Return the headers at `positions`, each with the absent column that it may mean."""
    absent = {name: c.name for c in columns if c.name not in header.matches for name in (c.name, *c.aliases)}
    heads = {at: shown(header.cells[at]) if at < len(header.cells) else "" for at in sorted(positions)}
    return {
        head or f"{letter(at)} (no header)": absent.get(likely(head, absent), "")
        for at, head in heads.items()
    }


def _repeats(header: Header, numeric: Sequence[str]) -> list[str]:
    """Name the numbers merged down several rows, since one might have been meant as their total."""
    positions = [header.matches[name][0] for name in numeric]
    tall = [merge for merge in header.sheet.merges() if header.number < merge.top < merge.bottom]
    names = [merge.name for merge in tall if any(merge.left <= at <= merge.right for at in positions)]
    where = source_name(header.sheet.place)
    return [f"In {where}, a merged number counts in full for each of its rows: {some(names)}."] * bool(names)


def read_records(sheets: Sequence[Sheet], columns: Sequence[Column], order: str | None = None) -> Table:
    """Return the table in the first of `sheets` that has the required columns."""
    import pandas as pd

    header = find_header(sheets, columns)
    spare = set[int]()
    rows, coded, totals = _gather(header, spare)
    labels = {name: header.label(positions[0]) for name, positions in header.matches.items()}
    numeric = [column.name for column in columns if column.kind == "number" and column.name in coded]
    proven = {name: numerals.proven_marks(coded[name][1]) for name in numeric}
    data = {}
    for column in columns:
        blank, dtype = _BLANKS[column.kind]
        if column.name not in coded:
            data[column.name] = np.full(len(rows), blank, dtype=dtype)
            continue
        codes, cells = coded.pop(column.name)
        convert = _converter(column, cells, proven, header.sheet.separator, order)
        values = []
        for code, cell in enumerate(cells):
            try:
                empty = not shown(cell)
                if empty and column.required and not column.blank:
                    raise InputError("the cell is empty", "Fill it in, or delete the row")
                values.append(blank if empty else convert(cell))
            except InputError as error:
                row = int(rows[np.argmax(codes == code)])
                place = header.sheet.place.at(row=row, column=labels[column.name])
                raise InputError(error.cause, error.remedy, place) from None
        data[column.name] = np.array(values, dtype=dtype)[codes]
    unread, source = _meanings(header, columns, spare), header.sheet.place
    notes = (*not_read("column", source, unread), *_repeats(header, numeric), *other_sheets(sheets, source))
    table = Table(pd.DataFrame(data), source, rows, labels, unread, notes)
    if totals:
        _check_totals(table, header, totals)
    return table
