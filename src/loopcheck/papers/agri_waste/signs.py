"""Proofs by cases. The kind of every corner depends on the signs of four numbers and on nothing else.

Write dx/dt = x(1 - x)(a + b y) and dy/dt = y(1 - y)(c + e x). The four are each firm's gain from
optimising alone (a, c) and from joining the other (a + b, c + e).
"""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import pandas as pd
import sympy

from loopcheck import games
from loopcheck.inputs.formulas import parse_formula, substitute
from loopcheck.papers.agri_waste.published import Corner, Statement

CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))
GAINS = ("a", "a + b", "c", "c + e")


def coefficients(game: games.Game) -> dict[str, sympy.Expr]:
    """Return a, b, c and e in symbols."""
    (a, b), (c, e) = (
        (game.advantages[own].subs(other, 0), game.advantages[own].diff(other))
        for own, other in (("x", sympy.Symbol("y")), ("y", sympy.Symbol("x")))
    )
    return {"a": a, "b": b, "c": c, "e": e}


def value(formula: sympy.Expr, game: games.Game) -> Fraction:
    """Evaluate a formula exactly, with a game's parameters."""
    return Fraction(*substitute(formula, game.values()).as_numer_denom())


def numbers(game: games.Game) -> dict[str, Fraction]:
    """Return a, b, c and e for a game's parameters."""
    return {name: value(formula, game) for name, formula in coefficients(game).items()}


def eigenvalues(game: games.Game) -> dict[Corner, list[sympy.Expr]]:
    """Return each corner's two eigenvalues in symbols."""
    table = games.corner_table(game).set_index("corner")
    return {corner: list(table.loc[str(corner), ["eigenvalue 1", "eigenvalue 2"]]) for corner in CORNERS}


def must_be_negative(statement: Statement) -> list[sympy.Expr]:
    """Write a printed condition as formulas that it needs to be negative."""
    return [*map(parse_formula, statement.negative), *(-parse_formula(text) for text in statement.positive)]


def meets(statement: Statement, game: games.Game) -> bool:
    """Say whether a game's parameters meet a printed condition."""
    return all(value(formula, game) < 0 for formula in must_be_negative(statement))


@dataclass(frozen=True)
class Signs:
    """All the patterns of sign that a game in symbols can have."""

    game: games.Game

    @cached_property
    def cases(self) -> pd.DataFrame:
        """A row for each pattern that positive parameters allow, with the kind of each corner."""
        a, b, c, e = coefficients(self.game).values()
        gains = [sympy.expand(gain) for gain in (a, a + b, c, c + e)]
        positive = {symbol: sympy.Dummy(positive=True) for symbol in (b + e).free_symbols}
        b_positive, e_positive = (slope.xreplace(positive).is_positive for slope in (b, e))
        corners, rows = eigenvalues(self.game), []
        for pattern in itertools.product("-+", repeat=4):
            if (b_positive and pattern[:2] == ("+", "-")) or (e_positive and pattern[2:] == ("+", "-")):
                continue
            falling = {gain if sign == "-" else -gain for gain, sign in zip(gains, pattern, strict=True)}
            counts = [sum(sympy.expand(each) in falling for each in corners[at]) for at in CORNERS]
            rows.append([*pattern, *(("unstable", "saddle", "stable")[count] for count in counts)])
        return pd.DataFrame(rows, columns=[*GAINS, *map(str, CORNERS)])

    def where(self, kinds: dict[Corner, str]) -> pd.DataFrame:
        """Return the cases in which these corners are of these kinds."""
        return self.cases[(self.cases[list(map(str, kinds))] == list(kinds.values())).all(axis=1)]
