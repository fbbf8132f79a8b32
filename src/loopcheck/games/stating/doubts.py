"""What a game's file probably does not mean as typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction

import sympy

from loopcheck.errors import InputError
from loopcheck.games.stating.algebra import evaluator, formula_text, tidy
from loopcheck.games.stating.model import Game
from loopcheck.inputs.algebra import expanded_size

SHOWN = 200  # terms, past which a formula is not divided out for a message


def equation_advice(key: str, text: object) -> str:
    """Say what to leave out if text that cannot be read looks like a whole equation; else nothing."""
    left = re.fullmatch(r"d(\w+) */ *dt|\w+\((\w+)\)|(\w+)['′]", key.strip())
    x = left[left.lastindex or 0] if left else key
    factor = rf"\( *(1 *[-−–] *{re.escape(x)}|{re.escape(x)} *[-−–] *1) *\)"
    if not (left or "=" in str(text) or re.search(factor, str(text))):
        return ""
    return f"For d{x}/dt = {x}*(1 - {x})*(A), write only `{x}: A`, without the {x}*(1 - {x})"


def _has_factor(formula: sympy.Expr, share: sympy.Symbol) -> bool:
    """Whether a formula is zero where the share is 0 or 1, and not between, at arbitrary other values."""
    names, value = sorted(map(str, formula.free_symbols)), evaluator(formula)
    try:
        zeros = [
            [
                value(
                    {n: Fraction(pow(seed, k, 1009), 1013) for k, n in enumerate(names, 2)} | {share.name: x}
                )
                == 0
                for x in (Fraction(0), Fraction(1), Fraction(seed, 997))
            ]
            for seed in (101, 367, 757, 953)
        ]
    except InputError:
        return all(tidy(formula.xreplace({share: sympy.Integer(x)})) == 0 for x in (0, 1))
    return all(low and high for low, high, _ in zeros) and not all(between for *_, between in zeros)


def whole_equations(game: Game) -> Iterator[str]:
    """Warn of each advantage that holds its share's own x*(1 - x), however it is arranged."""
    for x, formula in zip(game.rules.shares, game.rules.typed, strict=False):
        if not (formula.has(x) and _has_factor(formula, x)):
            continue
        rest = formula / x / (1 - x)
        if rest.has(1 / x, 1 / (1 - x)) and expanded_size(formula) <= SHOWN:
            rest = sympy.cancel(rest)
        text = formula_text(rest)
        meant = f", which leaves `{x}: {text}`" if len(text) <= SHOWN and not rest.has(1 / x) else ""
        yield (
            f"Warning: the advantage of {x} looks like the whole equation for d{x}/dt, so {x}*(1 - {x}) "
            f"counts twice. Take out {x}*(1 - {x}){meant}."
        )


def unused_parameters(game: Game) -> Iterator[str]:
    """Name the parameters that reach no payoff, by any formula or schedule."""
    uses = [*game.derived.items(), *((c.name, part) for c in game.schedule for part in (c.time, c.formula))]
    used = set(map(str, game.rules.symbols))
    while more := {str(s) for name, formula in uses if name in used for s in formula.free_symbols} - used:
        used |= more
    if unused := [name for name in game.parameters if name not in used]:
        yield f"No payoff depends on {', '.join(unused)}."
