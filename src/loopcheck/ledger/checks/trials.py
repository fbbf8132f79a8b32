"""What every kind of check offers, and what running one gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Protocol

from loopcheck.ledger.solving.ranges import Point, Space
from loopcheck.ledger.solving.scope import Scope

if TYPE_CHECKING:
    import pandas as pd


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


def number_text(value: float, digits: int = 4, noise: float = 0.0) -> str:
    """Write a number to so many significant digits, and one within `noise` of nothing as 0."""
    whole = len(f"{abs(value):.0f}") if abs(value) < 1e12 else 0
    return f"{value if not abs(value) <= noise else 0:z.{max(digits, whole)}g}"


def apart(first: float, second: float, noise: float) -> tuple[str, str]:
    """Write two numbers with enough digits to tell them apart, if they differ by more than noise."""
    scale = max(abs(first), abs(second))
    tries = (digits for digits in range(4, 13) if abs(first - second) > 2 * scale * 10.0 ** (1 - digits))
    digits = next(tries, 13) if abs(first - second) > noise * max(1, scale) else 4
    return number_text(first, digits, noise), number_text(second, digits, noise)
