"""From a sweep file to its points."""

import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopcheck.errors import InputError


def column(sweep, index=0):
    return [point[index] for point in sweep.points]


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ("{from: 1, to: 7, step: 3}", [1, 4, 7]),
        ("{from: 0, to: 0.3, step: 0.1}", [0.0, 0.1, 0.2, 0.3]),
        ("{from: 1, to: 0, step: -1/3}", [1.0, 2 / 3, 1 / 3, 0.0]),
        ("{from: 2, to: 2, step: 5}", [2]),
        ("{From: 0, TO: 10, count: 3}", [0, 5, 10]),
        ("{from: 0, to: 1, count: 3}", [0.0, 0.5, 1.0]),
        ("{from: 1e-3, to: 10, count: 5, scale: log}", [0.001, 0.01, 0.1, 1.0, 10.0]),
        ("[1, 1.0, '1', true, no, 1e-6, null, [1, 2]]", [1, 1.0, "1", True, "no", 1e-6, None, [1, 2]]),
        ("[2024-01-31]", ["2024-01-31"]),
        ("4", [4]),
    ],
)
def test_values_keep_their_types(load, axis, values):
    assert repr(column(load(f"grid: {{a: {axis}}}"))) == repr(values)


@given(st.decimals(-100, 100, places=3), st.decimals("0.001", 10, places=3), st.integers(0, 30))
def test_a_range_is_exact_in_decimals(load, start, step, steps):
    sweep = load(f"grid: {{a: {{from: {start}, to: {start + steps * step}, step: {step}}}}}")
    assert column(sweep) == [float(start + Decimal(i) * step) for i in range(steps + 1)]


def test_lists_and_grids_are_crossed_with_the_last_name_fastest(load):
    sweep = load("points: [{a: 1, b: x}, {b: y, a: 2}]\ngrid: {c: [3, 4]}\nfixed: {\N{MICRO SIGN}: 9}")
    assert sweep.points == [(1, "x", 3), (1, "x", 4), (2, "y", 3), (2, "y", 4)]
    assert sweep.parameters(slice(3, 4)) == [{"μ": 9, "a": 2, "b": "y", "c": 4}]


def test_an_override_replaces_a_fixed_value_or_holds_a_varied_one(load):
    sweep = load("grid: {a: [1, 2], b: [3, 4]}\nfixed: {c: 5}", {"a": 7, "c": 6})
    assert sweep.parameters(slice(None)) == [{"a": 7, "b": 3, "c": 6}, {"a": 7, "b": 4, "c": 6}]


def test_a_latin_hypercube_has_one_point_in_each_slice_of_each_range(load):
    text = "sample: {size: 40, seed: %d, ranges: {a: {from: -2, to: 2}, b: {from: 1, to: 1e4, scale: log}}}"
    sweep = load(text % 1)
    assert sorted(math.floor((a + 2) * 10) for a in column(sweep, 0)) == list(range(40))
    assert sorted(math.floor(math.log10(b) * 10) for b in column(sweep, 1)) == list(range(40))
    assert load(text % 1).points == sweep.points != load(text % 2).points


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid:\n  A: [1]", r"line 3, grid > A: unknown parameter 'A'. Did you mean 'a'"),
        ("grid: {a: [1]}\nfixed: {d: 1}", "unknown parameter 'd'"),
        ("grid: {a: [1]}\nfixed: {a: 1}", "'a' is set twice"),
        ("grid: {status: [1]}", "their own column"),
        ("grids: {a: [1]}", "Did you mean 'grid'"),
        ("fixed: {a: 1}", "nothing varies"),
        ("grid:\n  a: 1, 2, 3", "line 3, grid > a: '1, 2, 3' is not a list"),
        ("grid: {a: []}", "no values"),
        ("grid: {a: }", "no values"),
        ("grid: {a: {from: 0, to: 1}}", "either `step` or `count`"),
        ("grid: {a: {from: 0, step: 1}}", "'to' is missing"),
        ("grid: {a: {from: 0, to: 1, step: 0.3}}", "do not land on 1"),
        ("grid: {a: {from: 0, to: 1, step: 0}}", "do not land on 1"),
        ("grid: {a: {from: 2, to: 1, step: 1}}", "do not land on 1"),
        ("grid: {a: {from: 0, to: .inf, step: 1}}", "not a finite number"),
        ("grid: {a: {from: 0, to: 1, count: 3, scale: log}}", "above zero"),
        ("grid: {a: {from: 0, to: 10000, step: 1}}", "10,001 points, and a notebook sweep may have 10,000"),
        ("grid: {a: {from: 0, to: 1e300, step: 1e-300}}", "too many points"),
        ("sample: {size: 1000000000, ranges: {a: {from: 0, to: 1}}}", "1,000,000,000 points"),
        ("points: [{a: 1}, {b: 2}]", "item 2: 'a' is in only one"),
        ("grid: {a: [!!binary aGk=]}", "cannot be passed on"),
        ("grid: {a: [1]}\nfiles: [absent.csv]", "there is no 'absent.csv'"),
        ("grid: {a: [1]}\nmodel: game.yml", "either `model` or `notebook`"),
        ("grid: {a: [1]}\ntimeout: 0", "greater than 0"),
        ("grid: {a: [1]}\nformat: 2", "unknown format"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)
