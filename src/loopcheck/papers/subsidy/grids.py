"""Reading a grid of solved scenarios."""

import pandas as pd

from loopcheck.papers.subsidy.names import SUBSIDIES

NOISE = 1e-6  # a smaller difference between two solved scenarios is no difference
RATES = list(SUBSIDIES)


def line(grid: pd.DataFrame, subsidy: str) -> pd.DataFrame:
    """Return the scenarios in which only `subsidy` is paid, from none upwards, indexed by its rate."""
    others = [name for name in RATES if name != subsidy]
    return grid[(grid[others] == 0).all(axis="columns")].set_index(subsidy).sort_index()
