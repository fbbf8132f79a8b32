"""What one cell says as text, and how headers and table names are matched."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from loopcheck.errors import InputError
from loopcheck.inputs.tabular.sheets import Padded

FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!)")

_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0xFEFF])
_TOTALS = {
    "total",
    "totals",
    "grandtotal",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "合计",
    "总计",
    "合計",
    "總計",
}


def shown(cell: Any) -> str:
    """Return a cell as its reader sees it, with single spaces and composed accents."""
    if isinstance(cell, str):
        text = cell if cell.isascii() else unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
        text = " ".join(text.split())
        return text[1:] if text.startswith("'") and re.match(r"'+[-=+@]", text) else text
    if isinstance(cell, Padded):
        return cell.shown
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return cell.date().isoformat()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def quoted(cell: Any) -> str:
    """Return a cell for use in a message."""
    text = shown(cell)
    return f"'{text[:60]}...'" if len(text) > 60 else f"'{text}'"


def as_text(cell: Any) -> str:
    """Return a cell as a name, refusing one that a spreadsheet has damaged."""
    text = shown(cell)
    rounded = isinstance(cell, int | float) and abs(cell) >= 1e15
    if rounded or ("+" in text and re.fullmatch(r"\d([.,]\d+)?[eE]\+[12]\d", text)):
        cause = f"{quoted(cell)} was stored as a number, and a spreadsheet keeps only 15 digits of one"
        raise InputError(cause, "Format the column as text, then enter or import the digits again")
    if text.startswith("#") and SPREADSHEET_ERROR.fullmatch(text):
        raise InputError(f"the cell holds the spreadsheet error {text}", "Mend its formula")
    return text


def folded(name: str) -> str:
    """Return a name without the slips of typing: letter case, full-width forms and a closing stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".。") or name


def key(cell: Any) -> str:
    """Return what is left of a header without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", shown(cell)).casefold())


def key_without_unit(cell: Any) -> str:
    """Return the key of a header such as ``Supply (t)`` without the part in brackets."""
    return key(re.sub(r"[(\[][^()\[\]]*[)\]]$", "", shown(cell).translate(FULL_WIDTH)))


def is_blank(cell: Any) -> bool:
    """Return whether a cell shows nothing."""
    return isinstance(cell, str) and not cell.strip()


def is_comment(row: Sequence[Any]) -> bool:
    """Return whether a row is one cell that starts with ``#``, and is not a name like #5 or an error."""
    first = row[0]
    if not (isinstance(first, str) and first.startswith("#")):
        return False
    return not first[1:2].isdigit() and not SPREADSHEET_ERROR.fullmatch(first) and all(map(is_blank, row[1:]))


def is_total(cell: Any) -> bool:
    """Return whether a cell is the label of a row or column of sums."""
    return key(cell) in _TOTALS


def letter(index: int) -> str:
    """Return a spreadsheet's name for the column at `index`: A for 0, AA for 26."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
