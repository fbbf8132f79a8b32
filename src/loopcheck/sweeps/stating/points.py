"""The points of a sweep: a list, a grid and a Latin hypercube, crossed with each other."""

from __future__ import annotations

import datetime
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import exact
from loopcheck.sweeps.stating.schema import Interval, Range, Sample, SweepFile

Locate = Callable[..., Place]


@dataclass(frozen=True)
class Factor:
    """Names that vary together, where each was written, and their values row by row."""

    places: Mapping[str, Place]
    rows: Sequence[tuple[Any, ...]]


def factors(file: SweepFile, place: Locate, limit: int) -> list[Factor]:
    """Return what a file crosses, the slowest first. Nothing is built for more than `limit` points."""
    grid = file.grid or {}
    sizes = [_size(axis, place("grid", name)) for name, axis in grid.items()]
    total = (
        math.prod(sizes) * (len(file.points) if file.points else 1) * (file.sample.size if file.sample else 1)
    )
    if total > limit:
        kind, count = "model" if file.model else "notebook", f"{total:,}" if total < 1e15 else "too many"
        cause = f"this makes {count} points, and a {kind} sweep may have {limit:,}"
        raise InputError(cause, "Take wider steps, or draw a `sample`", place())
    found = [_listed(file.points, place)] if file.points else []
    for (name, axis), size in zip(grid.items(), sizes, strict=True):
        at = place("grid", name)
        values = _spaced(axis, size, at) if isinstance(axis, Range) else plain(axis, at)
        found.append(Factor({name: at}, [(value,) for value in values]))
    return [*found, _hypercube(file.sample, place)] if file.sample else found


def plain(value: Any, place: Place) -> Any:
    """Return a value in JSON's types, which reach a notebook unchanged. A date stays the text it was."""

    def convert(other: Any) -> Any:
        if isinstance(other, datetime.date):
            return other.isoformat()
        if isinstance(other, Fraction):
            return str(other)
        return other.tolist()

    try:
        return json.loads(json.dumps(value, default=convert))
    except (AttributeError, TypeError, ValueError):
        raise InputError("this value cannot be passed on", "Use numbers, text and lists", place) from None


def _size(axis: Range | list[Any], place: Place) -> int:
    if isinstance(axis, list):
        if not axis:
            raise InputError("there are no values", "Give a list such as [1, 2, 3]", place)
        return len(axis)
    if (axis.step is None) == (axis.count is None):
        raise InputError("a range needs either `step` or `count`", "Write {from: 0, to: 1, step: 0.1}", place)
    if axis.count:
        return axis.count
    if axis.scale == "log":
        raise InputError("a log scale has no fixed step", "Give `count` in its place", place)
    span, step = exact(axis.stop, place) - exact(axis.start, place), exact(axis.step, place)
    if step == 0 or span / step < 0 or (span / step).denominator != 1:
        cause = f"steps of {axis.step} from {axis.start} do not land on {axis.stop}"
        raise InputError(cause, "Both ends are included: change `to` or `step`, or give `count`", place)
    return int(span / step) + 1


def _ends(interval: Interval, place: Place) -> tuple[Fraction, Fraction]:
    start, stop = exact(interval.start, place), exact(interval.stop, place)
    if interval.scale == "log" and float(min(start, stop)) <= 0:
        raise InputError("a log scale needs both ends above zero", "Change them, or the scale", place)
    return start, stop


def _between(start: Fraction, stop: Fraction, share: float, scale: str) -> float:
    if scale == "log":
        return 10 ** (math.log10(start) * (1 - share) + math.log10(stop) * share)
    return float(start) + share * float(stop - start)


def _spaced(axis: Range, size: int, place: Place) -> list[int] | list[float]:
    """Values computed in exact fractions, so that three steps of 0.1 are 0.3."""
    start, stop = _ends(axis, place)
    if axis.scale == "log":
        inner = (float(f"{_between(start, stop, i / (size - 1), 'log'):.12g}") for i in range(1, size - 1))
        return [float(start), *inner, float(stop)]
    step = (stop - start) / max(size - 1, 1)
    typed_whole = all(isinstance(each, int | None) for each in (axis.start, axis.stop, axis.step))
    if typed_whole and step.denominator == 1:
        return [int(start) + i * int(step) for i in range(size)]
    return [float(start + i * step) for i in range(size)]


def _listed(points: list[dict[str, Any]], place: Locate) -> Factor:
    names = list(points[0])
    for index, point in enumerate(points):
        if odd := sorted(set(point) ^ set(names)):
            cause = f"'{odd[0]}' is in only one of this point and the first"
            raise InputError(cause, "Give every point the same names", place("points", index))
    rows = plain([[point[name] for name in names] for point in points], place("points"))
    return Factor({name: place("points", 0, name) for name in names}, [tuple(row) for row in rows])


def _hypercube(sample: Sample, place: Locate) -> Factor:
    from scipy.stats import qmc

    places = {name: place("sample", "ranges", name) for name in sample.ranges}
    shares = qmc.LatinHypercube(len(places), rng=sample.seed).random(sample.size)
    columns = []
    for (name, interval), column in zip(sample.ranges.items(), shares.T.tolist(), strict=True):
        start, stop = _ends(interval, places[name])
        columns.append([_between(start, stop, share, interval.scale) for share in column])
    return Factor(places, list(zip(*columns, strict=True)))
