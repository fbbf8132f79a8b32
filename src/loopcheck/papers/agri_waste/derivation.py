"""The mixed equilibrium, in symbols and under the paper's names."""

import sympy

from loopcheck import games

X, Y = sympy.symbols("x y")


def derive(game: games.Game) -> dict[str, sympy.Expr]:
    """Return the mixed equilibrium of one payoff table."""
    (mixed,) = sympy.solve(list(game.advantages.values()), [X, Y], dict=True)
    return {"x_star": mixed[X], "y_star": mixed[Y]}
