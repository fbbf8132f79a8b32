from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from loopcheck import location
from loopcheck.errors import InputError

TRIANGLE = [(0, 0), (1, 0), (0, 1)]


@pytest.mark.parametrize("start", [None, (0, 0), (1, 0), (50, -80)])
def test_the_fermat_point(start):
    centre = location.centre_of_gravity(TRIANGLE, start=start)
    assert centre.point == pytest.approx([(3 - 3**0.5) / 6] * 2, abs=1e-7)
    assert centre.cost == pytest.approx((2 + 3**0.5) ** 0.5)
    assert centre.on_point is None


@pytest.mark.parametrize(("weight", "on_point"), [(5, 0), (2**0.5, 0), (1.414, None)])
def test_a_point_as_heavy_as_the_pull_of_the_others_is_the_centre(weight, on_point):
    centre = location.centre_of_gravity(TRIANGLE, [weight, 1, 1])
    assert centre.on_point == on_point
    assert (centre.point == (0, 0)) == (on_point == 0)


def test_on_a_line_the_centre_is_the_median_even_at_map_coordinates():
    points = np.outer([0, 1, 2, 3, 100], [1, 2]) + 4e6
    assert location.centre_of_gravity(points).on_point == 2


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(-5, 5), st.integers(1, 9)), min_size=1, max_size=7))
def test_no_search_beats_the_centre(rows):
    points, weights = np.array(rows)[:, :2], np.array(rows)[:, 2]
    centre = location.centre_of_gravity(points, weights)
    rival = minimize(lambda at: weights @ np.hypot(*(points - at).T), [0.3, 0.1], method="Nelder-Mead")
    assert centre.cost == pytest.approx(weights @ np.hypot(*(points - centre.point).T))
    assert centre.cost <= rival.fun + 1e-6
    assert (np.diff(centre.path[:, 2]) <= 1e-6).all()


def test_baumol_wolfe_worked_by_hand():
    """The marginal costs are 6 / (2 * 1) and 6 / (2 * 3), so the small source moves."""
    result = location.baumol_wolfe([1, 9], [[1, 2], [5, 1]], [6, 6])
    assert [each.depot for each in result.history] == [(0, 1), (1, 1)]
    assert result.to_frame()["cost"].tolist() == pytest.approx([10 + 6 + 18, 11 + 6 * 10**0.5])


def test_baumol_wolfe_never_opens_an_empty_depot():
    problem = [4, 4], [[0, 9, 1], [9, 0, 1]], [10, 10, 10]
    assert location.baumol_wolfe(*problem).cost == 40
    assert location.best_allocation(*problem).cost == pytest.approx(8 + 10 * 8**0.5)


@given(st.integers(0, 2**32), st.integers(1, 5), st.sampled_from([0.3, 0.5, 1]))
def test_allocations_against_every_assignment(seed, count, power):
    rng = np.random.default_rng(seed)
    supply, transport, storage = (
        rng.integers(0, 9, count),
        rng.uniform(0, 5, (count, 3)),
        rng.uniform(0, 9, 3),
    )

    def cost(depot):
        return supply @ transport[range(count), depot] + storage @ np.bincount(depot, supply, 3) ** power

    best = min(map(cost, product(range(3), repeat=count)))
    heuristic = location.baumol_wolfe(supply, transport, storage, power=power)
    assert location.best_allocation(supply, transport, storage, power=power).cost == pytest.approx(best)
    assert heuristic.cost == pytest.approx(cost(heuristic.depot))
    assert heuristic.cost >= best - 1e-9
    assert power < 1 or heuristic.cost == pytest.approx(best)


@pytest.mark.parametrize(
    "call",
    [
        lambda: location.centre_of_gravity([(0, 0, 0)]),
        lambda: location.centre_of_gravity([(0, 0), (1,)]),
        lambda: location.centre_of_gravity(TRIANGLE, [1, -1, 1]),
        lambda: location.centre_of_gravity(TRIANGLE, 0),
        lambda: location.baumol_wolfe([1], [[1, 2]], [1, 1], power=2),
        lambda: location.baumol_wolfe([1, 1], [[1, 2], [1]], [1, 1]),
        lambda: location.best_allocation(1, np.ones((13, 4)), 1),
    ],
)
def test_bad_input(call):
    with pytest.raises(InputError):
        call()
