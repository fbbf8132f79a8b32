"""The six kinds of check. In the chain, w = (a + bk)/2b and p = (3a + bk)/4b, with k = c + t."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import loopcheck
from loopcheck.errors import Place
from loopcheck.examples import example
from loopcheck.ledger.printed import read_printed

PLAIN = {"models": "m: plain.yml"}
COSTS = "over: {c: {from: 1, to: 20}}"


def outcomes(folder, model, point):
    return loopcheck.load(folder.path / model).with_parameters(point).solve().outcomes


@pytest.mark.parametrize(
    ("right", "planted", "verdict", "hint"),
    [
        ("value: {of: chain.p, printed: 40.0}", ("40.0", "40.1"), "not-reproduced", None),
        ("value: {of: chain.p, printed: 40.0}", ("40.0", "4.00"), "not-reproduced", "multiplied by 10"),
        ("value: {of: chain.w - chain.p, printed: -10.0}", ("-10.0", "10.0"), "not-reproduced", "other sign"),
        ("value: {of: chain.p/6, printed: 6.67}", ("6.67", "6.66"), "not-reproduced", "cut off"),
        ("value: {of: chain.p, printed: 41, with: {t: 3}}", ("41", "41.00"), "not-reproduced", None),
        ("table: {model: chain, file: table-2.csv}", ("table-2", "planted"), "not-reproduced", "exchanged"),
        ("formula: {of: chain.w, printed: (a + b*(c + t))/(2*b)}", ("a +", "a -"), "not-reproduced", "sign"),
        ("formula: {of: chain.p, by: c, printed: 1/4}", ("1/4", "1/2"), "not-reproduced", "halved"),
        (f"trend: {{of: chain.p, rises_with: c, {COSTS}}}", ("rises", "falls"), "not-reproduced", "opposite"),
        (f"holds: {{that: joint.p <= chain.w < chain.p, {COSTS}}}", ("<=", "<"), "not-reproduced", None),
        ("audit: {model: chain, file: right.csv}", ("right", "table-4"), "inconsistent", None),
    ],
)
def test_a_planted_error_is_caught(folder, right, planted, verdict, hint):
    table = (folder.path / "table-2.csv").read_text("utf-8")
    folder.write("planted.csv", table.replace("342.3", "324.3").replace("171.1", "117.1"))
    folder.write("right.csv", "variable,value\nw,30.0\np,40.0\n")
    good, bad = folder.check(right, right.replace(*planted))
    assert (good["verdict"], good["problems"], good["cause"]) == ("reproduced", [], None)
    assert (bad["verdict"], bad["cause"]) == (verdict, "c1")
    assert bad["problems"]
    assert hint is None or hint in " ".join(bad["hints"])


def test_a_failed_table_names_each_cell_with_both_values(folder):
    folder.write("t.csv", "t;Price;w\n0;40,0;30,5\n3;;31,5\n6;41,0;-\n")
    found = folder.one("table: {model: chain, file: t.csv, columns: {Price: p}}")
    assert found["computed"] == "2 of 4 agree; w at t = 0 is 30, not 30,5; Price at t = 6 is 41.5, not 41,0"


def test_a_table_may_have_its_scenarios_across(folder):
    folder.write("t.csv", "t,0,6\nw,30.0,33.0\np,40.0,41.0\n")
    found = folder.one("table: {model: chain, file: t.csv}")
    assert found["computed"] == "3 of 4 agree; p at t = 6 is 41.5, not 41.0"


def test_a_table_may_be_held_against_itself_within_its_rounding(folder):
    folder.write("t.csv", "place,x,y,total\nA,1.2,2.3,3.6\nB,1.2,2.3,3.5\n")
    folder.write("u.csv", "place,x,y,total\nA,1.2,2.3,3.7\n")
    good, bad = folder.check(*(f"table: {{file: {n}.csv, columns: {{total: x + y}}}}" for n in "tu"))
    assert (good["verdict"], bad["verdict"]) == ("reproduced", "inconsistent")


@pytest.mark.parametrize(
    ("text", "number", "rounding"),
    [
        ("40.00", 40, 0.005),
        ("−12.5%", -0.125, 0.0005),
        ("1,234.5", 1234.5, 0.05),
        ("0,50", 0.5, 0.005),
        ("1.20e-3", 0.0012, 5e-6),
        ("1.2×10⁻³", 0.0012, 5e-5),
        ("2/3", 2 / 3, 0),
    ],
)
def test_a_number_is_read_as_printed(text, number, rounding):
    found = read_printed(text, Place())
    assert (found.number, found.rounding) == pytest.approx((number, rounding))


@given(st.floats(-1e6, 1e6), st.integers(0, 8))
def test_any_rounded_number_is_within_its_own_rounding(value, digits):
    found = read_printed(f"{value:.{digits}f}", Place())
    assert found.rounding == pytest.approx(0.5 * 10.0**-digits)
    assert abs(found.number - value) <= found.rounding + 1e-9


def test_a_formula_that_is_right_only_at_the_files_numbers_is_wrong(folder):
    found = folder.one("formula: {of: chain.w, printed: (a + 2*(c + t))/4}")
    assert (found["verdict"], found["evidence"]) == ("not-reproduced", "proved")
    point = {"a": 100, "c": 10, "t": 0} | found["counterexample"]
    printed = (point["a"] + 2 * (point["c"] + point["t"])) / 4
    assert abs(outcomes(folder, "chain.yml", found["counterexample"])["w"] - printed) > 0.01


def test_with_no_closed_form_a_formula_is_sampled(folder):
    good, bad = folder.check("formula: {of: x, printed: a/b}", "formula: {of: x, printed: a/2}", **PLAIN)
    assert (good["verdict"], good["evidence"]) == ("reproduced", "sampled")
    assert (bad["verdict"], bad["counterexample"]["b"] != 2) == ("not-reproduced", True)


def test_a_sampled_formula_is_not_moved_out_of_its_conditions(folder):
    claim = "formula: {of: x, printed: a/b, with: {cap: 3}%s}"
    found = folder.check(claim % ", if: [a <= 3*b]", claim % "", **PLAIN)
    assert [each["verdict"] for each in found] == ["reproduced", "reproduced"]
    assert ["another regime" in each["notes"][-1] for each in found] == [False, True]


def test_algebra_finds_a_failure_between_any_samples(folder):
    found = folder.one(f"holds: {{that: (chain.p - 40.123)^2 > 1e-6, {COSTS}}}")
    assert (found["verdict"], found["evidence"]) == ("not-reproduced", "proved")
    assert outcomes(folder, "chain.yml", found["counterexample"])["p"] == pytest.approx(40.123, abs=1.001e-3)


def test_the_search_finds_a_failure_between_the_samples(folder):
    ranges = "over: {a: {from: 1, to: 9}, b: {from: 1, to: 3}}"
    good, bad = folder.check(
        *(f"holds: {{that: (x - 3.21)^2 + (b - 1.37)^2 > {e}, {ranges}}}" for e in (-1, 1e-4)), **PLAIN
    )
    assert (good["verdict"], good["evidence"], "sampled points" in good["computed"]) == (
        "reproduced",
        "sampled",
        True,
    )
    point = bad["counterexample"]
    assert (point["a"] / point["b"] - 3.21) ** 2 + (point["b"] - 1.37) ** 2 <= 1e-4


def test_a_flat_stretch_fails_only_a_strict_trend(folder):
    rest = "a, with: {cap: 4}, over: {a: {from: 1, to: 9}}"
    strict, weak = folder.check(
        *(f"trend: {{of: x, {way}_with: {rest}}}" for way in ("rises", "never_falls")), **PLAIN
    )
    assert (strict["verdict"], weak["verdict"], weak["evidence"]) == (
        "not-reproduced",
        "reproduced",
        "sampled",
    )
    assert strict["counterexample"]["a"] >= 8


def test_a_trends_counterexample_is_where_it_turns(folder):
    found = folder.one("trend: {of: chain.revenue, rises_with: t, over: {t: {from: 0, to: 20.5}}}")
    assert (found["evidence"], 20 <= found["counterexample"]["t"] <= 20.5) == ("proved", True)


def test_a_proof_follows_the_range_from_one_closed_form_into_the_next(folder):
    folder.write(
        "capped.yml",
        "model: agents\nparameters: {a: 6}\nagents:\n  f: {chooses: {x: {upper: 4}}, maximises: a*x - x^2}\n",
    )
    claims = (f"holds: {{that: {that}, over: {{a: {{from: 1, to: 9}}}}}}" for that in ("x <= 4", "x = a/2"))
    good, bad = folder.check(*claims, models="m: capped.yml")
    assert (good["verdict"], good["evidence"]) == ("reproduced", "proved")
    assert (bad["verdict"], bad["counterexample"]["a"] > 8) == ("not-reproduced", True)


def test_a_condition_narrows_a_claim(folder):
    claim = "trend: {of: chain.revenue, rises_with: t, if: %s, "
    claim += "over: {t: {from: 0, to: 30}, c: {from: 5, to: 15}}}"
    good, bad = folder.check(claim % "t < (a - b*c)/(2*b)", claim % "t < 21")
    assert [(each["verdict"], each["evidence"]) for each in (good, bad)] == [
        ("reproduced", "proved"),
        ("not-reproduced", "proved"),
    ]


def test_models_may_follow_a_value_of_the_claim(folder):
    models = "taxed: {file: chain.yml, with: {t: rate}}, dearer: {file: chain.yml, with: {c: c + 2*rate}}"
    found = folder.one(
        "holds: {of: [p, w], that: taxed < dearer, over: {rate: {from: 1, to: 5}}}", models=models
    )
    assert (found["verdict"], found["evidence"]) == ("reproduced", "proved")


@pytest.mark.parametrize("kind", ["game", "ahp", "anp", "locate", "recovery", "equilibrium", "agents"])
def test_every_kind_of_model_can_be_checked(folder, kind):
    found = loopcheck.load(example(kind)).solve().outcomes
    name = next(
        name
        for name, value in found.items()
        if isinstance(value, float) and value > 0.01 and name.isidentifier()
    )
    claims = [f"value: {{of: {name}, printed: '{factor * found[name]:.4e}'}}" for factor in (1, 1.01)]
    verdicts = [each["verdict"] for each in folder.check(*claims, models=f"m: '{example(kind).as_posix()}'")]
    assert verdicts == ["reproduced", "not-reproduced"]


def test_the_retailer_returns_more_than_the_maker_and_the_maker_more_than_a_third_party(folder, cases):
    files = {"maker": "maker", "retailer": "retailer", "third": "third-party"}
    models = ", ".join(
        f"{name}: '{cases.as_posix()}/agents/collection-{file}.yml'" for name, file in files.items()
    )
    over = "over: {CL: {from: 160, to: 1000}, Delta: {from: 4, to: 12}, phi: {from: 80, to: 100}}"
    good, bad = folder.check(
        *(
            f"holds: {{of: tau, that: {that}, {over}}}"
            for that in ("retailer > maker > third", "maker > retailer")
        ),
        models=models,
    )
    assert (good["verdict"], good["evidence"]) == ("reproduced", "proved")
    assert bad["verdict"] == "not-reproduced"


def test_a_search_that_contradicts_the_algebra_is_an_error_and_no_verdict(folder, monkeypatch):
    from loopcheck.symbolic import optimum

    beats = optimum._beats
    monkeypatch.setattr(optimum, "_beats", lambda a, b: beats(b, a))  # so the lower of two peaks is taken
    folder.write(
        "m.yml",
        "model: agents\nparameters: {a: 6}\nagents:\n"
        "  f: {stage: 1, chooses: {x: {upper: 10}}, maximises: y^2 - a*y}\n"
        "  g: {stage: 2, chooses: {y: {}}, maximises: y, subject_to: {top: y <= x}}\n",
    )
    found = folder.one("holds: {that: x < 1, over: {a: {from: 4, to: 9}}}", models="m: m.yml")
    assert (found["verdict"], "A search found a better move" in found["problems"][0]) == (None, True)


def test_members_and_derived_parameters_stay_symbols(folder):
    folder.write(
        "firms.yml",
        """
        model: agents
        sets: {i: [north, south]}
        parameters: {a: 100, "c[i]": [10, 12], e: 0.5, G: 4*(1 - e)}
        define: {price: "a - sum(i, q[i])"}
        agents:
          firm[i]: {chooses: {"q[i]": {}}, maximises: "(price - c[i] + G)*q[i]"}
        """,
    )
    formula = 'formula: {of: "q[north]", printed: "(a + G - 2*c[%s] + c[%s])/3"}'
    trends = (
        f"trend: {{of: price, rises_with: {by}, over: {{{by}: {{from: 0, to: 1}}}}}}"
        for by in ("c", "e", '"c[south]"')
    )
    *good, bad = folder.check(
        formula % ("north", "south"),
        *trends,
        "formula: {of: price, by: G, printed: -2/3}",
        formula % ("south", "north"),
        models="m: firms.yml",
    )
    assert {(each["verdict"], each["evidence"]) for each in good} == {("reproduced", "proved")}
    assert "c[north] and c[south] exchanged" in bad["hints"][0]


def test_whole_equations_may_be_pasted(folder):
    model = r"""
model: agents
parameters: {a: 100, b: 2, gamma: 10}
suppose: ['$\gamma \in (0, a/b)$']
define: {q: '$q(p) = a - bp, \quad (1)$'}
agents:
  firm: {chooses: [p], maximises: '$\max_p \Pi = (p - \gamma)q$'}
cases: {other: {parameters: {b: 1}}}
"""
    folder.write("pasted.yml", model)
    found = folder.check(
        r"formula: {of: '$p^{D*}$', printed: '$p^{D*} = \frac{a + b\gamma}{2b} \qquad (2)$'}",
        r"formula: {of: D.p, by: '$\gamma$', printed: '$\frac{1}{2}$'}",
        r"trend: {of: '$q^{*D}$', rises_with: '$\gamma$', over: {gamma: {from: 1, to: 9}}}",
        models="D: pasted.yml, O: {file: pasted.yml, case: other}",
    )
    assert [each["verdict"] for each in found] == ["reproduced", "reproduced", "not-reproduced"]
    assert found[2]["problems"] == ["verdict is 'not-reproduced', and none is recorded yet"]
