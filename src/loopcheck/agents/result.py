"""What solving a model of agents gave, whether its agents move at once or in stages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from loopcheck.agents import wording
from loopcheck.agents.data import Data
from loopcheck.agents.finding import listed
from loopcheck.agents.staging import Finding
from loopcheck.agents.statement import STEADY
from loopcheck.agents.supposing import binding, broken
from loopcheck.errors import InputError, SolveError
from loopcheck.inputs.suppositions import Supposition, warnings

if TYPE_CHECKING:
    import pandas as pd

    from loopcheck.agents.comparing import Reply, SideBySide
    from loopcheck.agents.exact.closed_forms import ClosedForm
    from loopcheck.agents.maps import Map
    from loopcheck.agents.model import AgentsModel
    from loopcheck.agents.regimes import Regimes
    from loopcheck.agents.signs import Signs

MAX_LISTED = 100  # a larger family is one outcome, its total


class Members(Mapping[str, Any]):
    """Arrays seen member by member, under names such as ``q[north,2]``."""

    def __init__(self, data: Data, arrays: Mapping[str, Any]) -> None:
        self.data, self.arrays = data, arrays
        self.families = {name: data.statement.families[name] for name in arrays}

    def __getitem__(self, key: str) -> Any:
        try:
            family, at = self.data.locate(key, self.families)
        except InputError:
            raise KeyError(key) from None
        if len(at) != len(family.indices):
            raise KeyError(key)
        return self.arrays[family.name][at].item()

    def __iter__(self) -> Iterator[str]:
        return (name for family in self.families.values() for name in self.data.members(family))

    def __len__(self) -> int:
        return sum(map(np.size, self.arrays.values()))


def _counted(data: Data, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {n: np.where(data.absent[n], 0.0, a) if n in data.absent else a for n, a in arrays.items()}


def outcomes_of(
    data: Data, arrays: Mapping[str, Any], supposed: Sequence[Supposition] = ()
) -> dict[str, Any]:
    """Return each member that is in a small family or a supposition, and ``total_q`` for a large family."""
    found: dict[str, Any] = {}
    for name, array in (counted := _counted(data, arrays)).items():
        if array.size <= MAX_LISTED:
            found.update(
                zip(data.members(data.statement.families[name]), array.ravel().tolist(), strict=True)
            )
        elif f"total_{name}" not in data.statement.places:
            found[f"total_{name}"] = np.nansum(array).item()
    members = Members(data, counted)
    return found | {
        name: members[name] for each in supposed for name in sorted(each.names) if name in members
    }


def nested(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Return arrays as numbers and nested lists, with None for what is undefined."""
    found = {}
    for name, array in arrays.items():
        gaps = array.dtype.kind == "f" and not np.isfinite(array).all()
        found[name] = np.asarray(np.where(np.isfinite(array), array, None) if gaps else array).tolist()
    return found


@dataclass(frozen=True, eq=False, repr=False)
class AgentsResult:
    """An equilibrium, or why none was found.

    Attributes
    ----------
    model : AgentsModel
    derivatives : mapping
        For each parameter that was asked: what `derivative` gives, or None where the solution jumps.
    closed : object or None
        The closed form, if it was asked for and found: ``formulas`` and ``valid_if``.
    signs, regimes, map : object or None
        Each if it was asked for: `Signs`, `Regimes` and `Map`.
    cases : mapping
        The result of each of the file's cases, if they were asked for.
    """

    model: AgentsModel
    finding: Finding
    derivatives: Mapping[str, dict[str, Any] | None] = field(default_factory=dict)
    closed: ClosedForm | None = None
    asked: bool = False  # for a closed form
    remarks: Sequence[str] = ()
    time_limit: float | None = None
    signs: Signs | None = None
    regimes: Regimes | None = None
    map: Map | None = None
    cases: Mapping[str, AgentsResult] = field(default_factory=dict)

    @property
    def data(self) -> Data:
        """The model's sets and parameters."""
        return self.model.data

    @property
    def status(self) -> str:
        """``converged``, ``not-converged``, or ``not-an-equilibrium`` if an agent would move."""
        return self.finding.trouble[0] if self.finding.trouble else "converged"

    @property
    def failure(self) -> str | None:
        """Why there is no answer to rely on; None if there is one."""
        if not self.finding.trouble:
            return None
        rounded = " Outcomes of other cases are rounded, so a limit that is only just met may fail."
        return self.finding.trouble[1] + (rounded if self.model.loans else "")

    @property
    def residual(self) -> float:
        """The largest violation of a condition."""
        return float(self.finding.steps["residual"])

    @property
    def iterations(self) -> int:
        """The number of steps taken."""
        return int(self.finding.steps["iterations"])

    @property
    def method(self) -> str:
        """How it was solved."""
        return str(self.finding.steps["method"])

    def require(self) -> Self:
        """Return this result if it is an equilibrium, and raise `SolveError` if not."""
        if self.failure:
            raise SolveError(self.failure)
        return self

    @property
    def solution(self) -> dict[str, Any]:
        """Each choice, trade, price, variable, definition and multiplier: a number or an array.

        A member that ``where`` leaves out is NaN.
        """
        return {n: a[()] for n, a in self.finding.arrays.items() if n not in self.data.statement.agents}

    @property
    def objectives(self) -> dict[str, Any]:
        """Each agent's objective: a number or an array."""
        return {n: a[()] for n, a in self.finding.arrays.items() if n in self.data.statement.agents}

    @cached_property
    def members(self) -> Members:
        """Every value and objective by its member's name, such as ``q[north,2]``."""
        return Members(self.data, _counted(self.data, self.require().finding.arrays))

    @property
    def outcomes(self) -> dict[str, float]:
        """A sweep's row: each member. A family ``q`` of over 100 has ``total_q`` and those in ``suppose``."""
        return outcomes_of(self.data, self.require().finding.arrays, self.model.supposed)

    @cached_property
    def not_unique(self) -> frozenset[str]:
        """The families, members and totals that have another value at another equilibrium."""
        found = set()
        for name, marks in self.require().finding.marks.items():
            if marks.any():
                family = self.data.statement.families[name]
                found |= {name, *(self.data.member(family, at) for at in np.argwhere(marks))}
                found |= {f"total_{name}"} & outcomes_of(self.data, {name: marks}).keys()
        return frozenset(found)

    def error(self, name: str) -> float:
        """Return how far an outcome or member may be off."""
        errors = self.require().finding.errors
        if name.startswith("total_") and name not in self.members:
            return float(np.nansum(errors[name.removeprefix("total_")]))
        return float(Members(self.data, _counted(self.data, errors))[name])

    @cached_property
    def checks(self) -> dict[str, Any] | None:
        """How far the answer can be trusted, as in the JSON; None if the conditions were not solved."""
        finding = self.finding
        if self.status == "not-converged" or not finding.arrays:
            return None
        marks = {} if self.failure else {name: each for name, each in finding.marks.items() if each.any()}
        verdicts = {word for each in finding.verdicts.values() for word in each.flat}
        return {
            "monotone": finding.monotone,
            "not_unique": list(marks),
            "not_unique_members": nested(marks),
            "agents": nested(finding.verdicts),
            "gains": nested(finding.gains),
            "deviation": "profitable" if self.failure else "none-found" if "searched" in verdicts else "none",
        }

    def derivative(self, parameter: str) -> dict[str, Any]:
        """Return how fast each value and objective changes as a parameter, or one member of it, rises.

        At a kink this is the derivative for an increase. It is NaN for a value that is not unique.
        """
        family, _ = self.data.locate(parameter, self.data.statement.parameters)
        if family.name in self.data.statement.discrete:
            raise InputError(
                f"{family.name} is a count or a stage, so nothing has a derivative by it", "Sweep it"
            )
        slopes, marks = self.require().finding.derivative(parameter), self.finding.marks
        for loan in self.model.loans:  # the chain rule, through the outcomes of other cases
            lender = loan.model
            if family.name in lender.parameters and not (
                lender.sets(parameter) or self.model.sets(parameter)
            ):
                rates = Members(lender.data, _counted(lender.data, loan.result.derivative(parameter)))
                for own, member in loan.members().items():
                    through = self.finding.derivative(own)
                    slopes = {name: each + through[name] * rates[member] for name, each in slopes.items()}
        return {name: np.where(marks[name], np.nan, each + 0.0)[()] for name, each in slopes.items()}

    @cached_property
    def broken(self) -> list[str]:
        """The model's suppositions that these values break."""
        return broken(self.model, {} if self.failure else self.members)

    @property
    def binding(self) -> list[str]:
        """The inequalities that hold with equality, and the bounds as in ``q = 0``, of a small model."""
        return binding(self)

    @cached_property
    def replies(self) -> dict[str, Reply]:
        """With a closed form, each later choice as a formula of the moves before it."""
        if not (self.closed and self.data.staged):
            return {}
        from loopcheck.agents.comparing import replies_of

        return replies_of(self, self.time_limit)

    @property
    def with_cases(self) -> dict[str, AgentsResult]:
        """This result and those of its cases, by name."""
        return {self.model.name: self, **self.cases}

    @property
    def closed_forms(self) -> dict[str, ClosedForm]:
        """The closed form of each of those that has one."""
        return {name: each.closed for name, each in self.with_cases.items() if each.closed}

    @cached_property
    def compared(self) -> SideBySide | None:
        """The closed forms of all cases, with the factors that they share named once."""
        if not (self.cases and self.closed_forms):
            return None
        from loopcheck.agents.comparing import side_by_side

        columns = {name: each.formulas for name, each in self.closed_forms.items()}
        return side_by_side(columns, [each.model for each in self.with_cases.values()])

    @property
    def _warnings(self) -> list[str]:
        sources = self.data.sources
        found = {name: float(sources[name].whole) for name in self.model.found}
        return list(warnings(self.broken, found))

    @property
    def notes(self) -> list[str]:
        """What was proved, what was only searched, and what is not unique."""
        own = [*wording.notes(self.data, self.finding), *self._remarks]
        for name, each in self.cases.items():
            settled = each.checks and each.checks["deviation"] == "none" and not each.checks["not_unique"]
            said = each._remarks if settled else [each.failure, *each.notes]
            own += [f"{name}: {note}" for note in said if note and note not in own]
        return own

    @property
    def _remarks(self) -> list[str]:
        found = [*wording.idle(self.data, self.model.used_elsewhere), *self.remarks, *self._warnings]
        return found + [note for each in (self.signs, self.regimes) if each for note in each.notes]

    @property
    def warnings(self) -> list[str]:
        """Whose move is only searched, and not proved best."""
        searched = [name for name, each in self.finding.verdicts.items() if "searched" in each]
        return (
            [f"No better move was found for {listed(searched)}, but that is not proved."] if searched else []
        )

    def headline(self) -> str:
        """Say what the agents choose and get, or why there is no answer."""
        said = [*self._warnings, self.failure or wording.headline(self.data, self.finding)]
        if failed := [name for name, each in self.cases.items() if each.failure]:
            said.append(f"No equilibrium was found in {listed(failed)}.")
        if breaking := [name for name, each in self.cases.items() if each.broken]:
            said.append(f"The values break a supposition in {listed(breaking)}.")
        return " ".join(said)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the agents, the single values, one table for each set of indices, and all that was asked."""
        from loopcheck.agents.tables import tables

        return tables(self)

    def to_dict(self) -> dict[str, Any]:
        """Return what ``loopcheck equilibrium --json`` prints."""
        arrays, statement = self.finding.arrays, self.data.statement
        found = {"status": self.status, **self.finding.steps, "reason": self.failure, "checks": self.checks}
        found["notes"] = self.notes
        found["solution"] = nested({name: arrays[name] for name in statement.reported}) if arrays else None
        found["objectives"] = (
            None if self.failure else nested({name: arrays[name] for name in statement.agents})
        )
        if statement.motion:
            from loopcheck.agents.paths import steady

            found["steady"] = None if self.failure else steady(self.data, arrays)
            (found["solution"] or {}).pop(STEADY, None)
        found["sets"] = {name: list(self.data.labels(index)) for name, index in statement.indices.items()}
        if self.derivatives:
            found["derivatives"] = {by: each and nested(each) for by, each in self.derivatives.items()}
        if self.asked:
            found["closed_form"] = self.closed and wording.formulas(self.data, self.closed)
            found["valid_if"] = self.closed and self.closed.conditions()
            if self.closed and self.closed.valid_if is None:
                found["local_if"] = self.closed.local_conditions()
            if self.data.staged:
                found["replies"] = {name: each.to_dict() for name, each in self.replies.items()}
        if self.model.supposed:
            found |= {"suppose": self.model.suppositions, "broken": self.broken}
        if self.model.found:
            found["found_values"] = {name: float(self.data.sources[name].whole) for name in self.model.found}
        if self.signs:
            found |= {"signs": self.signs.words(), "mixed": self.signs.mixed()}
        if self.regimes:
            found["regimes"] = [each.to_dict() for each in self.regimes.listed]
        if self.cases:
            found["cases"] = {name: each.to_dict() for name, each in self.cases.items()}
        if self.compared:
            found["side_by_side"] = self.compared.to_dict()
        return found

    def latex_document(self) -> str:
        """Return a LaTeX document with the model and all that was asked of it."""
        from loopcheck.agents.latex import result_latex

        return result_latex(self)

    def __repr__(self) -> str:
        return f"<AgentsResult: {self.status}>"

    def _repr_html_(self) -> str:
        shown = [table.to_html(index=False, max_rows=20) for table in self.tables().values()]
        return "".join([f"<p>{escape(self.headline())}</p>", *shown])
