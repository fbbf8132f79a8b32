"""Verdicts at borders, edges and gaps of a claim's set. Each answer is worked out by hand."""

import pytest

TRUE, FALSE, OPEN = "reproduced", "not-reproduced", "not-checkable"
MODELS = {
    # x = a - c, between 0 and k. z = h, which x does not feel.
    "capped": """
parameters: {a: 6, c: 2, k: 9, h: 9}
agents:
  firm: {chooses: {x: {upper: k}}, maximises: (a - c)*x - x^2/2}
  other: {chooses: [z], maximises: h*z - z^2/2}
""",
    # x = s/k from s = 0 up.
    "paid": """
parameters: {s: 0, k: 2}
agents:
  firm: {chooses: [x], maximises: s*x - k*x^2/2}
""",
    # x jumps from 0 to 1 at a = k, and the firm earns max(a, k).
    "switch": """
parameters: {a: 2, k: 2}
agents:
  firm: {chooses: {x: {upper: 1}}, maximises: a*x + k*(1 - x) - 40*x*(1 - x)}
""",
}
A = "over: {a: {from: 3, to: 10}}"
K = "k: {from: 9, to: 10}"


def judge(folder, model, claim, head=""):
    folder.write("m.yml", f"model: agents{MODELS[model]}")
    return folder.one(claim, models="m: m.yml", head=head)


@pytest.mark.parametrize(
    ("model", "keys", "verdict"),
    [
        ("capped", "of: x, printed: a - c, with: {k: 4}", TRUE),
        ("capped", "of: x, printed: 4, with: {k: 4}", TRUE),
        ("capped", "of: x, printed: a - 2, with: {k: 4}", FALSE),
        ("capped", "of: x, printed: a - c, if: [a - c >= k], with: {k: 4}", FALSE),
        ("capped", "of: x + z, printed: a - c + h, if: [a - c >= k], with: {k: 4, h: 0}", FALSE),
        ("capped", "of: x, printed: k, if: [a - c <= k], with: {k: 4}", FALSE),
        ("capped", "of: x, printed: a - c, if: [a - c = k], with: {k: 4}", TRUE),
        ("switch", "of: firm, printed: a", TRUE),
        ("switch", "of: firm, printed: k", TRUE),
        ("switch", "of: firm, printed: (a + k)/2", FALSE),
        ("paid", "of: x, printed: s/k", TRUE),
        ("paid", "of: x, printed: 0", FALSE),
        ("paid", "of: x, by: s, at: {s: 0}, printed: 1/k, over: {k: {from: 1, to: 2}}", TRUE),
        ("paid", "of: x, by: s, printed: s/k, over: {s: [0, 1]}", FALSE),
        ("capped", "of: x, by: a, printed: 1, if: [a <= 12], over: {a: [5, 12]}", FALSE),
        ("capped", "of: x, by: a, printed: 1, if: [a <= 11], over: {a: [5, 11, 12]}", TRUE),
    ],
)
def test_a_formula_is_decided_on_a_border_and_at_an_edge(folder, model, keys, verdict):
    found = judge(folder, model, f"formula: {{{keys}}}")
    assert (found["verdict"], found["evidence"]) == (verdict, "proved")


def test_a_slope_at_an_isolated_value_is_not_left_out(folder):
    keys = 'of: x, by: a, printed: 1, if: ["(a - 6)*(a - 12)^2 <= 0"], over: {a: [5, 12]}'
    assert judge(folder, "capped", f"formula: {{{keys}}}")["verdict"] == FALSE


@pytest.mark.parametrize(
    ("cap", "printed", "verdict"),
    [
        (3.01, "a/b", TRUE),
        (3.01, "cap", FALSE),
        (3.01, "a/2", FALSE),
        (3.01, "a/b + (b - 2)^2", FALSE),
        (2.99, "cap", TRUE),
        (3, "cap", TRUE),
        (3, "(a/b + cap)/2", FALSE),
    ],
)
def test_a_sampled_formula_is_not_refuted_across_a_border(folder, cap, printed, verdict):
    claim = f"formula: {{of: x, printed: {printed}, with: {{cap: {cap}}}}}"
    found = folder.one(claim, models="plain: plain.yml")
    assert (found["verdict"], found["evidence"]) == (verdict, "sampled")


def test_a_sampled_claim_keeps_a_parameter_to_its_formula(folder):
    model = "model: complementarity\nparameters: {a: 6, c: 1, d: 2*c}\nvariables: {x: {condition: x - a + d}}"
    folder.write("m.yml", model)
    found = folder.check(
        "formula: {of: x, printed: a - 2*c}",
        "holds: {that: x >= a - 2*c, over: all}",
        "holds: {that: x > 0, over: {c: [1, 2]}}",
        "formula: {of: x, printed: a - 2}",
        models="m: m.yml",
    )
    assert [each["verdict"] for each in found] == [TRUE, TRUE, TRUE, FALSE]
    assert found[2]["fixed"] == {"a": 6}


def test_a_converse_with_nothing_to_sample_holds_the_same_values(folder):
    found = folder.one("holds: {that: x > 0, iff: [a > 0], over: {a: [1, 2]}}", models="plain: plain.yml")
    assert found["fixed"] == {"b": 2, "cap": 100}


@pytest.mark.parametrize(
    ("claim", "conditions"),
    [
        ("holds: {that: abs(x - 4) < 1, if: [interior]}", {"a > 5", "a < 7"}),
        ("trend: {of: abs(x - 4), rises_with: a, if: [interior]}", {"a > 6"}),
        ("holds: {that: [x < 5, x > 4]}", {"a > 6", "a < 7"}),
        ("holds: {that: [x < 3, x > 4]}", set()),
    ],
)
def test_holds_if_is_enough_and_can_be_met(folder, claim, conditions):
    assert set(judge(folder, "capped", f"{claim}, {A}")["holds_if"]) == conditions


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        (f"of: x*(10 - x), falls_with: a, if: [a != 6], over: {{a: [5, 6, 7, 8], {K}}}", FALSE),
        (f"of: x*(10 - x) + exp(-a*k), falls_with: a, if: [a != 6], over: {{a: [5, 6, 7, 8], {K}}}", FALSE),
        (f"of: x, falls_with: a, if: [abs(a - k + 4) < 0.5], over: {{a: [5, 6], {K}}}", None),
        ("of: x*(x - 3)*(x - 6), falls_with: a, iff: [abs(a - 5) <= 1], over: {a: [2, 3, 4, 6, 7, 8]}", TRUE),
        (f"of: exp(a/99) + 1/(4.01 - x), rises_with: a, if: [abs(x - 4.01) > 0.001], {A}", TRUE),
        (f"of: exp(a/99) + 1/(4.01 - x), rises_with: a, if: [a != 6.01], {A}", TRUE),
        (f"of: exp(a/99) - x, rises_with: a, if: [a != 6.01], {A}", FALSE),
    ],
)
def test_a_trend_reaches_across_a_listed_value_and_not_across_a_gap(folder, keys, verdict):
    assert judge(folder, "capped", f"trend: {{{keys}}}")["verdict"] == verdict


def test_a_listed_trend_does_not_skip_a_value_with_no_equilibrium(folder):
    found = judge(folder, "paid", "trend: {of: x, falls_with: k, with: {s: 1}, over: {k: [-1, 1, 2]}}")
    assert "no solution was found at k = -1" in found["problems"][0]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (f"holds: {{that: x > 3, if: [a > h - 3], {A}}}", OPEN),
        (f"holds: {{that: x < 5, if: [a < h], {A}}}", OPEN),
        (f"holds: {{that: x < 1, if: [a > h], {A}}}", FALSE),
        ("formula: {of: x, printed: a - c, if: [a > 11 - h], over: {a: {from: 0, to: 10}}}", OPEN),
        ("formula: {of: x, printed: a - c, if: [a > 7 - h], over: {a: {from: 0, to: 10}}}", OPEN),
    ],
)
def test_an_assumed_input_counts_if_only_a_condition_names_it(folder, claim, verdict):
    found = judge(folder, "capped", claim, "assumed: {h: {from: 4, to: 12, step: 4, why: unstated}}")
    assert (found["verdict"], found["basis"]) == (verdict, "assumed")


def test_a_trend_along_an_assumed_input_keeps_what_is_supposed(folder):
    head = "assumed: {a: {from: 0, to: 20, why: unstated}}"
    assert judge(folder, "capped", "trend: {of: x, rises_with: a, if: [interior]}", head)["verdict"] == TRUE


@pytest.mark.parametrize(("condition", "verdict"), [("x > 1", FALSE), ("a > c", "inconsistent")])
def test_a_claim_whose_condition_needs_the_model_is_not_inconsistent(folder, condition, verdict):
    assert judge(folder, "capped", f"holds: {{that: a > 4, if: [{condition}], {A}}}")["verdict"] == verdict


@pytest.mark.parametrize("unit", ["e-9", "e0", "e6"])
def test_a_parameter_at_0_is_moved_across_no_border_in_any_unit(folder, unit):
    # The old firm keeps the new one out at the price c + t, while that is from 40 to 55.
    model = f"""
model: agents
parameters: {{a: 100{unit}, k: 10{unit}, c: 20{unit}, t: 0}}
define: {{price: a - x - y}}
agents:
  old: {{stage: 1, chooses: [x], maximises: (price - k)*x}}
  new: {{stage: 2, chooses: [y], maximises: (price - c - t)*y}}
"""
    folder.write("m.yml", model)
    over = f"over: {{c: {{from: 45{unit}, to: 55{unit}}}}}"
    claims = [f"formula: {{of: price, printed: {each}, {over}}}" for each in ("c + t", "c + 2*t")]
    found = folder.check(*claims, models="m: m.yml")
    assert [each["verdict"] for each in found] == ["reproduced", "not-reproduced"]
