"""Proofs over a box, against closed forms and against dense grids."""

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Max, Rational, exp, log, sqrt

from loopcheck.ledger.proving import decide, rises, same

x, y, z = sympy.symbols("x y z")
UNIT = {x: (0, 1), y: (0, 1), z: (0, 1)}


@pytest.mark.parametrize(
    ("formula", "strict", "holds"),
    [
        ((2 * x**2 - 1) ** 2, False, True),
        ((2 * x**2 - 1) ** 2, True, False),  # only at an irrational point
        ((x - Rational(1, 3)) ** 2 - Rational(1, 10**30), False, False),  # no sample would land there
        (1 / (3 * x - 1) ** 2, True, None),
        (x * (1 - x) + y * z, False, True),
        (x * (1 - x) + y * z, True, False),
        (x**2 - x * y + y**2 - x + Rational(2, 5), True, True),  # its least value is 1/15
        (x**2 - x * y + y**2 - x + Rational(3, 10), True, False),
        (exp(x) - log(2 + y) - Rational(1, 10) * sqrt(z) + Rational(1, 4), True, True),
        (Max(x, y) - x + Rational(1, 5), True, True),
        (sqrt(x - Rational(1, 2)) + 1, True, None),
        (sympy.S.Zero, True, False),
        (sympy.S.Zero, False, True),
    ],
)
def test_an_inequality_on_the_unit_box(formula, strict, holds):
    found = decide(formula, UNIT, strict=strict)
    assert found.holds is holds
    if holds is False:
        value = sympy.simplify(formula.subs(found.point))
        assert value <= 0 if strict else value < 0


def test_a_condition_settles_the_factor_that_it_shares():
    formula = (1 + z) / (2 * x - y**2)
    assert decide(formula, UNIT, strict=True).holds is False
    assert decide(formula, UNIT, strict=True, given=[y**2 < 2 * x]).holds is True
    found = decide(x - Rational(1, 4), UNIT, strict=True, given=[y**2 < 2 * x])
    assert found.holds is False
    assert (y**2 < 2 * x).subs(found.point)


@pytest.mark.parametrize(
    ("formula", "strict", "holds"),
    [
        ((2 * x - 1) ** 3, True, True),
        ((2 * x - 1) ** 3 * (1 + y), True, True),
        (x * y, True, False),  # flat at y = 0
        (x * y, False, True),
        (y, True, False),
        (x * (Rational(199, 100) - x), False, False),
        (-1 / (3 * x - 1), True, None),  # a positive slope on both sides of a pole
    ],
)
def test_rising(formula, strict, holds):
    assert rises(formula, x, UNIT, strict=strict).holds is holds


def test_identities():
    assert same((x**2 - y**2) / (x + y), x - y) is True
    assert same(x / (x + y), y / (x + y)) is False
    assert same(sqrt(x**2), x) is None


@given(st.lists(st.integers(-5, 5), min_size=6, max_size=6), st.integers(0, 12))
def test_a_proof_agrees_with_a_dense_grid(weights, lift):
    terms = (x, y, x * y, x**2, y**2, x**2 * y)
    formula = lift + sum(weight * term for weight, term in zip(weights, terms, strict=True))
    found = decide(formula, {x: (-1, 1), y: (0, 2)}, strict=True)
    least = np.min(sympy.lambdify([x, y], formula)(*np.mgrid[-1:1:201j, 0:2:201j]))
    if found.holds:
        assert least > 0
    elif found.holds is False:
        assert formula.subs(found.point) <= 0
    else:
        assert abs(least) < 0.05
