"""The file `model: agents`, as the one interface sees it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from loopcheck.agents.finding import Finding
from loopcheck.agents.result import AgentsResult, outcomes_of
from loopcheck.agents.settling import Settled, settle
from loopcheck.agents.solving.derivation import Derivation, derive
from loopcheck.agents.solving.system import System
from loopcheck.agents.staging import Games, Staged
from loopcheck.agents.stating.data import Data
from loopcheck.agents.stating.parameters import Reader
from loopcheck.agents.stating.reading import state
from loopcheck.agents.stating.schema import AgentsFile
from loopcheck.agents.stating.statement import Statement
from loopcheck.errors import InputError, LoopcheckError, SolveError
from loopcheck.inputs.documents import read_document, validate
from loopcheck.interface import Outcomes

if TYPE_CHECKING:
    import pandas as pd

_USUAL = {"method": "newton", "step": 0.01, "tolerance": 1e-6, "max_iterations": None}


def load(
    source: str | PathLike[str] | Mapping[str, Any],
    parameters: Mapping[str, Any] | None = None,
    *,
    encoding: str = "utf-8",
) -> AgentsModel:
    """Read a model of agents, and derive its conditions.

    Parameters
    ----------
    source : path or mapping
        A YAML file, or the same keys as a mapping, whose parameters may be NumPy arrays.
    parameters : mapping, optional
        Other values for some parameters, or for members such as ``c[north]``.
    encoding : str
        Of the file, and of the CSV files that it names.
    """
    if isinstance(source, Mapping):
        document = validate(source, AgentsFile)
    else:
        document = read_document(source, AgentsFile, encoding)
    statement, path = state(document), document.path
    reader = Reader(statement, path.parent if path else Path(), encoding)
    given = zip(statement.parameters.values(), document.data.parameters.values(), strict=True)
    data = Data(reader, {family.name: reader.source(family, value, family.place) for family, value in given})
    derive(statement)
    return AgentsModel(data, path).with_parameters(parameters or {})


def open_agents(path: Path, encoding: str = "utf-8") -> AgentsModel:
    """Read a file `model: agents`."""
    return load(path, encoding=encoding)


@dataclass(frozen=True, eq=False, repr=False)
class AgentsModel:
    """Agents, their objectives and their constraints, with values for parameters. Make one with `load`."""

    data: Data
    path: Path | None = None
    games: Games = field(default_factory=Games)

    def __repr__(self) -> str:
        return f"<AgentsModel of {', '.join(self.data.statement.agents) or 'no agents'}>"

    @property
    def statement(self) -> Statement:
        """What the file says, without the parameters' values."""
        return self.data.statement

    @property
    def derivation(self) -> Derivation:
        """The conditions, one formula for each family."""
        return derive(self.data.statement)

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that it was read from."""
        found = [self.path, *(source.file for source in self.data.sources.values())]
        return tuple(dict.fromkeys(filter(None, found)))

    @property
    def parameters(self) -> Mapping[str, Any]:
        """Each parameter's number or array. A member, such as ``c[north]``, can be looked up too."""
        return self.data

    @property
    def batch(self) -> int:
        """How many points of a sweep it likes to solve together."""
        size = sum(self.data.count(each.indices) for each in self.data.statement.unknowns.values())
        return 2500 if self.data.staged else max(4, min(100, 500_000 // size))

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """Return a copy with some parameters, or members of them, changed. Nothing is derived again."""
        return replace(self, data=self.data.changed({**(changes or {}), **more}))

    def system(self) -> System:
        """Return the conditions of all agents moving at once, as a function of one vector."""
        return System(self.data)

    def latex_document(self, closed: Any = None) -> str:
        """Return a LaTeX document with each agent's problem, the derived conditions, and a closed form."""
        from loopcheck.agents.showing.latex import to_latex

        return to_latex(self, closed)

    def solve(
        self,
        method: str = "newton",
        *,
        start: AgentsResult | None = None,
        derivatives: bool | Sequence[str] = False,
        closed_form: bool = False,
        time_limit: float | None = None,
        **options: Any,
    ) -> AgentsResult:
        """Find an equilibrium, and check that no agent can do better alone.

        Parameters
        ----------
        method : {"newton", "projection", "fixed-step"}
            As in `loopcheck.vi.solve`, whose ``tolerance``, ``step``, ``max_iterations`` and ``progress``
            may be given too. A model in stages is solved backwards instead.
        start : AgentsResult, optional
            A nearby equilibrium.
        derivatives : bool or sequence of str
            The parameters by which to differentiate the result; True for all.
        closed_form : bool
            Also look for formulas in the parameters.
        time_limit : float, optional
            The seconds that SymPy may take over stages and closed forms.
        """
        data = self.data
        finding: Finding
        wanted = [n for n in data if n not in data.discrete] if derivatives is True else derivatives or ()
        wanted = [wanted] if isinstance(wanted, str) else wanted
        for name in wanted:
            data.locate(name, data.statement.parameters)
        if data.staged:
            finding = Staged(self.games, data, closed_form, time_limit)
        else:
            system, near = self.system(), start.finding if start else None
            guess = (
                near.found.x if isinstance(near, Settled) and near.system.shapes == system.shapes else None
            )
            finding = settle(system, method, guess, **options)
        result = AgentsResult(self, finding)
        slopes: dict[str, Any] = dict.fromkeys(() if result.failure else wanted)
        for name in slopes:
            with suppress(SolveError):
                slopes[name] = result.derivative(name)
        closed, remarks = self.games.closed(data, finding, time_limit) if closed_form else (None, [])
        changed = [
            key for key, usual in _USUAL.items() if {"method": method, **options}.get(key, usual) != usual
        ]
        if data.staged and changed:
            remarks.append(f"Stages are solved backwards, so these had no effect: {', '.join(changed)}.")
        if time_limit is not None and not (data.staged or closed_form):
            remarks.append("The time limit is for stages and closed forms, so it had no effect.")
        return replace(result, derivatives=slopes, closed=closed, asked=closed_form, remarks=remarks)

    def closed_form(self, time_limit: float | None = None) -> Any:
        """Return the ``formulas`` of the equilibrium and where they hold, ``valid_if``; or None."""
        return self.solve(closed_form=True, time_limit=time_limit).closed

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Yield each point's outcomes, solving it from the one before."""
        staged: list[Data] = []  # these wait, to be solved together
        last = None
        for point in points:
            found: Outcomes | LoopcheckError
            try:
                model = self.with_parameters(point)
                if model.data.staged:
                    staged.append(model.data)
                    continue
                last = model.solve(start=last).require()
                found = last.outcomes
            except LoopcheckError as error:
                found = error
            yield from self._together(staged)
            staged.clear()
            yield found
        yield from self._together(staged)

    def _together(self, points: Sequence[Data]) -> Iterator[Outcomes | LoopcheckError]:
        for data, found in zip(points, self.games.arrays_at(points), strict=True):
            yield found if isinstance(found, LoopcheckError) else outcomes_of(data, found)

    def audit(
        self, candidate: Any = None, tolerance: float = 1e-6, digits: int | None = None
    ) -> pd.DataFrame:
        """List each condition on an answer, with a verdict: ``holds``, ``broken`` or ``undecided``.

        Parameters
        ----------
        candidate : AgentsResult, path or mapping, optional
            By default the model's own answer. A file has the columns ``variable`` and ``value``; a member is
            named ``q[north,2]``, or has its labels in columns ``i`` and ``j``. Any value may be left out.
        tolerance : float
            The residual that the table's solver is allowed.
        digits : int, optional
            The decimals that the table was rounded to. By default each value's own.
        """
        from loopcheck.agents.checking.auditing import audit
        from loopcheck.agents.checking.typed import read_typed

        data, candidate = self.data, self.solve(tolerance=tolerance) if candidate is None else candidate
        if isinstance(candidate, AgentsResult):
            arrays = candidate.finding.arrays or candidate.require().finding.arrays
            families = {**data.statement.reported, **data.statement.agents}
            if {n: a.shape for n, a in arrays.items()} != {
                n: data.shape(f.indices) for n, f in families.items()
            }:
                raise InputError(
                    "this result is of a model with other names or sets", "Audit it with its own"
                )
            typed = {name: (array, 1e-12 * np.abs(array)) for name, array in arrays.items()}
        else:
            typed = read_typed(data, candidate, digits)
        if data.staged:
            return self.games.audit(data, typed, tolerance)
        return audit(self.system(), typed, tolerance)
