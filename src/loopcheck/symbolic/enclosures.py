"""Close bounds on a formula over a small box, for means and integrals, whose plain intervals are too wide.

The mean value form (Moore, Interval Analysis, 1966) is the value at a centre, plus the range of each slope
times the distance from there. Its excess shrinks with the square of the box, which is
therefore cut into parts. The side of each `If` counts as
one more variable, from 0 to 1, so a formula may jump inside the box. An integral that is left to quadrature
lies between its lower and its upper Darboux sum.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from sympy import Expr

from loopcheck.symbolic.evaluation import (
    Program,
    Range,
    Ranges,
    Values,
    bulk,
    finite,
    power,
    summed,
    times,
    within,
)
from loopcheck.symbolic.functions import BothBelow, If
from loopcheck.symbolic.indexed import ONE, ZERO, Indices, Partials, Slopes, names, root
from loopcheck.symbolic.quadrature import REACH, ROUNDING, STEPS, Area, Integrand, nodes_of

MAX_CELLS = 2**19  # in the sums of one integral, over all members
PARTS = {0: 1, 1: 8, 2: 4, 3: 2, 4: 2}  # into which each side of a box is cut, by the number of sides cut
EXACT = 1e-5  # a side that is shorter, as a share of its values' size and unit, is not cut
STEEPEST = 1 / np.pi  # no slope of `BothBelow` in its second argument is larger


class Changes(Slopes):
    """Partials that account for jumps too: an entry may be the side of an `If`, which is 0 or 1."""

    def _of(self, part: Expr, context: frozenset[str]) -> Partials:
        found = super()._of(part, context)
        if not isinstance(part, If) or names(part.args[0]).isdisjoint(self.moved):
            return found
        gap, above, otherwise = part.args
        side = If(gap, ONE, ZERO), ()
        return found | {side: found.get(side, ZERO) + above - otherwise}

    def _outer(self, part: Expr, position: int) -> Expr:
        if isinstance(part, Area) and position == 0:  # whether it counts, which is a factor
            return part.func(ONE, *part.args[1:])
        return super()._outer(part, position)


class Enclosure(Ranges):
    """Ranges that reach into integrals. `known` holds the unknowns alone."""

    def _of(self, part: Expr, axes: Indices) -> Iterable[Any]:
        if isinstance(part, Area):
            return _darboux(part.integrand, [self.of(each, axes) for each in part.args])
        if isinstance(part, BothBelow):  # it rises with its first and its last argument
            z, (low, high), b = (self.of(each, axes) for each in part.args)
            ends = (BothBelow._imp_(z[end], (low + high) / 2, b[end]) for end in (0, 1))
            room = STEEPEST * (high - low) / 2
            return np.fmax(next(ends) - room, 0), np.fmin(next(ends) + room, 1)
        return super()._of(part, axes)

    def centred(self, formula: Expr, axes: Indices, changes: Changes) -> Range:
        """Return the mean value form. An end is NaN where the formula is undefined at the centre."""
        centre = self.values.at({name: _middle(*ends) for name, ends in self.known.items()})
        value, error = centre.array(formula, axes), ROUNDING * finite(bulk(formula, axes, centre))
        low, high = value - error, value + error
        for (moved, bound), partial in changes.of(formula).items():
            inside = (*axes, *bound)
            least, most = (end - centre.array(moved, inside) for end in self.of(moved, inside))
            if not (least.any() or most.any()):
                continue
            least, most = times(self.of(partial, inside), (least, most))
            for rank in range(len(inside), len(axes), -1):
                count = self.values.sizes[root(inside[rank - 1])]
                least, most = summed(least, rank, count), summed(most, rank, count)
            low, high = low + least, high + most
        return low, high


def subdivided(values: Values, known: Mapping[str, Range], units: Mapping[str, float]) -> list[Enclosure]:
    """Cut a box along the members that are least exactly known, into parts that cover it."""
    widths = {
        (name, at): (high[at] - low[at]) / (abs(high[at]) + abs(low[at]) + units[name])
        for name, (low, high) in known.items()
        for at in np.ndindex(low.shape)
    }
    wide = sorted((key for key, width in widths.items() if width > EXACT), key=lambda key: -widths[key])
    wide = wide[: max(PARTS)]
    boxes, count = [], PARTS[len(wide)]
    for steps in itertools.product(range(count), repeat=len(wide)):
        box = {name: (low.copy(), high.copy()) for name, (low, high) in known.items()}
        for (name, at), step in zip(wide, steps, strict=True):
            low, high = box[name]
            low[at], high[at] = np.linspace(low[at], high[at], count + 1)[step : step + 2]
        boxes.append(Enclosure(values, box))
    return boxes


def enclosed(formula: Expr, axes: Indices, boxes: Iterable[Enclosure], changes: Changes) -> Range:
    """Return the least and the most that a formula can be in any of some boxes."""
    ranges = (within(box.of(formula, axes), box.centred(formula, axes, changes)) for box in boxes)
    lows, highs = zip(*ranges, strict=True)
    return reduce(np.minimum, lows), reduce(np.maximum, highs)


def _middle(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Return a point well inside each range, which may be endless."""
    return np.where(np.isfinite(high - low), (low + high) / 2, np.clip(0, low + 1, high - 1))


def _darboux(integrand: Integrand, arguments: list[Range]) -> Range:
    """Bound an integral by the range of its integrand between each two of the rule's nodes."""
    counts, size = arguments[0], math.prod(np.broadcast_shapes(*(np.shape(low) for low, _ in arguments)))
    if not np.any(counts[1]):
        return counts
    steps = STEPS[:4] if integrand.formula.has(Area) else STEPS[:5]  # leave room for an inner integral
    fine = [step for step in steps if size * len(nodes_of(step)[0]) <= MAX_CELLS]
    if not fine:
        return -np.inf, np.inf
    arguments = [(np.asarray(low)[..., None], np.asarray(high)[..., None]) for low, high in arguments]
    (origin, slope), nodes, (start, end) = arguments[1:3], nodes_of(fine[-1])[0], integrand.span
    inverse = power(slope, np.float64(-1))
    peak = times((-origin[1], -origin[0]), inverse)
    reach = REACH[integrand.law] * np.maximum(*np.abs(inverse))
    first = np.fmax(np.clip(peak[0], start, end) - reach, start)
    last = np.fmin(np.clip(peak[1], start, end) + reach, end)
    t, rest = first + (last - first) * nodes, 1 - last + (last - first) * nodes[::-1]
    cells = [(t[..., :-1], t[..., 1:]), (rest[..., 1:], rest[..., :-1])]
    known = {each.name: ends for each, ends in zip(integrand.symbols, [*cells, *arguments], strict=True)}
    heights = Enclosure(Values(Program({}, known), {}, {}), known).of(integrand.formula, ())
    least, most = (a + b for a, b in zip(origin, times(slope, cells[0]), strict=True))
    negligible = np.maximum(least, -most) > REACH[integrand.law]
    widths = (last - first) * np.maximum(np.diff(nodes), np.diff(nodes)[::-1])
    low, high = (np.where(negligible & np.isinf(each), 0, each * widths).sum(-1) for each in heights)
    return times(counts, (low, high))
