"""The printed equations and the printed Table 3."""

from dataclasses import replace

import numpy as np
import pytest
import sympy
from sympy.core.function import AppliedUndef

from loopcheck import network
from loopcheck.inputs.formulas import parse_formula
from loopcheck.papers.subsidy import Study, table3
from loopcheck.papers.subsidy.algebra import differing
from loopcheck.papers.subsidy.equilibria import READINGS

SUM_D = sympy.Function("sum_d")


def test_one_term_of_16_differs(study):
    r, sigma_h, theta, q_md = sympy.symbols("r sigma_h theta q_md")
    gaps = differing(study.algebra.printed(), study.algebra.derived())
    assert list(gaps) == ["e"]
    assert sympy.expand(gaps["e"] - (1 - theta) * r * sigma_h * SUM_D(q_md)) == 0


def test_the_librarys_printed_reading_is_the_print(study):
    derivation = network.derive(study.example.with_parameters(reading="printed"), general=True)
    algebra = replace(study.algebra, derivation=derivation)
    for tier in ("manufacturer", "retailer", "market", "network"):
        assert differing(algebra.printed(tier), algebra.derived(tier)) == {}


def test_the_library_differentiates_the_printed_profits(study):
    def opened(total):
        """Write a sum of several terms as several sums, so that equal formulas look equal."""
        terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(total.args[0]))
        return sympy.Add(*(factor * total.func(term) for factor, term in terms))

    def gap(tier):
        ours = study.algebra.translate(study.algebra.derivation.objectives[tier])
        typed = study.published.equations.tiers[tier].objective
        difference = ours - parse_formula(typed, functions=("sum_m", "sum_s", "sum_d"))
        return sympy.expand(difference.replace(lambda part: isinstance(part, AppliedUndef), opened))

    cost = sympy.Symbol("f_r")  # printed once, and read as a sum over the markets
    assert gap("manufacturer") == cost - SUM_D(cost)
    assert gap("retailer") == 0


def test_the_markets_conditions_point_the_other_way(study):
    assert study.algebra.reversed_conditions() == ["p_d_n", "p_d_r"]


def test_the_counted_dimensions_cover_the_solvers_variables(study):
    sizes = dict(zip(sympy.symbols("M S D"), study.example.size, strict=True))
    counted = [study.algebra.dimensions(tier)[1].subs(sizes) for tier in study.published.equations.tiers]
    shared = 8 + 8 + 4  # wholesale, retail and return flows belong to two tiers each
    assert sum(counted) - shared == network.problem(study.example).size


def test_no_cell_agrees(study, by_hand):
    cells = table3.side_by_side(study)
    assert len(cells) == 162
    assert not cells["agrees"].any()
    for column, alpha in (("computed", 0.5), ("with assumed alpha", 300)):
        expected = [by_hand(alpha=alpha, **{c.subsidy: c.rate})[c.outcome] for c in cells.itertuples()]
        assert cells[column].tolist() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("reading", READINGS)
def test_every_scenario_breaks_constraint_3_under_every_reading(study, reading):
    broken = table3.audits(Study(reading=reading)).set_index(["variable", "subsidy", "rate"]).sort_index()
    printed = table3.scenarios(study.published.cells)
    short = 2 * (printed["q_ms_r"] - 0.95 * printed["q_md"])  # sold less remade, over two links
    assert broken.loc["lambda2", "violation"].tolist() == pytest.approx(short.tolist(), abs=3e-4)
    assert len(short) == 27
    assert short.between(3.5, 3.65).all()


def test_the_audit_passes_a_true_table(study):
    typed = {name: f"{study.strongest.outcomes[name]:.4f}" for name in table3.typed(study, "theta", 9)}
    assert "broken" not in set(network.audit(study.strongest.network, typed)["verdict"])


def test_the_flows_move_by_one_common_step(study):
    printed = table3.scenarios(study.published.cells, relabel=True)
    assert np.allclose(table3.offsets(printed), [7.7085, 6.4041, 4.8878], rtol=0, atol=1e-9)
    assert np.ptp(table3.offsets(table3.scenarios(study.published.cells))["q_ms_r"]) > 0.005
    fit, fitted = table3.common_step(printed, 0.95)
    assert (fitted - printed["e"]).abs().max() < 1e-4
    assert fit == pytest.approx([0.148839, 0.008004, 0.076499, 0.004277], abs=1e-4)


def test_the_rows_that_follow_from_the_others(study):
    printed = table3.scenarios(study.published.cells, relabel=True)
    assert table3.recycling_rate(printed).tolist() == pytest.approx(printed["recycling_rate"], abs=6e-5)
    own = (1 - printed["e"]) * 2 * (printed["q_ms_n"] + 0.2 * 0.95 * printed["q_md"])
    assert own.tolist() == pytest.approx(printed["emissions"], abs=1.5e-3)


def test_table_1_in_words(study):
    last = study.published.literature().iloc[-1]
    assert last[["structure", "policies"]].tolist() == ["network", "carbon, consumer, remanufacturing"]
