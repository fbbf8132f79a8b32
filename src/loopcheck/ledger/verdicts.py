"""Verdicts, and the rule by which a computed value agrees with a printed one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from loopcheck.errors import SolveError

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
    "proved": "decided by algebra, for the whole range",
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
    return replace(
        second,
        printed=(first or second).printed,
        computed=f"as printed, {before}; after the change, {second.computed}",
        verdict=Verdict.WITH_CHANGES if mended else second.verdict,
        detail=first.detail if first and mended else second.detail,
        counterexample=first.counterexample if first and mended else second.counterexample,
        notes=(f"{how}: {change.rstrip('.')}.", *second.notes),
        hints=first.hints if first and mended else second.hints,
    )
