"""What every kind of model and every result offers. Commands, reports and sweeps know nothing else."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from loopcheck.errors import LoopcheckError, SolveError

if TYPE_CHECKING:
    import pandas as pd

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


def audit_table(condition: Any, where: Any, value: Any, limit: Any, miss: Any, verdict: Any) -> pd.DataFrame:
    """Return the table of `Model.audit` from its columns. A verdict may be a truth value."""
    import pandas as pd

    words = [each if isinstance(each, str) else HOLDS if each else BROKEN for each in verdict]
    columns = {"condition": condition, "where": where, "value": value, "limit": limit, "miss": miss}
    return pd.DataFrame(columns | {"verdict": words}).reset_index(drop=True)


def outcomes_at(model: Model, points: Sequence[Mapping[str, Any]]) -> Iterator[Outcomes | LoopcheckError]:
    """Yield each point's outcomes, or why it has none.

    A model that solves many points faster together has a method of this name, and `batch`, how many it likes.
    """
    if together := getattr(model, "outcomes_at", None):
        yield from together(points)
        return
    for point in points:
        try:
            result = model.with_parameters(point).solve()
            yield SolveError(result.failure) if result.failure else result.outcomes
        except LoopcheckError as error:
            yield error
