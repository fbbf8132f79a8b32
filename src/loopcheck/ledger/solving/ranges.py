"""The points at which a claim is tried: listed cases, samples of ranges, and a search for the worst."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.parameters import exact, normal_name

Point = Mapping[str, Any]
MAX_CASES, MAX_CORNERS = 10_000, 32
_KEYS = ("from", "to", "step", "why")


def _text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def point_text(point: Point, names: Mapping[str, str] | None = None) -> str:
    """Write a point as ``a = 2, b = 0.5``."""
    return ", ".join(f"{(names or {}).get(name, name)} = {_text(value)}" for name, value in point.items())


def point_options(point: Point) -> str:
    """Write a point as the options that run a model there."""
    return " ".join(
        "-p "
        + " ".join(f'"{part}"' if re.search(r"[^\w.+-]", part) else part for part in (name, _text(value)))
        for name, value in point.items()
    )


@dataclass(frozen=True)
class Space:
    """Every one of the `cases`, with any values inside the `spans`."""

    spans: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    cases: Sequence[Point] = ({},)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(name for case in self.cases for name in case), *self.spans]))

    @property
    def centre(self) -> Point:
        return {**self.cases[0], **self.at([0.5] * len(self.spans))}

    def __mul__(self, other: Space) -> Space:
        if len(self.cases) * len(other.cases) > MAX_CASES:
            raise InputError(f"this lists more than {MAX_CASES:,} points", "Use larger steps, or none")
        cases = [{**first, **second} for first in self.cases for second in other.cases]
        return Space({**self.spans, **other.spans}, cases)

    def text(self, names: Mapping[str, str]) -> str:
        """Describe each name's values."""
        parts = [
            f"{names.get(name, name)} from {low:g} to {high:g}" for name, (low, high) in self.spans.items()
        ]
        for name in (name for name in self.names if name not in self.spans):
            values = list(dict.fromkeys(_text(case[name]) for case in self.cases if name in case))
            shown = values if len(values) <= 4 else [*values[:2], "…", values[-1]]
            parts.append(f"{names.get(name, name)} = {', '.join(shown)}")
        return "; ".join(parts)

    def only(self, keep: Callable[[str], bool]) -> Space:
        """Leave out the names that are not to be kept."""
        cases = [{name: value for name, value in case.items() if keep(name)} for case in self.cases]
        spans = {name: ends for name, ends in self.spans.items() if keep(name)}
        return Space(spans, list({repr(case): case for case in cases}.values()))

    def at(self, shares: Any, digits: int = 5) -> dict[str, float]:
        """Return the point at these shares of each span, rounded to `digits` digits of its width."""
        point = {}
        for (name, (low, high)), share in zip(self.spans.items(), shares, strict=True):
            short = round(low + float(share) * (high - low), digits - math.ceil(math.log10(high - low)))
            point[name] = low if share <= 0 else high if share >= 1 else min(max(short, low), high)
        return point

    def shares(self, point: Point) -> np.ndarray:
        return np.array([(point[name] - low) / (high - low) for name, (low, high) in self.spans.items()])

    def points(self, count: int) -> list[Point]:
        """Return the centre, the corners and about `count` seeded points that spread over the spans."""
        size, random = len(self.spans), np.random.default_rng(0)
        if 2**size <= MAX_CORNERS:
            corners: Any = itertools.product((0, 1), repeat=size)
        else:
            corners = random.integers(2, size=(MAX_CORNERS, size))
        spread = zip(*(random.permutation(np.arange(1, count)) / count for _ in range(size)), strict=True)
        inner = dict.fromkeys(tuple(self.at(each).items()) for each in ([0.5] * size, *corners, *spread))
        return [{**case, **dict(each)} for case in self.cases for each in inner]

    def lowest(self, margin: Callable[[Point], float], start: Point, tries: int) -> Point:
        """Search from `start` for the point of least `margin`, and stop once that is clearly negative."""
        from scipy.optimize import minimize

        def place(shares: Any) -> Point:
            return {**start, **self.at(shares, 10)}

        def stop(intermediate_result: Any) -> None:
            if intermediate_result.fun < -1e-4:
                raise StopIteration

        first = self.shares(start)
        simplex = [first, *(first + np.diag(np.where(first < 0.5, 0.04, -0.04)))]
        options = {"initial_simplex": simplex, "maxfev": tries * len(first), "xatol": 1e-7, "fatol": 1e-12}
        bounds = [(0, 1)] * len(first)
        found = minimize(
            lambda x: margin(place(x)),
            first,
            method="Nelder-Mead",
            bounds=bounds,
            options=options,
            callback=stop,
        )
        return place(found.x)

    def shortest(self, point: Point, still: Callable[[Point], bool]) -> Point:
        """Round a point to the fewest digits at which `still` is true of it."""
        tries = ({**point, **self.at(self.shares(point), digits)} for digits in range(2, 9))
        return next(filter(still, tries), point)


def _listed(value: Any) -> Any:
    """Return text such as 1/3 as its number, and anything else as it is."""
    with suppress(InputError):
        return float(exact(value)) if isinstance(value, str) else value
    return value


def read_range(name: str, given: Any, place: Place) -> Space:
    """Read a list of values, or `from` and `to` with or without a `step`."""
    name = normal_name(name).replace(" ", "")
    if isinstance(given, list) and given:
        return Space({}, list({repr(value): {name: value} for value in map(_listed, given)}.values()))
    keys = {str(key).casefold(): value for key, value in given.items()} if isinstance(given, Mapping) else {}
    if unknown := [key for key in keys if key not in _KEYS]:
        raise unknown_name("key", unknown[0], _KEYS, place)
    if not {"from", "to"} <= keys.keys():
        raise InputError(f"{name} has no range", "Write {from: 1, to: 3}, or a list such as [1, 2, 3]", place)
    low, high = exact(keys["from"], place), exact(keys["to"], place)
    if low > high:
        raise InputError(f"the range of {name} runs backwards", "Swap 'from' and 'to'", place)
    if float(low) < float(high) and "step" not in keys:
        return Space({name: (float(low), float(high))})
    step = exact(keys.get("step", 1), place)
    if step <= 0 or (high - low) / step > MAX_CASES:
        raise InputError(f"the step must be positive and give at most {MAX_CASES:,} values", "", place)
    values = (low + step * count for count in range((high - low) // step + 1))
    return Space({}, [{name: int(each) if each.denominator == 1 else float(each)} for each in values])
