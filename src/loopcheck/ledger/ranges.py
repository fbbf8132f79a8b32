"""The points at which a claim is tried: listed cases, samples of ranges, and a search for the worst."""

from __future__ import annotations

import itertools
import math
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.parameters import exact, normal_name

Point = Mapping[str, Any]
MAX_CASES, MAX_CORNERS = 10_000, 32
_KEYS = ("from", "to", "above", "below", "step", "why")
_RELATIONS = {"from": ">=", "above": ">", "to": "<=", "below": "<"}


def plain_name(name: str) -> str:
    """Spell the name of a parameter as formulas do."""
    return normal_name(name).replace(" ", "")


def _text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def point_text(point: Point, names: Mapping[str, str] | None = None) -> str:
    """Write a point as ``a = 2, b = 0.5``."""
    return ", ".join(f"{(names or {}).get(name, name)} = {_text(value)}" for name, value in point.items())


def option_words(point: Point) -> list[str]:
    """Return the options that run a model at a point."""
    return [
        word
        for name, value in point.items()
        for word in ("-p", name, str(value).removesuffix(".0") if isinstance(value, float) else str(value))
    ]


def command_line(words: Sequence[str]) -> str:
    """Join words so that any shell splits them again, and runs nothing that stands in them."""

    def quoted(word: str) -> str:
        if re.fullmatch(r"[\w./+-]+", word):
            return word
        return f'"{word}"' if not re.search(r'["$`\\!%]', word) else shlex.quote(word)

    return " ".join(map(quoted, words))


@dataclass(frozen=True)
class Space:
    """Every one of the `cases`, with any values inside the `spans`.

    A range with an open or a missing end has its true `limits`, and its span is only where it is sampled.
    """

    spans: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    cases: Sequence[Point] = ({},)
    limits: Mapping[str, Sequence[tuple[str, float]]] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(name for case in self.cases for name in case), *self.spans]))

    @property
    def varied(self) -> dict[str, list[Any]]:
        """The names in which the cases differ, each with its value in every case."""
        listed = {
            name: [case.get(name) for case in self.cases] for name in self.names if name not in self.spans
        }
        return {name: each for name, each in listed.items() if len(set(map(repr, each))) > 1}

    @property
    def centre(self) -> Point:
        return {**self.cases[0], **self.at([0.5] * len(self.spans))}

    def __mul__(self, other: Space) -> Space:
        if len(self.cases) * len(other.cases) > MAX_CASES:
            raise InputError(f"this lists more than {MAX_CASES:,} points", "Use larger steps, or none")
        cases = [{**first, **second} for first in self.cases for second in other.cases]
        return Space({**self.spans, **other.spans}, cases, {**self.limits, **other.limits})

    def ends(self, name: str) -> Sequence[tuple[str, float]]:
        """Return the comparisons that keep a name in its range."""
        return self.limits.get(name, list(zip((">=", "<="), self.spans[name], strict=True)))

    def around(self, name: str, value: float | None) -> Space:
        """Return it with a range that has one end sampled well past a value."""
        if value is None or len(ends := self.limits.get(name, ())) != 1:
            return self
        (relation, end), (low, high) = ends[0], self.spans[name]
        far = end + 3 * (value - end)
        span = (end, far if far > end else high) if relation[0] == ">" else (far if far < end else low, end)
        return Space({**self.spans, name: span}, self.cases, self.limits)

    def holds(self, point: Point) -> bool:
        """Say whether a point of the spans avoids the ends that are left out."""
        open_ends = (
            (name, end) for name in self.spans for relation, end in self.ends(name) if "=" not in relation
        )
        return all(point[name] != end for name, end in open_ends)

    def text(self, names: Mapping[str, str]) -> str:
        """Describe each name's values."""
        parts, words = [], {relation: word for word, relation in _RELATIONS.items()}
        for name in (name for name in self.spans if self.ends(name)):
            ends = (f"{words[relation]} {end:.12g}" for relation, end in self.ends(name))
            parts.append(" ".join([names.get(name, name), *ends]))
        if free := [names.get(name, name) for name in self.spans if not self.ends(name)]:
            parts.append(f"all values of {', '.join(free)}")
        for name in (name for name in self.names if name not in self.spans):
            values = list(dict.fromkeys(_text(case[name]) for case in self.cases if name in case))
            shown = values if len(values) <= 4 else [*values[:2], "…", values[-1]]
            parts.append(f"{names.get(name, name)} = {', '.join(shown)}")
        return "; ".join(parts)

    def only(self, keep: Callable[[str], bool]) -> Space:
        """Leave out the names that are not to be kept."""
        cases = [{name: value for name, value in case.items() if keep(name)} for case in self.cases]
        spans = {name: ends for name, ends in self.spans.items() if keep(name)}
        return Space(spans, list({repr(case): case for case in cases}.values()), self.limits)

    def at(self, shares: Iterable[float], digits: int = 5) -> dict[str, float]:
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


def _open_range(name: str, keys: Mapping[str, Any], place: Place) -> Space:
    """Read a range with an end that is missing, or left out."""
    ends = {_RELATIONS[key]: float(exact(keys[key], place)) for key in _RELATIONS if key in keys}
    lows, highs = ([end for relation, end in ends.items() if relation[0] == way] for way in "><")
    if len(lows) > 1 or len(highs) > 1 or not ends:
        remedy = "Write {from: 1, to: 3}, {above: 0, below: 1}, {above: 0}, or a list such as [1, 2, 3]"
        raise InputError(f"{name} has {'two ends on one side' if ends else 'no range'}", remedy, place)
    if "step" in keys:
        raise InputError(f"the steps of {name} need both ends", "Give 'from' and 'to'", place)
    width = 2 * max(*map(abs, ends.values()), 1)
    low, high = lows[0] if lows else highs[0] - width, highs[0] if highs else lows[0] + width
    if low >= high:
        raise InputError(f"the range of {name} is empty", "Put the lower end first", place)
    return Space({name: (low, high)}, limits={name: list(ends.items())})


def read_range(name: str, given: object, place: Place) -> Space:
    """Read a list of values, or `from` and `to` with or without a `step`. Both ends are always among them."""
    name = plain_name(name)
    if isinstance(given, list) and given:
        return Space({}, list({repr(value): {name: value} for value in map(_listed, given)}.values()))
    keys = {str(key).casefold(): value for key, value in given.items()} if isinstance(given, Mapping) else {}
    if unknown := [key for key in keys if key not in _KEYS]:
        raise unknown_name("key", unknown[0], _KEYS, place)
    if keys.keys() & _RELATIONS != {"from", "to"}:
        return _open_range(name, keys, place)
    low, high = exact(keys["from"], place), exact(keys["to"], place)
    if low > high:
        raise InputError(f"the range of {name} runs backwards", "Swap 'from' and 'to'", place)
    if float(low) < float(high) and "step" not in keys:
        return Space({name: (float(low), float(high))})
    step = exact(keys.get("step", 1), place)
    if step <= 0 or (high - low) / step > MAX_CASES:
        raise InputError(f"the step must be positive and give at most {MAX_CASES:,} values", "", place)
    values = dict.fromkeys([*(low + step * count for count in range((high - low) // step + 1)), high])
    return Space({}, [{name: int(each) if each.denominator == 1 else float(each)} for each in values])
