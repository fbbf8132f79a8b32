"""A game's formulas by name, for checking those that a paper prints. Nothing is solved."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from loopcheck.games.paths.two_by_two import has_closed_form
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.symbolic import expected_payoffs, jacobian, replicator_equations
from loopcheck.inputs.derived import written_out


@dataclass(frozen=True)
class GameFormulas:
    """Formulas in the shares and in the parameters that follow from no other. They hold for all values."""

    formulas: dict[str, sympy.Expr]
    valid_if: tuple[sympy.Basic, ...] = ()


def _interior(game: Game, matrix: sympy.Matrix) -> dict[str, sympy.Expr]:
    """Where both advantages of a 2 x 2 game are zero, whether or not that lies inside the square."""
    pairs = zip(game.rules.shares, reversed(game.rules.advantages), strict=True)
    lines = {x: (advantage.xreplace({x: 0}), advantage.diff(x)) for x, advantage in pairs}
    if any(slope == 0 for _, slope in lines.values()):
        return {}
    point = {x: -level / slope for x, (level, slope) in lines.items()}
    named = {f"interior_{x}": value for x, value in point.items()}
    return named | {"det_interior": (-matrix[0, 1] * matrix[1, 0]).xreplace(point), "trace_interior": 0}


def formulas_of(game: Game) -> GameFormulas:
    """Give ``rate[x]``, ``jacobian[x,y]``, ``payoff[player,strategy]`` and members with a formula."""
    rules, matrix, shares = game.rules, jacobian(game), list(enumerate(game.shares))
    named = {f"rate[{x}]": rate for x, rate in replicator_equations(game).items()}
    named |= {f"jacobian[{x},{y}]": matrix[i, j] for i, x in shares for j, y in shares}
    if rules.payoffs is not None:
        named |= {f"payoff[{','.join(key)}]": value for key, value in expected_payoffs(game).items()}
    for profile, values in rules.corner_eigenvalues.items():
        corner = "".join(map(str, rules.corners[profile]))
        named |= {f"eigenvalue_{corner}_{k}": value for k, value in enumerate(values, 1)}
        named |= {f"det_{corner}": sympy.Mul(*values), f"trace_{corner}": sympy.Add(*values)}
    if has_closed_form(rules):
        named |= _interior(game, matrix)
    derived = written_out(game.derived)
    free = {sympy.Symbol(name): formula for name, formula in derived.items()}
    named = {f"{key}_result" if key in game.parameters else key: value for key, value in named.items()}
    return GameFormulas({name: sympy.S(value).xreplace(free) for name, value in named.items()} | derived)
