"""Claims that are easy to judge wrongly: beside a change of regime, on a tie, or in odd units."""

import runpy
from dataclasses import fields
from random import Random

import pytest

from loopcheck.agents import AgentsModel, load
from loopcheck.errors import InputError
from loopcheck.ledger.claims import Ledger
from loopcheck.ledger.paper import Paper
from loopcheck.ledger.scope import Solver

TRUE, FALSE, OPEN = "reproduced", "not-reproduced", "not-checkable"

# The second firm shuts down at c2 = 55.
COURNOT = """
parameters: {a: 100, c1: 10, c2: 10}
agents:
  one: {chooses: {x: {}}, maximises: (a - x - y - c1)*x}
  two: {chooses: {y: {}}, maximises: (a - x - y - c2)*y}
"""
# Demand is (a - b*(c + t - s))/4.
CHAIN = """
parameters: {a: 100, b: 2, c: 10, t: 0, s: 0, e: 1e-9, K: 5e9}
define: {demand: a - b*p, emissions: e*demand, total: K + maker + shop}
agents:
  maker: {stage: 1, chooses: {w: {}}, maximises: (w - c - t + s)*demand}
  shop: {stage: 2, chooses: {p: {}}, maximises: (p - w)*demand}
"""
# The maker is convex in r. It earns 450 at r = 0, and 1012.5 less the cost at r = 1.
CONVEX = """
parameters: {a: 100, c: 40, d: 30, F: 450, k: 0, t: 0.2}
agents:
  maker:
    stage: 1
    chooses: {w: {}, r: {upper: 1}}
    maximises: (w - c + d*r)*(a - p) - (F - k*(t - 0.3)^2)*r
  shop: {stage: 2, chooses: {p: {}}, maximises: (p - w)*(a - p)}
"""
# For c from 0 to 1 the equilibria are x = y = 0, c and 1.
COORDINATION = """
parameters: {c: 0.5}
agents:
  one: {chooses: {x: {upper: 1}}, maximises: (y - c)*x}
  two: {chooses: {y: {upper: 1}}, maximises: (x - c)*y}
"""
COPY = """
parameters: {t: 1, u: 2}
agents:
  one: {chooses: {x: {lower: -inf}}, maximises: -(x - t)^2}
"""


def over(name, low, high):
    return f"over: {{{name}: {{from: {low}, to: {high}}}}}"


@pytest.fixture
def judge(folder):
    """Judge claims about a model of agents, in this process."""

    def judged(model, *claims, models="m: m.yml", head=""):
        folder.write("m.yml", f"model: agents{model}")
        folder.state(*claims, models=models, head=head)
        return [each.to_dict() for each in Ledger(Paper(folder.path)).check()]

    return judged


@pytest.fixture
def expect(judge):
    """Require each claim's verdict, and that none rests on sampling."""

    def expected(model, verdicts, **top):
        found = dict(zip(verdicts, judge(model, *verdicts, **top), strict=True))
        assert {claim: each["verdict"] for claim, each in found.items()} == verdicts
        assert [claim for claim, each in found.items() if each["evidence"] == "sampled"] == []
        return list(found.values())

    return expected


@pytest.fixture(scope="module")
def generator(checkout):
    return runpy.run_path(str(checkout / "benchmarks" / "verdicts.py"))


@pytest.mark.parametrize("seed", range(8))
def test_random_claims_beside_a_change_of_regime_get_their_true_verdicts(generator, seed, tmp_path):
    for each in generator["judged"](seed, tmp_path):
        assert (each.verdict, each.evidence) == (each.truth, "proved"), each.claim


def test_brute_force_confirms_the_generators_regimes_and_refuses_a_wrong_one(generator):
    for seed, family in enumerate(generator["FAMILIES"].values()):
        game = generator["Game"].drawn(family, Random(seed))
        generator["confirm"](game)
        first, last = game.regimes[0], game.regimes[-1]
        assert generator["temptation"](game, last, first.low) > 0.002


def test_a_formula_heeds_its_whole_range(expect):
    formula = "formula: {of: y, printed: (a + c1 - 2*c2)/3}"
    verdicts = {
        f"{formula}, {over('c2', 0, 55)}": TRUE,
        f"{formula}, {over('c2', 0, 55.001)}": FALSE,
        f"{formula}, over: {{c2: [10, 70]}}": FALSE,
    }
    expect(COURNOT, verdicts)


def test_a_formula_is_compared_where_its_conditions_hold_and_not_at_the_centre_of_its_range(expect):
    claim = f"formula: {{of: y, printed: (%s + c1 - 2*c2)/3, if: [%s]}}, {over('c2', 0, 200)}"
    verdicts = {claim % ("a", each): TRUE for each in ("c2 < 55", "y > 0", "interior")}
    expect(COURNOT, verdicts | {claim % ("a^2/100", "c2 < 55"): FALSE})


def test_the_end_of_a_range_counts(expect):
    verdicts = {
        "holds: {that: y > 0}, over: {c2: {from: 0, to: 59, step: 10}}": FALSE,
        f"trend: {{of: y, falls_with: c2}}, {over('c2', 0, 55)}": TRUE,
        f"trend: {{of: y, falls_with: c2}}, {over('c2', 0, 55.5)}": FALSE,
        f"trend: {{of: y*c2, rises_with: c2}}, {over('c2', 0, 27.5)}": TRUE,
        f"trend: {{of: y*c2, rises_with: c2}}, {over('c2', 0, 27.55)}": FALSE,
    }
    expect(COURNOT, verdicts)


def test_a_leader_who_jumps_to_another_peak_is_followed(expect):
    verdicts = {
        f"holds: {{that: r > 0}}, {over('F', 460, 562)}": TRUE,
        f"holds: {{that: r > 0}}, {over('F', 460, 562.5)}": OPEN,
        f"holds: {{that: r > 0}}, {over('F', 460, 660)}": FALSE,
        f"trend: {{of: maker, falls_with: F}}, {over('F', 460, 660)}": FALSE,
        f"formula: {{of: p, printed: (3*a + c - d)/4}}, {over('F', 460, 660)}": FALSE,
    }
    expect(CONVEX, verdicts)


def test_a_sliver_of_another_regime_is_found(expect):
    claim = f"holds: {{that: r >= 1}}, with: {{F: 562.53, k: 1000}}, {over('t', 0, 0.98)}"
    (found,) = expect(CONVEX, {claim: FALSE})
    assert 1000 * (found["counterexample"]["t"] - 0.3) ** 2 < 0.03


def test_an_entrant_who_is_kept_out_does_not_enter(expect):
    """Deterring earns 2*sqrt(k)*(90 - 2*sqrt(k)), which passes 1012.5 at k = 43.43."""
    model = """
parameters: {k: 100}
agents:
  old: {stage: 1, chooses: {x: {}}, maximises: (90 - x - y)*x}
  new: {stage: 2, chooses: {y: {}}, maximises: "(90 - x - y)*y - k*min(y, 1)"}
"""
    claim = "holds: {that: y > 0}, "
    expect(model, {claim + over("k", 0, 43.4): TRUE, claim + over("k", 0, 43.5): FALSE})


def test_a_threshold_among_kinked_demands_is_exact(expect):
    """The price is 0.55 below theta = 0.5880, as a grid shows."""
    model = """
parameters: {theta: 0.8}
define:
  shop_sales: max(0, 1 - max(p, (p - d)/(1 - theta)))
  own_sales: max(0, min(1, (p - d)/(1 - theta)) - d/theta)
agents:
  maker:
    stage: 1
    chooses: {w: {upper: 1}, d: {upper: 1}}
    maximises: (w - 0.1)*shop_sales + (d - 0.1)*own_sales
    subject_to: {arbitrage: w <= d}
  shop: {stage: 2, chooses: {p: {upper: 1}}, maximises: (p - w)*shop_sales}
"""
    claim = "holds: {that: w = (theta + 0.1)/2, if: [theta > 0.57]}, " + over("theta", 0.3, 0.95)
    (found,) = expect(model, {claim: FALSE})
    assert 0.57 < found["counterexample"]["theta"] < 0.5881


def test_tiny_and_huge_values_are_told_apart(expect):
    """Emissions are 2e-8, and the total is K + 600."""
    verdicts = {
        "value: {of: emissions, printed: 2.00e-8}": TRUE,
        "value: {of: emissions, printed: 9.99e-8}": FALSE,
        "value: {of: total, printed: 5000000200}": FALSE,
        "holds: {that: emissions > 0}": TRUE,
        "holds: {that: emissions <= 0}": FALSE,
        "holds: {that: total > K + 200}": TRUE,
        "formula: {of: emissions/100, printed: e*(a + b*(c + t - s))/400}": FALSE,
        "trend: {of: emissions, falls_with: t}, over: {t: [0, 10, 20]}": TRUE,
        f"trend: {{of: emissions, never_falls_with: t}}, {over('t', 0, 30)}": FALSE,
        f"trend: {{of: total, never_falls_with: t}}, {over('t', 0, 30)}": FALSE,
    }
    expect(CHAIN, verdicts)


def test_many_small_steps_are_a_trend(expect):
    steps = "over: {t: {from: 0, to: 3, step: 0.25}}"
    verdicts = {
        f"trend: {{of: total, falls_with: t}}, with: {{K: 1e20}}, {steps}": TRUE,
        f"trend: {{of: emissions, never_falls_with: t}}, {steps}": FALSE,
    }
    expect(CHAIN, verdicts)


def test_a_models_own_values_are_held_whatever_ranges(expect):
    verdicts = {
        "formula: {of: none.p, printed: (3*a + b*(c + t))/(4*b)}": TRUE,
        f"holds: {{that: paid.maker > none.maker}}, {over('s', 1, 9)}": TRUE,
        f"holds: {{that: paid.maker <= none.maker}}, {over('s', 1, 9)}": FALSE,
    }
    expect(CHAIN, verdicts, models="none: {file: m.yml, with: {s: 0}}, paid: m.yml")


def test_ties_are_blamed_only_if_the_weak_form_holds(expect):
    verdicts = {
        f"trend: {{of: 'max(x, 0)', rises_with: t}}, {over('t', -1, 1)}": FALSE,
        f"trend: {{of: 'max(x, 0)*(0.99 - x/2)', rises_with: t}}, {over('t', -1, 1)}": FALSE,
    }
    flat, turning = expect(COPY, verdicts)
    assert "only by ties" in flat["hints"][0]
    assert not turning["hints"]


def test_uniqueness_is_asked_wherever_the_claim_is(expect, folder):
    folder.write("rows.csv", "c,x\n-1,1.0\n0.5,1.0\n-2,1.0\n")
    verdicts = {
        f"holds: {{that: x >= 1}}, {over('c', -3, -0.001)}": TRUE,
        f"holds: {{that: x >= 1}}, {over('c', -3, 0)}": OPEN,
        f"holds: {{that: x >= 1}}, {over('c', -3, 1.001)}": FALSE,
        f"holds: {{that: x = y}}, {over('c', -3, 3)}": TRUE,
        "holds: {that: x >= 1}, over: {c: [-1, 0.5, -2]}": OPEN,
        "table: {model: m, file: rows.csv}": OPEN,
        "value: {of: x, printed: 0.5}": OPEN,
        "value: {of: x, printed: 0.7}": FALSE,
    }
    expect(COORDINATION, verdicts)


def test_siting_plans_of_equal_cost_settle_only_the_cost(folder):
    (folder.path / "net").mkdir()
    folder.write("net/places.csv", "name,x,y\nS,0,0\nA,1,0\nB,-1,0\n")
    folder.write("net/routes.csv", "from,to,share,rate\nsource,depot,1,1\n")
    folder.write("net/sites.csv", "name,tier,fixed_cost,unit_cost,capacity\nA,depot,100,1,\nB,depot,100,1,\n")
    folder.write("net/sources.csv", "name,supply\nS,10\n")
    claims = ("cost, printed: 120.0", "open_depot, printed: A", "open_depot, printed: B")
    folder.state(*(f"value: {{of: {each}}}" for each in claims), models="net: net")
    assert [each.finding.verdict for each in Ledger(Paper(folder.path)).check()] == [TRUE, OPEN, OPEN]


def test_a_flat_optimum_is_found_to_the_printed_digits(expect, folder):
    """The price is c*e/(e - 1)."""
    model = """
parameters: {A: 100, c: 200, e: 3}
agents:
  firm: {chooses: {p: {lower: 1}}, maximises: (p - c)*A*p^(-e)}
"""
    folder.write("rows.csv", "A,c,e,p\n1,200,2,400.00\n1,200,5,250.00\n100,50,3,75.00\n")
    verdicts = {
        "table: {model: m, file: rows.csv}": TRUE,
        "value: {of: p, printed: 300.000}": TRUE,
        "value: {of: p, printed: 299.861}": FALSE,
    }
    expect(model, verdicts)


def test_six_ranges_under_curved_conditions_are_proved(expect, folder):
    """One firm's optimum beats any other plan of a strictly concave profit."""
    head = "\nparameters: {a: 1000, b: 50, g: 10, w: 10, c: 0, h: 2}\ndefine: {D: a - b*p + g*e}\nagents:\n"
    apart = """\
  shop: {stage: 1, chooses: {p: {}}, maximises: (p - w)*D}
  maker: {stage: 2, chooses: {e: {}}, maximises: (w - c)*D - h*e^2}
"""
    joint = "  firm: {chooses: {p: {}, e: {}}, maximises: (p - c)*D - h*e^2}\n"
    folder.write("one.yml", f"model: agents{head}{joint}")
    ends = {"a": (1, 2000), "b": (0.5, 60), "g": (0.1, 20), "w": (1, 40), "c": (0, 5), "h": (0.5, 5)}
    ranges = ", ".join(f"{name}: {{from: {low}, to: {high}}}" for name, (low, high) in ends.items())
    claim = "holds: {that: one.firm > m.shop + m.maker, if: [4*b*h > g^2, a > b*w, w > c]}"
    expect(head + apart, {f"{claim}, over: {{{ranges}}}": TRUE}, models="m: m.yml, one: one.yml")


def test_a_slow_clock_changes_no_verdict(expect, monkeypatch):
    hours = iter(range(0, 10**12, 3600))
    for clock in ("monotonic", "perf_counter", "time"):
        monkeypatch.setattr(f"time.{clock}", lambda: next(hours))
    verdicts = {
        f"holds: {{that: y*(y - 17.31)*(y - 17.32) >= 0}}, {over('c2', 0, 55)}": FALSE,
        f"holds: {{that: x > 0}}, {over('c2', 0, 50)}": TRUE,
    }
    expect(COURNOT, verdicts)


def test_definitions_that_swell_are_refused_by_size(folder):
    nested = "".join(f"  d{at + 1}: (d{at} + 1)*(d{at} + 2)/(d{at} + 3)\n" for at in range(29))
    folder.state("holds: {that: d29 > 0}", head=f"define:\n  d0: chain.p + a\n{nested}")
    with pytest.raises(InputError, match=r"define > d\d.* terms"):
        Ledger(Paper(folder.path)).verify("c0")


def test_a_model_that_is_not_algebraic_is_never_proved_over_a_range(judge):
    """It buys x = a/c - 1, or nothing."""
    model = """
parameters: {a: 5, c: 1}
agents:
  buyer: {chooses: {x: {}}, maximises: a*log(1 + x) - c*x}
"""
    checks = ("holds: {that: x > 0}", "trend: {of: x, falls_with: c}", "formula: {of: x, printed: a/c - 1}")
    for each in judge(model, *(f"{check}, {over('c', 1, 4)}" for check in checks)):
        assert (each["verdict"], each["evidence"]) == (TRUE, "sampled")
        assert "not algebraic" in " ".join(each["notes"])
    found = judge(model, *(f"{check}, {over('c', 1, 5.1)}" for check in checks))
    assert [each["verdict"] for each in found] == [FALSE] * 3


def test_a_formula_at_other_values_is_that_of_their_regime(expect):
    claim = "formula: {of: y, at: {a: 100, c1: 10, c2: 70}, printed: %s}"
    expect(COURNOT, {claim % "-10": FALSE, claim % "0": TRUE})


def test_a_range_does_not_excuse_a_formula_that_is_wrong_in_another_parameter(expect):
    expect(COPY, {f"formula: {{of: x, printed: t*u/2}}, {over('t', 0, 2)}": FALSE})


def test_a_bare_name_is_the_claims_where_a_model_sets_it_by_a_formula(expect):
    claim = "formula: {of: m.y, printed: (a + c1 - 2*(%s))/3}"
    verdicts = {claim % "c2 + 1": TRUE, claim % "c2": FALSE}
    expect(COURNOT, verdicts, models="m: {file: m.yml, with: {c2: c2 + 1}}")


def test_a_fractional_power_of_zero_is_zero(judge):
    (found,) = judge(COPY, f"holds: {{that: x^(1/3) > 0}}, {over('t', 0, 1)}")
    assert found["verdict"] == FALSE


def test_a_trend_compares_only_the_listed_values_that_meet_its_condition(expect):
    claim = "trend: {of: x^2, %s: t, if: [t^2 >= 1]}, over: {t: [-1, 0, 2]}"
    expect(COPY, {claim % "rises_with": TRUE, claim % "never_rises_with": FALSE})


def test_nothing_is_proved_where_there_is_nothing_to_test(judge):
    """There is no best move unless k > 0."""
    model = """
parameters: {a: 2, k: 1}
agents:
  firm: {chooses: {x: {}}, maximises: a*x - k*x^2}
"""
    claims = (
        f"holds: {{that: x > 0}}, {over('k', -1, 2)}",
        f"formula: {{of: x, by: a, printed: 1/(2*k)}}, {over('k', -1, 2)}",
        f"trend: {{of: x, rises_with: k, if: [k = 1]}}, {over('k', 0.5, 2)}",
        f"trend: {{of: 1/(x - 1), rises_with: k}}, {over('k', 0.5, 2)}",
    )
    assert [each["verdict"] for each in judge(model, *claims)] == [None] * 4


def test_a_chain_that_every_equilibrium_breaks_somewhere_is_refuted(expect):
    expect(COORDINATION, {"holds: {that: 0.6 < x < 0.7}": FALSE, "holds: {that: 0.4 < x < 0.7}": OPEN})


def test_a_followers_tie_counts_only_if_the_leader_cannot_avoid_it(expect):
    """The firm acts once the subsidy meets its cost, and the state will not pay more than 3."""
    model = """
parameters: {c: 1, B: 5}
agents:
  state: {stage: 1, chooses: {s: {}}, maximises: (3 - s)*y, subject_to: {budget: s <= B}}
  firm: {stage: 2, chooses: {y: {upper: 1}}, maximises: (s - c)*y}
"""
    verdicts = {
        f"holds: {{that: y = 1}}, {over('c', 0, 2.9)}": TRUE,
        f"holds: {{that: y = 1}}, {over('c', 0, 3)}": OPEN,
        f"holds: {{that: y = 1}}, {over('c', 0, 3.1)}": FALSE,
        f"holds: {{that: y = 1}}, {over('B', 1, 2)}": OPEN,
    }
    expect(model, verdicts)


def test_a_continuum_of_equilibria_settles_a_total_and_no_slope(judge):
    model = """
parameters: {K: 4}
agents:
  one: {chooses: {x: {}}, maximises: (10 - x - y)*x, subject_to: {first: x + y <= K}}
  two: {chooses: {y: {}}, maximises: (10 - x - y)*y, subject_to: {second: x + y <= K}}
"""
    checks = ("holds: {that: x + y = K}", "formula: {of: x, by: K, printed: 1/2}")
    found = judge(model, *(f"{check}, {over('K', 1, 2)}" for check in checks))
    assert [each["verdict"] for each in found] == [TRUE, OPEN]


def test_a_slip_too_short_for_round_numbers_still_refutes(judge):
    (found,) = judge(COPY, f"trend: {{of: (x - 1e-20)^2, rises_with: t}}, {over('t', 0, 1)}")
    assert found["verdict"] == FALSE


def test_interior_is_every_part_of_the_regime(expect):
    """The choice is positive too where both factors are negative."""
    model = """
parameters: {a: 5, c: 1, d: 3, e: 2}
suppose: [positive, interior]
agents:
  firm: {chooses: {x: {}}, maximises: (a - c)*(d - e)*x - x^2}
"""
    claim = "trend: {of: x, rises_with: a, over: all%s}"
    expect(model, {claim % "": FALSE, claim % ", iff: [d > e]": TRUE})


def test_interior_ends_where_another_peak_is_higher(judge):
    """The peak at x = 1 is always there, and is the best only while h is below 1."""
    model = """
parameters: {h: 0.5}
suppose: [interior]
agents:
  firm: {chooses: {x: {}}, maximises: "max(1 - (x - 1)^2, h - (x - 5)^2)"}
"""
    claims = (f"holds: {{that: x = 1}}, {over('h', 2, 3)}", f"holds: {{that: x*h < 1.5}}, {over('h', 0, 3)}")
    assert [each["verdict"] for each in judge(model, *claims)] == [None, TRUE]


@pytest.mark.parametrize(
    ("printed", "evidence"), [("max(1, h)", "proved"), ("max(1, exp(h - 1))", "sampled")]
)
def test_a_formula_is_not_refuted_outside_the_regime_that_it_supposes(judge, printed, evidence):
    """Both are 1, as x is, until the other peak is played from h = 1 on."""
    model = """
parameters: {h: 0.5}
suppose: [interior]
agents:
  firm: {chooses: {x: {}}, maximises: "max(1 - (x - 1)^2, h - (x - 5)^2)"}
"""
    claims = (f"formula: {{of: {of}, printed: '{printed}'}}, {over('h', 0, 3.1)}" for of in ("x", "2*x"))
    right, wrong = judge(model, *claims)
    assert (right["verdict"], right["evidence"], wrong["verdict"]) == (TRUE, evidence, FALSE)
    assert wrong["counterexample"]["h"] <= 1


def test_a_reply_keeps_the_suppositions(expect):
    model = """
parameters: {a: 100, c: 10, d: 20}
agents:
  old: {stage: 1, chooses: {x: {}}, maximises: (a - x - y - c)*x}
  new: {stage: 2, chooses: {y: {}}, maximises: (a - x - y - d)*y}
"""
    verdicts = {
        "holds: {that: reply(y) < a/2, over: all}": TRUE,
        "holds: {that: reply(y) > 0, over: all, iff: [x < a - d]}": TRUE,
        "formula: {of: reply(y), printed: (a - d - x)/2, over: all}": FALSE,
    }
    expect(model, verdicts, head="suppose: [positive]")


def test_no_number_is_judged_at_values_that_the_file_leaves_out(judge):
    model = """
parameters: {a: null}
suppose: [positive]
agents:
  firm: {chooses: {x: {}}, maximises: a*x - x^2}
"""
    value, formula = judge(model, "value: {of: x, printed: 0.123}", "formula: {of: x, printed: a/2}")
    assert value["verdict"] not in (TRUE, FALSE)
    assert formula["verdict"] == TRUE


@pytest.mark.parametrize("piece", ["if(x >= 1, x - 1, x)", "if(x <= 1, x, x + 1)", "max(x, 1)"])
def test_a_derivative_is_not_taken_where_two_pieces_meet(judge, piece):
    model = f'{COPY}define: {{j: "{piece}"}}\n'
    claims = (f"formula: {{of: j, by: t, at: {{t: {t}}}, printed: 1}}" for t in (1, 2))
    on, beside = judge(model, *claims)
    assert on["verdict"] is None
    assert "t = 1 is where one piece of the model meets another" in on["problems"][0]
    assert (beside["verdict"], beside["evidence"]) == (TRUE, "proved")


def test_a_derivative_at_the_start_of_a_range_is_from_above(expect):
    model = COPY.replace("{lower: -inf}", "{}")
    expect(model, {"formula: {of: x, by: t, at: {t: 0}, printed: 0}": FALSE})


def test_a_derivative_needs_only_the_same_slope_on_both_sides(judge):
    smooth, kinked, start = judge(
        COPY,
        'formula: {of: "max(x - 1, 0)^2", by: t, at: {t: 1}, printed: 0}',
        'formula: {of: "max(x, 1)", by: t, with: {t: 1}, printed: 1}',
        'formula: {of: "max(x, 0)", by: t, at: {t: 0}, printed: 1}',
    )
    assert [each["verdict"] for each in (smooth, kinked, start)] == [TRUE, None, TRUE]


def test_a_value_from_a_batch_carries_its_own_error(folder):
    """Many points are solved together, less exactly than the one whose error is asked."""

    class Hasty(AgentsModel):
        def outcomes_at(self, points):
            return ({"p": each["p"] * (1 + 1e-11)} for each in super().outcomes_at(points))

    model = load(folder.path / "chain.yml")
    solver = Solver(Hasty(**{each.name: getattr(model, each.name) for each in fields(model)}))
    solver.prepare([{}], sampled=True)
    assert 0 < abs(solver.value("p", {}) - model.solve().outcomes["p"]) <= solver.error("p", {}) < 1e-8
