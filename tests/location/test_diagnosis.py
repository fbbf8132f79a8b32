import pytest

from loopcheck import location


def sites(a="", b="", c=""):
    header = "name,tier,fixed_cost,unit_cost,capacity,nuisance"
    return f"{header}\nA,depot,1,1,{a},1\nB,depot,1,1,{b},3\nC,plant,1,1,{c},"


def roads(a="0,1,1", b="1,0,1"):
    return {"places": None, "distances": f",A,B,C\nA,{a}\nB,{b}\nC,1,1,0"}


SINGLE = {"single_source": True}
CASES = {
    "capacity": ({"sites": sites(c=22)}, {}, ("tier", "plant", 8), "must take 30, but its sites hold 22"),
    "count and capacity": ({"sites": sites(18, 16)}, {"most_depot": 1}, ("tier", "depot", 12), "count of 2"),
    "too few sites": ({}, {"least_depot": 5}, ("count", "depot", 3), "only 2 may open"),
    "least over most": (
        {},
        {"least_depot": 2, "most_depot": 1},
        ("count", "depot", 1),
        "greatest count is 1",
    ),
    "count and links": (roads("0,,1", ",0,1"), {"most_depot": 1}, ("count", "depot", 1), "at least 2 sites"),
    "no link": (roads(",,1"), {}, ("source", "A", 10), "no link to a depot"),
    "reach": (roads(b=",0,1") | {"sites": sites(b=14)}, {}, ("source", "B", 6), "in its reach hold 14"),
    "too big for one": ({"sites": sites(17, 16)}, SINGLE, ("source", "B", 3), "largest in reach holds 17"),
    "packing": ({"sites": sites(25, 8)}, SINGLE, ("source", "all sources", 10), "single sourcing"),
    "dead end": (
        roads("0,1,") | {"sites": sites(b=26)},
        {},
        ("source", "all sources", 4),
        "depot A (to plant)",
    ),
    "nuisance": ({"sites": sites(25)}, {"max_nuisance": 33}, ("nuisance", "all sites", 7), "less than 40"),
}


@pytest.mark.parametrize(("tables", "parameters", "expected", "words"), CASES.values(), ids=CASES)
def test_the_cause_and_the_amount_are_named(line, tables, parameters, expected, words):
    plan = location.solve(line(**tables).with_parameters(parameters))
    first = plan.shortfalls[0]
    assert (plan.status, plan.cost, plan.bound) == ("infeasible", None, None)
    assert (first.kind, first.where, round(first.amount, 4)) == expected
    assert words in plan.reason
    assert f" {expected[2]} " in plan.reason


def test_a_tier_that_is_all_forced_shut(line):
    plan = location.solve(line().with_sites(shut={"plant": ["C"]}))
    assert plan.reason == "Tier 'plant' must take 30, but the sites not forced shut hold 0: 30 short."


def test_exactly_enough_is_enough(line):
    problem = line(sources="name,supply\nA,0.1\nB,0.2", sites=sites(0.1, 0.2, 0.3))
    assert location.solve(problem.with_parameters(max_nuisance=0.7)).status == "optimal"
