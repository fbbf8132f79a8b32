"""A formula is judged on its claim's set, and nowhere else. Each answer is worked out by hand."""

import pytest

TRUE, FALSE = "reproduced", "not-reproduced"
MODELS = {
    # x = (a - 2*k + c)/2 and y = (a + 2*k - 3*c)/4 up to c = 40; then y = 0, and x = a - c up to c = 55.
    "entry": """
parameters: {a: 100, k: 10, c: 20}
agents:
  old: {stage: 1, chooses: [x], maximises: (a - x - y - k)*x}
  new: {stage: 2, chooses: [y], maximises: (a - x - y - c)*y}
""",
    # x = (a - d)/b and firm = (a - d)^2/(2*b).
    "free": """
parameters: {a: 5, b: 3, t: 1, d: 2*t}
agents:
  firm: {chooses: {x: {lower: -inf}}, maximises: (a - d)*x - b*x^2/2}
""",
    # y = a/c - 1, between 0 and 3.
    "logs": """
parameters: {a: 5, c: 2}
agents:
  firm: {chooses: {y: {upper: 3}}, maximises: a*ln(1 + y) - c*y}
""",
    # With one cost for both, each sells (100 - c)/3 up to c = 100.
    "pair": """
sets: {i: [n, s], k: {same_as: i}}
parameters: {"c[i]": [10, 20]}
agents:
  firm[i]: {chooses: {"q[i]": {}}, maximises: "(100 - sum(k, q[k]) - c[i])*q[i]"}
""",
    # The peak at 2 is the higher one while h < 4, and stays a local one long after. In both, z = h.
    "peaks": """
parameters: {h: 3, k: 1}
agents:
  firm: {chooses: {x: {upper: 10}}, maximises: "max(4*x - x^2, h - (x - 7)^2)"}
  other: {chooses: [z], maximises: k*(h*z - z^2/2)}
""",
}


def over(name, low, high):
    return f"over: {{{name}: {{from: {low}, to: {high}}}}}"


def judge(folder, model, claim):
    folder.write("m.yml", f"model: agents{MODELS[model]}")
    return folder.one(claim, models="m: m.yml")


@pytest.mark.parametrize(
    ("model", "keys", "verdict"),
    [
        ("entry", f"of: x, by: c, printed: 1/2, if: [x > 0], {over('c', 0, 60)}", FALSE),
        ("entry", f"of: y, by: c, printed: -3/4, if: [y > 0], {over('c', 0, 60)}", TRUE),
        ("entry", "of: y, printed: (a + 2*k - 3*c)/4, if: [interior], over: {c: [45, 10, 60]}", TRUE),
        ("entry", "of: y, printed: 0, if: [interior], over: {c: [45, 10, 60]}", FALSE),
        ("entry", f"of: x, by: c, at: {{c: 45}}, printed: -1, if: [interior], {over('k', 9, 11)}", TRUE),
        ("free", "of: x, printed: abs(a - d)/b, if: [x > 0]", TRUE),
        ("free", "of: x, printed: abs(a - d)/b", FALSE),
        ("free", f"of: x, printed: abs(a - d)/b, if: [a > d], {over('b', 1, 3)}", TRUE),
        ("free", "of: x, printed: (sqrt(a^2) - d)/b, if: [positive]", TRUE),
        ("free", "of: firm, by: d, printed: (2*t - a)/b", TRUE),
        ("free", "of: firm, by: d, printed: (t + 1 - a)/b", FALSE),
        ("free", f"of: firm, by: d, printed: (2*t - a)/b, {over('t', 0, 2)}", TRUE),
        ("logs", f"of: y, by: a, printed: 1/c, {over('a', 2, 8)}", TRUE),
        ("logs", f"of: y, by: a, printed: 1/c, {over('a', 2, 9)}", FALSE),
        ("logs", f"of: firm, printed: a*ln(4) - 3*c, if: [interior], {over('a', 1, 2000)}", FALSE),
    ],
)
def test_a_formula_counts_where_its_conditions_hold(folder, model, keys, verdict):
    assert judge(folder, model, f"formula: {{{keys}}}")["verdict"] == verdict


def test_a_formula_is_not_proved_in_a_regime_that_its_condition_rules_out(folder):
    found = judge(folder, "entry", "formula: {of: x, printed: (a - 2*k + c)/2, if: [y = 0]}")
    assert found["verdict"] is None
    assert "do not meet what is supposed" in found["problems"][0]


@pytest.mark.parametrize(
    ("model", "that", "ranges", "holds"),
    [
        ("pair", "q[s] > 0", over("c", 0, 300), True),
        ("pair", "q[s] = 0", over("c", 0, 300), False),
        ("entry", "c < 40", over("c", 0, 90), True),
        ("entry", "c < 39", over("c", 0, 90), False),
        ("peaks", "z <= 4", over("h", 0, 9), True),
        ("peaks", "z <= 3.9", over("h", 0, 9), False),
    ],
)
def test_interior_is_the_regime_of_the_files_values(folder, model, that, ranges, holds):
    found = judge(folder, model, f'holds: {{that: "{that}", if: [interior], {ranges}}}')
    assert (found["verdict"] == TRUE, found["evidence"]) == (holds, "proved")


def test_a_listed_trend_is_shown_within_its_regime(folder):
    claim = 'trend: {of: "q[s]", falls_with: c, if: [interior], over: {c: [10, 40, 200]}}'
    found = judge(folder, "pair", claim)
    assert found["verdict"] == TRUE
    assert found["computed"].endswith("30 → 20 as c goes from 10 to 40")


@pytest.mark.parametrize("ranges", [over("h", 0, 9), "over: {h: [2, 3, 8], k: {from: 1, to: 2}}"])
def test_a_step_out_of_the_supposed_regime_refutes_nothing(folder, ranges):
    claim = f"trend: {{of: z*(8 - z), never_falls_with: h, if: [interior], {ranges}}}"
    assert judge(folder, "peaks", claim)["verdict"] == TRUE
