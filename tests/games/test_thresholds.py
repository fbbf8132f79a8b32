import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import logit

from loopcheck import games
from loopcheck.errors import InputError, SolveError
from loopcheck.games import thresholds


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


def test_an_eigenvalue_of_zero_does_not_show_that_no_end_is_safe(typed):
    with pytest.raises(SolveError, match="eigenvalue of zero"):
        games.earliest_end(typed({"S": 1}, x="S + 1 - x"), "S")  # x rises to 1 with or without S
    assert games.earliest_end(typed({"S": 1}, x="S"), "S") is None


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


@pytest.mark.parametrize(
    ("unseen", "tips", "unsettled"),
    [((0.5, 0.5), [0.5], []), ((0.4021, 0.6021), [], [(0.4021, 0.6021)]), ((0.4021, 1), [], [(0.4, 1)])],
)
def test_only_a_jump_between_two_resting_places_is_a_tip(typed, monkeypatch, unseen, tips, unsettled):
    def ends(_game, _name, values):
        return np.select([values < unseen[0], values > unseen[1]], [0.0, 1.0], np.nan)[..., None]

    monkeypatch.setattr(thresholds, "_ends", ends)
    found = games.tipping_points(typed({"a": 0}, x="0*a"), "a", (0, 1))
    assert found["value"].tolist() == pytest.approx(tips, abs=1e-8)
    assert found.attrs["unsettled"] == [pytest.approx(each, abs=0.005) for each in unsettled]


def test_where_the_steps_run_out_is_no_tipping_point(typed):
    # The path reaches (0, 1, 1) ever later as S rises: near t = 60 at 27.82, and 170 at 28.
    game = typed(
        {"S": 8},
        x="-S*y - 8*y*z - 22*y - 22*z + 16",
        y="S*x + 10*x + 40*z - 30",
        z="10*x + 16*y - 13",
    ).with_parameters(start_x=0.4, start_y=0.4, start_z=0.4, until=10)
    result = game.solve(vary=[("S", 27, 28)])
    assert result.thresholds["S"]["tipping"].empty
    assert "whether it tips there is unknown" in result.headline()
    patient = game.with_parameters(S=27.9, until=300)
    assert games.destinations(patient).tolist() == [0, 1, 1]
    assert next(patient.outcomes_at([{}]))["ends_at"] == "(0, 1, 1)"


def test_no_earliest_end_is_given_for_a_path_that_never_rests(typed):
    result = typed({"S": 1}, x="S*(2*y - 1)", y="1 - 2*x").with_start([0.3, 0.5]).solve(end=["S"])
    assert result.endings == {}
    assert "no time to end it is given" in result.headline()


def test_a_sweep_does_not_let_rounding_decide_a_start_on_the_border(typed):
    game = typed({"k": 1}, x="k*(3*y - 1)", y="k*(3*x - 2)")  # the border is the line y = 1 - x
    rows = game.outcomes_at(
        [{"start_x": x, "start_y": 1 - Fraction(x)} for x in ("0.1", "0.2", "0.3", "0.9")]
    )
    assert {row["ends_at"] for row in rows} <= {"no rest", "(0.6667, 0.3333)"}


def test_leaving_a_corner_that_turns_unstable_is_a_tip_even_into_a_cycle(typed):
    # Below a = 0 every start ends at (0, 0). Above it, the orbits about (1/2, a) are closed.
    found = games.tipping_points(
        typed({"a": 0}, x="a - y", y="2*x - 1").with_start([0.3, 0.3]), "a", (-0.4, 0.7)
    )
    assert found.to_numpy().tolist() == [[pytest.approx(0, abs=1e-5), "(0, 0)", "no rest"]]
    assert found.attrs["unsettled"] == [pytest.approx((0, 0.7), abs=1e-5)]
