"""Tables typed from a paper, with their rounding and their gaps."""

import pytest

from loopcheck import InputError, agents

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
