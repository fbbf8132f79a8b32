"""The values of one parameter for which each corner is stable."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from scipy.optimize import brentq

from loopcheck.errors import InputError, unknown_name
from loopcheck.games.stating.algebra import evaluator, rational
from loopcheck.games.stating.model import Game
from loopcheck.games.stating.rules import point_label
from loopcheck.inputs.compiling import compiled
from loopcheck.inputs.derived import written_out
from loopcheck.inputs.formulas import normal_name, substitute
from loopcheck.inputs.parameters import number

if TYPE_CHECKING:
    import pandas as pd


def parameter_name(game: Game, parameter: str) -> str:
    if (name := normal_name(parameter)) not in game.parameters:
        raise unknown_name("parameter", parameter, game.parameters)
    return name


def interval(between: Sequence[Any]) -> tuple[float, float]:
    ends = [number(end) for end in between]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{between} is not a range", "Give two numbers, the smaller first")
    return ends[0], ends[1]


def _scanned(formula: sympy.Expr, symbol: sympy.Symbol, low: float, high: float) -> list[float]:
    """Where a formula changes sign, or begins to be defined, as far as a fine grid shows."""
    if math.isinf(low):
        cause = f"the eigenvalues are not ratios of polynomials in {symbol}"
        raise InputError(cause, "Give `between`, a range to search")
    function = compiled(symbol, formula)

    def negative(value: Any) -> Any:
        return np.where(function(np.asarray(value)) < 0, -1.0, 1.0)

    with np.errstate(all="ignore"):
        signs = negative(grid := np.linspace(low, high, 2001))
        return [
            brentq(negative, grid[i], grid[i + 1], xtol=1e-15 * (high - low))
            for i in np.flatnonzero(np.diff(signs))
        ]


def _critical(formula: sympy.Expr, symbol: sympy.Symbol, low: float, high: float) -> list[float]:
    if not formula.is_rational_function(symbol):
        return _scanned(formula, symbol, low, high)
    parts = [
        [rational(c) for c in sympy.Poly(part, symbol).all_coeffs()] for part in formula.as_numer_denom()
    ]
    return [float(root) for part in parts if len(part) > 1 for root in sympy.Poly(part, symbol).real_roots()]


def _stable_between(
    formulas: Sequence[sympy.Expr], name: str, low: float, high: float
) -> Iterator[tuple[float, float]]:
    symbol = sympy.Symbol(name)
    cuts = {cut for formula in formulas for cut in _critical(formula, symbol, low, high) if low < cut < high}
    for left, right in itertools.pairwise(sorted({low, *cuts, high})):
        finite = [end for end in (left, right) if math.isfinite(end)]
        reach = 2 + 2 * sum(map(abs, finite))
        middle = (Fraction(max(left, -reach)) + Fraction(min(right, reach))) / 2
        try:
            if all(evaluator(formula)({name: middle}) < 0 for formula in formulas):
                yield left, right
        except InputError:  # the payoffs are not defined here
            continue


def stable_ranges(game: Game, parameter: str, between: Sequence[float] | None = None) -> pd.DataFrame:
    """Find the values of one parameter for which each corner is stable, the others staying as they are.

    Parameters
    ----------
    game : Game
    parameter : str
    between : (float, float), optional
        Look only here. Needed if the parameter stands under a function or a root, or in an exponent: the
        range is then scanned at 2,001 values. Otherwise the thresholds are the exact roots, rounded once.

    Returns
    -------
    DataFrame
        A row for each range: ``corner``, ``strategies``, ``above`` and ``below``, which may be infinite.
        At a threshold itself the corner is not stable. A corner that is never stable has no row.
    """
    import pandas as pd

    rules, name = game.rules, parameter_name(game, parameter)
    low, high = (-math.inf, math.inf) if between is None else interval(between)
    derived = written_out({key: formula for key, formula in game.derived.items() if key != name})
    free = {key: value for key, value in game.parameters.items() if key != name and key not in derived}
    others = replace(game, parameters=free).values()
    others |= {key: substitute(formula, others) for key, formula in derived.items()}
    rows = [
        (point_label(rules.corners[profile]), rules.describe(profile), *ends)
        for profile, formulas in rules.corner_eigenvalues.items()
        for ends in _stable_between([substitute(f, others) for f in formulas], name, low, high)
    ]
    return pd.DataFrame(rows, columns=["corner", "strategies", "above", "below"])
