import json

import pytest

from loopcheck import location
from loopcheck.errors import InputError

SURVEY = {
    "nodes": "name,cluster\nGoal,Aim\nA,Depots\nB,Depots",
    "judgments": "with_respect_to,a,b,value\nGoal,A,B,4",
}


def test_equal_priorities_change_nothing(line):
    problem = location.weigh_costs(
        line(), {"Fixed cost": 0.2, "operating": 0.2, "transport_costs": 0.2, "x": 9}
    )
    plan = location.solve(location.score_sites(problem, {"A": 0.5, "B": 0.5}, "depot"))
    assert (plan.cost, plan.objective) == pytest.approx((540, 540))


def test_weights_change_the_objective_and_not_the_cost(line):
    """Both depots cost 300 fixed, 80 operating and 200 transport."""
    plan = location.solve(location.weigh_costs(line(), {"fixed": 1, "operating": 1, "transport": 4}))
    assert plan.open["depot"] == ("A", "B")
    assert (plan.cost, plan.objective, plan.bound) == pytest.approx((580, 590, 590))


def test_several_factors_may_speak_for_one_term(write, answer):
    folder = write(
        priorities="name,priority\nLand,1\nWages,1\nFuel,3\nRoads,1\nNoise,7",
        terms="name,term\nLand,fixed\nWages,operating\nFuel,transport\nRoads,Transport cost",
    )
    assert answer(folder, "--weigh-costs")["objective"] == pytest.approx(590)


def test_a_low_score_is_a_surcharge_on_the_sites_own_costs(line):
    def solved(strength):
        return location.solve(location.score_sites(line(), {"A": 0.8, "B": 0.2}, "depot", strength))

    assert solved(1).objective == pytest.approx(540 + 0.75 * 210)
    assert (solved(2).open["depot"], solved(2).objective) == (("A",), 710)


def test_priorities_from_judgments_json_or_a_table(write, answer, tmp_path):
    (tmp_path / "anp.json").write_text(json.dumps({"priorities": {"A": 0.8, "B": 0.2}}), encoding="utf-8")
    (tmp_path / "scores.csv").write_text("name,weight\nA,80%\nB,20%\n", encoding="utf-8")
    folder = write(**SURVEY)
    for words in ([], ["--priorities", tmp_path / "anp.json"], ["--priorities", tmp_path / "scores.csv"]):
        assert answer(folder, "--score-sites", "depot", *words)["objective"] == pytest.approx(697.5)


def test_priorities_from_a_supermatrix(write, answer):
    folder = write(nodes=SURVEY["nodes"], supermatrix=",Goal,A,B\nGoal,0,0,0\nA,0.8,0,0\nB,0.2,0,0")
    assert answer(folder, "--score-sites", "depot")["objective"] == pytest.approx(697.5)


@pytest.mark.parametrize(
    ("steer", "words"),
    [
        (lambda p: location.weigh_costs(p, {"fixed": 1, "operating": 1}), "transport cost has no priority"),
        (lambda p: location.weigh_costs(p, {"fixed": -1, "operating": 1, "transport": 1}), "fixed is -1"),
        (lambda p: location.score_sites(p, {"A": 1}, "depot"), "'B' has no priority"),
        (lambda p: location.score_sites(p, {"A": 0, "B": 0}, "depot"), "above 0"),
        (lambda p: location.score_sites(p.with_tier("plant", unit_cost=-1), {"C": 1}, "plant"), "negative"),
    ],
)
def test_priorities_that_cannot_be_used(line, steer, words):
    with pytest.raises(InputError, match=words):
        steer(line())
