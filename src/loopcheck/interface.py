"""What every kind of model and every result offers. Commands, reports, sweeps and claims know nothing else.

`Model` and `Result` are required. Each further protocol is an optional power: a class has it by having its
members, and a reader asks with `isinstance`.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

from loopcheck.errors import LoopcheckError, SolveError

if TYPE_CHECKING:
    import pandas as pd
    import sympy
    from numpy.typing import ArrayLike

Outcomes = Mapping[str, float | int | str | bool]
HOLDS, BROKEN, UNDECIDED = "holds", "broken", "undecided"


class Result(Protocol):
    """What solving a model gave."""

    @property
    def status(self) -> str:
        """One word, such as ``optimal`` or ``infeasible``."""

    @property
    def failure(self) -> str | None:
        """Why there is no answer to rely on. Empty or None when there is one."""

    @property
    def outcomes(self) -> Outcomes:
        """The named values that make a sweep's row."""

    @property
    def notes(self) -> Sequence[str]:
        """Sentences on what was left out, assumed, or only searched."""

    def headline(self) -> str:
        """Answer what was asked in a few sentences, with any warning that undoes the answer."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the result's tables by name."""

    def to_dict(self) -> dict[str, Any]:
        """Return what ``--json`` prints."""


class Model(Protocol):
    """A model with values for its parameters. It never changes."""

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file that it was read from."""

    @property
    def parameters(self) -> Mapping[str, Any]:
        """What ``-p`` and a sweep may set, with the present values."""

    def with_parameters(self, changes: Mapping[str, Any], /) -> Self:
        """Return a copy with these parameters changed."""

    def solve(self) -> Result:
        """Solve it. The options of the kind's command are keyword arguments."""

    def audit(self, candidate: Any = None) -> pd.DataFrame:
        """List each condition on an answer: condition, where, value, limit, miss and verdict.

        The answer is a result, a file as ``--audit`` takes it, or by default the model's own.
        """


class Formulas(Protocol):
    """An answer in closed form."""

    @property
    def formulas(self) -> Mapping[str, sympy.Expr]:
        """The formula of each outcome or member that has one."""

    @property
    def valid_if(self) -> Sequence[sympy.Basic]:
        """The comparisons under which the formulas are the answer."""


@runtime_checkable
class SolvesMany(Protocol):
    """A model that solves many points faster together than one by one."""

    def outcomes_at(self, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
        """Yield the outcomes under each set of changes, or why there are none."""


@runtime_checkable
class HasBatch(Protocol):
    """A model that knows how many of its points are a fair task for one worker."""

    @property
    def batch(self) -> int:
        """That number of points."""


@runtime_checkable
class HasFileParameters(Protocol):
    """A model with parameters that name files, which must travel with a sweep."""

    @property
    def file_parameters(self) -> Sequence[str]:
        """The names of those parameters."""


@runtime_checkable
class HasClosedForm(Protocol):
    """A model that can give its answer as formulas of its parameters."""

    def closed_form(self) -> Formulas | None:
        """Return the formulas that hold at the present values, or None if none were found."""


@runtime_checkable
class HasSuppositions(Protocol):
    """A model that says what it takes for granted."""

    @property
    def suppositions(self) -> Sequence[str]:
        """The entries of its ``suppose`` as typed: ``positive``, ``interior``, comparisons and chains."""

    @property
    def fixed(self) -> Collection[str]:
        """The parameters, or members of them, that its case sets. ``positive`` leaves them out."""

    def broken_at(self, point: Mapping[str, Any], outcomes: Outcomes) -> Sequence[str]:
        """List the suppositions that these changes, or their outcomes, break."""


@runtime_checkable
class HasOpenValues(Protocol):
    """A model that finds values for the parameters that its file gives none."""

    @property
    def found(self) -> Collection[str]:
        """Those parameters, but for any that has been set since."""

    def supposing(self, entries: Sequence[str] = ()) -> Self:
        """Return a copy in which they are found anew, to meet these suppositions as well as its own.

        An entry that names something that the model lacks is passed over.
        """


@runtime_checkable
class HasLatex(Protocol):
    """A model that can typeset itself."""

    def latex_document(self) -> str:
        """Return a whole LaTeX document with the model and what is derived from it."""


@runtime_checkable
class HasMembers(Protocol):
    """A result with more named values than the outcomes in a sweep's row."""

    @property
    def members(self) -> Outcomes:
        """Each by the name that a claim uses, such as ``q[north,2]``."""


@runtime_checkable
class KnowsUniqueness(Protocol):
    """A result that has looked for other answers as good as itself."""

    @property
    def not_unique(self) -> Container[str]:
        """The outcomes and members that have another value in one of them."""


@runtime_checkable
class HasWarnings(Protocol):
    """A result with notes that whoever relies on its numbers should read."""

    @property
    def warnings(self) -> Sequence[str]:
        """What limits the answer, or was left out of the input. A claim shows them."""


@runtime_checkable
class KnowsError(Protocol):
    """A result that estimates its own numerical error."""

    def error(self, name: str) -> float:
        """Return the absolute error of an outcome or member, in its own units. It is 0 if that is exact."""


def audit_table(
    condition: ArrayLike,
    where: ArrayLike,
    value: ArrayLike,
    limit: ArrayLike,
    miss: ArrayLike,
    verdict: Iterable[str | bool],
) -> pd.DataFrame:
    """Return the table of `Model.audit` from its columns. A verdict may be a truth value."""
    import pandas as pd

    words = [each if isinstance(each, str) else HOLDS if each else BROKEN for each in verdict]
    columns = {"condition": condition, "where": where, "value": value, "limit": limit, "miss": miss}
    return pd.DataFrame(columns | {"verdict": words}).reset_index(drop=True)


def outcomes_at(model: Model, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
    """Yield each point's outcomes, or why it has none, from any model."""
    if isinstance(model, SolvesMany):
        yield from model.outcomes_at(points)
        return
    for point in points:
        try:
            result = model.with_parameters(point).solve()
            yield SolveError(result.failure) if result.failure else result.outcomes
        except LoopcheckError as error:
            yield error
