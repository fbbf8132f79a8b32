"""A closed-loop network, and the reader of the file `model: closed-loop`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pydantic
import sympy

from loopcheck import vi
from loopcheck.agents import AgentsModel
from loopcheck.errors import InputError, LoopcheckError, Place, SolveError, unknown_name
from loopcheck.inputs.derived import ordered, read_parameter
from loopcheck.inputs.documents import Document, Schema, read_document, validate
from loopcheck.inputs.formulas import check_name, parse_formula
from loopcheck.inputs.parameters import number, override
from loopcheck.inputs.tabular.tables import read_array
from loopcheck.interface import Outcomes, audit_table
from loopcheck.kinds import stated_model
from loopcheck.network.auditing import audit
from loopcheck.network.equilibrium import Equilibrium
from loopcheck.network.solving import problem, solve
from loopcheck.network.subsidies import derivative, solve_for_budget
from loopcheck.network.template import (
    FUNCTIONS,
    READINGS,
    REQUIRED,
    SUBSIDIES,
    TIERS,
    VARIABLES,
    WITH_TOTALS,
    derive,
    filled,
)
from loopcheck.solvers.local import STEP
from loopcheck.solvers.solution import Solution, audited
from loopcheck.symbolic.compiling import compiled

if TYPE_CHECKING:
    import pandas as pd

MAX_VARIABLES = 3_000_000
MAX_CORE = 4000  # 4 M + 2 S, the order of the dense system in a Newton step
_TABLES = (".csv", ".tsv", ".txt", ".xlsx")
_compiled = lru_cache(maxsize=256)(compiled)
MAX_TOTALS = 20
_RESERVED = {"total", "reading", *(name for _, own in FUNCTIONS.values() for name in own)}
_Count = Annotated[int, pydantic.Field(ge=1)]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Manufacturers, retailers and markets, with their costs, demands and subsidies. Make one with `load`.

    Attributes
    ----------
    size : tuple of int
        The numbers of manufacturers, retailers and markets.
    values : mapping
        Each parameter: a number, or an array with one entry for each member or link.
    functions : mapping
        The ten formulas, as SymPy expressions.
    reading : {"derived", "printed", "printed-bounded"}
        Which condition holds for the emissions cut e.
    files : tuple of Path
        Every file that was read.
    formulas : mapping
        Those of the parameters that follow from others.
    """

    size: tuple[int, int, int]
    values: Mapping[str, Any]
    functions: Mapping[str, sympy.Expr]
    reading: str = "derived"
    files: tuple[Path, ...] = ()
    folder: Path = Path()
    encoding: str = "utf-8"
    places: Mapping[str, Place] = field(default_factory=dict)  # of the functions
    formulas: Mapping[str, sympy.Expr] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Network {' x '.join(map(str, self.size))}, reading {self.reading}>"

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """What ``-p`` and a sweep may set: the `values`, and the ``reading``."""
        return {**self.values, "reading": self.reading}

    @cached_property
    def agents(self) -> AgentsModel:
        """The same network as a model of agents, whose engine solves it."""
        return AgentsModel(filled(self))

    @property
    def batch(self) -> int:
        """How many points of a sweep it likes to solve together."""
        return max(4, min(100, 500_000 // variable_count(self.size)))

    def shape(self, axes: str) -> tuple[int, ...]:
        """Return the shape of a quantity over some of the axes m, s and d."""
        return tuple(self.size["msd".index(axis)] for axis in axes)

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Network:
        """Return this network with other values for some parameters, or another ``reading``."""
        known = self.parameters
        merged = override(known, {**(changes or {}), **more})
        reading = checked_reading(merged.pop("reading"), Place(key="reading"))
        given = {name: value for name, value in merged.items() if value is not known[name]}
        given |= {name: merged[name] for name in self.formulas if name in {**(changes or {}), **more}}
        return assigned(replace(self, reading=reading), given, lambda name: Place(key=name))

    def nudged(self, parameter: str) -> Network:
        """Return this network with a complex step added to one parameter, and to those that follow it."""
        stepped = {**self.values, parameter: self.values[parameter] + STEP * 1j}
        followers = {name: formula for name, formula in self.formulas.items() if name != parameter}
        return replace(self, values=followed(followers, stepped))

    def solve(
        self,
        *,
        budget: float | None = None,
        aim: str | None = None,
        derivatives: bool | Sequence[str] = False,
        **options: Any,
    ) -> Equilibrium:
        """Solve it as the command does, with the options of `solve`.

        Given a `budget`, the subsidies are the best for the `aim`. `derivatives` may name the parameters.
        """
        if budget is not None:
            mix, result = solve_for_budget(self, budget, aim or "emissions", **options)
        elif aim:
            raise InputError("--aim needs a budget", "Add --budget")
        else:
            mix, result = None, solve(self, **options)
        names = SUBSIDIES if derivatives is True else derivatives or ()
        slopes: dict[str, dict[str, float] | None] = dict.fromkeys(names if result.converged else ())
        for name in slopes:
            with suppress(SolveError):
                slopes[name] = derivative(result, name).outcomes
        return replace(result, mix=mix, derivatives=slopes)

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Yield each point's outcomes, solving it from the one before."""
        last = None
        for point in points:
            try:
                last = solve(self.with_parameters(point), start=last).require()
                yield last.outcomes | {"monotone": last.system.monotone(last.x)}
            except LoopcheckError as error:
                yield error

    def audit(
        self,
        candidate: Solution | str | PathLike[str] | Mapping[str, Any] | None = None,
        tolerance: float = 1e-6,
    ) -> pd.DataFrame:
        """List each condition at a solution, by default its own, or at the values in a typed table."""
        if candidate is None or isinstance(candidate, Solution):
            return audited(problem(self), candidate or self.solve())
        found = audit(self, candidate, tolerance=tolerance, encoding=self.encoding)
        where = found["variable"] + "[" + found["members"] + "]"
        return audit_table(
            found["requirement"], where, found["value"], tolerance, found["violation"], found["verdict"]
        )

    def latex(self) -> str:
        """Return the variational inequality, for maths mode."""
        return derive(self).latex()

    def latex_document(self) -> str:
        """Return a LaTeX document with the variational inequality."""
        from loopcheck.outputs import latex_document

        return latex_document(f"\\[\n{self.latex()}\n\\]")


def assigned(network: Network, given: Mapping[str, Any], place: Callable[[str], Place]) -> Network:
    """Return a network with these parameters as typed, and those that follow from them worked out."""
    values: dict[str, Any] = dict.fromkeys(given) | dict(network.values)
    formulas = {name: formula for name, formula in network.formulas.items() if name not in given}
    for name, value in given.items():
        if isinstance(value, str) and not table_path(network, value):
            value = read_parameter(value, values, place(name))
        if isinstance(value, sympy.Expr):
            formulas[name] = value
        else:
            values[name] = checked_parameter(network, name, value, place(name))
    formulas = ordered(formulas, place)
    for name, formula in formulas.items():
        if len({np.shape(values[each.name]) for each in formula.free_symbols} - {()}) > 1:
            cause = f"the parameters in {formula} have different shapes"
            raise InputError(cause, "Use them in the function itself, or give a table", place(name))
        if not np.isfinite(value := followed({name: formula}, values)[name]).all():
            raise InputError(f"{formula} is undefined", "Check the numbers that it uses", place(name))
        values[name] = checked_parameter(network, name, value, place(name))
    files = dict.fromkeys([*network.files, *(table_path(network, value) for value in given.values())])
    return replace(network, values=values, formulas=formulas, files=tuple(filter(None, files)))


def followed(formulas: Mapping[str, sympy.Expr], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return `values` with those of the `formulas`, which are in order, worked out member by member."""
    found = dict(values)
    for name, formula in formulas.items():
        used = tuple(sympy.ordered(formula.free_symbols))
        with np.errstate(all="ignore"):
            found[name] = _compiled(used, formula)(*(np.asarray(found[each.name]) for each in used)) + 0.0
    return found


def variable_count(size: tuple[int, int, int]) -> int:
    """Return the number of variables of a network of this size."""
    counts = dict(zip("msd", size, strict=True))
    return sum(counts[q.axes[0]] * counts.get(q.axes[1:], 1) for q in VARIABLES.values())


def check_size(size: tuple[int, int, int], place: Place) -> None:
    """Refuse a network that is past the limits, before anything is allocated."""
    if (variables := variable_count(size)) > MAX_VARIABLES:
        cause = f"this network has {variables:,} variables, and the limit is {MAX_VARIABLES:,}"
        raise InputError(cause, "Merge some members", place)
    if (core := 4 * size[0] + 2 * size[1]) > MAX_CORE:
        cause = f"4 x manufacturers + 2 x retailers is {core:,}, and the limit is {MAX_CORE:,}"
        raise InputError(cause, "Merge some manufacturers or retailers", place)


def checked_reading(given: Any, place: Place) -> str:
    reading = str(given).strip().casefold().replace("_", "-").replace(" ", "-")
    if reading not in READINGS:
        raise unknown_name("reading", str(given), READINGS, place)
    return reading


def checked_parameter(network: Network, name: str, given: Any, place: Place) -> Any:
    """Return a parameter as a float or a read-only array, if its shape and range are right."""
    value = _numbers(network, given, place)
    if name in REQUIRED:
        low, closed, high, wanted = REQUIRED[name][1]
        outside = np.atleast_1d((value < low) | (value > high) | ((value == low) & (not closed)))
        if outside.any():
            raise InputError(f"{name} is {np.atleast_1d(value)[outside][0]:g}", f"It must be {wanted}", place)
    if isinstance(value, float):
        return value
    users = {
        f: FUNCTIONS[f][0] for f, formula in network.functions.items() if formula.has(sympy.Symbol(name))
    }
    if name in REQUIRED:
        axis = REQUIRED[name][0]
        if stranger := next((f for f, axes in users.items() if axis not in axes), None):
            cause = f"{name} has a value for each {TIERS[axis]}, but {stranger} does not belong to one"
            raise InputError(cause, f"Give {name} one number, or use another name in {stranger}", place)
        users = {"the model": axis}
    for user, axes in users.items():
        wanted_shape = network.shape(axes)
        if len(axes) == 1 and value.ndim == 2 and 1 in value.shape:
            value = value.ravel()
        if value.ndim == 1 and len(axes) == 2 and 1 in wanted_shape and value.size == max(wanted_shape):
            value = value.reshape(wanted_shape)
        if value.shape != wanted_shape:
            raise _wrong_shape(name, value.shape, user, axes, wanted_shape, place)
    value.flags.writeable = False
    return value


def _wrong_shape(
    name: str, shape: tuple[int, ...], user: str, axes: str, wanted: tuple[int, ...], place: Place
) -> InputError:
    has, needs = (" x ".join(map(str, each)) for each in (shape, wanted))
    layout = f"one for each {TIERS[axes[0]]}"
    if len(axes) == 2:
        layout = f"a row for each {TIERS[axes[0]]} and a column for each {TIERS[axes[1]]}"
    remedy = f"Give one number, or {layout}"
    if shape == wanted[::-1]:
        remedy = f"Swap its rows and columns: {layout}"
    return InputError(f"{name} has {has} values, but {user} needs {needs}", remedy, place)


def table_path(network: Network, given: Any) -> Path | None:
    """Return the file that a parameter's value names, if it names one."""
    if isinstance(given, str | Path) and str(given).strip().casefold().endswith(_TABLES):
        return network.folder / str(given).strip().replace("\\", "/")
    return None


def _numbers(network: Network, given: Any, place: Place) -> Any:
    if path := table_path(network, given):
        if not path.is_file():
            raise InputError(f"there is no file {path}", "Paths start at the model file's folder", place)
        given = read_array(path, network.encoding)
    if hasattr(given, "__array__"):
        given = np.asarray(given)
        if given.dtype.kind in "iuf" and given.ndim in (1, 2) and np.isfinite(given).all():
            return given.astype(float)
        given = given.tolist()
    if not isinstance(given, list | tuple):
        return number(given, place)
    rows = [row.tolist() if isinstance(row, np.ndarray) else row for row in given]
    if not any(isinstance(row, list | tuple) for row in rows):
        return np.array([number(each, place) for each in rows])
    lengths = [len(row) if isinstance(row, list | tuple) else 1 for row in rows]
    for i, row in enumerate(rows):
        if not isinstance(row, list | tuple) or lengths[i] != lengths[0]:
            cause = f"row {i + 1} is not a list as long as the others"
            raise InputError(cause, "Give every row the same number of values", place)
    return np.array([[number(each, place) for each in row] for row in rows])


class _Size(Schema):
    manufacturers: _Count
    retailers: _Count
    markets: _Count


class _Functions(Schema):
    production: Any
    remanufacturing: Any
    wholesale_manufacturer: Any
    wholesale_retailer: Any
    retail: Any
    shopping_new: Any
    shopping_remanufactured: Any
    disutility: Any
    demand_new: Any
    demand_remanufactured: Any


class _File(Schema):
    model: Literal["closed-loop"] = "closed-loop"
    reading: str = "derived"
    size: _Size
    parameters: dict[str, Any]
    functions: _Functions


def load(
    source: str | PathLike[str] | Mapping[str, Any],
    parameters: Mapping[str, Any] | None = None,
    *,
    reading: str | None = None,
    encoding: str = "utf-8",
) -> Network:
    """Read a closed-loop network.

    Parameters
    ----------
    source : path or mapping
        A YAML file, or the same keys as a mapping, whose parameters may be NumPy arrays.
    parameters : mapping, optional
        Other values for some of its parameters.
    reading : {"derived", "printed", "printed-bounded"}, optional
        Replaces the file's reading.
    encoding : str
        Of the file, and of the CSV files that it names.

    Raises
    ------
    InputError
        For an unknown name, a wrong shape, a value out of range or a size past the limit.
    """
    document = (
        validate(source, _File) if isinstance(source, Mapping) else read_document(source, _File, encoding)
    )
    data, path = document.data, document.path
    size = (data.size.manufacturers, data.size.retailers, data.size.markets)
    check_size(size, document.place("size"))
    places = _parameter_places(document)
    functions = {name: _function(document, name, places) for name in FUNCTIONS}
    own_reading = checked_reading(data.reading, document.place("reading"))
    folder, files = (path.parent, (path,)) if path else (Path(), ())
    at = {name: document.place("functions", name) for name in FUNCTIONS}
    network = Network(size, {}, functions, own_reading, files, folder, encoding, at)
    network = assigned(network, dict(zip(places, data.parameters.values(), strict=True)), places.__getitem__)
    return network.with_parameters({**(parameters or {}), **({"reading": reading} if reading else {})})


def open_equilibrium(path: Path, encoding: str = "utf-8") -> Network | vi.Complementarity:
    """Read a file `model: closed-loop` or `model: complementarity`."""
    stated = stated_model(path, encoding) or "closed-loop"
    if stated == "complementarity":
        return vi.load(path, encoding=encoding)
    if stated != "closed-loop":
        known = ("agents", "closed-loop", "complementarity")
        raise unknown_name("model", stated, known, Place(path, key="model"))
    return load(path, encoding=encoding)


def _parameter_places(document: Document[_File]) -> dict[str, Place]:
    places: dict[str, Place] = {}
    for key in document.data.parameters:
        place = document.place("parameters", key)
        name = check_name(key, place)
        if name in _RESERVED or name in places:
            raise InputError(f"the name '{key}' is already in use", "Give the parameter another name", place)
        places[name] = place
    if missing := [name for name in REQUIRED if name not in places]:
        remedy = f"Every network needs {', '.join(REQUIRED)}; write 0 for a subsidy that is not paid"
        raise InputError(f"the parameter {missing[0]} is missing", remedy, document.place("parameters"))
    return places


def _function(document: Document[_File], name: str, parameters: Mapping[str, Any]) -> sympy.Expr:
    place = document.place("functions", name)
    names = [*FUNCTIONS[name][1], *parameters]
    formula = parse_formula(getattr(document.data.functions, name), place, names, ("total",))
    totals = formula.atoms(sympy.Function("total"))
    if totals and name not in WITH_TOTALS:
        raise InputError(
            f"total() is not allowed in {name}", f"Use it only in {', '.join(WITH_TOTALS)}", place
        )
    if len(totals) > MAX_TOTALS:
        raise InputError(f"there are more than {MAX_TOTALS} different totals", "Combine some", place)
    return formula
