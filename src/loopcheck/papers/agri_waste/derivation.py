"""Equations (1) to (12) from the payoff tables, under the paper's names, beside the printed ones."""

import re
from collections.abc import Mapping

import pandas as pd
import sympy

from loopcheck import games
from loopcheck.inputs.formulas import parse_formula
from loopcheck.papers.agri_waste.published import Published

X, Y = sympy.symbols("x y")
SUBSIDISED = ("11", "12", "corner")  # the equations that rest on Table 3


def derive(game: games.Game) -> dict[str, sympy.Expr]:
    """Return everything that the paper derives from one payoff table."""
    u_1m, u_1n, u_2r, u_2n = games.expected_payoffs(game).values()
    motion, jacobian = games.replicator_equations(game), games.jacobian(game)
    at_top = jacobian.subs({X: 1, Y: 1})
    (mixed,) = sympy.solve(list(game.advantages.values()), [X, Y], dict=True)
    return {
        **{"U_1m": u_1m, "U_1n": u_1n, "U_1": X * u_1m + (1 - X) * u_1n, "F_x": motion["x"]},
        **{"U_2r": u_2r, "U_2n": u_2n, "U_2": Y * u_2r + (1 - Y) * u_2n, "F_y": motion["y"]},
        **{f"J_{i + 1}{j + 1}": jacobian[i, j] for i in range(2) for j in range(2)},
        **{"x_star": mixed[X], "y_star": mixed[Y]},
        **{"det": at_top[0, 0] * at_top[1, 1] - at_top[0, 1] * at_top[1, 0], "tr": at_top.trace()},
    }


def bracketed(printed: str) -> str:
    """Read ``1 - 2x[...]`` as ``(1 - 2x)[...]``."""
    return re.sub(r"^(1 - 2\*[xy])\*", r"(\1)*", printed)


def same(printed: str, name: str, derived: Mapping[str, sympy.Expr]) -> bool:
    """Say whether a printed right-hand side is identically the derived quantity `name`."""
    earlier = {sympy.Symbol(key): value for key, value in derived.items() if key != name}
    above, _ = (parse_formula(printed).xreplace(earlier) - derived[name]).as_numer_denom()
    return bool(sympy.expand(above) == 0)


def compare(
    published: Published, derived: Mapping[int, Mapping[str, sympy.Expr]], *equations: str
) -> pd.DataFrame:
    """Return a row for each printed side of these equations, with what the tables give."""
    rows = [
        {
            "equation": number,
            "name": name,
            "printed": printed,
            "derived": derived[table][name],
            "equal": same(printed, name, derived[table]),
            "equal with brackets": same(bracketed(printed), name, derived[table]),
        }
        for number in equations
        for table in [3 if number in SUBSIDISED else 2]
        for name, printed in published.equations[number]
    ]
    return pd.DataFrame(rows)
