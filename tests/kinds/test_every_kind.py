"""What every registered kind must do, tried on its example. A new kind is tested by being registered."""

import html
import json
import numbers
import pickle
import re
import shutil
from fractions import Fraction
from functools import cache

import cloudpickle
import pandas as pd
import pytest
from click.testing import CliRunner

import loopcheck
from loopcheck.cli import main
from loopcheck.examples import COMMAND, example
from loopcheck.kinds import KINDS, kind_of
from loopcheck.notebooks.report import report_on
from loopcheck.notebooks.request import Request
from loopcheck.sweeps import solve_sweep

pytestmark = pytest.mark.parametrize("kind", KINDS)


@cache
def solved(kind):
    model = loopcheck.load(example(kind))
    return model, model.solve()


def alike(first, second):
    def near(value):
        return value if isinstance(value, str | bool) else pytest.approx(value, 1e-4, 1e-4, nan_ok=True)

    return dict(first) == {name: near(value) for name, value in second.items()}


def changes(kind):
    """Yield each halving of a parameter that moves the outcomes, with its model and result."""
    model, result = solved(kind)
    for name, value in model.parameters.items():
        if isinstance(value, numbers.Real | Fraction) and not isinstance(value, bool) and value:
            try:
                other = model.with_parameters({name: float(value) / 2})
            except loopcheck.InputError:  # half a count, say
                continue
            if not (answer := other.solve()).failure and not alike(answer.outcomes, result.outcomes):
                yield name, other, answer


@cache
def changed(kind):
    return next(changes(kind))


def run(kind, *words):
    return CliRunner().invoke(main, [COMMAND.get(kind, kind), str(example(kind)), *words])


def test_the_contents_tell_the_kind(kind, tmp_path):
    source = example(kind)
    copy = (shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / f"mine{source.suffix}")
    assert kind_of(copy) == kind
    files = loopcheck.load(str(copy)).files
    assert files
    assert all(file.is_file() and file.is_relative_to(tmp_path) for file in files)


def test_a_result_has_one_shape(kind):
    _, result = solved(kind)
    assert not result.failure
    assert re.fullmatch(r"[a-z_ -]+", result.status)
    assert result.headline().endswith(".")
    assert all(isinstance(note, str) for note in result.notes)
    assert result.outcomes
    assert all(isinstance(value, numbers.Real | str) for value in result.outcomes.values())
    assert result.tables()
    assert all(isinstance(table, pd.DataFrame) for table in result.tables().values())


def test_the_command_prints_the_result(kind):
    _, result = solved(kind)
    printed = json.loads(run(kind, "--json").stdout)
    assert printed.keys() == result.to_dict().keys()
    assert (printed["status"], printed["notes"]) == (result.status, list(result.notes))
    assert result.headline() in run(kind).stdout


def test_parameters_can_be_set_to_their_own_values(kind):
    model, result = solved(kind)
    assert alike(model.with_parameters(dict(model.parameters)).solve().outcomes, result.outcomes)


def test_a_change_leaves_the_first_model_alone(kind):
    (model, result), (name, other, answer) = solved(kind), changed(kind)
    assert float(other.parameters[name]) == pytest.approx(float(model.parameters[name]) / 2)
    assert alike(model.solve().outcomes, result.outcomes)
    assert alike(other.with_parameters({name: model.parameters[name]}).solve().outcomes, result.outcomes)
    assert answer.headline() in run(kind, "-p", name, str(float(other.parameters[name]))).stdout


def test_an_unknown_parameter_is_named(kind):
    with pytest.raises(loopcheck.InputError, match="no_such_thing"):
        solved(kind)[0].with_parameters({"no_such_thing": 1})


def test_the_audit_passes_its_own_answer_and_can_fail_another(kind):
    model, result = solved(kind)
    table = model.audit()
    assert list(table) == ["condition", "where", "value", "limit", "miss", "verdict"]
    assert "holds" in set(table["verdict"]) <= {"holds", "undecided"}
    assert any("broken" in set(other.audit(result)["verdict"]) for _, other, _ in changes(kind))


def test_a_sweep_has_the_outcomes_as_its_rows(kind, tmp_path):
    (model, result), (name, other, answer) = solved(kind), changed(kind)
    values = [float(each.parameters[name]) for each in (model, other)]
    sweep = {"model": str(example(kind)), "grid": {name: values}}
    (tmp_path / "sweep.yml").write_text(json.dumps(sweep), encoding="utf-8")
    rows = solve_sweep(tmp_path / "sweep.yml").to_dict("records")
    for row, expected in zip(rows, (result, answer), strict=True):
        assert alike({key: row[key] for key in expected.outcomes}, expected.outcomes)


def test_a_report_shows_the_result_that_it_is_handed(kind, tmp_path):
    _, other, answer = changed(kind)
    shutil.copytree(example(kind).parent if example(kind).is_file() else example(kind), tmp_path / "in")
    path = tmp_path / "in" / (example(kind).name if example(kind).is_file() else "")
    request = Request(kind, path, {"no_such_thing": 1})  # solving this again would fail
    page = report_on(request, other, answer, tmp_path / "out").read_text("utf-8")
    assert " ".join(answer.headline().split()) in html.unescape(page)
    assert str(tmp_path) not in page
    assert "Warning:" not in page


def test_a_result_can_travel(kind):
    model, result = pickle.loads(cloudpickle.dumps(solved(kind)))
    assert alike(result.outcomes, model.solve().outcomes)


def test_an_interrupt_exits_with_130(kind, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(type(solved(kind)[0]), "solve", interrupt)
    assert run(kind).exit_code == 130
