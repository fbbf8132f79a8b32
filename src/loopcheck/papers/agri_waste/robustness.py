"""Over what share of a range of parameters each of the paper's conclusions holds."""

import pandas as pd
import sympy

from loopcheck import games
from loopcheck.inputs.compiling import compiled
from loopcheck.papers.agri_waste.signs import eigenvalues


def _final_rates(game: games.Game, draws: pd.DataFrame) -> list[pd.Series]:
    """Each firm's gain from joining the other, for every draw."""
    names = [name for name in game.parameters if name in draws]
    gains = compiled(sympy.symbols(names), [-each for each in eigenvalues(game)[1, 1]])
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
        ("The advice", "Going further, the subsidy can stop altogether", reached & (without["basin_11"] > 0)),
    ]
    rows = [(source, statement, held.mean(), len(held)) for source, statement, held in tests]
    return pd.DataFrame(rows, columns=["source", "statement", "share", "draws"])
