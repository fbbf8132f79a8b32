"""Numbers and tables as a paper prints them, with their digits."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import normal_name
from loopcheck.inputs.tabular.cells import is_comment, shown
from loopcheck.inputs.tabular.numerals import as_number, proven_marks, readings, trusted_marks
from loopcheck.inputs.tabular.sheets import open_sheets

_NOTHING = ("", "-", "–", "—")
_POWER = re.compile(r"\s*[×x*]\s*10\^?\(?([-+−]?\d+)\)?$")


@dataclass(frozen=True)
class Printed:
    """A number with half a unit of its last digit, or a word, whose `number` is None."""

    text: str
    number: float | None = None
    rounding: float = 0.0

    @property
    def value(self) -> Any:
        """What it is as the value of a parameter."""
        if self.number is None:
            return self.text
        return int(self.number) if self.number.is_integer() else self.number


def read_printed(cell: Any, place: Place, trusted: Mapping[str, str] | None = None) -> Printed:
    """Read ``40.0``, ``12.5%``, ``1.2e-3``, ``2/3``, which is exact, or a word."""
    text = shown(cell)
    digits = _POWER.sub(r"e\1", normal_name(re.sub("(?<=10)(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "^", text))).replace("−", "-")
    if not (found := readings(digits)):
        return Printed(text)
    try:
        number = as_number(digits, {".": "."} if trusted is None else trusted)
    except InputError as error:
        raise InputError(
            error.cause, "Write it with a decimal point, and nothing between thousands", place
        ) from None
    if re.search("[/⁄]", digits):
        return Printed(text, number)
    mark = next(mark for mark, value in found.items() if value == number)
    decimals, power = re.search(rf"[{mark}](\d*)", digits), re.search(r"[eE]([-+]?\d+)", digits)
    last = (int(power[1]) if power else 0) - (len(decimals[1]) if decimals else 0) - 2 * digits.endswith("%")
    return Printed(text, number, 0.5 * 10.0 ** min(last, 300))


@dataclass(frozen=True)
class PrintedTable:
    """A header, and each scenario's filled cells by the number of its `line`, a row or a column."""

    place: Place
    headers: list[str]
    rows: dict[int, dict[str, Printed]]
    line: str


def read_rows(path: Path, encoding: str) -> PrintedTable:
    """Read a CSV file or a workbook's only sheet. A blank cell or a dash is left out."""
    sheet, *others = open_sheets(path, encoding)
    if not sheet.separator and any(any(map(shown, row)) for other in others for _, row in other.rows()):
        raise InputError(
            "the workbook has several sheets", "Save each table as a file of its own", Place(path)
        )
    lines = [(number, row) for number, row in sheet.rows() if any(map(shown, row)) and not is_comment(row)]
    if len(lines) < 2:
        raise InputError("the table has no rows", "Write a header, then a row for each scenario", sheet.place)
    (top, first), line = lines[0], "row"
    if (ahead := [cell for cell in first[1:] if shown(cell)]) and all(map(readings, ahead)):  # names run down
        columns = itertools.zip_longest(*(row for _, row in lines), fillvalue="")
        numbers, lines, line = [number for number, _ in lines], list(enumerate(columns, 1)), "column"
    (_, header), *body = lines
    headers = [shown(cell) for cell in header]
    if twice := [name for name in headers if name and headers.count(name) > 1]:
        raise InputError(f"the column '{twice[0]}' stands twice", "Rename one", sheet.place.at(row=top))
    marks = proven_marks(cell for _, row in body for cell in row)
    trusted = trusted_marks(set(), marks, sheet.separator or ",") or {".": "."}
    rows: dict[int, dict[str, Printed]] = {}
    for number, cells in body:
        for at, cell in enumerate(cells):
            row, column = (number, at + 1) if line == "row" else (numbers[at], number)
            place = sheet.place.at(row=row, column=column)
            if shown(cell) in _NOTHING:
                continue
            if at >= len(headers) or not headers[at]:
                raise InputError("this cell has no header", "Name its column, or quote a comma", place)
            rows.setdefault(number, {})[headers[at]] = read_printed(cell, place, trusted)
    return PrintedTable(sheet.place.at(row=top), [name for name in headers if name], rows, line)
