import csv
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import fsolve

from loopcheck import games

SIZES = st.sampled_from([(2, 2), (2, 3), (3, 3), (2, 2, 2), (2, 2, 3), (2, 2, 2, 2)])
SEEDS = st.integers(0, 10**6)


def kinds(game):
    return {each.label: each.kind for each in games.find_equilibria(game)}


def test_each_air_pollution_scenario_has_its_one_stable_corner(cases):
    game = games.load_game(cases / "games" / "air-pollution.yml")
    rows = list(
        csv.DictReader(
            (cases / "games" / "air-pollution-scenarios.csv").read_text(encoding="utf-8").splitlines()
        )
    )
    assert len(rows) == 5
    for row in rows:
        name, corner = row.pop("scenario"), tuple(map(float, row.pop("stable_corner").split()))
        result = games.analyse(game.with_parameters(row))
        assert [each.point for each in result.equilibria.stable] == [corner], name
        assert tuple(result.end) == corner, name


@settings(max_examples=18)
@given(sizes=SIZES, seed=SEEDS, largest=st.sampled_from([1, 3, 50]))
def test_equilibria_are_at_rest_and_match_a_numerical_jacobian(random_table, sizes, seed, largest):
    table = random_table(sizes, seed, largest)
    found = games.find_equilibria(table.game)
    for each in found:
        point = np.array(each.point)
        assert table.velocity(point) == pytest.approx(0, abs=1e-10)
        # Characteristic polynomials, because repeated eigenvalues are too sensitive to compare.
        expected = np.poly(table.jacobian(point) / largest)
        assert np.poly(np.array(each.eigenvalues) / largest) == pytest.approx(expected, abs=1e-6)
        assert each.kind != "stable" or each.where == "corner"  # a theorem, for several populations
    for continuum in found.continua:
        for point in continuum.points[::80]:
            assert table.velocity(point) == pytest.approx(0, abs=1e-8)


@settings(max_examples=6)
@given(sizes=st.sampled_from([(3, 3), (2, 2, 2), (2, 2, 3)]), seed=SEEDS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_root_finder_turns_up_no_equilibrium_that_was_missed(random_table, sizes, seed):
    table = random_table(sizes, seed, 1000)
    found = games.find_equilibria(table.game)
    assert found.complete
    for start in table.starts(30):
        root = fsolve(table.velocity, start, xtol=1e-13)
        if np.abs(table.velocity(root)).max() < 1e-10 and min(map(min, table.mixes(root))) > -1e-9:
            assert found.at(root).point == pytest.approx(root, abs=1e-6)


def test_equilibria_on_an_edge_on_a_face_and_inside(typed):
    found = games.find_equilibria(typed(x="1 - 3*x", y="1 - 4*y", z="5*z - 1"))
    expected = itertools.product((0, 1 / 3, 1), (0, 1 / 4, 1), (0, 1 / 5, 1))
    assert sorted(each.point for each in found) == list(expected)
    places = [(0, 0, 0), (1 / 3, 0, 1), (1 / 3, 1 / 4, 1), (1 / 3, 1 / 4, 1 / 5)]
    assert [found.at(point).where for point in places] == ["corner", "edge", "face", "interior"]
    assert [each.label for each in found.stable] == ["(1/3, 1/4, 0)", "(1/3, 1/4, 1)"]
    assert found.complete


def test_an_irrational_equilibrium(typed):
    found = games.find_equilibria(typed(x="y*z - 1/2", y="x - z", z="x - y"))
    assert [each.point for each in found if each.where == "interior"] == [pytest.approx([0.5**0.5] * 3)]
    assert found.complete


def test_matching_pennies_has_a_centre_and_nothing_stable(table):
    found = games.find_equilibria(table([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]).game)
    assert (found.at([0.5, 0.5]).kind, found.at([0.5, 0.5]).eigenvalues) == ("centre", (-1j, 1j))
    assert found.stable == ()


@pytest.mark.parametrize(
    ("win", "kind"),
    [("1", "centre"), ("1.000000000000000001", "stable"), ("0.999999999999999999", "unstable")],
)
def test_signs_inside_are_exact(rock_paper_scissors, win, kind):
    assert kinds(rock_paper_scissors.with_parameters(win=win))["(1/3, 1/3)"] == kind


@pytest.mark.parametrize(
    ("advantage", "kind"),
    [
        ("a + b - c", "inconclusive"),  # 0.1 + 0.2 - 0.3 is not 0 in floating point
        ("a + b - c + 1e-30", "stable"),
        ("a + b - c - 1e-30", "saddle"),
        ("log(a) + log(b) - log(a*b)", "inconclusive"),
        ("sqrt(b)*sqrt(c) - sqrt(b*c)", "inconclusive"),
    ],
)
def test_signs_at_corners_are_exact(typed, advantage, kind):
    game = typed({"a": 0.1, "b": 0.2, "c": 0.3}, x=f"{advantage} + 1 - y", y="1")
    assert kinds(game)["(1, 1)"] == kind


def test_a_zero_eigenvalue_is_not_called_stable_even_where_it_attracts(typed):
    assert kinds(typed(x="(1/2 - x)^3"))["(1/2)"] == "inconclusive"


def test_an_edge_of_equilibria(typed):
    found = games.find_equilibria(typed(x="y", y="x - 1/2"))
    assert [(each.label, each.dimension, each.attracts) for each in found.continua] == [
        ("y = 0", 1, "in part")
    ]
    edge = found.continua[0]
    assert (edge.attracting == (edge.points[:, 0] < 0.5)).all()
    assert [each.isolated for each in found] == [False, True, False, True]


def test_a_line_through_the_inside_and_a_whole_space(typed):
    line = games.find_equilibria(typed(x="1 - x - y", y="2 - 2*x - 2*y")).continua
    assert [(each.dimension, each.attracts) for each in line] == [(1, "everywhere")]
    assert line[0].points.sum(axis=1) == pytest.approx(1)
    still = games.find_equilibria(typed(x="0", y="0", z="0"))
    assert [(each.label, each.dimension) for each in still.continua] == [("every state", 3)]
    assert still.stable == ()


def test_a_high_power_is_not_mistaken_for_a_continuum(typed):
    assert games.find_equilibria(typed(x="x^100 + y", y="1")).continua == ()


def test_eigenvalues_that_nearly_coincide(typed):
    for gap, spin in (("-1e-40", 1e-20j), ("2e-40", 0)):
        found = games.find_equilibria(typed(x="4*(y - x)", y=f"2 - 4*y + {gap}*(4*x - 2)"))
        values = found.at([0.5, 0.5]).eigenvalues
        assert [value.real for value in values] == [-1, -1]
        assert max(value.imag for value in values) == pytest.approx(abs(spin), abs=1e-30)


def test_a_face_of_equilibria(typed):
    found = games.find_equilibria(typed(x="z", y="z", z="-1"))
    assert [(each.label, each.dimension, each.attracts) for each in found.continua] == [
        ("z = 0", 2, "everywhere")
    ]


def test_a_numerical_search_says_that_it_may_be_incomplete(typed):
    found = games.find_equilibria(typed(x="exp(-2*x) - 1/2"))
    assert [each.point for each in found.stable] == [pytest.approx([np.log(2) / 2])]
    assert not found.complete
    assert "may be more equilibria" in found.notes[0]


@pytest.mark.parametrize("decay", ["exp(-2*x)", "max(exp(-2*x), 0.2)"])
def test_a_numerical_search_takes_whole_numbers_of_any_size(typed, decay):
    found = games.find_equilibria(typed({"k": "1e30"}, x=f"{decay} - 1/2 + log(k)/1000", y="k"))
    assert [each.point for each in found.stable] == [
        pytest.approx([-np.log(0.5 - np.log(1e30) / 1000) / 2, 1])
    ]


@pytest.mark.parametrize("unit", ["1e-40", "1e40"])
def test_the_unit_of_payoffs_changes_no_verdict(typed, unit):
    def game(k):
        return typed({"k": k}, x="k*(y*z - 1/2)", y="k*(x - z)", z="k*(x - y)")

    assert kinds(game(unit)) == kinds(game(1))


def test_auditing_a_claim(typed):
    game = typed(x="3*y - 2", y="3*x - 1")
    assert games.audit(game, ["1/3", "2/3"], "saddle").holds
    assert games.audit(game, [1, 1], "stable").holds
    assert games.audit(game, [0.33, 0.67], "saddle", tolerance=0.005).holds
    assert not games.audit(game, [0.33, 0.67]).holds
    assert not games.audit(game, [1.5, 0]).holds
    wrong = games.audit(game, [1, 0], "stable").to_frame()
    assert wrong["shortfall"].tolist() == [0, 0, 0, 2, 2, 1]


@pytest.mark.parametrize(
    ("advantages", "point", "kind", "verdict"),
    [
        ({"x": "1/25 - x"}, ["0.0"], "stable", "holds"),
        ({"x": "1/25 - x"}, ["0.00"], "stable", "broken"),
        ({"x": "(x - 0.29)*(x - 0.33)"}, ["0.3"], "unstable", "holds"),
        ({"x": "1 - 3*x", "y": "0"}, ["0.333", "0.5"], None, "undecided"),
        ({"x": "1 - 3*x", "y": "0"}, ["0.338", "0.5"], None, "broken"),
        # The cube makes the centre attract: it only ever lowers what the closed orbits conserve.
        ({"x": "1/2 - y - (x - 1/2)^3", "y": "x - 1/2"}, ["0.5", "0.5"], "stable", "undecided"),
        ({"x": "1/2 - y", "y": "x - 1/2"}, ["0.5", "0.5"], "stable", "broken"),
    ],
)
def test_a_claim_that_may_be_true_is_not_broken(typed, advantages, point, kind, verdict):
    found = games.audit(typed(**advantages), point, kind)
    assert (found.holds, found.undecided) == (verdict == "holds", verdict == "undecided")


def test_rounded_shares_may_add_up_to_more_than_one():
    payoffs = {"a": "1/6 - p", "b": "1/6 - q", "c": "2/3 - r", "d": "-1"}
    game = games.make_game({"all": list(payoffs)}, payoffs, shares=["p", "q", "r"])
    assert games.audit(game, ["0.17", "0.17", "0.67"], "stable").holds
    assert not games.audit(game, ["0.17", "0.17", "0.68"]).holds
