"""Everything that `loopcheck game` says about a game, in one result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.errors import SolveError
from loopcheck.games.equilibria.results import Equilibria, Equilibrium
from loopcheck.games.equilibria.search import find_equilibria
from loopcheck.games.paths.basins import Basins, basin_shares
from loopcheck.games.paths.dynamics import destinations, neighbours_ends, simulate
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.rules import point_label

if TYPE_CHECKING:
    import pandas as pd

_METHODS = {
    "separatrix": "Basins are areas beside the separatrix, to within {:.0e}.",
    "subdivision": "Basins are measured by subdividing the square, to about {:.0e}.",
    "sampled": "Basins are sampled, to within {:.2g} at 99% confidence.",
    "none": "No equilibrium is shown to be stable.",
}
_BORDER = "The start lies on the border between basins, so the least push, or rounding, decides its end."


def _listed(state: np.ndarray) -> list[float] | None:
    return None if np.isnan(state).any() else state.tolist()


@dataclass(frozen=True, eq=False)
class Analysis:
    """A game's equilibria and basins, and what becomes of its start.

    Attributes
    ----------
    game : Game
    equilibria : Equilibria
    basins : Basins
    final : ndarray
        The state at ``game.until``; NaN if it is out of reach, and `failure` then says why.
    end : ndarray
        Where the start comes to rest; NaN if it does not, or if rounding would decide.
    failure : str
    on_border : bool
        Whether starts within about 1e-9 of this one have different ends.
    """

    game: Game
    equilibria: Equilibria
    basins: Basins
    final: np.ndarray
    end: np.ndarray
    failure: str = ""
    on_border: bool = False

    def _basin(self, each: Equilibrium) -> float | None:
        return self.basins.of(each.point) if each.kind == "stable" else None

    def to_frame(self) -> pd.DataFrame:
        """Return the table of equilibria, with each stable one's ``basin``."""
        frame = self.equilibria.to_frame()
        digits = 6 if self.basins.error < 1e-4 else 4
        frame["basin"] = np.array([self._basin(each) for each in self.equilibria], dtype=float).round(digits)
        return frame if self.game.rules.payoffs is not None else frame.drop(columns="strategies")

    def remarks(self) -> list[str]:
        """Return sentences on what the table leaves out: continua, accuracy and limits of the search."""
        lines = [
            f"Continuum of equilibria (dimension {each.dimension}): {each.label}. Attracts {each.attracts}."
            for each in self.equilibria.continua
        ]
        lines.append(_METHODS[self.basins.method].format(self.basins.error))
        if self.basins.shares and self.basins.elsewhere > self.basins.error:
            lines.append(f"{self.basins.elsewhere:.2%} of starts are not seen to reach a stable equilibrium.")
        if self.game.schedule:
            lines.append(
                "Equilibria and basins are for the parameters as listed; trajectories follow the schedule."
            )
        return [*lines, *self.equilibria.notes]

    def headline(self) -> str:
        """Name the stable equilibria, each with its basin."""
        parts = [
            f"{each.label}{each.strategies and f' [{each.strategies}]'}, reached from {share:.1%} of starts"
            for each, share in zip(self.basins.equilibria, self.basins.shares, strict=True)
        ]
        return f"Stable: {'; '.join(parts)}." if parts else _METHODS["none"]

    def story(self) -> str:
        """Say what becomes of the start."""
        if self.failure:
            return self.failure
        resting = not np.isnan(self.end).any()
        ending = f"It ends at {point_label(self.end)}." if resting else "It is not seen to come to rest."
        if self.on_border:
            ending = f"{ending} {_BORDER}" if resting else _BORDER
        start, final = point_label(self.game.start), point_label(self.final.round(6))
        return f"From {start}, the state at t = {self.game.until:g} is {final}. {ending}"

    def to_dict(self) -> dict[str, Any]:
        """Return what ``loopcheck game --json`` prints."""
        equilibria = [
            {
                "point": list(each.point),
                "eigenvalues": [[value.real, value.imag] for value in each.eigenvalues],
                "kind": each.kind,
                "basin": self._basin(each),
                "where": each.where,
                "strategies": each.strategies or None,
                "isolated": each.isolated,
            }
            for each in self.equilibria
        ]
        continua = [
            {
                "equations": each.label.split(", ") if each.equations else [],
                "dimension": each.dimension,
                "point": each.points[len(each.points) // 2].tolist(),
                "attracts": each.attracts,
            }
            for each in self.equilibria.continua
        ]
        return {
            "shares": list(self.game.shares),
            "equilibria": equilibria,
            "continua": continua,
            "complete": self.equilibria.complete,
            "basin_error": self.basins.error,
            "basin_method": self.basins.method,
            "start": [float(share) for share in self.game.start],
            "until": self.game.until,
            "final": _listed(self.final),
            "ends_at": _listed(self.end),
            "notes": [*self.equilibria.notes, *filter(None, [self.failure, self.on_border and _BORDER])],
        }

    def __repr__(self) -> str:
        return "\n".join([self.to_frame().to_string(index=False, na_rep=""), *self.remarks(), self.story()])


def analyse(game: Game) -> Analysis:
    """Find a game's equilibria and basins, and follow its start."""
    equilibria, failure = find_equilibria(game), ""
    try:
        final = simulate(game, times=2, tolerance=1e-11).final
    except SolveError as error:
        final, failure = np.full(len(game.start), np.nan), str(error)
    end = destinations(game)
    others = end[None] if np.isnan(end).any() else neighbours_ends(game)
    on_border = len(others) > 1 and bool(np.ptp(others, axis=0).max() > 1e-3)
    if on_border and np.abs(others - end).max(axis=1).min() < 1e-3:
        end = np.full_like(end, np.nan)  # it fell off the border, which the true path may never leave
    return Analysis(game, equilibria, basin_shares(game), final, end, failure, on_border)
