"""The ranking of the twelve factors from assumed judgments, and how it moves with them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from loopcheck import anp
from loopcheck.errors import InputError
from loopcheck.papers.pesticide.district import seeded
from loopcheck.papers.pesticide.judgments import Influences, judge, regrade, waver
from loopcheck.papers.pesticide.printed import Factors


@dataclass(frozen=True)
class Ranking:
    """The analytic network of section 2.3.1, filled with assumed judgments."""

    factors: Factors
    influences: Influences
    random_index: str

    @cached_property
    def judgments(self) -> pd.DataFrame:
        """Every assumed comparison."""
        return judge(self.influences, self.factors.cluster_of)

    def weigh(self, judgments: pd.DataFrame) -> anp.Priorities:
        """Return the limit priorities for these judgments."""
        return anp.solve(anp.network(self.factors.clusters, judgments), random_index=self.random_index)

    @cached_property
    def result(self) -> anp.Priorities:
        """The limit priorities for the assumed judgments."""
        return self.weigh(self.judgments)

    @property
    def column_sums(self) -> pd.Series:
        """The column sums of equation 2's product, before any rescaling."""
        home = list(self.factors.cluster_of.values())
        return (self.result.unweighted * self.result.cluster_weights.loc[home, home].to_numpy()).sum()

    @property
    def fully_linked(self) -> Ranking:
        """The same ranking with every factor driving every other, slightly where we assumed no link."""
        drivers = {
            factor: {name: grades.get(name, 1) for name in self.factors.cluster_of if name != factor}
            for factor, grades in self.influences.drivers.items()
        }
        return replace(self, influences=self.influences.model_copy(update={"drivers": drivers}))

    def panels(self, count: int, steps: int, seed: int) -> pd.DataFrame:
        """Return one row of weights for each of `count` simulated panels of either kind.

        A "wavering" panel moves each judgment by up to `steps` places. A "regraded" one draws new grades.
        """
        if count < 1 or steps < 0:
            raise InputError(
                f"{count} panels with {steps} steps", "Give 1 or more panels and 0 or more steps"
            )
        draw, clusters = seeded(seed), self.factors.cluster_of
        tables = [("wavering", waver(self.judgments, steps, draw)) for _ in range(count)]
        tables += [("regraded", judge(regrade(self.influences, draw), clusters)) for _ in range(count)]
        weights = [self.weigh(table).priorities for _, table in tables]
        return pd.DataFrame(weights, index=pd.Index([kind for kind, _ in tables], name="panel"))

    def large_on_top(self, weights: pd.DataFrame) -> pd.Series:
        """Count, in each row, how many of the eight factors called large are among the eight largest."""
        large = self.factors.called_large
        return (weights.round(10).rank(axis=1, ascending=False, method="min")[large] <= len(large)).sum(
            axis=1
        )


def spread(weights: pd.DataFrame) -> pd.DataFrame:
    """Return the 5th, 50th and 95th percentile of each factor's weight for each kind of panel."""
    long = weights.reset_index().melt("panel", var_name="factor")
    ends = long.groupby(["panel", "factor"], sort=False)["value"].quantile(np.array([0.05, 0.5, 0.95]))
    return ends.unstack().set_axis(["low", "median", "high"], axis=1).reset_index()
