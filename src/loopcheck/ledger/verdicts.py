"""Verdicts, the trials of single checks behind them, and when a value agrees with a printed one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from loopcheck.errors import InputError, SolveError
from loopcheck.ledger.ranges import Point, Space
from loopcheck.ledger.scope import Scope
from loopcheck.symbolic.conditions import Condition

if TYPE_CHECKING:
    import pandas as pd


class Verdict(StrEnum):
    """What became of a claim."""

    REPRODUCED = "reproduced"
    WITH_CHANGES = "reproduced-with-changes"
    NOT_REPRODUCED = "not-reproduced"
    INCONSISTENT = "inconsistent"
    NOT_CHECKABLE = "not-checkable"


MEANINGS = {
    Verdict.REPRODUCED: "follows from the paper's own model and inputs",
    Verdict.WITH_CHANGES: "fails as printed, and follows after a change that the claim names",
    Verdict.NOT_REPRODUCED: "the paper's model and inputs give something else",
    Verdict.INCONSISTENT: "the paper's own numbers or statements contradict each other",
    Verdict.NOT_CHECKABLE: "turns on an input that is not in the text, or on a value that is not unique",
}


ADVERSE = (Verdict.NOT_REPRODUCED, Verdict.INCONSISTENT)
EVIDENCE = {
    "proved": "decided in exact algebra, for every equilibrium at every point of the stated set",
    "computed": "calculated at the stated values",
    "sampled": "tried at many points of a range, which is no proof",
}
BASES = {
    "published": "uses only the paper's own inputs",
    "assumed": "also uses a range for an input that the paper leaves out",
    "illustration": "our own data stand in for the paper's",
}


@dataclass(frozen=True, eq=False)
class Finding:
    """What the paper prints and what we compute, as short rounded text, with the cells behind them.

    Attributes
    ----------
    evidence, basis : str
        A key of `EVIDENCE`, and one of `BASES`.
    counterexample : mapping or None
        Values of parameters at which the claim fails.
    fixed : mapping
        Each parameter that was held at one value.
    rerun : tuple of str
        For a counterexample, a whole command for each model, to be run in the paper's folder.
    holds_if : tuple of str
        For a claim that fails, comparisons under which it does hold.
    miss : str or None
        ``last-digit`` if each failing number is off by at most one unit of its last printed digit.
    notes : tuple of str
        Sentences that belong to the verdict, such as the change on which it rests.
    hints : tuple of str
        Simple slips that would explain a failure. They decide nothing.
    curves : tuple of DataFrame
        For each trend, the parameter and then the outcome along it.
    """

    printed: str
    computed: str
    verdict: Verdict
    detail: pd.DataFrame | None = None
    _: KW_ONLY
    evidence: str = "computed"
    basis: str = "published"
    counterexample: Mapping[str, Any] | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    rerun: tuple[str, ...] = ()
    holds_if: tuple[str, ...] = ()
    miss: str | None = None
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    curves: tuple[pd.DataFrame, ...] = ()


def rounding(printed: str | float) -> float:
    """Return half a unit in the last printed digit. A float has the digits that Python prints for it."""
    return 0.5 * 10.0 ** int(Decimal(str(printed)).as_tuple().exponent)


def agrees(printed: str | float, computed: float, error: float = 0.0) -> bool:
    """Say whether `computed` rounds to `printed`, given our numerical or propagated `error`."""
    gap = abs(Decimal(str(printed)) - Decimal(float(computed)))
    return gap.is_finite() and bool(gap <= (rounding(printed) + error) * (1 + 1e-9))


def holds(
    as_printed: bool, *, with_changes: bool = False, otherwise: Verdict = Verdict.NOT_REPRODUCED
) -> Verdict:
    """Return the verdict for a test of the claim as printed and, failing that, of the changed claim."""
    if as_printed:
        return Verdict.REPRODUCED
    return Verdict.WITH_CHANGES if with_changes else otherwise


def repaired(as_printed: Callable[[], Finding], change: str, changed: Callable[[], Finding]) -> Finding:
    """Run a claim as printed and, only if that fails or its model does not solve, with the named `change`.

    So ``reproduced-with-changes`` means that both were run: the first failed and the second passed.
    """
    try:
        first = as_printed()
    except SolveError:
        first = None
    if first and first.verdict not in ADVERSE:
        return first
    second, before = changed(), first.computed if first else "no solution was found"
    mended = second.verdict == Verdict.REPRODUCED
    how = "It holds after this change" if mended else "The verdict is for the claim after this change"
    shown = first if first and mended else second  # whose failure a reader needs to see
    return replace(
        second,
        printed=(first or second).printed,
        computed=f"as printed, {before}; after the change, {second.computed}",
        verdict=Verdict.WITH_CHANGES if mended else second.verdict,
        detail=shown.detail,
        counterexample=shown.counterexample,
        notes=(f"{how}: {change.rstrip('.')}.", *second.notes),
        rerun=shown.rerun,
        holds_if=shown.holds_if,
        hints=shown.hints,
    )


class Mending(NamedTuple):
    """A `condition`, with its `texts`, under which a failed check holds on the set that is `given`."""

    texts: tuple[str, ...]
    condition: Condition
    given: Condition


@dataclass(frozen=True, eq=False)
class Trial:
    """One check, run once.

    Attributes
    ----------
    margin
        How far it is from failing; negative once it fails. A search follows it.
    residuals
        For printed numbers, each one's error in units of its tolerance.
    loose
        The outcomes that it used and that are not unique.
    internal
        Whether it sets only the paper's own numbers against each other.
    formulas
        For a formula that algebra compared: its name, the printed one and the derived one.
    assumes
        Whether the ranges of assumed inputs took part in it.
    """

    passes: bool
    printed: str
    computed: str
    _: KW_ONLY
    margin: float = 0.0
    residuals: Sequence[float] = ()
    evidence: str = "computed"
    counterexample: Mapping[str, Any] | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    rerun: tuple[str, ...] = ()
    holds_if: Mending | None = None
    last_digit: bool = False
    loose: tuple[str, ...] = ()
    internal: bool = False
    assumes: bool = False
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    detail: pd.DataFrame | None = None
    formulas: tuple[Any, ...] = ()
    curve: pd.DataFrame | None = None


class Check(Protocol):
    """One simple statement."""

    @property
    def scope(self) -> Scope:
        """Its models and fixed values."""

    def open_to(self, name: str) -> bool:
        """Say whether an assumed input of this name may bear on it."""

    def verify(self, given: Point) -> None:
        """Ask for each of its names once, so that a wrong one is reported before any long work."""

    def run(self, given: Point, quick: bool = False) -> Trial:
        """Run it at these values of the assumed inputs. A `quick` run only has to pass or fail."""

    def throughout(self, assumed: Space) -> Trial | None:
        """Run it over the whole of the assumed ranges, if it can do so in one go."""


class EmptyError(InputError):
    """No point meets a check's conditions."""


def trials_at(checks: Sequence[Check], given: Point, *, quick: bool = False) -> list[Trial]:
    """Run the checks that are about some point at these values of the assumed inputs."""
    found = []
    for check in checks:
        with suppress(EmptyError):
            found.append(check.run(given, quick))
    return found


def number_text(value: float, digits: int = 4, noise: float = 0.0) -> str:
    """Write a number to so many significant digits, and one within `noise` of nothing as 0."""
    whole = len(f"{abs(value):.0f}") if abs(value) < 1e12 else 0
    return f"{value if not abs(value) <= noise else 0:z.{max(digits, whole)}g}"


def apart(first: float, second: float, error: float = 0.0) -> tuple[str, str]:
    """Write two numbers with enough digits to tell them apart, if they differ by more than their error."""
    scale = max(abs(first), abs(second))
    tries = (digits for digits in range(4, 17) if abs(first - second) > 2 * scale * 10.0 ** (1 - digits))
    digits = next(tries, 17) if abs(first - second) > error else 4
    return number_text(first, digits, error), number_text(second, digits, error)
