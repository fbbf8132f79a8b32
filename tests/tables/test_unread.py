import pytest

from loopcheck.inputs.tabular.tables import Column, open_tables, read_square, read_table

COLUMNS = (
    Column("name"),
    Column("size", "number", required=False),
    Column("nuisance", "number", required=False),
)
HEAD = ["name", "size", "nuisance"]


@pytest.mark.parametrize(
    ("rows", "merged", "expected"),
    [
        ([HEAD, ["a", 5, 1], ["b", None, 2]], ["B2:B3"], [["a", 5, 1], ["b", 5, 2]]),
        ([HEAD, ["a", 5], ["b"]], ["B2:C3"], [["a", 5, 5], ["b", 5, 5]]),
        ([HEAD, ["a", 5, 1], [None, 6, 2]], ["A2:A3"], [["a", 5, 1], ["a", 6, 2]]),
        ([[2024], HEAD, ["a", 5, 1]], ["A1:C1"], [["a", 5, 1]]),
        ([["Depots"], [], HEAD, ["a", 5, 1]], ["A1:C2"], [["a", 5, 1]]),
        ([HEAD, ["a", 5, 1], [], ["b", 6, 2]], ["A2:A3", "B2:B3", "C2:C3"], [["a", 5, 1], ["b", 6, 2]]),
        (
            [["name", None, *HEAD[1:]], ["a", None, 5, 1], ["Total", None, 5, 1]],
            ["A1:B1", "A3:B3"],
            [["a", 5, 1]],
        ),
        ([["name", "Measures"], [None, *HEAD[1:]], ["a", 5, 1]], ["A1:A2", "B1:C1"], [["a", 5, 1]]),
    ],
)
def test_a_merged_value_fills_its_range_and_makes_no_new_row(workbook, rows, merged, expected):
    assert read_table(workbook(merged=merged, t=rows), COLUMNS).frame.to_numpy().tolist() == expected


def test_a_square_has_its_merged_numbers_its_corner_and_its_notes(workbook):
    rows = [["Distances"], ["to \\ from", "X", "Y", "Total"], ["A", 4, None, 8], ["B", 1, 2, 3]]
    square = read_square(workbook(merged=["A1:D1", "B3:C3"], km=rows, about=[["Read me"]], blank=[]))
    assert (square.values.tolist(), square.corner) == ([[4, 4], [1, 2]], "to \\ from")
    assert square.notes == (
        "The column 'Total' in sheet 'km' of book.xlsx was not read.",
        "The sheet 'about' in book.xlsx was not read.",
    )


@pytest.mark.parametrize("header", ["nuisense", "Nuisance score"])
def test_unread_columns_are_named_with_what_they_may_mean(text_file, header):
    table = read_table(text_file(f"name,{header},owner,unused,\na,1,,,\nb,2,x,,7\n"), COLUMNS)
    assert table.unread == {header: "nuisance", "owner": "", "E (no header)": ""}
    assert (
        table.notes[0]
        == f"The column '{header}' in table.csv was not read. If it means 'nuisance', name it so."
    )


def test_unread_files_and_sheets_are_named(text_file, workbook, tmp_path):
    for name in ("sites.csv", "distance.csv", "places.ods", "README.md"):
        text_file("name\na\n", name)
    assert open_tables(tmp_path).unread("sites", "distances", "places") == (
        "The file 'distance.csv' was not read. If it means 'distances', name it so.",
        "The file 'places.ods' was not read.",
    )
    tables = open_tables(workbook(Sites=[HEAD], old=[[1]], blank=[]))
    assert tables.unread("sites") == ("The sheet 'old' in book.xlsx was not read.",)
    assert tables.has_columns("sites", COLUMNS)
    assert not tables.has_columns("old", COLUMNS)


def test_a_lenient_column_leaves_its_near_miss_to_a_note(text_file):
    columns = (Column("name"), Column("product", required=False, lenient=True))
    assert read_table(text_file("name,products\na,x\n"), columns).unread == {"products": "product"}
