"""The raw rows of a CSV file or a worksheet, before any of them has a meaning."""

from __future__ import annotations

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.documents import read_text
from loopcheck.inputs.tabular.merges import Merge, filled, merges_in

MAX_TEXT_BYTES = 200 * 2**20
MAX_WORKBOOK_BYTES = 600 * 2**20  # unpacked
MAX_ROWS = 2_000_000
MAX_CELLS = 30_000_000
TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers", ".et")

Row = tuple[int, Sequence[Any]]  # the row's number, and its cells; an empty cell is ""

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_END = "\0"  # follows the last line, and is swallowed only by a quotation mark left open


@dataclass(frozen=True)
class Sheet:
    """One way to read a file as rows. A worksheet has no separator."""

    place: Place
    source: Callable[[], Iterator[Row]]
    separator: str = ""
    merges: Callable[[], Sequence[Merge]] = tuple

    def rows(self) -> Iterator[Row]:
        """Yield each row, within the size limits."""
        cells = 0
        for number, row in self.source():
            cells += len(row)
            if number > MAX_ROWS or cells > MAX_CELLS:
                cause = f"the table has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
                raise InputError(cause, "Split it, or delete unused rows and columns", self.place)
            yield number, row


def is_workbook(path: Path) -> bool:
    """Return whether `path` is named like a workbook that can be read."""
    return path.suffix.lower() in WORKBOOK_SUFFIXES and not path.is_dir()


def open_sheets(path: Path, encoding: str) -> list[Sheet]:
    """Return a workbook's sheets, or a text file under each separator with the likeliest first."""
    if path.suffix.lower() in OTHER_SPREADSHEETS:
        raise InputError(f"{path.suffix} files cannot be read", "Save it as .xlsx or CSV", Place(path))
    if is_workbook(path):
        load = cache(partial(_workbook, path))
        merges = {each.title: cache(partial(_merges, path, each)) for each in load(values=False).worksheets}
        return [
            Sheet(Place(path, title), partial(_sheet_rows, path, load, title, found), merges=found)
            for title, found in merges.items()
        ]
    text = read_text(path, encoding, MAX_TEXT_BYTES)
    if _END in text:
        remedy = "If it was saved as Unicode text, give --encoding utf-16; if it is a workbook, name it .xlsx"
        raise InputError("the file holds NUL characters, so it is not plain text", remedy, Place(path))
    if text.count("\n") > MAX_ROWS:
        raise InputError(f"the table has more than {MAX_ROWS:,} rows", "Split it", Place(path))
    return [Sheet(Place(path), partial(_text_rows, path, text, mark), mark) for mark in _separators(text)]


def _separators(text: str) -> list[str]:
    """Rank the separators by the lines that hold them. A comma loses ties: it may be a decimal mark."""
    if hint := re.match(r'"?sep=([,;\t|])', text, re.IGNORECASE):
        return [hint[1]]
    lines = re.sub(r'"[^"]*"', "", text[:200_000]).split("\n")[:200]
    lines = [line.strip(" ") for line in lines if not line.startswith("#")]
    held = Counter(mark for line in lines for mark in "\t;," if mark in line)
    ranked = sorted("\t;,", key=lambda mark: -held[mark] * (1 if mark == "," else 1.5))
    return [mark for mark in ranked if held[mark]] or [","]


def _text_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines = itertools.chain((line[0] for line in _LINE.finditer(text)), [_END])
    remedy = "Close or remove the quotation mark that opens a cell in this row"
    number = 0
    try:
        for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
            if row and row[-1].endswith(_END):
                if row != [_END]:
                    raise InputError("a quotation mark is never closed", remedy, Place(path, row=number))
            elif number > 1 or not (row and row[0].lower().startswith("sep=")):
                yield number, row
    except csv.Error:
        cause = f"a cell is longer than {csv.field_size_limit():,} characters"
        raise InputError(cause, remedy, Place(path, row=number + 1)) from None


def _unreadable(path: Path) -> InputError:
    remedy = "Open it in a spreadsheet program and save it as .xlsx, with no password"
    return InputError("this is not a workbook that can be read", remedy, Place(path))


def _workbook(path: Path, *, values: bool) -> Any:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_WORKBOOK_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions
                packed = io.BytesIO(path.read_bytes())  # so that no file stays open
                return openpyxl.load_workbook(packed, read_only=True, data_only=values, keep_links=False)
    except (FileNotFoundError, PermissionError) as error:
        cause = f"cannot read it: {str(error.strerror).lower()}"
        raise InputError(cause, "Check the path", Place(path)) from None
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise
        raise _unreadable(path) from None
    cause = f"the workbook unpacks to more than {MAX_WORKBOOK_BYTES // 2**20} MiB"
    raise InputError(cause, "Save its sheets as CSV files in a folder", Place(path))


def _cells(path: Path, book: Callable[[], Any], title: str) -> Iterator[tuple[int, Any]]:
    sheet = book()[title]
    sheet.reset_dimensions()  # some programs record the wrong size
    rows = sheet.iter_rows()
    try:
        for number in itertools.count(1):
            with warnings.catch_warnings(action="ignore"):
                row = next(rows, None)
            if row is None:
                return
            yield number, row
    except Exception:
        raise _unreadable(path) from None


def _merges(path: Path, sheet: Any) -> list[Merge]:
    try:
        with sheet._get_source() as xml:
            return merges_in(xml)
    except Exception:
        raise _unreadable(path) from None


def _sheet_rows(
    path: Path, load: Callable[..., Any], title: str, merges: Callable[[], list[Merge]]
) -> Iterator[Row]:
    rows = _stored_rows(path, load, title)
    return filled(rows, merges()) if merges() else rows


def _stored_rows(path: Path, load: Callable[..., Any], title: str) -> Iterator[tuple[int, list[Any]]]:
    """Yield a worksheet's values. A formula gives its saved result or, if it has none, its own text."""
    results = _cells(path, partial(load, values=True), title)  # loaded only if a formula is met
    for number, row in _cells(path, partial(load, values=False), title):
        if any(cell.data_type == "f" for cell in row):
            saved = next(cells for at, cells in results if at == number)
            row = [
                result if result.value is not None or result.data_type == "str" else cell
                for cell, result in zip(row, saved, strict=True)
            ]
        yield number, [_value(cell) for cell in row]


class Padded(int):
    """A whole number that a worksheet shows with leading zeros, such as 007."""

    shown: str


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "f":
        return str(getattr(value, "text", value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        padded = Padded(value)
        padded.shown = str(value).zfill(len(cell.number_format))
        return padded
    return value
