"""What the paper leaves open: how much subsidy, and for how long."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.integrate import simpson

from loopcheck import games

BOTH = (1, 1)


@dataclass(frozen=True)
class Policy:
    """Questions about the subsidy S_y in a game of Table 3. The aim is always that both firms optimise."""

    game: games.Game

    @property
    def subsidy(self) -> float:
        """The game's own subsidy."""
        return float(self.game.values()["S_y"])

    def at(self, subsidy: float) -> games.Game:
        """Return the game with another subsidy."""
        return self.game.with_parameters(S_y=subsidy)

    def basin(self, subsidy: float) -> float:
        """Return the share of all starts that reach the aim."""
        return games.basin_shares(self.at(subsidy)).of(BOTH)

    def saddle(self, subsidy: float) -> tuple[float, ...] | None:
        """Return the saddle inside the square, if there is one."""
        inner = (each for each in games.find_equilibria(self.at(subsidy)) if each.where == "interior")
        return next((each.point for each in inner if each.kind == "saddle"), None)

    def polygon(self, subsidy: float) -> float | None:
        """Return the usual stand-in for the basin: the area cut off by straight lines through the saddle."""
        saddle = self.saddle(subsidy)
        return None if saddle is None or not self.basin(subsidy) else 1 - sum(saddle) / 2

    @cached_property
    def sure(self) -> float:
        """The subsidy above which the aim is the only stable corner."""
        ranges = games.stable_ranges(self.game, "S_y")
        edges = np.where(ranges["corner"] == str(BOTH), ranges["above"], ranges["below"])
        return max(0.0, float(edges.max()))

    @property
    def upkeep(self) -> float:
        """The subsidy above which the aim is stable, once reached."""
        ranges = games.stable_ranges(self.game, "S_y")
        return max(0.0, float(ranges["above"][ranges["corner"] == str(BOTH)].min()))

    @cached_property
    def least(self) -> float | None:
        """The least permanent subsidy that brings the game's start to the aim; None if none does."""
        if (games.destinations(self.at(0)) == BOTH).all():
            return 0.0
        tips = games.tipping_points(self.game, "S_y", (0, self.sure + 0.1))
        reaching = tips["value"][tips["above"] == str(BOTH)]
        return float(reaching.iloc[-1]) if len(reaching) else None

    def earliest_end(self, subsidy: float) -> float | None:
        """Return the time after which this subsidy can stop; None if no time is safe."""
        return games.earliest_end(self.at(subsidy), "S_y", target=BOTH)

    @cached_property
    def end(self) -> float | None:
        """The time after which the game's own subsidy can stop."""
        return self.earliest_end(self.subsidy)

    def ended(self, time: float) -> games.Game:
        """Return the game in which the subsidy stops at this time."""
        return self.game.with_schedule({"S_y": {time: 0}})

    def withdrawals(self, subsidies: Iterable[float]) -> pd.DataFrame:
        """Return, for each subsidy that can stop, when it can, the shares then, and the outlay so far.

        The outlay is the integral of S_y (x + y): what is paid for each pair of firms, undiscounted.
        """
        rows = []
        for subsidy in subsidies:
            if time := self.earliest_end(subsidy):
                run = games.simulate(self.at(subsidy), until=time)
                outlay = subsidy * simpson(run.states.sum(axis=1), x=run.times)
                rows.append((subsidy, time, *run.final, outlay))
        return pd.DataFrame(rows, columns=["subsidy", "earliest end", "x then", "y then", "outlay"])
