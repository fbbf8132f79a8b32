"""Files as users store them must open in every later release, so nothing in `format1/` may be edited."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from scipy.special import expit

from loopcheck import games, network, sweeps, vi
from loopcheck.cli import main

FORMAT_1 = Path(__file__).parent / "format1"


def test_a_game():
    found = games.find_equilibria(games.load_game(FORMAT_1 / "game.yml"))
    assert {tuple(each.point) for each in found.points} == {(0, 0), (0, 1), (1, 0), (1, 1), (0.5, 0.25)}


def test_a_game_of_advantages_with_a_schedule():
    final = games.analyse(games.load_game(FORMAT_1 / "scheduled.yml")).final
    assert list(final) == pytest.approx(expit([2, -5]), abs=1e-6)


def test_a_network():
    """Only new products sell, at a marginal cost of 3 + q against a demand of base - p."""
    result = network.solve(network.load(FORMAT_1 / "network.yml")).require()
    assert result.solution["p_d_n"] == pytest.approx([(3 + 19) / 2, (3 + 23) / 2])


def test_a_complementarity_problem():
    assert vi.solve(vi.load(FORMAT_1 / "problem.yml").problem()).x == pytest.approx([3, 2])


@pytest.mark.parametrize(
    ("read", "name"), [(sweeps.solve_sweep, "sweep.yml"), (sweeps.read_results, "results")]
)
def test_a_sweep_and_its_results(read, name):
    table = read(FORMAT_1 / name)
    assert list(table.columns) == ["a", "status", "x", "y", "error"]
    assert table["a"].tolist() == [1, 3, 5]
    assert table["x"].tolist() == pytest.approx([0, 1, 3], abs=1e-6)


def test_a_paper_and_its_staged_model():
    """The maker faces the shops' mean market of 80, so w = (80 + 10)/2, and the north's price is 72.5."""
    run = CliRunner().invoke(main, ["check", str(Path(__file__).parent / "format1" / "paper"), "--json"])
    verdicts = [claim["verdict"] for claim in json.loads(run.stdout)["claims"]]
    assert (run.exit_code, verdicts) == (0, ["reproduced", "not-reproduced", "reproduced"])
