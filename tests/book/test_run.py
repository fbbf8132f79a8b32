import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from loopcheck.home import digest


def test_a_run_with_other_parameters_shows_them_and_leaves_the_book_alone(book_copy, loopcheck):
    before = digest([book_copy / "data", book_copy / "notebooks"])
    options = ["-p", "beta_m", 5, "-p", "beta_d", 5, "-p", "theta", 6, "-p", "alpha", 300]
    result = loopcheck("run", "subsidy/equilibrium", *options, "--out", "mine", "--json", cwd=book_copy)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["values"]["e"] == pytest.approx(0.492143, abs=1e-6)
    assert "634.3" in (book_copy / "mine" / "index.html").read_text("utf-8")  # the manufacturer's profit
    assert (book_copy / "mine" / "equilibrium.ipynb").exists()
    assert digest([book_copy / "data", book_copy / "notebooks"]) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["subsidy/equilibrum"], "Did you mean 'subsidy/equilibrium'"),
        (["subsidy/equilibrium", "-p", "thetta", "4"], "Did you mean 'theta'"),
        (["subsidy/equilibrium", "-p", "theta", "four"], "'four' is not a finite number"),
        (["missing.ipynb"], "no such notebook"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(tmp_path, loopcheck, words, message):
    result = loopcheck("run", *words, "--out", "mine", cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "mine").exists()


@pytest.fixture
def own(tmp_path):
    cells = [
        new_code_cell("word = 'a'", metadata={"tags": ["parameters"]}),
        new_code_cell("import loopcheck\nassert word != 'stop'\nloopcheck.record(word=word)\nprint(word)"),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "own.ipynb")
    return tmp_path


def test_text_arrives_and_is_shown_as_text(own, loopcheck):
    word = '<b>"; import os \\ 九台'
    result = loopcheck("run", "own.ipynb", "-p", "word", word, "--out", "mine", "--json", cwd=own)
    assert json.loads(result.stdout)["values"] == {"word": word}
    assert "<b>" not in (own / "mine" / "index.html").read_text("utf-8")


def test_a_failing_cell_exits_1_and_keeps_the_notebook(own, loopcheck):
    result = loopcheck("run", "own.ipynb", "-p", "word", "stop", "--out", "mine", cwd=own)
    assert (result.returncode, "AssertionError" in result.stderr) == (1, True)
    assert (own / "mine" / "own.ipynb").exists()


def test_a_run_overwrites_nothing_of_the_users(own, loopcheck):
    (own / "mine" / "outputs").mkdir(parents=True)
    assert [loopcheck("run", "own.ipynb", "--out", out, cwd=own).returncode for out in (".", "mine")] == [
        2,
        2,
    ]
