"""OR-Library's capacitated warehouse files."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from loopcheck.errors import InputError, Place
from loopcheck.inputs.documents import read_text
from loopcheck.location.stating.checks import check_size
from loopcheck.location.stating.parts import LARGEST, SOURCE, Route, Tier
from loopcheck.location.stating.problem import Problem

LONGEST = 20_000_000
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


def read_orlib(path: Path, encoding: str) -> Problem:
    """Read a ``cap`` file as sources C1, C2, ... and one tier, ``warehouse``, of sites W1, W2, ...

    The file gives the cost of a customer's whole demand, so a distance here is that cost for one unit.
    """
    place, values = Place(path), []
    for number, line in enumerate(read_text(path, encoding, LONGEST).splitlines(), 1):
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
    customers = np.reshape(values[2 + 2 * m :], (n, m + 1))
    demand = customers[:, 0]
    distance = customers[:, 1:] / np.where(demand > 0, demand, 1)[:, None]
    names = tuple(f"W{j + 1}" for j in range(m))
    tier = Tier("warehouse", names, fixed, np.zeros(m), capacity, np.zeros(m), np.ones(m), ("",) * m)
    route = Route(SOURCE, tier.name, 1, 1, distance)
    return Problem(tuple(f"C{i + 1}" for i in range(n)), demand, (tier,), (route,), files=(path,))
