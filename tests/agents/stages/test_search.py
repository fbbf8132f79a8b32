"""Answers that a stationary point would get wrong, each worked out by hand."""

import pickle

import cloudpickle
import pytest
from pytest import approx

import loopcheck
from loopcheck import agents
from loopcheck.errors import InputError
from loopcheck.examples import example
from loopcheck.symbolic.decisions import Budget

UNIT = {"upper": 1}
pytestmark = pytest.mark.usefixtures("exact")


def gives(result, **values):
    assert {name: result.require().outcomes[name] for name in values} == approx(values, abs=1e-6)
    return " ".join(result.notes)


def test_says_what_is_proved_and_what_searched(chain, exact):
    result = chain.solve()
    gives(result, w=30, p=40, maker=400, shop=200)
    assert result.method == ("symbolic" if exact else "numerical")
    assert result.checks["agents"] == {"maker": "proved" if exact else "searched", "shop": "concave"}
    assert pickle.loads(cloudpickle.dumps(result)).outcomes == result.outcomes


@pytest.mark.parametrize("tiers", [3, 4])
def test_each_tier_halves_the_demand(staged, tiers):
    costs = ["10", *(f"p{i}" for i in range(tiers))]
    model = staged(
        *((f"t{i}", i + 1, [f"p{i}"], f"(p{i} - {costs[i]})*(100 - 2*{costs[-1]})") for i in range(tiers))
    )
    gives(model.solve(), **{f"p{i}": 50 - 20 / 2**i for i in range(tiers)})


@pytest.mark.parametrize(("cost", "x", "y"), [(20, 50, 15), (45, 55, 0), (70, 45, 0)])
def test_a_follower_drops_out(entry, cost, x, y):
    notes = gives(entry.with_parameters(c2=cost).solve(), x=x, y=y)
    assert ("changes regime" in notes) == (cost == 45)


def test_a_leader_stops_where_its_follower_leaves_a_kink(staged, exact):
    shop = ("shop", 2, ["p"], "(p - w)*d - 8*max(0, d - 15)")
    notes = gives(
        staged(("maker", 1, ["w"], "(w - 10)*d"), shop, define={"d": "100 - 2*p"}).solve(), w=35, d=15
    )
    assert ("changes regime" if exact else "another peak at w = 26") in notes


def test_a_leader_two_stages_up_stops_at_a_bound(staged):
    state = ("state", 1, ["s"], "-30*(1 - r)*d - s*r*d")
    maker = ("maker", 2, {"w": {}, "r": UNIT}, "(w - 30 + (6 + s)*r)*d - 200*r^2")
    result = staged(state, maker, ("shop", 3, ["p"], "(p - w)*d"), define={"d": "120 - 2*p"}).solve()
    gives(result, r=1, s=1025**0.5 - 21)
    assert result.residual < 1e-6


def test_the_higher_of_two_peaks_is_far_from_the_start(staged):
    leader = ("leader", 1, ["x"], "exp(-(y - 1)^2) + 2*exp(-(y - 40)^2)")
    gives(staged(leader, ("follower", 2, ["y"], "-(y - x)^2")).solve(), x=40, leader=2)


def test_a_saddle_on_an_equation_is_passed_over(staged):
    leader = ("leader", 1, ["x", "z"], "(x - 0.45)^2 + 0.5*z^2 + y", {"total": "x + z = 1"})
    gives(staged(leader, ("follower", 2, ["y"], "x*y - y^2")).solve(), x=1, z=0, y=0.5)


def test_a_leader_may_be_bound_by_its_follower_s_profit(staged):
    maker = ("maker", 1, ["w", "fee"], "(w - 10)*d + fee", {"joins": "left >= 50"})
    model = staged(maker, ("shop", 2, ["p"], "left"), define={"d": "100 - 2*p", "left": "(p - w)*d - fee"})
    gives(model.solve(), w=10, fee=750, joins=1)


def test_a_follower_with_no_feasible_answer_closes_a_move(staged):
    limits = {"a": "3*x - y >= 3", "b": "0.5*y - x >= -4", "c": "x + y <= 7"}
    model = staged(
        ("leader", 1, ["x"], "-(x - 5)^2 - (2*y + 1)^2"),
        ("follower", 2, ["y"], "1.5*x*y - (y - 1)^2", limits),
    )
    assert "passed over" in gives(model.solve(), x=1, y=0, leader=-17)


@pytest.mark.parametrize(("gain", "q"), [("(10 - w)*q", 7), ("(10 - w - q)*q", 3)])
def test_an_indifferent_follower_does_what_the_leader_prefers(staged, gain, q):
    result = staged(("buyer", 1, ["w"], gain), ("seller", 2, {"q": {"upper": 7}}, "(w - 4)*q")).solve()
    assert "Stage 2 has several answers" in gives(result, w=4, q=q)
    assert "q" in result.not_unique and "w" not in result.not_unique


def test_of_several_equilibria_the_leader_s_is_given(staged):
    one, two = ("one", 2, {"x": UNIT}, "x*(2*y - 1) - x^2/4"), ("two", 2, {"y": UNIT}, "y*(2*x - 1) - y^2/4")
    for sign, both in (("+", 1), ("-", 0)):
        result = staged(("leader", 1, {"s": UNIT}, f"{sign}x - (s - 0.3)^2"), one, two).solve()
        gives(result, s=0.3, x=both, y=both)
        assert {"x", "y"} <= result.not_unique


def test_marks_choices_that_only_matter_together(staged):
    maker, shop = ("maker", 1, ["w", "r"], "(w - r - 10)*d"), ("shop", 2, ["p"], "(p - w + r)*d")
    result = staged(maker, shop, define={"d": "100 - 2*p"}).solve()
    gives(result, p=40)
    assert result.not_unique == {"w", "r"}


def test_two_leaders_on_one_edge_have_many_equilibria(staged):
    firms = [(name, 1, [x], f"(100 - x1 - x2 - y - 10)*{x}") for name, x in (("one", "x1"), ("two", "x2"))]
    result = staged(*firms, ("new", 2, ["y"], "(100 - x1 - x2 - y - 34)*y")).solve()
    gives(result, y=0)
    assert result.outcomes["x1"] + result.outcomes["x2"] == approx(66)
    assert {"x1", "x2"} <= result.not_unique


def test_a_leader_deters_entry_at_a_jump(staged, exact):
    new = ("new", 2, ["y"], "(90 - x - y)*y - 100*min(1, 10*y)")
    result = staged(("old", 1, ["x"], "(90 - x - y)*x"), new).solve(closed_form=True)
    assert (result.outcomes["x"], result.outcomes["y"]) == approx((70, 0), abs=1e-5)
    assert result.closed.texts()["x"] == "70" if exact else "search alone" in " ".join(result.notes)


def test_one_agent_moves_twice():
    shop = {"chooses": {"e": {"stage": 1}, "p": {"stage": 3}}, "maximises": "(p - w)*d - 1.5*e^2"}
    maker = {"stage": 2, "chooses": ["w"], "maximises": "(w - 10)*d"}
    model = agents.load({"define": {"d": "100 - 2*p + e"}, "agents": {"shop": shop, "maker": maker}})
    gives(model.solve(), e=80 / 47, d=960 / 47)


@pytest.mark.parametrize(
    "price", [{"given": {"p": "100 - x - y"}}, {"variables": {"p": {"condition": "x + y + p - 100"}}}]
)
def test_a_leader_anticipates_a_price_that_its_follower_takes(price):
    leader = {"stage": 1, "chooses": ["x"], "maximises": "(p - 10)*x"}
    fringe = {"stage": 2, "chooses": ["y"], "maximises": "p*y - y^2/2"}
    model = agents.load({"agents": {"leader": leader, "fringe": fringe}, **price})
    result = model.solve(closed_form=True)
    gives(result, x=40, y=30, p=30)
    assert result.closed.formulas["p"] == 30
    assert set(model.audit(result)["verdict"]) == {"holds"}


def test_a_state_taxes_a_trade():
    stated = {
        "state": {"stage": 1, "chooses": ["t"], "maximises": "t*q"},
        "seller": {"stage": 2, "maximises": "(w - t)*q - q^2/2"},
        "buyer": {"stage": 2, "maximises": "(12 - w)*q - q^2"},
    }
    model = agents.load(
        {"agents": stated, "trades": {"q": {"seller": "seller", "buyer": "buyer", "price": "w"}}}
    )
    gives(model.solve(), t=6, q=2, w=8)


def test_units_do_not_matter(chain):
    for unit in (1e-5, 1e7):
        found = chain.with_parameters(a=100 * unit, c=10 * unit).solve().outcomes
        assert (found["w"], found["p"]) == approx((30 * unit, 40 * unit))


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        ("x*y + x^2", "no best move"),
        ("y - 1/(1 + x)", "no best move"),
        ("y - exp(-x)", "no best move"),
        ("1/x - x", "spike"),
    ],
)
def test_a_best_move_that_does_not_exist_is_not_given(staged, exact, gain, words):
    result = staged(("leader", 1, ["x"], gain), ("follower", 2, ["y"], "y - y^2")).solve()
    assert ("no best move" if exact else words) in result.failure
    assert result.to_dict()["solution"] is None


def test_names_a_follower_whose_objective_is_unbounded(staged):
    result = staged(("leader", 1, {"x": UNIT}, "x*y"), ("follower", 2, ["y"], "y^2 - x*y")).solve()
    assert result.failure.startswith("follower has no best move")


def test_followers_who_chase_each_other_have_no_equilibrium(staged, exact):
    hider, seeker = ("hider", 2, {"x": UNIT}, "(x - y)^2"), ("seeker", 2, {"y": UNIT}, "-(x - y)^2")
    result = staged(("leader", 1, {"w": UNIT}, "w*x"), hider, seeker).solve()
    assert result.status == "not-an-equilibrium"
    assert ("proved that stage 2 has no" if exact else "hider gains") in result.failure


def test_bounds_that_cross_are_refused(staged):
    with pytest.raises(InputError, match="bound"):
        staged(("a", 1, {"x": {"lower": "k", "upper": 1}}, "x"), ("b", 2, {"y": UNIT}, "y"), k=2).solve()


def test_the_audit_fails_a_leader_who_ignores_the_answer(chain):
    def broken(table):
        return list(chain.audit(table, digits=1).query("verdict != 'holds'")["where"])

    assert broken({"w": 30.0, "p": 40.0, "demand": 20.0, "maker": 400.0}) == []
    assert broken({"w": 20.0, "p": 35.0}) == ["w"]
    assert broken({"w": 30.0, "p": 41.0}) == ["p"]
    assert broken({"w": 30.0, "shop": 210.0}) == ["shop"]


def test_the_audit_judges_a_move_beside_its_rivals_printed_ones(staged):
    # Matching pennies: at its half of the equilibrium, each leaves the other free to do anything.
    first, second = ("one", 1, {"x": UNIT}, "x*(2*y - 1)"), ("two", 1, {"y": UNIT}, "y*(1 - 2*x)")
    model = staged(first, second, ("last", 2, ["z"], "-(z - 1)^2"))
    for x, y, broken in [(0.5, 0.5, []), (0.5, 1, ["x"]), (0, 0.5, ["y"])]:
        assert list(model.audit({"x": x, "y": y}, digits=3).query("verdict != 'holds'")["where"]) == broken


def test_a_part_of_another_equilibrium_is_not_broken(staged, exact):
    first, second = ("one", 1, {"x": UNIT}, "x*(2*y - 1)"), ("two", 1, {"y": UNIT}, "y*(2*x - 1)")
    model = staged(first, second, ("last", 2, ["z"], "-(z - 1)^2"))  # both choose 0, or both 1
    if exact:  # the search does not find the other
        assert "broken" not in set(model.audit({"x": 0}, digits=3)["verdict"])
    assert "broken" in set(model.audit({"x": 0, "z": 2}, digits=3)["verdict"])
    assert "broken" in set(model.audit({"x": 2}, digits=3)["verdict"])


def test_a_question_of_high_degree_gets_no_long_try(staged, monkeypatch):
    steps, spend = [], Budget.spend
    monkeypatch.setattr(Budget, "spend", lambda budget, each: spend(budget, steps.append(each) or each))
    leader = ("old", 1, {"x": {"upper": 4}}, "-2*x^2 - 2*max(x, y) + 4*x + 3*x/14")
    follower = ("new", 2, {"y": {"upper": 4}}, "4*sqrt(1 + y) + 2*y/(1 + y + x) + 2*y + x*y/3")
    outcomes = staged(leader, follower).solve().outcomes
    assert (outcomes["x"], outcomes["y"]) == pytest.approx((59 / 56, 4))  # the follower always wants more
    assert max(steps, default=0) < 50_000


def test_the_example_changes_regime_as_it_says():
    model = loopcheck.load(example("stages"))
    assert model.solve().outcomes["fee"] > 0
    assert model.with_parameters({"harm": 20}).solve().outcomes["fee"] == 0
