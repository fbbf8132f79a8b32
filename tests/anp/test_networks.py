import numpy as np
import pandas as pd
import pytest

from loopcheck import anp
from loopcheck.errors import InputError
from loopcheck.examples import example

NODES = {"P": ["p1", "p2"], "Q": ["q"]}
LINKS = [("p1", "p2"), ("p1", "q"), ("p2", "q"), ("q", "p1", "p2", 4)]


def test_a_hierarchy_is_the_weighted_sum(car):
    result = anp.solve(anp.network(*car))
    assert result.convention == "hierarchy"
    assert result.by_cluster["Cars"]["x"] == pytest.approx(0.75 * 0.8 + 0.25 * 0.1)
    assert result.by_cluster["Goal"] == {"goal": 0}


def test_cluster_weights_are_rescaled_over_the_blocks_that_a_column_has():
    result = anp.solve(anp.network(NODES, [*LINKS, ("P", "Q", "P", 3)]))
    assert result.unweighted.to_numpy() == pytest.approx(np.array([[0, 0, 0.8], [1, 0, 0.2], [1, 1, 0]]))
    assert result.cluster_weights.to_numpy() == pytest.approx(np.array([[0.25, 1], [0.75, 0]]))
    assert result.weighted.to_numpy() == pytest.approx(np.array([[0, 0, 0.8], [0.25, 0, 0.2], [0.75, 1, 0]]))
    assert result.vector == pytest.approx(np.array([0.8, 0.4, 1]) / 2.2)
    assert result.equally_weighted == []


def test_clusters_that_no_row_weighs_count_equally_and_say_so():
    result = anp.solve(anp.network(NODES, LINKS))
    assert result.weighted["p1"].tolist() == [0, 0.5, 0.5]
    assert result.equally_weighted == ["P"]


def test_respondents_mirrors_and_letter_case(car):
    nodes, rows = car
    rows = [("GOAL", "comfort", "Price", 0.11, "A"), ("goal", "price", "comfort", 9, "A"), *rows[1:]]
    result = anp.solve(anp.network(nodes, [*rows, ("goal", "price", "comfort", 1, "B")]))
    assert result.vector == pytest.approx(anp.solve(anp.network(*car)).vector)
    assert result.consistency().respondent.tolist()[:3] == ["", "A", "B"]


def test_one_inconsistent_respondent_gets_advice_though_the_pool_is_fine():
    pairs = [("a", "b"), ("b", "c"), ("c", "a")]
    rows = [("g", a, b, value, who) for a, b in pairs for value, who in ((3, "A"), (1 / 3, "B"))]
    result = anp.solve(anp.network({"G": ["g"], "C": list("abc")}, rows))
    assert result.consistency().consistent.tolist() == [True, False, False]
    assert set(result.advice().respondent) == {"A", "B"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*LINKS, ("p1", "p22", "p1", 2)], "row 5, column B.*Did you mean 'p2'"),
        ([*LINKS, ("p2", "p1", "q", 2)], "one cluster"),
        ([*LINKS, ("p2", "P", "Q", 2)], "mixes"),
        ([*LINKS, ("q", "p2", "p1", 4)], "row 5.*contradicts row 4"),
        ([*LINKS, ("p2", "p1", "p2", -2)], "positive"),
        ([*LINKS, ("p2", "p1", None, 3)], "no second item"),
        ([*LINKS, ("p1", "p1")], "with respect to 'p1' do not connect"),
        ([*LINKS, ("P", "Q")], "links to the cluster 'P'"),
        ([("p1", "p2")], "connects the node 'q'"),
        ([], "no judgments"),
    ],
)
def test_refusals(rows, message):
    with pytest.raises(InputError, match=message):
        anp.network(NODES, rows)


def test_a_node_listed_twice():
    with pytest.raises(InputError, match="twice"):
        anp.network({"P": ["p"], "Q": ["p"]}, [("p", "p")])


def test_a_tipping_point_known_by_hand(car):
    table = anp.sensitivity(anp.solve(anp.network(*car)), among="cars")
    # They tie if price weighs w with 0.8 w + 0.1 (1 - w) = 1/2, or x scores v with 0.75 v + 0.025 = 1/2.
    assert table.tips_at.tolist() == pytest.approx([4 / 3, 19 / 11])
    assert table[["with_respect_to", "rises", "falls"]].to_numpy().tolist() == [
        ["goal", "y", "x"],
        ["price", "y", "x"],
    ]


def test_each_tipping_point_swaps_the_pair_it_names():
    result = anp.ahp(anp.read_comparisons(example("ahp")))
    table, items = anp.sensitivity(result, most=None), result.comparisons.items
    assert len(table) == 9
    for row in table.itertuples():
        for overshoot in (0.999, 1.001):
            value = row.value * (row.tips_at / row.value) ** overshoot
            moved = anp.ahp(result.comparisons.changed(items.index(row.a), items.index(row.b), value))
            assert (moved.weights[row.rises] > moved.weights[row.falls]) == (overshoot > 1)
            assert moved.to_frame()["rank"].equals(result.to_frame()["rank"]) == (overshoot < 1)
    pd.testing.assert_frame_equal(anp.sensitivity(result, most=3), table.head(3))
    assert set(anp.sensitivity(result, top=True).falls) == {"Nuisance"}


def test_equal_weights_have_no_ranking_to_change():
    assert anp.sensitivity(anp.ahp(np.ones((3, 3)))).empty


def test_too_much_sensitivity_is_refused():
    with pytest.raises(InputError, match="too many"):
        anp.sensitivity(anp.ahp(np.ones((100, 100))))


def test_the_audit_allows_rounding_and_no_more():
    result = anp.solve(anp.read_network(example("anp")))
    rounded = result.vector.round(3)
    assert anp.audit(rounded, result, rounding=5e-4).met.all()
    assert not anp.audit(rounded, result).met.all()
    assert anp.audit(rounded[::-1], result, rounding=5e-4).met.tolist() == [True, True, False, False]
    assert anp.audit(dict(reversed(result.priorities.items())), result).met.all()


def test_the_audit_with_no_model():
    table = anp.audit([0.7, -0.1], rounding=0.05)
    assert table.distance.tolist() == pytest.approx([0.1, 0.4])
    assert not table.met.any()
