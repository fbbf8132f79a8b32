import numpy as np
import pandas as pd
import pytest

from loopcheck import agents, network
from loopcheck.errors import SolveError
from loopcheck.papers.subsidy import Study, power


@pytest.fixture(scope="module")
def model():
    return agents.load(power.FILE, {"alpha": 300})


@pytest.fixture(scope="module")
def gains(model):
    return power.gains(power.baselines(model, (0, 1)), 100, 9)


def test_the_agents_file_gives_the_independent_values(model):
    paid = model.with_parameters(beta_m=5, beta_d=5, theta=6)
    found = paid.solve().outcomes
    names = ("q_sd_n[1,2]", "q_md[2,1]", "e[1]", "p_d_n[2]", "manufacturer[1]", "retailer[2]")
    expected = (10.185272, 11.148928, 0.492143, 87.214326, 634.3680, 431.6735)
    assert [found[name] for name in names] == pytest.approx(expected, abs=5e-5)
    assert power.difference(paid, Study().example) < 1e-5


def test_another_model_is_not_called_the_same(model, tmp_path):
    text = power.FILE.read_text(encoding="utf-8")
    for old, new in (("0.5*returns + 3", "0.5*returns + 3.1"), ("{m: 2,", "{m: 3,")):
        (tmp_path / "mine.yml").write_text(text.replace(old, new), encoding="utf-8")
        assert power.difference(agents.load(tmp_path / "mine.yml"), Study().example) > 0.01


def test_power_gives_the_textbook_markup_and_leaves_profit_as_money(model):
    (result,) = power.baselines(model, (0.5,))
    found = {name: np.ravel(value)[0] for name, value in result.solution.items()}
    link, back = found["q_ms_n"] + found["q_ms_r"], found["q_md"]
    cost = 2 * found["q_m"] + 0.2 + 0.5 * link + 0.5
    assert found["p_ms_n"] - cost == pytest.approx(0.5 * 2 * found["q_m"])
    worth = 0.95 * found["lambda2"] - 0.5 * 0.85**2 * back - 0.85
    assert worth - found["p_md"] == pytest.approx(0.5 * 0.5 * 2 * back)
    assert found["rent"] == pytest.approx(0, abs=1e-9)


def test_without_power_the_gains_are_those_of_the_network(gains):
    paper = Study(alpha=300).model
    before, after = network.solve(paper).outcomes, network.spend(paper, 100, "theta").outcomes
    row = gains.query("basis == 'equal outlay' and power == 0 and subsidy == 'carbon'").iloc[0]
    assert row["emissions cut"] == pytest.approx(before["emissions"] - after["emissions"], abs=1e-4)


def test_the_words_follow_the_numbers(gains):
    assert power.order(pd.Series({"b": 1.0, "c": 2.0, "a": 1.00001})) == "c > a = b"
    assert power.answer(gains).endswith("Only the lower places change for emissions cut at equal rate.")
    assert power.answer(gains.query("basis == 'equal outlay'")).startswith("**Yes.**")
    assert "carbon subsidy's effect on manufacturers' profit turns from -" in power.reversals(gains)
    changed = gains.copy()
    changed.loc[(gains["power"] == 1) & (gains["subsidy"] == "carbon"), "returns"] = 50
    assert "First place changes for returns at equal outlay; returns at equal rate." in power.answer(changed)
    assert "none changes" in power.reversals(gains.assign(**dict.fromkeys(power.AIMS, 1.0)))


def test_a_budget_that_cannot_be_spent_is_said(model):
    with pytest.raises(SolveError, match="No rate of theta"):
        power.gains(power.baselines(model.with_parameters(e_m=0), (0,)), 100, 9)
