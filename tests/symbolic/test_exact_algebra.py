"""The exact algebra against SymPy, fractions and brute force."""

import operator
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from loopcheck.symbolic.algebra import ZERO, factors, number, sqrt, variable
from loopcheck.symbolic.conditions import FALSE, TRUE, compare, every, some
from loopcheck.symbolic.decisions import Decider
from loopcheck.symbolic.equations import solutions
from loopcheck.symbolic.optimum import Piece, best, candidates, projection
from loopcheck.symbolic.printing import expression

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
x, y, t = map(variable, "xyt")
X, Y, T = sympy.symbols("x y t")
small = st.integers(-3, 3)
relations = st.sampled_from(list(RELATIONS))
quadratics = st.tuples(*[small] * 6)
HALVES = [Fraction(n, 2) for n in range(-4, 5)]


def quadratic(coefficients, a, b):
    """Work alike on ratios, SymPy's symbols and fractions."""
    constant, *rest = coefficients
    return sum(term * each for term, each in zip((a, b, a * b, a * a, b * b), rest, strict=True)) + constant


def holds(condition, **point):
    found = condition.put({name: number(value) for name, value in point.items()})
    assert found in (TRUE, FALSE)
    return found == TRUE


@given(quadratics, quadratics, quadratics)
def test_arithmetic_derivatives_and_substitution_are_sympys(first, second, third):
    assume(any(second) and any(third))

    def mixed(a, b):
        p, q, r = (quadratic(each, a, b) for each in (first, second, third))
        return p / q - q * p / r + r

    ours, theirs, point = mixed(x, y), mixed(X, Y), {X: sympy.Rational(13, 17), Y: sympy.Rational(-19, 23)}
    pairs = [
        (ours, theirs),
        (ours.derivative("x"), theirs.xreplace({Y: point[Y]}).diff(X)),
        (ours.put({"x": (y + 5) / (y * y + 7)}), theirs.xreplace({X: (Y + 5) / (Y * Y + 7)})),
    ]
    for ratio, formula in pairs:
        assert sympy.sympify(expression(ratio).xreplace(point)) == formula.xreplace(point)


@given(quadratics, quadratics)
def test_factors_multiply_back_and_equal_ratios_are_equal(first, second):
    assume(any(first) and any(second))
    p, q = quadratic(first, x, y), quadratic(second, y, t)
    constant, found = factors(p * p / q)
    product = number(constant)
    for factor, count in found:
        product *= factor**count
    assert product == p * p * (q + 9) / (q * q + q * 9)


@given(quadratics, quadratics, st.integers(-2, 3), relations)
def test_the_sign_of_a_quotient_is_that_of_its_value(first, second, power, relation):
    assume(any(second))
    condition = compare(quadratic(first, x, y) * quadratic(second, x, y) ** power, relation)
    for a in HALVES[::2]:
        for b in HALVES[1::3]:
            if below := quadratic(second, a, b):
                assert holds(condition, x=a, y=b) == RELATIONS[relation](
                    quadratic(first, a, b) * below**power, 0
                )


@given(st.tuples(*[small] * 5), relations)
def test_the_sign_of_a_sum_of_square_roots_is_exact_even_at_zero(coefficients, relation):
    """Both radicands are squares at the points that are tried, so fractions give the truth."""
    a, b, c, d, e = coefficients
    condition = compare(x * a + (y * b + c) * sqrt(x) + sqrt(y * y * (x + y)) * d + e, relation)
    assert not any(atom.polynomial.generators for atom in condition.atoms)
    for first in range(3):
        for second in range(4):
            u, v = first**2, second**2 - first**2
            value = a * u + (b * v + c) * first + d * abs(v) * second + e
            assert holds(condition, x=u, y=v) == RELATIONS[relation](value, 0)


@given(quadratics, quadratics, relations, relations, st.sampled_from([-1, 1]))
def test_beside_and_far_agree_with_a_tiny_step_and_a_huge_one(first, second, one, other, side):
    def truth(a, b):
        return RELATIONS[one](quadratic(first, a, b), 0) or not RELATIONS[other](quadratic(second, a, b), 0)

    condition = compare(quadratic(first, x, y), one) | ~compare(quadratic(second, x, y), other)
    beside, far = condition.beside("x", side), condition.far("x", side)
    for b in (-1, 0, 1):
        assert holds(far, y=b) == truth(side * 10**9, b)
        for a in (-1, 0, 1):
            assert holds(beside, x=a, y=b) == truth(a + Fraction(side, 10**9), b)


@given(st.lists(st.tuples(quadratics, relations), min_size=1, max_size=3))
def test_a_projection_holds_just_where_some_value_meets_the_condition(parts):
    condition = every(compare(quadratic(each, x, t), relation) for each, relation in parts)
    projected = projection(condition, ["x"], Decider())
    for value in (-1, 0, 2):
        polynomials = [sympy.Poly(quadratic(each, X, value), X) for each, _ in parts]
        roots = sorted({root for each in polynomials if not each.is_zero for root in each.real_roots()})
        tried = [0, *roots, *(root + sympy.Rational(side, 10**6) for root in roots for side in (1, -1))]
        truth = any(
            all(
                RELATIONS[relation](sympy.sympify(quadratic(each, point, value)).expand(), 0)
                for each, relation in parts
            )
            for point in tried
        )
        assert holds(projected, t=value) == truth


@given(st.lists(st.tuples(quadratics, relations), min_size=2, max_size=3))
def test_a_simplified_condition_says_the_same_and_an_example_meets_it(parts):
    first, *rest = (compare(quadratic(each, x, y), relation) for each, relation in parts)
    condition, decider = first & some(rest), Decider(compare(x, ">=") & compare(y, "<=", number(1)))
    shorter, example = decider.simplified(condition), decider.example(condition)
    truths = {(a, b): holds(condition, x=a, y=b) for a in HALVES[4:] for b in HALVES[:7:2]}
    assert {point: holds(shorter, x=point[0], y=point[1]) for point in truths} == truths
    if example is None:
        assert not any(truths.values())
    else:
        assert Decider().possible(condition.put(example))


@given(st.tuples(*[small] * 6))
def test_linear_equations_keep_the_cases_in_which_a_coefficient_vanishes(coefficients):
    a, b, c, d, e, f = coefficients
    condition = compare((t + a) * x + y * b, "=", number(c)) & compare(x * d + (t + e) * y, "=", t * f)
    found = list(solutions(condition, ["x", "y"], Decider()))
    for u in range(-2, 3):
        for v in range(-2, 3):
            for value in {-a, -e, 1}:
                point = {"x": number(u), "y": number(v), "t": number(value)}
                listed = any(
                    each.where.put(point) == TRUE
                    and all(formula.put(point) == point[name] for name, formula in each.values.items())
                    for each in found
                )
                assert listed == ((value + a) * u + b * v == c and d * u + (value + e) * v == value * f)


@given(quadratics, small, small)
def test_a_maximum_over_a_triangle_is_feasible_and_beats_a_grid(coefficients, tilt, bend):
    """The objective may be concave, convex or a saddle, as the parameter has it."""

    def gain(a, b, value):
        return quadratic(coefficients, a, b) + value * a * tilt + value * b * b * bend

    domain = every([compare(x, ">="), compare(y, ">="), compare(x + y, "<=", number(2))])
    found = best(candidates([Piece(domain, gain(x, y, t), ["x", "y"])], Decider()), Decider())
    for value in (-1, 0, Fraction(1, 2), 1):
        at = {"t": number(value)}
        grid = max(gain(Fraction(a, 4), Fraction(b, 4), value) for a in range(9) for b in range(9 - a))
        points = [(each, Decider().example(each.where.put(at))) for each in found]
        heights = set()
        for each, point in (pair for pair in points if pair[1] is not None):
            point = dict.fromkeys(each.loose, ZERO) | point | at
            moves = point | {name: move.put(point) for name, move in each.moves.items()}
            assert domain.put(moves) == TRUE
            assert gain(x, y, t).put(moves) == each.value.put(point)
            heights.add(each.value.put(point))
        (height,) = heights
        assert float(height) >= float(grid)


@pytest.mark.parametrize(
    ("gain", "domain", "peaks"),
    [
        (x, compare(x, "<", number(1)), []),
        (x / (x + 1), compare(x, ">="), []),
        (x / (x * x + 1), TRUE, [1]),
        (-((x * x - 1) ** 2), TRUE, [-1, 1]),
        (x**3 - x * 3, compare(x, "<", number(2)), [-1]),
        (x**3 - x * 3, compare(x, "<=", number(2)), [-1, 2]),
        (x**3 - x * 3, compare(x, "<", number(2.001)), []),
        (number(1) / (x * x), compare(x, "!=") & compare(x * x, "<=", number(1)), []),
    ],
)
def test_a_value_that_is_only_neared_is_no_maximum_and_may_beat_one(gain, domain, peaks):
    found = best(candidates([Piece(domain, gain, ["x"])], Decider()), Decider())
    assert sorted({float(each.moves["x"]) for each in found}) == peaks
