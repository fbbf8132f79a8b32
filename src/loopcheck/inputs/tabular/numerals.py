"""Numbers as people write them, with the decimal mark decided from evidence."""

from __future__ import annotations

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from loopcheck.errors import InputError
from loopcheck.inputs.tabular.cells import FULL_WIDTH, SPREADSHEET_ERROR, quoted, shown

_SIGNS = FULL_WIDTH | {0x2212: "-", 0x2013: "-", 0x2044: "/", 0x2019: "'"}
_CURRENCY = "$€£¥￥₹元 "
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ T].*)?|\d{1,2}[-/. ]+[^\W\d]{3,9}\.?([-/. ]+\d{2,4})?"
    r"|[^\W\d]{3,4}\.?[-/ ]\d{1,2}|(\d{4}年)?\d{1,2}月\d{1,2}日"
)
_MONTH = re.compile(
    r"jan|ene|gen|f[eé]v|feb|m[aä]r|mrz|a[pbv]r|ma[yig]|ju[nli]|a[ug][go]|se[pt]|o[ckut]t|nov|d[eéi][cz]"
)


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?P<by>[{group} '])(?:\d\d(?P=by))*\d{{3}}(?:(?P=by)\d{{3}})*"
    return re.compile(rf"(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def _unsigned(text: str, mark: str) -> float | None:
    if _PATTERNS[mark].fullmatch(text):
        return float(text.translate(_PLAIN[mark]))
    if len(text) == 1 and unicodedata.name(text, "").startswith("VULGAR FRACTION"):
        return unicodedata.numeric(text)
    if text.count("/") == 1:
        above, below = (_unsigned(part.strip(), mark) for part in text.removeprefix("0 ").split("/"))
        return above / below if above is not None and below else None
    return None


def readings(cell: Any) -> dict[str, float]:
    """Return a cell's value under each decimal mark that makes it a number."""
    if isinstance(cell, int | float):
        return dict.fromkeys(".,", float(cell)) if abs(cell) < 1e308 else {}
    text, sign, scale = shown(cell).translate(_SIGNS).strip(_CURRENCY), 1, 1
    if re.fullmatch(r"=\d+/\d+", text):
        text = text[1:]
    if text.startswith("(") and text.endswith(")"):
        text, sign = text[1:-1], -1
    elif text.startswith(("-", "+")):
        text, sign = text[1:], -1 if text[0] == "-" else 1
    elif text.endswith("-") and text[-2:-1].isdigit():
        text, sign = text[:-1], -1
    if text.endswith("%"):
        text, scale = text[:-1], 100
    values = {mark: _unsigned(text.strip(_CURRENCY), mark) for mark in ".,"}
    return {mark: sign * v / scale for mark, v in values.items() if v is not None and math.isfinite(v)}


def proven_marks(cells: Iterable[Any]) -> set[str]:
    """Return the decimal marks that some cell proves, as 12.5 and 1,234,567 both prove the point."""
    marked = (readings(cell) for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    return {next(iter(found)) for found in marked if len(found) == 1}


def trusted_marks(column: set[str], table: set[str], separator: str) -> dict[str, str]:
    """Return the decimal mark to assume when a cell such as 1.234 or 1,234 holds that sign alone.

    The column's own proofs decide, or else the table's. Nothing is presumed but that a point in a
    comma-separated file is a decimal point.
    """
    proven = column or table
    trusted = dict.fromkeys(".,", next(iter(proven))) if len(proven) == 1 else {}
    if separator == "," and not column:
        trusted["."] = "."
        if proven == {","}:
            del trusted["."]
    return trusted


def as_number(cell: Any, trusted: Mapping[str, str]) -> float:
    """Return a cell's number, given its column's `trusted_marks`."""
    found = readings(cell)
    if not found:
        raise _not_a_number(cell)
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    sign = "," if "," in shown(cell).translate(_SIGNS) else "."
    if sign in trusted:
        return found[trusted[sign]]
    small, large = sorted(found.values(), key=abs)
    decimal = f"{small:.4f}".replace(".", sign)
    cause = f"{quoted(cell)} could be {small:g} or {large:g}, and no other number here settles which"
    raise InputError(cause, f"Write {large:g} with no separator, or {decimal} with a fourth decimal")


def is_date(cell: Any) -> bool:
    """Return whether a cell is a date, in the forms that spreadsheets make of a fraction."""
    if isinstance(cell, dt.date):
        return True
    text = shown(cell).casefold()
    return bool(_DATE.fullmatch(text)) and (not re.search("[a-z]{3}", text) or bool(_MONTH.search(text)))


def _not_a_number(cell: Any) -> InputError:
    text = shown(cell)
    if is_date(cell):
        cause = f"{quoted(cell)} is a date; a spreadsheet probably made it from a fraction such as 1/3"
        return InputError(cause, "Format the cell as a number and type =1/3, or type the decimal")
    if SPREADSHEET_ERROR.fullmatch(text):
        return InputError(f"the cell holds the spreadsheet error {text}", "Mend its formula")
    if text.startswith("="):
        cause = f"the formula {quoted(cell)} has no saved result"
        return InputError(cause, "Type the number, or open the file in a spreadsheet program and save it")
    remedy = "Write only a finite number, with no unit or note; leave the cell empty if it has no value"
    return InputError(f"{quoted(cell)} is not a number", remedy)
