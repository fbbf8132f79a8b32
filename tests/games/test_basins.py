import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import brentq

from loopcheck import games
from loopcheck.errors import InputError

GAINS = st.integers(1, 40)


def area_by_quadrature(a, b, c, d):
    """The basin of (1, 1) for advantages b y - a (1 - y) and d x - c (1 - x), from the constant of motion."""
    x0, y0 = c / (c + d), a / (a + b)

    def height(x):
        level = c * np.log(x / x0) + d * np.log((1 - x) / (1 - x0))

        def gap(y):
            return a * np.log(y / y0) + b * np.log((1 - y) / (1 - y0)) - level

        rim = 1 - 1e-15 if x < x0 else 1e-15
        return rim if gap(rim) > 0 else y0 if level >= 0 else brentq(gap, rim, y0)

    return 1 - quad(height, 0, 1, points=[x0], epsabs=1e-9, limit=200)[0]


@given(a=GAINS, b=GAINS, c=GAINS, d=GAINS)
def test_basins_of_coordination_games(typed, a, b, c, d):
    basins = games.basin_shares(typed(x=f"{b}*y - {a}*(1 - y)", y=f"{d}*x - {c}*(1 - x)"))
    assert basins.of((1, 1)) == pytest.approx(area_by_quadrature(a, b, c, d), abs=basins.error)
    assert sum(basins.shares) == pytest.approx(1, abs=basins.error)
    assert basins.error <= 1e-4


def test_basins_in_closed_form(typed):
    # A half turn of the square swaps the two basins.
    assert games.basin_shares(typed(x="4*y - 2", y="2*x - 1")).shares == pytest.approx([0.5, 0.5], abs=1e-6)
    assert games.basin_shares(typed(x="1 - 2*y", y="1 - 2*x")).of((0, 1)) == pytest.approx(0.5, abs=1e-6)
    # The boundary is y = 1 - 4 x (1 - x) up to x = 1/2, and the sixth of the square below it ends on an edge.
    assert games.basin_shares(typed(x="y", y="2*x - 1")).shares == pytest.approx([5 / 6], abs=1e-6)


def test_starts_on_either_side_of_the_separatrix_part(typed):
    game = typed(x="0.6*y - 0.5", y="0.3*x - 0.2")
    curve = games.separatrix(game)[20:-20:10]
    assert (games.destinations(game, curve + 1e-4) == 1).all()
    assert (games.destinations(game, curve - 1e-4) == 0).all()


def test_one_stable_corner_takes_all_and_a_centre_nothing(typed):
    assert games.basin_shares(typed(x="1", y="2*x - 1")).shares == (1,)
    assert games.separatrix(typed(x="1", y="2*x - 1")).shape == (0, 2)
    assert games.basin_shares(typed(x="2*y - 1", y="1 - 2*x")).method == "none"
    with pytest.raises(InputError, match="two players"):
        games.separatrix(typed(x="1"))


def test_payoffs_that_depend_on_shares_are_measured_to_1e_4(typed):
    basins = games.basin_shares(typed(x="x - 0.3", y="0.6 - y"))
    assert (basins.method, basins.error) == ("subdivision", 1e-4)
    assert basins.of((1, 0.6)) == pytest.approx(0.7, abs=1e-4)


def test_sampled_basins_lie_within_their_stated_error(typed):
    basins = games.basin_shares(typed(x="0.6*y - 0.5", y="0.3*x - 0.2", z="z - 0.25"))
    assert basins.method == "sampled"
    assert basins.error < 0.01
    assert basins.of((1, 1, 1)) == pytest.approx(
        0.75 * area_by_quadrature(0.5, 0.1, 0.2, 0.1), abs=basins.error
    )


def test_starts_are_drawn_evenly_from_a_triangle():
    game = games.make_game(
        {"all": ["a", "b", "c"]}, {"a": "p", "b": "q", "c": "2*(1 - p - q)"}, shares=["p", "q"]
    )
    basins = games.basin_shares(game)
    # c wins in the quadrilateral (0, 0), (2/3, 0), (2/5, 2/5), (0, 2/3), of area 4/15.
    assert basins.of((0, 0)) == pytest.approx(8 / 15, abs=basins.error)


def test_starts_that_end_on_a_continuum_are_left_over(typed):
    basins = games.basin_shares(typed(x="y", y="2*x - 1"))
    ends = games.destinations(typed(x="y", y="2*x - 1"), np.random.default_rng(0).uniform(size=(4000, 2)))
    assert basins.elsewhere == pytest.approx((ends[:, 1] == 0).mean(), abs=0.02)
