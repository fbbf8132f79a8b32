import math

import numpy as np
import pytest
from scipy.special import logit

from loopcheck import games
from loopcheck.errors import InputError
from loopcheck.games.paths import tipping


@pytest.fixture
def subsidy(typed):
    return typed({"S": 0, "c": 1}, x="S - c + 2*y", y="S - c + 2*x")


def ranges(*arguments):
    return games.stable_ranges(*arguments)[["corner", "above", "below"]].to_numpy().tolist()


def test_where_each_corner_is_stable(subsidy):
    assert ranges(subsidy, "S") == [["(0, 0)", -math.inf, 1], ["(1, 1)", -1, math.inf]]
    assert ranges(subsidy, "S", (2, 3)) == [["(1, 1)", 2, 3]]


def test_thresholds_of_curved_payoffs(typed):
    root = pytest.approx(2**0.5)
    assert ranges(typed({"a": 1}, x="a^2 - 2"), "a", (0, 5)) == [["(0)", 0, root], ["(1)", root, 5]]
    assert ranges(typed({"a": 1}, x="1/a - 2"), "a")[-1] == ["(1)", 0, 0.5]
    assert ranges(typed({"a": 1}, x="log(a) - 1"), "a", (-1, 5))[-1] == ["(1)", pytest.approx(math.e), 5]
    with pytest.raises(InputError, match="between"):
        games.stable_ranges(typed({"a": 1}, x="exp(a) - 2"), "a")


def test_where_a_start_tips(subsidy):
    # On the diagonal the advantage is S - 1 + 2x, so the start tips where that is zero.
    tips = games.tipping_points(subsidy, "S", (0, 0.93), start=[0.2, 0.2])
    assert tips.to_numpy().tolist() == [[pytest.approx(0.6, abs=1e-8), "(0, 0)", "(1, 1)"]]
    tips = games.tipping_points(subsidy.with_start([0.5, 0.3]), "start_x", (0, 1))
    assert pytest.approx(0.7, abs=1e-8) in tips["value"].tolist()
    assert games.tipping_points(subsidy, "S", (2, 3)).empty


def test_the_earliest_end_of_a_subsidy(typed):
    # With the subsidy, dx/dt = x^2 (1 - x) times 2; without it, x must have passed one half.
    game = typed({"S": 1}, x="S - 1 + 2*x").with_start([0.2])
    assert games.earliest_end(game, "S") == pytest.approx((1 / 0.2 - 2 - logit(0.2)) / 2, abs=1e-6)
    assert games.earliest_end(game, "S", [0.6]) == 0
    assert games.earliest_end(typed({"S": 2}, x="S - 1"), "S") is None


def test_a_map_agrees_with_each_game_alone(subsidy):
    frame = games.outcome_map(subsidy.with_start([0.2, 0.4]), {"S": np.linspace(0, 1.2, 5), "c": [0.3, 1, 4]})
    assert len(frame) == 15
    for row in frame.itertuples():
        alone = games.analyse(subsidy.with_parameters(S=row.S, c=row.c, start_x=0.2, start_y=0.4))
        assert row.stable_corners == "; ".join(each.label for each in alone.equilibria.stable)
        assert [row.final_x, row.final_y] == pytest.approx(alone.final, abs=1e-8)
        assert row.basin_11 == pytest.approx(alone.basins.of((1, 1)), abs=1e-7)
        assert row.kind_00 == alone.equilibria.at((0, 0)).kind


def test_bad_requests(subsidy, typed):
    with pytest.raises(InputError, match=r"for some a from 0 to 3, .*zero"):
        games.tipping_points(typed({"a": 1}, x="1/a - 2"), "a", (0, 3))
    with pytest.raises(InputError, match="'S'"):
        games.stable_ranges(subsidy, "s")
    with pytest.raises(InputError, match="smaller first"):
        games.tipping_points(subsidy, "S", (1, 0))
    with pytest.raises(InputError, match="1,000,000 points"):
        games.outcome_map(subsidy, {"S": range(2000), "c": range(2000)})


def test_a_flicker_between_rest_and_no_rest_is_one_tip(typed, monkeypatch):
    def ends(_game, _name, values):  # as a spiral gives that is at the limit of the steps allowed
        unseen = values + 0.001 * np.sin(1e12 * values) < 0.5021
        return np.where(unseen, np.nan, 0.5)[..., None]

    monkeypatch.setattr(tipping, "_ends", ends)
    (tip,) = games.tipping_points(typed({"a": 0}, x="a"), "a", (0, 1)).itertuples()
    assert (tip.value, tip.below, tip.above) == (pytest.approx(0.5021, abs=0.001), "no rest", "(0.5)")
