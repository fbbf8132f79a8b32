"""A complementarity problem typed as formulas: the file `model: complementarity`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pydantic
import sympy

from loopcheck.errors import InputError, LoopcheckError, Place
from loopcheck.inputs.compiling import compiled
from loopcheck.inputs.documents import Schema, read_document, validate
from loopcheck.inputs.formulas import check_name, parse_formula, substitute
from loopcheck.inputs.parameters import number, override
from loopcheck.interface import Outcomes
from loopcheck.vi.problem import Array, Problem
from loopcheck.vi.solution import Solution, audited
from loopcheck.vi.solver import solve

if TYPE_CHECKING:
    import pandas as pd

MAX_VARIABLES = 5000
MAX_DENSE = 200
_UNBOUNDED = {"none", "null", "inf", ".inf", "infinity", "∞"}


class _Variable(Schema):
    condition: Any
    lower: Any = 0
    upper: Any = None
    start: Any = 1

    @pydantic.model_validator(mode="before")
    @classmethod
    def _bare_condition(cls, given: Any) -> Any:
        return {"condition": given} if isinstance(given, str) else given


class _File(Schema):
    model: Literal["complementarity"] = "complementarity"
    variables: dict[str, _Variable]
    parameters: dict[str, Any] | None = None


@dataclass(frozen=True, eq=False)
class Complementarity:
    """Named variables, each with a condition, bounds and a start, all as SymPy formulas.

    Make one with `load`. ``limits[name]`` holds the lower bound, the upper bound and the start.
    """

    conditions: Mapping[str, sympy.Expr]
    limits: Mapping[str, tuple[sympy.Expr, ...]]
    parameters: Mapping[str, float]
    files: tuple[Path, ...] = ()
    places: Mapping[str, Place] = field(default_factory=dict, repr=False)
    batch: ClassVar[int] = 200  # points of a sweep

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Complementarity:
        """Return this model with other values for some parameters."""
        merged = override(self.parameters, {**(changes or {}), **more})
        return replace(self, parameters={name: number(v, Place(key=name)) for name, v in merged.items()})

    def problem(self) -> Problem:
        """Return the problem to solve, with its exact Jacobian."""
        names = tuple(self.conditions)
        for name, condition in self.conditions.items():
            for part in constant_parts(condition, self.conditions):
                substitute(part, self.parameters, self.places.get(name))
        function, slopes, rows, columns = _compile(tuple(self.conditions.items()), tuple(self.parameters))
        values = np.array(list(self.parameters.values()), dtype=float)
        lower, upper, start = np.array([self._limits(name) for name in names]).T

        def jacobian(x: Array) -> Any:
            entries = np.array(slopes(x, values), dtype=float)
            if len(names) > MAX_DENSE:
                from scipy import sparse

                return sparse.csr_array((entries, (rows, columns)), shape=(len(names), len(names)))
            matrix = np.zeros((len(names), len(names)))
            matrix[rows, columns] = entries
            return matrix

        return Problem(lambda x: function(x, values), start, lower, upper, jacobian=jacobian, names=names)

    def solve(self, method: str = "newton", **options: Any) -> Solution:
        """Solve it, with the options of `loopcheck.vi.solve`."""
        return solve(self.problem(), method, **options)

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Yield the solution at each point, started from the one before; or why there is none."""
        last = None
        for point in points:
            try:
                found = self.with_parameters(point).solve(start=last).require()
                last = found.x
                yield found.outcomes
            except LoopcheckError as error:
                yield error

    def audit(self, candidate: Solution | None = None) -> pd.DataFrame:
        """List each condition at a solution, by default its own, and whether it holds."""
        if not isinstance(candidate, Solution | None):
            raise InputError("a complementarity problem takes no table to audit", "Use vi.audit on a point")
        return audited(self.problem(), candidate or self.solve())

    def latex(self) -> str:
        """Return each variable's bounds beside its condition, for maths mode."""
        from loopcheck.outputs import latex_formula

        lines = []
        for name, condition in self.conditions.items():
            lower, upper, _ = map(latex_formula, self.limits[name])
            variable = latex_formula(sympy.Symbol(name))
            lines.append(rf"{lower} \le {variable} \le {upper} &\;\perp\; {latex_formula(condition)}")
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def _limits(self, name: str) -> tuple[float, float, float]:
        place = self.places.get(name)
        lower, upper, start = (
            float(substitute(limit, self.parameters, place) if limit.free_symbols else limit)
            for limit in self.limits[name]
        )
        if lower > upper or lower == np.inf or upper == -np.inf:
            cause = f"no value of {name} lies between its lower bound {lower:g} and its upper bound {upper:g}"
            raise InputError(cause, "Correct a bound; the lower one is 0 unless given", place)
        return lower, upper, start


def load(
    source: str | PathLike[str] | Mapping[str, Any],
    parameters: Mapping[str, Any] | None = None,
    *,
    encoding: str = "utf-8",
) -> Complementarity:
    """Read a complementarity problem.

    Parameters
    ----------
    source : path or mapping
        A YAML file, or the same keys as a mapping.
    parameters : mapping, optional
        Other values for some of its parameters.
    encoding : str

    Examples
    --------
    >>> model = load({"variables": {"x": {"condition": "2*x - a"}}, "parameters": {"a": 4}})
    >>> model.problem().residual([2])
    0.0
    """
    document = (
        validate(source, _File) if isinstance(source, Mapping) else read_document(source, _File, encoding)
    )
    variables, given = document.data.variables, document.data.parameters or {}
    if not 0 < len(variables) <= MAX_VARIABLES:
        cause = f"there are {len(variables):,} variables"
        raise InputError(cause, f"Give from 1 to {MAX_VARIABLES:,}", document.place("variables"))
    places: dict[str, Place] = {}
    for section, key in [*(("parameters", key) for key in given), *(("variables", key) for key in variables)]:
        place = document.place(section, key)
        if places.setdefault(check_name(key, place), place) is not place:
            raise InputError(f"the name '{key}' is used twice", "Rename one", place)
    values = {check_name(key): number(value, places[check_name(key)]) for key, value in given.items()}
    conditions, limits = {}, {}
    for key, variable in variables.items():
        name, place = check_name(key), places[check_name(key)]
        conditions[name] = _formula(variable.condition, place, "condition", places)
        limits[name] = (
            _bound(variable.lower, place, "lower", values),
            _bound(variable.upper, place, "upper", values),
            _formula(variable.start, place, "start", values),
        )
    files = () if document.path is None else (document.path,)
    return Complementarity(conditions, limits, values, files, places).with_parameters(parameters)


def constant_parts(formula: sympy.Expr, variables: Collection[str]) -> list[sympy.Expr]:
    """Return the parts without variables that some values of the parameters leave undefined, such as 1/a."""
    return [
        part
        for part in sympy.ordered(formula.atoms(sympy.Pow, sympy.log, sympy.exp))
        if not (part.is_Pow and part.exp.is_Integer and part.exp > 0)
        and part.free_symbols
        and not any(symbol.name in variables for symbol in part.free_symbols)
    ]


def _formula(given: Any, place: Place, key: str, known: Mapping[str, Any]) -> sympy.Expr:
    place = place.at(key=f"{place.key} > {key}")
    formula = parse_formula(given, place)
    if all(symbol.name in known for symbol in formula.free_symbols):
        return formula
    return parse_formula(given, place, known)  # raises, with the nearest name


def _bound(given: Any, place: Place, key: str, known: Mapping[str, Any]) -> sympy.Expr:
    text = str(given).strip().casefold().replace("−", "-")
    if text.lstrip("+-") in _UNBOUNDED:
        return -sympy.oo if text.startswith("-") or (key == "lower" and text.startswith("n")) else sympy.oo
    return _formula(given, place, key, known)


@lru_cache(maxsize=8)
def _compile(
    conditions: tuple[tuple[str, sympy.Expr], ...], parameters: tuple[str, ...]
) -> tuple[Callable[..., Any], Callable[..., Any], list[int], list[int]]:
    """Differentiate once. Users' names are replaced first, so none of their text reaches the code."""
    x = [sympy.Symbol(f"x{i}") for i in range(len(conditions))]
    p = [sympy.Symbol(f"p{i}") for i in range(len(parameters))]
    names = [*(name for name, _ in conditions), *parameters]
    safe = dict(zip(map(sympy.Symbol, names), [*x, *p], strict=True))
    formulas = [formula.xreplace(safe) for _, formula in conditions]
    position = {symbol: i for i, symbol in enumerate(x)}
    pairs = [
        (row, column)
        for row, formula in enumerate(formulas)
        for column in sorted(position[each] for each in formula.free_symbols if each in position)
    ]
    slopes = [_slope(formulas[row], x[column]) for row, column in pairs]

    def numeric(entries: list[sympy.Expr]) -> Callable[..., Any]:
        floats = [
            each.xreplace({n: n.evalf(17) for n in each.atoms(sympy.Integer) if abs(n.p) > 2**53})
            for each in entries
        ]
        return compiled([x, p], floats)

    return numeric(formulas), numeric(slopes), [row for row, _ in pairs], [column for _, column in pairs]


def _slope(formula: sympy.Expr, symbol: sympy.Symbol) -> sympy.Expr:
    return sympy.Add(
        *(term.diff(symbol) for term in sympy.Add.make_args(formula) if symbol in term.free_symbols)
    )
