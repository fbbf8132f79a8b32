"""Capacitated warehouse files: OR-Library's ``cap`` layout, and Holmberg's."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.documents import read_text
from loopcheck.location.stating.checks import check_size
from loopcheck.location.stating.parts import SOURCE, Route, Tier
from loopcheck.location.stating.problem import Problem
from loopcheck.location.stating.values import LARGEST

LONGEST = 20_000_000
LAYOUTS = ("cap", "holmberg")
PADDING = "\0\x1a \t\r\n"  # old files may end in these
FORMAT = "An OR-Library cap file holds numbers only. For tables, give their folder or workbook."


def is_bare(path: Path) -> bool:
    """Whether `path` is one file, and neither a table nor a workbook by its name."""
    return path.is_file() and not path.suffix.lower().startswith((".xl", ".csv", ".tsv", ".ods", ".numbers"))


def owns(path: Path, encoding: str) -> bool:
    """Whether this is such a file: it starts with two counts, and is no table of comparisons."""
    if not is_bare(path):
        return False
    lines = [words for line in read_text(path, encoding, LONGEST).splitlines() if (words := line.split())]
    words = [word for line in lines for word in line]
    return len(words) > 4 and "".join(words[:2]).isdigit() and (len(lines[0]) <= 2 or len(lines) == 1)


def read_orlib(path: Path, encoding: str, layout: str | None = None) -> Problem:
    """Read such a file as sources C1, C2, ... and one tier, ``warehouse``, of sites W1, W2, ...

    The file gives the cost of a customer's whole demand, so a distance here is that cost for one unit.
    """
    place, values, breaks = Place(path), [], set()
    if layout not in (None, *LAYOUTS):
        raise unknown_name("layout", str(layout), LAYOUTS)
    for number, line in enumerate(read_text(path, encoding, LONGEST).rstrip(PADDING).splitlines(), 1):
        for word in line.split():
            try:
                value = float(word)
            except ValueError:
                value = np.nan
            if not 0 <= value <= LARGEST:
                remedy = "Replace that word with the capacity to use." if word == "capacity" else FORMAT
                raise InputError(
                    f"'{word[:40]}' is not a number from 0 to {LARGEST:g}.", remedy, place.at(line=number)
                )
            values.append(value)
        breaks.add(len(values))
    if len(values) < 2 or any(count < 1 or count % 1 for count in values[:2]):
        raise InputError(
            "The file does not start with the counts of warehouses and customers.", FORMAT, place
        )
    m, n = int(values[0]), int(values[1])
    check_size(n, m, n * m, place)
    if len(values) != (expected := 2 + 2 * m + n * (m + 1)):
        cause = f"{m} warehouses and {n} customers need {expected:,} numbers, but there are {len(values):,}."
        raise InputError(cause, "See that the file is whole.", place)
    capacity, fixed = np.reshape(values[2 : 2 + 2 * m], (m, 2)).T
    layout, notes = (layout, ()) if layout else _layout(m, n, breaks)
    body = np.array(values[2 + 2 * m :])
    customers = body.reshape(n, m + 1) if layout == "cap" else body.reshape(m + 1, n).T
    demand = customers[:, 0]
    distance = customers[:, 1:] / np.where(demand > 0, demand, 1)[:, None]
    names = tuple(f"W{j + 1}" for j in range(m))
    tier = Tier("warehouse", names, fixed, np.zeros(m), capacity, np.zeros(m), np.ones(m), ("",) * m)
    route = Route(SOURCE, tier.name, 1, 1, distance)
    return Problem(
        tuple(f"C{i + 1}" for i in range(n)), demand, (tier,), (route,), files=(path,), notes=notes
    )


def _layout(m: int, n: int, breaks: set[int]) -> tuple[str, tuple[str, ...]]:
    """Tell the layouts apart. Both have as many numbers, but each of a layout's records ends a line."""
    cap, holmberg = (breaks.issuperset(range(2 + 2 * m + size, max(breaks), size)) for size in (m + 1, n))
    alone = breaks.issuperset(range(3 + 2 * m, max(breaks), m + 1))  # as OR-Library writes each demand
    column = breaks.issuperset(range(3 + 2 * m, max(breaks)))
    if n == 1 or (cap and (not holmberg or (alone and not column))):
        return "cap", ()
    if holmberg and (not cap or (n == m + 1 and not alone)):
        return "holmberg", (
            "By its line breaks it was read in Holmberg's layout: all the demands, then a row of costs for "
            "each site. Such problems are usually posed with --single-source."
            + " If each line is a demand and its costs, give --layout cap."
            * cap,
        )
    return "cap", (
        "The line breaks do not show the layout. It was read as a cap file: each demand, then its costs. "
        "If all the demands come first, give --layout holmberg.",
    )
