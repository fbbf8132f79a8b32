import json

import openpyxl
import pytest
from click.testing import CliRunner

from loopcheck.cli import main
from loopcheck.examples import example
from loopcheck.inputs.tabular.tables import Column, read_table

ONE, TWO = "010101199003070011", "010101199003070012"


def run(*words):
    return CliRunner().invoke(main, ["recovery", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path):
    purchases = (
        f"Farmer ID;Dealer;Area;Date;Quantity\n{ONE};<b>;=1+1;01/02/2024;10\n{TWO};<b>;NA;01/03/2024;2,5\n"
    )
    (tmp_path / "Purchases.csv").write_text(purchases)
    (tmp_path / "returns.csv").write_text(f"farmer,date,quantity\n{ONE},2024-04-01,9\n{TWO},2024-04-01,2\n")
    return tmp_path


def test_the_example():
    printed = json.loads(run(example("recovery"), "--json").stdout)
    assert printed["under"] == ["0011", "0003", "0006"]
    assert [flag["excess"] for flag in printed["flags"]] == [10, 5]
    assert "Green Depot" in run(example("recovery")).stdout


@pytest.mark.parametrize("words", [("--threshold", "55%"), ("-p", "threshold", "0.55")])
def test_another_threshold(words):
    assert json.loads(run(example("recovery"), "--json", *words).stdout)["under"] == ["0011"]


def test_identity_numbers_stay_whole_and_sources_can_be_read_back(folder):
    assert "--dates day-first" in run(folder).stderr
    result = run(folder, "--dates", "day-first", "--json", "--out", folder / "out", "--scale", "0.5")
    assert json.loads(result.stdout)["under"] == [TWO]
    assert TWO in (folder / "out" / "by-farmer.csv").read_text()
    sources = read_table(folder / "out" / "sources.csv", [Column("name"), Column("supply", "number")])
    assert sources.frame.to_dict("list") == {"name": ["=1+1", "NA"], "supply": [4.5, 1]}


def test_sources_never_replace_the_register(folder):
    before = (folder / "returns.csv").read_text()
    assert run(folder, "--dates", "day-first", "--sources", folder / "returns.csv").exit_code == 2
    assert (folder / "returns.csv").read_text() == before


def test_a_report_keeps_names_as_text(folder):
    assert run(folder, "--dates", "day-first", "--report", folder / "out").exit_code == 0
    assert "&lt;b&gt;" in (folder / "out" / "index.html").read_text("utf-8")
    book = openpyxl.load_workbook(next((folder / "out").rglob("*.xlsx")))
    texts = {cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "s"}
    assert {ONE, TWO, "=1+1", "NA"} <= texts
