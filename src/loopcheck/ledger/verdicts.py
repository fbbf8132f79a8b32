"""Verdicts, and the rule by which a computed value agrees with a printed one."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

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
    Verdict.WITH_CHANGES: "follows after a change that the claim names",
    Verdict.NOT_REPRODUCED: "the paper's model and inputs give something else",
    Verdict.INCONSISTENT: "the paper's own numbers or statements contradict each other",
    Verdict.NOT_CHECKABLE: "needs an input that the paper does not publish",
}


@dataclass(frozen=True, eq=False)
class Finding:
    """What the paper prints and what we compute, as short rounded text, with the cells behind them."""

    printed: str
    computed: str
    verdict: Verdict
    detail: pd.DataFrame | None = None


def rounding(printed: str) -> float:
    """Return half a unit in the last printed digit."""
    return 0.5 * 10.0 ** int(Decimal(printed).as_tuple().exponent)


def agrees(printed: str, computed: float, error: float = 0.0) -> bool:
    """Say whether `computed` rounds to `printed`, given our numerical or propagated `error`."""
    return bool(abs(Decimal(printed) - Decimal(float(computed))) <= (rounding(printed) + error) * (1 + 1e-9))


def holds(
    as_printed: bool, *, with_changes: bool = False, otherwise: Verdict = Verdict.NOT_REPRODUCED
) -> Verdict:
    """Return the verdict for a test of the claim as printed and, failing that, of the changed claim."""
    if as_printed:
        return Verdict.REPRODUCED
    return Verdict.WITH_CHANGES if with_changes else otherwise
