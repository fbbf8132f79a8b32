"""Tables typed from a paper, with their rounding and their gaps."""

import numpy as np
import pytest
import sympy
from scipy import stats

from loopcheck import InputError, agents
from loopcheck.agents.auditing import Knowledge

# By hand: north is held to 30, so south sells 70/3 at the price 140/3, and north's limit is worth 20/3.
MODEL = agents.load(
    {
        "sets": {"i": ["north", "south"]},
        "parameters": {"c[i]": [10, "70/3"], "limit[i]": [30, 99]},
        "define": {"price": "100 - sum(i, q[i])"},
        "agents": {
            "firm[i]": {
                "chooses": ["q[i]"],
                "maximises": "(price - c[i])*q[i]",
                "subject_to": {"cap[i]": "q[i] <= limit[i]"},
            }
        },
    }
)


def having(verdict, table, model=MODEL, **options):
    found = model.audit(table, **options)
    return set(found["where"][found["verdict"] == verdict])


def test_a_rounded_table_holds_and_its_multipliers_are_inferred():
    found = MODEL.audit({"q": ["30.00", "23.33"], "price": "46.7", "firm[north]": "1100"})
    assert set(found["verdict"]) == {"holds"}
    assert {"cap[north]", "price", "firm[south]"} <= set(found["where"])


def test_the_last_digit_counts():
    assert having("broken", {"q": ["30.00", "23.35"]})
    assert not having("broken", {"q": ["30.00", "23.35"]}, digits=1)
    assert having("broken", {"q": ["30.00", "23.33"], "price": "46.9"}) == {"price"}
    assert having("broken", {"q": ["30.00", "23.33"], "cap[north]": "6.5"}) == {"q[north]"}


def test_a_gap_is_filled_through_a_sum_or_left_undecided():
    assert not having("broken", {"price": "46.67", "q[north]": "30.00"})
    assert having("broken", {"price": "45.00", "q[north]": "30.00"})
    assert "firm[north]" in having("undecided", {"cap[south]": 0})


def test_a_table_at_a_minimum_of_profit_is_broken():
    model = agents.load({"agents": {"me": {"chooses": {"x": {"upper": 3}}, "maximises": "(3*x - 1)^2"}}})
    assert having("broken", {"x": "0.333"}, model) == {"me"}
    assert not having("broken", {"x": "3.000"}, model)


def test_a_table_on_a_kink_holds():
    model = agents.load({"agents": {"me": {"chooses": ["x"], "maximises": "5*min(3*x, 1) - x"}}})
    assert having("holds", {"x": "0.333"}, model) == {"x", "me"}
    assert having("broken", {"x": "0.335"}, model) == {"x"}


def test_a_file_names_members_either_way(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("variable,i,value\nq,north,30.0\nq[south],,23.30\n", encoding="utf-8")
    assert having("broken", table)
    table.write_text("variable,i,value\nq,nort,30.0\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"row 2.*Did you mean 'north'"):
        MODEL.audit(table)


def test_a_result_of_other_parameters_is_broken():
    assert having("broken", MODEL.with_parameters(limit=20).solve())


def shop(objective, **random):
    agent = {"chooses": {"q": {"start": 2.24}}, "maximises": objective}
    return agents.load({"random": random, "agents": {"shop": agent}})


@pytest.mark.parametrize(
    ("objective", "most"),
    [
        ("Pr(q - 0.05 < D < q + 0.05)", 2 * stats.norm.cdf(2.5) - 1),
        ("E(1/(1 + 900*(q - D)^2))", stats.norm.expect(lambda z: 1 / (1 + 0.36 * z * z))),
    ],
    ids=["closed form", "quadrature"],
)
def test_a_narrow_peak_within_the_rounding_is_not_missed(objective, most):
    """The peak is at 2.25, and the objective is near 0 at 1.5, 2 and 2.5."""
    model = shop(objective, D="normal(2.25, 0.02)")
    assert not having("broken", {"q": "2", "shop": f"{most:.3f}"}, model)
    assert having("broken", {"q": "2.250", "shop": f"{most + 0.003:.3f}"}, model) == {"shop"}
    assert having("broken", {"q": "2.23"}, model) == {"q"}


@pytest.mark.parametrize(
    ("objective", "laws"),
    [
        ("E(ln(9 + 2*min(q, D) - q))", {"D": "uniform(1, 3)"}),
        ("E(sqrt(max(0, q - D)))", {"D": "exponential(2)"}),
        ("Var(min(q, D))", {"D": "uniform(1, 3)"}),
        ("E(min(q*Y, D))", {"D": "normal(2, 1)", "Y": "uniform(0.5, 1)"}),
        ("E(min(q, D + max(0, q*Y)))", {"D": "normal(2, 1)", "Y": "normal(0, 1)"}),
    ],
)
def test_the_range_of_a_mean_and_of_its_slope_holds_every_value_within_the_rounding(objective, laws):
    """Some of these roundings lie across a change of regime."""
    system = shop(objective, **laws).system()
    for typed in (0.5, 1.0, 3.0):
        with np.errstate(all="ignore"):
            state = Knowledge(system, {"q": (np.array(typed), 0.4), "shop": (np.array(np.nan), 0)}, 1e-6)
            ranges = {"q": state.condition("q"), "shop": state.formula("shop")}
        assert np.isfinite(ranges["shop"]).all()
        for q in typed + np.linspace(-0.4, 0.4, 9):
            values = system.values(system.pack(dict.fromkeys(system.families, 0.3) | {"q": q}))
            for name, formula in (("q", state.rows["q"]), ("shop", sympy.Symbol("shop"))):
                assert ranges[name][0] <= values.full(formula, ()) <= ranges[name][1]


def test_an_objective_with_no_value_is_said_to_be_searched():
    found = shop("E(ln(9 + 2*min(q, D) - q))", D="uniform(1, 3)").audit({"q": "12.0"})
    (row,) = found["condition"][(found["where"] == "shop") & (found["verdict"] == "broken")]
    assert "searched" in row


@pytest.mark.parametrize(
    ("gain", "most"), [("9*y - 2*x^2", "10.125"), ("exp(-30*(y - 2.25)^2)", "1.000")], ids=["exact", "search"]
)
def test_a_leaders_peak_within_the_rounding_is_not_missed(gain, most):
    leader = {"chooses": {"x": {"upper": 4}}, "maximises": gain}
    follower = {"stage": 2, "chooses": ["y"], "maximises": "-(y - x)^2"}
    model = agents.load({"agents": {"L": leader, "F": follower}})
    assert not having("broken", {"x": "2", "L": most}, model)
    assert having("broken", {"x": "2.25", "L": "0.900"}, model) == {"L"}
