"""Dates as people write them, with the order of day and month decided from evidence."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable
from typing import Any

from loopcheck.errors import InputError, unknown_name
from loopcheck.inputs.tabular.cells import FULL_WIDTH, quoted, shown

ORDERS = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_NAMES.split(), 1) for size in (3, 4, 9)}
_TIME = re.compile(r"[ t,]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d(:?\d\d)?)?$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ")
_PARTS = re.compile(r"(\d{1,4}|[a-z]+)[-/., 年]+(\d{1,2}|[a-z]+)[-/., 月]+(\d{1,4})[.日号]?", re.ASCII)
_SERIAL_ZERO = dt.date(1899, 12, 30)


def _build(parts: dict[str, str]) -> dt.date | None:
    year, month, day = parts["y"], parts["m"], parts["d"]
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    try:
        full = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 69 else 1900)
        return dt.date(full, _MONTHS.get(month) or int(month), int(day)) if 1900 <= full <= 2200 else None
    except ValueError:
        return None


def _everywhere(date: dt.date | None) -> dict[str, dt.date]:
    return dict.fromkeys(ORDERS, date) if date else {}


def readings(cell: Any) -> dict[str, dt.date]:
    """Return a cell's date under each order that makes it one. A time of day is dropped."""
    text = _TIME.sub("", shown(cell).translate(FULL_WIDTH).casefold())
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):
        return _everywhere(_SERIAL_ZERO + dt.timedelta(days=int(text[:5])))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _WEEKDAY.sub("", text))
    match = _PARTS.fullmatch(re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if not match:
        return {}
    found = {name: _build(dict(zip(order, match.groups(), strict=True))) for name, order in ORDERS.items()}
    if (len(match[1]) == 4 and match[1].isdigit()) or "年" in text:
        return _everywhere(found["year-first"])
    if not (match[1] + match[2]).isdigit():  # a month in words
        return _everywhere(found["day-first"] or found["month-first"])
    if len(match[3]) == 4 and text.count(".") >= 2 and found["day-first"]:  # 01.02.2024 is European
        found["month-first"] = None
    return {name: date for name, date in found.items() if date}


def possible_orders(cells: Iterable[Any], stated: str | None = None) -> set[str]:
    """Return the orders that fit a column. A cell that fits none of them is left for `as_date` to refuse."""
    if stated is not None:
        if stated not in ORDERS:
            raise unknown_name("date order", stated, ORDERS)
        return {stated}
    orders = set(ORDERS)
    for cell in cells:
        orders = (orders & readings(cell).keys()) or orders
    return orders


def as_date(cell: Any, orders: set[str]) -> dt.date:
    """Return a cell's date, given its column's `possible_orders`."""
    found = readings(cell)
    if not found:
        raise InputError(f"{quoted(cell)} is not a date", "Write it as year-month-day, such as 2024-01-31")
    fitting = {name: date for name, date in found.items() if name in orders}
    if not fitting:
        cause = f"{quoted(cell)} is not {' or '.join(sorted(orders))}, the order in which this column is read"
        raise InputError(cause, "Write every date in one order, such as 2024-01-31")
    if len(set(fitting.values())) > 1:
        choices = " or ".join(dict.fromkeys(f"{date.day} {date:%B %Y}" for date in fitting.values()))
        cause = f"{quoted(cell)} could be {choices}, and no other date in the column settles which"
        options = " or ".join(f"--dates {name}" for name in fitting)
        raise InputError(cause, f"Give {options}, or write dates as 2024-01-31")
    return next(iter(fitting.values()))
