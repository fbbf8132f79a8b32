"""Closed forms, and the range in which they hold."""

import numpy as np
import pytest
import sympy

from loopcheck import agents
from loopcheck.inputs.formulas import parse_comparison, parse_formula


def test_formulas_read_as_in_a_paper(chain):
    found = chain.solve(closed_form=True).to_dict()
    assert found["closed_form"]["w"] == "(a + b*c)/(2*b)"
    assert found["closed_form"]["maker"] == "(a - b*c)^2/(8*b)"
    assert found["valid_if"] == ["a > 0", "b > 0", "c > 0"]
    assert all(parse_comparison(each, None, ["a", "b", "c"]) for each in found["valid_if"])


@pytest.mark.parametrize("cost", [20, 45, 70])
def test_valid_if_is_the_range_of_the_regime(entry, cost):
    closed = entry.with_parameters(c2=cost).closed_form()
    points = [{"a": 100, "c1": c1, "c2": c2} for c1 in (3, 10, 22) for c2 in np.arange(12.5, 80, 5)]
    held = []
    for point, found in zip(points, entry.outcomes_at(points), strict=True):
        values = {sympy.Symbol(name): number for name, number in point.items()}
        held.append(all(each.subs(values) for each in closed.valid_if))
        right = all(abs(each.subs(values) - found[name]) < 1e-7 for name, each in closed.formulas.items())
        assert held[-1] == right, point
    assert any(held) and not all(held)


def test_valid_if_holds_the_second_order_condition(staged):
    maker = ("maker", 1, ["w", "e"], "(w - c)*d - k*e^2/2")
    model = staged(
        maker, ("shop", 2, ["p"], "(p - w)*d"), define={"d": "a - b*p + g*e"}, a=9, b=2, c=1, g=1, k=3
    )
    assert "4*b*k > g^2" in model.closed_form().conditions()


@pytest.mark.parametrize(
    ("demand", "effort", "name", "formula"),
    [
        ("a*p^(-b)", "-e", "w", "c*b/(b - 1)"),
        ("a*exp(-b*p)", "-e", "p", "c + 2/b"),
        ("a - b*p + sqrt(e)", "-e", "d", "b*(a - b*c)/(4*b - 1)"),
        ("max(0, a - b*p)", "-e", "p", "(3*a + b*c)/(4*b)"),
    ],
)
def test_demand_need_not_be_linear(staged, demand, effort, name, formula):
    maker, shop = ("maker", 1, ["w"], "(w - c)*d"), ("shop", 2, ["p", "e"], f"(p - w)*d {effort}")
    closed = staged(maker, shop, define={"d": demand}, a=100, b=2.5, c=1).closed_form()
    assert (closed.formulas[name] - parse_formula(formula)).cancel() == 0


def test_members_and_parameters_that_follow_others():
    firm = {"stage": "order[i]", "chooses": ["q[i]"], "maximises": "(top - sum(i, q[i]) - c[i])*q[i]"}
    parameters = {"a": 50, "top": "2*a", "c[i]": [10, 20], "order[i]": [1, 2]}
    model = agents.load(
        {"sets": {"i": ["old", "new"]}, "parameters": parameters, "agents": {"firm[i]": firm}}
    )
    for order, formula in (([1, 2], "(2*a - 2*c[old] + c[new])/2"), ([1, 1], "(2*a - 2*c[old] + c[new])/3")):
        closed = model.with_parameters(order=order).closed_form()
        assert (parse_formula(closed.texts()["q[old]"]) - parse_formula(formula)).cancel() == 0


def test_a_budget_stops_the_algebra_and_leaves_the_numbers():
    firm = {"stage": "order[i]", "chooses": ["q[i]"], "maximises": "(a[i] - sum(k, b[i,k]*q[k]))*q[i]"}
    parameters = {"a[i]": 100, "b[i,k]": (np.eye(8) + 0.2).tolist(), "order[i]": [1, *[2] * 7]}
    stated = {"sets": {"i": 8, "k": {"same_as": "i"}}, "parameters": parameters, "agents": {"firm[i]": firm}}
    found = agents.load(stated).solve(closed_form=True, time_limit=0.01).to_dict()
    assert (found["status"], found["closed_form"], found["method"]) == ("converged", None, "numerical")
    assert "budget" in found["notes"][-1]


def test_a_closed_form_beside_a_continuum_of_other_equilibria(staged):
    box = {"lower": -1, "upper": 4}
    first = ("one", 1, {"x": box}, "x*(a + 1 - x - y)", {"room": "x + y <= a"})
    model = staged(first, ("two", 1, {"y": box}, "(a - b - (a/2 + 1)*x)*y"), a=3, b=2)
    closed = model.solve(closed_form=True).closed
    assert (closed.texts()["x"], closed.texts()["y"]) == ("(a + 2)/2", "-1")
    assert all(each.subs({"a": 3, "b": 2}) for each in closed.valid_if)
