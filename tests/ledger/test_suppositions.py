"""Claims as papers state them. In the chain, p = (3a + b(c + t))/4b."""

import re

import pytest

CHAIN = {"models": "chain: chain.yml", "head": "suppose: [positive, a > b*(c + t)]"}
PRODUCT = """
model: agents
parameters: {a: 2, b: 2}
suppose: [positive, interior]
agents:
  firm: {chooses: {x: {}}, maximises: (a - 1)*(b - 1)*x - x^2/2}
"""
ENTRY = """
model: agents
parameters: {k: 10}
agents:
  old: {stage: 1, chooses: {x: {}}, maximises: (90 - x - y)*x}
  new: {stage: 2, chooses: {y: {}}, maximises: "(90 - x - y)*y - k*min(y, 1)"}
"""


def judged(claims):
    return [(each["verdict"], each["evidence"]) for each in claims]


def test_a_claim_is_proved_for_all_values_or_repaired(folder):
    true, false = folder.check(
        "trend: {of: maker, falls_with: t, over: all}",
        "trend: {of: revenue, rises_with: t, over: all}",
        **CHAIN,
    )
    assert judged([true, false]) == [("reproduced", "proved"), ("not-reproduced", "proved")]
    assert false["holds_if"] == ["a > b*(c + 2*t)"]
    assert true["fixed"] == {}


def test_iff_is_wrong_if_too_wide_or_too_narrow(folder):
    claims = (f"holds: {{that: p > 50, iff: [t > {end}], over: {{t: {{above: 0}}}}}}" for end in (40, 30, 45))
    found = folder.check(*claims, models="chain: chain.yml")
    assert [each["verdict"] for each in found] == ["reproduced", "not-reproduced", "not-reproduced"]
    assert 30 < found[1]["counterexample"]["t"] <= 40 < found[2]["counterexample"]["t"] <= 45


@pytest.mark.parametrize(("ends", "verdict"), [("above: 0", "reproduced"), ("from: 0", "not-reproduced")])
def test_an_end_may_be_left_out(folder, ends, verdict):
    claim = f"holds: {{that: revenue > 0, over: {{t: {{{ends}, below: 40}}}}}}"
    assert folder.one(claim, models="chain: chain.yml")["verdict"] == verdict


def test_a_reply_is_a_function_of_earlier_moves(folder):
    claims = (f"formula: {{of: reply(p), printed: (a + b*w)/({n}*b)}}" for n in (2, 4))
    found = folder.check(*claims, models="chain: chain.yml")
    assert judged(found) == [("reproduced", "proved"), ("not-reproduced", "proved")]


def test_contradictions_prove_nothing_and_the_fewest_are_named(folder):
    found = folder.one("holds: {that: p < 0, if: [b < 3, c > 5, c < 4], over: all}", **CHAIN)
    assert found["verdict"] is None
    assert "meets c > 5 and c < 4." in found["problems"][0]


def test_a_condition_with_no_range_is_said_to_be_about_one_point(folder):
    assert "over: all" in " ".join(folder.one("holds: {that: p > w, if: a > b*c}", **CHAIN)["notes"])


def test_interior_is_the_whole_regime_and_not_only_the_part_around_the_file(folder):
    folder.write("m.yml", PRODUCT)
    found = folder.one("trend: {of: x, rises_with: a, over: all}", models="m: m.yml")
    assert (found["verdict"], found["counterexample"]["b"] < 1) == ("not-reproduced", True)


def test_interior_ends_where_another_regime_is_played(folder):
    """Entry is deterred from k = 43.4 on, though the local conditions of letting it in still hold."""
    folder.write("m.yml", ENTRY)
    inside, beyond = folder.check(
        "holds: {that: k*y < 100*y, if: interior, over: {k: {from: 2, to: 200}}}",
        "holds: {that: y > 0, if: interior, over: {k: {from: 60, to: 70}}}",
        models="m: m.yml",
    )
    assert (inside["verdict"], beyond["verdict"]) == ("reproduced", None)


def test_the_last_digit_is_told_apart_and_a_stated_accuracy_is_allowed_for(folder):
    claims = [f"value: {{of: chain.p/6, printed: {printed}}}" for printed in ("6.668", "6.670")]
    near, far, allowed = folder.check(*claims, claims[0] + ", within: 0.001, why: its solver stops there")
    assert [(each["verdict"], each["miss"]) for each in (near, far, allowed)] == [
        ("not-reproduced", "last-digit"),
        ("not-reproduced", None),
        ("reproduced", None),
    ]


def test_a_model_may_stand_as_a_superscript(folder):
    claim = "holds: {that: '$p^{J} < p^{D}$', over: {t: {from: 0, to: 9}}}"
    assert judged(folder.check(claim, models="D: chain.yml, J: joint.yml")) == [("reproduced", "proved")]


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("value: {of: m.p, printed: 1}, over: all", "no effect"),
        ("value: {of: m.p, printed: 1}, within: 0.1", "no 'why'"),
        ("holds: {that: m.p > 1, over: everything}", "neither 'all' nor"),
        ("holds: {that: p > 1, over: {p: {from: 0, to: 2}}}", "p is an outcome"),
        ("holds: {that: m.p > 1, over: {t: {from: 0, above: 1}}}", "two ends on one side"),
    ],
)
def test_a_mistake_is_refused(folder, claim, message):
    folder.state(claim, models="m: chain.yml")
    result = folder.run()
    assert (result.exit_code, message in result.output) == (2, True), result.output


def test_no_verdict_rests_on_a_value_that_we_made_up(folder):
    folder.write("m.yml", PRODUCT.replace("a: 2", "a: null"))
    folder.state("value: {of: x, printed: 1}", models="m: m.yml")
    assert "a has no value" in folder.run().output


def test_the_readmes_claim_gets_the_verdict_that_it_shows(folder, checkout):
    readme = (checkout / "README.md").read_text("utf-8")
    for name, text in zip(
        ("chain.yml", "claims.yml"), re.findall(r"(?s)```yaml\n(.*?)```", readme), strict=True
    ):
        folder.write(name, text)
    assert folder.run().stdout.split()[:3] == re.search(r"answers `(.*?)`", readme)[1].split()


def test_a_chain_is_shown_with_its_decimals_as_typed(folder):
    claim = "holds: {that: p > 0, over: {t: {above: 0}}}"
    (found,) = folder.check(claim, models="chain: chain.yml", head="suppose: [1/4 < t < 0.412]")
    assert "Supposing: 1/4 < t; t < 0.412." in found["notes"]


def test_what_another_model_varies_is_not_said_to_be_held(folder):
    models = "plain: joint.yml, taxed: {file: joint.yml, with: {t: rate}}"
    found = folder.one("holds: {that: taxed.p > plain.p, over: {rate: [1, 2]}}", models=models)
    assert found["fixed"] == {"a": 100, "b": 2, "c": 10, "plain.t": 0}


def test_what_another_statement_varies_is_not_said_to_be_held(folder):
    trends = [f"{{trend: {{of: p, rises_with: {name}, over: {{{name}: [1, 2]}}}}}}" for name in "ct"]
    found = folder.one(f"model: joint, all: [{', '.join(trends)}]")
    assert found["fixed"] == {"a": 100, "b": 2}
    assert found["notes"][-1].endswith("or at different values: t, c.")
