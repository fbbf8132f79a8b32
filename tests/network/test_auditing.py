import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck import network
from loopcheck.errors import InputError

# Table 3 of the subsidy study, at theta = 1.
PRINTED = {"q_ms_n": "7.9342", "q_ms_r": "6.6298", "q_md": "5.1135", "e": "0.2257"}


def broken(table):
    return table[table["verdict"] == "broken"]


def test_the_printed_table_sells_more_than_it_remanufactures(paper):
    found = (
        broken(network.audit(paper.with_parameters(theta=1), PRINTED)).groupby("variable")["violation"].max()
    )
    assert list(found.index) == ["e", "lambda2"]
    assert found["lambda2"] == pytest.approx(2 * 6.62975 - 0.95 * 2 * 5.11355)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(0, 5), st.floats(0.1, 1))
def test_a_true_table_is_never_accused_however_rounded_or_partial(unequal, seed, digits, share):
    functions = {"production": "k_make*q^1.5", "demand_new": "base_n*exp(-p_n/40) + 5/total(p_r)"}
    generator = np.random.default_rng(seed)
    result = network.solve(unequal((2, 2, 2), seed, functions, beta_d=generator.choice([0, 150])))
    table = {
        name: np.where(generator.random(values.shape) < share, values.round(digits), None)
        for name, values in (result.solution | result.prices).items()
    }
    assert broken(network.audit(result.network, table | {"e": result.solution["e"].round(digits)})).empty


def test_a_whole_table_holds_until_a_digit_is_changed(paper):
    table = {name: values.round(4) for name, values in network.solve(paper).solution.items()}
    assert set(network.audit(paper, table)["verdict"]) == {"holds"}
    table["p_d_r"][1] += 0.001
    assert {"p_d_r", "q_sd_r"} <= set(broken(network.audit(paper, table))["variable"])


def test_missing_multipliers_are_inferred(paper):
    solution = network.solve(paper).solution
    flows = {name: solution[name].round(4) for name in solution if not name.startswith("lambda")}
    found = network.audit(paper, flows).groupby("variable")["verdict"].agg(set)
    assert (found["p_d_n"], found["q_m"], set.union(*found)) == (
        {"holds"},
        {"undecided"},
        {"holds", "undecided"},
    )
    assert not broken(network.audit(paper.with_parameters(beta_m=1), flows)).empty


def test_a_value_outside_its_bounds(paper):
    assert broken(network.audit(paper.with_parameters(theta=1), {"e": "1.20"}))["violation"].min() >= 0.195


def test_a_file_with_single_members(paper, tmp_path):
    rows = "variable,i,j,value\nq_ms_r,,,6.6298\nq_md,1,,5.1135\nq_md,2,1,7.0\nq_md,2,2,7.0\n"
    (tmp_path / "t.csv").write_text(rows, encoding="utf-8")
    found = broken(network.audit(paper, tmp_path / "t.csv"))
    assert found[["variable", "members"]].values.tolist() == [["lambda2", "1"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("q_mdd,,,1", "row 2.*Did you mean 'q_md'"),
        ("q_md,1,3,1", "no market 3"),
        ("e,1,1,1", "belongs to one manufacturer"),
        ("e,,,high", "not a finite number"),
        ("e,,,1\ne,1,,1", "given twice"),
        ("e,,,", "no values"),
    ],
)
def test_mistakes_in_a_table(paper, tmp_path, row, message):
    (tmp_path / "t.csv").write_text(f"variable,i,j,value\n{row}\n", encoding="utf-8")
    with pytest.raises(InputError, match=message):
        network.audit(paper, tmp_path / "t.csv")
