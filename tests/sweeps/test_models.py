"""The real methods, through the real command."""

import subprocess
import sys

import pandas as pd
import pytest

import loopcheck
from loopcheck.errors import InputError
from loopcheck.examples import example
from loopcheck.sweeps import read_results, run_sweep, solve_sweep
from loopcheck.sweeps.runner import Runner
from loopcheck.sweeps.sweep import load_sweep
from loopcheck.sweeps.tasks import solve_batch

COMPLEMENTARITY = """
model: complementarity
variables:
  x: {condition: 2*x - a, upper: 3}
parameters: {a: 1}
"""
FIRMS = """
model: agents
sets: {i: [north, south]}
parameters: {"c[i]": 1}
define: {made: "sum(i, q[i])"}
agents:
  firm[i]:
    chooses: ["q[i]"]
    maximises: (10 - q[i] - c[i])*q[i]
"""
SITING = {
    "sources": "name,supply\nfarm,10",
    "sites": "name,tier,fixed_cost,unit_cost,capacity,nuisance\nnear,depot,5,0,,2\nfar,depot,5,0,,1",
    "routes": "from,to,share,rate\nsource,depot,1,1",
    "places": "name,x,y\nfarm,0,0\nnear,1,0\nfar,4,0",
}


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
    (tmp_path / "models/problem.yml").write_text(COMPLEMENTARITY, encoding="utf-8")
    (path := tmp_path / "sweep.yml").write_text(
        "model: models/problem.yml\ngrid: {a: [-2, 1, 10, many]}", encoding="utf-8"
    )
    assert run_sweep(path, tmp_path / "out").failed == 1
    table = read_results(tmp_path / "out")
    pd.testing.assert_frame_equal(table, solve_sweep(path), check_exact=True)
    assert list(table["x"][:3]) == pytest.approx([0, 0.5, 3], abs=1e-6)
    assert "many" in table["error"][3]


def test_a_folder_of_siting_tables_travels_and_an_infeasible_point_fails(tmp_path):
    for name, text in SITING.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
    (path := tmp_path / "sweep.yml").write_text(
        "model: .\ngrid: {max_nuisance: [20, 10, 5]}", encoding="utf-8"
    )
    with Runner() as runner:
        runner.sweeps({tmp_path / "out": load_sweep(path)}, page=False)
    table = read_results(tmp_path / "out")
    assert list(table["status"]) == ["ok", "ok", "failed"]
    assert list(table["cost"][:2]) == pytest.approx([5 + 10 * 1, 5 + 10 * 4])
    assert list(table["open_depot"]) == ["near", "far", ""]


def test_a_judgment_is_swept(tmp_path):
    (tmp_path / "c.csv").write_text(",Cost,Risk\nCost,1,3\nRisk,1/3,1\n", encoding="utf-8")
    (tmp_path / "sweep.yml").write_text("model: c.csv\ngrid: {Cost_vs_Risk: [1, 4, -1]}", encoding="utf-8")
    run_sweep(tmp_path / "sweep.yml", tmp_path / "out", jobs=1)
    table = read_results(tmp_path / "out")
    assert list(table["status"]) == ["ok", "ok", "failed"]
    assert list(table.filter(like="Cost").iloc[:2, 1]) == pytest.approx([1 / 2, 4 / 5])


def test_an_outcome_named_like_a_column_is_kept_apart(tmp_path):
    (tmp_path / "m.yml").write_text(
        COMPLEMENTARITY.replace("x: {condition: 2*x", "status: {condition: 2*status"), encoding="utf-8"
    )
    (tmp_path / "sweep.yml").write_text("model: m.yml\ngrid: {a: [4]}", encoding="utf-8")
    assert list(solve_sweep(tmp_path / "sweep.yml")["status_value"]) == pytest.approx([2])


def test_a_model_is_read_as_the_sweep_says(tmp_path):
    (tmp_path / "c.csv").write_text(",成本,风险\n成本,1,3\n风险,1/3,1\n", encoding="gb18030")
    text = "model: c.csv\ngrid: {成本_vs_风险: [4]}\nread_as: {encoding: gb18030"
    (path := tmp_path / "sweep.yml").write_text(text + "}", encoding="utf-8")
    run_sweep(path, tmp_path / "out", jobs=1)
    assert read_results(tmp_path / "out").filter(like="成本").iloc[0, 1] == pytest.approx(4 / 5)
    path.write_text(text + ", dates: day-first}", encoding="utf-8")
    with pytest.raises(InputError, match="only a register has dates"):
        load_sweep(path)


def test_a_parameter_names_a_file_from_the_sweeps_folder(lab):
    lab.write(
        "study/sweep.yml", "model: ../models/toy.json\ngrid: {extra: [../a.txt, gone.txt]}\nfixed: {x: 1}"
    )
    for value in (5, 6):
        lab.write("a.txt", str(value))
        summary = lab.sweep("--jobs", 1, file="study/sweep.yml", status=1)
        assert read_results(lab.out)["value"][0] == value
    assert summary["errors"][0].endswith("'gone.txt'")


def test_one_member_of_a_parameter_is_swept(tmp_path):
    (tmp_path / "m.yml").write_text(FIRMS, encoding="utf-8")
    (tmp_path / "sweep.yml").write_text('model: m.yml\ngrid: {"c[north]": [2, 6]}', encoding="utf-8")
    table = solve_sweep(tmp_path / "sweep.yml")
    assert list(table["made"]) == pytest.approx([(10 - 2) / 2 + 4.5, (10 - 6) / 2 + 4.5])


def test_points_that_break_a_supposition_are_named(tmp_path, load, run):
    game = "advantages: {x: a - b}\nparameters: {a: 2, b: 1}\nsuppose: [positive, a > b]"
    (tmp_path / "m.yml").write_text(game, encoding="utf-8")
    sweep = load("grid: {b: [0, 1, 3]}", head="model: m.yml\n")
    summary = run(sweep, lambda point: next(solve_batch(sweep.model, [point], tmp_path, tmp_path)))
    assert list(read_results(summary.out)["breaks_suppositions"]) == ["b > 0 (positive)", "", "a > b"]
    assert summary.failed == 0
    assert "supposes: 2." in summary.notes[0]


@pytest.mark.parametrize("stage", ["", "stage: 1, "])
def test_an_outcome_of_agents_that_breaks_a_supposition_is_named(tmp_path, load, run, stage):
    firm = f"{{{stage}chooses: {{q: {{}}}}, maximises: (a - c - q)*q}}"  # q = (a - c)/2
    model = (
        f"model: agents\nparameters: {{a: 10, c: 2}}\nsuppose: [positive, q > 3]\nagents: {{firm: {firm}}}"
    )
    (tmp_path / "m.yml").write_text(model, encoding="utf-8")
    sweep = load("grid: {c: [0, 2, 6]}", head="model: m.yml\n")
    summary = run(sweep, lambda point: next(solve_batch(sweep.model, [point], tmp_path, tmp_path)))
    assert list(read_results(summary.out)["breaks_suppositions"]) == ["c > 0 (positive)", "", "q > 3"]


def test_a_member_of_a_large_family_that_breaks_a_supposition_is_named(tmp_path):
    firms = '{"firm[i]": {chooses: {"q[i]": {}}, maximises: "(a - q[i])*q[i]"}}'  # q = a/2
    head = 'model: agents\nsets: {i: 150}\nparameters: {a: 10}\nsuppose: ["q[7] > 3"]'
    (path := tmp_path / "m.yml").write_text(f"{head}\nagents: {firms}", encoding="utf-8")
    rows = solve_batch(loopcheck.load(path), [{"a": 8}, {"a": 4}], path, tmp_path)
    assert [row.get("breaks_suppositions") for row in rows] == [None, "q[7] > 3"]


def test_a_misspelt_name_is_caught_in_a_model(tmp_path):
    (tmp_path / "sweep.yml").write_text(
        f"model: {example('sweep').with_name('game.yml')}\ngrid: {{subsidi: 1}}", encoding="utf-8"
    )
    with pytest.raises(InputError, match="Did you mean 'subsidy'"):
        load_sweep(tmp_path / "sweep.yml")
