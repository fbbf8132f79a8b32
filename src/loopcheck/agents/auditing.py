"""Could a printed table be an equilibrium? Each condition is tested over all that the table leaves open.

A condition is broken only if no unrounded values, and no values of what the table omits, could meet it.
While nothing is broken, what the conditions imply for the missing values is worked out and the test repeated.
Only whether an objective has a value at all is searched, and its row says so.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from functools import cached_property, reduce
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.agents.data import Data
from loopcheck.agents.deviations import PROVED, SEARCHED, judge
from loopcheck.agents.statement import Agent, Constraint, Unknown
from loopcheck.agents.system import System
from loopcheck.errors import InputError, Place
from loopcheck.inputs.formulas import split_member
from loopcheck.inputs.parameters import number
from loopcheck.inputs.tabular.tables import Column, read_table
from loopcheck.interface import BROKEN, HOLDS, UNDECIDED, audit_table
from loopcheck.solvers.solution import solve
from loopcheck.symbolic.enclosures import Changes, Enclosure, enclosed, subdivided
from loopcheck.symbolic.evaluation import Range, Ranges, aligner, finite, power, summed, times, within
from loopcheck.symbolic.indexed import Family, Indices, Sum, free, parts, rename, root, unused
from loopcheck.symbolic.quadrature import Area

if TYPE_CHECKING:
    import pandas as pd

ROUNDS, MAX_CENTRED, TRIED = 20, 200, 64
_BEST = "no other plan is better for the agent"
_DEFINED = f"the objective has a value (searched at {TRIED} points within the rounding, not proved)"
# The requirement, whose it is, the values, the misses, and what is decided.
_Rows = tuple[str, Family, Any, Any, Any]
Typed = dict[str, tuple[Any, Any]]  # by family: the values, NaN where not given, and half a unit of each
_Cell = tuple[Family, tuple[Any, ...], Any, Place]
_LABELS = ("i", "j", "k", "l")
_COLUMNS = (
    Column("variable", aliases=("name", "quantity")),
    Column("value", blank=True),
    *(Column(name, required=False) for name in _LABELS),
)


def narrowed(system: System, typed: Typed, tolerance: float) -> Knowledge:
    """Return what a table says and implies of each unknown."""
    with np.errstate(all="ignore"):
        state = Knowledge(system, typed, tolerance)
        for _ in range(ROUNDS):
            # After one contradiction, further inference would only spread the blame.
            if state.broken() or not state.infer():
                break
    return state


def audit(system: System, typed: Typed, tolerance: float = 1e-6) -> pd.DataFrame:
    """List each condition with the least violation that the table allows, and a verdict."""
    import pandas as pd

    state = narrowed(system, typed, tolerance)
    with np.errstate(all="ignore"):
        rows = [*state.conditions(), *state.formulas(), *state.moves()]
    tables = []
    for requirement, family, *columns in rows:
        shape = system.data.shape(family.indices)
        value, miss, decided = (np.broadcast_to(each, shape).ravel() for each in columns)
        verdict = np.where(miss > tolerance, BROKEN, np.where(decided, HOLDS, UNDECIDED)).tolist()
        table = audit_table(requirement, system.data.members(family), value, tolerance, miss, verdict)
        absent = np.broadcast_to(system.data.absent.get(family.name, False), shape).ravel()
        asked = isinstance(family, Unknown | Constraint) or requirement == _BEST
        tables.append(table[(asked & ~absent) | ~np.isnan(value) | (miss > tolerance)])
    return pd.concat(tables, ignore_index=True)


def _requirement(family: Family) -> str:
    if isinstance(family, Constraint):
        return "the constraint holds, and has a multiplier only if it binds"
    if not isinstance(family, Unknown):
        return "the slope that the conditions need lies on this side of the kink"
    if family.price:
        return "the trade breaks even at the margin, or rests on a bound"
    if family.owners:
        return f"{family.owners[0].agent} gains nothing at the margin"
    return "its condition is 0, or presses it on a bound"


class Knowledge:
    """What is known of each unknown: a range for every member."""

    def __init__(self, system: System, typed: Typed, tolerance: float) -> None:
        self.system, self.tolerance, self.rows = system, tolerance, system.conditions.formulas
        self.lower, self.upper = system.unpack(system.problem.lower), system.unpack(system.problem.upper)
        self.values = {name: np.full(shape, np.nan) for name, shape in system.shapes.items()}
        self.known: dict[str, Range] = {
            name: (self.lower[name].copy(), self.upper[name].copy()) for name in self.values
        }
        for name, (values, half) in typed.items():
            self.values[name], (lower, upper) = values, self.known.get(name, (-np.inf, np.inf))
            low, high = within((values - half, values + half), (lower, upper))
            missing = np.isnan(values)
            self.known[name] = np.where(missing, lower, low), np.where(missing, upper, high)
        self.ranges = Ranges(system.base, self.known)
        self._centred: dict[tuple[sympy.Expr, Indices], Range] = {}

    def units(self, name: str) -> tuple[float, float]:
        """Return the typical size of a value and of its condition, in which the tolerance is measured."""
        if name in self.rows or not self.system.units:
            return self.system.units.get(name, (1.0, 1.0))
        size = float(np.abs(finite(self.values[name])).max()) or 1.0
        return size, size

    def condition(self, name: str) -> Range:
        return self._range(self.rows[name], self.system.families[name].indices)

    def _range(self, formula: sympy.Expr, axes: Indices) -> Range:
        """Return bounds that hold over all that is known. A mean needs closer ones than plain intervals."""
        wide = self.ranges.of(formula, axes)
        if self._changes is None:
            return wide
        if (key := (formula, axes)) not in self._centred:
            self._centred[key] = enclosed(formula, axes, self._boxes, self._changes)
        return within(wide, self._centred[key])

    @cached_property
    def _boxes(self) -> list[Enclosure]:
        known = {name: self.known[name] for name in self.rows}
        return subdivided(self.system.base, known, {name: self.units(name)[0] for name in known})

    @cached_property
    def _changes(self) -> Changes | None:
        """The slopes for the mean value form, if this is a small model with chance or quadrature."""
        system, statement = self.system, self.system.statement
        stated = (formula for each in statement.families.values() for formula in each.formulas)
        if system.size > MAX_CENTRED or not (statement.random or any(each.has(Area) for each in stated)):
            return None
        return Changes(system.conditions.definitions, self.rows)

    def _ends(self) -> list[np.ndarray]:
        return [self.system.pack({name: self.known[name][end] for name in self.rows}) for end in (0, 1)]

    def miss(self, name: str) -> np.ndarray:
        """The residual rises with an unknown and with its condition, so its range comes from their ends."""
        of_x, of_f = self.units(name)
        if name not in self.rows:
            (least, most), (low, high) = self.formula(name), self.known[name]
            return np.where(self._used(name), np.maximum(np.maximum(low - most, least - high), 0) / of_x, 0)
        least, most = (
            np.fmin(np.fmax(f / of_f, (x - self.upper[name]) / of_x), (x - self.lower[name]) / of_x)
            for x, f in zip(self.known[name], self.condition(name), strict=True)
        )
        return np.maximum(np.maximum(least, -most), 0)

    def formula(self, name: str) -> Range:
        definition = self.system.conditions.definitions[name]
        return self._range(definition.formula, definition.indices)

    def _used(self, name: str) -> np.ndarray:
        """A trade's price is pinned down only if something flows."""
        for trade in self.system.statement.unknowns.values():
            if trade.price and trade.price.name == name:
                flows = (
                    self.known[trade.name][0]
                    > self.lower[trade.name] + self.tolerance * self.units(trade.name)[0]
                )
                return aligner(trade.indices, trade.price.indices)(flows)
        return np.array(True)

    def broken(self) -> bool:
        return any((self.miss(name) > self.tolerance).any() for name in self.known)

    def infer(self) -> bool:
        """Narrow the missing values by each condition, and tell whether any changed."""
        before = {name: [end.copy() for end in ends] for name, ends in self.known.items()}
        for name in sorted(self.known, key=lambda name: name not in self.system.derivation.kinks):
            low, high = self.known[name]
            slack, gap = (0.99 * self.tolerance * unit for unit in self.units(name))
            self.ranges = Ranges(self.system.base, self.known)
            if name not in self.rows:
                definition, used = self.system.conditions.definitions[name], self._used(name)
                wanted = np.where(used, low - slack, -np.inf), np.where(used, high + slack, np.inf)
                self.narrow(definition.formula, definition.indices, wanted)
                continue
            family, lower, upper = self.system.families[name], self.lower[name], self.upper[name]
            least, most = self.ranges.of(self.rows[name], family.indices)
            floor = np.where((most < -gap) & (upper < np.inf), upper - slack, -np.inf)
            self.narrow(
                family.symbol,
                family.indices,
                (floor, np.where((least > gap) & (lower > -np.inf), lower + slack, np.inf)),
            )
            floor = np.where((high < upper - slack) | (upper == np.inf), -gap, -np.inf)
            self.narrow(
                self.rows[name],
                family.indices,
                (floor, np.where((low > lower + slack) | (lower == -np.inf), gap, np.inf)),
            )
        self.ranges = Ranges(self.system.base, self.known)
        self._centred.clear()
        vars(self).pop("_boxes", None)
        return any(
            (np.abs(new - old) > 0.99 * self.tolerance * self.units(name)[0]).any()
            for name, ends in self.known.items()
            for new, old in zip(ends, before[name], strict=True)
        )

    def narrow(self, part: sympy.Expr, axes: Indices, wanted: Range) -> None:
        """Narrow the missing values in a formula that must lie in the range `wanted`."""
        if not self.system.conditions.program.varies(part):
            return
        if part.is_Symbol:
            name, indices = parts(part)
            if name not in self.rows:
                self.narrow(self.system.conditions.definitions[name].at(indices), axes, wanted)
            elif np.isnan(self.values[name]).any():
                self._tighten(name, indices, axes, wanted)
        elif isinstance(part, Sum):
            index = unused(part.index, axes)
            body = rename(part.body, {part.index: index})
            inside = (*axes, index)
            count = self.system.data.sizes[root(index)]
            if free(part) >= set(axes):  # else the arrays would be larger than any that the model makes
                rest = [
                    _others(end, sign, count)
                    for end, sign in zip(self.ranges.of(body, inside), (-1, 1), strict=True)
                ]
                self.narrow(body, inside, (wanted[0][..., None] - rest[1], wanted[1][..., None] - rest[0]))
        elif part.is_Add or part.is_Mul:
            inner = [self.ranges.of(each, axes) for each in part.args]
            for n, each in enumerate(part.args):
                others = inner[:n] + inner[n + 1 :]
                if part.is_Add:
                    self.narrow(
                        each,
                        axes,
                        (wanted[0] - sum(r[1] for r in others), wanted[1] - sum(r[0] for r in others)),
                    )
                else:
                    factor = reduce(times, others)
                    low, high = times(wanted, power(factor, np.float64(-1)))
                    apart = (factor[0] > 0) | (factor[1] < 0)
                    self.narrow(each, axes, (np.where(apart, low, -np.inf), np.where(apart, high, np.inf)))

    def _tighten(self, name: str, indices: Indices, axes: Indices, wanted: Range) -> None:
        places = aligner(indices, axes)(np.arange(self.values[name].size).reshape(self.values[name].shape))
        places, *ends = (each.ravel() for each in np.broadcast_arrays(places, *wanted))
        tight = np.full(self.values[name].size, -np.inf), np.full(self.values[name].size, np.inf)
        np.fmax.at(tight[0], places, ends[0])
        np.fmin.at(tight[1], places, ends[1])
        new = within(self.known[name], tuple(each.reshape(self.values[name].shape) for each in tight))  # type: ignore[arg-type]
        for old, end in zip(self.known[name], new, strict=True):
            np.copyto(old, end, where=np.isnan(self.values[name]))

    def point(self) -> np.ndarray:
        """The typed values, and the middle of each range that has become narrow; else NaN."""
        found = {}
        for name in self.rows:
            low, high = self.known[name]
            narrow = high - low <= 0.1 * np.abs(low + high) + 100 * self.tolerance * self.units(name)[0]
            found[name] = np.where(
                np.isfinite(high - low) & (narrow | ~np.isnan(self.values[name])), (low + high) / 2, np.nan
            )
            if name in self.system.derivation.kinks:
                found[name] = (low + high) / 2
        return self.system.pack(found)

    def conditions(self) -> Iterator[_Rows]:
        values = self.system.values(self.point())
        for name, family in self.system.families.items():
            decided = np.isfinite(values.array(self.rows[name], family.indices) + values[name])
            decided = decided & np.logical_or(*map(np.isfinite, self.condition(name)))
            yield _requirement(family), family, self.values[name], self.miss(name), decided

    def formulas(self) -> Iterator[_Rows]:
        values, statement = self.system.values(self.point()), self.system.statement
        for name in (name for name in self.known if name not in self.rows):
            words = (
                "the price of a trade in use is its seller's marginal cost"
                if name in statement.prices
                else "the value is what its formula gives"
            )
            decided = np.isfinite(values[name]) & self._used(name)
            decided = decided & np.logical_or(*map(np.isfinite, self.formula(name)))
            yield words, statement.families[name], self.values[name], self.miss(name), decided

    def moves(self) -> Iterator[_Rows]:
        """Judge the exact solution that the table is a rounding of, if there is one."""
        system, x, judgement = self.system, self.point(), None
        if not self.broken() and np.isfinite(x).any():
            start = np.where(np.isnan(x), system.problem.start, x)
            found = solve(system.problem, start=start, tolerance=self.tolerance, max_iterations=30)
            low, high = self._ends()
            room = high - low + 100 * self.tolerance * system.problem.units.variables
            chosen = system.pack(
                {n: isinstance(f, Unknown) and bool(f.owners) for n, f in system.families.items()}, bool
            )
            if (
                found.converged
                and not (np.isnan(x) & chosen).any()
                and ((low - room <= found.x) & (found.x <= high + room)).all()
            ):
                judgement = judge(system, found.point)
        for name, agent in system.statement.agents.items():
            miss: Any = 0.0
            if judgement:
                beaten = ~np.isin(judgement.verdicts[name], (PROVED, SEARCHED))
                miss = beaten * np.maximum(judgement.gains[name], 2 * self.tolerance)
            elif np.isfinite(x).all() and (undefined := self._undefined(agent)).any():
                yield _DEFINED, agent, np.nan, 1.0 * undefined, False
            yield _BEST, agent, np.nan, miss, judgement is not None

    def _undefined(self, agent: Agent) -> np.ndarray:
        """Mark the objectives that have no value at the table, nor at any point tried within its rounding."""
        (low, high), random, found = self._ends(), np.random.default_rng(0), np.array(True)
        for share in itertools.chain((0.5, 0, 1), (random.uniform(size=low.size) for _ in range(TRIED - 3))):
            values = self.system.values(low + share * (high - low))
            if not (found := found & np.isnan(values.full(agent.formula, agent.indices))).any():
                break
        return found


def _others(end: np.ndarray, sign: int, count: int) -> np.ndarray:
    """Return, for each term along the last axis, the sum of the others, which may be infinite with `sign`."""
    endless = 1.0 * np.isinf(end)
    rest = [summed(each, end.ndim, count)[..., None] - each for each in (finite(end), endless)]
    return np.where(rest[1] > 0, sign * np.inf, rest[0])


def read_typed(
    data: Data, table: str | PathLike[str] | Mapping[str, np.ndarray], digits: int | None = None
) -> Typed:
    """Read a file with the columns ``variable`` and ``value``, or a mapping of names to values or arrays."""
    families = data.statement.outcomes
    entries = (
        _from_mapping(data, families, table)
        if isinstance(table, Mapping)
        else _from_file(data, families, table)
    )
    found: Typed = {}
    for family, at, typed, place in entries:
        if typed is None or str(typed).strip().casefold() in ("", "nan", "-", "–", "—"):
            continue
        if family.name not in found:
            found[family.name] = (
                np.full(data.shape(family.indices), np.nan),
                np.full(data.shape(family.indices), np.nan),
            )
        values, places = found[family.name]
        if not np.isnan(values[at]).all():
            raise InputError(f"{family.name} is given twice for the same members", "Keep one value", place)
        values[at], places[at] = number(typed, place), _decimals(typed) if digits is None else digits
    if not found:
        raise InputError(
            "the table has no values",
            "Give at least one",
            None if isinstance(table, Mapping) else Place(table),
        )
    # A bare 0 or 1 among decimals is as precise as they are.
    whole = min((places[places > 0].min() for _, places in found.values() if (places > 0).any()), default=0)
    return {
        name: (values, 0.5 * 10.0 ** -np.where((places == 0) & np.isin(values, (0, 1)), whole, places))
        for name, (values, places) in found.items()
    }


def _decimals(typed: np.ndarray) -> int:
    text = typed if isinstance(typed, str) else repr(float(typed)).removesuffix(".0")
    try:
        return -int(Decimal(text.strip().replace(",", ".").replace("−", "-")).as_tuple().exponent)
    except InvalidOperation:  # a fraction is exact
        return 15


def _from_mapping(
    data: Data, families: Mapping[str, Family], table: Mapping[str, np.ndarray]
) -> Iterator[_Cell]:
    for key, given in table.items():
        place, cells = Place(key=key), np.array(given, dtype=object)
        family, at = data.locate(key, families, "name", place)
        if cells.shape not in ((), shape := () if at else data.shape(family.indices)):
            raise InputError(
                f"{key} has shape {cells.shape}", f"Give one value for all, or shape {shape}", place
            )
        for member in np.ndindex(cells.shape):
            yield family, at or member, cells[member], place


def _from_file(data: Data, families: Mapping[str, Family], path: str | PathLike[str]) -> Iterator[_Cell]:
    table = read_table(path, _COLUMNS, data.reader.encoding)
    for index, row in table.frame.iterrows():
        name, place = row["variable"], table.place(index, "variable")
        if labels := ",".join(row[column] for column in _LABELS).rstrip(","):
            if split_member(name)[1]:
                raise InputError(f"the member of {name} is named twice", "Leave i and j blank", place)
            name = f"{name}[{labels}]"
        yield *data.locate(name, families, "name", place), row["value"], table.place(index, "value")
