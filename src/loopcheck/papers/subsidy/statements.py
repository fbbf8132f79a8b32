"""Test a stated trend or ranking on a grid of solved scenarios."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from loopcheck.papers.subsidy.names import LETTERS, OUTCOMES, SUBSIDIES
from loopcheck.papers.subsidy.published import Ranking, Trend

NOISE = 1e-6  # a smaller difference between two solved scenarios is no difference
RATES = list(SUBSIDIES)


def line(grid: pd.DataFrame, subsidy: str) -> pd.DataFrame:
    """Return the scenarios in which only `subsidy` is paid, from none upwards, indexed by its rate."""
    others = [name for name in RATES if name != subsidy]
    return grid[(grid[others] == 0).all(axis="columns")].set_index(subsidy).sort_index()


def _counts(margins: np.ndarray) -> dict[str, int]:
    agree, against = int((margins > NOISE).sum()), int((margins < -NOISE).sum())
    return {"for": agree, "level": margins.size - agree - against, "against": against}


def _signed(up: Sequence[str], down: Sequence[str]) -> list[tuple[str, int]]:
    return [(name, 1) for name in up] + [(name, -1) for name in down]


def _pair(values: Sequence[float], between: str) -> str:
    """Write two numbers with enough decimals to tell them apart."""
    digits = 4 if NOISE < abs(values[0] - values[1]) < 0.05 else 2
    return between.join(f"{round(value, digits) + 0:.{digits}f}" for value in values)


def trend_rows(trend: Trend, grid: pd.DataFrame) -> Iterator[dict]:
    """Count the steps of one subsidy, the others held still, that go with the trend and against it.

    It holds if some step goes with it and none against. The example is the first line of the grid.
    """
    grid = grid[grid[["beta_m", "beta_d"]].max(axis="columns") < trend.betas_below]
    for subsidy in trend.raising:
        others = [name for name in RATES if name != subsidy]
        part = grid[grid[subsidy].between(trend.low, trend.high)]
        for outcome, sign in _signed(trend.rises, trend.falls):
            lines = part.pivot(index=others, columns=subsidy, values=outcome).dropna()
            counts = _counts(sign * np.diff(lines.to_numpy(), axis=1))
            span = f"{LETTERS[subsidy]} from {lines.columns[0]:g} to {lines.columns[-1]:g}"
            yield {
                "statement": f"{span} {'raises' if sign > 0 else 'lowers'} {OUTCOMES[outcome]}",
                **counts,
                "holds": counts["for"] > 0 and not counts["against"],
                "example": f"{OUTCOMES[outcome]} {_pair(lines.to_numpy()[0, [0, -1]], ' → ')}",
            }


def _effects(grid: pd.DataFrame, subsidy: str, outcome: str) -> pd.Series:
    """Return the size of the change when `subsidy` rises by the grid's step in theta, from each scenario."""
    step = np.diff(np.unique(grid["theta"]))[0]
    later = grid.assign(**{subsidy: grid[subsidy] - step})
    return (later.set_index(RATES)[outcome] - grid.set_index(RATES)[outcome]).abs().dropna()


def ranking_rows(ranking: Ranking, grid: pd.DataFrame) -> Iterator[dict]:
    """Count the comparisons at equal rates, or of equal rises, that go with the ranking and against it.

    It holds if all go with it. The example is the last comparison.
    """
    for other in ranking.than:
        for outcome, sign in _signed(ranking.more, ranking.less):
            pair, name = (ranking.first, other), OUTCOMES[outcome]
            if ranking.grid == "alone":
                sides = [
                    line(grid, each)[outcome].loc[ranking.low : ranking.high].drop(0, errors="ignore")
                    for each in pair
                ]
                words, what = (
                    f"gives {'higher' if sign > 0 else 'lower'} {name}",
                    f"{name} at {sides[0].index[-1]:g}",
                )
            else:
                sides = [_effects(grid, each, outcome) for each in pair]
                words, what = f"moves {name} more", f"change in {name}"
            both = pd.concat(sides, axis="columns", join="inner").sort_index().to_numpy()
            counts = _counts(sign * (both[:, 0] - both[:, 1]))
            first, second = (LETTERS[each] for each in pair)
            yield {
                "statement": f"{first} {words} than {second}",
                **counts,
                "holds": not counts["against"] and (ranking.or_equal or not counts["level"]),
                "example": f"{what}: {_pair(both[-1], f' with {first}, ')} with {second}",
            }


def evidence(parts: Sequence[Trend | Ranking], grid: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each simple statement in a claim."""
    tests = (
        trend_rows(part, grid) if isinstance(part, Trend) else ranking_rows(part, grid) for part in parts
    )
    return pd.DataFrame([row for rows in tests for row in rows])
