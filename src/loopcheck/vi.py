"""Variational inequalities on a box, also known as mixed complementarity problems.

State one with `Problem` from Python callables, or `load` one from formulas, then `solve` it. A file
`model: complementarity` is a model of agents that has only single variables, and no agents.

>>> from loopcheck import vi
>>> solution = vi.solve(vi.Problem(lambda x: x**3 - [8, -1], start=[1, 1]))
>>> solution.status, solution.x.round(6).tolist()
('converged', [2.0, 0.0])
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import pydantic
import sympy

from loopcheck.agents.data import Data, Reader
from loopcheck.agents.model import AgentsModel
from loopcheck.agents.reading import AgentsFile, state
from loopcheck.errors import InputError, LoopcheckError
from loopcheck.inputs.documents import Document, Schema, read_document, validate
from loopcheck.inputs.formulas import check_name
from loopcheck.interface import Outcomes
from loopcheck.solvers.local import Checks
from loopcheck.solvers.problem import Array, Problem
from loopcheck.solvers.solution import METHODS, Solution, audit, audited, solve, unused_notes

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["METHODS", "Checks", "Complementarity", "Problem", "Solution", "audit", "load", "solve"]

MAX_VARIABLES = 5000
MAX_DENSE = 200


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


@dataclass(frozen=True, eq=False, repr=False)
class ComplementaritySolution(Solution):
    """A solution, with the names of any parameters that no formula uses."""

    unused: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        return [*unused_notes(self.unused), *super().notes]


@dataclass(frozen=True, eq=False)
class Complementarity:
    """Named variables, each with a condition, bounds and a start. Make one with `load`."""

    _model: AgentsModel
    batch: ClassVar[int] = 200  # points of a sweep

    @cached_property
    def conditions(self) -> dict[str, sympy.Expr]:
        """Each variable's condition, as a SymPy formula."""
        statement = self._model.data.statement
        return {name: statement.plain(each.condition) for name, each in statement.unknowns.items()}

    @cached_property
    def limits(self) -> dict[str, tuple[sympy.Expr, ...]]:
        """Each variable's lower bound, upper bound and start, as SymPy formulas."""
        statement = self._model.data.statement
        ends = {name: (each.lower, each.upper, each.start) for name, each in statement.unknowns.items()}
        return {name: tuple(map(statement.plain, each)) for name, each in ends.items()}

    @property
    def parameters(self) -> dict[str, float]:
        """Each parameter's value."""
        return dict(self._model.parameters)

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that it was read from."""
        return self._model.files

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Complementarity:
        """Return this model with other values for some parameters."""
        return Complementarity(self._model.with_parameters(changes, **more))

    def problem(self) -> Problem:
        """Return the problem to solve, with its exact Jacobian."""
        system = self._model.system()
        stated = system.problem

        def jacobian(x: Array) -> Any:
            blocks = system.jacobian(x)
            return blocks.sparse() if system.size > MAX_DENSE else blocks.dense()

        problem = Problem(
            system.function,
            stated.start,
            stated.lower,
            stated.upper,
            jacobian=jacobian,
            names=tuple(system.shapes),
            units=stated.units if stated.scaled else None,
        )
        if not problem.near(problem.start).defined:
            system.refuse_undefined()
        return problem

    def solve(self, method: str = "newton", **options: Any) -> Solution:
        """Solve it, with the options of `loopcheck.vi.solve`."""
        formulas = [*self.conditions.values(), *(each for ends in self.limits.values() for each in ends)]
        used = {symbol.name for formula in formulas for symbol in formula.free_symbols}
        used = used.union(*(source.uses for source in self._model.data.sources.values()))
        unused = tuple(name for name in self._model.parameters if name not in used)
        return ComplementaritySolution(**vars(solve(self.problem(), method, **options)), unused=unused)

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Yield the solution at each point, started from the one before; or why there is none."""
        last = None
        for point in points:
            try:
                found = solve(self.with_parameters(point).problem(), start=last).require()
                last = found.x
                yield found.outcomes
            except LoopcheckError as error:
                yield error

    def audit(
        self,
        candidate: Solution | str | PathLike[str] | Mapping[str, Any] | None = None,
        tolerance: float = 1e-6,
    ) -> pd.DataFrame:
        """List each condition at a solution, by default its own, or at the values in a typed table."""
        if isinstance(candidate, Solution | None):
            return audited(self.problem(), candidate or self.solve(tolerance=tolerance))
        return self._model.audit(candidate, tolerance)

    def latex(self) -> str:
        """Return each variable's bounds beside its condition, for maths mode."""
        from loopcheck.outputs import latex_formula

        lines = []
        for name, condition in self.conditions.items():
            lower, upper, _ = map(latex_formula, self.limits[name])
            variable = latex_formula(sympy.Symbol(name))
            lines.append(rf"{lower} \le {variable} \le {upper} &\;\perp\; {latex_formula(condition)}")
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def latex_document(self) -> str:
        """Return a LaTeX document with the conditions."""
        from loopcheck.outputs import latex_document

        return latex_document(f"\\[\n{self.latex()}\n\\]")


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
    for section, keys in (("parameters", given), ("variables", variables)):
        for key in keys:
            check_name(key, document.place(section, key))
    bounded = {key: variable.model_dump(exclude_unset=True) for key, variable in variables.items()}
    agents = validate({"variables": bounded, "parameters": given}, AgentsFile).data
    statement = state(Document(agents, document.path, document.tree))
    reader = Reader(statement, document.path.parent if document.path else Path(), encoding)
    typed = zip(statement.parameters.values(), given.values(), strict=True)
    data = Data(reader, {family.name: reader.source(family, value, family.place) for family, value in typed})
    return Complementarity(AgentsModel(data, document.path)).with_parameters(parameters)
