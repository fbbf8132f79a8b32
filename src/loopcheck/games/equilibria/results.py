"""What the search for equilibria gives back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from loopcheck.games.stating.algebra import formula_text
from loopcheck.games.stating.rules import point_label

if TYPE_CHECKING:
    import pandas as pd


def complex_label(value: complex) -> str:
    if value.imag == 0:
        return f"{value.real + 0:.4g}"
    return f"{value.imag:.4g}i" if value.real == 0 else f"{value.real:.4g}{value.imag:+.4g}i"


@dataclass(frozen=True)
class Equilibrium:
    """A state at which no share changes.

    Attributes
    ----------
    point : tuple of float
    exact : tuple of sympy.Expr
        The same state, in fractions where it is rational.
    eigenvalues : tuple of complex
        Of the Jacobian. A real part is 0.0 only if it is exactly zero, or cannot be told from zero.
    kind : str
        ``stable`` (all real parts negative), ``saddle`` (some of each sign), ``unstable`` (some positive,
        none negative), ``inconclusive`` (none positive, and a zero eigenvalue) or ``centre`` (none positive,
        and an imaginary pair). On the kink of a max, min or abs it is ``undecided``, and `eigenvalues` has
        only those of strategies out of use.
    where : str
        ``corner``, ``edge``, ``face`` or ``interior``.
    strategies : str
        The strategy profile of a corner; otherwise empty.
    isolated : bool
        False for a corner at the end of a continuum.
    """

    point: tuple[float, ...]
    exact: tuple[sympy.Expr, ...]
    eigenvalues: tuple[complex, ...]
    kind: str
    where: str
    strategies: str = ""
    isolated: bool = True

    @property
    def label(self) -> str:
        """The point as text, such as ``(2/3, 5/6)``."""
        return point_label(self.exact)


@dataclass(frozen=True, eq=False)
class Continuum:
    """A line, curve, face or surface of equilibria: all states that meet `equations`.

    Attributes
    ----------
    equations : tuple of sympy.Eq
        Empty if every state is an equilibrium. Inequalities follow, if a kink bounds it.
    dimension : int
    points : ndarray
        A sample of its states, one a row.
    attracting : ndarray of bool
        For each sampled state, whether all directions off the continuum lead back to it.
    """

    equations: tuple[sympy.Eq, ...]
    dimension: int
    points: np.ndarray = field(repr=False)
    attracting: np.ndarray = field(repr=False)

    @property
    def label(self) -> str:
        """The equations as text."""
        return ", ".join(self.texts) or "every state"

    @property
    def texts(self) -> list[str]:
        """Each equation as text."""
        signs = {"==": "="}
        return [formula_text(f"{eq.lhs} {signs.get(eq.rel_op, eq.rel_op)} {eq.rhs}") for eq in self.equations]

    @property
    def attracts(self) -> str:
        """``everywhere``, ``in part`` or ``nowhere``, as far as the sample shows."""
        return "everywhere" if self.attracting.all() else "in part" if self.attracting.any() else "nowhere"


@dataclass(frozen=True)
class Equilibria:
    """All corners and isolated equilibria, corners first. Iterating gives them.

    Attributes
    ----------
    points : tuple of Equilibrium
    continua : tuple of Continuum
    notes : tuple of str
        Where the search could not be complete, and why.
    """

    points: tuple[Equilibrium, ...]
    continua: tuple[Continuum, ...]
    notes: tuple[str, ...]

    @property
    def complete(self) -> bool:
        """Whether it is proved that there are no others."""
        return not self.notes

    @property
    def stable(self) -> tuple[Equilibrium, ...]:
        """The stable equilibria."""
        return tuple(each for each in self.points if each.kind == "stable")

    def __iter__(self) -> Iterator[Equilibrium]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def at(self, point: Sequence[Any], tolerance: float = 1e-6) -> Equilibrium:
        """Return the equilibrium at a state, or raise `KeyError`."""
        gaps = np.abs(np.array([each.point for each in self.points]) - np.array(point, dtype=float)).max(
            axis=1
        )
        if not gaps.min() <= tolerance:
            raise KeyError(f"no corner or isolated equilibrium at {point_label(point)}")
        return self.points[int(gaps.argmin())]

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each: ``point``, ``where``, ``strategies``, ``eigenvalues`` and ``kind``."""
        import pandas as pd

        rows = [
            (
                each.label,
                each.where,
                each.strategies,
                ", ".join(map(complex_label, each.eigenvalues)),
                each.kind,
            )
            for each in self.points
        ]
        return pd.DataFrame(rows, columns=["point", "where", "strategies", "eigenvalues", "kind"])

    def __repr__(self) -> str:
        lines = [f"Continuum: {each.label}; attracts {each.attracts}" for each in self.continua]
        return "\n".join([self.to_frame().to_string(index=False), *lines, *self.notes])
