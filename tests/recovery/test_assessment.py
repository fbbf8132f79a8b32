from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopcheck import recovery
from loopcheck.errors import InputError


def register(purchases, returns, stock=None):
    """Rows are (day of January, farmer, dealer, product, quantity), less the name that a table lacks."""

    def frame(rows, *names):
        table = pd.DataFrame(rows, columns=["date", *names, "product", "quantity"])
        return table.assign(date=[f"2024-01-{day:02}" for day in table.date])

    deliveries = None if stock is None else frame(stock, "dealer")
    return recovery.register(frame(purchases, "farmer", "dealer"), frame(returns, "farmer"), deliveries)


def test_exactly_the_threshold_passes():
    bought = [(1, "A", "D", "p", 0.1)] * 3 + [(1, "B", "D", "p", 1000)]
    result = recovery.assess(register(bought, [(2, "A", "p", 0.27), (2, "B", "p", 899)]))
    assert result.under.farmer.tolist() == ["B"]
    assert result.under.shortfall.tolist() == pytest.approx([1])


def test_one_products_surplus_does_not_cover_anothers_lack():
    bought = [(1, "A", "D", "bag", 10), (1, "A", "E", "bottle", 30)]
    result = recovery.assess(register(bought, [(2, "A", "bag", 40), (2, "A", "bottle", 15)]))
    assert result.farmers[["bought", "returned", "credited"]].to_numpy().tolist() == [[40, 55, 25]]
    assert dict(zip(result.dealers.dealer, result.dealers.rate, strict=True)) == {"E": 0.5, "D": 1}
    assert result.flags[["table", "row", "excess"]].to_numpy().tolist() == [["returns", 1, 30]]


def test_a_period_includes_its_ends_and_remembers_earlier_purchases():
    bought = [(1, "A", "D", "p", 10), (10, "A", "D", "p", 20), (21, "A", "D", "p", 40)]
    result = recovery.assess(register(bought, [(20, "A", "p", 25)]), start="2024-01-10", end="20 Jan 2024")
    assert result.totals == {"bought": 20, "returned": 25, "credited": 20, "rate": 1}
    assert result.flags.empty


def test_a_period_with_nothing_in_it():
    result = recovery.assess(register([(1, "A", "D", "p", 1)], []), start="2025-01-01")
    assert result.summary() == "Nothing was bought from 2025-01-01."
    assert result.sources().empty


def test_a_stranger_who_returns_has_no_rate_but_is_flagged():
    result = recovery.assess(register([(1, "007", "D", "p", 5)], [(2, "7", "p", 5)]))
    assert result.under.farmer.tolist() == ["007"]
    assert result.flags.farmer.tolist() == ["7"]


def simulate(inflows, outflows):
    """Keep each account by hand, a day at a time, and return each outflow's excess by its row."""
    held, excess = Counter(), {}
    for day in range(1, 6):
        for when, holder, product, quantity in inflows:
            held[holder, product] += quantity * (when == day)
        for row, (when, holder, product, quantity) in enumerate(outflows, 1):
            if when == day:
                taken = min(quantity, held[holder, product])
                held[holder, product] -= taken
                if taken < quantity:
                    excess[row] = quantity - taken
    return excess


DAY, AMOUNT = st.integers(1, 5), st.integers(0, 9)
FARMER, DEALER, PRODUCT = st.sampled_from("ABC"), st.sampled_from("DE"), st.sampled_from("pq")


@given(
    st.lists(st.tuples(DAY, FARMER, DEALER, PRODUCT, AMOUNT), min_size=1, max_size=15),
    st.lists(st.tuples(DAY, FARMER, PRODUCT, AMOUNT), max_size=15),
    st.lists(st.tuples(DAY, DEALER, PRODUCT, AMOUNT), max_size=8),
)
def test_flags_and_credit_agree_with_keeping_the_books_by_hand(purchases, returns, stock):
    result = recovery.assess(register(purchases, returns, stock))
    unearned = simulate([(d, farmer, p, q) for d, farmer, _, p, q in purchases], returns)
    oversold = simulate(stock, [(d, dealer, p, q) for d, _, dealer, p, q in purchases])
    for table, expected in (("returns", unearned), ("purchases", oversold)):
        flags = result.flags[result.flags.table == table]
        assert dict(zip(flags.row, flags.excess, strict=True)) == expected
    credit = Counter()
    for row, (_, farmer, _, quantity) in enumerate(returns, 1):
        credit[farmer] += quantity - unearned.get(row, 0)
    assert result.farmers.credited.tolist() == pytest.approx([credit[name] for name in result.farmers.farmer])
    assert result.dealers.credited.sum() == pytest.approx(credit.total())
    assert result.sources().supply.sum() == sum(row[-1] for row in returns)


PURCHASES = {"farmer": ["A", "ａ."], "dealer": "D", "quantity": [1, 2]}


def test_dates_products_areas_and_stock_are_optional():
    tables = pd.DataFrame(PURCHASES), pd.DataFrame({"farmer": ["A"], "quantity": 3, "product": "p"})
    result = recovery.assess(recovery.register(*tables))
    assert result.farmers[["farmer", "area", "rate"]].to_numpy().tolist() == [["A", "(no area)", 1]]
    assert "not checked" in result.summary()


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"quantity": [1, -2]}, {}, "purchases, row 2, column C.*between 0"),
        ({"area": ["North", "South"]}, {}, "row 2.*'South' here, but in 'North'"),
        ({"product": ["p", ""]}, {}, "row 2.*product is missing"),
        ({}, {"end": "2024-01-31"}, "row 1.*no date"),
        ({}, {"threshold": 90}, "Write 90% as 0.9"),
        ({}, {"start": "01/02/2024"}, "not a clear date"),
        ({}, {"start": "2024-02-01", "end": "2024-01-01"}, "after its end"),
    ],
)
def test_refusals(changes, options, message):
    with pytest.raises(InputError, match=message):
        tables = pd.DataFrame(PURCHASES | changes), pd.DataFrame({"farmer": ["A"], "quantity": 3})
        recovery.assess(recovery.register(*tables), **options)
