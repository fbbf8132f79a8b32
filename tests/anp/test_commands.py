import json

import matplotlib.pyplot as plt
import numpy as np
import openpyxl
import pandas as pd
import pytest

from loopcheck import anp
from loopcheck.examples import example
from loopcheck.outputs import write_workbook


def test_ahp_json(run, tmp_path):
    (tmp_path / "m.csv").write_text(";a;b;c\na;1;2;3\nb;0,5;1;4\nc;1/3;;1\n", encoding="utf-8")
    printed = json.loads(run("ahp", tmp_path / "m.csv", "--json", "--sensitivity").stdout)
    assert list(printed["weights"]) == ["a", "b", "c"]
    assert (round(printed["lambda_max"], 4), round(printed["cr"], 3)) == (3.1078, 0.104)
    assert printed["random_index"] == "saaty-2005"
    assert printed["advice"][0]["cr_after"] < 0.1
    assert printed["sensitivity"][0]["rises"] == "b"
    assert "Reconsider" in run("ahp", tmp_path / "m.csv").stdout


def test_ahp_with_a_file_for_each_respondent(run, tmp_path):
    for name, value in (("A", 9), ("B", 1)):
        (tmp_path / f"{name}.csv").write_text(f"1,{value}\n,1\n", encoding="utf-8")
    printed = json.loads(run("ahp", *sorted(tmp_path.iterdir()), "--json").stdout)
    assert printed["weights"]["1"] == pytest.approx(0.75)
    assert [row["respondent"] for row in printed["respondents"]] == ["A", "B"]


def test_bad_input_exits_2_and_names_the_file(run, tmp_path):
    (tmp_path / "m.csv").write_text("1,\n,1\n", encoding="utf-8")
    result = run("ahp", tmp_path / "m.csv", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "m.csv: the comparisons do not connect" in result.stderr


def test_anp_gives_the_same_from_a_folder_a_workbook_and_its_supermatrix(run, tmp_path):
    printed = json.loads(run("anp", example("anp"), "--json").stdout)
    assert sum(printed["priorities"].values()) == pytest.approx(1)
    assert printed["convention"] == "power"
    assert max(row["cr"] for row in printed["consistency"]) < 0.1
    sheets = {
        name: pd.read_csv(example("anp") / f"{name}.csv", comment="#") for name in ("nodes", "judgments")
    }
    weighted = anp.solve(anp.read_network(example("anp"))).weighted.reset_index()
    write_workbook(sheets, tmp_path / "survey.xlsx")
    write_workbook({"Nodes": sheets["nodes"], "Supermatrix": weighted}, tmp_path / "finished.xlsx")
    for file in tmp_path.iterdir():
        again = json.loads(run("anp", file, "--json").stdout)
        assert again["by_cluster"]["Sites"] == pytest.approx(printed["by_cluster"]["Sites"])
        assert "Old quarry" in run("anp", file).stdout


@pytest.mark.parametrize("kind", ["ahp", "anp"])
def test_a_report_keeps_names_as_text(run, tmp_path, kind):
    rows = {"ahp": ["1,3,1/4", ",1,5", ",,1"], "anp": ["0,1,0.5", "0.5,0,0.5", "0.5,0,0"]}[kind]
    names = ["=1+1", "<b>村", "$x_$%"]
    lines = [",".join(["", *names]), *(f"{name},{row}" for name, row in zip(names, rows, strict=True))]
    (tmp_path / "m.csv").write_text("\n".join(lines), encoding="utf-8")
    assert run(kind, tmp_path / "m.csv", "--report", tmp_path / "out").exit_code == 0
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "&lt;b&gt;村" in page
    assert "<b>村" not in page
    book = openpyxl.load_workbook(next((tmp_path / "out").rglob("*.xlsx")))
    kinds = {cell.data_type for sheet in book for row in sheet for cell in row if cell.value == "=1+1"}
    assert kinds == {"s"}


@pytest.mark.parametrize("size", [1, 2, 3, 5, 8, 20])
def test_no_boxes_overlap_in_a_drawing(size):
    nodes = {
        f"Cluster {k}": [f"A rather long name {k}.{i}" for i in range(1 + 3 * (k % 5))] for k in range(size)
    }
    rng, names = np.random.default_rng(size), [name for each in nodes.values() for name in each]
    ax = anp.plot_network(anp.solve(anp.network(nodes, [(name, rng.choice(names)) for name in names])))
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts if text.get_bbox_patch()]
    plt.close(ax.figure)
    assert len(boxes) == min(size, 12)
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_one_table_of_a_set_asks_for_the_folder(run):
    assert "Give the folder" in run("anp", example("anp") / "judgments.csv").stderr
