"""A map over two parameters: which regime holds, or which case is best. The borders are exact formulas."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.agents.regimes import Domain, Part, Regimes, merged, taken
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.parameters import normal_name, number
from loopcheck.inputs.suppositions import POSITIVE as ALL_POSITIVE
from loopcheck.progress import tell
from loopcheck.symbolic.algebra import (
    EXP,
    GENERATORS,
    LOG,
    POWER,
    ROOT,
    SQRT,
    Ratio,
    UndecidedError,
    variable,
)
from loopcheck.symbolic.conditions import NEGATIVE, NIL, POSITIVE, Atom, Condition, Join, inside, some

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from loopcheck.agents.model import AgentsModel

CELLS = 240  # along each side
OUTSIDE, NONE, SEVERAL, TOTAL = "not supposed", "no equilibrium", "several equilibria", "total"
Grid = Mapping[str, np.ndarray]
Ranges = Mapping[str, tuple[float, float]]
_FUNCTIONS: dict[str, Any] = {SQRT: np.sqrt, EXP: np.exp, LOG: np.log, POWER: np.power}


def _values(ratio: Ratio, grid: Grid) -> Any:
    known: dict[str, Any] = dict(grid)
    for name in ratio.generators:
        kind, inner = GENERATORS[name].kind, GENERATORS[name].arguments
        known[name] = (
            float(variable(name)) if kind == ROOT else _FUNCTIONS[kind](*(_values(e, grid) for e in inner))
        )
    above, below = (
        sum(math.prod((known[n] ** k for n, k in powers.items()), start=float(c)) for c, powers in terms)
        for terms in (ratio.terms(), ratio.denominator.terms())
    )
    return np.divide(above, below)


def _holds(condition: Condition, grid: Grid) -> np.ndarray:
    if isinstance(condition, Join):
        start = np.full((CELLS, CELLS), condition.conjunction)
        join = np.logical_and if condition.conjunction else np.logical_or
        return reduce(join, (_holds(each, grid) for each in condition.parts), start)
    assert isinstance(condition, Atom)
    value = _values(condition.polynomial, grid) + np.zeros((CELLS, CELLS))
    return (np.select([value > 0, value < 0, value == 0], [POSITIVE, NEGATIVE, NIL]) & condition.signs) > 0


@dataclass(frozen=True, eq=False)
class Map:
    """The `labels` of a grid's cells, a row for each value of the second of two `ranges`.

    `here` has the model's own values, and `best` is what the cases were ranked by, if they were.
    """

    ranges: Ranges
    labels: np.ndarray
    here: Sequence[float]
    best: str | None = None

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        columns = {name: each.ravel() for name, each in _grid(self.ranges).items()}
        return pd.DataFrame({**columns, "best case" if self.best else "regime here": self.labels.ravel()})

    def plot(self) -> Axes:
        """Draw it, and return the axes."""
        from matplotlib.colors import to_rgb
        from matplotlib.patches import Patch

        from loopcheck import style

        ax, (x, y) = style.axes(size=(7.2, 4.4)), self.ranges
        plain = {OUTSIDE: "white", NONE: "#D5D8DC", SEVERAL: style.GREY}
        names = sorted(Counter(self.labels.ravel()).most_common(), key=lambda each: each[0] in plain)
        colours, picture, keys = [c for c in style.COLOURS if c != style.GREY], np.ones((CELLS, CELLS, 3)), []
        for at, (name, _) in enumerate(names):
            pale = 0 if name in plain else (0.25, 0.65, 0)[at // len(colours) % 3]
            colour = pale + (1 - pale) * np.array(to_rgb(plain.get(name, colours[at % len(colours)])))
            picture[self.labels == name] = colour
            keys.append(Patch(facecolor=colour, edgecolor=style.GREY, label=style.label(name, 30)))
        ax.imshow(picture, origin="lower", extent=(*self.ranges[x], *self.ranges[y]), aspect="auto")
        if all(
            low <= each <= high for each, (low, high) in zip(self.here, self.ranges.values(), strict=True)
        ):
            keys += ax.plot(
                *self.here, "o", color=style.INK, mec="white", label="these values", clip_on=False
            )
        ax.set(xlabel=style.label(x), ylabel=style.label(y), xlim=self.ranges[x], ylim=self.ranges[y])
        ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1.01, 1))
        return ax


def _grid(ranges: Ranges) -> dict[str, np.ndarray]:
    centres = (low + (high - low) * (np.arange(CELLS) + 0.5) / CELLS for low, high in ranges.values())
    return dict(zip(ranges, np.meshgrid(*centres), strict=True))


def _domain(model: AgentsModel, free: Sequence[str]) -> tuple[Domain, list[Part]]:
    domain = Domain(model, taken(model, [ALL_POSITIVE])[0] if model.supposed else (), free)
    return domain, merged(domain.all_parts())


def _by_regime(model: AgentsModel, grid: Grid) -> np.ndarray:
    domain, parts = _domain(model, list(grid))
    labels, count, seen = np.full((CELLS, CELLS), NONE, object), np.zeros((CELLS, CELLS)), Counter[str]()
    for part in parts:
        labels[(labels == NONE) & _holds(part.where, grid)] = OUTSIDE
        if (own := _holds(where := part.where & domain.supposed(part), grid)).any():
            seen[name := ", ".join(domain.binding(part)) or "nothing binds"] += 1
            labels[own] = name if seen[name] == 1 else f"{name} ({seen[name]})"
            count += _holds(inside(where), grid)
    labels[count > 1] = SEVERAL
    labels[~_holds(domain.given, grid)] = OUTSIDE
    return labels


def _worth(model: AgentsModel, grid: Grid, best: str) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return a case's lowest and highest outcome over its equilibria, and where it has none at all."""
    own = model.algebra().parameters
    if best != TOTAL and best not in model.algebra().outcomes:
        return None
    domain, parts = _domain(model, [name for name in grid if name in own and not model.sets(name)])
    scalar, formula = domain.scalar, sympy.Symbol(best)
    if best not in scalar.outcomes:
        formula = sympy.Add(*map(sympy.Symbol, scalar.objectives))
    for name in scalar.minimisers:
        formula = formula.xreplace({sympy.Symbol(name): -sympy.Symbol(name)})
    low, high = np.full((2, CELLS, CELLS), np.nan)
    given = _holds(domain.given, grid)
    for part in parts:
        for case in domain.cases(formula, part, domain.decider.within(part.where)):
            if not (given & _holds(part.where, grid)).any():
                continue
            if not case.value.variables | case.where.variables <= grid.keys():
                raise UndecidedError(f"{best} is not unique in {model.name}")
            where = given & _holds(part.where & case.where & domain.supposed(part), grid)
            value = np.where(where, _values(case.value, grid), np.nan)
            low, high = np.fmin(low, value), np.fmax(high, value)
    return low, high, given & ~_holds(some(part.where for part in parts), grid)


def _by_case(model: AgentsModel, grid: Grid, best: str) -> np.ndarray:
    models = [model, *map(model.case, model.cases)]
    found = {each.name: worth for each in models if (worth := _worth(each, grid, best))}
    if len(found) < 2:
        remedy = f"Name an outcome that two cases have, or {TOTAL} for the sum of the objectives"
        raise InputError(f"there are no two cases to compare by {best}", remedy, Place(key="--best"))
    lows, highs, lacking = map(np.array, zip(*found.values(), strict=True))
    top = np.fmax.reduce(highs)
    leading, sure = (np.abs(each - top) <= 1e-9 * np.abs(top) for each in (highs, lows))
    labels = np.where(lacking.any(axis=0), NONE, OUTSIDE).astype(object)
    for winners in np.unique(leading.reshape(len(found), -1), axis=1).T:
        if winners.any():
            where = (leading == winners[:, None, None]).all(axis=0)
            labels[where] = " = ".join(name for name, wins in zip(found, winners, strict=True) if wins)
    labels[(leading & ~sure).any(axis=0)] = SEVERAL
    return labels


def read_ranges(model: AgentsModel, given: Sequence[Sequence[Any]]) -> dict[str, tuple[float, float]]:
    """Check two of (name, low, high)."""
    place, ranges = Place(key="--map"), {}
    for typed, low, high in given:
        family, at = model.data.locate(typed, model.statement.parameters, place=place)
        name = model.data.member(family, at) if len(at) == len(family.indices) else normal_name(typed)
        algebra = model.algebra()
        if name not in (free := [n for n in algebra.parameters if n not in algebra.structural]):
            raise unknown_name("parameter with one value of its own,", name, free, place)
        ranges[name] = number(low, place), number(high, place)
        if not ranges[name][0] < ranges[name][1]:
            raise InputError(f"the range of {name} is empty", "Give the lower end first", place)
    if len(ranges) != 2 or len(given) != 2:
        raise InputError("a map takes two different parameters", "Give --map NAME LOW HIGH twice", place)
    return ranges


def usual_ranges(model: AgentsModel, regimes: Regimes | None) -> dict[str, tuple[float, float]]:
    """Take the two parameters that most borders name, each from 0 to twice its value."""
    tests = [test for each in (regimes.listed if regimes else ()) for test in each.valid_if]
    counts = Counter(symbol.name for test in tests for symbol in test.free_symbols)
    point = Domain(model, ()).point
    if len(names := sorted(point, key=lambda name: -counts[name])[:2]) < 2:
        raise UndecidedError("the model has no two parameters to draw")
    return {name: (min(0, 2 * point[name]), max(0, 2 * point[name]) if point[name] else 1) for name in names}


def map_of(model: AgentsModel, ranges: Ranges, best: str | None = None) -> Map:
    """Label a grid over two parameters, with the others at their values; or raise `UndecidedError`."""
    tell("Drawing the map")
    with np.errstate(all="ignore"):
        labels = _by_case(model, _grid(ranges), best) if best else _by_regime(model, _grid(ranges))
    return Map(ranges, labels, [model.data[name] for name in ranges], best)
