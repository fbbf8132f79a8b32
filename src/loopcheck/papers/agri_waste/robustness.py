"""Over what share of a range of parameters each of the paper's conclusions holds."""

import pandas as pd
import sympy
from matplotlib.axes import Axes

from loopcheck import games, style
from loopcheck.papers.agri_waste.signs import eigenvalues


def _final_rates(game: games.Game, draws: pd.DataFrame) -> list[pd.Series]:
    """Each firm's gain from joining the other, for every draw."""
    names = [name for name in game.parameters if name in draws]
    gains = sympy.lambdify(sympy.symbols(names), [-each for each in eigenvalues(game)[1, 1]])
    return list(gains(*(draws[name] for name in names)))


def conclusions(game: games.Game, sweep: pd.DataFrame) -> pd.DataFrame:
    """Count the draws in which each conclusion holds.

    Parameters
    ----------
    game
        The game of Table 3.
    sweep
        Its results for the same draws, in the same order, without a subsidy and with one.
    """
    without, with_ = (part.reset_index(drop=True) for _, part in sweep.groupby("S_y"))
    no_growth = _final_rates(game, without.assign(gamma=0, theta=0))
    reprocessor, recycler = _final_rates(game, with_)
    reached = with_["ends_at"] == "(1, 1)"
    tests = [
        ("Simulation 1", "Without subsidy, neither firm ends up optimising", without["ends_at"] == "(0, 0)"),
        ("Simulation 5", "With it, both do", reached),
        ("Conclusion 1", "Both growth rates must pass a threshold", (no_growth[0] < 0) & (no_growth[1] < 0)),
        (
            "Conclusion 2",
            "The subsidy widens the basin, or it was already whole",
            (with_["basin_11"] > without["basin_11"]) | (with_["basin_11"] == 1),
        ),
        ("Conclusion 3", "The reprocessor closes its last gap faster", reached & (reprocessor > recycler)),
        ("The advice", "The subsidy can be withdrawn later", reached & (without["basin_11"] > 0)),
    ]
    rows = [(source, statement, held.mean(), len(held)) for source, statement, held in tests]
    return pd.DataFrame(rows, columns=["source", "statement", "share", "draws"])


def plot_conclusions(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the table of `conclusions` as bars."""
    ax = style.axes(ax, size=(6.4, 4.2))
    rows, percent = range(len(table)), 100 * table["share"]
    ax.barh(rows, 100, height=0.36, color="#EDEEF0")
    ax.barh(rows, percent, height=0.36, color=style.BLUE)
    for row, source, statement, share in zip(rows, table["source"], table["statement"], percent, strict=True):
        ax.text(0, row - 0.24, f"{source}. {statement}", va="bottom")
        ax.text(101.5, row, f"{share:.0f}%", va="center", fontweight="bold")
    ax.set(xlim=(0, 100), ylim=(len(table) - 0.55, -0.7), yticks=[])
    ax.set_xlabel("draws in which it holds (%), over an assumed range")
    ax.spines["left"].set_visible(False)
    return ax
