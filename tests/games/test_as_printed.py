"""Games as papers print them: derived parameters, kinks, whole equations and rounded tables."""

import json

import numpy as np
import pytest
import sympy
from scipy.integrate import solve_ivp

import loopcheck
from loopcheck import games
from loopcheck.errors import InputError
from loopcheck.games.stating.doubts import whole_equations

STAG = """\
players: {{firm: [clean, dirty], buyer: [green, cheap]}}
payoffs:
  clean, green: ["{payoff}", 1]
  clean, cheap: [0, 0]
  dirty, green: [0, 0]
  dirty, cheap: [1, 1]
parameters: {parameters}
"""
DERIVED = {"G": "R*(1 - e)", "R": 4, "e": 0.5}


@pytest.fixture
def stag(tmp_path):
    """dx/dt = x(1 - x)((payoff + 1)y - 1) and dy/dt = y(1 - y)(2x - 1)."""

    def write(payoff="G", parameters=DERIVED):
        text = STAG.format(payoff=payoff, parameters=json.dumps(parameters))
        (tmp_path / "stag.yml").write_text(text, encoding="utf-8")
        return tmp_path / "stag.yml"

    return write


def kinds(game):
    return {each.label: each.kind for each in games.find_equilibria(game)}


def test_a_derived_parameter_follows_until_it_is_set(stag, run):
    model = loopcheck.load(stag())
    for changes, height in [
        ({}, 1 / 3),
        ({"e": 0.75}, 1 / 2),
        ({"G": 4, "e": 0}, 1 / 5),
        ({"G": "R - 1"}, 1 / 4),
    ]:
        assert model.with_parameters(changes).solve().members["interior_y"] == pytest.approx(height)
    assert [row["basin_11"] for row in model.outcomes_at([{"e": 0.75}, {"e": 2}])] == pytest.approx([0.5, 0])
    printed = json.loads(run("game", stag(), "-p", "R", 2, "--vary", "e", 0, 2, "--json").stdout)
    assert printed["equilibria"][-1]["point"] == [0.5, 0.5]
    assert [(row["corner"], row["below"]) for row in printed["thresholds"]["e"]["stable"]] == [
        ("(0, 0)", 2),
        ("(1, 1)", 1),
    ]
    with pytest.raises(InputError, match=r"line 7.*circle"):
        loopcheck.load(stag("G", {"G": "2*H", "H": "G - 1"}))


def test_a_derived_parameter_follows_a_schedule(typed):
    game = typed({"S": 1, "H": "G - 1", "G": "2*S"}, x="H").with_schedule({"S": {2: "max(0, 3 - t)"}})
    # The log-odds gain 2 up to t = 2, nothing net while S tapers, and lose 1 in each unit from t = 3 on.
    assert games.simulate(game, until=5).final == pytest.approx([0.5], abs=1e-8)


@pytest.mark.parametrize("payoff", ["max(a, b)", "min(a + 2, b)", "abs(a - b - 1)"])
def test_kinks_in_parameters(stag, payoff):
    game = games.load_game(stag(payoff, {"a": 1, "b": 2}))
    assert list(kinds(game).values()) == ["stable", "unstable", "unstable", "stable", "saddle"]
    assert list(kinds(game))[-1] == "(1/2, 1/3)"
    assert r"\m" in games.to_latex(game)


def test_kinks_in_shares(typed):
    game = typed(x="abs(x - 1/2) - 1/4", y="min(2*x, 3/5) - y - 1/5").with_start([0.6, 0.9])
    found = games.find_equilibria(game)
    inside = {each.label: each.kind for each in found if each.where == "interior"}
    assert (inside, found.complete) == ({"(1/4, 3/10)": "stable", "(3/4, 2/5)": "saddle"}, True)
    assert found.at([0.25, 0.3]).eigenvalues == pytest.approx([-0.21, -3 / 16])

    def velocity(_, v):
        return v * (1 - v) * [abs(v[0] - 0.5) - 0.25, min(2 * v[0], 0.6) - v[1] - 0.2]

    direct = solve_ivp(velocity, (0, 20), [0.6, 0.9], rtol=1e-11, atol=1e-13).y[:, -1]
    assert games.simulate(game).final == pytest.approx(direct, abs=1e-7)


@pytest.mark.parametrize(
    ("advantage", "kind"),
    [
        ("max(1/2 - x, 1 - 2*x)", "undecided"),
        ("abs(x - 1/2)", "undecided"),
        ("max(1 - exp(2*x - 1), 1/2 - x)", "undecided"),
        ("1/2 - x + abs(x - 1/2)^2", "stable"),  # both sides have one slope
        ("min(1/2 - x, 1 + abs(x - 1/2))", "stable"),  # the kink is in the argument that is not chosen
    ],
)
def test_stability_on_a_kink_is_undecided(typed, advantage, kind):
    result = games.analyse(typed(x=advantage))
    assert [(each.label, each.kind) for each in result.equilibria][2:] == [("(1/2)", kind)]
    assert ("undecided: (1/2)" in result.headline()) == (kind == "undecided")


def test_a_kink_bounds_a_continuum(typed):
    found = games.find_equilibria(typed(x="max(0, x - 1/4)"))
    (flat,) = found.continua
    assert flat.label == "1/4 - x >= 0"
    assert 0.24 < flat.points.max() <= 0.25
    assert [(each.label, each.isolated) for each in found] == [("(0)", False), ("(1)", True)]


@pytest.mark.parametrize(
    "pasted",
    [
        "x*(1-x)*(a*y - b)",
        "x*(x - 1)*(b - a*y)",
        "(x - x^2)*(a*y - b)",
        "a*x*y - b*x - a*x^2*y + b*x^2",
        "x*(a*y - (x*a*y + (1 - x)*b))",
    ],
)
def test_a_whole_equation_is_noticed_in_any_arrangement(typed, pasted):
    headline = games.analyse(typed({"a": 3, "b": 1}, x=pasted, y="-1")).headline()
    assert headline.startswith("Warning: the advantage of x looks like the whole equation")
    assert "Take out x*(1 - x), which leaves `x: a*y - b`" in headline


@pytest.mark.parametrize("advantage", ["x*(y - 1)", "(1 - x)*y", "y*(1 - y)", "0", "x*(1 - x) - 1/8"])
def test_other_advantages_get_no_warning(typed, advantage):
    assert not list(whole_equations(typed(x=advantage, y="1")))


@pytest.mark.parametrize(
    ("key", "text"), [("x", "x(1 − x)(3y − 1)"), ("x", "dx/dt = x*(1-x)*y"), ("dx/dt", "y"), ("F(x)", "y")]
)
def test_a_whole_equation_that_cannot_be_read_gets_the_same_advice(key, text):
    with pytest.raises(InputError, match=r"write only `x: A`, without the x\*\(1 - x\)"):
        games.make_game(advantages={key: text, "y": 1})


def test_a_parameter_that_reaches_no_payoff_is_named(stag):
    assert "No payoff depends on Q." in loopcheck.load(stag("G", DERIVED | {"Q": "2*R"})).solve().notes


def test_a_printed_point_may_be_rounded(stag):
    game = games.load_game(stag())
    assert games.audit(game, ["0.5", "0.333"], "saddle").holds
    assert not games.audit(game, ["0.5", "0.334"], "saddle").holds
    assert not games.audit(game, ["0.5", "0.333"], tolerance=0).holds
    assert "`tolerance`" in repr(games.audit(game, [0.5, 0.333]))


def test_a_printed_table_is_audited_row_by_row(stag, tmp_path):
    rows = "x,y,kind\n0,0,ESS\n0.50,0.33,Saddle point\n1/2,1/3,\n0,1,stable\n0.5,0.30,saddle\n"
    (tmp_path / "table.csv").write_text(rows, encoding="utf-8")
    table = loopcheck.load(stag()).audit(tmp_path / "table.csv")
    assert table["where"].nunique() == 5
    assert set(table[table["verdict"] != "holds"]["where"]) == {"(0, 1)", "(0.5, 0.30)"}


def test_the_formulas_give_the_members(stag):
    model = loopcheck.load(stag())
    formulas, members = model.closed_form().formulas, model.solve().members
    assert formulas["interior_y"].equals(1 / (formulas["G"] + 1))
    values = {sympy.Symbol(name): value for name, value in model.parameters.items()}
    assert len(shared := formulas.keys() & members.keys()) == 20
    assert all(float(formulas[name].subs(values)) == pytest.approx(members[name]) for name in shared)


def test_the_headline_of_a_schedule_leads_with_the_path(typed):
    headline = games.analyse(typed({"S": 2}, x="S - 1").with_schedule({"S": {1: 0}})).headline()
    assert headline.startswith("With the schedule: ")
    assert headline.index("It ends at (0).") < headline.index("Without it: Stable: (1)")


@pytest.mark.parametrize("units", [("1e-12", "1e-12"), ("1e12", "1e12"), ("4e-8", "1e3")])
@pytest.mark.parametrize(
    "pair", [("3*y - 1", "2*x - 1"), ("y", "2*x - 1"), ("2 - exp(x + y)", "x - 2*y"), ("1/2 - x", "0")]
)
def test_the_units_of_payoffs_change_no_verdict(typed, units, pair):
    plain = typed(x=pair[0], y=pair[1])
    scaled = typed(x=f"{units[0]}*({pair[0]})", y=f"{units[1]}*({pair[1]})")
    assert kinds(scaled) == kinds(plain)
    first, second = (games.find_equilibria(game).continua for game in (plain, scaled))
    assert [(each.label, each.attracts) for each in first] == [(each.label, each.attracts) for each in second]
    if units[0] == units[1]:
        ends = [games.destinations(game, [0.3, 0.6]) for game in (plain, scaled)]
        assert np.allclose(*ends, atol=1e-5)


def test_a_steep_payoff_does_not_make_a_moving_state_seem_at_rest(typed):
    game = typed(x="(x + y + 0.1)^100 - 1", y="x - 0.5")  # the first runs from -1 to 1e32
    assert games.destinations(game, [[0.5, 0.5], [0.3, 0.3]]).tolist() == [[1, 1], [0, 0]]
    assert kinds(typed(x="(x + 1/2)^100 - 2"))["(0.507)"] == "unstable"
    assert kinds(typed(x="exp(200*x - 100) - 2"))["(0.5035)"] == "unstable"
