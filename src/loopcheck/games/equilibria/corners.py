"""The corners, with numbers: a few exact evaluations and no search."""

from __future__ import annotations

from fractions import Fraction

import sympy

from loopcheck.errors import InputError
from loopcheck.games.equilibria.results import Equilibrium
from loopcheck.games.equilibria.spectrum import kind_of, signed_float
from loopcheck.games.stating.algebra import Values, evaluator
from loopcheck.games.stating.legs import check_size
from loopcheck.games.stating.rules import Profile, Rules

Gains = dict[Profile, list[Fraction]]


def corner_gains(rules: Rules, values: Values) -> Gains:
    """Each corner's eigenvalues, exactly."""
    gains = {}
    for profile, formulas in rules.corner_eigenvalues.items():
        try:
            gains[profile] = [evaluator(formula)(values) for formula in formulas]
        except InputError as error:
            where = ", ".join(map(str, rules.corners[profile]))
            raise InputError(f"at the corner ({where}), {error.cause}", error.remedy, error.place) from None
        check_size(gains[profile])
    return gains


def stable_corners(gains: Gains) -> list[Profile]:
    return [profile for profile, values in gains.items() if all(value.numerator < 0 for value in values)]


def corner_equilibria(rules: Rules, gains: Gains) -> list[Equilibrium]:
    found = []
    for profile, point in rules.corners.items():
        values = tuple(complex(signed_float(gain)) for gain in gains[profile])
        floats, exact = tuple(map(float, point)), tuple(map(sympy.Integer, point))
        found.append(Equilibrium(floats, exact, values, kind_of(values), "corner", rules.describe(profile)))
    return found
