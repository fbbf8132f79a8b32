"""Everything that `loopcheck game` says about a game, in one result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from loopcheck.errors import SolveError
from loopcheck.games.clock import Clock
from loopcheck.games.equilibria.corners import corner_gains
from loopcheck.games.equilibria.results import Equilibria, Equilibrium
from loopcheck.games.equilibria.search import equilibria_in_time
from loopcheck.games.paths.basins import Basins, basin_shares
from loopcheck.games.paths.batch import Row, rows_of
from loopcheck.games.paths.dynamics import destinations, neighbours_ends, simulate
from loopcheck.games.showing.members import members_of
from loopcheck.games.stating.doubts import unused_parameters, whole_equations
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.rules import point_label
from loopcheck.progress import tell

if TYPE_CHECKING:
    import pandas as pd

_METHODS = {
    "separatrix": "Basins are areas beside the separatrix, to within {:.0e}.",
    "subdivision": "Basins are measured by subdividing the square, to about {:.0e}.",
    "sampled": "Basins are sampled, to within {:.2g} at 99% confidence.",
    "none": "No equilibrium is shown to be stable.",
    "unmeasured": "Basins were not measured.",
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
    thresholds : mapping
        For each name that was varied, the table of `tipping_points` and, for a parameter, of `stable_ranges`.
    endings : mapping
        For each parameter that was to be ended, its `earliest_end`.
    undone : tuple of str
        What was not found, because the time limit ran out.
    """

    game: Game
    equilibria: Equilibria
    basins: Basins
    final: np.ndarray
    end: np.ndarray
    failure: str = ""
    on_border: bool = False
    thresholds: Mapping[str, Mapping[str, pd.DataFrame]] = field(default_factory=dict)
    endings: Mapping[str, float | None] = field(default_factory=dict)
    undone: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        """``solved``; ``searched`` if there may be more equilibria; ``stopped`` in time; or ``failed``."""
        if self.failure or self.undone:
            return "stopped" if self.undone else "failed"
        return "solved" if self.equilibria.complete else "searched"

    @cached_property
    def outcomes(self) -> Row:
        """The columns of `outcome_map`."""
        gains = corner_gains(self.game.rules, self.game.values())
        return next(rows_of([self.game], [gains], self.final[None], self.end[None]))

    @cached_property
    def members(self) -> Row:
        """What papers print, by name: ``kind_10``, ``eigenvalue_10_2``, ``interior_x`` and more."""
        return members_of(self.game, self.equilibria, self.basins, self.end)

    @property
    def notes(self) -> list[str]:
        """The `remarks`, and any doubt about the start's path."""
        return [*self.remarks(), *filter(None, [self.failure, _BORDER if self.on_border else ""])]

    def _basin(self, each: Equilibrium) -> float | None:
        return self.basins.of(each.point) if each.kind == "stable" and self.basins.shares else None

    @cached_property
    def _warnings(self) -> list[str]:
        """What undoes or limits the answer."""
        lines = list(whole_equations(self.game))
        if self.undone:
            lines.append(f"The time limit ran out before finding {'; '.join(self.undone)}.")
        if kinked := [each.label for each in self.equilibria if each.kind == "undecided"]:
            lines.append(f"On the kink of a max, min or abs, stability is undecided: {'; '.join(kinked)}.")
        return lines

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
        return [*self._warnings, *lines, *unused_parameters(self.game), *self.equilibria.notes]

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the ``equilibria``, what the ``shares`` mean, and each varied parameter's stable ranges."""
        from loopcheck.games.showing.tables import shares

        found = {"shares": shares(self.game), "equilibria": self.to_frame()}
        for name, both in self.thresholds.items():
            if "stable" in both:
                found[f"stable {name}"] = ranges = both["stable"].copy()
                ranges.attrs["title"] = f"Values of {name} for which a corner is stable"
        return found

    def _asked(self) -> Iterator[str]:
        for name, time in self.endings.items():
            if time is None:
                yield f"There is no safe time to end {name}: the outcome does not last without it."
            elif time == 0:
                yield f"The start ends in the same place without {name}, whenever it is ended."
            else:
                yield f"Ending {name} at any time after t = {time:.6g} leaves the outcome as it is."
        for name, both in self.thresholds.items():
            if "stable" in both and not len(both["stable"]):
                yield f"No corner is stable for any {name} in this range."
            for tip in both["tipping"].itertuples() if "tipping" in both else ():
                yield f"At {name} = {tip.value:.6g} the start tips from {tip.below} to {tip.above}."
            if "tipping" in both and not len(both["tipping"]):
                yield f"The start does not tip for any {name} in this range."

    def headline(self) -> str:
        """Give any thresholds, the stable equilibria with their basins, and what becomes of the start."""
        parts = [
            f"{each.label}{each.strategies and f' [{each.strategies}]'}"
            + ("" if (share := self._basin(each)) is None else f", reached from {share:.1%} of starts")
            for each in self.equilibria.stable
        ]
        stable = f"Stable: {'; '.join(parts)}." if parts else _METHODS["none"]
        lines = [stable, self.story()]
        if self.game.schedule:  # the path decides; the equilibria are those of other values
            lines = [f"With the schedule: {self.story()}", f"Without it: {stable}"]
        doubt = [] if self.equilibria.complete else ["There may be more equilibria."]
        return " ".join([*self._warnings, *self._asked(), *lines, *doubt])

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
                "equations": each.texts,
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
            "notes": self.notes,
            "thresholds": {
                name: {key: table.to_dict("records") for key, table in both.items()}
                for name, both in self.thresholds.items()
            },
            "earliest_end": dict(self.endings),
            "status": self.status,
        }

    def __repr__(self) -> str:
        return "\n".join([self.to_frame().to_string(index=False, na_rep=""), *self.remarks(), self.story()])


def _follow(game: Game) -> tuple[np.ndarray, np.ndarray, str, bool]:
    """The start's state at `until`, its end, why the first is out of reach, and whether it is on a border."""
    try:
        final, failure = simulate(game, times=2, tolerance=1e-11).final, ""
    except SolveError as error:
        final, failure = np.full(len(game.start), np.nan), str(error)
    end = destinations(game)
    others = end[None] if np.isnan(end).any() else neighbours_ends(game)
    on_border = len(others) > 1 and bool(np.ptp(others, axis=0).max() > 1e-3)
    if on_border and np.abs(others - end).max(axis=1).min() < 1e-3:
        end = np.full_like(end, np.nan)  # it fell off the border, which the true path may never leave
    return final, end, failure, on_border


def analyse_in_time(game: Game, clock: Clock) -> Analysis:
    """Find what there is time for, the quickest first. The corners are always found."""
    tell("Finding the corners")
    corner_gains(game.rules, game.values())  # which names any corner with an undefined payoff
    early = game.rules.multilinear  # then basins need only the corners
    unknown = np.full(len(game.start), np.nan)
    path = clock.run("the start's path", lambda: _follow(game))
    basins = clock.run("the basins", lambda: basin_shares(game)) if early else None
    equilibria = equilibria_in_time(game, clock)
    basins = basins if early else clock.run("the basins", lambda: basin_shares(game))
    return Analysis(
        game,
        equilibria,
        basins or Basins((), (), np.nan, "unmeasured"),
        *path or (unknown, unknown, "The start was not followed.", False),
        undone=tuple(clock.undone),
    )


def analyse(game: Game, *, time_limit: float | None = None) -> Analysis:
    """Find a game's equilibria and basins, and follow its start.

    After `time_limit` seconds it returns what is known, and the result's `undone` names the rest.
    """
    return analyse_in_time(game, Clock(time_limit))
