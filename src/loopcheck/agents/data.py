"""A statement with numbers: the size of each set, each parameter's array, and the names of members.

A parameter is given as a number, a list, a table, a file or a formula, and single members may be changed.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from loopcheck.agents.reading import Scope
from loopcheck.agents.statement import Premise, Statement, Unknown, in_order
from loopcheck.errors import InputError, Place, unknown_name
from loopcheck.inputs.formulas import split_member
from loopcheck.inputs.parameters import normal_name, number
from loopcheck.solvers.local import STEP
from loopcheck.symbolic.evaluation import Program, Ranges, Values
from loopcheck.symbolic.functions import If, live
from loopcheck.symbolic.indexed import Family, Indices, Sum, free, names, pieces, remembered, rename, root

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")
MAX_UNKNOWNS = 3_000_000
MAX_CELLS = 30_000_000  # in any one array, such as the terms of a sum
_USUAL = (sympy.S.Zero, sympy.oo, sympy.S.One)
_COMPARE = dict(zip(("<", "<=", "=", "!=", ">=", ">"), ["lt", "le", "eq", "ne", "ge", "gt"], strict=True))


@dataclass(frozen=True, eq=False)
class Source:
    """A parameter as given: an array or a formula for all members, and `cells` for single ones."""

    whole: Any
    place: Place
    cells: Mapping[tuple[int, ...], Any] = field(default_factory=dict)
    file: Path | None = None

    @cached_property
    def formulas(self) -> dict[tuple[int, ...] | None, sympy.Expr]:
        """Its formulas of other parameters, by member; under None for the whole."""
        given: dict[Any, Any] = {None: self.whole, **self.cells}
        return {at: each for at, each in given.items() if isinstance(each, sympy.Expr)}

    @property
    def uses(self) -> frozenset[str]:
        """The parameters that it follows."""
        return frozenset().union(*map(names, self.formulas.values()))


@dataclass(frozen=True)
class Reader:
    """Reads the values of a statement's parameters. Files are found from `folder`."""

    statement: Statement
    folder: Path
    encoding: str
    program: Program = field(default_factory=lambda: Program({}, ()))

    def source(self, family: Family, given: object, place: Place) -> Source:
        """Read a whole parameter."""
        if isinstance(given, str | Path) and str(given).strip().casefold().endswith(_TABLES):
            from loopcheck.inputs.tabular.tables import read_array

            path = self.folder / str(given).strip().replace("\\", "/")
            if not path.is_file():
                raise InputError(f"there is no file {path}", "Paths start at the model file's folder", place)
            return Source(read_array(path, self.encoding).astype(float), place, file=path)
        if hasattr(given, "__array__"):
            array = np.asarray(given)
            if array.dtype.kind in "iuf" and np.isfinite(array).all():
                return Source(array.astype(float), place)
            given = array.tolist()
        if isinstance(given, Mapping):
            raise InputError("these are keys, not values", "Write a list, in the order of the labels", place)
        if not isinstance(given, list | tuple):
            return Source(self._single(given, family.indices, place), place)
        return self._listed(given, place)

    def with_member(self, source: Source, at: tuple[int, ...], given: object, place: Place) -> Source:
        """Return a parameter with one member changed."""
        return replace(source, cells={**source.cells, at: self._single(given, (), place)}, place=place)

    def _single(self, given: Any, indices: tuple[str, ...], place: Place) -> Any:
        if not isinstance(given, str):
            return np.float64(number(given, place))
        formula = Scope(self.statement, self.statement.families).formula(given, indices, place, fixed=True)
        return formula if formula.free_symbols else np.float64(formula)

    def _listed(self, given: Any, place: Place) -> Source:
        shape, level = [], [given]
        while any(isinstance(each, list | tuple | np.ndarray) for each in level):
            lengths = [len(each) if isinstance(each, list | tuple | np.ndarray) else -1 for each in level]
            for row, length in enumerate(lengths):
                if length != lengths[0]:
                    cause = f"row {row + 1} is not a list as long as the first"
                    raise InputError(cause, "Give every row the same number of values", place)
            shape.append(lengths[0])
            level = [each for row in level for each in row]
        entries = dict(
            zip(np.ndindex(*shape), (self._single(each, (), place) for each in level), strict=True)
        )
        cells = {at: each for at, each in entries.items() if isinstance(each, sympy.Expr)}
        numbers = [0.0 if at in cells else each for at, each in entries.items()]
        return Source(np.reshape(numbers, shape), place, cells)


def shaped(family: Family, source: Source, shape: tuple[int, ...], statement: Statement) -> Any:
    """Return given numbers with an axis for each index, if they fit."""
    array = source.whole
    if array.ndim == 0 or array.shape == shape:
        return array if array.ndim else array.reshape((1,) * len(shape))
    spare = source.file is not None or len(shape) > array.ndim  # a file is always a table
    fits = [n for n in array.shape if n != 1] == [n for n in shape if n != 1] and spare and not source.cells
    long = source.file is not None and len(shape) > 2 and array.shape == (np.prod(shape[:-1]), shape[-1])
    if fits or long:
        return array.reshape(shape)
    sets = [statement.spelt(index) for index in family.indices]
    remedy = f"Give one number, or one for each {' and '.join(sets)}"
    if not sets:
        remedy = f"Give one number, or add the indices to its name, as in {family.name}[i]"
    elif len(sets) == 2:
        remedy = "Swap its rows and columns:" if array.shape == shape[::-1] else "Give one number, or"
        remedy += f" a row for each {sets[0]} and a column for each {sets[1]}"
    has, needs = (" x ".join(map(str, each)) or "1" for each in (array.shape, shape))
    cause = f"{family.name} has the wrong shape: {has} values where it needs {needs}"
    raise InputError(cause, remedy, source.place)


@remembered
def spans(formula: sympy.Expr) -> frozenset[frozenset[str]]:
    """Return the indices of each array that working out a formula makes."""
    sums = [part for part in pieces(formula) if isinstance(part, Sum)]
    return frozenset([free(formula), *(free(part.body) for part in sums)])


class Data(Mapping[str, Any]):
    """The present value of each parameter: a number, or an array if its members were given one by one.

    A member, ``c[north]``, can be looked up too. It never changes.
    """

    def __init__(self, reader: Reader, sources: Mapping[str, Source], nudge: str | None = None) -> None:
        self.reader, self.statement, self.sources = reader, reader.statement, sources
        self.sizes: dict[str, int] = {}
        self.arrays: dict[str, Any] = {}
        self.constants = Values(reader.program, self.sizes, {})
        uses = {name: source.uses for name, source in sources.items() if source.formulas}
        order = [name for name in sources if name not in uses]
        order += in_order(uses, {name: sources[name].place for name in uses})
        self._count(order)
        self._refuse_large()
        for name in order:
            self._work_out(name, nudge)

    def __reduce__(self) -> tuple[Any, ...]:
        return Data, (self.reader, self.sources)

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __getitem__(self, key: str) -> Any:
        try:
            family, at = self.locate(key, self.statement.parameters)
        except InputError:
            raise KeyError(key) from None
        array, source = self.arrays[family.name], self.sources[family.name]
        whole = np.broadcast_to(array, self.shape(family.indices))
        if at:
            return float(whole[at])
        return array.item() if array.size == 1 and not np.ndim(source.whole) else whole

    def changed(self, changes: Mapping[str, Any]) -> Data:
        """Return the data with some parameters, or some of their members, changed."""
        sources, parameters = dict(self.sources), self.statement.parameters
        members = {key: given for key, given in changes.items() if split_member(normal_name(str(key)))[1]}
        for key in [key for key in changes if key not in members]:
            family, _ = self.locate(str(key), parameters)
            sources[family.name] = self.reader.source(family, changes[key], Place(key=key))
        counted = Data(self.reader, sources) if len(members) < len(changes) else self
        for key, given in members.items():
            family, at = counted.locate(key, parameters)
            sources[family.name] = self.reader.with_member(sources[family.name], at, given, Place(key=key))
        return Data(self.reader, sources) if members else counted

    def _count(self, order: Sequence[str]) -> None:
        statement = self.statement
        for name, given in sorted(statement.sets.items(), key=lambda pair: isinstance(pair[1], str)):
            count, place = len(given) if isinstance(given, tuple) else given, statement.places[name]
            if isinstance(count, str):
                if count not in self.sources:
                    raise unknown_name("parameter", count, self.sources, place)
                needed = {count}
                for each in reversed(order):
                    needed |= self.sources[each].uses if each in needed else set()
                for each in (each for each in order if each in needed):
                    formulas = self.sources[each].formulas.values()
                    if statement.parameters[each].indices or any(f.has(Sum) for f in formulas):
                        raise InputError(f"the count of {name} depends on a set", "Use one number", place)
                    self._work_out(each, None)
                count, place = float(self.arrays[count]), self.sources[count].place  # type: ignore[assignment]
            if not 1 <= float(count) <= MAX_UNKNOWNS or float(count) % 1:
                remedy = f"Give a whole number from 1 to the limit of {MAX_UNKNOWNS:,}"
                raise InputError(f"the set {name} would have {count:,} members", remedy, place)
            self.sizes[name] = int(count)
        for (name, position), place in statement.labelled.items():
            if position > self.sizes[name]:
                raise InputError(f"{name} has no member {position}", f"Count up to {self.sizes[name]}", place)

    def _refuse_large(self) -> None:
        statement = self.statement
        unknowns = [*statement.unknowns.values(), *statement.constraints.values()]
        if (count := sum(self.count(each.indices) for each in unknowns)) > MAX_UNKNOWNS:
            cause = f"this model has {count:,} unknowns, and the limit is {MAX_UNKNOWNS:,}"
            largest = max(unknowns, key=lambda each: self.count(each.indices))
            raise InputError(cause, "Merge some members; those left out by 'where' count too", largest.place)
        self.allow("stated", ((f.indices, f.formulas, f.place) for f in statement.families.values()))
        if given := [
            ((), list(each.formulas.values()), each.place) for each in self.sources.values() if each.formulas
        ]:
            self.allow(tuple(formula for _, formulas, _ in given for formula in formulas), given)

    def allow(self, what: Hashable, arrays: Iterable[tuple[Indices, list[sympy.Expr], Place]]) -> None:
        """Refuse a family or a formula that is past the limit. `what` is tested once for each size."""
        if (key := (what, *self.sizes.items())) in self.statement.allowed:
            return
        for own, formulas, place in arrays:
            for indices in (own, *(each for formula in formulas for each in spans(formula))):
                if (count := self.count(indices)) > MAX_CELLS:
                    sets = " x ".join(sorted(map(root, indices)))
                    cause = f"this takes {count:,} numbers at once ({sets}), and the limit is {MAX_CELLS:,}"
                    raise InputError(cause, "Merge some members, or move factors out of a sum", place)
        self.statement.allowed.add(key)

    def _work_out(self, name: str, nudge: str | None) -> None:
        family, source = self.statement.parameters[name], self.sources[name]
        shape = self.shape(family.indices)
        if isinstance(source.whole, sympy.Expr):
            array = self._constant(source.whole, family.indices)
        else:
            array = shaped(family, source, shape, self.statement)
        cells = {
            at: self._constant(each, ()) if isinstance(each, sympy.Expr) else each
            for at, each in source.cells.items()
            if all(map(operator.lt, at, shape))
        }
        if cells:
            array = np.broadcast_to(array, shape).astype(np.result_type(array, *cells.values()))
            for at, value in cells.items():
                array[at] = value
        if source.formulas:
            self.require(np.isfinite(array), family, "{} is undefined", "Check the numbers that it uses")
        if nudge and split_member(nudge)[0] == name:
            array = array + np.zeros(shape, complex).reshape(shape or 1)
            array[self.locate(nudge, self.statement.parameters)[1]] += STEP * 1j
        self.arrays[name] = self.constants.fixed[name] = array[()] if shape else array.flat[0]

    def _constant(self, formula: sympy.Expr, indices: Indices) -> Any:
        with np.errstate(all="ignore"):
            return self.constants.array(formula, indices)

    def require(self, good: np.ndarray, family: Family, cause: str, remedy: str) -> None:
        """Raise an error that names the first member of a family at which `good` is false."""
        if not good.all():
            at = np.unravel_index(np.argmin(good), np.shape(good))
            raise InputError(cause.format(self.member(family, at)), remedy, family.place)

    def shape(self, indices: Iterable[str]) -> tuple[int, ...]:
        """Return the number of members along each index."""
        return tuple([self.sizes[root(index)] for index in indices])

    def count(self, indices: Iterable[str]) -> int:
        """Return the number of members over some indices."""
        return math.prod(self.shape(indices))

    @property
    def size(self) -> int:
        """The number of choices, trades and variables."""
        return sum(self.count(each.indices) for each in self.statement.unknowns.values())

    def labels(self, index: str) -> Sequence[str | int]:
        """Return the labels over which an index runs."""
        given = self.statement.sets[root(index)]
        return given if isinstance(given, tuple) else range(1, self.sizes[root(index)] + 1)

    def member(self, family: Family, at: Iterable[Any]) -> str:
        """Return a name such as ``q[north,2]``, from positions counted from 0."""
        inside = ",".join(str(self.labels(i)[n]) for i, n in zip(family.indices, at, strict=True))
        return f"{family.name}[{inside}]" if inside else family.name

    def members(self, family: Family) -> list[str]:
        """Return the names of all members, the last index running fastest."""
        every = itertools.product(*(map(str, self.labels(index)) for index in family.indices))
        return [f"{family.name}[{','.join(labels)}]" if labels else family.name for labels in every]

    def locate(
        self, key: str, families: Mapping[str, Family], what: str = "parameter", place: Place | None = None
    ) -> tuple[Family, tuple[int, ...]]:
        """Return the family of a name such as ``c[north]``, and the member's positions if it has any."""
        name, labels = split_member(normal_name(str(key)))
        if name not in families:
            raise unknown_name(what, name, families, place)
        family, at = families[name], []
        if labels and len(labels) != len(family.indices):
            example = self.member(family, [0] * len(family.indices))
            raise InputError(f"{key} has the wrong number of labels", f"Write one like {example}", place)
        for label, index in zip(labels, family.indices, strict=False):
            known = self.labels(index)
            counted = isinstance(known, range) and label.isascii() and label.isdigit() and len(label) < 19
            if (wanted := int(label) if counted else label) not in known:
                raise unknown_name(f"label of {root(index)}", label, map(str, known[:1000]), place)
            at.append(known.index(wanted))
        return family, tuple(at)

    @cached_property
    def absent(self) -> dict[str, Any]:
        """For each unknown that has some, the members that ``where`` leaves out."""
        found = {}
        for name, each in self.statement.unknowns.items():
            tests = [
                getattr(operator, _COMPARE[sign])(
                    *(self.constants.full(f, each.indices).real for f in (a, b))
                )
                for a, sign, b in each.where
            ]
            if tests and not (kept := reduce(operator.and_, tests)).all():
                found[name] = ~kept
        return found

    def limits(self, unknown: Unknown) -> list[Any]:
        """Return an unknown's lower bounds, upper bounds and starts; all are 0 for absent members."""
        if not unknown.where and (unknown.lower, unknown.upper, unknown.start) == _USUAL:
            return [0.0, np.inf, 1.0]
        with np.errstate(all="ignore"):
            found = [
                self.constants.array(f, unknown.indices)
                for f in (unknown.lower, unknown.upper, unknown.start)
            ]
        if unknown.name in self.absent:
            found = [np.where(self.absent[unknown.name], 0, each) for each in found]
        lower, upper, start = (each.real for each in found)
        remedy = "Correct a bound; the lower one is 0 unless given"
        room = (lower <= upper) & (lower < np.inf) & (upper > -np.inf)
        self.require(room, unknown, "no value of {} lies between its lower and its upper bound", remedy)
        self.require(np.isfinite(start), unknown, "the start of {} is undefined", "Check its formula")
        return found

    @cached_property
    def stages(self) -> dict[str, Any]:
        """The stage of each member of each choice and trade."""
        found = {}
        for name, each in self.statement.unknowns.items():
            if each.stage is None:
                continue
            stage = found[name] = self.constants.full(each.stage, each.indices)
            self.require(stage % 1 == 0, each, "the stage of {} is not a whole number", "Count 1, 2, 3")
            for agent, indices in each.owners[1:]:
                buyer = self.statement.agents[agent]
                theirs = rename(buyer.stage, dict(zip(buyer.indices, indices, strict=True)))
                alike = (self.constants.full(theirs, each.indices) == stage) | self.absent.get(name, False)
                remedy = "Let the leader choose the price and the follower the quantity"
                self.require(alike, each, "the trade {} joins agents of different stages", remedy)
        return found

    @cached_property
    def staged(self) -> bool:
        """Whether it is solved stage by stage: as some choices come before others, or as a formula jumps."""
        for premise in self.statement.premises:
            self._require_premise(premise)
        ends = {end(stage) for stage in self.stages.values() for end in (np.min, np.max)}
        return len(ends) > 1 or self.jump is not None

    @cached_property
    def _ranges(self) -> Ranges:
        """What formulas can come to, with each unknown within its bounds."""
        statement = self.statement
        box = dict.fromkeys([*statement.prices, *statement.constraints], (-np.inf, np.inf))
        box |= {name: tuple(self.limits(each)[:2]) for name, each in statement.unknowns.items()}
        known = {}
        for name, (low, high) in box.items():
            shape = self.shape(statement.families[name].indices)
            known[name] = np.broadcast_to(low, shape), np.broadcast_to(high, shape)
        return Ranges(Values(statement.program, self.sizes, dict(self.arrays)), known)

    def _require_premise(self, premise: Premise) -> None:
        axes = tuple(sorted(free(premise.gap)))
        with np.errstate(all="ignore"):
            low, high = self._ranges.of(premise.gap, axes)
        holds = {">": low > 0, ">=": low >= -1e-12, "=": np.maximum(-low, high) <= 1e-12}[premise.relation]
        if not holds.all():
            raise InputError(premise.cause, premise.remedy, premise.place)

    @cached_property
    def jump(self) -> Family | None:
        """A family whose formula may jump as an unknown changes, at these values of the parameters."""
        varies = self.statement.program.varies

        def sides(gap: sympy.Expr) -> tuple[bool, bool]:
            if varies(gap):
                return True, True
            above = self._ranges.values.full(If(gap, 1, 0), tuple(sorted(free(gap)))) > 0
            return bool(above.any()), not above.all()

        for family in self.statement.may_jump:
            counted = (part for formula in family.formulas for part in live(formula, sides))
            if any(map(self.statement.jumps_at, counted)):
                return family
        return None
