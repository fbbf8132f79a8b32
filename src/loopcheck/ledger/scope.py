"""A paper's models at the points that its claims ask for, and what the names in a check stand for."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import sympy

from loopcheck.errors import InputError, LoopcheckError, Place, SolveError, unknown_name
from loopcheck.interface import (
    HasClosedForm,
    HasMembers,
    HasWarnings,
    KnowsError,
    KnowsUniqueness,
    Model,
    Result,
    SolvesMany,
    outcomes_at,
)
from loopcheck.ledger.ranges import Point, Space, command_line, option_words, point_text
from loopcheck.outputs.formats import is_number
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.compiling import compiled
from loopcheck.symbolic.models import Algebra, HasAlgebra, Identities

T = TypeVar("T")
ROUGH = 1e-3  # a share of a value that is far more than any solver's error
UNSTATED = 1e-8  # the error, as a share of the value, of a method that does not estimate its own
CHECKED = "Checked for "
MAX_ASKED = 17  # sampled points at which uniqueness is asked


def stem_of(name: str) -> str:
    """Return the family of a member such as ``c[north]``."""
    return name.partition("[")[0]


@cache
def _function(formula: sympy.Expr) -> tuple[list[sympy.Symbol], Callable[..., Any]]:
    symbols = sorted(formula.free_symbols, key=str)
    return symbols, compiled(symbols, formula)


def evaluate(formula: sympy.Expr, value: Callable[[str], Any]) -> float:
    """Evaluate a formula from the value of each name. It is NaN where it is undefined."""
    symbols, function = _function(formula)
    with np.errstate(all="ignore"):
        found = float(function(*(np.float64(value(each.name)) for each in symbols)))
    return found if math.isfinite(found) else math.nan


def _key(changes: Point) -> tuple[Any, ...]:
    return tuple(sorted((name, float(v) if is_number(v) else repr(v)) for name, v in changes.items()))


def _algebra(model: Model) -> Algebra | None:
    if isinstance(model, HasAlgebra):
        return model.algebra()
    if isinstance(model, HasClosedForm) and (found := model.closed_form()) and found.valid_if == ():
        used = names_in(*found.formulas.values())
        own = {
            name: float(each) for name, each in model.parameters.items() if name in used and is_number(each)
        }
        return Identities(found.formulas, own)
    return None


@dataclass(frozen=True, eq=False)
class Solver:
    """One model, and what it has given under each set of changes. A failure is kept too."""

    model: Model
    _kept: dict[tuple[str, Any], Any] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> Mapping[str, Any]:
        return self.model.parameters

    def takes(self, name: str) -> bool:
        """Say whether `name` is a parameter, or a member of one."""
        return name in self.parameters or stem_of(name) in self.parameters

    def once(self, key: tuple[str, Any], make: Callable[[], T]) -> T:
        """Return what `make` gives, which is worked out only the first time."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def _at(self, what: str, point: Point, make: Callable[[Model], T]) -> T:
        """Return what is made of the model with the values of a point that it takes."""
        changes = {name: value for name, value in point.items() if self.takes(name)}
        return self.once((what, _key(changes)), lambda: make(self.model.with_parameters(changes)))

    def parameters_at(self, point: Point) -> Mapping[str, Any]:
        return self._at("parameters", point, lambda model: model.parameters)

    @cached_property
    def following(self) -> list[str]:
        """The parameters of one number that move with another. This needs no algebra."""
        numbers, found = {name: v for name, v in self.parameters.items() if is_number(v)}, set[str]()
        for name, value in self.parameters.items() if numbers else ():
            is_numeric = name in numbers or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
            for moved in (0.99 * value + 0.001, value + 1) if is_numeric else ():  # a count moves by 1
                with suppress(LoopcheckError):
                    there = self.model.with_parameters({name: moved}).parameters
                    found.update(n for n in numbers if n != name and there.get(n) != numbers[n])
                    break
        return [name for name in numbers if name in found]

    def _recall(self, what: str, changes: Point) -> Any:
        found = self._kept.get((what, _key(changes)))
        if isinstance(found, SolveError):
            where = f" at {point_text(changes)}" if changes else ""
            raise SolveError(f"no solution was found{where}: {found}")
        if isinstance(found, LoopcheckError):
            raise found
        return found

    def result(self, changes: Point) -> Result:
        """Solve in full, or raise `SolveError`."""
        self._recall("outcomes", changes)
        if (key := ("result", _key(changes))) not in self._kept:
            try:
                result = self.model.with_parameters(changes).solve()
                unproved = not result.failure and result.outcomes.get("optimal") is False
                failure = "the best plan found was not proved optimal" if unproved else result.failure
                self._kept[key] = SolveError(failure) if failure else result
            except SolveError as error:
                self._kept[key] = error
        return self._recall("result", changes)

    @property
    def is_identity(self) -> bool:
        """Whether its formulas hold for all values, as a game's do."""
        return not isinstance(self.model, HasAlgebra)

    def unsolved(self, points: Iterable[Point]) -> list[Point]:
        """Return the points that are new. One that is known to fail raises, before any time is spent."""
        kept = ("outcomes", "result")
        return [each for each in points if all(self._recall(what, each) is None for what in kept)]

    def prepare(self, points: Iterable[Point], *, sampled: bool = False) -> None:
        """Solve these points together, where that saves work, up to the first that fails.

        It saves none if each point will be asked whether its answer is unique, as all but `sampled` ones are.
        """
        new = {_key(each): each for each in self.unsolved(points)}
        if not (new and isinstance(self.model, SolvesMany)):
            return
        first = next(iter(new.values()))
        if sampled or not self.once(("asks", None), lambda: isinstance(self.result(first), KnowsUniqueness)):
            for key, found in zip(new, outcomes_at(self.model, list(new.values())), strict=True):
                self._kept["outcomes", key] = found
                self._recall("outcomes", new[key])

    def value(self, name: str, changes: Point) -> Any:
        """Return a parameter, an outcome or a member of the solution."""
        if self.takes(name) and name in (given := self.parameters_at(changes)):
            return given[name]
        if (quick := self._recall("outcomes", changes)) is None:
            self.prepare([changes])
            quick = self._recall("outcomes", changes) or {}
        if name in quick:
            return quick[name]
        result = self.result(changes)
        members = result.members if isinstance(result, HasMembers) else {}
        for known in (result.outcomes, members):
            if name in known:
                return known[name]
        raise unknown_name("outcome", name, {**result.outcomes, **members, **self.parameters})

    def error(self, name: str, changes: Point, *, rough: bool = False) -> float:
        """Return how far an outcome may be off. A `rough` figure is far larger, and quicker."""
        size = abs(self.value(name, changes))
        if rough:
            first = self.once(("error", name), lambda: self.error(name, changes))
            share = ROUGH**2 if ("result", _key(changes)) in self._kept else ROUGH  # a batch is less exact
            return share * size + first / ROUGH
        result = self.result(changes)
        if not isinstance(result, KnowsError):
            return UNSTATED * size
        # The value may come from a batch, while the stated error is that of the full solve.
        own = result.outcomes.get(name)
        apart = abs(self.value(name, changes) - own) if is_number(own) else 0.0
        return result.error(name) + (apart if apart <= ROUGH * size else 0.0)

    def algebra(self, point: Point) -> Algebra:
        """Return the model in exact terms, or raise `UndecidedError`."""
        if (found := self._at("algebra", point, _algebra)) is None:
            raise UndecidedError("its model is solved by numbers alone")
        return found


@dataclass(frozen=True, eq=False)
class Variant:
    """A named model, which `sets` some parameters.

    Those in `follows` are formulas of the claim's values. Those in `held` keep theirs, whatever the claim
    sets.
    """

    solver: Solver
    follows: Mapping[str, sympy.Expr] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    sets: Collection[str] = ()
    held: Point = field(default_factory=dict)
    command: Sequence[str] = ()  # the words that solve its file
    given: Point = field(default_factory=dict)  # the values that its entry sets

    @cached_property
    def needs(self) -> set[str]:
        """The names that `follows` uses."""
        return {symbol.name for formula in self.follows.values() for symbol in formula.free_symbols}

    @cached_property
    def symbols(self) -> Sequence[str]:
        """The names without a value in a game's formulas: its shares, and any such parameters."""
        with suppress(UndecidedError):
            if self.solver.is_identity and isinstance(algebra := self.solver.algebra({}), Identities):
                return algebra.symbols
        return ()

    def takes(self, name: str) -> bool:
        return self.solver.takes(name) or name in self.needs

    def outcomes(self, point: Point) -> set[str]:
        """Return the names of its outcomes, or none if it cannot be solved at a point."""
        with suppress(UndecidedError, LoopcheckError):
            if not self.solver.is_identity:
                return set(self.solver.algebra(self.changes(point)).outcomes)
        with suppress(LoopcheckError):
            result = self.solver.result(self.changes(point))
            return {*result.outcomes, *(result.members if isinstance(result, HasMembers) else ())}
        return set()

    def derived(self, point: Point) -> list[str]:
        """List the parameters that are formulas of others."""
        with suppress(UndecidedError, LoopcheckError):
            return [name for name in self.solver.algebra(point).outcomes if self.solver.takes(name)]
        return [name for name in self.solver.following if name not in point]

    def keeps(self, name: str) -> bool:
        return name in self.held or stem_of(name) in self.held

    def changes(self, point: Point) -> Point:
        """Return what a claim's point changes in this model."""
        own = {
            name: value for name, value in point.items() if self.solver.takes(name) and not self.keeps(name)
        }
        own |= {name: value for name, value in self.held.items() if stem_of(name) in own}
        known = {**self.solver.parameters, **point} if self.follows else {}
        for name, formula in self.follows.items():
            if missing := sorted(each.name for each in formula.free_symbols if known.get(each.name) is None):
                raise InputError(f"a model needs a value for {missing[0]}", "Set it under 'with' or 'over'")
            value = evaluate(formula, known.get)
            own[name] = int(value) if value.is_integer() else value
        return own


def parameters_of(variants: Iterable[Variant]) -> list[str]:
    return list(dict.fromkeys(name for each in variants for name in each.solver.parameters))


_NAME = re.compile(r"(?:([^\W\d]\w*)\.)?([^\W\d]\w*(?:\[[^\]]*\])?)")


def _as_typed(value: object) -> object:
    """Return a value in Python's own types, and 3/10 as 0.3."""
    if isinstance(value, Fraction) and value.denominator > 1 and Fraction(f"{float(value):.12g}") == value:
        return float(value)
    return value.item() if isinstance(value, np.generic) else value


@lru_cache(maxsize=10_000)
def names_in(*formulas: sympy.Basic) -> tuple[str, ...]:
    return tuple(sorted({symbol.name for formula in formulas for symbol in formula.free_symbols}))


@dataclass(frozen=True, eq=False)
class Scope:
    """A check's models and its `fixed` values. A name with a dot is a model's; any other is a parameter."""

    variants: Mapping[str, Variant]
    fixed: Point
    place: Place
    names: Mapping[str, str] = field(default_factory=dict)
    supposed: Sequence[str] = ()

    def words(self, text: str) -> str:
        """Put the paper's `names` into a formula as typed."""

        def word(found: re.Match[str]) -> str:
            if found[0] in self.names or found[2] not in self.names:
                return self.names.get(found[0], found[0])
            return f"{self.names[found[2]]} ({self.names.get(found[1], found[1])})"

        return _NAME.sub(word, text)

    def setting(self, space: Space) -> tuple[str, ...]:
        """Say in a note at which values and over which ranges a check was made, if it sets any."""
        text = (space * Space({}, [self.fixed]).only(lambda name: name not in space.names)).text(self.names)
        supposing = [f"Supposing: {'; '.join(self.supposed)}."] if self.supposed else []
        return (*([f"{CHECKED}{text}."] if text else []), *supposing)

    def takes(self, name: str) -> bool:
        return any(each.takes(name) for each in self.variants.values())

    def unknown(self, name: str, place: Place) -> InputError:
        """Return the error for a name that is no parameter of its models."""
        return unknown_name("parameter", name, parameters_of(self.variants.values()), place)

    def changes(self, variant: Variant, point: Point) -> Point:
        """Return what a point, with the fixed values, changes in one of its models."""
        return variant.changes({**self.fixed, **point})

    def has_share(self, name: str) -> bool:
        return not self.takes(name) and any(name in each.symbols for each in self.variants.values())

    def heeds(self, name: str) -> bool:
        """Say whether a value for `name` changes some model."""
        return any(
            name in each.needs or (each.takes(name) and not each.keeps(name))
            for each in self.variants.values()
        )

    def takers(self, name: str) -> list[str]:
        """List the models whose parameter a bare name is. One that sets its own counts only if all do."""
        found = [model for model, each in self.variants.items() if each.solver.takes(name)]
        return [
            m for m in found if not (self.variants[m].keeps(name) or name in self.variants[m].follows)
        ] or found

    def base(self, name: str) -> float | None:
        """Return the claim's own value of a name that its models change, as by ``c: c + 1``; else None."""
        variants = [self.variants[each] for each in self.takers(name)]
        return (
            self.own(name) if all(name in each.follows and name in each.needs for each in variants) else None
        )

    def own(self, name: str) -> float | None:
        """Return the value that a parameter has in the models' files, if they agree on one."""
        found = [self.variants[model].solver.parameters.get(name) for model in self.takers(name)]
        return found[0] if found and all(is_number(each) and each == found[0] for each in found) else None

    def held(self, ranged: Collection[str], *, exact: bool = False) -> dict[str, Any]:
        """Return each parameter that has one value throughout, by model if another differs or varies it."""
        found: dict[str, dict[str, Any]] = {}
        varied = {*ranged, *(name for each in self.variants.values() for name in each.follows)}
        for model, variant in self.variants.items():
            following = variant.derived(self.fixed) if ranged else ()
            for name, value in {**variant.solver.parameters, **self.fixed, **variant.held}.items():
                moves = name in {*variant.follows, *following} or (name in ranged and not variant.keeps(name))
                if exact and variant.symbols and name not in variant.solver.algebra({}).parameters:
                    moves |= name not in self.fixed  # such as a game's start, which is in no formula
                if variant.takes(name) and not moves and (is_number(value) or isinstance(value, str)):
                    found.setdefault(name, {})[model] = _as_typed(value)
            varied.update(following)
        return {
            name if name not in varied and len(set(values.values())) == 1 else f"{model}.{name}": value
            for name, values in found.items()
            for model, value in values.items()
        }

    def commands(self, point: Point) -> tuple[str, ...]:
        """Return, for each model, the whole command that solves it at a point."""
        return tuple(
            command_line([*each.command, *option_words({**each.given, **self.changes(each, point)})])
            for each in self.variants.values()
            if each.command
        )

    def leaves(self, name: str) -> bool:
        """Say whether a model needs a value for `name`, and its entry in `models` gives none."""
        return any(
            name in each.needs or (each.takes(name) and name not in each.sets)
            for each in self.variants.values()
        )

    def _split(self, name: str) -> tuple[Variant, str]:
        model, _, own = name.partition(".")
        return self.variants[model], own

    def solved(self, *formulas: sympy.Basic) -> list[tuple[str, Variant, str]]:
        """List the names that only solving gives, each with its model and its name there."""
        if (key := ("solved", *formulas)) not in self._known:
            found = [(name, *self._split(name)) for name in names_in(*formulas) if "." in name]
            self._known[key] = [each for each in found if not each[1].solver.takes(each[2])]
        return self._known[key]

    def outcomes(self, *formulas: sympy.Basic) -> tuple[str, ...]:
        """List just the names that only solving gives."""
        return tuple(name for name, _, _ in self.solved(*formulas))

    def error(self, formula: sympy.Expr, point: Point, *, rough: bool = False) -> float:
        """Return how far a formula's value may be off: by its outcomes' errors, and by rounding."""
        values = {name: float(self.lookup(name, point)) for name in names_in(formula)}
        errors = {name: 4 * math.ulp(value) for name, value in values.items()}
        for name, variant, own in self.solved(formula):
            if (key := (name, repr(point), rough)) not in self._known:
                self._known[key] = variant.solver.error(own, self.changes(variant, point), rough=rough)
            errors[name] += self._known[key]
        if formula.is_Symbol:
            return errors[formula.name]
        here = evaluate(formula, values.get)
        moved = (
            evaluate(formula, {**values, name: values[name] + each}.get) for name, each in errors.items()
        )
        return 4 * math.ulp(here) + sum(abs(each - here) for each in moved if not math.isnan(each))

    def prepare(
        self, formulas: Sequence[sympy.Basic], points: Sequence[Point], *, sampled: bool = False
    ) -> None:
        """Solve at once what these formulas need at these points."""
        variants = dict.fromkeys(variant for _, variant, _ in self.solved(*formulas))
        work = [(each.solver, [self.changes(each, point) for point in points]) for each in variants]
        for solver, changes in [(solver, solver.unsolved(changes)) for solver, changes in work]:
            solver.prepare(changes, sampled=sampled)

    @cached_property
    def _known(self) -> dict[tuple[Any, ...], Any]:
        """What has been looked up, since a check asks for each value many times."""
        return {}

    @cached_property
    def _first(self) -> dict[str, Point]:
        """The first point at which each model was solved by its own method."""
        return {}

    def warnings(self) -> Iterator[str]:
        """Yield what the models' own commands would warn of."""
        for model, point in self._first.items():
            variant = self.variants[model]
            with suppress(LoopcheckError):
                result = variant.solver.result(variant.changes(point))
                said = result.warnings if isinstance(result, HasWarnings) else ()
                yield from (f"Warning, {self.names.get(model, model)}: {each}" for each in said)

    def lookup(self, name: str, point: Point) -> Any:
        """Return the value of one name, which may be a word."""
        if (key := (name, repr(point))) not in self._known:
            self._known[key] = self._look_up(name, point)
        return self._known[key]

    def _look_up(self, name: str, point: Point) -> Any:
        point = {**self.fixed, **point}
        if name in point and not (isinstance(point[name], str) and self.takes(name)):  # text may be 1/3
            return point[name]
        if "." in name:
            variant, own = self._split(name)
            if not variant.solver.takes(own):
                self._first.setdefault(name.partition(".")[0], point)
            return self._agreed(own, [variant], point)
        if (base := self.base(name)) is not None:
            return base
        if not (models := self.takers(name)):
            raise InputError(
                f"{name} has no value{' at ' if point else ''}{point_text(point)}", "", self.place
            )
        return self._agreed(name, [self.variants[each] for each in models], point)

    def _agreed(self, name: str, variants: Sequence[Variant], point: Point) -> Any:
        """Return the value of a name, which must be the same in all these models."""
        try:
            first, *others = (each.solver.value(name, self.changes(each, point)) for each in variants)
        except InputError as error:
            raise InputError(error.cause, error.remedy, self.place) from None
        if not all(np.array_equal(first, other) for other in others):
            remedy = f"Say whose it is, as in {next(iter(self.variants))}.{name}, or set it under 'with'"
            raise InputError(f"{name} differs between the claim's models", remedy, self.place)
        return first

    def number(self, formula: sympy.Expr, point: Point) -> float:
        """Evaluate a formula; it is NaN where it is undefined."""

        def value(name: str) -> float:
            found = self.lookup(name, point)
            if not (is_number(found) or isinstance(found, bool | np.bool_)):
                remedy = "Check a word with 'value', and name one member of a list, as in q[north,2]"
                raise InputError(f"{name} is '{str(found)[:40]}', which is not a number", remedy, self.place)
            return float(found)

        return value(formula.name) if formula.is_Symbol else evaluate(formula, value)

    def verify(self, formulas: Sequence[sympy.Expr], point: Point) -> None:
        """Raise for a name that has no number. Only a model that cannot list its outcomes is solved."""
        listed = {name for each in self.variants.values() for name in each.symbols}
        for name, variant, own in self.solved(*formulas):
            with suppress(UndecidedError, InputError):
                if own in (*variant.solver.algebra(self.changes(variant, point)).outcomes, *variant.symbols):
                    listed.add(name)
        for name in (name for name in names_in(*formulas) if name not in listed):
            self.number(sympy.Symbol(name), point)
            if "." not in name and name not in {**self.fixed, **point} and self.base(name) is None:
                self._agreed(
                    name, [each for each in self.variants.values() if each.solver.takes(name)], point
                )

    def defined(self, formula: sympy.Expr, point: Point) -> float:
        """Evaluate a formula that must have a value."""
        if math.isnan(found := self.number(formula, point)):
            where = f" at {point_text(point)}" if point else ""
            raise SolveError(f"{formula} is undefined{where}")
        return found

    def loose(
        self, formulas: Sequence[sympy.Basic], points: Sequence[Point], *, sampled: bool = False
    ) -> tuple[str, ...]:
        """Name the outcomes that are not unique at some point. Of `sampled` points, only some are asked."""
        points = list({repr(each): each for each in points}.values())
        if sampled and len(points) > MAX_ASKED:
            points = points[:5] + points[5 :: math.ceil((len(points) - 5) / (MAX_ASKED - 5))]

        def varies(variant: Variant, name: str) -> bool:
            for point in points:
                result = variant.solver.result(self.changes(variant, point))
                if not isinstance(result, KnowsUniqueness):
                    return False
                if name in result.not_unique:
                    return True
            return False

        return tuple(name for name, variant, own in self.solved(*formulas) if varies(variant, own))


def bind(
    formulas: Sequence[sympy.Expr],
    models: Mapping[str, Variant],
    default: str | None,
    variables: Iterable[str],
    place: Place,
) -> tuple[list[sympy.Expr], dict[str, Variant]]:
    """Give each bare outcome its model, and return the formulas with the models that they are about."""
    names, variables = names_in(*formulas), set(variables)
    used = [*([default] if default else []), *(name.partition(".")[0] for name in names if "." in name)]
    if unknown := [name for name in used if name not in models]:
        raise unknown_name("model", unknown[0], models, place)
    bare = [name for name in names if "." not in name and name not in variables]
    if not used:
        used = [model for model in models if any(map(models[model].solver.takes, bare or names))]
    if bare and len(models) == 1:
        used = [default := next(iter(models))]
    variants = {name: models[name] for name in used}
    outcomes = [name for name in bare if not any(each.solver.takes(name) for each in variants.values())]
    if outcomes and not default:
        known = [*variables, *parameters_of(variants.values())]
        error = unknown_name("parameter", outcomes[0], dict.fromkeys(known))
        example = (
            f". An outcome needs its model, as in {next(iter(variants or models))}.{outcomes[0]}"
            if models
            else ""
        )
        raise InputError(error.cause, error.remedy + example, place)
    owned = {sympy.Symbol(name): sympy.Symbol(f"{default}.{name}") for name in outcomes}
    return [formula.xreplace(owned) for formula in formulas], variants
