import datetime as dt

import numpy as np
import pytest

from loopcheck.errors import InputError
from loopcheck.inputs.tabular.tables import read_array, read_square

VALUES = [[1, 2.5, 4], [0.4, 1, np.nan], [0.25, np.nan, 1]]
FORMS = {
    "clean": ",A,NA,007\nA,1,2.5,4\nNA,0.4,1,\n007,1/4,,1\n",
    "footnote": ",A,NA,007\nA,1,2.5,4\nNA,0.4,1,\n007,1/4,,1\n\nSource: our survey\n",
    "corner": "item;A;NA;007;\nA;1;2,5;4;\nNA;0,4;1;;\n007;0,25;;1;\n;;;;\n",
    "title": "Survey,,,\n,,,\n# by A, B\nDetails,Values,,\n,a,na,007\nA,1,2.5,4\n\nNA,0.4,1\n007,1/4,,1\n",
    "order": "\t007\tA\tNA\nA\t4\t1\t2.5\nNA\t\t0.4\t1\n007\t1\t1/4\t\n",
    "notes": ",A,NA,007,Remarks\nA,1,2.5,4,ok\nNA,0.4,1,,\n007,1/4,,1,ok\nTotal,1.65,3.5,5,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_square(text_file, form):
    square = read_square(text_file(FORMS[form]))
    assert square.rows == square.columns == ("A", "NA", "007")
    np.testing.assert_array_equal(square.values, VALUES)


@pytest.mark.parametrize(
    ("text", "labels", "values"),
    [
        ("Title\n1,2.5,4\n0.4,1,\n0.25,,1", "123", VALUES),
        ("a,b,c\n1,2.5,4\n0.4,1,\n0.25,,1", "abc", VALUES),
        (",1,2,3\n1,1,2.5,4\n2,0.4,1,\n3,0.25,,1", "123", VALUES),
        (",7,8\n7,0,5\n8,5,0", "78", [[0, 5], [5, 0]]),
        (",5,7\n5,,3\n7,3,", "123", [[np.nan, 5, 7], [5, np.nan, 3], [7, 3, np.nan]]),
        (",3,5\n,,2\n,,", "123", [[np.nan, 3, 5], [np.nan, np.nan, 2], [np.nan] * 3]),
        ("0.5,\n0.5,", "12", [[0.5, np.nan], [0.5, np.nan]]),
        ("1,1\n1,1", "12", [[1, 1], [1, 1]]),
        ("1", "1", [[1]]),
        (",a\na,1", "a", [[1]]),
        (",a,Total\na,1,2\nTotal,,1", ["a", "Total"], [[1, 2], [np.nan, 1]]),
    ],
)
def test_labels_are_told_from_numbers(text_file, text, labels, values):
    square = read_square(text_file(text))
    assert square.rows == square.columns == tuple(labels)
    np.testing.assert_array_equal(square.values, values)


def test_a_labelled_table_may_be_rectangular(text_file):
    square = read_square(text_file("km,X,Y,Z\nA,1,2,3\nB,4,,6"))
    assert (square.rows, square.columns, square.values[1, 2]) == (("A", "B"), ("X", "Y", "Z"), 6)


def test_a_workbook_with_notes_and_margins(workbook):
    path = workbook(notes=[["Read me"]], m=[[], [None, None, "B", "A"], [None, "A", 3, 1], [None, "B", 1]])
    square = read_square(path)
    assert square.values[0, 1] == 3
    assert str(square.place(0, 1)) == f"{path}, sheet m, row 3, column C"


def test_a_fraction_that_became_a_date(workbook):
    with pytest.raises(InputError, match=r"sheet m, row 2, column A.*date.*1/3"):
        read_square(workbook(notes=[["Read me"]], m=[[1, 3], [dt.datetime(2024, 1, 3), 1]]))


def test_two_squares_in_one_workbook_are_ambiguous(workbook):
    with pytest.raises(InputError, match="several sheets"):
        read_square(workbook(a=[[1, 3], [None, 1]], b=[[1, 2], [None, 1]]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n4,5,6", "not square"),
        ("1,0,5\n2,1", "not square"),
        ("1,x\n2,1", "row 1, column B: 'x' is not a number"),
        (",A,A\nA,1,2\nB,3,4", "column C.*twice"),
        (",A,B\nA,1,2\n,3,4", "row 3.*label is missing"),
        (",A,B\nA,1,0,5\nB,2,1", "label is missing"),
        (",A,B\nA,1,03-Jan\nB,3,1", "row 2, column C.*date"),
        ("Only a title", "no table"),
    ],
)
def test_refusals_name_the_cause(text_file, text, message):
    with pytest.raises(InputError, match=message):
        read_square(text_file(text))


@pytest.mark.parametrize("text", ["1.5,2\n3,4\n", "\ufeff1,5;2\r\n\r\n3;4\r\n", "Costs\n3/2\t2\t\n3\t4\t\n"])
def test_arrays(text_file, text):
    assert read_array(text_file(text)).tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"), [("1,2\n3", "row 2, column B"), ("1,nan", "nan"), ("", "no table")]
)
def test_bad_arrays(text_file, text, message):
    with pytest.raises(InputError, match=message):
        read_array(text_file(text))
