"""The five simulations, against values worked out independently."""

from fractions import Fraction

import pytest

from loopcheck import games
from loopcheck.errors import InputError
from loopcheck.inputs.documents import peek
from loopcheck.ledger.claims import read_causes
from loopcheck.ledger.paper import Paper
from loopcheck.papers import data_folder, ledger_of
from loopcheck.papers.agri_waste import Study, figures, signs


@pytest.fixture(scope="module")
def ledger(study):
    return ledger_of(study)


@pytest.mark.parametrize(
    ("number", "a_b_c_e", "at_5", "end"),
    [
        (1, "-0.5 0.6 -0.2 0.3", (0.242131, 0.390815), (0, 0)),
        (2, "-0.5 0.6 0.25 0.3", (0.408912, 0.869547), (1, 1)),
        (3, "0.3 0.6 -0.35 0.3", (0.939542, 0.357463), (1, 0)),
        (4, "0.3 0.8 0.25 0.3", (0.988700, 0.923889), (1, 1)),
        (5, "0.5 0.6 0.8 0.3", (0.993886, 0.994928), (1, 1)),
    ],
)
def test_independent_values(study, number, a_b_c_e, at_5, end):
    game = study.game(number)
    assert list(signs.numbers(game).values()) == list(map(Fraction, a_b_c_e.split()))
    assert games.simulate(game, until=5).final == pytest.approx(at_5, abs=5e-7)
    assert (games.destinations(game) == end).all()


def test_simulation_1_has_two_futures(study):
    assert {each.point for each in games.find_equilibria(study.game(1)).stable} == {(0, 0), (1, 1)}
    assert study.policy.saddle(0) == pytest.approx((2 / 3, 5 / 6))


def test_restoring_the_standing_subsidy():
    numbers = signs.numbers(Study(restore_s0=True).game(1))
    assert (numbers["c"], numbers["e"]) == (Fraction("-0.7"), Fraction("0.8"))


def test_the_table_of_cases_agrees_with_each_simulation(study):
    for number in study.published.values:
        a, b, c, e = signs.numbers(study.game(number)).values()
        pattern = tuple("+" if gain > 0 else "-" for gain in (a, a + b, c, c + e))
        row = signs.cases(study.tables[2]).set_index(list(signs.GAINS)).loc[pattern]
        kinds = {each.label: each.kind for each in games.find_equilibria(study.game(number))}
        assert row.to_dict() == {corner: kinds[corner] for corner in row.index}


@pytest.mark.parametrize(
    ("claim", "inputs", "verdict"),
    [
        ("simulation-2", {"changes": {"gamma": 0.04}}, "reproduced"),
        ("simulation-2-condition", {"changes": {"gamma": 0.04}}, "reproduced"),
        ("simulation-1", {"changes": {"C_r": 0.5}}, "not-reproduced"),
        ("conclusion-1", {"changes": {"C_m": 0.1}}, "not-reproduced"),
        ("equation-8", {"restore_s0": True}, "not-reproduced"),
        ("fixed-subsidy", {"restore_s0": True}, "reproduced"),
        ("withdrawal", {"changes": {"C_m": 1.2}}, "not-reproduced"),
        ("withdrawal", {"changes": {"pi_r": 0.6}}, "reproduced"),
    ],
)
def test_verdicts_follow_the_inputs(ledger, claim, inputs, verdict):
    assert ledger.finding(f"agri-{claim}").verdict != verdict
    assert ledger_of(Study(**inputs)).finding(f"agri-{claim}").verdict == verdict


def test_no_verdict_on_a_simulation_turns_on_the_assumed_start(study, ledger):
    other = ledger_of(Study(start=(0.8, 0.8)))
    for name in (f"agri-simulation-{number}" for number in study.published.values):
        assert other.finding(name).computed == ledger.finding(name).computed


def test_the_demonstrations_quote_what_is_computed(study):
    shown = {name: each.demonstration for name, each in read_causes(data_folder("agri_waste")).items()}
    second, third = (signs.numbers(study.game(number)) for number in (2, 3))
    assert f"= {float(second['a'] + second['b']):g}$" in shown["agri-second-simulation"]
    assert third["c"] + third["e"] < 0
    assert "a subsidy of 0.25 brings every start" in shown["agri-section-6-words"]
    assert study.policy.sure < 0.25


def test_the_claims_name_the_games_that_the_study_plays(study, ledger):
    plain, adapted = Paper(data_folder("agri_waste")).models, ledger.paper.models
    for name in plain:
        assert plain[name].solver.model.advantages == adapted[name].solver.model.advantages
    for name in (f"simulation_{number}" for number in study.published.values):
        assert plain[name].solver.model.values() == adapted[name].solver.model.values()


def test_the_sweeps_solve_the_published_game(study):
    typed = peek(data_folder("agri_waste") / "assumed" / "game.yml")
    assert typed["payoffs"] == study.published.table(3)["payoffs"]
    game = games.load_game(data_folder("agri_waste") / "assumed" / "game.yml")
    assert game.values() == {**study.game(1).values(), "S_y": 0}
    ranges = peek(data_folder("agri_waste") / "sweeps" / "robustness.yml")["sample"]["ranges"]
    assert {
        name: (Fraction(str(ends["from"])), Fraction(str(ends["to"]))) for name, ends in ranges.items()
    } == {name: (value / 2, 3 * value / 2) for name, value in study.published.values[1].items()}


@pytest.mark.parametrize("inputs", [{"changes": {"gama": 1}}, {"start": (0.5, 2)}, {"restore_s0": "yes"}])
def test_bad_inputs_are_refused(inputs):
    with pytest.raises(InputError):
        Study(**inputs).game(1)


@pytest.mark.parametrize("misprint", [{"pi_e": 0.01}, {"pi_e": 0.2}, {"pi_e": 0.29}, {"pi_mj": 0.09}])
def test_one_misprint_would_give_every_printed_end_from_every_start(study, misprint):
    for number in study.published.values:
        game = study.game(number).with_parameters({} if number == 4 else misprint)
        assert games.basin_shares(game).of(study.published.end(number)) == 1


def test_the_counterexamples_to_the_labels_meet_their_propositions(study):
    assert study.published.meets(2, study.game(2).with_parameters(gamma=0.02))
    assert study.published.meets(3, study.game(3))
    assert study.published.meets(4, study.game(1))
    assert not study.published.meets(2, study.game(2))


def test_the_thresholds_that_conclusion_1_quotes(study, ledger):
    why = ledger.paper.entries["agri-conclusion-1"].why
    for rate, other in (("gamma", "theta"), ("theta", "gamma")):
        ranges = games.stable_ranges(study.game(1).with_parameters({other: 1}), rate)
        assert f" {float(ranges['above'][ranges['corner'] == '(1, 1)'].min()):.3g}" in why


def test_a_phase_diagrams_data_has_its_flow_and_border(study):
    game = study.game(1)
    data = figures.phases_frame(game).set_index("drawn")
    assert data.loc["rest point, saddle", ["x", "y"]].tolist() == pytest.approx([2 / 3, 5 / 6])
    assert len(data.loc["separatrix"]) > 50
    moved = (games.simulate(game, until=1e-4).final - 0.5) / 1e-4
    centre = data.loc["flow"].query("x == 0.5 and y == 0.5")
    assert centre[["dx/dt", "dy/dt"]].to_numpy()[0] == pytest.approx(moved, rel=1e-3)
