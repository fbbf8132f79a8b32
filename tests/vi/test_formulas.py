import numpy as np
import pytest

from loopcheck import vi
from loopcheck.errors import InputError

FILE = """\
format: 1
model: complementarity
variables:
  x: {condition: 2*x + y - a}
  y: {condition: x + 3*y - 2, upper: 5, start: 0.5}
parameters: {a: 4}
"""


def solved(variables, **parameters):
    return vi.solve(vi.load({"variables": variables, "parameters": parameters}).problem()).require().solution


def test_a_file_with_an_override(tmp_path):
    (tmp_path / "p.yml").write_text(FILE, encoding="utf-8")
    assert vi.solve(vi.load(tmp_path / "p.yml").problem()).solution == pytest.approx({"x": 2, "y": 0})
    changed = vi.load(tmp_path / "p.yml", {"a": 3}).problem()
    assert vi.solve(changed).solution == pytest.approx({"x": 1.4, "y": 0.2})


@pytest.mark.parametrize("lower", [None, "none", "-inf", -np.inf, "-2*a"])
def test_ways_to_lower_the_bound(lower):
    assert solved({"x": {"condition": "x + 3", "lower": lower}}, a=2) == pytest.approx({"x": -3})


def test_names_are_only_names():
    names = ["lambda", "E", "x0", "p0", "numpy", "γ"]
    assert solved({name: f"{name} - pi*{i}" for i, name in enumerate(names)}, pi=2) == pytest.approx(
        {name: 2 * i for i, name in enumerate(names)}
    )


def test_constants_fixed_variables_and_large_numbers():
    variables = {
        "a": {"condition": -1, "upper": 7},
        "b": {"condition": "b - 9", "lower": 2, "upper": 2},
        "c": {"condition": "c*log(10^30) - b*exp(1)*log(10^30)"},
    }
    assert solved(variables) == pytest.approx({"a": 7, "b": 2, "c": 2 * np.e})


def test_many_variables_take_the_sparse_path():
    chain = {f"x{i}": f"2*x{i} - x{(i + 1) % 250} - 3" for i in range(250)}
    assert list(solved(chain).values()) == pytest.approx([3] * 250)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y - a}", "y - aa}", r"line 4.*unknown name 'aa'.*Did you mean 'a'"),
        ("upper: 5", "upper: -1", r"line 5.*no value of y"),
        ("upper: 5", "upper: x", r"line 5.*only parameters may stand here"),
        ("upper: 5", "uper: 5", r"line 5.*Did you mean 'upper'"),
        ("{a: 4}", "{a: 4, x: 1}", "'x' is already used"),
        ("{a: 4}", "{a: four}", "line 6.*unknown parameter 'four'"),
    ],
)
def test_mistakes_are_placed(tmp_path, old, new, message):
    (tmp_path / "p.yml").write_text(FILE.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        vi.load(tmp_path / "p.yml").problem()


def test_a_parameter_that_leaves_a_condition_undefined_is_bad_input():
    model = vi.load({"variables": {"x": "x - 1/a"}, "parameters": {"a": 0}})
    assert model.with_parameters(a=2).problem().residual([0.5]) == 0
    with pytest.raises(InputError, match=r"variables > x.*(zero|undefined)"):
        model.problem()


@pytest.mark.parametrize("scale", [1e-4, 1, 100])
@pytest.mark.parametrize(
    ("variables", "loose"),
    [
        ({"x": "k*(4e-8*x - 0.4)"}, ()),
        ({"x": "k*(y - 0.4)", "y": "y - 4e-8*x"}, ()),
        ({"x": "x + y - 10000001", "y": "k*(y - x + 9999999)"}, ()),
        ({"x": "k*(0.1*x + 0.3*y - 1)", "y": "k*(0.3*x + 0.9*y - 3)"}, ("x", "y")),
        ({"x": "k*y*(x - 1)", "y": "1"}, ("x",)),
    ],
)
def test_uniqueness_does_not_depend_on_the_units(variables, loose, scale):
    model = vi.load({"variables": variables, "parameters": {"k": scale}})
    start = [1e7, 0.4 if "0.4" in variables["x"] else 1][: len(variables)] if not loose else None
    assert model.solve(start=start).checks.not_unique == loose


def test_a_loaded_model_can_be_solved_as_it_is():
    model = vi.load({"variables": {"x": "2*x + y - 5", "y": "x + 3*y - 5"}})
    assert vi.solve(model).x == pytest.approx([2, 1])


def test_a_small_slope_on_a_large_variable_is_not_flat():
    result = vi.load({"variables": {"x": "4e-8*x - 0.4"}}).solve()
    assert (result.solution["x"], result.checks.not_unique) == (pytest.approx(1e7), ())


def test_kinks_in_conditions_and_bounds():
    variables = {
        "x": "max(x, 3*x - 4) - a",
        "y": {"condition": "min(y, x) + y - 7", "upper": "max(a, 1)"},
        "z": {"condition": "2*z + abs(z) + a", "lower": "none"},
    }
    assert solved(variables, a=5) == pytest.approx({"x": 3, "y": 4, "z": -5})
    assert solved(variables, a=2) == pytest.approx({"x": 2, "y": 2, "z": -2})
    assert r"\max" in vi.load({"variables": variables, "parameters": {"a": 1}}).latex()


def test_a_parameter_follows_others_until_it_is_set():
    model = vi.load({"variables": {"x": "x - G"}, "parameters": {"G": "R*(1 - e)", "R": 4, "e": "1/2"}})
    found = [model.with_parameters(each).solve().x[0] for each in ({}, {"e": 0.75}, {"G": 3, "e": 0})]
    assert found == pytest.approx([2, 1, 3])
    with pytest.raises(InputError, match="circle"):
        model.with_parameters(R="2*G")
