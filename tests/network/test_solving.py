import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from loopcheck import network
from loopcheck.errors import InputError, SolveError

COLUMNS = ("q_sd_n", "q_sd_r", "q_md", "e", "p_d_n", "manufacturer_profit", "retailer_profit")
INDEPENDENT = [  # computed by another program: beta_m, beta_d, theta, alpha, then COLUMNS
    (0, 0, 0, 0.5, 10.194843, 9.568732, 10.072349, 0, 88.714954, 642.6883, 390.5989),
    (9, 0, 0, 0.5, 9.967460, 10.480107, 11.031691, 0, 88.143730, 645.4160, 418.1030),
    (0, 0, 9, 0.5, 10.944895, 9.525780, 10.027137, 1, 86.154199, 719.7585, 419.0485),
    (5, 5, 6, 300, 10.185272, 10.591481, 11.148928, 0.492143, 87.214326, 634.3680, 431.6735),
]
UNIQUE = ("q_m", "e", "q_sd_n", "q_sd_r", "q_md")
CURVED = {
    "production": "k_make*q^1.5 + q*log(q)",
    "retail": "k_retail*(q_n^2 + q_n*q_r + 2*q_r^2)",
    "disutility": "sqrt(total(c_remake*q)) + q*total(q^2/total(q))/50",
    "demand_new": "base_n*exp(-p_n/40)*(total(p_r)/total(p_n))^0.1 + p_r/50",
    "demand_remanufactured": "base_r - p_r + (p_n - total(p_n)/total(1))/10",
}


@pytest.mark.parametrize("row", INDEPENDENT)
def test_independent_values(paper, row):
    result = network.solve(
        paper.with_parameters(dict(zip(("beta_m", "beta_d", "theta", "alpha"), row, strict=False)))
    )
    found = [round(result.outcomes[name], 4 if "profit" in name else 6) for name in COLUMNS]
    assert found == list(row[4:])
    assert result.solution["q_ms_n"] == pytest.approx(result.solution["q_sd_n"])
    assert result.solution["q_ms_r"] == pytest.approx(result.solution["q_sd_r"])


def test_outcomes_follow_their_definitions(paper):
    result = network.solve(paper.with_parameters(beta_m=5, beta_d=5, theta=6, alpha=300))
    new, remade, back, cut = 4 * 10.185272, 4 * 10.591481, 4 * 11.148928, 0.492143
    emitting = new + 0.2 * remade
    expected = {
        "recycling_rate": back / (new + remade),
        "emissions": (1 - cut) * emitting,
        "outlay": 5 * remade + 5 * back + 6 * cut * emitting,
        "p_md": 0.5 * back + 3 - 5,
        "p_sd_n": 87.214326 - 0.15 * 10.185272**2 - 1,
    }
    assert {name: result.outcomes[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_the_readings(paper):
    assert network.solve(paper.with_parameters(reading="printed")).outcomes["emissions"] < 0
    assert network.solve(paper.with_parameters(reading="printed-bounded")).solution["e"].tolist() == [1, 1]
    lost = network.solve(paper.with_parameters(reading="printed", theta=1), max_iterations=80)
    assert lost.status == "not-converged"
    with pytest.raises(SolveError, match="Not converged"):
        _ = lost.profits


@pytest.mark.parametrize("general", [False, True])
def test_the_print_differs_in_one_term(paper, general):
    ours, theirs = (
        network.derive(paper.with_parameters(reading=r), general=general) for r in ("derived", "printed")
    )
    gaps = {name: sympy.factor(theirs.conditions[name] - row) for name, row in ours.conditions.items()}
    assert {name: str(gap) for name, gap in gaps.items() if gap != 0} == {
        "e": "r*sigma_h*(theta - 1)*SumD(q_md)"
    }
    assert not any(row.has(ours.symbols[price]) for row in ours.conditions.values() for price in ours.prices)


def test_the_papers_method_agrees(paper):
    fixed, newton = (
        network.solve(paper.with_parameters(theta=9), method) for method in ("fixed-step", "newton")
    )
    assert fixed.require().x == pytest.approx(newton.x, abs=1e-4)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")  # Clarabel, asked for 11 digits
@settings(max_examples=25)
@given(
    st.tuples(*[st.integers(1, 4)] * 3),
    st.integers(0, 1000),
    st.sampled_from(["some", "none", "all"]),
)
def test_both_methods_agree_with_the_convex_programme(benchmark, size, seed, recycled):
    model = benchmark["generate"](size, seed)
    model["parameters"] |= {"alpha": 5, "theta": 0.1}
    model["parameters"] |= {"some": {}, "none": {"c_remake": 400}, "all": {"beta_d": 150}}[recycled]
    expected = benchmark["convex_programme"](model, tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    newton, projection = (network.solve(network.load(model), m).require() for m in ("newton", "projection"))
    for name in (*UNIQUE, "p_d_n"):
        assert newton.solution[name] == pytest.approx(expected[name], abs=2e-3), name
    for name in (*UNIQUE, "q_ms_n", "q_ms_r"):
        assert newton.solution[name] == pytest.approx(projection.solution[name], abs=1e-4), name
    rate = newton.outcomes["recycling_rate"]
    assert {"some": 0 < rate < 1, "none": rate < 1e-7, "all": rate == pytest.approx(1)}[recycled]


@pytest.mark.parametrize("size", [(1, 1, 1), (1, 3, 2), (3, 1, 2), (2, 3, 1), (2, 3, 4)])
@pytest.mark.parametrize("reading", ["derived", "printed"])
def test_the_structured_step_solves_the_true_linear_system(unequal, differences, size, reading):
    each = np.linspace(0.5, 0.9, size[0])
    model = unequal(size, functions=CURVED, theta=each, sigma_h=each, r=each).with_parameters(reading=reading)
    problem, generator = network.problem(model), np.random.default_rng(1)
    x, shift, right = generator.uniform(0.5, 3, (3, problem.size))
    expected = np.linalg.solve(differences(problem, x) + np.diag(shift), right)
    assert problem.factorise(x, shift)(right) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "functions",
    [
        CURVED,
        {
            "production": "10*sqrt(q) + q^2",
            "shopping_new": "sqrt(q)",
            "shopping_remanufactured": "log(q) + 3",
        },
        {"remanufacturing": "sqrt(q) + 500*q", "wholesale_retailer": "(q_n + q_r)^1.5"},
        {"demand_new": "50*base_n*p_n^-1.3", "demand_remanufactured": "base_r - 12*log(p_r)"},
        {
            "production": "5*q",
            "remanufacturing": "q",
            "wholesale_manufacturer": "0",
            "wholesale_retailer": "0",
        }
        | {
            "retail": "c_retail*(q_n + q_r)",
            "shopping_new": "1",
            "shopping_remanufactured": "1",
            "disutility": "4",
        },
        {"demand_new": "0 - p_n", "demand_remanufactured": "0 - p_r"},
    ],
)
def test_users_own_formulas(unequal, functions):
    result = network.solve(unequal(functions=functions, theta=0)).require()
    conditions = result.problem.function(result.x)
    assert np.abs(result.x - np.clip(result.x - conditions, 0, result.problem.upper)).max() <= 1e-6
    assert np.isfinite(list(result.outcomes.values())).all()
    assert result.checks.sentences()


@pytest.mark.parametrize("cost", ["-4*log(cap - q)", "4*q/(cap - q)"])
@pytest.mark.parametrize("cap", [0.5, 10])
def test_a_cost_with_a_capacity_is_not_jumped_over(unequal, cost, cap):
    made = network.solve(unequal(functions={"production": cost}, cap=cap)).require().solution["q_m"]
    assert ((0.5 * cap < made) & (made < cap)).all()


@pytest.mark.parametrize("disutility", ["q/(cap - q)", "1/(8*cap - total(q))"])
@pytest.mark.parametrize("cap", [0.3, 15])
def test_nor_is_a_limit_on_returns(unequal, disutility, cap):
    result = network.solve(unequal(functions={"disutility": disutility}, cap=cap)).require()
    assert 0.5 * cap < result.outcomes["q_md"] < cap


def test_a_parameter_that_leaves_one_link_undefined_is_named(unequal):
    model = unequal((1, 2, 2), functions={"retail": "(q_n + q_r)^2/width"}, width=[[1, 1], [0, 1]])
    with pytest.raises(InputError, match=r"retail.*1/width is undefined for retailer 2 and market 1"):
        network.solve(model)


def test_a_parameter_may_share_a_variables_name(unequal):
    clash = unequal(functions={"production": "e*q^2 + lambda1*q"}, e=1, lambda1=2)
    plain = unequal(functions={"production": "q^2 + 2*q"})
    assert network.solve(clash).x == pytest.approx(network.solve(plain).x, abs=1e-6)


@pytest.mark.parametrize(("goods", "money"), [(1e4, 1), (1e7, 1), (1, 1e5), (1e-3, 1e3)])
def test_other_units_give_the_same_answer_and_checks(unequal, goods, money):
    base = unequal(functions={"production": "k_make*q^2", "disutility": "bother*total(q)"})
    factors = {
        "k_make k_remake k_whole k_retail bother": money / goods,
        "shop_n shop_r": money / goods**2,
        "base_n base_r": goods,
        "own_n own_r rival_n rival_r cross": goods / money,
        "c_remake c_whole c_retail beta_m beta_d theta": money,
        "alpha": goods * money,
    }
    changes = {name: base.parameters[name] * by for names, by in factors.items() for name in names.split()}
    plain, scaled = network.solve(base), network.solve(base.with_parameters(changes)).require()
    assert scaled.solution["q_sd_n"] / goods == pytest.approx(plain.solution["q_sd_n"], 1e-6)
    assert scaled.checks == plain.checks
    slopes = [network.derivative(each, "beta_d").outcomes["returns"] for each in (plain, scaled)]
    assert slopes[1] * money / goods == pytest.approx(slopes[0], 1e-5)


def test_many_retailers_take_the_factorised_path(unequal):
    assert network.solve(unequal((2, 320, 2))).require().iterations < 40


def test_the_split_does_not_depend_on_the_start(unequal):
    model, generator = (
        unequal((4, 5, 3), c_whole=np.random.default_rng(0).uniform(0, 40, (4, 5))),
        np.random.default_rng(1),
    )
    first = network.solve(model).solution
    other = (
        network.solve(model, "projection", start={"q_ms_n": generator.uniform(0, 20, (4, 5))})
        .require()
        .solution
    )
    assert (first["q_ms_n"] + first["q_ms_r"] == 0).any()
    assert other["q_ms_n"] == pytest.approx(first["q_ms_n"], abs=1e-4)


def test_a_larger_network_takes_few_steps_and_fewer_when_warm(unequal):
    model = unequal((10, 20, 50))
    cold = network.solve(model).require()
    assert (
        network.solve(model.with_parameters(beta_m=2.1), start=cold).require().iterations
        < 6
        < cold.iterations
        < 30
    )


def test_a_result_can_be_pickled_and_shown(paper):
    result = pickle.loads(pickle.dumps(network.solve(paper)))
    assert "recycling_rate" in result._repr_html_()
    assert result.tables()["retailers"]["profit"].tolist() == pytest.approx([390.5989] * 2)
