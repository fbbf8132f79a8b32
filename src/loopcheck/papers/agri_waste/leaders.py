"""Who settles first, the reprocessors or the recyclers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from loopcheck import games
from loopcheck.errors import InputError, Place
from loopcheck.inputs.parameters import number
from loopcheck.papers.agri_waste.signs import eigenvalues, value

SIDE = 48  # starts along each side of the map
TIMES = np.concatenate([[0], np.geomspace(0.01, 1000, 400)])
TIE = 1e-4  # settling times closer than this are not told apart


@dataclass(frozen=True)
class Race:
    """A population has settled once the share that optimises stays above `settled`."""

    game: games.Game
    settled: float

    def __post_init__(self) -> None:
        if not 0.5 <= number(self.settled, Place(key="settled")) <= 0.999999:
            remedy = "Give one between 0.5 and 0.999999"
            raise InputError(
                f"a share of {self.settled} cannot count as settled", remedy, Place(key="settled")
            )

    @property
    def rates(self) -> tuple[float, float]:
        """How fast each population closes the last of its gap to (1, 1), the reprocessors first."""
        first, second = (-float(value(each, self.game)) for each in eigenvalues(self.game)[1, 1])
        return first, second

    def times(self, starts: ArrayLike) -> np.ndarray:
        """Return both settling times for each start; infinite if the share does not get there."""
        paths = games.simulate(self.game, starts, times=TIMES).paths
        # Near the end the log-odds are almost straight in time, so they interpolate well.
        gap = logit(paths.clip(1e-15, 1 - 1e-15)) - logit(number(self.settled))
        short = gap < 0
        last = (len(TIMES) - 1 - short[:, ::-1].argmax(axis=1)).clip(max=len(TIMES) - 2)
        before, after = (np.take_along_axis(gap, last[:, None] + k, axis=1)[:, 0] for k in (0, 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = TIMES[last] + np.diff(TIMES)[last] * before / (before - after)
        return np.select([short[:, -1], short.any(axis=1)], [np.inf, crossing], 0.0)

    def table(self, starts: ArrayLike) -> pd.DataFrame:
        """Return a row for each start, with both settling times and who is first."""
        states = np.atleast_2d(np.asarray(starts, dtype=float))
        reprocessor, recycler = self.times(states).T
        leads = [reprocessor < recycler - TIE, recycler < reprocessor - TIE]
        first = np.select(leads, ["reprocessor", "recycler"], "neither")
        times = {"reprocessor": reprocessor, "recycler": recycler, "first": first}
        return pd.DataFrame({"x": states[:, 0], "y": states[:, 1], **times}).replace(np.inf, np.nan)

    @cached_property
    def leader(self) -> str:
        """Who settles first from the game's own start."""
        return str(self.table(np.array(self.game.start, dtype=float))["first"].iloc[0])

    @cached_property
    def grid(self) -> pd.DataFrame:
        """The table for an even grid of starts."""
        side = (np.arange(SIDE) + 0.5) / SIDE
        return self.table([(x, y) for x in side for y in side])

    def share(self, firm: str) -> float:
        """Return the share of the grid's starts from which this firm settles first."""
        return float((self.grid["first"] == firm).mean())

    @property
    def on_diagonal(self) -> list[str]:
        """Who can be first from equal, unsettled shares. A dead heat counts only if every race is one."""
        equal = self.grid[(self.grid["x"] == self.grid["y"]) & (self.grid["x"] < number(self.settled))]
        return sorted(set(equal["first"]) - {"neither"}) or ["neither"]
