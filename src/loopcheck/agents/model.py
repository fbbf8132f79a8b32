"""A model of agents: its file and cases opened, its parameters changed, and its equilibrium found."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from loopcheck.agents.cases import BASE, Case, CasesFile, case_names, earlier_than, subgame
from loopcheck.agents.conditions import Derivation, derive
from loopcheck.agents.data import Data, Reader, Source
from loopcheck.agents.dynamics import without_states
from loopcheck.agents.reading import state
from loopcheck.agents.result import AgentsResult, outcomes_of
from loopcheck.agents.settling import Settled, settle
from loopcheck.agents.staging import Finding, Games
from loopcheck.agents.statement import Statement
from loopcheck.agents.supposing import after_moves, applying, broken, refuse_contradictions, supposed
from loopcheck.agents.system import System
from loopcheck.errors import InputError, LoopcheckError, Place, SolveError, unknown_name
from loopcheck.inputs.documents import Document, read_document, validate
from loopcheck.inputs.formulas import normal_name, split_member
from loopcheck.inputs.suppositions import Supposition, read_suppositions
from loopcheck.interface import Outcomes
from loopcheck.progress import tell
from loopcheck.symbolic.algebra import UndecidedError
from loopcheck.symbolic.indexed import ref

if TYPE_CHECKING:
    import pandas as pd

    from loopcheck.agents.borrowing import Loan
    from loopcheck.agents.exact.closed_forms import ClosedForm
    from loopcheck.symbolic.models import Algebra

_USUAL = {"method": "newton", "step": 0.01, "tolerance": 1e-6, "max_iterations": None}


def load(
    source: str | PathLike[str] | Mapping[str, Any],
    parameters: Mapping[str, Any] | None = None,
    *,
    case: str | None = None,
    encoding: str = "utf-8",
) -> AgentsModel:
    """Read a model of agents, and derive its conditions.

    Parameters
    ----------
    source : path or mapping
        A YAML file, or the same keys as a mapping, whose parameters may be NumPy arrays.
    parameters : mapping, optional
        Other values for some parameters, or for members such as ``c[north]``.
    case : str, optional
        One of the file's ``cases``.
    encoding : str
        Of the file, and of the CSV files that it names.
    """
    if isinstance(source, Mapping):
        document = validate(source, CasesFile)
    else:
        document = read_document(source, CasesFile, encoding)
    model = Study(document, encoding).model(BASE if case is None else case)
    return model.with_parameters(parameters).supposing() if parameters else model


class Study:
    """A file and its cases, at the file's values. Each is stated once, when it is first needed."""

    def __init__(self, document: Document[CasesFile], encoding: str) -> None:
        self.document, self.encoding, self.names = document, encoding, case_names(document)
        self._begun: list[str] = []
        statement = state(document)  # type: ignore[arg-type]
        keys = dict(zip(statement.parameters, document.data.parameters, strict=False))  # less states
        found = [name for name, key in keys.items() if document.data.parameters[key] is None]
        for name in statement.discrete.intersection(found):
            raise InputError(f"{name} is a count or a stage", "Give it a number", statement.places[name])
        self._fill({keys[name]: 0.31 + 0.013 * at for at, name in enumerate(found)})  # until they are found
        base = replace(self._stated(self.document, statement), found=found)
        base = replace(base, supposed=self._supposed(document, base)).supposing()
        self._fill({keys[name]: base.data[name] for name in found})
        refuse_contradictions(base)
        self._models = {BASE: replace(base, changes={})}

    def _fill(self, values: Mapping[str, float]) -> None:
        data = self.document.data
        filled = data.model_copy(update={"parameters": {**data.parameters, **values}})
        self.document = replace(self.document, data=filled)

    def _supposed(self, document: Document[CasesFile], model: AgentsModel) -> tuple[Supposition, ...]:
        return supposed(document.data.suppose, partial(document.place, "suppose"), model.data)

    def _stated(self, document: Document[CasesFile], statement: Statement) -> AgentsModel:
        statement = without_states(statement)
        reader = Reader(statement, document.path.parent if document.path else Path(), self.encoding)
        given = zip(statement.parameters.values(), document.data.numbers(), strict=True)
        data = Data(reader, {each.name: reader.source(each, value, each.place) for each, value in given})
        derive(statement)
        return AgentsModel(data, document.path, study=self)

    def model(self, name: str) -> AgentsModel:
        """Return a case, or the file itself."""
        if name in self._models:
            return self._models[name]
        if name not in self.names:
            raise unknown_name("case", name, [BASE, *self.names], self.document.place())
        if name in self._begun:
            circle = " uses ".join([*self._begun[self._begun.index(name) :], name])
            place = self.document.place("cases", name)
            raise InputError(f"these cases go in a circle: {circle}", "Write out one of the outcomes", place)
        self._begun.append(name)
        try:
            self._models[name] = self._case(Case(self.document, name, self._models[BASE].statement.places))
        finally:
            self._begun.pop()
        return self._models[name]

    def _case(self, case: Case) -> AgentsModel:
        loans, borrowed = [], {}
        for other, outcomes in case.borrowed.items():
            from loopcheck.agents.borrowing import Loan

            loans.append(loan := Loan(other, self.model(other), outcomes))
            statement = loan.model.statement
            known = statement.outcomes
            for name in (name for name in outcomes.values() if name not in known):
                raise unknown_name(f"outcome of {other},", name, known, case.place())
            for own, value in loan.values().items():
                borrowed[str(ref(own, map(statement.spelt, known[outcomes[own]].indices)))] = value
        document = case.document(borrowed)
        model = self._stated(document, case.statement(document))
        try:
            data = model.data.changed(case.members)
        except InputError as error:
            raise InputError(error.cause, error.remedy, case.place("parameters")) from None
        model = replace(model, data=data, name=case.name, fixed=case.fixed, loans=tuple(loans))
        base = self._models[BASE]
        kept = self._supposed(document, model) if "suppose" in case.own else applying(base.supposed, model)
        model = replace(
            model, supposed=kept, found=[n for n in base.found if n in data and not model.sets(n)]
        )
        refuse_contradictions(model)
        return model


@dataclass(frozen=True, eq=False)
class _Settable(Mapping[str, Any]):
    """The parameters, but for those that stand for outcomes of other cases."""

    data: Data
    hidden: frozenset[str]

    def __getitem__(self, key: str) -> Any:
        if split_member(key)[0] in self.hidden:
            raise KeyError(key)
        return self.data[key]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.data if name not in self.hidden)

    def __len__(self) -> int:
        return len(self.data) - len(self.hidden)


@dataclass(frozen=True, eq=False, repr=False)
class AgentsModel:
    """Agents, their objectives and their constraints, with values for parameters. Make one with `load`.

    Attributes
    ----------
    name : str
        Its case, or ``base`` for the file itself.
    fixed : collection of str
        The parameters that its case sets.
    found : collection of str
        The parameters that the file gives no value, and for which one was found.
    """

    data: Data
    path: Path | None = None
    games: Games = field(default_factory=Games)
    study: Study | None = None
    name: str = BASE
    fixed: Collection[str] = ()
    found: Collection[str] = ()
    supposed: tuple[Supposition, ...] = ()
    loans: tuple[Loan, ...] = ()
    changes: Mapping[str, Any] = field(default_factory=dict)  # from the file's values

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
        found += [file for loan in self.loans for file in loan.model.files]
        return tuple(dict.fromkeys(filter(None, found)))

    @property
    def parameters(self) -> Mapping[str, Any]:
        """Each parameter's number or array. A member, such as ``c[north]``, can be looked up too."""
        return _Settable(self.data, self.borrowed) if self.loans else self.data

    @property
    def suppositions(self) -> list[str]:
        """The entries of its ``suppose``, as typed."""
        return [each.text for each in self.supposed]

    @property
    def borrowed(self) -> frozenset[str]:
        """The names that stand for outcomes of other cases."""
        return frozenset(name for loan in self.loans for name in loan.outcomes)

    def sets(self, parameter: str) -> bool:
        """Say whether its case sets a parameter or a member."""
        name = normal_name(parameter).replace(" ", "")
        return name in self.fixed or split_member(name)[0] in self.fixed

    @property
    def cases(self) -> list[str]:
        """The names of the file's cases. A case has none of its own."""
        return self.study.names if self.study and self.name == BASE else []

    @property
    def used_elsewhere(self) -> Collection[str]:
        """The parameters that another case of its file may need, though it does not."""
        if self.study is None:
            return ()
        if self.name != BASE:
            return self.study.model(BASE).data.sources.keys()
        return set(re.findall(r"\w+", normal_name(repr(self.study.document.data.cases))))

    def case(self, name: str) -> AgentsModel:
        """Return one of the `cases`, with this model's values for what the case does not set."""
        if not self.study or name not in self.cases:
            raise unknown_name("case", name, self.cases)
        model = self.study.model(name)._following(self.changes)
        return replace(
            model, found=[each for each in self.found if each in model.data and not model.sets(each)]
        )

    def after(self, choice: str, result: AgentsResult | None = None) -> AgentsModel:
        """Return the game from a choice's stage on. Earlier moves are parameters, as in equilibrium.

        They are supposed to keep within their bounds and constraints, and need not be positive.
        """
        if not (made := earlier_than(self.data, choice)):
            return self
        arrays, data = (result or self.solve()).require().finding.arrays, self.data
        moves = {each.name: Source(np.nan_to_num(arrays[each.name]), each.place) for each in made}
        data = Data(replace(data.reader, statement=subgame(data, made)), {**data.sources, **moves})
        later = replace(self, data=data, games=Games(), study=None, found=())
        return replace(later, supposed=applying(after_moves(self, moves), later))

    @cached_property
    def _playable(self) -> Data:
        """Its data, unless they leave a differential game with no equilibrium that can be given."""
        motion = self.data.statement.motion
        if motion and motion.choices:
            from loopcheck.agents.paths import require_equilibrium

            require_equilibrium(self.data)
        return self.data

    @property
    def batch(self) -> int:
        """How many points of a sweep it likes to solve together."""
        return 2500 if self.data.staged else max(4, min(100, 500_000 // self.data.size))

    def with_parameters(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """Return a copy with some parameters, or members of them, changed. Nothing is derived again."""
        changes = {**(changes or {}), **more}
        for key in (key for key in changes if split_member(normal_name(str(key)))[0] in self.borrowed):
            raise unknown_name("parameter", key, self.parameters)
        for key in changes if self.study and self.cases else ():
            if (name := split_member(normal_name(str(key)))[0]) not in self.data.sources:
                for case in (case for case in self.cases if name in self.case(case).parameters):
                    raise InputError(f"{name} is a parameter of the case {case} alone", "Choose that case")
        return self._changed(changes, {key: each for key, each in changes.items() if not self.sets(str(key))})

    def _following(self, changes: Mapping[str, Any]) -> Self:
        """Take over those changes of the file's values that the case does not overrule."""
        own = {
            key: each
            for key, each in changes.items()
            if split_member(normal_name(str(key)))[0] in self.data.sources and not self.sets(str(key))
        }
        members = {name: self.data[name] for name in self.fixed if split_member(name)[0] in own}
        return self._changed(own | members, changes) if changes else self

    def _changed(self, own: Mapping[str, Any], shared: Mapping[str, Any]) -> Self:
        """Change its `own` parameters, and the `shared` ones in the cases that it borrows from."""
        data, loans = self.data.changed(own), self.loans
        if shared and loans:
            loans = tuple(replace(loan, model=loan.model._following(shared)) for loan in loans)
            data = data.changed({name: value for loan in loans for name, value in loan.values().items()})
        whole = {normal_name(str(key)) for key in own}
        kept = {key: each for key, each in self.changes.items() if split_member(str(key))[0] not in whole}
        found = [name for name in self.found if name not in whole]
        return replace(self, data=data, loans=loans, changes=kept | dict(own), found=found)

    def broken_at(self, point: Mapping[str, Any], outcomes: Outcomes) -> list[str]:
        """List the suppositions that these changes, or their outcomes, break."""
        return broken(self.with_parameters(point), outcomes) if self.supposed else []

    def supposing(self, entries: Sequence[str] = ()) -> Self:
        """Return a copy with the `found` values found anew, to meet these suppositions as well as its own."""
        if not self.found:
            return self
        more = read_suppositions(list(entries), lambda _: Place(key="suppose"), self.statement.places)
        members = {key: each for key, each in self.changes.items() if split_member(str(key))[1]}
        from loopcheck.agents.open_values import values_for

        values = values_for(replace(self, supposed=(*self.supposed, *applying(more, self))), members)
        return replace(self.with_parameters(values), found=self.found)

    def system(self) -> System:
        """Return the conditions of all agents moving at once, as a function of one vector."""
        return System(self._playable)

    def latex_document(self, closed: ClosedForm | None = None) -> str:
        """Return a LaTeX document with each agent's problem, the derived conditions, and a closed form."""
        from loopcheck.agents.latex import to_latex

        return to_latex(self, closed)

    def solve(
        self,
        method: str = "newton",
        *,
        start: AgentsResult | None = None,
        derivatives: bool | Sequence[str] = False,
        closed_form: bool = False,
        time_limit: float | None = None,
        signs: bool = False,
        regimes: bool = False,
        cases: bool = False,
        map_over: Sequence[Sequence[Any]] | None = None,
        best: str | None = None,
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
            About the seconds that exact algebra may take. They are counted in steps, and not by a clock.
        signs, regimes : bool
            Also find the sign of each derivative, or every regime, for all the values that it supposes.
        cases : bool
            Also solve each of its cases, with the same options.
        map_over : sequence, optional
            Two of (name, low, high), over which to map the regimes. If it is empty, two are chosen.
        best : str, optional
            Map instead which case has most of this outcome; ``total`` is the sum of the objectives.
        """
        data = self._playable
        finding: Finding
        wanted = (
            [n for n in self.parameters if n not in data.statement.discrete]
            if derivatives is True
            else derivatives or ()
        )
        wanted = [wanted] if isinstance(wanted, str) else wanted
        for name in wanted:
            data.locate(name, data.statement.parameters)
        if data.staged:
            finding = self.games.staged(data, time_limit)
        else:
            system, near = self.system(), start.finding if start else None
            guess = (
                near.found.x if isinstance(near, Settled) and near.system.shapes == system.shapes else None
            )
            finding = settle(system, method, guess, **options)
            if method == "newton" and options.get("max_iterations") is None:
                finding = self.games.certified(data, finding, time_limit)
        result = AgentsResult(self, finding)
        slopes: dict[str, Any] = dict.fromkeys(() if result.failure else wanted)
        for name in slopes:
            with suppress(SolveError):
                slopes[name] = result.derivative(name)
        closed, remarks = None, []
        if closed_form and not result.failure:
            closed, said = self._closed(finding, time_limit)
            remarks.append(said)
        changed = [
            key for key, usual in _USUAL.items() if {"method": method, **options}.get(key, usual) != usual
        ]
        if data.staged and changed:
            remarks.append(f"Stages are solved backwards, so these had no effect: {', '.join(changed)}.")
        if time_limit is not None and not (data.staged or closed_form or result.method == "symbolic"):
            remarks.append("The time limit is for exact algebra, so it had no effect.")
        result = replace(result, derivatives=slopes, closed=closed, asked=closed_form, time_limit=time_limit)
        others = {}
        for name in self.cases if cases else ():
            tell(f"Solving the case {name}")
            case = self.case(name)
            own = derivatives is True or [each for each in wanted if each in case.parameters]
            asked: dict[str, Any] = {"closed_form": closed_form, "signs": signs, "regimes": regimes}
            others[name] = case.solve(method, derivatives=own, time_limit=time_limit, **asked, **options)
        result = replace(result, remarks=remarks, cases=others)
        if signs or regimes or best or map_over is not None:
            return self._over_suppositions(result, signs, regimes, map_over, best)
        return result

    def _closed(self, finding: Finding, time_limit: float | None) -> tuple[ClosedForm | None, str]:
        closed, said = self.games.closed(self.data, finding, time_limit)
        if closed is None:
            return closed, said
        from loopcheck.agents.comparing import in_the_files_terms

        try:
            closed = in_the_files_terms(self, closed, time_limit)
        except UndecidedError as error:
            return None, f"No closed form is given, only the numbers: {error}."
        return closed, closed.note()

    def _over_suppositions(
        self,
        result: AgentsResult,
        signs: bool,
        regimes: bool,
        map_over: Sequence[Sequence[Any]] | None,
        best: str | None,
    ) -> AgentsResult:
        """Add to a result what is asked of all the values that the model supposes."""
        from loopcheck.agents import maps
        from loopcheck.agents.regimes import regimes_of
        from loopcheck.agents.signs import signs_of

        result = replace(result, regimes=regimes_of(self) if regimes else None)
        try:
            if best or map_over is not None:
                ranges = (
                    maps.read_ranges(self, map_over) if map_over else maps.usual_ranges(self, result.regimes)
                )
                result = replace(result, map=maps.map_of(self, ranges, best))
        except UndecidedError as error:
            result = replace(result, remarks=[*result.remarks, f"No map is drawn: {error}."])
        return replace(result, signs=signs_of(self) if signs else None)

    def closed_form(self, time_limit: float | None = None) -> ClosedForm | None:
        """Return the ``formulas`` of the equilibrium and where they hold, ``valid_if``; or None."""
        return self.solve(closed_form=True, time_limit=time_limit).closed

    def algebra(self) -> Algebra:
        """Return it in exact terms, for deciding claims."""
        from loopcheck.agents.borrowing import BorrowingAlgebra

        data = self.data
        if self.statement.bounds_need_path:
            try:
                data = self._playable
            except InputError as error:
                raise UndecidedError(error.cause) from None
        own = self.games.algebra(data, lambda: self.solve().require().finding)
        return BorrowingAlgebra(own, self) if self.loans else own

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Yield each point's outcomes, solving it from the one before."""
        staged: list[Data] = []  # these wait, to be solved together
        last = None
        for point in points:
            found: Outcomes | LoopcheckError
            try:
                model = self.with_parameters(point)
                if model._playable.staged:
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
            yield found if isinstance(found, LoopcheckError) else outcomes_of(data, found, self.supposed)

    def audit(
        self,
        candidate: AgentsResult | str | PathLike[str] | Mapping[str, Any] | None = None,
        tolerance: float = 1e-6,
        digits: int | None = None,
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
        from loopcheck.agents.auditing import audit, read_typed

        data, candidate = self._playable, self.solve(tolerance=tolerance) if candidate is None else candidate
        if isinstance(candidate, AgentsResult):
            arrays = candidate.finding.arrays or candidate.require().finding.arrays
            shapes = {name: data.shape(each.indices) for name, each in data.statement.outcomes.items()}
            if {name: each.shape for name, each in arrays.items()} != shapes:
                raise InputError(
                    "this result is of a model with other names or sets", "Audit it with its own"
                )
            typed = {name: (array, 1e-12 * np.abs(array)) for name, array in arrays.items()}
        else:
            typed = read_typed(data, candidate, digits)
        if data.staged:
            return self.games.audit(data, typed, tolerance)
        return audit(self.system(), typed, tolerance)
