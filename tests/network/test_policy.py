import itertools

import numpy as np
import pytest

from loopcheck import network
from loopcheck.errors import InputError, SolveError


@pytest.mark.parametrize(
    "name", ["beta_m", "beta_d", "theta", "alpha", "e_m", "r", "sigma_h", "k_make", "base_n"]
)
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"theta": 0, "beta_m": 0},
        {"theta": 6},
        {"beta_d": 150},
        {"functions": {"production": "k_make*q^1.5"}},
    ],
    ids=["interior", "at a kink", "cut at its cap", "all returned", "curved"],
)
def test_derivatives_match_finite_differences(unequal, changes, name):
    model, h = unequal(**changes), 1e-4
    here = network.solve(model, tolerance=1e-10)
    near, far = (
        network.solve(model.with_parameters({name: model.parameters[name] + k * h}), start=here)
        for k in (1, 2)
    )

    def slope(read):
        return (4 * read(near) - 3 * read(here) - read(far)) / (2 * h)

    found = network.derivative(here, name)
    expected = slope(lambda result: np.array(list(result.outcomes.values())))
    assert list(found.outcomes.values()) == pytest.approx(expected, rel=1e-4, abs=1e-3)
    assert found.members["q_md"] == pytest.approx(slope(lambda result: result.solution["q_md"]), abs=1e-3)
    assert found.profits["retailers"] == pytest.approx(
        slope(lambda r: r.profits["retailers"]), rel=1e-4, abs=1e-3
    )


def test_the_two_betas_are_one_subsidy(paper):
    table = (
        network.sensitivities(network.solve(paper))
        .set_index("outcome")
        .loc[["returns", "outlay", "total_profit"]]
    )
    assert table["beta_m"].tolist() == pytest.approx(0.95 * table["beta_d"])


def test_spending_a_budget(paper):
    result = network.spend(paper.with_parameters(alpha=300), 100, {"beta_d": 1, "theta": 2})
    rates = result.network.parameters
    assert (result.outcomes["outlay"], rates["theta"]) == pytest.approx((100, 2 * rates["beta_d"]))
    with pytest.raises(SolveError, match="No rate of theta"):
        network.spend(paper.with_parameters(e_m=0), 100, "theta")


@pytest.mark.parametrize(
    ("aim", "outcome", "sign"), [("emissions", "emissions", -1), ("profit", "total_profit", 1)]
)
def test_no_point_of_a_grid_beats_the_best_mix(unequal, aim, outcome, sign):
    model = unequal((2, 2, 2), alpha=30)
    mix = network.best_mix(model, 60, aim)
    assert mix.result.outcomes["outlay"] <= 60 + 1e-6
    for beta, theta in itertools.product(np.linspace(0, 2, 9), repeat=2):
        other = network.solve(
            model.with_parameters(beta_m=0, beta_d=beta, theta=theta), start=mix.result
        ).outcomes
        assert other["outlay"] > 60 or sign * other[outcome] <= sign * mix.result.outcomes[outcome] + 1e-6


def test_the_best_mix_spends_no_more_than_it_needs(paper):
    mix = network.best_mix(paper, 100, "emissions")
    # A full cut pays once theta times output reaches alpha, so each manufacturer is paid alpha.
    assert (mix.result.outcomes["emissions"], mix.result.outcomes["outlay"]) == pytest.approx(
        (0, 1), abs=1e-5
    )


def test_limits_on_the_rates(paper):
    mix = network.best_mix(paper.with_parameters(alpha=300), 100, "returns", limits={"beta_m": 1})
    assert (mix.rates["beta_m"], mix.rates["theta"], mix.result.outcomes["outlay"]) == pytest.approx(
        (1, 0, 100)
    )
    assert "either will do" in mix.note
    assert network.best_mix(paper, 0).rates == {"beta_m": 0, "beta_d": 0, "theta": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": -1}, "budget is -1"),
        ({"budget": 1, "aim": "emission"}, "Did you mean 'emissions'"),
        ({"budget": 1, "subsidies": ["alpha"]}, "unknown subsidy"),
        ({"budget": 1, "subsidies": ["theta"]}, "already cost"),
    ],
)
def test_bad_requests(paper, options, message):
    with pytest.raises(InputError, match=message):
        network.best_mix(paper.with_parameters(beta_m=1), **options)


@pytest.mark.parametrize("size", [(3, 1, 5), (5, 8, 20)])
def test_derivatives_keep_their_digits_where_a_link_is_indifferent_to_the_product(unequal, size):
    model = unequal(size, functions={"shopping_new": "1", "shopping_remanufactured": "1"})
    up, down = (network.solve(model.with_parameters(beta_d=2 + h)).outcomes for h in (1e-4, -1e-4))
    found = network.derivative(network.solve(model), "beta_d").outcomes
    for name in ("returns", "emissions", "total_profit"):
        assert found[name] == pytest.approx((up[name] - down[name]) / 2e-4, rel=1e-4)
