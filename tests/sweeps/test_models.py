"""The real methods, through the real command."""

import subprocess
import sys

import pandas as pd
import pytest

from loopcheck.errors import InputError
from loopcheck.examples import example
from loopcheck.sweeps import load_sweep, read_results, run_sweep, solve_sweep

COMPLEMENTARITY = """
model: complementarity
variables:
  x: {condition: 2*x - a, upper: 3}
parameters: {a: 1}
"""


def test_the_example_has_the_stable_corners_that_its_payoffs_imply():
    table = solve_sweep(example("sweep"), {"price": 4.8})
    assert len(table) == 80
    collecting_pays = 8 - 4.8 - table["route"] > 0
    assert list(table["stable_corners"]) == [
        "(0, 0); (1, 1)" if pays else "(0, 0)" for pays in collecting_pays
    ]


def test_solving_in_process_imports_no_dask():
    code = "import sys; from loopcheck.sweeps import solve_sweep; solve_sweep(sys.argv[1]); "
    subprocess.run(
        [sys.executable, "-c", code + "assert 'dask' not in sys.modules", example("sweep")], check=True
    )


def test_the_cluster_gives_the_table_that_is_solved_in_process(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/problem.yml").write_text(COMPLEMENTARITY)
    (path := tmp_path / "sweep.yml").write_text("model: models/problem.yml\ngrid: {a: [-2, 1, 10, many]}")
    assert run_sweep(path, tmp_path / "out").failed == 1
    table = read_results(tmp_path / "out")
    pd.testing.assert_frame_equal(table, solve_sweep(path), check_exact=True)
    assert list(table["x"][:3]) == pytest.approx([0, 0.5, 3], abs=1e-6)
    assert "many" in table["error"][3]


def test_a_misspelt_name_is_caught_in_a_model(tmp_path):
    (tmp_path / "sweep.yml").write_text(
        f"model: {example('sweep').with_name('game.yml')}\ngrid: {{subsidi: 1}}"
    )
    with pytest.raises(InputError, match="Did you mean 'subsidy'"):
        load_sweep(tmp_path / "sweep.yml")
