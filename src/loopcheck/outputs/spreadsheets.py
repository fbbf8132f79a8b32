"""CSV files and workbooks in which no cell runs as a formula."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopcheck.outputs.cells import is_formula, is_number
from loopcheck.outputs.files import Inputs, write_file, writing

if TYPE_CHECKING:
    import pandas as pd

_RUNS = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
# What starts like a formula and is none: a bare sign, or a number alone or before a list or words.
_HARMLESS = re.compile(r"[-+]+|[-+][0-9][0-9,.e]* ?%?(([,;] | [^\W\d])[^|(!=]*)?|'.*", re.DOTALL)
_SHEET_ROWS = 1_048_575


def _defused(value: Any) -> Any:
    text = str(value) if is_formula(value) else value
    if isinstance(text, str) and _RUNS.match(text) and not _PLAIN_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _for_reading(value: Any) -> Any:
    """Guard only what a spreadsheet would run. Brackets keep an expression's minus sign from the front."""
    if is_formula(value):
        text = str(value).replace("**", "^")
        return text if _defused(text) == text else f"({text})"
    return value if isinstance(value, str) and _HARMLESS.fullmatch(value) else _defused(value)


def write_csv(
    frame: pd.DataFrame, path: str | PathLike[str], inputs: Inputs = (), *, download: bool = False
) -> None:
    """Write `frame` as UTF-8. Text that a spreadsheet would run gets an apostrophe in front.

    A `download` is for people: it has the byte-order mark by which Excel knows UTF-8.
    """
    safe, guard = frame.copy(deep=False), _for_reading if download else _defused
    for position, kind in enumerate(frame.dtypes):
        if kind.kind not in "biufmM":
            column = frame.iloc[:, position]
            safe.isetitem(position, type(column)([guard(each) for each in column], frame.index, object))
    text = safe.to_csv(index=False, header=[guard(str(name)) for name in frame], lineterminator="\n")
    write_file(Path(path), text.encode("utf-8-sig" if download else "utf-8", "replace"), inputs)


def _sheet_title(name: str, taken: list[str]) -> str:
    title = stem = re.sub(r"[\\/*?:\[\]]", " ", name)[:31].strip("' ") or "table"
    count = 1
    while title.casefold() in (each.casefold() for each in taken):
        count += 1
        title = f"{stem[:27]} {count}"
    return title


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: str | PathLike[str]) -> None:
    """Write one sheet for each frame; a frame too long for a sheet continues on the next."""
    import pandas as pd
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def cell(sheet: Any, value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        if isinstance(value, bool | pd.Timestamp) or (is_number(value) and abs(value) < float("inf")):
            return float(value) if is_formula(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        text.data_type = "s"
        return text

    book, content = Workbook(write_only=True), io.BytesIO()
    with writing(Path(path)):  # openpyxl keeps each sheet in a temporary file
        for name, frame in sheets.items():
            for first in range(0, max(len(frame), 1), _SHEET_ROWS):
                sheet = book.create_sheet(_sheet_title(name, book.sheetnames))
                sheet.freeze_panes = "A2"
                sheet.append([cell(sheet, str(column)) for column in frame])
                for row in frame.iloc[first : first + _SHEET_ROWS].itertuples(index=False):
                    sheet.append([cell(sheet, value) for value in row])
        book.save(content)
    write_file(Path(path), content.getvalue())
