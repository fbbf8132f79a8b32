"""What is said of all the values that a model supposes, held against the solver and textbook answers."""

import json
import shutil
import subprocess
from functools import cache
from random import Random

import numpy as np
import pytest
import sympy
from click.testing import CliRunner

from loopcheck import InputError, agents, games
from loopcheck.agents.regimes import Domain
from loopcheck.cli import main
from loopcheck.inputs.formulas import parse_comparison, parse_formula
from loopcheck.sweeps import load_sweep
from loopcheck.symbolic.algebra import OutOfBudgetError

DUAL = {
    "parameters": {"a": 200, "rho": 0.55, "b": 0.3, "g": 0.6, "c": 30, "s": 10, "k": 12, "m": 1500},
    "suppose": ["positive", "interior", "b < 1", "rho < 1"],
    "define": {"Dr": "rho*a - pr + b*pd + g*e", "Dd": "(1 - rho)*a - pd + b*pr + g*e", "unit": "c - s*tau"},
    "agents": {
        "maker": {
            "chooses": {"w": {}, "pd": {}, "e": {}, "tau": {"upper": 1}},
            "maximises": "(w - unit)*Dr + (pd - unit)*Dd - k*e^2/2 - m*tau^2/2",
        },
        "retailer": {"stage": 2, "chooses": ["pr"], "maximises": "(pr - w)*Dr"},
    },
}
CORES = {
    "parameters": {"cn": 0.5, "cr": 0.15, "delta": 0.6, "gamma": 0.5},
    "suppose": ["positive", "delta < 1", "gamma < 1"],
    "define": {"pn": "1 - qn - delta*qr", "pr": "delta*(1 - qn - qr)"},
    "agents": {
        "maker": {
            "chooses": ["qn", "qr"],
            "maximises": "(pn - cn)*qn + (pr - cr)*qr",
            "subject_to": {"cores": "qr <= gamma*qn"},
        }
    },
}
CHAIN = """
model: agents
parameters: {a: 100, b: 2, c: 10}
suppose: [positive, a > b*c]
define: {q: a - b*p}
agents:
  maker: {stage: 1, chooses: [w], maximises: (w - c)*q}
  shop: {stage: 2, chooses: [p], maximises: (p - w)*q}
cases:
  joint: {together: {chain: [maker, shop]}, agents: {shop: {maximises: (p - w)*q - 300}}}
  free: {parameters: {c: 0}}
  tariff:
    agents:
      maker: {chooses: {F: {}}, maximises: (w - c)*q + F, subject_to: {stays: shop >= base.shop}}
      shop: {maximises: (p - w)*q - F}
"""


def one_firm(objective, parameters, suppose, **choice):
    firm = {"chooses": {"x": choice}, "maximises": objective}
    return agents.load({"parameters": parameters, "suppose": suppose, "agents": {"firm": firm}})


def signs(model):
    return model.solve(signs=True).signs


def slope(model, point, name, by):
    lower, higher = (model.with_parameters(point | {by: point[by] * k}).solve() for k in (1 - 1e-6, 1 + 1e-6))
    change = higher.outcomes[name] - lower.outcomes[name]
    return "0" if abs(change) < 1e-11 * abs(lower.outcomes[name]) + 1e-15 else "+" if change > 0 else "-"


@pytest.mark.parametrize("file", [DUAL, CORES], ids=["dual", "cores"])
def test_no_proved_sign_is_contradicted_by_the_solver(file):
    model, random, tried = agents.load(file), Random(1), 0
    table = signs(model)
    assert not any(cell.sign == "unknown" for row in table.cells.values() for cell in row.values())
    while tried < 4:
        point = {name: round(v * 3 ** random.uniform(-1, 1), 3) for name, v in file["parameters"].items()}
        result = model.with_parameters(point).solve()
        if result.failure or result.broken or ("interior" in file["suppose"] and result.binding):
            continue
        tried += 1
        for by in point:
            rates = result.derivative(by)
            for name, row in table.cells.items():
                seen = "0" if abs(rates[name]) < 1e-10 else "+" if rates[name] > 0 else "-"
                allowed = [row[by].weakly, "0"] if row[by].weakly else [row[by].sign]
                assert allowed == ["mixed"] or seen in allowed, (name, by, point)
    for each in table.mixed()[:4]:
        for own, point in each["points"].items():
            assert slope(model, point, each["outcome"], each["parameter"]) == own


def test_a_regime_in_two_pieces_is_not_taken_for_the_piece_of_the_files_values():
    model = one_firm("(a - 1)*(b - 1)*x - x^2/2", {"a": 2, "b": 2}, ["positive", "interior"])
    cell = signs(model).cells["x"]["a"]
    assert (cell.sign, cell.positive_if) == ("mixed", "b > 1")


def test_an_outcome_with_two_interior_values_has_no_sign():
    model = one_firm("a - (x^2 - a)^2", {"a": 3}, None, lower="none")  # x is either root of a
    assert signs(model).words() == {"x": {"a": "unknown"}, "firm": {"a": "+"}}


def test_signs_say_what_binds_under_interior():
    found = signs(one_firm("-(x - a)^2", {"a": 3, "b": 1}, None, upper="b"))
    assert found.words()["x"] == {"a": "0", "b": "+"}
    assert "binding: x = b." in " ".join(found.notes)


def test_a_jump_against_the_slope_is_no_proved_sign():
    objective = "max(-(x - a - 5)^2 + 1 - a, -(x - a)^2)"  # x is a + 5 up to a = 1, and then a
    assert signs(one_firm(objective, {"a": 0.5}, ["positive"])).cells["x"]["a"].sign != "+"


def test_a_parameter_that_is_supposed_equal_to_another_has_no_sign():
    assert signs(one_firm("min(a, b)*x - x^2", {"a": 1, "b": 1}, ["a = b", "a > 0"])).words()["x"] == {
        "a": "unknown",
        "b": "unknown",
    }


def test_a_sign_that_is_level_on_a_bound_is_weak():
    table = signs(one_firm("(a - c)*x - x^2", {"a": 3, "c": 1}, ["positive"]))
    assert table.words(weak=True)["x"] == {"a": "+ or 0", "c": "- or 0"}
    assert signs(one_firm("(a - c)*x - x^2", {"a": 3, "c": 1}, None)).words()["x"] == {"a": "+", "c": "-"}


read, read_test = cache(parse_formula), cache(parse_comparison)


def at(formula, point):
    return sympy.S(formula.xreplace({sympy.Symbol(name): sympy.S(each) for name, each in point.items()}))


def holds(tests, point):
    links = (link for test in tests for link in read_test(test))
    return all(sympy.Rel(at(a, point), at(b, point), "==" if sign == "=" else sign) for a, sign, b in links)


def test_the_regimes_tile_the_suppositions_and_agree_with_the_solver():
    model, random, met = agents.load(CORES), Random(0), set()
    regimes = model.solve(regimes=True).to_dict()["regimes"]
    for _ in range(60):
        sizes = {"cn": 1.3, "cr": 0.6, "delta": 1, "gamma": 1}
        point = {name: size * random.uniform(0.01, 0.99) for name, size in sizes.items()}
        (regime,) = (each for each in regimes if holds(each["valid_if"], point))
        result = model.with_parameters(point).solve()
        met.add(tuple(regime["binding"]))
        assert {"qn", "qr", "maker"} <= regime["closed_form"].keys()
        for name, formula in regime["closed_form"].items():
            assert float(at(read(formula), point)) == pytest.approx(result.outcomes[name], abs=1e-7)
    assert met == {(), ("cores",), ("qr = 0",), ("cores", "qn = 0", "qr = 0")}


def test_a_multiplier_found_only_on_a_border_is_not_given_for_the_whole_regime():
    leader = {"chooses": {"x": {"upper": 1}}, "maximises": "a*x - y^2/2", "subject_to": {"k": "y >= 1"}}
    follower = {"stage": 2, "chooses": ["y"], "maximises": "-(y - x)^2"}
    model = agents.load({"parameters": {"a": 3}, "agents": {"leader": leader, "follower": follower}})
    for regime in model.solve(regimes=True).regimes.listed:  # x = 1, so 1 - a is a price only up to a = 1
        if all(each.subs("a", 3) for each in regime.valid_if):
            assert regime.formulas["x"] == 1
            assert "k" not in regime.formulas or regime.formulas["k"].subs("a", 3) >= 0


def test_no_regime_breaks_a_leaders_constraint_through_a_followers_tie():
    leader = {"chooses": {"x": {"upper": 2}}, "maximises": "a*x", "subject_to": {"k": "y <= x - 1/2"}}
    follower = {"stage": 2, "chooses": {"y": {"upper": 3}}, "maximises": "(x - 2)*y"}
    model = agents.load({"parameters": {"a": 3}, "agents": {"leader": leader, "follower": follower}})
    regimes = model.solve(regimes=True).regimes.listed
    assert {each.formulas["x"] for each in regimes} == {2}
    assert all(each.formulas.get("y", 0) <= 1.5 for each in regimes)


def test_a_part_with_no_equilibrium_is_listed():
    regimes = one_firm("x - (k - 1)*x^2", {"k": 2}, ["positive"]).solve(regimes=True).to_dict()["regimes"]
    assert [(each["status"], each["valid_if"]) for each in regimes] == [
        ("equilibrium", ["k > 1"]),
        ("no-equilibrium", ["k <= 1"]),
    ]


def test_past_the_budget_the_present_regime_is_listed_and_the_rest_is_undecided(monkeypatch):
    def too_long(*_, **__):
        raise OutOfBudgetError

    monkeypatch.setattr(Domain, "all_parts", too_long)
    model = one_firm("(a - c)*x - x^2", {"a": 3, "c": 1}, ["positive"])
    known, rest = model.solve(regimes=True).to_dict()["regimes"]
    assert (known["valid_if"], known["closed_form"]["x"]) == (["a > c"], "(a - c)/2")
    assert (rest["valid_if"], rest["status"]) == (["c >= a"], "undecided")


def test_what_is_not_algebraic_is_listed_as_undecided():
    regimes = one_firm("a*log(1 + x) - x", {"a": 2}, None).solve(regimes=True).regimes
    assert "undecided" in {each.status for each in regimes.listed}


def test_the_map_of_regimes_agrees_with_the_solver():
    model = agents.load(CORES)
    cells = (
        model.solve(map_over=[("cr", 0, 0.5), ("delta", 0, 1.2)]).map.to_frame().sample(25, random_state=0)
    )
    for cr, delta, label in cells.to_numpy():
        binding = ", ".join(model.with_parameters(cr=cr, delta=delta).solve().binding) if delta < 1 else None
        assert label == ("not supposed" if delta > 1 else binding or "nothing binds")


@pytest.fixture
def chain(tmp_path):
    (tmp_path / "chain.yml").write_text(CHAIN, encoding="utf-8")
    return tmp_path / "chain.yml"


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def test_the_map_of_the_best_case(chain):
    cells = agents.load(chain).solve(map_over=[("a", 0, 200), ("b", 1, 4)], best="shop").map.to_frame()
    assert set(cells[cells["a"] > 10 * cells["b"]]["best case"]) == {"free"}
    with pytest.raises(InputError, match="no two cases"):
        agents.load(chain).solve(best="chain")


def test_the_best_case_is_not_supposed_where_only_an_outcome_rules_it_out():
    firm = {"firm": {"chooses": ["x"], "maximises": "a*x - b*x^2/2"}}
    cases = {"taxed": {"agents": {"firm": {"maximises": "(a - 1)*x - b*x^2/2"}}}}
    model = agents.load(
        {"parameters": {"a": 3, "b": 1}, "suppose": ["positive", "x > 1"], "agents": firm, "cases": cases}
    )
    cells = model.solve(map_over=[("a", 0, 4), ("b", 0, 3.1)], best="x").map.to_frame()
    assert set(cells[cells["a"] < 0.99 * cells["b"]]["best case"]) == {"not supposed"}
    assert set(cells[cells["a"] > 1.01 * cells["b"]]["best case"]) == {"base"}


def test_the_command_sets_cases_side_by_side(chain):
    latex = chain.with_suffix(".tex")
    done = run("equilibrium", chain, "--closed-form", "--signs", "--regimes", "--json", "--latex", latex)
    found = json.loads(done.stdout)
    assert found["replies"]["p"]["formula"] == "(a + b*w)/(2*b)"
    assert found["cases"]["free"]["closed_form"]["w"] == "a/(2*b)"
    assert found["cases"]["tariff"]["closed_form"]["maker"] == "3*(a - b*c)^2/(16*b)"
    assert found["cases"]["tariff"]["signs"]["shop"] == {"a": "+", "b": "-", "c": "-"}
    assert found["side_by_side"]["formulas"]["p"]["joint"] == "(a + b*c)/(2*b)"
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", latex.name]
        assert subprocess.run(command, cwd=latex.parent, check=False, capture_output=True).returncode == 0
    alone = json.loads(run("equilibrium", chain, "--case", "joint", "-p", "a", 140, "--json").stdout)
    assert "cases" not in alone
    assert alone["objectives"] == pytest.approx({"chain": 1500})
    assert "Cases side by side" in run("equilibrium", chain).stdout
    assert "Add --report" in run("equilibrium", chain, "--best", "total").stderr


def test_named_factors_give_back_the_formulas():
    cases = {"plain": {"parameters": {"g": 0}}, "joint": {"together": {"chain": ["maker", "retailer"]}}}
    result = agents.load(DUAL | {"cases": cases}).solve(closed_form=True, cases=True, time_limit=0.5)
    table = result.to_dict()["side_by_side"]
    assert table["where"]
    named = {key: at(read(each), DUAL["parameters"]) for key, each in table["where"].items()}
    for name, row in table["formulas"].items():
        for case, formula in row.items():
            value = at(read(formula), DUAL["parameters"] | named)
            assert float(value) == pytest.approx(result.with_cases[case].outcomes[name])


def test_a_sweep_takes_a_case(chain):
    sweep = chain.with_name("sweep.yml")
    sweep.write_text("model: chain.yml\ncase: tariff\ngrid: {a: [60, 100]}", encoding="utf-8")
    assert run("sweep", sweep, "--out", chain.parent / "out", "--jobs", 1).exit_code == 0
    table = np.genfromtxt(
        chain.parent / "out" / "results.csv", delimiter=",", names=True, encoding="utf-8-sig"
    )
    assert table["shop"] == pytest.approx([50, 200])


def test_a_sweep_records_found_values_and_an_audit_refuses_them(chain):
    chain.write_text(CHAIN.replace("c: 10", "c: null"), encoding="utf-8")
    sweep = chain.with_name("sweep.yml")
    sweep.write_text("model: chain.yml\ngrid: {a: [60, 100]}", encoding="utf-8")
    assert load_sweep(sweep).fixed == {"c": agents.load(chain).parameters["c"]}
    assert "an audit needs a value for c" in run("equilibrium", chain, "--audit", "table.csv").stderr


def test_values_are_found_with_nothing_binding():
    model = agents.load(DUAL | {"parameters": dict.fromkeys(DUAL["parameters"]) | {"c": 30}})
    result = model.solve()
    assert (result.binding, result.broken) == ([], [])
    assert min(result.outcomes.values()) > 0
    assert set(result.to_dict()["found_values"]) == set(DUAL["parameters"]) - {"c"}
    assert f"rho = {model.parameters['rho']:g}" in result.headline()
    assert model.supposing(["rho > 0.85", "z > 1"]).parameters["rho"] > 0.85


def test_a_value_that_is_set_is_no_longer_found():
    file = {
        "parameters": {"a": None, "c": None},
        "agents": {"f": {"chooses": "x", "maximises": "(a - c - x)*x"}},
    }
    model = agents.load(file, {"c": 1234})
    assert list(model.found) == ["a"]
    assert model.parameters["a"] > model.parameters["c"] == 1234


@pytest.mark.parametrize(
    ("parameters", "suppose", "said"),
    [
        (
            {"a": None, "c": None},
            ["positive", "a < 9", "a > 2*c", "c > a - 1", "c > 3"],
            "hold: a > 2.c; c > a - 1; c > 3",
        ),
        ({"a": 3, "c": 1}, ["positive", "a > c", "a < 0"], r"hold: a > 0 \(positive\); a < 0"),
        ({"a": None, "c": 5}, ["a < 4", "a > c"], "with the given value of c"),
        ({"a": None, "c": None}, ["positive", "a < c", "x > 0"], "hold: a < c; x > 0"),
    ],
)
def test_suppositions_that_clash_are_named(parameters, suppose, said):
    with pytest.raises(InputError, match=said):
        one_firm("(a - c)*x - x^2", parameters, suppose)


def test_values_that_break_a_supposition_are_said_first():
    result = one_firm("(a - c)*x - x^2", {"a": 3, "c": 0}, ["positive", "x > 2", "a > c"]).solve()
    assert result.headline().startswith(
        "These values break what the model supposes: c > 0 (positive); x > 2."
    )


def test_a_game_finds_values_and_says_what_they_break():
    keys = {"advantages": {"x": "net - S*y", "y": "x - 1/2"}, "define": {"net": "R - C"}}
    game = games.make_game(parameters=dict.fromkeys("RCS"), suppose=["positive", "0 < net < S"], **keys)
    assert 0 < game.solve().members["interior_y"] < 1
    assert "were chosen: R = " in game.solve().headline()
    assert game.with_parameters(R=1, C=2).solve().to_dict()["broken"] == ["0 < net < S"]
    with pytest.raises(InputError, match="cannot all hold: net > 0; R < C"):
        games.make_game(parameters={"R": 2, "C": 1, "S": 1}, suppose=["net > 0", "S > 0", "R < C"], **keys)
