"""The game in symbols: expected payoffs, replicator equations, the Jacobian and the corner table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import sympy

from loopcheck.errors import InputError
from loopcheck.games.stating.algebra import tidy
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.rules import point_label

if TYPE_CHECKING:
    import pandas as pd


def expected_payoffs(game: Game) -> dict[tuple[str, str], sympy.Expr]:
    """Give each strategy's payoff against the other players' shares, keyed by (player, strategy).

    Raises
    ------
    InputError
        If the game was typed as advantages, which do not determine payoffs.
    """
    rules = game.rules
    if rules.payoffs is None:
        raise InputError("a game typed as advantages has no expected payoffs", "Give `players` and `payoffs`")
    tables = [rules.table(i) for i in range(len(rules.players))]
    return {
        (player.name, strategy): rules.against_others(i, tables[i][k, ...])
        for i, player in enumerate(rules.players)
        for k, strategy in enumerate(player.strategies)
    }


def replicator_equations(game: Game) -> dict[str, sympy.Expr]:
    """Give the time derivative of each share, keyed by its name.

    With two strategies this is x (1 - x) A, where A is the advantage; with more, x_k (A_k - sum of x_l A_l).
    """
    rules, equations = game.rules, {}
    for block in rules.blocks:
        pairs = list(zip(rules.shares[block], rules.advantages[block], strict=True))
        mean = sympy.Add(*(share * advantage for share, advantage in pairs))
        for share, advantage in pairs:
            lone = len(pairs) == 1
            equations[share.name] = sympy.Mul(
                share, *((1 - share, advantage) if lone else (advantage - mean,))
            )
    return equations


def jacobian(game: Game) -> sympy.Matrix:
    """Give the derivatives of the replicator equations (rows) by the shares (columns)."""
    rules = game.rules
    if max(rules.sizes) > 2:
        return sympy.Matrix(list(replicator_equations(game).values())).jacobian(rules.shares)
    return sympy.Matrix(
        [
            [
                sympy.Mul(x, 1 - x, advantage.diff(y)) + ((1 - 2 * x) * advantage if x == y else 0)
                for y in rules.shares
            ]
            for x, advantage in zip(rules.shares, rules.advantages, strict=True)
        ]
    )


def _condition(eigenvalues: Sequence[sympy.Expr]) -> sympy.Basic:
    """All eigenvalues negative, with the terms of each sign on their own side."""
    parts = []
    for value in eigenvalues:
        if not value.free_symbols:
            parts.append(sympy.true if value.is_negative else sympy.false)
            continue
        terms = sympy.Add.make_args(value)
        gains = sympy.Add(*(term for term in terms if not term.could_extract_minus_sign()))
        losses = sympy.Add(*(-term for term in terms if term.could_extract_minus_sign()))
        parts.append(sympy.Lt(gains, losses, evaluate=False))
    if sympy.false in parts or any(tidy(-value) in eigenvalues for value in eigenvalues):
        return sympy.false
    parts = [part for part in dict.fromkeys(parts) if part != sympy.true]
    return sympy.And(*parts, evaluate=False) if len(parts) > 1 else parts[0] if parts else sympy.true


def parts_of(condition: sympy.Basic) -> tuple[sympy.Basic, ...]:
    """The inequalities that make up a condition, in a fixed order."""
    return condition.args if isinstance(condition, sympy.And) else (condition,)


def corner_table(game: Game) -> pd.DataFrame:
    """Give each corner's eigenvalues in symbols, and the condition under which it is stable.

    A corner's eigenvalues are what each player would gain by switching alone to each other strategy.

    Returns
    -------
    DataFrame
        Columns ``corner``, ``strategies`` (if the game has payoffs), ``eigenvalue 1``, ``eigenvalue 2``, ...
        and ``stable if``. The last hold SymPy objects; the condition is ``False`` if no values meet it for
        a plain reason, such as an eigenvalue that is always zero.
    """
    import pandas as pd

    rules = game.rules
    rows = [
        {
            "corner": point_label(rules.corners[profile]),
            **({} if rules.payoffs is None else {"strategies": rules.describe(profile)}),
            **{f"eigenvalue {k}": value for k, value in enumerate(values, 1)},
            "stable if": _condition(values),
        }
        for profile, values in rules.corner_eigenvalues.items()
    ]
    return pd.DataFrame(rows)
